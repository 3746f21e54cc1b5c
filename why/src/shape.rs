//! Finds a timed loop again in each later form of its function, by the position of its test.

use ir::{Block, Function, LoopId, SecondaryMap, Span, Value};
use rustc_hash::FxHashSet;

use crate::cost::Flow;

/// A place in a function's own text, which everything inlined there shares.
pub type Key = (Span, u32);

pub fn key(func: &Function, value: Value) -> Key {
    let frame = func.positions().outermost(func.pos(value));
    (frame.span, frame.point)
}

/// Where a region is in one version of its function.
pub struct Shape {
    pub flow: Flow,
    /// The timed loop, or its copies. `None` stands for the whole function.
    loops: Vec<(Option<LoopId>, SecondaryMap<Block, f32>)>,
}

impl Shape {
    pub fn new(func: &Function, anchors: &[Key]) -> Shape {
        let flow = Flow::new(func);
        let is_timed = |&id: &LoopId| {
            let ends_it = |exit: &ir::EdgeId| {
                flow.loops.innermost(exit.from) == Some(id)
                    && anchors.contains(&key(func, func.terminator(exit.from)))
            };
            flow.loops.exits(func, id).iter().any(ends_it)
        };
        let timed = flow.loops.ids().filter(is_timed).map(Some);
        let loops = timed.chain(anchors.is_empty().then_some(None));
        Shape { loops: loops.map(|id| (id, flow.frequencies(func, id))).collect(), flow }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let of =
            |id: Option<LoopId>| id.map_or(self.flow.cfg.order(), |id| &self.flow.loops[id].blocks);
        self.loops.iter().flat_map(move |&(id, _)| of(id)).copied()
    }

    /// How often a value is computed in one iteration, and whether it is in an inner loop.
    /// `None` if it is outside the region.
    pub fn rate(&self, func: &Function, value: Value) -> Option<(f32, bool)> {
        let (block, loops) = (func.block_of(value)?, &self.flow.loops);
        let holds = |it: &&(Option<LoopId>, _)| it.0.is_none_or(|id| loops.contains(id, block));
        let (id, often) = self.loops.iter().find(holds)?;
        Some((often[block], loops.innermost(block) != *id))
    }

    /// The blocks that can run in the same iteration as `block`.
    pub fn paths_through(&self, func: &Function, block: Block) -> FxHashSet<Block> {
        let Flow { cfg, loops } = &self.flow;
        let is_header = |block: Block| {
            self.loops.iter().any(|it| it.0.is_some_and(|id| loops[id].header == block))
        };
        let reach = |neighbours: &dyn Fn(Block) -> Vec<Block>| {
            let (mut found, mut pending) = (FxHashSet::default(), vec![block]);
            while let Some(next) = pending.pop() {
                if found.insert(next) {
                    pending.extend(neighbours(next));
                }
            }
            found
        };
        let later =
            reach(&|block| func.successors(block).filter(|&next| !is_header(next)).collect());
        let earlier = reach(&|block| {
            cfg.incoming(block).iter().filter(|_| !is_header(block)).map(|edge| edge.from).collect()
        });
        &later | &earlier
    }
}
