//! Marking: finds every object that the roots can reach.
//!
//! Any word may be offered as a pointer. One that only looks like a pointer keeps some garbage, or
//! a free slot, until the next collection; what such a slot holds is vetted like every other word.

use alloc::vec::Vec;
use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::pages::{self, HEAP_BASE, PAGE_SIZE, Span};
use super::team;

/// Objects wait this many turns between their prefetch and their scan.
const PREFETCH_DISTANCE: usize = 8;
/// A marker scans this many objects between two looks at whether another needs work.
const SHARING_PERIOD: usize = 256;
/// A long array is scanned in pieces of about this size, to keep the stack short.
const PIECE_BYTES: usize = 4096;

/// Memory that is marked and not yet scanned.
#[derive(Clone, Copy, Default)]
pub struct Grey {
    address: usize,
    /// The words to follow, or zero to look at the shape.
    pointer_mask: u64,
}

pub struct Marker {
    stack: Vec<Grey>,
    heap_bytes: usize,
    /// Whether other markers are at work too.
    pub(super) is_shared: bool,
    /// How much was scanned conservatively.
    pub root_bytes: usize,
}

/// The start of the slot that `address` points into, and its span.
#[inline(always)]
fn locate(address: usize, heap_bytes: usize) -> Option<(usize, &'static Span)> {
    let offset = address.wrapping_sub(HEAP_BASE);
    if offset >= heap_bytes {
        return None;
    }
    // SAFETY: the page is below the end, and no span changes during marking.
    let span = unsafe { &*pages::page(offset / PAGE_SIZE).span.as_ptr() };
    let slot = (address - span.start).wrapping_mul(span.reciprocal as usize) >> 32;
    (slot < span.slots as usize).then(|| (span.start + slot * span.slot_size, span))
}

/// The word and the bit that mark the object at `object`.
#[inline(always)]
fn mark_of(object: usize) -> (*mut u64, u64) {
    let word = (object - HEAP_BASE) / 8;
    (pages::marks().wrapping_add(word / 64), 1 << (word % 64))
}

impl Marker {
    pub(super) fn new(is_shared: bool) -> Self {
        Self {
            stack: Vec::with_capacity(4096),
            heap_bytes: pages::end() * PAGE_SIZE,
            is_shared,
            root_bytes: 0,
        }
    }

    /// Keeps alive whatever `address` points into.
    #[inline(always)]
    pub fn mark(&mut self, address: usize) {
        let Some((object, span)) = locate(address, self.heap_bytes) else { return };
        let (word, bit) = mark_of(object);
        // SAFETY: an object's mark is mapped.
        let word = unsafe { AtomicU64::from_ptr(word) };
        let marks = word.load(Relaxed);
        if marks & bit == 0 {
            // Two markers may both find the bit clear. Then both scan the object, which is harmless.
            match self.is_shared {
                true => _ = word.fetch_or(bit, Relaxed),
                false => word.store(marks | bit, Relaxed),
            }
            if span.has_pointers {
                self.stack.push(Grey { address: object, pointer_mask: span.pointer_mask });
            }
        }
    }

    pub(super) fn adopt(&mut self, grey: &[Grey]) {
        self.stack.extend_from_slice(grey);
    }

    /// Treats every aligned word from `start` to `end` as a possible pointer.
    ///
    /// # Safety
    /// The memory must be readable.
    #[inline(never)]
    pub unsafe fn mark_range(&mut self, start: usize, end: usize) {
        self.root_bytes += end - start;
        for address in (start.next_multiple_of(8)..end & !7).step_by(8) {
            self.mark(*(address as *const usize));
            if self.stack.len() >= 2048 {
                self.drain();
            }
        }
    }

    /// Whether `address` points into a heap object that nothing has reached.
    pub(super) fn is_dead(&self, address: usize) -> bool {
        locate(address, self.heap_bytes).is_some_and(|(object, _)| {
            let (word, bit) = mark_of(object);
            // SAFETY: an object's mark is mapped.
            unsafe { *word & bit == 0 }
        })
    }

    /// Keeps alive what the object at `address` points to, but not the object itself.
    pub(super) fn mark_children(&mut self, address: usize) {
        if let Some((object, span)) = locate(address, self.heap_bytes)
            && span.has_pointers
        {
            self.stack.push(Grey { address: object, pointer_mask: span.pointer_mask });
        }
    }

    /// Scans until nothing is grey. A short queue in front of the stack hides cache misses
    /// (Cher, Hosking and Vijaykumar, "Software prefetching for mark-sweep garbage collection").
    #[inline(never)]
    pub(super) fn drain(&mut self) {
        // A local copy can live in registers.
        let stack = core::mem::take(&mut self.stack);
        let mut marker = Self { stack, ..*self };
        let mut queue = [Grey::default(); PREFETCH_DISTANCE];
        let (mut head, mut tail) = (0, 0);
        loop {
            while tail - head < PREFETCH_DISTANCE
                && let Some(grey) = marker.stack.pop()
            {
                // SAFETY: a prefetch has no effect but on the cache.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(grey.address as *const i8) };
                queue[tail % PREFETCH_DISTANCE] = grey;
                tail += 1;
            }
            if head == tail {
                break;
            }
            let grey = queue[head % PREFETCH_DISTANCE];
            head += 1;
            if head % SHARING_PERIOD == 0 && team::is_hungry() && marker.stack.len() > 1 {
                // The oldest entries lead to the most work.
                team::offer(marker.stack.drain(..marker.stack.len() / 2).collect());
            }
            // SAFETY: grey memory lies in a span, and its mask is that span's.
            unsafe {
                match grey.pointer_mask {
                    0 => marker.scan_piece(grey.address),
                    mask => marker.scan_words(grey.address, mask),
                }
            }
        }
        self.stack = marker.stack;
    }

    #[inline(always)]
    unsafe fn scan_words(&mut self, base: usize, mut mask: u64) {
        while mask != 0 {
            self.mark(*(base as *const usize).add(mask.trailing_zeros() as usize));
            mask &= mask - 1;
        }
    }

    /// Scans some elements of a long object from `start`, and leaves the others grey.
    #[inline(always)]
    unsafe fn scan_piece(&mut self, start: usize) {
        let Some((object, span)) = locate(start, self.heap_bytes) else { return };
        let stride = (*span.pool).stride;
        let pointer_map = (*span.pool).pointer_map.as_slice();
        let left = (object + span.slot_size - start) / stride;
        let count = left.min(PIECE_BYTES.div_ceil(stride));
        if count < left {
            self.stack.push(Grey { address: start + count * stride, pointer_mask: 0 });
        }
        for element in (0..count).map(|index| start + index * stride) {
            for (index, &mask) in pointer_map.iter().enumerate() {
                self.scan_words(element + index * 64 * 8, mask);
            }
        }
    }
}
