//! The runtime that is linked into every compiled program. An `unsafe` function here trusts its
//! arguments to be what the `abi` crate says.

#![no_std]
// Most functions here do nothing but follow pointers that compiled code vouches for.
#![allow(unsafe_op_in_unsafe_fn)]

extern crate alloc;

mod call;
mod channel;
mod complex;
mod conversions;
mod equal;
mod exports;
mod fmt;
mod global;
mod hash;
mod heap;
mod itab;
mod lock;
mod malloc;
mod map;
mod math;
mod memory;
mod os;
mod panic;
mod print;
mod profile;
mod reflect;
mod rounding;
mod scheduler;
mod search;
mod slices;
mod strings;
mod sys;
mod traceback;
mod types;

#[panic_handler]
fn on_bug(info: &core::panic::PanicInfo<'_>) -> ! {
    report!("phiscope's runtime {info}\n");
    panic::crash::fatal("internal error")
}

/// The precompiled `alloc` crate mentions unwinding, which never happens here.
#[unsafe(no_mangle)]
extern "C" fn _Unwind_Resume() -> ! {
    panic::crash::fatal("internal error")
}
