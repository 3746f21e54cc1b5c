//! Linux system calls.

use core::arch::asm;

pub const EINTR: isize = 4;
const EAGAIN: isize = 11;

pub const WRITE: usize = 1;
pub const MMAP: usize = 9;
pub const MPROTECT: usize = 10;
pub const MUNMAP: usize = 11;
pub const SIGACTION: usize = 13;
pub const SCHED_YIELD: usize = 24;
pub const MADVISE: usize = 28;
pub const GETPID: usize = 39;
pub const KILL: usize = 62;
pub const GETRLIMIT: usize = 97;
pub const SIGALTSTACK: usize = 131;
pub const CLOCK_GETTIME: usize = 228;
pub const EXIT_GROUP: usize = 231;
pub const PPOLL: usize = 271;

const READ_WRITE: usize = 3;
const PRIVATE_ANONYMOUS: usize = 0x22;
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

pub unsafe extern "C" fn rt_syscall(number: usize, arguments: &[usize; 6]) -> isize {
    call(number, *arguments)
}

pub extern "C" fn exit(status: usize) -> ! {
    loop {
        // SAFETY: takes no memory.
        unsafe { call(EXIT_GROUP, [status]) };
    }
}

/// Gives up silently on an error: there is nowhere to report it.
pub fn write_all(file: usize, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the kernel reads only the slice.
        match unsafe { call(WRITE, [file, bytes.as_ptr() as usize, bytes.len()]) } {
            written @ 0.. => bytes = &bytes[written as usize..],
            // SAFETY: takes no memory.
            error if error == -EINTR || error == -EAGAIN => _ = unsafe { call(SCHED_YIELD, []) },
            _ => return,
        }
    }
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

/// Maps zeroed memory, most of which will never be touched.
pub fn map_sparse(bytes: usize) -> Option<usize> {
    map_with(0, bytes, NO_RESERVE)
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
