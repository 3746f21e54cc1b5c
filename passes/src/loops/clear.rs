//! Map clearing: turns `for k := range m { delete(m, k) }` into `clear(m)`.
//!
//! Soundness: the loop visits every key and does nothing but delete it, so it leaves the map empty.
//! That fails for a key that is not equal to itself, as NaN is, so the key must hold no float and
//! no interface. The map is cleared before the range starts, and the loop then finds nothing.

use ir::{Builtin, Cmp, Editor, Effects, Function, Loop, Op, TypeKind, Value, because};

use crate::Context;
use crate::analysis::nest::{Order, for_each_loop};

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let deletes = |inst| matches!(edit.op(inst), Op::Builtin(Builtin::MapDelete, _));
    if !edit.blocks().flat_map(|block| edit.insts(block)).any(deletes) {
        return;
    }
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let Some(range) = emptied_range(edit, &nest.loops[id]) else { return };
        let Op::Builtin(_, map) = edit.op(range) else { return };
        let TypeKind::Map { key, .. } = *cx.types.kind(map) else { return };
        if !cx.types.is_plain_memory(key) && cx.types.value_ty(key) != Some(ir::Ty::Str) {
            let text = "kept the loop that deletes each key: a key may not be equal to itself";
            return edit.keep(range, &because("not-cleared", text));
        }
        let why = because("clear-map", "empties the map all at once");
        edit.rewrite(range, &why, |builder| {
            builder.effect(Op::Builtin(Builtin::MapClear, map), &[builder.arg(range, 0)])
        });
    });
}

/// The start of a range that leads straight into this loop, if the loop only deletes its keys.
fn emptied_range(func: &Function, it: &Loop) -> Option<Value> {
    let (&[header, body], &[entry]) = (&it.blocks[..], &it.entries[..]) else { return None };
    let acts = |block| -> Vec<Value> {
        func.insts(block).filter(|&inst| func.effects(inst) != Effects::NONE).collect()
    };
    let (&[next, branch], &[key, delete, jump]) = (&acts(header)[..], &acts(body)[..]) else {
        return None;
    };
    let is = |inst, wanted| matches!(func.op(inst), Op::Builtin(builtin, _) if builtin == wanted);
    let has_shape = is(next, Builtin::MapNext)
        && is(delete, Builtin::MapDelete)
        && [branch, key, jump].map(|inst| func.op(inst)) == [Op::Branch, Op::Load, Op::Jump]
        // A variable that it carries would count the keys.
        && func.params(header).is_empty();
    if !has_shape {
        return None;
    }
    let (range, address, test) = (func.arg(next, 0), func.arg(key, 0), func.arg(branch, 0));
    let goes_on_at_each_key = func.op(test) == Op::Compare(Cmp::Ne)
        && func.arg(test, 0) == address
        && func.constant(func.arg(test, 1)) == Some(0)
        && func.successors(header).next() == Some(body);
    let deletes_that_key = func.op(address) == Op::Extract(0)
        && func.arg(address, 0) == next
        && is(range, Builtin::MapRange)
        && func.operands(delete) == [func.arg(range, 0), key];
    // Nothing may look at the map in between. A map that is cleared there already needs no more.
    let way_in = acts(entry.from);
    let leads_in = way_in.ends_with(&[range, func.terminator(entry.from)])
        && func.edges(entry.from).len() == 1
        && !func.previous_inst(range).is_some_and(|inst| {
            is(inst, Builtin::MapClear) && func.arg(inst, 0) == func.arg(range, 0)
        });
    (goes_on_at_each_key && deletes_that_key && leads_in).then_some(range)
}
