//! An object's holes, each at its instruction.

use std::collections::BTreeMap;

use iced_x86::Instruction;
use object::elf;
use serde::Serialize;

use super::code;
use crate::names::demangled;
use crate::read::{File, Relocation, Symbol};
use crate::relocations;

const MOST_ROWS: usize = 300;

#[derive(Serialize)]
pub struct Holes {
    count: usize,
    rows: Vec<Row>,
    undefined_count: usize,
    undefined: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    place: String,
    /// In hexadecimal: those of the instruction before the hole, in it, and after it.
    bytes: [String; 3],
    instruction: String,
    target: String,
    is_undefined: bool,
    kind: String,
    filling: &'static str,
}

pub fn of(file: &File) -> Holes {
    // Code comes first, then data, and then tables for debuggers and for unwinding.
    let rank = |hole: &Relocation| match &file.sections[hole.section] {
        it if it.has(elf::SHF_EXECINSTR) => 0,
        it if it.has(elf::SHF_ALLOC) && it.name != ".eh_frame" => 1,
        _ => 2,
    };
    let mut holes: Vec<&Relocation> = file.holes.iter().collect();
    holes.sort_by_key(|hole| (rank(hole), hole.section, hole.place));
    let is_named = |it: &&Symbol| matches!(it.kind, elf::STT_FUNC | elf::STT_OBJECT);
    let named = file.symbols.iter().filter(is_named);
    let owners: BTreeMap<(usize, u64), &Symbol> =
        named.filter_map(|it| Some(((it.section?, it.address), it))).collect();

    // Where the last hole's instruction starts, so that no code is decoded twice.
    let mut reached = (0, 0);
    let row = |hole: &&Relocation| {
        let section = &file.sections[hole.section];
        let (contents, kind) = (file.contents(section), relocations::kind(hole.kind));
        let owner = owners.range((hole.section, 0)..=(hole.section, hole.place)).next_back();
        let owner = owner.map(|it| *it.1).filter(|it| hole.place - it.address < it.size.max(1));
        let start = owner.map_or(0, |it| it.address);
        let from = reached.max((hole.section, start));
        let from = if from.0 == hole.section { from.1 } else { start };
        let instruction =
            (rank(hole) == 0).then(|| instruction_at(contents, from, hole.place)).flatten();
        reached = (hole.section, instruction.map_or(hole.place, |it| it.ip()));

        let end = hole.place.saturating_add(kind.width);
        let (first, last) =
            instruction.map_or((hole.place, end), |it| (it.ip(), it.next_ip().max(end)));
        let hex = |from: u64, to: u64| {
            let bytes = contents.get(from as usize..to as usize).unwrap_or_default();
            bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
        };
        let symbol = &file.symbols[hole.symbol];
        let home = symbol.section.and_then(|index| file.sections.get(index));
        let name =
            home.filter(|_| symbol.kind == elf::STT_SECTION).map_or(&symbol.name, |it| &it.name);
        Row {
            place: format!(
                "{}+{:#x}",
                demangled(owner.map_or(&section.name, |it| &it.name)),
                hole.place - start
            ),
            bytes: [hex(first, hole.place), hex(hole.place, end), hex(end, last)],
            instruction: instruction.map_or(String::new(), |it| code::text(&it, false)),
            target: match hole.addend {
                0 => demangled(name),
                addend => format!("{} {addend:+}", demangled(name)),
            },
            is_undefined: !symbol.is_defined && hole.symbol != 0,
            kind: kind.name,
            filling: kind.filling,
        }
    };
    Holes {
        count: holes.len(),
        rows: holes.iter().take(MOST_ROWS).map(row).collect(),
        undefined_count: file.undefined().count(),
        undefined: file.undefined().take(MOST_ROWS).map(|it| demangled(&it.name)).collect(),
    }
}

/// Instructions differ in length, so the only way to one is from the start of an earlier one.
fn instruction_at(contents: &[u8], from: u64, place: u64) -> Option<Instruction> {
    let mut decoder = code::decoder(contents.get(from as usize..)?, from);
    decoder.iter().find(|it| it.next_ip() > place).filter(|it| !it.is_invalid())
}
