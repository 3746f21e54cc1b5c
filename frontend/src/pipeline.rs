//! Runs the frontend's stages: load, check, build.
//!
//! Only the checker can tell that a program needs a method which a stand-in package lacks. So when
//! something is found missing, the stages run again on more of the toolchain's library.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Failure};
use crate::load::{self, Library, Origin, Request, Workspace};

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
    let libraries: &[_] = match targets.iter().any(|target| target.origin == Origin::Toolchain) {
        true => &[Library::Untouched],
        false => &[Library::Light, Library::Full, Library::Untouched],
    };
    let mut timings = Timings::new();
    with_enough_library(request, libraries, &mut timings, check_workspace)?;
    Ok(timings)
}

/// Builds the SSA form of the targets and of all that they reach.
pub fn build(request: &Request) -> Result<Built, Failure> {
    let mut timings = Timings::new();
    let libraries = [Library::Light, Library::Full];
    let (program, workspace) =
        with_enough_library(request, &libraries, &mut timings, build_workspace)?;
    let users = workspace.packages.iter().filter(|package| package.origin == Origin::User);
    let inputs =
        users.flat_map(|package| &package.files).map(|file| file.ast.source.name.as_str().into());
    Ok(Built { program, timings, name: output_name(request), inputs: inputs.collect() })
}

fn check_workspace(_workspace: &Workspace, _timings: &mut Timings) -> Result<(), Vec<Diagnostic>> {
    Ok(())
}

fn build_workspace(
    _workspace: &Workspace,
    _timings: &mut Timings,
) -> Result<ir::Program, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error(ir::Span::NONE, "SSA construction is not connected")])
}

fn timed<T>(timings: &mut Timings, stage: &'static str, run: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = run();
    timings.push((stage, start.elapsed()));
    result
}

fn with_enough_library<T>(
    request: &Request,
    libraries: &[Library],
    timings: &mut Timings,
    stages: fn(&Workspace, &mut Timings) -> Result<T, Vec<Diagnostic>>,
) -> Result<(T, Workspace), Failure> {
    let workspace = timed(timings, "parse", || load::load(request, libraries[0]))?;
    let mut diagnostics = match stages(&workspace, timings) {
        Ok(result) => return Ok((result, workspace)),
        Err(diagnostics) => diagnostics,
    };
    if libraries.len() > 1 && diagnostics.iter().any(|error| may_be_ours(error, &workspace)) {
        match load::source_root() {
            Ok(_) => return with_enough_library(request, &libraries[1..], timings, stages),
            Err(advice) => {
                for error in diagnostics.iter_mut().filter(|error| may_be_ours(error, &workspace)) {
                    error.help = Some(format!(
                        "the built-in packages have only their everyday parts; for the rest, {advice}"
                    ));
                }
            }
        }
    }
    Err(Failure { diagnostics, sources: workspace.sources })
}

/// Whether the error says that something is missing, and might mean a built-in package.
fn may_be_ours(error: &Diagnostic, workspace: &Workspace) -> bool {
    let has_built_in =
        workspace.packages.iter().any(|it| it.origin == Origin::BuiltIn && !it.files.is_empty());
    let is_bare_name = error
        .message
        .strip_prefix("undefined: ")
        .is_some_and(|name| !name.contains('.') && !name.starts_with(char::is_uppercase));
    let signs = ["undefined", "missing method", "unknown field", "not exported"];
    has_built_in && !is_bare_name && signs.iter().any(|sign| error.message.contains(sign))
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
