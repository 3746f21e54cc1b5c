//! What Go's own compiler does with the same work, read from the assembly that it prints.
//!
//! We find the timed loop in Go's code, and look in it for each piece of the work. A call is there
//! if the loop calls that symbol. If not, Go inlined it, and each line of the callee should have
//! left instructions that carry its number. Line numbers drift as Go merges instructions, so one
//! missing line proves little. It counts only where our own passes show that the work can be lost.

mod expected;
mod listing;

use ir::{FuncId, Program};

use crate::cost::{Costs, of_operation};
use crate::fate::is_constant;
use crate::story::plain_name;
use crate::{Cause, Finding, Loss, Style, TimedLoop, Verdict};
use expected::{Evidence, Presence};
pub use listing::Listing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Kept,
    Partial,
    Gone,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Kept => "kept",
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
    /// The calls whose constant arguments Go folds, though `b.Loop` should have hidden them.
    pub folded_calls: Vec<(FuncId, ir::Value)>,
}

pub struct Comparer<'a> {
    program: &'a Program,
    listing: &'a Listing,
    costs: Costs<'a>,
    /// For each of our source files, its place among the listing's.
    files: Vec<Option<usize>>,
}

impl<'a> Comparer<'a> {
    pub fn new(program: &'a Program, listing: &'a Listing) -> Comparer<'a> {
        let place = |file: &std::sync::Arc<ir::SourceFile>| {
            let path = std::fs::canonicalize(&file.name).ok()?;
            listing.files.iter().position(|listed| *listed == path)
        };
        let files = program.sources.files().iter().map(place).collect();
        Comparer { program, listing, costs: Costs::new(program), files }
    }

    /// `None` where there is nothing to compare, or Go's loop cannot be found.
    /// It looks for the kinds of loss that `suspect` has: the finding itself, or what it repairs.
    pub fn compare(&mut self, finding: &Finding, suspect: &Finding) -> Option<Comparison> {
        if finding.verdict == Verdict::NoLoop {
            let story = "does the work once too, whatever `b.N` is".into();
            return Some(Comparison { outcome: Outcome::Kept, story, folded_calls: Vec::new() });
        }
        let loops = finding.benchmark.loops.iter().enumerate();
        let each: Vec<Comparison> = loops
            .map(|(index, timed)| {
                let losses: Vec<&Loss> =
                    finding.losses.iter().filter(|it| it.timed_loop == index).collect();
                self.timed_loop(finding, timed, &losses, &suspect.losses)
            })
            .collect::<Option<_>>()?;
        let agree = each.iter().all(|it| it.outcome == each[0].outcome);
        let mut worst = each.into_iter().max_by_key(|it| it.outcome as u8)?;
        worst.outcome = if agree { worst.outcome } else { Outcome::Partial };
        Some(worst)
    }

    fn timed_loop(
        &mut self,
        finding: &Finding,
        timed: &TimedLoop,
        losses: &[&Loss],
        suspected: &[Loss],
    ) -> Option<Comparison> {
        let mut evidence =
            Evidence::find(self, &self.program.funcs[finding.benchmark.root].name, timed)?;
        let pieces = evidence.weigh(self, timed);
        let suspects = |cause: Cause| suspected.iter().any(|loss| loss.cause == cause);
        let folded_calls = if timed.style == Style::Loop {
            constant_calls(self.program, timed, &pieces)
        } else {
            Vec::new()
        };
        let could_go =
            suspects(Cause::Unused) || suspects(Cause::Constant) || !folded_calls.is_empty();
        let has_calls =
            pieces.iter().any(|piece| piece.call.is_some() && piece.missing + piece.present > 0.0);
        let lacks_allocation = suspected.iter().any(|loss| loss.allocates)
            && !evidence.allocates(pieces.iter().any(|piece| piece.allocates));
        let lacks_lines = evidence.strange_call().is_none()
            && if losses.is_empty() {
                is_still_short(&pieces, suspected)
            } else {
                is_short(&pieces, losses)
            };
        let outcome = match () {
            () if could_go
                && evidence.is_idle(has_calls || finding.verdict == Verdict::Eliminated) =>
            {
                Outcome::Gone
            }
            () if lacks_allocation || lacks_lines => Outcome::Partial,
            () => Outcome::Kept,
        };
        let story = self.story(outcome, losses, &pieces, &evidence, !folded_calls.is_empty());
        Some(Comparison {
            outcome,
            story,
            folded_calls: if outcome == Outcome::Kept { Vec::new() } else { folded_calls },
        })
    }

    fn story(
        &self,
        outcome: Outcome,
        losses: &[&Loss],
        pieces: &[Presence],
        evidence: &Evidence<'_>,
        folds: bool,
    ) -> String {
        let cause = losses.first().map(|loss| loss.cause);
        let is_lost = |piece: &&Presence| losses.iter().any(|loss| Some(loss.value) == piece.call);
        let called = pieces.iter().filter(is_lost).find_map(|piece| piece.called);
        match (outcome, cause, called) {
            (Outcome::Gone, None, _) if folds => {
                "inlines the call and folds its constant arguments, even inside `b.Loop`: none of the work is left".into()
            }
            (Outcome::Gone, ..) => "loses all of this work too".into(),
            (Outcome::Partial, Some(Cause::OffHeap), _) => "does not allocate here either".into(),
            (Outcome::Partial, _, Some(callee)) => {
                format!("keeps the call of `{}`, and loses work around it", plain_name(self.program, callee))
            }
            (Outcome::Partial, ..) if losses.iter().all(|loss| loss.is_whole) && pieces.iter().any(|it| it.has_loop) && !evidence.calls() => {
                "loses the arithmetic but keeps the inner loop, so its number is believable and wrong".into()
            }
            (Outcome::Partial, ..) => "loses part of this work too".into(),
            (Outcome::Kept, None, _) => "keeps the work".into(),
            (Outcome::Kept, Some(_), Some(callee)) => self.luck(callee),
            (Outcome::Kept, Some(_), None) if let Some(symbol) = evidence.strange_call() => {
                format!("keeps the work only by luck: it does not inline `{symbol}`")
            }
            (Outcome::Kept, Some(Cause::Invariant | Cause::LastOnly), None) => {
                "keeps the work, only because it does not move code out of loops".into()
            }
            (Outcome::Kept, Some(_), None) => "keeps the work, though nothing obliges it to".into(),
        }
    }

    fn luck(&self, callee: FuncId) -> String {
        let name = plain_name(self.program, callee);
        match self.listing.too_costly.get(name) {
            Some((cost, budget)) => format!(
                "keeps the work only by luck: `{name}` costs {cost}, over its inlining budget of {budget}"
            ),
            None => format!("keeps the work only by luck: it does not inline `{name}`"),
        }
    }
}

/// Whether Go's loop lacks enough of the work that we lose. Go moves nothing out of loops.
fn is_short(pieces: &[Presence], losses: &[&Loss]) -> bool {
    let total: f32 = pieces.iter().map(|piece| piece.present + piece.missing).sum();
    let lacks = |cause: Cause, enough: &dyn Fn(f32) -> f32| {
        let of_cause = || losses.iter().filter(|loss| loss.cause == cause);
        let is_lost = |piece: &&Presence| {
            of_cause().any(|loss| piece.call == loss.is_call.then_some(loss.value))
        };
        let missing: f32 = pieces.iter().filter(is_lost).map(|piece| piece.missing).sum();
        missing > 0.0 && missing >= enough(of_cause().map(|loss| loss.cost).sum())
    };
    // A small loss that we found to matter does so here too.
    lacks(Cause::Unused, &|lost| (total / 10.0).min(lost / 2.0))
        || lacks(Cause::Constant, &|_| total / 2.0)
}

/// The same for a repaired loop. Each piece stands alone, so that what a repair adds hides nothing.
fn is_still_short(pieces: &[Presence], repaired: &[Loss]) -> bool {
    repaired.iter().any(|loss| {
        let share = match loss.cause {
            Cause::Unused if !loss.is_whole => 0.1,
            Cause::Unused => 0.3,
            Cause::Constant => 0.5,
            Cause::Invariant | Cause::LastOnly | Cause::OffHeap => return false,
        };
        let mut alike = pieces.iter().filter(|piece| piece.call.is_some() == loss.is_call);
        let is_main = loss.is_call || repaired.iter().all(|other| !other.is_call);
        is_main && alike.any(|piece| piece.missing > share * (piece.missing + piece.present))
    })
}

/// The calls that Go inlined, of which nothing is left, and that have a constant argument.
fn constant_calls(
    program: &Program,
    timed: &TimedLoop,
    pieces: &[Presence],
) -> Vec<(FuncId, ir::Value)> {
    let func = &program.funcs[timed.func];
    let is_constant = |arg: ir::Value| {
        let hidden = func.op(arg) == ir::Op::Opaque;
        hidden
            && is_constant(func, func.arg(arg, 0))
            && !matches!(func.op(func.arg(arg, 0)), ir::Op::Global(_))
    };
    // The operations that stand for `math.Sqrt` and its like were written as calls too.
    let intrinsics = || {
        timed
            .work
            .iter()
            .copied()
            .filter(|&it| !func.op(it).is_call() && of_operation(func, it) > 0.0)
            .collect()
    };
    let vanished = pieces.iter().filter(|piece| piece.present == 0.0 && piece.missing > 0.0);
    let calls = vanished.flat_map(|piece| piece.call.map_or_else(intrinsics, |call| vec![call]));
    let calls = calls.filter(|&call| func.args(call).any(is_constant));
    calls.map(|call| (timed.func, call)).collect()
}
