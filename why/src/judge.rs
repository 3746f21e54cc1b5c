//! From a ledger to a verdict: which losses matter.
//!
//! Every optimized loop loses a little: a length is loaded once, a constant argument decides a
//! branch. Real callers gain the same, so that is no fault of the benchmark. A loss matters when it
//! is a large enough share of the loop, and the surer the sign of a mistake, the smaller that share.

use ir::{FuncId, Program, Trace};

use crate::Benchmark;
use crate::cost::Costs;
use crate::discover::testing_method;
use crate::finding::{Cause, Finding, Loss, Remains, Verdict};
use crate::ledger::{Auditor, Item, Ledger, is_helper};
use crate::usage::Usage;

/// The causes by which work is done, but not in the loop.
const ELSEWHERE: [Cause; 3] = [Cause::Constant, Cause::Invariant, Cause::LastOnly];
/// Less than this is never worth a word while anything else is timed.
const LEAST_COST: f32 = 2.0;

/// One way of losing work.
struct Test {
    causes: &'static [Cause],
    applies: fn(&Item, &Setting) -> bool,
    /// The least share of the loop's work that matters.
    share: f32,
}

struct Setting {
    reports_allocations: bool,
    has_calls: bool,
}

const TESTS: [Test; 9] = [
    // A result is thrown away, and the whole call with it.
    Test {
        causes: &Cause::ALL,
        applies: |item, _| {
            (item.usage == Usage::Discarded || !item.dropped_inside.is_empty()) && item.kept == 0.0
        },
        share: 0.05,
    },
    // A result is thrown away, and part of the call with it.
    Test {
        causes: &[Cause::Unused, Cause::OffHeap],
        applies: |item, _| item.usage == Usage::Discarded || !item.dropped_inside.is_empty(),
        share: 0.15,
    },
    // The same, where `//go:noinline` was meant to prevent it.
    Test {
        causes: &[Cause::Unused],
        applies: |item, _| item.usage == Usage::Discarded && item.is_pinned,
        share: 0.03,
    },
    // One of several results is.
    Test {
        causes: &[Cause::Unused],
        applies: |item, _| item.usage == Usage::PartlyDiscarded,
        share: 0.1,
    },
    // Anything else goes unused.
    Test {
        causes: &[Cause::Unused],
        applies: |item, _| item.usage != Usage::Unchecked || item.kept == 0.0,
        share: 0.3,
    },
    // A whole call leaves the loop, and it does not just prepare the input of another.
    Test {
        causes: &ELSEWHERE,
        applies: |item, _| item.is_call && item.kept == 0.0 && item.usage != Usage::Argument,
        share: 0.35,
    },
    // Nearly everything leaves the loop.
    Test {
        causes: &ELSEWHERE,
        applies: |item, _| item.usage != Usage::Argument || item.kept > 0.0,
        share: 0.8,
    },
    // An allocation leaves the heap, and the benchmark counts allocations.
    Test {
        causes: &[Cause::OffHeap],
        applies: |_, setting| setting.reports_allocations,
        share: 0.25,
    },
    // Or it was most of the work, and not just scratch space for a call.
    Test {
        causes: &[Cause::OffHeap],
        applies: |item, setting| item.is_call || !setting.has_calls,
        share: 0.6,
    },
];

/// The functions that must be in the trace for these benchmarks to be judged, sorted.
pub fn watched<'a>(
    program: &Program,
    benchmarks: impl IntoIterator<Item = &'a Benchmark>,
) -> Vec<FuncId> {
    let loops = benchmarks.into_iter().flat_map(|benchmark| &benchmark.loops);
    let mut found = std::collections::BTreeSet::new();
    let mut callees = Vec::new();
    for timed in loops {
        found.insert(timed.func);
        callees.extend(timed.callees.iter().map(|&(_, callee)| callee));
    }
    while let Some(id) = callees.pop() {
        if is_helper(program, id) && found.insert(id) {
            let func = &program.funcs[id];
            let ops = func.blocks().flat_map(|block| func.insts(block)).map(|inst| func.op(inst));
            callees.extend(
                ops.filter_map(|op| if let ir::Op::Call(id) = op { Some(id) } else { None }),
            );
        }
    }
    found.into_iter().collect()
}

/// Judges benchmarks by one trace.
pub struct Judge<'a>(Auditor<'a>);

impl<'a> Judge<'a> {
    /// `program` is as the frontend built it, and `trace` covers the [`watched`] functions.
    pub fn new(program: &'a Program, trace: &'a Trace) -> Judge<'a> {
        Judge(Auditor { program, trace, costs: Costs::new(program) })
    }

    pub fn judge(&mut self, benchmark: &Benchmark) -> Finding {
        let program = self.0.program;
        let mut finding = Finding::unjudged(benchmark);
        let mut verdicts = Vec::new();
        for (index, timed) in benchmark.loops.iter().enumerate() {
            let ledger = self.0.timed_loop(timed).expect("a timed loop's function is watched");
            let setting = Setting {
                reports_allocations: [timed.func, benchmark.func, benchmark.root]
                    .iter()
                    .any(|&id| calls_report_allocs(program, id)),
                has_calls: ledger.items.iter().any(|item| item.is_call),
            };
            let lost = significant(&ledger, &setting);
            verdicts.push(verdict(&ledger, &lost));
            finding.remains = finding.remains.max(remains(&ledger, &lost));
            let describe =
                |&(item, cause): &(&Item, Cause)| loss(program, index, timed.func, item, cause);
            finding.losses.extend(lost.iter().map(describe));
        }
        finding.losses.sort_by_key(|loss| (!loss.is_call, loss.span.hi));
        if let Some(&first) = verdicts.first() {
            let agree = verdicts.iter().all(|&other| other == first);
            finding.verdict = if agree { first } else { Verdict::Partial };
        }
        finding
    }
}

fn calls_report_allocs(program: &Program, id: FuncId) -> bool {
    let func = &program.funcs[id];
    let mut insts = func.blocks().flat_map(|block| func.insts(block));
    insts.any(|inst| testing_method(program, func, inst) == Some("ReportAllocs"))
}

/// The items whose loss matters, each with its main cause.
fn significant<'a>(ledger: &'a Ledger, setting: &Setting) -> Vec<(&'a Item, Cause)> {
    let items = &ledger.items;
    let kept: f32 = items.iter().map(|item| item.kept).sum();
    let mut causes: Vec<Vec<Cause>> = vec![Vec::new(); items.len()];
    for test in &TESTS {
        let applies = |item: &Item| (test.applies)(item, setting) && item.lost(test.causes) > 0.0;
        let lost: f32 = items.iter().filter(|it| applies(it)).map(|it| it.lost(test.causes)).sum();
        if lost >= test.share * (lost + kept) && (lost >= LEAST_COST || kept == 0.0) {
            let found = items.iter().zip(&mut causes).filter(|(item, _)| applies(item));
            found.for_each(|(_, causes)| causes.extend(test.causes));
        }
    }
    // If no call does anything, the size of the calls is beside the point.
    let calls = || items.iter().filter(|item| item.is_call);
    let lost_calls: f32 = calls().map(|call| call.lost(&Cause::ALL)).sum();
    if calls().all(|call| call.kept == 0.0)
        && (lost_calls >= kept || calls().any(|call| call.usage == Usage::Discarded))
    {
        let found = items.iter().zip(&mut causes).filter(|(item, _)| item.is_call);
        found.for_each(|(_, causes)| causes.extend(Cause::ALL));
    }
    items
        .iter()
        .zip(causes)
        .filter_map(|(item, causes)| Some((item, main_cause(item, &causes)?)))
        .collect()
}

fn main_cause(item: &Item, causes: &[Cause]) -> Option<Cause> {
    let heaviest = |among: &[Cause]| {
        let present =
            among.iter().filter(|cause| causes.contains(cause) && item.lost(&[**cause]) > 0.0);
        present.copied().max_by(|&a, &b| item.lost(&[a]).total_cmp(&item.lost(&[b])))
    };
    match item.usage {
        Usage::Discarded if item.kept == 0.0 => heaviest(&Cause::ALL).map(|_| Cause::Unused),
        // What a moved or folded call did not need on the way is a detail.
        Usage::Used | Usage::Unchecked if item.kept == 0.0 => {
            heaviest(&ELSEWHERE).or(heaviest(&Cause::ALL))
        }
        _ => heaviest(&Cause::ALL),
    }
}

/// Whether any of the work that the losses belong to is left: the calls, or else all of it.
fn is_work_left(ledger: &Ledger, lost: &[(&Item, Cause)]) -> bool {
    let is_about_calls = lost.iter().any(|(item, _)| item.is_call);
    ledger.items.iter().any(|item| item.kept > 0.0 && (item.is_call || !is_about_calls))
}

fn verdict(ledger: &Ledger, lost: &[(&Item, Cause)]) -> Verdict {
    let weight = |&&(item, _): &&(&Item, Cause)| (item.is_call, item.lost(&Cause::ALL) as u32);
    match lost.iter().max_by_key(weight) {
        None => Verdict::Sound,
        Some(_) if is_work_left(ledger, lost) => Verdict::Partial,
        Some((_, Cause::Unused)) => Verdict::Eliminated,
        Some((_, Cause::Constant)) => Verdict::Folded,
        Some((_, Cause::Invariant | Cause::LastOnly)) => Verdict::Hoisted,
        Some((_, Cause::OffHeap)) => Verdict::Partial,
    }
}

fn remains(ledger: &Ledger, lost: &[(&Item, Cause)]) -> Remains {
    let is_sunk = lost.iter().any(|&(_, cause)| cause == Cause::LastOnly);
    match () {
        () if is_work_left(ledger, lost) => Remains::SomeWork,
        () if matches!(verdict(ledger, lost), Verdict::Folded | Verdict::Hoisted) && !is_sunk => {
            Remains::Sink
        }
        () if ledger.has_checks => Remains::Checks,
        () => Remains::EmptyLoop,
    }
}

fn loss(program: &Program, timed_loop: usize, func: FuncId, item: &Item, cause: Cause) -> Loss {
    let is_whole = item.kept == 0.0 && cause != Cause::OffHeap;
    let causes = if is_whole { &Cause::ALL[..] } else { &[cause] };
    let tallies = || causes.iter().map(|&cause| &item.lost[cause as usize]);
    // Of a call that is wholly unused, it is beside the point how each piece went.
    let main = &item.lost[cause as usize].acts;
    let mut acts = if main.is_empty() {
        tallies().flat_map(|it| it.acts.clone()).collect()
    } else {
        main.clone()
    };
    acts.sort_by_key(|&(stage, ..)| stage);
    let cost_of = |pass: &str| acts.iter().filter(|it| it.1 == pass).map(|it| it.2).sum::<f32>();
    let most = acts.iter().map(|it| cost_of(it.1)).fold(0.0, f32::max);
    let mut passes: Vec<&str> =
        acts.iter().map(|it| it.1).filter(|it| cost_of(it) * 4.0 >= most).collect();
    passes.dedup();
    let culprit = passes.iter().copied().max_by(|a, b| cost_of(a).total_cmp(&cost_of(b)));
    Loss {
        timed_loop,
        func,
        value: item.value,
        span: program.funcs[func].position(item.value).span,
        is_call: item.is_call,
        callee: item.callee,
        was_inlined: item.inlined_by.is_some(),
        cause,
        is_void: item.usage == Usage::Void && item.dropped_inside.is_empty(),
        is_discarded: item.usage == Usage::Discarded || !item.dropped_inside.is_empty(),
        drops_one_result: matches!(item.usage, Usage::PartlyDiscarded | Usage::Unchecked),
        is_whole,
        was_moved: 2.0 * item.lost(&[Cause::Invariant, Cause::LastOnly]) > item.lost(&Cause::ALL),
        cost: item.lost(causes),
        operations: tallies().map(|tally| tally.operations).sum(),
        allocates: tallies().any(|tally| tally.allocates),
        has_loop: tallies().any(|tally| tally.has_loop),
        culprit,
        was_evaluated: acts
            .iter()
            .any(|it| Some(it.1) == culprit && it.3 == ir::PassRole::Evaluates),
        passes: item.inlined_by.into_iter().chain(passes).collect(),
        dropped_inside: item.dropped_inside.clone(),
    }
}
