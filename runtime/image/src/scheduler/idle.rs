//! Waiting for the world outside: the clock, and files that are not ready.

use alloc::vec::Vec;
use core::cell::RefCell;

use super::{Goroutine, current, live, park, ready, timer};
use crate::global::Global;
use crate::os::clock::{self, SECOND};
use crate::panic::crash;
use crate::sys;

/// The kernel's `struct pollfd`.
#[repr(C)]
#[derive(Clone, Copy)]
struct FileEvents {
    file: i32,
    wanted: i16,
    happened: i16,
}

/// `goroutines[i]` waits for `files[i]`.
struct Waiting {
    files: Vec<FileEvents>,
    goroutines: Vec<&'static Goroutine>,
}

static WAITING: Global<RefCell<Waiting>> =
    Global(RefCell::new(Waiting { files: Vec::new(), goroutines: Vec::new() }));

impl Waiting {
    fn wake(&mut self, chosen: impl Fn(FileEvents) -> bool) {
        for index in (0..self.files.len()).rev() {
            if chosen(self.files[index]) {
                self.files.swap_remove(index);
                ready(self.goroutines.swap_remove(index));
            }
        }
    }

    /// `None` waits for ever.
    fn sleep(&mut self, nanoseconds: Option<i64>) {
        let mut time = nanoseconds.map(|time| [time / SECOND, time % SECOND]);
        let time = time.as_mut().map_or(0, |time| time.as_mut_ptr() as usize);
        // SAFETY: both records have the kernel's layout.
        unsafe {
            sys::call(sys::PPOLL, [self.files.as_mut_ptr() as usize, self.files.len(), time])
        };
        self.wake(|events| events.happened != 0);
    }
}

/// Parks until the file has one of `poll`'s events, or until [`rt_wake_file`].
pub extern "C" fn rt_wait_file(file: i32, wanted: i16) {
    WAITING.borrow_mut().files.push(FileEvents { file, wanted, happened: 0 });
    WAITING.borrow_mut().goroutines.push(current());
    park("IO wait");
}

pub extern "C" fn rt_wake_file(file: i32) {
    WAITING.borrow_mut().wake(|events| events.file == file);
}

/// Whether a system call may block without holding up a goroutine or a timer.
pub extern "C" fn rt_is_alone() -> usize {
    (!timer::any_pending() && live().nth(1).is_none()).into()
}

/// Readies the goroutines whose wait is over.
#[inline(never)]
pub fn poll() {
    refresh_timers();
    if !WAITING.borrow().files.is_empty() {
        WAITING.borrow_mut().sleep(Some(0));
    }
}

/// Nothing can run: sleeps until something may, or reports that nothing ever will.
#[cold]
pub fn wait() {
    let wakeup = timer::next_wakeup();
    if wakeup.is_none() && WAITING.borrow().files.is_empty() {
        crash::deadlock(match live().next() {
            Some(_) => "all goroutines are asleep - deadlock!",
            None => "no goroutines (main called runtime.Goexit) - deadlock!",
        });
    }
    WAITING.borrow_mut().sleep(wakeup.map(|when| when.saturating_sub(clock::monotonic()).max(0)));
    timer::fire_due();
}

/// A timer's channel must hold its value as soon as the timer is due, even if nothing has yielded.
#[inline]
pub fn refresh_timers() {
    if timer::any_pending() && !timer::is_firing() {
        timer::fire_due();
    }
}
