//! Finds, reads and parses the targets and all that they import.

mod builtin;
mod c;
mod constraint;
mod cover;
mod embed;
mod environment;
mod graph;
mod manifest;
mod module;
mod order;
mod package;
mod read;
mod release;
mod stamp;
mod target;
mod test_main;
#[cfg(test)]
mod tests;
mod toolchain;
mod vendor;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::diagnostic::Failure;
use graph::Graph;

pub use builtin::PREFIX as BUILT_IN_PREFIX;
pub use c::tools as c_tools;
pub use cover::{Cover, CoverMode};
pub use environment::setting;
pub use package::{Embed, GoVersion, Origin, Package, PackageFile, PackageId, Workspace};
pub use release::caveat;
pub use toolchain::source_root;

/// What a command asks to have compiled.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Go files, directories, import paths, patterns that end in `/...`, or `std`. None means `.`.
    pub targets: Vec<String>,
    /// Build tags to set beside the usual ones.
    pub tags: Vec<String>,
    /// Whether the `_test.go` files of a directory count.
    pub tests: bool,
    /// Whether to add a `main` package that runs the tests of the one target.
    pub test_main: bool,
    /// Text to compile in place of what these files hold, by the names that messages give them.
    pub replaced: BTreeMap<String, String>,
    /// Whether the targets are files that only `replaced` holds. Then no module applies to them,
    /// and a program that imports only built-in packages needs no file system.
    pub in_memory: bool,
    pub module_mode: Option<ModuleMode>,
    /// A file to read in place of `go.mod`.
    pub module_file: Option<PathBuf>,
    /// Whether the executable names each file by its module or package, and not by its directory.
    pub trims_paths: bool,
    /// Values for string variables, by names such as `main.version`.
    pub variables: Vec<(String, String)>,
    pub cover: Option<Cover>,
    /// More flags for linking any C.
    pub c_link_flags: Vec<String>,
    /// Where to keep what Go's `cgo` tool writes.
    pub c_cache: Option<cgo::Cache>,
    /// A CPU profile for the optimizer, `off`, or `auto`. None means `auto`.
    pub profile: Option<PathBuf>,
}

/// Where required modules come from. By default it is `vendor`, if that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleMode {
    ReadOnly,
    /// As `ReadOnly`, but `go.mod` may be untidy. It is never rewritten.
    Mod,
    Vendor,
}

impl Request {
    /// One file that is on no disk.
    pub fn of_text(name: &str, text: &str) -> Request {
        let (targets, replaced) = (vec![name.into()], [(name.into(), text.into())].into());
        Request { targets, replaced, in_memory: true, ..Request::default() }
    }
}

/// Which standard library a program gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Library {
    /// One that runs on our runtime.
    #[default]
    Fitted,
    /// The toolchain's packages as they are. They can be checked, but not run.
    Untouched,
}

/// One package that the targets stand for.
#[derive(Clone, Debug)]
pub struct Target {
    pub path: String,
    pub dir: PathBuf,
    pub origin: Origin,
    /// The targets that name this package alone.
    pub arguments: Vec<String>,
    place: target::Place,
}

/// Which files of a target the build constraints admit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// None, so it does not count among those that a pattern matches.
    Nothing,
    NoTests,
    Tests,
}

impl Target {
    /// Whether this is a part of Go's runtime, or a package of Go's that reaches into it.
    pub fn needs_runtime_of_go(&self) -> bool {
        let is_below = |top: &&str| module::within(&self.path, top).is_some();
        self.origin == Origin::Toolchain
            && !builtin::has(&self.path)
            && ["runtime", "internal/runtime"].iter().any(is_below)
    }

    pub fn has_tests(&self, request: &Request) -> bool {
        self.contents(request) == Contents::Tests
    }

    pub fn is_program(&self, request: &Request) -> bool {
        let texts = read::read_package(&self.place, &Default::default(), false, request);
        let name = |file: read::Text| {
            let source = ir::SourceMap::default().add(file.name, file.text)?;
            let name = crate::syntax::token_spans(&source, source.base).nth(1)?;
            Some(source.slice(name) == "main")
        };
        texts.ok().and_then(|texts| name(texts.files.into_iter().next()?)).unwrap_or(false)
    }

    /// Any error is left for the build to report.
    pub fn contents(&self, request: &Request) -> Contents {
        let texts = read::read_package(&self.place, &Default::default(), true, request);
        let files = texts.map(|texts| texts.files).unwrap_or_default();
        match files.iter().any(|file| file.name.ends_with("_test.go")) {
            true => Contents::Tests,
            false if files.is_empty() && self.place.is_optional => Contents::Nothing,
            false => Contents::NoTests,
        }
    }
}

pub fn list_targets(request: &Request) -> Result<Vec<Target>, Failure> {
    let targets = &request.targets;
    let describe = |place: target::Place| {
        let is_fetched = place.release.as_ref().is_some_and(|it| !it.version.is_empty());
        let arguments = match place.path.strip_prefix('_') {
            _ if !place.listed.is_empty() => targets.clone(),
            Some(dir) => vec![dir.to_owned()],
            None if is_fetched || targets.contains(&place.path) => vec![place.path.clone()],
            None => vec![place.dir.to_string_lossy().into_owned()],
        };
        let (path, dir) = (place.path.clone(), place.dir.clone());
        Target { path, dir, origin: place.origin, arguments, place }
    };
    Ok(target::expand(request)?.places.into_iter().map(describe).collect())
}

pub fn load(request: &Request, library: Library) -> Result<Workspace, Failure> {
    let target::Targets { places, modules } = target::expand(request)?;
    let first = places[0].path.clone();
    let mut graph = Graph::new(modules, library, request);
    places.into_iter().for_each(|place| graph.add_target(place));
    graph.complete();
    let (main, subjects) = if request.test_main {
        let (path, tested) =
            (format!("{first}.test"), vec![first.clone(), format!("{first}_test")]);
        match test_main::generate(&graph.find_all(&tested), request) {
            Ok(text) => graph.add_generated(&path, "_testmain.go", text),
            Err(error) => return Err(Failure { diagnostics: vec![error], sources: graph.sources }),
        }
        graph.complete();
        (Some(path), tested)
    } else {
        let mut programs = graph.nodes.values().filter(|node| node.is_target && node.is_program());
        let only = programs.next().filter(|_| programs.next().is_none());
        let main = only.map(|node| node.place.path.clone());
        (main.clone(), Vec::from_iter(main))
    };
    let variables = stamp::variables(&graph, &graph.find_all(&subjects));
    let workspace = order::assemble(graph, main.as_deref())?;
    Ok(Workspace { variables, runs_tests: request.test_main, ..workspace })
}
