//! Runs an executable straight from memory, so that no file is left to clean up.
//!
//! This is the one part of phiscope that needs an x86-64 Linux host.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod host {
    use std::fs::{self, File};
    use std::io::{self, Write};
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::fs::{MemfdFlags, memfd_create};
    pub use wait_timeout::ChildExt;

    pub fn load(bytes: &[u8]) -> io::Result<File> {
        let mut file = File::from(memfd_create("phiscope", MemfdFlags::CLOEXEC)?);
        file.write_all(bytes).map(|()| file)
    }

    pub fn command(file: &File, name: &str) -> Command {
        let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
        command.arg0(name);
        command
    }

    pub fn exec(command: &mut Command) -> io::Error {
        command.exec()
    }

    /// A path that ends in `name` and leads to whatever this process comes to run, so that the
    /// program can start `os.Args[0]`. The links of processes that have ended are removed.
    pub fn link_to_this_process(name: &str) -> Option<String> {
        let links = std::path::absolute(crate::cache::folder()?.join("running")).ok()?;
        for entry in fs::read_dir(&links).into_iter().flatten().flatten() {
            let inside = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            for link in inside.map(|it| it.path()).filter(|it| it.is_symlink() && !it.exists()) {
                _ = fs::remove_file(link).and_then(|()| fs::remove_dir(entry.path()));
            }
        }
        fs::create_dir_all(&links).ok()?;
        let link = tempfile::tempdir_in(links).ok()?.keep().join(name);
        std::os::unix::fs::symlink(format!("/proc/{}/exe", std::process::id()), &link).ok()?;
        link.into_os_string().into_string().ok()
    }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
mod host {
    use std::fs::File;
    use std::io;
    use std::process::{Child, Command, ExitStatus};
    use std::time::Duration;

    fn elsewhere() -> io::Error {
        io::Error::other(
            "compiled programs run only on x86-64 Linux; `check`, `why`, `hot`, `explore`, `serve` and `tour` work here",
        )
    }

    pub trait ChildExt {
        fn wait_timeout(&mut self, _: Duration) -> io::Result<Option<ExitStatus>> {
            Err(elsewhere())
        }
    }

    impl ChildExt for Child {}

    pub fn load(_: &[u8]) -> io::Result<File> {
        Err(elsewhere())
    }

    pub fn command(_: &File, name: &str) -> Command {
        Command::new(name)
    }

    pub fn link_to_this_process(_: &str) -> Option<String> {
        None
    }

    pub fn exec(_: &mut Command) -> io::Error {
        io::ErrorKind::Unsupported.into()
    }
}

use std::ffi::OsString;
use std::fs::File;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
pub use host::ChildExt;

pub struct Executable {
    name: String,
    file: File,
}

impl Executable {
    pub fn new(name: &str, bytes: &[u8]) -> Result<Executable> {
        let file = host::load(bytes).with_context(|| format!("cannot run {name}"))?;
        Ok(Executable { name: name.into(), file })
    }

    /// A command that is good for as long as `self` lives.
    pub fn command(&self) -> Command {
        host::command(&self.file, &self.name)
    }

    /// The program takes over this process's streams, signals and exit status. Returns only an error.
    pub fn replace_this_process(&self, args: &[OsString]) -> Result<ExitCode> {
        let path = host::link_to_this_process(&self.name);
        Err(host::exec(host::command(&self.file, path.as_ref().unwrap_or(&self.name)).args(args)))
            .with_context(|| format!("cannot run {}", self.name))
    }
}
