//! `phiscope bisect`: finds the one rewrite that breaks a program.
//!
//! Rewrites are numbered in one fixed order, and the program is valid after each. So a binary
//! search over `-stop-after` ends at a rewrite before which the test passes and after which it fails.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use ir::Outcome;

use crate::cli::{PassFlags, TargetFlags};
use crate::driver::Compilation;
use crate::launch::ChildExt;
use crate::{output, report};

const EXAMPLES: &str = "\
Examples:
  phiscope bisect main.go                      Which rewrite changes the output or the exit status?
  phiscope bisect . -- ./check.sh {}           `{}` stands for the executable
  phiscope bisect -test . -- {} -test.run=Sum  The executable holds the package's tests

The command runs with PHISCOPE_STOP_AFTER set, so it may also build the same target itself.";

/// A run that takes ten times as long as the unoptimized one, and this much more, has hung.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Build the target's tests, as `phiscope test` does
    #[arg(long)]
    test: bool,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    passes: PassFlags,
    /// A command that fails when the program is broken
    #[arg(last = true, value_name = "COMMAND", help_heading = None)]
    command: Vec<OsString>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let trial = Trial { flags, executable: folder.path().join("program") };

    let start = Instant::now();
    let expected = trial.behaviour(0, Duration::from_secs(u32::MAX.into()))?;
    let patience = 10 * start.elapsed() + GRACE;
    ensure!(
        flags.command.is_empty() || expected.as_ref().is_some_and(|it| it.status.success()),
        "the command fails with no rewrites at all, so no pass is at fault"
    );
    ensure!(
        trial.behaviour(0, patience)? == expected,
        "two runs of the same executable differ; give a command that judges a run, after `--`"
    );

    let total = trial.optimized(flags.passes.stop_after, &[])?.rewrites;
    let (mut good, mut bad) = (0, total);
    ensure!(
        trial.behaviour(bad, patience)? != expected,
        "nothing breaks after all {total} rewrites"
    );
    while bad - good > 1 {
        let middle = good + (bad - good) / 2;
        let passes = trial.behaviour(middle, patience)? == expected;
        eprintln!("after {middle} of {total} rewrites: {}", if passes { "good" } else { "bad" });
        *(if passes { &mut good } else { &mut bad }) = middle;
    }
    output::print(&trial.describe(bad, total)?)
}

/// How a run ended. The output counts only when there is no command to judge it.
#[derive(PartialEq)]
struct Behaviour {
    status: ExitStatus,
    output: Vec<u8>,
}

struct Trial<'a> {
    flags: &'a Flags,
    executable: PathBuf,
}

impl Trial<'_> {
    fn load(&self, stop_after: Option<u64>) -> Result<Compilation> {
        let request =
            frontend::Request { test_main: self.flags.test, ..self.flags.target.request() };
        let passes = PassFlags { stop_after, ..self.flags.passes.clone() };
        let (compilation, name) = Compilation::load(&request, &passes)?;
        ensure!(compilation.program.entry.is_some(), "{name} is not a main package; try -test");
        Ok(compilation)
    }

    fn optimized(&self, stop_after: Option<u64>, watched: &[ir::FuncId]) -> Result<Compilation> {
        let mut compilation = self.load(stop_after)?;
        compilation.optimize(&compilation.roots(), watched);
        Ok(compilation)
    }

    /// What the program does after so many rewrites, unless it hangs or cannot be compiled.
    fn behaviour(&self, rewrites: u64, patience: Duration) -> Result<Option<Behaviour>> {
        let mut compilation = self.load(Some(rewrites))?;
        let executable = match panic::catch_unwind(AssertUnwindSafe(|| compilation.executable())) {
            Ok(Ok(executable)) => executable,
            Ok(Err(error)) if rewrites == 0 => return Err(error),
            Err(fault) if rewrites == 0 => panic::resume_unwind(fault),
            _ => return Ok(None),
        };
        output::write_elf(&self.executable, &executable.bytes, 0o700)?;

        let mut words = self.flags.command.iter().map(|word| match word.to_str() {
            Some(text) => text.replace("{}", &self.executable.to_string_lossy()).into(),
            None => word.clone(),
        });
        let program = words.next().unwrap_or_else(|| self.executable.clone().into());
        let mut log = tempfile::tempfile()?;
        let mut child = Command::new(&program)
            .args(words)
            .env("PHISCOPE_STOP_AFTER", rewrites.to_string())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let Some(status) = child.wait_timeout(patience)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        let mut output = Vec::new();
        if self.flags.command.is_empty() {
            log.rewind()?;
            log.read_to_end(&mut output)?;
            // A crash's stack trace shows addresses, which any rewrite may move.
            let trace = output.windows(12).position(|it| it == b"\n\ngoroutine ");
            output.truncate(trace.filter(|_| !status.success()).unwrap_or(output.len()));
        }
        Ok(Some(Behaviour { status, output }))
    }

    /// The place, reason and pass of one rewrite.
    fn describe(&self, number: u64, total: u64) -> Result<String> {
        let id =
            self.optimized(Some(number), &[])?.last_rewritten.context("no rewrite was made")?;
        let Compilation { program, trace, .. } = self.optimized(Some(number), &[id])?;
        let function = trace.function(id).expect("the function was watched");
        let events = function.stages.iter().flat_map(|it| it.events.iter().map(|e| (it.pass, e)));
        let mut done = events.filter(|(_, event)| event.outcome == Outcome::Done);
        let (pass, event) = done.next_back().expect("the function was rewritten");
        let func = function.latest();
        let notes: String =
            event.remark.notes.iter().map(|it| format!("    {}\n", it.text)).collect();
        Ok(format!(
            "{}\n{notes}This is rewrite {number} of {total}, made by `{pass}` in {}.\n\
             Compare -stop-after={} with -stop-after={number}.\n",
            report::describe(&program, func, event),
            func.name,
            number - 1
        ))
    }
}
