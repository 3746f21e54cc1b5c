//! Operations that only lowering makes.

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
    /// `(runtime call) -> word`: the second word that it returned.
    SecondResult,
}

impl MachineOp {
    pub fn effects(self) -> Effects {
        match self {
            MachineOp::CallIndirect | MachineOp::CallRuntime(_) => Effects::ALL,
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
            MachineOp::SecondResult,
        ];
        all.extend(RuntimeData::ALL.iter().map(|&data| MachineOp::Data(data)));
        all.extend(Routine::ALL.iter().map(|&routine| MachineOp::CallRuntime(routine)));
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
            MachineOp::SecondResult => ("second_result", "The second word that a call of the runtime returned."),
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
        /// The address of the operands and results of a cold call.
        Mailbox = "rt_mailbox",
    }
}

named_enum! {
    /// The entry points that lowering calls, by their symbols. `docs/runtime.md` has the signatures.
    Routine {
        /// Finds fresh memory for the allocator, and preserves every register.
        ColdNew = "rt_cold_new",
        /// Moves a full slice to a larger array, and preserves every register.
        ColdGrow = "rt_cold_grow",
        /// Decodes a rune of several bytes, and preserves every register.
        ColdDecodeRune = "rt_cold_decode_rune",
        /// Allocates a zeroed object.
        New = "rt_new",
        /// Allocates the zeroed elements of a slice.
        MakeSlice = "rt_make_slice",
        /// Copies bytes, which may overlap.
        Memmove = "rt_memmove",
        /// Zeroes bytes.
        Memclr = "rt_memclr",
        /// Whether two runs of bytes are equal.
        Memequal = "rt_memequal",
        /// Orders two strings: -1, 0 or 1.
        StringCompare = "rt_string_compare",
        /// Joins two strings.
        Concat2 = "rt_concat2",
        /// Joins three strings.
        Concat3 = "rt_concat3",
        /// Joins an array of strings.
        Concat = "rt_concat",
        /// Copies bytes into a new string.
        BytesToString = "rt_bytes_to_string",
        /// Encodes runes as a new string.
        RunesToString = "rt_runes_to_string",
        /// Encodes one rune as a string.
        RuneToString = "rt_rune_to_string",
        /// Copies a string into new bytes.
        StringToBytes = "rt_string_to_bytes",
        /// Decodes a string into new runes.
        StringToRunes = "rt_string_to_runes",
        /// Finds the table of a type's methods for an interface.
        FindItab = "rt_find_itab",
        /// Panics because a type assertion failed.
        PanicAssert = "rt_panic_assert",
        /// Compares two interface values.
        AnyEqual = "rt_any_equal",
        /// Compares two variables, as their type's descriptor says.
        Equal = "rt_equal",
        /// Makes a map.
        MapMake = "rt_map_make",
        /// Looks a key of any type up in a map.
        MapFind = "rt_map_find",
        /// Looks a 32-bit key up in a map.
        MapFind32 = "rt_map_find_32",
        /// Looks a 64-bit key up in a map.
        MapFind64 = "rt_map_find_64",
        /// Looks a string up in a map.
        MapFindString = "rt_map_find_string",
        /// Finds or adds a key of any type in a map.
        MapAssign = "rt_map_assign",
        /// Finds or adds a 32-bit key in a map.
        MapAssign32 = "rt_map_assign_32",
        /// Finds or adds a 64-bit key in a map.
        MapAssign64 = "rt_map_assign_64",
        /// Finds or adds a string in a map.
        MapAssignString = "rt_map_assign_string",
        /// Removes a key of any type from a map.
        MapDelete = "rt_map_delete",
        /// Removes a 32-bit key from a map.
        MapDelete32 = "rt_map_delete_32",
        /// Removes a 64-bit key from a map.
        MapDelete64 = "rt_map_delete_64",
        /// Removes a string from a map.
        MapDeleteString = "rt_map_delete_string",
        /// Empties a map.
        MapClear = "rt_map_clear",
        /// Starts a range over a map.
        MapIterate = "rt_map_iterate",
        /// Steps to the next entry of a map.
        MapNext = "rt_map_next",
        /// Starts a list of deferred calls. It returns a second time if one of them recovers.
        DeferEnter = "rt_defer_enter",
        /// Adds a call to the list of deferred calls.
        DeferPush = "rt_defer_push",
        /// Makes the deferred calls.
        DeferRun = "rt_defer_run",
        /// Panics with a value.
        Panic = "rt_panic",
        /// Stops a panic, and gives its value.
        Recover = "rt_recover",
    }
}

impl Routine {
    /// Whether it preserves every register, and so passes everything through the mailbox.
    pub fn is_cold(self) -> bool {
        matches!(self, Routine::ColdNew | Routine::ColdGrow | Routine::ColdDecodeRune)
    }
}
