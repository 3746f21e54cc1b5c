//! The timed loops of one function, and which of their instructions are the work being timed.

use ir::{Block, Dominators, FuncId, Function, LoopId, Loops, Op, SecondaryMap, Span, Value};
use rustc_hash::FxHashSet;

use super::known::{Frame, Known};
use super::testing_method;
use crate::usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// It counts to `b.N`.
    Count,
    /// `for b.Loop()`.
    Loop,
    /// `for pb.Next()`.
    Parallel,
}

/// A loop as SSA construction left it.
#[derive(Clone, Debug)]
pub struct TimedLoop {
    pub func: FuncId,
    pub style: Style,
    pub header: Block,
    /// The branch that ends the loop.
    pub test: Value,
    /// From the first of its code to the last.
    pub span: Span,
    /// What it does with the timer running, less counting and the reporting of failures.
    pub work: Vec<Value>,
    /// Every other instruction in it.
    pub overhead: Vec<Value>,
    /// Each call in the work whose target is known, if only in this benchmark.
    pub callees: Vec<(Value, FuncId)>,
}

impl TimedLoop {
    pub(super) fn is_same(&self, other: &TimedLoop) -> bool {
        (self.func, self.header, &self.callees) == (other.func, other.header, &other.callees)
    }
}

pub struct Timing {
    pub loops: Vec<TimedLoop>,
    /// The calls outside those loops, and whether their time counts.
    pub other_calls: Vec<(Value, bool)>,
}

pub fn analyze(frame: &Frame<'_>) -> Timing {
    let Frame { func, cfg, .. } = frame;
    let loops = Loops::new(cfg, &Dominators::new(func, cfg));
    let timer = Timer::new(frame);
    let mut timed: Vec<(LoopId, TimedLoop)> = Vec::new();
    let is_inside = |timed: &[(LoopId, TimedLoop)], block: Block| {
        timed.iter().any(|&(outer, _)| loops.contains(outer, block))
    };
    for id in loops.ids().rev() {
        if !is_inside(&timed, loops[id].header) {
            timed.extend(timed_loop(frame, &loops, id, &timer).map(|found| (id, found)));
        }
    }
    let outside = cfg.order().iter().filter(|&&block| !is_inside(&timed, block));
    let calls = outside.flat_map(|&block| func.insts(block)).filter(|&it| func.op(it).is_call());
    let other_calls =
        calls.map(|call| (call, timer.runs[call] && !timer.is_reset_later[call])).collect();
    let mut loops: Vec<TimedLoop> = timed.into_iter().map(|(_, found)| found).collect();
    loops.sort_by_key(|found| found.span);
    Timing { loops, other_calls }
}

fn timed_loop(frame: &Frame<'_>, loops: &Loops, id: LoopId, timer: &Timer) -> Option<TimedLoop> {
    let func = frame.func;
    let method = |inst: Value| testing_method(frame.program, func, inst);
    let exit = loops.exits(func, id).into_iter().find(|exit| {
        let end = func.terminator(exit.from);
        func.op(end) == Op::Branch && *frame.known(func.arg(end, 0)) == Known::Count
    })?;
    let insts: Vec<Value> = loops[id].blocks.iter().flat_map(|&block| func.insts(block)).collect();
    let style = insts.iter().find_map(|&inst| match method(inst)? {
        "Loop" => Some(Style::Loop),
        "Next" => Some(Style::Parallel),
        _ => None,
    });
    let is_set_up = timer.is_reset_later[func.first_inst(func.target(exit))?];
    if is_set_up && style.is_none() || !insts.iter().any(|&inst| timer.runs[inst]) {
        return None;
    }

    let test = func.terminator(exit.from);
    let counting = counting(frame, loops, id, test);
    let reports = |block: Block| {
        let is_report = |name: &str| {
            ["Fatal", "Error", "Fail", "Skip", "Log"].iter().any(|it| name.starts_with(it))
        };
        func.insts(block).filter_map(method).any(is_report)
    };
    let reporting: FxHashSet<Block> =
        loops[id].blocks.iter().copied().filter(|&block| reports(block)).collect();
    let (work, overhead): (Vec<Value>, Vec<Value>) = insts.iter().partition(|&&inst| {
        let is_reporting = func.block_of(inst).is_some_and(|block| reporting.contains(&block));
        timer.runs[inst] && method(inst).is_none() && !counting.contains(&inst) && !is_reporting
    });
    let spans = insts.iter().map(|&inst| func.position(inst).span).filter(|&it| it != Span::NONE);
    Some(TimedLoop {
        func: frame.id,
        style: style.unwrap_or(Style::Count),
        header: loops[id].header,
        test,
        span: spans.reduce(|a, b| Span::new(a.lo.min(b.lo), a.hi.max(b.hi)))?,
        callees: work.iter().filter_map(|&call| Some((call, frame.callee(call)?))).collect(),
        work,
        overhead,
    })
}

/// What the loop's test is computed from, within the loop. A call there is work all the same.
fn counting(frame: &Frame<'_>, loops: &Loops, id: LoopId, test: Value) -> FxHashSet<Value> {
    let func = frame.func;
    let mut found = FxHashSet::default();
    let mut pending = vec![test];
    while let Some(value) = pending.pop() {
        if loops.is_invariant(func, id, value) || func.op(value).is_call() || !found.insert(value) {
            continue;
        }
        pending.extend(usage::inputs(func, &frame.cfg, value));
    }
    found
}

/// The state of the benchmark's timer at each instruction.
struct Timer {
    /// It may be running.
    runs: SecondaryMap<Value, bool>,
    /// It is certain to be reset afterwards, so this is set-up.
    is_reset_later: SecondaryMap<Value, bool>,
}

impl Timer {
    fn new(frame: &Frame<'_>) -> Timer {
        let Frame { func, cfg, program, .. } = frame;
        let method = |inst: Value| testing_method(program, func, inst);
        let mut runs = SecondaryMap::<Value, bool>::new();
        // The second round takes in the back edges.
        for &block in cfg.order().iter().chain(cfg.order()) {
            let mut before =
                cfg.incoming(block).iter().map(|edge| runs[func.terminator(edge.from)]);
            let mut running = block == Function::ENTRY || before.any(|it| it);
            for inst in func.insts(block) {
                match method(inst) {
                    Some("StopTimer") => running = false,
                    Some("StartTimer" | "Loop") => running = true,
                    _ => {}
                }
                runs[inst] = running;
            }
        }

        // Start from "yes", so that a loop on the way to a reset does not hide it.
        let mut is_reset_later = SecondaryMap::with_default(true);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order().iter().rev() {
                let mut starts = func.successors(block).filter_map(|next| func.first_inst(next));
                let mut reset = func.op(func.terminator(block)) != Op::Return
                    && starts.all(|start| is_reset_later[start]);
                for inst in func.insts_backward(block) {
                    reset |= matches!(method(inst), Some("ResetTimer" | "Loop"));
                    changed |= std::mem::replace(&mut is_reset_later[inst], reset) != reset;
                }
            }
        }
        Timer { runs, is_reset_later }
    }
}
