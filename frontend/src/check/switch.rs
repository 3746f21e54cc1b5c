//! Spec, "Switch statements".

use ir::Span;
use rustc_hash::FxHashMap;

use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::{BinaryOp, Case, Expr, Ident, Switch, TypeSwitch};
use crate::types::{Class, ObjectKind, TypeId};

impl<'a> Checker<'a> {
    pub(super) fn check_defaults(
        &mut self,
        mut defaults: impl Iterator<Item = Span>,
        keyword: &str,
    ) {
        let Some(first) = defaults.next() else { return };
        for span in defaults {
            self.report_with_note(
                span,
                format!("multiple defaults in {keyword}"),
                first,
                "the first".into(),
            );
        }
    }

    fn check_case_defaults(&mut self, cases: &[Case]) {
        let defaults = cases.iter().filter(|case| case.values.is_empty());
        self.check_defaults(defaults.map(|case| case.span), "switch");
    }

    pub(super) fn switch(&mut self, switch: &'a Switch) {
        self.optional_statement(&switch.init);
        self.check_case_defaults(&switch.cases);
        let tag = switch.tag.as_ref().map(|tag| self.switch_tag(tag));
        let mut seen = FxHashMap::default();
        for case in &switch.cases {
            for value in &case.values {
                match &tag {
                    Some(None) => self.salvage(value),
                    _ => _ = self.case_value(tag.clone().flatten(), value, &mut seen),
                }
            }
            self.in_block(|checker| checker.statements(&case.body));
        }
    }

    fn switch_tag(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        let mut tag = self.value(expr)?;
        let ty = self.give_default_type(&mut tag, &"switch expression")?;
        if !self.types.is_comparable(ty) && !self.types.has_nil(ty) {
            bail!(self, expr, "cannot switch on {}", tag);
        }
        Some(tag)
    }

    fn case_value(
        &mut self,
        tag: Option<Operand<'a>>,
        expr: &'a Expr,
        seen: &mut FxHashMap<(TypeId, Constant), Span>,
    ) -> Option<()> {
        let mut value = self.value(expr)?;
        let place = |checker: &Self| match &tag {
            Some(tag) => message!(checker, "invalid case {} in switch on {}", expr, tag.expr),
            None => message!(checker, "invalid case {} in switch", expr),
        };
        let mut other = tag.clone().unwrap_or(Operand::computed(expr, TypeId::BOOL));
        if !(self.match_types(&mut value, &mut other)? && self.can_meet(&value, &other)) {
            bail!(self, expr, "{} (mismatched types {} and {})", place(self), value.ty, other.ty);
        }
        if let Some((_, why)) = self.why_incomparable(BinaryOp::Eq, &value, &other) {
            bail!(self, expr, "{} ({why})", place(self));
        }
        if !self.cx.site.is_trusted
            && self.types.is(value.ty, Class::ORDERED)
            && let Some(first) =
                seen.insert((self.types.canonical(value.ty), value.value.clone()?), expr.span)
        {
            let message = message!(self, "duplicate case {} in expression switch", value);
            self.report_with_note(expr.span, message, first, "previous case".into());
        }
        Some(())
    }

    pub(super) fn type_switch(&mut self, switch: &'a TypeSwitch) {
        self.optional_statement(&switch.init);
        self.check_case_defaults(&switch.cases);
        let subject = self.type_switch_subject(&switch.subject);
        let mut binding = switch.binding;
        if let Some(blank) = binding.take_if(|name| name.name.is_blank()) {
            report!(self, blank, "no new variable on left side of :=");
        }
        let (mut seen, mut variables) = (FxHashMap::default(), Vec::new());
        for case in &switch.cases {
            let listed: Vec<_> = case
                .values
                .iter()
                .map(|it| self.case_type(subject.as_ref(), it, &mut seen))
                .collect();
            let ty = match listed[..] {
                [only] if only != Some(TypeId::UNTYPED_NIL) => only,
                _ => subject.as_ref().map(|subject| subject.ty),
            };
            self.in_block(|checker| {
                if let Some(name) = binding {
                    let id = checker
                        .new_local(Ident { id: case.id, ..name }, ty.unwrap_or(TypeId::INVALID));
                    checker.bring_into_scope(name, id);
                    variables.push(id);
                }
                checker.statements(&case.body);
            });
        }
        if let Some(name) =
            binding.filter(|_| subject.is_some() && !variables.iter().any(|&id| self.is_used(id)))
        {
            report!(self, name, "declared and not used: {}", name);
        }
    }

    fn type_switch_subject(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        let subject = self.value(expr)?;
        if self.types.is_param(subject.ty) {
            bail!(self, expr, "cannot use type switch on type parameter value {}", subject);
        }
        if !self.types.is_interface(subject.ty) {
            bail!(self, expr, "{} is not an interface", subject);
        }
        Some(subject)
    }

    /// The case `nil` has the type of untyped `nil`.
    fn case_type(
        &mut self,
        subject: Option<&Operand<'a>>,
        expr: &'a Expr,
        seen: &mut FxHashMap<TypeId, Span>,
    ) -> Option<TypeId> {
        let named = expr.without_parens().as_ident().and_then(|name| self.find_name(name.name));
        let ty = match named.map(|id| &self.object(id).kind) {
            Some(ObjectKind::Nil) => self.operand(expr).filter(|it| it.mode == Mode::Nil)?.ty,
            _ => Some(self.variable_type(expr)).filter(|&ty| ty != TypeId::INVALID)?,
        };
        if self.cx.site.is_trusted {
            return Some(ty);
        }
        if let Some(first) = seen.insert(self.types.canonical(ty), expr.span) {
            let message = message!(self, "duplicate case {} in type switch", expr);
            self.report_with_note(expr.span, message, first, "previous case".into());
        } else if let Some(subject) = subject.filter(|_| !ty.is_untyped())
            && let Err(why) = self.could_hold(subject.ty, ty)
        {
            report!(
                self,
                expr,
                "impossible type switch case: {}\n\t{} cannot have dynamic type {} {why}",
                expr,
                subject,
                ty
            );
        }
        Some(ty)
    }
}
