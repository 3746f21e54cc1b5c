//! Spec, "Conversions".

use super::Checker;
use super::composite::closing_bracket;
use super::operand::Operand;
use crate::constant::Constant;
use crate::syntax::ast::Expr;
use crate::types::{Basic, Class, Misfit, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn conversion(
        &mut self,
        expr: &'a Expr,
        ty: TypeId,
        args: &'a [Expr],
        spread: bool,
    ) -> Option<Operand<'a>> {
        let types = self.types;
        self.require_usable(expr, ty)?;
        let arg = match args {
            [] => bail!(self, closing_bracket(expr), "missing argument in conversion to {}", ty),
            [arg] if spread => bail!(self, arg, "invalid use of ... in conversion to {}", ty),
            [arg] => arg,
            [.., last] => bail!(self, last, "too many arguments in conversion to {}", ty),
        };
        let mut operand = self.value(arg)?;
        if types.is_interface(ty) && !types.type_set(ty).is_basic() {
            let why = "contains specific type constraints or is comparable";
            bail!(self, expr, "cannot use interface {} in conversion ({why})", ty);
        }
        if let Some(value) = &operand.value
            && types.is(ty, Class::CONSTANT)
        {
            return match self.convert_constant(value, operand.ty, ty) {
                Ok(value) => Some(Operand::constant(expr, ty, value)),
                Err(Misfit::Overflows) if value.is_integer() && types.is(ty, Class::INTEGER) => {
                    bail!(self, operand, "constant {value} overflows {}", ty)
                }
                Err(Misfit::Truncated) => {
                    bail!(self, operand, "cannot convert {} to type {} (truncated)", operand, ty)
                }
                Err(_) => bail!(self, operand, "cannot convert {} to type {}", operand, ty),
            };
        }
        let written = operand.clone();
        let is_valid = match &written.value {
            Some(value) if types.is_param(ty) => {
                let from = types.default_type(operand.ty);
                // A value that every type can hold stays exact until there is an instance.
                if !operand.ty.is_untyped() || self.try_convert_untyped(&mut operand, ty).is_err() {
                    self.settle_as_default(&mut operand)?;
                }
                types.all_terms(ty, |term| match types.is(term, Class::CONSTANT) {
                    true => self.convert_constant(value, written.ty, term).is_ok(),
                    false => self.is_convertible(from, term),
                })
            }
            _ if operand.ty.is_untyped() => {
                match self.try_convert_untyped(&mut operand, ty) {
                    Ok(settled) => settled?,
                    Err(misfit) if misfit != Misfit::WrongKind => {
                        self.report_misfit(&operand, ty, misfit)?
                    }
                    // `string(1 << n)` makes a string of the `1`, which cannot be shifted.
                    Err(_)
                        if operand.value.is_none()
                            && types.is(operand.ty, Class::INTEGER)
                            && types.is(ty, Class::STRING) =>
                    {
                        operand.ty = ty;
                        self.settle(&operand)?;
                    }
                    Err(_) => self.settle_as_default(&mut operand)?,
                }
                !operand.ty.is_untyped() && self.is_convertible(operand.ty, ty)
            }
            _ => self.is_convertible(operand.ty, ty),
        };
        self.note_conversion(&operand, ty);
        if !is_valid {
            let why = if operand.is_nil() {
                String::new()
            } else {
                self.why_unassignable(operand.ty, ty)
            };
            bail!(self, operand, "cannot convert {} to type {}{why}", written, ty);
        }
        self.check_array_conversion(&operand, ty);
        Some(Operand::computed(expr, ty))
    }

    fn convert_constant(
        &self,
        value: &Constant,
        from: TypeId,
        to: TypeId,
    ) -> Result<Constant, Misfit> {
        if self.types.is(from, Class::INTEGER) && self.types.is(to, Class::STRING) {
            let code = value.to_i128().and_then(|code| char::from_u32(code.try_into().ok()?));
            let text = code.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
            return Ok(Constant::string(text.as_bytes()));
        }
        self.types.basic(to).ok_or(Misfit::WrongKind)?.represent(value)
    }

    fn is_convertible(&mut self, from: TypeId, to: TypeId) -> bool {
        let types = self.types;
        let both_are = |class| types.is(from, class) && types.is(to, class);
        if both_are(Class::REAL) || both_are(Class::COMPLEX) || self.is_assignable(from, to) {
            return true;
        }
        if types.is_param(from) || types.is_param(to) {
            return types
                .all_terms(from, |from| types.all_terms(to, |to| self.is_convertible(from, to)));
        }
        let alike = |left, right| {
            let [left, right] = [left, right].map(|ty| types.underlying(ty));
            types.identical(left, right) || types.without_tags(left) == types.without_tags(right)
        };
        let is_text =
            |ty| types.is_slice_of(ty, Basic::Uint8) || types.is_slice_of(ty, Basic::Int32);
        let is_address =
            |ty| types.pointee(ty).is_some() || types.basic(ty) == Some(Basic::Uintptr);
        let is_unsafe = |ty| types.basic(ty) == Some(Basic::UnsafePointer);
        if let (TypeKind::Pointer(left), TypeKind::Pointer(right)) =
            (types.kind(from), types.kind(to))
        {
            return !types.is_param(left) && !types.is_param(right) && alike(left, right);
        }
        if let (TypeKind::Slice(left), TypeKind::Array { element, .. }) =
            (types.shape(from), types.shape_through_array_pointer(to))
        {
            return types.identical(left, element);
        }
        types.is(to, Class::STRING) && (types.is(from, Class::INTEGER) || is_text(from))
            || types.is(from, Class::STRING) && is_text(to)
            || is_unsafe(to) && is_address(from)
            || is_unsafe(from) && is_address(to)
            || alike(from, to)
    }

    fn check_array_conversion(&mut self, operand: &Operand<'a>, to: TypeId) {
        if self.allows(20) || !matches!(self.types.shape(operand.ty), TypeKind::Slice(_)) {
            return;
        }
        let span = operand.expr.span;
        match self.types.shape(to) {
            TypeKind::Array { .. } => {
                self.require_version(span, 20, "conversion of slice to array")
            }
            TypeKind::Pointer(_) => {
                self.require_version(span, 17, "conversion of slice to array pointer")
            }
            _ => {}
        }
    }
}
