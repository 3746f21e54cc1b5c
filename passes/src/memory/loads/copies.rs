//! Reads the original in place of a copy that is only read, as an array passed by value often is.
//!
//! Soundness: the copy is the only write to its slot, the slot's address goes nowhere, and on no
//! path from the copy to a read can the original change.

use ir::{Cfg, Editor, Function, Op, Remark, Scope, Uses, Value};

use rustc_hash::FxHashSet;

use crate::Context;
use crate::analysis::alias::{Aliases, Write};

/// How many instructions may lie between a copy and its reads.
const FUEL: usize = 1000;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg, aliases: &Aliases<'_>) {
    let mut uses = None;
    // A copy of a copy comes later, so each slot still has the uses that were counted.
    for copy in cfg.insts(edit) {
        if !fills_a_slot(edit, cx, copy) {
            continue;
        }
        let [slot, original] = edit.operands(copy);
        let uses = uses.get_or_insert_with(|| Uses::new(edit, cfg));
        let source = aliases.source(edit, copy);
        let is_constant =
            matches!(edit.op(source.object), Op::Global(id) if cx.program.globals[id].constant);
        let is_harmless = |inst: Value| {
            let write = match edit.op(inst) {
                // A slot starts a new lifetime, perhaps in the storage of the original.
                Op::Slot { .. } if !aliases.is_private(edit, inst) => Some(Write::Shared),
                _ => aliases.write(edit, inst),
            };
            inst != slot
                && (is_constant || !write.is_some_and(|it| aliases.clobbers(edit, &it, &source)))
        };
        if !readers(edit, uses, copy)
            .is_some_and(|it| holds_between(edit, cfg, copy, &it, is_harmless))
        {
            continue;
        }
        let why = |scope: Scope<'_>| {
            let text = format!(
                "did not copy `{}`: the copy is only read, and meanwhile the original cannot change",
                scope.describe(slot)
            );
            Remark::new(text).rule("read-only-copy")
        };
        edit.rewrite(copy, &why, |builder| {
            builder.remove(copy);
            builder.replace(slot, original);
        });
    }
}

fn fills_a_slot(func: &Function, cx: &Context<'_>, inst: Value) -> bool {
    let Op::Copy(copied) = func.op(inst) else { return false };
    let Op::Slot { ty, count, .. } = func.op(func.arg(inst, 0)) else { return false };
    cx.types.size(ty) * u64::from(count) == cx.types.size(copied)
        && func.arg(inst, 0) != func.arg(inst, 1)
}

/// The other instructions that use the slot or an address in it, unless one does more than read.
fn readers(func: &Function, uses: &Uses, copy: Value) -> Option<Vec<Value>> {
    let (mut addresses, mut readers) = (vec![func.arg(copy, 0)], Vec::new());
    while let Some(address) = addresses.pop() {
        for user in uses.of(address).iter().map(|it| it.user(func)) {
            match func.op(user) {
                _ if user == copy && address == func.arg(copy, 0) => continue,
                Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::Offset => addresses.push(user),
                Op::Load | Op::LoadStrided => {}
                Op::Copy(_) if user != copy && func.arg(user, 0) != address => {}
                _ => return None,
            }
            readers.push(user);
        }
    }
    Some(readers)
}

/// Whether every path back from a reader comes to the copy, past only harmless instructions.
fn holds_between(
    func: &Function,
    cfg: &Cfg,
    copy: Value,
    readers: &[Value],
    is_harmless: impl Fn(Value) -> bool,
) -> bool {
    let (mut pending, mut seen) = (readers.to_vec(), FxHashSet::default());
    while let Some(inst) = pending.pop() {
        if inst == copy || !seen.insert(inst) {
            continue;
        }
        let Some(block) = func.block_of(inst) else { return false };
        if seen.len() > FUEL || !is_harmless(inst) {
            return false;
        }
        match func.previous_inst(inst) {
            Some(previous) => pending.push(previous),
            None => {
                pending.extend(cfg.incoming(block).iter().map(|edge| func.terminator(edge.from)))
            }
        }
    }
    true
}
