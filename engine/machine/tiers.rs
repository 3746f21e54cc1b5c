//! Moving functions and loops to compiled code, and back.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::layout::{Code, Event, Resumption, TABLE_COUNT, Tier, Timer};
use crate::{HEADER, host, shared};

/// Calls or iterations between two looks at whether the code has come.
const PATIENCE: i32 = 200;

unsafe fn count_from(tier: *mut Tier, count: i32) {
    (&raw mut (*tier).countdown).write_volatile(count);
}

/// The count of a function or a loop has run out. Returns whether it now has compiled code.
#[unsafe(no_mangle)]
unsafe extern "C" fn is_hot(code: *mut Code, tier: *mut Tier) -> u32 {
    let state = shared(&raw mut (*tier).state);
    let is_alone = (*HEADER).pipe == 0;
    count_from(tier, if is_alone || state.load(SeqCst) == Tier::REFUSED { i32::MAX } else { PATIENCE });
    shared(&raw mut (*tier).heat).fetch_add(1, Relaxed);
    let operands = [code as u64, tier as u64, 0];
    if !is_alone && state.compare_exchange(Tier::COLD, Tier::WAITING, SeqCst, SeqCst).is_ok() {
        host::send(Event::HOT, operands, &[]);
        host::wait_while(|| (*HEADER).waits_for_code != 0 && state.load(SeqCst) == Tier::WAITING);
    }
    if state.compare_exchange(Tier::OFFERED, Tier::COMPILED, SeqCst, SeqCst).is_err() {
        return 0;
    }
    // The runtime must know the code's lines and traps before any of it runs.
    let read = |field: *mut u64| AtomicU64::from_ptr(field).load(SeqCst);
    for table in 0..TABLE_COUNT {
        let length = loop {
            let version = read(&raw mut (*HEADER).table_version);
            let length = read(&raw mut (*HEADER).table_lengths[table]);
            if version % 2 == 0 && version == read(&raw mut (*HEADER).table_version) {
                break length;
            }
        };
        let list = (*HEADER).table_lists[table] as *mut u64;
        AtomicU64::from_ptr(list.add(1)).fetch_max(length, SeqCst);
    }
    install(code, tier, shared(&raw mut (*tier).offered).load(SeqCst));
    if (*HEADER).reports_tiers != 0 {
        host::send(Event::INSTALLED, [code as u64, tier as u64, (*tier).serial.into()], &[]);
    }
    1
}

unsafe fn install(code: *mut Code, tier: *mut Tier, entry: u32) {
    shared(&raw mut (*tier).entry).store(entry, SeqCst);
    if tier == &raw mut (*code).tier {
        let mut target = if entry == 0 { (*code).interpreter } else { entry };
        if let Some(timer) = ((*code).timer as usize as *mut Timer).as_mut() {
            (&raw mut timer.target).write_volatile(target.into());
            (timer.count, timer.countdown) = (0, 0);
            target = if entry == 0 { target } else { timer.gate };
        }
        (&raw mut (*code).native).write_volatile(target.into());
    }
}

/// Discards the code that made the bet. Calls that are still in it go on: each guard tests for
/// itself, so the code was never wrong, only slow.
#[unsafe(no_mangle)]
unsafe extern "C" fn guard_failed(resumption: *const Resumption) {
    let Resumption { guard, seen, serial, pairs, .. } = *resumption;
    let tier = (*resumption).tier as *mut Tier;
    let is_first = !tier.is_null()
        && shared(&raw mut (*tier).serial).compare_exchange(serial as u32, 0, SeqCst, SeqCst).is_ok();
    // The host hears of it before it can be asked again, so it does not repeat the bet.
    if is_first || (*HEADER).reports_tiers != 0 {
        let count = size_of::<Resumption>() / 8 + 2 * pairs as usize;
        let words = core::slice::from_raw_parts(resumption.cast(), count);
        host::send(Event::RESUMED, [guard, seen, is_first.into()], words);
    }
    if is_first {
        install((*resumption).owner as *mut Code, tier, 0);
        count_from(tier, (*HEADER).threshold as i32 - 1);
        shared(&raw mut (*tier).state).store(Tier::COLD, SeqCst);
    }
}

/// Under `-deopt-every`, each guard asks this whether it may pass.
#[unsafe(no_mangle)]
unsafe extern "C" fn tick() -> u64 {
    let count = shared(&raw mut (*HEADER).guards_passed).fetch_add(1, Relaxed).wrapping_add(1);
    (count.checked_rem((*HEADER).deopt_every) != Some(0)).into()
}
