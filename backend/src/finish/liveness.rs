//! Keeps stale pointers from the collector, which takes any word in a frame for a pointer.
//!
//! One stale pointer to the first node of a queue would keep every later node. So this finds, by the
//! textbook's backward data flow, what the code will not read again after each call. Dead parts of
//! the frame are listed for the collector to skip. A dead register that the callee preserves is
//! cleared instead, since nothing says where a callee saves it.
//!
//! Why it is sound: the analysis reads the machine code itself, so every read of a register or of
//! the frame counts. A variable can also be read through a pointer that was made earlier. But that
//! pointer is then live itself, and the collector, finding it, scans the variable after all.

use cranelift_codegen::ir as cl;
use cranelift_codegen::{Final, MachBufferFinalized};
use iced_x86::{
    Code, Instruction, InstructionInfoFactory, InstructionInfoOptions, Mnemonic, OpAccess, OpKind,
    Register,
};
use ir::{Function, Op, Target as Machine, Ty};
use runtime::abi;
use rustc_hash::FxHashMap;

use super::frame::{Frame, Regions};
use super::{Change, Item, Kind};
use crate::clif::Legend;

/// The 16 registers, and then the regions. Any further regions are always live.
pub type Set = [u64; 4];
const REGISTERS: usize = 16;
pub const MOST_REGIONS: usize = 64 * 4 - REGISTERS - COLD_REGIONS;
/// A cold call saves floats and registers just below the frame. These are the first regions.
const COLD_REGIONS: usize = 1 + abi::COLD_SAVED.len();
/// Only a tangle of `goto`s needs more sweeps. Then nothing is taken for dead.
const MOST_SWEEPS: usize = 24;

const PRESERVED: u16 = mask(&Machine::PRESERVED_REGISTERS);

const fn mask(registers: &[u8]) -> u16 {
    match registers {
        [] => 0,
        [first, rest @ ..] => 1 << *first | mask(rest),
    }
}

/// What one item does.
#[derive(Clone, Copy, Default)]
struct Step {
    reads: u16,
    /// The registers that it overwrites whole, and those of them that may then hold a pointer.
    writes: u16,
    taints: u16,
    /// Whether this region is live before it. It leaves the others as they are after it.
    region: Option<(usize, bool)>,
    call: Option<Call>,
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Plain,
    Cold,
}

/// Sets `dead` in each call, and returns the regions that its bits stand for.
pub fn run(
    func: &Function,
    clif: &cl::Function,
    emitted: &MachBufferFinalized<Final>,
    legend: &Legend,
    frame: &Frame,
    items: &mut [Item],
) -> Vec<abi::Region> {
    if !items.iter().any(|item| is_call(&item.decoded)) {
        return Vec::new();
    }
    let mut regions = Regions::new(func, clif, emitted, legend, items);
    let (calls, mut factory) = (calls(clif), InstructionInfoFactory::new());
    let results = mask(&Machine::RESULT_REGISTERS[..integers(&clif.signature.returns)]);
    let mut step = |item: &Item| {
        let mut step = Step { region: regions.access(item), ..registers(func, item, &mut factory) };
        if is_call(&item.decoded) {
            // One that Cranelift made itself is for floats.
            let (call, arguments) = calls.get(&item.location).copied().unwrap_or((Call::Plain, 0));
            step.reads |= arguments;
            step.writes = if call == Call::Cold { 0 } else { !PRESERVED };
            step.call = Some(call);
        } else if item.decoded.mnemonic() == Mnemonic::Ret {
            step.reads = results | PRESERVED;
        }
        step
    };
    let steps: Vec<Step> = items.iter().map(&mut step).collect();
    let Some(live) = live_before(items, &steps) else { return Vec::new() };
    clear_registers(items, &steps, &live);

    let (listed, is_wide) = (regions.list(frame), legend.origins.is_wide());
    for (index, item) in
        items.iter_mut().enumerate().filter(|(index, _)| steps[*index].call.is_some())
    {
        let is_dead = |bit: usize| live[index + 1][bit / 64] >> (bit % 64) & 1 == 0;
        // The twin of a cold routine that wide code calls has a frame of another shape.
        let is_cold = steps[index].call == Some(Call::Cold) && !is_wide;
        let saved = abi::COLD_SAVED.iter().rev().map(|&register| is_dead(register.into()));
        let below = [true].into_iter().chain(saved).map(|dead| dead && is_cold);
        let own = (REGISTERS..REGISTERS + listed.len()).map(is_dead);
        let mut dead = Set::default();
        below
            .chain(own)
            .enumerate()
            .for_each(|(bit, is)| dead[bit / 64] |= u64::from(is) << (bit % 64));
        item.dead = Some(Box::new(dead));
    }
    // Between the frame and the saved registers lie the return address and a frame pointer.
    let saved = |count: usize| frame.size + 16 + 8 * count as u32;
    let floats = abi::COLD_FLOAT_BYTES as u32;
    let floats = abi::Region::new(saved(abi::COLD_SAVED.len()) + floats, floats);
    let words = (1..COLD_REGIONS).rev().map(|count| abi::Region::new(saved(count), 8));
    [floats].into_iter().chain(words).chain(listed).collect()
}

pub fn is_call(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Call
}

fn integers(params: &[cl::AbiParam]) -> usize {
    params.iter().filter(|param| param.value_type.is_int()).count()
}

/// The kind of each call and the registers that hold its arguments. C's are the same as Go's.
fn calls(clif: &cl::Function) -> FxHashMap<cl::SourceLoc, (Call, u16)> {
    let insts = clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block));
    let describe = |inst| {
        let signature = &clif.dfg.signatures[clif.dfg.call_signature(inst)?];
        let is_cold = signature.call_conv == cranelift_codegen::isa::CallConv::PreserveAll;
        let count = integers(&signature.params).min(Machine::ARGUMENT_REGISTERS.len());
        let kind = if is_cold { Call::Cold } else { Call::Plain };
        Some((clif.srcloc(inst), (kind, mask(&Machine::ARGUMENT_REGISTERS[..count]))))
    };
    insts.filter_map(describe).collect()
}

fn registers(func: &Function, item: &Item, factory: &mut InstructionInfoFactory) -> Step {
    let (mut step, instruction) = (Step::default(), &item.decoded);
    let info = factory.info_options(instruction, InstructionInfoOptions::NO_MEMORY_USAGE);
    for used in info.used_registers().iter().filter(|used| used.register().is_gpr()) {
        let bit = 1 << used.register().full_register().number();
        match used.access() {
            OpAccess::Write if used.register().size() >= 4 => step.writes |= bit,
            OpAccess::Write => {}
            _ => step.reads |= bit,
        }
    }
    // A move may be the register allocator's, and so of any value.
    let is_move =
        instruction.code() == Code::Mov_r64_rm64 || instruction.code() == Code::Mov_rm64_r64;
    let is_number = item.value.is_some_and(|value| {
        matches!(func.ty(value), Ty::Int(_) | Ty::Bool)
            && (!is_move || item.may_fault && func.op(value) == Op::Load)
    });
    let is_constant =
        instruction.is_ip_rel_memory_operand() && instruction.mnemonic() == Mnemonic::Lea;
    let target = instruction.op0_register();
    if instruction.op0_kind() == OpKind::Register && target.is_gpr64() && !is_number && !is_constant
    {
        let changes = !matches!(info.op0_access(), OpAccess::Read | OpAccess::CondRead);
        step.taints = u16::from(changes && target != Register::RSP) << target.number();
    }
    step
}

/// Where control may go after an item. A table stands for the jump before it.
fn successors(items: &[Item], index: usize) -> impl Iterator<Item = usize> {
    let item = &items[index];
    let targets = match &item.kind {
        Kind::Jump { target, .. } => std::slice::from_ref(target),
        Kind::Table(targets) => targets,
        Kind::Plain | Kind::Relative { .. } | Kind::Trap(..) => &[],
    };
    let goes_on = item.falls_through() || item.decoded.code() == Code::Jmp_rm64;
    targets.iter().copied().chain(goes_on.then_some(index + 1))
}

fn live_before(items: &[Item], steps: &[Step]) -> Option<Vec<Set>> {
    let mut live = vec![Set::default(); items.len() + 1];
    let has_cycles = (0..items.len()).any(|index| successors(items, index).any(|to| to <= index));
    for _ in 0..MOST_SWEEPS {
        let mut changed = false;
        for (index, step) in steps.iter().enumerate().rev() {
            let mut set = Set::default();
            for next in successors(items, index) {
                set.iter_mut().zip(live[next]).for_each(|(word, other)| *word |= other);
            }
            set[0] = set[0] & !u64::from(step.writes) | u64::from(step.reads);
            if let Some((region, is_live)) = step.region {
                let (word, bit) = ((REGISTERS + region) / 64, (REGISTERS + region) % 64);
                set[word] = set[word] & !(1 << bit) | u64::from(is_live) << bit;
            }
            changed |= std::mem::replace(&mut live[index], set) != set;
        }
        if !changed || !has_cycles {
            return Some(live);
        }
    }
    None
}

/// Before each call, clears the preserved registers that are dead and may hold a pointer. The
/// function has written each of those, so it has saved its caller's value.
fn clear_registers(items: &mut [Item], steps: &[Step], live: &[Set]) {
    let (mut tainted, mut changed) = (vec![0u16; items.len() + 1], true);
    let stale = |index: usize, tainted: u16| match steps[index].call {
        Some(_) => tainted & !(live[index][0] as u16),
        None => 0,
    };
    // Stopping early would only clear fewer.
    for _ in 0..MOST_SWEEPS {
        if !std::mem::take(&mut changed) {
            break;
        }
        for (index, step) in steps.iter().enumerate() {
            let before = tainted[index];
            let after = (before & !stale(index, before) & !step.writes | step.taints) & PRESERVED;
            for next in successors(items, index) {
                changed |= next <= index && after & !tainted[next] != 0;
                tainted[next] |= after;
            }
        }
    }
    for (index, item) in items.iter_mut().enumerate() {
        let cleared = Machine::PRESERVED_REGISTERS
            .into_iter()
            .filter(|it| stale(index, tainted[index]) >> it & 1 != 0);
        let mut bytes: Vec<u8> = cleared.flat_map(clear).collect();
        if !bytes.is_empty() {
            bytes.extend_from_slice(&item.bytes);
            item.replace_bytes(bytes, Change::ClearsStalePointers);
        }
    }
}

/// `xor` of a 32-bit register with itself. No flag lives across a call.
fn clear(register: u8) -> impl Iterator<Item = u8> {
    (register >= 8).then_some(0x45).into_iter().chain([0x31, 0xc0 | ((register & 7) * 0b1001)])
}
