//! Expressions.

use ir::{Op, Ty, Value};

use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::constant::Constant;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::types::{Basic, Class, TypeId};

/// The offset that a traceback shows for an expression: that of its operator.
pub fn point(expr: &Expr) -> u32 {
    match &expr.kind {
        ExprKind::Binary { op_span, .. } => op_span.lo,
        ExprKind::Selector { member, .. } => member.span.lo,
        ExprKind::Call { callee: base, .. }
        | ExprKind::Index { base, .. }
        | ExprKind::Slice { base, .. }
        | ExprKind::TypeAssert { base, .. } => base.span.hi,
        _ => expr.span.lo,
    }
}

/// The bits of a number or boolean in a variable of this type. A complex number has two parts.
pub fn constant_bits(constant: &Constant, basic: Basic) -> [u64; 2] {
    if let Some(truth) = constant.as_bool() {
        return [truth.into(), 0];
    }
    if !basic.is(Class::FLOAT | Class::COMPLEX) {
        // Only the count of a shift can be too large, and then any large count will do.
        return [constant.to_i128().map_or(u64::MAX, |whole| whole.min(u64::MAX.into()) as u64), 0];
    }
    constant.parts().expect("it is a number").map(|part| match basic {
        Basic::Float32 | Basic::Complex64 => part.to_f32().to_bits().into(),
        _ => part.to_f64().to_bits(),
    })
}

impl Body<'_, '_> {
    /// Evaluates an expression with one value, after [`Body::evaluate_early`] has seen it.
    pub(super) fn expr(&mut self, expr: &Expr) -> Operand {
        if let Some(operands) = self.take_early(expr) {
            return operands[0];
        }
        let outer = self.builder.pos;
        let operand = match self.place_by_form(expr) {
            Some(place) => {
                if !matches!(place.location, super::place::Location::Value(_)) {
                    self.at(expr.span, point(expr));
                }
                self.read(place)
            }
            None => {
                self.at(expr.span, point(expr));
                let ty = self.type_of(expr);
                Operand { value: self.compute(expr, ty), ty }
            }
        };
        self.builder.pos = outer;
        operand
    }

    pub(super) fn take_early(&mut self, expr: &Expr) -> Option<Operands> {
        if self.early.is_empty() { None } else { self.early.remove(&expr.id) }
    }

    /// The value that assigning the expression to a variable of this type would store.
    pub(super) fn expr_as(&mut self, expr: &Expr, ty: TypeId) -> Operand {
        self.converted(expr, ty, Self::expr)
    }

    pub(super) fn owned(&mut self, expr: &Expr) -> Operand {
        let inner = expr.without_parens();
        let is_owned = self.early.contains_key(&inner.id) || self.makes_a_copy(inner);
        let operand = self.expr(expr);
        if is_owned { operand } else { self.own(operand) }
    }

    pub(super) fn owned_as(&mut self, expr: &Expr, ty: TypeId) -> Operand {
        // An interface holds a copy anyway.
        self.converted(expr, ty, if self.types.is_interface(ty) { Self::expr } else { Self::owned })
    }

    fn converted(
        &mut self,
        expr: &Expr,
        ty: TypeId,
        get: fn(&mut Self, &Expr) -> Operand,
    ) -> Operand {
        let operand = if self.is_nil(expr) { None } else { Some(get(self, expr)) };
        if let Some(operand) = operand.filter(|operand| operand.ty == ty) {
            return operand;
        }
        let outer = self.builder.pos;
        self.at(expr.span, point(expr));
        let converted = match operand {
            Some(operand) => self.assignable(operand, ty),
            None => self.zero(ty),
        };
        self.builder.pos = outer;
        converted
    }

    fn makes_a_copy(&self, expr: &Expr) -> bool {
        matches!(
            expr.kind,
            ExprKind::Composite { .. } | ExprKind::Call { .. } | ExprKind::Unary { .. }
        )
    }

    fn compute(&mut self, expr: &Expr, ty: TypeId) -> Value {
        if let Some(constant) = self.facts.constant(expr.id) {
            return self.constant(constant, ty);
        }
        match &expr.kind {
            _ if self.is_nil(expr) => self.zero(ty).value,
            ExprKind::Name(_) | ExprKind::Selector { .. } | ExprKind::Index { .. } => {
                self.function_value(expr)
            }
            ExprKind::Composite { elements, .. } => self.composite(expr, elements),
            ExprKind::FuncLit(literal) => self.function_literal(expr, literal),
            ExprKind::Slice { base, low, high, max } => {
                self.slice_expr(base, [low, high, max].map(Option::as_deref))
            }
            ExprKind::TypeAssert { base, .. } => {
                let subject = self.expr(base);
                self.assert_type(subject, ty).value
            }
            ExprKind::Call { .. } => self.call_expr(expr)[0].value,
            ExprKind::Unary { op: UnaryOp::Address, operand } => self.address_of(operand),
            ExprKind::Unary { op, operand } => {
                let operand = self.expr(operand);
                self.unary(*op, operand)
            }
            ExprKind::Binary { op, left, right, .. } => match op {
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr => self.short_circuit(*op, left, right),
                _ if op.is_comparison() => self.comparison(*op, left, right),
                BinaryOp::Add if self.types.is(ty, Class::STRING) => self.concatenate(None, expr),
                _ => {
                    let left = self.expr(left);
                    let right = self.right_operand(*op, right);
                    self.arithmetic(*op, left, right)
                }
            },
            kind => unreachable!("{kind:?} is not a value"),
        }
    }

    pub(super) fn constant(&mut self, constant: &Constant, ty: TypeId) -> Value {
        if let Some(bytes) = constant.as_bytes() {
            return self.string(bytes);
        }
        let basic = self.types.basic(ty).expect("a constant has a basic type");
        let [first, second] = constant_bits(constant, basic);
        match self.unit.operand_ty(ty) {
            ty @ Ty::Int(_) => self.integer(ty, first.into()),
            ty @ Ty::Tuple(_) => {
                let part = if basic == Basic::Complex64 { Ty::F32 } else { Ty::F64 };
                let parts = [first, second].map(|bits| self.emit(Op::Const(bits), part, &[]));
                self.emit(Op::Pack, ty, &parts)
            }
            ty => self.emit(Op::Const(first), ty, &[]),
        }
    }

    fn address_of(&mut self, operand: &Expr) -> Value {
        let inner = operand.without_parens();
        if let ExprKind::Composite { .. } = inner.kind {
            return self.new_literal(inner, self.type_of(inner));
        }
        let place = self.place(operand);
        self.address(place)
    }

    /// The values of a call with any number of results.
    pub(super) fn all_values(&mut self, call: &Expr) -> Operands {
        let call = call.without_parens();
        self.evaluate_early(call);
        self.take_early(call).unwrap_or_default()
    }

    /// The owned values of a call, or of an expression that can also say whether it
    /// succeeded.
    pub(super) fn several_values(&mut self, expr: &Expr) -> Operands {
        let expr = expr.without_parens();
        if let ExprKind::Call { .. } = expr.kind {
            return self.all_values(expr);
        }
        self.evaluate_parts_early(expr);
        let outer = self.builder.pos;
        self.at(expr.span, point(expr));
        let (operand, ok) = match &expr.kind {
            ExprKind::TypeAssert { base, ty } => {
                let subject = self.expr(base);
                self.try_assert_type(subject, self.type_of(ty))
            }
            ExprKind::Unary { operand, .. } => {
                let channel = self.expr(operand);
                self.receive(channel)
            }
            ExprKind::Index { base, indices } => {
                let map = self.expr(base);
                let (key, value) = self.entry_types(map.ty);
                let key = self.expr_as(&indices[0], key).value;
                let (address, is_present) = self.look_up(map, key);
                let value = self.load(address, value);
                (self.own(value), is_present)
            }
            kind => unreachable!("{kind:?} has one value"),
        };
        self.builder.pos = outer;
        Operands::from_slice(&[operand, Operand { value: ok, ty: TypeId::BOOL }])
    }

    /// A declared function, a method expression or a method value.
    fn function_value(&mut self, expr: &Expr) -> Value {
        if let Some(wrapper) = self.static_function(expr) {
            return self.close_over(wrapper, &[], false);
        }
        let ExprKind::Selector { base, .. } = &expr.kind else { unreachable!("it is a method") };
        let selection = self.facts.selection(expr.id).expect("it is a method");
        let name = selection.method_name().expect("it is a method");
        let receiver = if self.is_of_type_parameter(base) {
            self.owned(base)
        } else {
            let base = self.place(base);
            self.method(base, name).1
        };
        if self.types.is_interface(receiver.ty) {
            self.check_interface(receiver.value);
        }
        self.bind_method(receiver, crate::types::Method { name, signature: self.type_of(expr) })
    }

    /// Such a receiver is kept as an interface would keep it: pointers are followed at the call.
    pub(super) fn is_of_type_parameter(&self, receiver: &Expr) -> bool {
        self.facts.mode(receiver.id) != Mode::Type
            && self.types.is_param(self.facts.ty(receiver.id))
    }
}
