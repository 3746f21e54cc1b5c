//! What the checker knows about an expression that it has just looked at.

use super::Mode;
use crate::constant::Constant;
use crate::syntax::ast::Expr;
use crate::types::{Substitution, TypeId};

#[derive(Clone, Debug)]
pub(super) struct Operand<'a> {
    pub expr: &'a Expr,
    pub mode: Mode,
    pub ty: TypeId,
    /// Present exactly for a constant.
    pub value: Option<Constant>,
    /// For a generic function or type that is no instance yet: its type parameters, and the
    /// arguments that were written for the first of them.
    pub generic: Option<&'a Substitution<'a>>,
}

impl<'a> Operand<'a> {
    pub fn new(expr: &'a Expr, mode: Mode, ty: TypeId) -> Operand<'a> {
        Operand { expr, mode, ty, value: None, generic: None }
    }

    pub fn computed(expr: &'a Expr, ty: TypeId) -> Operand<'a> {
        Operand::new(expr, Mode::Value, ty)
    }

    pub fn constant(expr: &'a Expr, ty: TypeId, value: Constant) -> Operand<'a> {
        Operand { value: Some(value), ..Operand::new(expr, Mode::Constant, ty) }
    }

    /// A constant if there is a value.
    pub fn folded(expr: &'a Expr, ty: TypeId, value: Option<Constant>) -> Operand<'a> {
        value.map_or(Operand::computed(expr, ty), |value| Operand::constant(expr, ty, value))
    }

    pub fn is_nil(&self) -> bool {
        self.mode == Mode::Nil
    }
}
