//! Addresses, allocation, and the copying, clearing and comparing of memory.

use std::mem::offset_of;

use ir::{
    BinOp, Cmp, Edge, IntTy, Lane, MachineOp, Op, Place, Routine, RuntimeData, Ty, TypeId, Value,
    Values,
};
use runtime::abi;

use super::emitter::Emitter;
use super::expand::Frequency;

/// Above these sizes in bytes, a call is as quick as inline code.
const INLINE_COPY: u64 = 128;
const INLINE_CLEAR: u64 = 256;
const INLINE_EQUAL: u64 = 32;
/// Each size of array that is allocated inline fills pages of its own, so few are.
const INLINE_ARRAY: u64 = 128;

pub fn element(out: &mut Emitter<'_, '_>, elem: TypeId, base: Value, index: Value) -> Value {
    let bytes = size_of_elements(out, elem, index);
    if out.constant(bytes) == Some(0) {
        base
    } else {
        out.emit(Op::Offset, Ty::Ptr, &[base, bytes])
    }
}

pub fn reslice(
    out: &mut Emitter<'_, '_>,
    elem: TypeId,
    base: Value,
    index: Value,
    left: Value,
) -> Value {
    if out.constant(index) == Some(0) || out.constant(left).is_some_and(|left| left > 0) {
        return element(out, elem, base, index);
    }
    let bytes = size_of_elements(out, elem, index);
    let bytes = out.convert(bytes, Ty::INT);
    // All ones if any capacity is left, and otherwise zero.
    let negated = out.emit(Op::Unary(ir::UnOp::Neg), Ty::INT, &[left]);
    let mask = out.with_constant(BinOp::Shr, negated, 63);
    let bytes = out.binary(BinOp::And, mask, bytes);
    out.emit(Op::Offset, Ty::Ptr, &[base, bytes])
}

/// `count` times the size of `elem`, in the shifts and additions that x86 addresses can hold.
fn size_of_elements(out: &mut Emitter<'_, '_>, elem: TypeId, count: Value) -> Value {
    let size = out.types.size(elem);
    if let Some(count) = out.constant(count).or((size == 0).then_some(0)) {
        return out.word(count.wrapping_mul(size));
    }
    let shift = u64::from(size.trailing_zeros());
    let odd_multiple = match size >> shift {
        1 => count,
        odd @ (3 | 5 | 9) => {
            let scaled = out.with_constant(BinOp::Shl, count, (odd - 1).ilog2().into());
            out.binary(BinOp::Add, count, scaled)
        }
        _ => return out.with_constant(BinOp::Mul, count, size),
    };
    if shift == 0 { odd_multiple } else { out.with_constant(BinOp::Shl, odd_multiple, shift) }
}

/// Allocates `count` elements just before `inst`, and leaves the cursor there.
pub fn allocate(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    ty: TypeId,
    count: u32,
    inline: bool,
) -> Value {
    let size = out.types.size(ty).saturating_mul(count.into()) as usize;
    if size == 0 {
        return out.address(MachineOp::Data(RuntimeData::Zeros));
    }
    let shape = out.address(MachineOp::Shape { ty, count });
    if !inline || size > abi::MAX_INLINE_ALLOCATION {
        return out.call(Routine::New, Ty::Ptr, &[shape]);
    }
    let (join, allocated) = out.join_before(inst, &[Ty::Ptr]);
    let cursor = out.load(Ty::UINT, shape, offset_of!(abi::Shape, cursor) as u64);
    let slot = out.word(abi::slot_size(size) as u64);
    let object = out.emit(Op::Machine(MachineOp::Bump), Ty::Ptr, &[cursor, slot]);
    let limit = out.emit(Op::Machine(MachineOp::SecondResult), Ty::Ptr, &[object]);
    // A run of free memory holds whole slots, so one that starts in it fits.
    let [start, end] = [object, limit].map(|address| out.convert(address, Ty::UINT));
    let fits = out.compare(Cmp::Lt, start, end);
    out.exit_if(fits, Edge::new(join, &[object]));
    out.slow_path(Routine::ColdNew, &[shape], join);
    out.place = Place::Before(inst);
    allocated[0]
}

pub fn allocate_array(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    elem: TypeId,
    frequency: Frequency,
) -> Value {
    let count = out.arg(inst, 0);
    let small = |count: &u64| count.saturating_mul(out.types.size(elem).max(1)) <= INLINE_ARRAY;
    if let Some(count) =
        out.constant(count).filter(small).filter(|_| frequency == Frequency::InLoop)
    {
        return allocate(out, inst, elem, count as u32, true);
    }
    let shape = out.address(MachineOp::Shape { ty: elem, count: 1 });
    out.call(Routine::MakeSlice, Ty::Ptr, &[shape, count, count])
}

pub fn append(out: &mut Emitter<'_, '_>, inst: Value, elem: TypeId) -> Value {
    let [slice, added] = out.operands(inst);
    let [data, len, cap] = out.parts(slice);
    let (join, grown) = out.join_before(inst, &[Ty::Ptr, Ty::INT]);
    let new_len = out.binary(BinOp::Add, len, added);
    // Unsigned, so that a length that overflows takes the slow path, which panics.
    let (wanted, room) = (out.convert(new_len, Ty::UINT), out.convert(cap, Ty::UINT));
    let fits = out.compare(Cmp::Le, wanted, room);
    out.exit_if(fits, Edge::new(join, &[data, cap]));
    let shape = out.address(MachineOp::Shape { ty: elem, count: 1 });
    out.slow_path(Routine::ColdGrow, &[shape, data, len, cap, added], join);
    out.place = Place::Before(inst);
    out.emit(Op::Pack, Ty::Slice, &[grown[0], new_len, grown[1]])
}

pub fn copy(out: &mut Emitter<'_, '_>, to: Value, from: Value, size: u64) {
    if size > INLINE_COPY {
        let size = out.word(size);
        out.call(Routine::Memmove, Ty::Void, &[to, from, size]);
        return;
    }
    // Every load comes before any store, because the two may overlap.
    let loaded: Values = chunks(size, 16).map(|(offset, ty)| out.load(ty, from, offset)).collect();
    chunks(size, 16).zip(loaded).for_each(|((offset, _), value)| out.store(to, offset, value));
}

pub fn copy_elements(
    out: &mut Emitter<'_, '_>,
    elem: TypeId,
    to: Value,
    from: Value,
    count: Value,
) {
    let size = size_of_elements(out, elem, count);
    match out.constant(size) {
        Some(size) => copy(out, to, from, size),
        None => _ = out.call(Routine::Memmove, Ty::Void, &[to, from, size]),
    }
}

pub fn clear(out: &mut Emitter<'_, '_>, address: Value, size: u64) {
    if size > INLINE_CLEAR {
        let size = out.word(size);
        out.call(Routine::Memclr, Ty::Void, &[address, size]);
        return;
    }
    for (offset, ty) in chunks(size, 16) {
        let zero = out.emit(Op::Const(0), ty, &[]);
        out.store(address, offset, zero);
    }
}

pub fn clear_elements(out: &mut Emitter<'_, '_>, elem: TypeId, address: Value, count: Value) {
    let size = size_of_elements(out, elem, count);
    match out.constant(size) {
        Some(size) => clear(out, address, size),
        None => _ = out.call(Routine::Memclr, Ty::Void, &[address, size]),
    }
}

pub fn equal(out: &mut Emitter<'_, '_>, ty: TypeId, a: Value, b: Value) -> Value {
    let size = out.types.size(ty);
    if !out.types.is_plain_memory(ty) {
        let descriptor = out.emit(Op::Descriptor(ty), Ty::Ptr, &[]);
        out.call(Routine::Equal, Ty::Bool, &[descriptor, a, b])
    } else if size > INLINE_EQUAL {
        let size = out.word(size);
        out.call(Routine::Memequal, Ty::Bool, &[a, b, size])
    } else {
        bytes_equal(out, a, size, |out, offset, ty| out.load(ty, b, offset))
    }
}

/// Whether the `size` bytes at `address` equal others, of which `expected` gives each chunk.
pub fn bytes_equal(
    out: &mut Emitter<'_, '_>,
    address: Value,
    size: u64,
    expected: impl Fn(&mut Emitter<'_, '_>, u64, Ty) -> Value,
) -> Value {
    let mut differences = None;
    for (offset, ty) in chunks(size, 8) {
        let (actual, expected) = (out.load(ty, address, offset), expected(out, offset, ty));
        if out.types.value_size(ty) == size {
            return out.compare(Cmp::Eq, actual, expected);
        }
        let bits = out.binary(BinOp::Xor, actual, expected);
        let bits = out.convert(bits, Ty::UINT);
        differences = Some(differences.map_or(bits, |others| out.binary(BinOp::Or, others, bits)));
    }
    match differences {
        Some(bits) => out.compare_with_zero(Cmp::Eq, bits),
        None => out.bool(true),
    }
}

/// Covers `size` bytes with accesses of at most `widest` bytes. The last may overlap the one
/// before it, so that 7 bytes take two accesses and not three.
fn chunks(size: u64, widest: u64) -> impl Iterator<Item = (u64, Ty)> {
    let mut covered = 0;
    std::iter::from_fn(move || {
        let left = size.checked_sub(covered).filter(|&left| left > 0)?;
        let width = left.next_power_of_two().min(widest).min(1 << size.ilog2());
        covered = size.min(covered + width);
        let ty = match width {
            1 => Ty::BYTE,
            2 => Ty::Int(IntTy::U16),
            4 => Ty::Int(IntTy::U32),
            8 => Ty::UINT,
            _ => Ty::Vector(Lane::Int(IntTy::U64), 2),
        };
        Some((covered - width, ty))
    })
}
