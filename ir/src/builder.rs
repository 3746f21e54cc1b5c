//! A cursor that adds to and changes a function.
//!
//! The frontend makes its own. A pass is lent one by `Editor::rewrite`, once it has given a reason.

use std::ops::Deref;

use crate::{
    BinOp, Block, Change, Cmp, Edge, EdgeId, Function, Int, Op, Place, Pos, Position, Span, Ty,
    Types, Value, Values,
};

pub struct Builder<'a> {
    func: &'a mut Function,
    log: Option<&'a mut Vec<Change>>,
    /// Where the next instruction goes.
    pub place: Place,
    /// The position that the next value gets.
    pub pos: Pos,
}

impl Deref for Builder<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.func
    }
}

impl<'a> Builder<'a> {
    /// A cursor at the end of the entry block, which is the first block created.
    pub fn new(func: &'a mut Function) -> Builder<'a> {
        Builder::logging(func, None)
    }

    pub(crate) fn logging(func: &'a mut Function, log: Option<&'a mut Vec<Change>>) -> Builder<'a> {
        Builder { func, log, place: Place::End(Function::ENTRY), pos: Pos::NONE }
    }

    /// Moves the cursor to just before an instruction, or to the top of a parameter's block, and
    /// takes that value's position.
    pub fn go_to(&mut self, value: Value) {
        self.pos = self.func.pos(value);
        self.place = match self.func.block_of(value) {
            Some(block) if self.op(value) == Op::Param => self.top_of(block),
            _ => Place::Before(value),
        };
    }

    pub fn current_block(&self) -> Block {
        match self.place {
            Place::End(block) => block,
            Place::Before(next) => self.block_of(next).expect("the cursor is in a block"),
        }
    }

    pub fn top_of(&self, block: Block) -> Place {
        self.first_inst(block).map_or(Place::End(block), Place::Before)
    }

    pub fn add_position(&mut self, position: Position) -> Pos {
        self.func.positions.add(position)
    }

    /// Adds an instruction at the cursor.
    pub fn emit(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        self.create(op, ty, args, self.place)
    }

    /// Adds an instruction that gives no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit(op, Ty::Void, args)
    }

    /// An integer constant, wrapped into `ty`.
    pub fn int(&mut self, ty: Ty, number: i128) -> Value {
        let int = Int::new(ty.as_int().expect("an integer type"), number);
        self.emit(Op::Const(int.bits()), ty, &[])
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.emit(Op::Const(u64::from(truth)), Ty::Bool, &[])
    }

    pub fn zero(&mut self, types: &Types, ty: Ty) -> Value {
        if !ty.is_composite() {
            return self.emit(Op::Const(0), ty, &[]);
        }
        let parts: Values = types.parts(ty).iter().map(|part| self.zero(types, part.1)).collect();
        self.emit(Op::Pack, ty, &parts)
    }

    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.ty(a), &[a, b])
    }

    pub fn compare(&mut self, cmp: Cmp, a: Value, b: Value) -> Value {
        self.emit(Op::Compare(cmp), self.ty(a).mask(), &[a, b])
    }

    pub fn extract(&mut self, types: &Types, whole: Value, part: u32) -> Value {
        let (_, ty) = types.parts(self.ty(whole))[part as usize];
        self.emit(Op::Extract(part), ty, &[whole])
    }

    /// Ends the cursor's block, which must have no terminator.
    pub fn terminate(
        &mut self,
        op: Op,
        args: &[Value],
        edges: impl IntoIterator<Item = Edge>,
    ) -> Value {
        let terminator = self.effect(op, args);
        let from = self.block_of(terminator).expect("it was just added");
        for (index, edge) in (0..).zip(edges) {
            self.set_edge(EdgeId { from, index }, edge);
        }
        terminator
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) -> Value {
        self.terminate(Op::Jump, &[], [Edge::new(target, args)])
    }

    pub fn branch(&mut self, condition: Value, then: Edge, otherwise: Edge) -> Value {
        self.terminate(Op::Branch, &[condition], [then, otherwise])
    }

    /// Removes a block's terminator, and leaves the cursor where it was, with its position.
    pub fn reopen(&mut self, block: Block) {
        let terminator = self.terminator(block);
        self.pos = self.func.pos(terminator);
        self.place = Place::End(block);
        self.remove(terminator);
    }

    pub fn create_block(&mut self) -> Block {
        let block = self.func.blocks.next_key();
        self.apply(Change::CreateBlock(block));
        block
    }

    /// Adds a parameter after the others. Each edge into the block must get an argument for it.
    pub fn add_param(&mut self, block: Block, ty: Ty) -> Value {
        self.create(Op::Param, ty, &[], Place::End(block))
    }

    pub fn append_edge_arg(&mut self, id: EdgeId, arg: Value) {
        self.apply(Change::AppendEdgeArg { id, arg });
    }

    pub fn set_edge(&mut self, id: EdgeId, edge: Edge) {
        self.apply(Change::SetEdge { id, edge });
    }

    /// Takes the arguments for some of a block's parameters off the edges into it. Remove or
    /// replace those parameters next.
    pub fn drop_edge_args(&mut self, incoming: &[EdgeId], dropped: impl Fn(Value) -> bool) {
        for &id in incoming {
            let target = self.target(id);
            let pairs = self.params(target).iter().zip(self.edge_args(id));
            let args = pairs.filter(|&(&param, _)| !dropped(param)).map(|(_, arg)| arg).collect();
            self.set_edge(id, Edge { target, args });
        }
    }

    /// Puts a new block on an edge, and returns it. It has no parameters, and only a jump.
    pub fn split_edge(&mut self, id: EdgeId) -> Block {
        let (edge, middle) = (self.edge(id), self.create_block());
        let place = std::mem::replace(&mut self.place, Place::End(middle));
        self.jump(edge.target, &edge.args);
        self.place = place;
        self.set_edge(id, Edge::new(middle, &[]));
        middle
    }

    /// Moves `first` and all after it to a new block, and returns that. The old block is left
    /// with no terminator.
    pub fn split_block(&mut self, first: Value) -> Block {
        let tail = self.create_block();
        self.move_rest(first, tail);
        tail
    }

    /// Moves `first` and all after it in its block to the end of another.
    pub fn move_rest(&mut self, first: Value, to: Block) {
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_to(inst, Place::End(to));
        }
    }

    pub fn move_to(&mut self, value: Value, place: Place) {
        self.apply(Change::Move { value, place });
    }

    /// Changes an operand to another value that is equal there.
    pub fn set_arg(&mut self, user: Value, index: usize, arg: Value) {
        self.apply(Change::SetArg { user, index: index as u32, arg });
    }

    /// Makes every use of `old` a use of `new`, and retires the id `old` for good.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        assert_ne!(old, new, "a value cannot replace itself");
        if let Some(variable) = self.variable(old) {
            self.name(new, variable);
        }
        self.step_over(old);
        self.apply(Change::Replace { old, new });
    }

    /// Removes a value that no reachable code uses.
    pub fn remove(&mut self, value: Value) {
        self.step_over(value);
        self.apply(Change::Remove(value));
    }

    /// Removes a block that nothing reaches, and all that is in it.
    pub fn remove_block(&mut self, block: Block) {
        let values: Vec<Value> = self.values(block).collect();
        values.into_iter().rev().for_each(|value| self.remove(value));
        self.apply(Change::RemoveBlock(block));
    }

    pub fn mark_cold(&mut self, block: Block) {
        self.apply(Change::MarkCold(block));
    }

    /// Says which Go variable holds a value, unless it has a name already.
    pub fn name(&mut self, value: Value, variable: Span) {
        if self.variable(value).is_none() {
            self.apply(Change::Name { value, variable });
        }
    }

    /// Notes that `copy` was made from `original`, so that its history goes back further.
    pub fn note_clone(&mut self, copy: Value, original: Value) {
        self.apply(Change::Clone { copy, original });
    }

    fn create(&mut self, op: Op, ty: Ty, args: &[Value], place: Place) -> Value {
        let (value, args) = (self.func.values.next_key(), Values::from_slice(args));
        self.apply(Change::Create { value, op, ty, args, pos: self.pos, place });
        value
    }

    /// Keeps the cursor in its place when the instruction after it goes.
    fn step_over(&mut self, leaving: Value) {
        if self.place == Place::Before(leaving)
            && let Some(block) = self.block_of(leaving)
        {
            self.place = self.next_inst(leaving).map_or(Place::End(block), Place::Before);
        }
    }

    #[inline]
    fn apply(&mut self, change: Change) {
        if let Some(log) = &mut self.log {
            log.push(change.clone());
        }
        self.func.apply(change);
    }
}
