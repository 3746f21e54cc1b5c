//! Which x86-64 level the processor has.

use core::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};
use core::cell::Cell;

use crate::global::Global;
use crate::{report, sys};

/// Read by the memory routines.
pub static HAS_AVX2: Global<Cell<bool>> = Global(Cell::new(false));

pub fn require_level(needed: usize) {
    let level = level();
    HAS_AVX2.set(level >= 3);
    if level < needed {
        report!(
            "This program needs an x86-64-v{needed} processor, and this one is x86-64-v{level}.\n\
             Build it again with GOAMD64=v{level}.\n"
        );
        sys::exit(1);
    }
}

fn has(register: u32, bits: &[u32]) -> bool {
    bits.iter().all(|bit| register & (1 << bit) != 0)
}

/// The levels are those of the x86-64 psABI. A virtual machine makes each `cpuid` slow, so this
/// asks only about what compilers use.
fn level() -> usize {
    let basic = __cpuid(1).ecx;
    // SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT.
    if !has(basic, &[0, 9, 13, 19, 20, 23]) {
        return 1;
    }
    // FMA, MOVBE, OSXSAVE, AVX, F16C. Whatever has these has leaf 7.
    if !has(basic, &[12, 22, 27, 28, 29]) {
        return 2;
    }
    // SAFETY: OSXSAVE is set.
    let saved_state = unsafe { _xgetbv(0) } as u32;
    let extended = __cpuid_count(7, 0).ebx;
    // BMI1, AVX2, BMI2. Whatever has these has LZCNT.
    if !has(saved_state, &[1, 2]) || !has(extended, &[3, 5, 8]) {
        return 2;
    }
    // AVX-512 F, DQ, CD, BW, VL.
    if has(saved_state, &[5, 6, 7]) && has(extended, &[16, 17, 28, 30, 31]) { 4 } else { 3 }
}
