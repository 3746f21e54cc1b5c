//! The allocator behind `Vec` and `Box`. The collector neither scans nor frees this memory.
//!
//! Small blocks are rounded up to a power of two and recycled through free lists. Large ones are
//! mappings of their own.

use alloc::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;

use crate::global::Global;
use crate::panic::crash;
use crate::sys;

const LARGEST_SMALL: usize = 64 << 10;
const CHUNK: usize = 1 << 20;
const MAX_ALIGN: usize = 64;

struct Malloc {
    /// By the logarithm of the size. A free block's first word is the next one.
    free: [Cell<*mut u8>; LARGEST_SMALL.ilog2() as usize + 1],
    cursor: Cell<usize>,
    limit: Cell<usize>,
}

#[global_allocator]
static MALLOC: Global<Malloc> = Global(Malloc {
    free: [const { Cell::new(core::ptr::null_mut()) }; _],
    cursor: Cell::new(0),
    limit: Cell::new(0),
});

fn block_size(layout: Layout) -> usize {
    layout.pad_to_align().size().max(16).next_power_of_two()
}

fn map(bytes: usize) -> usize {
    sys::map(bytes).unwrap_or_else(|| crash::fatal("out of memory"))
}

impl Malloc {
    /// Returns zeroed memory that has never been used.
    fn carve(&self, bytes: usize, align: usize) -> *mut u8 {
        if bytes > LARGEST_SMALL {
            return map(bytes) as *mut u8;
        }
        let mut start = self.cursor.get().next_multiple_of(align);
        if start + bytes >= self.limit.get() {
            start = map(CHUNK);
            self.limit.set(start + CHUNK);
        }
        self.cursor.set(start + bytes);
        start as *mut u8
    }
}

// SAFETY: a block is on a free list only between `dealloc` and `alloc`. Nothing in the image
// needs more than `MAX_ALIGN`.
unsafe impl GlobalAlloc for Global<Malloc> {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let size = block_size(layout);
        match self.free.get(size.ilog2() as usize) {
            Some(list) if !list.get().is_null() => list.replace(*list.get().cast()),
            _ => self.carve(size, size.min(MAX_ALIGN)),
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let size = block_size(layout);
        match self.free.get(size.ilog2() as usize) {
            Some(list) => *block.cast() = list.replace(block),
            None => _ = sys::call(sys::MUNMAP, [block as usize, size]),
        }
    }
}

/// Zeroed memory that is never freed.
pub fn persistent(bytes: usize) -> *mut u8 {
    MALLOC.carve(bytes, 16)
}
