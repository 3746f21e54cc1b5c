//! The dominator tree. Block `a` dominates `b` if every path from the entry to `b` passes `a`.
//!
//! Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001), on the ranks of the
//! blocks, where a dominator always has the smaller number.

use std::sync::Arc;

use cranelift_entity::EntityRef;

use super::Groups;
use crate::{Block, Cfg, EdgeId, Function};

#[derive(Clone, Debug)]
pub struct Dominators {
    parents: Vec<Option<Block>>,
    children: Groups<Block>,
    /// Each block's subtree, as a range of the numbers that a walk down the tree gives out.
    subtrees: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(func: &Function, cfg: &Cfg) -> Arc<Dominators> {
        Arc::clone(cfg.dominators.get_or_init(|| Arc::new(Dominators::find(func, cfg))))
    }

    fn find(func: &Function, cfg: &Cfg) -> Dominators {
        let (order, idom) = (cfg.order(), immediate_dominators(cfg));
        let mut sizes = vec![1u32; order.len()];
        (1..order.len()).rev().for_each(|rank| sizes[idom[rank]] += sizes[rank]);

        let mut parents = vec![None; func.block_ids()];
        let mut subtrees = vec![(u32::MAX, 0); func.block_ids()];
        let mut pairs = Vec::with_capacity(order.len());
        let mut next_child = vec![1u32; order.len()];
        subtrees[Function::ENTRY.index()] = (0, sizes[0]);
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let start = next_child[idom[rank]];
            next_child[idom[rank]] += sizes[rank];
            next_child[rank] = start + 1;
            subtrees[block.index()] = (start, start + sizes[rank]);
            parents[block.index()] = Some(order[idom[rank]]);
            pairs.push((order[idom[rank]].index(), block));
        }
        Dominators { parents, children: Groups::new(func.block_ids(), &pairs), subtrees }
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents[block.index()]
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.get(block.index())
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> impl Iterator<Item = Block> {
        let mut pending = vec![Function::ENTRY];
        std::iter::from_fn(move || {
            let block = pending.pop()?;
            pending.extend(self.children(block).iter().rev());
            Some(block)
        })
    }

    /// A block dominates itself. Takes constant time.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (start, end) = self.subtrees[a.index()];
        (start..end).contains(&self.subtrees[b.index()].0)
    }

    /// The numbers that a walk down the tree gives to a block and to all that it dominates.
    pub fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let (start, end) = self.subtrees[block.index()];
        start..end
    }

    /// The deepest block that dominates both.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            a = self.parent(a).expect("the entry dominates every reachable block");
        }
        a
    }

    /// The one edge by which `block` is entered from outside what it dominates, if there is just
    /// one. What that edge implies holds wherever `block` dominates.
    pub fn entering_edge(&self, cfg: &Cfg, block: Block) -> Option<EdgeId> {
        let mut outside = cfg.incoming(block).iter().filter(|e| !self.dominates(block, e.from));
        outside.next().copied().filter(|_| outside.next().is_none())
    }
}

fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut idom = vec![UNKNOWN; cfg.order().len()];
    idom[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order().iter().enumerate().skip(1) {
            // Latest first, so that the many arms of an else-if chain each meet one step up.
            let predecessors = cfg.incoming(block).iter().rev().map(|edge| cfg.rank(edge.from));
            let common =
                predecessors.filter(|&from| idom[from] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (idom[a.max(b)], a.min(b));
                    }
                    a
                });
            let common = common.expect("a block's parent in the search precedes it");
            changed |= std::mem::replace(&mut idom[rank], common) != common;
        }
    }
    idom
}
