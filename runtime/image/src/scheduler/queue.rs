//! A first-in, first-out queue of goroutines, in one word. `sync` keeps these in its own types.

use core::cell::Cell;

use abi::Str;

use super::{Goroutine, current, park, ready};
use crate::types;

/// Points to the last goroutine of a ring, whose link is the first.
#[repr(transparent)]
pub struct Queue(Cell<Option<&'static Goroutine>>);

impl Queue {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    pub fn push(&self, goroutine: &'static Goroutine) {
        let first = match self.0.replace(Some(goroutine)) {
            Some(last) => last.link.replace(Some(goroutine)),
            None => Some(goroutine),
        };
        goroutine.link.set(first);
    }

    pub fn pop(&self) -> Option<&'static Goroutine> {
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

pub extern "C" fn rt_queue_wait(queue: &Queue, reason: Str) {
    queue.push(current());
    park(types::text(reason));
}

/// Readies the first goroutine, and returns whether there was one.
pub extern "C" fn rt_queue_wake(queue: &Queue) -> usize {
    queue.pop().inspect(|goroutine| ready(goroutine)).is_some().into()
}
