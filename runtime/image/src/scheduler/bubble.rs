//! The bubbles of `testing/synctest`: groups of goroutines with a clock of their own, which moves
//! only when all of them are blocked on one another or on it.

use alloc::boxed::Box;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicI64, AtomicUsize};

use abi::Closure;

use super::timer::{Alarms, NEVER};
use super::{Goroutine, Wait, current, goroutine, monitor, ready, ready_all};
use crate::call::frame_pointer;
use crate::lock::Lock;
use crate::panic::errors::raise_plain;

/// The start of the year 2000.
const FIRST_TIME: i64 = 946_684_800_000_000_000;

/// Never freed, since channels and timers may outlive it.
pub struct Bubble {
    pub id: usize,
    /// The goroutine that made it and that moves its clock, from outside.
    pub keeper: &'static Goroutine,
    now: AtomicI64,
    pub alarms: Alarms,
    members: Lock<Members>,
}

#[derive(Default)]
struct Members {
    total: usize,
    /// One is counted as unblocked before its waker is counted as blocked, so zero means all.
    unblocked: usize,
    /// The first, until it ends.
    main: Option<&'static Goroutine>,
    /// The one that is in [`wait`].
    waiter: Option<&'static Goroutine>,
    keeper_waits: bool,
}

impl Bubble {
    pub fn now(&self) -> i64 {
        self.now.load(SeqCst)
    }

    pub(super) fn note_spawned(&self) {
        self.members.lock().total += 1;
    }

    #[cold]
    pub(super) fn note_unblocked(&self) {
        self.members.lock().unblocked += 1;
    }

    #[cold]
    pub(super) fn note_blocked(&self) {
        let mut members = self.members.lock();
        members.unblocked -= 1;
        if members.unblocked == 0 && core::mem::take(&mut members.keeper_waits) {
            drop(members);
            ready(self.keeper);
        }
    }

    pub(super) fn note_ended(&self, goroutine: &Goroutine) {
        let mut members = self.members.lock();
        members.total -= 1;
        members.main.take_if(|main| core::ptr::eq(*main, goroutine));
        drop(members);
        self.note_blocked();
    }

    fn wait_until_blocked(&self) {
        let mut members = self.members.lock();
        if members.unblocked != 0 {
            let wait = Wait::begin("synctest.Run", false);
            members.keeper_waits = true;
            drop(members);
            wait.park();
        }
    }
}

/// Runs `main` in a new bubble, until all its goroutines have ended.
pub unsafe extern "C" fn run(main: *const Closure) {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    monitor::start();
    let bubble = &*Box::leak(Box::new(Bubble {
        id: MADE.fetch_add(1, Relaxed) + 1,
        keeper: current(),
        now: AtomicI64::new(FIRST_TIME),
        alarms: Alarms::new(),
        members: Lock::new(Members::default()),
    }));
    let first = goroutine::spawn(main, Some(bubble));
    first.creator.set((crate::traceback::caller_of(frame_pointer()), current().id.get()));
    bubble.members.lock().main = Some(first);
    current().bubble.set(Some(bubble));
    ready(first);
    loop {
        bubble.wait_until_blocked();
        let (next, mut members) = (bubble.alarms.earliest(), bubble.members.lock());
        let (waiter, has_main) =
            (members.waiter.take_if(|_| next > bubble.now()), members.main.is_some());
        drop(members);
        match waiter {
            Some(waiter) => ready(waiter),
            // Time stops when the first goroutine has ended.
            None if next <= bubble.now() || next != NEVER && has_main => {
                bubble.now.fetch_max(if next == NEVER - 1 { NEVER } else { next }, SeqCst);
                ready_all(bubble.alarms.take_due(bubble.now()));
            }
            None => break,
        }
    }
    current().bubble.set(None);
    let (total, has_main) = {
        let members = bubble.members.lock();
        (members.total, members.main.is_some())
    };
    match total {
        0 => {}
        _ if has_main => raise_plain("deadlock: all goroutines in bubble are blocked"),
        _ => {
            raise_plain("deadlock: main bubble goroutine has exited but blocked goroutines remain")
        }
    }
}

/// Parks until all the others in the bubble are blocked. Returns false if one waits so already.
pub extern "C" fn wait() -> usize {
    let Some(bubble) = current().bubble.get() else { return 0 };
    let mut members = bubble.members.lock();
    if members.waiter.is_some() {
        return 0;
    }
    let wait = Wait::begin("synctest.Wait", true);
    members.waiter = Some(wait.goroutine);
    drop(members);
    wait.park();
    1
}

/// The id of the current goroutine's bubble, or zero.
pub extern "C" fn current_id() -> usize {
    current().bubble.get().map_or(0, |bubble| bubble.id)
}
