//! Simplifications of strings, slices, structs, interfaces and closures whose making is in sight.
//! Inlining brings the making and the use together, and these then make both go away.

use ir::{Builtin, Check, Cmp, Function, IntTy, Op, Ty, TypeId, TypeKind, Value, part};

use super::simplify::Simpler;
use crate::Context;
use crate::algebra::Expr;

pub fn simplify(func: &Function, cx: &Context<'_>, inst: Value) -> Option<Simpler> {
    let arg = |index| func.arg(inst, index);
    let is_zero = |index| func.constant(arg(index)) == Some(0);
    match func.op(inst) {
        Op::Extract(index) => extract(func, cx, arg(0), index),
        Op::Pack => repack(func, inst),
        Op::Check(Check::Nil) if is_never_nil(func, arg(0)) => {
            Simpler::nothing("never-nil", "that address is never nil")
        }
        Op::Check(Check::Nil)
            if matches!(func.op(arg(0)), Op::ElemAddr(_))
                && !crate::analysis::safety::is_punned(func, cx, arg(0)) =>
        {
            Simpler::nothing("never-nil", "an element that is in range has an address")
        }
        Op::SliceAddr(_) | Op::Offset if is_zero(1) => {
            Simpler::is("offset-zero", "it starts at the start", Expr::of(func, arg(0)))
        }
        Op::SliceAddr(elem) if func.constant(arg(2)).is_some_and(|capacity| capacity != 0) => {
            let address = Expr::Apply(Op::ElemAddr(elem), Ty::Ptr, leaves(func, [arg(0), arg(1)]));
            Simpler::is("capacity-remains", "some capacity remains", address)
        }
        Op::HasCode(wanted) => {
            let Op::Closure { func: code, .. } = func.op(arg(0)) else { return None };
            Simpler::is(
                "known-closure",
                "the function value is made here",
                Expr::bool(code == wanted),
            )
        }
        // Behind a guard that fails, the layouts may differ.
        Op::Capture { index, layout } if matches!(func.op(arg(0)), Op::Closure { layout: made, .. } if made == layout) =>
        {
            let captured = func.args(arg(0)).nth(index as usize)?;
            Simpler::is("known-capture", "the closure is made here", Expr::of(func, captured))
        }
        Op::CallClosure => {
            let Op::Closure { func: callee, .. } = func.op(arg(0)) else { return None };
            let call = Expr::Apply(Op::Call(callee), func.ty(inst), leaves(func, func.args(inst)));
            Simpler::is("known-closure", "the function value is made here", call)
        }
        Op::CallMethod { interface, method } => {
            let (concrete, data) = contents(func, arg(0))?;
            let wanted = &cx.types.interface_methods(interface)[method as usize];
            let callee = cx.types.implementation(concrete?, wanted)?.code?;
            let args = leaves(func, std::iter::once(data).chain(func.args(inst).skip(1)));
            Simpler::is(
                "known-method",
                KNOWN_TYPE,
                Expr::Apply(Op::Call(callee), func.ty(inst), args),
            )
        }
        Op::HasType { concrete, .. } => Simpler::is(
            "known-type",
            KNOWN_TYPE,
            Expr::bool(contents(func, arg(0))?.0 == Some(concrete)),
        ),
        Op::ChangeInterface { to, .. } => change_interface(func, cx, arg(0), to),
        Op::Builtin(Builtin::IfaceEqual, _) => compare_interfaces(func, cx, func.operands(inst)),
        Op::Builtin(Builtin::Concat, _) => concatenate(func, cx, inst),
        Op::Builtin(Builtin::Append, _) if is_zero(1) => {
            Simpler::is("append-nothing", "it appends nothing", Expr::of(func, arg(0)))
        }
        Op::Builtin(Builtin::CopyElems, _) if is_zero(2) => {
            Simpler::nothing("copy-nothing", "it copies nothing")
        }
        Op::Builtin(Builtin::ClearElems, _) if is_zero(1) => {
            Simpler::nothing("clear-nothing", "it clears nothing")
        }
        _ => None,
    }
}

const KNOWN_TYPE: &str = "the dynamic type is known here";

/// Whether a pointer is, or points into, something that was just made or is always there.
pub fn is_never_nil(func: &Function, pointer: Value) -> bool {
    const DEEPEST_FIELD: usize = 8;
    let base = |&inner: &Value| {
        let is_inside = matches!(func.op(inner), Op::FieldAddr { .. } | Op::ElemAddr(_));
        is_inside.then(|| func.arg(inner, 0))
    };
    std::iter::successors(Some(pointer), base).take(DEEPEST_FIELD).any(|object| {
        matches!(
            func.op(object),
            Op::Global(_)
                | Op::Descriptor(_)
                | Op::TypeWord { .. }
                | Op::Slot { .. }
                | Op::New(_)
                | Op::NewArray(_)
                | Op::Box(_)
                | Op::Closure { .. }
                | Op::Builtin(Builtin::MakeMap | Builtin::MapInsert, _)
        )
    })
}

fn leaves(func: &Function, values: impl IntoIterator<Item = Value>) -> Vec<Expr<Value>> {
    values.into_iter().map(|value| Expr::of(func, value)).collect()
}

fn extract(func: &Function, cx: &Context<'_>, whole: Value, index: u32) -> Option<Simpler> {
    match (func.op(whole), index) {
        (Op::Pack, _) => {
            let part = Expr::of(func, func.arg(whole, index as usize));
            Simpler::is("extract-of-pack", "the whole is put together here", part)
        }
        (Op::String(id), part::LEN) => {
            let length = Expr::int(IntTy::I64, cx.program.string(id).len() as i128);
            Simpler::is("constant-length", "the string is a constant", length)
        }
        (Op::Builtin(Builtin::BytesFromString | Builtin::StringFromBytes, _), part::LEN) => {
            let length = Expr::of(func, func.arg(whole, 0)).extract(part::LEN, Ty::INT);
            Simpler::is("same-length", "the conversion keeps the length", length)
        }
        _ => None,
    }
}

fn repack(func: &Function, pack: Value) -> Option<Simpler> {
    let first = func.args(pack).next().filter(|&part| func.op(part) == Op::Extract(0))?;
    let whole = Some(func.arg(first, 0)).filter(|&whole| func.ty(whole) == func.ty(pack))?;
    let is_in_place =
        |(index, part)| func.op(part) == Op::Extract(index) && func.arg(part, 0) == whole;
    let whole = (0..).zip(func.args(pack)).all(is_in_place).then(|| Expr::of(func, whole))?;
    Simpler::is("pack-of-extracts", "its parts are put back as they were", whole)
}

/// The dynamic type and the data word of an interface value that is made in sight. A nil one has
/// no type.
fn contents(func: &Function, interface: Value) -> Option<(Option<TypeId>, Value)> {
    let [word, data] = (func.op(interface) == Op::Pack).then(|| func.operands(interface))?;
    match func.op(word) {
        Op::TypeWord { concrete, .. } => Some((Some(concrete), data)),
        Op::Const(0) => Some((None, data)),
        _ => None,
    }
}

fn change_interface(
    func: &Function,
    cx: &Context<'_>,
    value: Value,
    to: TypeId,
) -> Option<Simpler> {
    let (concrete, data) = contents(func, value)?;
    let parts = match concrete.filter(|&concrete| cx.types.implements(concrete, to)) {
        Some(concrete) => {
            vec![
                Expr::constant(Op::TypeWord { concrete, interface: to }, Ty::Ptr),
                Expr::of(func, data),
            ]
        }
        None => vec![nil(), nil()],
    };
    Simpler::is("known-type", KNOWN_TYPE, Expr::Apply(Op::Pack, Ty::Iface, parts))
}

fn compare_interfaces(func: &Function, cx: &Context<'_>, [a, b]: [Value; 2]) -> Option<Simpler> {
    let is_nil =
        |value| Expr::of(func, value).extract(part::TYPE_WORD, Ty::Ptr).compare(Cmp::Eq, nil());
    let new = match (contents(func, a), contents(func, b)) {
        (Some((None, _)), _) => is_nil(b),
        (_, Some((None, _))) => is_nil(a),
        (Some((one, _)), Some((other, _))) if one != other => Expr::bool(false),
        (Some((Some(concrete), a)), Some((_, b)))
            if matches!(cx.types.kind(concrete), TypeKind::Pointer(_)) =>
        {
            Expr::of(func, a).compare(Cmp::Eq, Expr::of(func, b))
        }
        _ => return None,
    };
    Simpler::is("known-type", KNOWN_TYPE, new)
}

fn concatenate(func: &Function, cx: &Context<'_>, inst: Value) -> Option<Simpler> {
    let is_empty = |arg| matches!(func.op(arg), Op::String(id) if cx.program.string(id).is_empty());
    func.args(inst).find(|&arg| is_empty(arg))?;
    let mut pieces = leaves(func, func.args(inst).filter(|&arg| !is_empty(arg)));
    let new = match pieces.len() {
        0 => Expr::of(func, func.arg(inst, 0)),
        1 => pieces.remove(0),
        _ => Expr::Apply(func.op(inst), Ty::Str, pieces),
    };
    Simpler::is("concat-empty", "an empty string adds nothing", new)
}

fn nil() -> Expr<Value> {
    Expr::constant(Op::Const(0), Ty::Ptr)
}
