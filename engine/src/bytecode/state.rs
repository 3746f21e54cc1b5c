//! How an interpreter's frame stands for the values of the SSA. By this a running loop moves into
//! compiled code, and a failed guard moves back.

use ir::{Block, Ty, Value};

use super::graph::{Exit, Node, Word};
use super::schedule::Step;
use super::{Constant, Name, Translation};

/// A place at which the interpreter can take over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    Start(Block),
    /// Its operands are on the stack.
    BeforeCall(Value),
    /// Its results are.
    AfterCall(Value),
}

#[derive(Clone, Debug)]
pub enum Source {
    /// One of a value's words.
    Value(Value, u32),
    Constant(Constant),
}

/// What a frame must hold at a point.
pub struct State {
    pub offset: u32,
    pub stack_depth: u32,
    /// A word of the frame, and its content with an offset to add.
    pub words: Vec<(u64, Source, u32)>,
}

pub struct View {
    pub locals: Vec<(u32, Meaning)>,
    pub stack: Vec<Meaning>,
}

/// What is known of a word of a frame.
#[derive(Clone, Copy, Default)]
pub struct Meaning {
    pub ty: Option<Ty>,
    /// Which word of which value it is.
    pub origin: Option<(Value, u32)>,
    pub name: Option<Name>,
}

/// Where a frame has a word of a value, but for an offset to add.
pub enum Home {
    Local(u32),
    Constant(Constant),
    /// Nothing reads it again.
    Dead,
}

impl Translation {
    fn step_of(&self, point: Point) -> Option<usize> {
        let is_call =
            |node: Node, call: Value| self.graph.operation(node).is_some_and(|it| it.value == call);
        self.steps.iter().position(|step| match (step, point) {
            (&Step::Label(block), Point::Start(wanted)) => block == wanted,
            (&Step::Run(node), Point::BeforeCall(call) | Point::AfterCall(call)) => {
                is_call(node, call)
            }
            _ => false,
        })
    }

    /// The operand stack just before a step.
    fn stack(&self, next: usize) -> Vec<Word> {
        let label = self.steps[..=next].iter().rposition(|step| matches!(step, Step::Label(_)));
        let mut stack: Vec<Word> = Vec::new();
        for step in &self.steps[label.unwrap_or(next)..next] {
            match *step {
                Step::Push(node) => stack.push(node.into()),
                Step::Offset(bytes) => stack.last_mut().expect("it has an operand").offset = bytes,
                Step::Store(_) | Step::Pop => _ = stack.pop(),
                Step::Run(node) => {
                    let operation = self.graph.operation(node).expect("only an operation runs");
                    stack.truncate(stack.len() - operation.operands.len());
                    stack.extend((0..operation.results).map(|it| Word::from(node.result(it))));
                }
                Step::Label(_) | Step::Exit(..) => {}
            }
        }
        stack
    }

    fn live_locals(&self, at: usize) -> impl Iterator<Item = (u32, Node)> {
        let live =
            self.graph.nodes.keys().filter(move |&node| self.locals.is_live(node, at as u32));
        live.filter_map(|node| Some((self.locals.slots[node]?, node)))
    }

    /// What a frame holds, just before the instruction at an offset.
    pub fn view(&self, offset: u32) -> View {
        let at = self.offsets.partition_point(|&start| start <= offset).saturating_sub(1);
        let is_unwritten =
            |node: Node| matches!(self.steps[at], Step::Store(stored) if stored == node);
        let locals = self.live_locals(at).filter(|&(_, node)| !is_unwritten(node));
        let meaning = |Word { node, offset }: Word| {
            // One constant stands for all that are equal to it.
            let is_itself = offset == 0 && self.graph.constant(node).is_none();
            let data = &self.graph.nodes[node];
            let (origin, name) = if is_itself { (data.origin, data.name) } else { (None, None) };
            Meaning { ty: data.ty, origin, name }
        };
        let mut locals = Vec::from_iter(locals.map(|(slot, node)| (slot, meaning(node.into()))));
        locals.sort_by_key(|it| it.0);
        // The moves of an edge have no steps of their own.
        let is_within = self.offsets[at] < offset
            && matches!(self.steps[at], Step::Exit(block, _) if self.graph.blocks[block].exit != Exit::Return);
        let stack = if is_within { Vec::new() } else { self.stack(at) };
        View { locals, stack: stack.into_iter().map(meaning).collect() }
    }

    /// `None` if the frame holds a word that only lowering knows of.
    pub fn state(&self, point: Point) -> Option<State> {
        let at = self.step_of(point)?;
        let next = at + usize::from(matches!(point, Point::AfterCall(_)));
        let stack = self.stack(next);
        let locals = self.live_locals(at).map(|(slot, node)| (u64::from(slot), Word::from(node)));
        // The word at the bottom of the stack is no operand: it is what the top's register held.
        let words = locals.chain((self.code.frame_words + 1..).zip(stack.iter().copied())).map(
            |(slot, word)| {
                let source = match self.graph.constant(word.node) {
                    Some(constant) => Source::Constant(constant.clone()),
                    None => self.graph.nodes[word.node]
                        .origin
                        .map(|(value, index)| Source::Value(value, index))?,
                };
                Some((slot, source, word.offset))
            },
        );
        Some(State {
            offset: self.offsets[next],
            stack_depth: stack.len() as u32,
            words: words.collect::<Option<_>>()?,
        })
    }

    /// Tells, for any value, where its words are at the start of a block.
    pub fn homes(&self, block: Block) -> Option<impl Fn(Value) -> Vec<(Home, u32)>> {
        let at = self.step_of(Point::Start(block))? as u32;
        let home =
            move |word: &Word| match (self.graph.constant(word.node), self.locals.slots[word.node])
            {
                (Some(constant), _) => (Home::Constant(constant.clone()), word.offset),
                (_, Some(slot)) if self.locals.is_live(word.node, at) => {
                    (Home::Local(slot), word.offset)
                }
                _ => (Home::Dead, 0),
            };
        Some(move |value| self.graph.words_of(value).iter().map(home).collect())
    }

    /// The block whose branch is the only way to this one.
    pub fn branch_before(&self, block: Block) -> Option<Block> {
        let [(from, _)] = self.graph.blocks[block].incoming[..] else { return None };
        (self.graph.blocks[from].exit == Exit::Branch).then_some(from)
    }
}
