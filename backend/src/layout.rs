//! The order of a function's blocks, which both the register allocator and the machine code follow.
//!
//! It is reverse postorder, except that each loop's blocks are kept together. Cold blocks keep
//! their place in it, and are moved to the end only after registers are allocated.

use std::sync::Arc;

use ir::{Block, Cfg, Dominators, EntitySet, Function, LoopId, Loops, Op};

pub struct Layout {
    pub cfg: Arc<Cfg>,
    pub loops: Arc<Loops>,
    pub dominators: Arc<Dominators>,
    pub order: Vec<Block>,
    cold: EntitySet<Block>,
}

impl Layout {
    pub fn new(func: &Function) -> Layout {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(func, &cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut order = Vec::with_capacity(cfg.order().len());
        place(&loops, None, cfg.order(), &mut order);
        Layout { cold: cold_blocks(func, &cfg), cfg, loops, dominators, order }
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.cold.contains(block)
    }

    /// The innermost loop around a block, unless the block is cold.
    pub fn hot_loop(&self, block: Block) -> Option<LoopId> {
        self.loops.innermost(block).filter(|_| !self.is_cold(block))
    }
}

/// Appends the blocks of one loop, with the whole of each inner loop at the place of its header.
fn place(loops: &Loops, current: Option<LoopId>, blocks: &[Block], order: &mut Vec<Block>) {
    for &block in blocks {
        if loops.innermost(block) == current {
            order.push(block);
        } else if let Some(inner) = loops.headed_by(block).filter(|&id| loops[id].parent == current)
        {
            place(loops, Some(inner), &loops[inner].blocks, order);
        }
    }
}

/// Those marked as cold, those that can only end in a panic, and those that only these lead to.
fn cold_blocks(func: &Function, cfg: &Cfg) -> EntitySet<Block> {
    let mut cold = EntitySet::with_capacity(func.block_ids());
    let after_entry = &cfg.order()[1..];
    for &block in after_entry.iter().rev() {
        let returns = func.op(func.terminator(block)) == Op::Return;
        if !returns && func.successors(block).all(|next| cold.contains(next)) {
            cold.insert(block);
        }
    }
    for &block in after_entry {
        if func.is_cold(block) || cfg.incoming(block).iter().all(|edge| cold.contains(edge.from)) {
            cold.insert(block);
        }
    }
    cold
}
