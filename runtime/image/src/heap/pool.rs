//! Allocation for one shape: bumping through holes, and sweeping spans to find more.
//!
//! Each processor has a cursor of its own for each shape, and sweeps the spans that it takes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::arch::naked_asm;
use core::cell::Cell;
use core::mem::offset_of;
use core::ops::Range;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

use abi::{List, Local, Shape, slot_size};

use super::classes::ArrayPools;
use super::pages::{self, PAGE_SIZE, Span};
use super::{collect, stats};
use crate::cold_call;
use crate::lock::Lock;
use crate::panic::crash;
use crate::scheduler::{self, Processor, processor};

/// Where a processor's cursors lie, from its start.
pub const CURSORS: Range<usize> = 1024..8 << 20;

/// A [`Shape`] as the runtime sees it.
#[repr(C)]
pub struct Pool {
    cursor: AtomicUsize,
    /// The first page of the first span that has free slots and is not yet swept, or zero.
    unswept: AtomicU32,
    pub arrays: AtomicPtr<ArrayPools>,
    unused: [usize; 2],
    pub size: usize,
    pub stride: usize,
    pub pointer_map: List<u64>,
}

/// An [`abi::Cursor`] as the runtime sees it.
#[repr(C)]
#[derive(Default)]
struct Cursor {
    /// Compiled code leaves this past the limit when the hole is used up.
    next: Cell<usize>,
    limit: Cell<usize>,
    /// The address of the next hole of the current span, or zero.
    next_hole: Cell<usize>,
}

const _: () = assert!(
    offset_of!(Pool, size) == offset_of!(Shape, size)
        && size_of::<Cursor>() == size_of::<abi::Cursor>()
);

/// The first word of a hole that waits its turn. The rest of it is zero.
#[repr(C)]
#[derive(Default)]
struct Hole {
    bytes: u32,
    /// The distance to the next hole, or zero.
    next: u32,
}

/// Every pool that has a cursor.
pub static POOLS: Lock<Vec<&'static Pool>> = Lock::new(Vec::new());

impl Pool {
    pub const fn new(size: usize, stride: usize, pointer_map: List<u64>) -> Self {
        let (cursor, unswept) = (AtomicUsize::new(0), AtomicU32::new(0));
        Self {
            cursor,
            unswept,
            arrays: AtomicPtr::new(null_mut()),
            unused: [0; 2],
            size,
            stride,
            pointer_map,
        }
    }

    pub unsafe fn of(shape: *mut Shape) -> &'static Self {
        &*shape.cast()
    }

    pub fn as_shape(&self) -> *mut Shape {
        core::ptr::from_ref(self).cast_mut().cast()
    }

    pub fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    pub fn has_pointers(&self) -> bool {
        self.pointer_map.len != 0
    }

    #[inline(always)]
    fn cursor(&self, processor: &Processor) -> &'static Cursor {
        // SAFETY: the offset is zero or in `CURSORS`, and a processor's mapping covers both.
        unsafe { &*((processor.address() + self.cursor.load(Relaxed)) as *const Cursor) }
    }

    #[inline(always)]
    pub fn allocate(&'static self) -> *mut u8 {
        let cursor = self.cursor(processor());
        let object = cursor.next.get();
        let next = object + slot_size(self.size);
        if next > cursor.limit.get() {
            return self.refill();
        }
        cursor.next.set(next);
        object as *mut u8
    }

    #[cold]
    extern "C" fn refill(&'static self) -> *mut u8 {
        let stressed = collect::apply_stress();
        if self.cursor(processor()).next_hole.get() == 0 {
            self.register();
            scheduler::safe_point();
            collect::collect_if_due(0);
        }
        // The goroutine may have moved, to a processor that has room.
        let (cursor, size) = (self.cursor(processor()), slot_size(self.size));
        let mut opened_bytes = 0;
        if cursor.next.get() + size > cursor.limit.get() {
            if cursor.next_hole.get() == 0 {
                opened_bytes = self.open_span(cursor);
            }
            cursor.enter_hole();
        }
        let object = cursor.next.replace(cursor.next.get() + size);
        if stressed && object + size < cursor.limit.get() {
            // Put the rest back, so that the next allocation comes here too.
            cursor.push_hole(object + size, cursor.limit.replace(object + size));
        }
        // Last, since this may pass a safe point, and a collection empties the cursor.
        crate::profile::note_allocation(opened_bytes, size, object);
        object as *mut u8
    }

    fn register(&'static self) {
        if self.cursor.load(Relaxed) != 0 {
            return;
        }
        let mut pools = POOLS.lock();
        let offset = CURSORS.start + pools.len() * size_of::<Cursor>();
        if offset + size_of::<Cursor>() > CURSORS.end {
            drop(pools);
            crash::fatal("values of too many different layouts were allocated");
        } else if self.cursor.compare_exchange(0, offset, Relaxed, Relaxed).is_ok() {
            pools.push(self);
        }
    }

    /// Lists the holes of another span, and returns their total size.
    fn open_span(&'static self, cursor: &Cursor) -> usize {
        let size = slot_size(self.size);
        // SAFETY: the list holds pages in use.
        let page = |first: u32| unsafe { pages::page(first as usize) };
        // Spans join the list only while the world is stopped, so none comes back during this.
        let pop = |first: u32| (first != 0).then(|| page(first).next_unswept.get());
        let free_bytes = match self.unswept.try_update(Acquire, Acquire, pop) {
            Ok(first) => cursor.sweep(&page(first).span.get()),
            Err(_) => {
                let mut span = self.describe_span(size, false);
                span.start = pages::allocate(span, 0);
                cursor.push_hole(span.start, span.end());
                span.end() - span.start
            }
        };
        stats::count_allocation(free_bytes, free_bytes / size);
        free_bytes
    }

    /// Allocates a span that holds `bytes` bytes of values of this shape.
    #[inline(never)]
    pub fn allocate_large(&'static self, bytes: usize, filled: usize) -> *mut u8 {
        collect::apply_stress();
        scheduler::safe_point();
        collect::collect_if_due(bytes);
        let span = self.describe_span(slot_size(bytes), true);
        let start = pages::allocate(span, filled);
        stats::count_allocation(span.pages as usize * PAGE_SIZE, 1);
        crate::profile::note_allocation(bytes, bytes, start);
        collect::limit_resident_memory();
        start as *mut u8
    }

    fn describe_span(&self, slot_size: usize, is_large: bool) -> Span {
        let mut pages = slot_size.div_ceil(PAGE_SIZE);
        while !is_large && pages * PAGE_SIZE % slot_size > pages * PAGE_SIZE / 8 {
            pages += 1;
        }
        let mut pointer_mask = 0;
        if self.has_pointers() && slot_size <= 64 * 8 {
            for element in 0..slot_size / self.stride {
                // SAFETY: the map is not empty.
                pointer_mask |= unsafe { *self.pointer_map.data } << (element * self.stride / 8);
            }
        }
        Span {
            start: 0,
            slot_size,
            slots: if is_large { 1 } else { (pages * PAGE_SIZE / slot_size) as u32 },
            reciprocal: if is_large { 0 } else { u32::MAX / slot_size as u32 + 1 },
            pointer_mask,
            has_pointers: self.has_pointers(),
            is_large,
            pages: pages.try_into().unwrap_or(u32::MAX),
            pool: self,
        }
    }

    /// The bytes and the slots that a processor has been given and has not used.
    pub fn unused(&self, processor: &Processor) -> (usize, usize) {
        let cursor = self.cursor(processor);
        let mut bytes = cursor.limit.get().saturating_sub(cursor.next.get());
        let mut address = cursor.next_hole.get();
        while address != 0 {
            // SAFETY: a hole starts with its header.
            let hole = unsafe { &*(address as *const Hole) };
            bytes += hole.bytes as usize;
            address = if hole.next == 0 { 0 } else { address + hole.next as usize };
        }
        (bytes, bytes / slot_size(self.size))
    }

    /// Forgets every free slot. The collection that follows finds them again.
    pub fn reset(&self) {
        self.unswept.store(0, Relaxed);
        for cursor in scheduler::processor::all().map(|processor| self.cursor(processor)) {
            // Writing only where it is needed leaves unused pages of cursors untouched.
            if cursor.limit.get() != 0 {
                [&cursor.next, &cursor.limit, &cursor.next_hole]
                    .iter()
                    .for_each(|word| word.set(0));
            }
        }
    }

    pub fn add_unswept(&self, span: &Span) {
        // SAFETY: a span's pages are mapped.
        unsafe { pages::page(span.first_page()) }.next_unswept.set(self.unswept.load(Relaxed));
        self.unswept.store(span.first_page() as u32, Release);
    }
}

impl Cursor {
    fn enter_hole(&self) {
        let start = self.next_hole.get();
        // SAFETY: a hole starts with its header.
        let hole = unsafe { core::mem::take(&mut *(start as *mut Hole)) };
        self.next.set(start);
        self.limit.set(start + hole.bytes as usize);
        self.next_hole.set(if hole.next == 0 { 0 } else { start + hole.next as usize });
    }

    /// Puts zeroed slots at the front of the list. They lie below the holes already there.
    fn push_hole(&self, start: usize, end: usize) {
        let next = self.next_hole.replace(start).saturating_sub(start) as u32;
        // SAFETY: the slots are free, and at least a word long.
        unsafe { *(start as *mut Hole) = Hole { bytes: (end - start) as u32, next } };
    }

    /// Zeroes and lists the gaps between marked objects, and returns their total size.
    fn sweep(&self, span: &Span) -> usize {
        let mut free_bytes = 0;
        let mut add_gap = |start: usize, end: usize| {
            if start < end {
                // SAFETY: no slot in the gap is marked.
                unsafe { (start as *mut u8).write_bytes(0, end - start) };
                self.push_hole(start, end);
                free_bytes += end - start;
            }
        };
        let mut gap_end = span.end();
        for (index, word) in span.marks().iter().enumerate().rev() {
            let mut bits = word.get();
            while bits != 0 {
                let bit = bits.ilog2() as usize;
                bits ^= 1 << bit;
                let object = span.start + (index * 64 + bit) * 8;
                add_gap(object + span.slot_size, gap_end);
                gap_end = object;
            }
        }
        add_gap(span.start, gap_end);
        free_bytes
    }
}

/// Moving to the next hole of a span is common in a fragmented heap, so this does that much of
/// [`Pool::refill`] itself, saving three registers instead of twenty-five.
#[unsafe(naked)]
pub unsafe extern "C" fn cold_new() {
    naked_asm!(
        "push rax; push rcx; push rdx",
        "mov rcx, gs:[{mailbox}]; mov rdx, [rcx]",
        "mov rax, gs:[rdx + {next_hole}]",
        "test rax, rax; jz 2f",
        "cmp qword ptr [rip + {stress}], 0; jne 2f",
        // The goroutine may have moved since it found no room, to a processor that has some.
        "push rax; mov rax, gs:[rdx]; cmp rax, gs:[rdx + {limit}]; pop rax; jb 2f",
        "mov gs:[{mailbox}], rax",
        "mov rcx, [rcx + {size}]; lea rcx, [rax + rcx + 7]; and rcx, -8; mov gs:[rdx], rcx",
        "mov ecx, [rax]; add rcx, rax; mov gs:[rdx + {limit}], rcx",
        "mov ecx, [rax + 4]; mov qword ptr [rax], 0",
        "add rax, rcx; test ecx, ecx; cmovz rax, rcx; mov gs:[rdx + {next_hole}], rax",
        "pop rdx; pop rcx; pop rax; ret",
        "2: pop rdx; pop rcx; pop rax; jmp {slow}",
        mailbox = const offset_of!(Local, mailbox),
        stress = sym collect::STRESS_PERIOD,
        slow = sym cold_refill,
        next_hole = const offset_of!(Cursor, next_hole),
        limit = const offset_of!(Cursor, limit),
        size = const offset_of!(Pool, size),
    )
}

#[unsafe(naked)]
unsafe extern "C" fn cold_refill() {
    cold_call!(super::new)
}
