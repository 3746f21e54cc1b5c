//! The bytecode machine, which runs inside the program, beside the runtime. `build.rs` compiles it.
//!
//! The handlers are assembly, made from the table of instructions. The Rust here is what they call
//! on their rare paths. A signal may suspend it anywhere, so it never waits for a lock.

#![no_std]
// Every function here follows addresses that phiscope laid out as `layout` says.
#![allow(unsafe_op_in_unsafe_fn)]

mod host;
#[allow(dead_code)]
#[path = "../src/layout.rs"]
mod layout;
mod specialize;
mod tiers;
mod timing;

use core::sync::atomic::AtomicU32;

use layout::Header;

core::arch::global_asm!(include_str!(concat!(env!("OUT_DIR"), "/machine.s")), options(raw));

unsafe extern "C" {
    static HANDLERS: [u64; 256];
    fn STEP();
}

const HEADER: *mut Header = layout::ARENA as usize as *mut Header;

/// A field that other threads, or the host, change too.
unsafe fn shared(field: *mut u32) -> &'static AtomicU32 {
    AtomicU32::from_ptr(field)
}

unsafe fn dispatch_to(handler: impl Fn(usize) -> u64) {
    (0..256).for_each(|opcode| (&raw mut (*HEADER).dispatch[opcode]).write_volatile(handler(opcode)));
}

/// The runtime calls this in place of the program's entry.
#[unsafe(no_mangle)]
unsafe extern "C" fn start() {
    host::attach();
    dispatch_to(|opcode| HANDLERS[opcode]);
    core::mem::transmute::<u64, extern "C" fn()>((*HEADER).main)();
}

#[panic_handler]
fn on_bug(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: it faults, and the runtime reports that.
    unsafe { core::arch::asm!("ud2", options(noreturn)) }
}
