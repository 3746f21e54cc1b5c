//! What an operation does besides giving its result.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use super::{BinOp, Builtin, Op};
use crate::{Function, Ty, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects(u8);

impl Effects {
    /// A function of its operands alone, which is safe to compute anywhere.
    pub const NONE: Effects = Effects(0);
    /// Safe only under the checks and branches that dominate it, even after a check is proved
    /// away: it may move down, but not up.
    pub const GUARDED: Effects = Effects(1);
    /// Its result is a new object, so two executions cannot be merged.
    pub const ALLOCATES: Effects = Effects(2);
    /// Reads memory that can change.
    pub const READS: Effects = Effects(4);
    pub const WRITES: Effects = Effects(8);
    /// A panic observes all memory, because deferred calls run.
    pub const PANICS: Effects = Effects(16);
    /// Must happen for its own sake: input and output, synchronization, control flow.
    pub const VISIBLE: Effects = Effects(32);
    /// May never end. It comes with `PANICS`: to the code around it, the two are alike.
    pub const ENDLESS: Effects = Effects(64);
    pub const ALL: Effects = Effects(127);

    pub fn any(self, of: Effects) -> bool {
        self.0 & of.0 != 0
    }

    pub fn without(self, other: Effects) -> Effects {
        Effects(self.0 & !other.0)
    }

    /// Whether the operation must run even if nothing uses its result.
    pub fn has_side_effect(self) -> bool {
        self.any(Effects::WRITES | Effects::PANICS | Effects::VISIBLE)
    }

    /// Whether equal operands always give an equal result, and nothing else happens.
    pub fn is_pure(self) -> bool {
        self.without(Effects::GUARDED) == Effects::NONE
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl Function {
    /// The most that an instruction can do. A pass asks its `Context`, which knows callees too.
    pub fn effects(&self, inst: Value) -> Effects {
        use Effects as E;
        let operand = || self.ty(self.arg(inst, 0));
        match self.op(inst) {
            Op::Binary(BinOp::Div | BinOp::Rem) if !self.ty(inst).is_float() => E::GUARDED,
            // It reads their bytes, which never change.
            Op::Compare(_) if operand() == Ty::Str => E::GUARDED,
            // An address held as an integer is hidden from the collector, so it must not move.
            Op::Convert if self.ty(inst) == Ty::Ptr || operand() == Ty::Ptr => {
                E::GUARDED | E::READS
            }
            Op::Param
            | Op::Const(_)
            | Op::String(_)
            | Op::Global(_)
            | Op::Descriptor(_)
            | Op::TypeWord { .. }
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Fma
            | Op::Vector(_)
            | Op::Select
            | Op::Bitcast
            | Op::Convert
            | Op::Pack
            | Op::Extract(_)
            | Op::FieldAddr { .. }
            | Op::ElemAddr(_)
            | Op::SliceAddr(_)
            | Op::Offset
            | Op::HasType { .. }
            | Op::ChangeInterface { .. } => E::NONE,
            Op::Unbox | Op::Capture { .. } | Op::HasCode(_) => E::GUARDED,
            Op::Slot { .. } | Op::New(_) | Op::Box(_) | Op::Closure { .. } => E::ALLOCATES,
            Op::NewArray(_) => E::GUARDED | E::ALLOCATES,
            Op::Load | Op::LoadStrided => E::GUARDED | E::READS,
            Op::Store | Op::Clear(_) => E::GUARDED | E::WRITES,
            Op::Copy(_) => E::GUARDED | E::READS | E::WRITES,
            // Even a load shows the writes of other goroutines.
            Op::Atomic(_) => E::GUARDED | E::READS | E::WRITES | E::VISIBLE,
            Op::Check(_) | Op::Assert(_) => E::PANICS,
            Op::Builtin(builtin, _) => builtin.effects(),
            Op::Machine(op) => op.effects(),
            Op::KeepAlive => E::READS | E::VISIBLE,
            Op::Opaque => E::VISIBLE,
            Op::Call(_)
            | Op::CallClosure
            | Op::CallMethod { .. }
            | Op::DeferFrame
            | Op::Defer { .. }
            | Op::RunDefers
            | Op::Recover => E::ALL,
            Op::Panic => E::PANICS | E::VISIBLE,
            Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable => E::VISIBLE,
        }
    }
}

impl Builtin {
    fn effects(self) -> Effects {
        use Effects as E;
        E::GUARDED
            | match self {
                Builtin::DecodeRune | Builtin::TypeTag => E::NONE,
                Builtin::Concat
                | Builtin::StringFromRune
                | Builtin::BytesFromString
                | Builtin::RunesFromString
                | Builtin::MakeMap => E::ALLOCATES,
                Builtin::Append
                | Builtin::StringFromBytes
                | Builtin::StringFromRunes
                | Builtin::MapRange => E::ALLOCATES | E::READS,
                Builtin::MapLen => E::READS,
                Builtin::ClearElems => E::WRITES,
                Builtin::CopyElems | Builtin::MapClear | Builtin::MapNext => E::READS | E::WRITES,
                // Comparing or hashing an interface panics if its dynamic type cannot be compared.
                Builtin::Equal | Builtin::IfaceEqual | Builtin::MapFind => E::READS | E::PANICS,
                Builtin::MapInsert | Builtin::MapDelete => E::READS | E::WRITES | E::PANICS,
                Builtin::FailAssertion => E::PANICS,
            }
    }
}
