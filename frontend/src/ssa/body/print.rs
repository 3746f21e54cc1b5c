//! `print` and `println`, which are one call of the runtime for each operand.

use ir::{Routine, Ty};

use super::{Body, Operand};
use crate::types::{Basic, Class};

impl Body<'_, '_> {
    pub(super) fn print(&mut self, operands: &[Operand], as_line: bool) {
        for (index, &operand) in operands.iter().enumerate() {
            if as_line && index > 0 {
                self.call_runtime(Routine::PrintSpace, &[], &[]);
            }
            self.print_operand(operand);
        }
        if as_line {
            self.call_runtime(Routine::PrintNewline, &[], &[]);
        }
    }

    fn print_operand(&mut self, Operand { value, ty }: Operand) {
        let (routine, value) = match self.ty_of(value) {
            Ty::Bool => (Routine::PrintBool, value),
            Ty::Int(_) if self.types.is(ty, Class::SIGNED) => {
                (Routine::PrintInt, self.cast(value, Ty::INT))
            }
            Ty::Int(_) => (Routine::PrintUint, self.cast(value, Ty::UINT)),
            Ty::F32 => (Routine::PrintFloat32, value),
            Ty::F64 => (Routine::PrintFloat64, value),
            Ty::Str => (Routine::PrintString, value),
            Ty::Slice => (Routine::PrintSlice, value),
            Ty::Iface => (Routine::PrintInterface, value),
            Ty::Tuple(_) if self.types.basic(ty) == Some(Basic::Complex64) => {
                (Routine::PrintComplex64, value)
            }
            Ty::Tuple(_) => (Routine::PrintComplex128, value),
            Ty::Ptr | Ty::Void | Ty::Vector(..) => (Routine::PrintPointer, value),
        };
        self.call_runtime(routine, &[value], &[]);
    }
}
