//! What is said of a benchmark.

use ir::{FuncId, Program, Span, Value};

use crate::{Benchmark, FaultKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// All the work is done in every iteration.
    Sound,
    /// Nothing uses the result, and none of the work remains.
    Eliminated,
    /// The work was done at compile time.
    Folded,
    /// The work is done once, not in each iteration.
    Hoisted,
    /// Some of the work is gone.
    Partial,
    /// Nothing depends on `b.N` or `b.Loop`.
    NoLoop,
    Unknown,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Sound => "sound",
            Verdict::Eliminated => "eliminated",
            Verdict::Folded => "folded",
            Verdict::Hoisted => "hoisted",
            Verdict::Partial => "partial",
            Verdict::NoLoop => "noloop",
            Verdict::Unknown => "unknown",
        }
    }

    /// Whether the benchmark is known not to measure its work.
    pub fn is_broken(self) -> bool {
        !matches!(self, Verdict::Sound | Verdict::Unknown)
    }
}

/// Why an operation is not done in each iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing uses its result.
    Unused,
    /// Its inputs are constants.
    Constant,
    /// Its inputs never change, so it is done before the loop.
    Invariant,
    /// Only its last result is used, so it is done after the loop.
    LastOnly,
    /// It is an allocation that does not escape.
    OffHeap,
}

impl Cause {
    pub const ALL: [Cause; 5] =
        [Cause::Unused, Cause::Constant, Cause::Invariant, Cause::LastOnly, Cause::OffHeap];
}

/// One call, or the other operations of one line, whose work is lost.
#[derive(Clone, Debug)]
pub struct Loss {
    /// Its place in [`Benchmark::loops`].
    pub timed_loop: usize,
    /// The function that has the timed loop, and the call or last operation in its first form.
    pub func: FuncId,
    pub value: Value,
    pub span: Span,
    pub is_call: bool,
    pub callee: Option<FuncId>,
    pub was_inlined: bool,
    pub cause: Cause,
    /// Whether it is a call that gives no result.
    pub is_void: bool,
    /// Whether the source uses none of its results.
    pub is_discarded: bool,
    /// Whether one of several results is what goes unused.
    pub drops_one_result: bool,
    pub is_whole: bool,
    /// Whether most of it is still done, but before or after the loop.
    pub was_moved: bool,
    /// In simple instructions for each iteration, roughly.
    pub cost: f32,
    pub operations: u32,
    pub has_loop: bool,
    pub allocates: bool,
    /// The passes that acted on it, in order.
    pub passes: Vec<&'static str>,
    /// The pass that lost the most of it.
    pub culprit: Option<&'static str>,
    /// Whether that pass made the call at compile time.
    pub was_evaluated: bool,
    /// The calls within a helper whose results are dropped there.
    pub dropped_inside: Vec<(FuncId, Value)>,
}

/// What is timed in place of the work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remains {
    #[default]
    EmptyLoop,
    Checks,
    Sink,
    SomeWork,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub benchmark: Benchmark,
    pub verdict: Verdict,
    /// Calls first, and each kind in the order of the source.
    pub losses: Vec<Loss>,
    pub remains: Remains,
}

impl Finding {
    /// What can be said before any pass has run.
    pub fn unjudged(benchmark: &Benchmark) -> Finding {
        let has_no_loop = benchmark.faults.iter().any(|fault| fault.kind == FaultKind::NoLoop);
        Finding {
            benchmark: benchmark.clone(),
            verdict: if has_no_loop { Verdict::NoLoop } else { Verdict::Unknown },
            losses: Vec::new(),
            remains: Remains::EmptyLoop,
        }
    }

    /// The lines of the timed loop whose work is lost.
    pub fn lines(&self, program: &Program) -> Vec<u32> {
        let places = self.losses.iter().filter_map(|loss| program.sources.locate(loss.span.lo));
        let mut lines: Vec<u32> = places.map(|place| place.line).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The losses that tell the story. Beside a lost call, the rest are its arguments and sinks.
    pub fn main_losses(&self) -> &[Loss] {
        let calls = self.losses.iter().take_while(|loss| loss.is_call).count();
        if calls == 0 { &self.losses } else { &self.losses[..calls] }
    }

    /// The passes that acted on the lost work, in order.
    pub fn passes(&self) -> Vec<&'static str> {
        let mut passes = Vec::new();
        for &pass in self.main_losses().iter().flat_map(|loss| &loss.passes) {
            if !passes.contains(&pass) {
                passes.push(pass);
            }
        }
        passes
    }
}
