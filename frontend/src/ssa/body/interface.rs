//! Putting values into interfaces, and getting them out.

use ir::{Builtin, Check, Cmp, Edge, Op, Ty, Value, part};

use super::{Body, Operand};
use crate::types::{TypeId, TypeKind};

impl Body<'_, '_> {
    pub(super) fn wrap_in_interface(&mut self, operand: Operand, ty: TypeId) -> Value {
        if self.types.is_interface(operand.ty) {
            return self.change_interface(operand, ty);
        }
        self.unit.make_dynamic(operand.ty);
        let (concrete, interface) = (self.unit.lower(operand.ty), self.unit.lower(ty));
        let type_word = self.emit(Op::TypeWord { concrete, interface }, Ty::Ptr, &[]);
        let data = if self.unit.program.types.is_pointer_shaped(concrete) {
            self.sole_pointer(operand)
        } else if self.unit.value_ty(operand.ty).is_some() {
            self.emit(Op::Box(concrete), Ty::Ptr, &[operand.value])
        } else {
            self.copy_to_heap(operand)
        };
        self.emit(Op::Pack, Ty::Iface, &[type_word, data])
    }

    /// The pointer in a value that is nothing else.
    fn sole_pointer(&mut self, operand: Operand) -> Value {
        let Some((index, ty)) = self.sole_part(operand.ty) else { return operand.value };
        let part = self.part(operand, index, ty);
        self.sole_pointer(part)
    }

    /// The inverse of [`Body::sole_pointer`].
    fn around_pointer(&mut self, pointer: Value, ty: TypeId) -> Operand {
        let Some((index, part)) = self.sole_part(ty) else { return Operand { value: pointer, ty } };
        let part = self.around_pointer(pointer, part);
        if self.unit.value_ty(ty).is_some() {
            let empty = self.zero(ty).value;
            return Operand { value: self.with_field(empty, &[index], part.value), ty };
        }
        let whole = self.temporary(ty, false);
        let address = match self.shape(ty) {
            TypeKind::Struct(_) => self.field_address(ty, whole, index),
            _ => self.nth_element(part.ty, whole, 0),
        };
        self.store(address, part);
        Operand { value: whole, ty }
    }

    /// The index and type of the one part of such a struct or array that takes room.
    fn sole_part(&mut self, ty: TypeId) -> Option<(u32, TypeId)> {
        match self.shape(ty) {
            TypeKind::Array { element, .. } => Some((0, element)),
            TypeKind::Struct(fields) => {
                (0..).zip(fields.iter().map(|it| it.ty)).find(|&(_, ty)| self.unit.size(ty) > 0)
            }
            _ => None,
        }
    }

    /// Gives nil if the dynamic type lacks a method.
    fn change_interface(&mut self, operand: Operand, ty: TypeId) -> Value {
        if self.shape(operand.ty) == self.shape(ty) {
            return operand.value;
        }
        let (from, to) = (self.unit.lower(operand.ty), self.unit.lower(ty));
        self.emit(Op::ChangeInterface { from, to }, Ty::Iface, &[operand.value])
    }

    pub(super) fn check_interface(&mut self, interface: Value) {
        let type_word = self.extract(interface, part::TYPE_WORD);
        self.check(Check::Nil, &[type_word]);
    }

    /// The owned value that an interface's data word stands for.
    pub fn dynamic_value(&mut self, data: Value, ty: TypeId) -> Operand {
        let lowered = self.unit.lower(ty);
        match self.unit.value_ty(ty) {
            _ if self.unit.program.types.is_pointer_shaped(lowered) => {
                self.around_pointer(data, ty)
            }
            Some(held) => Operand { value: self.emit(Op::Unbox, held, &[data]), ty },
            None => self.own(Operand { value: data, ty }),
        }
    }

    /// Whether `subject.(ty)` would succeed.
    pub(super) fn has_type(&mut self, subject: Operand, ty: TypeId) -> Value {
        if self.types.is_interface(ty) {
            let changed = self.change_interface(subject, ty);
            return self.compare_with_nil(Cmp::Ne, changed);
        }
        let (concrete, interface) = (self.unit.lower(ty), self.unit.lower(subject.ty));
        self.emit(Op::HasType { concrete, interface }, Ty::Bool, &[subject.value])
    }

    /// `subject.(ty)`, where that is known to succeed.
    pub(super) fn narrow(&mut self, subject: Operand, ty: TypeId) -> Operand {
        if self.types.is_interface(ty) {
            return Operand { value: self.change_interface(subject, ty), ty };
        }
        let data = self.extract(subject.value, part::DATA_WORD);
        self.dynamic_value(data, ty)
    }

    /// `v, ok := subject.(ty)`
    pub(super) fn try_assert_type(&mut self, subject: Operand, ty: TypeId) -> (Operand, Value) {
        if self.types.is_interface(ty) {
            let changed = self.narrow(subject, ty);
            return (changed, self.compare_with_nil(Cmp::Ne, changed.value));
        }
        let ok = self.has_type(subject, ty);
        let lowered = self.unit.lower(ty);
        if self.unit.value_ty(ty).is_none() && self.unit.program.types.is_pointer_shaped(lowered) {
            let (data, nil) = (self.extract(subject.value, part::DATA_WORD), self.nil());
            let pointer = self.select(ok, data, nil);
            return (self.around_pointer(pointer, ty), ok);
        }
        let Some(held) = self.unit.value_ty(ty) else {
            let data = self.extract(subject.value, part::DATA_WORD);
            let value = self.or_zero(ok, data, ty);
            return (self.own(Operand { value, ty }), ok);
        };
        let join = self.new_block();
        let (value, zero) = (self.builder.add_param(join, held), self.zero(ty).value);
        self.proceed_if(ok, Edge::new(join, &[zero]));
        let narrowed = self.narrow(subject, ty).value;
        self.jump(join, &[narrowed]);
        self.enter(join);
        (Operand { value, ty }, ok)
    }

    /// `subject.(ty)`
    pub(super) fn assert_type(&mut self, subject: Operand, ty: TypeId) -> Operand {
        let changed = self.types.is_interface(ty).then(|| self.narrow(subject, ty));
        let ok = match changed {
            Some(changed) => self.compare_with_nil(Cmp::Ne, changed.value),
            None => self.has_type(subject, ty),
        };
        let failure = self.new_block();
        self.proceed_if(ok, Edge::new(failure, &[]));
        self.fail_in(failure, |body| {
            let wanted = Op::Descriptor(body.unit.lower(ty));
            let wanted = body.emit(wanted, Ty::Ptr, &[]);
            body.builtin(Builtin::FailAssertion, subject.ty, Ty::Void, &[subject.value, wanted]);
        });
        changed.unwrap_or_else(|| self.narrow(subject, ty))
    }
}
