//! Maps. The runtime does the work, with quicker entry points for the commonest keys.

use std::mem::offset_of;

use ir::{BinOp, IntTy, Op, Routine, Ty, TypeId, TypeKind, Value};
use runtime::abi;

use super::emitter::Emitter;
use super::expand::UseCounts;
use super::strings;

/// The entry points of one operation, by the kind of key.
#[derive(Clone, Copy)]
pub struct Access {
    any: Routine,
    bits32: Routine,
    bits64: Routine,
    string: Routine,
    keeps_key: bool,
}

pub const FIND: Access = Access {
    any: Routine::MapFind,
    bits32: Routine::MapFind32,
    bits64: Routine::MapFind64,
    string: Routine::MapFindString,
    keeps_key: false,
};

pub const INSERT: Access = Access {
    any: Routine::MapAssign,
    bits32: Routine::MapAssign32,
    bits64: Routine::MapAssign64,
    string: Routine::MapAssignString,
    keeps_key: true,
};

pub const DELETE: Access = Access {
    any: Routine::MapDelete,
    bits32: Routine::MapDelete32,
    bits64: Routine::MapDelete64,
    string: Routine::MapDeleteString,
    keeps_key: false,
};

pub fn make(out: &mut Emitter<'_, '_>, of: TypeId, hint: Value) -> Value {
    let descriptor = out.emit(Op::Descriptor(of), Ty::Ptr, &[]);
    out.call(Routine::MapMake, Ty::Ptr, &[descriptor, hint])
}

pub fn len(out: &mut Emitter<'_, '_>, map: Value) -> Value {
    out.load_or_zero(Ty::INT, map, abi::MAP_LEN_OFFSET as u64)
}

pub fn access(
    out: &mut Emitter<'_, '_>,
    inst: Value,
    of: TypeId,
    access: Access,
    uses: &mut UseCounts,
) -> Value {
    let ([map, key], ty, types) = (out.operands(inst), out.ty(inst), out.types);
    let &TypeKind::Map { key: key_type, value } = types.kind(of) else {
        unreachable!("a map operation carries a map type")
    };
    let (size, in_memory) = (types.size(key_type), types.value_ty(key_type).is_none());
    let has_fast_variants = types.size(value) <= abi::ZEROS_SIZE as u64;
    if has_fast_variants && out.ty(key) == Ty::Str {
        let [data, len] = if access.keeps_key {
            out.parts(key)
        } else {
            strings::only_read(out, inst, key, uses)
        };
        return out.call(access.string, ty, &[map, data, len]);
    }
    if has_fast_variants && matches!(size, 4 | 8) && types.is_plain_memory(key_type) {
        let (routine, bits) =
            if size == 4 { (access.bits32, IntTy::U32) } else { (access.bits64, IntTy::U64) };
        let key = if in_memory { out.load(Ty::Int(bits), key, 0) } else { as_word(out, key) };
        return out.call(routine, ty, &[map, key]);
    }
    let descriptor = out.emit(Op::Descriptor(of), Ty::Ptr, &[]);
    let mut address = key;
    if !in_memory {
        address = out.scratch(size as usize);
        out.store(address, 0, key);
    }
    out.call(access.any, ty, &[descriptor, map, address])
}

/// The bytes that a small value would have in memory, as one word.
fn as_word(out: &mut Emitter<'_, '_>, value: Value) -> Value {
    let ty = out.ty(value);
    if !ty.is_composite() {
        let unsigned = ty.as_int().map_or(value, |int| out.convert(value, Ty::Int(int.unsigned())));
        return out.convert(unsigned, Ty::UINT);
    }
    let mut word = out.int(Ty::UINT, 0);
    for (index, (offset, _)) in (0..).zip(out.types.parts(ty)) {
        let part = out.part(value, index);
        let mut bits = as_word(out, part);
        if offset > 0 {
            bits = out.with_constant(BinOp::Shl, bits, 8 * offset);
        }
        word = if index == 0 { bits } else { out.binary(BinOp::Or, word, bits) };
    }
    word
}

pub fn range(out: &mut Emitter<'_, '_>, map: Value) -> Value {
    let iterator = out.scratch(size_of::<abi::MapIterator>());
    out.call(Routine::MapIterate, Ty::Void, &[iterator, map]);
    iterator
}

pub fn next(out: &mut Emitter<'_, '_>, inst: Value) -> Value {
    let (iterator, ty) = (out.arg(inst, 0), out.ty(inst));
    let has_entry = out.call(Routine::MapNext, Ty::Bool, &[iterator]);
    let key = out.load(Ty::Ptr, iterator, offset_of!(abi::MapIterator, key) as u64);
    let value = out.load(Ty::Ptr, iterator, offset_of!(abi::MapIterator, value) as u64);
    let nil = out.nil();
    let key = out.select(has_entry, key, nil);
    out.emit(Op::Pack, ty, &[key, value])
}
