//! Spec, "Order of evaluation".
//!
//! Go orders only the calls, receives and logical operators of a statement. Programs have come to
//! rely on what its compiler does with the rest, as in `return v, decode(&v)`: it reads variables
//! after all of those. So a first walk evaluates what Go's compiler orders, and a second the rest.
//! It follows that nothing writes memory between the reading of an operand and its use.

use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::types::{TypeId, TypeKind};

/// A literal with more elements than this is built one at a time, so few values are live at once.
pub const SHORT_LITERAL: usize = 16;

impl Body<'_, '_> {
    /// Evaluates an expression that is no part of another.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Operand {
        self.evaluate_early(expr);
        self.expr(expr)
    }

    pub(super) fn evaluate_as(&mut self, expr: &Expr, ty: TypeId) -> Operand {
        self.evaluate_early(expr);
        self.expr_as(expr, ty)
    }

    /// The first walk. The second finds the results in `self.early`, where each is owned.
    pub(super) fn evaluate_early(&mut self, expr: &Expr) {
        if matches!(expr.kind, ExprKind::Name(_) | ExprKind::Literal(_))
            || matches!(self.facts.mode(expr.id), Mode::Constant | Mode::Type)
            || self.early.contains_key(&expr.id)
        {
            return;
        }
        if !self.is_ordered(expr) {
            return self.evaluate_parts_early(expr);
        }
        // Logical operators and long literals order their own parts.
        if !matches!(expr.kind, ExprKind::Binary { .. } | ExprKind::Composite { .. }) {
            self.evaluate_parts_early(expr);
        }
        let operands = match expr.kind {
            ExprKind::Call { .. } => self.call_expr(expr),
            _ => Operands::from_slice(&[self.owned(expr)]),
        };
        self.early.insert(expr.id, operands);
    }

    pub(super) fn evaluate_parts_early(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Paren(operand)
            | ExprKind::Star(operand)
            | ExprKind::Unary { operand, .. }
            | ExprKind::TypeAssert { base: operand, .. } => self.evaluate_early(operand),
            ExprKind::Selector { base, .. } => self.evaluate_early(base),
            ExprKind::Binary { left, right, .. } => {
                self.evaluate_early(left);
                self.evaluate_early(right);
            }
            ExprKind::Index { base, indices: rest }
            | ExprKind::Call { callee: base, args: rest, .. } => {
                self.evaluate_early(base);
                rest.iter().for_each(|part| self.evaluate_early(part));
            }
            ExprKind::Slice { base, low, high, max } => {
                self.evaluate_early(base);
                [low, high, max].into_iter().flatten().for_each(|part| self.evaluate_early(part));
            }
            // The keys here are field names and constant indices.
            ExprKind::Composite { elements, .. } => {
                elements.iter().for_each(|element| self.evaluate_early(&element.value));
            }
            _ => {}
        }
    }

    fn is_ordered(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call { callee, args, .. } if self.facts.mode(callee.id) == Mode::Type => {
                let is_slice = |expr| matches!(self.shape(self.type_of(expr)), TypeKind::Slice(_));
                is_slice(expr) && !is_slice(&args[0])
            }
            ExprKind::Call { .. } | ExprKind::Slice { .. } | ExprKind::TypeAssert { .. } => true,
            ExprKind::Unary { op, .. } => *op == UnaryOp::Receive,
            ExprKind::Binary { op, .. } => matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr),
            ExprKind::Composite { elements, .. } => match self.shape(self.literal_type(expr).0) {
                TypeKind::Map { .. } => true,
                TypeKind::Slice(_) | TypeKind::Array { .. } => elements.len() > SHORT_LITERAL,
                _ => false,
            },
            _ => false,
        }
    }

    /// Evaluates the expression now, for a use that comes after memory has changed.
    pub(super) fn pin(&mut self, expr: &Expr) {
        let is_fixed = self.is_nil(expr) || self.facts.constant(expr.id).is_some();
        if !is_fixed && !self.early.contains_key(&expr.id) {
            let operand = self.owned(expr);
            self.early.insert(expr.id, Operands::from_slice(&[operand]));
        }
    }
}
