//! Stealing goroutines from other processors.
//!
//! Goroutines that only pass messages run faster on one core than on two, where each message
//! would move cache lines. So a thief watches its victim first. From one that is held up by a long
//! computation it steals at once. From one that switches all the time it steals on trial, and if
//! the loot does not keep it busy, it waits longer before the next.

use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

use super::processor::RUNNING;
use super::{Goroutine, Processor, dispatch, idle, poller, processor, world};
use crate::os::clock::monotonic;
use crate::os::random;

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

#[derive(Default)]
pub struct Wariness {
    /// When the trial that is under way began, or zero.
    trial: Cell<i64>,
    penalty: Cell<i64>,
    no_trial_before: Cell<i64>,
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
    if !idle::start_searching() {
        return None;
    }
    let thief = processor();
    let victims = || processor::all().filter(|victim| victim.id != thief.id);
    let all_switches =
        || victims().fold(0, |sum: u32, it| sum.wrapping_add(it.switches.load(Relaxed)));
    let mut began = monotonic();
    thief.wariness.judge_trial(began);
    while monotonic() - began < PATIENCE && !thief.is_retired() {
        let before = all_switches();
        spin();
        let is_hectic = all_switches().wrapping_sub(before) > FEW_SWITCHES;
        let first = random::below(idle::limit());
        let mut order = victims().skip(first).chain(victims().take(first));
        if let Some(found) = order.find_map(|it| steal(thief, it)).or_else(dispatch::choose) {
            return Some(found);
        }
        if is_hectic {
            // It stays a searcher, so the others need not wake it, and leaves their caches alone.
            world::rest_while(|| poller::nap(NAP));
            began = monotonic();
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
