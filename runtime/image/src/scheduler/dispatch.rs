//! Chooses what a thread runs next. All this runs on the thread's own stack, which starts afresh
//! each time, so a function here that resumes a goroutine need not return.

use core::sync::atomic::Ordering::Relaxed;

use super::thread::current_thread;
use super::{Goroutine, idle, poller, processor, search, stress, switch, timer, world};

/// The current goroutine waits. Runs `next` if there is one.
pub fn leave(next: Option<&'static Goroutine>) {
    let goroutine = current_thread().release_goroutine();
    stress::jitter();
    if current_thread().is_bound() {
        processor().queue.extend(next.into_iter());
        wait_for_turn(goroutine);
    }
    run(next)
}

/// Sends the current goroutine to the back of the shared queue, unless nothing else could run.
pub fn requeue() {
    world::pause_if_stopping();
    let processor = processor();
    processor.preempt.store(false, Relaxed);
    processor.end_slice();
    timer::fire_due();
    poller::poll_if_unattended();
    if processor.queue.is_empty() && !idle::has_shared_work() && !processor.is_retired() {
        return;
    }
    let goroutine = current_thread().release_goroutine();
    idle::share([goroutine].into_iter());
    if current_thread().is_bound() {
        wait_for_turn(goroutine);
    }
    run(None)
}

/// The current goroutine has ended.
pub fn retire() {
    let thread = current_thread();
    thread.release_goroutine().retire();
    if thread.is_bound() {
        // The goroutine may have changed the thread's state, so nothing else may use it.
        idle::hand_off(thread.release_processor());
        thread.end();
    }
    run(None)
}

/// A thread that is bound to a goroutine runs no other. It gives its processor away, and is given
/// one by whoever finds that goroutine runnable.
fn wait_for_turn(goroutine: &'static Goroutine) -> ! {
    idle::hand_off(current_thread().release_processor());
    current_thread().wait_for_processor();
    switch::resume(goroutine)
}

pub fn run(mut chosen: Option<&'static Goroutine>) -> ! {
    loop {
        let next = chosen.take().unwrap_or_else(find_work);
        let Some(home) = next.home.get() else { switch::resume(next) };
        home.give(current_thread().release_processor().id, false);
        idle::wait_for_work();
    }
}

fn find_work() -> &'static Goroutine {
    loop {
        world::pause_if_stopping();
        let processor = processor();
        if processor.is_retired() {
            idle::share(core::iter::from_fn(|| processor.queue.pop(true).map(|it| it.0)));
        } else if let Some(next) = choose().or_else(search::look_for_work) {
            // The last searcher must be replaced: nobody was woken for work that came meanwhile.
            let was_searching = idle::stop_searching();
            if was_searching || !processor.queue.is_empty() || idle::has_shared_work() {
                idle::wake_one();
            }
            return next;
        }
        idle::rest();
    }
}

/// Work that needs no stealing.
pub fn choose() -> Option<&'static Goroutine> {
    let processor = processor();
    if processor.preempt.swap(false, Relaxed) {
        processor.end_slice();
    }
    timer::fire_due();
    // Now and then the shared queue goes first, so that a busy processor cannot starve it.
    let shared = if processor.has_chores() { idle::take_shared() } else { None };
    shared.or_else(|| processor.pop()).or_else(idle::take_shared).or_else(|| {
        poller::poll_if_unattended();
        processor.pop()
    })
}
