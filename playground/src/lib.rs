//! The compiler as WebAssembly. `explorer/scripts/worker.js` is the other side.
//!
//! Both sides share one buffer: the script writes a question into it, and reads the answer there.

// Exporting a name is unsafe only if it clashes with another, and these have a prefix.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the buffer `len` bytes, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn phiscope_buffer(len: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(len, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the question in the buffer by its answer, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn phiscope_answer() -> usize {
    let answer = phiscope::playground::answer(&BUFFER.take()).into_bytes();
    let len = answer.len();
    BUFFER.set(answer);
    len
}
