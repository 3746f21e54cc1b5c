//! Samples for package `runtime/pprof`: stacks at the ticks of the processor's clock, and stacks
//! that allocate. It takes them as records of words: some counts, a depth, and the addresses.

use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use crate::call::frame_pointer;
use crate::lock::Lock;
use crate::os::context::Context;
use crate::scheduler::stack;
use crate::sys;

const DEEPEST: usize = 64;

/// The place of one tick's stack, until it is taken.
struct Slot {
    /// [`FREE`], [`CLAIMED`], or else the depth.
    state: AtomicUsize,
    addresses: [AtomicUsize; DEEPEST],
}

const FREE: usize = 0;
const CLAIMED: usize = usize::MAX;

/// A tick that finds none free is lost.
static TICKS: [Slot; 1024] = [const {
    Slot { state: AtomicUsize::new(FREE), addresses: [const { AtomicUsize::new(0) }; _] }
}; _];

static IS_TICKING: AtomicBool = AtomicBool::new(false);

/// Starts sampling after each period of processor time, or with 0 stops.
pub unsafe extern "C" fn sample_time(nanoseconds: usize) {
    const SETITIMER: usize = 38;
    const ITIMER_PROF: usize = 2;
    IS_TICKING.store(nanoseconds != 0, Relaxed);
    let period = [nanoseconds / 1_000_000_000, nanoseconds / 1000 % 1_000_000];
    sys::call(SETITIMER, [ITIMER_PROF, [period; 2].as_ptr() as usize, 0]);
}

/// For the handler of `SIGPROF`.
pub fn on_tick(context: &Context) {
    let claim = |slot: &&Slot| slot.state.compare_exchange(FREE, CLAIMED, Acquire, Relaxed).is_ok();
    let Some(slot) = IS_TICKING.load(Relaxed).then(|| TICKS.iter().find(claim)).flatten() else {
        return;
    };
    // One more, so that it reads as a return address does.
    let stack =
        core::iter::once(context.rip + 1).chain(return_addresses(context.rbp, read_with_care));
    let depth =
        slot.addresses.iter().zip(stack).map(|(place, it)| place.store(it, Relaxed)).count();
    slot.state.store(depth, Release);
}

/// A tick may come in assembly, where the frame pointer holds anything. The kernel can read at
/// any address without a fault.
fn read_with_care(frame: usize) -> Option<[usize; 2]> {
    const GETPID: usize = 39;
    const PROCESS_VM_READV: usize = 310;
    let mut record = [0_usize; 2];
    let (to, from) = ([record.as_mut_ptr() as usize, 16], [frame, 16]);
    // SAFETY: it writes only the record.
    let count = unsafe {
        let process = sys::call(GETPID, []) as usize;
        sys::call(
            PROCESS_VM_READV,
            [process, to.as_ptr() as usize, 1, from.as_ptr() as usize, 1, 0],
        )
    };
    (count == 16).then_some(record)
}

fn return_addresses(
    mut frame: usize,
    read: fn(usize) -> Option<[usize; 2]>,
) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let [caller, address] = Some(frame).filter(|&frame| frame != 0).and_then(read)?;
        frame = caller;
        Some(address)
    })
}

/// Moves as many ticks as fit, and returns the number of words. Their records have no counts.
pub unsafe extern "C" fn take_time(into: *mut usize, room: usize) -> usize {
    let (words, mut used) = (core::slice::from_raw_parts_mut(into, room), 0);
    for slot in &TICKS {
        let depth = slot.state.load(Acquire);
        if depth != FREE && depth < room - used {
            words[used] = depth;
            (0..depth).for_each(|at| words[used + 1 + at] = slot.addresses[at].load(Relaxed));
            used += 1 + depth;
            slot.state.store(FREE, Release);
        }
    }
    used
}

struct Heap {
    /// Sorted by stack.
    buckets: Vec<(Vec<usize>, usize)>,
    /// For each bucket: the objects and bytes that were ever allocated, and those still in use.
    counts: Vec<[usize; 4]>,
    living: Vec<Sample>,
}

/// One object, which stands for many.
struct Sample {
    address: usize,
    bucket: usize,
    objects_and_bytes: [usize; 2],
}

/// The program's `runtime.MemProfileRate`, once it has asked for samples.
static RATE: AtomicPtr<AtomicUsize> = AtomicPtr::new(core::ptr::null_mut());
static UNSAMPLED_BYTES: AtomicUsize = AtomicUsize::new(0);
static HEAP: Lock<Heap> =
    Lock::new(Heap { buckets: Vec::new(), counts: Vec::new(), living: Vec::new() });

pub extern "C" fn sample_heap(rate: *mut AtomicUsize) {
    RATE.store(rate, Relaxed);
}

/// The allocator has taken `bytes` more for objects of some size, for the sake of the one at
/// `address`. Compiled code allocates the others unseen, but each allocation is as likely to be the
/// one that finds no room, so over a long run each stack gets its share.
#[inline]
pub fn note_allocation(bytes: usize, size: usize, address: usize) {
    // SAFETY: it is null, or a package-level variable.
    let rate = unsafe { RATE.load(Relaxed).as_ref() }.map_or(0, |rate| rate.load(Relaxed));
    if rate as isize > 0 && bytes != 0 {
        let before = UNSAMPLED_BYTES.fetch_add(bytes, Relaxed);
        let weight = ((before + bytes) / rate - before / rate) * rate;
        if weight > 0 {
            stack::with_room(|| record(address, [(weight / size).max(1), weight]));
        }
    }
}

#[cold]
#[inline(never)]
fn record(address: usize, objects_and_bytes: [usize; 2]) {
    // SAFETY: each function that calls the allocator keeps a frame pointer.
    let read = |frame| Some(unsafe { *(frame as *const [usize; 2]) });
    let stack = Vec::from_iter(return_addresses(frame_pointer(), read).take(DEEPEST));
    let heap = &mut *HEAP.lock();
    let at = heap.buckets.binary_search_by(|(other, _)| other.cmp(&stack)).unwrap_or_else(|at| {
        heap.buckets.insert(at, (stack, heap.counts.len()));
        heap.counts.push([0; 4]);
        at
    });
    let bucket = heap.buckets[at].1;
    let added = objects_and_bytes.iter().cycle();
    heap.counts[bucket].iter_mut().zip(added).for_each(|(count, more)| *count += more);
    heap.living.push(Sample { address, bucket, objects_and_bytes });
}

/// For the collector, once it has marked.
pub fn forget_dead(is_dead: impl Fn(usize) -> bool) {
    let heap = &mut *HEAP.lock();
    for dead in heap.living.extract_if(.., |sample| is_dead(sample.address)) {
        let in_use = heap.counts[dead.bucket][2..].iter_mut();
        in_use.zip(dead.objects_and_bytes).for_each(|(count, freed)| *count -= freed);
    }
}

/// Returns the number of words in all records, and writes as many as fit.
pub unsafe extern "C" fn read_heap(into: *mut usize, room: usize) -> usize {
    let heap = &mut *HEAP.lock();
    let words = heap.buckets.iter().flat_map(|(stack, bucket)| {
        heap.counts[*bucket].into_iter().chain([stack.len()]).chain(stack.iter().copied())
    });
    words.clone().take(room).enumerate().for_each(|(at, word)| *into.add(at) = word);
    words.count()
}
