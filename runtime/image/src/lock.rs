//! How threads wait for one another.
//!
//! No goroutine is suspended while it holds one of these locks, so whoever holds one must not wait,
//! panic, call Go code or allocate in the collected heap. They are held briefly, and so they spin.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};

use crate::sys;

/// Waits a little longer each time: the thread that it waits for may have lost its core.
#[derive(Default)]
pub struct Backoff(u32);

impl Backoff {
    pub fn wait(&mut self) {
        self.0 += 1;
        match self.0 {
            ..200 => core::hint::spin_loop(),
            200..220 => sys::yield_core(),
            _ => sys::sleep(20_000),
        }
    }

    pub fn until(done: impl Fn() -> bool) {
        let mut backoff = Self::default();
        while !done() {
            backoff.wait();
        }
    }
}

/// A lock that does not own its data. All zeros is unlocked.
pub struct RawLock(AtomicBool);

impl RawLock {
    /// Also a full fence, which the scheduler's wake-up relies on.
    #[inline(always)]
    pub fn acquire(&self) {
        if self.0.swap(true, SeqCst) {
            self.contend();
        }
    }

    #[cold]
    fn contend(&self) {
        Backoff::until(|| !self.0.load(Relaxed) && !self.0.swap(true, SeqCst));
    }

    #[inline(always)]
    pub fn release(&self) {
        self.0.store(false, Release);
    }
}

pub struct Lock<T> {
    raw: RawLock,
    value: UnsafeCell<T>,
}

// SAFETY: only the holder reaches the value, and nothing in the runtime is tied to a thread.
unsafe impl<T> Sync for Lock<T> {}

pub struct Guard<'a, T>(&'a Lock<T>);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { raw: RawLock(AtomicBool::new(false)), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        self.raw.acquire();
        Guard(self)
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the lock is held.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.raw.release();
    }
}

/// Wakes one particular thread. A ring that comes before the wait is not lost.
pub struct Bell(AtomicU32);

impl Bell {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn ring(&self) {
        self.0.store(1, Release);
        sys::wake_all(&self.0);
    }

    pub fn wait(&self) {
        while self.0.swap(0, Acquire) == 0 {
            sys::wait_while(&self.0, 0, None);
        }
    }

    /// May return early.
    pub fn wait_at_most(&self, nanoseconds: i64) {
        sys::wait_while(&self.0, 0, Some(nanoseconds));
        self.0.store(0, Relaxed);
    }
}
