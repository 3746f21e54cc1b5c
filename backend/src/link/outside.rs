//! Linking for a program whose Go functions lie outside the executable's own code, and for code
//! that joins it while it runs.

use ir::foreign::Inputs;
use ir::{FuncId, Linkage, Program, TypeId};
use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian as LE, U16, U32, U64, bytes_of};
use runtime::abi;
use rustc_hash::FxHashMap;

use super::descriptors::ShapeKey;
use super::file::{Image, PAGE};
use super::section::{Location, Reference, Section, Target};
use super::stack_checks::Check;
use super::{Executable, Linker, executable, missing};
use crate::symbol::Symbol;
use crate::{Code, Compiled, Error};

pub struct Outside<'a> {
    /// Where each function is entered.
    pub functions: &'a [(FuncId, u64)],
    /// The data that they refer to.
    pub symbols: &'a [Symbol],
    /// Pairs of a type and an interface. Each gets its itab if the type gets a descriptor, so that
    /// the runtime never makes one that later code would make again.
    pub itabs: &'a [(TypeId, TypeId)],
    /// The program's C, if it has any.
    pub c: Option<&'a Inputs>,
}

/// Where everything is in the running program.
pub struct Addresses {
    symbols: FxHashMap<Symbol, Location>,
    shapes: FxHashMap<ShapeKey, Location>,
}

/// The code comes first in the program, so any address can be given as a place in it.
fn located(address: u64) -> Location {
    Location { section: Section::Text, offset: address - abi::PROGRAM_BASE }
}

/// `code` has the assembled functions. Every function checks its stack.
pub fn link_outside(
    program: &Program,
    code: &Code,
    outside: &Outside<'_>,
) -> Result<(Executable, Addresses), Error> {
    let entry = program.entry.ok_or(Error::NoEntry)?;
    if runtime::IMAGE.is_empty() {
        return Err(Error::NoRuntime);
    }
    let placed =
        outside.functions.iter().map(|&(id, address)| (Symbol::Func(id), located(address)));
    let mut linker = Linker::beside(program, code, placed.collect());
    linker.checks_stack = true;
    let mut symbols = outside.symbols.to_vec();
    let mut itabs = outside.itabs.to_vec();
    loop {
        linker.take_in(&symbols);
        let possible =
            itabs.extract_if(.., |it| linker.placed.contains_key(&Symbol::Descriptor(it.0)));
        symbols = possible
            .map(|(concrete, interface)| Symbol::type_word(&program.types, concrete, interface))
            .collect();
        if symbols.is_empty() {
            break;
        }
    }
    if let Some(&missing) = linker.missing.first() {
        return Err(missing::explain(program, code, entry, missing));
    }
    let module = linker.module(entry);
    let executable = executable::write(&linker, module, outside.c)?;
    let start = |section: Section| executable.sections.iter().find(|it| it.name == section.name());
    let starts =
        Section::ALL.map(|section| start(section).map_or(abi::PROGRAM_BASE, |it| it.address));
    let addresses = linker.settle(starts);
    Ok((executable, addresses))
}

impl Linker<'_> {
    fn take_in(&mut self, symbols: &[Symbol]) {
        symbols.iter().for_each(|&symbol| _ = self.target(symbol));
        while let Some((symbol, at)) = self.pending.pop() {
            self.fill(symbol, at);
        }
    }

    fn settle(mut self, starts: [u64; Section::ALL.len()]) -> Addresses {
        for at in self.placed.values_mut().chain(self.shapes.values_mut()) {
            *at = located(starts[at.section as usize] + at.offset);
        }
        Addresses { symbols: self.placed, shapes: self.shapes }
    }
}

impl Addresses {
    pub fn of_runtime(name: &str) -> Option<u64> {
        Image::get().exported.get(name).copied()
    }

    pub fn get(&self, program: &Program, symbol: Symbol) -> Option<u64> {
        match (self.symbols.get(&symbol), symbol) {
            (Some(at), _) => Some(abi::PROGRAM_BASE + at.offset),
            (_, Symbol::Runtime(name)) => Addresses::of_runtime(name),
            (_, Symbol::Global(id)) if program.types.size(program.globals[id].ty) == 0 => {
                Addresses::of_runtime(ir::RuntimeData::Zeros.name())
            }
            (_, Symbol::Func(id)) => match &program.funcs[id].linkage {
                Linkage::Runtime(name) => Addresses::of_runtime(name),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, u64)> {
        self.symbols.iter().map(|(&symbol, at)| (symbol, abi::PROGRAM_BASE + at.offset))
    }

    /// Makes the data that `code` needs and the program lacks, to lie at `base` and take at most
    /// `room`. There can be no new function, and no new variable for the collector to scan.
    pub fn add_data(
        &mut self,
        program: &Program,
        code: &Compiled,
        base: u64,
        room: u64,
    ) -> Option<Vec<u8>> {
        let mut symbols = Vec::from_iter(code.assembly.relocations.iter().map(|it| it.symbol));
        symbols.retain(|&symbol| self.get(program, symbol).is_none());
        if symbols.is_empty() {
            return Some(Vec::new());
        }
        let nothing = Code { functions: Vec::new(), cpu_level: 1 };
        let mut linker = Linker::beside(program, &nothing, std::mem::take(&mut self.symbols));
        linker.shapes = std::mem::take(&mut self.shapes);
        linker.take_in(&symbols);
        let (mut starts, mut size) = ([abi::PROGRAM_BASE; Section::ALL.len()], 0_u64);
        for section in Section::ALL.into_iter().filter(|&it| it != Section::Text) {
            let start = (base + size).next_multiple_of(64);
            (starts[section as usize], size) =
                (start, start - base + linker.sections.size(section));
        }
        let has_roots =
            linker.sections.size(Section::Data) + linker.sections.size(Section::Zeroed) > 0;
        if has_roots || size > room || !linker.missing.is_empty() {
            linker.placed.retain(|_, at| at.section == Section::Text);
            linker.shapes.retain(|_, at| at.section == Section::Text);
            *self = linker.settle(starts);
            return None;
        }
        let address = |at: Location| starts[at.section as usize] + at.offset;
        let mut bytes = vec![0; size as usize];
        let mut put = |at: u64, data: &[u8]| {
            bytes[(at - base) as usize..][..data.len()].copy_from_slice(data)
        };
        for section in [Section::ReadOnly, Section::PlainData] {
            put(starts[section as usize], linker.sections.bytes(section));
        }
        for fixup in &linker.sections.fixups {
            assert!(fixup.reference == Reference::Absolute, "data holds whole addresses");
            let target = match fixup.target {
                Target::Here(at) => address(at),
                Target::Elsewhere(name) => Addresses::of_runtime(name).expect("the runtime has it"),
            };
            put(address(fixup.at), &target.wrapping_add_signed(fixup.addend).to_le_bytes());
        }
        *self = linker.settle(starts);
        Some(bytes)
    }
}

/// The check that goes before a function's code, if it starts at `address`, and where it is entered.
pub fn stack_check(address: u64, needed: u64, argument_bytes: u32) -> (Vec<u8>, u64) {
    let Check { mut bytes, entry } = Check::new(needed, argument_bytes);
    let routine = Addresses::of_runtime(ir::Routine::MoreStack.name()).expect("the runtime has it");
    let distance = routine.wrapping_sub(address + entry) as u32;
    bytes[entry as usize - 4..][..4].copy_from_slice(&distance.to_le_bytes());
    (bytes, address + entry)
}

/// A function's code at its address.
pub struct Placed<'a> {
    pub bytes: Vec<u8>,
    pub entry: u64,
    /// The address that its offsets count from.
    pub body: u64,
    pub traps: &'a [abi::Trap],
    pub critical: &'a [abi::CodeSpan],
    pub call_sites: &'a [abi::CallSite],
    pub regions: &'a [abi::Region],
}

impl Compiled {
    /// `resolve` is given each symbol, whether it is called, and the entry of this very code.
    /// `more_stack` is what its callees may use without a check of their own.
    pub fn place(
        &self,
        address: u64,
        more_stack: u64,
        resolve: impl Fn(Symbol, bool, u64) -> u64,
    ) -> Placed<'_> {
        const CALL: u8 = 0xe8;
        const BREAKPOINT: u8 = 0xcc;
        let (assembly, frame) = (&self.assembly, self.assembly.frame);
        let needed = u64::from(frame.size + frame.argument_bytes) + 16 + more_stack;
        let length = stack_check(address, needed, frame.argument_bytes).0.len() as u64;
        let body = (address + length).next_multiple_of(assembly.alignment.into());
        let (check, entry) = stack_check(body - length, needed, frame.argument_bytes);
        let mut code = assembly.bytes.clone();
        for relocation in &assembly.relocations {
            let at = relocation.offset as usize;
            let target = resolve(relocation.symbol, code[at - 1] == CALL, entry);
            let distance =
                target.wrapping_add_signed(relocation.addend.into()).wrapping_sub(body + at as u64);
            code[at..][..4].copy_from_slice(&(distance as u32).to_le_bytes());
        }
        let bytes = [vec![BREAKPOINT; (body - length - address) as usize], check, code].concat();
        Placed {
            bytes,
            entry,
            body,
            traps: &assembly.traps,
            critical: &assembly.critical,
            call_sites: &assembly.call_sites,
            regions: &assembly.regions,
        }
    }
}

impl Executable {
    fn headers(&self) -> (FileHeader64<LE>, Vec<ProgramHeader64<LE>>) {
        let header = FileHeader64::<LE>::parse(&*self.bytes).expect("the linker wrote it");
        (*header, header.program_headers(LE, &*self.bytes).expect("the linker wrote them").to_vec())
    }

    /// The bytes that are loaded at an address.
    pub fn bytes_at(&mut self, address: u64, size: usize) -> &mut [u8] {
        let holds =
            |it: &ProgramHeader64<LE>| it.p_type(LE) == elf::PT_LOAD && it.p_vaddr(LE) <= address;
        let Some(segment) = self.headers().1.into_iter().rfind(holds) else { return &mut [] };
        &mut self.bytes[(segment.p_offset(LE) + address - segment.p_vaddr(LE)) as usize..][..size]
    }

    /// Adds code or variables at the start of a page, above all that is there.
    pub fn add_segment(&mut self, address: u64, bytes: &[u8], is_code: bool) {
        let offset = (self.bytes.len() as u64).next_multiple_of(PAGE);
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
        let (mut header, mut segments) = self.headers();
        let [offset, address, size, page] =
            [offset, address, bytes.len() as u64, PAGE].map(|it| U64::new(LE, it));
        segments.push(ProgramHeader64 {
            p_type: U32::new(LE, elf::PT_LOAD),
            p_flags: U32::new(LE, elf::PF_R | if is_code { elf::PF_X } else { elf::PF_W }),
            p_offset: offset,
            p_vaddr: address,
            p_paddr: address,
            p_filesz: size,
            p_memsz: size,
            p_align: page,
        });
        header.e_phnum = U16::new(LE, segments.len() as u16);
        let size = U64::new(LE, size_of_val(&segments[..]) as u64);
        if let Some(itself) = segments.iter_mut().find(|it| it.p_type(LE) == elf::PT_PHDR) {
            (itself.p_filesz, itself.p_memsz) = (size, size);
        }
        let all = [bytes_of(&header), object::bytes_of_slice(&segments)].concat();
        self.bytes[..all.len()].copy_from_slice(&all);
    }
}
