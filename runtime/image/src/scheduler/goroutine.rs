//! The record of one goroutine. Records are recycled and never freed.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ptr::{null, null_mut};

use abi::{Closure, DeferFrame};

use super::queue::Queue;
use super::stack::Stack;
use crate::channel::Wait;
use crate::global::Global;
use crate::heap::Marker;
use crate::panic::Panic;

pub struct Goroutine {
    /// While it is suspended. The registers are saved there.
    pub(super) stack_pointer: Cell<usize>,
    /// `None` until it first runs.
    pub(super) stack: Cell<Option<&'static Stack>>,
    /// Its frames, while another goroutine has the stack.
    pub(super) saved_frames: RefCell<Vec<usize>>,
    /// What it is to run, until it starts.
    pub(super) entry: Cell<*const Closure>,
    /// The next in whichever [`Queue`] holds it.
    pub(super) link: Cell<Option<&'static Goroutine>>,
    pub defers: Cell<*mut DeferFrame>,
    pub panics: Cell<*const Panic>,
    pub wait: Wait,
    /// Zero once it has ended.
    pub id: Cell<usize>,
    pub status: Cell<&'static str>,
    /// The address of its `go` statement, and the id of the goroutine that ran that.
    pub creator: Cell<(usize, usize)>,
}

struct Registry {
    all: RefCell<Vec<&'static Goroutine>>,
    retired: Queue,
    started: Cell<usize>,
    ended: Cell<usize>,
}

static REGISTRY: Global<Registry> = Global(Registry {
    all: RefCell::new(Vec::new()),
    retired: Queue::new(),
    started: Cell::new(0),
    ended: Cell::new(0),
});

/// Makes a parked goroutine.
pub extern "C" fn spawn(entry: *const Closure) -> &'static Goroutine {
    let goroutine = REGISTRY.retired.pop().unwrap_or_else(Goroutine::allocate);
    REGISTRY.started.update(|count| count + 1);
    goroutine.id.set(REGISTRY.started.get());
    goroutine.entry.set(entry);
    goroutine.creator.set((0, 0));
    goroutine.status.set("runnable");
    goroutine
}

/// Every goroutine that has not ended. The main one comes first.
pub fn live() -> impl Iterator<Item = &'static Goroutine> {
    (0..).map_while(|index| REGISTRY.all.borrow().get(index).copied()).filter(|g| g.id.get() != 0)
}

pub extern "C" fn rt_goroutine_count() -> usize {
    REGISTRY.started.get() - REGISTRY.ended.get()
}

impl Goroutine {
    fn allocate() -> &'static Self {
        let goroutine = Box::leak(Box::new(Self {
            stack_pointer: Cell::new(0),
            stack: Cell::new(None),
            saved_frames: RefCell::default(),
            entry: Cell::new(null()),
            link: Cell::new(None),
            defers: Cell::new(null_mut()),
            panics: Cell::new(null()),
            wait: Wait::default(),
            id: Cell::new(0),
            status: Cell::new(""),
            creator: Cell::new((0, 0)),
        }));
        REGISTRY.all.borrow_mut().push(goroutine);
        goroutine
    }

    pub fn is_main(&self) -> bool {
        self.id.get() == 1
    }

    /// The stack stays usable until the next switch.
    pub(super) fn retire(&'static self) {
        self.stack.take().inspect(|stack| stack.release());
        self.saved_frames.take();
        self.id.set(0);
        self.panics.set(null());
        REGISTRY.ended.update(|count| count + 1);
        REGISTRY.retired.push(self);
    }

    pub fn overflows_at(&self, address: usize) -> bool {
        self.stack.get().is_some_and(|stack| stack.is_guard(address))
    }

    /// Where the data at `address` is now, if the address is on this goroutine's stack.
    #[inline]
    pub fn locate(&self, address: usize) -> usize {
        match self.stack.get() {
            Some(stack)
                if !stack.is_held_by(self)
                    && (self.stack_pointer.get()..stack.top).contains(&address) =>
            {
                self.saved_frames.borrow().as_ptr() as usize + (address - self.stack_pointer.get())
            }
            _ => address,
        }
    }

    /// Its innermost frame, and the distance from its frames' addresses to where they are now.
    pub fn suspended_frame(&self) -> (usize, usize) {
        let start = self.stack_pointer.get();
        let frame =
            if self.stack.get().is_some() { start + super::switch::FRAME_OFFSET } else { 0 };
        (frame, self.locate(start).wrapping_sub(start))
    }

    pub(super) fn mark(&self, marker: &mut Marker) {
        marker.mark(self.entry.get() as usize);
        self.wait.mark(marker);
        if let Some(stack) = self.stack.get() {
            let start = self.locate(self.stack_pointer.get());
            // SAFETY: these are its frames.
            unsafe { marker.mark_range(start, start + (stack.top - self.stack_pointer.get())) };
        }
    }
}
