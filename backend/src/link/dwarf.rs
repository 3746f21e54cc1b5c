//! The DWARF line table, for debuggers, profilers and `objdump -l`.
//!
//! A backtrace needs no more: every function keeps a frame pointer, and has a symbol.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, constants};
use runtime::abi;

use super::Linker;
use super::section::Section;

/// The name and contents of each section.
pub fn sections(linker: &Linker<'_>) -> gimli::write::Result<Vec<(&'static str, Vec<u8>)>> {
    let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = line_program(linker, encoding);
    let root = dwarf.unit.root();
    let unit = dwarf.unit.get_mut(root);
    unit.set(constants::DW_AT_producer, AttributeValue::String(b"phiscope".into()));
    unit.set(constants::DW_AT_name, AttributeValue::String(b"main".into()));
    unit.set(
        constants::DW_AT_low_pc,
        AttributeValue::Address(Address::Constant(abi::PROGRAM_BASE)),
    );
    unit.set(constants::DW_AT_high_pc, AttributeValue::Udata(linker.sections.size(Section::Text)));
    for function in &linker.functions {
        let id = dwarf.unit.add(root, constants::DW_TAG_subprogram);
        let (entry, name) = (dwarf.unit.get_mut(id), &linker.program.funcs[function.id].name);
        entry.set(constants::DW_AT_name, AttributeValue::String(name.as_bytes().into()));
        entry.set(
            constants::DW_AT_low_pc,
            AttributeValue::Address(Address::Constant(linker.pc(function.id).into())),
        );
        entry.set(
            constants::DW_AT_high_pc,
            AttributeValue::Udata(function.assembly.code_size.into()),
        );
    }

    let mut written = Sections::new(EndianVec::new(LittleEndian));
    dwarf.write(&mut written)?;
    let mut sections = Vec::new();
    written.for_each_mut(|id, bytes| {
        sections.extend(Some((id.name(), bytes.take())).filter(|(_, bytes)| !bytes.is_empty()));
        Ok::<(), gimli::write::Error>(())
    })?;
    Ok(sections)
}

fn line_program(linker: &Linker<'_>, encoding: Encoding) -> LineProgram {
    let text = |text: &str| LineString::String(text.as_bytes().into());
    let mut lines =
        LineProgram::new(encoding, LineEncoding::default(), text("."), None, text("main"), None);
    let sources = linker.program.sources.files();
    let (directory, mut files) = (lines.default_directory(), rustc_hash::FxHashMap::default());
    lines.begin_sequence(Some(Address::Constant(abi::PROGRAM_BASE)));
    for function in &linker.functions {
        let start = linker.start_of(function.id).offset;
        for &(offset, site) in &function.sites.lines {
            let site = function.sites.sites[site as usize];
            let Some(index) = site.file.map(|index| index as usize) else { continue };
            let (path, line) = sources[index].claimed_line(site.line);
            let add = || lines.add_file(text(path), directory, None);
            let file = *files.entry(path.as_ptr()).or_insert_with(add);
            let row = lines.row();
            (row.address_offset, row.file, row.line) =
                (start + u64::from(offset), file, line.into());
            lines.generate_row();
        }
    }
    lines.end_sequence(linker.sections.size(Section::Text));
    lines
}
