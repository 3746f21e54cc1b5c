//! Which object an address points into.

use ir::{Builtin, Function, Op, Ty, Types, Value, part};

/// The pointer that `address` was derived from. No derivation leaves its object.
pub fn base(func: &Function, address: Value) -> Value {
    let derived_from = |&address: &Value| match func.op(address) {
        Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::SliceAddr(_) | Op::Offset => {
            Some(func.arg(address, 0))
        }
        Op::Extract(part::DATA) => {
            let slice = func.arg(address, 0);
            (func.op(slice) == Op::Pack && func.ty(slice) == Ty::Slice).then(|| func.arg(slice, 0))
        }
        _ => None,
    };
    std::iter::successors(Some(address), derived_from).last().unwrap_or(address)
}

/// Whether `value` is the address of a variable or array that this function makes.
pub fn is_allocation(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Slot { .. } | Op::New(_) | Op::NewArray(_))
}

/// The address that `inst` writes to, if that is all that it writes and it cannot fail.
pub fn destination(func: &Function, inst: Value) -> Option<Value> {
    let writes_first_operand = matches!(
        func.op(inst),
        Op::Store
            | Op::Copy(_)
            | Op::Clear(_)
            | Op::Builtin(Builtin::CopyElems | Builtin::ClearElems, _)
    );
    writes_first_operand.then(|| func.arg(inst, 0))
}

/// The allocation of this function that `inst` writes into, if it only does that.
pub fn filled_allocation(func: &Function, inst: Value) -> Option<Value> {
    Some(base(func, destination(func, inst)?)).filter(|&object| is_allocation(func, object))
}

/// `address` as another pointer plus a constant number of bytes.
pub fn split_offset(func: &Function, types: &Types, mut address: Value) -> (Value, i64) {
    let mut offset = 0i64;
    while let Some(total) =
        constant_step(func, types, address).and_then(|step| offset.checked_add(step))
    {
        (address, offset) = (func.arg(address, 0), total);
    }
    (address, offset)
}

/// How many bytes an instruction adds to its first operand, if that is a constant.
pub fn constant_step(func: &Function, types: &Types, address: Value) -> Option<i64> {
    let index = || func.constant(func.arg(address, 1)).map(|bits| bits as i64);
    match func.op(address) {
        Op::FieldAddr { ty, field } => Some(types.layout(ty).fields[field as usize].0 as i64),
        Op::ElemAddr(elem) => index()?.checked_mul(types.size(elem) as i64),
        Op::Offset => index(),
        _ => None,
    }
}

/// How many of an operation's first operands are addresses that it uses without passing them on,
/// except as the base of its own result.
pub fn addresses_used(op: Op) -> usize {
    match op {
        Op::Copy(_) | Op::Builtin(Builtin::CopyElems, _) => 2,
        Op::Load
        | Op::LoadStrided
        | Op::Store
        | Op::Clear(_)
        | Op::Builtin(Builtin::ClearElems, _)
        | Op::Check(ir::Check::Nil) => 1,
        Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::SliceAddr(_) | Op::Offset => 1,
        _ => 0,
    }
}
