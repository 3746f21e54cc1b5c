//! The allocator behind `Vec` and `Box`. The collector neither scans nor frees this memory.
//!
//! Small blocks are rounded up to a power of two and recycled through free lists. Large ones are
//! mappings of their own.

use alloc::alloc::{GlobalAlloc, Layout};

use crate::lock::Lock;
use crate::{report, sys};

const LARGEST_SMALL: usize = 64 << 10;
const CHUNK: usize = 1 << 20;
const MAX_ALIGN: usize = 64;

struct Malloc {
    /// By the logarithm of the size. A free block's first word is the next one.
    free: [*mut u8; LARGEST_SMALL.ilog2() as usize + 1],
    cursor: usize,
    limit: usize,
}

#[global_allocator]
static MALLOC: Lock<Malloc> =
    Lock::new(Malloc { free: [core::ptr::null_mut(); _], cursor: 0, limit: 0 });

fn block_size(layout: Layout) -> usize {
    layout.pad_to_align().size().max(16).next_power_of_two()
}

fn map(bytes: usize) -> usize {
    sys::map(bytes).unwrap_or_else(|| {
        // A traceback would need memory too.
        report!("fatal error: out of memory\n");
        sys::exit(2)
    })
}

impl Malloc {
    /// Returns zeroed memory that has never been used.
    fn carve(&mut self, bytes: usize, align: usize) -> *mut u8 {
        if bytes > LARGEST_SMALL {
            return map(bytes) as *mut u8;
        }
        let mut start = self.cursor.next_multiple_of(align);
        if start + bytes >= self.limit {
            start = map(CHUNK);
            self.limit = start + CHUNK;
        }
        self.cursor = start + bytes;
        start as *mut u8
    }
}

// SAFETY: a block is on a free list only between `dealloc` and `alloc`. Nothing in the image
// needs more than `MAX_ALIGN`.
unsafe impl GlobalAlloc for Lock<Malloc> {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, mut malloc) = (block_size(layout), self.lock());
        match malloc.free.get_mut(size.ilog2() as usize) {
            Some(list) if !list.is_null() => core::mem::replace(list, *list.cast()),
            _ => malloc.carve(size, size.min(MAX_ALIGN)),
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let size = block_size(layout);
        if size > LARGEST_SMALL {
            sys::call(sys::MUNMAP, [block as usize, size]);
        } else {
            *block.cast() = core::mem::replace(&mut self.lock().free[size.ilog2() as usize], block);
        }
    }
}

/// Zeroed memory that is never freed.
pub fn persistent(bytes: usize) -> *mut u8 {
    MALLOC.lock().carve(bytes, 16)
}
