//! Gives the sections their addresses, and writes them after the runtime's as one ELF file.

use ir::foreign::Inputs;
use object::read::elf::ProgramHeader;
use object::{LittleEndian as LE, elf};
use runtime::abi;

use super::file::{File, Image, PAGE, kind};
use super::section::{Location, Reference, Section, Target};
use super::{Linker, c, dwarf};
use crate::Error;
use crate::symbol::Symbol;

const SECTION_ALIGNMENT: u64 = 64;

#[derive(Clone, Debug)]
pub struct Executable {
    pub bytes: Vec<u8>,
    /// What the kernel maps into memory.
    pub segments: Vec<Region>,
    pub sections: Vec<Region>,
    /// The program's functions and variables, largest first.
    pub symbols: Vec<Region>,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub name: String,
    /// `code`, `constants`, `data`, `zeroed data` or `debugging`.
    pub kind: &'static str,
    /// Zero for what is not loaded.
    pub address: u64,
    pub size: u64,
}

pub fn write(
    linker: &Linker<'_>,
    module: Location,
    inputs: Option<&Inputs>,
) -> Result<Executable, Error> {
    let image = Image::get();
    let mut file = File::default();
    file.bytes.reserve(
        runtime::IMAGE.len()
            + Section::ALL.iter().map(|&it| 2 * linker.sections.bytes(it).len()).sum::<usize>(),
    );
    inputs.map_or(Ok(()), |inputs| c::start_file(&mut file, inputs)).map_err(Error::C)?;
    file.bytes.resize(PAGE as usize, 0);
    for segment in image.segments.iter().filter(|segment| segment.p_type(LE) == elf::PT_LOAD) {
        let (flags, address) = (segment.p_flags(LE), segment.p_vaddr(LE));
        let bytes = segment.data(LE, runtime::IMAGE).expect("the image holds its segments");
        let name = if flags & elf::PF_X != 0 { ".runtime.text" } else { ".runtime.data" };
        file.start_segment("runtime", flags, address);
        file.load(name, address, bytes, bytes.len() as u64);
        if let zeroed @ 1.. = segment.p_memsz(LE) - bytes.len() as u64 {
            file.load(".runtime.bss", address + bytes.len() as u64, &[], zeroed);
        }
    }
    let starts = add_program(&mut file, linker)?;
    let address = |at: Location| starts[at.section as usize] + at.offset;
    let missing = |name: &str| Error::Internal(format!("the runtime has no symbol {name}"));
    let in_runtime = |name: &str| image.exported.get(name).copied().ok_or_else(|| missing(name));
    for fixup in &linker.sections.fixups {
        let target = match fixup.target {
            Target::Here(at) => address(at),
            Target::Elsewhere(name) => in_runtime(name)?,
        };
        let (at, target) = (address(fixup.at), target.wrapping_add_signed(fixup.addend));
        match fixup.reference {
            Reference::Absolute => file.patch(at, &target.to_le_bytes()),
            Reference::Relative => file.patch(at, &(target.wrapping_sub(at) as u32).to_le_bytes()),
        }
    }
    let module = file.offset_of(address(module));
    let slot = file.offset_of(in_runtime("rt_module")?);
    file.bytes.copy_within(module..module + size_of::<abi::Module>(), slot);

    let mut debugging =
        dwarf::sections(linker).map_err(|error| Error::Internal(error.to_string()))?;
    let mut symbols: Vec<Region> = linker
        .named
        .iter()
        .map(|&(name, at, size)| Region {
            name: name.into(),
            kind: kind(flags_of(at.section), at.section.is_zeroed()),
            address: address(at),
            size,
        })
        .collect();
    if let Some(inputs) = inputs {
        let size_of =
            |name: &str| debugging.iter().find(|it| it.0 == name).map_or(0, |it| it.1.len() as u64);
        let c = c::Linker::new(inputs, &go_side(linker, &address), &size_of).map_err(Error::C)?;
        c.add_to(&mut file).and_then(|()| c.add_debugging(&mut debugging)).map_err(Error::C)?;
        symbols.extend(c.regions());
    }
    debugging.iter().for_each(|(name, bytes)| file.append(name, elf::SHT_PROGBITS, bytes));
    file.add_symbols(image, &symbols);
    symbols.sort_by_key(|symbol| std::cmp::Reverse(symbol.size));
    Ok(file.finish(image.header, symbols))
}

fn go_side<'a>(linker: &Linker<'a>, address: &dyn Fn(Location) -> u64) -> c::GoSide<'a> {
    let (program, placed) = (linker.program, |it| linker.placed.get(&it).copied().map(address));
    let exports = program.foreign.exports.iter();
    let exports = exports.filter_map(|(id, name)| Some((&**name, placed(Symbol::Func(*id))?)));
    let for_c = Image::get().exported.iter().filter(|(name, _)| name.starts_with("rt_c_"));
    let mut exports = Vec::from_iter(exports.chain(for_c.map(|(&name, &address)| (name, address))));
    exports.sort_unstable();
    let imports = program.foreign.imports.iter().filter_map(|(id, symbol)| {
        let package = program.globals[*id].name.rsplit_once('.')?.0;
        Some(c::Import { symbol, address: placed(Symbol::Global(*id))?, package })
    });
    let section = Section::ALL[Section::ALL.len() - 1];
    let end = address(Location { section, offset: linker.sections.size(section) });
    c::GoSide { exports, imports: imports.collect(), public: &program.foreign.public, end }
}

/// Adds the program's three segments, and gives the address of each section.
fn add_program(file: &mut File, linker: &Linker<'_>) -> Result<[u64; Section::ALL.len()], Error> {
    let (mut starts, mut next, mut flags) = ([0; Section::ALL.len()], abi::PROGRAM_BASE, 0);
    for section in Section::ALL {
        if std::mem::replace(&mut flags, flags_of(section)) != flags {
            next = next.next_multiple_of(PAGE);
            file.start_segment("program", flags, next);
        }
        let (start, size) =
            (next.next_multiple_of(SECTION_ALIGNMENT), linker.sections.size(section));
        next = start.checked_add(size).filter(|&end| end <= i32::MAX as u64).ok_or_else(|| {
            let largest = linker.named.iter().max_by_key(|&&(_, _, size)| size);
            Error::DataTooLarge { largest: largest.map_or("", |&(name, ..)| name).into() }
        })?;
        file.load(section.name(), start, linker.sections.bytes(section), size);
        starts[section as usize] = start;
    }
    Ok(starts)
}

fn flags_of(section: Section) -> u32 {
    match section {
        Section::Text => elf::PF_R | elf::PF_X,
        Section::ReadOnly => elf::PF_R,
        _ => elf::PF_R | elf::PF_W,
    }
}
