//! `select`. It holds the locks of all its channels at once, so that it sees them at one moment.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use abi::{List, SelectCase};

use super::wait::Waiter;
use super::{Channel, Done, Outcome, timed};
use crate::call::Pair;
use crate::os::random;
use crate::scheduler::{Wait, current};

/// No memory is allocated for a `select` with this many cases.
const FEW_CASES: usize = 4;

pub unsafe extern "C" fn select(cases: List<SelectCase>, blocks: usize) -> Pair<isize, usize> {
    let cases = cases.as_slice();
    if let [only] = cases
        && blocks == 0
        && only.sends == 0
        && only.channel.cast::<Channel>().as_ref().is_none_or(|channel| channel.is_quiet())
    {
        return Pair(-1, 0);
    }
    let reason = if cases.is_empty() { "select (no cases)" } else { "select" };
    let (index, passed) = run(cases, (blocks != 0).then_some(reason));
    Pair(index, passed.into())
}

impl Channel {
    /// Whether there was nothing to receive. Loops ask this of `ctx.Done()`, so it takes no lock.
    fn is_quiet(&self) -> bool {
        let has_values = match self.cap.get() {
            0 => !self.senders.is_empty(),
            // SAFETY: an aligned word, which x86 reads whole.
            _ => (unsafe { self.len.as_ptr().read_volatile() }) != 0,
        };
        // This comes second: one that is open now was open when it was seen to be empty.
        // SAFETY: as above.
        !has_values
            && !unsafe { self.closed.as_ptr().read_volatile() }
            && self.timer.get().is_none()
    }
}

/// The index of the chosen case, or -1 if none is ready and there is no `reason` to wait. And
/// whether a value passed.
pub unsafe fn run(cases: &[SelectCase], reason: Option<&'static str>) -> (isize, bool) {
    // The collector reads unused room too, where a word of an earlier call would pin its object.
    let (mut few, mut many) = ([const { MaybeUninit::zeroed() }; FEW_CASES], Vec::new());
    let room = if cases.len() <= FEW_CASES {
        &mut few[..]
    } else {
        many.reserve_exact(cases.len());
        many.spare_capacity_mut()
    };
    let (goroutine, mut count) = (current(), 0);
    for (index, case) in (0..).zip(cases) {
        if let Some(channel) = case.channel.cast::<Channel>().as_ref() {
            channel.check_bubble();
            room[count].write(Waiter::new(goroutine, channel, case.value, index));
            count += 1;
        }
    }
    let waiters = room[..count].assume_init_mut();
    // All take their locks in one order, so none waits for another in a cycle.
    waiters.sort_unstable_by_key(|waiter| waiter.channel);
    let select = Select { cases, waiters };
    let chosen = loop {
        select.channels().for_each(|channel| channel.lock.acquire());
        let ready = select.try_in_random_order();
        let Some(reason) = reason.filter(|_| ready.is_none()) else {
            select.unlock();
            break ready;
        };
        match select.wait(reason) {
            Outcome::LookAgain => {}
            outcome @ (Outcome::Passed(case) | Outcome::Closed(case)) => {
                break Some((case as usize, outcome.done()));
            }
        }
    };
    // Finishing may panic, which would not free this.
    drop(many);
    chosen.map_or((-1, false), |(index, done)| {
        (index as isize, done.finish(cases[index].sends != 0, cases[index].value))
    })
}

struct Select<'a> {
    cases: &'a [SelectCase],
    /// One for each case whose channel is not nil, by the channel's address.
    waiters: &'a [Waiter],
}

impl Select<'_> {
    /// Each channel once.
    #[inline(always)]
    unsafe fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.waiters.chunk_by(|a, b| a.channel == b.channel).map(|same| &*same[0].channel)
    }

    #[inline(always)]
    unsafe fn unlock(&self) {
        self.channels().for_each(|channel| channel.lock.release());
    }

    fn sends(&self, waiter: &Waiter) -> bool {
        self.cases[waiter.case as usize].sends != 0
    }

    /// Picks uniformly among the ready cases, by reservoir sampling, and does what that one says.
    #[inline(always)]
    unsafe fn try_in_random_order(&self) -> Option<(usize, Done)> {
        loop {
            let ready = self.waiters.iter().filter(|it| (*it.channel).seems_ready(self.sends(it)));
            let replaces = |seen: usize| seen == 0 || random::below(seen + 1) == 0;
            let (_, waiter) = ready.enumerate().filter(|&(seen, _)| replaces(seen)).last()?;
            let channel = &*waiter.channel;
            let done = match channel.timer.get() {
                _ if self.sends(waiter) => channel.try_send(waiter.value),
                Some(timer) => Some(timed::fire(timer)),
                None => channel.try_receive(waiter.value),
            };
            // If not, its partners had all been woken by other cases, and are now off its queue.
            if let Some(done) = done {
                return Some((waiter.case as usize, done));
            }
        }
    }

    /// Waits on every case, and unlocks the channels meanwhile.
    unsafe fn wait(&self, reason: &'static str) -> Outcome {
        let wait = Wait::begin(reason, self.channels().all(|channel| channel.bubble != 0));
        let goroutine = wait.goroutine;
        goroutine.outcome.set(Outcome::LookAgain);
        self.waiters.iter().for_each(|it| (*it.channel).queue(self.sends(it)).push(it));
        let timers = || self.channels().filter_map(|channel| channel.timer.get());
        let (real, bubble) = (timed::earliest(timers(), None), goroutine.bubble.get());
        let fake = bubble.and_then(|_| timed::earliest(timers(), bubble));
        self.unlock();
        let alarms =
            [(real, None), (fake, bubble)].map(|(when, clock)| Some(wait.set_alarm(when?, clock)));
        wait.park();
        drop(alarms);
        for waiter in self.waiters {
            let channel = &*waiter.channel;
            channel.lock.acquire();
            channel.queue(self.sends(waiter)).remove(waiter);
            channel.lock.release();
        }
        goroutine.outcome.get()
    }
}

impl Channel {
    #[inline(always)]
    fn seems_ready(&self, sends: bool) -> bool {
        let buffered = match self.timer.get() {
            _ if sends => self.len.get() < self.cap.get(),
            Some(timer) => return timed::is_due(timer),
            None => self.len.get() != 0,
        };
        buffered || !self.queue(!sends).is_empty() || self.closed.get()
    }
}
