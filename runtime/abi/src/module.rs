//! What the linker tells the runtime about the program.

use crate::{Itab, List, Ptr, Str, Type, Word};

/// The image ends below this address, and the program's segments start here.
/// All code lies below 4 GB.
pub const PROGRAM_BASE: u64 = 0x80_0000;

/// The runtime's thread-local words take this many bytes, just below the base of `fs`. In an
/// executable with C in it, they are the end of the block that `PT_TLS` describes.
pub const THREAD_LOCAL_SIZE: usize = 64;

/// A fault below this address is a nil dereference. Larger offsets need an explicit check.
pub const NIL_GUARD: u64 = 0x10_0000;

/// The linker overwrites the symbol `rt_module`, in the image's data segment, with this.
#[repr(C)]
pub struct Module {
    /// The code that initializes every package and then calls `main.main`. It takes no closure.
    pub main: Word,
    /// The x86-64 level that the code needs, 1 to 4, as in `GOAMD64`.
    pub cpu_level: Word,
    /// All of the program's code. Each function keeps a frame pointer, unless it is in `assembly`.
    pub text: Range,
    /// The end of `text`: what was written in assembly, and its wrappers. That code may use every
    /// register for itself.
    pub assembly: Range,
    /// Covers `assembly`. Sorted by `pc`.
    pub depths: List<Depth>,
    /// The variables that may hold pointers. They are scanned conservatively.
    pub roots: List<Range>,
    /// Every descriptor, in any order.
    pub types: List<Ptr<Type>>,
    /// Sorted by `pc`.
    pub lines: List<Line>,
    pub sites: List<Site>,
    pub functions: List<Function>,
    pub files: List<Str>,
    /// Sorted by `pc`.
    pub traps: List<Trap>,
    /// Every itab that the compiler made, in any order.
    pub itabs: List<StaticItab>,
    /// Whether functions check their stacks. Those of a program with no `go` statement do not.
    pub checks_stack: Word,
    /// The instructions before which a goroutine must not be preempted. Sorted.
    pub critical: List<CodeSpan>,
    /// Sorted by `pc`. A call has no entry if nothing is dead, and may have several.
    pub call_sites: List<CallSite>,
    pub regions: List<Region>,
}

#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CodeSpan {
    pub start: u32,
    pub end: u32,
}

/// The parts of a frame that its function will not read after a call, unless through a pointer
/// that it has made already.
#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CallSite {
    /// The return address.
    pub pc: u32,
    pub first_region: u32,
    /// Bit `i` stands for `regions[first_region + i]`.
    pub dead: u64,
}

/// A variable, a spill slot or padding. Those of one function are listed from the lowest address up.
#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region {
    /// How far below the frame pointer it starts.
    pub depth: u32,
    pub size: u32,
    /// Not zero if it can hold no pointer. Then it is skipped even where a pointer leads to it.
    pub is_padding: u32,
}

impl Region {
    pub const fn new(depth: u32, size: u32) -> Self {
        Self { depth, size, is_padding: 0 }
    }
}

#[repr(C)]
pub struct StaticItab {
    /// Any one of the interface types that have the itab's methods.
    pub interface: Ptr<Type>,
    pub itab: Ptr<Itab>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Range {
    pub start: Word,
    pub end: Word,
}

/// The code from address `pc` up to the next entry comes from `sites[site]`.
/// Each function has an entry for its first byte.
#[repr(C)]
pub struct Line {
    pub pc: u32,
    pub site: u32,
}

/// From address `pc` up to the next entry, the return address is `bytes` above the stack pointer.
#[repr(C)]
pub struct Depth {
    pub pc: u32,
    pub bytes: u32,
}

impl Depth {
    /// The function keeps a frame pointer instead.
    pub const FRAME_POINTER: u32 = u32::MAX;
    /// The function moves the stack pointer by itself, so its caller cannot be found.
    pub const UNKNOWN: u32 = u32::MAX - 1;
}

/// A source position, with the chain of inlined calls that leads to it.
#[repr(C)]
pub struct Site {
    /// An index into `functions`: the function whose source this is.
    pub function: u32,
    /// An index into `files`.
    pub file: u32,
    pub line: u32,
    /// The site of the call that was inlined, or [`Site::NO_CALLER`].
    pub caller: u32,
}

impl Site {
    pub const NO_CALLER: u32 = u32::MAX;
}

/// Mirrored by `Func` in package `runtime`.
#[repr(C)]
pub struct Function {
    /// As a traceback prints it: `main.(*T).Method`.
    pub name: Str,
    /// Zero if every call was inlined.
    pub entry: u32,
    pub flags: u32,
}

impl Function {
    /// Made by the compiler. Tracebacks, `runtime.Caller` and `recover` look through it.
    pub const WRAPPER: u32 = 1;
}

/// A `ud2` that stands for a failed check. Nil faults and faulting divisions need no entry.
#[repr(C)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trap {
    pub pc: u32,
    pub check: Check,
    /// Where the `x` and `y` of the check are when it traps.
    pub operands: [Operand; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Operand {
    pub place: Place,
    pub value: i32,
}

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Place {
    /// The operand is `value`.
    Constant,
    /// It is in the register that x86 encodes as `value`.
    Register,
}

/// A failed check, with the operands `x` and `y` that its message shows.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Check {
    /// `s[x]` with length `y`.
    Index,
    /// `s[:x]` with length `y`.
    SliceLength,
    /// `s[:x]` with capacity `y`.
    SliceCapacity,
    /// `s[x:y]`.
    SliceOrder,
    /// `s[::x]` with length `y`.
    Slice3Length,
    /// `s[::x]` with capacity `y`.
    Slice3Capacity,
    /// `s[:x:y]`.
    Slice3HighOrder,
    /// `s[x:y:]`.
    Slice3LowOrder,
    /// A slice of length `y` converted to an array of length `x`.
    SliceToArray,
    Nil,
    Divide,
    Shift,
    MakeSliceLength,
    MakeSliceCapacity,
    UnsafeSliceLength,
    UnsafeSliceNil,
    UnsafeStringLength,
    UnsafeStringNil,
    /// An iterator misbehaved. `x` is the state of the loop: 0 after its body returned false,
    /// 2 after its body panicked, 3 after the whole loop ended, 4 if the iterator swallowed a panic.
    RangeFunction,
    /// Control reached code that the compiler took for unreachable. This is fatal.
    Unreachable,
    /// [`Check::Index`] and the slice checks, where `x` has an unsigned type.
    UnsignedIndex,
    UnsignedSliceLength,
    UnsignedSliceCapacity,
    UnsignedSliceOrder,
    UnsignedSlice3Length,
    UnsignedSlice3Capacity,
    UnsignedSlice3HighOrder,
    UnsignedSlice3LowOrder,
}
