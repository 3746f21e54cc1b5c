//! Remembering what a tool made, for as long as every file that it read stays the same.
//!
//! Unlike Go's cache, this one also notices a change to a header outside the package.

use std::fs;
use std::hash::Hash;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::{Result, words};

/// Where entries are kept. That place checks them for damage, and for another version's format.
#[derive(Clone, Copy, Debug)]
pub struct Cache {
    pub read: fn(key: u128) -> Option<Vec<u8>>,
    pub write: fn(key: u128, entry: &[u8]),
}

/// A file that a tool read, and the hash of its contents.
type Dependency = (String, u128);

/// Begins the path of a generated file, which lies in another temporary folder each time.
const GENERATED: &str = "<generated>/";

pub struct Job<'a> {
    pub cache: Option<Cache>,
    /// What relative paths start from.
    pub dir: &'a Path,
    pub generated: &'a [(String, String)],
}

impl Job<'_> {
    /// `make` also returns the files that it read, as [`files_read`] gives them.
    pub fn run<T: Serialize + DeserializeOwned>(
        &self,
        key: impl Hash,
        make: impl FnOnce() -> Result<(T, Vec<String>)>,
    ) -> Result<T> {
        let Some(cache) = self.cache else { return Ok(make()?.0) };
        let mut hasher = Xxh3::new();
        (self.dir, key).hash(&mut hasher);
        let key = hasher.digest128();
        let entry = (cache.read)(key).and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let is_current = |(files, _): &(Vec<Dependency>, T)| {
            files.iter().all(|(path, hash)| self.hash_of(path) == Some(*hash))
        };
        if let Some((_, product)) = entry.filter(is_current) {
            return Ok(product);
        }
        let started = std::time::SystemTime::now();
        let (product, paths) = make()?;
        // The tool may have read a file before it was changed, and then the hash would lie.
        let is_settled = |path: &str| {
            let changed = fs::metadata(self.dir.join(path)).and_then(|it| it.modified());
            path.starts_with(GENERATED) || changed.is_ok_and(|changed| changed < started)
        };
        let describe = |path: String| {
            self.hash_of(&path).filter(|_| is_settled(&path)).map(|hash| (path, hash))
        };
        if let Some(files) = paths.into_iter().map(describe).collect::<Option<Vec<Dependency>>>()
            && let Ok(entry) = postcard::to_stdvec(&(files, &product))
        {
            (cache.write)(key, &entry);
        }
        Ok(product)
    }

    fn hash_of(&self, path: &str) -> Option<u128> {
        Some(match path.strip_prefix(GENERATED) {
            Some(name) => xxh3_128(self.generated.iter().find(|it| it.0 == name)?.1.as_bytes()),
            None => xxh3_128(&fs::read(self.dir.join(path)).ok()?),
        })
    }
}

/// The files in the rules that a compiler wrote for `make`, whose target is `out`. One that is
/// misread here cannot be hashed, and so nothing is remembered.
pub fn files_read(rules: &str, scratch: &Path) -> Vec<String> {
    let rules =
        rules.replace("\\\n", " ").replace("$$", "$").replace('\'', "\\'").replace('"', "\\\"");
    let mut paths = words::split(&rules).unwrap_or_else(|| vec![String::new()]);
    paths.retain(|path| path != "out:");
    for path in &mut paths {
        if let Ok(name) = Path::new(path).strip_prefix(scratch) {
            *path = format!("{GENERATED}{}", name.display());
        }
    }
    paths.sort();
    paths.dedup();
    paths
}

pub fn is_generated(path: &str) -> bool {
    path.starts_with(GENERATED)
}
