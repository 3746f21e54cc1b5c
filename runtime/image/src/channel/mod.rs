//! Channels: a ring buffer, and the queues of goroutines that wait to send and to receive.
//!
//! Whoever finds a partner waiting completes both sides of the exchange, with the channel locked,
//! so a goroutine that wakes has nothing left to do.

pub mod select;
pub mod timed;
mod wait;

use core::cell::Cell;
use core::mem::offset_of;

use abi::{SelectCase, Shape};

pub use self::wait::Outcome;
use self::wait::{WaitQueue, Waiter};
use crate::heap::{self, StaticShape};
use crate::lock::RawLock;
use crate::memory::copy_value;
use crate::panic::crash;
use crate::panic::errors::raise_plain;
use crate::scheduler::timer::Timer;
use crate::scheduler::{self, Goroutine, Wait, bubble};
use crate::slices;

#[repr(C)]
pub struct Channel {
    len: Cell<usize>,
    cap: Cell<usize>,
    buffer: *mut u8,
    /// What it delivers, if it is a timer's.
    timer: Cell<Option<&'static Timer>>,
    element_size: usize,
    /// The index of the oldest element.
    head: Cell<usize>,
    lock: RawLock,
    closed: Cell<bool>,
    /// A buffer that holds pointers forgets those that it has delivered.
    has_pointers: bool,
    /// The id of the bubble that it was made in, or zero.
    bubble: u32,
    senders: WaitQueue,
    receivers: WaitQueue,
}

const _: () = assert!(
    offset_of!(Channel, len) == abi::CHAN_LEN_OFFSET
        && offset_of!(Channel, cap) == abi::CHAN_CAP_OFFSET
);

static HEADER: StaticShape = StaticShape::new::<Channel>(&[0b1100]);

/// What is left to do of an operation that did not have to wait, once the channel is unlocked.
#[derive(Clone, Copy)]
enum Done {
    /// A value has passed, perhaps to or from a goroutine that must now be readied.
    Passed(Option<&'static Goroutine>),
    Closed,
    /// The timer was due so many nanoseconds ago.
    Fired(&'static Timer, i64),
}

impl Done {
    /// Returns whether a value passed.
    #[inline(always)]
    unsafe fn finish(self, sends: bool, value: *mut u8) -> bool {
        match self {
            Self::Passed(partner) => _ = partner.inspect(|partner| scheduler::ready(partner)),
            Self::Closed if sends => raise_plain("send on closed channel"),
            Self::Closed => return false,
            Self::Fired(timer, late) => timed::deliver(timer, value, late),
        }
        true
    }
}

pub unsafe extern "C" fn make(element: *mut Shape, cap: usize) -> *mut Channel {
    let Some(bytes) = slices::array_bytes(&*element, cap) else {
        raise_plain("makechan: size out of range")
    };
    let buffer = heap::new_array(element, bytes, 0);
    let channel = &mut *heap::new(HEADER.get()).cast::<Channel>();
    (channel.cap, channel.buffer, channel.element_size) = (cap.into(), buffer, (*element).size);
    channel.has_pointers = (*element).pointer_map.len != 0;
    channel.bubble = bubble::current_id() as u32;
    channel
}

pub unsafe extern "C" fn send(channel: Option<&Channel>, value: *mut u8) {
    exchange(channel, value, true, ["chan send", "chan send (nil chan)"]);
}

pub unsafe extern "C" fn receive(channel: Option<&Channel>, value: *mut u8) -> usize {
    exchange(channel, value, false, ["chan receive", "chan receive (nil chan)"]).into()
}

#[inline(always)]
unsafe fn exchange(
    channel: Option<&Channel>,
    value: *mut u8,
    sends: bool,
    [reason, reason_if_nil]: [&'static str; 2],
) -> bool {
    let Some(channel) = channel.filter(|channel| channel.timer.get().is_none()) else {
        let reason = if channel.is_some() { reason } else { reason_if_nil };
        let channel = channel.map_or(core::ptr::null(), core::ptr::from_ref).cast_mut().cast();
        return select::run(&[SelectCase { channel, value, sends: sends.into() }], Some(reason)).1;
    };
    channel.check_bubble();
    channel.lock.acquire();
    let done = if sends { channel.try_send(value) } else { channel.try_receive(value) };
    if let Some(done) = done {
        channel.lock.release();
        return done.finish(sends, value);
    }
    let wait = Wait::begin(reason, channel.bubble != 0);
    let waiter = Waiter::new(wait.goroutine, channel, value, 0);
    channel.queue(sends).push(&waiter);
    channel.lock.release();
    wait.park();
    waiter.goroutine.outcome.get().done().finish(sends, value)
}

pub unsafe extern "C" fn close(channel: Option<&Channel>) {
    let Some(channel) = channel else { raise_plain("close of nil channel") };
    channel.check_bubble();
    channel.lock.acquire();
    let was_closed = channel.closed.replace(true);
    let woken = scheduler::Queue::new();
    while let Some(receiver) = channel.receivers.claim_first(Outcome::Closed) {
        channel.deliver_zero(receiver.value);
        woken.push(receiver.goroutine);
    }
    while let Some(sender) = channel.senders.claim_first(Outcome::Closed) {
        woken.push(sender.goroutine);
    }
    channel.lock.release();
    if was_closed {
        raise_plain("close of closed channel");
    }
    scheduler::ready_all(woken);
}

impl Channel {
    fn queue(&self, sends: bool) -> &WaitQueue {
        if sends { &self.senders } else { &self.receivers }
    }

    #[inline(always)]
    fn check_bubble(&self) {
        if self.bubble != 0 && self.bubble != bubble::current_id() as u32 {
            crash::fatal("use of synctest channel from outside bubble");
        }
    }

    #[inline(always)]
    unsafe fn try_send(&self, value: *const u8) -> Option<Done> {
        if self.closed.get() {
            return Some(Done::Closed);
        }
        if let Some(receiver) = self.receivers.claim_first(Outcome::Passed) {
            self.deliver(receiver.value, value);
            return Some(Done::Passed(Some(receiver.goroutine)));
        }
        (self.len.get() < self.cap.get()).then(|| self.enqueue(value)).map(|()| Done::Passed(None))
    }

    #[inline(always)]
    unsafe fn try_receive(&self, place: *mut u8) -> Option<Done> {
        let sender = self.senders.claim_first(Outcome::Passed);
        if self.len.get() != 0 {
            self.dequeue(place);
            sender.inspect(|sender| self.enqueue(sender.value));
        } else if let Some(sender) = sender {
            self.deliver(place, sender.value);
        } else {
            return self.closed.get().then(|| self.deliver_zero(place)).map(|()| Done::Closed);
        }
        Some(Done::Passed(sender.map(|sender| sender.goroutine)))
    }

    /// `index` is less than twice the capacity.
    fn wrap(&self, index: usize) -> usize {
        if index >= self.cap.get() { index - self.cap.get() } else { index }
    }

    #[inline(always)]
    unsafe fn enqueue(&self, value: *const u8) {
        let index = self.wrap(self.head.get() + self.len.get());
        self.len.update(|len| len + 1);
        self.deliver(self.buffer.add(index * self.element_size), value);
    }

    #[inline(always)]
    unsafe fn dequeue(&self, place: *mut u8) {
        let oldest = self.buffer.add(self.head.get() * self.element_size);
        self.head.update(|head| self.wrap(head + 1));
        self.len.update(|len| len - 1);
        self.deliver(place, oldest);
        if self.has_pointers {
            self.deliver_zero(oldest);
        }
    }

    #[inline(always)]
    unsafe fn deliver(&self, place: *mut u8, value: *const u8) {
        if !place.is_null() && self.element_size != 0 {
            copy_value(place, value, self.element_size);
        }
    }

    unsafe fn deliver_zero(&self, place: *mut u8) {
        if !place.is_null() {
            place.write_bytes(0, self.element_size);
        }
    }
}
