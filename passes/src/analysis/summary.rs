//! What a caller may assume of a function without looking inside it.

use ir::{Cfg, Effects, Function, Op, Value};

use crate::Context;

#[derive(Clone, Debug)]
pub struct Summary {
    /// The most that a call can do. One that may never end is `VISIBLE`.
    pub effects: Effects,
}

impl Summary {
    pub fn of(func: &Function, cx: &Context<'_>) -> Summary {
        let cfg = Cfg::new(func);
        let effects = cfg.insts(func).into_iter().map(|inst| cx.effects(func, inst));
        Summary { effects: effects.fold(Effects::GUARDED, |all, one| all | one) }
    }
}

pub fn effects(cx: &Context<'_>, func: &Function, inst: Value) -> Effects {
    match func.op(inst) {
        Op::Call(callee) => cx.summary(callee).map_or(Effects::ALL, |summary| summary.effects),
        _ => func.effects(inst),
    }
}
