//! The `hunt` command.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Parser};
use ir::IntTy;
use phiscope_hunt::compare::{Failure, compare, engines, pipelines};
use phiscope_hunt::program::{Program, pack};
use phiscope_hunt::prove::Opinion;
use phiscope_hunt::reduce::reduce;
use phiscope_hunt::toolchain::{Compiler, Flags, Toolchain};

/// Hunts miscompiles with generated Go programs, and with Z3.
#[derive(Parser)]
enum Command {
    /// Prints programs as one Go file.
    Print(Seeds),
    /// Compares each pipeline, each engine and Go with -passes=none.
    Run(Hunt),
    /// Asks Z3 to confirm what the passes proved.
    Prove(Prove),
}

#[derive(Args)]
struct Prove {
    /// Go files, directories, import paths, `./...` or `std`, each compiled by itself.
    targets: Vec<String>,
    /// Compiles the `_test.go` files of a directory too.
    #[arg(long)]
    tests: bool,
    /// Proves this many instances of each algebraic rule at each type.
    #[arg(long, default_value_t = 0)]
    rules: usize,
    /// Writes each query and its answer to this file.
    #[arg(long)]
    log: Option<PathBuf>,
}

#[derive(Args)]
struct Seeds {
    /// The first program's seed.
    first: u64,
    /// How many programs.
    #[arg(default_value_t = 1)]
    count: u64,
}

#[derive(Args)]
struct Hunt {
    #[command(flatten)]
    seeds: Seeds,
    /// The compiler under test.
    #[arg(long, default_value = "target/release/phiscope")]
    phiscope: PathBuf,
    /// How many programs share a file, and its random orders.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    /// Tries only this pipeline, with and without -verify, at each level in turn.
    #[arg(long)]
    passes: Option<String>,
    /// Tries only the bytecode machine and the JIT.
    #[arg(long, conflicts_with = "passes")]
    engines: bool,
    /// Compares only every Nth file with Go, which takes half of the time, or with 0 none.
    #[arg(long, value_name = "N", default_value_t = 1)]
    go_every: u64,
    /// Shrinks each failing program and its list of passes.
    #[arg(long)]
    reduce: bool,
    /// Where failing programs go.
    #[arg(long, default_value = "target/hunt")]
    out: PathBuf,
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Print(Seeds { first, count }) => {
            let programs: Vec<Program> = (first..first + count).map(Program::generate).collect();
            print!("{}", pack(&programs));
            Ok(ExitCode::SUCCESS)
        }
        Command::Run(hunt) => hunt.run(),
        Command::Prove(prove) => {
            // The compiler's stages recurse deeply, and so does the slicing of a long function.
            rayon::ThreadPoolBuilder::new().stack_size(1 << 30).build_global()?;
            rayon::scope(|_| prove.run())
        }
    }
}

impl Prove {
    fn run(&self) -> Result<ExitCode> {
        let mut opinion = Opinion::new(self.log.as_ref().map(File::create).transpose()?)?;
        let flush = |opinion: &mut Opinion| {
            opinion.tally.doubts.drain(..).for_each(|doubt| println!("{doubt}"));
        };
        opinion.judge_rules(IntTy::ALL, self.rules)?;
        flush(&mut opinion);
        for target in &self.targets {
            let pattern = frontend::Request { targets: vec![target.clone()], ..Default::default() };
            for package in frontend::list_targets(&pattern)? {
                let request = frontend::Request {
                    targets: package.arguments,
                    tests: self.tests,
                    ..Default::default()
                };
                match frontend::build(&request) {
                    Ok(built) => opinion.judge_program(&built.program)?,
                    Err(failure) => {
                        let reason = failure.to_string();
                        println!(
                            "{}: not built: {}",
                            package.path,
                            reason.lines().next().unwrap_or("")
                        );
                    }
                }
                flush(&mut opinion);
            }
        }
        print!("{}", opinion.tally);
        Ok(if opinion.tally.refuted() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Hunt {
    fn run(&self) -> Result<ExitCode> {
        let mut tools = Toolchain::new(self.phiscope.clone())?;
        tools.patience = Duration::from_secs(10 + self.batch / 2);
        let (passes, Seeds { first, count }) = (tools.passes()?, &self.seeds);
        let (levels, mut failures) = (tools.levels()?, 0);
        for start in (*first..first + count).step_by(self.batch as usize) {
            let end = (start + self.batch).min(first + count);
            let batch = start / self.batch;
            let level = levels[batch as usize % levels.len()];
            let mut compilers = match &self.passes {
                Some(list) => [false, true]
                    .map(|verify| Compiler::Phiscope(Flags { passes: list.clone(), verify, level }))
                    .into(),
                None if self.engines => engines(batch),
                None => [pipelines(&passes, &levels, batch), engines(batch)].concat(),
            };
            compilers.extend((batch.checked_rem(self.go_every) == Some(0)).then_some(Compiler::Go));
            let mut found = compare(&tools, start..end, &compilers)?;
            found.sort_by_key(|failure| failure.programs[0].seed);
            found.dedup_by_key(|failure| failure.programs[0].seed);
            failures += found.len();
            for failure in found {
                self.report(&tools, failure)?;
            }
            eprintln!("{} of {count} programs, {failures} failures", end - first);
        }
        Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn report(&self, tools: &Toolchain, mut failure: Failure) -> Result<()> {
        if self.reduce {
            reduce(tools, &mut failure)?;
        }
        fs::create_dir_all(&self.out)?;
        let path = self.out.join(format!("p{}.go", failure.programs[0].seed));
        fs::write(&path, format!("// {}\n{}", failure.compiler, pack(&failure.programs)))?;
        println!("{}: {}\n{}\n", path.display(), failure.compiler, failure.symptom);
        Ok(())
    }
}
