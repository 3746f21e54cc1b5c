//! Testing a check without panicking, and removing one.

use ir::{Builder, Check, Cmp, Condition, Function, IntTy, Op, Value, Values};

use crate::Context;
use crate::algebra::Expr;

/// The condition under which a check with these operands passes.
pub fn passes(func: &Function, check: Check, operands: &[Value]) -> Expr<Value> {
    let first = Expr::of(func, operands[0]);
    let zero = Expr::constant(Op::Const(0), first.ty());
    match check.condition() {
        Condition::NotZero => first.compare(Cmp::Ne, zero),
        Condition::NotNegative => zero.compare(Cmp::Le, first),
        Condition::Within(cmp) => {
            first.to(IntTy::U64).compare(cmp, Expr::of(func, operands[1]).to(IntTy::U64))
        }
    }
}

/// Removes a check that is sure to pass, or under `-verify` leaves it as an assertion.
pub fn remove_check(builder: &mut Builder<'_>, cx: &Context<'_>, inst: Value) {
    if let Op::Check(check) = builder.op(inst)
        && cx.assert_checks
    {
        let args: Values = builder.args(inst).collect();
        builder.effect(Op::Assert(check), &args);
    }
    builder.remove(inst);
}
