//! The facts about a file, for JSON and for the terminal.

use std::collections::BTreeMap;

use object::elf;
use serde::Serialize;

use crate::read::Kind;
use crate::start::{Library, Problem};
use crate::words::{count, printable, size, some};
use crate::{File, Start, names, page, relocations};

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(skip)]
    source: &'a File,
    file: &'a str,
    kind: &'static str,
    machine: String,
    size: usize,
    entry: u64,
    interpreter: Option<&'a str>,
    soname: Option<&'a str>,
    rpath: Option<&'a str>,
    runpath: Option<&'a str>,
    needed: &'a [String],
    libraries: Vec<LibraryRow<'a>>,
    problems: &'a [Problem],
    notes: &'a [String],
    segments: Vec<SegmentRow<'a>>,
    sections: Vec<SectionRow<'a>>,
    symbols: usize,
    dynamic_symbols: usize,
    undefined: Vec<String>,
    relocations: BTreeMap<String, usize>,
}

#[derive(Serialize)]
pub struct LibraryRow<'a> {
    name: &'a str,
    path: Option<&'a str>,
    found_by: Option<&'static str>,
    needed_by: Option<&'a str>,
}

#[derive(Serialize)]
struct SegmentRow<'a> {
    r#type: String,
    permissions: String,
    offset: u64,
    address: u64,
    file_size: u64,
    memory_size: u64,
    sections: Vec<&'a str>,
}

#[derive(Serialize)]
struct SectionRow<'a> {
    name: &'a str,
    offset: u64,
    address: u64,
    size: u64,
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Object => "object",
        Kind::Static => "static executable",
        Kind::Dynamic => "dynamic executable",
        Kind::Library => "shared library",
        Kind::Core => "core dump",
    }
}

pub fn libraries(start: &Start) -> Vec<LibraryRow<'_>> {
    let all: &[Library] = &start.libraries;
    all.iter()
        .map(|it| LibraryRow {
            name: &it.name,
            path: it.found.as_ref().map(|found| found.path.as_str()),
            found_by: it.found.as_ref().map(|found| found.reason),
            needed_by: it.needed_by.map(|index| all[index].name.as_str()),
        })
        .collect()
}

/// How many there are of each kind: those for the linker in an object, and else those for the loader.
pub fn relocation_counts(file: &File) -> BTreeMap<u32, usize> {
    let mut counts = BTreeMap::new();
    if file.dynamic.packed > 0 {
        counts.insert(elf::R_X86_64_RELATIVE, file.dynamic.packed);
    }
    for it in file.holes.iter().chain(&file.dynamic.relocations).filter(|_| file.is_x86_64()) {
        *counts.entry(it.kind).or_default() += 1;
    }
    counts
}

/// The verdict, if this is a file that can be started or loaded.
pub fn verdict(file: &File, is_sound: bool) -> Option<&'static str> {
    match (file.kind(), is_sound) {
        (Kind::Object | Kind::Core, _) => None,
        (Kind::Library, true) => Some("It would load."),
        (Kind::Library, false) => Some("It would not load."),
        (_, true) => Some("It would start."),
        (_, false) => Some("It would not start."),
    }
}

impl<'a> Report<'a> {
    pub fn new(name: &'a str, file: &'a File, start: &'a Start) -> Report<'a> {
        let segments = file.segments.iter().map(|it| SegmentRow {
            r#type: names::segment(it.kind).0,
            permissions: names::permissions(it.flags),
            offset: it.offset,
            address: it.address,
            file_size: it.file_size,
            memory_size: it.memory_size,
            sections: page::sections_of(file, it).map(|it| it.name.as_str()).collect(),
        });
        let sections = file.sections.iter().map(|it| SectionRow {
            name: &it.name,
            offset: it.offset,
            address: it.address,
            size: it.size,
        });
        let undefined = file.undefined().map(|it| match &it.version {
            Some(version) => format!("{}@{version}", it.name),
            None => it.name.clone(),
        });
        let counts = relocation_counts(file).into_iter();
        Report {
            source: file,
            file: name,
            kind: kind_name(file.kind()),
            machine: names::machine(file.machine),
            size: file.bytes.len(),
            entry: file.entry,
            interpreter: file.interpreter.as_deref(),
            soname: file.dynamic.soname.as_deref(),
            rpath: file.dynamic.rpath.as_deref(),
            runpath: file.dynamic.runpath.as_deref(),
            needed: &file.dynamic.needed,
            libraries: libraries(start),
            problems: &start.problems,
            notes: &start.notes,
            segments: segments.collect(),
            sections: sections.collect(),
            symbols: file.symbols.len(),
            dynamic_symbols: file.dynamic.symbols.len(),
            undefined: undefined.collect(),
            relocations: counts
                .map(|(kind, count)| (relocations::kind(kind).name, count))
                .collect(),
        }
    }

    pub fn summary(&self) -> String {
        let file = self.source;
        let (name, bytes) = (printable(self.file), size(self.size as u64));
        let mut text = format!("{name}: {} for {}, {bytes}\n", self.kind, self.machine);
        let mut row =
            |label: &str, value: &str| text += &format!("  {label:11}{}\n", printable(value));
        let loads = file.segments_of(elf::PT_LOAD).count();
        if loads > 0 {
            let segments = count(loads, "segment");
            row("memory", &format!("{} in {segments}", size(page::memory_size(file))));
        }
        if matches!(file.kind(), Kind::Static | Kind::Dynamic) {
            row("entry", &page::address(file, file.entry));
        }
        row("largest", &page::largest(file));
        if file.kind() == Kind::Object {
            row("holes", &count(file.holes.len(), "relocation"));
            let names = some(self.undefined.iter().map(String::as_str));
            row("undefined", if names.is_empty() { "nothing" } else { &names });
        }
        self.interpreter.inspect(|path| row("loader", path));
        for (index, library) in self.libraries.iter().enumerate() {
            let place = format!("{} => {}", library.name, library.path.unwrap_or("not found"));
            row(if index == 0 { "libraries" } else { "" }, &place);
        }
        self.notes.iter().for_each(|note| row("note", note));
        text.extend(verdict(file, self.problems.is_empty()).map(|it| format!("\n{it}\n")));
        for Problem { kind, message, cure } in self.problems {
            text += &format!("  {kind:11}{message}\n  {:11}{cure}\n", "  cure");
        }
        text
    }
}
