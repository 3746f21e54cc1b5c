//! Finds, reads and parses the targets and all that they import.

mod builtin;
mod constraint;
mod embed;
mod graph;
mod manifest;
mod module;
mod order;
mod package;
mod read;
mod target;
mod test_main;
#[cfg(test)]
mod tests;
mod toolchain;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::diagnostic::Failure;
use constraint::Architecture;
use graph::Graph;

pub use package::{Embed, GoVersion, Origin, Package, PackageFile, PackageId, Workspace};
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
}

impl Target {
    /// Whether this is a part of Go's runtime, or a package of Go's that reaches into it.
    pub fn needs_runtime_of_go(&self) -> bool {
        let is_below = |top: &&str| module::within(&self.path, top).is_some();
        self.origin == Origin::Toolchain
            && !builtin::has(&self.path)
            && ["runtime", "internal/runtime"].iter().any(is_below)
    }

    pub fn has_tests(&self) -> bool {
        let is_test =
            |name: &str| name.ends_with("_test.go") && Architecture::Amd64.admits_name(name);
        if self.arguments.iter().all(|argument| argument.ends_with(".go")) {
            return self.arguments.iter().any(|file| file.ends_with("_test.go"));
        }
        read::list(&self.dir).unwrap_or_default().iter().any(|name| is_test(name))
    }
}

pub fn list_targets(targets: &[String]) -> Result<Vec<Target>, Failure> {
    let describe = |place: target::Place| {
        let arguments = match place.path.strip_prefix('_') {
            _ if !place.listed.is_empty() => targets.to_vec(),
            Some(dir) => vec![dir.to_owned()],
            None if targets.iter().any(|target| target == &place.path) => vec![place.path.clone()],
            None => vec![place.dir.to_string_lossy().into_owned()],
        };
        Target { path: place.path, dir: place.dir, origin: place.origin, arguments }
    };
    Ok(target::expand(targets)?.places.into_iter().map(describe).collect())
}

pub fn load(request: &Request, library: Library) -> Result<Workspace, Failure> {
    let target::Targets { places, modules } = match request.in_memory {
        true => target::in_memory(&request.replaced),
        false => target::expand(&request.targets)?,
    };
    let first = places[0].path.clone();
    let mut graph = Graph::new(modules, library, request);
    graph.replaced = request.replaced.clone();
    places.into_iter().for_each(|place| graph.add_target(place));
    graph.complete();
    if request.test_main {
        let tested = [first.clone(), format!("{first}_test")];
        let tested = tested.iter().filter_map(|path| graph.nodes.get(path));
        let text = test_main::generate(tested, &first, graph.nodes.contains_key("flag"));
        let path = format!("{first}.test");
        graph.add_generated(&path, "_testmain.go", text);
        graph.complete();
        return order::assemble(graph, Some(&path)).map(|it| Workspace { runs_tests: true, ..it });
    }
    let is_program = |node: &&graph::Node| {
        node.files.first().is_some_and(|file| file.ast.package.name == "main")
    };
    let mut programs = graph.nodes.values().filter(|node| node.is_target).filter(is_program);
    let main =
        programs.next().filter(|_| programs.next().is_none()).map(|node| node.place.path.clone());
    order::assemble(graph, main.as_deref())
}
