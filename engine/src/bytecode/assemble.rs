//! Turns the steps into code units: moves for the edges, jumps, prefixes and empty caches.

use ir::{Block, EntityRef, EntitySet, FuncId, Function, Program, SecondaryMap};
use rustc_hash::FxHashMap;

use super::graph::*;
use super::locals::{Locals, moves};
use super::schedule::Step;
use super::{Cache, CodeObject, Constant, Options};
use crate::layout::Probe;
use crate::table::Opcode::{self, *};
use crate::table::{Argument, order};

struct Item {
    opcode: Opcode,
    /// For a jump, a label until the offsets are known.
    argument: u64,
    point: u32,
}

struct Assembler<'a> {
    graph: &'a Graph,
    locals: &'a Locals,
    items: Vec<Item>,
    /// The item at each label. A block's label is its number, and those of edges follow.
    labels: Vec<usize>,
    ranks: SecondaryMap<Block, usize>,
    constants: Vec<Constant>,
    numbers: FxHashMap<Constant, u64>,
    caches: Vec<(usize, Cache)>,
    point: u32,
    depth: u32,
    deepest: u32,
}

/// Also returns the offset of each step.
pub fn run(
    program: &Program,
    id: FuncId,
    graph: &Graph,
    steps: &[Step],
    locals: &Locals,
    options: Options,
) -> (CodeObject, Vec<u32>) {
    let func = &program.funcs[id];
    let (items, mut ranks, constants, numbers, caches): (_, SecondaryMap<Block, usize>, _, _, _) =
        Default::default();
    graph.order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    let labels = vec![0; graph.order.iter().map(|block| block.index() + 1).max().unwrap_or(0)];
    let mut this = Assembler {
        graph,
        locals,
        items,
        labels,
        ranks,
        constants,
        numbers,
        caches,
        point: func.span.lo,
        depth: 0,
        deepest: 0,
    };
    if options.is_timed {
        this.emit(PROBE, Probe::CALL);
    }
    if options.is_recorded {
        this.emit(PROBE, Probe::RECORD);
    }
    if options.counts && func.has_body() {
        this.emit(COUNT_CALL, 0);
    }
    let counted = if options.counts { counted_paths(func, graph) } else { EntitySet::new() };
    // A push belongs to the line of the instruction that it is for.
    let mut points = vec![0; steps.len()];
    for (at, step) in steps.iter().enumerate().rev() {
        points[at] = match *step {
            Step::Run(node) | Step::Store(node) => graph.nodes[node].point,
            Step::Exit(block, _) => graph.blocks[block].point,
            Step::Pop => 0,
            Step::Label(_) | Step::Push(_) | Step::Offset(_) => points[at + 1],
        };
    }
    let mut starts = Vec::with_capacity(steps.len());
    for (step, point) in steps.iter().zip(points) {
        starts.push(this.items.len());
        this.point = if point == 0 { this.point } else { point };
        if options.is_timed
            && matches!(*step, Step::Exit(block, _) if graph.blocks[block].exit == Exit::Return)
        {
            this.emit(PROBE, Probe::RETURN);
        }
        this.step(step);
        if let (&Step::Label(block), true) = (step, options.counts) {
            if graph.blocks[block]
                .incoming
                .iter()
                .any(|&(from, _)| this.ranks[from] >= this.ranks[block])
            {
                this.emit_with_cache(COUNT_LOOP, 0, Cache::Loop(block));
            }
            if counted.contains(block) {
                this.emit_with_cache(COUNT_PATH, 0, Cache::Path(block));
            }
        }
    }
    let offsets = this.resolve_jumps();
    let (mut bytes, mut points) = (Vec::new(), Vec::<(u32, u32)>::new());
    for (item, span) in this.items.iter().zip(offsets.windows(2)) {
        if points.last().is_none_or(|last| last.1 != item.point) {
            points.push((span[0], item.point));
        }
        let prefixes = (span[1] - span[0]) / 2 - 1 - item.opcode.row().cache;
        (1..=prefixes).rev().for_each(|byte| {
            bytes.extend([EXTENDED_ARG as u8, (item.argument >> (8 * byte)) as u8])
        });
        bytes.extend([item.opcode as u8, item.argument as u8]);
        bytes.resize(span[1] as usize, 0);
    }
    let opcode_at = |item: usize| offsets[item + 1] - 2 - 2 * this.items[item].opcode.row().cache;
    let code = CodeObject {
        func: id,
        bytes,
        constants: this.constants,
        parameters: graph.blocks[Function::ENTRY].parameters.len() as u32,
        locals: locals.names.clone(),
        frame_words: graph
            .variable_words
            .saturating_add(locals.names.len() as u64 + u64::from(options.is_timed)),
        stack_size: this.deepest,
        points,
        caches: this.caches.into_iter().map(|(item, cache)| (opcode_at(item), cache)).collect(),
    };
    (code, starts.into_iter().map(|item| offsets[item]).collect())
}

/// The arms that the JIT might leave out, which are those that call, and the blocks before them.
fn counted_paths(func: &Function, graph: &Graph) -> EntitySet<Block> {
    let mut counted = EntitySet::new();
    for &block in graph.order.iter().filter(|block| block.index() < func.block_ids()) {
        if let [(from, _)] = graph.blocks[block].incoming[..]
            && graph.blocks[from].exit == Exit::Branch
            && func.insts(block).any(|inst| func.op(inst).is_call())
        {
            counted.insert(block);
            counted.insert(from);
        }
    }
    counted
}

impl Assembler<'_> {
    fn emit(&mut self, opcode: Opcode, argument: u64) {
        self.items.push(Item { opcode, argument, point: self.point });
    }

    fn emit_with_cache(&mut self, opcode: Opcode, argument: u64, cache: Cache) {
        self.caches.push((self.items.len(), cache));
        self.emit(opcode, argument);
    }

    fn adjust(&mut self, taken: usize, given: u32) {
        self.depth = self.depth - taken as u32 + given;
        self.deepest = self.deepest.max(self.depth);
    }

    fn number_of(&mut self, constant: &Constant) -> u64 {
        *self.numbers.entry(constant.clone()).or_insert_with(|| {
            self.constants.push(constant.clone());
            self.constants.len() as u64 - 1
        })
    }

    fn slot(&self, node: Node) -> u64 {
        self.locals.slots[node].expect("it does not stay on the stack").into()
    }

    fn push(&mut self, word: Word) {
        self.step(&Step::Push(word.node));
        if word.offset != 0 {
            self.step(&Step::Offset(word.offset));
        }
    }

    fn step(&mut self, step: &Step) {
        let graph = self.graph;
        let (opcode, argument) = match *step {
            Step::Label(block) => {
                return (self.labels[block.index()], self.depth) = (self.items.len(), 0);
            }
            Step::Exit(block, ref stacked) => return self.exit(block, stacked),
            Step::Push(node) => match graph.constant(node) {
                Some(&Constant::Number(small @ ..256)) => (LOAD_SMALL_INT, small),
                Some(constant) => (LOAD_CONST, self.number_of(constant)),
                None => (LOAD_FAST, self.slot(node)),
            },
            Step::Offset(bytes) => (OFFSET, bytes.into()),
            Step::Store(node) => (STORE_FAST, self.slot(node)),
            Step::Pop => (POP_TOP, 0),
            Step::Run(node) => {
                let operation = graph.operation(node).expect("only an operation runs");
                let argument = match &operation.argument {
                    Operand::Number(number) => *number,
                    Operand::Constant(constant) => self.number_of(constant),
                    Operand::Variable(word) => word.saturating_add(self.locals.names.len() as u64),
                };
                if operation.opcode.family().is_some() {
                    self.caches.push((
                        self.items.len(),
                        Cache::Site(operation.value, operation.detail.clone()),
                    ));
                }
                self.adjust(operation.operands.len(), operation.results);
                return self.emit(operation.opcode, argument);
            }
        };
        self.adjust(opcode.row().takes.into(), opcode.row().gives.into());
        self.emit(opcode, argument);
    }

    fn needed_moves(&self, edge: &(Block, Words), stacked: &[Node]) -> Vec<(Node, Word)> {
        let slots = &self.locals.slots;
        moves(self.graph, edge, stacked)
            .filter(|&(to, from)| from.offset != 0 || slots[to] != slots[from.node])
            .collect()
    }

    /// Every word is read before any is written, since an edge passes them all at once.
    fn follow(&mut self, from: Block, edge: &(Block, Words), stacked: &[Node], is_last: bool) {
        let moves = self.needed_moves(edge, stacked);
        moves.iter().for_each(|&(_, word)| self.push(word));
        let targets = stacked.iter().copied().chain(moves.iter().map(|it| it.0));
        targets.rev().for_each(|node| self.step(&Step::Store(node)));
        if !is_last || self.ranks[edge.0] != self.ranks[from] + 1 {
            self.emit(JUMP_FORWARD, edge.0.index() as u64);
        }
    }

    /// Takes the edge if the boolean on the stack is `truth`.
    fn follow_if(&mut self, from: Block, edge: &(Block, Words), truth: bool) {
        let jump = |truth: bool| if truth { POP_JUMP_IF_TRUE } else { POP_JUMP_IF_FALSE };
        self.adjust(1, 0);
        if self.is_plain(from, edge) {
            return self.emit(jump(truth), edge.0.index() as u64);
        }
        let past = self.labels.len();
        self.emit(jump(!truth), past as u64);
        self.follow(from, edge, &[], false);
        self.labels.push(self.items.len());
    }

    fn is_plain(&self, from: Block, edge: &(Block, Words)) -> bool {
        self.ranks[edge.0] > self.ranks[from] && self.needed_moves(edge, &[]).is_empty()
    }

    fn exit(&mut self, block: Block, stacked: &[Node]) {
        let data = &self.graph.blocks[block];
        match (data.exit, &data.edges[..]) {
            (Exit::Branch, [then, otherwise]) => {
                let is_next = |edge: &(Block, Words)| self.ranks[edge.0] == self.ranks[block] + 1;
                let tests_true =
                    !is_next(then) && (is_next(otherwise) || self.is_plain(block, then));
                let (tested, other) =
                    if tests_true { (then, otherwise) } else { (otherwise, then) };
                self.follow_if(block, tested, tests_true);
                self.follow(block, other, &[], true);
            }
            (_, [cases @ .., last]) => {
                for (index, edge) in (0..).zip(cases) {
                    self.push(data.operands[0]);
                    self.adjust(0, 1);
                    self.emit(LOAD_SMALL_INT, index);
                    self.adjust(2, 1);
                    self.emit(COMPARE, order::EQUAL);
                    self.follow_if(block, edge, true);
                }
                self.follow(block, last, stacked, true);
            }
            (Exit::Return, _) => match data.operands.len() {
                0 => self.emit(RETURN_NONE, 0),
                1 => self.emit(RETURN_VALUE, 0),
                count => self.emit(RETURN_WORDS, count as u64),
            },
            _ => self.emit(UNREACHABLE, 0),
        }
    }

    /// Gives the offset of each item, and of the end. A jump that grows a prefix may push another
    /// out of range, so this goes on until none grows.
    fn resolve_jumps(&mut self) -> Vec<u32> {
        const MOST_HOPS: usize = 8;
        let mut jumps: Vec<(usize, usize)> = Vec::new();
        for (at, item) in self
            .items
            .iter()
            .enumerate()
            .filter(|it| it.1.opcode.row().argument == Argument::Forward)
        {
            let mut target = self.labels[item.argument as usize];
            // A jump to a jump goes straight on. Only a plain one can go backward.
            for _ in 0..MOST_HOPS {
                let next = Some(&self.items[target]).filter(|it| it.opcode == JUMP_FORWARD);
                let next = next.map(|it| self.labels[it.argument as usize]);
                target =
                    next.filter(|&next| next > at || item.opcode == JUMP_FORWARD).unwrap_or(target);
            }
            jumps.push((at, target));
        }
        for &(at, target) in &jumps {
            let item = &mut self.items[at];
            (item.opcode, item.argument) =
                (if target <= at { JUMP_BACKWARD } else { item.opcode }, 0);
        }
        let prefixes = |argument: u64| argument.max(1).ilog2() / 8;
        loop {
            let mut offsets = vec![0];
            for item in &self.items {
                offsets.push(
                    offsets[offsets.len() - 1]
                        + 2 * (prefixes(item.argument) + 1 + item.opcode.row().cache),
                );
            }
            let mut has_grown = false;
            for &(at, target) in &jumps {
                let distance = u64::from(offsets[at + 1].abs_diff(offsets[target]) / 2);
                has_grown |= prefixes(distance) > prefixes(self.items[at].argument);
                self.items[at].argument = distance;
            }
            if !has_grown {
                return offsets;
            }
        }
    }
}
