//! The cache on disk: one file for each target and set of flags.
//!
//! A file is replaced whole, so builds may run at once or be killed. It ends with a checksum of
//! its contents and of the compiler, so neither damage nor another version's format is ever read.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::digest::Digest;
use crate::output;

const EXTENSION: &str = "phiscope-cache";
/// Beyond this many bytes, the files that were used longest ago are deleted.
const CAPACITY: u64 = 512 << 20;

pub struct File {
    path: PathBuf,
    /// Stands for this very executable, and its settings.
    compiler: u64,
}

impl File {
    /// The file for a target and the settings that shape its code, unless the cache is off.
    pub fn of(target: impl Hash, settings: impl Hash) -> Option<File> {
        let folder = folder()?;
        let compiler = env::current_exe().ok()?;
        let metadata = fs::metadata(&compiler).ok()?;
        Some(File {
            path: folder.join(format!("{:016x}.{EXTENSION}", hash((target, &settings)))),
            compiler: hash((compiler, metadata.len(), metadata.modified().ok()?, settings)),
        })
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = fs::read(&self.path).ok()?;
        let (contents, checksum) = bytes.split_last_chunk()?;
        (*checksum == self.checksum(contents)).then_some(())?;
        bytes.truncate(contents.len());
        // Only the order of eviction depends on it.
        _ = fs::File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    pub fn write(&self, contents: &[u8]) -> Option<()> {
        let bytes = [contents, &self.checksum(contents)].concat();
        output::write_atomically(&self.path, &bytes, 0o600).ok()?;
        evict(self.path.parent()?, CAPACITY)
    }

    fn checksum(&self, contents: &[u8]) -> [u8; 16] {
        xxh3_128_with_seed(contents, self.compiler).to_le_bytes()
    }
}

/// The C objects and what Go's `cgo` tool writes each have a file too.
pub const FOR_C: Option<cgo::Cache> = Some(cgo::Cache {
    read: |key| File::of(key, "C")?.read(),
    write: |key, entry| _ = File::of(key, "C").and_then(|file| file.write(entry)),
});

/// Where the cache is, unless it is off.
pub fn folder() -> Option<PathBuf> {
    match env::var_os("PHISCOPE_CACHE").filter(|it| !it.is_empty()) {
        Some(setting) => (setting != "off").then(|| setting.into()),
        None => Some(dirs::cache_dir()?.join("phiscope")),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut digest = Digest::default();
    digest.add(value);
    digest.take() as u64
}

/// Keeps the newest files that fit. Those that a killed build left half written count too.
fn evict(folder: &Path, capacity: u64) -> Option<()> {
    let describe = |entry: fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
        (name.ends_with(EXTENSION) || name.starts_with(output::TEMPORARY_PREFIX)).then_some(())?;
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut files: Vec<_> = fs::read_dir(folder).ok()?.flatten().filter_map(describe).collect();
    files.sort_unstable();
    let mut total = 0;
    for (_, size, path) in files.into_iter().rev() {
        total += size;
        if total > capacity {
            // Another build may have deleted it first.
            _ = fs::remove_file(path);
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn eviction_takes_the_oldest_of_our_files_and_no_others() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "a.phiscope-cache", "b.phiscope-cache", "c.phiscope-cache"];
        for (age, name) in (0..).zip(names) {
            fs::write(folder.path().join(name), [0; 10]).unwrap();
            let file = fs::File::open(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        evict(folder.path(), 25).unwrap();
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true, true]);
    }

    #[test]
    fn another_compiler_reads_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = |compiler| File { path: folder.path().join("a"), compiler };
        file(1).write(b"code").unwrap();
        assert_eq!(file(1).read().unwrap(), b"code");
        assert_eq!(file(2).read(), None);
    }
}
