//! Spare things that a processor keeps to itself, in front of a store that all share.

use alloc::vec::Vec;
use core::cell::UnsafeCell;

use crate::lock::Lock;

const BATCH: usize = 32;

pub struct Cache<T>(UnsafeCell<Vec<T>>);

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(Vec::new()))
    }

    #[inline]
    pub fn take(&self, store: &Lock<Vec<T>>) -> Option<T> {
        // SAFETY: only the processor's holder comes here.
        let own = unsafe { &mut *self.0.get() };
        if own.is_empty() {
            let mut store = store.lock();
            let rest = store.len().saturating_sub(BATCH);
            own.extend(store.drain(rest..));
        }
        own.pop()
    }

    #[inline]
    pub fn put(&self, spare: T, store: &Lock<Vec<T>>) {
        // SAFETY: only the processor's holder comes here.
        let own = unsafe { &mut *self.0.get() };
        if own.len() == 2 * BATCH {
            store.lock().extend(own.drain(..BATCH));
        }
        own.push(spare);
    }
}
