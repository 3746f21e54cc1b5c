//! The garbage-collected heap: a non-moving mark-and-sweep collector.
//!
//! The heap is one run of pages. A *span* of pages holds either one large object or equal slots of
//! one [`Shape`], so objects need no header, and any interior pointer finds its object with one
//! table lookup. Each shape allocates by bumping a cursor through a *hole*, a run of free slots.
//!
//! A collection stops the world, and marks on all cores: from the stacks and the globals, which it
//! reads conservatively, through the heap, which it reads precisely.
//! Empty spans are freed at once. The others are swept only when
//! their shape next needs room, so a hole is zeroed just before it is used, and is in the cache.

pub mod aging;
mod classes;
pub mod collect;
pub mod finalizer;
mod frames;
mod mark;
mod pages;
pub mod pool;
pub mod stats;
mod team;

use core::cell::Cell;

use abi::{List, Shape, ZEROS_SIZE};

pub use self::classes::go_rounded_size;
pub use self::collect::configure;
pub use self::mark::Marker;
pub use self::pool::CURSORS;
use self::pool::Pool;
pub use self::team::help_to_mark;
use crate::global::Global;
use crate::memory::copy_value;

/// Larger objects get a span each.
const LARGEST_SLOT: usize = 32 << 10;
/// No allocation may be larger, as in Go.
pub const MAX_ALLOCATION: usize = 1 << 48;

#[unsafe(export_name = "rt_zeros")]
static ZEROS: [u64; ZEROS_SIZE / 8] = [0; _];

#[unsafe(export_name = "rt_small_integers")]
pub static SMALL_INTEGERS: [u64; 256] = {
    let mut words = [0; 256];
    let mut index = 0;
    while index < 256 {
        words[index] = index as u64;
        index += 1;
    }
    words
};

/// Read-only zeros, and the address of every value without a size.
pub fn zeros() -> *mut u8 {
    ZEROS.as_ptr() as *mut u8
}

/// A processor's share of the heap, besides its cursors.
#[derive(Default)]
pub struct Allocator {
    /// Free pages that it has set aside: the number of a page, and a bit for each of 64 from there.
    pages: Cell<(usize, u64)>,
    /// The slots that it has been given since the last collection.
    objects: Cell<usize>,
}

/// A shape for one of the runtime's own records.
pub struct StaticShape(Global<Pool>);

impl StaticShape {
    pub const fn new<T>(pointer_map: &'static [u64]) -> Self {
        Self(Global(Pool::new(size_of::<T>(), size_of::<T>(), List::new(pointer_map))))
    }

    pub fn get(&self) -> *mut Shape {
        self.0.as_shape()
    }
}

/// A shape that lives for ever.
pub fn make_shape(size: usize, pointer_map: &'static [u64]) -> *mut Shape {
    Pool::new(size, size, List::new(pointer_map)).leak().as_shape()
}

/// Allocates a zeroed value.
pub unsafe extern "C" fn new(shape: *mut Shape) -> *mut u8 {
    let pool = Pool::of(shape);
    match pool.size {
        1..=LARGEST_SLOT => pool.allocate(),
        0 => zeros(),
        size => pool.allocate_large(size, 0),
    }
}

pub unsafe extern "C" fn boxed(shape: *mut Shape, from: *const u8) -> *mut u8 {
    let object = new(shape);
    copy_value(object, from, (*shape).size);
    object
}

/// Allocates `bytes` bytes of elements. The caller overwrites the first `filled` bytes before it
/// allocates again, and the rest are zero.
#[inline]
pub unsafe fn new_array(element: *mut Shape, bytes: usize, filled: usize) -> *mut u8 {
    let pool = Pool::of(element);
    match bytes {
        _ if !pool.has_pointers() => new_bytes(bytes, filled),
        1..=LARGEST_SLOT => classes::for_array(pool, bytes).allocate(),
        0 => zeros(),
        _ => pool.allocate_large(bytes, filled),
    }
}

/// [`new_array`] for memory without pointers.
#[inline]
pub fn new_bytes(bytes: usize, filled: usize) -> *mut u8 {
    match bytes {
        1..=LARGEST_SLOT => classes::for_bytes(bytes).allocate(),
        0 => zeros(),
        _ => classes::for_bytes(1).allocate_large(bytes, filled),
    }
}
