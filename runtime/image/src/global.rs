//! Mutable global state without locks.

use core::ops::Deref;

/// A static that holds `Cell`s or `RefCell`s.
#[repr(transparent)]
pub struct Global<T>(pub T);

// SAFETY: the process has one thread, and signal handlers only read.
unsafe impl<T> Sync for Global<T> {}

impl<T> Deref for Global<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
