//! Common-subexpression elimination by value numbering: computes each repeated expression once.
//!
//! We walk the dominator tree with a table of the expressions seen so far. If an equal one stands
//! in a dominating block, it has already been computed on every path to here. Compare Briggs,
//! Cooper and Simpson, "Value Numbering" (1997).
//!
//! Soundness: only an instruction whose result depends on its operands alone takes part. It may be
//! able to panic, since the first of the two would then have done so.
//!
//! Not handled: loads, which are for `loads`, and checks, which are for `bce` and `nilcheck`.

use std::collections::hash_map::Entry;

use ir::{Cfg, Cmp, Dominators, Editor, Effects, Function, Op, Remark, Scope, Ty, Value};
use rustc_hash::FxHashMap;

use crate::Context;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Operand {
    /// Equal constants are the same operand, wherever each is written.
    Constant(Ty, u64),
    Value(Value),
}

type Expression = (Op, Ty, smallvec::SmallVec<[Operand; 2]>);

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let dominators = Dominators::new(edit, &Cfg::new(edit));
    let mut seen = FxHashMap::with_capacity_and_hasher(edit.value_ids() / 4, Default::default());
    for block in dominators.preorder() {
        let mut next = edit.first_inst(block);
        while let Some(inst) = next {
            next = edit.next_inst(inst);
            let Some(expression) = expression(edit, cx, inst) else { continue };
            match seen.entry(expression) {
                Entry::Occupied(entry)
                    if edit
                        .block_of(*entry.get())
                        .is_some_and(|home| dominators.dominates(home, block)) =>
                {
                    let first = *entry.get();
                    edit.replace(inst, first, &|scope: Scope<'_>| {
                        let text =
                            format!("reused `{}`: it was computed before", scope.describe(inst));
                        Remark::new(text)
                            .rule("common-subexpression")
                            .note("first computed here", first)
                    });
                }
                // The walk never returns to a subtree that it has left, so the old entry is spent.
                entry => drop(entry.insert_entry(inst)),
            }
        }
    }
}

fn expression(func: &Function, cx: &Context<'_>, inst: Value) -> Option<Expression> {
    let (op, ty) = (func.op(inst), func.ty(inst));
    if ty == Ty::Void
        || matches!(op, Op::Const(_))
        || !cx.effects(func, inst).without(Effects::PANICS).is_pure()
    {
        return None;
    }
    let operand = |arg| {
        func.constant(arg).map_or(Operand::Value(arg), |bits| Operand::Constant(func.ty(arg), bits))
    };
    let mut expression: Expression = (op, ty, func.args(inst).map(operand).collect());
    // Of two NaNs a float operation gives the first, so there the order can show.
    if matches!(op, Op::Binary(op) if op.is_commutative() && ty.as_int().is_some())
        || matches!(op, Op::Compare(Cmp::Eq | Cmp::Ne))
    {
        expression.2.sort_unstable();
    }
    Some(expression)
}
