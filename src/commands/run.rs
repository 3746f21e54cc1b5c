//! `phiscope run`: builds a program, and becomes it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::build::{self, CompileFlags};
use crate::driver;
use crate::engines::{self, EngineFlags};
use crate::launch::{self, Executable};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    compile: CompileFlags,
    #[command(flatten)]
    engine: EngineFlags,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    args: Vec<OsString>,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let Flags { compile, engine, args } = flags;
    let Some(settings) = engine.settings(&compile.passes)? else { return launch(compile, args) };
    ensure!(
        !compile.has_reports(),
        "reports on the passes need -engine=native; `phiscope dis` prints bytecode"
    );
    let built = driver::load(&compile.target.request())?;
    ensure!(
        built.program.entry.is_some(),
        "{} is not a main package",
        compile.target.targets.join(" ")
    );
    let (bytes, service) = engines::executable(built.program, settings, engine.traced())?;
    let executable = Executable::new(&built.name, &bytes)?;
    match service {
        Some(_service) => launch::end_as(executable.run_beside_this_process(args)?),
        None => executable.replace_this_process(args),
    }
}

pub fn launch(flags: &CompileFlags, args: &[OsString]) -> Result<ExitCode> {
    let product = build::compile(flags, None)?;
    let product = product
        .with_context(|| format!("{} is not a main package", flags.target.targets.join(" ")))?;
    Executable::new(&product.name, &product.bytes)?.replace_this_process(args)
}
