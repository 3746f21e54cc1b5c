//! One call of a library's function, followed through the PLT and the GOT.

use std::collections::BTreeMap;

use iced_x86::{Instruction, Mnemonic};
use object::elf;
use serde::Serialize;

use super::{address, code};
use crate::names::demangled;
use crate::read::{File, Relocation};
use crate::{Start, words};

/// How much code is searched for a call.
const MOST_BYTES: usize = 1 << 20;

#[derive(Serialize)]
pub struct Call {
    function: String,
    hops: Vec<Hop>,
}

#[derive(Serialize)]
struct Hop {
    title: &'static str,
    /// Each an address, and what is there.
    lines: Vec<[String; 2]>,
    text: String,
}

struct Route<'a> {
    call: Instruction,
    /// Empty if the call reads the GOT itself.
    stub: Vec<Instruction>,
    slot: &'a Relocation,
}

pub fn follow(file: &File, start: &Start) -> Option<Call> {
    let Route { call, stub, slot } = route(file)?;
    let symbol = &file.dynamic.symbols[slot.symbol];
    let (function, place) = (demangled(&symbol.name), address(file, slot.place));
    let name = words::code(&function);
    let hop = |title: &'static str, code: &[Instruction], text: String| {
        let line = |it: &Instruction| [address(file, it.ip()), code::text(it, true)];
        Hop { title, lines: code.iter().map(line).collect(), text }
    };
    let caller = file.function_at(call.ip()).map(|it| words::code(&demangled(&it.name)));
    let caller = caller.unwrap_or("The code".into());
    let mut hops = Vec::new();
    if stub.is_empty() {
        hops.push(hop("The call", &[call], format!("{caller} calls {name}. It needs no PLT: the instruction itself reads the address from the GOT.")));
    } else {
        hops.push(hop("The call", &[call], format!("{caller} calls {name}. The linker could not know its address, so it aimed the call at a stub in this file.")));
        hops.push(hop("The PLT", &stub, "The procedure linkage table has such a stub for each function. It jumps to whatever address its slot holds.".into()));
    }

    let stored = file.at(slot.place).first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    let is_lazy = slot.kind == elf::R_X86_64_JUMP_SLOT && !start.binds_now(file);
    let when = match is_lazy {
        true => format!("At first it leads back into the PLT, to {}.", address(file, stored)),
        false => {
            format!("The loader writes the address of {name} there before any of this code runs.")
        }
    };
    let text = format!(
        "The global offset table has the slot. It is data, so the code never changes, and all processes can share it. {when}"
    );
    hops.push(Hop {
        title: "The GOT",
        lines: vec![[place, format!("{stored:#x} in the file")]],
        text,
    });
    if is_lazy {
        let mut detour = until_jump(file, stored);
        let common = detour.last().filter(|it| it.is_jmp_short_or_near());
        detour
            .extend(common.map(|it| until_jump(file, it.near_branch_target())).unwrap_or_default());
        hops.push(hop("The first time only", &detour, format!("This tells the loader which slot is meant. The loader finds {name}, writes its address into the slot, and goes there. Later calls go straight through.")));
    }
    if let Some((library, found)) = start.provider(symbol) {
        let version = found.version.as_ref().map(|it| format!(", in version {}", words::code(it)));
        let path = words::code(&library.path);
        let mut text = format!(
            "{path} is the first library that defines {name}{}.",
            version.unwrap_or_default()
        );
        if found.kind == elf::STT_GNU_IFUNC {
            text += " What stands there picks the code that suits the processor, and the slot gets its choice.";
        }
        let lines = vec![[format!("its base+{:#x}", found.address), function.clone()]];
        hops.push(Hop { title: "The library", lines, text });
    }
    Some(Call { function, hops })
}

/// The first call through the PLT, by choice one that the author wrote: in `main`, or in the glue
/// for a Go program's `C.name(…)`. Or else one through the GOT alone.
fn route(file: &File) -> Option<Route<'_>> {
    let is_slot = |it: &&Relocation| {
        matches!(it.kind, elf::R_X86_64_JUMP_SLOT | elf::R_X86_64_GLOB_DAT)
            && file.dynamic.symbols[it.symbol].binding == elf::STB_GLOBAL
            && !file.dynamic.symbols[it.symbol].is_defined
    };
    let slots: BTreeMap<u64, &Relocation> =
        file.dynamic.relocations.iter().filter(is_slot).map(|it| (it.place, it)).collect();
    slots.first_key_value()?;
    let slot_of = |it: &Instruction| {
        slots.get(&it.is_ip_rel_memory_operand().then(|| it.ip_rel_memory_address())?).copied()
    };
    let through_plt = |call: Instruction| {
        let stub = until_jump(file, call.is_call_near().then(|| call.near_branch_target())?);
        let jump = stub.iter().find(|it| it.mnemonic() != Mnemonic::Endbr64)?;
        Some(Route { call, slot: slot_of(jump).filter(|_| jump.is_jmp_near_indirect())?, stub })
    };
    let through_got = |call: Instruction| {
        let slot = slot_of(&call).filter(|_| call.is_call_near_indirect())?;
        Some(Route { call, stub: Vec::new(), slot })
    };
    let glue = file
        .best_symbols()
        .iter()
        .find(|it| it.is_defined && it.name.contains("_Cfunc_") && it.name.starts_with("_cgo_"));
    let own = [glue, file.definition("main")].map(|it| it.map(|it| (it.address, it.size)));
    let text = file.section(".text").map_or((file.entry, u64::MAX), |it| (it.address, it.size));
    let instructions = || {
        own.into_iter().flatten().chain([text]).flat_map(|(address, size)| {
            let bytes = file.at(address);
            let size = size.min(bytes.len().min(MOST_BYTES) as u64) as usize;
            code::decoder(&bytes[..size], address)
        })
    };
    instructions().find_map(through_plt).or_else(|| instructions().find_map(through_got))
}

/// The few instructions of a stub.
fn until_jump(file: &File, address: u64) -> Vec<Instruction> {
    let mut stub: Vec<Instruction> =
        code::decoder(file.at(address), address).into_iter().take(3).collect();
    let jump = stub.iter().position(|it| it.mnemonic() == Mnemonic::Jmp);
    stub.truncate(jump.map_or(0, |index| index + 1));
    stub
}
