//! If-conversion: replaces a branch between two cheap results by `select`, a conditional move.
//!
//! A branch on data that follows no pattern is mispredicted half the time. Computing both arms
//! costs less.
//!
//! Soundness: both arms now always run, so they may hold only instructions with no effects at all.

mod search;

use ir::{
    BinOp, Block, Builder, Cfg, Cmp, Dominators, Edge, EdgeId, Editor, Effects, Function, LoopId,
    Loops, Op, Place, Remark, Scope, Ty, Value, Values,
};

use rustc_hash::FxHashSet;

use crate::Context;
use crate::analysis::induction::comparison;

/// How many instructions, with the selects, are cheaper than a branch.
const MAX_COST: usize = 5;

/// One side of a branch: the block on the way, if any, and the edge into the join.
struct Arm {
    block: Option<Block>,
    onward: Edge,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let cfg = Cfg::new(edit);
    if cfg.order().len() == 1 {
        return;
    }
    let loops = Loops::new(&cfg, &Dominators::new(edit, &cfg));
    let dispatches = |&&block: &&Block| edit.op(edit.terminator(block)) == Op::Switch;
    let interpreters: FxHashSet<LoopId> =
        cfg.order().iter().filter(dispatches).filter_map(|&block| loops.innermost(block)).collect();
    // Inner branches first, so that an arm is already straight when its own branch is met.
    for &block in cfg.order().iter().rev() {
        let Some(arms) = diamond(edit, &cfg, block) else { continue };
        let (branch, join) = (edit.terminator(block), arms[0].onward.target);
        let differs = |index: &usize| arms[0].onward.args[*index] != arms[1].onward.args[*index];
        let chosen: Values = (0..edit.params(join).len())
            .filter(differs)
            .map(|index| edit.params(join)[index])
            .collect();
        let work = arms.iter().flat_map(|arm| arm.block).flat_map(|block| edit.insts(block));
        let cost = chosen.len()
            + work
                .filter(|&inst| !edit.op(inst).is_constant() && edit.op(inst) != Op::Jump)
                .count();
        if chosen.is_empty()
            || cost > MAX_COST
            || !(chosen.iter().all(|&it| matches!(edit.ty(it), Ty::Int(_) | Ty::Bool | Ty::Ptr))
                || cost == 1 && keeps_extreme(edit, branch, &arms))
        {
            continue;
        }
        if loops.innermost(block).is_some_and(|id| interpreters.contains(&id)) {
            edit.keep(branch, &"kept a branch: the way it goes helps the processor guess this loop's next `switch`");
            continue;
        }
        if keeps_record(edit, &cfg, branch, &arms, chosen.len()) {
            edit.keep(branch, &"kept a branch: it looks for a new record, which soon becomes rare and easy to guess");
            continue;
        }
        let small = search::steered_load(edit, cx, &loops, branch, &arms)
            .map(|load| search::smallness(edit, cx, load));
        if let Some(None) = small {
            edit.keep(
                branch,
                &"kept a branch: it steers a search, and a guess lets the next load start early",
            );
            continue;
        }
        let why = |scope: Scope<'_>| {
            let when = if small.is_some() { ", if what is searched fits in the cache" } else { "" };
            Remark::new(format!("chose `{}` without branching{when}", scope.describe(chosen[0])))
                .rule("if-conversion")
        };
        edit.rewrite(branch, &why, |builder| match small.flatten() {
            Some(small) => search::convert_if(builder, small, block, &arms),
            None => convert(builder, block, &arms),
        });
    }
}

fn diamond(func: &Function, cfg: &Cfg, from: Block) -> Option<[Arm; 2]> {
    let branch = Some(func.terminator(from)).filter(|&it| func.op(it) == Op::Branch)?;
    let arm = |index| {
        let edge = func.edge(EdgeId { from, index });
        let block = edge.target;
        let is_cheap = |inst| {
            func.op(inst) == Op::Jump || func.effects(inst) == Effects::NONE && !is_slow(func, inst)
        };
        if cfg.incoming(block).len() == 1
            && edge.args.is_empty()
            && !func.is_cold(block)
            && func.insts(block).all(is_cheap)
        {
            Arm { block: Some(block), onward: func.edge(EdgeId { from: block, index: 0 }) }
        } else {
            Arm { block: None, onward: edge }
        }
    };
    let arms = [arm(0), arm(1)];
    (arms[0].onward.target == arms[1].onward.target && func.constant(func.arg(branch, 0)).is_none())
        .then_some(arms)
}

fn is_slow(func: &Function, inst: Value) -> bool {
    func.ty(inst).is_float()
        || matches!(func.op(inst), Op::HasType { .. } | Op::ChangeInterface { .. })
}

fn convert(builder: &mut Builder<'_>, block: Block, arms: &[Arm; 2]) {
    let condition = builder.arg(builder.terminator(block), 0);
    builder.reopen(block);
    for arm in arms.iter().flat_map(|arm| arm.block) {
        while let Some(inst) = builder.first_inst(arm).filter(|&inst| builder.op(inst) != Op::Jump)
        {
            builder.move_to(inst, Place::End(block));
        }
        builder.remove_block(arm);
    }
    join(builder, condition, [&arms[0].onward, &arms[1].onward]);
}

/// Ends the cursor's block with one jump that passes what the condition chooses of two edges.
fn join(builder: &mut Builder<'_>, condition: Value, [then, otherwise]: [&Edge; 2]) {
    let choose = |(&a, &b): (&Value, &Value)| {
        if a == b { a } else { choose_between(builder, condition, a, b) }
    };
    let args: Values = then.args.iter().zip(&otherwise.args).map(choose).collect();
    builder.jump(then.target, &args);
}

/// Whether a branch is like `if s[i] > s[best] { best = i }`, where one arm leaves the variables of
/// a loop alone and the condition depends on them. A lone `min` or `max` is cheap either way.
fn keeps_record(
    func: &Function,
    cfg: &Cfg,
    branch: Value,
    arms: &[Arm; 2],
    choices: usize,
) -> bool {
    let Some((Cmp::Lt | Cmp::Le, a, b)) = comparison(func, func.arg(branch, 0), true) else {
        return false;
    };
    let is_carried = |value| {
        let block = func.block_of(value).filter(|_| func.op(value) == Op::Param);
        block.is_some_and(|block| {
            cfg.incoming(block).iter().any(|edge| cfg.rank(edge.from) >= cfg.rank(block))
        })
    };
    let indexes = |value, index| {
        func.op(value) == Op::Load
            && matches!(func.op(func.arg(value, 0)), Op::ElemAddr(_))
            && func.arg(func.arg(value, 0), 1) == index
    };
    [(0, 1), (1, 0)].into_iter().any(|(idle, busy)| {
        let pairs = arms[idle].onward.args.iter().zip(&arms[busy].onward.args);
        let changes: Vec<(Value, Value)> =
            pairs.map(|(&old, &new)| (old, new)).filter(|(old, new)| old != new).collect();
        let is_compared = |&(old, new): &(Value, Value)| {
            choices > 1 && ([a, b] == [old, new] || [b, a] == [old, new])
                || indexes(a, old)
                || indexes(b, old)
        };
        changes.iter().all(|change| is_carried(change.0))
            && changes.iter().any(is_compared)
            && !changes.iter().any(|&(old, new)| is_step(func, old, new))
    })
}

/// Whether `new` is `old` plus something, as in a heap's `child++` or a merge's `i++`.
fn is_step(func: &Function, old: Value, new: Value) -> bool {
    func.op(new) == Op::Binary(BinOp::Add) && func.args(new).any(|operand| operand == old)
}

/// Whether a branch chooses between the two floats that it compares. The machine has an
/// instruction for that, and for no other choice of floats.
fn keeps_extreme(func: &Function, branch: Value, arms: &[Arm; 2]) -> bool {
    let condition = func.arg(branch, 0);
    let mut choices = arms[0].onward.args.iter().zip(&arms[1].onward.args).filter(|(a, b)| a != b);
    func.op(condition) == Op::Compare(Cmp::Lt)
        && func.ty(func.arg(condition, 0)).is_float()
        && choices.all(|(&a, &b)| [[a, b], [b, a]].contains(&func.operands(condition)))
}

/// A choice of the smaller or larger of two integers is written as that, which `vectorize` knows.
fn choose_between(builder: &mut Builder<'_>, condition: Value, a: Value, b: Value) -> Value {
    let is = |x: Value, y: Value| {
        x == y
            || builder.int_constant(x).is_some()
                && builder.int_constant(x) == builder.int_constant(y)
    };
    match comparison(builder, condition, true) {
        Some((Cmp::Lt | Cmp::Le, low, high)) if is(low, a) && is(high, b) => {
            builder.binary(BinOp::Min, a, b)
        }
        Some((Cmp::Lt | Cmp::Le, low, high)) if is(low, b) && is(high, a) => {
            builder.binary(BinOp::Max, a, b)
        }
        _ => builder.emit(Op::Select, builder.ty(a), &[condition, a, b]),
    }
}
