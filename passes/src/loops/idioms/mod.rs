//! Idioms: recognizes work that is spelled out byte by byte or element by element, and does it whole.

mod bytes;
mod mismatch;
mod runs;

use ir::{BinOp, Builder, Editor, IntTy, Value, Values};

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::Evolution;
use crate::analysis::nest::{Order, for_each_loop};
use crate::transform::guards::Guards;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    bytes::run(edit, cx);
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        _ = runs::visit(edit, cx, nest, id).or_else(|| mismatch::visit(edit, cx, nest, id))
    });
}

/// What the variables of a loop are after `count` iterations. All are induction variables.
fn advanced(
    builder: &mut Builder<'_>,
    evolution: &mut Evolution,
    guards: &Guards,
    count: &Expr<Value>,
) -> Values {
    let params = Values::from_slice(builder.params(guards.entry.target));
    let advance = |(&param, &start): (&Value, &Value)| {
        let (stride, ty) = evolution
            .stride(param)
            .zip(builder.ty(param).as_int())
            .expect("it is an induction variable");
        let travel =
            (count.clone().to(IntTy::I64) * evolution.amount(builder, stride)).to(ty).emit(builder);
        builder.binary(BinOp::Add, start, travel)
    };
    params.iter().zip(&guards.entry.args).map(advance).collect()
}
