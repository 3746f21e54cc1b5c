//! Calls between Rust and compiled Go.
//!
//! Go code uses Cranelift's `tail` convention. It has C's argument registers and preserves what C
//! does, but returns its results in `rax`, `rcx`, `rdx`, `rsi`, `rdi`, `r8`, `r9` and `r10`, and
//! pops its stack arguments.

use core::arch::{asm, naked_asm};
use core::mem::offset_of;

use abi::{Closure, Local, Registers};

/// Calls Go code with up to six words, and returns its first four result words.
///
/// # Safety
/// The arguments must be what the code expects.
#[inline(always)]
pub unsafe fn go<const N: usize>(code: usize, given: [usize; N]) -> [usize; 4] {
    const { assert!(N <= 6) };
    let argument = |index: usize| given.get(index).copied().unwrap_or(0);
    let mut results = [0; 4];
    asm!(
        "call rax",
        inlateout("rax") code => results[0],
        in("rdi") argument(0),
        inlateout("rsi") argument(1) => results[3],
        inlateout("rdx") argument(2) => results[2],
        inlateout("rcx") argument(3) => results[1],
        in("r8") argument(4),
        in("r9") argument(5),
        clobber_abi("C"),
    );
    results
}

/// Calls a `func()`. A nil one faults, and so panics.
#[inline(always)]
pub unsafe fn closure(closure: *const Closure) {
    asm!("call [rdi]", in("rdi") closure, clobber_abi("C"));
}

/// A `func()` written in Rust.
#[repr(C)]
pub struct RustClosure(pub unsafe extern "C" fn(*const Closure));

impl RustClosure {
    pub fn as_closure(&self) -> *const Closure {
        core::ptr::from_ref(self).cast()
    }
}

#[unsafe(naked)]
pub unsafe extern "C" fn with_registers(code: usize, registers: *mut Registers) {
    naked_asm!(
        // Twice, since the callee owns its stack arguments up to a multiple of 16 bytes.
        "push rbp; mov rbp, rsp; push rsi; push rsi",
        "mov rax, rdi; mov r11, rsi",
        "mov rsi, [r11 + {stack}]; mov rcx, [r11 + {stack_words}]",
        "lea rdx, [8 * rcx]; sub rsp, rdx; and rsp, -16",
        "jrcxz 3f",
        "2: mov rdx, [rsi + 8 * rcx - 8]; mov [rsp + 8 * rcx - 8], rdx; dec rcx; jnz 2b",
        "3:",
        ".irp n, 0,1,2,3,4,5,6,7; movq xmm\\n, qword ptr [r11 + {floats} + 8 * \\n]; .endr",
        "mov rdi, [r11]; mov rsi, [r11 + 8]; mov rdx, [r11 + 16]",
        "mov rcx, [r11 + 24]; mov r8, [r11 + 32]; mov r9, [r11 + 40]",
        "call rax",
        "mov r11, [rbp - 8]",
        "mov [r11], rax; mov [r11 + 8], rcx; mov [r11 + 16], rdx; mov [r11 + 24], rsi",
        "mov [r11 + 32], rdi; mov [r11 + 40], r8; mov [r11 + 48], r9; mov [r11 + 56], r10",
        ".irp n, 0,1,2,3,4,5,6,7; movq qword ptr [r11 + {floats} + 8 * \\n], xmm\\n; .endr",
        "leave; ret",
        floats = const offset_of!(Registers, floats),
        stack = const offset_of!(Registers, stack),
        stack_words = const offset_of!(Registers, stack_words),
    )
}

core::arch::global_asm!(".globl rt_mailbox; .set rt_mailbox, {}", const offset_of!(Local, mailbox));

/// Zeroes the stack just below the pointer. The frames that lead to a collection have gaps, where
/// an old pointer would otherwise be found every time.
#[macro_export]
macro_rules! wipe_stack {
    () => {
        "xorps xmm15, xmm15
         .set .Ldepth, 16; .rept 24; movups [rsp - .Ldepth], xmm15; .set .Ldepth, .Ldepth + 16; .endr"
    };
}

/// The body of a cold entry point: passes the mailbox to a C function as its arguments, and puts
/// two result words back. It saves the registers where [`abi::COLD_SAVED`] says.
#[macro_export]
macro_rules! cold_call {
    ($function:path) => {
        core::arch::naked_asm!(
            "push rbp; mov rbp, rsp",
            ".irp r, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11; push \\r; .endr",
            "sub rsp, 264",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; movups [rsp + 16 * \\n], xmm\\n; .endr",
            $crate::wipe_stack!(),
            "mov rdi, gs:[{mailbox}]; mov rsi, gs:[{mailbox} + 8]; mov rdx, gs:[{mailbox} + 16]",
            "mov rcx, gs:[{mailbox} + 24]; mov r8, gs:[{mailbox} + 32]",
            "call {function}",
            "mov gs:[{mailbox}], rax; mov gs:[{mailbox} + 8], rdx",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; movups xmm\\n, [rsp + 16 * \\n]; .endr",
            "add rsp, 264",
            ".irp r, r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax; pop \\r; .endr",
            "pop rbp; ret",
            mailbox = const core::mem::offset_of!(abi::Local, mailbox),
            function = sym $function,
        )
    };
}

/// A result of two words, which C returns in `rax` and `rdx`.
#[repr(C)]
pub struct Pair<A, B>(pub A, pub B);

/// The frame of the function that this is inlined into.
#[inline(always)]
pub fn frame_pointer() -> usize {
    let frame;
    // SAFETY: only reads a register.
    unsafe { asm!("mov {}, rbp", out(reg) frame, options(nostack, preserves_flags)) };
    frame
}
