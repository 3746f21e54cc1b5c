//! Numbers the places in a function so that what a place dominates is an interval.

use ir::{Block, Cfg, Dominators, EdgeId, EntityRef, Function, Value};

/// The moment just before an instruction, at the top of a block, or on an edge.
pub type Point = u32;

/// The points that some point dominates, starting with itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: Point,
    pub end: Point,
}

impl Extent {
    pub const EVERYWHERE: Extent = Extent { start: 0, end: Point::MAX };

    pub fn contains(self, point: Point) -> bool {
        self.start <= point && point < self.end
    }
}

pub struct Points {
    values: Vec<Point>,
    blocks: Vec<Extent>,
    /// For each block, the edge that dominates it. That edge has the point before the block's.
    entering: Vec<Option<EdgeId>>,
    /// The blocks in the order of their points.
    pub order: Vec<Block>,
}

impl Points {
    pub fn new(func: &Function, cfg: &Cfg, dominators: &Dominators) -> Points {
        let mut points = Points {
            values: vec![0; func.value_ids()],
            blocks: vec![Extent::default(); func.block_ids()],
            entering: vec![None; func.block_ids()],
            order: Vec::with_capacity(cfg.order().len()),
        };
        let (mut next, mut pending) = (0, vec![Function::ENTRY]);
        while let Some(block) = pending.pop() {
            points.order.push(block);
            points.entering[block.index()] = dominators.entering_edge(cfg, block);
            let start = next + 1;
            func.params(block).iter().for_each(|param| points.values[param.index()] = start);
            next = start + 1;
            for inst in func.insts(block) {
                points.values[inst.index()] = next;
                next += 1;
            }
            next += func.edges(block).len() as Point;
            points.blocks[block.index()] = Extent { start, end: next };
            pending.extend(dominators.children(block).iter().rev());
        }
        for &block in points.order.iter().rev() {
            if let Some(last) = dominators.children(block).last() {
                points.blocks[block.index()].end = points.blocks[last.index()].end;
            }
        }
        points
    }

    pub fn of(&self, value: Value) -> Point {
        self.values[value.index()]
    }

    pub fn block(&self, block: Block) -> Extent {
        self.blocks[block.index()]
    }

    /// Where an instruction has run.
    pub fn after(&self, func: &Function, inst: Value) -> Extent {
        let block = func.block_of(inst).expect("the instruction is in the function");
        Extent { start: self.of(inst) + 1, end: self.block(block).end }
    }

    pub fn entering(&self, block: Block) -> Option<EdgeId> {
        self.entering[block.index()]
    }

    /// Where an edge has been taken.
    pub fn edge(&self, func: &Function, edge: EdgeId) -> Extent {
        let target = func.target(edge);
        if self.entering(target) == Some(edge) {
            let Extent { start, end } = self.block(target);
            return Extent { start: start - 1, end };
        }
        let start = self.of(func.terminator(edge.from)) + 1 + edge.index;
        Extent { start, end: start + 1 }
    }
}
