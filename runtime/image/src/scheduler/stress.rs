//! `PHISCOPE_STRESS=SEED` makes rare schedules common: goroutines are preempted at random
//! instructions, some preemptions collect garbage, and threads dawdle where they race.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::monitor;
use crate::hash::mix;
use crate::os::start::environment_variable;
use crate::{heap, sys};

/// Zero unless stress is on.
static STATE: AtomicU64 = AtomicU64::new(0);

pub fn configure() {
    if let Some(seed) = environment_variable("PHISCOPE_STRESS") {
        STATE.store(seed.parse::<u64>().unwrap_or(0) << 1 | 1, Relaxed);
        monitor::start();
    }
}

#[inline(always)]
pub fn is_on() -> bool {
    STATE.load(Relaxed) != 0
}

#[inline(always)]
fn below(limit: u64) -> Option<u64> {
    // An even step keeps the state odd.
    let state = is_on().then(|| STATE.fetch_add(0x9e37_79b9_7f4a_7c16, Relaxed))?;
    Some(mix(state, 0xd1b5_4a32_d192_ed03) % limit)
}

/// How long the monitor sleeps between preemptions.
pub fn sleep() -> Option<i64> {
    below(300_000).map(|nanoseconds| nanoseconds as i64)
}

#[inline(always)]
pub fn jitter() {
    if below(16) == Some(0) {
        sys::yield_core();
    }
}

pub fn maybe_collect() {
    // Spacing them out in a large heap keeps the total cost linear.
    if is_on() && below(8 + (heap::collect::marking_work() >> 16) as u64) == Some(0) {
        heap::collect::collect(0);
    }
}
