//! Spec, "For statements with range clause".

use super::Checker;
use super::operand::Operand;
use crate::syntax::ast::{ChanDirection, Range, Stmt};
use crate::types::{Class, Local, Signature, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn range(&mut self, stmt: &'a Stmt, range: &'a Range) {
        let subject = self.value(&range.subject);
        let shape = subject.as_ref().and_then(|subject| self.types.common_shape(subject.ty));
        let rest = |checker: &mut Self| {
            checker.iteration_variables(range, subject);
            checker.block(&range.body);
        };
        self.out_of_order(stmt.span, |checker| match shape {
            Some(TypeKind::Func(_)) => checker.in_closure(stmt.id, rest),
            _ => checker.in_block(rest),
        });
    }

    fn iteration_variables(&mut self, range: &'a Range, subject: Option<Operand<'a>>) {
        let mut values =
            subject.and_then(|subject| self.iteration_values(range, subject)).into_iter().flatten();
        for target in &range.targets {
            let value = values.next();
            match target.as_ident() {
                _ if !range.defines => _ = self.assign_to_target(target, value),
                Some(name) => {
                    let ty = value
                        .and_then(|mut value| self.give_default_type(&mut value, &"range clause"));
                    let id = self.declare_variable(name, ty);
                    // Before Go 1.22, all iterations share one variable.
                    if !self.allows(22) {
                        self.update_local(id, Local::unsettle);
                    }
                }
                None => {
                    self.salvage(target);
                    report!(self, target, "non-name {} on left side of :=", target);
                }
            }
        }
        let is_blank = |target: &crate::syntax::ast::Expr| {
            target.as_ident().is_some_and(|it| it.name.is_blank())
        };
        if range.defines && range.targets.iter().all(is_blank) {
            report!(self, range.targets[0], "no new variables on left side of :=");
        }
    }

    fn iteration_values(
        &mut self,
        range: &'a Range,
        mut subject: Operand<'a>,
    ) -> Option<Vec<Operand<'a>>> {
        let types = match self.iteration_types(&subject) {
            Ok(types) => types,
            Err(why) => bail!(self, subject, "cannot range over {}{why}", subject),
        };
        if let Some(extra) = range.targets.get(types.len()) {
            match types.len() {
                0 => bail!(self, extra, "range over {} permits no iteration variables", subject),
                1 => {
                    bail!(self, extra, "range over {} permits only one iteration variable", subject)
                }
                _ => bail!(self, extra, "range clause permits at most two iteration variables"),
            }
        }
        if let ([ty], [target]) = (&types[..], &range.targets[..])
            && ty.is_untyped()
            && !range.defines
        {
            // An untyped count takes the type of the variable that it is assigned to.
            self.assign_to_target(target, Some(subject.clone()))?;
            subject.ty = self.found().ty(subject.expr.id);
            if !self.types.all_are(subject.ty, Class::INTEGER)
                || self.types.is_interface(self.found().ty(target.id))
            {
                bail!(
                    self,
                    target,
                    "cannot use iteration variable of type {}",
                    self.found().ty(target.id)
                );
            }
            return Some(vec![Operand::computed(target, subject.ty)]);
        }
        self.give_default_type(&mut subject, &"range clause")?;
        let value = |(target, ty)| Operand::computed(target, self.types.default_type(ty));
        Some(range.targets.iter().zip(types).map(value).collect())
    }

    /// The error is the end of a message.
    fn iteration_types(&mut self, subject: &Operand<'a>) -> Result<Vec<TypeId>, &'static str> {
        let (types, span) = (self.types, subject.expr.span);
        let common = types.common_underlying(subject.ty).ok_or(": no common underlying type")?;
        Ok(match types.shape_through_array_pointer(common) {
            TypeKind::Basic(basic) if basic.is(Class::STRING) => {
                vec![TypeId::INT, types.predeclared.rune]
            }
            TypeKind::Basic(basic) if basic.is(Class::INTEGER) => {
                self.require_version(span, 22, "range over an integer");
                vec![subject.ty]
            }
            TypeKind::Array { element, .. } | TypeKind::Slice(element) => {
                vec![TypeId::INT, element]
            }
            TypeKind::Map { key, value } => vec![key, value],
            TypeKind::Chan { direction: ChanDirection::Send, .. } => {
                return Err(": receive from send-only channel");
            }
            TypeKind::Chan { element, .. } => vec![element],
            TypeKind::Func(iterator) => {
                self.require_version(span, 23, "range over a function");
                self.yielded(iterator).ok_or(": func must be func(yield func(...) bool)")?.to_vec()
            }
            _ => return Err(""),
        })
    }

    fn yielded(&self, iterator: Signature<'a>) -> Option<&'a [TypeId]> {
        let (&[callback], []) = (iterator.params, iterator.results) else { return None };
        let TypeKind::Func(callback) = self.types.common_shape(callback)? else { return None };
        let gives_bool =
            matches!(callback.results, &[only] if self.types.identical(only, TypeId::BOOL));
        (gives_bool && callback.params.len() <= 2).then_some(callback.params)
    }
}
