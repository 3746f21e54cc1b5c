//! Counts for pacing and for `runtime.MemStats`.
//!
//! The inline path counts nothing. A span's free slots are counted as allocated when a pool opens
//! it, and those still unused are taken off when someone asks.

use core::cell::RefCell;

use super::pool::POOLS;
use super::{collect, pages};
use crate::global::Global;
use crate::os::clock;

/// Mirrored by `heapStats` in package `runtime`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Stats {
    total_bytes: usize,
    total_objects: usize,
    heap_bytes: usize,
    heap_objects: usize,
    live_bytes: usize,
    resident_bytes: usize,
    goal: usize,
    collections: usize,
    pause_nanoseconds: i64,
    last_collection: i64,
}

// SAFETY: every field is an integer.
static STATS: Global<RefCell<Stats>> = Global(RefCell::new(unsafe { core::mem::zeroed() }));

pub fn heap_bytes() -> usize {
    STATS.borrow().heap_bytes
}

/// What the last collection found.
pub fn live_bytes() -> usize {
    STATS.borrow().live_bytes
}

pub fn count_allocation(bytes: usize, objects: usize) {
    let mut stats = STATS.borrow_mut();
    stats.total_bytes += bytes;
    stats.heap_bytes += bytes;
    stats.total_objects += objects;
    stats.heap_objects += objects;
}

fn exact() -> Stats {
    let mut stats = *STATS.borrow();
    for (bytes, objects) in POOLS.borrow().iter().map(|pool| pool.unused()) {
        stats.total_bytes -= bytes;
        stats.heap_bytes -= bytes;
        stats.total_objects -= objects;
        stats.heap_objects -= objects;
    }
    Stats { resident_bytes: pages::resident_bytes(), goal: collect::goal(), ..stats }
}

pub extern "C" fn rt_gc_stats(stats: &mut Stats) {
    *stats = exact();
}

/// Call before the pools are reset. Returns the time.
pub fn begin_collection() -> i64 {
    STATS.replace(exact());
    clock::monotonic()
}

pub fn end_collection(began: i64, live_bytes: usize, live_objects: usize) {
    let mut stats = STATS.borrow_mut();
    stats.live_bytes = live_bytes;
    stats.heap_bytes = live_bytes;
    stats.heap_objects = live_objects;
    stats.collections += 1;
    stats.pause_nanoseconds += clock::monotonic() - began;
    stats.last_collection = clock::wall();
}
