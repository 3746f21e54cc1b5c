//! Stopping every processor, for the collector and for whatever else must see all at rest.
//!
//! The stopper raises a flag, and then waits until it has seen each processor not running. A thread
//! marks its processor as running, and then looks at the flag. So one of the two sees the other.

use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};

use super::processor::{RESTING, RUNNING};
use super::thread::current_thread;
use super::{on_system_stack, preempt, processor, stress};
use crate::lock::Backoff;
use crate::os::clock::monotonic;
use crate::{heap, sys};

/// Most goroutines soon allocate or wait, and so stop by themselves. The others are interrupted
/// after this many nanoseconds, and again after as many.
const GRACE: i64 = 20_000;
/// Most stops are so short that spinning through them is cheaper than being woken.
const SPIN: i64 = 100_000;

static STOPPING: AtomicBool = AtomicBool::new(false);
/// Counts the events that paused threads wait for: the end of a stop, and a call for help.
static NEWS: AtomicU32 = AtomicU32::new(0);
static PAUSED: AtomicU32 = AtomicU32::new(0);
static ASLEEP: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub fn is_stopping() -> bool {
    STOPPING.load(SeqCst)
}

/// Runs `work` while every goroutine is suspended, the current one too.
pub fn stop(work: impl FnOnce()) {
    stop_if(|| true, work);
}

/// `is_needed` is asked again after another thread's stop, which may have done the work.
#[inline(always)]
pub fn stop_if(is_needed: impl Fn() -> bool, work: impl FnOnce()) {
    on_system_stack(|| {
        loop {
            // Those who paused for the last stop get to run before the next.
            Backoff::until(|| is_stopping() || PAUSED.load(SeqCst) == 0);
            if !is_needed() {
                return;
            } else if !STOPPING.swap(true, SeqCst) {
                break;
            }
            pause_if_stopping();
        }
        wait_for_others(i64::MAX);
        work();
        STOPPING.store(false, SeqCst);
        announce();
    });
}

/// Stops the world for good, from any thread and in any state. Returns whether all did stop.
pub fn freeze() -> bool {
    const PATIENCE: i64 = 500_000_000;
    let deadline = monotonic() + PATIENCE;
    Backoff::until(|| !STOPPING.swap(true, SeqCst) || monotonic() > deadline);
    wait_for_others(deadline)
}

fn wait_for_others(deadline: i64) -> bool {
    let own = current_thread().processor.get().map(|own| own.id);
    let others = processor::all().filter(|other| Some(other.id) != own);
    let running = others.filter(|other| other.state.load(SeqCst) == RUNNING);
    let (mut backoff, mut next_signal) = (Backoff::default(), None);
    while running.clone().next().is_some() {
        let now = monotonic();
        if now > deadline {
            return false;
        } else if now > *next_signal.get_or_insert(now + GRACE) {
            running.clone().for_each(preempt::interrupt);
            next_signal = None;
        }
        backoff.wait();
    }
    true
}

pub fn is_any_paused() -> bool {
    PAUSED.load(Relaxed) != 0
}

/// Tells the paused threads that something has changed.
pub fn announce() {
    NEWS.fetch_add(1, SeqCst);
    if ASLEEP.load(SeqCst) != 0 {
        sys::wake_all(&NEWS);
    }
}

/// The thread holds a processor, and its goroutine, if it has one, is suspended.
#[inline]
pub fn pause_if_stopping() {
    while is_stopping() {
        pause();
    }
}

#[cold]
fn pause() {
    PAUSED.fetch_add(1, SeqCst);
    processor().state.store(RESTING, Release);
    loop {
        let seen = NEWS.load(SeqCst);
        heap::help_to_mark();
        if !is_stopping() {
            break;
        }
        let patience = monotonic() + SPIN;
        while NEWS.load(Relaxed) == seen && monotonic() < patience {
            core::hint::spin_loop();
        }
        if NEWS.load(Relaxed) == seen {
            ASLEEP.fetch_add(1, SeqCst);
            sys::wait_while(&NEWS, seen, None);
            ASLEEP.fetch_sub(1, SeqCst);
        }
    }
    stress::jitter();
    processor().state.store(RUNNING, SeqCst);
    PAUSED.fetch_sub(1, SeqCst);
}

/// Keeps the processor, but does not hold up a stop while it waits.
pub fn rest_while(wait: impl FnOnce()) {
    processor().state.store(RESTING, Release);
    wait();
    processor().state.store(RUNNING, SeqCst);
    pause_if_stopping();
}
