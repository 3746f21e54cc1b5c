//! Turns Cranelift's bytes into items, telling the code from the jump tables and constants in it.

use std::ops::Range;

use cranelift_codegen::ir::{ExternalName, Function, LibCall, SourceLoc};
use cranelift_codegen::{Final, FinalizedMachReloc, FinalizedRelocTarget, MachBufferFinalized};
use iced_x86::{
    Code, ConditionCode, Decoder, DecoderOptions, EncodingKind, Instruction, Mnemonic, Register,
};
use ir::{EntityRef, Routine};
use smallvec::SmallVec;

use super::{Item, Kind, Target};
use crate::clif::{Legend, LocalAccess};
use crate::origin::Recoding;
use crate::symbol::Symbol;

/// The items, and the constants that follow them, from a multiple of 16 bytes on.
pub fn run<'a>(
    clif: &Function,
    emitted: &'a MachBufferFinalized<Final>,
    legend: &Legend,
) -> (Vec<Item>, &'a [u8]) {
    let (bytes, variables) = (emitted.data(), variables(clif, emitted));
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let mut relocations = emitted.relocs().iter().peekable();
    let mut faults = emitted.traps().iter().peekable();
    let mut sources = emitted.get_srclocs_sorted().iter().peekable();
    let (mut items, mut offsets) =
        (Vec::with_capacity(bytes.len() / 3), Vec::with_capacity(bytes.len() / 3));
    // Until the end, targets are offsets in `bytes`. All code is reachable, so it ends at the
    // first instruction that never falls through and that nothing jumps past.
    let (mut furthest, mut end) = (0, 0);
    while end <= furthest {
        let (start, decoded) = (end, decoder.decode());
        assert!(!decoded.is_invalid(), "Cranelift emitted bytes that are no instruction");
        end = start + decoded.len();
        while sources.next_if(|range| range.end as usize <= start).is_some() {}
        let source =
            sources.peek().filter(|range| range.start as usize <= start && !range.loc.is_default());
        let (value, recoding) = source.map(|range| legend.origins.get(range.loc)).unzip();
        let recoding = recoding.unwrap_or(Recoding::None);
        let location = source.map_or(SourceLoc::default(), |range| range.loc);
        let source_end = source.map_or(end, |range| range.end as usize);
        let fault = faults.next_if(|trap| (trap.offset as usize) < end);
        let (may_fault, local) =
            (fault.is_some(), fault.and_then(|it| LocalAccess::of_trap(it.code)));
        assert!(
            !(may_fault && needs_alignment(&decoded)),
            "Cranelift gave {:?} an operand that may not be aligned",
            decoded.code()
        );
        let kind = if let Some(relocation) =
            relocations.next_if(|next| (next.offset as usize) < end)
        {
            let target = Target::Symbol(
                symbol_of(relocation, &legend.symbols),
                relocation.addend as i32 + 4,
            );
            Kind::Relative { field: relocation.offset as usize - start, target }
        } else if decoded.is_ip_rel_memory_operand() {
            let field = decoder.get_constant_offsets(&decoded).displacement_offset();
            Kind::Relative { field, target: Target::Item(decoded.ip_rel_memory_address() as usize) }
        } else if decoded.is_jcc_short_or_near() || decoded.is_jmp_short_or_near() {
            furthest = furthest.max(decoded.near_branch64() as usize);
            Kind::Jump {
                condition: condition_of(&decoded),
                target: decoded.near_branch64() as usize,
            }
        } else {
            Kind::Plain
        };
        let own = if matches!(kind, Kind::Jump { .. }) { &[] } else { &bytes[start..end] };
        items.push(Item {
            kind,
            bytes: SmallVec::from_slice(own),
            decoded,
            value,
            location,
            change: None,
            recoding,
            may_fault,
            local,
            dead: None,
            is_spill: decoded.memory_base() == Register::RSP
                && decoded.code() != Code::Lea_r64_m
                && !may_fault
                && !variables.contains(&decoded.memory_displacement32()),
        });
        offsets.push(start);
        if decoded.code() == Code::Jmp_rm64 {
            // The table follows its jump, and ends where the code of the switch does.
            let entries = bytes[end..source_end].as_chunks().0.iter();
            let targets: Vec<usize> = entries
                .map(|&entry| end.wrapping_add_signed(i32::from_le_bytes(entry) as isize))
                .collect();
            furthest = targets.iter().copied().fold(furthest, usize::max);
            let (kind, bytes, mut decoded) =
                (Kind::Table(targets), SmallVec::new(), Instruction::default());
            decoded.set_ip(end as u64);
            items.push(Item {
                kind,
                bytes,
                decoded,
                value,
                location,
                change: None,
                recoding,
                may_fault: false,
                is_spill: false,
                local: None,
                dead: None,
            });
            offsets.push(end);
            end = source_end;
            decoder.set_position(end).expect("the table is within the code");
            decoder.set_ip(end as u64);
        } else if items.last().is_some_and(Item::falls_through) {
            furthest = furthest.max(end);
        }
    }
    let constants = end / 16 * 16;
    resolve_targets(&mut items, &offsets, end, constants);
    (items, if end < bytes.len() { &bytes[constants..] } else { &[] })
}

/// SSE faults on 16 bytes at an address that is no multiple of 16, except in three moves.
fn needs_alignment(access: &Instruction) -> bool {
    access.encoding() == EncodingKind::Legacy
        && access.memory_size().size() == 16
        && !matches!(access.mnemonic(), Mnemonic::Movdqu | Mnemonic::Movups | Mnemonic::Movupd)
}

/// Where in the frame the program's own variables are.
fn variables(clif: &Function, emitted: &MachBufferFinalized<Final>) -> Range<u32> {
    let places = &emitted.frame_layout().expect("every function has a frame").stackslots;
    let slots = clif.sized_stack_slots.iter();
    let ranges = slots.map(|(slot, data)| places[slot].offset..places[slot].offset + data.size);
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

fn resolve_targets(items: &mut [Item], offsets: &[usize], code_end: usize, constants: usize) {
    for item in items {
        if let Kind::Relative { target, .. } = &mut item.kind
            && let Target::Item(offset) = *target
            && offset >= code_end
        {
            *target = Target::Constant((offset - constants) as u32);
        }
        for target in item.targets() {
            *target =
                offsets.binary_search(target).expect("a jump goes to the start of an instruction");
        }
    }
}

/// iced numbers the conditions as x86 does, but from one.
fn condition_of(jump: &Instruction) -> Option<u8> {
    Some(jump.condition_code())
        .filter(|&code| code != ConditionCode::None)
        .map(|code| code as u8 - 1)
}

/// Below x86-64-v3, Cranelift calls out for the instructions that are missing.
fn symbol_of(relocation: &FinalizedMachReloc, symbols: &[Symbol]) -> Symbol {
    match &relocation.target {
        FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => symbols[name.index()],
        FinalizedRelocTarget::ExternalName(ExternalName::LibCall(routine)) => {
            Symbol::Runtime(match routine {
                LibCall::FmaF64 => Routine::Fma.name(),
                LibCall::FloorF64 => Routine::Floor.name(),
                LibCall::CeilF64 => Routine::Ceil.name(),
                LibCall::TruncF64 => Routine::Trunc.name(),
                LibCall::NearestF64 => Routine::RoundEven.name(),
                _ => panic!("the runtime has no {routine}"),
            })
        }
        other => panic!("Cranelift refers to {other:?}"),
    }
}
