//! Loop unswitching: makes a branch whose condition never changes once, in front of the loop.
//!
//! There is then a copy of the loop for each outcome, and neither has the branch.
//!
//! Soundness: the condition is computed only from values outside the loop, by instructions that
//! read no memory and cannot panic. So it may be computed early, even if the loop would never have
//! reached the branch, and it is what each iteration would find. All else is in both copies.

use ir::{
    Block, Builder, Claim, EdgeId, Editor, Function, LoopId, Op, Remark, Scope, Uses, because,
};

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::glossary::Glossary;
use crate::analysis::induction::{comparison, copy_invariant};
use crate::analysis::nest::{Nest, Order, for_each_loop, size};
use crate::transform::copy::Copier;
use crate::transform::graph::always_take;
use crate::transform::guards::Guards;
use crate::transform::repair::Repair;

/// In a larger loop, a branch that always goes the same way costs next to nothing.
const LARGEST_LOOP: usize = 40;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if edit.attributes.initializer {
        return;
    }
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let Some(block) = invariant_branch(edit, cx, nest, id) else { return };
        let branch = edit.terminator(block);
        if nest.calls(edit, id) || size(edit, &nest.loops[id].blocks) > LARGEST_LOOP {
            return edit.keep(
                branch,
                &because(
                    "not-unswitched",
                    "left the branch in the loop: a second copy would cost more than it does",
                ),
            );
        }
        let why = |scope: Scope<'_>| {
            // A test that a pass has made has no source to quote.
            let (test, mut names) = (scope.func.arg(branch, 0), Glossary::new(scope));
            let made = comparison(scope.func, test, true).filter(|_| !scope.func.is_spelled(test));
            let rebuilt = made.and_then(|(cmp, a, b)| names.comparison(cmp, a, b));
            let Claim { fact, glossary } = names.claim(rebuilt);
            let condition = fact.unwrap_or_else(|| scope.describe(test));
            Remark::new(format!(
                "tests `{condition}` once, and has a copy of the loop for each outcome{glossary}"
            ))
            .rule("unswitch")
        };
        edit.rewrite(branch, &why, |builder| unswitch(builder, cx, nest, id, block));
    });
}

fn invariant_branch(func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Option<Block> {
    let induction = nest.induction(func, cx);
    let decides_once = |&block: &Block| {
        let branch = func.terminator(block);
        func.op(branch) == Op::Branch
            && !func.is_cold(block)
            && func.constant(func.arg(branch, 0)).is_none()
            && induction.is_invariant(id, func.arg(branch, 0))
    };
    nest.loops[id]
        .blocks
        .iter()
        .copied()
        .take_while(|_| nest.loops[id].is_innermost)
        .find(decides_once)
}

fn unswitch(builder: &mut Builder<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId, block: Block) {
    let (it, pos) = (&nest.loops[id], builder.pos);
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let mut copier = Copier::default();
    copier.copy_blocks(builder, &it.blocks);
    repair.add_copy(&copier);

    builder.pos = pos;
    let mut guards = Guards::open(builder, nest, id);
    guards.fallback.target = copier.block(it.header);
    let condition =
        copy_invariant(builder, &nest.loops, id, builder.arg(builder.terminator(block), 0));
    guards.require(builder, Expr::of(builder, condition));
    builder.jump(guards.entry.target, &guards.entry.args);
    repair.finish(builder, cx.types);
    always_take(builder, EdgeId { from: block, index: 0 });
    always_take(builder, EdgeId { from: copier.block(block), index: 1 });
}
