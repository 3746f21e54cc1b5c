//! Descriptions of types: [`Shape`] for the allocator, and [`Type`] for everything else.
//!
//! Both live in writable memory that the collector neither scans nor frees.

use crate::{List, Mut, Ptr, Str, Word};

/// All that the allocator and the collector know of a type. Types of equal size and pointer map
/// should share one, because each shape fills pages of its own.
///
/// Compiled code allocates a value of 1 to [`MAX_INLINE_ALLOCATION`] bytes like this, and the
/// memory is already zero:
///
/// ```text
/// cursor = the Cursor at gs + shape.cursor
/// limit, object = cursor.limit, cursor.next
/// cursor.next = object + slot_size(size)
/// if object >= limit { object = rt_cold_new(shape) }
/// ```
#[repr(C)]
pub struct Shape {
    /// Zero at first.
    pub cursor: Word,
    /// Zero at first, and private to the runtime.
    pub reserved: [Word; 4],
    pub size: Word,
    /// The pointer map repeats every `stride` bytes: the size of the innermost element for an
    /// array, and otherwise `size`.
    pub stride: Word,
    /// Bit `i % 64` of entry `i / 64` says that word `i` holds a pointer. The first word of an
    /// interface does not count. Empty if there are no pointers; trailing zeros may be left out.
    pub pointer_map: List<u64>,
}

pub const MAX_INLINE_ALLOCATION: usize = 2048;

/// The distance between two values of `size` bytes in the heap.
pub const fn slot_size(size: usize) -> usize {
    size.next_multiple_of(8)
}

/// Numbered as `reflect.Kind` is.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Invalid,
    Bool,
    Int,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Uintptr,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Array,
    Chan,
    Func,
    Interface,
    Map,
    Pointer,
    Slice,
    String,
    Struct,
    UnsafePointer,
}

/// A type descriptor. There is one for each type, so identity is equality of addresses.
/// A named type repeats the structure of its underlying type. Unused fields are zero.
#[repr(C)]
pub struct Type {
    pub size: Word,
    pub shape: Mut<Shape>,
    pub kind: Kind,
    pub align: u8,
    pub flags: u8,
    /// A hash, for type switches. It means nothing in a type that is made at run time.
    pub tag: u8,
    /// As `%T` prints it: `[]main.Pair[int]`.
    pub string: Str,
    /// Of a named or predeclared type: `Pair[int]`.
    pub name: Str,
    /// The import path of the package that declares a named type.
    pub package: Str,
    /// Of an array, channel, map, pointer or slice.
    pub element: Ptr<Type>,
    pub key: Ptr<Type>,
    /// An array's length, a function's number of parameters, or a channel's direction
    /// (1 receives, 2 sends, 3 does both). For a map it starts as zero, and is the runtime's.
    pub length: Word,
    pub fields: List<Field>,
    /// A function's parameters, then its results.
    pub signature: List<Ptr<Type>>,
    /// The method set, sorted by name and then by package, as bytes.
    pub methods: List<Method>,
    /// The type of pointers to this one, if the program has it.
    pub pointer_to: Ptr<Type>,
    /// The words of a call through a value of a func type, after the closure, which is the first.
    pub convention: List<Piece>,
}

impl Type {
    /// An interface holds the value itself: pointers, maps, channels, funcs, `unsafe.Pointer`.
    pub const DIRECT: u8 = 1;
    pub const COMPARABLE: u8 = 2;
    /// Comparable byte by byte: no floats, strings, interfaces, padding or blank fields.
    pub const PLAIN_MEMORY: u8 = 4;
    pub const VARIADIC: u8 = 8;

    pub const fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// One word of a call.
#[repr(C)]
pub struct Piece {
    /// The index of the parameter or result that it belongs to.
    pub value: u32,
    /// Which register of its area, or which word.
    pub index: u32,
    pub role: Role,
    pub area: Area,
    /// Where a scalar lies within its value.
    pub offset: u8,
    pub size: u8,
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Role {
    Argument,
    /// The address of a copy of an argument.
    ArgumentAddress,
    /// The address at which to put a result.
    ResultAddress,
    /// The address of [`Area::Overflow`].
    OverflowAddress,
    Result,
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Area {
    /// `Registers::integers`.
    Integer,
    /// `Registers::floats`.
    Float,
    Stack,
    /// Memory of the caller's, for the results that get no register.
    Overflow,
}

#[repr(C)]
pub struct Field {
    pub name: Str,
    /// The import path that qualifies an unexported name; empty for an exported one.
    pub package: Str,
    pub tag: Str,
    pub ty: Ptr<Type>,
    pub offset: Word,
    pub embedded: bool,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Method {
    pub name: Str,
    /// The import path that qualifies an unexported name; empty for an exported one.
    pub package: Str,
    /// The func type, without the receiver.
    pub ty: Ptr<Type>,
    /// Takes an interface's data word as its receiver. Zero in an interface type, and where the
    /// compiler proved that nothing calls it.
    pub code: Word,
}

/// The first word of a value of an interface with methods. There is one itab for each dynamic
/// type and list of methods.
#[repr(C)]
pub struct Itab {
    pub ty: Ptr<Type>,
    /// The same again, where Go has it and libraries that open interfaces read it.
    pub ty_as_in_go: Ptr<Type>,
    /// The code of each of the interface's methods, in the order of [`Type::methods`].
    pub methods: [Word; 0],
}
