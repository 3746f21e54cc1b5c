//! Channels: a ring buffer, and the queues of goroutines that wait to send and to receive.
//!
//! Whoever finds a partner waiting completes both sides of the exchange, so a goroutine that wakes
//! has nothing left to do.

pub mod select;
mod wait;

use core::cell::Cell;
use core::mem::offset_of;

use abi::{SelectCase, Shape};

pub use self::wait::Wait;
use self::wait::WaitQueue;
use crate::heap::{self, StaticShape};
use crate::memory::copy_value;
use crate::panic::errors::raise_plain;
use crate::slices;

#[repr(C)]
pub struct Channel {
    len: Cell<usize>,
    cap: usize,
    buffer: *mut u8,
    element_size: usize,
    /// The index of the oldest element.
    head: Cell<usize>,
    closed: Cell<bool>,
    /// A buffer that holds pointers forgets those that it has delivered.
    has_pointers: bool,
    /// Whether a timer sends on it.
    pub is_timed: Cell<bool>,
    senders: WaitQueue,
    receivers: WaitQueue,
}

const _: () = assert!(
    offset_of!(Channel, len) == abi::CHAN_LEN_OFFSET
        && offset_of!(Channel, cap) == abi::CHAN_CAP_OFFSET
);

static HEADER: StaticShape = StaticShape::new::<Channel>(&[0b100]);

pub unsafe extern "C" fn rt_chan_make(element: *mut Shape, cap: usize) -> *mut Channel {
    let Some(bytes) = slices::array_bytes(&*element, cap) else {
        raise_plain("makechan: size out of range")
    };
    let buffer = heap::new_array(element, bytes, 0);
    let channel = &mut *heap::new(HEADER.get()).cast::<Channel>();
    (channel.cap, channel.buffer, channel.element_size) = (cap, buffer, (*element).size);
    channel.has_pointers = (*element).pointer_map.len != 0;
    channel
}

pub unsafe extern "C" fn rt_chan_send(channel: *mut Channel, value: *mut u8) {
    match channel.as_ref() {
        Some(open) if open.can_send() => open.send(value),
        _ => {
            _ = wait::block(&[SelectCase { channel: channel.cast(), value, sends: 1 }], "chan send")
        }
    }
}

pub unsafe extern "C" fn rt_chan_receive(channel: *mut Channel, value: *mut u8) -> usize {
    match channel.as_ref() {
        Some(open) if open.can_receive() => open.receive(value).into(),
        _ => {
            let case = SelectCase { channel: channel.cast(), value, sends: 0 };
            wait::block(&[case], "chan receive").1.into()
        }
    }
}

pub unsafe extern "C" fn rt_chan_close(channel: Option<&Channel>) {
    let Some(channel) = channel else { raise_plain("close of nil channel") };
    if channel.closed.replace(true) {
        raise_plain("close of closed channel");
    }
    while let Some(place) = channel.receivers.wake_first(false) {
        channel.deliver_zero(place);
    }
    while channel.senders.wake_first(false).is_some() {}
}

impl Channel {
    pub fn has_receivers(&self) -> bool {
        !self.receivers.is_empty()
    }

    /// Whether [`Self::send`] would finish, or panic, without waiting.
    fn can_send(&self) -> bool {
        self.len.get() < self.cap || self.has_receivers() || self.closed.get()
    }

    fn can_receive(&self) -> bool {
        self.len.get() != 0 || !self.senders.is_empty() || self.closed.get()
    }

    #[inline(always)]
    unsafe fn send(&self, value: *const u8) {
        if self.closed.get() {
            raise_plain("send on closed channel");
        }
        match self.receivers.wake_first(true) {
            Some(place) => self.deliver(place, value),
            None => self.enqueue(value),
        }
    }

    /// Returns false if the channel is closed and drained.
    #[inline(always)]
    unsafe fn receive(&self, place: *mut u8) -> bool {
        if self.len.get() != 0 {
            self.dequeue(place);
            self.senders.wake_first(true).inspect(|&value| self.enqueue(value));
        } else if let Some(value) = self.senders.wake_first(true) {
            self.deliver(place, value);
        } else {
            self.deliver_zero(place);
            return false;
        }
        true
    }

    /// `index` is less than twice the capacity.
    fn wrap(&self, index: usize) -> usize {
        if index >= self.cap { index - self.cap } else { index }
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
