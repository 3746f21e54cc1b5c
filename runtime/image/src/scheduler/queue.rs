//! Queues of goroutines. A goroutine is in at most one, and its record holds the link.

use core::cell::Cell;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use super::Goroutine;
use crate::lock::Lock;

/// A thief walks what it takes with the lock held, so it takes no more than this.
const MOST_STOLEN: usize = 128;

/// First in, first out. It points to the last goroutine of a ring, whose link is the first.
#[derive(Default)]
pub struct Queue(Cell<Option<&'static Goroutine>>);

impl Queue {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    pub fn is_empty(&self) -> bool {
        self.0.get().is_none()
    }

    #[inline(always)]
    pub fn push(&self, goroutine: &'static Goroutine) {
        let first = match self.0.replace(Some(goroutine)) {
            Some(last) => last.link.replace(Some(goroutine)),
            None => Some(goroutine),
        };
        goroutine.link.set(first);
    }
}

impl Iterator for Queue {
    type Item = &'static Goroutine;

    #[inline(always)]
    fn next(&mut self) -> Option<&'static Goroutine> {
        let last = self.0.get()?;
        let first = last.link.get()?;
        if core::ptr::eq(first, last) {
            self.0.set(None);
        } else {
            last.link.set(first.link.get());
        }
        Some(first)
    }
}

/// A processor's runnable goroutines. Only its holder adds to it, and any thread may steal.
#[repr(align(64))]
pub struct RunQueue {
    runnable: Lock<Runnable>,
    /// Written with the lock held. Without the lock it is a hint, except to the holder when zero.
    len: AtomicUsize,
}

struct Runnable {
    /// The goroutine readied last overtakes the others, as in Go: its data is in the cache.
    next: Option<&'static Goroutine>,
    queue: Queue,
}

impl RunQueue {
    pub const fn new() -> Self {
        let runnable = Lock::new(Runnable { next: None, queue: Queue::new() });
        Self { runnable, len: AtomicUsize::new(0) }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len.load(Relaxed) == 0
    }

    /// Unlike [`Self::is_empty`], this sees a push that is under way.
    pub fn has_work(&self) -> bool {
        let _runnable = self.runnable.lock();
        !self.is_empty()
    }

    #[inline(always)]
    fn count(&self, change: isize) {
        self.len.store(self.len.load(Relaxed).wrapping_add_signed(change), Relaxed);
    }

    #[inline(always)]
    pub fn push_next(&self, goroutine: &'static Goroutine) {
        let mut runnable = self.runnable.lock();
        runnable.next.replace(goroutine).inspect(|overtaken| runnable.queue.push(overtaken));
        self.count(1);
    }

    pub fn extend(&self, goroutines: impl Iterator<Item = &'static Goroutine>) {
        for goroutine in goroutines {
            let runnable = self.runnable.lock();
            runnable.queue.push(goroutine);
            self.count(1);
        }
    }

    /// The goroutine to run, and whether it overtook the queue.
    #[inline(always)]
    pub fn pop(&self, may_overtake: bool) -> Option<(&'static Goroutine, bool)> {
        if self.is_empty() {
            return None;
        }
        let mut runnable = self.runnable.lock();
        let popped = match runnable.next.take() {
            Some(next) if may_overtake => (next, true),
            next => {
                next.inspect(|next| runnable.queue.push(next));
                (runnable.queue.next()?, false)
            }
        };
        self.count(-1);
        Some(popped)
    }

    /// Takes half of the queue, or else the goroutine that was to overtake it if `even_next`.
    pub fn steal(&self, even_next: bool) -> Queue {
        let (mut runnable, loot) = (self.runnable.lock(), Queue::new());
        let half = self.len.load(Relaxed).div_ceil(2).min(MOST_STOLEN);
        let mut taken = runnable.queue.by_ref().take(half).map(|it| loot.push(it)).count();
        if taken == 0 && even_next {
            taken = runnable.next.take().map(|next| loot.push(next)).iter().count();
        }
        self.count(-(taken as isize));
        loot
    }
}
