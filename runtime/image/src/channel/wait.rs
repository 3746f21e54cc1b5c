//! Goroutines that wait on channels.

use core::cell::Cell;
use core::ptr::null;

use super::{Channel, Done};
use crate::scheduler::Goroutine;

/// How a wait ended, and in which case of a `select`. Zero is a valid one.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Outcome {
    /// A timer may be due, or has been changed.
    LookAgain,
    Passed(u32),
    Closed(u32),
}

impl Outcome {
    #[inline(always)]
    pub(super) fn done(self) -> Done {
        if matches!(self, Self::Passed(_)) { Done::Passed(None) } else { Done::Closed }
    }
}

/// One case that a goroutine waits on. It is that goroutine's, and is in a ring while it is queued.
pub struct Waiter {
    pub goroutine: &'static Goroutine,
    /// On the stack, this keeps the channel alive.
    pub channel: *const Channel,
    pub value: *mut u8,
    pub case: u32,
    previous: Cell<*const Waiter>,
    /// Null unless it is queued.
    next: Cell<*const Waiter>,
}

impl Waiter {
    #[inline(always)]
    pub fn new(
        goroutine: &'static Goroutine,
        channel: &Channel,
        value: *mut u8,
        case: u32,
    ) -> Self {
        Self {
            goroutine,
            channel,
            value,
            case,
            previous: null::<Self>().into(),
            next: null::<Self>().into(),
        }
    }
}

/// Points to the first waiter, or is null. It is under its channel's lock.
pub struct WaitQueue(Cell<*const Waiter>);

impl WaitQueue {
    #[inline(always)]
    pub unsafe fn push(&self, waiter: &Waiter) {
        if self.0.get().is_null() {
            self.0.set(waiter);
            waiter.previous.set(waiter);
        }
        let first = &*self.0.get();
        let last = first.previous.replace(waiter);
        waiter.previous.set(last);
        waiter.next.set(first);
        (*last).next.set(waiter);
    }

    /// Does nothing if it is not queued.
    #[inline(always)]
    pub unsafe fn remove(&self, waiter: &Waiter) {
        let (previous, Some(next)) = (waiter.previous.get(), waiter.next.get().as_ref()) else {
            return;
        };
        (*previous).next.set(next);
        next.previous.set(previous);
        if core::ptr::eq(self.0.get(), waiter) {
            self.0.set(if core::ptr::eq(next, waiter) { null() } else { next });
        }
        waiter.next.set(null());
    }

    /// Ends the wait of the first goroutine that another case of its `select` has not woken.
    /// The waiter lasts until the caller readies that goroutine.
    #[inline(always)]
    pub unsafe fn claim_first(&self, outcome: impl Fn(u32) -> Outcome) -> Option<&'static Waiter> {
        loop {
            let first = self.0.get().as_ref()?;
            self.remove(first);
            if first.goroutine.claim() {
                first.goroutine.outcome.set(outcome(first.case));
                return Some(first);
            }
        }
    }

    /// Without the lock, this is how it was a moment ago.
    pub fn is_empty(&self) -> bool {
        // SAFETY: an aligned word, which x86 reads whole.
        unsafe { self.0.as_ptr().read_volatile() }.is_null()
    }
}
