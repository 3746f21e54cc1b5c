//! Statics that threads share without a lock.

use core::ops::Deref;

/// A static that is written only before a second thread exists, or never.
#[repr(transparent)]
pub struct Global<T>(pub T);

// SAFETY: threads only read it, or use its atomics.
unsafe impl<T> Sync for Global<T> {}

impl<T> Deref for Global<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
