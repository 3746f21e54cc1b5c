//! What is due at a certain time: goroutines that wait until then, and functions to start.
//!
//! A timer's channel is not here. It is in [`crate::channel::timed`], and costs nothing until a
//! goroutine waits for it, so the collector frees one that is abandoned.

use alloc::collections::BTreeMap;
use core::cell::Cell;
use core::sync::atomic::AtomicI64;
use core::sync::atomic::Ordering::SeqCst;

use abi::Closure;

use super::bubble::Bubble;
use super::{Goroutine, Queue, Wait, current, goroutine, idle, monitor, poller, processor};
use crate::channel::{Channel, timed};
use crate::heap::Marker;
use crate::lock::Lock;
use crate::os::clock::monotonic;
use crate::panic::crash;

pub const NEVER: i64 = i64::MAX;

/// Mirrored by `Timer` in package `internal/phirt`. Its cells are under its channel's lock if it
/// has one, and else under its clock's.
#[repr(C)]
pub struct Timer {
    /// A `func()` to start, or for a channel a `func(*Time, late int64)` that makes the value.
    pub action: *const Closure,
    pub channel: Option<&'static Channel>,
    pub bubble: Option<&'static Bubble>,
    /// Zero unless it is pending.
    pub when: Cell<i64>,
    pub period: Cell<i64>,
    serial: Cell<usize>,
}

#[derive(Clone, Copy)]
enum Alarm {
    Wake(&'static Goroutine),
    Start(&'static Timer),
}

/// The alarms of one clock: the real one, or a bubble's.
pub struct Alarms {
    pending: Lock<Pending>,
    earliest: AtomicI64,
}

struct Pending {
    /// By time, and then by a serial number that breaks ties.
    alarms: BTreeMap<(i64, usize), Alarm>,
    serial: usize,
}

static REAL: Alarms = Alarms::new();

impl Pending {
    fn add(&mut self, when: i64, alarm: Alarm) -> usize {
        self.serial += 1;
        self.alarms.insert((when, self.serial), alarm);
        self.serial
    }

    fn schedule(&mut self, timer: &'static Timer) {
        if let when @ 1.. = timer.when.get() {
            timer.serial.set(self.add(when, Alarm::Start(timer)));
        }
    }
}

impl Alarms {
    pub const fn new() -> Self {
        let pending = Lock::new(Pending { alarms: BTreeMap::new(), serial: 0 });
        Self { pending, earliest: AtomicI64::new(NEVER) }
    }

    fn of(bubble: Option<&'static Bubble>) -> &'static Self {
        bubble.map_or(&REAL, |bubble| &bubble.alarms)
    }

    pub fn earliest(&self) -> i64 {
        self.earliest.load(SeqCst)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Pending) -> T) -> T {
        let mut pending = self.pending.lock();
        let result = change(&mut pending);
        // Even an alarm for the end of time keeps the program from being deadlocked.
        let earliest = pending.alarms.keys().next().map_or(NEVER, |key| key.0.min(NEVER - 1));
        self.earliest.store(earliest, SeqCst);
        result
    }

    /// The goroutines that are due, in the order of their times. Some may be new.
    pub fn take_due(&self, now: i64) -> Queue {
        let due = Queue::new();
        self.change(|pending| {
            while let Some(first) = pending.alarms.first_entry().filter(|it| it.key().0 <= now) {
                match first.remove() {
                    // It is claimed under the lock, so that a later wait of its cannot be meant.
                    Alarm::Wake(goroutine) if goroutine.claim() => due.push(goroutine),
                    Alarm::Wake(_) => {}
                    Alarm::Start(timer) => {
                        timer.advance(now);
                        pending.schedule(timer);
                        due.push(goroutine::spawn(timer.action, timer.bubble));
                    }
                }
            }
        });
        due
    }

    pub fn mark(&self, marker: &mut Marker) {
        for alarm in self.pending.lock().alarms.values() {
            if let Alarm::Start(timer) = *alarm {
                marker.mark(core::ptr::from_ref(timer) as usize);
            }
        }
    }
}

impl Timer {
    /// It has fired. Ticks that were missed are dropped.
    pub fn advance(&self, now: i64) {
        let (when, period) = (self.when.get(), self.period.get());
        let next = || when.saturating_add(((now - when) / period + 1).saturating_mul(period));
        self.when.set(if period == 0 { 0 } else { next() });
    }
}

pub fn time_in(bubble: Option<&Bubble>) -> i64 {
    bubble.map_or_else(|| monotonic(), Bubble::now)
}

/// The monotonic time, as the current goroutine sees it.
pub extern "C" fn now() -> i64 {
    time_in(current().bubble.get())
}

pub fn earliest() -> i64 {
    REAL.earliest()
}

pub fn any_pending() -> bool {
    earliest() != NEVER
}

pub fn is_due() -> bool {
    any_pending() && earliest() <= monotonic()
}

/// Queues what is due on this processor, and wakes no other.
pub fn fire_due() {
    if is_due() {
        processor().queue.extend(REAL.take_due(monotonic()).inspect(|due| due.end_wait()));
    }
}

pub fn mark(marker: &mut Marker) {
    REAL.mark(marker);
}

/// An alarm for a wait. Drop it when the wait is over.
pub struct Armed(&'static Alarms, (i64, usize));

impl Wait {
    /// Ends the wait at `when`, by the clock of `bubble` or else the real one.
    pub fn set_alarm(&self, when: i64, bubble: Option<&'static Bubble>) -> Armed {
        let alarms = Alarms::of(bubble);
        let serial = alarms.change(|pending| pending.add(when, Alarm::Wake(self.goroutine)));
        if bubble.is_none() {
            poller::wake_before(when);
        }
        Armed(alarms, (when, serial))
    }
}

impl Drop for Armed {
    fn drop(&mut self) {
        self.0.change(|pending| pending.alarms.remove(&self.1));
    }
}

pub extern "C" fn sleep(nanoseconds: i64) {
    if nanoseconds > 0 {
        let wait = Wait::begin("sleep", true);
        let _alarm = wait.set_alarm(now().saturating_add(nanoseconds), current().bubble.get());
        wait.park();
    }
}

/// Ties a new timer to the current goroutine's clock, and to its channel if it has one.
pub extern "C" fn prepare(timer: &'static mut Timer) {
    timer.bubble = current().bubble.get();
    match timer.channel {
        Some(channel) => timed::attach(channel, timer),
        None => monitor::start(),
    }
}

/// Makes the timer fire at `when`, or stops it if that is zero. Returns whether it was pending.
pub extern "C" fn set(timer: &'static Timer, when: i64, period: i64) -> usize {
    if timer.bubble.is_some() && current().bubble.get().is_none() {
        crash::fatal("reset or stop of synctest timer from outside bubble");
    }
    let change = || {
        timer.period.set(period);
        timer.when.replace(when) != 0
    };
    if let Some(channel) = timer.channel {
        return timed::change(channel, change).into();
    }
    let was_pending = Alarms::of(timer.bubble).change(|pending| {
        pending.alarms.remove(&(timer.when.get(), timer.serial.get()));
        let was_pending = change();
        pending.schedule(timer);
        was_pending
    });
    match timer.bubble {
        // A bubble's clock stands still while this goroutine runs, so nothing else would fire it.
        Some(bubble) => super::ready_all(bubble.alarms.take_due(bubble.now())),
        None if when != 0 && !poller::wake_before(when) => idle::wake_one(),
        None => {}
    }
    was_pending.into()
}
