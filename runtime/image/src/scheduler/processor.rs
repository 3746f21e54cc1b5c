//! A processor: the right to run Go code, with all that its holder may use without a lock.
//!
//! The `gs` segment of the thread that holds one starts at it. So compiled code reaches the
//! processor's state in single instructions, and spends no register on it.

use alloc::vec::Vec;
use core::arch::asm;
use core::cell::{Cell, UnsafeCell};
use core::mem::offset_of;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicUsize};

use abi::{Any, Local};

use super::cache::Cache;
use super::queue::RunQueue;
use super::search::Wariness;
use super::{Goroutine, idle, world};
use crate::heap::{self, Allocator};
use crate::os::entropy::Entropy;
use crate::os::random;
use crate::panic::crash;
use crate::sys;

pub const MAX_PROCESSORS: usize = 1024;
/// How many goroutines in a row may pass the queue.
const MAX_OVERTAKING: u32 = 64;
/// Timers and the shared queue are looked at once in this many switches.
const CHORE_PERIOD: u32 = 64;

/// Its holder may be running Go code, or changing the heap.
pub const RUNNING: u8 = 0;
/// It has no holder, or one that waits.
pub const RESTING: u8 = 1;
/// Its holder is in a system call, and the monitor may take it.
pub const IN_KERNEL: u8 = 2;

#[repr(C)]
pub struct Processor {
    local: UnsafeCell<Local>,
    pub id: usize,
    /// The kernel's id for the thread that last held it.
    pub holder: AtomicU32,
    pub state: AtomicU8,
    /// Asks its goroutine to yield.
    pub preempt: AtomicBool,
    /// Its goroutine is not suspended while this is positive.
    pub pins: Cell<u32>,
    overtakings: Cell<u32>,
    // Only the holder writes these counts. Others watch them, to see whether it gets on.
    pub switches: AtomicU32,
    /// A goroutine that overtakes shares the time slice of the one that readied it.
    pub slices: AtomicU32,
    pub kernel_calls: AtomicU32,
    pub c_calls: AtomicUsize,
    pub queue: RunQueue,
    pub(super) wariness: Wariness,
    pub(super) spare_goroutines: Cache<&'static Goroutine>,
    pub(super) spare_stacks: Cache<usize>,
    pub allocator: Allocator,
    pub random: Cell<u64>,
    pub entropy: Entropy,
    /// The buffer of the last formatted text.
    pub spare_text: Cell<Vec<u8>>,
}

static PROCESSORS: [AtomicPtr<Processor>; MAX_PROCESSORS] =
    [const { AtomicPtr::new(null_mut()) }; _];
/// No processor from this id on has been made.
static MADE: AtomicUsize = AtomicUsize::new(0);

/// The one that this thread holds. It may be another after anything that can suspend a goroutine.
#[inline(always)]
pub fn processor() -> &'static Processor {
    let address: *const Processor;
    // SAFETY: the segment starts at a processor, and those are never freed.
    unsafe {
        asm!("mov {}, gs:[{}]", out(reg) address, const offset_of!(Local, itself),
            options(nostack, preserves_flags, readonly));
        &*address
    }
}

pub fn all() -> impl Iterator<Item = &'static Processor> + Clone {
    // SAFETY: a processor is published when it is whole, and is never freed.
    PROCESSORS[..MADE.load(SeqCst)].iter().filter_map(|it| unsafe { it.load(SeqCst).as_ref() })
}

pub extern "C" fn current_id() -> usize {
    processor().id
}

/// Swaps a value with this processor's, in an array of `count` records that each start with one.
/// No goroutine is preempted in the runtime, so this needs no atomic operation.
pub unsafe extern "C" fn swap_own(
    records: *mut u8,
    count: usize,
    stride: usize,
    value: Any,
) -> Any {
    let id = processor().id;
    if id < count { records.add(id * stride).cast::<Any>().replace(value) } else { value }
}

/// Keeps the current goroutine on its processor until [`unpin`], and returns the processor's id.
pub extern "C" fn pin() -> usize {
    processor().pins.update(|pins| pins + 1);
    processor().id
}

pub extern "C" fn unpin() {
    processor().pins.update(|pins| pins - 1);
    super::safe_point();
}

pub fn bump(count: &AtomicU32) {
    count.store(count.load(Relaxed).wrapping_add(1), Relaxed);
}

impl Processor {
    /// Makes it if this is its first use. The caller has the sole right to that id.
    pub(super) fn with_id(id: usize) -> &'static Self {
        // SAFETY: as in `all`.
        unsafe { PROCESSORS[id].load(SeqCst).as_ref() }.unwrap_or_else(|| Self::make(id))
    }

    #[cold]
    fn make(id: usize) -> &'static Self {
        let Some(address) = sys::map_sparse(0, heap::CURSORS.end) else {
            crash::fatal("out of memory")
        };
        let processor = Self {
            // SAFETY: it holds only integers.
            local: UnsafeCell::new(Local { itself: address, ..unsafe { core::mem::zeroed() } }),
            id,
            holder: AtomicU32::new(0),
            state: AtomicU8::new(RESTING),
            preempt: AtomicBool::new(false),
            pins: Cell::new(0),
            overtakings: Cell::new(0),
            switches: AtomicU32::new(1),
            slices: AtomicU32::new(0),
            kernel_calls: AtomicU32::new(0),
            c_calls: AtomicUsize::new(0),
            queue: RunQueue::new(),
            wariness: Wariness::default(),
            spare_goroutines: Cache::new(),
            spare_stacks: Cache::new(),
            allocator: Allocator::default(),
            random: Cell::new(random::seed(id)),
            entropy: Entropy::default(),
            spare_text: Cell::default(),
        };
        const { assert!(size_of::<Self>() <= heap::CURSORS.start) };
        // SAFETY: the mapping is new, and large enough.
        unsafe { (address as *mut Self).write(processor) };
        PROCESSORS[id].store(address as *mut Self, SeqCst);
        MADE.fetch_max(id + 1, SeqCst);
        Self::with_id(id)
    }

    pub fn address(&self) -> usize {
        core::ptr::from_ref(self) as usize
    }

    #[inline(always)]
    pub fn wants_attention(&self) -> bool {
        self.preempt.load(Relaxed) || world::is_stopping()
    }

    #[inline(always)]
    pub(super) fn has_chores(&self) -> bool {
        self.switches.load(Relaxed).is_multiple_of(CHORE_PERIOD)
    }

    /// Whether `GOMAXPROCS` has been lowered past it.
    pub(super) fn is_retired(&self) -> bool {
        self.id >= idle::limit()
    }

    #[inline(always)]
    pub(super) fn count_switch(&self) {
        bump(&self.switches);
    }

    /// Starts a new time slice, which the goroutine that would have overtaken must queue for.
    pub(super) fn end_slice(&self) {
        bump(&self.slices);
        self.overtakings.set(MAX_OVERTAKING);
    }

    #[inline(always)]
    pub(super) fn pop(&self) -> Option<&'static Goroutine> {
        let (next, overtook) = self.queue.pop(self.overtakings.get() < MAX_OVERTAKING)?;
        self.count_switch();
        if overtook {
            self.overtakings.update(|count| count + 1);
        } else {
            self.overtakings.set(0);
            bump(&self.slices);
        }
        Some(next)
    }

    /// Only its holder uses the limit, in a signal handler too.
    #[inline(always)]
    pub fn stack_limit(&self) -> *mut usize {
        // SAFETY: takes only the field's address.
        unsafe { &raw mut (*self.local.get()).stack_limit }
    }
}
