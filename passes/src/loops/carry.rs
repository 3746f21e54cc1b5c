//! Predictive commoning: hands what one iteration stores to the next iteration's load of it.
//!
//! In `row[j] = f(row[j-1])` each iteration waits for a store and then a load. With the value in a
//! register it waits only for `f`. The first iteration's load is made in front of the loop.
//!
//! Soundness: every iteration makes both accesses, and no write that may alias them comes between.

use ir::{Builder, Editor, Function, LoopId, Op, Place, Remark, Scope, Value};

use crate::Context;
use crate::analysis::distance::distance;
use crate::analysis::evolution::Evolution;
use crate::analysis::nest::{Nest, Order, for_each_loop};
use crate::analysis::safety::{Writes, may_stop};
use crate::analysis::stretch::stretches;
use crate::transform::graph::preheader;

const MOST_ACCESSES: usize = 32;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        if !it.is_innermost
            || it.entries.len() > 1
            || !nest.insts(edit, id).any(|inst| edit.op(inst) == Op::Store)
        {
            return;
        }
        let mut evolution = Evolution::of(&nest.induction(edit, cx), id);
        let pairs = pairs(edit, cx, nest, id, &evolution);
        for (load, store) in pairs {
            let why = |scope: Scope<'_>| {
                let text = format!(
                    "did not load `{}`: the iteration before has just stored it",
                    scope.describe(load)
                );
                Remark::new(text).rule("carry").note("stored here", store)
            };
            edit.rewrite(load, &why, |builder| {
                carry(builder, nest, id, &mut evolution, load, store)
            });
        }
    });
}

/// Each load that the first iteration is sure to make, with the store that it follows by one iteration.
fn pairs(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    evolution: &Evolution,
) -> Vec<(Value, Value)> {
    // All instructions, in an order in which they can run.
    let (mut order, mut loads, mut stores, mut is_reached) =
        (Vec::new(), Vec::new(), Vec::new(), true);
    for stretch in stretches(nest, id) {
        for (block, inst) in
            stretch.blocks().flat_map(|block| func.insts(block).map(move |inst| (block, inst)))
        {
            match func.op(inst) {
                Op::Load if block == stretch.head && is_reached => loads.push(order.len()),
                Op::Store if block == stretch.head => stores.push(order.len()),
                _ => is_reached &= !may_stop(func, cx, inst),
            }
            order.push(inst);
        }
        is_reached &= stretch.is_closed(func, cx, nest, id);
    }
    let writes = Writes::new(func, cx, nest, id);
    let feeds = |load_at: usize, store_at: usize| {
        let (load, store) = (order[load_at], order[store_at]);
        let (read, written) = (func.arg(load, 0), func.arg(store, 0));
        let stride = evolution.stride(read).and_then(|it| it.as_constant());
        let comes_between =
            |writer| order[..load_at].contains(writer) || order[store_at + 1..].contains(writer);
        let location = || writes.aliases.access(func, load).anywhere();
        func.ty(load) == func.ty(func.arg(store, 1))
            && stride.is_some_and(|stride| {
                stride != 0 && distance(func, cx.types, read, written) == Some(stride)
            })
            && !evolution.widens(read)
            && !writes.all.iter().any(|(writer, write)| {
                comes_between(writer) && writes.aliases.clobbers(func, write, &location())
            })
    };
    if !writes.is_complete() || loads.len() + stores.len() > MOST_ACCESSES {
        return Vec::new();
    }
    let pair = |&load: &usize| {
        Some((order[load], order[*stores.iter().find(|&&store| feeds(load, store))?]))
    };
    loads.iter().filter_map(pair).collect()
}

fn carry(
    builder: &mut Builder<'_>,
    nest: &Nest,
    id: LoopId,
    evolution: &mut Evolution,
    load: Value,
    store: Value,
) {
    let (it, ty) = (&nest.loops[id], builder.ty(load));
    let from = preheader(builder, it);
    builder.place = Place::Before(builder.terminator(from));
    let address = evolution.first(builder, builder.arg(load, 0));
    let first = builder.emit(Op::Load, ty, &[address]);
    builder.note_clone(first, load);
    let carried = builder.add_param(it.header, ty);
    builder.append_edge_arg(ir::EdgeId { from, index: 0 }, first);
    it.back_edges.iter().for_each(|&edge| builder.append_edge_arg(edge, builder.arg(store, 1)));
    builder.replace(load, carried);
}
