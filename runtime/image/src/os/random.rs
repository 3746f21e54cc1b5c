//! Fast random numbers, for hash seeds, map iteration and `select`. Not for secrets.

use core::cell::Cell;

use super::start::auxiliary_value;
use crate::global::Global;
use crate::hash::mix;

static STATE: Global<Cell<u64>> = Global(Cell::new(0));

pub fn seed() {
    const AT_RANDOM: usize = 25;
    if let Some(bytes) = auxiliary_value(AT_RANDOM) {
        // SAFETY: the kernel put 16 random bytes there.
        STATE.set(unsafe { (bytes as *const u64).read_unaligned() });
    }
}

pub extern "C" fn next() -> u64 {
    let state = STATE.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
    STATE.set(state);
    mix(state, state ^ 0xd1b5_4a32_d192_ed03)
}

pub fn below(limit: usize) -> usize {
    ((u128::from(next()) * limit as u128) >> 64) as usize
}
