//! Natural loops and how they nest.
//!
//! An edge to a block that dominates its source is a back edge. That block is the loop's header,
//! and the loop is whatever reaches a back edge without passing the header. `goto` can make a
//! cycle with no header: that is no loop here, and [`Loops::is_reducible`] tells of it.

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Block, Cfg, Dominators, EdgeId, Function, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<Block>,
    /// The edges to the header from outside.
    pub entries: Vec<EdgeId>,
    pub back_edges: Vec<EdgeId>,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<Block, PackedOption<LoopId>>,
    reducible: bool,
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Arc<Loops> {
        Arc::clone(cfg.loops.get_or_init(|| Arc::new(Loops::find(cfg, dominators))))
    }

    fn find(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut found =
            Loops { loops: PrimaryMap::new(), innermost: SecondaryMap::new(), reducible: true };
        for &header in cfg.order().iter().rev() {
            let incoming = cfg.incoming(header);
            if incoming.iter().all(|edge| cfg.rank(edge.from) < cfg.rank(header)) {
                continue;
            }
            let (back_edges, entries): (Vec<EdgeId>, Vec<EdgeId>) =
                incoming.iter().partition(|edge| dominators.dominates(header, edge.from));
            found.reducible &= entries.iter().all(|edge| cfg.rank(edge.from) < cfg.rank(header));
            if !back_edges.is_empty() {
                let (parent, blocks, is_innermost) = (None, Vec::new(), true);
                found.add(
                    cfg,
                    Loop { header, parent, depth: 1, is_innermost, blocks, entries, back_edges },
                );
            }
        }
        for id in found.loops.keys().rev() {
            found.loops[id].depth += found[id].parent.map_or(0, |parent| found[parent].depth);
        }
        for &block in cfg.order() {
            let mut enclosing = found.innermost(block);
            while let Some(id) = enclosing {
                found.loops[id].blocks.push(block);
                enclosing = found[id].parent;
            }
        }
        found
    }

    /// Every loop, inner ones before those around them.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Whether every cycle is a loop.
    pub fn is_reducible(&self) -> bool {
        self.reducible
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].expand()
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// How many loops a block is in.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        // A loop is found after those inside it, so it has the larger id.
        std::iter::successors(self.innermost(block), |&inner| self[inner].parent)
            .find(|&around| around >= id)
            == Some(id)
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, func: &Function, id: LoopId, value: Value) -> bool {
        func.block_of(value).is_some_and(|block| !self.contains(id, block))
    }

    /// The edges that leave the loop.
    pub fn exits(&self, func: &Function, id: LoopId) -> Vec<EdgeId> {
        let edges = self[id].blocks.iter().flat_map(|&block| func.edges(block));
        edges.filter(|&edge| !self.contains(id, func.target(edge))).collect()
    }

    /// Walks back from the back edges, adopting the loops already found on the way.
    fn add(&mut self, cfg: &Cfg, new: Loop) {
        let mut pending: Vec<Block> = new.back_edges.iter().map(|edge| edge.from).collect();
        let id = self.loops.push(new);
        self.innermost[self.loops[id].header] = id.into();
        while let Some(block) = pending.pop() {
            let nest = std::iter::successors(self.innermost(block), |&inner| self[inner].parent);
            match nest.last() {
                Some(outermost) if outermost == id => {}
                Some(inner) => {
                    self.loops[inner].parent = Some(id);
                    self.loops[id].is_innermost = false;
                    pending.extend(self[inner].entries.iter().map(|edge| edge.from));
                }
                None => {
                    self.innermost[block] = id.into();
                    pending.extend(cfg.incoming(block).iter().map(|edge| edge.from));
                }
            }
        }
    }
}
