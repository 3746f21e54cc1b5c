//! The thread that sees to it that no goroutine holds up the others.
//!
//! It starts with the second goroutine, holds no processor, and sleeps while all are idle.

use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::processor::{self, IN_KERNEL, RESTING, RUNNING};
use super::{Processor, idle, poller, preempt, stress, thread, timer};
use crate::lock::{Bell, Lock};
use crate::os::clock::monotonic;

// In nanoseconds.
const SHORTEST_SLEEP: i64 = 20_000;
const LONGEST_SLEEP: i64 = 4_000_000;
const TIME_SLICE: i64 = 10_000_000;

static STARTED: AtomicBool = AtomicBool::new(false);
static DORMANT: AtomicBool = AtomicBool::new(false);
static BELL: Bell = Bell::new();
/// The arguments of calls of [`thread::start_worker`] that it is to make.
static WANTED_WORKERS: Lock<Vec<(usize, bool)>> = Lock::new(Vec::new());

#[inline]
pub fn start() {
    if !STARTED.load(Relaxed) && !STARTED.swap(true, SeqCst) {
        idle::use_all_cores();
        thread::start(run);
    }
}

/// Call when a processor is no longer idle.
pub fn rouse() {
    if DORMANT.load(SeqCst) {
        BELL.ring();
    }
}

pub fn ask_for_worker(processor: usize, is_searching: bool) {
    WANTED_WORKERS.lock().push((processor, is_searching));
    start();
    BELL.ring();
}

/// One of a processor's counts, and since when it has had that value.
#[derive(Clone, Copy, Default)]
struct Sighting(u32, i64);

impl Sighting {
    /// For how long the count has stood still.
    fn age(&mut self, count: u32, now: i64) -> i64 {
        if self.0 != count || self.1 == 0 {
            *self = Self(count, now);
        }
        now - self.1
    }
}

fn run() -> ! {
    let (mut sightings, mut sleep) = (Vec::new(), SHORTEST_SLEEP);
    loop {
        while let Some((processor, is_searching)) = { WANTED_WORKERS.lock().pop() } {
            thread::start_worker(processor, is_searching);
        }
        BELL.wait_at_most(stress::sleep().unwrap_or(sleep));
        let (now, mut is_urgent) = (monotonic(), false);
        // When every processor is busy, nothing else looks at files and timers.
        idle::share(poller::ready_if_unattended());
        if idle::has_shared_work() || timer::is_due() {
            idle::wake_one();
        }
        for processor in processor::all() {
            sightings.resize(sightings.len().max(processor.id + 1), [Sighting::default(); 2]);
            is_urgent |= inspect(processor, &mut sightings[processor.id], now);
        }
        if sleep == LONGEST_SLEEP && !idle::is_any_busy() {
            DORMANT.store(true, SeqCst);
            if !idle::is_any_busy() {
                BELL.wait();
            }
            DORMANT.store(false, SeqCst);
        }
        sleep = if is_urgent { SHORTEST_SLEEP } else { (2 * sleep).min(LONGEST_SLEEP) };
    }
}

/// Returns whether the processor should be looked at again soon.
fn inspect(processor: &Processor, [slice, call]: &mut [Sighting; 2], now: i64) -> bool {
    let slice_age = slice.age(processor.slices.load(Relaxed), now);
    let call_age = call.age(processor.kernel_calls.load(Relaxed), now);
    let has_work = !processor.queue.is_empty() || idle::has_shared_work() || timer::is_due();
    let is_needed = has_work && !idle::has_spare_hands();
    match processor.state.load(SeqCst) {
        IN_KERNEL if call_age > TIME_SLICE || call_age > 0 && is_needed => {
            let taken = processor.state.compare_exchange(IN_KERNEL, RESTING, SeqCst, SeqCst);
            taken.inspect(|_| idle::strand(processor)).is_ok()
        }
        // A goroutine that makes short calls all the time must yield too.
        state @ (RUNNING | IN_KERNEL)
            if slice_age > TIME_SLICE && is_needed || processor.is_retired() || stress::is_on() =>
        {
            processor.preempt.store(true, Relaxed);
            if state == RUNNING {
                preempt::interrupt(processor);
            }
            true
        }
        _ => false,
    }
}
