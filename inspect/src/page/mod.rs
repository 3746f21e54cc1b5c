//! All that the page about a file shows, as plain text and numbers. A template lays it out.

mod call;
mod code;
mod holes;
mod layout;
mod sizes;
mod steps;
mod treemap;

use object::elf;
use serde::Serialize;

use crate::read::{Kind, Section, Segment};
use crate::report::{self, LibraryRow};
use crate::start::Problem;
use crate::{File, Start, names, relocations, words};
pub use sizes::largest;

#[derive(Serialize)]
pub struct Page<'a> {
    name: String,
    kind: &'static str,
    machine: String,
    size: String,
    verdict: Option<&'static str>,
    problems: &'a [Problem],
    notes: &'a [String],
    layout: layout::Layout,
    sizes: sizes::Sizes,
    holes: Option<holes::Holes>,
    steps: Vec<steps::Step>,
    libraries: Vec<LibraryRow<'a>>,
    relocations: Vec<RelocationRow>,
    call: Option<call::Call>,
}

#[derive(Serialize)]
struct RelocationRow {
    name: String,
    count: usize,
    filling: &'static str,
    /// One of them, if it is for the loader.
    example: String,
}

impl<'a> Page<'a> {
    /// With no `start`, it gives no verdict. `page_of` gives the address of a page about a symbol.
    pub fn new(
        name: &str,
        file: &'a File,
        start: Option<&'a Start>,
        page_of: &dyn Fn(&str) -> Option<String>,
    ) -> Page<'a> {
        let unjudged = Start::default();
        let row = |(number, count): (u32, usize)| {
            let relocations::Kind { name, filling, .. } = relocations::kind(number);
            RelocationRow { name, count, filling, example: example(file, number) }
        };
        Page {
            name: words::printable(name),
            kind: report::kind_name(file.kind()),
            machine: names::machine(file.machine),
            size: words::size(file.bytes.len() as u64),
            verdict: start.and_then(|start| report::verdict(file, start.would_start())),
            problems: start.map_or(&[], |start| &start.problems),
            notes: start.map_or(&[], |start| &start.notes),
            layout: layout::of(file),
            sizes: sizes::of(file, page_of),
            holes: (file.kind() == Kind::Object && file.is_x86_64()).then(|| holes::of(file)),
            steps: steps::of(file, start.unwrap_or(&unjudged)),
            libraries: start.map(report::libraries).unwrap_or_default(),
            relocations: report::relocation_counts(file).into_iter().map(row).collect(),
            call: call::follow(file, start.unwrap_or(&unjudged)),
        }
    }
}

fn example(file: &File, kind: u32) -> String {
    let Some(it) = file.dynamic.relocations.iter().find(|it| it.kind == kind) else {
        return String::new();
    };
    let place = address(file, it.place);
    match (&file.dynamic.symbols[it.symbol].name, kind) {
        (_, elf::R_X86_64_RELATIVE) => format!("{place} ← {}", address(file, it.addend as u64)),
        (name, _) if name.is_empty() => place,
        (name, _) => format!("{place} ← {}", names::demangled(name)),
    }
}

pub fn address(file: &File, address: u64) -> String {
    format!("{}{address:#x}", if file.is_movable() { "base+" } else { "" })
}

pub fn memory_size(file: &File) -> u64 {
    file.segments_of(elf::PT_LOAD).fold(0, |sum, it| sum.saturating_add(it.memory_size))
}

/// Only a damaged file has so many in a segment that the list is cut.
pub fn sections_of<'a>(file: &'a File, segment: &'a Segment) -> impl Iterator<Item = &'a Section> {
    file.sections.iter().filter(|section| segment.holds(section)).take(1_000)
}
