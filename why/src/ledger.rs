//! Sets the work of a timed loop, as written, against what is left of it in the final code.
//!
//! The work is divided into items: each call is one, with all that inlining brought in for it,
//! and the other operations of each line are another.

use ir::{FuncId, Op, Program, Trace, Ty, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::{self, Costs};
use crate::discover::{TimedLoop, is_in_test_file};
use crate::fate::{Fate, History};
use crate::finding::Cause;
use crate::shape::{Key, Shape, key};
use crate::usage::{self, Usage};

/// How many levels of the benchmark's own helpers are searched for dropped results.
const MAX_HELPER_DEPTH: u32 = 3;

#[derive(Clone, Debug)]
pub struct Item {
    /// The call, or the last operation of the line that is no sink.
    pub value: Value,
    pub is_call: bool,
    pub callee: Option<FuncId>,
    pub usage: Usage,
    pub inlined_by: Option<&'static str>,
    /// The cost of what is still done in each iteration.
    pub kept: f32,
    /// Whether that includes a call of a function marked `//go:noinline`.
    pub is_pinned: bool,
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
    /// The stage and pass that lost each operation, with its cost and the pass's role.
    pub acts: Vec<(usize, &'static str, f32, ir::PassRole)>,
}

impl Item {
    pub fn lost(&self, causes: &[Cause]) -> f32 {
        causes.iter().map(|&cause| self.lost[cause as usize].cost).sum()
    }
}

pub struct Ledger {
    pub items: Vec<Item>,
    /// Whether the loop still holds run-time checks.
    pub has_checks: bool,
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

/// One operation as written, and how often it runs in an iteration.
#[derive(Clone, Copy)]
struct Entry {
    item: usize,
    value: Value,
    often: f32,
    is_nested: bool,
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
        let shape = self.audit(&mut region, &timed.work, MAX_HELPER_DEPTH);
        let last = region.history.last;
        let work: FxHashSet<Key> = timed.work.iter().map(|&inst| key(func, inst)).collect();
        let left = || {
            shape
                .blocks()
                .flat_map(|block| last.insts(block))
                .filter(|&it| work.contains(&key(last, it)))
        };
        Some(Ledger {
            has_checks: left().any(|inst| matches!(last.op(inst), Op::Check(_))),
            items: region.items,
        })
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
            inlined_by: None,
            kept: 0.0,
            is_pinned: false,
            lost: Default::default(),
            dropped_inside: Vec::new(),
        };
        let (mut items, mut item_at) = (Vec::new(), FxHashMap::default());
        for &call in work.iter().filter(|&&inst| func.op(inst).is_call()) {
            item_at.insert(key(func, call), items.len());
            items.push(new_item(call, true));
        }
        let mut item_of_line = FxHashMap::default();
        let mut operations: Vec<Value> = work
            .iter()
            .rev()
            .copied()
            .filter(|&inst| cost::of_operation(func, inst) > 0.0)
            .collect();
        operations.sort_by_key(|&inst| usage::is_sink(func, inst));
        for inst in operations {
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

    /// Fills in what is kept and what is lost of each item.
    fn audit(&mut self, region: &mut Region<'a>, work: &[Value], depth: u32) -> Shape {
        let last = Shape::new(region.history.last, &region.anchors);
        let written = Shape::new(&region.history.trace.initial, &region.anchors);
        self.count_kept(region, &last);
        self.count_lost(region, work, &written, &last);
        let initial = &region.history.trace.initial;
        for item in region.items.iter_mut().filter(|_| depth > 0) {
            let (often, _) = written.rate(initial, item.value).unwrap_or_default();
            self.look_into_helper(item, often, depth - 1);
        }
        last
    }

    fn count_lost(
        &mut self,
        region: &mut Region<'a>,
        work: &[Value],
        written: &Shape,
        last: &Shape,
    ) {
        let entries = self.as_written(region, work, written, last);
        let Region { history, items, .. } = region;
        let func = history.last;
        let inlined: FxHashSet<Value> =
            history.inlinings.iter().map(|it| it.0.event.subject).collect();
        let has_calls = items.iter().any(|item| item.is_call);
        let is_idle = items.iter().all(|item| item.kept == 0.0);
        let mut is_trivial = vec![true; items.len()];
        for entry in entries.iter().filter(|it| !inlined.contains(&it.value)) {
            is_trivial[entry.item] &= cost::of_operation(func, entry.value) == 0.0;
        }
        for Entry { item: index, value, often, is_nested } in entries {
            let item = &mut items[index];
            let inliner = history.inlinings.first().filter(|_| inlined.contains(&value));
            item.inlined_by = item.inlined_by.or(inliner.map(|it| it.0.pass));
            let cause = match cause(history, last, value) {
                // The call itself is all that a mere conversion or getter had to lose.
                _ if inlined.contains(&value)
                    && is_idle
                    && is_trivial[index]
                    && item.usage == Usage::Discarded =>
                {
                    Cause::Unused
                }
                _ if inlined.contains(&value) => continue,
                // Keeping a variable in a register is what the programmer expects.
                Some(Cause::Constant | Cause::Invariant | Cause::LastOnly)
                    if !item.is_call && func.op(value) == Op::Load =>
                {
                    continue;
                }
                Some(Cause::OffHeap) if self.is_scratch(func, item, has_calls, value) => continue,
                Some(cause) => cause,
                // Whatever rewrites came first, nothing is left of a call that nobody listened to.
                None if item.kept == 0.0
                    && item.usage == Usage::Discarded
                    && history.fate(value) == Fate::Absorbed =>
                {
                    Cause::Unused
                }
                None if is_idle
                    && func.op(value).is_call()
                    && history.fate(value) == Fate::Absorbed =>
                {
                    Cause::Unused
                }
                None => continue,
            };
            let cost = often * self.costs.of(func, value);
            if cost > 0.0 {
                let tally = &mut item.lost[cause as usize];
                tally.cost += cost;
                tally.operations += 1;
                tally.has_loop |= is_nested;
                tally.allocates |= often >= 0.5 && cost::allocates(func, value);
                tally.acts.extend(
                    history
                        .fatal_act(value, cause)
                        .map(|act| (act.stage, act.pass, cost, act.role)),
                );
            }
        }
    }

    /// Whether an allocation only carries arguments, or gives a call some room to work in.
    fn is_scratch(
        &self,
        func: &ir::Function,
        item: &Item,
        has_calls: bool,
        allocation: Value,
    ) -> bool {
        let is_struct = matches!(func.op(allocation), Op::New(ty) if matches!(self.program.types.kind(ty), TypeKind::Struct(_)));
        let is_own = func.position(allocation).inlined.is_none();
        is_own && (item.is_call || has_calls && !(is_struct && func.variable(allocation).is_some()))
    }

    /// The loop's own operations, and those that inlining brought in.
    fn as_written(
        &mut self,
        region: &Region<'a>,
        work: &[Value],
        written: &Shape,
        last: &Shape,
    ) -> Vec<Entry> {
        let Region { history, anchors, item_at, .. } = region;
        let entry = |origin: Value, value: Value, rate: Option<(f32, bool)>| {
            let (often, is_nested) = rate?;
            Some(Entry { item: *item_at.get(&key(history.last, origin))?, value, often, is_nested })
        };
        let own =
            work.iter().filter_map(|&it| entry(it, it, written.rate(&history.trace.initial, it)));
        let mut entries: Vec<Entry> = own.collect();
        for inlinings in history.inlinings.chunk_by(|a, b| a.0.stage == b.0.stage) {
            let func = &history.trace.stages[inlinings[0].0.stage].after;
            let shape = Shape::new(func, anchors);
            let mut brought: Vec<Entry> = Vec::new();
            for (act, values) in inlinings {
                brought.extend(
                    values
                        .iter()
                        .filter_map(|&it| entry(act.event.subject, it, shape.rate(func, it))),
                );
            }
            // Nobody knows which way a callee's branches go. If it may take the way with the most
            // work left on it, then what is lost on its other ways may never have been run.
            brought.sort_by_key(|entry| entry.item);
            for of_item in brought.chunk_by(|a, b| a.item == b.item) {
                let is_kept = |it: &&Entry| {
                    history.fate(it.value) == Fate::Survives
                        && cause(history, last, it.value).is_none()
                };
                let kept = of_item
                    .iter()
                    .filter(is_kept)
                    .filter(|_| region.items[of_item[0].item].kept > 0.0);
                let weighed = kept.map(|it| (it.often * self.costs.of(func, it.value), it.value));
                let heaviest =
                    weighed.max_by(|a, b| a.0.total_cmp(&b.0)).and_then(|it| func.block_of(it.1));
                let path = heaviest.map(|block| shape.paths_through(func, block));
                let is_on_path = |it: &&Entry| {
                    path.as_ref()
                        .zip(func.block_of(it.value))
                        .is_none_or(|(path, block)| path.contains(&block))
                };
                entries.extend(of_item.iter().filter(is_on_path));
            }
        }
        entries
    }

    /// A helper is optimized before it is inlined, so what it drops is gone before the loop sees it.
    fn look_into_helper(&mut self, item: &mut Item, often: f32, depth: u32) {
        let Some(id) = item.callee.filter(|&id| is_helper(self.program, id)) else { return };
        let func = &self.program.funcs[id];
        let work = ir::Cfg::new(func).insts(func);
        let Some(mut region) = self.region(id, &work) else { return };
        self.audit(&mut region, &work, depth);
        let kept: f32 = region.items.iter().map(|inner| inner.kept).sum();
        let is_empty = kept == 0.0
            && !region
                .history
                .last
                .blocks()
                .flat_map(|it| region.history.last.insts(it))
                .any(|it| region.history.last.op(it) == Op::Store);
        for inner in region.items {
            let tally = &inner.lost[Cause::Unused as usize];
            if inner.is_call
                && (inner.usage == Usage::Discarded || is_empty)
                && tally.cost > 0.0
                && inner.dropped_inside.is_empty()
            {
                item.dropped_inside.push((id, inner.value));
            } else if inner.dropped_inside.is_empty() && !is_empty {
                continue;
            }
            item.dropped_inside.extend(inner.dropped_inside);
            item.kept = item.kept.min(often * kept);
            item.inlined_by = item.inlined_by.or(inner.inlined_by);
            let total = &mut item.lost[Cause::Unused as usize];
            total.cost += often * tally.cost;
            total.operations += tally.operations;
            total.has_loop |= tally.has_loop;
            total.acts.extend(&tally.acts);
        }
    }

    fn count_kept(&mut self, region: &mut Region<'a>, last: &Shape) {
        let func = region.history.last;
        let residue = usage::serving_only_checks(func, &last.flow.cfg);
        for inst in
            last.blocks().flat_map(|block| func.insts(block)).filter(|it| !residue.contains(it))
        {
            let Some(&index) = region.item_at.get(&key(func, inst)) else { continue };
            let item = &mut region.items[index];
            if item.is_call || !usage::is_sink(func, inst) {
                // However rare, what is still done is not nothing.
                let often = last.rate(func, inst).map_or(0.0, |it| it.0).max(0.01);
                item.kept += often * self.costs.of(func, inst);
                item.is_pinned |= matches!(func.op(inst), Op::Call(id) if self.program.funcs[id].attributes.noinline);
            }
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
        // Code that can no longer run is outside the loop too, but nothing put it there.
        Fate::Survives => history.fatal_act(value, Cause::Invariant).map(|_| Cause::Invariant),
    }
}

/// Whether a function may belong to the benchmark, and not to what it measures.
pub fn is_helper(program: &Program, id: FuncId) -> bool {
    let func = &program.funcs[id];
    func.has_body()
        && func.signature.results.iter().all(|&ty| ty == Ty::Iface)
        && is_in_test_file(program, func)
}
