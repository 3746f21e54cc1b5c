//! The kernel's threads. Each one finds its record through its [`local`](super::local) words.
//!
//! A program makes them itself, but one with C in it has libc make them, on libc's stacks.

use core::arch::{asm, naked_asm};
use core::cell::Cell;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

use super::local::{GOROUTINE, SYSTEM_STACK, THREAD};
use super::processor::{RESTING, RUNNING};
use super::{Goroutine, Processor, dispatch, monitor, world};
use crate::lock::Bell;
use crate::os::{libc, signal};
use crate::panic::crash;
use crate::{report, sys};

/// A thread's memory holds its stack for signal handlers, its own stack and local words unless
/// it has libc's, and then its record.
const SIGNAL_STACK: usize = 64 << 10;
const BOTH_STACKS: usize = SIGNAL_STACK + (192 << 10);
const SET_GS: usize = 0x1001;
const SET_FS: usize = 0x1002;

#[repr(C)]
pub struct Thread {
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
    /// How many calls from C are under way. They bind it too.
    callbacks: Cell<usize>,
    /// Whether C made it. Then it is always bound.
    pub is_foreign: Cell<bool>,
    pub(super) is_searching: Cell<bool>,
    /// The id of a processor for it, and whether it is to search for work.
    gift: Cell<(usize, bool)>,
    bell: Bell,
    pub is_dying: Cell<bool>,
}

static LATEST: AtomicPtr<Thread> = AtomicPtr::new(null_mut());
static COUNT: AtomicUsize = AtomicUsize::new(1);
static MAX_THREADS: AtomicUsize = AtomicUsize::new(10_000);

#[inline(always)]
pub fn current_thread() -> &'static Thread {
    // SAFETY: only a signal handler or a callback runs on a thread with no record, and those check.
    unsafe { THREAD.get().unwrap_unchecked() }
}

/// The running goroutine. There must be one.
#[inline(always)]
pub extern "C" fn current() -> &'static Goroutine {
    // SAFETY: the caller's promise.
    unsafe { GOROUTINE.get().unwrap_unchecked() }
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

/// Makes the process's first thread one of ours, which holds the first processor. Under libc it
/// keeps its stack, which is free below `stack`.
pub fn adopt_first(stack: usize) {
    let thread = Thread::make();
    if libc::get().is_some() {
        SYSTEM_STACK.set(stack & !15);
    } else {
        // SAFETY: nothing else in the process uses the segment.
        unsafe { sys::call(sys::ARCH_PRCTL, [SET_FS, thread.address()]) };
        SYSTEM_STACK.set(thread.own_stack());
    }
    thread.occupy();
    thread.hold(Processor::with_id(0));
}

/// Gives a record to a thread that C made, until that ends.
pub(super) unsafe fn adopt_foreign() {
    let thread = Thread::reuse_or_make();
    thread.is_foreign.set(true);
    thread.occupy();
    signal::unblock_essentials();
    libc::get().inspect(|libc| (libc.watch_thread)());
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

/// Takes no lock of ours, so that a signal handler may call it unless that has interrupted C.
pub fn start(work: fn() -> !) -> &'static Thread {
    if COUNT.fetch_add(1, Relaxed) >= MAX_THREADS.load(Relaxed) {
        report!("runtime: program exceeds {}-thread limit\n", MAX_THREADS.load(Relaxed));
        crash::fatal("thread exhaustion");
    }
    let thread = Thread::reuse_or_make();
    // No signal may reach it before it has a stack for the handler.
    let mask = signal::block_all();
    // SAFETY: the record is unused.
    let error = unsafe {
        match libc::get() {
            Some(libc) => (libc.start_thread)(thread, work as usize) as isize,
            None => -clone(thread, work).min(0),
        }
    };
    signal::set_mask(mask);
    if error != 0 {
        report!("runtime: failed to create new OS thread (errno={error})\n");
        crash::fatal("newosproc");
    }
    thread
}

/// Returns the new thread's id, or a negated error number.
unsafe fn clone(thread: &Thread, work: fn() -> !) -> isize {
    // It shares memory, files and handlers, is a thread, and gets its `fs`. The kernel writes its
    // id, and clears that when it ends.
    const FLAGS: usize = 0xf00 | 0x5_0000 | 0x8_0000 | 0x30_0000;
    let result: isize;
    // The child has a stack of its own, and leaves this block only by the call.
    asm!(
        "syscall; test rax, rax; jnz 2f",
        "xor ebp, ebp; mov fs:[{system_stack}], rsp; mov rdi, r8; mov rsi, r9; call {begin}",
        "2:",
        begin = sym begin,
        system_stack = const SYSTEM_STACK.offset(),
        inlateout("rax") sys::CLONE => result,
        in("rdi") FLAGS, in("rsi") thread.own_stack(), in("r8") thread.address(), in("r9") work,
        in("rdx") thread.id.as_ptr(), in("r10") thread.id.as_ptr(),
        out("rcx") _, out("r11") _,
    );
    result
}

/// Where a thread that libc has made for us starts. It returns by [`return_to_libc`].
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn rt_c_thread(thread: &'static Thread, work: usize) {
    naked_asm!(
        ".irp r, rbp,rbx,r12,r13,r14,r15,rax; push \\r; .endr",
        "xor ebp, ebp; mov fs:[{system_stack}], rsp; call {begin}",
        system_stack = const SYSTEM_STACK.offset(),
        begin = sym begin,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn return_to_libc() -> ! {
    naked_asm!(
        "mov rsp, fs:[{system_stack}]",
        ".irp r, rax,r15,r14,r13,r12,rbx,rbp; pop \\r; .endr",
        "ret",
        system_stack = const SYSTEM_STACK.offset(),
    )
}

#[allow(improper_ctypes_definitions)] // Only Rust calls `work`.
extern "C" fn begin(thread: &'static Thread, work: fn() -> !) -> ! {
    thread.occupy();
    signal::use_usual_mask();
    work()
}

pub extern "C" fn bind_current() {
    current_thread().bind(current());
}

pub extern "C" fn unbind_current() {
    let bindings = &current_thread().bindings;
    bindings.update(|count| count.saturating_sub(1));
    if !current_thread().is_bound() {
        current().home.set(None);
    }
}

impl Thread {
    fn reuse_or_make() -> &'static Self {
        let reusable = |it: &&Thread| it.id.load(SeqCst) == 0 && !it.in_use.swap(true, SeqCst);
        all().find(reusable).unwrap_or_else(Thread::make)
    }

    fn make() -> &'static Self {
        let Some(memory) = sys::map_sparse(0, BOTH_STACKS + size_of::<Self>()) else {
            report!("fatal error: no memory for a thread\n");
            sys::exit(2)
        };
        let record = (memory + BOTH_STACKS) as *mut Self;
        // SAFETY: the mapping is new, and all zeros is a valid record.
        unsafe {
            (*record).in_use.store(true, Relaxed);
            LATEST.update(SeqCst, SeqCst, |latest| {
                (*record).earlier = latest;
                record
            });
            &*record
        }
    }

    fn address(&self) -> usize {
        core::ptr::from_ref(self) as usize
    }

    /// Where the stack that lies in its own memory ends.
    fn own_stack(&self) -> usize {
        self.address() - abi::THREAD_LOCAL_SIZE
    }

    /// Makes this the record of the running thread.
    fn occupy(&'static self) {
        THREAD.set(Some(self));
        // It has its parent's segment, whatever the last user of this record had.
        self.segment.set(0);
        self.id.store(sys::thread_id(), SeqCst);
        signal::offer_stack(self.address() - BOTH_STACKS, SIGNAL_STACK);
    }

    /// For a thread of libc's, which then makes no more use of the record's memory.
    pub(super) fn leave_record(&self) {
        // A handler must not find half of this done.
        let mask = signal::block_all();
        signal::withdraw_stack(self.address() - BOTH_STACKS);
        THREAD.set(None);
        self.is_foreign.set(false);
        self.id.store(0, SeqCst);
        self.in_use.store(false, SeqCst);
        signal::set_mask(mask);
    }

    pub(super) fn enter_callback(&'static self, goroutine: &Goroutine) {
        self.callbacks.update(|count| count + 1);
        goroutine.home.set(Some(self));
    }

    pub(super) fn leave_callback(&self) {
        self.callbacks.update(|count| count - 1);
        if !self.is_bound() {
            current().home.set(None);
        }
    }

    pub(super) fn forget_bindings(&self) {
        self.bindings.set(0);
    }

    pub(super) fn bind(&'static self, goroutine: &Goroutine) {
        self.bindings.update(|count| count + 1);
        goroutine.home.set(Some(self));
    }

    pub(super) fn is_bound(&self) -> bool {
        self.bindings.get() != 0 || self.callbacks.get() != 0 || self.is_foreign.get()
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
        GOROUTINE.set(None);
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
        if self.is_foreign.get() {
            crash::fatal("runtime.Goexit called in a thread that was not created by Go runtime");
        }
        // `/proc/self` describes the first thread, so that one only sleeps.
        while self.earlier.is_null() {
            self.bell.wait();
        }
        signal::block_all();
        self.forget_bindings();
        COUNT.fetch_sub(1, Relaxed);
        if libc::get().is_some() {
            self.leave_record();
            // SAFETY: no callback is under way, so the stack starts where `rt_c_thread` left it.
            unsafe { return_to_libc() }
        }
        self.in_use.store(false, SeqCst);
        loop {
            // SAFETY: takes no memory. The record is reused only when the kernel has cleared `id`.
            unsafe { sys::call(sys::EXIT, [0]) };
        }
    }
}
