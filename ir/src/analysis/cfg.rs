//! The control-flow graph: which blocks are reachable, in what order, and by which edges.

use std::sync::{Arc, OnceLock};

use cranelift_entity::{EntityRef, EntitySet};
use petgraph::visit::{
    DfsPostOrder, GraphBase, GraphRef, IntoNeighbors, VisitMap, Visitable, Walker,
};

use super::Groups;
use crate::{Block, Dominators, Edge, EdgeId, Function, Loops, Value};

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    ranks: Vec<u32>,
    incoming: Groups<EdgeId>,
    pub(super) dominators: OnceLock<Arc<Dominators>>,
    pub(super) loops: OnceLock<Arc<Loops>>,
}

/// A function's graph, if it has been found since it last changed.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownCfg(OnceLock<Arc<Cfg>>);

impl KnownCfg {
    #[inline]
    pub fn forget(&mut self) {
        self.0.take();
    }
}

/// Whether it is known makes no difference to a function.
impl PartialEq for KnownCfg {
    fn eq(&self, _: &KnownCfg) -> bool {
        true
    }
}

impl Cfg {
    pub fn new(func: &Function) -> Arc<Cfg> {
        Arc::clone(func.cfg.0.get_or_init(|| Arc::new(Cfg::find(func))))
    }

    fn find(func: &Function) -> Cfg {
        let graph = Graph(func);
        let mut order = Vec::with_capacity(func.block_ids());
        order.extend(DfsPostOrder::new(graph, Function::ENTRY).iter(graph));
        order.reverse();
        let mut ranks = vec![UNREACHABLE; func.block_ids()];
        let mut edges = Vec::with_capacity(2 * order.len());
        for (rank, &block) in (0..).zip(&order) {
            ranks[block.index()] = rank;
            edges.extend(func.edges(block).map(|edge| (func.target(edge).index(), edge)));
        }
        let incoming = Groups::new(func.block_ids(), &edges);
        Cfg { order, ranks, incoming, dominators: OnceLock::new(), loops: OnceLock::new() }
    }

    /// The reachable blocks in reverse postorder: each comes after its dominators, and after all
    /// its predecessors except those that close a cycle.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Every reachable instruction, in the order of the blocks.
    pub fn insts(&self, func: &Function) -> Vec<Value> {
        let mut insts = Vec::with_capacity(func.value_ids());
        self.order.iter().for_each(|&block| insts.extend(func.insts(block)));
        insts
    }

    /// The place of a reachable block in [`Cfg::order`].
    pub fn rank(&self, block: Block) -> usize {
        self.ranks[block.index()] as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks.get(block.index()).is_some_and(|&rank| rank != UNREACHABLE)
    }

    /// The edges into a block from reachable blocks.
    pub fn incoming(&self, block: Block) -> &[EdgeId] {
        self.incoming.get(block.index())
    }
}

/// A function as petgraph sees it.
#[derive(Clone, Copy)]
pub(super) struct Graph<'a>(pub &'a Function);

pub(super) struct Visited(EntitySet<Block>);

impl GraphBase for Graph<'_> {
    type EdgeId = EdgeId;
    type NodeId = Block;
}

impl GraphRef for Graph<'_> {}

impl<'a> IntoNeighbors for Graph<'a> {
    type Neighbors = std::iter::Map<std::slice::Iter<'a, Edge>, fn(&Edge) -> Block>;

    fn neighbors(self, block: Block) -> Self::Neighbors {
        self.0.blocks[block].edges.iter().map(|edge| edge.target)
    }
}

impl Visitable for Graph<'_> {
    type Map = Visited;

    fn visit_map(&self) -> Visited {
        Visited(EntitySet::with_capacity(self.0.block_ids()))
    }

    fn reset_map(&self, visited: &mut Visited) {
        visited.0.clear();
    }
}

impl VisitMap<Block> for Visited {
    fn visit(&mut self, block: Block) -> bool {
        self.0.insert(block)
    }

    fn is_visited(&self, block: &Block) -> bool {
        self.0.contains(*block)
    }

    fn unvisit(&mut self, block: Block) -> bool {
        self.0.remove(block)
    }
}
