//! One whole collection, and when to start the next.

use core::arch::naked_asm;
use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicIsize, AtomicUsize};

use super::pages::{self, PAGE_SIZE};
use super::pool::POOLS;
use super::{aging, finalizer, stats, team};
use crate::global::Global;
use crate::lock::Lock;
use crate::os::start::environment_variable;
use crate::scheduler::{self, processor, stack, world};

/// What a program may allocate between collections even if nothing is live.
const MIN_ALLOWANCE: usize = 4 << 20;
/// So many unused stacks keep their pages through a collection.
const WARM_STACKS: usize = 256;

struct Pacing {
    /// As `GOGC`. Negative turns collection off.
    percent: isize,
    /// As `GOMEMLIMIT`.
    limit: isize,
    /// The allowance at 100 percent.
    allowance: usize,
}

static PACING: Lock<Pacing> =
    Lock::new(Pacing { percent: 100, limit: isize::MAX, allowance: MIN_ALLOWANCE });
/// The heap size at which to collect.
static GOAL: AtomicUsize = AtomicUsize::new(MIN_ALLOWANCE);
/// How many bytes the last collection scanned.
static MARKING_WORK: AtomicUsize = AtomicUsize::new(0);

/// The number of allocations between forced collections, or zero.
pub static STRESS_PERIOD: Global<Cell<usize>> = Global(Cell::new(0));
static UNTIL_STRESS: AtomicIsize = AtomicIsize::new(0);

pub fn configure() {
    if let Some(setting) = environment_variable("GOGC") {
        set_percent(if setting == "off" { -1 } else { setting.parse().unwrap_or(100) });
    }
    if let Some(setting) =
        environment_variable("GOMEMLIMIT").filter(|it| !matches!(*it, "" | "off"))
    {
        set_limit(parse_size(setting).unwrap_or_else(|| {
            crate::report!("GOMEMLIMIT={setting}\n");
            crate::panic::crash::fatal(
                "malformed GOMEMLIMIT; see `go doc runtime/debug.SetMemoryLimit`",
            )
        }));
    }
    if let Some(period) = environment_variable("PHISCOPE_GC_STRESS") {
        STRESS_PERIOD.set(period.parse().unwrap_or(1));
    }
}

/// Digits, and perhaps a unit such as `MiB`.
fn parse_size(text: &str) -> Option<isize> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let power =
        ["B", "KiB", "MiB", "GiB", "TiB"].iter().position(|&it| it == unit || unit.is_empty())?;
    digits.parse::<isize>().ok()?.checked_mul(1 << (10 * power))
}

/// Returns the setting that it replaces.
pub extern "C" fn set_percent(percent: isize) -> isize {
    adjust(|pacing| core::mem::replace(&mut pacing.percent, percent.max(-1)))
}

/// Returns the limit that it replaces. A negative one changes nothing.
pub extern "C" fn set_limit(limit: isize) -> isize {
    adjust(
        |pacing| {
            if limit < 0 { pacing.limit } else { core::mem::replace(&mut pacing.limit, limit) }
        },
    )
}

pub fn percent() -> isize {
    PACING.lock().percent
}

fn adjust<T>(change: impl FnOnce(&mut Pacing) -> T) -> T {
    let mut pacing = PACING.lock();
    let (result, live) = (change(&mut pacing), stats::live_bytes());
    let allowance = usize::try_from(pacing.percent)
        .map_or(usize::MAX, |percent| (pacing.allowance / 100).saturating_mul(percent));
    // A limit that is too low must not leave the program collecting all the time.
    let limit = (pacing.limit as usize).max(live + pacing.allowance / 8);
    GOAL.store(live.saturating_add(allowance).min(limit), Relaxed);
    result
}

pub fn goal() -> usize {
    GOAL.load(Relaxed)
}

pub fn marking_work() -> usize {
    MARKING_WORK.load(Relaxed)
}

#[inline]
pub fn collect_if_due(about_to_allocate: usize) {
    let is_due = || {
        let size = stats::heap_bytes();
        size + about_to_allocate >= goal() && size > stats::live_bytes()
    };
    if is_due() && processor().pins.get() == 0 {
        world::stop_if(is_due, || mark_and_sweep(false));
    }
}

/// Counts an allocation towards a forced collection. Returns whether those are on.
#[inline]
pub fn apply_stress() -> bool {
    let period = STRESS_PERIOD.get();
    if period != 0 && processor().pins.get() == 0 && UNTIL_STRESS.fetch_sub(1, Relaxed) <= 0 {
        // Spacing them out in a large heap keeps the total cost linear.
        let work = PACING.lock().allowance - MIN_ALLOWANCE;
        UNTIL_STRESS.store((period + work / 8192) as isize - 1, Relaxed);
        collect(0);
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

/// Collects now. With `releases`, all memory that is then free goes back to the system.
#[unsafe(naked)]
pub extern "C" fn collect(releases: u8) {
    extern "C" fn stop_and_collect(releases: u8) {
        world::stop(|| mark_and_sweep(releases != 0));
    }
    naked_asm!(crate::wipe_stack!(), "jmp {}", sym stop_and_collect)
}

/// The world is stopped.
fn mark_and_sweep(releases: bool) {
    let allocators =
        scheduler::processor::all().filter(|it| it.allocator.objects.get() != 0).count();
    let began = stats::begin_collection();
    POOLS.lock().iter().for_each(|pool| pool.reset());
    pages::empty_caches();
    pages::spans().flat_map(|span| span.marks()).for_each(|word| word.set(0));
    aging::age();

    let (mut marker, root_bytes) = team::mark_from_roots(releases);
    finalizer::finish_marking(&mut marker);
    crate::profile::forget_dead(|address| marker.is_dead(address));

    let live = sort_spans();
    stats::end_collection(began, live.bytes, live.objects);
    MARKING_WORK.store(live.bytes_to_scan + root_bytes, Relaxed);
    // Go lets the heap double. We allow a little more where marking is costly, and for each
    // processor, since all of them fill it and all must stop.
    let least = MIN_ALLOWANCE * allocators;
    let allowance = MIN_ALLOWANCE + live.bytes + live.bytes_to_scan / 2 + root_bytes;
    adjust(|pacing| pacing.allowance = allowance.max(least));
    stack::release_unused(if releases { 0 } else { WARM_STACKS });
    if releases {
        pages::release_down_to(0);
    } else if pages::resident_bytes() / 4 > goal().max(16 << 20) {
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
