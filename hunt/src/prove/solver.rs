//! One `z3` process, which answers questions in SMT-LIB text.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;

use super::query::{Query, Theory};

/// The older solver for arithmetic answers small questions four times as fast.
const START: &str = "(set-option :smt.arith.solver 2)";
/// Multiplying out sums settles most claims about products before they become circuits.
const BY_BITS: &str =
    "(check-sat-using (then simplify solve-eqs (using-params simplify :som true) bit-blast sat))";
const END: &str = "(set-option :rlimit 0)\n(pop)";

/// Whether the assumptions of a query can all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    Possible,
    Unknown,
}

pub struct Solver {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Queries name things in the order of their use, so like code asks the very same question.
    answers: FxHashMap<String, Answer>,
    /// Gets each query, with its answer.
    pub log: Option<File>,
}

impl Solver {
    pub fn start() -> Result<Solver> {
        let mut command = Command::new("z3");
        let started = command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.context("cannot run z3")?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        writeln!(input, "{START}")?;
        let output = BufReader::new(output);
        Ok(Solver { child, input, output, answers: FxHashMap::default(), log: None })
    }

    /// Asks about integers first, which is quicker by far, and about bits if that settles nothing.
    pub fn decide(&mut self, write: impl Fn(&mut Query)) -> Result<Answer> {
        match self.ask(Theory::Integers, &write)? {
            Answer::Unknown => self.ask(Theory::Bits, &write),
            answer => Ok(answer),
        }
    }

    pub fn ask(&mut self, theory: Theory, write: impl Fn(&mut Query)) -> Result<Answer> {
        let mut query = Query::new(theory);
        write(&mut query);
        // Z3 counts its own steps. Unlike a clock, that gives the same answers on a busy machine.
        let (steps, check) = match query.theory {
            Theory::Integers => (200_000, "(check-sat)"),
            Theory::Bits => (5_000_000, BY_BITS),
        };
        let text = query.text();
        let text = format!("(push)\n{text}(set-option :rlimit {steps})\n{check}\n{END}\n");
        if let Some(&answer) = self.answers.get(&text) {
            return Ok(answer);
        }
        self.input.write_all(text.as_bytes()).context("z3 has ended")?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        let answer = match line.trim() {
            "unsat" => Answer::Impossible,
            "sat" if query.is_exact() => Answer::Possible,
            "sat" | "unknown" => Answer::Unknown,
            other => bail!("z3 said `{other}` to\n{text}"),
        };
        if let Some(log) = &mut self.log {
            writeln!(log, "{text}; {line}")?;
        }
        self.answers.insert(text, answer);
        Ok(answer)
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
