//! Operations that only lowering makes.

use abi::Routine;
use smallvec::{SmallVec, smallvec};

use super::{Effects, Immediate};
use crate::{Basic, EntityRef, FuncId, StrId, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineOp {
    /// The address of a function's code.
    Code(FuncId),
    /// The address of a function value that captures nothing.
    StaticClosure(FuncId),
    /// The address of a string constant's bytes.
    Bytes(StrId),
    /// The address of a string constant's data and length.
    BoxedString(StrId),
    /// The address of a constant word.
    BoxedWord {
        low: u32,
        high: u32,
    },
    /// The address of what the allocator knows about objects of `count` elements.
    Shape {
        ty: TypeId,
        count: u32,
    },
    Data(RuntimeData),
    /// `(code, arguments...)`: calls a Go function through its address.
    CallIndirect,
    /// `(scalars...)`: calls the runtime, and gives the first word that it returns.
    CallRuntime(Routine),
    /// `(offset) -> word` and `(offset, word)`: accesses to the state of the processor that runs
    /// the goroutine. See `abi::Local`.
    LoadLocal,
    StoreLocal,
    /// `(offset of a cursor, bytes) -> address`: advances the processor's cursor, and gives where it
    /// was. Its second result is the cursor's limit.
    Bump,
    /// `(runtime call or bump) -> word`: the second word that it gave.
    SecondResult,
}

impl MachineOp {
    pub(super) fn effects(self) -> Effects {
        match self {
            MachineOp::CallIndirect | MachineOp::CallRuntime(_) => Effects::ALL,
            MachineOp::LoadLocal => Effects::GUARDED | Effects::READS,
            MachineOp::StoreLocal | MachineOp::Bump => Effects::GUARDED | Effects::WRITES,
            _ => Effects::NONE,
        }
    }

    pub(super) fn immediates(&mut self) -> SmallVec<[Immediate<'_>; 3]> {
        use Immediate as I;
        match self {
            MachineOp::Code(func) | MachineOp::StaticClosure(func) => smallvec![I::Func(func)],
            MachineOp::Bytes(text) | MachineOp::BoxedString(text) => smallvec![I::String(text)],
            MachineOp::BoxedWord { low, high } => smallvec![I::Number(low), I::Number(high)],
            MachineOp::Shape { ty, count } => smallvec![I::Type(ty), I::Number(count)],
            _ => smallvec![],
        }
    }

    pub(super) fn templates() -> Vec<MachineOp> {
        let (func, text) = (FuncId::new(0), StrId::new(0));
        let mut all = vec![
            MachineOp::Code(func),
            MachineOp::StaticClosure(func),
            MachineOp::Bytes(text),
            MachineOp::BoxedString(text),
            MachineOp::BoxedWord { low: 0, high: 0 },
            MachineOp::Shape { ty: Basic::Int.id(), count: 1 },
            MachineOp::CallIndirect,
            MachineOp::LoadLocal,
            MachineOp::StoreLocal,
            MachineOp::Bump,
            MachineOp::SecondResult,
        ];
        all.extend(RuntimeData::ALL.iter().map(|&data| MachineOp::Data(data)));
        // The others are called as functions that Go source declares.
        let described = Routine::ALL.iter().filter(|routine| !routine.description().is_empty());
        all.extend(described.map(|&routine| MachineOp::CallRuntime(routine)));
        all
    }

    #[rustfmt::skip]
    pub(super) fn spelling(self) -> (&'static str, &'static str) {
        match self {
            MachineOp::Code(_) => ("code", "The address of a function's machine code."),
            MachineOp::StaticClosure(_) => ("static_closure", "A function value that captures nothing, made at compile time."),
            MachineOp::Bytes(_) => ("bytes", "The address of a constant string's bytes."),
            MachineOp::BoxedString(_) => ("boxed_string", "A constant string in read-only memory, for an interface to point at."),
            MachineOp::BoxedWord { .. } => ("boxed_word", "A constant in read-only memory, for an interface to point at."),
            MachineOp::Shape { .. } => ("shape", "The allocator's record for objects of this size and layout."),
            MachineOp::Data(data) => (data.name(), data.description()),
            MachineOp::CallIndirect => ("call_indirect", "Calls the machine code at an address."),
            MachineOp::CallRuntime(routine) => (routine.name(), routine.description()),
            MachineOp::LoadLocal => ("load_local", "Reads a word that belongs to the processor which runs this goroutine."),
            MachineOp::StoreLocal => ("store_local", "Writes a word that belongs to the processor which runs this goroutine."),
            MachineOp::Bump => ("bump", "Takes the next slot from this processor's run of free memory."),
            MachineOp::SecondResult => ("second_result", "The second word that a call of the runtime returned, or the end of a run of free memory."),
        }
    }
}

named_enum! {
    /// Variables of the runtime, by their symbols.
    RuntimeData {
        /// The address of some zero bytes.
        Zeros = "rt_zeros",
        /// The address of the words 0 to 255.
        SmallIntegers = "rt_small_integers",
        /// Where the operands and results of a cold call are, in the processor's own state.
        Mailbox = "rt_mailbox",
    }
}
