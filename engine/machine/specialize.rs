//! The life of an adaptive instruction (compare PEP 659).
//!
//! It starts generic, and after a short count caches the key that it meets. Each miss adds a key,
//! up to four. A fifth makes it megamorphic: generic again, for a count that doubles each time.
//!
//! Every form of an instruction is right whatever its cache holds, and an entry changes in one
//! store. So other threads may run it while it is rewritten.

use core::sync::atomic::AtomicU16;
use core::sync::atomic::Ordering::{Acquire, Release};

use crate::layout::{Event, Site, cache_of};
use crate::{HEADER, host};

const FIRST_BACKOFF: i32 = 64;
const MOST_DOUBLINGS: u16 = 24;

/// The instruction has missed, or its count has run out. Its forms follow the opcode `family`.
#[unsafe(no_mangle)]
unsafe extern "C" fn learn(instruction: *mut u8, key: u64, answer: u64, family: u8) {
    let [monomorphic, polymorphic, megamorphic] = [1, 2, 3].map(|form| family + form);
    let site = cache_of(instruction as u32) as usize as *mut Site;
    if (*HEADER).specializes == 0 {
        return (&raw mut (*site).countdown).write_volatile(i32::MAX);
    }
    let lock = AtomicU16::from_ptr(&raw mut (*site).is_locked);
    if lock.swap(1, Acquire) != 0 {
        return;
    }
    let entries = (&raw mut (*site).entries).cast::<u64>();
    let entry = |way: usize| entries.add(way).read_volatile();
    let before = instruction.read_volatile();
    if before == monomorphic || before == polymorphic {
        (*site).misses += 1;
    } else {
        (0..4).for_each(|way| entries.add(way).write_volatile(Site::EMPTY));
    }
    // What `reflect` makes lies too high for an entry.
    let fits = key < Site::EMPTY && answer <= u32::MAX.into();
    let place = (0..4).find(|&way| entry(way) == Site::EMPTY || entry(way) as u32 == key as u32);
    let after = match place.filter(|_| fits) {
        Some(way) => {
            entries.add(way).write_volatile(answer << 32 | key);
            if entry(1) == Site::EMPTY { monomorphic } else { polymorphic }
        }
        None => {
            let doublings = (*site).backoffs.min(MOST_DOUBLINGS);
            (&raw mut (*site).countdown).write_volatile(FIRST_BACKOFF << doublings);
            (*site).backoffs = (*site).backoffs.saturating_add(1);
            megamorphic
        }
    };
    instruction.write_volatile(after);
    if (*HEADER).reports_sites != 0 {
        let words = core::slice::from_raw_parts(site.cast(), size_of::<Site>() / 8);
        host::send(Event::SPECIALIZED, [instruction as u64, after.into(), key], words);
    }
    lock.store(0, Release);
}
