//! Maps import paths to directories: in the user's modules, `vendor` or the module cache.
//!
//! Nothing is downloaded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::manifest::{Manifest, Replace, Replacement};
use super::{GoVersion, toolchain};

/// The module that holds some directory, with the others of its workspace.
#[derive(Default)]
pub struct Modules {
    own: Vec<Manifest>,
    workspace: Option<Manifest>,
    /// The version selected for each required module.
    selected: OnceLock<BTreeMap<String, String>>,
}

pub struct Found {
    pub dir: PathBuf,
    pub version: GoVersion,
}

impl Modules {
    pub fn enclosing(dir: &Path) -> Result<Modules, String> {
        let nearest = |name| dir.ancestors().map(|dir| dir.join(name)).find(|file| file.is_file());
        let work_file = match toolchain::variable("GOWORK") {
            Some(file) => (file != Path::new("off")).then_some(file),
            None => nearest("go.work"),
        };
        let workspace = work_file.map(|file| Manifest::read(&file)).transpose()?;
        let mut files = Vec::from_iter(nearest("go.mod"));
        for used in workspace.iter().flat_map(|workspace| &workspace.uses) {
            files.push(used.canonicalize().unwrap_or_else(|_| used.clone()).join("go.mod"));
        }
        let own = files.iter().map(|file| Manifest::read(file)).collect::<Result<Vec<_>, _>>()?;
        if let Some(newer) = own.iter().find(|module| module.language() > GoVersion::LATEST) {
            let (dir, needed, ours) = (newer.dir.display(), newer.language(), GoVersion::LATEST);
            return Err(format!("{dir}/go.mod requires {needed}, but phiscope compiles {ours}"));
        }
        Ok(Modules { own, workspace, selected: OnceLock::new() })
    }

    /// The import path and the language version of a directory in the user's own modules.
    pub fn identify(&self, dir: &Path) -> Option<(String, GoVersion)> {
        let holders = self.own.iter().filter(|module| dir.starts_with(&module.dir));
        let module = holders.max_by_key(|module| module.dir.as_os_str().len())?;
        let within = dir.strip_prefix(&module.dir).ok()?.to_string_lossy();
        let path = format!("{}/{within}", module.module).trim_end_matches('/').to_owned();
        Some((path, module.language()))
    }

    /// Where an import path of the user's own modules would be, whether or not a package is there.
    pub fn own_directory(&self, path: &str) -> Option<PathBuf> {
        self.own.iter().find_map(|module| Some(module.dir.join(within(path, &module.module)?)))
    }

    /// Whether a module claims this path. One without a dot is otherwise the standard library's.
    pub fn provides(&self, path: &str) -> bool {
        let required = self.own.iter().flat_map(|module| &module.requires).map(|(name, _)| name);
        let mut names = self.own.iter().map(|module| &module.module).chain(required);
        names.any(|name| within(path, name).is_some())
    }

    pub fn find(&self, path: &str) -> Result<Found, String> {
        let Some(main) = self.own.first() else {
            return Err(format!(
                "no go.mod file was found for package {path}; see 'go help modules'"
            ));
        };
        let in_own = self.own.iter().filter_map(|module| {
            let dir = module.dir.join(within(path, &module.module)?);
            holds_go_files(&dir).then_some((module, dir))
        });
        if let Some((module, dir)) = in_own.max_by_key(|(module, _)| module.module.len()) {
            return Ok(Found { dir, version: module.language() });
        }
        let vendor = self.workspace.as_ref().unwrap_or(main).dir.join("vendor");
        if let Ok(index) = fs::read_to_string(vendor.join("modules.txt")) {
            return find_vendored(&vendor, &index, path);
        }
        // In reverse order, the longest module path that is a prefix comes first.
        for (module, version) in self.selected().iter().rev() {
            let Some(subdirectory) = within(path, module) else { continue };
            let root = self.root_of(module, version)?;
            if holds_go_files(&root.join(subdirectory)) {
                let version = Manifest::read(&root.join("go.mod")).unwrap_or_default().language();
                return Ok(Found { dir: root.join(subdirectory), version });
            }
        }
        Err(format!("no required module provides package {path}; to add it, run: go get {path}"))
    }

    /// Minimal version selection. Since Go 1.17 a `go.mod` lists all that its build needs.
    fn selected(&self) -> &BTreeMap<String, String> {
        self.selected.get_or_init(|| {
            let is_complete = self.own.iter().all(|module| module.language() >= GoVersion(17));
            let mut pending: Vec<_> = self.own.iter().flat_map(|it| it.requires.clone()).collect();
            let mut seen = BTreeSet::new();
            while let Some(required) = pending.pop() {
                if seen.insert(required.clone()) && !is_complete {
                    pending
                        .extend(self.requirements_of(&required.0, &required.1).unwrap_or_default());
                }
            }
            let mut ascending = Vec::from_iter(seen);
            ascending.sort_by_cached_key(|(_, version)| precedence(version));
            ascending.into_iter().collect()
        })
    }

    fn requirements_of(&self, module: &str, version: &str) -> Option<Vec<(String, String)>> {
        let file = match self.replacement(module, version) {
            Some(_) => self.root_of(module, version).ok()?.join("go.mod"),
            None => {
                let name = escape(&format!("cache/download/{module}/@v/{version}.mod"));
                toolchain::module_cache()?.join(name)
            }
        };
        Some(Manifest::read(&file).ok()?.requires)
    }

    fn replacement(&self, module: &str, version: &str) -> Option<&Replacement> {
        let applies = |replace: &&Replace| {
            replace.module == module && replace.version.as_ref().is_none_or(|only| only == version)
        };
        self.workspace.iter().chain(&self.own).find_map(|manifest| {
            let matching = manifest.replaces.iter().filter(applies);
            matching.max_by_key(|replace| replace.version.is_some()).map(|replace| &replace.by)
        })
    }

    fn root_of(&self, module: &str, version: &str) -> Result<PathBuf, String> {
        let release = match self.replacement(module, version) {
            Some(Replacement::Directory(dir)) => {
                let explain = |error| format!("replacement {} of {module}: {error}", dir.display());
                return dir.canonicalize().map_err(explain);
            }
            Some(Replacement::Module(module, version)) => format!("{module}@{version}"),
            None => format!("{module}@{version}"),
        };
        let root = toolchain::module_cache().map(|cache| cache.join(escape(&release)));
        root.filter(|root| root.is_dir()).ok_or_else(|| {
            format!(
                "{release} is not in the module cache; to get it, run: go mod download {module}"
            )
        })
    }
}

/// In `modules.txt`, a line `## explicit; go 1.N` stands above the packages of each module.
fn find_vendored(vendor: &Path, index: &str, path: &str) -> Result<Found, String> {
    let mut version = None;
    for line in index.lines() {
        if line == path {
            return Ok(Found { dir: vendor.join(path), version: version.unwrap_or(GoVersion(16)) });
        } else if line.starts_with('#') {
            version = line.split_once(" go ").and_then(|(_, version)| GoVersion::parse(version));
        }
    }
    Err(format!("package {path} is not in {}; to add it, run: go mod vendor", vendor.display()))
}

/// The part of an import path below `prefix`.
pub fn within<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn holds_go_files(dir: &Path) -> bool {
    let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().as_encoded_bytes().ends_with(b".go"))
}

/// The cache writes `A` as `!a`, for file systems that ignore case.
fn escape(name: &str) -> String {
    let escape =
        |c: char| c.is_ascii_uppercase().then_some('!').into_iter().chain([c.to_ascii_lowercase()]);
    name.chars().flat_map(escape).collect()
}

/// Orders versions such as `v1.2.3` and `v0.0.0-20200101000000-abcdef`.
fn precedence(version: &str) -> (Vec<u64>, bool, String) {
    let version = version.trim_start_matches('v').trim_end_matches("+incompatible");
    let (numbers, prerelease) = version.split_once('-').unwrap_or((version, ""));
    let numbers = numbers.split('.').map(|number| number.parse().unwrap_or(0)).collect();
    (numbers, prerelease.is_empty(), prerelease.to_owned())
}
