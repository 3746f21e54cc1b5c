//! Writes the program's sections as an ELF object, for `nm` and `objdump`.

use object::write::{Object, Relocation, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use super::Linker;
use super::section::{Reference, Section, Target};
use crate::Error;

pub fn write(linker: &Linker<'_>) -> Result<Vec<u8>, Error> {
    let failed = |error: object::write::Error| Error::Internal(error.to_string());
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let ids = Section::ALL.map(|section| {
        let kind = match section {
            Section::Text => SectionKind::Text,
            Section::ReadOnly => SectionKind::ReadOnlyData,
            Section::PlainData | Section::Data => SectionKind::Data,
            Section::Zeroed | Section::PlainZeroed => SectionKind::UninitializedData,
        };
        let id = file.add_section(Vec::new(), section.name().into(), kind);
        if section.is_zeroed() {
            file.append_section_bss(id, linker.sections.size(section), 64);
        } else {
            file.set_section_data(id, linker.sections.bytes(section), 64);
        }
        id
    });
    let symbol = |name: &str, kind, section, value, size| {
        let (scope, flags) = (SymbolScope::Dynamic, SymbolFlags::None);
        Symbol { name: name.into(), value, size, kind, scope, weak: false, section, flags }
    };
    let (mut defined, mut undefined) = (FxHashMap::default(), FxHashMap::default());
    for &(name, at, size) in &linker.named {
        let kind = if at.section == Section::Text { SymbolKind::Text } else { SymbolKind::Data };
        let id = file.add_symbol(symbol(
            name,
            kind,
            SymbolSection::Section(ids[at.section as usize]),
            at.offset,
            size,
        ));
        defined.insert((at.section as usize, at.offset), id);
    }
    for fixup in &linker.sections.fixups {
        let (symbol, past) = match fixup.target {
            Target::Here(at) => match defined.get(&(at.section as usize, at.offset)) {
                Some(&id) => (id, 0),
                None => (file.section_symbol(ids[at.section as usize]), at.offset as i64),
            },
            Target::Elsewhere(name) => {
                let add = || {
                    file.add_symbol(symbol(
                        name,
                        SymbolKind::Unknown,
                        SymbolSection::Undefined,
                        0,
                        0,
                    ))
                };
                (*undefined.entry(name).or_insert_with(add), 0)
            }
        };
        let r_type = if fixup.reference == Reference::Absolute {
            elf::R_X86_64_64
        } else {
            elf::R_X86_64_PC32
        };
        let relocation = Relocation {
            offset: fixup.at.offset,
            symbol,
            addend: past + fixup.addend,
            flags: RelocationFlags::Elf { r_type },
        };
        file.add_relocation(ids[fixup.at.section as usize], relocation).map_err(failed)?;
    }
    file.write().map_err(failed)
}
