//! Interface values: a type word, and a data word that is a pointer or points at a box.
//!
//! The type word is a descriptor in an empty interface. In any other it is an itab, which holds
//! the descriptor and then the code of each method.

use std::mem::offset_of;

use ir::{Basic, Cmp, Edge, MachineOp, Op, Place, Routine, RuntimeData, Ty, TypeId, Value, part};
use runtime::abi;

use super::emitter::{Emitter, Verdict};
use super::expand::Frequency;
use super::memory;

pub fn boxed(out: &mut Emitter<'_, '_>, inst: Value, ty: TypeId, frequency: Frequency) -> Value {
    let value = out.arg(inst, 0);
    match (out.op(value), out.ty(value)) {
        (Op::String(text), _) => out.address(MachineOp::BoxedString(text)),
        (Op::Const(bits), _) => {
            out.address(MachineOp::BoxedWord { low: bits as u32, high: (bits >> 32) as u32 })
        }
        (_, Ty::Bool | Ty::BYTE) => small_integer(out, value),
        (_, Ty::Int(_) | Ty::Str) if frequency != Frequency::InLoop => {
            // A small number has its box already. So has the empty string, which is all zeros.
            let (join, boxes) = out.join_before(inst, &[Ty::Ptr]);
            let (measure, limit, ready) = if out.ty(value) == Ty::Str {
                (out.part(value, part::LEN), 1, out.address(MachineOp::Data(RuntimeData::Zeros)))
            } else {
                let low = out.convert(value, Ty::BYTE);
                (value, 256, small_integer(out, low))
            };
            let (measure, limit) = (out.convert(measure, Ty::UINT), out.int(Ty::UINT, limit));
            let is_small = out.compare(Cmp::Lt, measure, limit);
            out.exit_if(is_small, Edge::new(join, &[ready]));
            let object = memory::allocate(out, inst, ty, 1, false);
            out.store(object, 0, value);
            out.jump(join, &[object]);
            out.place = Place::Before(inst);
            boxes[0]
        }
        _ => {
            // Outside loops most boxes are the operands of printing, which is slow anyway.
            let object = memory::allocate(out, inst, ty, 1, frequency == Frequency::InLoop);
            out.store(object, 0, value);
            object
        }
    }
}

fn small_integer(out: &mut Emitter<'_, '_>, byte: Value) -> Value {
    let words = out.address(MachineOp::Data(RuntimeData::SmallIntegers));
    let index = out.convert(byte, Ty::INT);
    memory::element(out, Basic::Uintptr.id(), words, index)
}

pub fn has_type(
    out: &mut Emitter<'_, '_>,
    value: Value,
    concrete: TypeId,
    interface: TypeId,
) -> Value {
    // There is one itab for each dynamic type, so the type word tells it.
    let actual = out.part(value, part::TYPE_WORD);
    let wanted = out.emit(Op::TypeWord { concrete, interface }, Ty::Ptr, &[]);
    out.compare(Cmp::Eq, actual, wanted)
}

pub fn tag(out: &mut Emitter<'_, '_>, value: Value, interface: TypeId) -> Value {
    let descriptor = dynamic_type(out, value, interface);
    let tag = out.load_or_zero(Ty::BYTE, descriptor, offset_of!(abi::Type, tag) as u64);
    out.convert(tag, Ty::UINT)
}

pub fn change(out: &mut Emitter<'_, '_>, value: Value, from: TypeId, to: TypeId) -> Value {
    if out.types.interface_methods(from) == out.types.interface_methods(to) {
        return value;
    }
    let mut word = dynamic_type(out, value, from);
    let mut data = out.part(value, part::DATA_WORD);
    if !out.types.interface_methods(to).is_empty() {
        let interface = out.emit(Op::Descriptor(to), Ty::Ptr, &[]);
        word = out.call(Routine::FindItab, Ty::Ptr, &[interface, word]);
        let failed = out.compare_with_zero(Cmp::Eq, word);
        data = out.select(failed, word, data);
    }
    out.emit(Op::Pack, Ty::Iface, &[word, data])
}

pub fn equality(out: &mut Emitter<'_, '_>, inst: Value, interface: TypeId, uses: u32) {
    let [a, b] = out.operands(inst);
    let verdict = Verdict::replacing(out, inst, false, uses);
    let (a_word, b_word) = (out.part(a, part::TYPE_WORD), out.part(b, part::TYPE_WORD));
    let types_differ = out.compare(Cmp::Ne, a_word, b_word);
    out.exit_if(types_differ, verdict.different.clone());
    let ty = dynamic_type(out, a, interface);
    let (a_data, b_data) = (out.part(a, part::DATA_WORD), out.part(b, part::DATA_WORD));
    let is_equal = out.call(Routine::AnyEqual, Ty::Bool, &[ty, a_data, ty, b_data]);
    verdict.decide(out, is_equal);
}

pub fn fail_assertion(
    out: &mut Emitter<'_, '_>,
    interface: TypeId,
    value: Value,
    wanted: Value,
) -> Value {
    let declared = out.emit(Op::Descriptor(interface), Ty::Ptr, &[]);
    let actual = dynamic_type(out, value, interface);
    out.call(Routine::PanicAssert, Ty::Void, &[declared, actual, wanted])
}

/// The descriptor of the dynamic type, or nil.
fn dynamic_type(out: &mut Emitter<'_, '_>, value: Value, interface: TypeId) -> Value {
    let word = out.part(value, part::TYPE_WORD);
    match out.op(word) {
        Op::TypeWord { concrete, .. } => out.emit(Op::Descriptor(concrete), Ty::Ptr, &[]),
        _ if out.types.interface_methods(interface).is_empty() => word,
        _ => out.load_or_zero(Ty::Ptr, word, offset_of!(abi::Itab, ty) as u64),
    }
}
