//! Simplifications of booleans, comparisons and conversions.

use ir::{BinOp, Cmp, Function, IntTy, Op, Ty, UnOp, Value, eval, part};

use super::objects::is_never_nil;
use super::simplify::Simpler;
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::induction::opposite;
use crate::analysis::range::Range;

pub fn simplify(func: &Function, cx: &Context<'_>, inst: Value) -> Option<Simpler> {
    let first = func.arg(inst, 0);
    match (func.op(inst), func.ty(first)) {
        (Op::Binary(op), ty)
            if op.is_commutative() && !ty.is_float() && is_reversed(func, inst) =>
        {
            swap(func, inst)
        }
        (Op::Compare(Cmp::Eq | Cmp::Ne), _) if is_reversed(func, inst) => swap(func, inst),
        (Op::Unary(UnOp::Not), Ty::Bool) => negate(func, first),
        (Op::Binary(_) | Op::Compare(_), Ty::Bool) => with_truth(func, inst),
        (Op::Compare(cmp), Ty::Ptr) => compare_pointers(func, cmp, func.operands(inst)),
        (Op::Compare(cmp), Ty::Str) => compare_strings(func, cx, cmp, func.operands(inst)),
        (Op::Select, _) => select(func, func.operands(inst)),
        (Op::Convert | Op::Bitcast, ty) if ty == func.ty(inst) => {
            Simpler::is("convert-same", "it has that type already", Expr::of(func, first))
        }
        (Op::Convert, Ty::Int(middle)) if func.op(first) == Op::Convert => {
            convert_twice(func, cx, func.arg(first, 0), middle, func.ty(inst).as_int()?)
        }
        (Op::Bitcast, _) if func.op(first) == Op::Bitcast => {
            let original = Some(func.arg(first, 0)).filter(|&it| func.ty(it) == func.ty(inst))?;
            Simpler::is("bitcast-back", "the bits go there and back", Expr::of(func, original))
        }
        _ => None,
    }
}

fn is_reversed(func: &Function, inst: Value) -> bool {
    func.operands(inst).map(|arg| func.op(arg).is_constant()) == [true, false]
}

fn swap(func: &Function, inst: Value) -> Option<Simpler> {
    let args = func.args(inst).rev().map(|arg| Expr::of(func, arg)).collect();
    let swapped = Expr::Apply(func.op(inst), func.ty(inst), args);
    Simpler::is("constant-last", "rules expect a constant on the right", swapped)
}

fn negate(func: &Function, condition: Value) -> Option<Simpler> {
    match func.op(condition) {
        Op::Unary(UnOp::Not) => {
            Simpler::is("not-not", "two negations cancel", Expr::of(func, func.arg(condition, 0)))
        }
        Op::Compare(cmp) => {
            let [a, b] = func.operands(condition).map(|arg| Expr::of(func, arg));
            // With NaN, `!(a < b)` is not `b <= a`. A comparison of strings is too dear to repeat.
            if a.ty().is_float() && matches!(cmp, Cmp::Lt | Cmp::Le) || a.ty() == Ty::Str {
                return None;
            }
            let (cmp, a, b) = opposite(cmp, a, b);
            Simpler::is("not-compare", "the opposite comparison says the same", a.compare(cmp, b))
        }
        _ => None,
    }
}

/// An operation on a boolean and a constant has only two results to try.
fn with_truth(func: &Function, inst: Value) -> Option<Simpler> {
    let [condition, constant] = func.operands(inst);
    let constant = func.constant(constant)? != 0;
    let result = |truth: bool| {
        Some(eval::apply(func.op(inst), Ty::Bool, &[truth.into(), constant.into()])?.bits != 0)
    };
    let new = by_truth_table(func, condition, result(true)?, result(false)?);
    Simpler::is("boolean-constant", "one operand is a constant", new)
}

fn by_truth_table(func: &Function, condition: Value, if_true: bool, if_false: bool) -> Expr<Value> {
    match (if_true, if_false) {
        (true, false) => Expr::of(func, condition),
        (false, true) => !Expr::of(func, condition),
        _ => Expr::bool(if_true),
    }
}

fn compare_pointers(func: &Function, cmp: Cmp, [a, b]: [Value; 2]) -> Option<Simpler> {
    if a == b {
        return same_operands(cmp);
    }
    if func.constant(b) == Some(0) && is_never_nil(func, a) && matches!(cmp, Cmp::Eq | Cmp::Ne) {
        return Simpler::is("never-nil", "that address is never nil", Expr::bool(cmp == Cmp::Ne));
    }
    None
}

fn same_operands(cmp: Cmp) -> Option<Simpler> {
    let truth = matches!(cmp, Cmp::Eq | Cmp::Le);
    Simpler::is("compare-self", "a value is compared with itself", Expr::bool(truth))
}

fn compare_strings(
    func: &Function,
    cx: &Context<'_>,
    cmp: Cmp,
    [a, b]: [Value; 2],
) -> Option<Simpler> {
    let text = |value| {
        if let Op::String(id) = func.op(value) { Some(cx.program.string(id)) } else { None }
    };
    match (text(a), text(b), cmp) {
        (Some(a), Some(b), _) => {
            let truth = eval::holds(cmp, Some(a.cmp(b)));
            Simpler::is("constant", "its operands are constants", Expr::bool(truth))
        }
        (_, Some([]), Cmp::Eq | Cmp::Ne) => {
            let length = Expr::of(func, a).extract(part::LEN, Ty::INT);
            Simpler::is("empty-string", "only the length matters", length.compare_with(cmp, 0))
        }
        _ if a == b => same_operands(cmp),
        _ => None,
    }
}

fn select(func: &Function, [condition, a, b]: [Value; 3]) -> Option<Simpler> {
    if let Some(truth) = func.constant(condition).filter(|_| func.ty(condition) == Ty::Bool) {
        let chosen = Expr::of(func, if truth != 0 { a } else { b });
        return Simpler::is("select-constant", "the condition is a constant", chosen);
    }
    if a == b || func.op(a).is_constant() && func.op(a) == func.op(b) {
        return Simpler::is("select-same", "both choices are the same", Expr::of(func, a));
    }
    if func.op(condition) == Op::Unary(UnOp::Not) {
        let args = [func.arg(condition, 0), b, a].map(|arg| Expr::of(func, arg));
        let swapped = Expr::Apply(Op::Select, func.ty(a), args.into());
        return Simpler::is("select-not", "the choices can change places", swapped);
    }
    let new = match (func.ty(a), func.constant(a), func.constant(b)) {
        (Ty::Bool, Some(a), Some(b)) => by_truth_table(func, condition, a != 0, b != 0),
        (Ty::Bool, None, Some(0)) => {
            Expr::of(func, condition).binary(BinOp::And, Expr::of(func, a))
        }
        (Ty::Bool, Some(1), None) => Expr::of(func, condition).binary(BinOp::Or, Expr::of(func, b)),
        (Ty::Int(ty), Some(1), Some(0)) => Expr::of(func, condition).to(ty),
        _ => return None,
    };
    Simpler::is("select-truth", "the choice follows from the condition itself", new)
}

/// The conversion in the middle does not matter if it changes no number, or only bits that the
/// last one drops.
fn convert_twice(
    func: &Function,
    cx: &Context<'_>,
    original: Value,
    middle: IntTy,
    last: IntTy,
) -> Option<Simpler> {
    let is_idle = match func.ty(original) {
        Ty::Int(_) => {
            last.bits() <= middle.bits() || Range::of(func, cx.types, original).fits(middle)
        }
        ty => ty == Ty::Bool,
    };
    let direct = is_idle.then(|| Expr::of(func, original).to(last))?;
    Simpler::is("convert-twice", "the conversion in between changes nothing", direct)
}
