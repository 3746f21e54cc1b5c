//! What leaves the process: files, standard output and errors.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

const ELF_MAGIC: [u8; 4] = *b"\x7fELF";
/// What a file's name starts with until it is written whole.
pub const TEMPORARY_PREFIX: &str = ".phiscope-";

/// An error in the input, already in words and with its position.
#[derive(Debug)]
pub struct InputError(pub String);

impl std::error::Error for InputError {}

impl std::fmt::Display for InputError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.0.trim_end())
    }
}

impl From<frontend::Failure> for InputError {
    fn from(failure: frontend::Failure) -> InputError {
        InputError(failure.to_string())
    }
}

pub fn report_error(error: &anyhow::Error) -> ExitCode {
    // Whoever closed the pipe has read all that they wanted.
    if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let prefix = if error.is::<InputError>() { "" } else { "phiscope: " };
    // With standard error closed too, the status is all that is left to tell.
    let _ = writeln!(io::stderr(), "{prefix}{error:#}");
    ExitCode::FAILURE
}

/// Writes to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).context("cannot write the output")
}

/// Whether `-o` names a directory to write in.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with('/')
}

/// Writes an executable or object file, whole or not at all, and over nothing but another such.
pub fn write_elf(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let written = match fs::metadata(path) {
        Ok(old) if old.is_dir() => bail!("cannot write {}: it is a directory", path.display()),
        // A device such as /dev/null is written to, not replaced.
        Ok(old) if !old.is_file() => fs::write(path, bytes),
        Ok(old) if old.len() > 0 && !is_elf(path) => {
            bail!("will not overwrite {}: it exists, and is not an executable", path.display())
        }
        _ => write_atomically(path, bytes, mode),
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_atomically(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if !folder.exists() {
        fs::create_dir_all(folder)?;
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    let mut file = builder.prefix(TEMPORARY_PREFIX).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn is_elf(path: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == ELF_MAGIC
}
