//! Timers and sleeping, ordered by when they are due.

use alloc::collections::BTreeMap;
use core::cell::{Cell, RefCell};

use abi::Closure;

use super::{Goroutine, current, park, ready};
use crate::call;
use crate::channel::Channel;
use crate::global::Global;
use crate::heap::Marker;
use crate::os::clock;

/// A time on the monotonic clock, and a serial number that breaks ties.
type Key = (i64, usize);

/// Mirrored by `Timer` in package `internal/phirt`.
#[repr(C)]
pub struct Timer {
    /// Must not block.
    fire: *const Closure,
    /// The channel that `fire` sends on, if that is all it does.
    channel: Option<&'static Channel>,
    when: Cell<i64>,
    /// Zero unless it is pending.
    serial: Cell<usize>,
}

#[derive(Clone, Copy)]
enum Alarm {
    Wake(&'static Goroutine),
    Fire(&'static Timer),
}

struct Timers {
    pending: RefCell<BTreeMap<Key, Alarm>>,
    serial: Cell<usize>,
    firing: Cell<bool>,
}

static TIMERS: Global<Timers> = Global(Timers {
    pending: RefCell::new(BTreeMap::new()),
    serial: Cell::new(0),
    firing: Cell::new(false),
});

fn add(when: i64, alarm: Alarm) -> usize {
    TIMERS.serial.update(|serial| serial + 1);
    TIMERS.pending.borrow_mut().insert((when, TIMERS.serial.get()), alarm);
    TIMERS.serial.get()
}

pub extern "C" fn rt_sleep(nanoseconds: i64) {
    if nanoseconds > 0 {
        add(clock::monotonic().saturating_add(nanoseconds), Alarm::Wake(current()));
        park("sleep");
    }
}

/// Returns whether it was already pending.
pub extern "C" fn rt_timer_start(timer: &'static Timer, when: i64) -> usize {
    let was_pending = rt_timer_stop(timer);
    timer.channel.inspect(|channel| channel.is_timed.set(true));
    timer.when.set(when);
    timer.serial.set(add(when, Alarm::Fire(timer)));
    was_pending
}

/// Returns whether it was pending.
pub extern "C" fn rt_timer_stop(timer: &Timer) -> usize {
    TIMERS.pending.borrow_mut().remove(&(timer.when.get(), timer.serial.take())).is_some().into()
}

/// Timers fire inside the scheduler, which must not be entered again meanwhile.
pub fn is_firing() -> bool {
    TIMERS.firing.get()
}

#[inline]
pub fn any_pending() -> bool {
    !TIMERS.pending.borrow().is_empty()
}

pub fn fire_due() {
    let now = clock::monotonic();
    let take_due = || {
        let mut pending = TIMERS.pending.borrow_mut();
        pending.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    };
    TIMERS.firing.set(true);
    while let Some(alarm) = take_due() {
        match alarm {
            Alarm::Wake(goroutine) => ready(goroutine),
            Alarm::Fire(timer) => {
                timer.serial.set(0);
                // SAFETY: a `func()`, which the timer has kept alive.
                unsafe { call::closure(timer.fire) };
            }
        }
        // Those that are due together run in the order of their times.
        super::requeue_next();
    }
    TIMERS.firing.set(false);
}

/// When the first timer that could ready a goroutine is due.
pub fn next_wakeup() -> Option<i64> {
    let matters = |alarm: &Alarm| match alarm {
        Alarm::Fire(Timer { channel: Some(channel), .. }) => channel.has_receivers(),
        _ => true,
    };
    TIMERS.pending.borrow().iter().find(|(_, alarm)| matters(alarm)).map(|(key, _)| key.0)
}

pub fn mark(marker: &mut Marker) {
    for alarm in TIMERS.pending.borrow().values() {
        if let Alarm::Fire(timer) = *alarm {
            marker.mark(core::ptr::from_ref(timer) as usize);
        }
    }
}
