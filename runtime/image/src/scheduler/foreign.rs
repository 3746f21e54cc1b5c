//! Calls into C, and from C back into Go.
//!
//! C runs on the thread's own stack, and counts as a [`kernel`] call: its goroutine is suspended,
//! so the collector does not wait for it, and the monitor takes its processor if it is slow.
//!
//! A callback undoes that for a while. It goes on below the goroutine's suspended frames, with the
//! goroutine bound to the thread, since C's frames are there. The thread's stack then starts below
//! those. A thread that C made has no goroutine, and gets a new one for each callback.

use core::arch::naked_asm;
use core::mem::offset_of;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU32, AtomicUsize};

use super::local::{GOROUTINE, SYSTEM_STACK, THREAD};
use super::processor::{self, IN_KERNEL, RESTING};
use super::switch::{self, FRAME_OFFSET};
use super::thread::{self, current_thread};
use super::{Goroutine, Processor, current, goroutine, idle, kernel, monitor, safe_point, stack};
use crate::panic::defer;
use crate::{call, sys};

/// A wrapper that Go's `cgo` tool wrote. It takes a record of arguments and results.
pub type CFunction = unsafe extern "C" fn(frame: *mut u8) -> i32;

/// Becomes 1 once the packages are initialized.
static IS_READY: AtomicU32 = AtomicU32::new(0);

/// Returns what the wrapper does, which is `errno` if that was asked for.
pub unsafe extern "C" fn call(function: CFunction, frame: *mut u8) -> isize {
    let calls: &AtomicUsize = &processor::processor().c_calls;
    calls.store(calls.load(Relaxed) + 1, Relaxed);
    // This is `kernel::block`, without the cost of its closures.
    current().in_kernel.set(true);
    call_on_system_stack(frame, function);
    current().in_kernel.set(false);
    safe_point();
    current().c_result.get() as isize
}

#[unsafe(naked)]
unsafe extern "C" fn call_on_system_stack(frame: *mut u8, function: CFunction) {
    naked_asm!(
        switch::suspend!(),
        "mov r12, rax; mov rbx, rsp; mov rsp, fs:[{system_stack}]",
        // As `kernel::enter` does.
        "inc dword ptr gs:[{kernel_calls}]; mov byte ptr gs:[{state}], {in_kernel}",
        "call rsi; mov [r12 + {c_result}], eax",
        "call {leave}; mov rsp, rbx",
        switch::restore!(),
        "ret",
        current = const GOROUTINE.offset(),
        system_stack = const SYSTEM_STACK.offset(),
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
        c_result = const offset_of!(Goroutine, c_result),
        kernel_calls = const offset_of!(Processor, kernel_calls),
        state = const offset_of!(Processor, state),
        in_kernel = const IN_KERNEL,
        leave = sym kernel::leave,
    )
}

pub extern "C" fn count_calls() -> usize {
    processor::all().map(|processor| processor.c_calls.load(Relaxed)).sum()
}

/// Called before the packages are initialized, if C can call any function. `exports` lists those,
/// which is how the compiler knows that the program reaches them.
pub extern "C" fn expect_callbacks(_exports: *const u8) {
    // A thread of C's may yet wake a goroutine, so there is never a deadlock.
    idle::count_stranded(1);
}

/// Called after that. As under Go, C's own threads wait until then.
pub extern "C" fn admit_threads() {
    IS_READY.store(1, SeqCst);
    sys::wake_all(&IS_READY);
}

/// C calls the Go function at `code`, which takes a record of arguments and results.
#[unsafe(no_mangle)]
unsafe extern "C" fn rt_c_call_back(code: usize, frame: usize) {
    match GOROUTINE.get() {
        Some(goroutine) => {
            let suspended_at = goroutine.stack_pointer.get();
            resume_and_call(goroutine, code, frame);
            goroutine.stack_pointer.set(suspended_at);
            goroutine.in_kernel.set(true);
        }
        None => {
            let goroutine = adopt();
            resume_and_call(goroutine, code, frame);
            current_thread().forget_bindings();
            current_thread().release_goroutine().retire();
        }
    }
    // Even a thread of C's keeps the processor, as its next callback may come soon.
    kernel::enter();
}

/// Gives a thread of C's a goroutine, as if that had been in the kernel.
unsafe fn adopt() -> &'static Goroutine {
    if THREAD.get().is_none() {
        while IS_READY.load(SeqCst) == 0 {
            sys::wait_while(&IS_READY, 0, None);
        }
        thread::adopt_foreign();
        monitor::start();
        idle::count_stranded(1);
    }
    let goroutine = goroutine::spawn_without_processor();
    goroutine.on_thread.store(true, Relaxed);
    GOROUTINE.set(Some(goroutine));
    goroutine
}

/// The thread is one that C made, and has made callbacks.
#[unsafe(no_mangle)]
extern "C" fn rt_c_thread_ends() {
    let thread = current_thread();
    match thread.processor.take() {
        Some(own) if own.state.compare_exchange(IN_KERNEL, RESTING, SeqCst, SeqCst).is_ok() => {
            idle::hand_off(own)
        }
        _ => idle::count_stranded(-1),
    }
    thread.leave_record();
}

/// Returns with a processor, and with the goroutine still current.
unsafe fn resume_and_call(goroutine: &'static Goroutine, code: usize, frame: usize) {
    current_thread().enter_callback(goroutine);
    // Until then the collector may be reading the stack, and giving back its unused pages.
    kernel::leave_bound();
    goroutine.in_kernel.set(false);
    switch::prepare(goroutine);
    let callback = Callback { code, frame, outer_stack: SYSTEM_STACK.get() };
    call_on_stack(&callback, goroutine.stack_pointer.get());
}

struct Callback {
    code: usize,
    frame: usize,
    outer_stack: usize,
}

/// Calls [`run`] below the suspended frames at `pointer`, as their callee.
#[unsafe(naked)]
unsafe extern "C" fn call_on_stack(callback: &Callback, pointer: usize) {
    naked_asm!(
        "push rbp; push rbx; push rax; mov rbx, rsp; mov fs:[{system_stack}], rsp",
        "lea rbp, [rsi + {frame}]; mov rsp, rsi; and rsp, -16",
        "call {run}",
        "mov rsp, rbx; pop rax; pop rbx; pop rbp; ret",
        system_stack = const SYSTEM_STACK.offset(),
        frame = const FRAME_OFFSET,
        run = sym run,
    )
}

unsafe extern "C" fn run(callback: &Callback) {
    /// A deferred call. So it also runs when a panic passes, which abandons C's frames.
    #[repr(C)]
    struct Leave(extern "C" fn(&Leave), usize);
    extern "C" fn leave(&Leave(_, outer_stack): &Leave) {
        SYSTEM_STACK.set(outer_stack);
        current_thread().leave_callback();
    }
    let (&Callback { code, frame, .. }, leave) = (callback, Leave(leave, callback.outer_stack));
    safe_point();
    // C and Go may call each other without end, and no check of the compiler's sees that cycle.
    stack::with_room(|| {
        defer::with_deferred((&raw const leave).cast(), &mut || _ = call::go(code, [frame]))
    });
}
