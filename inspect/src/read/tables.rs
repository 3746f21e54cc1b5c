//! The header, and the tables that it leads to: segments, sections, symbols and relocations.

use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use object::{Endianness, U32, elf};

use super::reader::{Reader, damaged};
use super::{Damage, File, Relocation, Section, Segment, Symbol, dynamic};
use crate::words::code;

/// The kernel takes about half as many.
const MOST_SEGMENTS: usize = 2_048;

pub fn read<Elf: FileHeader<Endian = Endianness>>(bytes: &[u8]) -> Result<File, Damage> {
    let reader = Reader::new(bytes);
    let endian = reader.endian;
    reader.range("its header", 0, size_of::<Elf>() as u64)?;
    let header = Elf::parse(bytes)
        .map_err(|_| damaged("its header has an unknown word size, byte order or version"))?;
    let mut file = File {
        elf_type: header.e_type(endian),
        machine: header.e_machine(endian),
        is_64: header.is_type_64(),
        entry: header.e_entry(endian).into(),
        segments: segments(&reader, header)?,
        ..File::default()
    };
    if !(elf::ET_REL..=elf::ET_CORE).contains(&file.elf_type) {
        return Err(damaged(format_args!("its header has the unknown type {}", file.elf_type)));
    }
    let path = file.segments_of(elf::PT_INTERP).find(|segment| segment.file_size > 0);
    let path = path.map(|it| reader.range("the loader's path", it.offset, it.file_size));
    file.interpreter = path.map(|path| reader.name("the loader", path?, 0)).transpose()?;
    sections(&reader, header, &mut file)?;
    file.dynamic = dynamic::read::<Elf>(&reader, &file)?;
    Ok(file)
}

fn segments<Elf: FileHeader<Endian = Endianness>>(
    reader: &Reader<'_>,
    header: &Elf,
) -> Result<Vec<Segment>, Damage> {
    let endian = reader.endian;
    let size = u64::from(header.e_phnum(endian)) * u64::from(header.e_phentsize(endian));
    reader.range("its list of segments", header.e_phoff(endian).into(), size)?;
    let all = header
        .program_headers(endian, reader.bytes)
        .map_err(|_| damaged("its list of segments has entries of the wrong size or alignment"))?;
    if all.len() > MOST_SEGMENTS {
        return Err(Damage(format!(
            "has {} segments, and the limit is {MOST_SEGMENTS}",
            all.len()
        )));
    }
    let checked = |(index, it): (usize, &Elf::ProgramHeader)| {
        let segment = Segment {
            kind: it.p_type(endian),
            flags: it.p_flags(endian),
            offset: it.p_offset(endian).into(),
            address: it.p_vaddr(endian).into(),
            file_size: it.p_filesz(endian).into(),
            memory_size: it.p_memsz(endian).into(),
        };
        reader.range(&format!("segment {index}"), segment.offset, segment.file_size)?;
        let fits = segment.file_size <= segment.memory_size
            && segment.address.checked_add(segment.memory_size).is_some();
        if segment.kind == elf::PT_LOAD && !fits {
            return Err(damaged(format_args!("segment {index} does not fit its place in memory")));
        }
        Ok(segment)
    };
    all.iter().enumerate().map(checked).collect()
}

fn sections<Elf: FileHeader<Endian = Endianness>>(
    reader: &Reader<'_>,
    header: &Elf,
    file: &mut File,
) -> Result<(), Damage> {
    let endian = reader.endian;
    let size = u64::from(header.e_shnum(endian)) * u64::from(header.e_shentsize(endian));
    reader.range("its list of sections", header.e_shoff(endian).into(), size)?;
    let all = header
        .section_headers(endian, reader.bytes)
        .map_err(|_| damaged("its list of sections has a wrong size or alignment"))?;
    let contents = |index: usize| {
        let missing = || damaged(format_args!("it refers to section {index} of {}", all.len()));
        let section = all.get(index).ok_or_else(missing)?;
        let range = section.file_range(endian).filter(|_| section.sh_type(endian) != elf::SHT_NULL);
        let (offset, size) = range.unwrap_or_default();
        reader.range(&format!("section {index}"), offset, size)
    };
    let names = header.shstrndx(endian, reader.bytes).ok().filter(|_| !all.is_empty());
    let names = names.map(|index| contents(index as usize)).transpose()?;
    for (index, it) in all.iter().enumerate() {
        contents(index)?;
        let name = names.map(|names| reader.name("a section", names, it.sh_name(endian).into()));
        file.sections.push(Section {
            name: name.transpose()?.unwrap_or_default(),
            kind: it.sh_type(endian),
            flags: it.sh_flags(endian).into(),
            offset: it.sh_offset(endian).into(),
            address: it.sh_addr(endian).into(),
            size: it.sh_size(endian).into(),
        });
    }

    let of_kind = |kind: u32| (0..all.len()).filter(move |&it| all[it].sh_type(endian) == kind);
    if let Some(index) = of_kind(elf::SHT_SYMTAB).next() {
        let names = contents(all[index].sh_link(endian) as usize)?;
        let far = of_kind(elf::SHT_SYMTAB_SHNDX).next().map_or(Ok(&[][..]), contents)?;
        file.symbols = symbols::<Elf>(reader, contents(index)?, names, far)?;
    }
    for index in of_kind(elf::SHT_RELA).filter(|_| file.elf_type == elf::ET_REL) {
        let section = all[index].sh_info(endian) as usize;
        let size = contents(section)?.len() as u64;
        for hole in relocations::<Elf>(reader, contents(index)?)? {
            // The holes of a compressed section count in its plain bytes.
            let is_inside = hole.place < size || file.sections[section].has(elf::SHF_COMPRESSED);
            if !is_inside || hole.symbol >= file.symbols.len() {
                let name = code(&file.sections[index].name);
                return Err(damaged(format_args!(
                    "a relocation in {name} has no such place or symbol"
                )));
            }
            file.holes.push(Relocation { section, ..hole });
        }
    }
    let is_plain = file.elf_type == elf::ET_EXEC && file.segments_of(elf::PT_DYNAMIC).count() == 0;
    for index in
        of_kind(elf::SHT_RELA).filter(|&it| is_plain && file.sections[it].has(elf::SHF_ALLOC))
    {
        file.holes.extend(relocations::<Elf>(reader, contents(index)?)?);
    }
    Ok(())
}

/// `far` has the numbers of the sections that do not fit in a symbol's 16 bits.
pub fn symbols<'a, Elf: FileHeader<Endian = Endianness>>(
    reader: &Reader<'a>,
    table: &'a [u8],
    names: &[u8],
    far: &'a [u8],
) -> Result<Vec<Symbol>, Damage> {
    let (endian, what) = (reader.endian, "a table of symbols");
    let far: &[U32<Endianness>] = reader.records(what, far)?;
    let symbol = |(index, it): (usize, &Elf::Sym)| {
        Ok(Symbol {
            name: reader.name("a symbol", names, it.st_name(endian).into())?,
            address: it.st_value(endian).into(),
            size: it.st_size(endian).into(),
            kind: it.st_type(),
            binding: it.st_bind(),
            is_defined: !it.is_undefined(endian),
            section: match it.st_shndx(endian) {
                elf::SHN_XINDEX => far.get(index).map(|number| number.get(endian) as usize),
                elf::SHN_UNDEF | elf::SHN_LORESERVE.. => None,
                number => Some(number.into()),
            },
            ..Symbol::default()
        })
    };
    reader.records(what, table)?.iter().enumerate().map(symbol).collect()
}

pub fn relocations<'a, Elf: FileHeader<Endian = Endianness>>(
    reader: &Reader<'a>,
    table: &'a [u8],
) -> Result<Vec<Relocation>, Damage> {
    let endian = reader.endian;
    let relocation = |it: &Elf::Rela| Relocation {
        kind: it.r_type(endian, false),
        place: it.r_offset(endian).into(),
        section: 0,
        symbol: it.r_sym(endian, false) as usize,
        addend: it.r_addend(endian).into(),
    };
    Ok(reader.records("a table of relocations", table)?.iter().map(relocation).collect())
}
