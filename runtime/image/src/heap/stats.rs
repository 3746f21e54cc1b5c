//! Counts for pacing, and for `runtime.MemStats` and its kin.
//!
//! The inline path counts nothing. A span's free slots are counted as allocated when a processor
//! opens it, and those still unused are taken off when someone asks.

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use super::pool::POOLS;
use super::{collect, pages};
use crate::lock::Lock;
use crate::os::clock;
use crate::scheduler::{self, processor, world};

const HISTORY: usize = 256;

/// Mirrored by `HeapStats` in package `internal/phirt`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Stats {
    total_bytes: usize,
    total_objects: usize,
    heap_bytes: usize,
    heap_objects: usize,
    live_bytes: usize,
    resident_bytes: usize,
    mapped_bytes: usize,
    stack_bytes: usize,
    scanned_bytes: usize,
    goal: usize,
    percent: isize,
    collections: usize,
    pause_nanoseconds: i64,
    /// The latest pauses, in a ring, and the times of day at which they ended.
    pauses: [i64; HISTORY],
    pause_ends: [i64; HISTORY],
}

/// As the last collection left them.
// SAFETY: every field is an integer.
static STATS: Lock<Stats> = Lock::new(unsafe { core::mem::zeroed() });
static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

pub fn heap_bytes() -> usize {
    HEAP_BYTES.load(Relaxed)
}

/// What the last collection found.
pub fn live_bytes() -> usize {
    LIVE_BYTES.load(Relaxed)
}

pub fn count_allocation(bytes: usize, objects: usize) {
    HEAP_BYTES.fetch_add(bytes, Relaxed);
    processor().allocator.objects.update(|count| count + objects);
}

/// Adds what has been allocated since the last collection. The world is stopped.
fn bring_up_to_date(stats: &mut Stats) {
    let (mut bytes, mut objects) = (heap_bytes() - live_bytes(), 0);
    for processor in scheduler::processor::all() {
        objects += processor.allocator.objects.get();
        for (unused_bytes, slots) in POOLS.lock().iter().map(|pool| pool.unused(processor)) {
            (bytes, objects) = (bytes - unused_bytes, objects - slots);
        }
    }
    stats.total_bytes += bytes;
    stats.heap_bytes += bytes;
    stats.total_objects += objects;
    stats.heap_objects += objects;
}

pub extern "C" fn read(stats: &mut Stats) {
    world::stop(|| {
        *stats = *STATS.lock();
        bring_up_to_date(stats);
        (stats.resident_bytes, stats.mapped_bytes) = (pages::resident_bytes(), pages::used_bytes());
        (stats.goal, stats.percent) = (collect::goal(), collect::percent());
        stats.scanned_bytes = collect::marking_work();
        stats.stack_bytes = scheduler::live().iter().map(|it| it.stack_bytes()).sum();
    });
}

/// Call before the pools are reset. Returns the time.
pub fn begin_collection() -> i64 {
    bring_up_to_date(&mut STATS.lock());
    scheduler::processor::all().for_each(|processor| processor.allocator.objects.set(0));
    clock::monotonic()
}

pub fn end_collection(began: i64, live_bytes: usize, live_objects: usize) {
    let (mut stats, pause) = (STATS.lock(), clock::monotonic() - began);
    HEAP_BYTES.store(live_bytes, Relaxed);
    LIVE_BYTES.store(live_bytes, Relaxed);
    (stats.live_bytes, stats.heap_bytes, stats.heap_objects) =
        (live_bytes, live_bytes, live_objects);
    let place = stats.collections % HISTORY;
    (stats.pauses[place], stats.pause_ends[place]) = (pause, clock::wall());
    stats.pause_nanoseconds += pause;
    stats.collections += 1;
}
