//! What a value is known to be, from how it was put together.

use ir::{FuncId, Function, Op, Types, Value, part};

/// How many wrappings are looked through.
const MAX_DEPTH: u32 = 32;

/// The value that `value` is a mere copy of: a part that was packed, captured or boxed.
pub fn source(func: &Function, value: Value) -> Value {
    source_within(func, value, &mut { MAX_DEPTH })
}

fn source_within(func: &Function, value: Value, fuel: &mut u32) -> Value {
    if *fuel == 0 || !matches!(func.op(value), Op::Extract(_) | Op::Capture { .. } | Op::Unbox) {
        return value;
    }
    *fuel -= 1;
    let whole = source_within(func, func.arg(value, 0), fuel);
    let index = match (func.op(value), func.op(whole)) {
        (Op::Extract(index), Op::Pack) => index,
        (Op::Capture { layout, index }, Op::Closure { layout: made, .. }) if layout == made => {
            index
        }
        (Op::Unbox, Op::Box(_)) if func.ty(func.arg(whole, 0)) == func.ty(value) => 0,
        _ => return value,
    };
    source_within(func, func.arg(whole, index as usize), fuel)
}

/// The function that a call goes to, if that is certain.
pub fn callee(func: &Function, types: &Types, call: Value) -> Option<FuncId> {
    let target = || source(func, func.arg(call, 0));
    match func.op(call) {
        Op::Call(callee) => Some(callee),
        Op::CallClosure => match func.op(target()) {
            Op::Closure { func: callee, .. } => Some(callee),
            _ => None,
        },
        Op::CallMethod { interface, method } if func.op(target()) == Op::Pack => {
            let word = source(func, func.arg(target(), part::TYPE_WORD as usize));
            let Op::TypeWord { concrete, .. } = func.op(word) else { return None };
            types
                .implementation(concrete, &types.interface_methods(interface)[method as usize])?
                .code
        }
        _ => None,
    }
}
