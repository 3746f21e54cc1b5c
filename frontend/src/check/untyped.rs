//! How untyped values get their types.
//!
//! In `var x int8 = 1<<n + 2`, the type of `1` is known only once the whole expression has met its
//! destination. So nodes are recorded as untyped at first, and *settled* from the root down.

use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Basic, Class, Misfit, TypeId, TypeKind};

impl<'a> Checker<'a> {
    /// Gives an untyped operand the type `target`, or its default type if that is an interface.
    pub(super) fn convert_untyped(
        &mut self,
        operand: &mut Operand<'a>,
        target: TypeId,
    ) -> Option<()> {
        match self.try_convert_untyped(operand, target) {
            Ok(settled) => settled,
            Err(misfit) => self.report_misfit(operand, target, misfit),
        }
    }

    /// Leaves it to the caller to report that the operand as a whole does not fit.
    pub(super) fn try_convert_untyped(
        &mut self,
        operand: &mut Operand<'a>,
        target: TypeId,
    ) -> Result<Option<()>, Misfit> {
        if !operand.ty.is_untyped() || operand.ty == target {
            return Ok(Some(()));
        }
        let ty = match target.is_untyped() {
            true => wider_kind(operand.ty, target).ok_or(Misfit::WrongKind)?,
            false if !operand.is_nil() && self.types.is_interface(target) => {
                self.types.default_type(operand.ty)
            }
            false => target,
        };
        operand.value = self.fit(operand, ty)?;
        operand.ty = ty;
        Ok(if ty.is_untyped() { Some(()) } else { self.settle(operand) })
    }

    /// Whether `ty` can hold an untyped operand, and with what value if that is constant.
    pub(super) fn fit(
        &self,
        operand: &Operand<'a>,
        ty: TypeId,
    ) -> Result<Option<Constant>, Misfit> {
        let fits = match (self.types.shape(ty), &operand.value) {
            (TypeKind::Basic(Basic::Invalid), _) => true,
            _ if operand.is_nil() => self.types.has_nil(ty),
            (TypeKind::Basic(basic), Some(value)) => return basic.represent(value).map(Some),
            (TypeKind::Basic(basic), None) => basic.is(if operand.ty == TypeId::UNTYPED_BOOL {
                Class::BOOLEAN
            } else {
                Class::NUMERIC
            }),
            (TypeKind::Param(_), _) => {
                self.types.all_terms(ty, |term| self.fit(operand, term).is_ok())
            }
            _ => false,
        };
        if fits { Ok(operand.value.clone()) } else { Err(Misfit::WrongKind) }
    }

    pub(super) fn report_misfit(
        &mut self,
        operand: &Operand<'a>,
        target: TypeId,
        misfit: Misfit,
    ) -> Option<()> {
        let target = if self.types.is_interface(target) && misfit != Misfit::WrongKind {
            self.types.default_type(operand.ty)
        } else {
            target
        };
        match misfit {
            Misfit::Overflows => bail!(self, operand, "{} overflows {}", operand, target),
            Misfit::Truncated => bail!(self, operand, "{} truncated to {}", operand, target),
            Misfit::WrongKind => {
                bail!(self, operand, "cannot convert {} to type {}", operand, target)
            }
        }
    }

    /// Settles an untyped operand where nothing asks for any type.
    pub(super) fn settle_as_default(&mut self, operand: &mut Operand<'a>) -> Option<()> {
        self.convert_untyped(operand, self.types.default_type(operand.ty))
    }

    /// Records the final type of an operand that was untyped, and hands it down to its parts.
    pub(super) fn settle(&mut self, operand: &Operand<'a>) -> Option<()> {
        // The second value of `v, ok := <-c` shares its node with the first.
        if !self.found().ty(operand.expr.id).is_untyped() {
            return Some(());
        }
        if operand.value.is_some() {
            self.record(operand);
            return Some(());
        }
        let mut pending = smallvec::SmallVec::<[&'a Expr; 4]>::from_slice(&[operand.expr]);
        while let Some(expr) = pending.pop() {
            let facts = self.found();
            let (ty, mode) = (facts.ty(expr.id), facts.mode(expr.id));
            if !ty.is_untyped() {
                continue;
            }
            if let Some(value) = facts.constant(expr.id).filter(|_| mode == Mode::Constant) {
                self.convert_untyped(&mut Operand::constant(expr, ty, value.clone()), operand.ty)?;
                continue;
            }
            self.node(expr.id).ty = operand.ty;
            match &expr.kind {
                ExprKind::Paren(inner) | ExprKind::Unary { operand: inner, .. } => {
                    pending.push(inner)
                }
                ExprKind::Binary { op, .. } if op.is_comparison() => {}
                ExprKind::Binary { op, left, .. } if op.is_shift() => {
                    if !self.types.all_are(operand.ty, Class::INTEGER) {
                        let what = message!(self, "shifted operand {} (type {})", left, operand.ty);
                        bail!(self, **left, "invalid operation: {what} must be integer");
                    }
                    pending.push(left);
                }
                ExprKind::Binary { left, right, .. } => pending.extend([&**right, &**left]),
                _ => {}
            }
        }
        Some(())
    }
}

/// Spec, "Constant expressions": of two kinds of number, the later in "integer, rune,
/// floating-point, complex".
pub(super) fn wider_kind(left: TypeId, right: TypeId) -> Option<TypeId> {
    let numbers = TypeId::UNTYPED_INT..=TypeId::of(Basic::UntypedComplex);
    (left == right || numbers.contains(&left) && numbers.contains(&right)).then(|| left.max(right))
}
