//! `complex`, `real`, `imag`, `min` and `max`, all of which fold constants.

use super::Checker;
use super::call::Operands;
use super::operand::Operand;
use crate::constant::Constant;
use crate::syntax::ast::{BinaryOp, Expr};
use crate::types::{Basic, Builtin, Class, TypeId};

/// Each complex type after the type of its parts.
const PAIRS: [(Basic, Basic); 3] = [
    (Basic::Float32, Basic::Complex64),
    (Basic::Float64, Basic::Complex128),
    (Basic::UntypedFloat, Basic::UntypedComplex),
];

impl<'a> Checker<'a> {
    pub(super) fn complex(
        &mut self,
        call: &'a Expr,
        args: &mut [Operand<'a>],
    ) -> Option<Operand<'a>> {
        let [real, imaginary] = args else { return None };
        if real.ty.is_untyped() && imaginary.ty.is_untyped() {
            let is_constant = real.value.is_some() && imaginary.value.is_some();
            for part in [&mut *real, &mut *imaginary] {
                match part.value.as_ref().and_then(Constant::to_real) {
                    Some(value) if is_constant => {
                        *part = Operand::constant(
                            part.expr,
                            TypeId::UNTYPED_FLOAT,
                            Constant::float(value),
                        );
                    }
                    _ if is_constant => {}
                    _ => self.convert_untyped(part, TypeId::FLOAT64)?,
                }
            }
        } else {
            self.convert_untyped(real, imaginary.ty)?;
            self.convert_untyped(imaginary, real.ty)?;
        }
        if !self.types.identical(real.ty, imaginary.ty) {
            bail!(
                self,
                real,
                "invalid operation: {} (mismatched types {} and {})",
                call,
                real.ty,
                imaginary.ty
            );
        }
        let Some((_, whole)) =
            PAIRS.into_iter().find(|pair| Some(pair.0) == self.types.basic(real.ty))
        else {
            bail!(
                self,
                real,
                "invalid argument: arguments have type {}, expected floating-point",
                real.ty
            )
        };
        let [real, imaginary] = [real, imaginary].map(|part| part.value.as_ref()?.to_real());
        let value = real.zip(imaginary).map(|(real, imaginary)| Constant::complex(real, imaginary));
        Some(Operand::folded(call, TypeId::of(whole), value))
    }

    /// `real` and `imag`.
    pub(super) fn complex_part(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        arg: &mut Operand<'a>,
    ) -> Option<Operand<'a>> {
        if self.types.is(arg.ty, Class::NUMERIC) {
            let basic = if arg.value.is_some() { Basic::UntypedComplex } else { Basic::Complex128 };
            self.convert_untyped(arg, TypeId::of(basic))?;
        }
        let Some((part, _)) =
            PAIRS.into_iter().find(|pair| Some(pair.1) == self.types.basic(arg.ty))
        else {
            bail!(
                self,
                arg,
                "invalid argument: argument has type {}, expected complex type",
                arg.ty
            )
        };
        let pick =
            |[real, imaginary]: [_; 2]| if builtin == Builtin::Real { real } else { imaginary };
        let value = arg.value.as_ref().and_then(Constant::parts).map(pick).map(Constant::float);
        Some(Operand::folded(call, TypeId::of(part), value))
    }

    /// `min` and `max`.
    pub(super) fn extremum(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        mut args: Operands<'a>,
    ) -> Option<Operand<'a>> {
        let mut ty = args[0].ty;
        for arg in &args {
            if !self.types.all_are(arg.ty, Class::ORDERED) {
                bail!(self, arg, "invalid argument: {} cannot be ordered", arg);
            }
            ty = match (ty.is_untyped(), arg.ty.is_untyped()) {
                (true, true) => super::untyped::wider_kind(ty, arg.ty).unwrap_or(ty),
                (true, false) => arg.ty,
                (false, _) => ty,
            };
        }
        let is_constant = args.iter().all(|arg| arg.value.is_some());
        let ty = if is_constant { ty } else { self.types.default_type(ty) };
        for arg in &mut args {
            if self.types.is(arg.ty, Class::STRING) == self.types.all_are(ty, Class::STRING) {
                self.convert_untyped(arg, ty)?;
            }
            if !self.types.identical(arg.ty, ty) {
                let previous = message!(self, "{} (previous argument)", ty);
                bail!(
                    self,
                    arg,
                    "invalid argument: mismatched types {previous} and {} (type of {})",
                    arg.ty,
                    arg.expr
                );
            }
        }
        let beats = if builtin == Builtin::Min { BinaryOp::Lt } else { BinaryOp::Gt };
        let better = |best, next: Constant| {
            if next.compare(beats, &best) == Some(true) { next } else { best }
        };
        let value = args.into_iter().filter_map(|arg| arg.value).reduce(better);
        Some(Operand::folded(call, ty, value.filter(|_| is_constant)))
    }
}
