//! Bytecode, and how it is made from a function's SSA.
//!
//! 1. Lowering spells out the operations that have no instruction, such as those on maps.
//! 2. `translate` takes each value apart into words, and makes a [`graph`] of instructions on them.
//! 3. `simplify` drops the words that nothing uses, and joins checks to their accesses.
//! 4. `schedule` puts the instructions in an order in which most words stay on the stack.
//! 5. `locals` numbers the others.
//! 6. `assemble` writes the code units, and `fuse` picks the superinstructions.

mod arithmetic;
mod assemble;
mod dead;
mod decode;
mod dis;
mod fuse;
mod graph;
mod locals;
mod schedule;
mod simplify;
mod state;
mod translate;
mod verify;

use std::sync::Arc;

use backend::Symbol;
use ir::{Block, FuncId, Program, Span, Ty, Types, Value};

pub use dead::{DeadLocals, region_depths};
pub use decode::Instruction;
pub use dis::{Listing, Observed, path};
pub use graph::{bits, is_signed};
pub use state::{Home, Meaning, Point, Source, State};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether to count calls, iterations and paths for the JIT.
    pub counts: bool,
    pub fuses: bool,
    /// Whether its first call starts the record of steps, and whether its calls are timed.
    pub is_recorded: bool,
    pub is_timed: bool,
}

/// A word that is known once the program is linked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Number(u64),
    Address(Symbol),
    /// A function's code object.
    Code(FuncId),
    /// A routine, with the numbers of words that it takes and gives.
    Routine(Symbol, u8, u8),
    Native(Symbol, Arc<Signature>),
    Convention(Arc<Signature>),
}

/// The type of each word that a call takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub arguments: Vec<Ty>,
    pub results: Vec<Ty>,
    /// The runtime has C's convention.
    pub is_c: bool,
}

impl Signature {
    pub fn new(types: &Types, arguments: &[Ty], results: &[Ty]) -> Signature {
        let words =
            |all: &[Ty]| all.iter().flat_map(|&ty| types.scalars(ty)).map(|it| it.1).collect();
        Signature { arguments: words(arguments), results: words(results), is_c: false }
    }

    pub fn of(program: &Program, id: FuncId) -> Signature {
        let ir::Signature { params, results } = &program.funcs[id].signature;
        Signature::new(&program.types, params, results)
    }
}

/// One word of a Go variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub variable: Span,
    pub ty: Ty,
    pub word: u32,
}

/// What an instruction's inline cache is for.
#[derive(Clone, Debug)]
pub enum Cache {
    /// The operation that it does, and the `detail` of its `Site`.
    Site(Value, Option<Constant>),
    Loop(Block),
    Path(Block),
}

/// A function as bytecode.
#[derive(Clone, Debug)]
pub struct CodeObject {
    pub func: FuncId,
    /// Two for each code unit: an opcode and its argument, or part of a cache.
    pub bytes: Vec<u8>,
    pub constants: Vec<Constant>,
    /// So many of the locals are its parameters. The link comes after them.
    pub parameters: u32,
    pub locals: Vec<Option<Name>>,
    /// The locals, and then the variables that live in memory, and then a stamp if it is timed.
    pub frame_words: u64,
    /// The most words on its operand stack.
    pub stack_size: u32,
    /// Offsets in `bytes`, ascending, each with its place in the source from there on.
    pub points: Vec<(u32, u32)>,
    /// By the offsets of their instructions.
    pub caches: Vec<(u32, Cache)>,
}

/// A code object, with all that says how its frames stand for the function's values.
pub struct Translation {
    pub code: CodeObject,
    graph: graph::Graph,
    steps: Vec<schedule::Step>,
    locals: locals::Locals,
    /// The offset in the code of each step.
    offsets: Vec<u32>,
}

/// The same function always gives the same code, so the JIT can translate it again.
pub fn translate(program: &Program, id: FuncId, options: Options) -> Translation {
    let mut graph = translate::run(program, id);
    simplify::run(&mut graph, &program.sources);
    let steps = schedule::run(&graph);
    let locals = locals::assign(&graph, &steps);
    let (mut code, offsets) = assemble::run(program, id, &graph, &steps, &locals, options);
    if options.fuses {
        fuse::run(&mut code);
    }
    Translation { code, graph, steps, locals, offsets }
}
