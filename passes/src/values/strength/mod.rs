//! Strength reduction: replaces multiplications and divisions by cheaper instructions.
//!
//! With a constant operand, [`rules`] offers shifts, additions and multiplications by a
//! reciprocal, and egg picks the cheapest. Many are shorter when the dividend is not negative, so
//! the prover is asked first. In a loop, [`loops`] turns a product with an induction variable into
//! a running sum. Last, [`guards`] drops the machine's tests where ranges make them needless.
//!
//! It hides sums and quotients from `bce`, and so runs late.

mod guards;
mod loops;
mod magic;
pub(crate) mod rules;

use ir::{
    BinOp, Cfg, Dominators, Editor, Function, IntTy, Loops, Op, Remark, Scope, Ty, Value,
    eval::Scalar,
};

use crate::Context;
use crate::algebra::{Expr, Region, Sharing};
use crate::analysis::glossary::Glossary;
use crate::analysis::induction::Induction;
use crate::analysis::prover::{Proof, Prover};
use crate::analysis::range::Range;

/// What the prover has shown about an instruction's operands, with its proof in words.
struct Insight {
    inst: Value,
    proof: Remark,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let cfg = Cfg::new(edit);
    reduce_all(edit, cx, &cfg);
    guards::run(edit, cx, &cfg);
}

fn reduce_all(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg) {
    let mut work = cfg.insts(edit);
    work.retain(|&inst| is_dear(edit, cx, inst));
    if work.is_empty() {
        return;
    }
    let dominators = Dominators::new(edit, cfg);
    let loops = Loops::new(cfg, &dominators);
    let induction = Induction {
        func: edit.func(),
        types: cx.types,
        cfg,
        dominators: &dominators,
        loops: &loops,
    };
    let products = loops::find(&induction, &work);
    let mut insights =
        investigate(cx, induction, &work, edit.is_recording()).into_iter().peekable();
    let known: Vec<Option<Insight>> =
        work.iter().map(|&inst| insights.next_if(|it| it.inst == inst)).collect();
    loops::reduce(edit, &loops, &products);
    test_divisibility(edit, cx, cfg, &work);
    for (inst, insight) in work.into_iter().zip(known) {
        if !edit.is_removed(inst) {
            reduce(edit, cx, inst, insight);
        }
    }
}

fn is_dear(func: &Function, cx: &Context<'_>, inst: Value) -> bool {
    match (func.op(inst), func.ty(inst)) {
        (Op::Binary(BinOp::Mul | BinOp::Div | BinOp::Rem), Ty::Int(_)) => true,
        (Op::Binary(BinOp::Div), Ty::Float(_)) => func.constant(func.arg(inst, 1)).is_some(),
        (Op::Binary(BinOp::Mul), Ty::Float(_)) => doubled(func, inst).is_some(),
        (Op::Binary(BinOp::Shl | BinOp::Shr), Ty::Int(ty)) => {
            let counts = Range::of(func, cx.types, func.arg(inst, 1));
            counts.single().is_none() && (counts.low < 0 || counts.high >= i128::from(ty.bits()))
        }
        _ => false,
    }
}

/// Finds the signed divisions of numbers that are not negative, and the shifts by less than the width.
fn investigate(
    cx: &Context<'_>,
    induction: Induction<'_>,
    work: &[Value],
    in_words: bool,
) -> Vec<Insight> {
    let (func, mut prover) = (induction.func, None);
    let mut insight = |inst| {
        let (Op::Binary(op), ty) = (func.op(inst), func.ty(inst).as_int()?) else { return None };
        let [a, b] = func.operands(inst);
        if op == BinOp::Mul || !op.is_shift() && !ty.is_signed() {
            return None;
        }
        let prover = prover.get_or_insert_with(|| Prover::new(cx.program, induction));
        let proofs: Vec<Proof> = match func.constant(b) {
            _ if op.is_shift() => {
                vec![prover.between_zero_and(b, i128::from(ty.bits()) - 1, inst)?]
            }
            Some(_) => vec![prover.at_least(a, 0, inst)?],
            None => vec![prover.at_least(b, 0, inst)?, prover.at_least(a, 0, inst)?],
        };
        let told = proofs.iter().filter(|_| in_words);
        let mut names = Glossary::new(prover.scope());
        Some(Insight {
            inst,
            proof: told
                .fold(Remark::default(), |remark, proof| prover.explain(proof, &mut names, remark)),
        })
    };
    work.iter().filter_map(|&inst| insight(inst)).collect()
}

/// `x%c == 0` is cheaper than `x%c`, so it must be seen before the remainder is expanded.
fn test_divisibility(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg, work: &[Value]) {
    if work.iter().all(|&inst| edit.op(inst) != Op::Binary(BinOp::Rem)) {
        return;
    }
    let mut sharing = None;
    for inst in cfg.insts(edit) {
        if matches!(edit.op(inst), Op::Compare(_))
            && rules::CONSTANTS.first_match(edit, cx.types, inst).is_some()
        {
            let sharing = sharing.get_or_insert_with(|| Sharing::new(edit, cfg));
            let why = |scope: Scope<'_>| {
                Remark::new(format!("tests `{}` without dividing", scope.describe(inst)))
            };
            Region::around(edit, cx.types, Some(sharing), inst).improve(
                edit,
                &rules::CONSTANTS,
                why,
            );
        }
    }
}

fn reduce(edit: &mut Editor<'_>, cx: &Context<'_>, inst: Value, insight: Option<Insight>) {
    let Op::Binary(op) = edit.op(inst) else { return };
    let Some(ty) = edit.ty(inst).as_int() else {
        return if op == BinOp::Mul { double_float(edit, inst) } else { divide_float(edit, inst) };
    };
    let [a, b] = edit.operands(inst).map(|operand| Expr::of(edit, operand));
    let has_constant = edit.constant(edit.arg(inst, 1)).is_some() || op == BinOp::Mul;
    match insight {
        _ if has_constant && !op.is_shift() => with_constant(edit, cx, inst, ty, insight),
        Some(insight) if op.is_shift() => {
            let new = a.binary(op, b & (i128::from(ty.bits()) - 1));
            let reason = "needs no guard: its count is less than the width";
            replace(
                edit,
                inst,
                &new,
                Remark { rule: Some("shift-in-range"), ..insight.proof },
                reason,
            );
        }
        Some(insight) => {
            let new = a.to(ty.unsigned()).binary(op, b.to(ty.unsigned())).to(ty);
            let reason = "can be unsigned: neither operand is negative";
            replace(
                edit,
                inst,
                &new,
                Remark { rule: Some("unsigned-division"), ..insight.proof },
                reason,
            );
        }
        None if op.is_shift() => {}
        None => edit.keep(inst, &|scope: Scope<'_>| {
            let divisor = scope.describe(scope.func.arg(inst, 1));
            Remark::new("kept the division")
                .because(format!("`{divisor}` is not a constant"))
                .rule("variable-divisor")
        }),
    }
}

fn with_constant(
    edit: &mut Editor<'_>,
    cx: &Context<'_>,
    inst: Value,
    ty: IntTy,
    insight: Option<Insight>,
) {
    if rules::CONSTANTS.first_match(edit, cx.types, inst).is_none() {
        return;
    }
    let mut region = Region::around(edit, cx.types, None, inst);
    if insight.is_some() {
        region.assume(edit.arg(inst, 0), Range::new(0, ty.highest()));
    }
    region.improve(edit, &rules::CONSTANTS, |scope| {
        let what =
            if scope.func.op(inst) == Op::Binary(BinOp::Mul) { "multiplying" } else { "dividing" };
        let text = format!("computes `{}` without {what}", scope.describe(inst));
        Remark { text, ..insight.as_ref().map(|insight| insight.proof.clone()).unwrap_or_default() }
    });
}

/// The float that a product multiplies by two.
fn doubled(func: &Function, product: Value) -> Option<Value> {
    let number = |value| Scalar { ty: func.ty(value), bits: func.constant(value)? }.float();
    let [a, b] = func.operands(product);
    [(a, b), (b, a)].into_iter().find(|&(_, two)| number(two) == Some(2.0)).map(|(x, _)| x)
}

fn double_float(edit: &mut Editor<'_>, inst: Value) {
    let Some(x) = doubled(edit, inst) else { return };
    let new = Expr::of(edit, x) + Expr::of(edit, x);
    let reason = "is an addition, which is quicker and rounds alike";
    replace(edit, inst, &new, Remark::default().rule("double-by-adding"), reason);
}

/// Only the reciprocal of a power of two is exact, and only then are the results the same to the bit.
fn divide_float(edit: &mut Editor<'_>, inst: Value) {
    let (Ty::Float(ty), [a, b]) = (edit.ty(inst), edit.operands(inst)) else { return };
    let Some(divisor) =
        edit.constant(b).and_then(|bits| Scalar { ty: Ty::Float(ty), bits }.float())
    else {
        return;
    };
    let reciprocal = Scalar::from_float(ty, divisor.recip());
    let has_one_bit = divisor.to_bits() << (64 - (f64::MANTISSA_DIGITS - 1)) == 0;
    if has_one_bit && reciprocal.float().is_some_and(|exact| exact * divisor == 1.0) {
        let new = Expr::of(edit, a) * Expr::constant(Op::Const(reciprocal.bits), reciprocal.ty);
        let reason = "is a multiplication: the reciprocal of a power of two is exact";
        replace(edit, inst, &new, Remark::default().rule("exact-reciprocal"), reason);
    }
}

fn replace(edit: &mut Editor<'_>, inst: Value, new: &Expr<Value>, remark: Remark, reason: &str) {
    let why = |scope: Scope<'_>| Remark {
        text: format!("`{}` {reason}", scope.describe(inst)),
        ..remark.clone()
    };
    edit.rewrite(inst, &why, |builder| {
        let new = new.emit(builder);
        builder.replace(inst, new);
    });
}
