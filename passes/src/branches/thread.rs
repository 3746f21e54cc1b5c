//! Jump threading: where an edge already decides the branch that it leads to, it goes past it.
//!
//! After inlining `if v, ok := find(); ok`, each `return` passes a constant for `ok`, and the next
//! block tests it. We give each such edge its own copy of that small block, ending in a jump.
//!
//! Soundness: the copy does all that the block did. The block's values now have several
//! definitions, which `repair` merges again. A loop's header is never threaded, as that could give
//! the loop a second entry.

use ir::eval::{self, Scalar};
use ir::{
    Block, Builder, Cfg, Edge, EdgeId, Editor, Effects, Function, Op, Place, Remark, Scope, Types,
    Uses, Value,
};

use crate::Context;
use crate::transform::copy::Copier;
use crate::transform::repair::Repair;

/// The most instructions that a block may have, to be copied.
const MAX_SIZE: usize = 8;
/// Each rewrite renews the analyses, so their number is limited to this over the function's size.
const FUEL: usize = 30_000;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let mut rewrites = FUEL / edit.value_ids();
    while rewrites > 0 && edit.blocks().any(|block| is_candidate(edit, block)) {
        let cfg = Cfg::new(edit);
        let Some((block, decided)) =
            cfg.order().iter().find_map(|&block| Some((block, decided_edges(edit, &cfg, block)?)))
        else {
            return;
        };
        let branch = edit.terminator(block);
        let why = |scope: Scope<'_>| {
            let condition = scope.describe(scope.func.arg(branch, 0));
            Remark::new(format!(
                "skipped the test of `{condition}` on the paths where its outcome is known"
            ))
            .rule("thread-jump")
        };
        let done =
            edit.rewrite(branch, &why, |builder| thread(builder, cx.types, &cfg, block, &decided));
        rewrites = done.map_or(0, |()| rewrites - 1);
    }
}

fn is_candidate(func: &Function, block: Block) -> bool {
    // Calls and allocations are larger than they look.
    let is_copyable = |inst| !func.effects(inst).any(Effects::ALLOCATES);
    !func.params(block).is_empty()
        && block != Function::ENTRY
        && func.is_terminated(block)
        && func.op(func.terminator(block)) == Op::Branch
        && func.insts(block).nth(MAX_SIZE).is_none()
        && func.insts(block).all(is_copyable)
}

/// The edges into a block that decide its branch, each with the way out that it takes.
fn decided_edges(func: &Function, cfg: &Cfg, block: Block) -> Option<Vec<(EdgeId, u32)>> {
    let incoming = cfg.incoming(block);
    if !is_candidate(func, block)
        || incoming.iter().any(|edge| cfg.rank(edge.from) >= cfg.rank(block))
    {
        return None;
    }
    let condition = func.arg(func.terminator(block), 0);
    let outcome =
        |&edge: &EdgeId| Some((edge, u32::from(value_after(func, edge, condition)?.bits == 0)));
    Some(incoming.iter().filter_map(outcome).collect::<Vec<_>>())
        .filter(|decided| !decided.is_empty())
}

/// What a value of the edge's target is, when control comes by that edge.
fn value_after(func: &Function, edge: EdgeId, value: Value) -> Option<Scalar> {
    let constant = |value| Some(Scalar { ty: func.ty(value), bits: func.constant(value)? });
    if func.block_of(value) != Some(func.target(edge)) {
        return constant(value);
    }
    if let Some(index) = func.param_index(value) {
        let passed = func.edge_arg(edge, index);
        let branch = func.terminator(edge.from);
        let is_tested = func.op(branch) == Op::Branch && func.arg(branch, 0) == passed;
        return if is_tested { Some((edge.index == 0).into()) } else { constant(passed) };
    }
    let operands: Option<Vec<Scalar>> =
        func.args(value).map(|arg| value_after(func, edge, arg)).collect();
    eval::apply(func.op(value), func.ty(value), &operands?)
}

fn thread(
    builder: &mut Builder<'_>,
    types: &Types,
    cfg: &Cfg,
    block: Block,
    decided: &[(EdgeId, u32)],
) {
    let mut repair = Repair::new(builder, &Uses::new(builder, cfg), &[block]);
    for index in [0, 1] {
        let edges: Vec<EdgeId> = decided.iter().filter(|it| it.1 == index).map(|it| it.0).collect();
        if edges.is_empty() {
            continue;
        }
        let mut copier = Copier::default();
        let copy = copier.start_block(builder, block);
        builder.place = Place::End(copy);
        copier.copy_body(builder, block);
        let onward = copier.edge(builder, EdgeId { from: block, index });
        builder.jump(onward.target, &onward.args);
        edges
            .into_iter()
            .for_each(|id| builder.set_edge(id, Edge { target: copy, ..builder.edge(id) }));
        repair.add_copy(&copier);
    }
    repair.finish(builder, types);
}
