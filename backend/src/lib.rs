//! Lowered SSA to an x86-64 executable, through Cranelift. `docs/backend.md` has the design.
//!
//! [`compile`] takes each function through three steps, all functions in parallel:
//! 1. `clif` translates it to Cranelift's IR, in the order of blocks that `layout` chose.
//! 2. Cranelift selects instructions and allocates registers, with its optimizer off.
//! 3. `finish` recodes the stand-ins, shortens and places the code, and notes where each check
//!    keeps its operands.
//!
//! [`link`] then adds the data and the runtime.

mod clif;
mod compiler;
mod error;
mod finish;
mod layout;
mod link;
mod listing;
mod lives;
mod origin;
mod sites;
mod stand_in;
mod symbol;

use ir::{FuncId, Program};
use rayon::prelude::*;

pub use clif::check_of_trap;
pub use compiler::Compiled;
use compiler::{Compiler, Targets};
pub use error::{Error, place_of};
pub use link::{Addresses, Outside, Placed, link_outside, name_at_run_time, stack_check};
pub use link::{Executable, Region, link, link_with_c, object};
pub use listing::{Instruction, Listing};
pub use lives::{Home, Life};
pub use sites::{Site, Sites};
pub use symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// The x86-64 level that the code may use, 1 to 4.
    pub cpu_level: u8,
    /// Whether to keep the text of each function's CLIF, and of what Cranelift made of it.
    pub keep_clif: bool,
    /// Whether to run Cranelift's verifier.
    pub verify: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { cpu_level: 3, keep_clif: false, verify: false }
    }
}

impl Options {
    /// The defaults, at the level that `GOAMD64` names, if it is set.
    pub fn from_environment() -> Result<Options, Error> {
        let setting = std::env::var_os("GOAMD64").unwrap_or_default();
        let cpu_level = match &*setting.to_string_lossy() {
            "" => Options::default().cpu_level,
            "v1" => 1,
            "v2" => 2,
            "v3" => 3,
            "v4" => 4,
            other => return Err(Error::UnknownLevel(other.into())),
        };
        Ok(Options { cpu_level, ..Options::default() })
    }
}

/// The machine code of some functions, not yet linked.
pub struct Code {
    /// Sorted by id.
    functions: Vec<Compiled>,
    cpu_level: u8,
}

/// Compiles those of `ids` that have a body, which must be lowered, and takes in the assembled ones.
pub fn compile(program: &Program, ids: &[FuncId], options: &Options) -> Result<Code, Error> {
    let targets = Targets::new(options);
    let has_code = |func: &ir::Function| func.has_body() || func.assembled().is_some();
    let mut ids: Vec<FuncId> =
        ids.iter().copied().filter(|&id| has_code(&program.funcs[id])).collect();
    // The largest first, so that no thread is left with one at the end.
    ids.sort_by_key(|&id| std::cmp::Reverse(program.funcs[id].value_ids()));
    let compile_one = |compiler: &mut Compiler, &id| {
        let work = || compiler.compile(program, id, &targets, options);
        (id, ir::blame("generate code", &program.funcs[id].name, work))
    };
    let mut results: Vec<_> =
        ids.iter().par_bridge().map_init(Compiler::default, compile_one).collect();
    results.sort_by_key(|&(id, _)| id);
    let functions = results.into_iter().map(|(_, result)| result).collect::<Result<_, _>>()?;
    Ok(Code { functions, cpu_level: options.cpu_level })
}

/// Compiles one lowered function, on this thread.
pub fn compile_one(program: &Program, id: FuncId, options: &Options) -> Result<Compiled, Error> {
    let work = || Compiler::default().compile(program, id, &Targets::new(options), options);
    ir::blame("generate code", &program.funcs[id].name, work)
}

impl Code {
    /// The text of a function's CLIF, if [`Options::keep_clif`] was set.
    pub fn clif(&self, id: FuncId) -> Option<&str> {
        self.function(id)?.clif.as_deref()
    }

    /// Cranelift's instructions and what became of each, if [`Options::keep_clif`] was set.
    pub fn finishing(&self, id: FuncId) -> Option<&str> {
        self.function(id)?.assembly.account.as_deref()
    }

    /// Where the allocator keeps each value, if [`Options::keep_clif`] was set.
    pub fn lives(&self, id: FuncId) -> &[Life] {
        self.function(id).map_or(&[], |function| &function.lives)
    }

    /// The bytes that a function's machine code takes.
    pub fn size(&self, id: FuncId) -> Option<usize> {
        Some(self.function(id)?.assembly.bytes.len())
    }

    pub fn disassemble(&self, program: &Program, id: FuncId) -> Option<Listing> {
        Some(Listing::new(program, self.function(id)?))
    }

    /// Takes in functions that were compiled before, with the same options.
    pub fn extend(&mut self, functions: impl Iterator<Item = Compiled>) {
        self.functions.extend(functions);
        self.functions.sort_by_key(|function| function.id);
    }

    pub fn function(&self, id: FuncId) -> Option<&Compiled> {
        let index = self.functions.binary_search_by_key(&id, |function| function.id).ok()?;
        Some(&self.functions[index])
    }
}
