//! Spec, "Comparison operators".

use ir::{BinOp, Builtin, Cmp, Edge, Ty, Value};

use super::{Body, Operand};
use crate::syntax::ast::{BinaryOp, Expr};
use crate::types::{Basic, TypeId, TypeKind};

const MOST_COMPARISONS: u64 = 16;

impl Body<'_, '_> {
    pub(super) fn comparison(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let equality = if op == BinaryOp::Eq { Cmp::Eq } else { Cmp::Ne };
        if self.is_nil(left) || self.is_nil(right) {
            let operand = self.expr(if self.is_nil(left) { right } else { left });
            return self.compare_with_nil(equality, operand.value);
        }
        let (a, b) = (self.expr(left), self.expr(right));
        match op {
            BinaryOp::Lt => self.compare(Cmp::Lt, a.value, b.value),
            BinaryOp::Le => self.compare(Cmp::Le, a.value, b.value),
            BinaryOp::Gt => self.compare(Cmp::Lt, b.value, a.value),
            BinaryOp::Ge => self.compare(Cmp::Le, b.value, a.value),
            _ if self.is_simple(a) && self.is_simple(b) => self.compare(equality, a.value, b.value),
            BinaryOp::Eq => self.equal(a, b),
            _ => {
                let is_equal = self.equal(a, b);
                self.not(is_equal)
            }
        }
    }

    /// A slice or interface is nil exactly when its first word is.
    pub(super) fn compare_with_nil(&mut self, cmp: Cmp, value: Value) -> Value {
        let word = if self.ty_of(value).is_composite() { self.extract(value, 0) } else { value };
        let nil = self.nil();
        self.compare(cmp, word, nil)
    }

    fn is_simple(&mut self, operand: Operand) -> bool {
        self.unit.value_ty(operand.ty).is_some_and(|ty| ty.is_scalar() || ty == Ty::Str)
    }

    pub(super) fn equal(&mut self, a: Operand, b: Operand) -> Value {
        match (self.types.is_interface(a.ty), self.types.is_interface(b.ty)) {
            (true, true) => self.interfaces_equal(a, b),
            (true, false) => self.holds(a, b),
            (false, true) => self.holds(b, a),
            (false, false) => match self.unit.value_ty(a.ty) {
                None if self.is_compared_whole(a.ty) => {
                    self.builtin(Builtin::Equal, a.ty, Ty::Bool, &[a.value, b.value])
                }
                None | Some(Ty::Tuple(_)) => self.parts_equal(a, b),
                Some(_) => self.compare(Cmp::Eq, a.value, b.value),
            },
        }
    }

    fn interfaces_equal(&mut self, a: Operand, b: Operand) -> Value {
        let ty = if a.ty == b.ty { a.ty } else { self.any() };
        let operands = [a, b].map(|operand| self.assignable(operand, ty).value);
        self.builtin(Builtin::IfaceEqual, ty, Ty::Bool, &operands)
    }

    /// Whether an interface holds a value equal to `concrete`.
    fn holds(&mut self, interface: Operand, concrete: Operand) -> Value {
        let has_type = self.has_type(interface, concrete.ty);
        self.and_then(has_type, |body| {
            let held = body.narrow(interface, concrete.ty);
            body.equal(held, concrete)
        })
    }

    /// How many comparisons it takes to compare a value part by part, up to a little past the most.
    fn comparisons(&mut self, ty: TypeId) -> u64 {
        let lowered = self.unit.lower(ty);
        let count = match self.shape(ty) {
            _ if self.unit.program.types.is_plain_memory(lowered) => 1,
            TypeKind::Array { len, element } => {
                len.max(1).saturating_mul(self.comparisons(element))
            }
            TypeKind::Struct(fields) => fields.iter().fold(0, |count, field| match count {
                ..=MOST_COMPARISONS => count + self.comparisons(field.ty),
                _ => count,
            }),
            _ => 1,
        };
        count.clamp(1, MOST_COMPARISONS + 1)
    }

    /// Plain memory is quickest as bytes, and the runtime compares what has many parts.
    fn is_compared_whole(&mut self, ty: TypeId) -> bool {
        let lowered = self.unit.lower(ty);
        self.unit.program.types.is_plain_memory(lowered) || self.comparisons(ty) > MOST_COMPARISONS
    }

    /// Parts are compared in order, and not past the first that differs if that could be seen.
    fn parts_equal(&mut self, a: Operand, b: Operand) -> Value {
        let parts: Vec<(u32, TypeId)> = match self.shape(a.ty) {
            TypeKind::Struct(fields) => {
                let named = (0..).zip(fields).filter(|(_, field)| !field.name.name.is_blank());
                named.map(|(index, field)| (index, field.ty)).collect()
            }
            TypeKind::Array { len, element } => {
                (0..len as u32).map(|index| (index, element)).collect()
            }
            TypeKind::Basic(Basic::Complex64) => {
                vec![(0, TypeId::of(Basic::Float32)), (1, TypeId::of(Basic::Float32))]
            }
            _ => vec![(0, TypeId::FLOAT64), (1, TypeId::FLOAT64)],
        };
        let mut so_far = None;
        for (index, ty) in parts {
            let compare = |body: &mut Self| {
                let [a, b] = [a, b].map(|whole| body.part(whole, index, ty));
                body.equal(a, b)
            };
            so_far = Some(match so_far {
                None => compare(self),
                Some(so_far) if self.unit.value_ty(ty).is_some_and(Ty::is_scalar) => {
                    let is_equal = compare(self);
                    self.binary(BinOp::And, so_far, is_equal)
                }
                Some(so_far) => self.and_then(so_far, compare),
            });
        }
        so_far.unwrap_or_else(|| self.bool(true))
    }

    pub(super) fn part(&mut self, whole: Operand, index: u32, ty: TypeId) -> Operand {
        let address = match self.shape(whole.ty) {
            TypeKind::Array { .. } => self.nth_element(ty, whole.value, index.into()),
            _ if self.ty_of(whole.value) == Ty::Ptr => {
                self.field_address(whole.ty, whole.value, index)
            }
            _ => return Operand { value: self.extract(whole.value, index), ty },
        };
        self.load(address, ty)
    }

    /// `first && second`
    fn and_then(&mut self, first: Value, second: impl FnOnce(&mut Self) -> Value) -> Value {
        let join = self.new_block();
        let (result, no) = (self.builder.add_param(join, Ty::Bool), self.bool(false));
        self.proceed_if(first, Edge::new(join, &[no]));
        let second = second(self);
        self.jump(join, &[second]);
        self.enter(join);
        result
    }
}
