//! Unary and binary operators.

use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::{BinaryOp, ChanDirection, Expr, ExprKind, UnaryOp};
use crate::types::{Basic, Class, TypeId, TypeKind};

/// A constant is shifted by at most this much, which is enough for the smallest `float64`.
const MAX_CONSTANT_SHIFT: i128 = 1074;

impl<'a> Checker<'a> {
    pub(super) fn unary(
        &mut self,
        expr: &'a Expr,
        op: UnaryOp,
        inner: &'a Expr,
    ) -> Option<Operand<'a>> {
        if op == UnaryOp::Tilde {
            self.salvage(inner);
            bail!(
                self,
                expr,
                "cannot use ~ outside of interface or type constraint (use ^ for bitwise complement)"
            );
        }
        let operand = self.value(inner)?;
        let class = match op {
            UnaryOp::Address => return self.address(expr, &operand),
            UnaryOp::Receive => {
                self.cx.saw_call = true;
                let element = self.channel_element(&operand, ChanDirection::Receive)?;
                return Some(Operand::new(expr, Mode::CommaOk, element));
            }
            UnaryOp::Plus | UnaryOp::Negate => Class::NUMERIC,
            UnaryOp::Not => Class::BOOLEAN,
            UnaryOp::Complement | UnaryOp::Tilde => Class::INTEGER,
        };
        if !self.types.all_are(operand.ty, class) {
            bail!(self, operand, "invalid operation: operator {op} not defined on {}", operand);
        }
        let Some(value) = &operand.value else { return Some(Operand::computed(expr, operand.ty)) };
        let result = match op {
            UnaryOp::Negate => value.negate(),
            UnaryOp::Not => value.as_bool().map(|value| Constant::Bool(!value)),
            UnaryOp::Complement => {
                let unsigned = self.types.basic(operand.ty).filter(|it| it.is(Class::UNSIGNED));
                value.binary(
                    BinaryOp::Xor,
                    &Constant::Int(unsigned.map_or(-1, |it| *it.range().end())),
                )
            }
            _ => Some(value.clone()),
        };
        self.constant_result(expr, operand.ty, result, "bitwise complement")
    }

    fn address(&mut self, expr: &'a Expr, operand: &Operand<'a>) -> Option<Operand<'a>> {
        let is_literal = matches!(operand.expr.without_parens().kind, ExprKind::Composite { .. });
        if operand.mode != Mode::Variable && !is_literal {
            bail!(self, operand, "invalid operation: cannot take address of {}", operand);
        }
        self.note_address_taken(operand.expr);
        Some(Operand::computed(expr, self.types.pointer(operand.ty)))
    }

    /// The type of the elements of a channel that can be used in this direction.
    pub(super) fn channel_element(
        &mut self,
        channel: &Operand<'a>,
        wanted: ChanDirection,
    ) -> Option<TypeId> {
        let (action, only) = match wanted {
            ChanDirection::Send => ("send to", "receive-only"),
            _ => ("receive from", "send-only"),
        };
        match self.types.common_shape(channel.ty) {
            Some(TypeKind::Chan { direction, element }) => {
                if direction != ChanDirection::Both && direction != wanted {
                    bail!(
                        self,
                        channel,
                        "invalid operation: cannot {action} {only} channel {}",
                        channel
                    );
                }
                Some(element)
            }
            Some(_) => {
                bail!(self, channel, "invalid operation: cannot {action} non-channel {}", channel)
            }
            None => bail!(
                self,
                channel,
                "invalid operation: cannot {action} {}: no common channel type",
                channel
            ),
        }
    }

    /// Works up `a + b + c` in a loop, since such a chain can be very long.
    pub(super) fn binary_chain(&mut self, root: &'a Expr) -> Option<Operand<'a>> {
        let mut links = smallvec::SmallVec::<[_; 4]>::new();
        let mut first = root;
        while let ExprKind::Binary { op, left, right, .. } = &first.kind {
            links.push((first, *op, &**right));
            first = left;
        }
        let mut result = self.value(first);
        for (expr, op, right) in links.into_iter().rev() {
            let right = self.value(right);
            result = result.zip(right).and_then(|(left, right)| self.binary(expr, op, left, right));
            if let Some(operand) = &result {
                self.record(operand);
            }
        }
        result
    }

    /// `expr` is the whole operation or, in `a += b`, its target.
    pub(super) fn binary(
        &mut self,
        expr: &'a Expr,
        op: BinaryOp,
        mut left: Operand<'a>,
        mut right: Operand<'a>,
    ) -> Option<Operand<'a>> {
        if op.is_shift() {
            return self.shift(expr, op, left, right);
        }
        let is_matched = self.match_types(&mut left, &mut right)?;
        let is_matched = is_matched
            && match op.is_comparison() {
                true => self.can_meet(&left, &right),
                false => self.types.identical(left.ty, right.ty),
            };
        if !is_matched {
            let sign = if std::ptr::eq(expr, left.expr) { "=" } else { "" };
            let operation = message!(self, "{} {op}{sign} {}", left.expr, right.expr);
            let at = if op.is_comparison() { &right } else { &left };
            bail!(
                self,
                at,
                "invalid operation: {operation} (mismatched types {} and {})",
                left.ty,
                right.ty
            );
        }
        if op.is_comparison() {
            if let Some((at, why)) = self.why_incomparable(op, &left, &right) {
                bail!(self, at, "invalid operation: {} {op} {} ({why})", left.expr, right.expr);
            }
            self.note_conversion(&left, right.ty);
            self.note_conversion(&right, left.ty);
            return self.comparison(expr, op, left, right);
        }
        if !self.types.all_are(left.ty, operand_class(op)) {
            bail!(self, left, "invalid operation: operator {op} not defined on {}", left);
        }
        if matches!(op, BinaryOp::Div | BinaryOp::Rem)
            && right.value.as_ref().is_some_and(Constant::is_zero)
            && (left.value.is_some() || self.types.all_are(left.ty, Class::INTEGER))
        {
            bail!(self, right, "invalid operation: division by zero");
        }
        let (Some(a), Some(b)) = (&left.value, &right.value) else {
            return Some(Operand::computed(expr, left.ty));
        };
        self.constant_result(expr, left.ty, a.binary(op, b), operation_name(op))
    }

    /// Spec, "Operators": an untyped operand takes the type of the other. False if it is of the
    /// wrong kind altogether.
    pub(super) fn match_types(
        &mut self,
        left: &mut Operand<'a>,
        right: &mut Operand<'a>,
    ) -> Option<bool> {
        if !left.ty.is_untyped() && !right.ty.is_untyped() {
            return Some(true);
        }
        let types = self.types;
        let could_take = |untyped: &Operand<'a>, other: TypeId| match untyped.ty {
            _ if !untyped.ty.is_untyped() || untyped.ty == other => true,
            TypeId::UNTYPED_NIL => types.has_nil(other),
            _ if types.is_interface(other) => true,
            ty => [Class::BOOLEAN, Class::STRING, Class::NUMERIC]
                .into_iter()
                .any(|class| types.is(ty, class) && types.all_are(other, class)),
        };
        if !could_take(left, right.ty) || !could_take(right, left.ty) {
            return Some(false);
        }
        self.convert_untyped(left, right.ty)?;
        self.convert_untyped(right, left.ty)?;
        Some(true)
    }

    /// Spec, "Comparison operators": one operand must be assignable to the type of the other.
    pub(super) fn can_meet(&mut self, left: &Operand<'a>, right: &Operand<'a>) -> bool {
        self.is_assignable(left.ty, right.ty) || self.is_assignable(right.ty, left.ty)
    }

    /// The operand at fault, and what is wrong with it.
    pub(super) fn why_incomparable(
        &self,
        op: BinaryOp,
        left: &Operand<'a>,
        right: &Operand<'a>,
    ) -> Option<(&'a Expr, String)> {
        let types = self.types;
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let is_wrong = |operand: &&Operand<'a>| match is_equality {
            true if left.is_nil() || right.is_nil() => left.is_nil() && right.is_nil(),
            true => !types.is_comparable(operand.ty),
            false => !types.all_are(operand.ty, Class::ORDERED),
        };
        let &Operand { expr, ty, .. } = [left, right].into_iter().find(is_wrong)?;
        let kind = self.kind_name(ty);
        let why = match types.shape(ty) {
            TypeKind::Param(_) if is_equality => "incomparable types in type set".into(),
            TypeKind::Param(_) => message!(self, "type parameter {} cannot use operator {op}", ty),
            TypeKind::Slice(_) | TypeKind::Map { .. } | TypeKind::Func(_) if is_equality => {
                format!("{kind} can only be compared to nil")
            }
            TypeKind::Struct(fields) if is_equality => {
                let field = fields.iter().find(|field| !types.is_comparable(field.ty))?;
                message!(self, "struct containing {} cannot be compared", field.ty)
            }
            TypeKind::Array { .. } if is_equality => message!(self, "{} cannot be compared", ty),
            _ => format!("operator {op} not defined on {kind}"),
        };
        Some((expr, why))
    }

    fn comparison(
        &mut self,
        expr: &'a Expr,
        op: BinaryOp,
        mut left: Operand<'a>,
        mut right: Operand<'a>,
    ) -> Option<Operand<'a>> {
        if let (Some(a), Some(b)) = (&left.value, &right.value) {
            return Some(Operand::folded(expr, TypeId::UNTYPED_BOOL, a.binary(op, b)));
        }
        self.settle_as_default(&mut left)?;
        self.settle_as_default(&mut right)?;
        Some(Operand::computed(expr, TypeId::UNTYPED_BOOL))
    }

    fn shift(
        &mut self,
        expr: &'a Expr,
        op: BinaryOp,
        left: Operand<'a>,
        mut count: Operand<'a>,
    ) -> Option<Operand<'a>> {
        let whole = left.value.as_ref().and_then(Constant::to_integer);
        let is_integer = self.types.all_are(left.ty, Class::INTEGER);
        // In `(1.0 << a) << b`, the type of `1.0` is still open.
        let may_become_integer =
            whole.is_some() || left.value.is_none() && self.types.is(left.ty, Class::NUMERIC);
        if !(is_integer || left.ty.is_untyped() && may_become_integer) {
            bail!(self, left, "invalid operation: shifted operand {} must be integer", left);
        }
        if count.value.as_ref().is_some_and(Constant::is_negative) {
            bail!(self, count, "invalid operation: negative shift count {}", count);
        }
        let written = count.clone();
        if count.ty.is_untyped() {
            self.convert_untyped(&mut count, TypeId::UINT)?;
        } else if !self.types.all_are(count.ty, Class::INTEGER)
            && count.value.as_ref().and_then(Constant::to_i128).is_none()
        {
            bail!(self, count, "invalid operation: shift count {} must be integer", count);
        } else if count.value.is_none()
            && !self.allows(13)
            && !self.types.all_are(count.ty, Class::UNSIGNED)
        {
            self.require_version(count.expr.span, 13, "invalid operation: signed shift count");
        }
        let (Some(whole), Some(places)) = (whole, count.value.as_ref().and_then(Constant::to_i128))
        else {
            return Some(Operand::computed(expr, left.ty));
        };
        if places > MAX_CONSTANT_SHIFT {
            bail!(self, count, "invalid operation: invalid shift count {}", written);
        }
        let ty = if is_integer { left.ty } else { TypeId::UNTYPED_INT };
        self.constant_result(expr, ty, whole.shift(op, places as u32), "shift")
    }

    /// Rounds the result of an operation to its type, and holds it to the limits.
    pub(super) fn constant_result(
        &mut self,
        expr: &'a Expr,
        ty: TypeId,
        value: Option<Constant>,
        operation: &str,
    ) -> Option<Operand<'a>> {
        let Some(value) = value.filter(|value| !value.is_too_large()) else {
            bail!(self, expr, "constant {operation} overflow")
        };
        match self.types.basic(ty).unwrap_or(Basic::Invalid).represent(&value) {
            Ok(value) => Some(Operand::constant(expr, ty, value)),
            Err(misfit) => {
                self.report_misfit(&Operand::constant(expr, ty, value), ty, misfit).and(None)
            }
        }
    }
}

fn operand_class(op: BinaryOp) -> Class {
    match op {
        BinaryOp::Add => Class::NUMERIC | Class::STRING,
        BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div => Class::NUMERIC,
        BinaryOp::LogicalAnd | BinaryOp::LogicalOr => Class::BOOLEAN,
        _ => Class::INTEGER,
    }
}

fn operation_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "addition",
        BinaryOp::Sub => "subtraction",
        BinaryOp::Mul => "multiplication",
        BinaryOp::Div => "division",
        _ => "bitwise operation",
    }
}
