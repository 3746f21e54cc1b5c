//! The machine code of the functions that package `reflect` makes, and the list of types.

use core::arch::naked_asm;
use core::mem::offset_of;

use abi::{List, Registers, Type};

pub extern "C" fn rt_all_types() -> List<*const Type> {
    List::new(crate::types::all())
}

pub extern "C" fn rt_bound_method_code() -> unsafe extern "C" fn() {
    bound_method
}

pub extern "C" fn rt_made_func_code() -> unsafe extern "C" fn() {
    made_func
}

/// The code of a `reflect.boundMethod`. A closure and a receiver are both one word and both come
/// first, so the other arguments are already in place.
#[unsafe(naked)]
unsafe extern "C" fn bound_method() {
    naked_asm!("mov rax, [rdi + 8]; mov rdi, [rdi + 16]; jmp rax")
}

/// The code of a `reflect.madeFunc`: the inverse of `rt_call`.
#[unsafe(naked)]
unsafe extern "C" fn made_func() {
    naked_asm!(
        // The size of the stack arguments, then a `reflect.frame`.
        "push rbp; mov rbp, rsp; push qword ptr [rdi + 16]; sub rsp, {frame}; and rsp, -16",
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
        ".irp n, 0,1,2,3,4,5,6,7; movq qword ptr [rsp + {floats} + 8 * \\n], xmm\\n; .endr",
        "lea rax, [rbp + 16]; mov [rsp + {stack}], rax",
        "mov rdi, [rdi + 8]; mov rsi, rsp; call [rdi]",
        // Pop the stack arguments, by moving the return address over the last of them.
        "mov r11, [rbp - 8]; lea r11, [rbp + r11 + 8]; mov rax, [rbp + 8]; mov [r11], rax",
        "mov rax, [rsp]; mov rcx, [rsp + 8]; mov rdx, [rsp + 16]; mov rsi, [rsp + 24]",
        "mov rdi, [rsp + 32]; mov r8, [rsp + 40]; mov r9, [rsp + 48]; mov r10, [rsp + 56]",
        ".irp n, 0,1,2,3,4,5,6,7; movq xmm\\n, qword ptr [rsp + {floats} + 8 * \\n]; .endr",
        "mov rbp, [rbp]; mov rsp, r11; ret",
        frame = const size_of::<Registers>() + 8,
        floats = const offset_of!(Registers, floats),
        stack = const offset_of!(Registers, stack),
    )
}
