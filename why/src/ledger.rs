//! Sets the work of a timed loop, as written, against what is left of it in the final code.
//!
//! The work is divided into items: each call is one, with all that inlining brought in for it,
//! and the other operations of each line are another.

use ir::{Block, FuncId, Function, LoopId, Op, Program, SecondaryMap, Span, Trace, Ty, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::{self, Costs, Flow};
use crate::discover::{TimedLoop, is_in_test_file};
use crate::fate::{Fate, History};
use crate::finding::Cause;
use crate::usage::{self, Usage};

/// How many levels of the benchmark's own helpers are searched for dropped results.
const MAX_HELPER_DEPTH: u32 = 3;

/// A place in a function's own text, which everything inlined there shares.
type Key = (Span, u32);

#[derive(Clone, Debug)]
pub struct Item {
    /// The call, or the last operation of the line.
    pub value: Value,
    pub is_call: bool,
    pub callee: Option<FuncId>,
    pub usage: Usage,
    pub was_inlined: bool,
    /// The cost of what is still done in each iteration.
    pub kept: f32,
    pub lost: [Tally; Cause::ALL.len()],
    /// The calls in a helper whose results the helper drops.
    pub dropped_inside: Vec<(FuncId, Value)>,
}

/// What was lost for one cause.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub cost: f32,
    pub operations: u32,
    pub has_loop: bool,
    pub allocates: bool,
    /// The stage and pass that lost each operation, with its cost.
    pub acts: Vec<(usize, &'static str, f32)>,
}

impl Item {
    pub fn lost(&self, causes: &[Cause]) -> f32 {
        causes.iter().map(|&cause| self.lost[cause as usize].cost).sum()
    }
}

pub struct Ledger {
    pub items: Vec<Item>,
    pub loop_remains: bool,
    /// Whether the loop still holds run-time checks, or stores.
    pub has_checks: bool,
    pub has_stores: bool,
}

pub struct Auditor<'a> {
    pub program: &'a Program,
    pub trace: &'a Trace,
    pub costs: Costs<'a>,
}

/// The code under audit: a timed loop, or the whole of a helper.
struct Region<'a> {
    history: History<'a>,
    /// The places of the loop's test. A helper has none.
    anchors: Vec<Key>,
    items: Vec<Item>,
    item_at: FxHashMap<Key, usize>,
}

impl<'a> Auditor<'a> {
    /// `None` if the loop's function is not in the trace.
    pub fn timed_loop(&mut self, timed: &TimedLoop) -> Option<Ledger> {
        let func = &self.program.funcs[timed.func];
        let mut region = self.region(timed.func, &timed.work)?;
        region.anchors = vec![key(func, timed.test), key(func, func.arg(timed.test, 0))];
        for item in region.items.iter_mut().filter(|item| item.is_call) {
            item.callee = timed.callees.iter().find(|it| it.0 == item.value).map(|it| it.1);
        }
        let last = Shape::new(region.history.last, &region.anchors);
        self.count_lost(&mut region, &timed.work, &last, MAX_HELPER_DEPTH);
        let overhead = timed.overhead.iter().map(|&inst| key(func, inst)).collect();
        Some(self.count_kept(region, &overhead, &last))
    }

    fn region(&self, id: FuncId, work: &[Value]) -> Option<Region<'a>> {
        let history = History::new(self.trace.function(id)?);
        let func = &self.program.funcs[id];
        let usage = usage::Analysis::new(self.program, func, work);
        let new_item = |value: Value, is_call: bool| Item {
            value,
            is_call,
            callee: if let Op::Call(callee) = func.op(value) { Some(callee) } else { None },
            usage: if is_call { usage.of(value) } else { Usage::Used },
            was_inlined: false,
            kept: 0.0,
            lost: Default::default(),
            dropped_inside: Vec::new(),
        };
        let (mut items, mut item_at) = (Vec::new(), FxHashMap::default());
        for &call in work.iter().filter(|&&inst| func.op(inst).is_call()) {
            item_at.insert(key(func, call), items.len());
            items.push(new_item(call, true));
        }
        let mut item_of_line = FxHashMap::default();
        for &inst in work.iter().rev().filter(|&&inst| cost::of_operation(func, inst) > 0.0) {
            let line = self.program.sources.locate(func.position(inst).span.lo).map(|it| it.line);
            item_at.entry(key(func, inst)).or_insert_with(|| {
                *item_of_line.entry(line).or_insert_with(|| {
                    items.push(new_item(inst, false));
                    items.len() - 1
                })
            });
        }
        Some(Region { history, anchors: Vec::new(), items, item_at })
    }

    fn count_lost(&mut self, region: &mut Region<'a>, work: &[Value], last: &Shape, depth: u32) {
        let Region { history, anchors, items, item_at } = region;
        let func = history.last;
        let written = Shape::new(&history.trace.initial, anchors);
        let inlined: FxHashSet<Value> =
            history.inlinings.iter().map(|it| it.0.event.subject).collect();
        let mut enter = |item: &mut Item, value: Value, (often, is_nested): (f32, bool)| {
            let cost = often * self.costs.of(func, value);
            let cause =
                cause(history, last, value).filter(|_| cost > 0.0 && !inlined.contains(&value));
            // Keeping a variable in a register is what the programmer expects.
            let is_routine =
                |cause| !item.is_call && func.op(value) == Op::Load && cause != Cause::Unused;
            if let Some(cause) = cause.filter(|&cause| !is_routine(cause)) {
                let tally = &mut item.lost[cause as usize];
                tally.cost += cost;
                tally.operations += 1;
                tally.has_loop |= is_nested;
                tally.allocates |= cost::is_allocation(func, value) && often >= 1.0;
                tally
                    .acts
                    .extend(history.fatal_act(value, cause).map(|act| (act.stage, act.pass, cost)));
            }
        };
        for &inst in work {
            if let Some(&index) = item_at.get(&key(func, inst)) {
                enter(
                    &mut items[index],
                    inst,
                    written.rate(&history.trace.initial, inst).unwrap_or_default(),
                );
            }
        }
        let mut shapes = FxHashMap::default();
        for (act, brought) in &history.inlinings {
            let Some(&index) = item_at.get(&key(func, act.event.subject)) else { continue };
            let after = &history.trace.stages[act.stage].after;
            let shape = shapes.entry(act.stage).or_insert_with(|| Shape::new(after, anchors));
            items[index].was_inlined = true;
            for &value in brought {
                enter(&mut items[index], value, shape.rate(after, value).unwrap_or((1.0, false)));
            }
        }
        for item in items.iter_mut().filter(|_| depth > 0) {
            let (often, _) = written.rate(&history.trace.initial, item.value).unwrap_or_default();
            self.look_into_helper(item, often, depth - 1);
        }
    }

    /// A helper is optimized before it is inlined, so what it drops is gone before the loop sees it.
    fn look_into_helper(&mut self, item: &mut Item, often: f32, depth: u32) {
        let Some(id) = item.callee.filter(|&id| is_helper(self.program, id)) else { return };
        let func = &self.program.funcs[id];
        let work = ir::Cfg::new(func).insts(func);
        let Some(mut region) = self.region(id, &work) else { return };
        let last = Shape::new(region.history.last, &[]);
        self.count_lost(&mut region, &work, &last, depth);
        for inner in region.items {
            let tally = &inner.lost[Cause::Unused as usize];
            if inner.is_call && inner.usage == Usage::Discarded && tally.cost > 0.0 {
                item.dropped_inside.push((id, inner.value));
            } else if inner.dropped_inside.is_empty() {
                continue;
            }
            item.dropped_inside.extend(inner.dropped_inside);
            let total = &mut item.lost[Cause::Unused as usize];
            total.cost += often * tally.cost;
            total.operations += tally.operations;
            total.has_loop |= tally.has_loop;
            total.acts.extend(&tally.acts);
            item.was_inlined |= inner.was_inlined;
        }
    }

    fn count_kept(
        &mut self,
        region: Region<'a>,
        overhead: &FxHashSet<Key>,
        last: &Shape,
    ) -> Ledger {
        let Region { history, mut items, item_at, .. } = region;
        let func = history.last;
        let insts: Vec<Value> = last.blocks().flat_map(|block| func.insts(block)).collect();
        let insts: Vec<Value> = insts
            .into_iter()
            .filter(|&it| {
                !overhead.contains(&key(func, it)) || item_at.contains_key(&key(func, it))
            })
            .collect();
        let residue = usage::serving_only_checks(func, &last.flow.cfg);
        for &inst in insts.iter().filter(|inst| !residue.contains(inst)) {
            let Some(&index) = item_at.get(&key(func, inst)) else { continue };
            if items[index].is_call || !usage::is_sink(func, inst) {
                // However rare, what is still done is not nothing.
                let often = last.rate(func, inst).map_or(0.0, |it| it.0).max(0.01);
                items[index].kept += often * self.costs.of(func, inst);
            }
        }
        Ledger {
            items,
            loop_remains: !last.loops.is_empty(),
            has_checks: insts.iter().any(|&inst| matches!(func.op(inst), Op::Check(_))),
            has_stores: insts.iter().any(|&inst| func.op(inst) == Op::Store),
        }
    }
}

/// Why `value` is no longer computed in each iteration, if it is not.
fn cause(history: &History<'_>, last: &Shape, value: Value) -> Option<Cause> {
    let func = history.last;
    match history.fate(value) {
        Fate::Absorbed => None,
        Fate::Unused => Some(Cause::Unused),
        Fate::Folded => Some(Cause::Constant),
        Fate::OffHeap => Some(Cause::OffHeap),
        Fate::Survives
            if history.survivors(value).iter().any(|&it| last.rate(func, it).is_some()) =>
        {
            None
        }
        Fate::Survives if history.was_sunk(value) => Some(Cause::LastOnly),
        Fate::Survives => Some(Cause::Invariant),
    }
}

/// Whether a function may belong to the benchmark, and not to what it measures.
pub fn is_helper(program: &Program, id: FuncId) -> bool {
    let func = &program.funcs[id];
    func.has_body()
        && func.signature.results.iter().all(|&ty| ty == Ty::Iface)
        && is_in_test_file(program, func)
}

fn key(func: &Function, value: Value) -> Key {
    let frame = func.positions().outermost(func.pos(value));
    (frame.span, frame.point)
}

/// Where a region is in one version of its function.
struct Shape {
    flow: Flow,
    /// The timed loop, or its copies. `None` stands for the whole function.
    loops: Vec<(Option<LoopId>, SecondaryMap<Block, f32>)>,
}

impl Shape {
    fn new(func: &Function, anchors: &[Key]) -> Shape {
        let flow = Flow::new(func);
        let is_timed = |&id: &LoopId| {
            let ends_it = |exit: &ir::EdgeId| {
                flow.loops.innermost(exit.from) == Some(id)
                    && anchors.contains(&key(func, func.terminator(exit.from)))
            };
            flow.loops.exits(func, id).iter().any(ends_it)
        };
        let timed = flow.loops.ids().filter(is_timed).map(Some);
        let loops = timed.chain(anchors.is_empty().then_some(None));
        Shape { loops: loops.map(|id| (id, flow.frequencies(func, id))).collect(), flow }
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        let of =
            |id: Option<LoopId>| id.map_or(self.flow.cfg.order(), |id| &self.flow.loops[id].blocks);
        self.loops.iter().flat_map(move |&(id, _)| of(id)).copied()
    }

    /// How often a value is computed in one iteration, and whether it is in an inner loop.
    /// `None` if it is outside the region.
    fn rate(&self, func: &Function, value: Value) -> Option<(f32, bool)> {
        let (block, loops) = (func.block_of(value)?, &self.flow.loops);
        let holds = |it: &&(Option<LoopId>, _)| it.0.is_none_or(|id| loops.contains(id, block));
        let (id, often) = self.loops.iter().find(holds)?;
        Some((often[block], loops.innermost(block) != *id))
    }
}
