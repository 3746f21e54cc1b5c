//! The timed loops of one function, and which of their instructions are the work being timed.

use std::sync::Arc;

use ir::{BinOp, Block, Dominators, FuncId, LoopId, Loops, Op, Program, Span, Value};
use rustc_hash::FxHashSet;

use super::known::{Frame, Known};
use super::timer::{Clock, Timer};
use super::{mistakes, spent, testing_method};
use crate::{Fault, FaultKind, Remedy, usage};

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
    pub blocks: Vec<Block>,
    /// Its variables that go up or down by a constant.
    pub counters: Vec<Value>,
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
    /// Where its condition is written.
    pub fn condition(&self, program: &Program) -> Span {
        let func = &program.funcs[self.func];
        func.position(func.arg(self.test, 0)).span
    }

    pub(super) fn is_same(&self, other: &TimedLoop) -> bool {
        (self.func, self.header, &self.callees) == (other.func, other.header, &other.callees)
    }
}

#[derive(Default)]
pub struct Timing {
    pub loops: Vec<TimedLoop>,
    /// The calls outside those loops, and the timer at each. One that is to be reset counts as off.
    pub other_calls: Vec<(Value, Clock)>,
    pub faults: Vec<Fault>,
    /// What is wrong with a loop that is not timed, should the benchmark have no other.
    pub excuse: Option<Fault>,
}

/// A function, with its loops and its timer.
pub struct Layout<'a> {
    pub frame: &'a Frame<'a>,
    pub loops: Arc<Loops>,
    pub timer: Timer,
    dominators: Arc<Dominators>,
}

pub fn analyze(frame: &Frame<'_>, entry: Clock) -> Timing {
    let Frame { func, cfg, .. } = frame;
    let layout = Layout::new(frame, entry);
    let Layout { loops, timer, .. } = &layout;
    let (mut timing, mut untimed) = (Timing::default(), None);
    let mut timed: Vec<(LoopId, TimedLoop)> = Vec::new();
    let is_inside = |timed: &[(LoopId, TimedLoop)], block: Block| {
        timed.iter().any(|&(outer, _)| loops.contains(outer, block))
    };
    for id in loops.ids().rev() {
        if is_inside(&timed, loops[id].header) {
            continue;
        }
        let exits = loops.exits(func, id);
        let tested = |wanted: &dyn Fn(&Known) -> bool| {
            exits.iter().copied().find(|exit| {
                let end = func.terminator(exit.from);
                func.op(end) == Op::Branch && wanted(frame.known(func.arg(end, 0)))
            })
        };
        if let Some(exit) = tested(&Known::is_count) {
            match timed_loop(&layout, id, exit) {
                Some(found) => timed.push((id, found)),
                None => {
                    untimed = Some(func.position(func.arg(func.terminator(exit.from), 0)).span);
                    timing.excuse =
                        Some(mistakes::untimed_loop(&layout, func.terminator(exit.from)))
                }
            }
        } else if let Some(exit) = tested(&|known| *known == Known::OuterCount) {
            let span = func.position(func.arg(func.terminator(exit.from), 0)).span;
            let message =
                "the loop counts to the parent benchmark's `N`, which is 1, and not to its own";
            timing.excuse = Some(
                Fault::new(FaultKind::NoLoop, span, message.into()).remedy(Remedy::UseOwnCount),
            );
        }
    }
    let outside = cfg.order().iter().filter(|&&block| !is_inside(&timed, block));
    let calls: Vec<Value> =
        outside.flat_map(|&block| func.insts(block)).filter(|&it| func.op(it).is_call()).collect();
    // A loop over `b.N` that is not timed may prepare a batch for what is.
    let is_timed_later = |inst: Value| {
        let is_later = untimed.is_some_and(|span: Span| func.position(inst).span.lo > span.lo);
        is_later
            && timer.runs[inst]
            && !timer.is_reset_later[inst]
            && frame.own_method(inst).is_none()
    };
    let tests = loops.ids().map(|id| func.terminator(loops[id].header));
    if calls.iter().copied().chain(tests).any(is_timed_later) {
        timing.excuse = None;
    }
    timed.sort_by_key(|(_, found)| found.span);
    for (index, (id, found)) in timed.iter().enumerate() {
        let set_up =
            timed.get(index + 1).and_then(|next| mistakes::set_up_loop(&layout, found, &next.1));
        if set_up.is_none() {
            timing.faults.extend(mistakes::timer_in_loop(&layout, *id));
            timing.faults.extend(mistakes::size(&layout, *id, found));
            timing.faults.extend(spent::find(&layout, *id, found));
            timing.loops.push(found.clone());
        }
        timing.faults.extend(set_up);
    }
    for call in calls {
        match mistakes::set_up_call(&layout, call, &timing.loops) {
            Some(fault) => timing.faults.push(fault),
            None => {
                let may_count = timer.runs[call] && !timer.is_reset_later[call];
                timing.other_calls.push((call, Clock { may_run: may_count, ..timer.at(call) }));
            }
        }
    }
    timing
}

impl<'a> Layout<'a> {
    pub fn new(frame: &'a Frame<'a>, entry: Clock) -> Layout<'a> {
        let dominators = Dominators::new(frame.func, &frame.cfg);
        let loops = Loops::new(&frame.cfg, &dominators);
        Layout { frame, loops, timer: Timer::new(frame, entry), dominators }
    }

    pub fn insts(&self, id: LoopId) -> Vec<Value> {
        self.loops[id].blocks.iter().flat_map(|&block| self.frame.func.insts(block)).collect()
    }

    pub fn is_in_every_iteration(&self, id: LoopId, inst: Value) -> bool {
        let edges = self.frame.cfg.incoming(self.loops[id].header).iter();
        let mut back = edges.filter(|edge| self.loops.contains(id, edge.from));
        let block = self.frame.func.block_of(inst);
        back.all(|edge| block.is_some_and(|block| self.dominators.dominates(block, edge.from)))
    }

    /// Whether a value is the same in each iteration, unless memory that it reads is changed.
    pub fn is_steady(&self, id: LoopId, value: Value) -> bool {
        let func = self.frame.func;
        let mut seen = FxHashSet::default();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match func.op(value) {
                _ if self.loops.is_invariant(func, id, value) || !seen.insert(value) => {}
                Op::Param | Op::New(_) | Op::NewArray(_) | Op::Slot { .. } | Op::Builtin(..) => {
                    return false;
                }
                op if op.is_call() => return false,
                _ => pending.extend(func.args(value)),
            }
        }
        true
    }

    /// What a parameter of a loop's header starts as.
    pub fn entering(&self, id: LoopId, param: Value) -> Option<Value> {
        self.passed(id, param, false)
    }

    /// What it is in the next iteration.
    pub fn carried(&self, id: LoopId, param: Value) -> Option<Value> {
        self.passed(id, param, true)
    }

    fn passed(&self, id: LoopId, param: Value, from_inside: bool) -> Option<Value> {
        let (func, header) = (self.frame.func, self.loops[id].header);
        let index = func.params(header).iter().position(|&it| it == param)?;
        let edges = self.frame.cfg.incoming(header).iter();
        let edges = edges.filter(|edge| self.loops.contains(id, edge.from) == from_inside);
        let mut values = edges.map(|&edge| func.edge_arg(edge, index));
        values.next().filter(|&first| values.all(|it| it == first))
    }

    pub fn is_counter(&self, id: LoopId, param: Value) -> bool {
        let func = self.frame.func;
        self.carried(id, param).is_some_and(|next| {
            matches!(func.op(next), Op::Binary(BinOp::Add | BinOp::Sub))
                && func.arg(next, 0) == param
                && func.int_constant(func.arg(next, 1)).is_some()
        })
    }
}

fn timed_loop(layout: &Layout<'_>, id: LoopId, exit: ir::EdgeId) -> Option<TimedLoop> {
    let Layout { frame, loops, timer, .. } = layout;
    let func = frame.func;
    let method = |inst: Value| testing_method(frame.program, func, inst);
    let insts = layout.insts(id);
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
        blocks: loops[id].blocks.to_vec(),
        counters: func
            .params(loops[id].header)
            .iter()
            .copied()
            .filter(|&it| layout.is_counter(id, it))
            .collect(),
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
