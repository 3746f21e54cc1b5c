//! Builds the body of one function, in one walk over its syntax.
//!
//! Nothing is optimized here: each of Go's checks is emitted, and only constant expressions are
//! folded. Every type that this module handles is canonical and concrete.

mod assign;
mod builtin;
mod call;
mod channel;
mod closure;
mod compare;
mod composite;
mod convert;
mod emit;
mod expr;
mod flow;
mod function;
mod interface;
mod locals;
mod operators;
mod order;
mod place;
mod print;
mod range;
mod range_func;
mod slices;
mod statics;
mod stmt;
mod survey;
mod switch;

use ir::{Block, Builder, Cfg, Dominators, EntitySet, FuncId, Op, Program, Value, Variables};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Unit;
use crate::check::Facts;
use crate::load::{GoVersion, PackageId};
use crate::syntax::ast::{Expr, NodeId};
use crate::types::{ObjectId, Substitution, TypeId, TypeKind, Types};
pub use call::{Call, Callee};
use flow::Flow;
use function::Frame;
use locals::Local;

/// A Go value. If its type lives in memory, `value` is its address, and is good only until the
/// program next writes memory, unless the operand is *owned*: a copy that nothing else refers to.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    pub ty: TypeId,
}

pub type Operands = SmallVec<[Operand; 2]>;

/// What the syntax at hand means.
#[derive(Clone, Copy)]
pub struct Source<'b, 'a> {
    pub facts: &'b Facts<'a>,
    pub substitution: Substitution<'a>,
    pub version: GoVersion,
    pub is_target: bool,
    pub is_standard: bool,
}

pub struct Body<'b, 'a> {
    pub(super) unit: &'b mut Unit<'a>,
    pub(super) types: &'a Types<'a>,
    source: Source<'b, 'a>,
    facts: &'b Facts<'a>,
    builder: Builder<'b>,
    state: &'b mut Unfinished,
    flow: Flow,
    frame: Frame,
    locals: FxHashMap<ObjectId, Local>,
    /// Expressions that were evaluated ahead of the one that they are in: see [`order`].
    early: FxHashMap<NodeId, Operands>,
    /// The addresses of targets that were found before an assignment began.
    pinned_addresses: FxHashMap<NodeId, Value>,
    /// The package whose variable this code initializes, if that is what it does.
    initializing: Option<PackageId>,
    /// The code is in the body of `for b.Loop()`.
    keeps_alive: bool,
}

/// What is kept about a function until its last block is built.
#[derive(Default)]
pub struct Unfinished {
    variables: Variables,
    /// The blocks that control can reach.
    entered: EntitySet<Block>,
    /// How many functions of each kind have been named after this one.
    inner_functions: FxHashMap<&'static str, u32>,
}

/// Blocks that are not yet joined to the rest of their function. The last has no terminator.
pub struct Fragment {
    first: Block,
    last: Block,
}

impl<'b, 'a> Body<'b, 'a> {
    /// Gives the function `id` the body that `fill` emits.
    pub(super) fn build<T>(
        unit: &mut Unit<'a>,
        id: FuncId,
        source: Source<'_, 'a>,
        fill: impl FnOnce(&mut Body<'_, 'a>) -> T,
    ) -> T {
        let mut state = Unfinished::default();
        let result = Body::resume(unit, id, source, &mut state, fill);
        state.complete(&mut unit.program, id);
        result
    }

    /// Adds to a function that [`Unfinished::finish`] will complete.
    pub(super) fn resume<T>(
        unit: &mut Unit<'a>,
        id: FuncId,
        source: Source<'_, 'a>,
        state: &mut Unfinished,
        fill: impl FnOnce(&mut Body<'_, 'a>) -> T,
    ) -> T {
        let mut func = std::mem::take(&mut unit.program.funcs[id]);
        let mut builder = Builder::new(&mut func);
        if !builder.has_body() {
            state.entered.insert(builder.create_block());
        }
        let result = fill(&mut Body {
            types: unit.types,
            unit,
            source,
            facts: source.facts,
            builder,
            state,
            flow: Flow::default(),
            frame: Frame::default(),
            locals: FxHashMap::default(),
            early: FxHashMap::default(),
            pinned_addresses: FxHashMap::default(),
            initializing: None,
            keeps_alive: false,
        });
        unit.program.funcs[id] = func;
        result
    }

    fn concrete(&self, ty: TypeId) -> TypeId {
        self.types.concrete(self.types.default_type(ty), self.source.substitution)
    }

    fn type_of(&self, expr: &Expr) -> TypeId {
        self.concrete(self.facts.ty(expr.id))
    }

    fn shape(&self, ty: TypeId) -> TypeKind<'a> {
        self.types.canonical_shape(ty)
    }

    /// The type of the elements of an array, slice, string or channel, or of a pointer's target.
    fn element_type(&self, ty: TypeId) -> TypeId {
        match self.shape(ty) {
            TypeKind::Array { element, .. }
            | TypeKind::Slice(element)
            | TypeKind::Chan { element, .. }
            | TypeKind::Pointer(element) => element,
            _ => TypeId::of(crate::types::Basic::Uint8),
        }
    }

    fn field_type(&self, ty: TypeId, index: u32) -> TypeId {
        let TypeKind::Struct(fields) = self.shape(ty) else { unreachable!("it is a struct") };
        fields[index as usize].ty
    }

    /// The key and value types of a map.
    fn entry_types(&self, map: TypeId) -> (TypeId, TypeId) {
        let TypeKind::Map { key, value } = self.shape(map) else { unreachable!("it is a map") };
        (key, value)
    }

    fn signature_of(&self, ty: TypeId) -> crate::types::Signature<'a> {
        let TypeKind::Func(signature) = self.shape(ty) else { unreachable!("it is a function") };
        signature
    }

    fn any(&self) -> TypeId {
        self.types.canonical(self.types.predeclared.any)
    }
}

impl Unfinished {
    /// Completes a function that runs these fragments in turn.
    pub fn finish<'f>(
        self,
        program: &mut Program,
        id: FuncId,
        fragments: impl Iterator<Item = &'f Fragment>,
    ) {
        let mut builder = Builder::new(&mut program.funcs[id]);
        for fragment in fragments {
            builder.jump(fragment.first, &[]);
            builder.place = ir::Place::End(fragment.last);
        }
        builder.effect(Op::Return, &[]);
        self.complete(program, id);
    }

    fn complete(self, program: &mut Program, id: FuncId) {
        program.funcs[id].mark_spelled();
        let mut builder = Builder::new(&mut program.funcs[id]);
        if builder.block_ids() == 1 {
            return self.variables.finish(&mut builder, &program.types);
        }
        let cfg = Cfg::new(&builder);
        let dominators = Dominators::new(&builder, &cfg);
        self.variables.finish_with(&mut builder, &program.types, &cfg, &dominators);
        let dead: Vec<Block> = builder.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
        dead.into_iter().for_each(|block| builder.remove_block(block));
    }
}
