//! Assignments, short variable declarations and `return`.

use ir::Span;
use smallvec::SmallVec;

use super::operand::Operand;
use super::report::{Show, counted};
use super::{Checker, Mode};
use crate::syntax::ast::{Expr, ExprKind, Ident};
use crate::types::{Misfit, ObjectKind, TypeId};

/// One for each target. Each that is absent has had its error.
pub(super) type Values<'a> = SmallVec<[Option<Operand<'a>>; 2]>;

impl<'a> Checker<'a> {
    pub(super) fn assign_expr(
        &mut self,
        expr: &'a Expr,
        ty: TypeId,
        context: &dyn Show,
    ) -> Option<Operand<'a>> {
        let mut operand = self.assigned_value(expr)?;
        self.assign_to(&mut operand, ty, context)?;
        Some(operand)
    }

    /// Checks that an operand is assignable to `ty`, and settles it if it is untyped or generic.
    pub(super) fn assign_to(
        &mut self,
        operand: &mut Operand<'a>,
        ty: TypeId,
        context: &dyn Show,
    ) -> Option<()> {
        if operand.ty == ty && operand.generic.is_none() {
            return Some(());
        }
        self.require_usable(operand.expr, ty)?;
        if operand.generic.is_some() {
            match self.types.signature(ty) {
                Some(_) => self.infer_from_target(operand, Some(ty))?,
                None => *operand = self.not_generic(operand.clone())?,
            }
        }
        match self.try_convert_untyped(operand, ty) {
            Ok(settled) => settled?,
            Err(misfit) => {
                let is_boxed = self.types.is_interface(ty);
                let ty = if is_boxed { self.types.default_type(operand.ty) } else { ty };
                let why = match misfit {
                    Misfit::Overflows => " (overflows)",
                    Misfit::Truncated => " (truncated)",
                    Misfit::WrongKind => "",
                };
                bail!(self, operand, "cannot use {} as {} value in {}{why}", operand, ty, context)
            }
        }
        if !self.is_assignable(operand.ty, ty) {
            let why = self.why_unassignable(operand.ty, ty);
            bail!(self, operand, "cannot use {} as {} value in {}{why}", operand, ty, context);
        }
        self.note_conversion(operand, ty);
        Some(())
    }

    /// Records whether giving the operand this type puts it into an interface.
    pub(super) fn note_conversion(&mut self, operand: &Operand<'a>, ty: TypeId) {
        if self.types.is_interface(ty) && !self.types.is_interface(operand.ty) {
            self.node(operand.expr.without_parens().id).is_boxed = true;
        }
    }

    /// The type of a variable that is declared by this value alone.
    pub(super) fn give_default_type(
        &mut self,
        operand: &mut Operand<'a>,
        context: &dyn Show,
    ) -> Option<TypeId> {
        if operand.generic.is_some() {
            *operand = self.not_generic(operand.clone())?;
        }
        if operand.ty == TypeId::UNTYPED_NIL {
            bail!(self, operand, "use of untyped nil in {}", context);
        }
        self.assign_to(operand, self.types.default_type(operand.ty), context)?;
        Some(operand.ty)
    }

    /// The values that `exprs` give to `count` targets, the first of which is `at`.
    pub(super) fn values_for(&mut self, count: usize, exprs: &'a [Expr], at: Span) -> Values<'a> {
        if exprs.len() == count {
            return exprs.iter().map(|expr| self.assigned_value(expr)).collect();
        }
        match self.spread_values(count, exprs, at) {
            Some(operands) => operands.into_iter().map(Some).collect(),
            None => smallvec::smallvec![None; count],
        }
    }

    fn spread_values(
        &mut self,
        count: usize,
        exprs: &'a [Expr],
        at: Span,
    ) -> Option<super::call::Operands<'a>> {
        let mut operands = self.arguments(exprs)?;
        if let ([only], 2) = (&operands[..], count)
            && matches!(only.mode, Mode::MapIndex | Mode::CommaOk)
        {
            operands.push(Operand::computed(only.expr, TypeId::UNTYPED_BOOL));
        }
        if operands.len() == count {
            return Some(operands);
        }
        let (variables, values) = (counted(count, "variable"), counted(operands.len(), "value"));
        match exprs {
            [only] if let ExprKind::Call { callee, .. } = &only.without_parens().kind => {
                bail!(self, at, "assignment mismatch: {variables} but {} returns {values}", callee)
            }
            _ => bail!(self, at, "assignment mismatch: {variables} but {values}"),
        }
    }

    pub(super) fn assignment(&mut self, targets: &'a [Expr], values: &'a [Expr]) {
        let values = match (targets.len(), values) {
            (1, [only]) => self.lone_value(targets[0].span, only),
            (count, _) => self.values_for(count, values, targets[0].span),
        };
        for (target, value) in targets.iter().zip(values) {
            self.assign_to_target(target, value);
        }
    }

    /// Like [`Checker::values_for`] one target, but `x = f()` with two results is a mismatch.
    fn lone_value(&mut self, at: Span, expr: &'a Expr) -> Values<'a> {
        let value =
            self.spread_values(1, std::slice::from_ref(expr), at).and_then(|mut all| all.pop());
        smallvec::smallvec![value]
    }

    pub(super) fn assign_to_target(
        &mut self,
        target: &'a Expr,
        value: Option<Operand<'a>>,
    ) -> Option<()> {
        let name = target.without_parens().as_ident();
        if name.is_some_and(|name| name.name.is_blank()) {
            return self.give_default_type(&mut value?, &"assignment to _ identifier").map(drop);
        }
        // Spec, "Variable declarations": assigning to a variable is no use of it.
        let unused =
            name.and_then(|name| self.cx.scopes.find(name.name)).filter(|&id| !self.is_used(id));
        let operand = self.value(target)?;
        self.require_assignable(&operand)?;
        self.assign_to(&mut value?, operand.ty, &"assignment")?;
        unused.into_iter().for_each(|id| self.update_local(id, |local| local.used = false));
        Some(())
    }

    pub(super) fn require_assignable(&mut self, target: &Operand<'a>) -> Option<()> {
        if let Mode::Variable | Mode::MapIndex = target.mode {
            self.note_assigned(target.expr);
            return Some(());
        }
        if let ExprKind::Selector { base, .. } = &target.expr.kind
            && self.found().mode(base.id) == Mode::MapIndex
        {
            bail!(self, target, "cannot assign to struct field {} in map", target.expr);
        }
        bail!(
            self,
            target,
            "cannot assign to {} (neither addressable nor a map index expression)",
            target.expr
        )
    }

    /// Spec, "Short variable declarations".
    pub(super) fn definition(&mut self, targets: &'a [Expr], op_span: Span, values: &'a [Expr]) {
        let values = match (targets.len(), values) {
            (1, [only]) => self.lone_value(targets[0].span, only),
            (count, _) => self.values_for(count, values, targets[0].span),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut is_pointless = true;
        for (target, value) in targets.iter().zip(values) {
            match target.as_ident() {
                None => {
                    self.salvage(target);
                    report!(self, target, "non-name {} on left side of :=", target);
                }
                Some(name)
                    if targets.len() > 1 && !name.name.is_blank() && !seen.insert(name.name) =>
                {
                    report!(self, name, "{} repeated on left side of :=", name);
                }
                Some(name) if self.cx.scopes.find_in_block(name.name).is_some() => {
                    self.redeclare(target, name, value);
                    continue;
                }
                Some(name) => {
                    let ty = value
                        .and_then(|mut value| self.give_default_type(&mut value, &"assignment"));
                    self.declare_variable(name, ty);
                    if name.name.is_blank() {
                        continue;
                    }
                }
            }
            is_pointless = false;
        }
        if is_pointless {
            report!(self, op_span, "no new variables on left side of :=");
        }
    }

    fn redeclare(&mut self, target: &'a Expr, name: Ident, value: Option<Operand<'a>>) {
        match self.cx.scopes.find(name.name).map(|id| &self.object(id).kind) {
            Some(ObjectKind::Local(_)) => _ = self.assign_to_target(target, value),
            _ => report!(self, name, "cannot assign to {}", name),
        }
    }

    pub(super) fn return_statement(&mut self, span: Span, values: &'a [Expr]) -> Option<()> {
        let results = self.cx.function.results;
        if values.is_empty() && self.cx.function.named_results.len() == results.len() {
            return self.check_results_in_scope(span);
        }
        let mut operands = self.arguments(values)?;
        if operands.len() != results.len() {
            let (at, fault) = match operands.get(results.len()) {
                Some(extra) => (extra.expr.span, "too many"),
                None => (operands.last().map_or(span, |last| last.expr.span), "not enough"),
            };
            let have = self.summary(operands.iter().map(|operand| operand.ty), false);
            let want = self.summary(results.iter().copied(), false);
            bail!(self, at, "{fault} return values\n\thave {have}\n\twant {want}");
        }
        for (operand, &ty) in operands.iter_mut().zip(results) {
            self.assign_to(operand, ty, &"return statement");
        }
        Some(())
    }

    /// Spec, "Return statements": a bare `return` is refused where a result's name is shadowed.
    fn check_results_in_scope(&mut self, span: Span) -> Option<()> {
        let shadowed = self.cx.function.named_results.iter().find_map(|&id| {
            let name = self.object(id).name;
            self.cx.scopes.find(name).filter(|&inner| inner != id)
        });
        let inner = self.object(shadowed?);
        let (name, other) = (inner.name, inner.span);
        let message = format!("result parameter {name} not in scope at return");
        self.report_with_note(span, message, other, format!("inner declaration of {name}"));
        None
    }
}
