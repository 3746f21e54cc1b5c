//! Orders each block's instructions so that a word that is used once waits on the stack.
//!
//! The walk goes backward. An operand's instruction is moved down to just before its user, unless
//! that would take it past something that it must stay in order with. This finds the source's
//! expressions again. Any other word goes through a local.

use ir::{Block, EntitySet};

use super::graph::*;

#[derive(Clone, Debug)]
pub enum Step {
    Label(Block),
    /// Pushes a constant or a local.
    Push(Node),
    Offset(u32),
    Run(Node),
    Store(Node),
    Pop,
    /// Ends a block. The words for these parameters of a jump's target are on the stack.
    Exit(Block, Vec<Node>),
}

struct Scheduler<'a> {
    graph: &'a Graph,
    block: Block,
    /// Backward.
    steps: Vec<Step>,
    taken: EntitySet<Node>,
    /// The instructions yet to be placed: all, those that are not free, and those that write.
    waiting: [Vec<Node>; 3],
}

pub fn run(graph: &Graph) -> Vec<Step> {
    let (steps, taken, waiting) = Default::default();
    let mut this = Scheduler { graph, block: ir::Function::ENTRY, steps, taken, waiting };
    graph.order.iter().rev().for_each(|&block| this.block(block));
    this.steps.reverse();
    this.steps
}

impl Scheduler<'_> {
    fn block(&mut self, block: Block) {
        let (graph, data) = (self.graph, &self.graph.blocks[block]);
        self.block = block;
        for (list, least) in self.waiting.iter_mut().zip([Order::Free, Order::Reads, Order::Writes])
        {
            list.clear();
            list.extend(
                data.body
                    .iter()
                    .filter(|&&it| graph.operation(it).is_some_and(|it| it.order >= least)),
            );
        }
        let exit = self.steps.len();
        self.steps.push(Step::Exit(block, Vec::new()));
        match data.exit {
            Exit::Jump => {
                let (target, args) = &data.edges[0];
                let mut stacked = Vec::new();
                for (&parameter, &word) in graph.blocks[*target].parameters.iter().zip(args).rev() {
                    if graph.operation(word.node).is_some_and(|it| it.results == 1)
                        && self.can_move(word.node)
                    {
                        self.operands(&[word]);
                        stacked.insert(0, parameter);
                    }
                }
                self.steps[exit] = Step::Exit(block, stacked);
            }
            // Each test reads the operand again.
            Exit::Switch => {}
            Exit::Branch | Exit::Return | Exit::Unreachable => self.operands(&data.operands),
        }
        for &node in data.body.iter().rev() {
            if !self.taken.contains(node) {
                for result in
                    (0..graph.operation(node).expect("in a body").results).map(|it| node.result(it))
                {
                    self.steps.push(if graph.nodes[result].uses == 0 {
                        Step::Pop
                    } else {
                        Step::Store(result)
                    });
                }
                self.run(node);
            }
        }
        self.steps.push(Step::Label(block));
    }

    fn run(&mut self, node: Node) {
        self.taken.insert(node);
        self.steps.push(Step::Run(node));
        self.operands(&self.graph.operation(node).expect("in a body").operands);
    }

    fn operands(&mut self, mut words: &[Word]) {
        while let Some((last, rest)) = words.split_last() {
            if last.offset != 0 {
                self.steps.push(Step::Offset(last.offset));
            }
            // Several results stay on the stack only if all are wanted there, in their order.
            let first = if let Kind::ResultOf(first) = self.graph.nodes[last.node].kind {
                first
            } else {
                last.node
            };
            let earlier = self.graph.operation(first).map_or(0, |it| it.results - 1);
            let start = rest
                .len()
                .checked_sub(earlier as usize)
                .filter(|_| last.node == first.result(earlier));
            let is_whole = |&start: &usize| {
                rest[start..].iter().copied().eq((0..earlier).map(|it| first.result(it).into()))
            };
            if let Some(start) = start.filter(is_whole)
                && self.can_move(first)
            {
                self.run(first);
                words = &rest[..start];
            } else {
                self.steps.push(Step::Push(last.node));
                words = rest;
            }
        }
    }

    fn last_waiting(&mut self, list: usize) -> Option<Node> {
        while self.waiting[list].pop_if(|node| self.taken.contains(*node)).is_some() {}
        self.waiting[list].last().copied()
    }

    fn can_move(&mut self, node: Node) -> bool {
        let graph = self.graph;
        let Some(operation) =
            graph.operation(node).filter(|_| graph.nodes[node].block == self.block)
        else {
            return false;
        };
        (0..operation.results).all(|it| graph.nodes[node.result(it)].uses == 1)
            && match operation.order {
                Order::Free => true,
                Order::Reads => self.last_waiting(2).is_none_or(|writer| writer < node),
                Order::Panics => self.last_waiting(1) == Some(node),
                // Nothing overtakes a call, so that compiled code can rebuild the frame there.
                Order::Writes => self.last_waiting(0) == Some(node),
            }
    }
}
