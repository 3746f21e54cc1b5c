//! Idle processors and threads, and how they are woken.
//!
//! Whoever makes work wakes an idle processor, unless one is searching already. That skips most
//! wake-ups, and loses none: the maker adds the work and then reads the counts, while a searcher
//! that gives up changes the counts and then looks at every queue once more. One sees the other.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::processor::{self, MAX_PROCESSORS};
use super::thread::{self, Thread, current_thread};
use super::{Goroutine, Processor, monitor, poller, stress, timer, world};
use crate::lock::{Guard, Lock};
use crate::os::cores;
use crate::panic::crash;

struct Idle {
    /// The ids of the idle processors. The last is used first.
    processors: Vec<usize>,
    threads: Vec<&'static Thread>,
    /// Runnable goroutines that belong to no processor.
    shared: VecDeque<&'static Goroutine>,
    /// Which processors are not idle, and how many.
    is_busy: [bool; MAX_PROCESSORS],
    busy: usize,
    /// How many goroutines are in the kernel and have lost their processors.
    stranded: isize,
}

static IDLE: Lock<Idle> = Lock::new(Idle {
    processors: Vec::new(),
    threads: Vec::new(),
    shared: VecDeque::new(),
    is_busy: {
        let mut is_busy = [false; _];
        is_busy[0] = true;
        is_busy
    },
    busy: 1,
    stranded: 0,
});

/// `GOMAXPROCS`, or zero while the program has had no need of a second processor.
static LIMIT: AtomicUsize = AtomicUsize::new(0);
static SEARCHING: AtomicUsize = AtomicUsize::new(0);
// The lengths of two of the lists, for those who do not hold the lock.
static AVAILABLE: AtomicUsize = AtomicUsize::new(0);
static SHARED: AtomicUsize = AtomicUsize::new(0);

impl Idle {
    fn take_processor(&mut self) -> Option<usize> {
        let id = self.processors.pop()?;
        AVAILABLE.store(self.processors.len(), SeqCst);
        self.is_busy[id] = true;
        self.busy += 1;
        if self.busy == 1 {
            monitor::rouse();
        }
        Some(id)
    }

    /// An idle processor for the first searcher.
    fn take_for_search(&mut self) -> Option<usize> {
        let is_first = || SEARCHING.compare_exchange(0, 1, SeqCst, SeqCst).is_ok();
        (!self.processors.is_empty() && is_first()).then(|| self.take_processor())?
    }

    fn put_processor(&mut self, id: usize) {
        if id < limit() {
            self.processors.push(id);
            AVAILABLE.store(self.processors.len(), SeqCst);
        }
        self.is_busy[id] = false;
        self.busy -= 1;
    }

    fn share(&mut self, goroutines: impl Iterator<Item = &'static Goroutine>) {
        self.shared.extend(goroutines);
        SHARED.store(self.shared.len(), SeqCst);
    }

    /// Whether nothing runs, and nothing could ever make a goroutine runnable.
    fn is_deadlocked(&self) -> bool {
        let expects_event = self.stranded != 0 || poller::has_waiters() || timer::any_pending();
        self.busy == 0 && self.shared.is_empty() && !expects_event
    }
}

pub fn limit() -> usize {
    LIMIT.load(Relaxed).max(1)
}

/// Reads `GOMAXPROCS`, the first time. A program that has no use for other cores never pays for it.
pub fn use_all_cores() {
    if LIMIT.load(Relaxed) == 0 {
        apply_limit(cores::first_limit());
    }
}

/// Sets `GOMAXPROCS` if `count` is positive, and returns what it was.
pub extern "C" fn set_limit(count: isize) -> usize {
    use_all_cores();
    let previous = limit();
    if count > 0 && count as usize != previous {
        world::stop(|| apply_limit(count as usize));
        wake_one();
        super::safe_point();
    }
    previous
}

fn apply_limit(count: usize) {
    let (mut idle, count) = (IDLE.lock(), count.min(MAX_PROCESSORS));
    LIMIT.store(count, Relaxed);
    idle.processors = (0..count).rev().filter(|&id| !idle.is_busy[id]).collect();
    AVAILABLE.store(idle.processors.len(), SeqCst);
    // These leave when they next choose a goroutine.
    processor::all().filter(|it| it.is_retired()).for_each(|it| it.preempt.store(true, Relaxed));
}

pub fn is_any_busy() -> bool {
    IDLE.lock().busy != 0
}

/// Whether new work would be taken up at once.
pub fn has_spare_hands() -> bool {
    AVAILABLE.load(Relaxed) + SEARCHING.load(Relaxed) != 0
}

pub fn is_another_working() -> bool {
    limit() > AVAILABLE.load(Relaxed) + SEARCHING.load(Relaxed) + 1
}

/// Call after adding work.
#[inline(always)]
pub fn wake_one() {
    if AVAILABLE.load(SeqCst) != 0 && SEARCHING.load(SeqCst) == 0 {
        wake_searcher();
    }
}

#[inline(never)]
fn wake_searcher() {
    stress::jitter();
    let mut idle = IDLE.lock();
    if let Some(id) = idle.take_for_search() {
        start(idle, id, true);
    }
}

/// Wakes up to `count` processors, so that they can help while the world is stopped.
pub fn wake_helpers(count: usize) {
    for _ in 0..count {
        use_all_cores();
        let mut idle = IDLE.lock();
        let Some(id) = idle.take_processor() else { return };
        start(idle, id, false);
    }
}

/// Has another thread carry on with a processor.
pub fn hand_off(processor: &Processor) {
    start(IDLE.lock(), processor.id, false);
}

/// [`hand_off`] for a processor whose goroutine stays in the kernel.
pub fn strand(processor: &Processor) {
    let mut idle = IDLE.lock();
    idle.stranded += 1;
    start(idle, processor.id, false);
}

/// For threads of C's, which are as if in the kernel while they run no Go.
pub fn count_stranded(change: isize) {
    IDLE.lock().stranded += change;
}

fn start(mut idle: Guard<'_, Idle>, processor: usize, is_searching: bool) {
    let thread = idle.threads.pop();
    drop(idle);
    match thread {
        Some(thread) => thread.give(processor, is_searching),
        None => thread::start_worker(processor, is_searching),
    }
}

/// For the current goroutine, back from the kernel without a processor. Returns whether this
/// thread has one again. If not, it has let go of the goroutine, which is in the shared queue.
pub fn rejoin() -> bool {
    let (mut idle, thread) = (IDLE.lock(), current_thread());
    idle.stranded -= 1;
    let Some(id) = idle.take_processor() else {
        idle.share([thread.release_goroutine()].into_iter());
        return false;
    };
    drop(idle);
    thread.hold(Processor::with_id(id));
    true
}

pub fn share(goroutines: impl Iterator<Item = &'static Goroutine>) {
    IDLE.lock().share(goroutines);
}

pub fn has_shared_work() -> bool {
    SHARED.load(SeqCst) != 0
}

pub fn take_shared() -> Option<&'static Goroutine> {
    let mut idle = has_shared_work().then(|| IDLE.lock())?;
    let first = idle.shared.pop_front()?;
    SHARED.store(idle.shared.len(), SeqCst);
    super::processor().count_switch();
    processor::bump(&super::processor().slices);
    Some(first)
}

/// Returns whether this thread may search. More than half as many as are busy would gain nothing.
pub fn start_searching() -> bool {
    let is_searching = &current_thread().is_searching;
    let busy = limit().saturating_sub(AVAILABLE.load(Relaxed));
    if !is_searching.get() && busy > 1 && 2 * SEARCHING.load(Relaxed) < busy {
        SEARCHING.fetch_add(1, SeqCst);
        is_searching.set(true);
    }
    is_searching.get()
}

/// Returns whether this thread was searching.
pub fn stop_searching() -> bool {
    let was_searching = current_thread().is_searching.replace(false);
    if was_searching {
        SEARCHING.fetch_sub(1, SeqCst);
    }
    was_searching
}

/// Gives up the processor, which has nothing to do. Returns with one that may have.
pub fn rest() {
    let mut idle = IDLE.lock();
    idle.put_processor(current_thread().release_processor().id);
    if idle.is_deadlocked() {
        drop(idle);
        crash::deadlock();
    }
    drop(idle);
    stress::jitter();
    stop_searching();
    wait_for_work();
}

/// For a thread with no processor. One such thread waits for files and timers, and the others sleep.
pub fn wait_for_work() {
    let thread = current_thread();
    loop {
        let has_work = has_shared_work() || processor::all().any(|it| it.queue.has_work());
        if has_work && let Some(id) = { IDLE.lock().take_for_search() } {
            thread.is_searching.set(true);
            return thread.hold(Processor::with_id(id));
        }
        let Some(woken) = poller::wait_for_event() else { break };
        if woken.is_empty() && !timer::is_due() {
            continue;
        }
        let mut idle = IDLE.lock();
        let Some(id) = idle.take_processor() else {
            idle.share(woken);
            break;
        };
        drop(idle);
        thread.hold(Processor::with_id(id));
        super::processor().queue.extend(woken);
        timer::fire_due();
        // Someone must take over the watch.
        if poller::has_waiters() || timer::any_pending() {
            wake_one();
        }
        return;
    }
    IDLE.lock().threads.push(thread);
    thread.wait_for_processor();
}
