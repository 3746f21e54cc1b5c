//! Reads a shared library: its name, and the symbols that it defines and wants. No byte of its code
//! goes into the executable.

use ir::foreign::Input;
use object::read::elf::{Dyn, FileHeader, Sym};
use object::{LittleEndian as LE, elf};

use super::Result;
use super::object::{Header, Read, text, with_header};

pub struct Library {
    /// What the loader looks for.
    pub name: String,
    pub is_needed: bool,
    /// The libraries that it has loaded with it.
    pub needs: Vec<String>,
    pub symbols: Vec<SharedSymbol>,
    /// The symbols that it leaves undefined, each with whether it can do without.
    pub wants: Vec<(String, bool)>,
}

pub struct SharedSymbol {
    pub name: String,
    /// Such as `GLIBC_2.34`. The loader refuses to start the program with a library that lacks it.
    pub version: Option<String>,
    /// Whether the bare name means this version. The others are kept for old programs.
    pub is_default: bool,
    pub kind: u8,
    pub address: u64,
    pub size: u64,
}

impl Library {
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.get(16..18) == Some(&elf::ET_DYN.to_le_bytes())
    }

    pub fn parse(input: &Input) -> Result<Library> {
        with_header(&input.name, &input.bytes, |header, bytes| Library::read(input, header, bytes))
    }

    fn read(input: &Input, header: &Header, bytes: &[u8]) -> Read<Library> {
        let sections = header.sections(LE, bytes)?;
        let (needs, symbols, wants) = Default::default();
        let (name, is_needed) = (input.load_name.clone(), !input.as_needed);
        let mut library = Library { name, is_needed, needs, symbols, wants };
        let (entries, strings) = sections.dynamic(LE, bytes)?.ok_or("it has no dynamic section")?;
        let strings = sections.strings(LE, bytes, strings)?;
        for entry in entries {
            match entry.tag32(LE) {
                Some(elf::DT_SONAME) => library.name = text(entry.string(LE, strings)?),
                Some(elf::DT_NEEDED) => library.needs.push(text(entry.string(LE, strings)?)),
                _ => {}
            }
        }
        let table = sections.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        let versions = sections.versions(LE, bytes)?.unwrap_or_default();
        for (index, symbol) in table.enumerate().filter(|(_, it)| !it.is_local()) {
            let name = text(table.symbol_name(LE, symbol)?);
            if symbol.is_undefined(LE) {
                library.wants.push((name, symbol.is_weak()));
                continue;
            }
            let version = versions.version_index(LE, index);
            library.symbols.push(SharedSymbol {
                name,
                version: versions.version(version)?.map(|it| text(it.name())),
                is_default: !version.is_hidden(),
                kind: symbol.st_type(),
                address: symbol.st_value(LE),
                size: symbol.st_size(LE),
            });
        }
        Ok(library)
    }
}
