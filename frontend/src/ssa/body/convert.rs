//! Spec, "Assignability" and "Conversions".

use ir::{Builtin, Check, Op, Ty, Value};

use super::{Body, Operand};
use crate::syntax::ast::Expr;
use crate::types::{Basic, Class, TypeId, TypeKind};

impl Body<'_, '_> {
    /// What assigning the operand to a variable of this type stores.
    pub(super) fn assignable(&mut self, operand: Operand, ty: TypeId) -> Operand {
        let changes = operand.ty != ty && self.types.is_interface(ty);
        Operand {
            value: if changes { self.wrap_in_interface(operand, ty) } else { operand.value },
            ty,
        }
    }

    /// `ty(expr)`, owned.
    pub(super) fn conversion(&mut self, expr: &Expr, ty: TypeId) -> Operand {
        // A conversion to a type parameter is not constant, but must be as exact as if it were.
        if let Some(constant) = self.facts.constant(expr.id)
            && self.types.basic(ty).is_some_and(|basic| basic.represent(constant).is_ok())
        {
            return Operand { value: self.constant(constant, ty), ty };
        }
        if self.is_nil(expr) || self.types.is_interface(ty) {
            return self.expr_as(expr, ty);
        }
        let operand = self.owned(expr);
        if !self.source.is_standard {
            self.unit.note_conversion(operand.ty, ty);
        }
        Operand { value: self.convert(operand, ty), ty }
    }

    fn convert(&mut self, operand: Operand, to: TypeId) -> Value {
        let Operand { value, ty: from } = operand;
        let has_bytes = |body: &Self, ty| body.types.is_slice_of(ty, Basic::Uint8);
        let (builtin, ty, value) = match (self.ty_of(value), self.unit.operand_ty(to)) {
            (Ty::Slice, Ty::Ptr) => return self.slice_to_array(value, to),
            (Ty::Slice, Ty::Str) if has_bytes(self, from) => {
                (Builtin::StringFromBytes, Ty::Str, value)
            }
            (Ty::Slice, Ty::Str) => (Builtin::StringFromRunes, Ty::Str, value),
            (Ty::Str, Ty::Slice) if has_bytes(self, to) => {
                (Builtin::BytesFromString, Ty::Slice, value)
            }
            (Ty::Str, Ty::Slice) => (Builtin::RunesFromString, Ty::Slice, value),
            (Ty::Int(_), Ty::Str) => (Builtin::StringFromRune, Ty::Str, self.cast(value, Ty::INT)),
            (_, ty) if self.types.is(to, Class::COMPLEX) => {
                let is_wide = self.types.basic(to) == Some(Basic::Complex128);
                let part = if is_wide { Ty::F64 } else { Ty::F32 };
                let parts = self.complex_parts(value).map(|value| self.cast(value, part));
                return self.emit(Op::Pack, ty, &parts);
            }
            (_, ty) if ty.is_composite() => return value,
            (_, ty) => return self.cast(value, ty),
        };
        self.builtin(builtin, TypeId::STRING, ty, &[value])
    }

    /// To an array, or to a pointer to one.
    fn slice_to_array(&mut self, slice: Value, to: TypeId) -> Value {
        let TypeKind::Array { len, .. } = self.types.shape_through_array_pointer(to) else {
            unreachable!("a slice converts only to an array")
        };
        let lengths = [self.int(len), self.len(slice)];
        self.check(Check::ToArray, &lengths);
        let data = Operand { value: self.data(slice), ty: to };
        self.own(data).value
    }
}
