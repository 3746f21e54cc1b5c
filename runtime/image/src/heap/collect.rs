//! One whole collection, and when to start the next.

use core::cell::Cell;

use super::mark::Marker;
use super::pages::{self, PAGE_SIZE};
use super::pool::POOLS;
use super::{finalizer, stats};
use crate::global::Global;
use crate::os::start::{environment_variable, module};
use crate::scheduler;

/// What a program may allocate between collections even if nothing is live.
const MIN_ALLOWANCE: usize = 4 << 20;

struct Pacing {
    /// As `GOGC`. Negative turns collection off.
    percent: Cell<isize>,
    /// As `debug.SetMemoryLimit` sets it.
    limit: Cell<isize>,
    /// The allowance at 100 percent.
    allowance: Cell<usize>,
    /// The heap size at which to collect.
    goal: Cell<usize>,
    until_stress: Cell<usize>,
}

static PACING: Global<Pacing> = Global(Pacing {
    percent: Cell::new(100),
    limit: Cell::new(isize::MAX),
    allowance: Cell::new(MIN_ALLOWANCE),
    goal: Cell::new(MIN_ALLOWANCE),
    until_stress: Cell::new(0),
});

/// The number of allocations between forced collections, or zero.
pub static STRESS_PERIOD: Global<Cell<usize>> = Global(Cell::new(0));

pub fn configure() {
    if let Some(setting) = environment_variable("GOGC") {
        set_percent(if setting == "off" { -1 } else { setting.parse().unwrap_or(100) });
    }
    if let Some(period) = environment_variable("PHISCOPE_GC_STRESS") {
        STRESS_PERIOD.set(period.parse().unwrap_or(1));
    }
}

pub extern "C" fn set_percent(percent: isize) -> isize {
    let previous = PACING.percent.replace(percent);
    set_goal();
    previous
}

pub extern "C" fn rt_gc_set_limit(limit: isize) -> isize {
    let previous = PACING.limit.get();
    if limit >= 0 {
        PACING.limit.set(limit);
        set_goal();
    }
    previous
}

fn set_goal() {
    let live = stats::live_bytes();
    let allowance = usize::try_from(PACING.percent.get())
        .map_or(usize::MAX, |percent| (PACING.allowance.get() / 100).saturating_mul(percent));
    // A limit that is too low must not leave the program collecting all the time.
    let limit = (PACING.limit.get() as usize).max(live + PACING.allowance.get() / 8);
    PACING.goal.set(live.saturating_add(allowance).min(limit));
}

pub fn goal() -> usize {
    PACING.goal.get()
}

pub fn collect_if_due(about_to_allocate: usize) {
    let size = stats::heap_bytes();
    if size + about_to_allocate >= goal() && size > stats::live_bytes() {
        collect();
    }
}

/// Counts an allocation towards a forced collection. Returns whether those are on.
#[inline]
pub fn apply_stress() -> bool {
    let period = STRESS_PERIOD.get();
    if period != 0 {
        if PACING.until_stress.get() == 0 {
            collect();
            // Spacing them out in a large heap keeps the total cost linear.
            let work = PACING.allowance.get() - MIN_ALLOWANCE;
            PACING.until_stress.set(period + work / 8192);
        }
        PACING.until_stress.update(|left| left - 1);
    }
    period != 0
}

/// Free pages that are too scattered for a large object would otherwise stay resident beside it.
pub fn limit_resident_memory() {
    let needed = goal().max(stats::heap_bytes());
    let limit = needed.saturating_add(needed / 8 + MIN_ALLOWANCE);
    if pages::resident_bytes() > limit {
        pages::release_down_to(limit);
    }
}

pub extern "C" fn rt_gc_release_memory() {
    pages::release_down_to(0);
}

pub extern "C" fn collect() {
    scheduler::on_system_stack(mark_and_sweep);
}

extern "C" fn mark_and_sweep() {
    let timer = stats::begin_collection();
    POOLS.borrow().iter().for_each(|pool| pool.reset());
    pages::spans().flat_map(|span| span.marks()).for_each(|word| word.set(0));

    let mut marker = Marker::new();
    // SAFETY: the linker lists readable ranges.
    unsafe {
        module().roots.as_slice().iter().for_each(|root| marker.mark_range(root.start, root.end));
    }
    scheduler::mark_roots(&mut marker);
    finalizer::finish_marking(&mut marker);

    let live = sort_spans();
    stats::end_collection(timer, live.bytes, live.objects);
    // Go lets the heap double. We allow a little more where marking is costly.
    PACING.allowance.set(MIN_ALLOWANCE + live.bytes + live.bytes_to_scan / 2 + marker.root_bytes);
    set_goal();
    if pages::resident_bytes() / 4 > goal().max(16 << 20) {
        pages::release_down_to(pages::resident_bytes() / 2);
    }
}

#[derive(Default)]
struct Live {
    objects: usize,
    bytes: usize,
    bytes_to_scan: usize,
}

/// Frees the empty spans, and hands those with some room back to their pools.
fn sort_spans() -> Live {
    let mut live = Live::default();
    for span in pages::spans() {
        let marked: u32 = span.marks().iter().map(|word| word.get().count_ones()).sum();
        if marked == 0 {
            pages::free(&span);
            continue;
        }
        if marked < span.slots {
            // SAFETY: pools live for ever.
            unsafe { &*span.pool }.add_unswept(&span);
        }
        let size = if span.is_large { span.pages as usize * PAGE_SIZE } else { span.slot_size };
        let bytes = marked as usize * size;
        live.objects += marked as usize;
        live.bytes += bytes;
        live.bytes_to_scan += if span.has_pointers { bytes } else { 0 };
    }
    pages::restart_search();
    live
}
