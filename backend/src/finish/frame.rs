//! A function's frame, as the linker and the collector need to know it.

use std::ops::Range;

use cranelift_codegen::ir as cl;
use cranelift_codegen::{Final, MachBufferFinalized};
use iced_x86::{Code, Mnemonic, OpKind, Register};
use ir::{Block, Function, Passing, Target as Machine, Ty};
use runtime::abi;
use serde::{Deserialize, Serialize};

use super::Item;
use super::liveness::MOST_REGIONS;
use crate::clif::Legend;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Frame {
    /// From the stack pointer up to the frame pointer.
    pub size: u32,
    /// The arguments that its caller puts on the stack, and that it pops.
    pub argument_bytes: u32,
    pub calls_indirectly: bool,
}

impl Frame {
    /// `extra` is what has been added to the frame that Cranelift made.
    pub(super) fn new(
        clif: &cl::Function,
        emitted: &MachBufferFinalized<Final>,
        items: &[Item],
        extra: u32,
    ) -> Frame {
        Frame {
            size: emitted.frame_layout().expect("every function has a frame").frame_to_fp_offset
                + extra,
            argument_bytes: argument_bytes(&clif.signature),
            calls_indirectly: items.iter().any(|item| item.decoded.is_call_near_indirect()),
        }
    }
}

fn argument_bytes(signature: &cl::Signature) -> u32 {
    let scalar = |param: &cl::AbiParam| if param.value_type.is_int() { Ty::INT } else { Ty::F64 };
    let places = Machine::place_arguments(signature.params.iter().map(scalar));
    (8 * places.iter().filter(|place| matches!(place, Passing::Memory(_))).count() as u32)
        .next_multiple_of(16)
}

/// The variables, the spill slots and the padding, from the lowest address up. The rest of the
/// frame, where arguments are passed and the caller's registers are saved, is always live.
pub(super) struct Regions<'a> {
    func: &'a Function,
    regions: Vec<Region>,
}

struct Region {
    /// From the stack pointer.
    offset: u32,
    size: u32,
    holds: Holds,
    /// Where a variable's lifetime starts, until the first instruction there that names it is seen.
    birthplace: Option<Block>,
}

#[derive(PartialEq)]
enum Holds {
    Variable,
    Spill,
    /// Padding, or a variable narrower than a pointer, whose word is mostly padding.
    NoPointer,
}

impl<'a> Regions<'a> {
    pub fn new(
        func: &'a Function,
        clif: &cl::Function,
        emitted: &MachBufferFinalized<Final>,
        legend: &Legend,
        items: &[Item],
    ) -> Regions<'a> {
        let layout = emitted.frame_layout().expect("every function has a frame");
        let variable = |(slot, data): (cl::StackSlot, &cl::StackSlotData)| Region {
            offset: layout.stackslots[slot].offset,
            size: data.size.next_multiple_of(8),
            holds: if data.size < 8 { Holds::NoPointer } else { Holds::Variable },
            birthplace: legend.slots.get(&slot).and_then(|&value| func.block_of(value)),
        };
        let mut regions: Vec<Region> = clif.sized_stack_slots.iter().map(variable).collect();
        let outgoing = clif.dfg.signatures.values().map(argument_bytes).max().unwrap_or(0);
        let first_spill = regions.iter().map(|it| it.offset + it.size).fold(outgoing, u32::max);
        let spills = first_spill..first_saved_register(items).unwrap_or(u32::MAX);
        let spill = |item: &Item| Region {
            offset: item.decoded.memory_displacement32(),
            size: (item.decoded.memory_size().size() as u32).next_multiple_of(8),
            holds: Holds::Spill,
            birthplace: None,
        };
        regions.extend(
            items
                .iter()
                .filter(|it| it.is_spill)
                .map(spill)
                .filter(|it| spills.contains(&it.offset)),
        );
        regions.extend(padding(&regions, items, outgoing..layout.frame_to_fp_offset));
        regions.sort_by_key(|region| (region.offset, std::cmp::Reverse(region.size)));
        regions.dedup_by_key(|region| region.offset);
        // An access that this could not attribute to one region would go unseen.
        let is_indexed = |it: &Item| {
            it.decoded.memory_base() == Register::RSP && it.decoded.memory_index() != Register::None
        };
        let overlap = regions.windows(2).any(|pair| pair[0].offset + pair[0].size > pair[1].offset);
        if overlap || items.iter().any(is_indexed) || regions.iter().any(|it| it.offset % 8 != 0) {
            regions.clear();
        }
        regions.truncate(MOST_REGIONS);
        Regions { func, regions }
    }

    /// The region that an item decides on, and whether that is live before it. Ask in the code's order.
    pub fn access(&mut self, item: &Item) -> Option<(usize, bool)> {
        let instruction = &item.decoded;
        let offset = (instruction.memory_base() == Register::RSP)
            .then(|| instruction.memory_displacement32())?;
        let index =
            self.regions.partition_point(|region| region.offset <= offset).checked_sub(1)?;
        let region = Some(&mut self.regions[index])
            .filter(|it| offset < it.offset + it.size && it.holds != Holds::NoPointer)?;
        // A branch's moves may be placed far from its block.
        let value = item.value.filter(|&value| !self.func.op(value).is_terminator());
        let block = value.and_then(|value| self.func.block_of(value));
        if region.birthplace.take_if(|&mut birthplace| Some(birthplace) == block).is_some() {
            return Some((index, false));
        }
        let only_writes = instruction.op0_kind() == OpKind::Memory
            && matches!(
                instruction.mnemonic(),
                Mnemonic::Mov | Mnemonic::Movdqu | Mnemonic::Vmovdqu
            );
        let fills =
            region.holds == Holds::Spill && instruction.memory_size().size() as u32 == region.size;
        (!only_writes || fills).then_some((index, !only_writes))
    }

    pub fn list(&self, frame: &Frame) -> Vec<abi::Region> {
        self.regions
            .iter()
            .map(|it| abi::Region {
                depth: frame.size - it.offset,
                size: it.size,
                is_padding: (it.holds == Holds::NoPointer).into(),
            })
            .collect()
    }
}

/// The words `within` the frame that are in no region, and that no instruction names. Alignment
/// leaves them, and they keep whatever an earlier call had there. With no access they are never live.
fn padding(regions: &[Region], items: &[Item], within: Range<u32>) -> Vec<Region> {
    let on_stack =
        items.iter().map(|item| &item.decoded).filter(|it| it.memory_base() == Register::RSP);
    let named =
        on_stack.map(|it| (it.memory_displacement32(), it.memory_size().size().max(8) as u32));
    let mut used: Vec<(u32, u32)> = regions.iter().map(|it| (it.offset, it.size)).collect();
    used.extend(named.filter(|(offset, _)| within.contains(offset)).chain([(within.end, 0)]));
    used.sort_unstable();
    let (mut gaps, mut free) = (Vec::new(), within.start);
    for (offset, size) in used {
        let gap = offset.saturating_sub(free) / 8 * 8;
        if gap != 0 {
            gaps.push(Region {
                offset: free,
                size: gap,
                holds: Holds::NoPointer,
                birthplace: None,
            });
        }
        free = free.max((offset + size).next_multiple_of(8));
    }
    gaps
}

/// Where the prologue saves the first of its caller's registers. The others lie above it.
fn first_saved_register(items: &[Item]) -> Option<u32> {
    let is_preserved =
        |it: Register| it.is_gpr64() && Machine::PRESERVED_REGISTERS.contains(&(it.number() as u8));
    let prologue =
        items.iter().map(|item| &item.decoded).take_while(|it| !is_preserved(it.op0_register()));
    let saves = |it: &&iced_x86::Instruction| {
        it.code() == Code::Mov_rm64_r64
            && it.memory_base() == Register::RSP
            && is_preserved(it.op1_register())
    };
    prologue.filter(saves).map(|save| save.memory_displacement32()).min()
}
