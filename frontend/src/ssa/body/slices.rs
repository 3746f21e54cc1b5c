//! Strings, slices and arrays: their elements, slice expressions, `make`, `append` and `copy`.

use ir::{BinOp, Builtin, Check, Op, Ty, Value, part};

use super::{Body, Operand};
use crate::syntax::ast::Expr;
use crate::types::{TypeId, TypeKind};

/// Go allocates no more bytes than this at once.
pub const LARGEST_ALLOCATION: u64 = 1 << 48;

/// A string, a slice, or the address of an array.
pub struct Sequence {
    pub whole: Value,
    pub element: TypeId,
    pub len: Value,
}

impl Body<'_, '_> {
    pub(super) fn sequence(&mut self, expr: &Expr) -> Sequence {
        let mut operand = self.expr(expr);
        if self.types.pointee(operand.ty).is_some() {
            operand.ty = self.dereference(operand).ty;
        }
        self.sequence_of(operand)
    }

    pub(super) fn sequence_of(&mut self, operand: Operand) -> Sequence {
        let len = match self.shape(operand.ty) {
            TypeKind::Array { len, .. } => self.int(len),
            _ => self.len(operand.value),
        };
        Sequence { whole: operand.value, element: self.element_type(operand.ty), len }
    }

    pub(super) fn first_element(&mut self, sequence: &Sequence) -> Value {
        if self.ty_of(sequence.whole) == Ty::Ptr {
            sequence.whole
        } else {
            self.data(sequence.whole)
        }
    }

    /// An index or size as a whole word. It stays unsigned only if it could be too large for `int`.
    pub(super) fn index_value(&mut self, expr: &Expr) -> Value {
        let value = match self.facts.constant(expr.id) {
            Some(constant) => return self.constant(constant, TypeId::INT),
            None => self.expr(expr).value,
        };
        if self.ty_of(value) == Ty::UINT { value } else { self.cast(value, Ty::INT) }
    }

    /// Checks that `0 <= index <= limit`, and gives the index as an `int`.
    fn checked(&mut self, check: Check, index: Value, limit: Value) -> Value {
        self.check(check, &[index, limit]);
        self.cast(index, Ty::INT)
    }

    /// `base[low:high:max]`
    pub(super) fn slice_expr(&mut self, base: &Expr, bounds: [Option<&Expr>; 3]) -> Value {
        let sequence = self.sequence(base);
        let [low, high, max] = bounds.map(|bound| bound.map(|expr| self.index_value(expr)));
        let kind = self.ty_of(sequence.whole);
        let (capacity, high_check, max_check) = match kind {
            Ty::Slice => (self.extract(sequence.whole, part::CAP), Check::HighCap, Check::MaxCap),
            _ => (sequence.len, Check::HighLen, Check::MaxLen),
        };
        let (high_check, low_check) = match max {
            Some(_) => (Check::HighMax, Check::LowHigh3),
            None => (high_check, Check::LowHigh),
        };
        let mut max = max.map_or(capacity, |max| self.checked(max_check, max, capacity));
        let mut high = high.map_or(sequence.len, |high| self.checked(high_check, high, max));
        let mut data = self.first_element(&sequence);
        if let Some(low) = low {
            let low = self.checked(low_check, low, high);
            high = self.binary(BinOp::Sub, high, low);
            max = if kind == Ty::Str { high } else { self.binary(BinOp::Sub, max, low) };
            let element = self.unit.lower(sequence.element);
            data = self.emit(Op::SliceAddr(element), Ty::Ptr, &[data, low, max]);
        }
        match kind {
            Ty::Str => self.emit(Op::Pack, Ty::Str, &[data, high]),
            _ => self.emit(Op::Pack, Ty::Slice, &[data, high, max]),
        }
    }

    /// The slice of all of an array.
    pub(super) fn whole_slice(&mut self, array: Value, len: u64) -> Value {
        let len = self.int(len);
        self.emit(Op::Pack, Ty::Slice, &[array, len, len])
    }

    pub(super) fn make_slice(
        &mut self,
        element: TypeId,
        len: Value,
        capacity: Option<Value>,
    ) -> Value {
        let most = LARGEST_ALLOCATION.checked_div(self.unit.size(element));
        let most = self.int(most.unwrap_or(i64::MAX as u64));
        let len = self.checked(Check::MakeLen, len, most);
        let capacity = capacity.map_or(len, |capacity| {
            let capacity = self.checked(Check::MakeCap, capacity, most);
            self.check(Check::MakeCap, &[len, capacity]);
            capacity
        });
        let element = self.unit.lower(element);
        let data = self.emit(Op::NewArray(element), Ty::Ptr, &[capacity]);
        self.emit(Op::Pack, Ty::Slice, &[data, len, capacity])
    }

    /// `append(slice, elements...)`, with the elements written out.
    pub(super) fn append(&mut self, slice: Operand, elements: &[Operand]) -> Value {
        if elements.is_empty() {
            return slice.value;
        }
        let element = self.element_type(slice.ty);
        let (len, added) = (self.len(slice.value), self.int(elements.len() as u64));
        let longer = self.builtin(Builtin::Append, element, Ty::Slice, &[slice.value, added]);
        let data = self.data(longer);
        let end = self.element_address(element, data, len);
        self.store_elements(end, elements);
        longer
    }

    pub(super) fn store_elements(&mut self, first: Value, elements: &[Operand]) {
        for (index, &operand) in (0u64..).zip(elements) {
            let address =
                if index == 0 { first } else { self.nth_element(operand.ty, first, index) };
            self.store(address, operand);
        }
    }

    pub(super) fn nth_element(&mut self, element: TypeId, first: Value, index: u64) -> Value {
        let index = self.int(index);
        self.element_address(element, first, index)
    }

    /// `append(slice, more...)`, where `more` is a slice or a string.
    pub(super) fn append_all(&mut self, slice: Operand, more: Value) -> Value {
        let (added, from) = (self.len(more), self.data(more));
        let (longer, end) = self.lengthen(slice, added);
        self.builtin(
            Builtin::CopyElems,
            self.element_type(slice.ty),
            Ty::Void,
            &[end, from, added],
        );
        longer
    }

    /// `append(slice, make([]T, n)...)`. Nothing reads the array that was made, so `dce` removes it.
    pub(super) fn append_zeros(&mut self, slice: Operand, made: Value) -> Value {
        let added = self.len(made);
        let (longer, end) = self.lengthen(slice, added);
        self.builtin(Builtin::ClearElems, self.element_type(slice.ty), Ty::Void, &[end, added]);
        longer
    }

    /// The longer slice, and the address of its new elements.
    fn lengthen(&mut self, slice: Operand, added: Value) -> (Value, Value) {
        let (element, len) = (self.element_type(slice.ty), self.len(slice.value));
        let longer = self.builtin(Builtin::Append, element, Ty::Slice, &[slice.value, added]);
        let (data, lowered) = (self.data(longer), self.unit.lower(element));
        (longer, self.emit(Op::SliceAddr(lowered), Ty::Ptr, &[data, len, added]))
    }

    pub(super) fn copy(&mut self, to: Operand, from: Value) -> Value {
        let (room, available) = (self.len(to.value), self.len(from));
        let count = self.binary(BinOp::Min, room, available);
        let operands = [self.data(to.value), self.data(from), count];
        self.builtin(Builtin::CopyElems, self.element_type(to.ty), Ty::Void, &operands);
        count
    }
}
