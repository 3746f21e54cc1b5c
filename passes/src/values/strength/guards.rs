//! Drops the tests that the machine needs around an operation only for operands that cannot occur.
//!
//! The backend reasons about no ranges. It leaves a test out only where the instruction's own form
//! says so, and these rewrites give it that form.

use ir::{
    BinOp, Builder, Cfg, Edge, EdgeId, Editor, Function, IntTy, Op, Place, Remark, Scope, Ty, Value,
};

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::range::Range;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg) {
    for inst in cfg.insts(edit) {
        let Some((operand, most, rule, what)) = guarded(edit, inst) else { continue };
        let range = Range::of(edit, cx.types, edit.arg(inst, operand));
        if range.low < 0 || range.high > most {
            continue;
        }
        let why = |scope: Scope<'_>| {
            let name = scope.describe(scope.func.arg(inst, operand));
            Remark::new(format!("dropped the test {what}"))
                .because(format!("`{name}` lies between {} and {}", range.low, range.high))
                .rule(rule)
        };
        edit.rewrite(inst, &why, |builder| drop_guard(builder, inst, most));
    }
}

/// Whether the count of a shift is a constant, or is masked as the machine masks it.
fn has_plain_count(func: &Function, shift: Value) -> bool {
    let (count, width) =
        (func.arg(shift, 1), func.ty(shift).lane().as_int().map_or(0, IntTy::bits));
    func.constant(count).is_some()
        || func.op(count) == Op::Binary(BinOp::And)
            && func.constant(func.arg(count, 1)).is_some_and(|mask| mask < width.into())
}

/// The operand that is tested, the most that it may be to need no test, a rule's name, and words.
fn guarded(func: &Function, inst: Value) -> Option<(usize, i128, &'static str, &'static str)> {
    match func.op(inst) {
        Op::Binary(BinOp::Shl | BinOp::Shr) if !has_plain_count(func, inst) => {
            let width = i128::from(func.ty(inst).lane().as_int()?.bits());
            Some((1, width - 1, "shift-in-range", "for a shift by the width or more"))
        }
        Op::Convert if func.ty(inst).is_float() && func.ty(func.arg(inst, 0)) == Ty::UINT => {
            Some((0, IntTy::I64.highest(), "signed-conversion", "for a top bit in a conversion"))
        }
        Op::Switch => {
            let default = func.edges(func.block_of(inst)?).last()?;
            let is_open = func.op(func.first_inst(func.target(default))?) != Op::Unreachable;
            let most = i128::from(default.index) - 1;
            is_open.then_some((0, most, "index-in-table", "in front of a jump table"))
        }
        _ => None,
    }
}

fn drop_guard(builder: &mut Builder<'_>, inst: Value, most: i128) {
    let first = Expr::of(builder, builder.arg(inst, 0));
    let new = match builder.op(inst) {
        Op::Binary(op) => first.binary(op, Expr::of(builder, builder.arg(inst, 1)) & most),
        Op::Convert => Expr::Apply(Op::Convert, builder.ty(inst), vec![first.to(IntTy::I64)]),
        _ => {
            let (from, nowhere) = (builder.current_block(), builder.create_block());
            builder.mark_cold(nowhere);
            builder.place = Place::End(nowhere);
            builder.terminate(Op::Unreachable, &[], []);
            return builder
                .set_edge(EdgeId { from, index: most as u32 + 1 }, Edge::new(nowhere, &[]));
        }
    };
    let new = new.emit(builder);
    builder.replace(inst, new);
}
