//! Dead values, found by mark and sweep.
//!
//! An instruction with a side effect is live, and so is whatever a live value uses. Everything
//! else is dead. Starting from "dead" is what lets a cycle through block parameters go: `sum` uses
//! itself on each iteration, but nothing live uses `sum`.
//!
//! A store into a variable of this function is no effect by itself. It is live only if the
//! variable is, which is to say if anything reads it or learns its address.

use ir::{Block, Cfg, Editor, EntityRef, EntitySet, Function, Kind, Op, Remark, Scope, Value};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::branches::Control;
use crate::Context;
use crate::analysis::address;

pub fn remove_dead(edit: &mut Editor<'_>, cfg: &Cfg, live: &[bool], cx: &Context<'_>) {
    for group in dead_groups(edit, cfg, live) {
        // The last value of a group is its end product, which is what the programmer ignored.
        let telling = group.iter().rev().find(|&&value| is_work(edit.op(value)));
        let subject = *telling.unwrap_or(&group[group.len() - 1]);
        edit.rewrite(subject, &|scope: Scope<'_>| explain(scope, subject, &group), |builder| {
            let params = group.iter().filter(|&&value| builder.op(value) == Op::Param);
            let mut blocks: Vec<_> = params.filter_map(|&param| builder.block_of(param)).collect();
            blocks.dedup();
            let mut sorted = if blocks.is_empty() { Vec::new() } else { group.clone() };
            sorted.sort_unstable();
            for block in blocks {
                builder.drop_edge_args(cfg.incoming(block), |param| {
                    sorted.binary_search(&param).is_ok()
                });
            }
            group.iter().rev().for_each(|&value| builder.remove(value));
        });
    }
    if edit.is_recording() {
        explain_kept_calls(edit, cfg, cx);
    }
}

/// With `control`, a branch is live only if something that it decides is. Without, all are.
pub fn mark(func: &Function, cfg: &Cfg, control: Option<&Control>, cx: &Context<'_>) -> Vec<bool> {
    let mut pending = func.params(Function::ENTRY).to_vec();
    let mut stores_into = FxHashMap::<Value, Vec<Value>>::default();
    let mut live = vec![false; func.value_ids()];
    for &block in cfg.order() {
        for inst in func.insts(block).filter(|&inst| cx.effects(func, inst).has_side_effect()) {
            match (func.op(inst), address::filled_allocation(func, inst)) {
                (_, Some(object)) => stores_into.entry(object).or_default().push(inst),
                // A jump stays, but is no reason for its block to run.
                (Op::Jump, _) => live[inst.index()] = true,
                (Op::Branch | Op::Switch, _)
                    if control.is_some_and(|it| it.is_optional(func, block)) => {}
                _ => pending.push(inst),
            }
        }
    }
    let mut must_run = EntitySet::<Block>::new();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            for_each_input(func, cfg, value, |input| pending.push(input));
            if address::is_allocation(func, value) {
                pending.extend(stores_into.remove(&value).unwrap_or_default());
            }
            let Some((control, block)) = control.zip(func.block_of(value)) else { continue };
            // What a parameter holds depends on the way by which its block was reached.
            let edges = if func.op(value) == Op::Param { cfg.incoming(block) } else { &[] };
            pending.extend(edges.iter().map(|edge| func.terminator(edge.from)));
            for block in edges.iter().map(|edge| edge.from).chain([block]) {
                if must_run.insert(block) {
                    pending.extend(control.deciders(block).iter().map(|&it| func.terminator(it)));
                }
            }
        }
    }
    live
}

/// An instruction's operands, or what the edges pass to a parameter.
fn for_each_input(func: &Function, cfg: &Cfg, value: Value, mut visit: impl FnMut(Value)) {
    if func.op(value) != Op::Param {
        func.args(value).for_each(visit);
    } else if let Some((block, index)) = func.block_of(value).zip(func.param_index(value)) {
        cfg.incoming(block).iter().for_each(|&edge| visit(func.edge_arg(edge, index)));
    }
}

/// The dead values, in groups that do not use one another, so that each can go on its own.
fn dead_groups(func: &Function, cfg: &Cfg, live: &[bool]) -> Vec<Vec<Value>> {
    let is_dead = |value: Value| !live[value.index()];
    let values = cfg.order().iter().flat_map(|&block| func.values(block));
    let dead: Vec<Value> = values.filter(|&value| is_dead(value)).collect();
    let mut connected = UnionFind::<usize>::new(if dead.is_empty() { 0 } else { func.value_ids() });
    for &value in &dead {
        for_each_input(func, cfg, value, |input| {
            _ = is_dead(input) && connected.union(value.index(), input.index())
        });
    }
    let mut groups: Vec<Vec<Value>> = Vec::new();
    let mut places = FxHashMap::default();
    for value in dead {
        let place = *places.entry(connected.find_mut(value.index())).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(value);
    }
    groups
}

/// Whether a programmer would think of it as an operation.
fn is_work(op: Op) -> bool {
    !op.is_constant() && !matches!(op, Op::Param | Op::Pack | Op::Extract(_))
}

fn explain(scope: Scope<'_>, subject: Value, group: &[Value]) -> Remark {
    let func = scope.func;
    let name = scope.describe(subject);
    let is_cycle = group.iter().any(|&value| func.op(value) == Op::Param);
    let (rule, text) = match func.op(subject) {
        Op::Call(callee) => {
            let callee = scope.program.short_name(callee);
            (
                "pure-call",
                format!(
                    "removed the call of `{callee}`: it ends, has no effect, and its result is unused"
                ),
            )
        }
        _ if address::is_allocation(func, subject)
            || address::destination(func, subject).is_some() =>
        {
            ("unused-allocation", format!("removed `{name}`: nothing reads this memory"))
        }
        op if !is_work(op) && !is_cycle => return Kind::Leftover { name }.remark(),
        _ if is_cycle => (
            "dead-cycle",
            format!("removed `{name}`: it is carried along, but nothing that matters uses it"),
        ),
        _ => ("dead-value", format!("removed `{name}`: nothing uses it")),
    };
    let others = group.iter().filter(|&&value| value != subject && is_work(func.op(value))).count();
    let remark = Remark::new(text).rule(rule);
    match others {
        0 => remark,
        1 => remark.note("one other operation served only this, and went with it", None),
        _ => remark
            .note(format!("{others} other operations served only this, and went with it"), None),
    }
}

/// A call whose result is ignored looks dead, so say why it is not.
fn explain_kept_calls(edit: &mut Editor<'_>, cfg: &Cfg, cx: &Context<'_>) {
    use ir::Effects as E;
    let uses = ir::Uses::new(edit, cfg);
    for call in cfg.insts(edit) {
        let Op::Call(id) = edit.op(call) else { continue };
        let effects = cx.effects(edit, call);
        let callee = &cx.program.funcs[id];
        let why = match () {
            () if edit.ty(call) == ir::Ty::Void
                || !uses.of(call).is_empty()
                || !effects.has_side_effect() =>
            {
                continue;
            }
            () if callee.attributes.noinline => {
                "it is marked //go:noinline, so nothing is assumed of it"
            }
            () if effects == E::ALL => "it may have effects",
            () if effects.any(E::WRITES) => "it writes to memory",
            () if effects.any(E::VISIBLE) => "it may have effects",
            () if effects.any(E::ENDLESS) => "it is not proved to end",
            () => "it may panic",
        };
        let text = |_: Scope<'_>| {
            Remark::new(format!(
                "kept the call of `{}`, though its result is unused: {why}",
                cx.program.short_name(id)
            ))
        };
        edit.keep(call, &text);
    }
}
