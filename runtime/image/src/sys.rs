//! Linux system calls.

use core::arch::asm;
use core::ffi::CStr;
use core::sync::atomic::AtomicU32;

use crate::os::clock::SECOND;

pub const EINTR: isize = 4;
const EAGAIN: isize = 11;

pub const READ: usize = 0;
pub const WRITE: usize = 1;
const OPEN: usize = 2;
pub const CLOSE: usize = 3;
pub const POLL: usize = 7;
pub const MMAP: usize = 9;
pub const MPROTECT: usize = 10;
pub const MUNMAP: usize = 11;
pub const SIGACTION: usize = 13;
pub const SIGPROCMASK: usize = 14;
const SCHED_YIELD: usize = 24;
const MADVISE: usize = 28;
const NANOSLEEP: usize = 35;
const GETPID: usize = 39;
pub const CLONE: usize = 56;
pub const EXIT: usize = 60;
pub const GETRLIMIT: usize = 97;
pub const SIGALTSTACK: usize = 131;
pub const ARCH_PRCTL: usize = 158;
const GETTID: usize = 186;
const FUTEX: usize = 202;
pub const SCHED_GETAFFINITY: usize = 204;
pub const CLOCK_GETTIME: usize = 228;
const EXIT_GROUP: usize = 231;
pub const EPOLL_WAIT: usize = 232;
pub const EPOLL_CTL: usize = 233;
const TGKILL: usize = 234;
pub const EVENTFD2: usize = 290;
pub const EPOLL_CREATE1: usize = 291;
pub const EPOLL_PWAIT2: usize = 441;

pub const CLOSE_ON_EXEC: usize = 0x8_0000;

const READ_WRITE: usize = 3;
const PRIVATE_ANONYMOUS: usize = 0x22;
const GROWS_DOWN: usize = 0x100;
const NO_RESERVE: usize = 0x4000;
const FIXED_NO_REPLACE: usize = 0x10_0000;

/// Returns the result, or a negated error number.
///
/// # Safety
/// The arguments must be valid for the call.
pub unsafe fn call<const N: usize>(number: usize, given: [usize; N]) -> isize {
    let argument = |index: usize| given.get(index).copied().unwrap_or(0);
    let result;
    asm!(
        "syscall",
        inlateout("rax") number => result,
        in("rdi") argument(0), in("rsi") argument(1), in("rdx") argument(2),
        in("r10") argument(3), in("r8") argument(4), in("r9") argument(5),
        out("rcx") _, out("r11") _,
        options(nostack),
    );
    result
}

pub unsafe extern "C" fn raw_call(number: usize, arguments: &[usize; 6]) -> isize {
    call(number, *arguments)
}

pub extern "C" fn exit(status: usize) -> ! {
    loop {
        // SAFETY: takes no memory.
        unsafe { call(EXIT_GROUP, [status]) };
    }
}

pub fn open(path: &CStr, flags: usize) -> Option<usize> {
    // SAFETY: the kernel reads only the path.
    usize::try_from(unsafe { call(OPEN, [path.as_ptr() as usize, flags]) }).ok()
}

/// Gives up silently on an error: there is nowhere to report it.
pub fn write_all(file: usize, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the kernel reads only the slice.
        match unsafe { call(WRITE, [file, bytes.as_ptr() as usize, bytes.len()]) } {
            written @ 0.. => bytes = &bytes[written as usize..],
            error if error == -EINTR || error == -EAGAIN => sleep(100_000),
            _ => return,
        }
    }
}

pub fn yield_core() {
    // SAFETY: takes no memory.
    unsafe { call(SCHED_YIELD, []) };
}

/// The kernel's `struct timespec`.
pub fn time_span(nanoseconds: i64) -> [i64; 2] {
    [nanoseconds / SECOND, nanoseconds % SECOND]
}

pub fn sleep(nanoseconds: i64) {
    // SAFETY: the kernel reads only the span.
    unsafe { call(NANOSLEEP, [time_span(nanoseconds).as_ptr() as usize]) };
}

/// Sleeps if `word` holds `value`, until [`wake_all`]. It may return early.
pub fn wait_while(word: &AtomicU32, value: u32, nanoseconds: Option<i64>) {
    const WAIT_PRIVATE: usize = 128;
    let span = nanoseconds.map(time_span);
    let span = span.as_ref().map_or(0, |span| span.as_ptr() as usize);
    // SAFETY: the kernel reads only the word and the span.
    unsafe { call(FUTEX, [word.as_ptr() as usize, WAIT_PRIVATE, value as usize, span]) };
}

pub fn wake_all(word: &AtomicU32) {
    const WAKE_PRIVATE: usize = 129;
    // SAFETY: takes only the word's address.
    unsafe { call(FUTEX, [word.as_ptr() as usize, WAKE_PRIVATE, i32::MAX as usize]) };
}

pub fn thread_id() -> u32 {
    // SAFETY: takes no memory.
    unsafe { call(GETTID, []) as u32 }
}

pub fn signal_thread(thread: u32, signal: usize) -> bool {
    // SAFETY: takes no memory.
    unsafe { call(TGKILL, [call(GETPID, []) as usize, thread as usize, signal]) == 0 }
}

fn map_with(address: usize, bytes: usize, flags: usize) -> Option<usize> {
    let flags = PRIVATE_ANONYMOUS | flags;
    // SAFETY: no flag that callers pass replaces an existing mapping.
    usize::try_from(unsafe { call(MMAP, [address, bytes, READ_WRITE, flags, usize::MAX, 0]) }).ok()
}

/// Maps zeroed memory anywhere.
pub fn map(bytes: usize) -> Option<usize> {
    map_with(0, bytes, 0)
}

/// Maps zeroed memory, most of which will never be touched, at `address` if that is not zero.
/// It is marked as a stack, which `ulimit -d` does not count.
pub fn map_sparse(address: usize, bytes: usize) -> Option<usize> {
    const NO_HUGE_PAGES: usize = 15;
    let fixed = if address == 0 { 0 } else { FIXED_NO_REPLACE };
    let start = map_with(address, bytes, NO_RESERVE | GROWS_DOWN | fixed)?;
    // SAFETY: this advice changes no contents.
    unsafe { call(MADVISE, [start, bytes, NO_HUGE_PAGES]) };
    Some(start)
}

pub fn map_at(address: usize, bytes: usize) -> bool {
    map_with(address, bytes, FIXED_NO_REPLACE) == Some(address)
}

pub fn prefer_huge_pages(address: usize, bytes: usize) {
    // SAFETY: MADV_HUGEPAGE changes no contents.
    unsafe { call(MADVISE, [address, bytes, 14]) };
}

/// Gives memory back to the system. It reads as zero afterwards.
///
/// # Safety
/// The contents must be dead.
pub unsafe fn release(address: usize, bytes: usize) {
    call(MADVISE, [address, bytes, 4]);
}
