//! Reads an object file: its sections, their relocations, and its symbols.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};

use super::Result;
use super::layout::Output;

pub type Header = FileHeader64<LE>;
pub type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Object {
    pub name: String,
    /// By their numbers in the file.
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    /// Sets of sections, such as those of an inline function of C++, that many objects may hold.
    /// One set of each name is linked.
    pub groups: Vec<(String, Vec<usize>)>,
}

pub struct Section {
    pub name: String,
    /// `None` if it is left out.
    pub output: Option<Output>,
    /// Empty for one that starts as zeros.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub alignment: u64,
    pub relocations: Vec<Relocation>,
    /// Set by the layout.
    pub address: u64,
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    /// One of `R_X86_64_*`.
    pub kind: u32,
    pub symbol: usize,
    pub addend: i64,
}

pub struct Symbol {
    pub name: String,
    pub binding: u8,
    /// One of `STT_*`.
    pub kind: u8,
    pub is_hidden: bool,
    /// It is a variable with no initializer that other objects may define too.
    pub is_common: bool,
    pub place: Place,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Absolute,
    Section(usize),
}

/// Hands `read` the header of an x86-64 ELF file, and the file's bytes.
pub fn with_header<T>(
    name: &str,
    bytes: &[u8],
    read: impl Fn(&Header, &[u8]) -> Read<T>,
) -> Result<T> {
    // The records are read in place, and a member of an archive may start at any even offset.
    let mut words: Vec<u64>;
    let bytes = if bytes.as_ptr().cast::<u64>().is_aligned() {
        bytes
    } else {
        words = vec![0; bytes.len().div_ceil(8)];
        let copy = &mut object::bytes_of_slice_mut(&mut words)[..bytes.len()];
        copy.copy_from_slice(bytes);
        copy
    };
    match Header::parse(bytes) {
        Ok(header) if header.is_little_endian() && header.e_machine(LE) == elf::EM_X86_64 => {
            read(header, bytes).map_err(|error| format!("cannot link {name}: {error}"))
        }
        _ => Err(format!("cannot link {name}: it is no ELF file for x86-64")),
    }
}

impl Object {
    pub fn parse(name: String, bytes: &[u8]) -> Result<Object> {
        with_header(&name, bytes, |header, bytes| Object::read(&name, header, bytes))
    }

    fn read(name: &str, header: &Header, bytes: &[u8]) -> Read<Object> {
        if header.e_type(LE) != elf::ET_REL {
            return Err("it is no object file".into());
        }
        let table = header.sections(LE, bytes)?;
        let is_packed =
            table.iter().any(|it| it.sh_flags(LE) & u64::from(elf::SHF_COMPRESSED) != 0);
        let mut sections = Vec::new();
        for section in table.iter() {
            let name = text(table.section_name(LE, section)?);
            let output = Output::of(&name, section.sh_type(LE), section.sh_flags(LE) as u32)?;
            // Compressed debugging information is done without.
            let output = output.filter(|it| !(is_packed && matches!(it, Output::Debug(_))));
            let bytes = if output.is_some() { section.data(LE, bytes)?.into() } else { Vec::new() };
            let (size, alignment) = (section.sh_size(LE), section.sh_addralign(LE).max(1));
            let relocations = Vec::new();
            sections.push(Section {
                name,
                output,
                bytes,
                size,
                alignment,
                relocations,
                address: 0,
            });
        }

        let symbol_table = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::new();
        for (index, symbol) in symbol_table.enumerate() {
            let (mut value, size) = (symbol.st_value(LE), symbol.st_size(LE));
            let place = match symbol_table.symbol_section(LE, symbol, index)? {
                Some(section) if section.0 < table.len() => Place::Section(section.0),
                Some(_) => return Err("a symbol lies in no section".into()),
                // It gets a section of its own. Its value is its alignment.
                None if symbol.is_common(LE) => {
                    let (name, bytes, relocations) = Default::default();
                    let (output, alignment) =
                        (Some(Output::Bss), std::mem::take(&mut value).max(1));
                    sections.push(Section {
                        name,
                        output,
                        bytes,
                        size,
                        alignment,
                        relocations,
                        address: 0,
                    });
                    Place::Section(sections.len() - 1)
                }
                None if symbol.is_absolute(LE) || index.0 == 0 => Place::Absolute,
                None => Place::Undefined,
            };
            symbols.push(Symbol {
                name: text(symbol_table.symbol_name(LE, symbol)?),
                binding: symbol.st_bind(),
                kind: symbol.st_type(),
                is_hidden: matches!(symbol.st_visibility(), elf::STV_HIDDEN | elf::STV_INTERNAL),
                is_common: symbol.is_common(LE),
                place,
                value,
                size,
            });
        }
        if symbols.iter().any(|symbol| symbol.name == "__gnu_lto_slim") {
            return Err("it was compiled with -flto, and holds no machine code".into());
        }
        let is_sane =
            |it: &Section| it.alignment.is_power_of_two() && (it.size | it.alignment) < 1 << 31;
        if !sections.iter().filter(|it| it.output.is_some()).all(is_sane) {
            return Err("a section is too large, or has no valid alignment".into());
        }

        let mut groups = Vec::new();
        for section in table.iter() {
            let info = section.sh_info(LE) as usize;
            if let Some((list, _)) = section.rela(LE, bytes)? {
                let target = sections.get_mut(info).ok_or("relocations are for no section")?;
                for it in list.iter().filter(|_| target.output.is_some()) {
                    let (offset, symbol) = (it.r_offset(LE), it.r_sym(LE, false) as usize);
                    if symbol >= symbols.len() || offset >= target.bytes.len() as u64 {
                        return Err("a relocation is out of range".into());
                    }
                    let (kind, addend) = (it.r_type(LE, false), it.r_addend(LE));
                    target.relocations.push(Relocation { offset, kind, symbol, addend });
                }
            } else if let Some((elf::GRP_COMDAT, members)) = section.group(LE, bytes)? {
                let symbol = symbols.get(info).ok_or("a group has no name")?;
                let name = match symbol.place {
                    Place::Section(index) if symbol.kind == elf::STT_SECTION => {
                        &sections[index].name
                    }
                    _ => &symbol.name,
                };
                let members = members.iter().map(|it| it.get(LE) as usize);
                groups.push((name.clone(), members.filter(|&it| it < sections.len()).collect()));
            }
        }
        Ok(Object { name: name.into(), sections, symbols, groups })
    }

    /// The function or variable that holds a place.
    pub fn symbol_at(&self, section: usize, offset: u64) -> Option<&str> {
        let holds = |it: &&Symbol| {
            it.place == Place::Section(section)
                && offset.checked_sub(it.value).is_some_and(|past| past < it.size)
        };
        self.symbols.iter().find(holds).map(|symbol| &*symbol.name)
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
