//! Idle loops: those that have no effect, give no value to the code after them, and are proved
//! to end. The edges into such a loop can go straight to where it comes out.

use ir::{
    Cfg, Dominators, Edge, Editor, Function, LoopId, Loops, Op, Reason, Remark, Scope,
    SecondaryMap, Value,
};

use crate::Context;
use crate::analysis::induction::Induction;
use crate::analysis::measure::Measures;

/// Returns whether any loop went.
pub fn remove_idle(edit: &mut Editor<'_>, cfg: &Cfg, cx: &Context<'_>) -> bool {
    let dominators = Dominators::new(edit, cfg);
    let loops = Loops::new(cfg, &dominators);
    if loops.is_empty() || !loops.is_reducible() {
        return false;
    }
    let mut busy = busy_loops(edit, cfg, &loops, cx);
    let induction =
        Induction { func: edit, types: cx.types, cfg, dominators: &dominators, loops: &loops };
    let mut measures = Measures::new(cx.program, induction);
    let mut idle = Vec::new();
    let mut unproved = Vec::new();
    for id in loops.ids() {
        match (!busy[id]).then(|| measures.loop_ends(id)) {
            Some(Some(ending)) => idle.push((id, ending)),
            verdict => {
                unproved.extend(verdict.map(|_| id));
                loops[id].parent.into_iter().for_each(|parent| busy[parent] = true);
            }
        }
    }
    for id in unproved {
        let why = |_: Scope<'_>| {
            Remark::new("kept a loop that does nothing: it is not proved to end").rule("idle-loop")
        };
        edit.keep(edit.terminator(loops[id].header), &why);
    }

    // Outer loops first, and later loops before earlier ones, so that no edge leads to a loop that
    // has gone: an earlier loop's exit has by then been sent past the later loop.
    idle.sort_by_key(|&(id, _)| (loops[id].depth, std::cmp::Reverse(cfg.rank(loops[id].header))));
    let mut removed_any = false;
    for (id, ending) in idle {
        let header = loops[id].header;
        let is_there = |block| edit.is_terminated(block);
        if !is_there(header) || !loops[id].entries.iter().all(|edge| is_there(edge.from)) {
            continue;
        }
        let Some(exit) = only_exit(edit, &loops, id) else { continue };
        let why = |scope: Scope<'_>| {
            let remark = Remark::new("removed a loop that does nothing").rule("idle-loop");
            remark.note(ending.remark(scope).text, ending.moving)
        };
        let removed = edit.rewrite(edit.terminator(ending.test.exit.from), &why, |builder| {
            loops[id].entries.iter().for_each(|&entry| builder.set_edge(entry, exit.clone()));
            loops[id].blocks.iter().for_each(|&block| builder.remove_block(block));
        });
        removed_any |= removed.is_some();
    }
    removed_any
}

/// The loops that have an effect of their own, or whose values are used after them.
fn busy_loops(
    func: &Function,
    cfg: &Cfg,
    loops: &Loops,
    cx: &Context<'_>,
) -> SecondaryMap<LoopId, bool> {
    let mut busy = SecondaryMap::new();
    for &block in cfg.order() {
        for inst in func.insts(block) {
            let acts = !matches!(func.op(inst), Op::Jump | Op::Branch | Op::Switch)
                && cx.effects(func, inst).has_side_effect();
            if let Some(id) = loops.innermost(block).filter(|_| acts) {
                busy[id] = true;
            }
        }
        let operands =
            func.insts(block).flat_map(|inst| func.args(inst)).map(|value| (value, block));
        let passed = func
            .edges(block)
            .flat_map(|edge| func.edge_args(edge).map(move |value| (value, func.target(edge))));
        for (value, user) in operands.chain(passed) {
            if let Some(id) = left_loop(func, loops, value, user) {
                busy[id] = true;
            }
        }
    }
    busy
}

/// The innermost loop that defines `value`, if `user` is outside it.
fn left_loop(func: &Function, loops: &Loops, value: Value, user: ir::Block) -> Option<LoopId> {
    loops.innermost(func.block_of(value)?).filter(|&id| !loops.contains(id, user))
}

/// Where the loop comes out, if it does not matter by which edge.
fn only_exit(func: &Function, loops: &Loops, id: LoopId) -> Option<Edge> {
    let mut exits = loops.exits(func, id).into_iter().map(|edge| func.edge(edge));
    exits.next().filter(|first| exits.all(|other| other == *first))
}
