//! The `vendor` directory, and its list of contents: see <https://go.dev/ref/mod#vendoring>.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{Release, Replacement};
use super::module::{Found, Modules, holds_go_files, within};
use super::{GoVersion, ModuleMode};

pub struct Vendor {
    pub dir: PathBuf,
    is_of_workspace: bool,
    entries: Vec<Entry>,
    /// The entry of each package.
    packages: BTreeMap<String, usize>,
    /// Before Go 1.23 a package did not have to be listed.
    is_lenient: bool,
}

/// `# module version [=> replacement]`, and the `##` line below it.
struct Entry {
    release: Release,
    replacement: Option<String>,
    is_explicit: bool,
    language: GoVersion,
}

impl Vendor {
    /// The directory that the build takes its dependencies from, if there is one.
    pub fn open(modules: &Modules, mode: Option<ModuleMode>) -> Result<Option<Vendor>, String> {
        let Some(governing) = modules.governing() else { return Ok(None) };
        let (dir, language) = (governing.dir.join("vendor"), governing.language());
        let is_default = mode.is_none() && language >= GoVersion(14) && dir.is_dir();
        if !is_default && mode != Some(ModuleMode::Vendor) {
            return Ok(None);
        }
        let vendor = Vendor { is_lenient: language < GoVersion(23), ..Vendor::read(&dir) };
        if is_default && vendor.is_of_workspace != modules.workspace.is_some() {
            return Ok(None);
        }
        match vendor.inconsistency(modules).filter(|_| language >= GoVersion(14)) {
            None => Ok(Some(vendor)),
            Some(problem) => Err(format!(
                "inconsistent vendoring in {}: {problem}; to mend it, run: go {} vendor",
                governing.dir.display(),
                if modules.workspace.is_some() { "work" } else { "mod" }
            )),
        }
    }

    pub fn read(dir: &Path) -> Vendor {
        let text = fs::read_to_string(dir.join("modules.txt")).unwrap_or_default();
        let (mut entries, mut packages) = (Vec::<Entry>::new(), BTreeMap::new());
        for line in text.lines() {
            if let Some(heading) = line.strip_prefix("# ") {
                let (release, replacement) = heading.split_once(" => ").unzip();
                let (module, version) = release
                    .unwrap_or(heading)
                    .split_once(' ')
                    .unwrap_or((release.unwrap_or(heading), ""));
                entries.push(Entry {
                    release: Release { module: module.into(), version: version.into() },
                    replacement: replacement.map(str::to_owned),
                    is_explicit: false,
                    language: GoVersion(16),
                });
            } else if let (Some(notes), Some(entry)) =
                (line.strip_prefix("## "), entries.last_mut())
            {
                for note in notes.split(';').map(str::trim) {
                    entry.is_explicit |= note == "explicit";
                    let language = note.strip_prefix("go ").and_then(GoVersion::parse);
                    entry.language = language.unwrap_or(entry.language);
                }
            } else if let Some(last) = entries.len().checked_sub(1) {
                packages.insert(line.to_owned(), last);
            }
        }
        let is_of_workspace = text.starts_with("## workspace");
        Vendor { dir: dir.to_owned(), is_of_workspace, entries, packages, is_lenient: true }
    }

    pub fn find(&self, path: &str) -> Result<Found, String> {
        let dir = self.dir.join(path);
        let unlisted = || {
            let holders =
                self.entries.iter().filter(|it| within(path, &it.release.module).is_some());
            holders.max_by_key(|it| it.release.module.len()).filter(|_| self.is_lenient)
        };
        let listed = self.packages.get(path).map(|&index| &self.entries[index]);
        match listed.or_else(unlisted).filter(|_| holds_go_files(&dir)) {
            Some(entry) => {
                Ok(Found { dir, language: entry.language, release: entry.release.clone() })
            }
            None => Err(format!(
                "package {path} is not in {}; to add it, run: go mod vendor",
                self.dir.display()
            )),
        }
    }

    /// A sign that `go.mod` has changed since the directory was filled.
    fn inconsistency(&self, modules: &Modules) -> Option<String> {
        let required = || modules.own.iter().flat_map(|module| &module.requires);
        let explicit = || self.entries.iter().filter(|entry| entry.is_explicit);
        if let Some(release) = required().find(|&it| explicit().all(|entry| entry.release != *it)) {
            return Some(format!(
                "{release} is required, but is not what vendor/modules.txt lists"
            ));
        }
        if let Some(entry) = explicit().find(|entry| required().all(|it| *it != entry.release)) {
            return Some(format!(
                "{} is in vendor/modules.txt, but is not required",
                entry.release
            ));
        }
        let is_stale =
            |entry: &&Entry| match (modules.replacement(&entry.release), &entry.replacement) {
                (None, vendored) => vendored.is_some(),
                (Some(_), None) => true,
                (Some(Replacement::Module(by)), Some(vendored)) => {
                    *vendored != format!("{} {}", by.module, by.version)
                }
                // A workspace lists a directory as seen from its own.
                (Some(Replacement::Directory { written, .. }), Some(vendored)) => {
                    written != vendored && !self.is_of_workspace
                }
            };
        let stale =
            self.entries.iter().filter(|it| !it.release.version.is_empty()).find(is_stale)?;
        Some(format!("{} is replaced otherwise than vendor/modules.txt says", stale.release))
    }
}
