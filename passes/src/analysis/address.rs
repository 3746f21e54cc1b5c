//! Which object an address points into.

use ir::{Builtin, Function, Op, Ty, Value, part};

/// How many steps of address arithmetic are followed.
const MAX_STEPS: usize = 16;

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
    std::iter::successors(Some(address), derived_from).take(MAX_STEPS).last().unwrap_or(address)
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
