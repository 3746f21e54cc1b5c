//! The channels of timers and tickers.
//!
//! Nothing sends on one. A receiver looks at the clock, and makes the value itself if the timer is
//! due; if it has to wait, it sets an alarm of its own. So no stale value is ever buffered, and
//! nothing but the program refers to the timer.

use super::{Channel, Done, Outcome};
use crate::call;
use crate::scheduler::bubble::Bubble;
use crate::scheduler::timer::{Timer, time_in};
use crate::scheduler::{self, Queue};

pub fn attach(channel: &Channel, timer: &'static Timer) {
    channel.cap.set(0);
    channel.timer.set(Some(timer));
}

/// Changes the timer, and has the receivers that wait for it look again.
pub fn change<T>(channel: &Channel, change: impl FnOnce() -> T) -> T {
    channel.lock.acquire();
    let (result, woken) = (change(), Queue::new());
    // SAFETY: the channel is locked.
    while let Some(receiver) = unsafe { channel.receivers.claim_first(|_| Outcome::LookAgain) } {
        woken.push(receiver.goroutine);
    }
    channel.lock.release();
    scheduler::ready_all(woken);
    result
}

pub fn is_due(timer: &Timer) -> bool {
    timer.when.get() != 0 && timer.when.get() <= time_in(timer.bubble)
}

/// When the first is due of those that go by this bubble's clock, or else by the real one.
pub fn earliest<'a>(
    timers: impl Iterator<Item = &'a Timer>,
    clock: Option<&Bubble>,
) -> Option<i64> {
    let on_clock = timers.filter(|it| it.bubble.map(|it| it.id) == clock.map(|it| it.id));
    on_clock.map(|timer| timer.when.get()).filter(|&when| when != 0).min()
}

/// The timer is due, and its channel is locked.
pub(super) fn fire(timer: &'static Timer) -> Done {
    let (when, now) = (timer.when.get(), time_in(timer.bubble));
    timer.advance(now);
    Done::Fired(timer, now - when)
}

pub unsafe fn deliver(timer: &Timer, place: *mut u8, late: i64) {
    if !place.is_null() {
        call::go((*timer.action).code, [timer.action as usize, place as usize, late as usize]);
    }
}
