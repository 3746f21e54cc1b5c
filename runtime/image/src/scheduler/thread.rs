//! The kernel's threads. Each one's `fs` segment starts at its record.

use core::arch::asm;
use core::cell::Cell;
use core::mem::offset_of;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

use super::processor::{RESTING, RUNNING};
use super::{Goroutine, Processor, dispatch, monitor, world};
use crate::lock::Bell;
use crate::os::signal;
use crate::panic::crash;
use crate::{report, sys};

/// A thread's memory holds its stack for signal handlers, its own stack, and then its record.
const SIGNAL_STACK: usize = 64 << 10;
const BOTH_STACKS: usize = SIGNAL_STACK + (192 << 10);
const SET_GS: usize = 0x1001;
const SET_FS: usize = 0x1002;

#[repr(C)]
pub struct Thread {
    /// Its own stack ends here.
    itself: usize,
    pub goroutine: Cell<*const Goroutine>,
    pub processor: Cell<Option<&'static Processor>>,
    /// Where its `gs` segment starts.
    segment: Cell<usize>,
    /// The kernel's id for it, which the kernel clears when it ends.
    pub id: AtomicU32,
    /// Whether a thread uses this record, or is about to.
    in_use: AtomicBool,
    /// The one made before it.
    earlier: *const Thread,
    /// How many calls of `runtime.LockOSThread` bind it to its goroutine.
    bindings: Cell<usize>,
    pub(super) is_searching: Cell<bool>,
    /// The id of a processor for it, and whether it is to search for work.
    gift: Cell<(usize, bool)>,
    bell: Bell,
    /// A return address that [`super::preempt`] has replaced, and where it was.
    pub(super) diverted: Cell<[usize; 2]>,
    pub is_dying: Cell<bool>,
}

static LATEST: AtomicPtr<Thread> = AtomicPtr::new(null_mut());
static COUNT: AtomicUsize = AtomicUsize::new(1);
static MAX_THREADS: AtomicUsize = AtomicUsize::new(10_000);

#[inline(always)]
fn word<T, const OFFSET: usize>() -> *const T {
    let address;
    // SAFETY: the segment starts at this thread's record.
    unsafe {
        asm!("mov {}, fs:[{}]", out(reg) address, const OFFSET,
            options(nostack, preserves_flags, readonly));
    }
    address
}

#[inline(always)]
pub fn current_thread() -> &'static Thread {
    // SAFETY: records are never freed.
    unsafe { &*word::<Thread, { offset_of!(Thread, itself) }>() }
}

/// The running goroutine. There must be one.
#[inline(always)]
pub extern "C" fn current() -> &'static Goroutine {
    // SAFETY: goroutine records are never freed.
    unsafe { &*word::<Goroutine, { offset_of!(Thread, goroutine) }>() }
}

/// Every record, including those of threads that have ended.
pub fn all() -> impl Iterator<Item = &'static Thread> {
    // SAFETY: a record is published when it is whole, and is never freed.
    unsafe { core::iter::successors(LATEST.load(SeqCst).as_ref(), |it| it.earlier.as_ref()) }
}

pub extern "C" fn count() -> usize {
    COUNT.load(Relaxed)
}

pub extern "C" fn set_max_threads(count: usize) -> usize {
    MAX_THREADS.swap(count, Relaxed)
}

/// Makes the process's first thread one of ours, which holds the first processor.
pub fn adopt_first() {
    let thread = Thread::make();
    // SAFETY: nothing else in the process uses the segment.
    unsafe {
        sys::call(sys::ARCH_PRCTL, [SET_FS, thread.itself]);
        thread.id.store(sys::call(sys::GETTID, []) as u32, Relaxed);
    }
    signal::prepare_thread(thread.itself - BOTH_STACKS, SIGNAL_STACK);
    thread.hold(Processor::with_id(0));
}

/// Starts a thread that runs goroutines on a processor.
pub fn start_worker(processor: usize, is_searching: bool) {
    // A thread inherits the state of its parent, which a bound goroutine may have changed.
    if current_thread().is_bound() {
        return monitor::ask_for_worker(processor, is_searching);
    }
    let work = || {
        current_thread().wait_for_processor();
        dispatch::run(None)
    };
    start(work).give(processor, is_searching);
}

/// Takes no lock, so that a signal handler may call it.
pub fn start(work: fn() -> !) -> &'static Thread {
    // It shares memory, files and handlers, is a thread, and gets its `fs`. The kernel writes its
    // id, and clears that when it ends.
    const FLAGS: usize = 0xf00 | 0x5_0000 | 0x8_0000 | 0x30_0000;
    if COUNT.fetch_add(1, Relaxed) >= MAX_THREADS.load(Relaxed) {
        report!("runtime: program exceeds {}-thread limit\n", MAX_THREADS.load(Relaxed));
        crash::fatal("thread exhaustion");
    }
    let reusable = |it: &&Thread| it.id.load(SeqCst) == 0 && !it.in_use.swap(true, SeqCst);
    let thread = all().find(reusable).unwrap_or_else(Thread::make);
    // No signal may reach it before it has a stack for the handler.
    let mask = signal::block_all();
    let result: isize;
    // SAFETY: the child has a stack of its own, and leaves this block only by the call.
    unsafe {
        asm!(
            "syscall; test rax, rax; jnz 2f",
            "xor ebp, ebp; mov rdi, r9; call {begin}",
            "2:",
            begin = sym begin,
            inlateout("rax") sys::CLONE => result,
            in("rdi") FLAGS, in("rsi") thread.itself, in("r8") thread.itself, in("r9") work,
            in("rdx") thread.id.as_ptr(), in("r10") thread.id.as_ptr(),
            out("rcx") _, out("r11") _,
        );
    }
    signal::set_mask(mask);
    if result < 0 {
        report!("runtime: failed to create new OS thread (errno={})\n", -result);
        crash::fatal("newosproc");
    }
    thread
}

#[allow(improper_ctypes_definitions)] // Only Rust calls `work`.
extern "C" fn begin(work: fn() -> !) -> ! {
    // It has its parent's segment, whatever the last user of this record had.
    current_thread().segment.set(0);
    signal::prepare_thread(current_thread().itself - BOTH_STACKS, SIGNAL_STACK);
    work()
}

pub extern "C" fn bind_current() {
    current_thread().bind(current());
}

pub extern "C" fn unbind_current() {
    let bindings = &current_thread().bindings;
    bindings.update(|count| count.saturating_sub(1));
    if bindings.get() == 0 {
        current().home.set(None);
    }
}

impl Thread {
    fn make() -> &'static Self {
        let Some(memory) = sys::map_sparse(0, BOTH_STACKS + size_of::<Self>()) else {
            report!("fatal error: no memory for a thread\n");
            sys::exit(2)
        };
        let record = (memory + BOTH_STACKS) as *mut Self;
        // SAFETY: the mapping is new, and all zeros is a valid record.
        unsafe {
            (*record).itself = record as usize;
            (*record).in_use.store(true, Relaxed);
            LATEST.update(SeqCst, SeqCst, |latest| {
                (*record).earlier = latest;
                record
            });
            &*record
        }
    }

    pub(super) fn bind(&'static self, goroutine: &Goroutine) {
        self.bindings.update(|count| count + 1);
        goroutine.home.set(Some(self));
    }

    pub(super) fn is_bound(&self) -> bool {
        self.bindings.get() != 0
    }

    /// Starts to use a processor that is its own now, once the world is not stopped.
    pub(super) fn hold(&self, processor: &'static Processor) {
        if self.segment.replace(processor.address()) != processor.address() {
            // SAFETY: only the runtime and compiled code use the segment.
            unsafe { sys::call(sys::ARCH_PRCTL, [SET_GS, processor.address()]) };
        }
        self.processor.set(Some(processor));
        processor.state.store(RUNNING, SeqCst);
        self.keep(processor);
    }

    /// Goes on with its processor, which it has just marked as running.
    #[inline]
    pub(super) fn keep(&self, processor: &Processor) {
        processor.holder.store(self.id.load(Relaxed), Relaxed);
        world::pause_if_stopping();
    }

    pub(super) fn release_processor(&self) -> &'static Processor {
        let processor = self.processor.take().expect("the thread holds a processor");
        processor.state.store(RESTING, Release);
        processor
    }

    /// Lets other threads resume the current goroutine. Its stack is theirs from here on.
    pub(super) fn release_goroutine(&self) -> &'static Goroutine {
        let goroutine = current();
        self.goroutine.set(null());
        goroutine.on_thread.store(false, Release);
        goroutine
    }

    /// For a thread that is in [`Self::wait_for_processor`], or soon will be.
    pub(super) fn give(&self, processor: usize, is_searching: bool) {
        self.gift.set((processor, is_searching));
        self.bell.ring();
    }

    pub(super) fn wait_for_processor(&self) {
        self.bell.wait();
        let (id, is_searching) = self.gift.get();
        self.is_searching.set(is_searching);
        self.hold(Processor::with_id(id));
    }

    pub(super) fn end(&self) -> ! {
        // `/proc/self` describes the first thread, so that one only sleeps.
        while self.earlier.is_null() {
            self.bell.wait();
        }
        signal::block_all();
        self.bindings.set(0);
        COUNT.fetch_sub(1, Relaxed);
        self.in_use.store(false, SeqCst);
        loop {
            // SAFETY: takes no memory. The record is reused only when the kernel has cleared `id`.
            unsafe { sys::call(sys::EXIT, [0]) };
        }
    }
}
