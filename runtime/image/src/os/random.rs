//! Fast random numbers, for hash seeds, map iteration and `select`. Not for secrets.

use super::start::auxiliary_value;
use crate::hash::mix;
use crate::scheduler::processor;

/// The first state of a processor's generator.
pub fn seed(processor: usize) -> u64 {
    const AT_RANDOM: usize = 25;
    // SAFETY: the kernel put 16 random bytes there.
    let bytes =
        auxiliary_value(AT_RANDOM).map_or(1, |at| unsafe { (at as *const u64).read_unaligned() });
    mix(bytes ^ processor as u64, 0xd1b5_4a32_d192_ed03)
}

pub extern "C" fn next() -> u64 {
    let state = processor().random.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
    processor().random.set(state);
    mix(state, state ^ 0xd1b5_4a32_d192_ed03)
}

pub fn below(limit: usize) -> usize {
    ((u128::from(next()) * limit as u128) >> 64) as usize
}
