//! System calls that may block.
//!
//! The goroutine is suspended for the call, so the collector need not wait for it. Its thread keeps
//! the processor at first, as most calls are short, and the monitor takes that away if this one is not.

use core::sync::atomic::Ordering::{Release, SeqCst};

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
        let processor = processor();
        bump(&processor.kernel_calls);
        processor.state.store(IN_KERNEL, Release);
        wait();
        stress::jitter();
        // If it has meanwhile been taken, and its new holder is in the kernel too, that one loses it.
        if processor.state.compare_exchange(IN_KERNEL, RUNNING, SeqCst, SeqCst).is_ok() {
            current_thread().keep(processor);
            switch::set_limit(current());
        } else {
            find_processor();
        }
    });
    current().in_kernel.set(false);
    safe_point();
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
