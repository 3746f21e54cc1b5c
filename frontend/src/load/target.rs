//! Turns the targets of a command line into the places of packages: see `go help packages`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{Manifest, Release};
use super::module::{Found, Modules, holds_go_files, own_release, within};
use super::vendor::Vendor;
use super::{GoVersion, Origin, Request, builtin, environment, toolchain};

/// What Go calls a package whose files were named one by one.
const LISTED: &str = "command-line-arguments";

/// Where a package's source is.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: String,
    /// The import path of its directory, which decides the `internal` packages that it may import.
    pub home: String,
    pub origin: Origin,
    pub dir: PathBuf,
    /// Its module, outside the standard library.
    pub release: Option<Release>,
    /// The files that the command line named. If there are none, the directory's are meant.
    pub listed: Vec<PathBuf>,
    pub version: GoVersion,
    /// A pattern matched it, so it is no error if it turns out to have no files.
    pub is_optional: bool,
}

impl Place {
    fn new(path: &str, origin: Origin, dir: PathBuf) -> Place {
        Place {
            path: path.to_owned(),
            home: path.to_owned(),
            origin,
            dir,
            release: None,
            listed: Vec::new(),
            version: toolchain::version(),
            is_optional: false,
        }
    }

    pub fn built_in(path: &str) -> Place {
        Place::new(path, Origin::BuiltIn, PathBuf::new())
    }

    pub fn in_toolchain(path: &str) -> Result<Place, String> {
        let root = toolchain::source_root()
            .map_err(|advice| format!("package {path} is not built into phiscope: {advice}"))?;
        let mut place = Place::new(path, Origin::Toolchain, root.join(path));
        if !place.dir.is_dir() {
            return Err(format!("package {path} is not in std ({})", place.dir.display()));
        }
        // What Go vendors keeps the language version of its own module.
        if let Some((top @ ("" | "cmd/"), vendored)) = path.split_once("vendor/")
            && let Ok(found) = Vendor::read(&root.join(top).join("vendor")).find(vendored)
        {
            place.version = found.language;
        }
        Ok(place)
    }

    pub fn in_module(path: &str, modules: &Modules) -> Result<Place, String> {
        let Found { dir, language, release } = modules.find(path)?;
        Ok(Place {
            version: language,
            release: Some(release),
            ..Place::new(path, Origin::User, dir)
        })
    }

    fn in_own_module(path: &str, dir: PathBuf, module: &Manifest) -> Place {
        let (version, release) = (module.language(), Some(own_release(module)));
        Place { version, release, ..Place::new(path, Origin::User, dir) }
    }

    /// Its directory as an executable names it under `-trimpath`.
    pub fn trimmed_dir(&self) -> String {
        match &self.release {
            Some(release) if !release.version.is_empty() => {
                format!("{release}{}", self.home.strip_prefix(&release.module).unwrap_or(""))
            }
            _ if !self.listed.is_empty() || self.home.starts_with('_') => ".".into(),
            _ => self.home.clone(),
        }
    }
}

pub struct Targets {
    pub places: Vec<Place>,
    pub modules: Modules,
}

pub fn expand(request: &Request) -> Result<Targets, String> {
    environment::check_platform()?;
    if request.in_memory {
        return Ok(in_memory(&request.replaced));
    }
    let targets = &request.targets;
    let first = targets.first().map_or(".", String::as_str);
    let is_other_file = |target: &str| target.contains('.') && Path::new(target).is_file();
    if targets.iter().any(|target| is_file(target) || is_other_file(target)) {
        return listed_files(request);
    }
    let home = if is_directory(first) { fixed_directory(first) } else { "." };
    let modules = modules_of(&absolute(Path::new(home))?, request)?;
    let mut places = Vec::new();
    for target in std::iter::once(first).chain(targets.iter().skip(1).map(String::as_str)) {
        places.extend(expand_one(target, &modules)?);
    }
    let mut seen = BTreeSet::new();
    places.retain(|place| seen.insert(place.path.clone()));
    if places.is_empty() {
        return Err(format!("{first} matched no packages"));
    }
    Ok(Targets { places, modules })
}

fn in_memory(files: &BTreeMap<String, String>) -> Targets {
    let place = Place::new(LISTED, Origin::User, PathBuf::new());
    let listed = files.keys().map(PathBuf::from).collect();
    let place = Place { listed, version: GoVersion::LATEST, ..place };
    Targets { places: vec![place], modules: Modules::default() }
}

/// The modules that a target in `dir` is built with. As under Go, those of the current directory
/// come first, where they require the one that holds `dir`.
fn modules_of(dir: &Path, request: &Request) -> Result<Modules, String> {
    if path_in_toolchain(dir).is_some() {
        return Ok(Modules::default());
    }
    let current = absolute(Path::new("."))?;
    let is_elsewhere = !dir.starts_with(&current)
        || dir.ancestors().take_while(|it| *it != current).any(|it| it.join("go.mod").is_file());
    if is_elsewhere
        && let Ok(modules) = Modules::enclosing(&current, request)
        && (modules.identify(dir).is_some() || required_path(dir, &modules).is_some())
    {
        return Ok(modules);
    }
    Modules::enclosing(dir, request)
}

/// Whether the standard library is where Go would look for an import path.
pub fn is_standard(path: &str, modules: &Modules) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    let exists =
        || builtin::has(path) || Place::in_toolchain(path).is_ok_and(|it| holds_go_files(&it.dir));
    !first.contains('.') && (!modules.provides(path) || exists())
}

fn is_file(target: &str) -> bool {
    target.ends_with(".go") && Path::new(target).is_file()
        || target.ends_with(".go") && !Path::new(target).exists() && !is_import_path(target)
}

/// As `github.com/nats-io/nats.go` is.
fn is_import_path(target: &str) -> bool {
    let host = target.split_once('/').map_or("", |(host, _)| host);
    host.trim_start_matches('.').contains('.') && !Path::new(host).exists()
}

/// Go wants `./x`. We also take `x`, unless that is a standard package.
fn is_directory(target: &str) -> bool {
    let stem = target.trim_end_matches("/...");
    let is_standard = || {
        builtin::has(stem) || ["std", "work"].contains(&stem) || Place::in_toolchain(stem).is_ok()
    };
    target.starts_with(['.', '/']) && target != "..." || Path::new(stem).is_dir() && !is_standard()
}

/// The part of a pattern before the element with its first `...`.
fn fixed_directory(pattern: &str) -> &str {
    match pattern.split_once("...") {
        Some((before, _)) => before.rsplit_once('/').map_or("", |(fixed, _)| fixed),
        None => pattern,
    }
}

fn listed_files(request: &Request) -> Result<Targets, String> {
    let mut dirs = Vec::new();
    for name in &request.targets {
        if !is_file(name) {
            return Err(format!("named files must be .go files: {name}"));
        }
        fs::metadata(name).map_err(|error| format!("cannot read {name}: {error}"))?;
        dirs.push(absolute(Path::new(name).parent().unwrap_or(Path::new("")))?);
    }
    dirs.dedup();
    let [dir] = dirs.as_slice() else {
        return Err("named files must all be in one directory".into());
    };
    let modules = modules_of(dir, request)?;
    let outside = || Place::new(&format!("_{}", dir.display()), Origin::User, dir.clone());
    let place = in_directory(dir.clone(), &modules).unwrap_or_else(|_| outside());
    let listed = request.targets.iter().map(PathBuf::from).collect();
    let place = Place { path: LISTED.into(), origin: Origin::User, listed, ..place };
    Ok(Targets { places: vec![place], modules })
}

fn expand_one(target: &str, modules: &Modules) -> Result<Vec<Place>, String> {
    let mut found = Vec::new();
    let own_tops =
        || modules.own.iter().map(|it| Place::in_own_module(&it.module, it.dir.clone(), it));
    let fixed = fixed_directory(target);
    let is_pattern = fixed != target;
    match target {
        _ if is_directory(target) => {
            let top = in_directory(absolute(Path::new(fixed))?, modules)?;
            if !is_pattern {
                return Ok(vec![top]);
            }
            let pattern = format!("{}{}", top.path, &target[fixed.len()..]);
            Walk::new(pattern.trim_start_matches('/'), modules, &mut found).visit(top);
        }
        "std" => Walk::new("...", modules, &mut found).visit(Place::in_toolchain("")?),
        "cmd" => Walk::new("cmd/...", modules, &mut found).visit(Place::in_toolchain("cmd")?),
        "work" => own_tops().for_each(|top| Walk::new("...", modules, &mut found).visit(top)),
        _ if is_pattern => {
            let mut walk = Walk::new(target, modules, &mut found);
            if !fixed.split('/').next().is_some_and(|first| first.contains('.')) {
                Place::in_toolchain(fixed).into_iter().for_each(|top| walk.visit(top));
            }
            own_tops().for_each(|top| walk.visit(top));
            for (release, root) in modules.required_roots() {
                walk.visit(Place::new(&release.module, Origin::User, root));
            }
            for place in
                found.iter_mut().filter(|it| it.origin == Origin::User && it.release.is_none())
            {
                *place = Place { is_optional: true, ..Place::in_module(&place.path, modules)? };
            }
        }
        _ if is_standard(target, modules) => match Place::in_toolchain(target) {
            Err(_) if Path::new(target).is_file() => {
                return Err(format!("{target} is not a Go file: its name does not end in .go"));
            }
            place => found.push(place?),
        },
        _ => found.push(Place::in_module(target, modules)?),
    }
    Ok(found)
}

fn in_directory(dir: PathBuf, modules: &Modules) -> Result<Place, String> {
    if let Some(path) = path_in_toolchain(&dir) {
        return Place::in_toolchain(&path);
    }
    if let Some((path, module)) = modules.identify(&dir) {
        let is_vendored = within(&path, &module.module).is_none();
        return if is_vendored {
            Place::in_module(&path, modules)
        } else {
            Ok(Place::in_own_module(&path, dir, module))
        };
    }
    match (required_path(&dir, modules), &modules.workspace) {
        (Some(path), _) => Place::in_module(&path, modules),
        (None, Some(workspace)) => Err(format!(
            "{} is in no module that {}/go.work lists; to add one, run: go work use DIRECTORY",
            dir.display(),
            workspace.dir.display()
        )),
        (None, None) => Ok(Place::new(&format!("_{}", dir.display()), Origin::User, dir)),
    }
}

fn path_in_toolchain(dir: &Path) -> Option<String> {
    let path = dir.strip_prefix(toolchain::source_root().ok()?).ok()?.to_str()?;
    (!path.split('/').any(|element| element == "testdata")).then(|| path.to_owned())
}

/// The import path of a directory in a required module.
fn required_path(dir: &Path, modules: &Modules) -> Option<String> {
    let root = dir.ancestors().find(|root| root.join("go.mod").is_file())?;
    let (release, _) = modules.required_roots().into_iter().find(|(_, it)| it == root)?;
    let path = format!("{}/{}", release.module, dir.strip_prefix(root).ok()?.to_str()?);
    Some(path.trim_end_matches('/').to_owned())
}

/// Gathers the packages of one module that match a pattern.
struct Walk<'a> {
    pattern: &'a str,
    modules: &'a Modules,
    found: &'a mut Vec<Place>,
}

impl<'a> Walk<'a> {
    fn new(pattern: &'a str, modules: &'a Modules, found: &'a mut Vec<Place>) -> Walk<'a> {
        Walk { pattern, modules, found }
    }

    fn visit(&mut self, place: Place) {
        let start = self.pattern.split("...").next().unwrap_or("");
        let may_lead_there =
            place.path.is_empty() || start.starts_with(&format!("{}/", place.path));
        if !may_lead_there && !place.path.starts_with(start) || self.is_ignored(&place) {
            return;
        }
        if matches(self.pattern, &place.path) && holds_go_files(&place.dir) {
            self.found.push(Place { is_optional: true, ..place.clone() });
        }
        let entries = fs::read_dir(&place.dir).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let names = BTreeSet::from_iter(folders.filter_map(|it| it.file_name().into_string().ok()));
        // What the standard library vendors is a part of it.
        let left_out = if place.path.is_empty() { "builtin" } else { "vendor" };
        for name in names {
            let dir = place.dir.join(&name);
            let is_hidden = name.starts_with(['.', '_']) || name == "testdata" || name == left_out;
            if !is_hidden && !dir.join("go.mod").exists() {
                let path = format!("{}/{name}", place.path).trim_start_matches('/').to_owned();
                self.visit(Place { home: path.clone(), path, dir, ..place.clone() });
            }
        }
    }

    /// `ignore ./x` means the one at the module's top, and `ignore x` each directory of that name.
    fn is_ignored(&self, place: &Place) -> bool {
        let is_its = |module: &&Manifest| {
            place.release.as_ref().is_some_and(|it| it.module == module.module)
        };
        let Some(module) = self.modules.own.iter().find(is_its) else { return false };
        let inside = format!("/{}/", within(&place.path, &module.module).unwrap_or(""));
        module.ignores.iter().any(|dir| match dir.trim_end_matches('/').strip_prefix("./") {
            Some(top) => inside.starts_with(&format!("/{top}/")),
            None => inside.contains(&format!("/{}/", dir.trim_matches('/'))),
        })
    }
}

/// `...` stands for any text, and `x/...` also matches `x`.
fn matches(pattern: &str, path: &str) -> bool {
    let mut pieces = Vec::from_iter(pattern.split("...")).into_iter();
    let (first, last) = (pieces.next().unwrap_or(""), pieces.next_back());
    let middle = path.strip_prefix(first).and_then(|rest| match last {
        Some(last) => rest.strip_suffix(last),
        None => rest.is_empty().then_some(rest),
    });
    let rest =
        middle.and_then(|it| pieces.try_fold(it, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some() || pattern.strip_suffix("/...").is_some_and(|stem| matches(stem, path))
}

fn absolute(dir: &Path) -> Result<PathBuf, String> {
    let explain = |error| format!("cannot read {}: {error}", dir.display());
    Path::new(".").join(dir).canonicalize().map_err(explain)
}
