//! Redundant-load elimination: a load of what was just stored, or just loaded, uses that value.
//!
//! This is the "available expressions" problem, for memory. Walking the blocks in reverse
//! postorder, we keep a short list of locations whose contents are known. A write strikes out the
//! entries that it may alias. Where paths meet, only what they agree on stays. At a loop's header,
//! only what no write in the loop can touch stays, so one walk is enough.
//!
//! Whatever may synchronize with another goroutine counts as a write to all that is not private.

mod copies;

use ir::{Block, Cfg, Dominators, Editor, Function, Loops, Op, Remark, Scope, Value};

use crate::Context;
use crate::analysis::alias::{Aliases, Location};

/// Remembering more would make each write cost more than it saves.
const MAX_KNOWN: usize = 24;
/// A larger loop is taken to write everything.
const MAX_LOOP_BLOCKS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct Known {
    location: Location,
    value: Value,
    /// The load or store that told us.
    source: Value,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if !edit
        .blocks()
        .flat_map(|block| edit.insts(block))
        .any(|inst| matches!(edit.op(inst), Op::Load | Op::Copy(_)))
    {
        return;
    }
    let cfg = Cfg::new(edit);
    let loops = Loops::new(&cfg, &Dominators::new(edit, &cfg));
    let aliases = Aliases::new(cx);
    // A copy can go only once its repeated reads are one. Then those of the original may repeat.
    reuse(edit, &cfg, &loops, &aliases);
    if copies::run(edit, cx, &cfg, &aliases) {
        reuse(edit, &cfg, &loops, &aliases);
    }
}

fn reuse(edit: &mut Editor<'_>, cfg: &Cfg, loops: &Loops, aliases: &Aliases<'_>) {
    let mut at_end: Vec<Vec<Known>> = Vec::with_capacity(cfg.order().len());
    for &block in cfg.order() {
        let mut known = on_entry(edit, cfg, loops, aliases, &at_end, block);
        let mut next = edit.first_inst(block);
        while let Some(inst) = next {
            next = edit.next_inst(inst);
            forget_written(edit, aliases, &mut known, inst);
            if matches!(edit.op(inst), Op::Load | Op::Store) {
                visit_access(edit, aliases, &mut known, inst);
            }
        }
        at_end.push(known);
    }
}

fn visit_access(edit: &mut Editor<'_>, aliases: &Aliases<'_>, known: &mut Vec<Known>, inst: Value) {
    let location = aliases.access(edit, inst);
    let is_load = edit.op(inst) == Op::Load;
    let is_same = |it: &&Known| {
        (it.location.root, it.location.offset) == (location.root, location.offset)
            && edit.ty(it.value) == edit.ty(inst)
    };
    if let Some(&Known { value, source, .. }) = known.iter().find(is_same).filter(|_| is_load) {
        return edit.replace(inst, value, &|scope: Scope<'_>| {
            let (rule, how) = if source == value {
                ("repeated-load", "loaded")
            } else {
                ("store-to-load", "stored")
            };
            let text = format!(
                "did not load `{}`: it was {how} before, and nothing since can have changed it",
                scope.describe(inst)
            );
            Remark::new(text).rule(rule).note(format!("{how} here"), source)
        });
    }
    if known.len() == MAX_KNOWN {
        known.remove(0);
    }
    known.push(Known {
        location,
        value: if is_load { inst } else { edit.arg(inst, 1) },
        source: inst,
    });
}

fn on_entry(
    func: &Function,
    cfg: &Cfg,
    loops: &Loops,
    aliases: &Aliases<'_>,
    at_end: &[Vec<Known>],
    block: Block,
) -> Vec<Known> {
    let around = loops.headed_by(block).map(|id| &loops[id]);
    let edges = around.map_or(cfg.incoming(block), |it| &it.entries);
    // A predecessor that is still to come closes a cycle made by `goto`, and vouches for nothing.
    let mut lists =
        edges.iter().map(|edge| at_end.get(cfg.rank(edge.from)).map_or(&[][..], Vec::as_slice));
    let mut known = lists.next().unwrap_or_default().to_vec();
    lists.for_each(|list| known.retain(|it| list.contains(it)));
    match around {
        Some(around) if around.blocks.len() > MAX_LOOP_BLOCKS => known.clear(),
        Some(around) => {
            let insts = around.blocks.iter().flat_map(|&block| func.insts(block));
            insts.for_each(|inst| forget_written(func, aliases, &mut known, inst));
        }
        None => {}
    }
    known
}

fn forget_written(func: &Function, aliases: &Aliases<'_>, known: &mut Vec<Known>, inst: Value) {
    if !known.is_empty()
        && let Some(write) = aliases.write(func, inst)
    {
        known.retain(|it| !aliases.clobbers(func, &write, &it.location));
    }
}
