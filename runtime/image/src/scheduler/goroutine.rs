//! The record of one goroutine. Records are recycled and never freed.

use alloc::vec::Vec;
use core::cell::Cell;
use core::ptr::null;
use core::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};

use abi::{Closure, DeferFrame};

use super::bubble::Bubble;
use super::stack::Stack;
use super::thread::Thread;
use super::{current, processor};
use crate::channel::Outcome;
use crate::lock::Lock;
use crate::malloc;
use crate::panic::Panic;

/// Its cells belong to whoever has it: its thread, or the one that has claimed or dequeued it.
#[repr(C)]
pub struct Goroutine {
    /// While it is suspended. The registers are saved there. Zero until it first runs.
    pub stack_pointer: Cell<usize>,
    /// Whether a thread still uses its stack. It can be readied before it has left that thread.
    pub(super) on_thread: AtomicBool,
    is_waiting: AtomicBool,
    /// Whether its bubble counts it as blocked.
    is_durable: Cell<bool>,
    pub in_kernel: Cell<bool>,
    pub panics_on_fault: Cell<bool>,
    /// What its last call into C returned.
    pub(super) c_result: Cell<i32>,
    /// The next in whichever [`super::Queue`] holds it.
    pub(super) link: Cell<Option<&'static Goroutine>>,
    /// The only thread that may run it.
    pub(super) home: Cell<Option<&'static Thread>>,
    pub bubble: Cell<Option<&'static Bubble>>,
    pub outcome: Cell<Outcome>,
    reason: Cell<Option<&'static str>>,
    pub stack: Stack,
    /// What it is to run, until it starts.
    pub entry: Cell<*const Closure>,
    /// A word that the built-in packages need an address for. It keeps what it points to alive.
    pub scratch: Cell<usize>,
    pub defers: Cell<*mut DeferFrame>,
    pub panics: Cell<*const Panic>,
    /// Zero once it has ended.
    pub id: Cell<usize>,
    /// The address of its `go` statement, and the id of the goroutine that ran that.
    pub creator: Cell<(usize, usize)>,
}

static ALL: Lock<Vec<&'static Goroutine>> = Lock::new(Vec::new());
static RETIRED: Lock<Vec<&'static Goroutine>> = Lock::new(Vec::new());
static STARTED: AtomicUsize = AtomicUsize::new(0);
static ENDED: AtomicUsize = AtomicUsize::new(0);

/// Makes a parked goroutine.
pub fn spawn(entry: *const Closure, bubble: Option<&'static Bubble>) -> &'static Goroutine {
    let goroutine = processor().spare_goroutines.take(&RETIRED).unwrap_or_else(Goroutine::allocate);
    start(goroutine, entry, bubble)
}

/// Makes a goroutine with nothing to run, for a thread that holds no processor.
pub fn spawn_without_processor() -> &'static Goroutine {
    let spare = RETIRED.lock().pop();
    start(spare.unwrap_or_else(Goroutine::allocate), null(), None)
}

#[inline(always)]
fn start(
    goroutine: &'static Goroutine,
    entry: *const Closure,
    bubble: Option<&'static Bubble>,
) -> &'static Goroutine {
    goroutine.id.set(STARTED.fetch_add(1, Relaxed) + 1);
    goroutine.entry.set(entry);
    goroutine.creator.set((0, 0));
    goroutine.bubble.set(bubble);
    goroutine.is_durable.set(bubble.inspect(|bubble| bubble.note_spawned()).is_some());
    goroutine
}

/// Every goroutine that has not ended, the main one first. The world is stopped.
pub fn live() -> Vec<&'static Goroutine> {
    ALL.lock().iter().copied().filter(|goroutine| goroutine.id.get() != 0).collect()
}

pub extern "C" fn count() -> usize {
    // In this order, the difference is never too small.
    let ended = ENDED.load(core::sync::atomic::Ordering::SeqCst);
    started() - ended
}

pub extern "C" fn started() -> usize {
    STARTED.load(core::sync::atomic::Ordering::SeqCst)
}

pub extern "C" fn set_panic_on_fault(panics: u8) -> usize {
    current().panics_on_fault.replace(panics != 0).into()
}

pub extern "C" fn hold_word(word: usize) -> *mut usize {
    current().scratch.set(word);
    current().scratch.as_ptr()
}

impl Goroutine {
    fn allocate() -> &'static Self {
        // SAFETY: all zeros is a valid record.
        let goroutine = unsafe { &*malloc::persistent(size_of::<Self>()).cast() };
        ALL.lock().push(goroutine);
        goroutine
    }

    pub fn is_main(&self) -> bool {
        self.id.get() == 1
    }

    #[inline(always)]
    pub(super) fn is_bound(&self) -> bool {
        self.home.get().is_some()
    }

    #[inline(always)]
    pub(super) fn begin_wait(&self, reason: &'static str, is_durable: bool) {
        self.reason.set(Some(reason));
        self.is_durable.set(is_durable);
        self.is_waiting.store(true, Release);
    }

    /// Of all who might end its wait, only the first to call this is told to.
    #[inline(always)]
    pub fn claim(&self) -> bool {
        self.is_waiting.swap(false, AcqRel)
    }

    #[inline(always)]
    pub(super) fn end_wait(&self) {
        self.is_waiting.store(false, Relaxed);
        if self.is_durable.get() {
            self.is_durable.set(false);
            self.bubble.get().inspect(|bubble| bubble.note_unblocked());
        }
    }

    /// What a traceback says of it, and whether its wait is durable.
    pub fn status(&self) -> (&'static str, bool) {
        match self.reason.get() {
            Some(reason) if self.is_waiting.load(Relaxed) => (reason, self.is_durable.get()),
            _ if self.in_kernel.get() => ("syscall", false),
            _ if self.on_thread.load(Relaxed) => ("running", false),
            _ => ("runnable", false),
        }
    }

    /// The pages that its frames take, while it is suspended.
    pub fn stack_bytes(&self) -> usize {
        let frames = self.stack.in_use(self.stack_pointer.get());
        frames.iter().map(|frames| frames.len().next_multiple_of(4096)).sum()
    }

    /// Nothing may be running on its stack.
    pub(super) fn retire(&'static self) {
        self.stack.release();
        self.stack_pointer.set(0);
        self.panics.set(null());
        self.scratch.set(0);
        self.home.set(None);
        self.panics_on_fault.set(false);
        self.bubble.take().inspect(|bubble| bubble.note_ended(self));
        self.id.set(0);
        ENDED.fetch_add(1, Release);
        processor().spare_goroutines.put(self, &RETIRED);
    }
}
