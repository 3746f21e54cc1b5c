//! Copies instructions and blocks, within a function or from a callee into its caller.

use ir::{Block, Builder, Edge, EdgeId, Function, InlineSite, Place, Pos, Position, Value, Values};
use rustc_hash::FxHashMap;

/// Remembers what each original became. Within one function, what was not copied stands for itself.
#[derive(Default)]
pub struct Copier<'a> {
    callee: Option<(&'a Function, InlineSite)>,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    positions: FxHashMap<Pos, Pos>,
    /// Where an edge goes instead, if its target is not copied.
    pub detour: Option<Block>,
}

impl<'a> Copier<'a> {
    /// Copies from another function, whose positions then get `site` on their inline stacks.
    pub fn inlining(callee: &'a Function, site: InlineSite) -> Copier<'a> {
        let values =
            FxHashMap::with_capacity_and_hasher(callee.value_ids().min(256), Default::default());
        Copier { callee: Some((callee, site)), values, ..Copier::default() }
    }

    /// Says that `copy` stands for `original` from here on.
    pub fn map(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }

    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    pub fn edge(&self, builder: &Builder<'_>, original: EdgeId) -> Edge {
        let source = self.source(builder);
        if let Some(detour) = self.detour
            && !self.blocks.contains_key(&source.target(original))
        {
            return Edge::new(detour, &[]);
        }
        let args = source.edge_args(original).map(|arg| self.value(arg)).collect();
        Edge { target: self.block(source.target(original)), args }
    }

    /// Copies whole blocks, which are in reverse postorder.
    pub fn copy_blocks(&mut self, builder: &mut Builder<'_>, originals: &[Block]) {
        originals.iter().for_each(|&block| _ = self.start_block(builder, block));
        for &block in originals {
            builder.place = Place::End(self.block(block));
            self.copy_body(builder, block);
            self.copy_terminator(builder, block);
        }
    }

    /// Makes an empty block with parameters like those of `original`.
    pub fn start_block(&mut self, builder: &mut Builder<'_>, original: Block) -> Block {
        let copy = builder.create_block();
        self.blocks.insert(original, copy);
        if self.source(builder).is_cold(original) {
            builder.mark_cold(copy);
        }
        for param in Values::from_slice(self.source(builder).params(original)) {
            self.take_position(builder, param);
            let new = builder.add_param(copy, self.source(builder).ty(param));
            self.record(builder, param, new);
        }
        copy
    }

    /// Lets the block at the cursor stand for `original` too, with `args` for its parameters.
    pub fn continue_block(&mut self, builder: &Builder<'_>, original: Block, args: &[Value]) {
        self.blocks.insert(original, builder.current_block());
        self.values.extend(
            self.source(builder).params(original).iter().copied().zip(args.iter().copied()),
        );
    }

    /// Copies all but the terminator of a block to the cursor, which is in another block.
    pub fn copy_body(&mut self, builder: &mut Builder<'_>, original: Block) {
        let mut next = self.source(builder).first_inst(original);
        while let Some(inst) = next.filter(|&inst| !self.source(builder).op(inst).is_terminator()) {
            next = self.source(builder).next_inst(inst);
            self.copy_inst(builder, inst);
        }
    }

    pub fn copy_terminator(&mut self, builder: &mut Builder<'_>, original: Block) {
        let copy = self.copy_inst(builder, self.source(builder).terminator(original));
        let from = builder.block_of(copy).expect("it was just added");
        for edge in self.source(builder).edges(original) {
            builder.set_edge(EdgeId { from, ..edge }, self.edge(builder, edge));
        }
    }

    /// Copies one instruction to the cursor.
    pub fn copy_inst(&mut self, builder: &mut Builder<'_>, original: Value) -> Value {
        self.take_position(builder, original);
        let source = self.source(builder);
        let args: Values = source.args(original).map(|arg| self.value(arg)).collect();
        let copy = builder.emit(source.op(original), source.ty(original), &args);
        self.record(builder, original, copy);
        copy
    }

    /// Gives the cursor the position of `original`.
    pub fn take_position(&mut self, builder: &mut Builder<'_>, original: Value) {
        builder.pos = self.position(builder, self.source(builder).pos(original));
    }

    fn position(&mut self, builder: &mut Builder<'_>, pos: Pos) -> Pos {
        let Some((callee, outermost)) = self.callee else { return pos };
        if let Some(&known) = self.positions.get(&pos) {
            return known;
        }
        let position = callee.positions().get(pos);
        let inner = position
            .inlined
            .map(|site| InlineSite { call: self.position(builder, site.call), ..site });
        let copy =
            builder.add_position(Position { inlined: inner.or(Some(outermost)), ..position });
        self.positions.insert(pos, copy);
        copy
    }

    fn record(&mut self, builder: &mut Builder<'_>, original: Value, copy: Value) {
        self.map(original, copy);
        builder.note_clone(copy, original);
        if let Some(variable) = self.source(builder).variable(original) {
            builder.name(copy, variable);
        }
    }

    fn source<'b>(&self, builder: &'b Builder<'_>) -> &'b Function
    where
        'a: 'b,
    {
        self.callee.map_or(builder, |(callee, _)| callee)
    }
}
