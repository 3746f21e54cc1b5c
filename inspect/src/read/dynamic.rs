//! What the loader reads. It goes by addresses, so all this is there in a file with no sections.

use std::collections::BTreeMap;

use object::read::elf::{Dyn, FileHeader, GnuHashTable, HashTable};
use object::{Endianness, U16, U64, elf};

use super::reader::{Reader, damaged};
use super::{Damage, File, Relocation, Symbol, mapped, tables};

const MOST_NEEDED: usize = 1_024;
const DT_RELRSZ: u32 = 35;
const DT_RELR: u32 = 36;

#[derive(Default)]
pub struct Dynamic {
    pub needed: Vec<String>,
    pub soname: Option<String>,
    pub rpath: Option<String>,
    pub runpath: Option<String>,
    pub is_pie: bool,
    /// Whether functions are looked up at the start, and not at their first calls.
    pub binds_now: bool,
    pub skips_default_folders: bool,
    pub symbols: Vec<Symbol>,
    pub relocations: Vec<Relocation>,
    /// How many more relative relocations there are, packed as bitmaps.
    pub packed: usize,
    pub requirements: Vec<Requirement>,
    pub versions: Vec<String>,
    /// How many functions run before `main`.
    pub initializers: u64,
}

/// A version that some library must have.
pub struct Requirement {
    pub library: String,
    pub version: String,
    pub is_weak: bool,
}

struct Tables<'a> {
    reader: &'a Reader<'a>,
    file: &'a File,
    tags: BTreeMap<u64, u64>,
}

pub fn read<Elf: FileHeader<Endian = Endianness>>(
    reader: &Reader<'_>,
    file: &File,
) -> Result<Dynamic, Damage> {
    let (endian, what) = (reader.endian, "the dynamic segment");
    let Some(segment) = file.segments_of(elf::PT_DYNAMIC).next() else {
        return Ok(Dynamic::default());
    };
    let entries: &[Elf::Dyn] =
        reader.records(what, reader.range(what, segment.offset, segment.file_size)?)?;
    let entries = entries
        .iter()
        .map(|entry| (entry.d_tag(endian).into(), entry.d_val(endian).into()))
        .take_while(|&(tag, _)| tag != u64::from(elf::DT_NULL));
    let tables = Tables { reader, file, tags: entries.clone().collect() };
    let names = tables.sized("the loader's table of names", elf::DT_STRTAB, elf::DT_STRSZ)?;
    let name = |offset: u64| reader.name("a library or a path", names, offset);
    let needed = entries.filter(|&(tag, _)| tag == u64::from(elf::DT_NEEDED));
    let has = |tag: u32, flag: u32| tables.get(tag).unwrap_or(0) & u64::from(flag) != 0;
    let mut dynamic = Dynamic {
        needed: needed.map(|(_, offset)| name(offset)).collect::<Result<_, _>>()?,
        soname: tables.get(elf::DT_SONAME).map(name).transpose()?,
        rpath: tables.get(elf::DT_RPATH).map(name).transpose()?,
        runpath: tables.get(elf::DT_RUNPATH).map(name).transpose()?,
        is_pie: has(elf::DT_FLAGS_1, elf::DF_1_PIE),
        binds_now: has(elf::DT_FLAGS_1, elf::DF_1_NOW)
            || has(elf::DT_FLAGS, elf::DF_BIND_NOW)
            || tables.get(elf::DT_BIND_NOW).is_some(),
        skips_default_folders: has(elf::DT_FLAGS_1, elf::DF_1_NODEFLIB),
        initializers: tables.get(elf::DT_INIT_ARRAYSZ).unwrap_or(0) / size_of::<Elf::Word>() as u64
            + u64::from(tables.get(elf::DT_INIT).is_some()),
        ..Dynamic::default()
    };
    if dynamic.needed.len() > MOST_NEEDED {
        return Err(Damage(format!("needs more than {MOST_NEEDED} libraries, which is the limit")));
    }
    // Other processors have other relocations, which nothing here explains.
    if file.is_x86_64() {
        tables.relocations::<Elf>(&mut dynamic)?;
    }
    tables.symbols::<Elf>(names, &mut dynamic)?;
    tables.versions(names, &mut dynamic)?;
    Ok(dynamic)
}

impl<'a> Tables<'a> {
    fn get(&self, tag: u32) -> Option<u64> {
        self.tags.get(&tag.into()).copied()
    }

    /// From the address that a tag gives, to the end of its segment.
    fn open(&self, what: &str, tag: u32) -> Result<&'a [u8], Damage> {
        let Some(address) = self.get(tag) else { return Ok(&[]) };
        mapped(self.reader.bytes, &self.file.segments, address).ok_or_else(|| {
            damaged(format_args!("{what} is at {address:#x}, where nothing is loaded"))
        })
    }

    fn first(&self, what: &str, tag: u32, size: u64) -> Result<&'a [u8], Damage> {
        let rest = if size == 0 { &[] } else { self.open(what, tag)? };
        let table = usize::try_from(size).ok().and_then(|size| rest.get(..size));
        table.ok_or_else(|| damaged(format_args!("{what} runs past its segment")))
    }

    fn sized(&self, what: &str, tag: u32, size_tag: u32) -> Result<&'a [u8], Damage> {
        self.first(what, tag, self.get(size_tag).unwrap_or(0))
    }

    fn relocations<Elf: FileHeader<Endian = Endianness>>(
        &self,
        dynamic: &mut Dynamic,
    ) -> Result<(), Damage> {
        let what = "a table of relocations";
        let general = self.sized(what, elf::DT_RELA, elf::DT_RELASZ)?;
        let of_calls = self.sized(what, elf::DT_JMPREL, elf::DT_PLTRELSZ)?;
        dynamic.relocations = tables::relocations::<Elf>(self.reader, general)?;
        // Some linkers count the second table as part of the first.
        if !general.as_ptr_range().contains(&of_calls.as_ptr()) {
            dynamic.relocations.extend(tables::relocations::<Elf>(self.reader, of_calls)?);
        }
        // An even word is one address. An odd one has a bit for each of the next 63.
        let packed: &[U64<Endianness>] =
            self.reader.records(what, self.sized(what, DT_RELR, DT_RELRSZ)?)?;
        let words = packed.iter().map(|word| word.get(self.reader.endian));
        dynamic.packed =
            words.map(|word| if word & 1 == 0 { 1 } else { word.count_ones() as usize - 1 }).sum();
        Ok(())
    }

    fn symbols<Elf: FileHeader<Endian = Endianness>>(
        &self,
        names: &[u8],
        dynamic: &mut Dynamic,
    ) -> Result<(), Damage> {
        let (endian, what) = (self.reader.endian, "the loader's table of symbols");
        // No tag gives their number. The loader reaches only those that are hashed or relocated.
        let (old, new) = (self.open(what, elf::DT_HASH)?, self.open(what, elf::DT_GNU_HASH)?);
        let old = HashTable::<Elf>::parse(endian, old).map(|it| it.symbol_table_length());
        let new = GnuHashTable::<Elf>::parse(endian, new).map(|it| it.symbol_table_length(endian));
        let hashed = old.ok().or(new.ok().flatten()).map(u64::from);
        let relocated = dynamic.relocations.iter().map(|it| it.symbol as u64 + 1).max();
        let size = size_of::<Elf::Sym>() as u64;
        let section = self.file.sections.iter().find(|it| it.kind == elf::SHT_DYNSYM);
        let count = section.map(|it| it.size / size).or(hashed).max(relocated).unwrap_or(0);
        let table = self.first(what, elf::DT_SYMTAB, count * size)?;
        dynamic.symbols = tables::symbols::<Elf>(self.reader, table, names, &[])?;
        Ok(())
    }

    /// Both lists are chains, in which each record gives the distance to the next.
    fn versions(&self, names: &[u8], dynamic: &mut Dynamic) -> Result<(), Damage> {
        let (reader, endian, what) = (self.reader, self.reader.endian, "a table of versions");
        let name = |offset: u32| reader.name("a version", names, offset.into());
        let step = |at: usize, distance: u32| {
            (distance != 0).then(|| at.saturating_add(distance as usize))
        };
        let mut by_number: BTreeMap<u16, String> = BTreeMap::new();

        let table = self.open(what, elf::DT_VERNEED)?;
        let mut next = (!table.is_empty()).then_some(0);
        while let Some(at) = next {
            let library: &elf::Verneed<Endianness> = reader.record(what, table, at)?;
            let mut next_version = step(at, library.vn_aux.get(endian));
            while let Some(at) = next_version {
                let it: &elf::Vernaux<Endianness> = reader.record(what, table, at)?;
                let version = name(it.vna_name.get(endian))?;
                by_number.insert(it.vna_other.get(endian) & elf::VERSYM_VERSION, version.clone());
                dynamic.requirements.push(Requirement {
                    library: name(library.vn_file.get(endian))?,
                    version,
                    is_weak: it.vna_flags.get(endian) & elf::VER_FLG_WEAK != 0,
                });
                next_version = step(at, it.vna_next.get(endian));
            }
            next = step(at, library.vn_next.get(endian));
        }

        let table = self.open(what, elf::DT_VERDEF)?;
        let mut next = (!table.is_empty()).then_some(0);
        while let Some(at) = next {
            let it: &elf::Verdef<Endianness> = reader.record(what, table, at)?;
            let first: &elf::Verdaux<Endianness> =
                reader.record(what, table, at.saturating_add(it.vd_aux.get(endian) as usize))?;
            let version = name(first.vda_name.get(endian))?;
            // The base version is only the file's name.
            if it.vd_flags.get(endian) & elf::VER_FLG_BASE == 0 {
                by_number.insert(it.vd_ndx.get(endian), version.clone());
            }
            dynamic.versions.push(version);
            next = step(at, it.vd_next.get(endian));
        }

        let size = self.get(elf::DT_VERSYM).map_or(0, |_| 2 * dynamic.symbols.len() as u64);
        let numbers: &[U16<Endianness>] =
            reader.records(what, self.first(what, elf::DT_VERSYM, size)?)?;
        for (symbol, number) in dynamic.symbols.iter_mut().zip(numbers) {
            symbol.version = by_number.get(&(number.get(endian) & elf::VERSYM_VERSION)).cloned();
            symbol.is_superseded = number.get(endian) & elf::VERSYM_HIDDEN != 0;
            reader.spend(symbol.version.as_ref().map_or(0, String::len))?;
        }
        Ok(())
    }
}
