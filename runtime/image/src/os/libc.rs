//! What a program with C in it does through libc, since libc must know of it.
//!
//! The image is linked with no libc. Such a program also holds `cgo/src/support.c`, whose `main`
//! starts the runtime and hands it these functions.

use core::cell::Cell;

use crate::global::Global;
use crate::scheduler::foreign::{self, CFunction};
use crate::scheduler::thread::Thread;

/// Mirrored by `struct services` in `support.c`.
#[repr(C)]
pub struct Libc {
    /// Makes a thread that calls `rt_c_thread(thread, work)`. Returns an error number.
    pub start_thread: unsafe extern "C" fn(thread: &Thread, work: usize) -> i32,
    /// Has this thread call `rt_c_thread_ends` when it ends.
    pub watch_thread: unsafe extern "C" fn(),
    /// Makes one of the system calls that libc can make on every thread, such as `setuid`.
    pub on_all_threads: unsafe extern "C" fn(number: usize, arguments: &[usize; 6]) -> isize,
    pub change_environment: CFunction,
}

static LIBC: Global<Cell<Option<&'static Libc>>> = Global(Cell::new(None));

/// `None` in a program with no C.
pub fn get() -> Option<&'static Libc> {
    LIBC.get()
}

pub fn set(libc: &'static Libc) {
    LIBC.set(Some(libc));
}

/// In a static executable: the address of a thread-local variable, whose offset is the second word.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn rt_c_thread_local(variable: &[usize; 2]) -> usize {
    core::arch::naked_asm!("mov rax, fs:[0]; add rax, [rdi + 8]; ret")
}

/// Keeps C's copy of the environment in step with Go's.
pub unsafe extern "C" fn change_environment(change: *mut u8) {
    get().inspect(|libc| _ = foreign::call(libc.change_environment, change));
}
