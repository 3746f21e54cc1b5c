//! `print` and `println`, which are one call of the runtime for each operand.

use ir::Ty;

use super::{Body, Operand};
use crate::types::{Basic, Class};

impl Body<'_, '_> {
    pub(super) fn print(&mut self, operands: &[Operand], as_line: bool) {
        for (index, &operand) in operands.iter().enumerate() {
            if as_line && index > 0 {
                self.call_runtime("rt_print_space", &[], &[]);
            }
            self.print_operand(operand);
        }
        if as_line {
            self.call_runtime("rt_print_newline", &[], &[]);
        }
    }

    fn print_operand(&mut self, Operand { value, ty }: Operand) {
        let (symbol, value) = match self.ty_of(value) {
            Ty::Bool => ("rt_print_bool", value),
            Ty::Int(_) if self.types.is(ty, Class::SIGNED) => {
                ("rt_print_int", self.cast(value, Ty::INT))
            }
            Ty::Int(_) => ("rt_print_uint", self.cast(value, Ty::UINT)),
            Ty::F32 => ("rt_print_float32", value),
            Ty::F64 => ("rt_print_float64", value),
            Ty::Str => ("rt_print_string", value),
            Ty::Slice => ("rt_print_slice", value),
            Ty::Iface => ("rt_print_interface", value),
            Ty::Tuple(_) if self.types.basic(ty) == Some(Basic::Complex64) => {
                ("rt_print_complex64", value)
            }
            Ty::Tuple(_) => ("rt_print_complex128", value),
            Ty::Ptr | Ty::Void | Ty::Vector(..) => ("rt_print_pointer", value),
        };
        self.call_runtime(symbol, &[value], &[]);
    }
}
