//! The functions of a stripped Go program, from the table that its tracebacks use (Go 1.18 on).

use object::elf;

use super::reader::Reader;
use super::{File, Symbol};

/// Nothing else rests on this table, so one that makes no sense is taken for none.
pub fn functions(file: &File) -> Option<Vec<Symbol>> {
    let table = file.contents(file.section(".gopclntab")?);
    let text = file.sections.iter().position(|section| section.name == ".text")?;
    let half = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    if !file.is_x86_64() || !matches!(half(table, 0)?, 0xffff_fff0 | 0xffff_fff1) {
        return None;
    }
    let part = |field: usize| table.get(half(table, field)? as usize..);
    let (count, names, index) = (half(table, 8)? as usize, part(32)?, part(64)?);
    // C's code may come before Go's, and then the header says where Go's starts.
    let start =
        u64::from_le_bytes(*table.get(24..)?.first_chunk()?).max(file.sections[text].address);
    let reader = Reader::new(table);
    // The index has a pair for each function: where its code is, and where its record is.
    let function = |number: usize| {
        let (from, to) = (half(index, 8 * number)?, half(index, 8 * number + 8)?);
        let record = index.get(half(index, 8 * number + 4)? as usize..)?;
        Some(Symbol {
            name: reader.name("a function", names, half(record, 4)?.into()).ok()?,
            address: start.checked_add(from.into())?,
            size: to.checked_sub(from)?.into(),
            kind: elf::STT_FUNC,
            binding: elf::STB_GLOBAL,
            is_defined: true,
            section: Some(text),
            ..Symbol::default()
        })
    };
    (0..count).map(function).collect()
}
