//! Timing some of a function's calls, for the timeline of a run.
//!
//! The frame of a timed function has one more word, its *stamp*: when the call began, or zero if this
//! call is not timed. The lowest bit says whether the function had compiled code then.

use crate::layout::{Code, Event, PAUSES, Timer, Timing};
use crate::{HEADER, host};

/// The first calls in each tier are all timed. Then the gaps double after each so many.
const DENSE: u32 = 24;
const PER_DOUBLING: u32 = 6;

pub unsafe fn ticks() -> u64 {
    core::arch::x86_64::_rdtsc()
}

/// The ticks that this goroutine has spent on reports. A few goroutines may share the count.
pub unsafe fn pause() -> *mut u64 {
    let hash = host::current_goroutine().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (&raw mut (*HEADER).pauses).cast::<u64>().add((hash >> 32) as usize % PAUSES)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn start_timing(code: *const Code, stamp: *mut u64) {
    let timer = (*code).timer as usize as *mut Timer;
    let doublings = ((*timer).count.saturating_sub(DENSE) / PER_DOUBLING).min(30);
    ((*timer).count, (*timer).countdown) = ((*timer).count + 1, (1 << doublings) - 1);
    let (is_compiled, paused) = ((*code).tier.entry != 0, *pause());
    *stamp = ticks().wrapping_sub(paused) & !1 | u64::from(is_compiled);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn stop_timing(code: *const Code, stamp: u64, ends_compiled: bool) {
    let now = ticks().wrapping_sub(*pause());
    let how = match (stamp & 1 != 0 && (*code).tier.entry != 0, ends_compiled) {
        _ if stamp <= (*HEADER).last_step => Timing::RECORDED,
        (true, true) => Timing::COMPILED,
        (false, true) => Timing::BOTH,
        (_, false) => Timing::INTERPRETED,
    };
    host::send(Event::TIMED, [code as u64, now.saturating_sub(stamp), how], &[]);
}
