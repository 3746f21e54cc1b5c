//! Partial unrolling: runs several iterations of a small loop for each test of its counter.
//!
//! The unrolled loop takes as many whole groups as there are. The original then runs what is left.
//!
//! Soundness: the only tests dropped are those that the count of iterations shows to pass.

use ir::{
    BinOp, Builder, Cmp, Editor, Function, LoopId, Op, Place, Remark, Scope, Ty, Uses, Value,
    because,
};

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::Evolution;
use crate::analysis::induction::{Counter, Induction};
use crate::analysis::nest::{Nest, Order, for_each_loop, size};
use crate::transform::copy::Copier;
use crate::transform::guards::{Guards, bottom_counter, finish_copy, is_fallback};
use crate::transform::repair::Repair;

const FACTOR: i128 = 4;
/// In a larger loop the counter and its test hardly matter.
const LARGEST_LOOP: usize = 7;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if edit.attributes.initializer {
        return;
    }
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        let is_vector = |inst| matches!(edit.ty(inst), Ty::Vector(..));
        if !it.is_innermost || is_fallback(nest, id) || nest.insts(edit, id).any(is_vector) {
            return;
        }
        let subject = nest.subject(edit, id);
        let refusal = match bottom_counter(edit, cx, nest, id) {
            None => {
                "did not unroll the loop: no counter at its bottom tells how many iterations it has"
            }
            _ if nest.calls(edit, id) || size(edit, &it.blocks) > LARGEST_LOOP => {
                "did not unroll the loop: its test is a small part of its work"
            }
            _ if nest.loops.exits(edit, id).len() > 1 => {
                "did not unroll the loop: it may leave early"
            }
            _ if edit
                .params(it.header)
                .iter()
                .any(|&param| is_slow_to_update(edit, &nest.induction(edit, cx), id, param)) =>
            {
                "did not unroll the loop: each iteration would still wait for the one before"
            }
            Some(counter) => {
                let why = |_: Scope<'_>| {
                    Remark::new(format!(
                        "unrolled the loop: it runs {FACTOR} iterations for each test"
                    ))
                    .rule("unroll")
                };
                edit.rewrite(subject, &why, |builder| unroll(builder, cx, nest, id, &counter));
                return;
            }
        };
        edit.keep(subject, &because("not-unrolled", refusal));
    });
}

/// Whether a variable takes more than one cheap instruction to get from one iteration to the next.
fn is_slow_to_update(func: &Function, induction: &Induction<'_>, id: LoopId, param: Value) -> bool {
    let next = func.edge_arg(
        induction.loops[id].back_edges[0],
        func.param_index(param).expect("it is a parameter"),
    );
    let is_cheap = matches!(
        func.op(next),
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor)
    );
    let is_one_step =
        is_cheap && !func.ty(next).is_float() && func.args(next).any(|operand| operand == param);
    !is_one_step && induction.variable(id, param).is_none()
}

fn unroll(builder: &mut Builder<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId, counter: &Counter) {
    let (it, latch) = (&nest.loops[id], counter.test.stay.from);
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let mut evolution = Evolution::of(&nest.induction(builder, cx), id);
    let guards = Guards::open(builder, nest, id);
    let last = guards.last_iteration(builder, &mut evolution, counter);
    let total = Expr::of(builder, last) + 1;
    guards.require(builder, !total.clone().compare_with(Cmp::Lt, FACTOR));
    let covered = (total & -FACTOR).to(counter.variable.ty);
    let end = (Expr::of(builder, counter.variable.start) + covered * counter.step).emit(builder);

    let (mut passed, mut top, mut copier) = (guards.entry.args, None, Copier::default());
    for _ in 0..FACTOR {
        let from = builder.current_block();
        copier = Copier::default();
        copier.copy_blocks(builder, &it.blocks);
        repair.add_copy(&copier);
        builder.place = Place::End(from);
        builder.jump(copier.block(it.header), &passed);
        top = top.or(Some(copier.block(it.header)));
        passed = copier.edge(builder, counter.test.stay).args;
        builder.reopen(copier.block(latch));
    }

    let (top, end) = (top.expect("there is a copy"), Expr::of(builder, end));
    finish_copy(builder, &mut copier, counter, [top, it.header], |next| next.compare(Cmp::Ne, end));
    repair.finish(builder, cx.types);
}
