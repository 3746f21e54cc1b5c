//! The file beside its image in memory.

use object::elf;
use serde::Serialize;

use super::{address, memory_size, sections_of};
use crate::names;
use crate::read::{File, Kind, Section, Segment};
use crate::words::{printable, size, some};

const MOST_ROWS: usize = 60;

#[derive(Serialize)]
pub struct Layout {
    loads: Vec<Load>,
    never_loaded: Vec<Row>,
    never_loaded_size: String,
    /// How many more sections there are than are listed.
    unlisted: usize,
    others: Vec<Other>,
    memory_size: String,
    is_movable: bool,
    entry: Option<String>,
    /// Of the picture, of which the longer of the file and its image is 100.
    file_width: f64,
}

#[derive(Serialize)]
struct Load {
    holds: &'static str,
    permissions: String,
    offsets: String,
    addresses: String,
    file_size: String,
    memory_size: String,
    zeroes: Option<String>,
    has_entry: bool,
    sections: Vec<Row>,
    /// Where it is in the picture: from and to in the file, and from, to and the end of its zeroes in memory.
    edges: [f64; 5],
}

#[derive(Serialize)]
struct Row {
    name: String,
    purpose: &'static str,
    size: String,
    address: String,
    is_zeroed: bool,
}

#[derive(Serialize)]
struct Other {
    name: String,
    purpose: &'static str,
    permissions: String,
    sections: String,
}

pub fn of(file: &File) -> Layout {
    let scale = 100.0 / memory_size(file).max(file.bytes.len() as u64) as f64;
    let is_program = matches!(file.kind(), Kind::Static | Kind::Dynamic);
    // The picture leaves out the gaps between segments in memory, which can be vast.
    let mut drawn = 0.0;
    let load = |it: &Segment| {
        let [offset, stored, mapped] =
            [it.offset.min(file.bytes.len() as u64), it.file_size, it.memory_size]
                .map(|it| it as f64 * scale);
        let start = drawn;
        drawn += mapped;
        let end = it.address + it.memory_size;
        Load {
            holds: holds(it.flags & elf::PF_X != 0, it.flags & elf::PF_W != 0),
            permissions: names::permissions(it.flags),
            offsets: format!("{:#x} to {:#x}", it.offset, it.offset + it.file_size),
            addresses: format!("{} to {end:#x}", address(file, it.address)),
            file_size: size(it.file_size),
            memory_size: size(it.memory_size),
            zeroes: (it.memory_size > it.file_size).then(|| size(it.memory_size - it.file_size)),
            has_entry: is_program && (it.address..end).contains(&file.entry),
            sections: sections_of(file, it).take(MOST_ROWS).map(|it| row(file, it)).collect(),
            edges: [offset, offset + stored, start, start + stored, drawn],
        }
    };
    let other = |it: &Segment| {
        let (name, purpose) = names::segment(it.kind);
        let sections = some(sections_of(file, it).map(|it| it.name.as_str()));
        Other { name, purpose, permissions: names::permissions(it.flags), sections }
    };
    let is_left_out = |it: &&Section| {
        it.kind != elf::SHT_NULL && (file.segments.is_empty() || !it.has(elf::SHF_ALLOC))
    };
    let left_out = || file.sections.iter().filter(is_left_out);
    Layout {
        loads: file.segments_of(elf::PT_LOAD).take(MOST_ROWS).map(load).collect(),
        never_loaded: left_out().take(MOST_ROWS).map(|it| row(file, it)).collect(),
        never_loaded_size: size(left_out().map(Section::file_size).sum()),
        unlisted: left_out().count().saturating_sub(MOST_ROWS),
        others: file
            .segments
            .iter()
            .filter(|it| it.kind != elf::PT_LOAD)
            .take(MOST_ROWS)
            .map(other)
            .collect(),
        memory_size: size(memory_size(file)),
        is_movable: file.is_movable(),
        entry: is_program.then(|| address(file, file.entry)),
        file_width: file.bytes.len() as f64 * scale,
    }
}

pub fn holds(is_executable: bool, is_writable: bool) -> &'static str {
    match (is_executable, is_writable) {
        (true, _) => "code",
        (false, true) => "data",
        (false, false) => "constants",
    }
}

fn row(file: &File, section: &Section) -> Row {
    Row {
        name: printable(&section.name),
        purpose: names::section(&section.name),
        size: size(section.size),
        address: address(file, section.address),
        is_zeroed: section.kind == elf::SHT_NOBITS,
    }
}
