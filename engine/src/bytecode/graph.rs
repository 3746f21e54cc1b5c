//! A function as instructions on words, before it is known which words pass on the stack.

use ir::{Block, EntityRef, SecondaryMap, Ty, Value};
use smallvec::SmallVec;

use super::{Constant, Name};
use crate::table::Opcode;

/// An instruction and its first result, a later result, a block's parameter, or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(u32);

impl EntityRef for Node {
    fn new(index: usize) -> Node {
        Node(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    /// The results of one instruction have consecutive numbers.
    pub fn result(self, index: u32) -> Node {
        Node(self.0 + index)
    }
}

/// A node's word plus an offset. So a field's address takes no instruction until it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub node: Node,
    pub offset: u32,
}

impl From<Node> for Word {
    fn from(node: Node) -> Word {
        Word { node, offset: 0 }
    }
}

pub type Words = SmallVec<[Word; 4]>;

/// What an instruction must stay in order with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Free,
    /// It must follow the checks before it, and precede the writes after it.
    Reads,
    Panics,
    Writes,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Number(u64),
    Constant(Constant),
    /// A word among the frame's variables.
    Variable(u64),
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub opcode: Opcode,
    pub argument: Operand,
    pub operands: Words,
    pub results: u32,
    pub order: Order,
    /// The instruction of the SSA that it is part of.
    pub value: Value,
    /// For an adaptive instruction.
    pub detail: Option<Constant>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Constant(Constant),
    Parameter,
    Operation(Operation),
    ResultOf(Node),
}

#[derive(Clone, Debug)]
pub struct NodeData {
    pub kind: Kind,
    pub block: Block,
    pub point: u32,
    /// Which word of which of the frontend's values it is, if it is one.
    pub origin: Option<(Value, u32)>,
    pub name: Option<Name>,
    /// Its type, if it is a word of some value.
    pub ty: Option<Ty>,
    pub uses: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    Jump,
    Branch,
    Switch,
    Return,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub parameters: Vec<Node>,
    pub body: Vec<Node>,
    pub exit: Exit,
    pub operands: Words,
    pub point: u32,
    /// Each with a word for each parameter of its target.
    pub edges: SmallVec<[(Block, Words); 2]>,
    /// The block of each edge into it, and that edge's index there.
    pub incoming: SmallVec<[(Block, u32); 2]>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: ir::PrimaryMap<Node, NodeData>,
    pub blocks: SecondaryMap<Block, BlockData>,
    /// A reverse postorder, which is that of the code.
    pub order: Vec<Block>,
    /// Where the words of each value start and end in `words`.
    pub spans: SecondaryMap<Value, (u32, u32)>,
    pub words: Vec<Word>,
    pub variable_words: u64,
    /// The address of the record of deferred calls, which a recovery needs from anywhere.
    pub defers: Option<Node>,
}

impl Graph {
    pub fn words_of(&self, value: Value) -> &[Word] {
        let (start, end) = self.spans[value];
        &self.words[start as usize..end as usize]
    }

    pub fn operation(&self, node: Node) -> Option<&Operation> {
        if let Kind::Operation(it) = &self.nodes[node].kind { Some(it) } else { None }
    }

    pub fn constant(&self, node: Node) -> Option<&Constant> {
        if let Kind::Constant(it) = &self.nodes[node].kind { Some(it) } else { None }
    }

    pub fn number(&self, word: Word) -> Option<u64> {
        match self.constant(word.node)? {
            Constant::Number(number) => Some(number.wrapping_add(word.offset.into())),
            _ => None,
        }
    }
}

/// The bits in a word of this type that count.
pub fn bits(ty: Ty) -> u32 {
    match ty {
        Ty::Bool => 8,
        Ty::Int(int) => int.bits(),
        Ty::F32 => 32,
        _ => 64,
    }
}

pub fn is_signed(ty: Ty) -> bool {
    ty.as_int().is_some_and(ir::IntTy::is_signed)
}
