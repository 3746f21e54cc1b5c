//! Translates a lowered function to CLIF, Cranelift's IR.
//!
//! Cranelift's optimizer is off, so that a pass that is switched off leaves no trace. What it
//! would have done for good instruction selection is done here: constants and addresses are made
//! afresh next to each use, and offsets are gathered into the access. Each CLIF instruction has
//! the id of its IR value as its source location.

mod arithmetic;
mod calls;
mod control;
mod holders;
mod lanes;
mod memory;
mod ranges;
mod threads;
mod values;
mod vector;

use std::fmt::Write;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{
    Block, EntityRef, EntitySet, FloatTy, FuncId, Function, LoopId, MachineOp, Op, Program,
    SecondaryMap, Target, Ty, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Error;
use crate::layout::Layout;
use crate::lives::Holder;
use crate::origin::{Origins, Recoding};
use crate::stand_in::StandIn;
use crate::symbol::Symbol;
use control::Exit;
pub use control::check_of_trap;
pub use threads::LocalAccess;

const LARGEST_FRAME: u64 = 1 << 30;

type Scalars = SmallVec<[cl::Value; 8]>;

/// What the numbers in a function's CLIF stand for.
pub struct Legend {
    /// By the indices of the external names.
    pub symbols: Vec<Symbol>,
    pub origins: Origins,
    /// Empty unless they were asked for.
    pub holders: Vec<Holder>,
    /// The instruction that starts the lifetime of each of the program's variables.
    pub slots: FxHashMap<cl::StackSlot, Value>,
}

pub fn translate(
    program: &Program,
    id: FuncId,
    layout: &Layout,
    cpu_level: u8,
    with_holders: bool,
    out: &mut cl::Function,
) -> Result<Legend, Error> {
    let func = &program.funcs[id];
    out.clear();
    // Cranelift keeps locations relative to the first, and takes the one just below that for none.
    out.params.ensure_base_srcloc(cl::SourceLoc::new(0));
    let mut translator = Translator {
        program,
        func,
        layout,
        cursor: FuncCursor::new(out),
        register_size: Target { cpu_level }.vector_bytes(),
        origins: Origins::new(func),
        inst: Value::new(0),
        block: Function::ENTRY,
        blocks: SecondaryMap::new(),
        sources: SecondaryMap::new(),
        first_scalar: SecondaryMap::with_capacity(func.value_ids()),
        scalars: Vec::with_capacity(func.value_ids()),
        widened: FxHashMap::default(),
        passed: EntitySet::new(),
        slots: FxHashMap::default(),
        frame_size: 0,
        sink: None,
        result_area: None,
        exits: FxHashMap::default(),
        hoisted: FxHashMap::default(),
        symbols: Vec::new(),
        addresses: FxHashMap::default(),
        latest_address: None,
        latest_load: None,
        callees: FxHashMap::default(),
    };
    translator.function();
    let first_copy = translator.cursor.func.dfg.num_values();
    if !layout.loops.is_empty() {
        translator.cut_ranges();
    }
    if translator.frame_size > LARGEST_FRAME {
        return Err(Error::FrameTooLarge {
            place: crate::error::place_of(program, id),
            function: func.name.clone(),
        });
    }
    let holders = if with_holders { translator.holders(first_copy) } else { Vec::new() };
    let slots = translator.slots.into_iter().map(|(value, slot)| (slot, value)).collect();
    Ok(Legend { symbols: translator.symbols, origins: translator.origins, holders, slots })
}

/// The CLIF as text, with comments on what its numbered names and its stand-ins stand for. The
/// `@` and number that start an instruction's line give the id of its value.
pub fn text(program: &Program, id: FuncId, clif: &cl::Function, legend: &Legend) -> String {
    let mut text = format!("; {}\n", program.funcs[id].name);
    for (index, symbol) in legend.symbols.iter().enumerate() {
        _ = writeln!(text, ";   u0:{index} and userextname{index} are {}", symbol.name(program));
    }
    // A line for an instruction starts with its location, and they come in the layout's order.
    let insts = clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block));
    let mut located = insts.filter(|&inst| !clif.srcloc(inst).is_default());
    for line in clif.display().to_string().lines() {
        let Some((_, rest)) = line.strip_prefix('@').and_then(|line| line.split_once(' ')) else {
            _ = writeln!(text, "{line}");
            continue;
        };
        let inst = located.next().expect("a line for each instruction");
        let (value, recoding) = legend.origins.get(clif.srcloc(inst));
        let mut values =
            clif.dfg.inst_values(inst).chain(clif.dfg.inst_results(inst).iter().copied());
        _ = write!(text, "@{:04x} {rest}", value.index());
        _ = match recoding {
            Recoding::StandIn(_) if clif.dfg.insts[inst].opcode() == cl::Opcode::Iconst => Ok(()),
            Recoding::StandIn(it) => write!(text, "  ; stands in for {}", it.row().real),
            Recoding::Widen if values.any(|it| clif.dfg.value_type(it).is_vector()) => {
                write!(text, "  ; stands in for the same on 256 bits")
            }
            Recoding::None | Recoding::Widen => Ok(()),
        };
        text.push('\n');
    }
    text
}

struct Translator<'a> {
    program: &'a Program,
    func: &'a Function,
    layout: &'a Layout,
    cursor: FuncCursor<'a>,
    /// The bytes in a vector register.
    register_size: u32,
    origins: Origins,
    /// The instruction being translated, and its block.
    inst: Value,
    block: Block,
    blocks: SecondaryMap<Block, Option<cl::Block>>,
    /// The other way round. Blocks on edges have no source.
    sources: SecondaryMap<cl::Block, Option<Block>>,
    /// Where each value's scalars start in `scalars`. Only calls and parameters have several.
    first_scalar: SecondaryMap<Value, u32>,
    scalars: Vec<cl::Value>,
    /// Narrow values that are in a register extended to 64 bits already.
    widened: FxHashMap<Value, cl::Value>,
    /// The values that some edge passes.
    passed: EntitySet<Value>,
    slots: FxHashMap<Value, cl::StackSlot>,
    frame_size: u64,
    /// Where values that must be kept alive are stored.
    sink: Option<cl::StackSlot>,
    /// Holds the address for the results that do not fit in registers.
    result_area: Option<cl::StackSlot>,
    /// The blocks of the edges that leave loops, until their turn comes.
    exits: FxHashMap<Exit, Vec<(cl::Block, ir::EdgeId)>>,
    /// The float constants that were made before a loop.
    hoisted: FxHashMap<(LoopId, Ty, u64), cl::Value>,
    symbols: Vec<Symbol>,
    addresses: FxHashMap<Symbol, cl::GlobalValue>,
    /// Serves a run of accesses to one symbol, up to the next call or block.
    latest_address: Option<(Symbol, cl::Value)>,
    /// The last load in this block, and its address.
    latest_load: Option<(Value, (cl::Value, i32))>,
    callees: FxHashMap<Symbol, cl::FuncRef>,
}

impl Translator<'_> {
    fn function(&mut self) {
        let (func, layout) = (self.func, self.layout);
        for &block in &layout.order {
            let made = self.cursor.func.dfg.make_block();
            (self.blocks[block], self.sources[made]) = (Some(made), Some(block));
            func.edges(block)
                .flat_map(|edge| func.edge_args(edge))
                .for_each(|arg| _ = self.passed.insert(arg));
            for &param in func.params(block) {
                self.first_scalar[param] = self.scalars.len() as u32;
                for (_, ty) in self.program.types.scalars(func.ty(param)) {
                    for _ in 0..self.register_count(ty) {
                        self.scalars
                            .push(self.cursor.func.dfg.append_block_param(made, machine_type(ty)));
                    }
                }
            }
        }
        for &block in &layout.order {
            self.emit_exits(Exit::Before(block));
            self.block = block;
            self.start_block(self.clif_block(block), layout.is_cold(block));
            if block == Function::ENTRY {
                self.enter();
            }
            for inst in func.insts(block) {
                self.inst = inst;
                self.cursor.set_srcloc(self.origins.locate(inst, Recoding::None));
                self.instruction(inst);
            }
            self.emit_exits(Exit::After(block));
        }
    }

    fn start_block(&mut self, block: cl::Block, cold: bool) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
        (self.latest_address, self.latest_load) = (None, None);
        if cold {
            self.cursor.func.layout.set_cold(block);
        }
    }

    fn instruction(&mut self, inst: Value) {
        let func = self.func;
        let result = match func.op(inst) {
            _ if self.is_made_at_each_use(inst) => return,
            Op::Pack => return,
            _ if func.args(inst).chain([inst]).any(|value| func.ty(value).lanes() > 1) => {
                return self.vector_instruction(inst);
            }
            Op::Unary(op) => {
                let [x] = self.operands(inst);
                self.apply_unary(op, func.ty(inst), x)
            }
            Op::Binary(op) => self.binary(op, inst),
            Op::Compare(cmp) => {
                let operands = self.operands(inst);
                self.apply_compare(cmp, func.ty(func.arg(inst, 0)), operands)
            }
            Op::Select => self.select(inst),
            Op::Convert => self.convert(func.arg(inst, 0), func.ty(inst)),
            Op::Bitcast => {
                let bits = self.value(func.arg(inst, 0));
                self.bitcast(machine_type(func.ty(inst)), bits)
            }
            Op::Fma => {
                let [a, b, c] = self.operands(inst);
                self.cursor.ins().fma(a, b, c)
            }
            Op::Offset => {
                let [base, bytes] = self.operands(inst);
                self.cursor.ins().iadd(base, bytes)
            }
            Op::Load => self.load(inst),
            Op::Store => return self.store(inst),
            Op::Atomic(op) => self.atomic(op, inst),
            Op::Machine(MachineOp::LoadLocal) => self.load_local(inst),
            Op::Machine(MachineOp::StoreLocal) => return self.store_local(inst),
            Op::Machine(MachineOp::Bump) => return self.bump(inst),
            Op::KeepAlive | Op::Opaque => {
                let [kept] = self.operands(inst);
                self.sink(kept);
                kept
            }
            Op::Extract(part) => {
                let (whole, types) = (func.arg(inst, 0), &self.program.types);
                let earlier = &types.parts(func.ty(whole))[..part as usize];
                let skipped: usize = earlier.iter().map(|&(_, ty)| types.scalars(ty).len()).sum();
                self.first_scalar[inst] = self.first_scalar[whole] + skipped as u32;
                return;
            }
            Op::Machine(MachineOp::SecondResult) => {
                self.scalars[self.first_scalar[func.arg(inst, 0)] as usize + 1]
            }
            Op::Machine(MachineOp::CallRuntime(routine)) => {
                return self.call_runtime(inst, Symbol::Runtime(routine.name()), routine.is_cold());
            }
            Op::Machine(MachineOp::CallIndirect) => return self.call_go(inst, None),
            Op::Call(callee) => return self.call(inst, callee),
            Op::Check(check) | Op::Assert(check) => return self.check(inst, check),
            Op::Jump => return self.jump(),
            Op::Branch => return self.branch(inst),
            Op::Switch => return self.switch(inst),
            Op::Return => return self.leave(inst),
            Op::Unreachable => return self.unreachable(),
            op => panic!("{}: `{}` was not lowered", func.name, op.name()),
        };
        self.define(inst, &[result]);
    }

    /// Emits the one instruction of a stand-in. After a wide one, what follows is wide too.
    fn stand_in<T>(&mut self, stand_in: StandIn, emit: impl FnOnce(&mut FuncCursor<'_>) -> T) -> T {
        self.recode(Recoding::StandIn(stand_in));
        let result = emit(&mut self.cursor);
        self.recode(if stand_in.row().is_wide { Recoding::Widen } else { Recoding::None });
        result
    }

    fn external_name(&mut self, symbol: Symbol) -> cl::ExternalName {
        let name = cl::UserExternalName::new(0, self.symbols.len() as u32);
        self.symbols.push(symbol);
        cl::ExternalName::User(self.cursor.func.declare_imported_user_function(name))
    }

    fn clif_block(&self, block: Block) -> cl::Block {
        self.blocks[block].expect("the block is reachable")
    }

    fn type_of(&self, value: cl::Value) -> cl::Type {
        self.cursor.func.dfg.value_type(value)
    }
}

/// The type of a scalar or vector in a register. A boolean is a byte that holds 0 or 1.
fn machine_type(ty: Ty) -> cl::Type {
    match ty {
        Ty::Bool => types::I8,
        Ty::Int(int) => cl::Type::int(int.bits() as u16).expect("a width that Cranelift has"),
        Ty::Float(FloatTy::F32) => types::F32,
        Ty::Float(FloatTy::F64) => types::F64,
        Ty::Ptr => types::I64,
        Ty::Vector(lane, _) => vector::vector_of(machine_type(lane.ty())),
        Ty::Void | Ty::Str | Ty::Slice | Ty::Iface | Ty::Tuple(_) => {
            unreachable!("{ty:?} has no register")
        }
    }
}
