//! What an ELF file says, as plain data. All offsets in a [`File`] have been checked.

mod dynamic;
mod go;
mod reader;
mod tables;

use object::{Endianness, elf};

pub use dynamic::Dynamic;
pub use go::functions as go_functions;

/// Why a file cannot be read, as a sentence about it that lacks only its name.
#[derive(Debug)]
pub struct Damage(pub String);

impl std::error::Error for Damage {}

impl std::fmt::Display for Damage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Default)]
pub struct File {
    pub(crate) bytes: Vec<u8>,
    pub(crate) elf_type: u16,
    pub(crate) machine: u16,
    pub(crate) is_64: bool,
    pub(crate) entry: u64,
    pub(crate) segments: Vec<Segment>,
    /// By their numbers, so the first is empty. So is the first of each table of symbols.
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) interpreter: Option<String>,
    pub(crate) dynamic: Dynamic,
    /// Those that no loader fills: the linker does in an object, and a static program its own.
    pub(crate) holes: Vec<Relocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    Static,
    Dynamic,
    Library,
    Core,
}

pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
}

pub struct Section {
    pub name: String,
    pub kind: u32,
    pub flags: u64,
    pub offset: u64,
    pub address: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub kind: u8,
    pub binding: u8,
    pub is_defined: bool,
    pub section: Option<usize>,
    pub version: Option<String>,
    /// Whether a newer version has taken its name, so that only old programs get it.
    pub is_superseded: bool,
}

pub struct Relocation {
    pub kind: u32,
    /// An address, or in an object an offset in `section`.
    pub place: u64,
    pub section: usize,
    pub symbol: usize,
    pub addend: i64,
}

impl File {
    pub fn read(bytes: Vec<u8>) -> Result<File, Damage> {
        File::recognize(&bytes)?;
        let file = match bytes.get(4) {
            Some(&elf::ELFCLASS32) => tables::read::<elf::FileHeader32<Endianness>>(&bytes),
            _ => tables::read::<elf::FileHeader64<Endianness>>(&bytes),
        }?;
        Ok(File { bytes, ..file })
    }

    /// Says what a file is that starts so, unless it is ELF.
    pub(crate) fn recognize(start: &[u8]) -> Result<(), Damage> {
        let what = match start {
            [0x7f, b'E', b'L', b'F', ..] => return Ok(()),
            [] => "it is empty",
            [b'#', b'!', ..] => "it is a script, whose first line names the program that runs it",
            [b'M', b'Z', ..] => "it is a program for Windows",
            [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] => "it is a program for macOS",
            [b'!', b'<', b'a', b'r', ..] => "it is an archive, whose objects `ar x` takes out",
            _ => "it does not start with the bytes 7f 45 4c 46",
        };
        Err(Damage(format!("is not an ELF file: {what}")))
    }

    pub(crate) fn kind(&self) -> Kind {
        let dynamic = &self.dynamic;
        let could_run = self.interpreter.is_some() && dynamic.soname.is_none();
        match self.elf_type {
            elf::ET_REL => Kind::Object,
            elf::ET_CORE => Kind::Core,
            // A program that can be loaded anywhere has the type of a library, and older linkers set no flag.
            elf::ET_DYN if !dynamic.is_pie && !could_run => Kind::Library,
            _ if self.interpreter.is_some() => Kind::Dynamic,
            _ => Kind::Static,
        }
    }

    pub(crate) fn is_x86_64(&self) -> bool {
        self.machine == elf::EM_X86_64 && self.is_64
    }

    /// Whether its addresses count from wherever it is loaded.
    pub(crate) fn is_movable(&self) -> bool {
        self.elf_type == elf::ET_DYN
    }

    pub(crate) fn segments_of(&self, kind: u32) -> impl Iterator<Item = &Segment> {
        self.segments.iter().filter(move |segment| segment.kind == kind)
    }

    pub(crate) fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }

    pub(crate) fn contents(&self, section: &Section) -> &[u8] {
        match section.file_size() {
            0 => &[],
            size => &self.bytes[section.offset as usize..][..size as usize],
        }
    }

    /// The bytes from an address to the end of its segment.
    pub(crate) fn at(&self, address: u64) -> &[u8] {
        mapped(&self.bytes, &self.segments, address).unwrap_or_default()
    }

    /// The full table, or else the names that a stripped file keeps for the loader.
    pub(crate) fn best_symbols(&self) -> &[Symbol] {
        if self.symbols.is_empty() { &self.dynamic.symbols } else { &self.symbols }
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Symbol> {
        self.best_symbols().iter().find(|symbol| symbol.is_defined && symbol.name == name)
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<&Symbol> {
        let holds =
            |it: &Symbol| address.checked_sub(it.address).is_some_and(|at| at < it.size.max(1));
        let mut functions = self.best_symbols().iter().filter(|it| it.kind == elf::STT_FUNC);
        functions.find(|symbol| symbol.is_defined && holds(symbol))
    }

    /// What it uses, and another file must define.
    pub(crate) fn undefined(&self) -> impl Iterator<Item = &Symbol> {
        let table = if self.kind() == Kind::Object { &self.symbols } else { &self.dynamic.symbols };
        table.iter().filter(|symbol| !symbol.is_defined && !symbol.name.is_empty())
    }
}

fn mapped<'a>(bytes: &'a [u8], segments: &[Segment], address: u64) -> Option<&'a [u8]> {
    segments.iter().filter(|segment| segment.kind == elf::PT_LOAD).find_map(|segment| {
        let within = address.checked_sub(segment.address).filter(|&at| at < segment.file_size)?;
        Some(&bytes[segment.offset as usize..][within as usize..segment.file_size as usize])
    })
}

impl Section {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn file_size(&self) -> u64 {
        if matches!(self.kind, elf::SHT_NOBITS | elf::SHT_NULL) { 0 } else { self.size }
    }
}

impl Segment {
    pub fn holds(&self, section: &Section) -> bool {
        // Zeroed thread-local variables have room only in each thread's copy.
        let is_elsewhere = section.has(elf::SHF_TLS) && section.kind == elf::SHT_NOBITS;
        let start = section.address.checked_sub(self.address);
        // An empty section counts, unless it could as well belong to a neighbour.
        let end = if section.kind == elf::SHT_NOBITS { self.memory_size } else { self.file_size };
        let is_one_table = matches!(self.kind, elf::PT_DYNAMIC | elf::PT_NOTE);
        let is_within = |at: u64| at < end && (at > 0 || !is_one_table);
        section.has(elf::SHF_ALLOC)
            && (section.size > 0 || start.is_some_and(is_within))
            && (!is_elsewhere || self.kind == elf::PT_TLS)
            && (section.has(elf::SHF_TLS) || self.kind != elf::PT_TLS)
            && start.is_some_and(|at| at.saturating_add(section.size) <= self.memory_size)
    }
}
