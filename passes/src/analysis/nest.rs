//! Visits the loops of a function, and keeps the analyses of its graph up to date meanwhile.

use std::cmp::Reverse;
use std::sync::Arc;

use ir::{Block, Cfg, Dominators, Editor, Function, LoopId, Loops, Op, Value};

use super::induction::Induction;
use crate::Context;

/// A larger loop is left alone, so that a deep nest does not take quadratic time.
const MOST_BLOCKS: usize = 400;
/// How many blocks one pass may analyze again in one function, as it changes the graph.
const REANALYSIS_BUDGET: usize = 30_000;
/// Of a function with more loops, only this many are visited: the deepest, as they are likely hottest.
const MOST_LOOPS: usize = 48;

pub struct Nest {
    pub cfg: Arc<Cfg>,
    pub dominators: Arc<Dominators>,
    pub loops: Arc<Loops>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    InnerFirst,
    OuterFirst,
}

/// Calls `visit` on each loop that is not cold. A visit that changes the graph adds a block.
pub fn for_each_loop(
    edit: &mut Editor<'_>,
    order: Order,
    mut visit: impl FnMut(&mut Editor<'_>, &Nest, LoopId),
) {
    let Some(mut nest) = Nest::new(edit) else { return };
    let mut ids: Vec<LoopId> =
        nest.loops.ids().filter(|&id| !edit.is_cold(nest.loops[id].header)).collect();
    if ids.len() > MOST_LOOPS {
        ids.sort_by_key(|&id| Reverse(nest.loops[id].depth));
        let why = "left this and other shallow loops alone: the function has too many";
        edit.keep(nest.subject(edit, ids[MOST_LOOPS]), &why);
        ids.truncate(MOST_LOOPS);
        ids.sort_unstable();
    }
    let mut headers: Vec<Block> = ids.into_iter().map(|id| nest.loops[id].header).collect();
    if order == Order::OuterFirst {
        headers.reverse();
    }
    let (mut known_blocks, mut spent) = (edit.block_ids(), 0);
    for header in headers {
        if edit.block_ids() != known_blocks {
            known_blocks = edit.block_ids();
            spent += nest.cfg.order().len();
            if spent > REANALYSIS_BUDGET {
                let why = "left the remaining loops alone: the function is too large";
                return edit.keep(edit.terminator(Function::ENTRY), &why);
            }
            let Some(fresh) = Nest::new(edit) else { return };
            nest = fresh;
        }
        let Some(id) = nest.loops.headed_by(header) else { continue };
        if nest.loops[id].blocks.len() <= MOST_BLOCKS {
            visit(edit, &nest, id);
        }
    }
}

impl Nest {
    /// `None` if there is no loop, or some cycle is not a loop.
    pub fn new(func: &Function) -> Option<Nest> {
        if func.block_ids() == 1 {
            return None;
        }
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(func, &cfg);
        let loops = Loops::new(&cfg, &dominators);
        (loops.ids().next().is_some() && loops.is_reducible()).then_some(Nest {
            cfg,
            dominators,
            loops,
        })
    }

    pub fn induction<'a>(&'a self, func: &'a Function, cx: &Context<'a>) -> Induction<'a> {
        let Nest { cfg, dominators, loops } = self;
        Induction { func, types: cx.types, cfg, dominators, loops }
    }

    pub fn insts<'a>(&'a self, func: &'a Function, id: LoopId) -> impl Iterator<Item = Value> {
        self.loops[id].blocks.iter().flat_map(|&block| func.insts(block))
    }

    /// Whether the loop makes a call, other than on a cold path.
    pub fn calls(&self, func: &Function, id: LoopId) -> bool {
        let mut warm = self.loops[id].blocks.iter().filter(|&&block| !func.is_cold(block));
        warm.any(|&block| func.insts(block).any(|inst| func.op(inst).is_call()))
    }

    /// The instruction that remarks about a whole loop are attached to: its test, if it has one.
    pub fn subject(&self, func: &Function, id: LoopId) -> Value {
        let it = &self.loops[id];
        let leaves = |&block: &Block| func.successors(block).any(|to| !self.loops.contains(id, to));
        let test = it.back_edges.iter().map(|edge| edge.from).find(leaves);
        func.terminator(test.unwrap_or(it.header))
    }
}

/// Roughly how many machine instructions some blocks take.
pub fn size(func: &Function, blocks: &[Block]) -> usize {
    let insts = blocks.iter().flat_map(|&block| func.insts(block));
    insts.map(|inst| weight(func.op(inst))).sum()
}

pub fn weight(op: Op) -> usize {
    match op {
        // Each copy of a slot takes room in the frame too.
        Op::Slot { .. } => 32,
        Op::Builtin(..)
        | Op::New(_)
        | Op::NewArray(_)
        | Op::Box(_)
        | Op::Copy(_)
        | Op::Defer { .. } => 8,
        _ => usize::from(!is_free(op)),
    }
}

/// Whether an operation leaves no instruction of its own in the machine code.
pub fn is_free(op: Op) -> bool {
    op.is_constant()
        || matches!(
            op,
            Op::Extract(_) | Op::Pack | Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::Jump
        )
}
