//! The runtime's tables of lines and traps, continued for bytecode and for the JIT's code.
//!
//! All of that lies above the linker's code, so the tables stay sorted as they grow.

use backend::{Executable, Placed, Site};
use ir::{FuncId, Program, SecondaryMap};
use runtime::abi::{self, Module};
use rustc_hash::FxHashMap;

use super::memory::{Memory, at};
use crate::layout::TABLE_COUNT;

const LINES: usize = 0;
const SITES: usize = 1;
const FILES: usize = 2;
const TRAPS: usize = 3;
const CRITICAL: usize = 4;
const CALL_SITES: usize = 5;
const REGIONS: usize = 6;

/// Where the module has each table's list, and the size of a record.
pub const LISTS: [(u32, usize); TABLE_COUNT] = [
    (at!(0, Module, lines), size_of::<abi::Line>()),
    (at!(0, Module, sites), size_of::<abi::Site>()),
    (at!(0, Module, files), size_of::<abi::Str>()),
    (at!(0, Module, traps), size_of::<abi::Trap>()),
    (at!(0, Module, critical), size_of::<abi::CodeSpan>()),
    (at!(0, Module, call_sites), size_of::<abi::CallSite>()),
    (at!(0, Module, regions), size_of::<abi::Region>()),
];

pub struct Tables {
    /// Each starts at address zero.
    pub lists: [Memory; TABLE_COUNT],
    pub functions: Memory,
    function_numbers: SecondaryMap<FuncId, u32>,
    /// By the address of the path. Hashing each would cost more than all the rest.
    file_numbers: FxHashMap<usize, u32>,
}

impl Tables {
    /// What the linker wrote.
    pub fn read(executable: &mut Executable, module: &Memory) -> Tables {
        let mut copy = |(list, size): (u32, usize)| {
            let (first, count) =
                (module.get_64(module.base + list), module.get_64(module.base + list + 8));
            Memory { base: 0, bytes: executable.bytes_at(first, count as usize * size).to_vec() }
        };
        let functions = copy((at!(0, Module, functions), size_of::<abi::Function>()));
        Tables {
            lists: LISTS.map(copy),
            functions,
            function_numbers: SecondaryMap::new(),
            file_numbers: FxHashMap::default(),
        }
    }

    pub fn len(&self, table: usize) -> usize {
        self.lists[table].bytes.len() / LISTS[table].1
    }

    fn push(&mut self, table: usize) -> (&mut Memory, u32) {
        let record = self.lists[table].reserve(LISTS[table].1);
        (&mut self.lists[table], record)
    }

    pub fn add_function(&mut self, program: &Program, id: FuncId, entry: u32, texts: &mut Memory) {
        let (func, record) =
            (&program.funcs[id], self.functions.reserve(size_of::<abi::Function>()));
        let name = backend::name_at_run_time(&func.name);
        self.functions.put_list(
            at!(record, abi::Function, name),
            texts.add(name.as_bytes()),
            name.len(),
        );
        self.functions.put_32(at!(record, abi::Function, entry), entry);
        let flags = if func.attributes.wrapper { abi::Function::WRAPPER } else { 0 };
        self.functions.put_32(at!(record, abi::Function, flags), flags);
        self.function_numbers[id] = record / size_of::<abi::Function>() as u32;
    }

    /// Returns its number. Its `caller` is such a number too.
    pub fn add_site(&mut self, program: &Program, site: Site, texts: &mut Memory) -> u32 {
        let (file, line) = site.file.map_or((0, site.line), |index| {
            let (path, line) = program.sources.files()[index as usize].claimed_line(site.line);
            let next = self.len(FILES) as u32;
            let number = *self.file_numbers.entry(path.as_ptr() as usize).or_insert(next);
            if number == next {
                let (files, record) = self.push(FILES);
                files.put_list(record, texts.add(path.as_bytes()), path.len());
            }
            (number, line)
        });
        let function = self.function_numbers[site.function];
        let (sites, record) = self.push(SITES);
        sites.put_32(at!(record, abi::Site, function), function);
        sites.put_32(at!(record, abi::Site, file), file);
        sites.put_32(at!(record, abi::Site, line), line);
        sites.put_32(at!(record, abi::Site, caller), site.caller.unwrap_or(abi::Site::NO_CALLER));
        self.len(SITES) as u32 - 1
    }

    pub fn add_line(&mut self, pc: u32, site: u32) {
        let (lines, record) = self.push(LINES);
        lines.put_32(at!(record, abi::Line, pc), pc);
        lines.put_32(at!(record, abi::Line, site), site);
    }

    /// Returns the number of the first.
    pub fn add_regions(&mut self, all: impl Iterator<Item = abi::Region>) -> u32 {
        let first = self.len(REGIONS) as u32;
        for region in all {
            let (regions, record) = self.push(REGIONS);
            regions.put_32(at!(record, abi::Region, depth), region.depth);
            regions.put_32(at!(record, abi::Region, size), region.size);
            regions.put_32(at!(record, abi::Region, is_padding), region.is_padding);
        }
        first
    }

    pub fn add_call_site(&mut self, pc: u32, first_region: u32, dead: u64) {
        let (sites, record) = self.push(CALL_SITES);
        sites.put_32(at!(record, abi::CallSite, pc), pc);
        sites.put_32(at!(record, abi::CallSite, first_region), first_region);
        sites.put_64(at!(record, abi::CallSite, dead), dead);
    }

    /// All but its lines.
    pub fn add_code(&mut self, placed: &Placed<'_>) {
        let (body, first) = (placed.body as u32, self.add_regions(placed.regions.iter().copied()));
        for site in placed.call_sites {
            self.add_call_site(body + site.pc, first + site.first_region, site.dead);
        }
        for trap in placed.traps {
            let (traps, record) = self.push(TRAPS);
            traps.put_32(at!(record, abi::Trap, pc), body + trap.pc);
            traps.put_32(at!(record, abi::Trap, check), trap.check as u32);
            for (index, operand) in (0..).zip(&trap.operands) {
                let place =
                    at!(record, abi::Trap, operands) + index * size_of::<abi::Operand>() as u32;
                traps.put_32(at!(place, abi::Operand, place), operand.place as u32);
                traps.put_32(at!(place, abi::Operand, value), operand.value as u32);
            }
        }
        for span in placed.critical {
            let (critical, record) = self.push(CRITICAL);
            critical.put_32(at!(record, abi::CodeSpan, start), body + span.start);
            critical.put_32(at!(record, abi::CodeSpan, end), body + span.end);
        }
    }
}
