//! Operations that only lowering makes.

use super::Effects;
use crate::{FuncId, StrId};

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
    pub fn effects(self) -> Effects {
        match self {
            MachineOp::Code(_) | MachineOp::Bytes(_) => Effects::NONE,
            MachineOp::CallIndirect => Effects::ALL,
        }
    }
}
