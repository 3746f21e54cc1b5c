//! The inner loops of package `math/big`, which need the carry flag that the IR lacks.
//!
//! Each takes `count` words at each pointer, least first, and returns the last carry. The result
//! may be written over an operand, so they cannot take slices.

/// Words in a row between two tests of the counter, which would overwrite the carry flag.
const RUN: usize = 8;

#[inline(always)]
fn carry_through<C>(count: usize, mut carry: C, mut step: impl FnMut(usize, C) -> C) -> C {
    let whole = count - count % RUN;
    for first in (0..whole).step_by(RUN) {
        carry = (0..RUN).fold(carry, |carry, offset| step(first + offset, carry));
    }
    (whole..count).fold(carry, |carry, index| step(index, carry))
}

pub unsafe extern "C" fn rt_add_words(
    z: *mut u64,
    x: *const u64,
    y: *const u64,
    count: usize,
) -> u64 {
    let step =
        |i, carry| core::arch::x86_64::_addcarry_u64(carry, *x.add(i), *y.add(i), &mut *z.add(i));
    carry_through(count, 0, step).into()
}

pub unsafe extern "C" fn rt_subtract_words(
    z: *mut u64,
    x: *const u64,
    y: *const u64,
    count: usize,
) -> u64 {
    let step = |i, borrow| {
        core::arch::x86_64::_subborrow_u64(borrow, *x.add(i), *y.add(i), &mut *z.add(i))
    };
    carry_through(count, 0, step).into()
}

/// `z = x + y*m + carry`, where a null `x` is zero.
pub unsafe extern "C" fn rt_multiply_words(
    z: *mut u64,
    x: *const u64,
    y: *const u64,
    count: usize,
    m: u64,
    carry: u64,
) -> u64 {
    let step = |i, addend, carry| {
        let (low, high) = (*y.add(i)).carrying_mul(m, addend);
        let overflows;
        (*z.add(i), overflows) = low.overflowing_add(carry);
        high + u64::from(overflows)
    };
    if x.is_null() {
        carry_through(count, carry, |i, carry| step(i, 0, carry))
    } else {
        carry_through(count, carry, |i, carry| step(i, *x.add(i), carry))
    }
}
