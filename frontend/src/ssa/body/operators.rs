//! Spec, "Arithmetic operators".

use ir::{BinOp, Builtin, Check, Op, Routine, Ty, UnOp, Value, Values};

use super::{Body, Operand};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::types::{Basic, Class, TypeId};

/// The right operand of an operator. A constant one has passed its check already.
#[derive(Clone, Copy)]
pub struct RightOperand {
    value: Value,
    needs_check: bool,
}

impl RightOperand {
    pub fn constant(value: Value) -> RightOperand {
        RightOperand { value, needs_check: false }
    }

    pub fn may_panic(self) -> bool {
        self.needs_check
    }
}

impl Body<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Operand) -> Value {
        let (value, ty) = (operand.value, self.ty_of(operand.value));
        match op {
            UnaryOp::Negate if ty.is_composite() => {
                let parts = self.complex_parts(value);
                let parts =
                    parts.map(|part| self.emit(Op::Unary(UnOp::Neg), self.ty_of(part), &[part]));
                self.emit(Op::Pack, ty, &parts)
            }
            UnaryOp::Negate => self.emit(Op::Unary(UnOp::Neg), ty, &[value]),
            UnaryOp::Not | UnaryOp::Complement => self.emit(Op::Unary(UnOp::Not), ty, &[value]),
            UnaryOp::Receive => self.receive(operand).0.value,
            UnaryOp::Plus | UnaryOp::Address | UnaryOp::Tilde => value,
        }
    }

    pub(super) fn right_operand(&mut self, op: BinaryOp, expr: &Expr) -> RightOperand {
        let (constant, ty) = (self.facts.constant(expr.id), self.type_of(expr));
        if let Some(count) = constant.filter(|_| op.is_shift()) {
            return RightOperand::constant(self.constant(count, TypeId::UINT));
        }
        let needs_check = match op {
            BinaryOp::Div | BinaryOp::Rem => {
                self.types.is(ty, Class::INTEGER) && constant.is_none_or(|it| it.is_zero())
            }
            _ => op.is_shift() && self.types.is(ty, Class::SIGNED),
        };
        RightOperand { value: self.expr(expr).value, needs_check }
    }

    /// Any operator on numbers.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: Operand, right: RightOperand) -> Value {
        let (a, mut b) = (left.value, right.value);
        if self.ty_of(a).is_composite() {
            return self.complex_arithmetic(op, a, b);
        }
        if right.needs_check {
            self.check(if op.is_shift() { Check::Shift } else { Check::Divisor }, &[b]);
        }
        let op = match op {
            BinaryOp::Add => BinOp::Add,
            BinaryOp::Sub => BinOp::Sub,
            BinaryOp::Mul => BinOp::Mul,
            BinaryOp::Div => BinOp::Div,
            BinaryOp::Rem => BinOp::Rem,
            BinaryOp::And => BinOp::And,
            BinaryOp::Or => BinOp::Or,
            BinaryOp::Xor => BinOp::Xor,
            BinaryOp::Shl => BinOp::Shl,
            BinaryOp::Shr => BinOp::Shr,
            BinaryOp::AndNot => {
                b = self.emit(Op::Unary(UnOp::Not), self.ty_of(b), &[b]);
                BinOp::And
            }
            _ => unreachable!("{op} is not arithmetic"),
        };
        self.binary(op, a, b)
    }

    /// Joins `first` and all the terms of a sum of strings in one step.
    pub(super) fn concatenate(&mut self, first: Option<Value>, sum: &Expr) -> Value {
        let mut terms: Values = first.into_iter().collect();
        let mut pending = vec![sum];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                _ if self.facts.constant(expr.id).is_some() => terms.push(self.expr(expr).value),
                ExprKind::Paren(inner) => pending.push(inner),
                ExprKind::Binary { left, right, .. } => pending.extend([&**right, &**left]),
                _ => terms.push(self.expr(expr).value),
            }
        }
        self.builtin(Builtin::Concat, TypeId::STRING, Ty::Str, &terms)
    }

    pub(super) fn complex_parts(&mut self, number: Value) -> [Value; 2] {
        [0, 1].map(|part| self.extract(number, part))
    }

    /// Go multiplies and divides every complex number in double precision.
    fn complex_arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ([a, b], [c, d]) = (self.complex_parts(left), self.complex_parts(right));
        let parts = match op {
            BinaryOp::Add => [self.binary(BinOp::Add, a, c), self.binary(BinOp::Add, b, d)],
            BinaryOp::Sub => [self.binary(BinOp::Sub, a, c), self.binary(BinOp::Sub, b, d)],
            _ => {
                let wide = [a, b, c, d].map(|part| self.cast(part, Ty::F64));
                let parts = match op {
                    BinaryOp::Mul => self.complex_product(wide),
                    _ => self.complex_quotient(wide),
                };
                parts.map(|part| self.cast(part, self.ty_of(a)))
            }
        };
        self.emit(Op::Pack, self.ty_of(left), &parts)
    }

    fn complex_product(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
        let [ac, bd, ad, bc] =
            [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.binary(BinOp::Mul, x, y));
        [self.binary(BinOp::Sub, ac, bd), self.binary(BinOp::Add, ad, bc)]
    }

    fn complex_quotient(&mut self, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
        let ty = TypeId::of(Basic::Complex128);
        let result = self.temporary(ty, false);
        self.call_runtime(Routine::ComplexDivide, &[a, b, c, d, result], &[]);
        let quotient = self.load(result, ty).value;
        self.complex_parts(quotient)
    }
}
