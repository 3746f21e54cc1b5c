//! Runs the frontend's stages: load, check, build.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ir::clock::Instant;

use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Failure};
use crate::load::{self, Library, Origin, Request, Target, Workspace};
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
    /// The CPU profile that should guide the optimizer.
    pub profile: Option<PathBuf>,
}

/// Parses and type-checks the targets, with their tests.
pub fn check(request: &Request) -> Result<Timings, Failure> {
    let targets = load::list_targets(request)?;
    // Go's own tests reach into packages that we replace.
    let is_of_go = targets.iter().any(|target| target.origin == Origin::Toolchain);
    let library = if is_of_go { Library::Untouched } else { Library::Fitted };
    let mut timings = Timings::new();
    run(&Request { tests: true, ..request.clone() }, library, &mut timings, check_workspace)?;
    Ok(timings)
}

/// Builds the SSA form of the targets and of all that they reach.
pub fn build(request: &Request) -> Result<Built, Failure> {
    let targets = load::list_targets(request)?;
    let is_tied = !request.test_main && targets.iter().any(Target::needs_runtime_of_go);
    let library = if is_tied { Library::Untouched } else { Library::Fitted };
    let mut timings = Timings::new();
    let (mut program, workspace) = run(request, library, &mut timings, build_workspace)?;
    if is_tied {
        // On Go's own runtime a package can still be looked at, though it cannot run.
        program.entry = None;
    }
    let users = workspace.packages.iter().filter(|package| package.origin == Origin::User);
    let inputs =
        users.flat_map(|package| &package.files).map(|file| file.ast.source.name.as_str().into());
    let inputs = inputs.collect();
    // Freeing the syntax takes as long as linking, and nothing has to wait for it.
    rayon::spawn(|| drop(workspace));
    let is_command = program.entry.is_some() && !request.test_main && !request.in_memory;
    let profile = match request.profile.as_deref().unwrap_or(Path::new("auto")) {
        word if word.as_os_str() == "off" => None,
        word if word.as_os_str() == "auto" => {
            let beside = targets.first().map(|target| target.dir.join("default.pgo"));
            beside.filter(|path| is_command && path.is_file())
        }
        path => Some(path.to_owned()),
    };
    Ok(Built { program, timings, name: output_name(request, &targets), inputs, profile })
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

fn run<T>(
    request: &Request,
    library: Library,
    timings: &mut Timings,
    stages: fn(&Workspace, &mut Timings) -> Result<T, Vec<Diagnostic>>,
) -> Result<(T, Workspace), Failure> {
    let workspace = timed(timings, "parse", || load::load(request, library))?;
    match stages(&workspace, timings) {
        Ok(result) => Ok((result, workspace)),
        Err(mut diagnostics) => {
            diagnostics.extend(
                load::caveat().map(|it| Diagnostic::error(ir::Span::NONE, format!("note: {it}"))),
            );
            Err(Failure { diagnostics, sources: workspace.sources })
        }
    }
}

fn output_name(request: &Request, targets: &[Target]) -> String {
    let first = request.targets.first().map_or(".", String::as_str);
    if let Some(file) = first.strip_suffix(".go").filter(|_| targets[0].path != first) {
        return Path::new(file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    let is_major_version =
        |element: &&str| element.strip_prefix('v').and_then(|n| n.parse::<u32>().ok()) >= Some(2);
    let mut elements = targets.iter().flat_map(|target| target.path.rsplit('/'));
    elements.find(|element| !is_major_version(element)).unwrap_or("main").to_owned()
}
