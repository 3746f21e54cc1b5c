//! Each goroutine's list of functions with deferred calls, and each such function's calls.

use core::arch::naked_asm;
use core::mem::{MaybeUninit, offset_of};

use abi::{Closure, DeferFrame};

use crate::heap::{self, StaticShape};
use crate::{call, scheduler};

/// A deferred call that does not fit in its frame.
#[repr(C)]
struct Overflow {
    closure: *const Closure,
    earlier: *mut u8,
}

static OVERFLOW: StaticShape = StaticShape::new::<Overflow>(&[0b11]);

/// Like C's `setjmp`. [`return_again`] is its `longjmp`.
#[unsafe(naked)]
pub unsafe extern "C" fn enter(frame: *mut DeferFrame) -> usize {
    naked_asm!(
        "mov [rdi], rbx; mov [rdi + 8], rbp; mov [rdi + 16], r12; mov [rdi + 24], r13",
        "mov [rdi + 32], r14; mov [rdi + 40], r15; mov [rdi + 48], rsp",
        "mov rax, [rsp]; mov [rdi + 56], rax",
        "mov rcx, fs:[{current}]; add rcx, {defers}; mov [rdi + {list}], rcx",
        "mov rax, [rcx]; mov [rdi + {previous}], rax; mov [rcx], rdi",
        // The collector reads the unused places too, where a stale word would pin its object.
        "xor eax, eax; mov [rdi + {count}], rax; mov [rdi + {rest}], rax",
        "mov [rdi + {first}], rax; mov [rdi + {first} + 8], rax; mov [rdi + {first} + 16], rax",
        "ret",
        current = const scheduler::local::GOROUTINE.offset(),
        defers = const offset_of!(scheduler::Goroutine, defers),
        previous = const offset_of!(DeferFrame, previous),
        list = const offset_of!(DeferFrame, list),
        count = const offset_of!(DeferFrame, count),
        first = const offset_of!(DeferFrame, first),
        rest = const offset_of!(DeferFrame, rest),
    )
}

const _: () = assert!(abi::FIRST_DEFERS == 3, "`enter` clears three");

/// Cuts the stack back to the call of [`enter`], runs the remaining calls, and returns 1 from it.
#[unsafe(naked)]
pub unsafe extern "C" fn return_again(frame: *mut DeferFrame) -> ! {
    naked_asm!(
        "mov rbx, [rdi]; mov rbp, [rdi + 8]; mov r12, [rdi + 16]; mov r13, [rdi + 24]",
        "mov r14, [rdi + 32]; mov r15, [rdi + 40]; mov rsp, [rdi + 48]",
        "mov rax, [rdi + 56]; mov [rsp], rax",
        "push rbp; mov rbp, rsp; call {run}; pop rbp",
        "mov eax, 1; ret",
        run = sym run,
    )
}

pub unsafe extern "C" fn push(frame: &mut DeferFrame, closure: *const Closure) {
    match frame.first.get_mut(frame.count) {
        Some(place) => *place = closure,
        None => push_overflow(frame, closure),
    }
    frame.count += 1;
}

#[inline(never)]
unsafe fn push_overflow(frame: &mut DeferFrame, closure: *const Closure) {
    let node = heap::new(OVERFLOW.get());
    *node.cast() = Overflow { closure, earlier: frame.rest };
    frame.rest = node;
}

#[inline]
pub unsafe fn pop(frame: *mut DeferFrame) -> Option<*const Closure> {
    let frame = &mut *frame;
    frame.count = frame.count.checked_sub(1)?;
    Some(frame.first.get(frame.count).copied().unwrap_or_else(|| {
        let node = frame.rest.cast::<Overflow>().read();
        frame.rest = node.earlier;
        node.closure
    }))
}

/// The closures that only the heap points to. They may lie in the function's own frame.
pub unsafe fn overflowed(frame: &DeferFrame) -> impl Iterator<Item = *const Closure> {
    let mut next = frame.rest;
    (abi::FIRST_DEFERS..frame.count).map(move |_| {
        let node = next.cast::<Overflow>().read();
        next = node.earlier;
        node.closure
    })
}

pub unsafe extern "C" fn run(frame: *mut DeferFrame) {
    while let Some(closure) = pop(frame) {
        call::closure(closure);
    }
    *(*frame).list = (*frame).previous;
}

/// Runs `body` as a Go function that has deferred `closure` would.
pub fn with_deferred(closure: *const Closure, mut body: &mut dyn FnMut()) {
    type Body<'a> = &'a mut dyn FnMut();

    unsafe extern "C" fn inside(frame: *mut DeferFrame, closure: *const Closure, body: &mut Body) {
        push(&mut *frame, closure);
        body();
        run(frame);
    }

    /// Rust has no functions that return twice, so this one hides the second return.
    #[unsafe(naked)]
    unsafe extern "C" fn guarded(frame: *mut DeferFrame, closure: *const Closure, body: &mut Body) {
        // `enter` changes only `rax` and `rcx`.
        naked_asm!(
            "push rbp; mov rbp, rsp",
            "call {enter}; test eax, eax; jnz 2f; call {inside}",
            "2: pop rbp; ret",
            enter = sym enter,
            inside = sym inside,
        )
    }

    let mut frame = MaybeUninit::zeroed();
    // SAFETY: the frame is unlinked on both ways out.
    unsafe { guarded(frame.as_mut_ptr(), closure, &mut body) }
}
