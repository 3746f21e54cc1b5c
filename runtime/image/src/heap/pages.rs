//! The page allocator, and the two tables beside the heap: page records and mark bits.
//!
//! All three start at fixed addresses and grow by mapping more, so nothing is reserved in advance
//! and going from an address to its table entries takes only constants.

use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use super::pool::Pool;
use crate::lock::Lock;
use crate::panic::crash;
use crate::scheduler::{self, processor};
use crate::{report, sys};

pub const PAGE_SIZE: usize = 8 << 10;

/// Few integers, and no text, look like an address here.
pub const HEAP_BASE: usize = 0xc0_0000_0000;
const RECORDS_BASE: usize = 0xb0_0000_0000;
const MARKS_BASE: usize = 0xb8_0000_0000;
/// One bit for each word. An object's mark is that of its first word.
pub const MARK_WORDS_PER_PAGE: usize = PAGE_SIZE / 8 / 64;

const MAX_PAGES: usize = (1 << 40) / PAGE_SIZE;
const GROWTH_PAGES: usize = (32 << 20) / PAGE_SIZE;
/// Huge pages start at the second 2 MB of the heap. Starting a little before them keeps small
/// programs small, and spares the others most page faults.
const HUGE_PAGES_START: usize = 2 << 20;
pub const FIRST_PAGE: usize = (HUGE_PAGES_START - (512 << 10)) / PAGE_SIZE;

/// What each page of a span says about it.
#[derive(Clone, Copy)]
pub struct Span {
    /// The address of the first slot.
    pub start: usize,
    pub slot_size: usize,
    /// Zero in a free page.
    pub slots: u32,
    /// `2^32 / slot_size`, rounded up, or zero if there is one slot.
    pub reciprocal: u32,
    /// Which words of a slot hold pointers, if it has at most 64 words. Otherwise zero.
    pub pointer_mask: u64,
    pub has_pointers: bool,
    pub is_large: bool,
    pub pages: u32,
    pub pool: *const Pool,
}

#[repr(C, align(64))]
pub struct Page {
    pub span: Cell<Span>,
    /// In a span's first page: the next span that its pool may sweep, or zero.
    pub next_unswept: Cell<u32>,
    /// Whether the page may hold anything but zeros.
    dirty: Cell<bool>,
}

struct FreePages {
    /// One bit for each mapped page, set if it is free and no processor has set it aside.
    bits: Vec<u64>,
    /// No free run of `n` pages starts below `search_from[n]`.
    search_from: [usize; 17],
}

static FREE: Lock<FreePages> = Lock::new(FreePages { bits: Vec::new(), search_from: [0; _] });
/// No page from here on has ever been used.
static END: AtomicUsize = AtomicUsize::new(0);
static DIRTY_PAGES: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// The page must be mapped, as all below [`end`] are.
#[inline(always)]
pub unsafe fn page(index: usize) -> &'static Page {
    &*(RECORDS_BASE as *const Page).add(index)
}

/// The mark bits of the whole heap.
#[inline(always)]
pub fn marks() -> *mut u64 {
    MARKS_BASE as *mut u64
}

pub fn address_of(page: usize) -> usize {
    HEAP_BASE + page * PAGE_SIZE
}

pub fn end() -> usize {
    END.load(Relaxed)
}

pub fn resident_bytes() -> usize {
    DIRTY_PAGES.load(Relaxed) * PAGE_SIZE
}

/// All that has ever been part of the heap.
pub fn used_bytes() -> usize {
    end().saturating_sub(FIRST_PAGE) * PAGE_SIZE
}

impl Span {
    pub fn first_page(&self) -> usize {
        (self.start - HEAP_BASE) / PAGE_SIZE
    }

    pub fn end(&self) -> usize {
        self.start + self.slots as usize * self.slot_size
    }

    /// The words that may hold this span's marks.
    pub fn marks(&self) -> &'static [Cell<u64>] {
        let len = if self.is_large { 1 } else { self.pages as usize * MARK_WORDS_PER_PAGE };
        // SAFETY: the marks of a span's pages are mapped with them.
        unsafe {
            let first = marks().add(self.first_page() * MARK_WORDS_PER_PAGE);
            core::slice::from_raw_parts(first.cast(), len)
        }
    }

    fn records(&self) -> impl Iterator<Item = &'static Page> {
        let first = self.first_page();
        // SAFETY: a span's pages are mapped.
        (first..first + self.pages as usize).map(|index| unsafe { page(index) })
    }
}

/// Every span in use, from the highest address down. The current one may be freed meanwhile.
pub fn spans() -> impl Iterator<Item = Span> {
    let mut index = end();
    core::iter::from_fn(move || {
        while index > FIRST_PAGE {
            index -= 1;
            // SAFETY: below `end`.
            let span = unsafe { page(index) }.span.get();
            if span.slots != 0 {
                index = span.first_page();
                return Some(span);
            }
        }
        None
    })
}

/// Finds pages for `span`, and returns its start. All but the first `filled` bytes are zero.
pub fn allocate(mut span: Span, filled: usize) -> usize {
    let count = span.pages as usize;
    let first = if count == 1 { take_page() } else { FREE.lock().take_run(count) };
    span.start = address_of(first);
    let (mut dirty_from, mut fresh) = (None, 0);
    let zero = |from: Option<usize>, to: usize| {
        if let Some(from) = from.map(|from| from.max(span.start + filled)).filter(|&from| from < to)
        {
            // SAFETY: inside the new span.
            unsafe { (from as *mut u8).write_bytes(0, to - from) };
        }
    };
    for (record, address) in span.records().zip((span.start..).step_by(PAGE_SIZE)) {
        record.span.set(span);
        if record.dirty.replace(true) {
            dirty_from.get_or_insert(address);
        } else {
            fresh += 1;
            zero(dirty_from.take(), address);
        }
    }
    zero(dirty_from, address_of(first + count));
    if fresh != 0 {
        DIRTY_PAGES.fetch_add(fresh, Relaxed);
    }
    span.start
}

/// Call [`restart_search`] after a batch of these.
pub fn free(span: &Span) {
    for record in span.records() {
        record.span.set(Span { slots: 0, ..*span });
    }
    let first = span.first_page();
    flip(&mut FREE.lock().bits, first..first + span.pages as usize);
}

pub fn restart_search() {
    FREE.lock().search_from.fill(0);
}

/// Takes back the pages that processors have set aside. The world is stopped.
pub fn empty_caches() {
    for processor in scheduler::processor::all() {
        if let (first, bits @ 1..) = processor.allocator.pages.take() {
            FREE.lock().bits[first / 64] |= bits;
        }
    }
}

/// Gives the highest free pages back to the system, until at most `bytes` are resident.
pub fn release_down_to(bytes: usize) {
    // SAFETY: only called for pages below `end`.
    let record = |index: usize| unsafe { page(index) };
    let free = FREE.lock();
    let releasable =
        |index: usize| free.bits[index / 64] >> (index % 64) & 1 != 0 && record(index).dirty.get();
    let mut top = end();
    while top > FIRST_PAGE && resident_bytes() > bytes {
        let mut bottom = top;
        while releasable(bottom - 1) && resident_bytes() > bytes {
            bottom -= 1;
            record(bottom).dirty.set(false);
            DIRTY_PAGES.fetch_sub(1, Relaxed);
        }
        if bottom < top {
            // SAFETY: the pages are free.
            unsafe { sys::release(address_of(bottom), (top - bottom) * PAGE_SIZE) };
        }
        top = bottom - 1;
    }
}

/// Most spans are one page, so a processor takes several for one use of the lock.
fn take_page() -> usize {
    const BATCH: usize = 16;
    let cache = &processor().allocator.pages;
    if let (first, bits @ 1..) = cache.get() {
        cache.set((first, bits & (bits - 1)));
        return first + bits.trailing_zeros() as usize;
    }
    let mut free = FREE.lock();
    let page = free.take_run(1);
    let word = &mut free.bits[page / 64];
    let neighbours = *word & ((1 << BATCH) - 1) << (page % 64 / BATCH * BATCH);
    *word ^= neighbours;
    cache.set((page / 64 * 64, neighbours));
    END.fetch_max((page + 1).next_multiple_of(BATCH), Relaxed);
    page
}

impl FreePages {
    /// First fit, which keeps the heap compact.
    fn take_run(&mut self, count: usize) -> usize {
        let mut start = self.search_from[count.min(self.search_from.len() - 1)];
        loop {
            let mapped = self.bits.len() * 64;
            start = find_bit(&self.bits, start..mapped, 0);
            let run_end = find_bit(&self.bits, start..mapped.min(start + count), u64::MAX);
            if run_end == start + count {
                break;
            } else if run_end == mapped {
                grow(&mut self.bits, start + count);
            } else {
                start = run_end;
            }
        }
        flip(&mut self.bits, start..start + count);
        if let Some(hint) = self.search_from.get_mut(count) {
            *hint = start + count;
        }
        END.fetch_max(start + count, Relaxed);
        start
    }
}

/// The first bit in `range` that differs from the bits of `skip`, or else the range's end.
pub fn find_bit(words: &[u64], range: Range<usize>, skip: u64) -> usize {
    let mut position = range.start;
    while position < range.end {
        let bits = (words[position / 64] ^ skip) >> (position % 64);
        if bits != 0 {
            return range.end.min(position + bits.trailing_zeros() as usize);
        }
        position = (position | 63) + 1;
    }
    range.end
}

fn flip(words: &mut [u64], range: Range<usize>) {
    range.for_each(|bit| words[bit / 64] ^= 1 << (bit % 64));
}

#[cold]
fn grow(free: &mut Vec<u64>, needed: usize) {
    let old = free.len() * 64;
    let new = needed.next_multiple_of(GROWTH_PAGES);
    let tables = [
        (HEAP_BASE, PAGE_SIZE),
        (RECORDS_BASE, size_of::<Page>()),
        (MARKS_BASE, MARK_WORDS_PER_PAGE * 8),
    ];
    let extend =
        |&(base, size): &(usize, usize)| sys::map_at(base + old * size, (new - old) * size);
    if new > MAX_PAGES || !tables.iter().all(extend) {
        report!("runtime: cannot grow the heap to {} bytes\n", new * PAGE_SIZE);
        crash::fatal("out of memory");
    }
    let huge = address_of(old).max(HEAP_BASE + HUGE_PAGES_START);
    sys::prefer_huge_pages(huge, address_of(new) - huge);
    free.resize(FIRST_PAGE.max(old) / 64, 0);
    free.resize(new / 64, u64::MAX);
}

const _: () = assert!(FIRST_PAGE.is_multiple_of(64) && size_of::<Page>() == 64);
