//! Reads Cranelift's machine code back, and writes it again better.
//!
//! Cranelift gives every jump four bytes of distance and aligns no loop, and it cannot say where
//! a value is when an instruction traps. So its output is decoded into a list of [`Item`]s that
//! refer to one another by index, which the steps here change freely, and then encoded again.

mod decode;
mod encode;
mod jumps;
mod peephole;
mod spills;
mod traps;
mod widen;

use std::ops::Range;

use cranelift_codegen::{Final, MachBufferFinalized, ir as cl};
use iced_x86::Code;
use ir::{Function, LoopId, Pos, Value};
use runtime::abi;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::clif::Legend;
use crate::layout::Layout;
use crate::origin::Recoding;
use crate::symbol::Symbol;

#[derive(Default, Serialize, Deserialize)]
pub struct Assembly {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// What the function's address must be a multiple of.
    pub alignment: u32,
    pub relocations: Vec<Relocation>,
    /// Their `pc`s are offsets in the function.
    pub traps: Vec<abi::Trap>,
    /// Sorted by offset. Each holds up to the next. The linker does not need them.
    #[serde(skip)]
    pub origins: Vec<Origin>,
    pub jump_tables: Vec<Range<u32>>,
    /// Where the instructions end, and the constants that they read begin.
    pub code_size: u32,
}

/// Four bytes at `offset` that hold `symbol + addend`, less their own address.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: Symbol,
    pub addend: i32,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub offset: u32,
    /// None for the prologue, and for moves that the register allocator put on an edge.
    pub value: Option<Value>,
    /// What a traceback shows. For a load that was fused into its user, that of the load.
    pub pos: Pos,
}

/// One instruction, or one jump table.
#[derive(Clone)]
struct Item {
    kind: Kind,
    /// Empty for a jump, whose size is not known yet.
    bytes: SmallVec<[u8; 16]>,
    /// As Cranelift emitted it.
    decoded: iced_x86::Instruction,
    value: Option<Value>,
    recoding: Recoding,
    /// Whether it makes one of the program's loads or stores, other than straight in the frame.
    may_fault: bool,
    /// Whether it accesses a part of the frame that no pointer can reach: a spill or an argument.
    is_spill: bool,
}

#[derive(Clone)]
enum Kind {
    Plain,
    /// `condition` is the low half of the opcode.
    Jump {
        condition: Option<u8>,
        target: usize,
    },
    /// An instruction with the distance to `target` in the four bytes at `field`.
    Relative {
        field: usize,
        target: Target,
    },
    Table(Vec<usize>),
    /// Ends in the `ud2` of a failed check.
    Trap(abi::Check, [abi::Operand; 2]),
}

#[derive(Clone, Copy)]
enum Target {
    Item(usize),
    /// An offset in the constants after the code.
    Constant(u32),
    Symbol(Symbol, i32),
}

impl Item {
    /// Encodes it anew, with `appended` more bytes after its operands, and any others before them.
    fn replace_bytes(&mut self, bytes: Vec<u8>, appended: usize) {
        if let Kind::Relative { field, .. } = &mut self.kind {
            *field = *field + bytes.len() - appended - self.bytes.len();
        }
        self.bytes = SmallVec::from_slice(&bytes);
    }

    /// The items that it refers to.
    fn targets(&mut self) -> &mut [usize] {
        match &mut self.kind {
            Kind::Jump { target, .. } | Kind::Relative { target: Target::Item(target), .. } => {
                std::slice::from_mut(target)
            }
            Kind::Table(targets) => targets,
            Kind::Plain | Kind::Relative { .. } | Kind::Trap(..) => &mut [],
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self.kind, Kind::Plain) && self.bytes.is_empty()
    }

    fn falls_through(&self) -> bool {
        let ends = matches!(
            self.decoded.code(),
            Code::Retnq | Code::Retnq_imm16 | Code::Ud2 | Code::Jmp_rm64
        );
        !ends && !matches!(self.kind, Kind::Jump { condition: None, .. } | Kind::Table(_))
    }

    /// Leaves an empty item, so that the indices stay.
    fn delete(&mut self) {
        self.kind = Kind::Plain;
        self.bytes.clear();
        self.is_spill = false;
        self.decoded = iced_x86::Instruction::default();
    }
}

pub fn run(
    func: &Function,
    layout: &Layout,
    clif: &cl::Function,
    emitted: &MachBufferFinalized<Final>,
    legend: &Legend,
) -> Assembly {
    let (mut items, constants) = decode::run(clif, emitted, legend);
    let mut constants = constants.to_vec();
    traps::describe(func, &mut items);
    peephole::run(&mut items);
    spills::run(&mut items);
    if legend.origins.is_wide() {
        widen::run(&mut items, &mut constants);
    }
    if !layout.loops.is_empty() {
        items = jumps::run(func, layout, items);
    }
    encode::run(func, layout, &items, &constants)
}

/// The innermost loop that each item is in, unless it is cold. A move goes with what precedes it.
fn in_hot_loops(
    func: &Function,
    layout: &Layout,
    items: &[Item],
) -> impl Iterator<Item = Option<LoopId>> {
    items.iter().scan(None, |current, item| {
        if let Some(block) = item.value.and_then(|value| func.block_of(value)) {
            *current = layout.hot_loop(block);
        }
        Some(*current)
    })
}
