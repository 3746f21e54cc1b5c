//! `==` on values whose type is known only from a descriptor.

use abi::{Any, Field, Kind, Type};

use crate::memory::{self, load};
use crate::scheduler::stack::with_room;
use crate::types::{read_interface, text};
use crate::{runtime_error, strings};

/// The fields that take part in comparing and hashing.
pub unsafe fn compared_fields(ty: &Type) -> impl Iterator<Item = &'static Field> {
    ty.fields.as_slice().iter().filter(|field| field.name.len != 1 || *field.name.data != b'_')
}

#[inline]
pub unsafe fn values(ty: &Type, a: *const u8, b: *const u8) -> bool {
    if ty.has(Type::PLAIN_MEMORY) {
        memory::equal(a, b, ty.size)
    } else if ty.kind == Kind::String {
        strings::equal(load(a, 0), load(b, 0))
    } else if ty.kind == Kind::Interface {
        interfaces(read_interface(ty, a), read_interface(ty, b))
    } else {
        structured(ty, a, b)
    }
}

#[inline(never)]
unsafe fn structured(ty: &Type, a: *const u8, b: *const u8) -> bool {
    let part = |ty: *const Type, offset: usize| values(&*ty, a.add(offset), b.add(offset));
    match ty.kind {
        Kind::Float32 => load::<f32>(a, 0) == load(b, 0),
        Kind::Float64 => load::<f64>(a, 0) == load(b, 0),
        Kind::Complex64 => load::<[f32; 2]>(a, 0) == load::<[f32; 2]>(b, 0),
        Kind::Complex128 => load::<[f64; 2]>(a, 0) == load::<[f64; 2]>(b, 0),
        Kind::Array => (0..ty.length).all(|index| part(ty.element, index * (*ty.element).size)),
        Kind::Struct => compared_fields(ty).all(|field| part(field.ty, field.offset)),
        _ => memory::equal(a, b, ty.size),
    }
}

#[inline(always)]
unsafe fn interfaces(a: Any, b: Any) -> bool {
    match a.ty.as_ref() {
        _ if a.ty != b.ty => false,
        None => true,
        Some(ty) if !ty.has(Type::COMPARABLE) => uncomparable(ty),
        Some(ty) if ty.has(Type::DIRECT) => a.data == b.data,
        Some(ty) if ty.size == 8 && ty.has(Type::PLAIN_MEMORY) => {
            load::<u64>(a.data, 0) == load(b.data, 0)
        }
        Some(ty) => boxes(ty, a.data, b.data),
    }
}

#[inline(never)]
unsafe fn boxes(ty: &Type, a: *const u8, b: *const u8) -> bool {
    if ty.has(Type::PLAIN_MEMORY) || ty.kind == Kind::String {
        return values(ty, a, b);
    }
    // Interfaces can nest without limit.
    with_room(|| structured(ty, a, b))
}

#[cold]
fn uncomparable(ty: &Type) -> ! {
    runtime_error!("comparing uncomparable type {}", text(ty.string))
}

pub unsafe extern "C" fn rt_any_equal(a: Any, b: Any) -> usize {
    interfaces(a, b).into()
}

pub unsafe extern "C" fn rt_equal(ty: &Type, a: *const u8, b: *const u8) -> usize {
    values(ty, a, b).into()
}
