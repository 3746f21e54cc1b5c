//! Stealing goroutines from other processors.
//!
//! Goroutines that only pass messages run faster on one core than on two, where each message
//! would move cache lines. So a thief watches its victim first. From one that is held up by a long
//! computation it steals at once. From one that switches all the time it steals on trial, and if
//! the loot does not keep it busy, it waits longer before the next.

use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

use super::processor::RUNNING;
use super::thread::current_thread;
use super::{Goroutine, Processor, dispatch, idle, poller, processor, world};
use crate::os::clock::monotonic;
use crate::os::random;
use crate::sys;

// In nanoseconds.
/// How long a victim is watched.
const WATCH: i64 = 3_000;
/// How long a search lasts. Waking a thread again would cost about as much.
const PATIENCE: i64 = 25_000;
const NAP: i64 = 50_000;
/// A trial has paid if the thief was busy for this long.
const WORTHWHILE: i64 = 200_000;
const LONGEST_PENALTY: i64 = 4_000_000;

/// A victim that switches more often than this while it is watched is only passing messages.
const FEW_SWITCHES: u32 = 3;
const MOST_MISSES: u32 = 8;

#[derive(Default)]
pub struct Wariness {
    /// When the trial that is under way began, or zero.
    trial: Cell<i64>,
    penalty: Cell<i64>,
    no_trial_before: Cell<i64>,
    /// How many times in a row lingering has not paid, and how often it was skipped since.
    misses: Cell<u32>,
    skipped: Cell<u32>,
}

impl Wariness {
    fn judge_trial(&self, now: i64) {
        if let began @ 1.. = self.trial.take() {
            let doubled = (2 * self.penalty.get()).clamp(NAP, LONGEST_PENALTY);
            self.penalty.set(if now - began < WORTHWHILE { doubled } else { 0 });
            self.no_trial_before.set(now + self.penalty.get());
        }
    }
}

pub fn look_for_work() -> Option<&'static Goroutine> {
    linger().or_else(|| idle::start_searching().then(search)?)
}

/// An answer from a file often comes sooner than a sleeping thread could be woken for it. So this
/// waits a moment for one, but ever more seldom while that does not pay.
fn linger() -> Option<&'static Goroutine> {
    let (skipped, misses) = (&processor().wariness.skipped, &processor().wariness.misses);
    skipped.update(|count| count.saturating_add(1));
    if skipped.get() < 1 << misses.get() || !poller::has_waiters() || idle::limit() == 1 {
        return None;
    }
    if idle::is_another_working() || current_thread().is_searching.get() {
        return None;
    }
    let end = monotonic() + 2 * PATIENCE;
    let mut found = None;
    while found.is_none() && monotonic() < end && !processor().wants_attention() {
        // The kernel may have put the process that will answer on this very core.
        sys::yield_core();
        poller::poll_now();
        found = processor().pop();
    }
    skipped.set(0);
    misses.set(if found.is_some() { 0 } else { (misses.get() + 1).min(MOST_MISSES) });
    found
}

fn search() -> Option<&'static Goroutine> {
    let thief = processor();
    let victims = || processor::all().filter(|victim| victim.id != thief.id);
    let all_switches =
        || victims().fold(0, |sum: u32, it| sum.wrapping_add(it.switches.load(Relaxed)));
    let (began, mut last_round) = (monotonic(), all_switches());
    thief.wariness.judge_trial(began);
    while !thief.is_retired() {
        let before = all_switches();
        spin();
        let is_hectic = all_switches().wrapping_sub(before) > FEW_SWITCHES;
        let first = random::below(idle::limit());
        let mut order = victims().skip(first).chain(victims().take(first));
        if let Some(found) = order.find_map(|it| steal(thief, it)).or_else(dispatch::choose) {
            return Some(found);
        }
        if is_hectic || monotonic() - began > PATIENCE {
            if core::mem::replace(&mut last_round, all_switches()) == all_switches() {
                break;
            }
            // The others are still readying goroutines. While this one stays a searcher, they need
            // not wake it each time, and while it naps it leaves their caches alone.
            world::rest_while(|| sys::sleep(NAP));
        }
        world::pause_if_stopping();
    }
    dispatch::choose()
}

fn spin() {
    let end = monotonic() + WATCH;
    while monotonic() < end && !world::is_stopping() {
        core::hint::spin_loop();
    }
}

fn steal(thief: &Processor, victim: &Processor) -> Option<&'static Goroutine> {
    if victim.queue.is_empty() {
        return None;
    }
    let before = victim.switches.load(Relaxed);
    spin();
    let switches = victim.switches.load(Relaxed).wrapping_sub(before);
    let is_trial = switches > FEW_SWITCHES && victim.state.load(Relaxed) == RUNNING;
    if is_trial && monotonic() < thief.wariness.no_trial_before.get() {
        return None;
    }
    // The goroutine that is to run next is left to a victim that will soon get to it.
    thief.queue.extend(victim.queue.steal(switches == 0));
    let found = thief.pop()?;
    if is_trial {
        thief.wariness.trial.set(monotonic());
    }
    Some(found)
}
