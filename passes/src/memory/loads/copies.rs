//! Reads the original in place of a copy that is only read, as an array passed by value often is.
//!
//! Soundness: the copy is the only write to its slot, the slot's address goes nowhere, and on no
//! path from the copy to a read can the original change. If other goroutines can reach the original,
//! each part of the copy must also be read at most once: Go lets a race choose what a variable is
//! given, but not change it afterwards.

use ir::{Cfg, Dominators, Editor, Function, Loops, Op, Remark, Scope, Uses, Value};

use rustc_hash::FxHashSet;

use crate::Context;
use crate::analysis::alias::{Aliases, Location, Write};
use crate::analysis::evolution::{Evolution, Stride};
use crate::analysis::induction::Induction;

/// How many instructions may lie between a copy and its reads.
const FUEL: usize = 1000;
/// Each is compared with every other.
const MOST_READS: usize = 64;

/// Returns whether any copy went.
pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg, aliases: &Aliases<'_>) -> bool {
    let (mut uses, mut changed) = (None, false);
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
        let is_ours = is_constant || aliases.is_private(edit, source.object);
        let can_read_original = |readers: Vec<Value>| {
            holds_between(edit, cfg, copy, &readers, is_harmless)
                && (is_ours || read_once(edit, cx, cfg, aliases, copy, &readers))
        };
        if !readers(edit, uses, copy).is_some_and(can_read_original) {
            continue;
        }
        let why = |scope: Scope<'_>| {
            let text = format!(
                "did not copy `{}`: the copy is only read, and meanwhile the original cannot change",
                scope.describe(slot)
            );
            Remark::new(text).rule("read-only-copy")
        };
        let done = edit.rewrite(copy, &why, |builder| {
            builder.remove(copy);
            builder.replace(slot, original);
        });
        changed |= done.is_some();
    }
    changed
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

/// Whether no byte is read twice for one run of the copy: the reads are apart and in no further
/// loop, or there is just one, which steps through the elements.
fn read_once(
    func: &Function,
    cx: &Context<'_>,
    cfg: &Cfg,
    aliases: &Aliases<'_>,
    copy: Value,
    readers: &[Value],
) -> bool {
    let dominators = Dominators::new(func, cfg);
    let loops = Loops::new(cfg, &dominators);
    let loop_of = |inst| func.block_of(inst).and_then(|block| loops.innermost(block));
    let reads: Vec<(Value, Location)> = readers
        .iter()
        .filter_map(|&inst| match func.op(inst) {
            Op::Copy(_) => Some((inst, aliases.source(func, inst))),
            Op::Load | Op::LoadStrided => Some((inst, aliases.access(func, inst))),
            _ => None,
        })
        .collect();
    if !loops.is_reducible() || reads.len() > MOST_READS {
        return false;
    }
    if let [(read, _)] = reads[..]
        && let Some(id) = loop_of(read).filter(|&id| loops[id].parent == loop_of(copy))
    {
        let address = func.arg(read, usize::from(matches!(func.op(read), Op::Copy(_))));
        let induction =
            Induction { func, types: cx.types, cfg, dominators: &dominators, loops: &loops };
        // Elements do not overlap, and the index stays in range, so it never comes round again.
        let stride = Evolution::of(&induction, id).stride(address).and_then(Stride::as_constant);
        return func.ty(read).lanes() == 1 && stride.is_some_and(|stride| stride != 0);
    }
    reads.iter().enumerate().all(|(index, (read, place))| {
        let is_apart = |(_, other): &(Value, Location)| !aliases.may_alias(func, place, other);
        // A loop that does not have the copy in it could repeat the read.
        let runs_once = loop_of(*read)
            .is_none_or(|id| func.block_of(copy).is_some_and(|block| loops.contains(id, block)));
        runs_once && func.op(*read) != Op::LoadStrided && reads[..index].iter().all(is_apart)
    })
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
