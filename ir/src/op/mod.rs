//! What an instruction computes. Operations mean what they mean in Go.
//!
//! Operands are written `(a, b)` below, and the result follows the arrow. Where a Go value has a
//! type that lives in memory (see `Layout::ty`), its address stands for it.

mod arithmetic;
mod atomic;
mod builtin;
mod effects;
mod machine;
mod spelling;

use crate::{FuncId, GlobalId, StrId, TypeId, VectorOp};
pub use abi::Routine;
pub use arithmetic::{BinOp, Cmp, UnOp};
pub use atomic::Atomic;
pub use builtin::{Builtin, Check, Condition, IN_FRAME};
pub use effects::Effects;
pub use machine::{MachineOp, RuntimeData};
pub use spelling::Immediate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A block parameter: each edge into the block passes its value. Textbooks call it a phi.
    /// The entry block's parameters are the function's.
    Param,

    // Constants.
    /// A boolean (0 or 1), an integer (`Int::bits`), a float's bits, or the nil pointer (0).
    Const(u64),
    String(StrId),
    /// The address of a package-level variable, or of constant data.
    Global(GlobalId),
    /// The address of a type's descriptor.
    Descriptor(TypeId),
    /// The first word of an `interface` value whose dynamic type is `concrete`.
    TypeWord {
        concrete: TypeId,
        interface: TypeId,
    },

    // Arithmetic. On vectors it is done lane by lane: see `vector`.
    Unary(UnOp),
    Binary(BinOp),
    /// `(a, b) -> bool`, on two integers, floats, strings, booleans or pointers of one type.
    Compare(Cmp),
    /// `(a, b, c) -> a*b + c`, rounded once. Only `math.FMA` makes it.
    Fma,
    /// `(condition, a, b) -> a or b`.
    Select,
    /// Go's conversion between numeric types. Also a boolean to 0 or 1, and a pointer to or from
    /// `u64`. A float out of an integer's range gives what Go gives on amd64: see `eval`.
    Convert,
    /// The same bits, as a float or as an integer.
    Bitcast,
    Vector(VectorOp),

    // Strings, slices, interfaces and small structs.
    /// `(parts...) -> composite`.
    Pack,
    /// `(composite) -> part`. `len(s)` is `Extract(part::LEN)`.
    Extract(u32),

    // Addresses. These check nothing.
    /// `(struct address) -> ptr`.
    FieldAddr {
        ty: TypeId,
        field: u32,
    },
    /// `(first element's address, index: i64) -> ptr`, for elements of this type.
    ElemAddr(TypeId),
    /// `(first element's address, index, remaining capacity) -> ptr`: the data of a reslice. Like
    /// `ElemAddr`, but where no capacity remains it stays put, so as not to leave the object.
    SliceAddr(TypeId),
    /// `(ptr, bytes: i64) -> ptr`.
    Offset,

    // Memory.
    /// The address of `count` elements in the frame. Each execution starts a new lifetime and may
    /// reuse the storage of the last, so the address must not outlive it, or the call.
    Slot {
        ty: TypeId,
        count: u32,
        zeroed: bool,
    },
    /// The address of a new zeroed variable on the heap.
    New(TypeId),
    /// `(count) -> ptr`: that many zeroed elements on the heap, never nil. The count was checked.
    NewArray(TypeId),
    /// `(address) -> value`, of any type.
    Load,
    /// `(address, stride: i64) -> vector`: each lane lies `stride` bytes past the one before. It
    /// may read what lies between them.
    LoadStrided,
    /// `(address, value)`.
    Store,
    /// `(to, from)`: copies one variable of this type. The two may overlap.
    Copy(TypeId),
    /// `(address)`: zeroes one variable of this type.
    Clear(TypeId),
    Atomic(Atomic),

    /// Panics unless its condition holds.
    Check(Check),
    /// A check that was proved to pass, left in by `-verify` to test the proof.
    Assert(Check),

    // Interfaces. One is packed from a `TypeWord` and a pointer-shaped value or a box.
    /// `(value) -> ptr`: an immutable copy of a value of this type. A type that lives in memory
    /// is boxed by `New` and `Copy`.
    Box(TypeId),
    /// `(box) -> value`.
    Unbox,
    /// `(interface value) -> bool`: whether its dynamic type is `concrete`.
    HasType {
        concrete: TypeId,
        interface: TypeId,
    },
    /// `(interface value) -> iface`: the same dynamic value in another interface type, or the nil
    /// interface if it is nil or does not implement `to`.
    ChangeInterface {
        from: TypeId,
        to: TypeId,
    },

    // Closures. `layout` is a tuple of the code's address (`uintptr`) and then the captures.
    /// `(captures...) -> ptr`: a function value. `func` takes it as its first parameter. Captures
    /// never change: a variable that does, or that lives in memory, is captured by address.
    /// With no captures nothing is allocated. `on_stack` gives it the lifetime of a `Slot`.
    Closure {
        func: FuncId,
        layout: TypeId,
        on_stack: bool,
    },
    /// `(closure) -> value`: its capture number `index`, which is field `index + 1` of `layout`.
    Capture {
        layout: TypeId,
        index: u32,
    },

    /// `(closure) -> bool`: whether its code is this function. The closure is not nil.
    HasCode(FuncId),

    // Calls give nothing, one result, or a tuple of them. An argument that lives in memory is the
    // address of a copy that the callee may change. For each result that lives in memory there is
    // one more argument at the end: the address of a fresh temporary, which the callee fills.
    /// `(arguments...)`.
    Call(FuncId),
    /// `(closure, arguments...)`. The closure was checked not to be nil.
    CallClosure,
    /// `(interface value, arguments...)`: calls a method by its index in the interface type, with
    /// the data word as the receiver. The type word was checked not to be nil.
    CallMethod {
        interface: TypeId,
        method: u32,
    },
    /// An operation of the language that the runtime helps with. Each says what its type is.
    Builtin(Builtin, TypeId),

    // Deferred calls.
    /// `(addresses of the results...) -> ptr`: starts a frame of deferred calls, once, near the
    /// entry. Should one of them recover from a panic, the function loads its results from these
    /// addresses (in the order of `Signature::results`) and returns. That is its one recovery
    /// edge, which only lowering makes explicit. Results that live in memory are not listed: the
    /// first call deferred, which runs last, copies them to the caller.
    DeferFrame,
    /// `(frame, closure)`: defers a `func()`. `once` says that it runs at most once in a call of
    /// the frame's own function, so that its record can live in the frame.
    Defer {
        once: bool,
    },
    /// `(frame)`: makes the deferred calls and ends the frame. It precedes every return.
    RunDefers,
    /// `-> iface`: Go's `recover`.
    Recover,

    // What benchmarks use to keep their work.
    /// `(value)`: uses a value of any type, and may read what it points to.
    KeepAlive,
    /// `(value) -> value`: uses a value and gives it back, with nothing known about it.
    Opaque,

    /// Exists only after lowering.
    Machine(MachineOp),

    // Terminators. Their targets are the block's edges.
    Jump,
    /// `(condition)`: takes edge 0 if it is true, and edge 1 if not.
    Branch,
    /// `(index: u64)`: takes edge `index`, or the last edge if there is no such edge.
    Switch,
    /// `(results...)`.
    Return,
    /// `(any)`: Go's `panic`.
    Panic,
    /// Follows an instruction that never returns.
    Unreachable,
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Panic | Op::Unreachable
        )
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(_) | Op::CallClosure | Op::CallMethod { .. })
    }

    /// Whether the value is known before the program runs.
    pub fn is_constant(self) -> bool {
        matches!(
            self,
            Op::Const(_) | Op::String(_) | Op::Global(_) | Op::Descriptor(_) | Op::TypeWord { .. }
        )
    }
}
