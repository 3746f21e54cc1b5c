//! Records that compiled code passes to entry points, and the fields that it reads directly.

use crate::{Closure, Mut, Ptr, Word};

/// What compiled code uses of the processor that it runs on. It lies at the start of the `gs`
/// segment. A goroutine can move to another processor between any two instructions, but for those
/// in [`Module::critical`](crate::Module::critical).
#[repr(C)]
pub struct Local {
    /// The cursor of each shape that has none yet. It never has room.
    pub spent: Cursor,
    pub itself: Word,
    /// A function that checks its stack calls `rt_more_stack` unless its frame would end above this.
    pub stack_limit: Word,
    /// The operands and results of cold calls. These words move with the goroutine.
    pub mailbox: [Word; MAILBOX_WORDS],
}

pub const MAILBOX_WORDS: usize = 5;

/// Where a processor allocates the next value of one [`Shape`](crate::Shape).
#[repr(C)]
pub struct Cursor {
    pub next: Word,
    pub limit: Word,
    pub reserved: Word,
}

/// The most stack that compiled code may use after its last check.
pub const UNCHECKED_STACK: usize = 16 << 10;
/// What lies below the limit: room for that, for a callee that is called through its address, and
/// for the runtime's own frames.
pub const STACK_RESERVE: usize = 2 * UNCHECKED_STACK + (32 << 10);

/// The registers, as x86 numbers them, that a cold call pushes after its frame pointer. Below them
/// come [`COLD_FLOAT_BYTES`] that hold no pointers.
pub const COLD_SAVED: [u8; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
pub const COLD_FLOAT_BYTES: usize = 264;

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
