//! The files that a program would find: this machine's, or those of a container's image.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use crate::{Damage, File};

const MOST_BYTES: u64 = 2 << 30;
/// As in Linux.
const MOST_LINKS: usize = 40;

/// A path "inside" is one as the program would spell it. No such path leads out of the folder.
pub struct Root {
    folder: PathBuf,
    is_container: bool,
    /// `LD_LIBRARY_PATH`.
    pub(super) library_path: String,
}

impl Root {
    pub fn host() -> Root {
        let library_path = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
        Root { folder: "/".into(), is_container: false, library_path }
    }

    /// A container has an environment of its own, so this process's does not count.
    pub fn container(folder: &Path) -> io::Result<Root> {
        fs::read_dir(folder)?;
        Ok(Root { folder: folder.canonicalize()?, is_container: true, library_path: String::new() })
    }

    /// Where the file is that the user named, and its path inside, if it has one.
    pub fn locate(&self, named: &Path) -> io::Result<(PathBuf, Option<PathBuf>)> {
        // The outermost folder that is the root. Links after it are the container's.
        let absolute = std::path::absolute(named)?;
        let is_root = |it: &&Path| it.canonicalize().is_ok_and(|real| real == self.folder);
        let within = absolute.ancestors().filter(is_root).last();
        let rest = within.and_then(|folder| absolute.strip_prefix(folder).ok());
        let inside = match rest.filter(|rest| !rest.starts_with("..")) {
            Some(rest) => self.resolve(&Path::new("/").join(rest))?,
            None if named.symlink_metadata().is_ok() => return Ok((named.into(), None)),
            None => self.resolve(named)?,
        };
        Ok((self.outside(&inside), Some(inside)))
    }

    pub(super) fn is_container(&self) -> bool {
        self.is_container
    }

    /// The path inside with no links, as the kernel would find it after `chroot`.
    pub(super) fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let start = if self.is_container { "/".into() } else { std::env::current_dir()? };
        let (mut done, mut rest, mut links): (PathBuf, PathBuf, usize) = (start, path.into(), 0);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Ok(done) };
            let mut after = parts.as_path().to_path_buf();
            match part {
                Component::RootDir | Component::Prefix(_) => done = "/".into(),
                Component::CurDir => {}
                Component::ParentDir => _ = done.pop(),
                Component::Normal(name) => {
                    let here = self.outside(&done.join(name));
                    if !here.symlink_metadata()?.is_symlink() {
                        done.push(name);
                    } else if links == MOST_LINKS {
                        return Err(io::Error::other("too many levels of symbolic links"));
                    } else {
                        (after, links) = (here.read_link()?.join(after), links + 1);
                    }
                }
            }
            rest = after;
        }
    }

    /// `resolved` must have no links.
    pub(super) fn outside(&self, resolved: &Path) -> PathBuf {
        self.folder.join(resolved.strip_prefix("/").unwrap_or(resolved))
    }

    /// What a symbolic link holds.
    pub(super) fn link(&self, path: &Path) -> Option<PathBuf> {
        self.outside(&self.resolve(path.parent()?).ok()?.join(path.file_name()?)).read_link().ok()
    }

    pub(super) fn read(&self, path: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let path = self.outside(&self.resolve(path.as_ref()).ok()?);
        open_regular(&path).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.resolve(folder.as_ref()).and_then(|it| fs::read_dir(self.outside(&it)));
        let entries = entries.into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.flat_map(|it| it.file_name().into_string()).collect();
        names.sort();
        names
    }
}

pub fn open(path: &Path) -> Result<File, Damage> {
    let unreadable = |error: io::Error| Damage(format!("cannot be read: {error}"));
    let (mut file, mut bytes) = (open_regular(path).map_err(unreadable)?, Vec::new());
    file.by_ref().take(8).read_to_end(&mut bytes).map_err(unreadable)?;
    File::recognize(&bytes)?;
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    File::read(bytes)
}

/// Opening a pipe or a device could wait for ever.
fn open_regular(path: &Path) -> io::Result<fs::File> {
    match path.metadata()? {
        found if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        found if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        found if found.len() > MOST_BYTES => Err(io::Error::other("it is over the limit of 2 GiB")),
        _ => fs::File::open(path),
    }
}

/// Whether anyone may execute it.
pub fn has_execute_bit(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o111 != 0);
    #[cfg(not(unix))]
    path.exists()
}

/// Whether this user may, on the file system where it is.
pub fn may_execute(path: &Path) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(target_os = "linux"))]
    has_execute_bit(path)
}
