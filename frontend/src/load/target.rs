//! Turns the targets of a command line into the places of packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::module::{Modules, holds_go_files, within};
use super::{GoVersion, Origin, builtin, toolchain};

/// What Go calls a package whose files were named one by one.
const LISTED: &str = "command-line-arguments";

/// Where a package's source is.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: String,
    pub origin: Origin,
    pub dir: PathBuf,
    /// The files that the command line named. If there are none, the directory's are meant.
    pub listed: Vec<PathBuf>,
    /// The text of those that are on no disk.
    pub given: BTreeMap<String, String>,
    pub version: GoVersion,
    /// A pattern matched it, so it is no error if it turns out to have no files.
    pub is_optional: bool,
}

impl Place {
    pub fn new(path: &str, origin: Origin, dir: PathBuf, version: GoVersion) -> Place {
        Place {
            path: path.to_owned(),
            origin,
            dir,
            listed: Vec::new(),
            given: BTreeMap::new(),
            version,
            is_optional: false,
        }
    }

    pub fn built_in(path: &str) -> Place {
        Place::new(path, Origin::BuiltIn, PathBuf::new(), GoVersion::LATEST)
    }

    pub fn in_toolchain(path: &str) -> Result<Place, String> {
        let root = toolchain::source_root()
            .map_err(|advice| format!("package {path} is not built into phiscope: {advice}"))?;
        let dir = root.join(path);
        if !dir.is_dir() {
            return Err(format!("package {path} is not in std ({})", dir.display()));
        }
        Ok(Place::new(path, Origin::Toolchain, dir, GoVersion::LATEST))
    }

    pub fn in_module(path: &str, modules: &Modules) -> Result<Place, String> {
        modules.find(path).map(|found| Place::new(path, Origin::User, found.dir, found.version))
    }
}

pub struct Targets {
    pub places: Vec<Place>,
    pub modules: Modules,
}

pub fn expand(targets: &[String]) -> Result<Targets, String> {
    let first = targets.first().map_or(".", String::as_str);
    let is_other_file = |target: &str| target.contains('.') && Path::new(target).is_file();
    if targets.iter().any(|target| is_file(target) || is_other_file(target)) {
        return listed_files(targets);
    }
    let home = if is_directory(first) { first.trim_end_matches("...") } else { "." };
    let modules = Modules::enclosing(&absolute(Path::new(home))?)?;
    let mut places = Vec::new();
    for target in std::iter::once(first).chain(targets.iter().skip(1).map(String::as_str)) {
        places.extend(expand_one(target, &modules)?);
    }
    if places.is_empty() {
        return Err(format!("{first} matched no packages"));
    }
    Ok(Targets { places, modules })
}

pub fn in_memory(files: &BTreeMap<String, String>) -> Targets {
    let place = Place::new(LISTED, Origin::User, PathBuf::new(), GoVersion::LATEST);
    let (listed, given) = (files.keys().map(PathBuf::from).collect(), files.clone());
    Targets { places: vec![Place { listed, given, ..place }], modules: Modules::default() }
}

/// Whether the standard library is where Go would look for an import path.
pub fn is_standard(path: &str, modules: &Modules) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    let exists = || builtin::has(path) || Place::in_toolchain(path).is_ok();
    !first.contains('.') && (!modules.provides(path) || exists())
}

fn is_file(target: &str) -> bool {
    target.ends_with(".go") && !Path::new(target).is_dir()
}

/// Go wants `./x`. We also take `x`, unless that is a standard package.
fn is_directory(target: &str) -> bool {
    let stem = target.trim_end_matches("/...");
    let is_standard = || builtin::has(stem) || stem == "std" || Place::in_toolchain(stem).is_ok();
    target.starts_with(['.', '/']) || Path::new(stem).is_dir() && !is_standard()
}

fn listed_files(names: &[String]) -> Result<Targets, String> {
    let mut dirs = Vec::new();
    for name in names {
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
    let modules = Modules::enclosing(dir)?;
    let version = modules.identify(dir).map_or(GoVersion::LATEST, |(_, version)| version);
    let listed = names.iter().map(PathBuf::from).collect();
    let place = Place::new(LISTED, Origin::User, dir.clone(), version);
    Ok(Targets { places: vec![Place { listed, ..place }], modules })
}

fn expand_one(target: &str, modules: &Modules) -> Result<Vec<Place>, String> {
    let stem = if target == "std" { Some("") } else { target.strip_suffix("/...") };
    let name = stem.unwrap_or(target);
    let top = if is_directory(target) {
        in_directory(absolute(Path::new(name))?, modules)?
    } else if Path::new(target).is_file() {
        return Err(format!("{target} is not a Go file: its name does not end in .go"));
    } else if is_standard(name, modules) {
        Place::in_toolchain(name)?
    } else if let (Some(_), Some(dir)) = (stem, modules.own_directory(name)) {
        in_directory(dir, modules)?
    } else {
        Place::in_module(name, modules)?
    };
    if stem.is_none() {
        return Ok(vec![top]);
    }
    let mut places = Vec::new();
    collect_below(Place { is_optional: true, ..top }, &mut places);
    Ok(places)
}

fn in_directory(dir: PathBuf, modules: &Modules) -> Result<Place, String> {
    let (path, version) = modules
        .identify(&dir)
        .unwrap_or_else(|| (format!("_{}", dir.display()), GoVersion::LATEST));
    match within(&path, "std") {
        Some(path) => Place::in_toolchain(path),
        None => Ok(Place::new(&path, Origin::User, dir, version)),
    }
}

fn collect_below(place: Place, places: &mut Vec<Place>) {
    let entries = fs::read_dir(&place.dir).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut names: Vec<_> =
        folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    if holds_go_files(&place.dir) {
        places.push(place.clone());
    }
    let left_out = if place.path.is_empty() { "builtin" } else { "vendor" };
    for name in names {
        let dir = place.dir.join(&name);
        let is_hidden = name.starts_with(['.', '_']) || name == "testdata" || name == left_out;
        if !is_hidden && !dir.join("go.mod").exists() {
            let path = format!("{}/{name}", place.path).trim_start_matches('/').to_owned();
            collect_below(Place { path, dir, ..place.clone() }, places);
        }
    }
}

fn absolute(dir: &Path) -> Result<PathBuf, String> {
    let explain = |error| format!("cannot read {}: {error}", dir.display());
    Path::new(".").join(dir).canonicalize().map_err(explain)
}
