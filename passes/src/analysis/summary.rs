//! What a caller may assume of a function without looking inside it.

use ir::{Builtin, Cfg, Dominators, Effects, Function, Loops, Op, TypeKind, Value};
use serde::{Deserialize, Serialize};

use super::address;
use super::escape::Leaks;
use super::induction::Induction;
use super::measure::Measures;
use super::quick_way::{self, QuickWays};
use super::weight::Weight;
use crate::Context;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The most that a call can do.
    pub effects: Effects,
    pub weight: Weight,
    /// The cost of its [`QuickWays`], if it has any.
    pub quick_cost: Option<u32>,
    pub leaks: Leaks,
}

impl Summary {
    pub fn of(func: &Function, cx: &Context<'_>) -> Summary {
        let cfg = Cfg::new(func);
        let effects =
            if func.attributes.noinline { Effects::ALL } else { outward_effects(func, &cfg, cx) };
        let (weight, leaks) = (Weight::of(func, cx.types), Leaks::of(func, &cfg, cx));
        let ways = (weight.cost > quick_way::BUDGET).then(|| QuickWays::of(func, &cfg, cx.types));
        Summary { effects, weight, quick_cost: ways.flatten().map(|ways| ways.cost), leaks }
    }
}

pub fn effects(cx: &Context<'_>, func: &Function, inst: Value) -> Effects {
    let callee = match func.op(inst) {
        Op::Call(callee) => callee,
        // Only a key that holds an interface can fail to be hashed.
        Op::Builtin(Builtin::MapFind, map)
            if matches!(*cx.types.kind(map), TypeKind::Map { key, .. }
                if cx.types.is_plain_memory(key) || matches!(cx.types.kind(key), TypeKind::Basic(_))) =>
        {
            return func.effects(inst).without(Effects::PANICS);
        }
        _ => return func.effects(inst),
    };
    match cx.summary(callee) {
        Some(summary) => summary.effects,
        None => {
            cx.program.funcs[callee].linkage.routine().map_or(Effects::ALL, Effects::of_routine)
        }
    }
}

/// What a function does to its own variables is nothing to its caller.
fn outward_effects(func: &Function, cfg: &Cfg, cx: &Context<'_>) -> Effects {
    let outward = |inst: Value| match func.op(inst) {
        Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable | Op::Slot { .. } => {
            Effects::NONE
        }
        Op::Panic => Effects::PANICS,
        // It does what the rest of the function does.
        Op::Call(callee) if callee == cx.id => Effects::NONE,
        Op::Load if address::is_allocation(func, address::base(func, func.arg(inst, 0))) => {
            Effects::NONE
        }
        _ if address::filled_allocation(func, inst).is_some() => {
            func.effects(inst).without(Effects::WRITES)
        }
        _ => cx.effects(func, inst),
    };
    let all = cfg.insts(func).into_iter().fold(Effects::GUARDED, |all, inst| all | outward(inst));
    if !all.any(Effects::VISIBLE) && always_ends(func, cfg, cx) {
        all
    } else {
        all | Effects::ENDLESS | Effects::PANICS
    }
}

fn always_ends(func: &Function, cfg: &Cfg, cx: &Context<'_>) -> bool {
    let dominators = Dominators::new(func, cfg);
    let loops = Loops::new(cfg, &dominators);
    let induction =
        Induction { func, types: cx.types, cfg, dominators: &dominators, loops: &loops };
    let mut recursive = cfg.insts(func);
    recursive.retain(|&inst| func.op(inst) == Op::Call(cx.id));
    let mut measures = Measures::new(cx.program, induction);
    loops.is_reducible()
        && loops.ids().all(|id| measures.loop_ends(id).is_some())
        && (recursive.is_empty() || measures.recursion_ends(&recursive))
}
