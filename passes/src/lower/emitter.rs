//! A builder with the shorthands that every expansion needs.

use std::ops::{Deref, DerefMut};

use ir::{
    Basic, BinOp, Block, Builder, Cmp, Edge, MachineOp, Op, Place, Program, Routine, RuntimeData,
    Ty, Types, Value, Values,
};

pub struct Emitter<'a, 'b> {
    builder: &'a mut Builder<'b>,
    pub program: &'a Program,
    pub types: &'a Types,
}

impl<'b> Deref for Emitter<'_, 'b> {
    type Target = Builder<'b>;

    fn deref(&self) -> &Builder<'b> {
        self.builder
    }
}

impl DerefMut for Emitter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}

impl<'a, 'b> Emitter<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, program: &'a Program) -> Emitter<'a, 'b> {
        Emitter { builder, program, types: &program.types }
    }

    pub fn word(&mut self, number: u64) -> Value {
        self.emit(Op::Const(number), Ty::INT, &[])
    }

    pub fn nil(&mut self) -> Value {
        self.emit(Op::Const(0), Ty::Ptr, &[])
    }

    /// A binary operation whose second operand is a constant.
    pub fn with_constant(&mut self, op: BinOp, value: Value, number: u64) -> Value {
        let ty = self.ty(value);
        let constant = self.int(ty, number.into());
        self.binary(op, value, constant)
    }

    pub fn convert(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty(value) == ty { value } else { self.emit(Op::Convert, ty, &[value]) }
    }

    pub fn compare_with_zero(&mut self, cmp: Cmp, value: Value) -> Value {
        let ty = self.ty(value);
        let zero = self.emit(Op::Const(0), ty, &[]);
        self.compare(cmp, value, zero)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.ty(then);
        self.emit(Op::Select, ty, &[condition, then, otherwise])
    }

    /// An address that the linker fills in.
    pub fn address(&mut self, op: MachineOp) -> Value {
        self.emit(Op::Machine(op), Ty::Ptr, &[])
    }

    pub fn offset(&mut self, base: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return base;
        }
        let bytes = self.word(bytes);
        self.emit(Op::Offset, Ty::Ptr, &[base, bytes])
    }

    pub fn load(&mut self, ty: Ty, base: Value, offset: u64) -> Value {
        let address = self.offset(base, offset);
        self.emit(Op::Load, ty, &[address])
    }

    /// Loads a word through a pointer, and gives zero if the pointer is nil.
    pub fn load_or_zero(&mut self, ty: Ty, pointer: Value, offset: u64) -> Value {
        let zeros = self.address(MachineOp::Data(RuntimeData::Zeros));
        let is_nil = self.compare_with_zero(Cmp::Eq, pointer);
        let safe = self.select(is_nil, zeros, pointer);
        self.load(ty, safe, offset)
    }

    pub fn store(&mut self, base: Value, offset: u64, value: Value) {
        let address = self.offset(base, offset);
        self.effect(Op::Store, &[address, value]);
    }

    /// Room in the frame, not zeroed.
    pub fn scratch(&mut self, bytes: usize) -> Value {
        let count = bytes.div_ceil(8) as u32;
        self.emit(Op::Slot { ty: Basic::Uintptr.id(), count, zeroed: false }, Ty::Ptr, &[])
    }

    pub fn part(&mut self, whole: Value, index: u32) -> Value {
        match self.op(whole) {
            Op::Pack => self.arg(whole, index as usize),
            _ => self.builder.extract(self.types, whole, index),
        }
    }

    /// The first `N` parts: `let [data, len] = out.parts(text);`.
    pub fn parts<const N: usize>(&mut self, whole: Value) -> [Value; N] {
        std::array::from_fn(|index| self.part(whole, index as u32))
    }

    pub fn call(&mut self, routine: Routine, ty: Ty, args: &[Value]) -> Value {
        debug_assert!(
            self.types.fit_routine(
                routine,
                &Vec::from_iter(args.iter().map(|&it| self.ty(it))),
                &[ty]
            ),
            "lowering does not call {} as the table of routines has it",
            routine.name()
        );
        self.emit(Op::Machine(MachineOp::CallRuntime(routine)), ty, args)
    }

    /// Calls a routine that returns a pointer and then a word of type `second`.
    pub fn call_for_pair(&mut self, routine: Routine, second: Ty, args: &[Value]) -> [Value; 2] {
        let call = self.call(routine, Ty::Ptr, args);
        [call, self.emit(Op::Machine(MachineOp::SecondResult), second, &[call])]
    }

    /// Moves `inst` and what follows it to a new block with these parameters, which it returns.
    /// The cursor stays at the open end of the old block.
    pub fn join_before(&mut self, inst: Value, params: &[Ty]) -> (Block, Values) {
        let head = self.block_of(inst).expect("it is being lowered");
        self.place = Place::End(head);
        let join = self.block();
        self.move_rest(inst, join);
        (join, params.iter().map(|&ty| self.add_param(join, ty)).collect())
    }

    /// Leaves by `exit` if the condition holds, and otherwise goes on in a new block.
    pub fn exit_if(&mut self, condition: Value, exit: Edge) {
        let next = self.block();
        self.branch(condition, exit, Edge::new(next, &[]));
        self.place = Place::End(next);
    }

    /// Ends a fast path that has failed: makes a cold call, and jumps to `join` with its results.
    ///
    /// An ordinary call here would make the register allocator spill on the fast path too.
    pub fn slow_path(&mut self, routine: Routine, operands: &[Value], join: Block) {
        if let Place::End(block) = self.place {
            self.mark_cold(block);
        }
        let mailbox = self.address(MachineOp::Data(RuntimeData::Mailbox));
        for (index, &operand) in (0..).zip(operands) {
            let word = self.offset(mailbox, 8 * index);
            self.effect(Op::Machine(MachineOp::StoreLocal), &[word, operand]);
        }
        self.call(routine, Ty::Void, &[]);
        let params = Values::from_slice(self.params(join));
        let results = (0..).zip(params).map(|(index, param)| {
            let (ty, word) = (self.ty(param), self.offset(mailbox, 8 * index));
            self.emit(Op::Machine(MachineOp::LoadLocal), ty, &[word])
        });
        let results: Values = results.collect();
        self.jump(join, &results);
    }

    /// A new block, which is cold if the cursor's is.
    pub fn block(&mut self) -> Block {
        let cold = matches!(self.place, Place::End(block) if self.is_cold(block));
        let block = self.create_block();
        if cold {
            self.mark_cold(block);
        }
        block
    }
}

/// The last step of a comparison that takes several blocks: where to go once the answer is known.
pub struct Verdict {
    pub equal: Edge,
    pub different: Edge,
}

impl Verdict {
    /// Removes `inst`, which tests for equality (or for inequality, if `negated`), and leaves the
    /// cursor at the open end of its block. If only the branch after it uses its result, then
    /// no boolean is ever made.
    pub fn replacing(out: &mut Emitter<'_, '_>, inst: Value, negated: bool, uses: u32) -> Verdict {
        let next = out.next_inst(inst).expect("a terminator follows");
        let (yes, no) = if uses == 1 && out.op(next) == Op::Branch && out.arg(next, 0) == inst {
            let block = out.block_of(inst).expect("it is being lowered");
            let edges: Vec<Edge> = out.edges(block).map(|edge| out.edge(edge)).collect();
            out.remove(next);
            out.remove(inst);
            out.place = Place::End(block);
            (edges[0].clone(), edges[1].clone())
        } else {
            let (join, result) = out.join_before(inst, &[Ty::Bool]);
            out.replace(inst, result[0]);
            (Edge::new(join, &[out.bool(true)]), Edge::new(join, &[out.bool(false)]))
        };
        let (equal, different) = if negated { (no, yes) } else { (yes, no) };
        Verdict { equal, different }
    }

    pub fn decide(self, out: &mut Emitter<'_, '_>, is_equal: Value) {
        out.branch(is_equal, self.equal, self.different);
    }
}
