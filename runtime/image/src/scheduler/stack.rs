//! Stacks. Each is a gigabyte of address space, touched only as far as it is used.
//!
//! Frames never move, so stacks cannot start small and grow, and a hundred thousand large ones would
//! exhaust the kernel's mappings. Beyond [`MAX_STACKS`] goroutines therefore share: one holds the
//! stack, and the others' frames, usually a few hundred bytes, wait in buffers until their turn.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::Goroutine;
use crate::global::Global;
use crate::panic::crash;
use crate::sys;

const MAX_STACKS: usize = 256;
const STACK_SIZE: usize = 1 << 30;
/// What a stack may shrink to where address space is rationed.
const MIN_STACK_SIZE: usize = 3 << 20;
const GUARD_SIZE: usize = 64 << 10;
/// Deeper frames than this get huge pages.
const SHALLOW: usize = 2 << 20;
/// A goroutine avoids sharing with one that is deeper than this, because copying it would be slow.
const CHEAP_TO_COPY: usize = 4096;

pub struct Stack {
    bottom: usize,
    pub top: usize,
    /// The goroutine whose frames are in place.
    holder: Cell<Option<&'static Goroutine>>,
    users: Cell<usize>,
}

struct Stacks {
    /// The main goroutine's is first, and is shared only if there is no other.
    all: RefCell<Vec<&'static Stack>>,
    unused: RefCell<Vec<&'static Stack>>,
    exhausted: Cell<bool>,
    next_to_share: Cell<usize>,
}

static STACKS: Global<Stacks> = Global(Stacks {
    all: RefCell::new(Vec::new()),
    unused: RefCell::new(Vec::new()),
    exhausted: Cell::new(false),
    next_to_share: Cell::new(0),
});

impl Stack {
    pub fn acquire() -> &'static Self {
        let unused = STACKS.unused.borrow_mut().pop();
        let stack = unused.or_else(Self::create).unwrap_or_else(Self::share);
        stack.users.update(|users| users + 1);
        stack
    }

    /// Called by the holder as it ends.
    pub fn release(&'static self) {
        self.holder.set(None);
        self.users.update(|users| users - 1);
        if self.users.get() == 0 {
            STACKS.unused.borrow_mut().push(self);
        }
    }

    fn create() -> Option<&'static Self> {
        if STACKS.exhausted.get() {
            return None;
        }
        let mut all = STACKS.all.borrow_mut();
        let size = stack_size(if all.is_empty() { 8 } else { 8 * MAX_STACKS });
        let bottom = sys::map_sparse(size);
        STACKS.exhausted.set(bottom.is_none() || all.len() + 1 == MAX_STACKS);
        let bottom = bottom?;
        // SAFETY: the guard is part of the new mapping.
        unsafe { sys::call(sys::MPROTECT, [bottom, GUARD_SIZE, 0]) };
        sys::prefer_huge_pages(bottom + GUARD_SIZE, size - GUARD_SIZE - SHALLOW);
        // Staggered tops do not compete for the same cache sets.
        let top = bottom + size - all.len() % 8 * 448;
        let stack = Self { bottom, top, holder: Cell::new(None), users: Cell::new(0) };
        all.push(Box::leak(Box::new(stack)));
        all.last().copied()
    }

    fn share() -> &'static Self {
        let all = STACKS.all.borrow();
        let Some(first) = all.first() else { crash::fatal("no memory for a stack") };
        let candidates = (1..all.len()).map(|_| {
            STACKS.next_to_share.update(|index| index % (all.len() - 1) + 1);
            all[STACKS.next_to_share.get()]
        });
        let mut choice = *first;
        for candidate in candidates.take(8) {
            choice = candidate;
            if candidate.held_frames().len() * 8 <= CHEAP_TO_COPY {
                break;
            }
        }
        choice
    }

    pub fn is_guard(&self, address: usize) -> bool {
        (self.bottom..self.bottom + GUARD_SIZE).contains(&address)
    }

    #[inline]
    pub fn is_held_by(&self, goroutine: &Goroutine) -> bool {
        self.holder.get().is_some_and(|holder| core::ptr::eq(holder, goroutine))
    }

    /// The holder must be suspended.
    fn held_frames(&self) -> &[usize] {
        let start = self.holder.get().map_or(self.top, |holder| holder.stack_pointer.get());
        // SAFETY: part of the stack's mapping.
        unsafe { core::slice::from_raw_parts(start as *const usize, (self.top - start) / 8) }
    }

    /// Saves the holder's frames, and puts `frames` in their place for `goroutine`.
    ///
    /// # Safety
    /// Nothing may be running on this stack.
    pub unsafe fn hand_over(&self, goroutine: &'static Goroutine, frames: &[usize]) {
        if let Some(holder) = self.holder.get() {
            let mut saved = holder.saved_frames.borrow_mut();
            saved.clear();
            saved.extend_from_slice(self.held_frames());
        }
        self.holder.set(Some(goroutine));
        let start = (self.top as *mut usize).sub(frames.len());
        start.copy_from_nonoverlapping(frames.as_ptr(), frames.len());
        goroutine.stack_pointer.set(start as usize);
    }
}

/// Under a limit on address space, a stack takes one `share` of it, which leaves most to the heap.
fn stack_size(share: usize) -> usize {
    const RLIMIT_AS: usize = 9;
    let mut limit = [usize::MAX; 2];
    // SAFETY: the kernel writes two words.
    unsafe { sys::call(sys::GETRLIMIT, [RLIMIT_AS, limit.as_mut_ptr() as usize]) };
    (limit[0] / share).clamp(MIN_STACK_SIZE, STACK_SIZE) & !(GUARD_SIZE - 1)
}
