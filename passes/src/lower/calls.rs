//! Closures, indirect calls, and the way back into a function whose deferred call recovered.

use std::mem::offset_of;

use ir::{Edge, FuncId, MachineOp, Op, Place, Routine, Ty, TypeId, Value, Values};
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

/// `rt_defer_enter` returns a second time after a recovery, when registers and spill slots hold
/// other things. So the addresses of the results wait in the frame, after the runtime's record.
pub fn defer_frame(out: &mut Emitter<'_, '_>, inst: Value, results: &[Value]) -> Value {
    let saved = |index: usize| size_of::<abi::DeferFrame>() + 8 * index;
    let frame = out.scratch(saved(results.len()));
    for (index, &address) in results.iter().enumerate() {
        out.store(frame, saved(index) as u64, address);
    }
    let recovered = out.call(Routine::DeferEnter, Ty::Bool, &[frame]);
    let (body, _) = out.join_before(inst, &[]);
    let recovery = out.create_block();
    out.mark_cold(recovery);
    out.branch(recovered, Edge::new(recovery, &[]), Edge::new(body, &[]));

    out.place = Place::End(recovery);
    let types = out.signature.results.clone();
    let values = types.into_iter().enumerate().map(|(index, ty)| {
        let address = out.load(Ty::Ptr, frame, saved(index) as u64);
        out.load(ty, address, 0)
    });
    let values: Values = values.collect();
    out.effect(Op::Return, &values);
    frame
}
