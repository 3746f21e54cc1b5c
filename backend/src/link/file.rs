//! The ELF format of an executable: reading the runtime image, and writing segments and headers.

use std::sync::OnceLock;

use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym, SymbolTable};
use object::{LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice};
use rustc_hash::FxHashMap;

use super::{Executable, Region};

pub const PAGE: u64 = 4096;

pub struct Image {
    pub header: &'static FileHeader64<LE>,
    pub segments: &'static [ProgramHeader64<LE>],
    symbols: SymbolTable<'static, FileHeader64<LE>>,
    names: &'static [u8],
    pub exported: FxHashMap<&'static str, u64>,
}

impl Image {
    pub fn get() -> &'static Image {
        static IMAGE: OnceLock<Image> = OnceLock::new();
        IMAGE.get_or_init(|| Image::parse().expect("the runtime's image is an ELF file"))
    }

    fn parse() -> Result<Image, Box<dyn std::error::Error>> {
        let header = FileHeader64::<LE>::parse(runtime::IMAGE)?;
        let sections = header.sections(LE, runtime::IMAGE)?;
        let symbols = sections.symbols(LE, runtime::IMAGE, elf::SHT_SYMTAB)?;
        let names = sections.section(symbols.string_section())?.data(LE, runtime::IMAGE)?;
        let mut exported = FxHashMap::default();
        for symbol in
            symbols.iter().filter(|symbol| names[symbol.st_name(LE) as usize..].starts_with(b"rt_"))
        {
            exported.insert(str::from_utf8(symbols.symbol_name(LE, symbol)?)?, symbol.st_value(LE));
        }
        Ok(Image {
            header,
            segments: header.program_headers(LE, runtime::IMAGE)?,
            symbols,
            names,
            exported,
        })
    }
}

/// A run of the file's bytes: a segment or a section.
#[derive(Clone, Copy, Default)]
struct Part {
    name: &'static str,
    /// Those of a segment.
    flags: u32,
    elf_type: u32,
    address: u64,
    offset: u64,
    file_size: u64,
    size: u64,
    details: Details,
}

/// The fields of a section's header that only the loader's tables need.
#[derive(Clone, Copy, Default)]
pub struct Details {
    pub link: u32,
    pub info: u32,
    /// Beside those that follow from its segment.
    pub flags: u32,
    pub entry_size: u64,
    pub alignment: u64,
}

#[derive(Default)]
pub struct File {
    pub bytes: Vec<u8>,
    segments: Vec<Part>,
    sections: Vec<Part>,
    /// The segments that are not loaded themselves, but point out something that is.
    signposts: Vec<Part>,
    /// Where the program starts, unless that is in the runtime.
    pub entry: Option<u64>,
}

impl File {
    pub fn start_segment(&mut self, name: &'static str, flags: u32, address: u64) {
        // The kernel maps whole pages, so the offset and the address must agree within one.
        let offset = (self.bytes.len() as u64).next_multiple_of(PAGE) + address % PAGE;
        self.bytes.resize(offset as usize, 0);
        self.segments.push(Part {
            name,
            flags,
            elf_type: elf::PT_LOAD,
            address,
            offset,
            ..Part::default()
        });
    }

    /// Adds a section to the last segment. One with a size but no bytes is zeroed.
    pub fn load(&mut self, name: &'static str, address: u64, bytes: &[u8], size: u64) {
        let segment = self.segments.last_mut().expect("a segment was started");
        let (offset, file_size) = (segment.offset + address - segment.address, bytes.len() as u64);
        if file_size > 0 {
            self.bytes.resize(offset as usize, 0);
            self.bytes.extend_from_slice(bytes);
            segment.file_size = offset + file_size - segment.offset;
        }
        if size > 0 {
            segment.size = address + size - segment.address;
            let elf_type = if file_size == 0 { elf::SHT_NOBITS } else { elf::SHT_PROGBITS };
            self.sections.push(Part {
                name,
                flags: segment.flags,
                elf_type,
                address,
                offset,
                file_size,
                size,
                details: Details::default(),
            });
        }
    }

    /// Makes the first bytes of the file, where its headers will be, a segment.
    pub fn load_headers(&mut self, address: u64, size: u64) {
        self.start_segment("headers", elf::PF_R, address);
        (self.segments[0].file_size, self.segments[0].size) = (size, size);
    }

    pub fn next_section_number(&self) -> u16 {
        self.sections.len() as u16 + 1
    }

    /// Says more of the last section.
    pub fn describe(&mut self, elf_type: u32, details: Details) {
        let section = self.sections.last_mut().expect("a section was added");
        (section.elf_type, section.details) = (elf_type, details);
    }

    /// Adds a segment of this type over a section.
    pub fn point_out(&mut self, elf_type: u32, name: &str) {
        let section = *self.sections.iter().find(|it| it.name == name).expect("it was added");
        let flags = if elf_type == elf::PT_TLS { elf::PF_R } else { section.flags };
        self.signposts.push(Part { elf_type, flags, ..section });
    }

    /// Gives each thread so many bytes of zeros. They have no address, as no image of them is loaded.
    pub fn add_zeroed_thread_block(&mut self, size: u64) {
        let details = Details { flags: elf::SHF_TLS, alignment: 16, ..Details::default() };
        let (flags, offset) =
            (elf::PF_R | elf::PF_W, (self.bytes.len() as u64).next_multiple_of(16));
        let section = Part { name: ".tbss", flags, offset, size, details, ..Part::default() };
        self.sections.push(Part { elf_type: elf::SHT_NOBITS, ..section });
        self.point_out(elf::PT_TLS, section.name);
    }

    /// Has the loader make the last segment read-only once it has written it. That takes whole pages.
    pub fn seal_segment(&mut self) {
        let segment = self.segments.last_mut().expect("a segment was started");
        segment.size = (segment.address + segment.size).next_multiple_of(PAGE) - segment.address;
        segment.file_size = segment.size;
        self.bytes.resize((segment.offset + segment.size) as usize, 0);
        self.signposts.push(Part { elf_type: elf::PT_GNU_RELRO, flags: elf::PF_R, ..*segment });
    }

    /// Adds a section that is not loaded.
    pub fn append(&mut self, name: &'static str, elf_type: u32, bytes: &[u8]) {
        let (offset, size) = (self.append_aligned(bytes), bytes.len() as u64);
        self.sections.push(Part {
            name,
            elf_type,
            offset,
            file_size: size,
            size,
            ..Part::default()
        });
    }

    fn append_aligned(&mut self, bytes: &[u8]) -> u64 {
        let offset = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(bytes);
        offset as u64
    }

    pub fn offset_of(&self, address: u64) -> usize {
        let segment = self
            .segments
            .iter()
            .rfind(|segment| segment.address <= address)
            .expect("a loaded address");
        assert!(
            address - segment.address < segment.file_size,
            "{address:#x} has no bytes in the file"
        );
        (segment.offset + address - segment.address) as usize
    }

    pub fn patch(&mut self, address: u64, bytes: &[u8]) {
        let offset = self.offset_of(address);
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The runtime's symbols and then the program's. All are global.
    pub fn add_symbols(&mut self, image: &Image, own: &[Region]) {
        let (mut names, mut table) = (image.names.to_vec(), vec![Sym64::<LE>::default()]);
        let mut add = |name: u32, kind: u8, address: u64, size: u64| {
            let section =
                self.sections.iter().rposition(|section| (1..=address).contains(&section.address));
            table.extend(section.map(|index| Sym64 {
                st_name: U32::new(LE, name),
                st_info: elf::STB_GLOBAL << 4 | kind,
                st_other: 0,
                st_shndx: U16::new(LE, index as u16 + 1),
                st_value: U64::new(LE, address),
                st_size: U64::new(LE, size),
            }));
        };
        // `perf` would take a large zeroed variable for the code that follows it in the file.
        let is_private_data = |it: &Sym64<LE>| {
            it.st_type() == elf::STT_OBJECT
                && !image.names[it.st_name(LE) as usize..].starts_with(b"rt_")
        };
        for symbol in image.symbols.iter().filter(|symbol| !is_private_data(symbol)) {
            add(symbol.st_name(LE), symbol.st_type(), symbol.st_value(LE), symbol.st_size(LE));
        }
        for symbol in own {
            add(
                names.len() as u32,
                if symbol.kind == "code" { elf::STT_FUNC } else { elf::STT_OBJECT },
                symbol.address,
                symbol.size,
            );
            names.extend(symbol.name.bytes().chain([0]));
        }
        self.append(".symtab", elf::SHT_SYMTAB, bytes_of_slice(&table));
        self.append(".strtab", elf::SHT_STRTAB, &names);
    }

    /// Adds the headers. The file's own is made from the runtime's.
    pub fn finish(mut self, runtime: &FileHeader64<LE>, symbols: Vec<Region>) -> Executable {
        let all_names = self.sections.iter().map(|section| section.name).chain([".shstrtab"]);
        let names: Vec<u8> =
            all_names.flat_map(|name| [0].into_iter().chain(name.bytes())).chain([0]).collect();
        self.append(".shstrtab", elf::SHT_STRTAB, &names);
        let (mut sections, mut name) = (vec![section_header(&Part::default(), 0, 0)], 1);
        for section in &self.sections {
            sections.push(section_header(section, name, sections.len() as u32));
            name += section.name.len() as u32 + 1;
        }
        let segments = self.program_headers();
        let header = FileHeader64 {
            e_entry: self.entry.map_or(runtime.e_entry, |entry| U64::new(LE, entry)),
            e_phoff: U64::new(LE, size_of::<FileHeader64<LE>>() as u64),
            e_phnum: U16::new(LE, segments.len() as u16),
            e_shoff: U64::new(LE, self.append_aligned(bytes_of_slice(&sections))),
            e_shnum: U16::new(LE, sections.len() as u16),
            e_shstrndx: U16::new(LE, sections.len() as u16 - 1),
            ..*runtime
        };
        let headers = [bytes_of(&header), bytes_of_slice(&segments)].concat();
        self.bytes[..headers.len()].copy_from_slice(&headers);
        let regions = |parts: &[Part]| {
            let region = |part: &Part| Region {
                name: part.name.into(),
                kind: kind(part.flags, part.file_size == 0),
                address: part.address,
                size: part.size,
            };
            parts.iter().map(region).collect()
        };
        Executable {
            segments: regions(&self.segments),
            sections: regions(&self.sections),
            bytes: self.bytes,
            symbols,
        }
    }

    fn program_headers(&self) -> Vec<ProgramHeader64<LE>> {
        let stack =
            Part { elf_type: elf::PT_GNU_STACK, flags: elf::PF_R | elf::PF_W, ..Part::default() };
        let loaded = self.segments.iter().filter(|segment| segment.size > 0);
        let mut all = Vec::from_iter(loaded.chain(&self.signposts).copied().chain([stack]));
        // The loader's path comes before what is loaded, and before that the place of this very list.
        if let Some(index) = all.iter().position(|it| it.elf_type == elf::PT_INTERP) {
            all[..=index].rotate_right(1);
            let offset = size_of::<FileHeader64<LE>>() as u64;
            let (address, size) = (
                all[1].address + offset,
                ((all.len() + 1) * size_of::<ProgramHeader64<LE>>()) as u64,
            );
            all.insert(
                0,
                Part { elf_type: elf::PT_PHDR, address, offset, file_size: size, size, ..all[0] },
            );
        }
        all.iter().map(program_header).collect()
    }
}

fn program_header(segment: &Part) -> ProgramHeader64<LE> {
    let is_loaded = segment.elf_type == elf::PT_LOAD;
    let alignment = if is_loaded { PAGE } else { segment.details.alignment.max(1) };
    ProgramHeader64 {
        p_type: U32::new(LE, segment.elf_type),
        p_flags: U32::new(LE, segment.flags),
        p_offset: U64::new(LE, segment.offset),
        p_vaddr: U64::new(LE, segment.address),
        p_paddr: U64::new(LE, segment.address),
        p_filesz: U64::new(LE, segment.file_size),
        p_memsz: U64::new(LE, segment.size),
        p_align: U64::new(LE, alignment),
    }
}

fn section_header(section: &Part, name: u32, index: u32) -> SectionHeader64<LE> {
    let flags =
        [(elf::PF_R, elf::SHF_ALLOC), (elf::PF_W, elf::SHF_WRITE), (elf::PF_X, elf::SHF_EXECINSTR)];
    let flags: u32 = flags
        .iter()
        .filter(|&&(of_segment, _)| section.flags & of_segment != 0)
        .map(|&(_, flag)| flag)
        .sum();
    // The names of the symbols are in the next section, and only the null symbol is local.
    let entry_size = size_of::<Sym64<LE>>() as u64;
    let details = match section.elf_type {
        elf::SHT_SYMTAB => Details { link: index + 1, info: 1, entry_size, ..section.details },
        _ if matches!(section.name, ".debug_str" | ".debug_line_str") => {
            Details { flags: elf::SHF_MERGE | elf::SHF_STRINGS, entry_size: 1, ..section.details }
        }
        _ => section.details,
    };
    SectionHeader64 {
        sh_name: U32::new(LE, name),
        sh_type: U32::new(LE, section.elf_type),
        sh_flags: U64::new(LE, (flags | details.flags).into()),
        sh_addr: U64::new(LE, section.address),
        sh_offset: U64::new(LE, section.offset),
        sh_size: U64::new(LE, section.size),
        sh_link: U32::new(LE, details.link),
        sh_info: U32::new(LE, details.info),
        sh_addralign: U64::new(LE, details.alignment),
        sh_entsize: U64::new(LE, details.entry_size),
    }
}

pub fn kind(flags: u32, is_zeroed: bool) -> &'static str {
    match flags {
        0 => "debugging",
        _ if flags & elf::PF_X != 0 => "code",
        _ if flags & elf::PF_W == 0 => "constants",
        _ if is_zeroed => "zeroed data",
        _ => "data",
    }
}
