//! The program's side of its link to phiscope, which compiles for it and listens to it.
//!
//! The two share the arena, and the program writes events to a pipe. The host writes compiled code
//! into the shared file, and the program maps that part only to read and run.

use core::arch::asm;
use core::sync::atomic::Ordering::SeqCst;

use crate::layout::*;
use crate::{HANDLERS, HEADER, STEP, dispatch_to, shared, timing};

const WRITEV: u64 = 20;
const OPEN: u64 = 2;
const CLOSE: u64 = 3;
const MMAP: u64 = 9;
const MUNMAP: u64 = 11;
const NANOSLEEP: u64 = 35;
const GETPID: u64 = 39;
const FCNTL: u64 = 72;
const PRCTL: u64 = 157;
const CLOCK_GETTIME: u64 = 228;

const EINTR: i64 = 4;
const CLOSE_ON_EXEC: u64 = 0x8_0000;
const READ_WRITE: u64 = 3;
const READ_EXECUTE: u64 = 5;
const SHARED: u64 = 1;
const FIXED: u64 = 0x10;

unsafe fn call<const N: usize>(number: u64, given: [u64; N]) -> i64 {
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

/// Joins the host, if there is one and it serves no other process. Otherwise the program goes on
/// with its private copy of the arena, and only interprets.
pub unsafe fn attach() {
    let open = |path: *const [u8; 48], mode: u64| call(OPEN, [path as u64, mode | CLOSE_ON_EXEC]);
    if (*HEADER).memory_path[0] == 0 {
        return;
    }
    let Ok(memory) = u64::try_from(open(&raw const (*HEADER).memory_path, 2)) else { return };
    if claim(memory) && let Ok(pipe) = u64::try_from(open(&raw const (*HEADER).pipe_path, 1)) {
        for (start, end, access) in [(ARENA, JIT_CODE, READ_WRITE), (JIT_CODE, END, READ_EXECUTE)] {
            let [start, size, offset] = [start, end - start, start - ARENA].map(u64::from);
            if call(MMAP, [start, size, access, SHARED | FIXED, memory, offset]) < 0 {
                call(CLOSE, [memory]);
                call(CLOSE, [pipe]);
                return;
            }
        }
        for table in 0..TABLE_COUNT {
            *((*HEADER).table_lists[table] as *mut u64) = (TABLES + table as u32 * TABLE_ROOM).into();
        }
        (*HEADER).pipe = out_of_the_way(pipe) as u32;
        // PR_SET_PDEATHSIG: the program ends with its host, as it would if it were that process.
        call(PRCTL, [1, 9]);
        send(Event::STARTED, [call(GETPID, []) as u64, 0, 0], &[]);
    }
    call(CLOSE, [memory]);
}

unsafe fn claim(memory: u64) -> bool {
    let size = size_of::<Header>() as u64;
    let Ok(page) = u64::try_from(call(MMAP, [0, size, READ_WRITE, SHARED, memory, 0])) else {
        return false;
    };
    let is_first = shared(&raw mut (*(page as *mut Header)).is_claimed).swap(1, SeqCst) == 0;
    call(MUNMAP, [page, size]);
    is_first
}

/// The program's own files get the numbers that they would have had.
unsafe fn out_of_the_way(file: u64) -> u64 {
    const DUPLICATE: u64 = 1030;
    let Ok(high) = u64::try_from(call(FCNTL, [file, DUPLICATE, 1000])) else { return file };
    call(CLOSE, [file]);
    high
}

pub unsafe fn wait_while(condition: impl Fn() -> bool) {
    while condition() {
        call(NANOSLEEP, [[0_u64, 20_000].as_ptr() as u64]);
    }
}

pub unsafe fn send(kind: u64, operands: [u64; 3], words: &[u64]) {
    if (*HEADER).pipe == 0 {
        return;
    }
    let (began, mut time) = (timing::ticks(), [0_u64; 2]);
    call(CLOCK_GETTIME, [1, time.as_mut_ptr() as u64]);
    let (ticks, stalled) = (timing::ticks(), (*HEADER).stalled);
    let (nanoseconds, count) = (time[0] * 1_000_000_000 + time[1], words.len().min(Event::MOST_WORDS) as u64);
    let event = Event { kind, nanoseconds, ticks, stalled, operands, words: count };
    let pieces = [&raw const event as u64, size_of::<Event>() as u64, words.as_ptr() as u64, 8 * count];
    let mut written = -EINTR;
    while written == -EINTR {
        written = call(WRITEV, [(*HEADER).pipe.into(), pieces.as_ptr() as u64, 2]);
    }
    if written < 0 {
        // The program has closed the pipe, so nothing more will come of waiting.
        ((*HEADER).pipe, (*HEADER).waits_for_code) = (0, 0);
        return;
    }
    let ticket = shared(&raw mut (*HEADER).sent).fetch_add(1, SeqCst);
    let is_read = (*HEADER).shows_memory != 0 && matches!(kind, Event::STEP | Event::RESUMED);
    let waits = is_read || (*HEADER).waits_for_host != 0;
    wait_while(|| waits && shared(&raw mut (*HEADER).handled).load(SeqCst) <= ticket);
    let (pause, now) = (timing::pause(), timing::ticks());
    *pause += now.saturating_sub(began);
    if is_read {
        (*HEADER).stalled += now.saturating_sub(began);
    }
    if kind == Event::STEP {
        (*HEADER).last_step = now.wrapping_sub(*pause);
    }
}

pub unsafe fn current_goroutine() -> u64 {
    core::mem::transmute::<u64, extern "C" fn() -> u64>((*HEADER).routines[ROUTINES.len() - 1])()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn start_recording() {
    if (*HEADER).recorded == 0 && (*HEADER).pipe != 0 {
        (*HEADER).recorded = current_goroutine();
        dispatch_to(|_| STEP as *const () as u64);
    }
}

/// The frame's words lie from `top` up to `locals`.
#[unsafe(no_mangle)]
unsafe extern "C" fn record_step(instruction: u64, locals: *const u64, top: *const u64, opcode: u64) {
    if instruction < ARENA.into() || (*HEADER).recorded != current_goroutine() {
        return;
    }
    let count = locals.offset_from(top) as usize + 1;
    let words = if count <= Event::MOST_WORDS { core::slice::from_raw_parts(top, count) } else { &[] };
    send(Event::STEP, [instruction, locals as u64, opcode], words);
    if shared(&raw mut (*HEADER).is_record_over).load(SeqCst) != 0 {
        dispatch_to(|opcode| HANDLERS[opcode]);
    }
}
