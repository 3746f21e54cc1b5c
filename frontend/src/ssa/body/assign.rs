//! Spec, "Assignment statements" and "Short variable declarations".

use ir::{Op, Ty};

use super::operators::RightOperand;
use super::place::Location;
use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::constant::Constant;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::types::{Builtin, Class, TypeKind};

pub fn is_blank(target: &Expr) -> bool {
    target.without_parens().as_ident().is_some_and(|ident| ident.name.is_blank())
}

impl Body<'_, '_> {
    /// `targets = values` or `targets := values`
    pub(super) fn assign(&mut self, targets: &[Expr], values: &[Expr]) {
        if let ([target], [value]) = (targets, values) {
            return self.assign_one(target, value);
        }
        targets.iter().for_each(|target| self.evaluate_target_early(target));
        if values.len() > 1 {
            values.iter().for_each(|value| self.evaluate_early(value));
        }
        let operands = self.right_side(values);
        self.assign_all(targets, &operands);
    }

    /// The owned values for several variables.
    pub(super) fn right_side(&mut self, values: &[Expr]) -> Operands {
        match values {
            [only] => self.several_values(only),
            _ => values.iter().map(|value| self.owned(value)).collect(),
        }
    }

    /// Evaluates the operands of all the targets, and only then assigns to each in turn.
    pub(super) fn assign_all(&mut self, targets: &[Expr], operands: &[Operand]) {
        if targets.len() > 1 {
            targets.iter().for_each(|target| self.pin_operands(target));
        }
        for (target, &operand) in targets.iter().zip(operands) {
            self.assign_operand(target, operand);
        }
    }

    fn assign_one(&mut self, target: &Expr, value: &Expr) {
        self.evaluate_target_early(target);
        if is_blank(target) {
            let operand = self.evaluate(value);
            return self.keep_alive(operand);
        }
        if self.facts.declares(target.id) && !self.keeps_alive {
            return self.declare_from(self.facts.object(target.id).expect("it declares"), value);
        }
        if self.append_to_entry(target, value).is_some() {
            return;
        }
        self.evaluate_early(value);
        let get = if self.facts.declares(target.id) { Self::owned_as } else { Self::expr_as };
        let ty = match self.facts.object(target.id).filter(|_| target.as_ident().is_some()) {
            Some(variable) => self.type_of_object(variable),
            None => self.type_of(target),
        };
        let operand = get(self, value, ty);
        self.assign_operand(target, operand);
    }

    /// `m[k] = append(m[k], ...)` finds its entry once, as `m[k] += x` does.
    fn append_to_entry(&mut self, target: &Expr, value: &Expr) -> Option<()> {
        let ExprKind::Call { callee, args, spread } = &value.kind else { return None };
        let [first, rest @ ..] = &args[..] else { return None };
        let applies = self.facts.mode(target.id) == Mode::MapIndex
            && self.facts.mode(callee.id) == Mode::Builtin(Builtin::Append)
            && self.is_same_variable(target, first);
        let ExprKind::Index { base, indices } = &target.kind else { return None };
        applies.then(|| {
            self.pin_entry(base, &indices[0]);
            rest.iter().for_each(|arg| self.evaluate_early(arg));
            let mut entry = self.place(target);
            let more: Operands = rest.iter().map(|arg| self.owned(arg)).collect();
            if let Location::Entry { map, key } = entry.location {
                entry.location = Location::Memory(self.insert(map, key));
            }
            let mut operands = Operands::from_slice(&[self.read(entry.clone())]);
            operands.extend(more);
            self.at(value.span, callee.span.hi);
            let longer = self.apply_builtin(Builtin::Append, entry.ty, &operands, *spread)?;
            let longer = Operand { value: longer, ty: entry.ty };
            self.keep_alive(longer);
            self.write(entry, longer);
            Some(())
        })?
    }

    /// Whether two expressions are alike, and neither call, receive nor box. Go's compiler evaluates
    /// only the first of two such keys, which shows if a later call changes the key.
    fn is_same_variable(&self, a: &Expr, b: &Expr) -> bool {
        if self.facts.is_boxed(a.id) {
            return false;
        }
        let (a, b) = (self.without_renaming(a), self.without_renaming(b));
        if let Some(constant) = self.facts.constant(a.id) {
            return Some(constant) == self.facts.constant(b.id);
        }
        let same = |a, b| self.is_same_variable(a, b);
        match (&a.kind, &b.kind) {
            (ExprKind::Name(a), ExprKind::Name(b)) => a == b,
            (
                ExprKind::Selector { base: a, member: x },
                ExprKind::Selector { base: b, member: y },
            ) => x.name == y.name && same(a, b),
            (ExprKind::Index { base: a, indices: i }, ExprKind::Index { base: b, indices: j }) => {
                same(a, b) && same(&i[0], &j[0])
            }
            (ExprKind::Star(a), ExprKind::Star(b)) => same(a, b),
            (ExprKind::Unary { op, operand: a }, ExprKind::Unary { op: other, operand: b }) => {
                op == other && !matches!(op, UnaryOp::Address | UnaryOp::Receive) && same(a, b)
            }
            (
                ExprKind::Binary { op, left: a, right: x, .. },
                ExprKind::Binary { op: other, left: b, right: y, .. },
            ) => {
                op == other && self.is_number(a) && !op.is_comparison() && same(a, b) && same(x, y)
            }
            _ => self.converted_from(a).zip(self.converted_from(b)).is_some_and(|(from, other)| {
                self.is_number(a) && self.type_of(a) == self.type_of(b) && same(from, other)
            }),
        }
    }

    fn is_number(&self, expr: &Expr) -> bool {
        self.types.is(self.type_of(expr), Class::INTEGER | Class::FLOAT | Class::COMPLEX)
    }

    /// What is inside parentheses, and conversions that change only the name of a type.
    fn without_renaming<'e>(&self, expr: &'e Expr) -> &'e Expr {
        let (expr, shape) = (expr.without_parens(), |it| self.shape(self.type_of(it)));
        let inner = self.converted_from(expr).filter(|&inner| shape(inner) == shape(expr));
        inner.map_or(expr, |inner| self.without_renaming(inner))
    }

    fn converted_from<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Call { callee, args, .. } = &expr.kind else { return None };
        (self.facts.mode(callee.id) == Mode::Type).then(|| &args[0])
    }

    fn assign_operand(&mut self, target: &Expr, operand: Operand) {
        self.keep_alive(operand);
        if is_blank(target) {
            return;
        }
        match self.facts.object(target.id).filter(|_| self.facts.declares(target.id)) {
            Some(variable) => self.declare(variable, Some(operand)),
            None => {
                let place = self.place(target);
                self.write(place, operand);
            }
        }
    }

    /// What the body of `for b.Loop()` assigns is alive.
    fn keep_alive(&mut self, operand: Operand) {
        if self.keeps_alive {
            self.effect(Op::KeepAlive, &[operand.value]);
        }
    }

    /// Evaluates the operands of a target's indexing and indirections, but makes no check.
    fn pin_operands(&mut self, target: &Expr) {
        match &target.kind {
            ExprKind::Paren(inner) => self.pin_operands(inner),
            ExprKind::Star(pointer) => self.pin(pointer),
            ExprKind::Index { base, indices } => {
                match self.shape(self.type_of(base)) {
                    TypeKind::Array { .. } => self.pin_operands(base),
                    _ => self.pin(base),
                }
                self.pin(&indices[0]);
            }
            ExprKind::Selector { base, .. } => {
                let Some(selection) = self.facts.selection(target.id) else { return };
                let is_pointer = self.types.pointee(self.type_of(base)).is_some();
                if selection.indirect && !selection.path.is_empty() {
                    // An embedded pointer is an operand too, though it is not written.
                    let place = self.place(target);
                    let address = self.address(place);
                    self.pinned_addresses.insert(target.id, address);
                } else if is_pointer {
                    self.pin(base);
                } else {
                    self.pin_operands(base);
                }
            }
            _ => {}
        }
    }

    /// `target op= value`, or without a value `target++` and `target--`.
    pub(super) fn update(&mut self, op: BinaryOp, target: &Expr, value: Option<&Expr>) {
        self.evaluate_target_early(target);
        value.inspect(|value| self.evaluate_early(value));
        let mut place = self.place(target);
        let ty = place.ty;
        if let Some(value) = value.filter(|_| self.unit.value_ty(ty) == Some(Ty::Str)) {
            let old = self.read(place.clone()).value;
            let value = self.concatenate(Some(old), value);
            self.keep_alive(Operand { value, ty });
            return self.write(place, Operand { value, ty });
        }
        let right = match value {
            Some(value) => self.right_operand(op, value),
            None => RightOperand::constant(self.constant(&Constant::Int(1), ty)),
        };
        // One search will do, unless a panic must leave the key out of the map.
        if let Location::Entry { map, key } = place.location
            && !right.may_panic()
        {
            place.location = Location::Memory(self.insert(map, key));
        }
        let old = self.read(place.clone());
        let new = Operand { value: self.arithmetic(op, old, right), ty };
        self.keep_alive(new);
        self.write(place, new);
    }
}
