//! What the tests of the `phiscope` command share.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn phiscope() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    command
        .current_dir(root())
        .env("PHISCOPE_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    command
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}\n{}{}", text(&stdout), text(&stderr));
    text(&stdout)
}

/// The files of a folder of the project that have an extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<PathBuf> =
        entries.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    found.sort();
    assert!(!found.is_empty(), "no .{extension} files in {folder}");
    found
}

/// Whether a program is on `PATH`. If not, the test says that it skipped, or in CI fails.
pub fn has(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    is_there(program, std::env::split_paths(&path).any(|folder| folder.join(program).is_file()))
}

/// The same, for anything else that a test needs.
pub fn is_there(need: &str, is_found: bool) -> bool {
    if !is_found {
        assert!(std::env::var_os("CI").is_none(), "CI needs `{need}`");
        // Written past the test harness, which would hide it.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: needs `{need}`\n").as_bytes(),
        )
        .unwrap();
    }
    is_found
}

/// A temporary folder that holds these files, given by path and text.
pub fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
