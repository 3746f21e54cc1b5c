//! The linker: lays out the code and whatever data it refers to, and joins them to the runtime.
//!
//! Data is made on demand. Asking for a symbol's address reserves its bytes, and they are filled
//! in later, which may ask for more symbols. So nothing is emitted that the code cannot reach.

mod c;
mod data;
mod descriptors;
mod dwarf;
mod executable;
mod file;
mod missing;
mod outside;
mod relocatable;
mod section;
mod stack_checks;
mod tables;

use ir::foreign::Inputs;
use ir::{FuncId, Linkage, Program};
use rustc_hash::FxHashMap;

use crate::symbol::Symbol;
use crate::{Code, Compiled, Error};
pub use executable::{Executable, Region};
pub use file::Image;
pub use outside::{Addresses, Outside, Placed, link_outside, stack_check};
use section::{Fixup, Location, Reference, Section, Sections, Target};
pub use tables::name_at_run_time;

/// A static executable that runs the program's entry.
pub fn link(program: &Program, code: &Code) -> Result<Executable, Error> {
    link_any(program, code, None)
}

/// One for a program with C in it.
pub fn link_with_c(program: &Program, code: &Code, inputs: &Inputs) -> Result<Executable, Error> {
    link_any(program, code, Some(inputs))
}

fn link_any(program: &Program, code: &Code, c: Option<&Inputs>) -> Result<Executable, Error> {
    let entry = program.entry.ok_or(Error::NoEntry)?;
    if runtime::IMAGE.is_empty() {
        return Err(Error::NoRuntime);
    }
    let mut linker = Linker::new(program, code);
    if let Some(&missing) = linker.missing.first() {
        return Err(missing::explain(program, code, entry, missing));
    }
    let module = linker.module(entry);
    executable::write(&linker, module, c)
}

/// An ELF object with the functions and their data, but not the runtime.
pub fn object(program: &Program, code: &Code) -> Result<Vec<u8>, Error> {
    relocatable::write(&Linker::new(program, code))
}

struct Linker<'a> {
    program: &'a Program,
    code: &'a Code,
    /// In the order of their addresses: the compiled ones, and then the assembled ones.
    functions: Vec<&'a Compiled>,
    sections: Sections<'a>,
    placed: FxHashMap<Symbol, Location>,
    /// Where the check of each function's stack starts, and where its own code does.
    bodies: ir::SecondaryMap<FuncId, Option<[Location; 2]>>,
    checks_stack: bool,
    /// Symbols whose bytes are reserved but not written.
    pending: Vec<(Symbol, Location)>,
    /// The names that descriptors and tables point at.
    texts: FxHashMap<Box<[u8]>, Location>,
    shapes: FxHashMap<descriptors::ShapeKey, Location>,
    descriptors: Vec<Location>,
    /// Each itab, after the descriptor of its interface.
    itabs: Vec<[Symbol; 2]>,
    /// The functions and variables, with their sizes, for the symbol table.
    named: Vec<(&'a str, Location, u64)>,
    /// Functions that something refers to, but that have no code.
    missing: Vec<FuncId>,
}

impl<'a> Linker<'a> {
    fn new(program: &'a Program, code: &'a Code) -> Linker<'a> {
        Linker::beside(program, code, FxHashMap::default())
    }

    /// `placed` has what lies somewhere already.
    fn beside(program: &'a Program, code: &'a Code, placed: FxHashMap<Symbol, Location>) -> Self {
        let checks = stack_checks::plan(program, code);
        let mut functions: Vec<&Compiled> = code.functions.iter().collect();
        functions.sort_by_key(|function| program.funcs[function.id].assembled().is_some());
        let mut linker = Linker {
            program,
            code,
            functions,
            sections: Sections::default(),
            placed,
            bodies: ir::SecondaryMap::new(),
            checks_stack: checks.is_some(),
            pending: Vec::new(),
            texts: FxHashMap::default(),
            shapes: FxHashMap::default(),
            descriptors: Vec::new(),
            itabs: Vec::new(),
            named: Vec::new(),
            missing: Vec::new(),
        };
        for function in linker.functions.clone() {
            linker.place(function, checks.as_ref().and_then(|checks| checks[function.id]));
        }
        for function in &code.functions {
            let start = linker.start_of(function.id);
            for relocation in &function.assembly.relocations {
                let (at, target) =
                    (start.plus(relocation.offset.into()), linker.target(relocation.symbol));
                let addend = relocation.addend.into();
                let reference = Reference::Relative;
                linker.sections.fixups.push(Fixup { at, reference, target, addend });
            }
        }
        while let Some((symbol, at)) = linker.pending.pop() {
            linker.fill(symbol, at);
        }
        linker
    }

    /// Adds a function's code, after a check for so many bytes of stack if it needs one.
    fn place(&mut self, function: &'a crate::Compiled, needed: Option<u64>) {
        const BREAKPOINT: u8 = 0xcc;
        let assembly = &function.assembly;
        let check =
            needed.map(|needed| stack_checks::Check::new(needed, assembly.frame.argument_bytes));
        let (prefix, entry) = check.map_or((Vec::new(), 0), |check| (check.bytes, check.entry));
        // The check runs straight on into the code, which keeps its alignment.
        let end = self.sections.size(Section::Text) + prefix.len() as u64;
        let gap = end.next_multiple_of(assembly.alignment.into()) - end;
        self.sections.add(Section::Text, &vec![BREAKPOINT; gap as usize], 1);
        let first = self.sections.add(Section::Text, &prefix, 1);
        let body = self.sections.add(Section::Text, &assembly.bytes, 1);
        if needed.is_some() {
            let (at, target) =
                (first.plus(entry - 4), Target::Elsewhere(ir::Routine::MoreStack.name()));
            self.sections.fixups.push(Fixup {
                at,
                reference: Reference::Relative,
                target,
                addend: -4,
            });
        }
        self.bodies[function.id] = Some([first, body]);
        self.placed.insert(Symbol::Func(function.id), first.plus(entry));
        let size = prefix.len() as u64 - entry + u64::from(assembly.code_size);
        self.named.push((&self.program.funcs[function.id].name, first.plus(entry), size));
    }

    /// Where its own code starts.
    fn start_of(&self, id: FuncId) -> Location {
        self.bodies[id].expect("the function has code")[1]
    }

    fn target(&mut self, symbol: Symbol) -> Target<'a> {
        if let Some(&at) = self.placed.get(&symbol) {
            return Target::Here(at);
        }
        match symbol {
            Symbol::Runtime(name) => Target::Elsewhere(name),
            // As in Go, all that has no size has one address.
            Symbol::Global(id) if self.program.types.size(self.program.globals[id].ty) == 0 => {
                Target::Elsewhere(ir::RuntimeData::Zeros.name())
            }
            Symbol::Func(id) => Target::Elsewhere(match &self.program.funcs[id].linkage {
                Linkage::Runtime(name) => name,
                Linkage::Go | Linkage::Assembly(_) | Linkage::Missing(_) => {
                    self.missing.push(id);
                    &self.program.funcs[id].name
                }
            }),
            _ => {
                let at = self.reserve(symbol);
                self.placed.insert(symbol, at);
                self.pending.push((symbol, at));
                Target::Here(at)
            }
        }
    }

    /// Makes the word at `at` hold the address of `symbol`.
    fn point(&mut self, at: Location, symbol: Symbol) {
        let target = self.target(symbol);
        self.sections.point(at, target, 0);
    }

    /// Makes the `abi::Str` at `at` hold a text.
    fn put_text(&mut self, at: Location, text: &[u8]) {
        if !text.is_empty() {
            let bytes = self.texts.get(text).copied().unwrap_or_else(|| {
                let bytes = self.sections.add(Section::ReadOnly, text, 1);
                self.texts.insert(text.into(), bytes);
                bytes
            });
            self.sections.put_list(at, bytes, text.len());
        }
    }

    /// Makes the `abi::List<T>` at `at` hold a `T` for each item, which `fill` writes.
    fn put_records<T, I>(
        &mut self,
        at: Location,
        items: impl ExactSizeIterator<Item = I>,
        mut fill: impl FnMut(&mut Self, Location, I),
    ) {
        let (count, size) = (items.len(), size_of::<T>() as u64);
        if count > 0 {
            let first = self.sections.reserve(Section::ReadOnly, count as u64 * size, 8);
            self.sections.put_list(at, first, count);
            (0..).zip(items).for_each(|(index, item)| fill(self, first.plus(index * size), item));
        }
    }
}
