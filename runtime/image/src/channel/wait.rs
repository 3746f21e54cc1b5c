//! Goroutines that wait on channels.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ptr::null;

use abi::SelectCase;

use super::Channel;
use crate::heap::Marker;
use crate::panic::errors::raise_plain;
use crate::scheduler::{self, Goroutine};

/// One case that a goroutine waits on, in a ring with the others of its queue.
struct Waiter {
    goroutine: &'static Goroutine,
    /// Points into the channel.
    queue: *const WaitQueue,
    value: *mut u8,
    case: usize,
    previous: Cell<*const Waiter>,
    next: Cell<*const Waiter>,
}

/// Points to the first waiter, or is null.
pub struct WaitQueue(Cell<*const Waiter>);

/// A goroutine's side of the wait. It is not on its stack, which may be copied away.
#[derive(Default)]
pub struct Wait {
    waiters: RefCell<Vec<Waiter>>,
    /// The case that ended the wait, and whether a value passed.
    outcome: Cell<(usize, bool)>,
}

impl Wait {
    pub fn mark(&self, marker: &mut Marker) {
        for waiter in self.waiters.borrow().iter() {
            marker.mark(waiter.queue as usize);
            marker.mark(waiter.value as usize);
        }
    }
}

/// Waits until another goroutine completes one of the cases. Returns its index, and whether a
/// value passed. None of the cases may be ready.
#[inline(always)]
pub unsafe fn block(cases: &[SelectCase], reason: &'static str) -> (usize, bool) {
    let goroutine = scheduler::current();
    let mut waiters = goroutine.wait.waiters.borrow_mut();
    // The waiters must not move once they are linked.
    waiters.reserve_exact(cases.len());
    for (index, case) in cases.iter().enumerate() {
        if let Some(channel) = case.channel.cast::<Channel>().as_ref() {
            let queue = if case.sends != 0 { &channel.senders } else { &channel.receivers };
            let (previous, next) = (Cell::new(null()), Cell::new(null()));
            let waiter =
                Waiter { goroutine, queue, value: case.value, case: index, previous, next };
            queue.push(waiters.push_mut(waiter));
        }
    }
    drop(waiters);
    scheduler::park(reason);
    let (index, passed) = goroutine.wait.outcome.get();
    if !passed && cases[index].sends != 0 {
        raise_plain("send on closed channel");
    }
    (index, passed)
}

impl WaitQueue {
    pub fn is_empty(&self) -> bool {
        self.0.get().is_null()
    }

    unsafe fn push(&self, waiter: &Waiter) {
        if self.is_empty() {
            self.0.set(waiter);
            waiter.previous.set(waiter);
        }
        let first = &*self.0.get();
        let last = first.previous.replace(waiter);
        waiter.previous.set(last);
        waiter.next.set(first);
        (*last).next.set(waiter);
    }

    unsafe fn remove(&self, waiter: &Waiter) {
        let (previous, next) = (waiter.previous.get(), waiter.next.get());
        (*previous).next.set(next);
        (*next).previous.set(previous);
        if core::ptr::eq(self.0.get(), waiter) {
            self.0.set(if core::ptr::eq(next, waiter) { null() } else { next });
        }
    }

    /// Ends the wait of the first goroutine, on all its channels. Returns where its value is.
    #[inline(always)]
    pub unsafe fn wake_first(&self, passed: bool) -> Option<*mut u8> {
        self.0.get().as_ref().map(|first| wake(first.goroutine, first.case, first.value, passed))
    }
}

#[inline(never)]
unsafe fn wake(
    goroutine: &'static Goroutine,
    case: usize,
    value: *mut u8,
    passed: bool,
) -> *mut u8 {
    let mut waiters = goroutine.wait.waiters.borrow_mut();
    waiters.iter().for_each(|waiter| (*waiter.queue).remove(waiter));
    waiters.clear();
    goroutine.wait.outcome.set((case, passed));
    scheduler::ready(goroutine);
    goroutine.locate(value as usize) as *mut u8
}
