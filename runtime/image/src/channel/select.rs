//! `select`.

use core::cell::Cell;

use abi::{List, SelectCase};

use super::{Channel, wait};
use crate::call::Pair;
use crate::global::Global;
use crate::os::random;
use crate::scheduler;

/// A loop around a `select` may never block, so one in this many lets other goroutines run.
const YIELD_PERIOD: u32 = 128;
static SELECTS: Global<Cell<u32>> = Global(Cell::new(0));

pub unsafe extern "C" fn rt_select(cases: List<SelectCase>, blocks: usize) -> Pair<isize, usize> {
    SELECTS.update(|count| count.wrapping_add(1));
    if SELECTS.get().is_multiple_of(YIELD_PERIOD) {
        scheduler::yield_now();
    }
    let cases = cases.as_slice();
    if channels(cases).any(|(_, channel)| channel.is_timed.get()) {
        scheduler::refresh_timers();
    }
    let (index, passed) = match choose_ready(cases) {
        Some((index, channel)) if cases[index].sends != 0 => {
            channel.send(cases[index].value);
            (index, true)
        }
        Some((index, channel)) => (index, channel.receive(cases[index].value)),
        None if blocks == 0 => return Pair(-1, 0),
        None => wait::block(cases, if cases.is_empty() { "select (no cases)" } else { "select" }),
    };
    Pair(index as isize, passed.into())
}

/// The channels that are not nil, with the index of their case.
unsafe fn channels(cases: &[SelectCase]) -> impl Iterator<Item = (usize, &'static Channel)> {
    let channel = |(index, case): (usize, &SelectCase)| {
        Some((index, case.channel.cast::<Channel>().as_ref()?))
    };
    cases.iter().enumerate().filter_map(channel)
}

/// Picks uniformly among the ready cases, by reservoir sampling.
unsafe fn choose_ready(cases: &[SelectCase]) -> Option<(usize, &'static Channel)> {
    let ready = channels(cases).filter(|&(index, channel)| match cases[index].sends {
        0 => channel.can_receive(),
        _ => channel.can_send(),
    });
    let replaces = |seen: usize| seen == 0 || random::below(seen + 1) == 0;
    ready.enumerate().filter(|&(seen, _)| replaces(seen)).map(|(_, case)| case).last()
}
