//! Maps import paths to directories: in the user's modules, `vendor` or the module cache. The
//! rules are those of <https://go.dev/ref/mod>. Nothing is downloaded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::environment::module_cache;
use super::manifest::{Manifest, Release, Replace, Replacement, governing_files};
use super::vendor::Vendor;
use super::{GoVersion, ModuleMode, Request, toolchain};

/// The module that holds some directory, or else all those of its workspace.
#[derive(Default)]
pub struct Modules {
    pub own: Vec<Manifest>,
    pub workspace: Option<Manifest>,
    vendor: Option<Vendor>,
    /// The requirements may be untidy, so those of the required modules count too.
    is_untidy: bool,
    /// The version selected for each required module.
    selected: OnceLock<Result<BTreeMap<String, String>, String>>,
    checksums: OnceLock<String>,
}

/// Where a package is, and whose it is.
pub struct Found {
    pub dir: PathBuf,
    pub language: GoVersion,
    /// The version is empty for a module of the user's own.
    pub release: Release,
}

impl Modules {
    pub fn enclosing(dir: &Path, request: &Request) -> Result<Modules, String> {
        let (work, module) = governing_files(dir);
        let workspace = work.map(|file| Manifest::read(&file)).transpose()?;
        let own = match (&workspace, module) {
            (Some(workspace), _) => {
                let dirs =
                    workspace.uses.iter().map(|dir| dir.canonicalize().unwrap_or(dir.clone()));
                dirs.map(|dir| Manifest::read(&dir.join("go.mod"))).collect::<Result<_, _>>()?
            }
            (None, Some(file)) => {
                let manifest = Manifest::read(request.module_file.as_ref().unwrap_or(&file))?;
                vec![Manifest { dir: file.parent().unwrap_or(dir).to_owned(), ..manifest }]
            }
            (None, None) => Vec::new(),
        };
        let is_untidy = request.module_mode == Some(ModuleMode::Mod);
        let mut modules = Modules { own, workspace, is_untidy, ..Modules::default() };
        modules.own.iter().chain(&modules.workspace).try_for_each(check_language)?;
        modules.vendor = Vendor::open(&modules, request.module_mode)?;
        Ok(modules)
    }

    /// The `go.work`, or else the `go.mod`.
    pub fn governing(&self) -> Option<&Manifest> {
        self.workspace.as_ref().or(self.own.first())
    }

    /// The lines of each `go.sum`. They are reported, but not verified.
    pub fn checksums(&self) -> &str {
        let read = |module: &Manifest| fs::read_to_string(module.dir.join("go.sum")).ok();
        self.checksums.get_or_init(|| self.own.iter().filter_map(read).collect())
    }

    /// The import path of a directory in the user's own modules, and its module.
    pub fn identify(&self, dir: &Path) -> Option<(String, &Manifest)> {
        let root = dir.ancestors().find(|root| root.join("go.mod").is_file())?;
        let module = self.own.iter().find(|module| module.dir == root)?;
        let within = dir.strip_prefix(root).ok()?.to_string_lossy();
        let path = match within.strip_prefix("vendor/").filter(|_| self.vendor.is_some()) {
            Some(vendored) => vendored.to_owned(),
            None => format!("{}/{within}", module.module).trim_end_matches('/').to_owned(),
        };
        Some((path, module))
    }

    /// Whether a module claims this path. One without a dot is otherwise the standard library's.
    pub fn provides(&self, path: &str) -> bool {
        let required = self.own.iter().flat_map(|it| &it.requires).map(|it| &it.module);
        let mut names = self.own.iter().map(|module| &module.module).chain(required);
        names.any(|name| within(path, name).is_some())
    }

    /// The one module among those of the build that has the package.
    pub fn find(&self, path: &str) -> Result<Found, String> {
        if self.own.is_empty() {
            return Err(format!(
                "no go.mod file was found for package {path}; see 'go help modules'"
            ));
        }
        let mut found = Vec::from_iter(self.own.iter().filter_map(|module| {
            let dir = package_in(&module.dir, within(path, &module.module)?)?;
            Some(Found { dir, language: module.language(), release: own_release(module) })
        }));
        let mut problem = None;
        match (&self.vendor, self.selected()) {
            (Some(vendor), _) => match vendor.find(path) {
                Ok(vendored) => found.push(vendored),
                Err(why) => problem = Some(why),
            },
            (None, Err(why)) => problem = Some(why),
            (None, Ok(selected)) => {
                for release in selected.filter(|it| within(path, &it.module).is_some()) {
                    match self.find_in(release, path) {
                        Ok(package) => found.extend(package),
                        Err(why) => problem = Some(why),
                    }
                }
            }
        }
        if let [first, second, ..] = &found[..] {
            let [first, second] = [first, second].map(|it| it.dir.display());
            return Err(format!(
                "ambiguous import: found package {path} in both {first} and {second}"
            ));
        }
        let absent =
            || format!("no required module provides package {path}; to add it, run: go get {path}");
        found.pop().ok_or_else(|| problem.unwrap_or_else(absent))
    }

    fn find_in(&self, release: Release, path: &str) -> Result<Option<Found>, String> {
        let root = self.root_of(&release)?;
        let Some(dir) = within(path, &release.module).and_then(|rest| package_in(&root, rest))
        else {
            return Ok(None);
        };
        let manifest = Manifest::read(&root.join("go.mod")).unwrap_or_default();
        check_language(&manifest)?;
        Ok(Some(Found { dir, language: manifest.language(), release }))
    }

    /// The required modules, and the directories that hold them, as far as they have been fetched.
    pub fn required_roots(&self) -> Vec<(Release, PathBuf)> {
        let selected = self.selected().into_iter().flatten();
        let root = |release: &Release| match &self.vendor {
            Some(vendor) => Some(vendor.dir.join(&release.module)),
            None => self.root_of(release).ok(),
        };
        selected.filter_map(|release| root(&release).map(|root| (release, root))).collect()
    }

    fn selected(&self) -> Result<impl Iterator<Item = Release>, String> {
        let selected = self.selected.get_or_init(|| self.select_versions()).as_ref()?.iter();
        let others = selected.filter(|(name, _)| self.own.iter().all(|own| own.module != **name));
        Ok(others
            .map(|(module, version)| Release { module: module.clone(), version: version.clone() }))
    }

    /// Minimal version selection (Cox, 2018): the highest version that anything requires.
    fn select_versions(&self) -> Result<BTreeMap<String, String>, String> {
        let mut selection =
            Selection { modules: self, selected: BTreeMap::new(), read: BTreeSet::new() };
        // One tidy, complete `go.mod` is the answer already, as are those behind a `vendor`.
        let is_settled = self.vendor.is_some()
            || self.workspace.is_none()
                && !self.is_untidy
                && self.own.iter().all(Manifest::is_complete);
        let mut pending = Vec::new();
        for module in &self.own {
            let admitted = selection.admit(&module.requires);
            pending.extend(admitted.into_iter().map(|release| (release, !module.is_complete())));
        }
        while !is_settled && !pending.is_empty() {
            while let Some((release, is_deep)) = pending.pop() {
                pending.extend(selection.read(release, is_deep)?);
            }
            // In a workspace, one module may raise what another requires, and that version is read too.
            if self.workspace.is_some() {
                pending = selection.raised_and_unread();
            }
        }
        Ok(selection.selected)
    }

    fn manifest_of(&self, release: &Release) -> Result<Manifest, String> {
        let fetched = match self.replacement(release) {
            Some(Replacement::Directory { .. }) => None,
            Some(Replacement::Module(other)) => Some(other),
            None => Some(release),
        };
        let downloaded = fetched.and_then(|Release { module, version }| {
            let file =
                module_cache()?.join(escape(&format!("cache/download/{module}/@v/{version}.mod")));
            file.is_file().then_some(file)
        });
        match downloaded {
            Some(file) => Manifest::read(&file),
            None => Ok(Manifest::read(&self.root_of(release)?.join("go.mod")).unwrap_or_default()),
        }
    }

    pub fn replacement(&self, release: &Release) -> Option<&Replacement> {
        let applies = |replace: &&Replace| {
            replace.module == release.module
                && replace.version.as_ref().is_none_or(|only| *only == release.version)
        };
        self.workspace.iter().chain(&self.own).find_map(|manifest| {
            let matching = manifest.replaces.iter().filter(applies);
            matching.max_by_key(|replace| replace.version.is_some()).map(|replace| &replace.by)
        })
    }

    fn root_of(&self, release: &Release) -> Result<PathBuf, String> {
        let module = &release.module;
        let fetched = match self.replacement(release) {
            Some(Replacement::Directory { dir, .. }) => {
                let explain = |error| format!("replacement {} of {module}: {error}", dir.display());
                return dir.canonicalize().map_err(explain);
            }
            Some(Replacement::Module(other)) => other,
            None => release,
        };
        let root = module_cache().map(|cache| cache.join(escape(&fetched.to_string())));
        root.filter(|root| root.is_dir()).ok_or_else(|| {
            format!(
                "{fetched} is not in the module cache; to get it, run: go mod download {module}"
            )
        })
    }
}

struct Selection<'a> {
    modules: &'a Modules,
    selected: BTreeMap<String, String>,
    /// The releases whose `go.mod` has been read, and whether all that it requires was read too.
    read: BTreeSet<(Release, bool)>,
}

impl Selection<'_> {
    /// Counts these requirements, and gives those that are not excluded.
    fn admit(&mut self, requirements: &[Release]) -> Vec<Release> {
        let is_excluded =
            |it: &Release| self.modules.own.iter().any(|own| own.excludes.contains(it));
        let admitted = Vec::from_iter(requirements.iter().filter(|it| !is_excluded(it)).cloned());
        for Release { module, version } in &admitted {
            let best = self.selected.entry(module.clone()).or_insert_with(|| version.clone());
            if precedence(version) > precedence(best) {
                best.clone_from(version);
            }
        }
        admitted
    }

    /// Counts what a release requires, and gives what must be read next. The graph is *pruned*
    /// below a complete `go.mod`, unless an incomplete one led to it.
    fn read(&mut self, release: Release, is_deep: bool) -> Result<Vec<(Release, bool)>, String> {
        if !self.read.insert((release.clone(), is_deep)) {
            return Ok(Vec::new());
        }
        let is_own = self.modules.own.iter().any(|own| own.module == release.module);
        let manifest = match self.modules.manifest_of(&release) {
            // A module of the workspace need never have been released.
            Err(_) if is_own => return Ok(Vec::new()),
            manifest => manifest?,
        };
        let admitted = self.admit(&manifest.requires).into_iter();
        Ok(admitted.filter(|_| is_deep || !manifest.is_complete()).map(|it| (it, true)).collect())
    }

    fn raised_and_unread(&self) -> Vec<(Release, bool)> {
        let raised = self.read.iter().map(|(Release { module, .. }, _)| Release {
            module: module.clone(),
            version: self.selected[module].clone(),
        });
        let is_read = |it: &Release| {
            [false, true].iter().any(|&deep| self.read.contains(&(it.clone(), deep)))
        };
        raised.filter(|release| !is_read(release)).map(|release| (release, false)).collect()
    }
}

pub fn own_release(module: &Manifest) -> Release {
    Release { module: module.module.clone(), version: String::new() }
}

fn check_language(manifest: &Manifest) -> Result<(), String> {
    let (dir, needed, ours) = (manifest.dir.display(), manifest.language(), toolchain::version());
    match toolchain::toolchain() {
        _ if needed <= ours => Ok(()),
        Ok(installed) => Err(format!(
            "the module in {dir} requires {needed}, but {} is installed; to fetch a newer one, run: go version",
            installed.name
        )),
        Err(_) => {
            Err(format!("the module in {dir} requires {needed}, but phiscope compiles {ours}"))
        }
    }
}

/// The directory of a package in a module. Below another `go.mod` lies another module.
fn package_in(root: &Path, subdirectory: &str) -> Option<PathBuf> {
    let dir = if subdirectory.is_empty() { root.to_owned() } else { root.join(subdirectory) };
    let is_nested =
        || dir.ancestors().take_while(|it| *it != root).any(|it| it.join("go.mod").is_file());
    (holds_go_files(&dir) && !is_nested()).then_some(dir)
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

/// Orders versions such as `v1.2.3-rc.10`. One that is malformed comes first.
fn precedence(version: &str) -> Option<semver::Version> {
    version.strip_prefix('v')?.trim_end_matches("+incompatible").parse().ok()
}
