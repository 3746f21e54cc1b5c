//! Closures and indirect calls.

use std::mem::offset_of;

use ir::{FuncId, MachineOp, Op, Ty, TypeId, Value, Values};
use runtime::abi;

use super::emitter::Emitter;
use super::expand::Frequency;
use super::memory;

pub fn closure(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    func: FuncId,
    layout: TypeId,
    on_stack: bool,
    frequency: Frequency,
) -> Value {
    let captures: Values = out.args(inst).collect();
    if captures.is_empty() {
        return out.address(MachineOp::StaticClosure(func));
    }
    let object = if on_stack {
        out.emit(Op::Slot { ty: layout, count: 1, zeroed: false }, Ty::Ptr, &[])
    } else {
        memory::allocate(out, inst, layout, 1, frequency > Frequency::Rarely)
    };
    let code = out.address(MachineOp::Code(func));
    let fields = &out.types.layout(layout).fields;
    for (&(offset, _), value) in fields.iter().zip(std::iter::once(code).chain(captures)) {
        out.store(object, offset, value);
    }
    object
}

pub fn has_code(out: &mut Emitter<'_, '_>, closure: Value, func: FuncId) -> Value {
    let code = out.load(Ty::Ptr, closure, offset_of!(abi::Closure, code) as u64);
    let wanted = out.address(MachineOp::Code(func));
    out.compare(ir::Cmp::Eq, code, wanted)
}

pub fn through_closure(out: &mut Emitter<'_, '_>, ty: Ty, mut args: Values) -> Value {
    let code = out.load(Ty::Ptr, args[0], offset_of!(abi::Closure, code) as u64);
    args.insert(0, code);
    out.emit(Op::Machine(MachineOp::CallIndirect), ty, &args)
}

pub fn through_interface(
    out: &mut Emitter<'_, '_>,
    ty: Ty,
    method: u32,
    mut args: Values,
) -> Value {
    let [itab, receiver] = out.parts(args[0]);
    let code =
        out.load(Ty::Ptr, itab, offset_of!(abi::Itab, methods) as u64 + 8 * u64::from(method));
    args[0] = receiver;
    args.insert(0, code);
    out.emit(Op::Machine(MachineOp::CallIndirect), ty, &args)
}
