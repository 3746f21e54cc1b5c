//! Inlining: replaces a call by a copy of the function's body.
//!
//! That saves the call, and lets later passes see caller and callee together. Callees are
//! optimized first, so it is their final code that is weighed (`cost`) and copied (`splice`).
//! One copy can reveal the target of a call through a closure or an interface, so we go round
//! until nothing more is worth copying. This is how a chain of iterators becomes one loop.
//! Of a callee that is too large, we copy its quick ways, if it has any, and keep the call.
//!
//! Soundness: a body means the same wherever it stands, unless it depends on having a frame of
//! its own. `defer` and `recover` do, so a function that uses them is never copied. A quick way
//! makes the call only before it has had any effect, and then forgets all that it has read.

mod cost;
mod splice;

use ir::{Cfg, Dominators, Editor, FuncId, Kind, Loops, Scope, Value};

use crate::Context;
use crate::analysis::known;
use crate::analysis::quick_way::QuickWays;
use crate::transform::copy::Copier;
pub use cost::is_worth_a_guard;
use cost::{Model, Price, Refusal};

const MAX_ROUNDS: usize = 32;

#[derive(Clone, Copy)]
struct Site {
    call: Value,
    /// How many loops the call is in.
    depth: u32,
    is_cold: bool,
    /// Whether a profile says so.
    is_hot: bool,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let mut sites = call_sites(cx.program, edit);
    let mut model = Model::new(edit, cx);
    let (mut refused, mut settled) = (Vec::new(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        // The hottest calls get the room first. Going backward keeps each split of a block short.
        sites.reverse();
        sites.sort_by_key(|site| std::cmp::Reverse((site.is_hot, site.depth)));
        let mut progress = false;
        refused.clear();
        for site in std::mem::take(&mut sites) {
            match try_inline(edit, cx, &mut model, site) {
                Ok(new_sites) => {
                    progress = true;
                    sites.extend(new_sites.into_iter().rev());
                }
                Err(refusal) => {
                    sites.extend(refusal.may_change().then_some(site));
                    if refusal.may_change() { &mut refused } else { &mut settled }
                        .push((site, refusal));
                }
            }
        }
        sites.reverse();
        if !progress {
            break;
        }
    }
    settled.append(&mut refused);
    settled.sort_by_key(|(site, _)| std::cmp::Reverse(site.depth));
    for (site, refusal) in settled {
        match model.judge_quick_ways(site, refusal) {
            Some((id, price)) => _ = copy(edit, cx, site, id, price, false),
            None => edit.keep(site.call, &refusal),
        }
    }
}

/// Returns the calls that came with the copy.
fn try_inline(
    edit: &mut Editor<'_>,
    cx: &Context<'_>,
    model: &mut Model<'_>,
    site: Site,
) -> Result<Vec<Site>, Refusal> {
    let id = known::callee(edit, cx.types, site.call).ok_or(Refusal::UnknownCallee)?;
    let price = model.judge(edit, site, id)?;
    let copier = copy(edit, cx, site, id, price, true).ok_or(Refusal::Stopped)?;
    let copied = |inner: &Site| Site {
        call: copier.value(inner.call),
        depth: site.depth + inner.depth,
        is_cold: site.is_cold || inner.is_cold,
        // A profile does not show wrappers.
        is_hot: inner.is_hot || site.is_hot && cx.program.funcs[id].attributes.wrapper,
    };
    Ok(model.sites(id).iter().map(copied).collect())
}

fn copy<'a>(
    edit: &mut Editor<'_>,
    cx: &Context<'a>,
    site: Site,
    id: FuncId,
    Price { cost, budget }: Price,
    is_whole: bool,
) -> Option<Copier<'a>> {
    let why = |_: Scope<'_>| {
        let callee = cx.program.short_name(id).to_string();
        Kind::Inlined { is_whole, callee, cost, budget: budget.most }
            .remark()
            .note(format!("the budget is that of {}", budget.kind), None)
    };
    let callee = cx.callee(id);
    let cfg = Cfg::new(callee);
    let ways = if is_whole { None } else { Some(QuickWays::of(callee, &cfg, cx.types)?) };
    let blocks = ways.as_ref().map_or(cfg.order(), |ways| &ways.blocks);
    edit.rewrite(site.call, &why, |builder| {
        splice::splice(builder, cx.types, site.call, id, callee, blocks)
    })
}

fn call_sites(program: &ir::Program, func: &ir::Function) -> Vec<Site> {
    let mut insts = func.blocks().flat_map(|block| func.insts(block));
    if !insts.any(|inst| func.op(inst).is_call()) {
        return Vec::new();
    }
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(func, &cfg));
    let mut sites = Vec::new();
    for &block in cfg.order() {
        let is_cold = func.is_cold(block)
            || matches!(func.op(func.terminator(block)), ir::Op::Panic | ir::Op::Unreachable);
        let calls = func.insts(block).filter(|&inst| func.op(inst).is_call());
        let depth = loops.depth(block);
        sites.extend(calls.map(|call| Site {
            call,
            depth,
            is_cold,
            is_hot: program.is_hot(func, call),
        }));
    }
    sites
}
