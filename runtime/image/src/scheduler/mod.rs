//! Runs goroutines on all cores.
//!
//! A [`Processor`] is the right to run Go code, and there are `GOMAXPROCS` of them. Each has a
//! queue of [`Goroutine`]s, and is held by a [`thread`]. A goroutine that must wait switches
//! straight to the next in the queue. All that is rarer happens in [`dispatch`], on the thread's
//! own stack: stealing work ([`search`]), and going to sleep ([`idle`]). A [`monitor`] takes the
//! processor from a thread that is stuck in the [`kernel`], and [`preempt`]s long computations.
//!
//! `runtime/models` checks the wake-up, the hand-over of a goroutine and [`world`]'s handshake.

pub mod address;
pub mod bubble;
mod cache;
mod dispatch;
pub mod foreign;
pub mod goroutine;
pub mod idle;
pub mod kernel;
pub mod local;
mod monitor;
pub mod poller;
pub mod preempt;
pub mod processor;
mod queue;
mod search;
pub mod stack;
pub mod stress;
pub mod switch;
pub mod thread;
pub mod timer;
pub mod world;

use core::sync::atomic::Ordering::{Acquire, Relaxed};

use abi::{Closure, Str};

pub use self::goroutine::{Goroutine, live};
pub use self::processor::{Processor, processor};
pub use self::queue::Queue;
pub use self::switch::on_system_stack;
pub use self::thread::current;
use crate::call::frame_pointer;
use crate::panic::crash;
use crate::types;

/// The main goroutine stays on the first thread until the packages are initialized, as in Go.
pub fn run_main(main: *const Closure) -> ! {
    let goroutine = goroutine::spawn(main, None);
    thread::current_thread().bind(goroutine);
    stress::configure();
    switch::resume(goroutine)
}

pub unsafe extern "C" fn go(closure: *const Closure) {
    if closure.is_null() {
        crash::fatal("go of nil func value");
    }
    let goroutine = spawn(closure);
    goroutine.creator.set((crate::traceback::caller_of(frame_pointer()), current().id.get()));
    ready(goroutine);
}

/// Makes a parked goroutine, in the current one's bubble.
pub extern "C" fn spawn(closure: *const Closure) -> &'static Goroutine {
    monitor::start();
    goroutine::spawn(closure, current().bubble.get())
}

/// Starts a goroutine on the runtime's behalf.
pub fn start(closure: *const Closure) {
    monitor::start();
    ready(goroutine::spawn(closure, None));
}

/// Lets a goroutine run again. It may not have parked yet.
#[inline]
pub extern "C" fn ready(goroutine: &'static Goroutine) {
    goroutine.end_wait();
    processor().queue.push_next(goroutine);
    idle::wake_one();
}

/// Readies many, in their order.
pub fn ready_all(goroutines: Queue) {
    if !goroutines.is_empty() {
        processor().queue.extend(goroutines.inspect(|goroutine| goroutine.end_wait()));
        idle::wake_one();
    }
}

/// A wait of the current goroutine. Between its start and [`Wait::park`], the goroutine lists itself
/// wherever others will find it. The one of them that [claims](Goroutine::claim) it readies it.
#[must_use]
pub struct Wait {
    pub goroutine: &'static Goroutine,
    is_durable: bool,
}

impl Wait {
    /// A *durable* wait can be ended only from within the goroutine's [`bubble`].
    #[inline(always)]
    pub fn begin(reason: &'static str, is_durable: bool) -> Self {
        let goroutine = current();
        let is_durable = is_durable && goroutine.bubble.get().is_some();
        goroutine.begin_wait(reason, is_durable);
        Self { goroutine, is_durable }
    }

    #[inline(always)]
    pub fn park(self) {
        self.count_as_blocked();
        let processor = processor();
        let is_usual = !processor.wants_attention() && !processor.has_chores();
        pass_to(self.goroutine, if is_usual { processor.pop() } else { None });
    }

    #[inline(always)]
    fn count_as_blocked(&self) {
        if self.is_durable {
            self.goroutine.bubble.get().inspect(|bubble| bubble.note_blocked());
        }
    }
}

/// Suspends `waiting`, which is current, and runs `next` or else whatever there is.
#[inline(always)]
fn pass_to(waiting: &'static Goroutine, next: Option<&'static Goroutine>) {
    match next {
        Some(next) if core::ptr::eq(next, waiting) => {}
        // Waiting here for `next` to leave its thread could deadlock: it may be waiting for us.
        Some(next) if !next.is_bound() && !waiting.is_bound() && !next.on_thread.load(Acquire) => {
            switch::to(next)
        }
        _ => on_system_stack(move || dispatch::leave(next)),
    }
}

/// Parks the current goroutine and runs one that is parked here, or new, at once.
pub extern "C" fn switch_to(next: &'static Goroutine, reason: Str) {
    let wait = Wait::begin(types::constant_text(reason), true);
    next.end_wait();
    wait.count_as_blocked();
    processor().count_switch();
    pass_to(wait.goroutine, Some(next));
}

/// Lets the other runnable goroutines go first.
pub extern "C" fn yield_now() {
    on_system_stack(dispatch::requeue);
}

/// Does what another thread has asked of this processor. The caller holds no lock.
#[inline]
pub extern "C" fn safe_point() {
    let processor = processor();
    if processor.wants_attention() && processor.pins.get() == 0 {
        attend(processor);
    }
}

#[cold]
fn attend(processor: &Processor) {
    if processor.preempt.load(Relaxed) {
        stress::maybe_collect();
        yield_now();
    } else {
        on_system_stack(world::pause_if_stopping);
    }
}

/// Ends the current goroutine, without running its deferred calls.
pub fn exit() -> ! {
    on_system_stack(dispatch::retire);
    unreachable!("a goroutine that has ended is never resumed")
}
