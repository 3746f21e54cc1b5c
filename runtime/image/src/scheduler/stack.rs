//! Stacks. A goroutine owns its own, and frames never move.
//!
//! A million stacks of a gigabyte would not fit in the address space, nor their guards among the
//! kernel's mappings. So a goroutine starts on a *small* segment with no guard, and the functions
//! that could go deep first compare the stack pointer with a limit. The call that does not fit is
//! made on a *large* segment instead. Only the pages that are touched take memory.
//!
//! Large segments lie below all small ones, so a deeper frame always has a lower address.

use alloc::vec::Vec;
use core::arch::{asm, naked_asm};
use core::cell::Cell;
use core::mem::offset_of;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use abi::{Local, STACK_RESERVE};

use super::{current, processor, safe_point};
use crate::call::frame_pointer;
use crate::lock::Lock;
use crate::os::start::module;
use crate::panic::crash;
use crate::{report, sys};

const PAGE: usize = 4096;
const SMALL: usize = 256 << 10;
const SMALL_PER_MAPPING: usize = 64;
/// The first limit is this far down. A stack that passes it has pages that are worth giving back.
const SHALLOW: usize = 24 << 10;
const SMALL_BASE: usize = 0x5000_0000_0000;

const LARGEST: usize = 2 << 30;
/// What a large segment may shrink to where address space is rationed.
const LEAST_LARGE: usize = 4 << 20;
const LARGE_BASE: usize = 0x1000_0000_0000;
const GUARD: usize = 64 << 10;
/// Deeper frames than this get huge pages.
const HUGE_FROM: usize = 2 << 20;

/// A limit that every check fails, so that [`make_room`] is called.
pub const POISON: usize = usize::MAX / 2;

static MAX_SIZE: AtomicUsize = AtomicUsize::new(1_000_000_000);
/// The starts of unused small segments: those that may have pages, and those that have none.
static WARM: Lock<Vec<usize>> = Lock::new(Vec::new());
static COLD: Lock<Addresses> = Lock::new(Addresses { unused: Vec::new(), next: SMALL_BASE });
static LARGE: Lock<Addresses> = Lock::new(Addresses { unused: Vec::new(), next: LARGE_BASE });

struct Addresses {
    unused: Vec<usize>,
    next: usize,
}

/// All zeros is no stack.
pub struct Stack {
    /// Where the small segment starts, or zero.
    small: Cell<usize>,
    is_deep: Cell<bool>,
    /// Whether its goroutine has run since the last collection.
    pub(super) has_run: Cell<bool>,
    /// The start and the end of the large segment, or zeros.
    large: Cell<(usize, usize)>,
    /// The last frame on the small segment, while calls go on on the large one.
    left_at: Cell<usize>,
}

impl Stack {
    /// Returns the top. A program without checks has a guarded, large segment for each goroutine.
    pub(super) fn acquire(&self, is_main: bool) -> usize {
        if is_main || module().checks_stack == 0 {
            return self.large_top();
        }
        self.small.set(processor().spare_stacks.take(&WARM).unwrap_or_else(new_small));
        self.small_top()
    }

    pub(super) fn release(&self) {
        self.drop_large();
        if let small @ 1.. = self.small.take() {
            if self.is_deep.take() {
                // SAFETY: its goroutine has ended.
                unsafe { sys::release(small, SMALL - SHALLOW) };
            }
            processor().spare_stacks.put(small, &WARM);
        }
    }

    /// Staggered tops do not compete for the same cache sets.
    fn small_top(&self) -> usize {
        self.small.get() + SMALL - self.small.get() / SMALL % 8 * 128
    }

    fn large_top(&self) -> usize {
        if self.large.get().0 == 0 {
            self.large.set(new_large());
        }
        self.large.get().1
    }

    fn drop_large(&self) {
        if let (start @ 1.., end) = self.large.take() {
            // SAFETY: no frame is on it.
            unsafe { sys::call(sys::MUNMAP, [start, end - start]) };
            LARGE.lock().unused.push(start);
        }
    }

    #[inline(always)]
    pub fn limit_at(&self, pointer: usize) -> usize {
        let (small, (start, end)) = (self.small.get(), self.large.get());
        match pointer >= SMALL_BASE {
            true if self.is_deep.get() => small + STACK_RESERVE,
            true => small + SMALL - SHALLOW,
            false => end.saturating_sub(MAX_SIZE.load(Relaxed)).max(start + GUARD + STACK_RESERVE),
        }
    }

    /// The frames of a stack whose pointer is `pointer`: those on the large segment, then the others.
    pub fn in_use(&self, pointer: usize) -> [Range<usize>; 2] {
        match self.small.get() {
            _ if pointer == 0 => [0..0, 0..0],
            _ if pointer >= SMALL_BASE => [0..0, pointer..self.small_top()],
            0 => [pointer..self.large.get().1, 0..0],
            _ => [pointer..self.large.get().1, self.left_at.get()..self.small_top()],
        }
    }

    pub fn holds(&self, address: usize) -> bool {
        let (small, (start, end)) = (self.small.get(), self.large.get());
        (start..end).contains(&address) || small != 0 && (small..small + SMALL).contains(&address)
    }

    pub fn is_guard(&self, address: usize) -> bool {
        let (start, _) = self.large.get();
        start != 0 && (start..start + GUARD).contains(&address)
    }

    /// Gives back the pages below `pointer`, if its goroutine is idle or if `always`.
    pub fn trim(&self, pointer: usize, always: bool) {
        if self.has_run.take() && !always {
            return;
        }
        // SAFETY: the goroutine is suspended, so all below its stack pointer is dead.
        let release_from = |start| unsafe { sys::release(start, (pointer & !(PAGE - 1)) - start) };
        if pointer < SMALL_BASE {
            if always {
                release_from(self.large.get().0);
            }
            return;
        }
        self.drop_large();
        if pointer > self.small.get() + SMALL - SHALLOW && self.is_deep.take() {
            release_from(self.small.get());
        }
    }

    pub fn report_overflow(&self) {
        let (start, end) = self.large.get();
        let size = MAX_SIZE.load(Relaxed).min(end - start - GUARD);
        report!("runtime: goroutine stack exceeds {size}-byte limit\n");
    }
}

fn new_small() -> usize {
    let mut cold = COLD.lock();
    if cold.unused.is_empty() {
        let (start, bytes) = (cold.next, SMALL_PER_MAPPING * SMALL);
        cold.next += bytes;
        if sys::map_sparse(start, bytes) != Some(start) {
            drop(cold);
            crash::fatal("no memory for a stack");
        }
        cold.unused.extend((0..SMALL_PER_MAPPING).rev().map(|index| start + index * SMALL));
    }
    cold.unused.pop().expect("it was filled")
}

#[cold]
fn new_large() -> (usize, usize) {
    const RLIMIT_AS: usize = 9;
    let mut addresses = LARGE.lock();
    let start = addresses.unused.pop().unwrap_or_else(|| {
        addresses.next += LARGEST;
        addresses.next - LARGEST
    });
    drop(addresses);
    let mut limit = [usize::MAX; 2];
    // SAFETY: the kernel writes two words.
    unsafe { sys::call(sys::GETRLIMIT, [RLIMIT_AS, limit.as_mut_ptr() as usize]) };
    // Without checks, the guard is the limit. Under `ulimit -v`, most is left to the heap.
    let wanted = if module().checks_stack == 0 { MAX_SIZE.load(Relaxed) + GUARD } else { LARGEST };
    let first = wanted.min(limit[0] / 8).max(LEAST_LARGE).next_multiple_of(GUARD);
    let sizes = core::iter::successors(Some(first), |size| Some((size / 2) & !(GUARD - 1)));
    let fits = |&size: &usize| start < SMALL_BASE && sys::map_sparse(start, size) == Some(start);
    let Some(size) = sizes.take_while(|&size| size >= LEAST_LARGE).find(fits) else {
        crash::fatal("no memory for a stack")
    };
    // SAFETY: the guard is part of the new mapping.
    unsafe { sys::call(sys::MPROTECT, [start, GUARD, 0]) };
    sys::prefer_huge_pages(start + GUARD, size - GUARD - HUGE_FROM);
    (start, start + size)
}

/// Gives back the pages of the unused stacks, but for `kept` of them. The world is stopped.
pub fn release_unused(kept: usize) {
    let mut warm = WARM.lock();
    let surplus = warm.len().saturating_sub(kept);
    let mut starts: Vec<usize> = warm.drain(..surplus).collect();
    starts.sort_unstable();
    for run in starts.chunk_by(|a, b| a + SMALL == *b) {
        // SAFETY: no goroutine has them.
        unsafe { sys::release(run[0], run.len() * SMALL) };
    }
    COLD.lock().unused.extend(starts);
}

pub extern "C" fn set_max_size(bytes: usize) -> usize {
    poison_limit();
    MAX_SIZE.swap(bytes, Relaxed)
}

/// Has the next check work the limit out again.
pub fn poison_limit() {
    // SAFETY: this thread holds the processor.
    unsafe { processor().stack_limit().write_volatile(POISON) };
}

/// A check in `frame` has failed. Returns the top of the segment to go on on, or zero for this one.
/// The check is then made again, so each failure takes just the next step.
unsafe extern "C" fn make_room(frame: usize) -> usize {
    let (stack, mut top) = (&current().stack, 0);
    if processor().stack_limit().read_volatile() == POISON {
        safe_point();
    } else if frame < SMALL_BASE {
        stack.report_overflow();
        crash::fatal("stack overflow");
    } else if stack.is_deep.replace(true) {
        stack.left_at.set(frame);
        top = stack.large_top();
    }
    processor().stack_limit().write_volatile(stack.limit_at(if top == 0 { frame } else { top }));
    top
}

/// What a function calls when its check fails, with the size of its stack arguments in `eax`. The
/// return address is that of the check, and the function's own return address lies above it.
#[unsafe(naked)]
pub unsafe extern "C" fn more_stack() {
    naked_asm!(
        "pop r11; push rbp; mov rbp, rsp; push r11; push rax",
        ".irp r, rdi,rsi,rdx,rcx,r8,r9; push \\r; .endr",
        "sub rsp, 64",
        ".irp n, 0,1,2,3,4,5,6,7; movq qword ptr [rsp + 8 * \\n], xmm\\n; .endr",
        "mov rdi, rbp; call {make_room}",
        ".irp n, 0,1,2,3,4,5,6,7; movq xmm\\n, qword ptr [rsp + 8 * \\n]; .endr",
        "add rsp, 64",
        ".irp r, r9,r8,rcx,rdx,rsi,rdi; pop \\r; .endr",
        "test rax, rax; jnz 2f",
        "mov r11, [rbp - 8]; leave; jmp r11",
        // Copy the stack arguments to the other segment, and make the call there.
        "2: mov rsp, rax; mov rax, [rbp - 16]; test eax, eax; jz 4f",
        "3: push qword ptr [rbp + rax + 8]; sub eax, 8; jnz 3b",
        "4: call [rbp - 8]",
        "mov r11, {poison}; mov gs:[{limit}], r11",
        // Pop the arguments here too, by moving the return address over the last of them.
        "mov r11, [rbp - 16]; lea r11, [rbp + r11 + 8]; lea rsp, [rbp - 16]",
        "push qword ptr [rbp + 8]; pop qword ptr [r11]",
        "mov rbp, [rbp]; mov rsp, r11; ret",
        make_room = sym make_room,
        poison = const POISON,
        limit = const offset_of!(Local, stack_limit),
    )
}

/// The check for those of the runtime's own functions that can recurse. It is a safe point, so the
/// caller holds no lock, and nothing of its processor's.
#[inline(always)]
pub fn with_room<T, F: FnOnce() -> T>(work: F) -> T {
    // SAFETY: this thread holds the processor.
    if frame_pointer() > unsafe { processor().stack_limit().read_volatile() } {
        return work();
    }
    let (mut work, mut result) = (Some(work), None);
    call_checked(&mut || result = work.take().map(|work| work()));
    result.expect("the work was done")
}

#[cold]
#[inline(never)]
fn call_checked(mut work: &mut dyn FnMut()) {
    extern "C" fn run(work: &mut &mut dyn FnMut()) {
        work();
    }
    // SAFETY: this is the check that the linker puts before a function, and `run` is that function.
    unsafe {
        asm!(
            "call 3f; jmp 4f",
            "2: xor eax, eax; call {more_stack}",
            "3: cmp rsp, gs:[{limit}]; jbe 2b; jmp {run}",
            "4:",
            more_stack = sym more_stack,
            run = sym run,
            limit = const offset_of!(Local, stack_limit),
            in("rdi") &raw mut work,
            clobber_abi("C"),
        );
    }
}
