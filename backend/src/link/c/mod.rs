//! Linking C: a second, ordinary linker, whose output follows the Go program's in one
//! executable. Compare Levine, "Linkers and Loaders", and the x86-64 psABI.
//!
//! 1. `resolve` reads objects, archives and shared libraries, and finds each symbol's definition.
//! 2. `needs` goes through the relocations, for the entries that the GOT and the PLT must have.
//! 3. `layout` gives every section its address.
//! 4. `relocate` fills in the holes, `tables` writes what the loader reads, and `output` the file.
//!
//! The executable is not position-independent, so only references to shared libraries are left for
//! the loader. No instruction is rewritten: what was compiled to go through the GOT does.

mod archive;
mod layout;
mod library;
mod needs;
mod object;
mod output;
mod relocate;
mod resolve;
mod symbols;
mod tables;
mod unwind;

use ir::foreign::Inputs;

use layout::Layout;
use needs::Needs;
pub use output::start_file;
use resolve::{GlobalId, Symbols};

/// An error is text for the user.
type Result<T> = std::result::Result<T, String>;

/// What C must know of the Go program, which has its addresses already.
pub struct GoSide<'a> {
    /// The symbols that Go and the runtime define for C.
    pub exports: Vec<(&'a str, u64)>,
    pub imports: Vec<Import<'a>>,
    /// The symbols of C's that shared libraries may look up, though none names them.
    pub public: &'a [String],
    /// The first address after it.
    pub end: u64,
}

/// A word of Go's data that is to hold the address of a symbol.
pub struct Import<'a> {
    pub symbol: &'a str,
    pub address: u64,
    pub package: &'a str,
}

pub struct Linker<'a> {
    inputs: &'a Inputs,
    symbols: Symbols,
    /// The address of each [`Import`], and its symbol.
    imports: Vec<(u64, GlobalId)>,
    needs: Needs,
    layout: Layout,
}

impl<'a> Linker<'a> {
    /// `debug_size` tells how much the Go program has put in a section of debugging information.
    pub fn new(
        inputs: &'a Inputs,
        go: &GoSide<'_>,
        debug_size: &dyn Fn(&str) -> u64,
    ) -> Result<Linker<'a>> {
        let symbols = resolve::resolve(inputs, go)?;
        let imports = go.imports.iter().map(|it| (it.address, symbols.ids[it.symbol])).collect();
        let (needs, layout) = Default::default();
        let mut linker = Linker { inputs, symbols, imports, needs, layout };
        linker.needs = needs::scan(&linker, go)?;
        linker.lay_out(go.end, debug_size)?;
        Ok(linker)
    }

    fn is_static(&self) -> bool {
        self.inputs.interpreter.is_none()
    }
}
