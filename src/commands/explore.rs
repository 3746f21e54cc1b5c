//! `phiscope explore`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use explorer::{Link, Purpose};
use ir::Program;

use super::build::CompileFlags;
use crate::cli::{PassFlags, TargetFlags};
use crate::engines::EngineFlags;
use crate::explore::run::{Focus, observe};
use crate::explore::{Exploration, folder};
use crate::launch;
use crate::output::{self};
use crate::profile::Profile;
use crate::select;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    subject: SubjectFlags,
    /// The folder to write [default: phiscope-pages], or the file for -single-file
    #[arg(short = 'o', value_name = "DIR")]
    output: Option<PathBuf>,
    /// Open the pages in a browser
    #[arg(long)]
    open: bool,
    /// Also run the program; with -engine, write the pages of that run too
    #[arg(long)]
    run: bool,
    /// Pack all the pages into one HTML file
    #[arg(long)]
    single_file: bool,
    /// Make the switches work, and try fixes, for large functions too
    #[arg(long)]
    what_if: bool,
    /// Rank the functions and shade the lines by this pprof profile
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Leave out the comparison with Go's compiler
    #[arg(long)]
    no_go: bool,
    #[command(flatten)]
    passes: PassFlags,
    #[command(flatten)]
    engine: EngineFlags,
    /// Record steps from the first call of this function [default: that of -func, or main]
    #[arg(long, value_name = "NAME")]
    record: Option<String>,
    /// Record at most N steps [default: 3000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    steps: Option<u32>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", requires = "run", help_heading = None)]
    args: Vec<OsString>,
}

const STEPS: u32 = 3000;
const FIRST_OF_A_RUN: &str = "stepper.html";

/// What `explore` and `serve` are about.
#[derive(Args)]
pub struct SubjectFlags {
    #[command(flatten)]
    pub target: TargetFlags,
    /// Show this function only: `f`, `(*T).m`, `pkg.f` or a glob
    #[arg(long, value_name = "NAME")]
    pub func: Option<String>,
}

impl SubjectFlags {
    /// What to compile, and the program if that has been built already. Tests import much, so they
    /// are left out if the one function that is wanted is there without them.
    pub fn request(&self) -> (frontend::Request, Option<Program>) {
        let request = self.target.request();
        let name = self.func.as_deref().filter(|name| !name.replace("(*", "").contains(['*', '?']));
        let built = name.and_then(|_| frontend::build(&request).ok()).map(|built| built.program);
        let program = built.filter(|program| select::functions(program, name).is_ok());
        (frontend::Request { tests: program.is_none(), ..request }, program)
    }

    pub fn title(&self) -> String {
        let here =
            || Some(std::env::current_dir().ok()?.file_name()?.to_string_lossy().into_owned());
        let targets = self.target.targets.join(" ");
        if targets == "." { here().unwrap_or(targets) } else { targets }
    }

    pub fn exploration<'a>(
        &'a self,
        request: &'a frontend::Request,
        passes: &'a PassFlags,
        purpose: Purpose,
    ) -> Exploration<'a> {
        let exploration = Exploration::new(request, passes, purpose, self.title());
        Exploration { func: self.func.as_deref(), ..exploration }
    }
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let settings = flags.engine.settings(&flags.passes)?;
    ensure!(flags.run || settings.is_none(), "-engine needs -run");
    ensure!(flags.engine.traced().is_empty(), "-trace is for `run`; the pages tell every event");
    ensure!(
        settings.is_some() || flags.record.is_none() && flags.steps.is_none(),
        "-record and -steps need -run, and -engine=vm or -engine=jit"
    );
    let (request, built) = flags.subject.request();
    let program = match (built, &request.targets[..]) {
        (Some(program), _) => program,
        (None, [file]) if file.ends_with(".ssa") => super::opt::read(file)?,
        _ => crate::driver::load(&request)?.program,
    };
    let exploration = flags.subject.exploration(&request, &flags.passes, Purpose::Report);
    let heat = flags.profile.as_deref().map(|path| Profile::read(path)?.by_line(&program));
    let heat = heat.transpose()?.unwrap_or_default();
    let link =
        || Link { title: "The run".into(), caption: String::new(), page: FIRST_OF_A_RUN.into() };
    let runs = settings.iter().map(|_| link()).collect();
    let exploration =
        Exploration { heat, what_if: flags.what_if, with_go: !flags.no_go, runs, ..exploration };
    let command = exploration.command(&["-run", "-engine=jit"], flags.subject.func.as_deref());
    let mut files = crate::progress::during("making the pages", || exploration.pages(program))?;
    let mut status = None;
    if let Some(settings) = settings {
        let func = flags.subject.func.as_deref();
        let record = flags.record.as_deref().or(func).unwrap_or("main");
        let focus = Focus { func, times: true, record, steps: flags.steps.unwrap_or(STEPS) };
        let built = crate::driver::load(&flags.subject.target.request())?;
        let observed =
            observe(built, settings, &focus, |it| it.run_beside_this_process(&flags.args))?;
        status = Some(observed.status);
        files.extend(observed.pages(&flags.subject.title(), &command, "", &[])?);
    }
    let place = flags.output.clone();
    let first_page = if flags.single_file {
        let path = place.map_or("phiscope-pages.html".into(), |path| {
            if path.is_dir() { path.join("phiscope-pages.html") } else { path }
        });
        folder::write_single(&path, &explorer::pack(&files))?;
        path
    } else {
        let path = place.unwrap_or("phiscope-pages".into());
        folder::write(&path, &files)?;
        path.join(if status.is_some() { FIRST_OF_A_RUN } else { "index.html" })
    };
    announce(&first_page, flags.open)?;
    if let Some(status) = status {
        return launch::end_as(status);
    }
    if !flags.run {
        return Ok(ExitCode::SUCCESS);
    }
    super::run::launch(&CompileFlags::quiet(&flags.subject.target, &flags.passes), &flags.args)
}

pub fn announce(page: &Path, open: bool) -> Result<()> {
    output::print(&format!("wrote {}\n", page.display()))?;
    if open {
        browse(std::path::absolute(page)?.as_os_str());
    }
    Ok(())
}

/// The pages are there with or without a browser, so failing to start one is no error.
pub fn browse(address: &std::ffi::OsStr) {
    #[cfg(not(target_family = "wasm"))]
    let opened = open::that_detached(address);
    #[cfg(target_family = "wasm")]
    let opened: std::io::Result<()> = Err(std::io::ErrorKind::Unsupported.into());
    if let Err(error) = opened {
        eprintln!("phiscope: cannot start a browser ({error}); open {} in one", address.display());
    }
}
