//! Both sides of a rule as formulas, for those who check it.

use ir::{IntTy, Op, Ty};

use super::pattern::{FIRST_CONSTANT, NUMBER, Pattern};
use super::{Expr, Formula, Match, Rule};
use crate::analysis::range::Range;

/// The slots below this are for any integer, and the rest for constants.
pub const VARIABLES: usize = FIRST_CONSTANT;

impl Rule {
    /// The slots that its pattern uses, in the order of their first use.
    pub fn slots(&self) -> Vec<usize> {
        let mut slots = Vec::new();
        Pattern::parse(self.pattern).walk(&mut |part| {
            if let Pattern::Variable(slot) = *part
                && !slots.contains(&slot)
            {
                slots.push(slot);
            }
        });
        slots
    }

    pub fn left_side(&self, ty: IntTy) -> Formula {
        fn spell(pattern: &Pattern, ty: IntTy) -> Formula {
            match pattern {
                Pattern::Variable(slot) => Expr::Leaf(*slot, Ty::Int(ty)),
                Pattern::Number(number) => Expr::int(ty, *number),
                Pattern::Apply(head, args) => {
                    let op = head.op().expect("a pattern names an operation");
                    let result = if let Op::Compare(_) = op { Ty::Bool } else { Ty::Int(ty) };
                    Expr::Apply(op, result, args.iter().map(|arg| spell(arg, ty)).collect())
                }
            }
        }
        spell(&Pattern::parse(self.pattern), ty)
    }

    /// What the rule gives where each slot lies in its range, if it applies there.
    pub fn right_side(&self, ty: IntTy, range: &dyn Fn(usize) -> Range) -> Option<Formula> {
        let types = std::array::from_fn(|slot| (slot < NUMBER).then_some(ty));
        (self.build)(&Match { types, range })
    }
}
