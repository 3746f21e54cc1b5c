//! Runs an executable straight from memory, so that no file is left to clean up.
//!
//! This is the one part of phiscope that needs an x86-64 Linux host.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod host {
    use std::ffi::OsString;
    use std::fs::{self, File};
    use std::io::{self, IsTerminal, Write};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::FileExt;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, ExitStatus};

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

    pub fn read_at(file: &File, into: &mut [u8], offset: u64) -> io::Result<()> {
        file.read_exact_at(into, offset)
    }

    pub fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    /// A path by which a child can open one of our files, and so need not inherit it.
    pub fn path_of(file: &impl AsRawFd) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
    }

    pub fn run_beside(file: &File, name: &str, args: &[OsString]) -> io::Result<ExitStatus> {
        use rustix::process::{Pid, Signal, kill_process};
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
        let mut signals = signal_hook::iterator::Signals::new([
            SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
        ])?;
        let path = link_to(&path_of(file), name);
        let mut child = command(file, path.as_deref().unwrap_or(name)).args(args).spawn()?;
        let (id, has_terminal) =
            (Pid::from_child(&child), io::stdin().is_terminal() || io::stderr().is_terminal());
        let listening = signals.handle();
        std::thread::spawn(move || {
            // A terminal sends its signals to the child too.
            let passed =
                signals.forever().filter(|it| !(has_terminal && [SIGINT, SIGQUIT].contains(it)));
            passed
                .filter_map(Signal::from_named_raw)
                .for_each(|signal| _ = kill_process(id, signal));
        });
        child.wait().inspect(|_| listening.close())
    }

    pub fn die_if_signalled(status: ExitStatus) -> io::Result<()> {
        status.signal().map_or(Ok(()), signal_hook::low_level::emulate_default_handler)
    }

    /// A path that ends in `name` and leads to whatever this process comes to run, so that the
    /// program can start `os.Args[0]`. The links of processes that have ended are removed.
    pub fn link_to_this_process(name: &str) -> Option<String> {
        link_to(&format!("/proc/{}/exe", std::process::id()), name)
    }

    fn link_to(target: &str, name: &str) -> Option<String> {
        let links = std::path::absolute(crate::cache::folder()?.join("running")).ok()?;
        for entry in fs::read_dir(&links).into_iter().flatten().flatten() {
            let inside = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            for link in inside.map(|it| it.path()).filter(|it| it.is_symlink() && !it.exists()) {
                _ = fs::remove_file(link).and_then(|()| fs::remove_dir(entry.path()));
            }
        }
        fs::create_dir_all(&links).ok()?;
        let link = tempfile::tempdir_in(links).ok()?.keep().join(name);
        std::os::unix::fs::symlink(target, &link).ok()?;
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

    pub fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
        Err(elsewhere())
    }

    pub fn write_at(_: &File, _: &[u8], _: u64) -> io::Result<()> {
        Err(elsewhere())
    }

    pub fn path_of<T>(_: &T) -> String {
        String::new()
    }

    pub fn run_beside(_: &File, _: &str, _: &[std::ffi::OsString]) -> io::Result<ExitStatus> {
        Err(elsewhere())
    }

    pub fn die_if_signalled(_: ExitStatus) -> io::Result<()> {
        Ok(())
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
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result};
pub use host::{ChildExt, path_of};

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

    /// For a program that needs phiscope beside it: runs it as a child, and passes signals on.
    pub fn run_beside_this_process(&self, args: &[OsString]) -> Result<ExitStatus> {
        host::run_beside(&self.file, &self.name, args)
            .with_context(|| format!("cannot run {}", self.name))
    }
}

/// Ends this process as a child of it has ended.
pub fn end_as(status: ExitStatus) -> Result<ExitCode> {
    host::die_if_signalled(status)?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

/// Memory that a child can map, by its [`path_of`].
pub struct SharedFile(pub File);

impl SharedFile {
    pub fn new(size: u64) -> std::io::Result<SharedFile> {
        let file = host::load(&[])?;
        file.set_len(size).map(|()| SharedFile(file))
    }
}

impl engine::SharedMemory for SharedFile {
    fn read(&self, offset: u64, into: &mut [u8]) {
        host::read_at(&self.0, into, offset).expect("shared memory can be read");
    }

    fn write(&self, offset: u64, bytes: &[u8]) {
        host::write_at(&self.0, bytes, offset).expect("shared memory can be written");
    }

    fn peek(&self, process: u64, address: u64, into: &mut [u8]) -> bool {
        let memory = File::open(format!("/proc/{process}/mem"));
        memory.and_then(|memory| host::read_at(&memory, into, address)).is_ok()
    }
}
