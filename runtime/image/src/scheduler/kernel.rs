//! System calls that may block.
//!
//! The goroutine is suspended for the call, so the collector need not wait for it. Its thread keeps
//! the processor at first, as most calls are short, and the monitor takes that away if this one is not.

use core::sync::atomic::Ordering::{Release, SeqCst};

use super::local::GOROUTINE;
use super::processor::{IN_KERNEL, RUNNING, bump};
use super::thread::current_thread;
use super::{current, dispatch, idle, on_system_stack, processor, safe_point, stress, switch};
use crate::sys;

pub unsafe extern "C" fn call(number: usize, arguments: &[usize; 6]) -> isize {
    let mut result = 0;
    block(|| result = sys::call(number, *arguments));
    result
}

#[inline(always)]
pub fn block(wait: impl FnOnce()) {
    current().in_kernel.set(true);
    on_system_stack(|| {
        enter();
        wait();
        stress::jitter();
        leave();
    });
    current().in_kernel.set(false);
    safe_point();
}

/// From here on, the monitor may take the thread's processor.
#[inline(always)]
pub(super) fn enter() {
    let processor = processor();
    bump(&processor.kernel_calls);
    processor.state.store(IN_KERNEL, Release);
}

/// Returns if the thread has kept its processor, and otherwise has the goroutine resumed.
#[inline(always)]
pub(super) extern "C" fn leave() {
    if reclaim() {
        switch::set_limit(current());
    } else {
        find_processor();
    }
}

/// Returns whether the thread still has its processor.
#[inline(always)]
fn reclaim() -> bool {
    let thread = current_thread();
    // If it has meanwhile been taken, and its new holder is in the kernel too, that one loses it.
    let kept = thread.processor.get().filter(|processor| {
        processor.state.compare_exchange(IN_KERNEL, RUNNING, SeqCst, SeqCst).is_ok()
    });
    kept.inspect(|processor| thread.keep(processor)).is_some()
}

/// Returns once the thread has a processor for the current goroutine, which is bound to it.
pub(super) fn leave_bound() {
    let (thread, goroutine) = (current_thread(), current());
    if !reclaim() {
        thread.processor.set(None);
        if !idle::rejoin() {
            thread.wait_for_processor();
            GOROUTINE.set(Some(goroutine));
        }
    }
}

#[cold]
fn find_processor() {
    let (thread, goroutine) = (current_thread(), current());
    thread.processor.set(None);
    if idle::rejoin() {
        switch::resume(goroutine)
    } else if thread.is_bound() {
        thread.wait_for_processor();
        switch::resume(goroutine)
    }
    idle::wait_for_work();
    dispatch::run(None)
}
