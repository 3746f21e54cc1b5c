//! Nil-check elimination: a pointer that has passed a check, or a test against nil, needs no check
//! in the code that this dominates.
//!
//! An SSA value never changes, so the fact holds for good. `fold` handles pointers that cannot be
//! nil at all.

use ir::{Block, Cfg, Check, Cmp, Dominators, Editor, Function, Op, Remark, Scope, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::transform::checks::remove_check;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let cfg = Cfg::new(edit);
    let dominators = Dominators::new(edit, &cfg);
    // Where each pointer was last found not to be nil, and by what.
    let mut proofs = FxHashMap::<Value, (Block, Value)>::default();
    for block in dominators.preorder() {
        let proof = |proofs: &FxHashMap<_, (Block, Value)>, pointer| {
            proofs
                .get(&pointer)
                .filter(|proof| dominators.dominates(proof.0, block))
                .map(|proof| proof.1)
        };
        if let Some((pointer, test)) = tested_on_entry(edit, &cfg, &dominators, block)
            && proof(&proofs, pointer).is_none()
        {
            proofs.insert(pointer, (block, test));
        }
        let checks: Vec<Value> =
            edit.insts(block).filter(|&inst| edit.op(inst) == Op::Check(Check::Nil)).collect();
        for check in checks {
            let pointer = edit.arg(check, 0);
            match proof(&proofs, pointer) {
                Some(earlier) => remove(edit, cx, check, earlier),
                None => drop(proofs.insert(pointer, (block, check))),
            }
        }
    }
}

/// The pointer that the branch into `block` shows not to be nil, and that branch.
fn tested_on_entry(
    func: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    block: Block,
) -> Option<(Value, Value)> {
    let edge = dominators.entering_edge(cfg, block)?;
    let branch = Some(func.terminator(edge.from)).filter(|&it| func.op(it) == Op::Branch)?;
    let (condition, unequal) = (func.arg(branch, 0), [Cmp::Ne, Cmp::Eq][edge.index as usize]);
    let [a, b] = (func.op(condition) == Op::Compare(unequal)).then(|| func.operands(condition))?;
    let (pointer, _) =
        [(a, b), (b, a)].into_iter().find(|&(_, nil)| func.constant(nil) == Some(0))?;
    Some((pointer, branch))
}

fn remove(edit: &mut Editor<'_>, cx: &Context<'_>, check: Value, earlier: Value) {
    let pointer = edit.arg(check, 0);
    let why = |scope: Scope<'_>| {
        let text =
            format!("removed the nil check: `{}` is known not to be nil", scope.describe(pointer));
        Remark::new(text).rule("checked-before").note("it was tested here", earlier)
    };
    edit.rewrite(check, &why, |builder| remove_check(builder, cx, check));
}
