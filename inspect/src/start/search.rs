//! Where the loader looks for a library, and in what order. See `man ld.so`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Loaded, Root};
use crate::File;

/// Where glibc's loader is taken to look, if it is not there to say.
pub const CUSTOMARY: &[&str] = &[
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/lib64",
    "/usr/lib64",
    "/lib",
    "/usr/lib",
];
const MOST_FOLDERS: usize = 1_024;

pub struct Search<'a> {
    root: &'a Root,
    pub is_musl: bool,
    cache: BTreeMap<String, Vec<String>>,
    defaults: Vec<String>,
}

/// The folders for the libraries of one file, each with the reason that it is tried.
pub struct Folders {
    before_cache: Vec<(String, &'static str)>,
    after_cache: Vec<(String, &'static str)>,
    /// As they are written, with those that do not exist.
    pub all: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(root: &'a Root, loader: Option<&File>, is_musl: bool) -> Search<'a> {
        if is_musl {
            let list = root.read("/etc/ld-musl-x86_64.path");
            let list = list.as_deref().map(String::from_utf8_lossy);
            let list = list.unwrap_or("/lib:/usr/local/lib:/usr/lib".into());
            let defaults = list.split([':', '\n']).filter(|it| !it.is_empty()).map(String::from);
            return Search { root, is_musl, cache: BTreeMap::new(), defaults: defaults.collect() };
        }
        let cache = root.read("/etc/ld.so.cache").and_then(|bytes| cache(&bytes));
        let defaults = loader.map(built_in_folders).filter(|folders| !folders.is_empty());
        let defaults = defaults.unwrap_or_else(|| CUSTOMARY.iter().map(|&it| it.into()).collect());
        Search { root, is_musl, cache: cache.unwrap_or_default(), defaults }
    }

    /// `chain` is the file that wants a library, then the one that wanted it, and so on.
    pub fn folders(&self, chain: &[Loaded<'_>]) -> Folders {
        let wanting = chain[0];
        let mut listed: Vec<(String, &'static str)> = Vec::new();
        let mut add = |list: Option<&str>, owner: &Loaded<'_>, reason: &'static str| {
            let folders = list.into_iter().filter(|it| !it.is_empty()).flat_map(|it| it.split(':'));
            listed.extend(folders.take(MOST_FOLDERS).map(|it| (self.expand(it, owner), reason)));
        };
        let environment = Some(self.root.library_path.as_str());
        if self.is_musl {
            add(environment, &chain[chain.len() - 1], "LD_LIBRARY_PATH");
            for it in chain {
                let dynamic = &it.file.dynamic;
                add(dynamic.runpath.as_deref().or(dynamic.rpath.as_deref()), it, "RUNPATH");
            }
        } else {
            // RPATH is inherited, and RUNPATH is not. A file with RUNPATH uses and lends no RPATH.
            let has_none = |it: &Loaded<'_>| it.file.dynamic.runpath.is_none();
            for it in chain.iter().filter(|it| has_none(&wanting) && has_none(it)) {
                add(it.file.dynamic.rpath.as_deref(), it, "RPATH");
            }
            add(environment, &chain[chain.len() - 1], "LD_LIBRARY_PATH");
            add(wanting.file.dynamic.runpath.as_deref(), &wanting, "RUNPATH");
        }
        let defaults = self.defaults.iter().filter(|_| !wanting.file.dynamic.skips_default_folders);
        let defaults: Vec<_> = defaults.map(|it| (it.clone(), "a default folder")).collect();
        let all = listed.iter().chain(&defaults).map(|it| it.0.clone()).collect();
        let mut seen = BTreeSet::new();
        let mut is_new = |it: &(String, &str)| {
            self.root.resolve(it.0.as_ref()).is_ok_and(|real| seen.insert(real))
        };
        listed.retain(&mut is_new);
        Folders {
            before_cache: listed,
            after_cache: defaults.into_iter().filter(is_new).collect(),
            all,
        }
    }

    /// The paths to try, in order, each with its reason.
    pub fn candidates(
        &self,
        name: &str,
        wanting: &Loaded<'_>,
        folders: &Folders,
    ) -> Vec<(String, &'static str)> {
        if name.contains('/') {
            return vec![(self.expand(name, wanting), "its path")];
        }
        let join = |(folder, reason): &(String, &'static str)| {
            (Path::new(folder).join(name).to_string_lossy().into_owned(), *reason)
        };
        let is_allowed = |path: &&String| {
            !wanting.file.dynamic.skips_default_folders
                || !self.defaults.iter().any(|folder| Path::new(path).starts_with(folder))
        };
        let cached = self.cache.get(name).into_iter().flatten().filter(is_allowed);
        let cached = cached.map(|path| (path.clone(), "/etc/ld.so.cache"));
        let (before, after) = (folders.before_cache.iter(), folders.after_cache.iter());
        before.map(join).chain(cached).chain(after.map(join)).collect()
    }

    /// In musl, one file is the loader and all of the C library.
    pub fn is_the_loader(&self, name: &str) -> bool {
        let stem = name.split_once('.').and_then(|(stem, _)| stem.strip_prefix("lib"));
        self.is_musl && matches!(stem, Some("c" | "pthread" | "rt" | "m" | "dl" | "util" | "xnet"))
    }

    fn expand(&self, path: &str, owner: &Loaded<'_>) -> String {
        let origin = Path::new(owner.path).parent().and_then(Path::to_str).unwrap_or("/");
        let first = self.defaults.first().map_or("lib", |it| it.trim_start_matches('/'));
        let words = [("ORIGIN", origin), ("LIB", first), ("PLATFORM", "x86_64")];
        words.iter().fold(path.to_owned(), |path, (word, value)| {
            path.replace(&format!("${{{word}}}"), value).replace(&format!("${word}"), value)
        })
    }
}

/// Each distribution compiles its own list into the loader, as strings that end in a slash.
fn built_in_folders(loader: &File) -> Vec<String> {
    let strings = loader.bytes.split(|&byte| byte == 0).filter_map(|it| str::from_utf8(it).ok());
    let is_folder = |it: &&str| it.starts_with('/') && it.ends_with('/') && it.contains("/lib");
    strings.filter(is_folder).take(MOST_FOLDERS).map(|it| it.trim_end_matches('/').into()).collect()
}

/// The paths that `ldconfig` noted for each name. As for the loader, a damaged cache is none.
fn cache(bytes: &[u8]) -> Option<BTreeMap<String, Vec<String>>> {
    const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
    const LONGEST_PATH: usize = 4_096;
    // Until glibc 2.32, an older format came first.
    let table = &bytes[bytes.windows(MAGIC.len()).position(|it| it == MAGIC)?..];
    let number = |bytes: &[u8]| Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize);
    let text = |field: &[u8]| {
        let rest = table.get(number(field)?..)?;
        let text = std::ffi::CStr::from_bytes_until_nul(&rest[..rest.len().min(LONGEST_PATH)]);
        Some(text.ok()?.to_string_lossy().into_owned())
    };
    let mut paths: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for entry in table.get(48..)?.chunks_exact(24).take(number(&table[20..])?) {
        // The last word marks a variant for newer processors. The plain one serves all.
        if entry[16..] == [0; 8] {
            paths.entry(text(&entry[4..])?).or_default().push(text(&entry[8..])?);
        }
    }
    Some(paths)
}
