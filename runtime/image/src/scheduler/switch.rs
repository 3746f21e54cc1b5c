//! Moving a thread from one stack to another.

use core::arch::naked_asm;
use core::mem::{ManuallyDrop, offset_of};
use core::sync::atomic::Ordering::{Acquire, Relaxed};

use super::local::{GOROUTINE, SYSTEM_STACK};
use super::{Goroutine, current, processor};
use crate::call;
use crate::lock::Backoff;

/// Where a suspended goroutine's frame pointer is, above the five other saved registers.
pub const FRAME_OFFSET: usize = 5 * 8;

/// Saves what a call must preserve, and the stack pointer in the current goroutine, left in `rax`.
macro_rules! suspend {
    () => {
        "push rbp; mov rbp, rsp; push rbx; push r12; push r13; push r14; push r15
         mov rax, fs:[{current}]; mov [rax + {stack_pointer}], rsp"
    };
}

macro_rules! restore {
    () => {
        "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp"
    };
}

pub(super) use {restore, suspend};

/// Suspends the current goroutine, and runs `next`, which is on no thread.
#[inline(always)]
pub fn to(next: &'static Goroutine) {
    prepare(next);
    // SAFETY: `next` is suspended.
    unsafe { swap(next) }
}

/// Runs `next` once it has left its last thread, and never returns to this stack.
pub fn resume(next: &'static Goroutine) -> ! {
    if !GOROUTINE.get().is_some_and(|own| core::ptr::eq(own, next)) {
        Backoff::until(|| !next.on_thread.load(Acquire));
    }
    prepare(next);
    // SAFETY: `next` is suspended.
    unsafe { enter(next) }
}

#[inline(always)]
pub(super) fn prepare(next: &'static Goroutine) {
    next.on_thread.store(true, Relaxed);
    if next.stack_pointer.get() == 0 {
        give_stack(next);
    }
    set_limit(next);
}

/// For a suspended goroutine that is about to run on this processor.
#[inline(always)]
pub fn set_limit(next: &Goroutine) {
    next.stack.has_run.set(true);
    // SAFETY: this thread holds the processor.
    unsafe { *processor().stack_limit() = next.stack.limit_at(next.stack_pointer.get()) };
}

#[inline(never)]
fn give_stack(goroutine: &Goroutine) {
    // Six zeroed registers, where to resume, and a null return address.
    let frame = [0, 0, 0, 0, 0, 0, begin as *const () as usize, 0];
    let start = goroutine.stack.acquire(goroutine.is_main()) - size_of_val(&frame);
    // SAFETY: the top of a stack that nothing else uses.
    unsafe { *(start as *mut _) = frame };
    goroutine.stack_pointer.set(start);
}

unsafe extern "C" fn begin() -> ! {
    call::closure(current().entry.replace(core::ptr::null()));
    super::exit()
}

#[unsafe(naked)]
unsafe extern "C" fn swap(next: &Goroutine) {
    naked_asm!(
        suspend!(),
        "mov fs:[{current}], rdi; mov rsp, [rdi + {stack_pointer}]",
        restore!(),
        // Only now is nothing of the old stack in use.
        "mov byte ptr [rax + {on_thread}], 0; ret",
        current = const GOROUTINE.offset(),
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
        on_thread = const offset_of!(Goroutine, on_thread),
    )
}

#[unsafe(naked)]
unsafe extern "C" fn enter(next: &Goroutine) -> ! {
    naked_asm!(
        "mov fs:[{current}], rdi; mov rsp, [rdi + {stack_pointer}]",
        restore!(),
        "ret",
        current = const GOROUTINE.offset(),
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
    )
}

/// Runs `work` on the thread's own stack, with the current goroutine suspended, so that its stack
/// can be scanned like any other. This returns when `work` does, or when the goroutine is resumed.
#[inline(always)]
pub fn on_system_stack<F: FnOnce()>(work: F) {
    unsafe extern "C" fn run<F: FnOnce()>(work: *mut u8) {
        work.cast::<F>().read()();
    }
    let mut work = ManuallyDrop::new(work);
    // SAFETY: `run` takes the closure, once.
    unsafe { call_on_system_stack((&raw mut work).cast(), run::<F>) }
}

#[unsafe(naked)]
unsafe extern "C" fn call_on_system_stack(argument: *mut u8, work: unsafe extern "C" fn(*mut u8)) {
    naked_asm!(
        suspend!(),
        "mov rbx, rsp; mov rsp, fs:[{system_stack}]",
        "call rsi; mov rsp, rbx",
        restore!(),
        "ret",
        system_stack = const SYSTEM_STACK.offset(),
        current = const GOROUTINE.offset(),
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
    )
}
