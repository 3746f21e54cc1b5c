//! Records that compiled code passes to entry points, and the fields that it reads directly.

use crate::{Closure, Mut, Ptr, Word};

/// The number of words in `rt_mailbox`, which carries the operands and results of cold calls.
pub const MAILBOX_WORDS: usize = 8;

/// Where a non-nil map keeps its length.
pub const MAP_LEN_OFFSET: usize = 0;
/// Where a non-nil channel keeps its length.
pub const CHAN_LEN_OFFSET: usize = 0;
/// Where a non-nil channel keeps its capacity.
pub const CHAN_CAP_OFFSET: usize = 8;

/// The size of the buffer in which a short string or slice that does not escape is made.
pub const TEXT_BUFFER_SIZE: usize = 128;

/// The size of `rt_zeros`.
pub const ZEROS_SIZE: usize = 1024;

/// The state of a `range` over a map. It lives on the stack and needs no initialization.
#[repr(C)]
pub struct MapIterator {
    /// The current entry, valid until the map is next changed.
    pub key: Ptr<u8>,
    pub value: Ptr<u8>,
    pub reserved: [Word; 6],
}

pub const FIRST_DEFERS: usize = 3;

/// Lives on the stack of each function that has a `defer`, and needs no initialization.
#[repr(C)]
pub struct DeferFrame {
    /// `rbx`, `rbp`, `r12` to `r15`, `rsp` and the address at which to resume.
    pub registers: [Word; 8],
    pub previous: Mut<DeferFrame>,
    /// Where the goroutine points at its latest frame. Storing `previous` there unlinks this one.
    pub list: Mut<Mut<DeferFrame>>,
    pub count: Word,
    /// The first deferred calls.
    pub first: [Ptr<Closure>; FIRST_DEFERS],
    /// A list in the heap of the later ones, latest first.
    pub rest: Mut<u8>,
}

#[repr(C)]
pub struct SelectCase {
    pub channel: Mut<u8>,
    /// The value to send, or where to put the one received (null to drop it).
    pub value: Mut<u8>,
    /// 1 to send, 0 to receive.
    pub sends: Word,
}

/// The arguments, and afterwards the results, of a call made by `rt_call`.
#[repr(C)]
pub struct Registers {
    /// Six arguments or eight results.
    pub integers: [Word; 8],
    pub floats: [u64; 8],
    /// The arguments that go on the stack, lowest address first.
    pub stack: Ptr<Word>,
    pub stack_words: Word,
}
