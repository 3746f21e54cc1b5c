//! The runtime that is linked into every compiled program.

#![no_std]

core::arch::global_asm!(".globl _start", "_start:", "ud2");

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: stops the process.
    unsafe { core::arch::asm!("ud2", options(noreturn)) }
}
