//! Sockets and pipes that are not ready, in one `epoll`.
//!
//! One idle thread waits there, until the earliest timer. While none is idle, the others look in
//! between goroutines. Events are edges, which a [`File`] remembers. A stale one does no harm, as
//! Go's library tries the operation again and then waits again.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicI64, AtomicUsize};

use super::timer::{self, NEVER};
use super::{Goroutine, Queue, Wait, processor, ready_all};
use crate::call::Pair;
use crate::lock::Lock;
use crate::os::clock::monotonic;
use crate::panic::crash;
use crate::sys;

const READABLE: u32 = 0x1 | 0x2000;
const WRITABLE: u32 = 0x4;
const BROKEN: u32 = 0x8 | 0x10;
const EDGES: u32 = 1 << 31;
const ADD: usize = 1;
const DELETE: usize = 2;

/// The `epoll`, and an `eventfd` in it that wakes the watcher.
static DESCRIPTORS: Lock<Option<[usize; 2]>> = Lock::new(None);
/// When the watcher will wake by itself, or zero if no thread is watching.
static WATCHED_UNTIL: AtomicI64 = AtomicI64::new(0);
/// How many goroutines wait for a file, or have been woken from that and have yet to run.
static WAITERS: AtomicUsize = AtomicUsize::new(0);
/// Records are never freed, since the kernel may still report one.
static UNUSED: Lock<Vec<&'static File>> = Lock::new(Vec::new());

/// The kernel's `struct epoll_event`.
#[repr(C, packed)]
#[derive(Clone, Copy)]
struct Event {
    flags: u32,
    file: Option<&'static File>,
}

pub struct File(Lock<State>);

#[derive(Default)]
struct State {
    descriptor: usize,
    is_closing: bool,
    /// For reading, and for writing.
    sides: [Side; 2],
}

#[derive(Default)]
struct Side {
    is_ready: bool,
    deadline: Option<i64>,
    waiter: Option<&'static Goroutine>,
}

/// As package `internal/poll` numbers them.
const NO_ERROR: usize = 0;
const CLOSING: usize = 1;
const TIMED_OUT: usize = 2;

impl State {
    fn problem(&self, side: usize) -> usize {
        match self.sides[side].deadline {
            _ if self.is_closing => CLOSING,
            Some(deadline) if deadline <= monotonic() => TIMED_OUT,
            _ => NO_ERROR,
        }
    }
}

impl Side {
    fn wake_into(&mut self, woken: &Queue) {
        self.waiter.take().filter(|waiter| waiter.claim()).inspect(|waiter| woken.push(waiter));
    }
}

fn descriptors() -> [usize; 2] {
    const NON_BLOCKING: usize = 0x800;
    let mut descriptors = DESCRIPTORS.lock();
    let made = descriptors.or_else(|| {
        // SAFETY: these take no memory.
        let [epoll, bell] = unsafe {
            [
                sys::call(sys::EPOLL_CREATE1, [sys::CLOSE_ON_EXEC]),
                sys::call(sys::EVENTFD2, [0, sys::CLOSE_ON_EXEC | NON_BLOCKING]),
            ]
        };
        let (epoll, bell) = (usize::try_from(epoll).ok()?, usize::try_from(bell).ok()?);
        control(epoll, ADD, bell, Event { flags: READABLE, file: None });
        Some([epoll, bell])
    });
    *descriptors = made;
    drop(descriptors);
    made.unwrap_or_else(|| crash::fatal("runtime: cannot create an epoll descriptor"))
}

fn control(epoll: usize, operation: usize, descriptor: usize, event: Event) -> isize {
    // SAFETY: the kernel reads only the event.
    unsafe { sys::call(sys::EPOLL_CTL, [epoll, operation, descriptor, &raw const event as usize]) }
}

/// The goroutines whose files became ready within so many nanoseconds, if that is not [`NEVER`].
fn poll(nanoseconds: i64, is_watcher: bool) -> Queue {
    let ([epoll, bell], woken) = (descriptors(), Queue::new());
    let mut events = [Event { flags: 0, file: None }; 64];
    let (buffer, span) = (events.as_mut_ptr() as usize, sys::time_span(nanoseconds));
    // SAFETY: the kernel writes at most the array, and reads the span.
    let count = unsafe {
        let span = if nanoseconds == NEVER { 0 } else { span.as_ptr() as usize };
        let count = sys::call(sys::EPOLL_PWAIT2, [epoll, buffer, events.len(), span]);
        // Before Linux 5.11, there are only milliseconds.
        let milliseconds = (nanoseconds as usize).div_ceil(1_000_000).min(i32::MAX as usize);
        let is_missing = count < 0 && count != -sys::EINTR;
        if is_missing {
            sys::call(sys::EPOLL_WAIT, [epoll, buffer, events.len(), milliseconds])
        } else {
            count
        }
    };
    for &Event { flags, file } in &events[..count.max(0) as usize] {
        match file {
            Some(file) => {
                for (side, wanted) in file.0.lock().sides.iter_mut().zip([READABLE, WRITABLE]) {
                    if flags & (wanted | BROKEN) != 0 {
                        side.is_ready = true;
                        side.wake_into(&woken);
                    }
                }
            }
            // SAFETY: the kernel writes one word.
            None if is_watcher => {
                _ = unsafe { sys::call(sys::READ, [bell, &mut 0_u64 as *mut _ as usize, 8]) }
            }
            None => {}
        }
    }
    woken
}

/// Waits for a file or the earliest timer, unless another thread does. It may return early.
pub fn wait_for_event() -> Option<Queue> {
    // The claim comes first, so that whoever adds a timer after it was read sees a watcher.
    WATCHED_UNTIL.compare_exchange(0, NEVER, SeqCst, SeqCst).ok()?;
    let until = timer::earliest();
    WATCHED_UNTIL.store(until, SeqCst);
    let woken = poll(if until == NEVER { NEVER } else { (until - monotonic()).max(0) }, true);
    WATCHED_UNTIL.store(0, SeqCst);
    Some(woken)
}

/// Makes sure that the watcher does not sleep past `when`. Returns whether there is one.
pub fn wake_before(when: i64) -> bool {
    let until = WATCHED_UNTIL.load(SeqCst);
    if when < until {
        sys::write_all(descriptors()[1], &1_u64.to_le_bytes());
    }
    until != 0
}

pub fn has_waiters() -> bool {
    WAITERS.load(SeqCst) != 0
}

fn is_unattended() -> bool {
    has_waiters() && WATCHED_UNTIL.load(Relaxed) == 0
}

pub fn ready_if_unattended() -> Queue {
    if is_unattended() { poll(0, false) } else { Queue::new() }
}

/// Queues what is ready on this processor, and wakes no other.
pub fn poll_if_unattended() {
    processor().queue.extend(ready_if_unattended());
}

/// The same, even if another thread is watching.
pub fn poll_now() {
    processor().queue.extend(poll(0, false));
}

pub extern "C" fn owns(descriptor: usize) -> usize {
    DESCRIPTORS.lock().is_some_and(|own| own.contains(&descriptor)).into()
}

/// The file's record, or else the number of an error.
pub extern "C" fn open(descriptor: usize) -> Pair<Option<&'static File>, isize> {
    let unused = UNUSED.lock().pop();
    let file = unused.unwrap_or_else(|| Box::leak(Box::new(File(Lock::new(State::default())))));
    *file.0.lock() = State { descriptor, ..State::default() };
    let event = Event { flags: READABLE | WRITABLE | EDGES, file: Some(file) };
    match control(descriptors()[0], ADD, descriptor, event) {
        0 => Pair(Some(file), 0),
        error => {
            UNUSED.lock().push(file);
            Pair(None, -error)
        }
    }
}

pub extern "C" fn close(file: &'static File) {
    let descriptor = file.0.lock().descriptor;
    control(descriptors()[0], DELETE, descriptor, Event { flags: 0, file: None });
    UNUSED.lock().push(file);
}

/// Ends the waits for a file that is being closed.
pub extern "C" fn unblock(file: &File) {
    let (mut state, woken) = (file.0.lock(), Queue::new());
    state.is_closing = true;
    state.sides.iter_mut().for_each(|side| side.wake_into(&woken));
    drop(state);
    ready_all(woken);
}

/// Sets one side's deadline to so many nanoseconds from now. Zero removes it.
pub extern "C" fn set_deadline(file: &File, side: usize, delay: i64) {
    let deadline = (delay != 0).then(|| monotonic().saturating_add(delay));
    let (mut state, woken) = (file.0.lock(), Queue::new());
    let side = &mut state.sides[side];
    // A waiter whose alarm is too early just waits again.
    if deadline.unwrap_or(NEVER) < side.deadline.unwrap_or(NEVER) {
        side.wake_into(&woken);
    }
    side.deadline = deadline;
    drop(state);
    ready_all(woken);
}

/// Says whether an operation may start.
pub extern "C" fn begin(file: &File, side: usize) -> usize {
    let mut state = file.0.lock();
    state.sides[side].is_ready = false;
    state.problem(side)
}

/// Parks until the file has become ready since [`begin`], or cannot be used.
pub extern "C" fn wait(file: &File, side: usize) -> usize {
    let mut state = file.0.lock();
    loop {
        let problem = state.problem(side);
        if problem != NO_ERROR || core::mem::take(&mut state.sides[side].is_ready) {
            return problem;
        }
        let (wait, deadline) = (Wait::begin("IO wait", false), state.sides[side].deadline);
        state.sides[side].waiter = Some(wait.goroutine);
        WAITERS.fetch_add(1, SeqCst);
        drop(state);
        let alarm = deadline.map(|when| wait.set_alarm(when, None));
        wait.park();
        drop(alarm);
        WAITERS.fetch_sub(1, SeqCst);
        state = file.0.lock();
        state.sides[side].waiter = None;
    }
}
