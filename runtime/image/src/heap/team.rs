//! Marking on several cores, while the world is stopped.
//!
//! The roots are cut into jobs. Each marker has a stack of its own, and gives half of it away
//! whenever another has run dry. Marking is over when no job is left and no marker is at work.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::mark::{Grey, Marker};
use super::{aging, collect, frames};
use crate::lock::{Backoff, Lock};
use crate::os::start::module;
use crate::scheduler::{self, Goroutine, idle, timer, world};

/// A helper must have this many bytes to scan, or waking it costs more than it saves.
const WORK_PER_HELPER: usize = 8 << 20;
/// The same for one that has paused, and so is awake.
const WORK_WORTH_SHARING: usize = 512 << 10;
const VARIABLES_PER_JOB: usize = 256 << 10;
const GOROUTINES_PER_JOB: usize = 64;

enum Job {
    Variables(abi::Range),
    /// And whether to give back every unused page of their stacks.
    Goroutines(Vec<&'static Goroutine>, bool),
    Objects(Vec<Grey>),
}

struct Board {
    jobs: Vec<Job>,
    working: usize,
    root_bytes: usize,
}

static BOARD: Lock<Board> = Lock::new(Board { jobs: Vec::new(), working: 0, root_bytes: 0 });
/// Whether paused threads may join in.
static OPEN: AtomicBool = AtomicBool::new(false);
static HELPERS: AtomicUsize = AtomicUsize::new(0);
/// Whether some marker has found no job.
static HUNGER: AtomicBool = AtomicBool::new(false);

/// Marks all that the roots reach. Returns a marker to go on with, and the size of the roots.
pub fn mark_from_roots(trims: bool) -> (Marker, usize) {
    let mut jobs = Vec::new();
    // SAFETY: the linker wrote the list.
    for root in unsafe { module().roots.as_slice() } {
        let piece = |start| abi::Range { start, end: root.end.min(start + VARIABLES_PER_JOB) };
        jobs.extend(
            (root.start..root.end).step_by(VARIABLES_PER_JOB).map(piece).map(Job::Variables),
        );
    }
    let goroutines = scheduler::live();
    jobs.extend(
        goroutines.chunks(GOROUTINES_PER_JOB).map(|some| Job::Goroutines(some.into(), trims)),
    );
    *BOARD.lock() = Board { jobs, working: 0, root_bytes: 0 };

    let wanted = collect::marking_work() / WORK_PER_HELPER;
    idle::wake_helpers(wanted);
    let has_company = wanted != 0 && idle::limit() > 1 || world::is_any_paused();
    let is_shared = has_company && collect::marking_work() > WORK_WORTH_SHARING;
    let mut marker = Marker::new(is_shared);
    timer::mark(&mut marker);
    aging::mark(&mut marker);
    if is_shared {
        OPEN.store(true, SeqCst);
        world::announce();
    }
    work(&mut marker);
    OPEN.store(false, SeqCst);
    // A late helper must not find the next collection's jobs.
    Backoff::until(|| HELPERS.load(SeqCst) == 0);
    HUNGER.store(false, Relaxed);
    marker.is_shared = false;
    (marker, BOARD.lock().root_bytes)
}

/// For a thread that has paused.
pub fn help_to_mark() {
    HELPERS.fetch_add(1, SeqCst);
    if OPEN.load(SeqCst) {
        work(&mut Marker::new(true));
    }
    HELPERS.fetch_sub(1, SeqCst);
}

fn work(marker: &mut Marker) {
    BOARD.lock().working += 1;
    loop {
        marker.drain();
        let mut board = BOARD.lock();
        board.working -= 1;
        board.root_bytes += core::mem::take(&mut marker.root_bytes);
        drop(board);
        match next_job() {
            // SAFETY: the linker lists readable ranges.
            Some(Job::Variables(range)) => unsafe { marker.mark_range(range.start, range.end) },
            Some(Job::Goroutines(some, trims)) => frames::mark(marker, &some, trims),
            Some(Job::Objects(grey)) => marker.adopt(&grey),
            None => return,
        }
    }
}

fn next_job() -> Option<Job> {
    let mut backoff = Backoff::default();
    loop {
        let mut board = BOARD.lock();
        let job = board.jobs.pop();
        board.working += usize::from(job.is_some());
        if job.is_some() || board.working == 0 {
            return job;
        }
        drop(board);
        HUNGER.store(true, Relaxed);
        backoff.wait();
    }
}

#[inline(always)]
pub fn is_hungry() -> bool {
    HUNGER.load(Relaxed)
}

#[cold]
pub fn offer(grey: Vec<Grey>) {
    HUNGER.store(false, Relaxed);
    BOARD.lock().jobs.push(Job::Objects(grey));
}
