//! Expressions: the entry points, and the kinds that need no file of their own.

use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::{Expr, ExprKind, Literal};
use crate::syntax::{MAX_CHAIN, MAX_NESTING};
use crate::types::{Basic, ObjectKind, TypeId, TypeKind};

/// Bounds the stack. The parser bounds one declaration, but each may wait for the next.
const MAX_DEPTH: u32 = MAX_CHAIN + MAX_NESTING;

impl<'a> Checker<'a> {
    /// Exactly one value.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        let operand = self.assigned_value(expr)?;
        self.not_generic(operand)
    }

    /// Exactly one value, or a generic function whose type arguments its destination will give.
    pub(super) fn assigned_value(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        let operand = self.operand(expr)?;
        self.require_single_value(&operand)?;
        Some(operand)
    }

    pub(super) fn value_or_type(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        let operand = self.operand(expr)?;
        if operand.mode != Mode::Type {
            self.require_single_value(&operand)?;
        }
        self.not_generic(operand)
    }

    pub(super) fn require_single_value(&mut self, operand: &Operand<'a>) -> Option<()> {
        match operand.mode {
            Mode::NoValue => bail!(self, operand, "{} used as value", operand),
            Mode::Builtin(_) => bail!(self, operand, "{} must be called", operand),
            Mode::Type => bail!(self, operand, "{} is not an expression", operand),
            Mode::Value if matches!(self.types.kind(operand.ty), TypeKind::Tuple(_)) => {
                bail!(self, operand, "multiple-value {} in single-value context", operand)
            }
            _ => Some(()),
        }
    }

    /// Anything that an expression can be.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        self.node(expr.id).visited = true;
        if self.depth > MAX_DEPTH {
            self.report_too_deep(expr);
            return None;
        }
        self.depth += 1;
        let operand = self.evaluate(expr);
        self.depth -= 1;
        self.conclude(expr, operand)
    }

    #[cold]
    fn report_too_deep(&mut self, expr: &Expr) {
        report!(self, expr, "declarations that depend on one another are nested too deeply");
    }

    pub(super) fn conclude(
        &mut self,
        expr: &'a Expr,
        operand: Option<Operand<'a>>,
    ) -> Option<Operand<'a>> {
        let Some(mut operand) = operand else {
            self.salvage_parts(expr);
            debug_assert!(self.has_failed, "an expression failed without an error");
            return None;
        };
        operand.expr = expr;
        match operand.mode {
            Mode::Builtin(_) => {}
            Mode::Type if operand.ty != TypeId::INVALID => {}
            _ => self.require_usable(expr, operand.ty)?,
        }
        self.record(&operand);
        Some(operand)
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Option<Operand<'a>> {
        match &expr.kind {
            ExprKind::Bad => bail!(self, expr, "invalid syntax"),
            ExprKind::Name(name) => self.name(expr, *name),
            ExprKind::Literal(literal) => self.literal(expr, literal),
            ExprKind::Composite { .. } => self.composite(expr, None),
            ExprKind::FuncLit(literal) => {
                Some(Operand::computed(expr, self.function_literal(expr, literal)))
            }
            ExprKind::Paren(inner) => self.operand(inner).and_then(|it| self.not_generic(it)),
            ExprKind::Selector { base, member } => self.selector(expr, base, *member),
            ExprKind::Index { base, indices } => self.index(expr, base, indices),
            ExprKind::Slice { base, low, high, max } => {
                self.slice(expr, base, [low, high, max].map(Option::as_deref))
            }
            ExprKind::TypeAssert { base, ty } => self.type_assertion(expr, base, ty),
            ExprKind::Call { callee, args, spread } => self.call(expr, callee, args, *spread),
            ExprKind::Star(operand) => self.star(expr, operand),
            ExprKind::Unary { op, operand } => self.unary(expr, *op, operand),
            ExprKind::Binary { .. } => self.binary_chain(expr),
            _ => Some(Operand::new(expr, Mode::Type, self.type_literal(expr)?)),
        }
    }

    /// Looks at an expression that an error has cut off, unless that has been done. It may have
    /// errors of its own, and the variables and imports that it names are not unused.
    pub(super) fn salvage(&mut self, expr: &'a Expr) {
        match expr.kind {
            _ if std::mem::replace(&mut self.node(expr.id).visited, true) => {}
            ExprKind::Composite { ty: None, .. } => self.salvage_parts(expr),
            ExprKind::Name(name) if name.is_blank() => {}
            _ => {
                // Nothing depends on what is never evaluated.
                let references = self.cx.references.len();
                self.operand(expr);
                self.cx.references.truncate(references);
            }
        }
    }

    #[cold]
    pub(super) fn salvage_parts(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Composite { elements, .. } => {
                for element in elements {
                    match element.key.as_ref().map(|key| (key, key.as_ident())) {
                        // It may be a field's name, and need not be declared.
                        Some((_, Some(name))) => {
                            if let Some(id) = self.find_name(name.name) {
                                self.update_local(id, |local| local.used = true);
                            }
                        }
                        Some((key, None)) => self.salvage(key),
                        None => {}
                    }
                    self.salvage(&element.value);
                }
            }
            ExprKind::Index { indices: parts, .. } | ExprKind::Call { args: parts, .. } => {
                parts.iter().for_each(|part| self.salvage(part));
            }
            ExprKind::Slice { low, high, max, .. } => {
                [low, high, max].into_iter().flatten().for_each(|bound| self.salvage(bound));
            }
            ExprKind::TypeAssert { ty, .. } => self.salvage(ty),
            _ => {}
        }
    }

    fn literal(&mut self, expr: &'a Expr, literal: &Literal) -> Option<Operand<'a>> {
        let basic = match literal {
            Literal::Int(_) | Literal::BigInt(_) => Basic::UntypedInt,
            Literal::Float(_) => Basic::UntypedFloat,
            Literal::Imaginary(_) => Basic::UntypedComplex,
            Literal::Rune(_) => Basic::UntypedRune,
            Literal::String(_) => Basic::UntypedString,
        };
        if !self.allows(13) && !matches!(literal, Literal::Rune(_) | Literal::String(_)) {
            self.check_old_number(expr);
        }
        match Constant::from_literal(literal).filter(|value| !value.is_too_large()) {
            Some(value) => Some(Operand::constant(expr, TypeId::of(basic), value)),
            None => bail!(self, expr, "excessively large constant: {}", expr),
        }
    }

    #[cold]
    fn check_old_number(&mut self, expr: &Expr) {
        let text = self.workspace.sources.text(expr.span).to_ascii_lowercase();
        let feature = match text.get(..2) {
            _ if text.contains('_') => "underscore in numeric literal",
            Some("0b") => "binary literal",
            Some("0o") => "0o/0O-style octal literal",
            Some("0x") if text.contains(['p', 'i']) => "hexadecimal floating-point literal",
            _ => return,
        };
        self.require_version(expr.span, 13, feature);
    }

    fn star(&mut self, expr: &'a Expr, inner: &'a Expr) -> Option<Operand<'a>> {
        let operand = self.value_or_type(inner)?;
        if operand.mode == Mode::Type {
            self.forbid_constraint(inner.span, operand.ty);
            return Some(Operand::new(expr, Mode::Type, self.types.pointer(operand.ty)));
        }
        match self.types.common_shape(operand.ty) {
            Some(TypeKind::Pointer(target)) => Some(Operand::new(expr, Mode::Variable, target)),
            _ => bail!(self, operand, "invalid operation: cannot indirect {}", operand),
        }
    }

    fn type_assertion(
        &mut self,
        expr: &'a Expr,
        base: &'a Expr,
        written: &'a Expr,
    ) -> Option<Operand<'a>> {
        let operand = self.value(base)?;
        if self.types.is_param(operand.ty) {
            bail!(
                self,
                operand,
                "invalid operation: cannot use type assertion on type parameter value {}",
                operand
            );
        }
        if !self.types.is_interface(operand.ty) {
            bail!(self, operand, "invalid operation: {} is not an interface", operand);
        }
        let ty = self.variable_type(written);
        if let Err(why) = self.could_hold(operand.ty, ty) {
            report!(
                self,
                expr,
                "impossible type assertion: {}\n\t{} does not implement {} {why}",
                expr,
                ty,
                operand.ty
            );
        }
        Some(Operand::new(expr, Mode::CommaOk, ty))
    }

    /// The local variable that `expr` is, or is a field or an array element of.
    fn enclosing_variable(&self, mut expr: &Expr) -> Option<crate::types::ObjectId> {
        let (facts, types) = (self.found(), self.types);
        loop {
            expr = match &expr.kind {
                ExprKind::Name(_) => {
                    let is_local = |&id: &_| matches!(self.object(id).kind, ObjectKind::Local(_));
                    return facts.object(expr.id).filter(is_local);
                }
                ExprKind::Paren(inner) => inner,
                ExprKind::Selector { base, .. } if !facts.selection(expr.id)?.indirect => base,
                ExprKind::Index { base, .. } => {
                    let is_elsewhere = |ty| !matches!(types.shape(ty), TypeKind::Array { .. });
                    Some(base).filter(|base| !types.all_terms(facts.ty(base.id), is_elsewhere))?
                }
                _ => return None,
            };
        }
    }

    pub(super) fn note_address_taken(&mut self, expr: &Expr) {
        if let Some(id) = self.enclosing_variable(expr) {
            self.update_local(id, |local| local.address_taken = true);
        }
    }

    pub(super) fn note_assigned(&mut self, expr: &Expr) {
        let Some(id) = self.enclosing_variable(expr) else { return };
        let (cx, declared) = (&self.cx, self.object(id).span.lo);
        // A loop around the declaration makes a new variable each time.
        let outermost = cx.unordered.partition_point(|statement| statement.lo <= declared);
        let end = cx.unordered.get(outermost).unwrap_or(&cx.statement).hi;
        let (depth, may_jump_back) = (cx.closures.len() as u32, cx.last_label > declared);
        self.update_local(id, |local| match may_jump_back || depth > local.depth {
            true => local.unsettle(),
            false => (local.reassigned, local.settled_at) = (true, end.max(local.settled_at)),
        });
    }
}
