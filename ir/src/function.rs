//! A function in SSA form, and the ways to read it. Only a `Builder` can change one.

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::analysis::KnownCfg;
use crate::assembly::Assembled;
use crate::{Int, Op, Pos, Position, Positions, Span, Ty};

/// An instruction or a block parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

impl Value {
    /// Every function with a body has this one.
    pub const FIRST: Value = Value(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

pub type Values = SmallVec<[Value; 4]>;

/// A way out of a block, with a value for each parameter of its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

impl Edge {
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge { target, args: Values::from_slice(args) }
    }
}

/// Names an edge: two edges may join the same two blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EdgeId {
    pub from: Block,
    pub index: u32,
}

/// What is passed and returned, after the conventions that `Op::Call` describes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Ty>,
    pub results: Vec<Ty>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// It has a body.
    #[default]
    Go,
    /// It is this symbol of the runtime, called by C's convention.
    Runtime(String),
    /// It is machine code already.
    Assembly(Arc<Assembled>),
    /// It has no code anywhere, or else needs the named feature, which our runtime lacks.
    /// A program that reaches it can be explored, but not linked.
    Missing(Option<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    /// It belongs to a package that the user named, so reports are about it.
    pub target: bool,
    /// `//go:noinline`: callers may assume nothing about what it does or returns.
    pub noinline: bool,
    /// `//go:noescape`: it has no body, and keeps none of the pointers that it is given.
    pub noescape: bool,
    /// The compiler wrote it to forward a call. Tracebacks and `recover` look through it.
    pub wrapper: bool,
    /// It initializes a package, so it runs once.
    pub initializer: bool,
    /// Through `unsafe`, it may see one variable under two types.
    pub puns: bool,
}

impl Attributes {
    /// Each attribute, with its name in the text form.
    pub(crate) fn flags(&mut self) -> Vec<(&'static str, &mut bool)> {
        let Attributes { target, noinline, noescape, wrapper, initializer, puns } = self;
        vec![
            ("target", target),
            ("noinline", noinline),
            ("noescape", noescape),
            ("wrapper", wrapper),
            ("initializer", initializer),
            ("puns", puns),
        ]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ValueData {
    pub op: Op,
    pub args: Values,
    pub ty: Ty,
    pub pos: Pos,
    /// The identifier of the variable that it was first assigned to.
    pub name: Span,
    /// Whether it stands for the source text at its position, rather than being a pass's scaffolding.
    pub is_spelled: bool,
}

/// Kept apart from [`ValueData`], so that walking a large function stays within the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Links {
    /// None once it is removed.
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Value>,
    pub next: PackedOption<Value>,
    /// Uses are redirected lazily, so that replacing a value takes constant time.
    pub replacement: PackedOption<Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BlockData {
    pub params: Values,
    pub first: PackedOption<Value>,
    pub last: PackedOption<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    pub cold: bool,
    pub removed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// The symbol, as Go names it: `main.f`, `main.(*T).m`, `main.f.func1`.
    pub name: String,
    /// The whole declaration or literal.
    pub span: Span,
    pub signature: Signature,
    pub linkage: Linkage,
    pub attributes: Attributes,
    pub(crate) positions: Positions,
    pub(crate) values: PrimaryMap<Value, ValueData>,
    pub(crate) links: PrimaryMap<Value, Links>,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    pub(crate) cfg: KnownCfg,
    /// Whether a value was replaced since the chains of replacements were last shortened.
    pub(crate) has_long_replacements: bool,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    /// A function with no blocks yet.
    pub fn new(name: String, signature: Signature) -> Function {
        Function { name, signature, ..Function::default() }
    }

    pub fn has_body(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn assembled(&self) -> Option<&Assembled> {
        if let Linkage::Assembly(code) = &self.linkage { Some(code) } else { None }
    }

    /// The number of value ids handed out so far, for sizing tables.
    pub fn value_ids(&self) -> usize {
        self.values.len()
    }

    pub fn block_ids(&self) -> usize {
        self.blocks.len()
    }

    /// All blocks, reachable or not, oldest first. `Cfg::order` has just the reachable ones.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.iter().filter(|(_, data)| !data.removed).map(|(block, _)| block)
    }

    pub fn params(&self, block: Block) -> &[Value] {
        &self.blocks[block].params
    }

    /// A block's instructions in order, the terminator last.
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_backward(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.blocks[block].last.expand(), |&inst| self.previous_inst(inst))
    }

    /// A block's parameters, then its instructions.
    pub fn values(&self, block: Block) -> impl Iterator<Item = Value> {
        self.params(block).iter().copied().chain(self.insts(block))
    }

    pub fn first_inst(&self, block: Block) -> Option<Value> {
        self.blocks[block].first.expand()
    }

    pub fn next_inst(&self, inst: Value) -> Option<Value> {
        self.links[inst].next.expand()
    }

    pub fn previous_inst(&self, inst: Value) -> Option<Value> {
        self.links[inst].previous.expand()
    }

    pub fn is_terminated(&self, block: Block) -> bool {
        self.blocks[block].last.expand().is_some_and(|last| self.op(last).is_terminator())
    }

    pub fn terminator(&self, block: Block) -> Value {
        self.blocks[block].last.expect("a finished block has a terminator")
    }

    /// Whether the block is expected to run rarely.
    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block].cold
    }

    pub fn edges(&self, from: Block) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        (0..self.blocks[from].edges.len() as u32).map(move |index| EdgeId { from, index })
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.blocks[block].edges.iter().map(|edge| edge.target)
    }

    pub fn target(&self, edge: EdgeId) -> Block {
        self.stored_edge(edge).target
    }

    pub fn edge_args(&self, edge: EdgeId) -> impl ExactSizeIterator<Item = Value> {
        self.stored_edge(edge).args.iter().map(|&arg| self.resolve(arg))
    }

    pub fn edge_arg(&self, edge: EdgeId, index: usize) -> Value {
        self.resolve(self.stored_edge(edge).args[index])
    }

    pub fn edge(&self, edge: EdgeId) -> Edge {
        Edge { target: self.target(edge), args: self.edge_args(edge).collect() }
    }

    /// A removed value still has its operation, type, operands and position.
    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.values[value].ty
    }

    /// The operands. Those of a terminator do not include what its edges pass.
    pub fn args(&self, value: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator {
        self.values[value].args.iter().map(|&arg| self.resolve(arg))
    }

    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.resolve(self.values[value].args[index])
    }

    /// The first `N` operands: `let [index, len] = func.operands(check);`.
    pub fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        std::array::from_fn(|index| self.arg(value, index))
    }

    /// The block that a value is in, unless it was removed.
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.links[value].block.expand()
    }

    pub fn is_removed(&self, value: Value) -> bool {
        self.links[value].block.is_none()
    }

    /// The place of a parameter among those of its block.
    pub fn param_index(&self, param: Value) -> Option<usize> {
        // Parameters are only ever appended, so they are sorted.
        self.params(self.block_of(param)?).binary_search(&param).ok()
    }

    /// What stands for `value` now: itself, unless it was replaced.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(replacement) = self.links[value].replacement.expand() {
            value = replacement;
        }
        value
    }

    /// The bits of a constant scalar.
    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(value) { Some(bits) } else { None }
    }

    pub fn int_constant(&self, value: Value) -> Option<Int> {
        Some(Int::from_bits(self.ty(value).as_int()?, self.constant(value)?))
    }

    pub fn pos(&self, value: Value) -> Pos {
        self.values[value].pos
    }

    pub fn position(&self, value: Value) -> Position {
        self.positions.get(self.pos(value))
    }

    pub fn positions(&self) -> &Positions {
        &self.positions
    }

    /// The identifier of the Go variable that holds the value, if one does.
    pub fn variable(&self, value: Value) -> Option<Span> {
        Some(self.values[value].name).filter(|&name| name != Span::NONE)
    }

    /// Whether a value stands for something that the programmer wrote: it was built from the
    /// source, or is a copy of such a value, or took the place of one.
    pub fn is_spelled(&self, value: Value) -> bool {
        self.values[value].is_spelled
    }

    /// Says that all the values so far were built from the source.
    pub fn mark_spelled(&mut self) {
        self.values.values_mut().for_each(|data| data.is_spelled = true);
    }

    /// Whether two functions have the same values in the same blocks.
    pub fn same_code(&self, other: &Function) -> bool {
        let same_value = |value| {
            (self.op(value), self.ty(value)) == (other.op(value), other.ty(value))
                && self.args(value).eq(other.args(value))
        };
        self.blocks().eq(other.blocks())
            && self.blocks().all(|block| {
                self.values(block).eq(other.values(block))
                    && self.values(block).all(same_value)
                    && self
                        .edges(block)
                        .map(|it| self.edge(it))
                        .eq(other.edges(block).map(|it| other.edge(it)))
            })
    }

    /// Points every use straight at what stands for it now, which keeps `resolve` quick.
    pub(crate) fn shorten_replacements(&mut self) {
        if !std::mem::take(&mut self.has_long_replacements) {
            return;
        }
        for value in (0..self.values.len()).map(Value::new) {
            let end = self.resolve(value);
            let mut at = value;
            while let Some(next) = self.links[at].replacement.expand() {
                self.links[at].replacement = end.into();
                at = next;
            }
        }
    }

    fn stored_edge(&self, edge: EdgeId) -> &Edge {
        &self.blocks[edge.from].edges[edge.index as usize]
    }
}
