//! Loop rotation: moves a loop's test from the top to the bottom.
//!
//! `for c { body }` becomes `if c { do { body } while c }`. Each iteration then takes one branch
//! and no jump, and there is a place in front of the loop from which the body is sure to run, which
//! is where `licm` and `version` put their work.
//!
//! Soundness: the header is copied onto the way in, so the same instructions run in the same order.

use ir::{Block, Builder, Edge, EdgeId, Editor, Function, LoopId, Op, Place, Uses, Value, because};

use crate::Context;
use crate::analysis::induction::comparison;
use crate::analysis::nest::{Nest, Order, for_each_loop, size};
use crate::transform::copy::Copier;
use crate::transform::graph::{always_take, block_like, redirect};
use crate::transform::repair::Repair;

const LARGEST_TEST: usize = 12;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let Some(stay) = test_at_top(edit, nest, id) else { return };
        let test = edit.terminator(stay.from);
        if size(edit, &[stay.from]) > LARGEST_TEST {
            return edit.keep(
                test,
                &because("large-test", "left the loop's test at the top: it is too large to copy"),
            );
        }
        let why = because(
            "rotate",
            "moved the loop's test to the bottom, with a copy in front for the first iteration",
        );
        edit.rewrite(test, &why, |builder| rotate(builder, cx, nest, id, stay));
    });
}

/// The edge from the header into the body, if the header can leave the loop and no latch can.
fn test_at_top(func: &Function, nest: &Nest, id: LoopId) -> Option<EdgeId> {
    let it = &nest.loops[id];
    let stays = |edge: &EdgeId| nest.loops.contains(id, func.target(*edge));
    let is_tested_at_bottom =
        it.back_edges.iter().all(|back| !func.edges(back.from).all(|edge| stays(&edge)));
    let mut staying = func.edges(it.header).filter(stays);
    let stay = staying.next().filter(|_| staying.next().is_none())?;
    let is_test = func.op(func.terminator(it.header)) == Op::Branch;
    (is_test && !is_tested_at_bottom).then_some(stay)
}

fn rotate(builder: &mut Builder<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId, stay: EdgeId) {
    let it = &nest.loops[id];
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &[it.header]);
    // The body's first block becomes the header, so it must not be that of an inner loop too.
    let body = builder.target(stay);
    if nest.cfg.incoming(body).len() > 1 {
        let Edge { args, .. } = builder.edge(stay);
        let (landing, params) = block_like(builder, body);
        builder.place = Place::End(landing);
        builder.jump(body, &params);
        builder.set_edge(stay, Edge { target: landing, args });
    }
    let mut copier = Copier::default();
    copier.copy_blocks(builder, &[it.header]);
    let guard = copier.block(it.header);
    it.entries.iter().for_each(|&entry| redirect(builder, entry, guard));
    repair.add_copy(&copier);
    repair.finish(builder, cx.types);
    absorb(builder, &it.entries, guard);
    absorb(builder, &it.back_edges, it.header);
    if first_test(builder, guard) == Some(stay.index == 0) {
        always_take(builder, EdgeId { from: guard, ..stay });
    }
}

/// The outcome of the test in front, if it compares two constants.
fn first_test(func: &Function, guard: Block) -> Option<bool> {
    let (cmp, a, b) = comparison(func, func.arg(func.terminator(guard), 0), true)?;
    Some(ir::eval::holds(
        cmp,
        Some(func.int_constant(a)?.value().cmp(&func.int_constant(b)?.value())),
    ))
}

/// Drops the parameters of a block to which all its edges pass the same.
fn absorb(builder: &mut Builder<'_>, incoming: &[EdgeId], block: Block) {
    let agreed = |(index, &param): (usize, &Value)| {
        let first = builder.edge_arg(incoming[0], index);
        incoming
            .iter()
            .all(|&edge| builder.edge_arg(edge, index) == first)
            .then_some((param, first))
    };
    let pairs: Vec<(Value, Value)> =
        builder.params(block).iter().enumerate().filter_map(agreed).collect();
    builder.drop_edge_args(incoming, |param| pairs.iter().any(|pair| pair.0 == param));
    pairs.into_iter().for_each(|(param, arg)| builder.replace(param, arg));
}
