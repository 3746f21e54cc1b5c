//! Removes spills and reloads that change nothing.
//!
//! The allocator forgets at each block that a register still equals its stack slot, so a loop may
//! store an invariant back on every iteration, and wait for that store on the next. This is a
//! forward data-flow analysis: what is known at a label is what is known on every way to it.

use iced_x86::{Code, InstructionInfoFactory, InstructionInfoOptions, OpAccess, OpKind, Register};
use rustc_hash::FxHashMap;

use super::{Change, Item, Kind};

/// The offset of the slot that each general and each vector register equals.
type Known = [u32; 32];
const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Effect {
    Reload {
        register: usize,
        slot: u32,
    },
    Spill {
        register: usize,
        slot: u32,
    },
    Move {
        to: usize,
        from: usize,
    },
    /// Changes the registers with these bits.
    Clobber(u32),
}

pub fn run(items: &mut [Item]) {
    if !items.iter().any(|item| item.value.is_some() && slot_of(item).is_some()) {
        return;
    }
    let mut factory = InstructionInfoFactory::new();
    let effects: Vec<Effect> = items.iter().map(|item| effect(item, &mut factory)).collect();
    let mut at_labels: FxHashMap<usize, Known> = FxHashMap::default();
    let mut redundant = Vec::new();
    while sweep(items, &effects, &mut at_labels, &mut redundant) {}
    redundant.into_iter().for_each(|index| items[index].delete(Change::AlreadyThere));
}

/// Goes through the code once. Returns whether that took a fact from a label it had passed.
fn sweep(
    items: &[Item],
    effects: &[Effect],
    at_labels: &mut FxHashMap<usize, Known>,
    redundant: &mut Vec<usize>,
) -> bool {
    let (mut current, mut changed) = (Some([NO_SLOT; 32]), false);
    redundant.clear();
    for (index, item) in items.iter().enumerate() {
        if let Some(label) = at_labels.get_mut(&index) {
            current.inspect(|known| _ = meet(label, known));
            current = Some(*label);
        }
        let Some(known) = &mut current else { continue };
        match effects[index] {
            Effect::Reload { register, slot } | Effect::Spill { register, slot }
                if known[register] == slot =>
            {
                redundant.push(index)
            }
            Effect::Reload { register, slot } => known[register] = slot,
            Effect::Spill { register, slot } => {
                known.iter_mut().filter(|held| **held == slot).for_each(|held| *held = NO_SLOT);
                known[register] = slot;
            }
            Effect::Move { to, from } => known[to] = known[from],
            Effect::Clobber(mut registers) => {
                while registers != 0 {
                    known[registers.trailing_zeros() as usize] = NO_SLOT;
                    registers &= registers - 1;
                }
            }
        }
        let targets = match &item.kind {
            Kind::Jump { target, .. } if !matches!(items[*target].kind, Kind::Trap(..)) => {
                std::slice::from_ref(target)
            }
            Kind::Table(targets) => targets,
            _ => &[],
        };
        for &target in targets {
            let is_new = !at_labels.contains_key(&target);
            changed |= (meet(at_labels.entry(target).or_insert(*known), known) || is_new)
                && target <= index;
        }
        // A table stands for the jump before it.
        if !item.falls_through() && item.decoded.code() != Code::Jmp_rm64 {
            current = None;
        }
    }
    changed
}

fn meet(label: &mut Known, other: &Known) -> bool {
    let before = *label;
    label.iter_mut().zip(other).filter(|(a, b)| a != b).for_each(|(slot, _)| *slot = NO_SLOT);
    before != *label
}

fn slot_of(item: &Item) -> Option<u32> {
    item.is_spill.then(|| item.decoded.memory_displacement32())
}

fn effect(item: &Item, factory: &mut InstructionInfoFactory) -> Effect {
    let instruction = &item.decoded;
    let operand = |index| number(instruction.op_register(index));
    let is_whole = matches!(
        instruction.code(),
        Code::Mov_r64_rm64
            | Code::Mov_rm64_r64
            | Code::Movdqa_xmm_xmmm128
            | Code::Movdqu_xmm_xmmm128
            | Code::Movdqu_xmmm128_xmm
    );
    match (operand(0), operand(1), slot_of(item)) {
        (Some(to), Some(from), _) if is_whole => Effect::Move { to, from },
        (Some(register), None, Some(slot)) if is_whole => Effect::Reload { register, slot },
        (None, Some(register), Some(slot)) if is_whole => Effect::Spill { register, slot },
        (_, _, Some(_)) if instruction.op0_kind() == OpKind::Memory => Effect::Clobber(u32::MAX),
        _ if instruction.is_stack_instruction() || instruction.op0_register() == Register::RSP => {
            Effect::Clobber(u32::MAX)
        }
        _ => {
            let used = factory
                .info_options(instruction, InstructionInfoOptions::NO_MEMORY_USAGE)
                .used_registers();
            let written = used
                .iter()
                .filter(|used| !matches!(used.access(), OpAccess::Read | OpAccess::CondRead));
            Effect::Clobber(
                written
                    .filter_map(|used| number(used.register()))
                    .fold(0, |all, register| all | 1 << register),
            )
        }
    }
}

fn number(register: Register) -> Option<usize> {
    let full = register.full_register();
    (full.is_gpr64() || full.is_zmm()).then(|| full.number() + if full.is_zmm() { 16 } else { 0 })
}
