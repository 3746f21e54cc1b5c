//! Moving the processor from one stack to another.

use core::arch::naked_asm;
use core::cell::UnsafeCell;
use core::mem::offset_of;

use super::stack::Stack;
use super::{CURRENT, Goroutine, current};
use crate::call;
use crate::global::Global;

/// Where a suspended goroutine's frame pointer is, above the five other saved registers.
pub const FRAME_OFFSET: usize = 5 * 8;

const SYSTEM_STACK_SIZE: usize = 128 << 10;

/// For work that must not be on a goroutine's stack: collecting, and copying frames.
static SYSTEM_STACK: Global<UnsafeCell<[u128; SYSTEM_STACK_SIZE / 16]>> =
    Global(UnsafeCell::new([0; _]));

/// Saves what a call must preserve, and the stack pointer in the current goroutine.
macro_rules! suspend {
    () => {
        "push rbp; mov rbp, rsp; push rbx; push r12; push r13; push r14; push r15
         mov rax, [rip + {current}]; mov [rax + {stack_pointer}], rsp"
    };
}

macro_rules! resume {
    () => {
        "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret"
    };
}

/// Suspends the current goroutine, which may be `next` itself, and runs `next`.
#[inline]
pub fn to(next: &'static Goroutine) {
    next.status.set("running");
    // SAFETY: `next` is suspended, or is about to be.
    unsafe {
        if next.stack.get().is_some_and(|stack| stack.is_held_by(next)) {
            swap(next);
        } else {
            swap_and_move_in(next);
        }
    }
}

/// Runs `next`, and never returns to this stack.
pub fn leave_for(next: &'static Goroutine) -> ! {
    next.status.set("running");
    // SAFETY: `next` is suspended.
    unsafe { move_in_and_resume(next) }
}

#[unsafe(naked)]
unsafe extern "C" fn swap(next: &Goroutine) {
    naked_asm!(
        suspend!(),
        "mov [rip + {current}], rdi; mov rsp, [rdi + {stack_pointer}]",
        resume!(),
        current = sym CURRENT,
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
    )
}

#[unsafe(naked)]
unsafe extern "C" fn swap_and_move_in(next: &Goroutine) {
    naked_asm!(
        suspend!(),
        "jmp {finish}",
        current = sym CURRENT,
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
        finish = sym move_in_and_resume,
    )
}

#[unsafe(naked)]
unsafe extern "C" fn move_in_and_resume(next: &Goroutine) -> ! {
    naked_asm!(
        "lea rsp, [rip + {system_stack} + {size}]; xor ebp, ebp",
        "call {move_in}; mov rsp, rax",
        resume!(),
        system_stack = sym SYSTEM_STACK,
        size = const SYSTEM_STACK_SIZE,
        move_in = sym move_in,
    )
}

/// Puts the goroutine's frames on its stack, and returns its stack pointer.
unsafe extern "C" fn move_in(next: &'static Goroutine) -> usize {
    CURRENT.set(next);
    match next.stack.get() {
        Some(stack) if stack.is_held_by(next) => {}
        Some(stack) => stack.hand_over(next, &next.saved_frames.borrow()),
        None => {
            let stack = Stack::acquire();
            next.stack.set(Some(stack));
            // Six zeroed registers, where to resume, and a null return address.
            stack.hand_over(next, &[0, 0, 0, 0, 0, 0, begin as *const () as usize, 0]);
        }
    }
    next.stack_pointer.get()
}

unsafe extern "C" fn begin() -> ! {
    call::closure(current().entry.replace(core::ptr::null()));
    super::exit()
}

/// Runs `work` with the current goroutine suspended, so that its stack can be scanned like any
/// other. Nothing that `work` leaves behind can later be taken for one of its pointers.
#[unsafe(naked)]
pub extern "C" fn on_system_stack(work: extern "C" fn()) {
    naked_asm!(
        suspend!(),
        "mov rbx, rsp; lea rsp, [rip + {system_stack} + {size}]",
        "call rdi; mov rsp, rbx",
        resume!(),
        current = sym CURRENT,
        stack_pointer = const offset_of!(Goroutine, stack_pointer),
        system_stack = sym SYSTEM_STACK,
        size = const SYSTEM_STACK_SIZE,
    )
}
