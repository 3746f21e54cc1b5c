//! What Go's own compiler does with a benchmark's work, read from the assembly that it prints.
//!
//! Go compiles the package as written. It never deletes a call that it has not inlined, so a line
//! whose calls are all there is settled. For the other lines it compiles a twin, in which each
//! result is kept alive. What the twin's loop has and the first lacks was dropped as unused. What
//! both lack, though the source has it, was folded.
//!
//! A [`Reading`] is the loop as written. The caller makes the twin of its [`Reading::regions`].

mod cycles;
mod instruction;
mod listing;
mod losses;
mod tally;

use std::collections::BTreeSet;

use ir::{FuncId, Op, Program, Span, Value};

use crate::ledger::is_helper;
use crate::story::{plain_name, quote};
use crate::usage::{self, Usage};
use crate::{Benchmark, Cause, Finding, TimedLoop, Verdict};
use listing::Routine;
pub use listing::{Line, Listing};
use losses::Inquiry;
use tally::{Tally, bare_name, line_at, line_of};

/// How many of a loop's helpers are searched for dropped results.
const MAX_HELPERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Kept,
    NotChecked,
    Partial,
    Gone,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Kept => "kept",
            Outcome::NotChecked => "not checked",
            Outcome::Partial => "partial",
            Outcome::Gone => "gone",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub outcome: Outcome,
    /// What Go does, in a sentence that goes on from the compiler's name.
    pub story: String,
    pub losses: Vec<Loss>,
    /// How many allocations the loop's own code makes, and Go's inlined code in it.
    pub allocations: u32,
}

/// A call or an operation whose work Go's loop lacks.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    pub func: FuncId,
    pub value: Value,
    pub cause: Cause,
    pub is_whole: bool,
    /// Whether a loop of it is left, with less in it.
    pub keeps_loop: bool,
}

impl Comparison {
    /// `reason` goes on from "was not checked:".
    pub fn not_checked(reason: &str) -> Comparison {
        Comparison::plain(Outcome::NotChecked, format!("was not checked: {reason}"))
    }

    fn plain(outcome: Outcome, story: String) -> Comparison {
        Comparison { outcome, story, losses: Vec::new(), allocations: 0 }
    }
}

/// Code whose results the twin keeps alive: a timed loop, or the whole of a helper that it calls.
pub struct Region {
    pub func: FuncId,
    /// The loop's condition.
    pub test: Option<Span>,
    /// The lines that need no twin.
    pub settled: Vec<Line>,
}

/// A benchmark's loops, as Go compiled them.
pub struct Reading<'a> {
    program: &'a Program,
    benchmark: &'a Benchmark,
    loops: Vec<(Vec<FuncId>, Option<Tally<'a>>)>,
}

impl<'a> Reading<'a> {
    pub fn new(
        program: &'a Program,
        listing: &'a Listing,
        benchmark: &'a Benchmark,
    ) -> Reading<'a> {
        let read = |timed: &TimedLoop| {
            let helpers = dropping_helpers(program, timed);
            let tally = Tally::new(program, listing, benchmark, timed, &helpers);
            (helpers, tally)
        };
        Reading { program, benchmark, loops: benchmark.loops.iter().map(read).collect() }
    }

    /// Whether the `stubs` at these lines, which stand for functions, may have changed its code.
    pub fn is_spoiled_by(&self, stubs: &BTreeSet<Line>) -> bool {
        let has_stub = |routine: &&Routine| {
            routine.code.iter().any(|inst| inst.line.is_some_and(|it| stubs.contains(&it)))
        };
        let is_spoiled = |(_, tally): &(_, Option<Tally<'_>>)| {
            tally.as_ref().is_none_or(|it| it.routines.iter().any(has_stub))
        };
        !stubs.is_empty() && self.loops.iter().any(is_spoiled)
    }

    /// Whether Go's verdict rests on ours, which tells if a loop was meant to allocate.
    pub fn needs_finding(&self) -> bool {
        self.loops.iter().flat_map(|it| &it.1).any(|tally| !tally.may_allocate())
    }

    pub fn regions(&self) -> Vec<Region> {
        let program = self.program;
        let mut regions = Vec::new();
        for (timed, (helpers, tally)) in self.benchmark.loops.iter().zip(&self.loops) {
            let Some(tally) = tally else { continue };
            let test = Some(timed.condition(program));
            let settled = settled(program, timed.func, &timed.work, tally);
            regions.push(Region { func: timed.func, test, settled });
            regions.extend(helpers.iter().map(|&func| {
                let insts = ir::Cfg::new(&program.funcs[func]).insts(&program.funcs[func]);
                Region { func, test: None, settled: self::settled(program, func, &insts, tally) }
            }));
        }
        regions
    }

    /// There is no `twin` if the regions needed no change.
    pub fn compare(&self, finding: &Finding, twin: Option<&Listing>) -> Comparison {
        let (program, benchmark) = (self.program, self.benchmark);
        if finding.verdict == Verdict::NoLoop {
            return Comparison::plain(Outcome::Kept, "has no timed loop to compile".into());
        }
        let each = benchmark.loops.iter().zip(&self.loops).map(|(timed, (helpers, written))| {
            let kept = twin.map(|it| Tally::new(program, it, benchmark, timed, helpers));
            let (Some(written), None | Some(Some(_))) = (written, &kept) else {
                return Comparison::not_checked("its loop was not found in the assembly");
            };
            let kept = kept.as_ref().and_then(Option::as_ref).unwrap_or(written);
            let inquiry = Inquiry { program, finding, timed, helpers, written, kept };
            let (outcome, losses) = inquiry.conclude();
            let story = story(&inquiry, &losses, outcome);
            Comparison { outcome, story, losses, allocations: written.allocations() }
        });
        let together = |a: Comparison, b: Comparison| {
            let (mut worst, other) = if b.outcome > a.outcome { (b, a) } else { (a, b) };
            if worst.outcome == Outcome::Gone && other.outcome != Outcome::Gone {
                worst.outcome = Outcome::Partial;
            }
            worst.losses.extend(other.losses);
            worst.allocations += other.allocations;
            worst
        };
        each.reduce(together).unwrap_or_else(|| not_followed(benchmark))
    }
}

fn not_followed(benchmark: &Benchmark) -> Comparison {
    Comparison::not_checked(benchmark.doubt.unwrap_or("it has no timed loop"))
}

/// The lines on which Go makes every call that is written.
fn settled(program: &Program, id: FuncId, insts: &[Value], tally: &Tally<'_>) -> Vec<Line> {
    let func = &program.funcs[id];
    let calls = insts.iter().filter(|&&inst| func.op(inst).is_call());
    let lines: Vec<Line> = calls.filter_map(|&call| line_of(program, func, call)).collect();
    let is_settled = |&line: &Line| {
        let made = tally.at(line).filter(|(callee, _)| !callee.starts_with("runtime."));
        made.map(|(_, work)| work.own_calls as usize).sum::<usize>()
            >= lines.iter().filter(|&&it| it == line).count()
    };
    lines.iter().copied().filter(is_settled).collect()
}

/// The helpers that a loop calls, directly or not, which drop the result of some call.
fn dropping_helpers(program: &Program, timed: &TimedLoop) -> Vec<FuncId> {
    let mut helpers: Vec<FuncId> = Vec::new();
    let mut pending: Vec<FuncId> = timed.callees.iter().map(|it| it.1).collect();
    let mut dropping = Vec::new();
    while let Some(id) = pending.pop().filter(|_| helpers.len() < MAX_HELPERS) {
        if !is_helper(program, id) || helpers.contains(&id) {
            continue;
        }
        helpers.push(id);
        let func = &program.funcs[id];
        let insts = ir::Cfg::new(func).insts(func);
        let usage = usage::Analysis::new(program, func, &insts);
        let mut calls = insts.iter().filter(|&&inst| func.op(inst).is_call());
        dropping.extend(calls.any(|&call| usage.of(call) == Usage::Discarded).then_some(id));
        pending.extend(insts.iter().filter_map(|&inst| match func.op(inst) {
            Op::Call(callee) => Some(callee),
            _ => None,
        }));
    }
    dropping
}

fn story(inquiry: &Inquiry<'_>, losses: &[Loss], outcome: Outcome) -> String {
    let program = inquiry.program;
    let Some(loss) = losses.first() else { return why_kept(inquiry) };
    let func = &program.funcs[loss.func];
    let name = quote(program, loss.func, loss.value);
    let subject =
        if func.op(loss.value).is_call() { format!("inlines {name} and ") } else { String::new() };
    let object = if subject.is_empty() { name.as_str() } else { "it" };
    // Where even the twin has nothing of a method, using its result would not help.
    let is_bypassed = matches!(func.op(loss.value), Op::CallMethod { .. })
        && line_of(program, func, loss.value)
            .is_some_and(|line| inquiry.kept.at(line).all(|it| it.0.is_empty()));
    let what = match loss.cause {
        Cause::OffHeap => {
            return format!(
                "{subject}keeps what {object} makes on the stack: the loop does not allocate"
            );
        }
        Cause::Constant if inquiry.timed.style == crate::Style::Loop => {
            format!(
                "works {object} out at compile time, even inside `b.Loop`, as its input is constant"
            )
        }
        Cause::Constant => format!("works {object} out at compile time, as its input is constant"),
        _ if usage::results(program, func, loss.value) == Some(0) => {
            format!(
                "drops {}{object}, as nothing reads what it writes",
                if loss.is_whole { "" } else { "part of " }
            )
        }
        _ if is_bypassed => "makes no call through the interface, as it knows the method".into(),
        _ if loss.is_whole => format!("drops {object}, as nothing uses its result"),
        _ if subject.is_empty() => format!("drops work of {object}, as nothing uses its result"),
        _ => format!("drops the part of {object} that serves a result which nothing uses"),
    };
    let lines: BTreeSet<_> =
        losses.iter().map(|it| line_of(program, &program.funcs[it.func], it.value)).collect();
    let more = match lines.len() {
        1 => String::new(),
        2 => ", and loses work on one more line".into(),
        count => format!(", and loses work on {} more lines", count - 1),
    };
    let left = match outcome {
        Outcome::Gone => ": none of the work is left",
        _ if loss.keeps_loop => ": its inner loop is left, so the number is believable and wrong",
        _ => "",
    };
    format!("{subject}{what}{more}{left}")
}

/// Says why only where phiscope loses the work, and so the reader would wonder.
fn why_kept(inquiry: &Inquiry<'_>) -> String {
    let program = inquiry.program;
    let is_called = |loss: &&crate::Loss| {
        let name = loss.callee.map(|id| bare_name(&program.funcs[id].name));
        let point = program.funcs[loss.func].position(loss.value).point;
        line_at(program, point).is_some_and(|line| {
            inquiry.written.at(line).any(|it| it.1.own_calls > 0 && Some(bare_name(it.0)) == name)
        })
    };
    let losses = inquiry.finding.main_losses();
    match (losses.iter().find(is_called).and_then(|it| it.callee), losses.first()) {
        (Some(callee), _) => format!("keeps the work: it calls `{}`", plain_name(program, callee)),
        (None, Some(loss)) if matches!(loss.cause, Cause::Invariant | Cause::LastOnly) => {
            "keeps the work: it does not move code out of loops".into()
        }
        _ => "keeps the work".into(),
    }
}
