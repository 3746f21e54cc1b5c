//! System calls that concern the whole process: starting a child, and changing every thread.

use alloc::vec::Vec;
use core::arch::naked_asm;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

use super::signal::SIGCALL;
use crate::call::frame_pointer;
use crate::lock::Backoff;
use crate::panic::crash;
use crate::scheduler::{current, kernel, processor, stack, thread, world};
use crate::sys;

/// Makes a call that starts a child on this very stack, as `vfork` does, so that no page table is
/// copied. The child returns from here and goes on to overwrite frames that the parent still needs.
/// So those are saved first, and put back when the child has gone its own way.
pub unsafe extern "C" fn fork(number: usize, arguments: &[usize; 3]) -> isize {
    const OWN_FRAMES: usize = 1024;
    let frames = current().stack.in_use(frame_pointer()).into_iter().find(|it| !it.is_empty());
    let frames = frames.expect("this frame is on the stack");
    let mut saved = Vec::<u8>::with_capacity(frames.len() + OWN_FRAMES);
    // The child shares the processor too, and must never switch to another goroutine.
    processor().pins.update(|pins| pins + 1);
    let result = call_keeping_frames(number, arguments, saved.as_mut_ptr(), frames.end);
    if result == 0 {
        core::mem::forget(saved);
    } else {
        processor().pins.update(|pins| pins - 1);
        stack::poison_limit();
    }
    result
}

#[unsafe(naked)]
unsafe extern "C" fn call_keeping_frames(
    number: usize,
    arguments: &[usize; 3],
    saved: *mut u8,
    top: usize,
) -> isize {
    naked_asm!(
        "push rbx; push r12; mov rbx, rdx; mov r12, rcx; sub r12, rsp; mov rax, rdi; mov r9, rsi",
        "mov rdi, rbx; mov rsi, rsp; mov rcx, r12; rep movsb",
        "mov rdi, [r9]; mov rsi, [r9 + 8]; mov rdx, [r9 + 16]; xor r10d, r10d; xor r8d, r8d",
        "syscall; test rax, rax; jz 2f",
        "mov rdi, rsp; mov rsi, rbx; mov rcx, r12; rep movsb",
        "2: pop r12; pop rbx; ret",
    )
}

/// The number and the arguments of the call that another thread is asked to make, and its answer.
static REQUEST: [AtomicUsize; 7] = [const { AtomicUsize::new(0) }; _];
static RESULT: AtomicIsize = AtomicIsize::new(0);
static AWAITED: AtomicBool = AtomicBool::new(false);

/// For calls such as `setuid`, which the kernel applies to one thread only.
pub unsafe extern "C" fn call_on_all_threads(number: usize, arguments: &[usize; 6]) -> isize {
    let mut result = 0;
    if let Some(libc) = super::libc::get() {
        // Only libc knows all the threads.
        kernel::block(|| result = (libc.on_all_threads)(number, arguments));
        return result;
    }
    world::stop(|| {
        result = sys::call(number, *arguments);
        REQUEST
            .iter()
            .zip([number].iter().chain(arguments))
            .for_each(|(to, &from)| to.store(from, SeqCst));
        let mut done = Vec::from([thread::current_thread().id.load(SeqCst)]);
        // A thread that has not been asked yet may start another, so the list is read again.
        while result >= 0
            && let Some(thread) = thread::all()
                .find(|it| it.id.load(SeqCst) != 0 && !done.contains(&it.id.load(SeqCst)))
        {
            let id = thread.id.load(SeqCst);
            RESULT.store(result, SeqCst);
            AWAITED.store(sys::signal_thread(id, 0), SeqCst);
            sys::signal_thread(id, SIGCALL);
            Backoff::until(|| !AWAITED.load(SeqCst) || thread.id.load(SeqCst) != id);
            if RESULT.load(SeqCst) != result {
                crash::fatal("AllThreadsSyscall6 results differ between threads");
            }
            done.push(id);
        }
        AWAITED.store(false, SeqCst);
    });
    result
}

/// The handler of [`SIGCALL`].
pub unsafe fn answer_call() {
    if AWAITED.load(SeqCst) {
        let [number, arguments @ ..] = REQUEST.each_ref().map(|word| word.load(SeqCst));
        RESULT.store(sys::call(number, arguments), SeqCst);
        AWAITED.store(false, SeqCst);
    }
}

/// A file that is opened later must not be taken for a standard stream that the parent closed.
pub fn fill_standard_descriptors() {
    const INVALID: u32 = 0x20 << 16;
    const READ_WRITE: usize = 2;
    // Each is a `struct pollfd`, whose second word holds the events.
    let mut files = [[0_u32, 0], [1, 0], [2, 0]];
    // SAFETY: the kernel writes only the array.
    unsafe { sys::call(sys::POLL, [files.as_mut_ptr() as usize, files.len(), 0]) };
    for _ in files.iter().filter(|[_, events]| events & INVALID != 0) {
        sys::open(c"/dev/null", READ_WRITE);
    }
}
