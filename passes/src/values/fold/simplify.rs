//! Simplifies one instruction, by what defines its operands.

use ir::eval::{self, Scalar};
use ir::{Editor, EntityRef, Function, Op, Remark, Scope, Ty, Value};
use smallvec::SmallVec;

use super::{data, logic, objects, rules};
use crate::Context;
use crate::algebra::Expr;

/// A simpler form of an instruction.
pub(super) struct Simpler {
    rule: &'static str,
    because: &'static str,
    /// None if the instruction does nothing.
    new: Option<Expr<Value>>,
}

impl Simpler {
    pub fn is(rule: &'static str, because: &'static str, new: Expr<Value>) -> Option<Simpler> {
        Some(Simpler { rule, because, new: Some(new) })
    }

    pub fn nothing(rule: &'static str, because: &'static str) -> Option<Simpler> {
        Some(Simpler { rule, because, new: None })
    }
}

/// Simplifies an instruction as far as it goes, and returns whether it changed. `resolve` then
/// gives what stands for it. New instructions go just before it, and no edge changes its target
/// set or its index, so a `Cfg` stays true.
pub fn simplify(edit: &mut Editor<'_>, cx: &Context<'_>, inst: Value) -> bool {
    let Some(simpler) = find(edit, cx, inst) else { return false };
    let first_new = edit.value_ids();
    let why = |scope: Scope<'_>| explain(scope, inst, &simpler);
    let done = edit.rewrite(inst, &why, |builder| match &simpler.new {
        Some(new) => {
            let new = new.emit(builder);
            builder.replace(inst, new);
        }
        None => builder.remove(inst),
    });
    simplify_since(edit, cx, first_new);
    done.is_some()
}

/// Simplifies the values made since there were `first_new` of them.
pub(super) fn simplify_since(edit: &mut Editor<'_>, cx: &Context<'_>, first_new: usize) {
    for inst in (first_new..edit.value_ids()).map(Value::new) {
        simplify(edit, cx, inst);
    }
}

/// The result of an instruction whose operands have these constant bits.
pub(super) fn evaluate(
    func: &Function,
    inst: Value,
    bits: impl Fn(Value) -> Option<u64>,
) -> Option<Scalar> {
    let result = eval::apply(func.op(inst), func.ty(inst), &scalars(func, inst, bits)?)?;
    // Which NaN comes out is the machine's choice, and only nil is a constant pointer.
    let is_nan = result.float().is_some_and(f64::is_nan);
    (result.ty.is_scalar() && !is_nan && (result.ty != Ty::Ptr || result.bits == 0))
        .then_some(result)
}

fn scalars(
    func: &Function,
    inst: Value,
    bits: impl Fn(Value) -> Option<u64>,
) -> Option<SmallVec<[Scalar; 3]>> {
    let scalar = |arg| {
        Some(Scalar { bits: bits(arg)?, ty: Some(func.ty(arg)).filter(|ty| ty.is_scalar())? })
    };
    func.args(inst).map(scalar).collect()
}

fn find(func: &Function, cx: &Context<'_>, inst: Value) -> Option<Simpler> {
    let constant = |value| func.constant(value);
    match func.op(inst) {
        _ if func.ty(inst).lanes() > 1 => None,
        Op::Unary(_)
        | Op::Binary(_)
        | Op::Compare(_)
        | Op::Fma
        | Op::Select
        | Op::Convert
        | Op::Bitcast => {
            if let Some(result) = evaluate(func, inst, constant) {
                let result = Expr::constant(Op::Const(result.bits), result.ty);
                return Simpler::is("constant", "its operands are constants", result);
            }
            logic::simplify(func, cx, inst).or_else(|| {
                let (rule, new) = rules::IDENTITIES.first_match(func, cx.types, inst)?;
                Simpler::is(rule.name, rule.says, new)
            })
        }
        Op::Check(check)
            if scalars(func, inst, constant).is_some_and(|it| eval::passes(check, &it)) =>
        {
            Simpler::nothing("constant-check", "it passes on these constants")
        }
        Op::Load | Op::Unbox => data::simplify_load(func, cx, inst),
        _ => objects::simplify(func, cx, inst),
    }
}

fn explain(scope: Scope<'_>, inst: Value, simpler: &Simpler) -> Remark {
    let func = scope.func;
    let what = match (&simpler.new, func.op(inst)) {
        (None, Op::Check(_)) => "removed the check".to_string(),
        (None, _) => format!("removed `{}`", scope.describe(inst)),
        (Some(Expr::Apply(Op::Call(callee), ..)), _) => {
            format!("made the call of `{}` direct", scope.program.short_name(*callee))
        }
        (Some(Expr::Apply(Op::Const(bits), ty, _)), _) => {
            format!(
                "folded `{}` to {}",
                scope.describe(inst),
                spell(Scalar { ty: *ty, bits: *bits })
            )
        }
        (Some(Expr::Leaf(value, _)), _) if scope.describe(*value) != scope.describe(inst) => {
            format!("simplified `{}` to `{}`", scope.describe(inst), scope.describe(*value))
        }
        (Some(_), _) => format!("simplified `{}`", scope.describe(inst)),
    };
    Remark::new(format!("{what}: {}", simpler.because))
        .rule(simpler.rule)
        .caused_by(func.args(inst))
}

/// A constant as Go would write it.
pub(super) fn spell(constant: Scalar) -> String {
    match (constant.int(), constant.float(), constant.ty) {
        (Some(int), ..) => int.to_string(),
        (_, Some(float), _) => format!("{float:?}"),
        (.., Ty::Bool) => (constant.bits != 0).to_string(),
        _ => "nil".to_string(),
    }
}
