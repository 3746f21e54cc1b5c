//! Allocation for one shape: bumping through holes, and sweeping spans to find more.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::arch::naked_asm;
use core::cell::{Cell, RefCell};
use core::mem::offset_of;

use abi::{List, Shape, slot_size};

use super::classes::ArrayPools;
use super::pages::{self, PAGE_SIZE, Span};
use super::{collect, stats};
use crate::call::MAILBOX;
use crate::cold_call;
use crate::global::Global;

/// A [`Shape`] as the runtime sees it.
#[repr(C)]
pub struct Pool {
    cursor: Cell<usize>,
    limit: Cell<usize>,
    /// The address of the next hole of the current span, or zero.
    next_hole: Cell<usize>,
    /// The first page of the first span that has free slots and is not yet swept, or zero.
    unswept: Cell<u32>,
    registered: Cell<bool>,
    pub arrays: Cell<Option<&'static ArrayPools>>,
    pub size: usize,
    pub stride: usize,
    pub pointer_map: List<u64>,
}

const _: () = assert!(offset_of!(Pool, size) == offset_of!(Shape, size));

/// The first word of a hole that waits its turn. The rest of it is zero.
#[repr(C)]
#[derive(Default)]
struct Hole {
    bytes: u32,
    /// The distance to the next hole, or zero.
    next: u32,
}

/// Every pool that has had a span.
pub static POOLS: Global<RefCell<Vec<&'static Pool>>> = Global(RefCell::new(Vec::new()));

impl Pool {
    pub const fn new(size: usize, stride: usize, pointer_map: List<u64>) -> Self {
        Self {
            cursor: Cell::new(0),
            limit: Cell::new(0),
            next_hole: Cell::new(0),
            unswept: Cell::new(0),
            registered: Cell::new(false),
            arrays: Cell::new(None),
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
    pub fn allocate(&'static self) -> *mut u8 {
        let object = self.cursor.get();
        let next = object + slot_size(self.size);
        if next > self.limit.get() {
            return self.refill();
        }
        self.cursor.set(next);
        object as *mut u8
    }

    #[cold]
    extern "C" fn refill(&'static self) -> *mut u8 {
        let stressed = collect::apply_stress();
        let object = match self.next_hole.get() {
            0 => self.open_span(),
            hole => hole,
        };
        // SAFETY: a hole starts with its header.
        let hole = unsafe { core::mem::take(&mut *(object as *mut Hole)) };
        self.cursor.set(object + slot_size(self.size));
        self.limit.set(object + hole.bytes as usize);
        self.next_hole.set(if hole.next == 0 { 0 } else { object + hole.next as usize });
        if stressed && self.cursor.get() < self.limit.get() {
            // Put the rest back, so that the next allocation comes here too.
            let rest = self.cursor.get();
            self.push_hole(rest, self.limit.replace(rest));
        }
        object as *mut u8
    }

    /// Puts zeroed slots at the front of the list. They lie below the holes already there.
    fn push_hole(&self, start: usize, end: usize) {
        let next = self.next_hole.replace(start).saturating_sub(start) as u32;
        // SAFETY: the slots are free, and at least a word long.
        unsafe { *(start as *mut Hole) = Hole { bytes: (end - start) as u32, next } };
    }

    /// Lists the holes of another span, and returns the first.
    fn open_span(&'static self) -> usize {
        if !self.registered.replace(true) {
            POOLS.borrow_mut().push(self);
        }
        collect::collect_if_due(0);
        let size = slot_size(self.size);
        let free_bytes = match self.unswept.get() {
            0 => {
                let mut span = self.describe_span(size, false);
                span.start = pages::allocate(span, 0);
                self.push_hole(span.start, span.end());
                span.end() - span.start
            }
            first_page => {
                // SAFETY: the list holds pages in use.
                let page = unsafe { pages::page(first_page as usize) };
                self.unswept.set(page.next_unswept.get());
                self.sweep(&page.span.get())
            }
        };
        stats::count_allocation(free_bytes, free_bytes / size);
        self.next_hole.get()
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

    /// Allocates a span that holds `bytes` bytes of values of this shape.
    #[inline(never)]
    pub fn allocate_large(&'static self, bytes: usize, filled: usize) -> *mut u8 {
        collect::apply_stress();
        collect::collect_if_due(bytes);
        let span = self.describe_span(slot_size(bytes), true);
        let start = pages::allocate(span, filled);
        stats::count_allocation(span.pages as usize * PAGE_SIZE, 1);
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

    /// The bytes and the slots that this pool has been given and has not used.
    pub fn unused(&self) -> (usize, usize) {
        let mut bytes = self.limit.get() - self.cursor.get();
        let mut address = self.next_hole.get();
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
        self.cursor.set(0);
        self.limit.set(0);
        self.next_hole.set(0);
        self.unswept.set(0);
    }

    pub fn add_unswept(&self, span: &Span) {
        let next = self.unswept.replace(span.first_page() as u32);
        // SAFETY: a span's pages are mapped.
        unsafe { pages::page(span.first_page()) }.next_unswept.set(next);
    }
}

/// Moving to the next hole of a span is common in a fragmented heap, so this does that much of
/// [`Pool::refill`] itself, saving three registers instead of twenty-five.
#[unsafe(naked)]
pub unsafe extern "C" fn rt_cold_new() {
    naked_asm!(
        "push rax; push rcx; push rdx",
        "mov rdx, [rip + {mailbox}]",
        "mov rax, [rdx + {next_hole}]",
        "test rax, rax; jz 2f",
        "cmp qword ptr [rip + {stress}], 0; jne 2f",
        "mov [rip + {mailbox}], rax",
        "mov rcx, [rdx + {size}]; lea rcx, [rax + rcx + 7]; and rcx, -8; mov [rdx], rcx",
        "mov ecx, [rax]; add rcx, rax; mov [rdx + {limit}], rcx",
        "mov ecx, [rax + 4]; mov qword ptr [rax], 0",
        "add rax, rcx; test ecx, ecx; cmovz rax, rcx; mov [rdx + {next_hole}], rax",
        "pop rdx; pop rcx; pop rax; ret",
        "2: pop rdx; pop rcx; pop rax; jmp {slow}",
        mailbox = sym MAILBOX,
        stress = sym collect::STRESS_PERIOD,
        slow = sym cold_refill,
        next_hole = const offset_of!(Pool, next_hole),
        limit = const offset_of!(Pool, limit),
        size = const offset_of!(Pool, size),
    )
}

#[unsafe(naked)]
unsafe extern "C" fn cold_refill() {
    cold_call!(super::new)
}
