//! `C.name`, in a file that imports `"C"`. The tree has what it stands for, with its span.

use cgo::Meaning;
use rustc_hash::FxHashMap;

use super::{Parse, Parser, name_expr};
use crate::syntax::ast::{Expr, ExprKind, Ident, Name};
use crate::syntax::token::TokenKind;

/// The meaning of each, by the offset of its `C`.
pub type CNames = FxHashMap<u32, Meaning>;

impl Parser<'_> {
    /// The name that was just read as an expression, or else the `C.name` that it begins.
    pub(super) fn name_or_c_name(&mut self, first: Ident) -> Parse<Expr> {
        let Some(meaning) = self.c_names.and_then(|names| names.get(&first.span.lo)) else {
            return Ok(name_expr(first));
        };
        self.expect(TokenKind::Dot, ".")?;
        self.expect(TokenKind::Name, "name")?;
        let (Meaning::Name(name) | Meaning::Pointee(name) | Meaning::Result(name)) = meaning;
        let name =
            name_expr(Ident { name: Name::new(name), span: self.since(first.span), ..first });
        let kind = match meaning {
            Meaning::Name(_) => return Ok(name),
            Meaning::Pointee(_) => ExprKind::Star(Box::new(name)),
            Meaning::Result(_) => {
                ExprKind::Call { callee: Box::new(name), args: Vec::new(), spread: false }
            }
        };
        Ok(self.node(first.span, kind))
    }

    /// The right side of an assignment to so many. `n, err := C.f()` calls a wrapper that also
    /// returns `errno`.
    pub(super) fn assigned_values(&mut self, targets: usize) -> Parse<Vec<Expr>> {
        let mut values = self.expressions()?;
        if let (Some(_), 2, [value]) = (self.c_names, targets, &mut values[..])
            && let ExprKind::Call { callee, .. } = inside_parens(value)
            && let ExprKind::Name(name) = inside_parens(callee)
            && let Some(function) = name.as_str().strip_prefix("_Cfunc_")
        {
            *name = Name::new(&format!("_C2func_{function}"));
        }
        Ok(values)
    }
}

fn inside_parens(expr: &mut Expr) -> &mut ExprKind {
    match &mut expr.kind {
        ExprKind::Paren(inner) => inside_parens(inner),
        kind => kind,
    }
}
