//! One module for each command.

mod bisect;
mod build;
mod dis;
mod explore;
mod hot;
mod inspect;
mod opt;
mod playground;
mod run;
mod serve;
mod test;
mod tour;
pub mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};

use crate::cli::{Cli, TargetFlags};
use crate::output::{self, InputError};
use crate::progress;

#[derive(Subcommand)]
pub enum Command {
    /// Build and run a program
    Run(run::Flags),
    /// Write an x86-64 Linux executable
    Build(build::Flags),
    /// Parse and type-check
    Check(TargetFlags),
    /// Run tests, examples and benchmarks, as `go test` does
    Test(Box<test::Flags>),
    /// Say whether each benchmark measures its work, and why not
    Why(why::Flags),
    /// List the checks, allocations and calls that Go leaves in the hot code
    Hot(hot::Flags),
    /// Write web pages that show and explain what each pass did
    Explore(explore::Flags),
    /// Show those pages in a browser, following each edit of the source or the passes
    Serve(serve::Flags),
    /// Open a short course on compilers, and an example for each pass
    Tour(tour::Flags),
    #[command(hide = true)]
    Playground(playground::Flags),
    /// Explain an ELF file, and say why it would not start
    Inspect(inspect::Flags),
    /// Print the bytecode that `-engine=vm` runs
    Dis(dis::Flags),
    /// Run passes on textual IR, and print the result
    Opt(opt::Flags),
    /// Find the first rewrite that breaks a program
    Bisect(bisect::Flags),
    /// List the passes that can be switched
    Passes,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(flags) => return run::run(&flags),
        Command::Test(flags) => return test::run(&flags),
        Command::Why(flags) => return why::run(&flags),
        Command::Hot(flags) => hot::run(&flags)?,
        Command::Build(flags) => build::run(&flags)?,
        Command::Check(target) => {
            progress::during("checking", || frontend::check(&target.request()))
                .map_err(InputError::from)?;
        }
        Command::Explore(flags) => return explore::run(&flags),
        Command::Serve(flags) => serve::run(&flags)?,
        Command::Tour(flags) => tour::run(&flags)?,
        Command::Playground(flags) => playground::run(&flags)?,
        Command::Inspect(flags) => return inspect::run(&flags),
        Command::Dis(flags) => dis::run(&flags)?,
        Command::Opt(flags) => opt::run(&flags)?,
        Command::Bisect(flags) => bisect::run(&flags)?,
        Command::Passes => {
            let line = |pass: &passes::Pass| format!("{:13}{}\n", pass.name, pass.summary);
            output::print(&passes::PASSES.iter().map(line).collect::<String>())?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "phiscope", &mut script);
            output::print(&String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
