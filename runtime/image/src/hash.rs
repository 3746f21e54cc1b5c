//! Hashing. Values that are `==` hash alike.
//!
//! The one primitive is a folded multiplication: the two halves of a 128-bit product, combined.

use abi::{Any, Kind, Str, Type};

use crate::equal::compared_fields;
use crate::memory::load;
use crate::os::random;
use crate::runtime_error;
use crate::scheduler::stack::with_room;
use crate::types::{read_interface, text, value_address};

/// Digits of pi, made odd.
const ODD: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7345, 0xa409_3822_299f_31d1];

#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// One round leaves keys with a regular stride clustered, so this takes two.
#[inline(always)]
pub fn word(value: u64, seed: u64) -> u64 {
    mix(mix(value ^ seed, ODD[2]), ODD[1])
}

#[inline(always)]
pub unsafe fn bytes(data: *const u8, len: usize, seed: u64) -> u64 {
    let byte = |index: usize| u64::from(*data.add(index));
    let (first, last) = match len {
        0 => (0, 0),
        1..4 => (byte(0) | byte(len / 2) << 8, byte(len - 1)),
        4..8 => (load::<u32>(data, 0).into(), load::<u32>(data, len - 4).into()),
        8..=16 => (load(data, 0), load(data, len - 8)),
        _ => long_bytes(data, len, seed),
    };
    mix(pair(first, last, seed) ^ len as u64, ODD[1])
}

#[inline(always)]
fn pair(a: u64, b: u64, seed: u64) -> u64 {
    mix(a ^ seed, b ^ seed.rotate_left(29) ^ ODD[0])
}

/// Two independent lanes, 16 bytes each. The last round overlaps the one before.
#[inline(never)]
unsafe fn long_bytes(data: *const u8, len: usize, seed: u64) -> (u64, u64) {
    let absorb = |lane: u64, offset: usize| {
        pair(load(data, offset), load::<u64>(data, offset + 8) ^ lane, seed)
    };
    let (mut left, mut right, mut offset) = (0, ODD[2], 0);
    while offset + 32 < len {
        (left, right) = (absorb(left, offset), absorb(right, offset + 16));
        offset += 32;
    }
    (absorb(left, len.saturating_sub(32)), absorb(right, len - 16))
}

/// Both zeros are equal. No NaN equals another, so scattering them keeps probes short.
fn float(value: f64, seed: u64) -> u64 {
    word(if value.is_nan() { random::next() } else { (value + 0.0).to_bits() }, seed)
}

pub unsafe fn value(ty: &Type, data: *const u8, seed: u64) -> u64 {
    if ty.kind != Kind::Interface {
        return flat(ty, data, seed).unwrap_or_else(|| structured(ty, data, seed));
    }
    let held = read_interface(ty, data);
    let seed = seed ^ (held.ty as u64).wrapping_mul(ODD[0]);
    match held.ty.as_ref() {
        None => seed,
        Some(ty) if ty.has(Type::DIRECT) && ty.has(Type::PLAIN_MEMORY) => {
            word(held.data as u64, seed)
        }
        Some(ty) if ty.size == 8 && ty.has(Type::PLAIN_MEMORY) => word(load(held.data, 0), seed),
        Some(_) => held_value(held, seed),
    }
}

#[inline(never)]
unsafe fn held_value(held: Any, seed: u64) -> u64 {
    let (ty, data) = (&*held.ty, value_address(&held));
    // Interfaces can nest without limit.
    flat(ty, data, seed).unwrap_or_else(|| with_room(|| structured(ty, data, seed)))
}

/// The hash of a value that is one run of bytes.
#[inline(always)]
unsafe fn flat(ty: &Type, data: *const u8, seed: u64) -> Option<u64> {
    let run = match ty.kind {
        Kind::String => load(data, 0),
        _ if ty.has(Type::PLAIN_MEMORY) => Str { data, len: ty.size },
        _ => return None,
    };
    Some(bytes(run.data, run.len, seed))
}

#[inline(never)]
unsafe fn structured(ty: &Type, data: *const u8, seed: u64) -> u64 {
    let single = |offset: usize| f64::from(load::<f32>(data, offset));
    match ty.kind {
        _ if !ty.has(Type::COMPARABLE) => {
            runtime_error!("hash of unhashable type {}", text(ty.string))
        }
        Kind::Float32 => float(single(0), seed),
        Kind::Float64 => float(load(data, 0), seed),
        Kind::Complex64 => float(single(4), float(single(0), seed)),
        Kind::Complex128 => float(load(data, 8), float(load(data, 0), seed)),
        Kind::Array => {
            let element = &*ty.element;
            (0..ty.length).fold(seed, |seed, at| value(element, data.add(at * element.size), seed))
        }
        Kind::Struct => compared_fields(ty)
            .fold(seed, |seed, field| value(&*field.ty, data.add(field.offset), seed)),
        _ => bytes(data, ty.size, seed),
    }
}

/// The first type inside the value that has no hash.
pub unsafe fn find_unhashable(ty: &'static Type, data: *const u8) -> Option<&'static Type> {
    match ty.kind {
        _ if !ty.has(Type::COMPARABLE) => Some(ty),
        _ if ty.has(Type::PLAIN_MEMORY) => None,
        Kind::Interface => {
            let held = read_interface(ty, data);
            with_room(|| find_unhashable(held.ty.as_ref()?, value_address(&held)))
        }
        Kind::Array => (0..ty.length)
            .find_map(|index| find_unhashable(&*ty.element, data.add(index * (*ty.element).size))),
        Kind::Struct => compared_fields(ty)
            .find_map(|field| find_unhashable(&*field.ty, data.add(field.offset))),
        _ => None,
    }
}

pub unsafe extern "C" fn rt_hash(ty: &Type, data: *const u8, seed: u64) -> u64 {
    value(ty, data, seed)
}

pub unsafe extern "C" fn rt_hash_bytes(data: *const u8, len: usize, seed: u64) -> u64 {
    bytes(data, len, seed)
}
