//! Finishing: reads Cranelift's machine code back, and writes it again as we want it.
//!
//! Cranelift lacks some instructions, gives every jump four bytes of distance, aligns no loop, and
//! cannot say where a value is when an instruction traps. So its output is decoded into a list of
//! [`Item`]s that refer to one another by index, changed, and encoded again.
//!
//! Why the result is right:
//! - No step chooses a register or a place in the frame for a value, so Cranelift's allocation
//!   stands. The one exception is the room for wide spills, which `widen` adds to the frame.
//! - `recode`, `widen` and `traps` give the code its meaning. Each accounts for all that the
//!   translator marked, and stops with an internal error at what it does not recognize.
//! - `peephole`, `spills` and `jumps` only replace a sequence with one that does the same. They
//!   leave alone what they do not recognize, and the code is right without them.
//! - `liveness` clears only registers that nothing reads again.
//! - Jumps name items, not offsets, so `encode` may give any item any size.

mod account;
mod decode;
mod encode;
mod frame;
mod jumps;
mod liveness;
mod peephole;
mod recode;
mod spills;
mod traps;
mod widen;

use std::ops::Range;

use cranelift_codegen::{Final, MachBufferFinalized, ir as cl};
use iced_x86::{Code, Encoder};
use ir::{Function, LoopId, Pos, Program, Value};
use runtime::abi;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::clif::{Legend, LocalAccess};
use crate::layout::Layout;
use crate::origin::Recoding;
use crate::symbol::Symbol;
use account::Change;
pub use frame::Frame;

#[derive(Default, Serialize, Deserialize)]
pub struct Assembly {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// What the function's address must be a multiple of.
    pub alignment: u32,
    pub relocations: Vec<Relocation>,
    /// Their `pc`s are offsets in the function.
    pub traps: Vec<abi::Trap>,
    /// So are these.
    pub critical: Vec<abi::CodeSpan>,
    pub call_sites: Vec<abi::CallSite>,
    pub regions: Vec<abi::Region>,
    pub frame: Frame,
    /// Sorted by offset. Each holds up to the next. The linker does not need them.
    #[serde(skip)]
    pub origins: Vec<Origin>,
    pub jump_tables: Vec<Range<u32>>,
    /// Where the instructions end, and the constants that they read begin.
    pub code_size: u32,
    /// Cranelift's instructions and what became of each, if that was asked for.
    #[serde(skip)]
    pub account: Option<String>,
    /// The same instructions, decoded.
    #[serde(skip)]
    pub account_rows: Vec<crate::lives::Row>,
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
    /// Says which registers it uses. Its `ip` is its offset in Cranelift's code.
    decoded: iced_x86::Instruction,
    value: Option<Value>,
    location: cl::SourceLoc,
    change: Option<Change>,
    recoding: Recoding,
    /// Whether it makes one of the program's loads or stores, other than straight in the frame.
    may_fault: bool,
    /// Whether it accesses a part of the frame that no pointer can reach: a spill or an argument.
    is_spill: bool,
    local: Option<LocalAccess>,
    /// For a call, the regions of the frame that are dead when it returns.
    dead: Option<Box<liveness::Set>>,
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
    /// Encodes it anew. Any more bytes come before its operands.
    fn replace_bytes(&mut self, bytes: Vec<u8>, change: Change) {
        self.change = Some(change);
        if let Kind::Relative { field, .. } = &mut self.kind {
            *field = *field + bytes.len() - self.bytes.len();
        }
        self.bytes = SmallVec::from_slice(&bytes);
    }

    /// Makes it this instruction, which has the same operand in memory, if any.
    fn replace(&mut self, instruction: iced_x86::Instruction, change: Change) {
        let mut encoder = Encoder::new(64);
        if let Err(error) = encoder.encode(&instruction, instruction.ip()) {
            panic!("{:?} cannot be encoded: {error}", instruction.code());
        }
        if let Kind::Relative { field, .. } = &mut self.kind {
            *field = encoder.get_constant_offsets().displacement_offset();
        }
        (self.decoded, self.change) = (instruction, Some(change));
        self.bytes = SmallVec::from_slice(&encoder.take_buffer());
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
    fn delete(&mut self, change: Change) {
        let offset = self.decoded.ip();
        self.change = Some(change);
        self.kind = Kind::Plain;
        self.bytes.clear();
        self.is_spill = false;
        self.decoded = iced_x86::Instruction::default();
        self.decoded.set_ip(offset);
    }
}

pub fn run(
    program: &Program,
    func: &Function,
    layout: &Layout,
    clif: &cl::Function,
    emitted: &MachBufferFinalized<Final>,
    legend: &Legend,
    explain: bool,
) -> Assembly {
    let (mut items, constants) = decode::run(clif, emitted, legend);
    let mut constants = constants.to_vec();
    let original = explain.then(|| items.clone());
    recode::run(clif, &legend.origins, &mut items, &mut constants);
    traps::describe(func, &mut items);
    peephole::run(&mut items);
    spills::run(&mut items);
    let extra = if legend.origins.is_wide() { widen::run(&mut items, &mut constants) } else { 0 };
    let frame = Frame::new(clif, emitted, &items, extra);
    let regions = liveness::run(func, clif, emitted, legend, &frame, &mut items);
    for item in items.iter_mut().filter(|item| item.local.is_some()) {
        const GS: u8 = 0x65;
        item.replace_bytes([&[GS], &item.bytes[..]].concat(), Change::Local);
    }
    if !layout.loops.is_empty() {
        items = jumps::run(func, layout, items);
    }
    let account_rows = original.iter().flatten().map(|it| (it.decoded, it.is_spill)).collect();
    let account = original.map(|original| account::text(program, &original, &items));
    Assembly {
        account,
        account_rows,
        frame,
        regions,
        ..encode::run(func, layout, &items, &constants)
    }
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
