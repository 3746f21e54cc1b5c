//! One iteration of a loop, cut at the blocks that every iteration passes.

use ir::{Block, Function, LoopId, Value, Values};
use rustc_hash::FxHashMap;

use super::nest::Nest;
use crate::Context;

/// A block that every complete iteration runs once, and the branches and inner loops between it
/// and the next such block.
pub struct Stretch {
    pub head: Block,
    /// In reverse postorder.
    pub rest: Vec<Block>,
    /// The head of the next stretch. The last stretch has none.
    pub join: Option<Block>,
}

/// The stretches of a loop, in the order in which they run.
pub fn stretches(nest: &Nest, id: LoopId) -> Vec<Stretch> {
    let (it, dominators) = (&nest.loops[id], &nest.dominators);
    let passed_by_all =
        |block| it.back_edges.iter().all(|edge| dominators.dominates(block, edge.from));
    let mut all: Vec<Stretch> = Vec::new();
    let mut index_of: FxHashMap<Block, usize> = FxHashMap::default();
    for &block in &it.blocks {
        if nest.loops.innermost(block) == Some(id) && passed_by_all(block) {
            all.last_mut().into_iter().for_each(|previous| previous.join = Some(block));
            index_of.insert(block, all.len());
            all.push(Stretch { head: block, rest: Vec::new(), join: None });
        } else {
            let index = index_of[&dominators.parent(block).expect("the header dominates it")];
            index_of.insert(block, index);
            all[index].rest.push(block);
        }
    }
    all
}

impl Stretch {
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        std::iter::once(self.head).chain(self.rest.iter().copied())
    }

    /// Whether control that leaves the head reaches the join, unless an instruction panics or
    /// never returns.
    pub fn is_closed(&self, func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> bool {
        let mut inner = self.rest.iter().filter_map(|&block| nest.loops.headed_by(block));
        self.has_one_exit(func, nest, id)
            && inner.all(|it| nest.induction(func, cx).ends(it).is_some())
    }

    /// The same, unless an inner loop never ends.
    pub fn has_one_exit(&self, func: &Function, nest: &Nest, id: LoopId) -> bool {
        let stays = |block| func.successors(block).all(|to| nest.loops.contains(id, to));
        self.join.is_some() && self.blocks().all(stays)
    }

    /// The head's terminator and the instructions of the rest: the stretch's control flow, which
    /// computes the parameters of the join.
    pub fn region(&self, func: &Function) -> Vec<Value> {
        let rest = self.rest.iter().flat_map(|&block| func.insts(block));
        std::iter::once(func.terminator(self.head)).chain(rest).collect()
    }

    /// Whether the region is more than a jump.
    pub fn branches(&self, func: &Function) -> bool {
        !self.rest.is_empty() || func.edges(self.head).len() > 1
    }
}

/// An instruction's operands, and what its edges pass.
pub fn inputs(func: &Function, inst: Value) -> Values {
    let mut inputs: Values = func.args(inst).collect();
    if let Some(block) = func.block_of(inst).filter(|_| func.op(inst).is_terminator()) {
        inputs.extend(func.edges(block).flat_map(|edge| func.edge_args(edge)));
    }
    inputs
}
