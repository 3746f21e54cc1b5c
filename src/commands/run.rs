//! `phiscope run`: builds a program, and becomes it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;

use super::build::{self, CompileFlags};
use crate::launch::Executable;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    compile: CompileFlags,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    args: Vec<OsString>,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    launch(&flags.compile, &flags.args)
}

pub fn launch(flags: &CompileFlags, args: &[OsString]) -> Result<ExitCode> {
    let product = build::compile(flags, None)?;
    let product = product
        .with_context(|| format!("{} is not a main package", flags.target.targets.join(" ")))?;
    Executable::new(&product.name, &product.bytes)?.replace_this_process(args)
}
