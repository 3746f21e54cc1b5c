//! From SSA to a graph of instructions on words.

use std::mem::offset_of;
use std::sync::Arc;

use backend::Symbol;
use ir::{
    Atomic, Block, Builtin, Cfg, Check, Cmp, Condition, EntityRef, EntitySet, FuncId, Function,
    Linkage, MachineOp, Op, Program, Routine, Ty, TypeId, Types, Value,
};
use runtime::abi;
use smallvec::smallvec;

use super::graph::*;
use super::{Constant, Name, Signature};
use crate::table::Opcode::{self, *};

/// An address is not moved further than this from its base without an instruction.
const FARTHEST_FIELD: u64 = abi::NIL_GUARD / 2;

/// The operations that have instructions. Lowering spells the others out.
fn is_kept(types: &Types, op: Op) -> bool {
    use Builtin::{Append, ClearElems, CopyElems, DecodeRune, IfaceEqual};
    match op {
        Op::ChangeInterface { from, to } => {
            let methods = types.interface_methods(to);
            !methods.is_empty() && methods != types.interface_methods(from)
        }
        Op::Builtin(Append | ClearElems | CopyElems | DecodeRune | IfaceEqual, _) => true,
        Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::SliceAddr(_) | Op::Slot { .. } => true,
        Op::Copy(_) | Op::Clear(_) | Op::Unbox | Op::Capture { .. } => true,
        _ => op.is_call(),
    }
}

pub struct Translator<'a> {
    program: &'a Program,
    pub types: &'a Types,
    pub func: &'a Function,
    pub graph: Graph,
    block: Block,
    inst: Value,
}

pub fn run(program: &Program, id: FuncId) -> Graph {
    let (original, types) = (&program.funcs[id], &program.types);
    if !original.has_body() {
        return Graph { order: vec![Function::ENTRY], ..Graph::default() };
    }
    let func = &*passes::lower::expand_except(program, original, &|op| is_kept(types, op));
    let graph = Graph { order: in_source_order(func), ..Graph::default() };
    let mut this =
        Translator { program, types, func, graph, block: Function::ENTRY, inst: Value::FIRST };
    for block in this.graph.order.clone() {
        this.block = block;
        for value in func.values(block) {
            let first = Node::new(this.graph.nodes.len());
            this.inst = value;
            let words = this.translate(value);
            this.define(value, &words, first, value.index() < original.value_ids());
        }
    }
    let mut graph = this.graph;
    // What lowering replaced is still known by its old id. A definition comes before its copies.
    let cfg = (func.value_ids() > original.value_ids()).then(|| Cfg::new(original));
    for value in cfg.iter().flat_map(|cfg| cfg.insts(original)).filter(|&it| func.is_removed(it)) {
        graph.spans[value] = graph.spans[func.resolve(value)];
        for (index, word) in (0..).zip(Words::from_slice(graph.words_of(value))) {
            let origin = &mut graph.nodes[word.node].origin;
            *origin = origin.or((word.offset == 0).then_some((value, index)));
        }
    }
    graph
}

/// A reverse postorder in which the first edge of a branch comes first, as in the source.
fn in_source_order(func: &Function) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), EntitySet::new());
    let mut pending = vec![(Function::ENTRY, false)];
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            order.push(block);
        } else if seen.insert(block) {
            pending.push((block, true));
            pending.extend(func.successors(block).map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

impl Translator<'_> {
    fn define(&mut self, value: Value, words: &[Word], first_new: Node, is_original: bool) {
        let start = self.graph.words.len() as u32;
        self.graph.words.extend(words);
        self.graph.spans[value] = (start, start + words.len() as u32);
        let (variable, ty) = (self.func.variable(value), self.func.ty(value));
        let scalars = self.types.scalars(ty);
        for (index, word) in (0..).zip(words).filter(|(_, word)| word.offset == 0) {
            let data = &mut self.graph.nodes[word.node];
            data.ty = data.ty.or(scalars.get(index as usize).map(|it| it.1));
            data.name = data.name.or(variable.map(|variable| Name { variable, ty, word: index }));
            if is_original && word.node >= first_new {
                data.origin = Some((value, index));
            }
        }
    }

    fn node(&mut self, kind: Kind) -> Node {
        let (block, point) = (self.block, self.func.position(self.inst).point);
        self.graph.nodes.push(NodeData {
            kind,
            block,
            point,
            origin: None,
            name: None,
            ty: None,
            uses: 0,
        })
    }

    pub fn number(&mut self, number: u64) -> Word {
        self.node(Kind::Constant(Constant::Number(number))).into()
    }

    fn address(&mut self, symbol: Symbol) -> Word {
        self.node(Kind::Constant(Constant::Address(symbol))).into()
    }

    fn operation(
        &mut self,
        opcode: Opcode,
        argument: Operand,
        operands: &[Word],
        results: usize,
        order: Order,
    ) -> Words {
        let (operands, results, value) = (Words::from_slice(operands), results as u32, self.inst);
        let operation =
            Operation { opcode, argument, operands, results, order, value, detail: None };
        let node = self.node(Kind::Operation(operation));
        self.graph.blocks[self.block].body.push(node);
        (1..results).for_each(|_| _ = self.node(Kind::ResultOf(node)));
        (0..results).map(|index| node.result(index).into()).collect()
    }

    /// An instruction with the stack effect that its row gives.
    pub fn ordered(
        &mut self,
        opcode: Opcode,
        argument: u64,
        operands: &[Word],
        order: Order,
    ) -> Words {
        self.operation(
            opcode,
            Operand::Number(argument),
            operands,
            opcode.row().gives.into(),
            order,
        )
    }

    pub fn pure(&mut self, opcode: Opcode, argument: u64, operands: &[Word]) -> Word {
        self.ordered(opcode, argument, operands, Order::Free)[0]
    }

    /// Gives the last instruction's site its detail.
    fn detail(&mut self, detail: Constant) {
        let last = *self.graph.blocks[self.block].body.last().expect("it was just added");
        if let Kind::Operation(operation) = &mut self.graph.nodes[last].kind {
            operation.detail = Some(detail);
        }
    }

    fn flatten(&self, values: impl Iterator<Item = Value>) -> Words {
        values.flat_map(|value| self.graph.words_of(value)).copied().collect()
    }

    fn translate(&mut self, inst: Value) -> Words {
        let (func, types, ty) = (self.func, self.types, self.func.ty(inst));
        let mut args = self.flatten(func.args(inst));
        let field = |of: TypeId, index: u32| types.layout(of).fields[index as usize].0;
        let word = match func.op(inst) {
            Op::Param => {
                let nodes =
                    Vec::from_iter(types.scalars(ty).iter().map(|_| self.node(Kind::Parameter)));
                self.graph.blocks[self.block].parameters.extend(&nodes);
                return nodes.into_iter().map(Word::from).collect();
            }
            Op::Const(bits) => self.number(bits),
            Op::String(text) => {
                let len = self.program.string(text).len() as u64;
                let data =
                    if len == 0 { self.number(0) } else { self.address(Symbol::Bytes(text)) };
                return smallvec![data, self.number(len)];
            }
            Op::Pack | Op::Opaque => return args,
            Op::Extract(part) => {
                let earlier = &types.parts(func.ty(func.arg(inst, 0)))[..part as usize];
                let skipped: usize = earlier.iter().map(|&(_, ty)| types.scalars(ty).len()).sum();
                return Words::from_slice(&args[skipped..][..types.scalars(ty).len()]);
            }
            Op::Select => {
                let (then, otherwise) = args[1..].split_at(args.len() / 2);
                let pick = |(&a, &b)| self.pure(SELECT, 0, &[args[0], a, b]);
                return then.iter().zip(otherwise).map(pick).collect();
            }
            Op::Unary(op) => self.unary(op, ty, args[0]),
            Op::Binary(op) => self.binary(op, ty, args[0], args[1]),
            Op::Compare(cmp) => self.compare(cmp, func.ty(func.arg(inst, 0)), args[0], args[1]),
            Op::Convert => self.convert(func.ty(func.arg(inst, 0)), ty, args[0]),
            Op::Bitcast => self.wrap(ty, args[0]),
            Op::Fma => self.float_routine(Routine::Fma, &args),
            Op::FieldAddr { ty, field: index } => self.offset(args[0], field(ty, index)),
            Op::Offset => self.element(args[0], args[1], 1),
            Op::ElemAddr(of) => self.element(args[0], args[1], types.size(of)),
            Op::SliceAddr(_) if self.graph.number(args[1]) == Some(0) => args[0],
            Op::SliceAddr(of) => self.pure(RESLICE, types.size(of), &args),
            Op::Slot { ty, count, zeroed } => {
                self.variable(types.size(ty).saturating_mul(count.into()), zeroed)
            }
            Op::Load | Op::Unbox => return self.load(ty, args[0], 0, Order::Reads),
            Op::Capture { layout, index } => {
                return self.load(ty, args[0], field(layout, index + 1), Order::Reads);
            }
            Op::Store => {
                for (&(offset, ty), &word) in
                    types.scalars(func.ty(func.arg(inst, 1))).iter().zip(&args[1..])
                {
                    self.store(bits(ty), args[0], offset, word);
                }
                return Words::new();
            }
            Op::Copy(of)
            | Op::Clear(of)
            | Op::Builtin(Builtin::CopyElems | Builtin::ClearElems, of) => {
                let size = self.number(types.size(of));
                let count = matches!(func.op(inst), Op::Builtin(..)).then(|| args.pop()).flatten();
                let bytes = count.map_or(size, |count| self.pure(MULTIPLY, 0, &[count, size]));
                let routine = if args.len() == 2 { Routine::Memmove } else { Routine::Memclr };
                args.push(bytes);
                return self.call_routine(Symbol::Runtime(routine.name()), &args, 0);
            }
            Op::Atomic(Atomic::Load) => return self.load(ty, args[0], 0, Order::Writes),
            Op::Atomic(op) => {
                let kinds =
                    [Atomic::Swap, Atomic::CompareSwap, Atomic::Add, Atomic::And, Atomic::Or];
                let kind = kinds.iter().position(|&it| it == op).expect("it writes") as u64;
                if args.len() == 2 {
                    args.insert(1, self.number(0));
                }
                let old = self.ordered(
                    ATOMIC,
                    2 * kind + u64::from(bits(ty) == 32),
                    &args,
                    Order::Writes,
                );
                self.wrap(ty, old[0])
            }
            Op::Check(check) => return self.check(check, &args),
            Op::KeepAlive => {
                args.iter().for_each(|&word| _ = self.ordered(POP_TOP, 0, &[word], Order::Writes));
                return Words::new();
            }
            Op::ChangeInterface { from, to } => {
                let table = self.pure(FIND_METHODS, self.has_methods(from), &args[..1]);
                self.detail(Constant::Address(Symbol::Descriptor(to)));
                return smallvec![table, self.pure(SELECT, 0, &[table, args[1], table])];
            }
            Op::Builtin(Builtin::IfaceEqual, of) => {
                return self.ordered(EQUAL_INTERFACES, self.has_methods(of), &args, Order::Panics);
            }
            Op::Builtin(Builtin::Append, ty) => {
                let shape = Operand::Constant(Constant::Address(Symbol::Shape { ty, count: 1 }));
                return self.operation(APPEND, shape, &args, 3, Order::Writes);
            }
            Op::Builtin(Builtin::DecodeRune, _) => {
                return self.ordered(DECODE_RUNE, 0, &args, Order::Reads);
            }
            Op::Machine(MachineOp::CallRuntime(Routine::DeferEnter)) => {
                self.graph.defers = Some(args[0].node);
                return self.ordered(ENTER_DEFERS, 0, &args, Order::Writes);
            }
            Op::Machine(MachineOp::SecondResult) => args[0].node.result(1).into(),
            Op::Machine(MachineOp::CallRuntime(_)) => return self.call(inst, args),
            op if op.is_call() => return self.call(inst, args),
            op if op.is_terminator() => return self.end_block(op, args),
            op => match Symbol::of(op, types) {
                Some(symbol) => self.address(symbol),
                None => panic!("{}: `{}` has no bytecode", func.name, op.name()),
            },
        };
        smallvec![word]
    }

    fn has_methods(&self, interface: TypeId) -> u64 {
        (!self.types.interface_methods(interface).is_empty()).into()
    }

    fn offset(&mut self, base: Word, bytes: u64) -> Word {
        match bytes.checked_add(base.offset.into()).filter(|&sum| sum < FARTHEST_FIELD) {
            Some(sum) => Word { offset: sum as u32, ..base },
            None => {
                let bytes = self.number(bytes);
                self.pure(ADD, 0, &[base, bytes])
            }
        }
    }

    fn element(&mut self, base: Word, index: Word, size: u64) -> Word {
        match self.graph.number(index) {
            Some(index) => self.offset(base, index.wrapping_mul(size)),
            None => self.pure(ELEMENT, size, &[base, index]),
        }
    }

    /// A variable in the frame. Words are numbered downward, so it starts at its last.
    fn variable(&mut self, bytes: u64, zeroed: bool) -> Word {
        const MOST_STORES: u64 = 3;
        let words = bytes.div_ceil(8).max(1);
        self.graph.variable_words = self.graph.variable_words.saturating_add(words);
        let last = Operand::Variable(self.graph.variable_words - 1);
        let address = self.operation(LOAD_ADDRESS, last, &[], 1, Order::Free)[0];
        if zeroed && words <= MOST_STORES {
            let zero = self.number(0);
            (0..words).for_each(|index| self.store(64, address, 8 * index, zero));
        } else if zeroed {
            let bytes = self.number(bytes);
            self.call_routine(Symbol::Runtime(Routine::Memclr.name()), &[address, bytes], 0);
        }
        address
    }

    fn load(&mut self, ty: Ty, base: Word, start: u64, order: Order) -> Words {
        let scalars = self.types.scalars(ty);
        let one = |(offset, ty): (u64, Ty)| {
            let opcode = match bits(ty) {
                8 => LOAD_8,
                16 => LOAD_16,
                32 if is_signed(ty) => LOAD_INT32,
                32 => LOAD_32,
                _ => LOAD_64,
            };
            let address = self.offset(base, start + offset);
            let word =
                self.ordered(opcode, address.offset.into(), &[address.node.into()], order)[0];
            if is_signed(ty) && bits(ty) < 32 { self.wrap(ty, word) } else { word }
        };
        scalars.into_iter().map(one).collect()
    }

    fn store(&mut self, bits: u32, base: Word, offset: u64, word: Word) {
        let opcode = [STORE_8, STORE_16, STORE_32, STORE_64][bits.ilog2() as usize - 3];
        let address = self.offset(base, offset);
        self.ordered(opcode, address.offset.into(), &[word, address.node.into()], Order::Writes);
    }

    fn check(&mut self, check: Check, args: &[Word]) -> Words {
        let (func, first) = (self.func, self.func.arg(self.inst, 0));
        let known = |(value, &word)| {
            Some(ir::eval::Scalar { ty: func.ty(value), bits: self.graph.number(word)? })
        };
        let constants: Option<Vec<_>> = func.args(self.inst).zip(args).map(known).collect();
        if constants.is_some_and(|all| ir::eval::passes(check, &all)) {
            return Words::new();
        }
        let mut kind = backend::check_of_trap(func, self.inst);
        // The two kinds differ only in how they print an index of 64 bits.
        let is_narrow = func.op(first) == Op::Convert && bits(func.ty(func.arg(first, 0))) < 64;
        if kind == abi::Check::UnsignedIndex && is_narrow && !is_signed(func.ty(func.arg(first, 0)))
        {
            kind = abi::Check::Index;
        }
        let (opcode, argument) = match check.condition() {
            Condition::NotZero if check == Check::Nil => (CHECK_NIL, 0),
            Condition::NotZero => (CHECK_DIVISOR, 0),
            Condition::NotNegative if !is_signed(func.ty(first)) => return Words::new(),
            Condition::NotNegative => (CHECK_SHIFT, 0),
            Condition::Within(Cmp::Lt) => (CHECK_BELOW, kind as u64),
            Condition::Within(_) => (CHECK_WITHIN, kind as u64),
        };
        self.ordered(opcode, argument, args, Order::Panics)
    }

    fn call_routine(&mut self, routine: Symbol, args: &[Word], results: usize) -> Words {
        let constant = Constant::Routine(routine, args.len() as u8, results as u8);
        self.operation(CALL_RUNTIME, Operand::Constant(constant), args, results, Order::Writes)
    }

    fn call_native(&mut self, target: Symbol, signature: Signature, args: &[Word]) -> Words {
        let (results, constant) =
            (signature.results.len(), Constant::Native(target, Arc::new(signature)));
        self.operation(CALL_NATIVE, Operand::Constant(constant), args, results, Order::Writes)
    }

    pub fn float_routine(&mut self, routine: Routine, args: &[Word]) -> Word {
        let signature =
            Signature { arguments: vec![Ty::F64; args.len()], results: vec![Ty::F64], is_c: true };
        self.call_native(Symbol::Runtime(routine.name()), signature, args)[0]
    }

    fn call(&mut self, inst: Value, mut args: Words) -> Words {
        let func = self.func;
        let given = Vec::from_iter(func.args(inst).map(|arg| func.ty(arg)));
        let mut signature = Signature::new(self.types, &given, &[func.ty(inst)]);
        let results = signature.results.len();
        let routine = match func.op(inst) {
            Op::Machine(MachineOp::CallRuntime(routine)) => Symbol::Runtime(routine.name()),
            Op::Call(callee) => match self.program.funcs[callee].linkage {
                Linkage::Runtime(_) => Symbol::Func(callee),
                Linkage::Assembly(_) => {
                    return self.call_native(Symbol::Func(callee), signature, &args);
                }
                Linkage::Go | Linkage::Missing(_) => {
                    let code = Operand::Constant(Constant::Code(callee));
                    return self.operation(CALL, code, &args, results, Order::Writes);
                }
            },
            op => {
                let (opcode, argument) = match op {
                    Op::CallMethod { method, .. } => {
                        // The receiver is the first argument, and the table goes on top.
                        args.rotate_left(1);
                        signature.arguments.remove(0);
                        (CALL_METHOD, method.into())
                    }
                    _ => (CALL_VALUE, args.len() as u64),
                };
                let words = self.operation(
                    opcode,
                    Operand::Number(argument),
                    &args,
                    results,
                    Order::Writes,
                );
                self.detail(Constant::Convention(Arc::new(signature)));
                return words;
            }
        };
        let declared = signature.results.clone();
        if func.next_inst(inst).map(|it| func.op(it)) == Some(Op::Machine(MachineOp::SecondResult))
        {
            signature.results.push(Ty::INT);
        }
        let mut words = signature.arguments.iter().chain(&signature.results);
        if args.len() > ir::Target::ARGUMENT_REGISTERS.len() || words.any(|ty| ty.is_float()) {
            let mut words = self.call_native(routine, Signature { is_c: true, ..signature }, &args);
            words.truncate(declared.len());
            return words;
        }
        let words = self.call_routine(routine, &args, signature.results.len());
        declared.into_iter().zip(words).map(|(ty, word)| self.wrap(ty, word)).collect()
    }

    fn end_block(&mut self, op: Op, operands: Words) -> Words {
        let (func, block) = (self.func, self.block);
        for edge in func.edges(block) {
            let (target, args) = (func.target(edge), self.flatten(func.edge_args(edge)));
            self.graph.blocks[block].edges.push((target, args));
            self.graph.blocks[target].incoming.push((block, edge.index));
        }
        let data = &mut self.graph.blocks[block];
        (data.operands, data.point) = (operands, func.position(self.inst).point);
        data.exit = match op {
            Op::Jump => Exit::Jump,
            Op::Branch => Exit::Branch,
            Op::Switch => Exit::Switch,
            Op::Return => Exit::Return,
            _ => Exit::Unreachable,
        };
        Words::new()
    }
}

const _: () = assert!(offset_of!(abi::Closure, code) == 0, "CALL_VALUE reads it there");
