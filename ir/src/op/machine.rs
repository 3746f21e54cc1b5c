//! Operations that only lowering makes.

use smallvec::{SmallVec, smallvec};

use super::{Effects, Immediate};
use crate::{EntityRef, FuncId, StrId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineOp {
    /// The address of a function's code.
    Code(FuncId),
    /// The address of a string constant's bytes.
    Bytes(StrId),
    /// `(code, arguments...)`: calls a Go function through its address.
    CallIndirect,
}

impl MachineOp {
    pub(super) fn templates() -> Vec<MachineOp> {
        vec![
            MachineOp::Code(FuncId::new(0)),
            MachineOp::Bytes(StrId::new(0)),
            MachineOp::CallIndirect,
        ]
    }

    pub(super) fn spelling(self) -> (&'static str, &'static str) {
        match self {
            MachineOp::Code(_) => ("code", "The address of a function's machine code."),
            MachineOp::Bytes(_) => ("bytes", "The address of a constant string's bytes."),
            MachineOp::CallIndirect => ("call_indirect", "Calls the code at an address."),
        }
    }

    pub(super) fn immediates(&mut self) -> SmallVec<[Immediate<'_>; 3]> {
        match self {
            MachineOp::Code(func) => smallvec![Immediate::Func(func)],
            MachineOp::Bytes(string) => smallvec![Immediate::String(string)],
            MachineOp::CallIndirect => smallvec![],
        }
    }

    pub fn effects(self) -> Effects {
        match self {
            MachineOp::Code(_) | MachineOp::Bytes(_) => Effects::NONE,
            MachineOp::CallIndirect => Effects::ALL,
        }
    }
}
