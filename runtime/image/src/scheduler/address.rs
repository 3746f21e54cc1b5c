//! Goroutines that wait for a word of memory to change, as threads do on a futex. Package `sync`
//! builds all that it has on this.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::SeqCst;

use abi::Str;

use super::{Queue, Wait, idle, processor, ready, ready_all};
use crate::lock::Lock;
use crate::types;

const BUCKET_BITS: u32 = 7;

#[repr(align(64))]
struct Bucket(Lock<BTreeMap<usize, Queue>>);

static BUCKETS: [Bucket; 1 << BUCKET_BITS] = [const { Bucket(Lock::new(BTreeMap::new())) }; _];

fn bucket(word: &AtomicU32) -> (&'static Bucket, usize) {
    let address = word.as_ptr() as usize;
    (&BUCKETS[address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - BUCKET_BITS)], address)
}

/// Parks if the word holds `value`, until [`wake`] picks this goroutine. Returns whether it parked.
pub extern "C" fn wait(word: &AtomicU32, value: u32, reason: Str, is_durable: u8) -> usize {
    let (Bucket(waiting), address) = bucket(word);
    let mut waiting = waiting.lock();
    if word.load(SeqCst) != value {
        return 0;
    }
    let wait = Wait::begin(types::constant_text(reason), is_durable != 0);
    waiting.entry(address).or_default().push(wait.goroutine);
    drop(waiting);
    wait.park();
    1
}

/// Readies the goroutine that has waited longest on the word, or all of them.
pub extern "C" fn wake(word: &AtomicU32, all: u8) {
    let (Bucket(waiting), address) = bucket(word);
    let mut waiting = waiting.lock();
    let Entry::Occupied(mut queue) = waiting.entry(address) else { return };
    let first = queue.get_mut().next();
    let others = if all != 0 || queue.get().is_empty() { queue.remove() } else { Queue::new() };
    drop(waiting);
    first.inspect(|first| ready(first));
    ready_all(others);
}

/// Waits a moment for a lock that another processor may be about to release. Returns false, at
/// once, if no other is running, or if this one has other goroutines to run.
pub extern "C" fn spin() -> usize {
    let is_hopeful = processor().queue.is_empty() && idle::is_another_working();
    (0..if is_hopeful { 4 } else { 0 }).for_each(|_| core::hint::spin_loop());
    is_hopeful.into()
}
