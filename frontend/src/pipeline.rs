//! Runs the frontend's stages: load, check, build.
//!
//! Only the checker can tell that a program needs a method which a stand-in package lacks. So when
//! something is found missing, the stages run again on more of the toolchain's library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ir::clock::Instant;

use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Failure};
use crate::load::{self, BUILT_IN_PREFIX, Library, Origin, Request, STAND_INS, Workspace};
use crate::types::{Arena, Types};

/// Each stage that ran, with how long it took.
pub type Timings = Vec<(&'static str, Duration)>;

pub struct Built {
    pub program: ir::Program,
    pub timings: Timings,
    /// What `go build` would call the executable.
    pub name: String,
    /// The user's source files.
    pub inputs: Vec<PathBuf>,
}

/// Parses and type-checks the targets.
pub fn check(request: &Request) -> Result<Timings, Failure> {
    let targets = load::list_targets(&request.targets)?;
    let mut timings = Timings::new();
    if targets.iter().all(|target| target.origin != Origin::Toolchain) {
        match with_enough_library(request, Library::default(), &mut timings, check_workspace) {
            Err(failure) if lacks_runtime_member(&failure) => {}
            result => return result.map(|_| timings),
        }
    }
    with_enough_library(request, Library::Untouched, &mut timings, check_workspace)?;
    Ok(timings)
}

/// Builds the SSA form of the targets and of all that they reach.
pub fn build(request: &Request) -> Result<Built, Failure> {
    let mut timings = Timings::new();
    let fitted = with_enough_library(request, Library::default(), &mut timings, build_workspace);
    let (program, workspace) = fitted.or_else(|failure| {
        // On Go's own runtime a package can still be looked at, though it cannot run.
        if request.test_main || !(lacks_runtime_member(&failure) || is_in_toolchain(&failure)) {
            return Err(failure);
        }
        match with_enough_library(request, Library::Untouched, &mut timings, build_workspace) {
            Ok((mut program, workspace)) if request.tests || program.entry.is_none() => {
                program.entry = None;
                Ok((program, workspace))
            }
            _ => Err(failure),
        }
    })?;
    let users = workspace.packages.iter().filter(|package| package.origin == Origin::User);
    let inputs =
        users.flat_map(|package| &package.files).map(|file| file.ast.source.name.as_str().into());
    let inputs = inputs.collect();
    // Freeing the syntax takes as long as linking, and nothing has to wait for it.
    rayon::spawn(|| drop(workspace));
    Ok(Built { program, timings, name: output_name(request), inputs })
}

fn check_workspace(workspace: &Workspace, timings: &mut Timings) -> Result<(), Vec<Diagnostic>> {
    let arena = Arena::new();
    checked(&Types::new(&arena, workspace), timings).map(drop)
}

/// A checker that has been through the targets.
fn checked<'a>(
    types: &'a Types<'a>,
    timings: &mut Timings,
) -> Result<Checker<'a>, Vec<Diagnostic>> {
    timed(timings, "check", || {
        let mut checker = Checker::new(types);
        checker.check_targets().map(|()| checker)
    })
}

fn build_workspace(
    workspace: &Workspace,
    timings: &mut Timings,
) -> Result<ir::Program, Vec<Diagnostic>> {
    let arena = Arena::new();
    let types = Types::new(&arena, workspace);
    let checker = checked(&types, timings)?;
    timed(timings, "ssa", || crate::ssa::build(workspace, &types, checker))
}

fn timed<T>(timings: &mut Timings, stage: &'static str, run: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = run();
    timings.push((stage, start.elapsed()));
    result
}

fn with_enough_library<T>(
    request: &Request,
    library: Library,
    timings: &mut Timings,
    stages: fn(&Workspace, &mut Timings) -> Result<T, Vec<Diagnostic>>,
) -> Result<(T, Workspace), Failure> {
    let workspace = timed(timings, "parse", || load::load(request, library.clone()))?;
    let mut diagnostics = match stages(&workspace, timings) {
        Ok(result) => return Ok((result, workspace)),
        Err(diagnostics) => diagnostics,
    };
    let mut lacking = BTreeSet::new();
    for error in diagnostics.iter_mut().filter(|error| says_missing(error)) {
        let suspects = suspected_stand_ins(error, &workspace);
        if suspects.iter().any(|path| mentions(error, path))
            && let Err(advice) = load::source_root()
        {
            error.help = Some(format!(
                "only the everyday parts of this package are built in; for the rest, {advice}"
            ));
        }
        lacking.extend(suspects);
    }
    match library {
        Library::Fitted { outgrown } if !lacking.is_empty() && load::source_root().is_ok() => {
            with_enough_library(
                request,
                Library::Fitted { outgrown: &outgrown | &lacking },
                timings,
                stages,
            )
        }
        _ => Err(Failure { diagnostics, sources: workspace.sources }),
    }
}

fn says_missing(error: &Diagnostic) -> bool {
    let signs = ["undefined", "missing method", "unknown field"];
    signs.iter().any(|sign| error.message.contains(sign))
}

/// Whether the message names a member of the package.
fn mentions(error: &Diagnostic, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut words = error.message.split(|c: char| !c.is_alphanumeric() && c != '.');
    words.any(|word| word.split_once('.').is_some_and(|(qualifier, _)| qualifier == name))
}

/// The stand-ins in use that might lack what the error misses.
fn suspected_stand_ins(error: &Diagnostic, workspace: &Workspace) -> Vec<&'static str> {
    let is_in_use = |path: &&str| {
        workspace.find(path).is_some_and(|id| workspace.package(id).origin == Origin::BuiltIn)
    };
    let in_use = || STAND_INS.iter().map(|stand_in| stand_in.path).filter(is_in_use);
    let named: Vec<_> = in_use().filter(|path| mentions(error, path)).collect();
    // A name may come from a dot import, and a method from an embedded field.
    let is_private = error
        .message
        .strip_prefix("undefined: ")
        .is_some_and(|name| !name.contains(char::is_uppercase));
    if named.is_empty() && !is_private { in_use().collect() } else { named }
}

/// Whether Go's own `runtime`, `reflect` and so on might have what ours lack.
fn lacks_runtime_member(failure: &Failure) -> bool {
    let files =
        failure.sources.files().iter().filter_map(|file| file.name.strip_prefix(BUILT_IN_PREFIX));
    let mut paths = files.filter_map(|name| Some(name.rsplit_once('/')?.0));
    let missing: Vec<_> = failure.diagnostics.iter().filter(|error| says_missing(error)).collect();
    paths.any(|path| missing.iter().any(|error| mentions(error, path)))
        && load::source_root().is_ok()
}

/// Whether Go's library has an error, which can only come from how it was fitted to our runtime.
fn is_in_toolchain(failure: &Failure) -> bool {
    let files = failure.sources.files();
    let mut faulty =
        failure.diagnostics.iter().filter_map(|it| failure.sources.file_index(it.span.lo));
    load::source_root()
        .is_ok_and(|root| faulty.any(|it| Path::new(&files[it].name).starts_with(root)))
}

fn output_name(request: &Request) -> String {
    let first = request.targets.first().map_or(".", String::as_str);
    if let Some(file) = first.strip_suffix(".go") {
        return Path::new(file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    let targets = load::list_targets(&request.targets).unwrap_or_default();
    let is_major_version =
        |element: &&str| element.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let mut elements = targets.iter().flat_map(|target| target.path.rsplit('/'));
    elements.find(|element| !is_major_version(element)).unwrap_or("main").to_owned()
}
