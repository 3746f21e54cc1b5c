//! Goroutines. They share one thread, and switch only inside calls of the runtime.

pub mod goroutine;
pub mod idle;
pub mod queue;
mod stack;
mod switch;
pub mod timer;

use core::cell::Cell;

use abi::{Closure, Str};

pub use self::goroutine::{Goroutine, live, spawn};
pub use self::idle::refresh_timers;
use self::queue::Queue;
pub use self::switch::on_system_stack;
use crate::call::frame_pointer;
use crate::global::Global;
use crate::heap::Marker;
use crate::panic::crash;
use crate::types;

/// How many goroutines in a row may pass the queue.
const MAX_OVERTAKING: u32 = 64;
/// Clocks and files are looked at once in this many switches.
const POLL_PERIOD: u32 = 32;

/// Null only before the first goroutine exists.
pub static CURRENT: Global<Cell<*const Goroutine>> = Global(Cell::new(core::ptr::null()));

struct Runnable {
    /// The goroutine readied last runs first, as in Go: its data is in the cache.
    next: Cell<Option<&'static Goroutine>>,
    queue: Queue,
    overtakings: Cell<u32>,
    switches: Cell<u32>,
}

static RUNNABLE: Global<Runnable> = Global(Runnable {
    next: Cell::new(None),
    queue: Queue::new(),
    overtakings: Cell::new(0),
    switches: Cell::new(0),
});

pub extern "C" fn current() -> &'static Goroutine {
    // SAFETY: set before any Go code runs, and goroutine records are never freed.
    unsafe { &*CURRENT.get() }
}

pub fn run_main(main: *const Closure) -> ! {
    switch::leave_for(spawn(main))
}

pub unsafe extern "C" fn rt_go(closure: *const Closure) {
    if closure.is_null() {
        crash::fatal("go of nil func value");
    }
    let goroutine = spawn(closure);
    let return_address = *(frame_pointer() as *const usize).add(1);
    goroutine.creator.set((return_address, current().id.get()));
    ready(goroutine);
}

/// Lets a parked goroutine run again.
pub extern "C" fn ready(goroutine: &'static Goroutine) {
    goroutine.status.set("runnable");
    requeue_next();
    RUNNABLE.next.set(Some(goroutine));
}

/// Suspends the current goroutine until something readies it.
#[inline]
pub fn park(reason: &'static str) {
    current().status.set(reason);
    switch::to(choose());
}

pub extern "C" fn rt_park(reason: Str) {
    park(types::text(reason));
}

/// Parks the current goroutine and runs a parked one at once.
pub extern "C" fn rt_switch_to(goroutine: &'static Goroutine) {
    current().status.set("coroutine");
    switch::to(goroutine);
}

pub extern "C" fn yield_now() {
    if !timer::is_firing() {
        idle::poll();
        RUNNABLE.queue.push(current());
        park("runnable");
    }
}

/// Ends the current goroutine, without running its deferred calls.
pub fn exit() -> ! {
    current().retire();
    switch::leave_for(choose())
}

#[inline]
fn choose() -> &'static Goroutine {
    RUNNABLE.switches.update(|switches| switches.wrapping_add(1));
    if RUNNABLE.switches.get().is_multiple_of(POLL_PERIOD) {
        idle::poll();
    }
    loop {
        if let Some(next) = RUNNABLE.next.take() {
            if RUNNABLE.overtakings.get() < MAX_OVERTAKING {
                RUNNABLE.overtakings.update(|count| count + 1);
                return next;
            }
            RUNNABLE.queue.push(next);
        }
        RUNNABLE.overtakings.set(0);
        match RUNNABLE.queue.pop() {
            Some(goroutine) => return goroutine,
            None => idle::wait(),
        }
    }
}

/// Call on the system stack.
pub fn mark_roots(marker: &mut Marker) {
    live().for_each(|goroutine| goroutine.mark(marker));
    timer::mark(marker);
}

/// Sends the goroutine that would run next to the back of the queue.
fn requeue_next() {
    RUNNABLE.next.take().inspect(|next| RUNNABLE.queue.push(next));
}
