//! The size and contents of each kind of data symbol.

use ir::{Address, GlobalId};
use runtime::abi;

use super::Linker;
use super::section::{Location, Section, field};
use crate::symbol::Symbol;

impl Linker<'_> {
    pub(super) fn reserve(&mut self, symbol: Symbol) -> Location {
        let program = self.program;
        let (section, size) = match symbol {
            Symbol::Global(id) => return self.reserve_global(id),
            Symbol::Bytes(id) => {
                return self.sections.add(Section::ReadOnly, program.string(id), 1);
            }
            Symbol::BoxedWord(word) => {
                return self.sections.add(Section::ReadOnly, &word.to_le_bytes(), 8);
            }
            Symbol::Shape { ty, count } => return self.shape(ty, count),
            Symbol::BoxedString(_) => (Section::ReadOnly, size_of::<abi::Str>()),
            Symbol::Closure(_) => (Section::ReadOnly, size_of::<abi::Closure>()),
            Symbol::Descriptor(_) => (Section::PlainData, size_of::<abi::Type>()),
            Symbol::Itab { interface, .. } => (
                Section::ReadOnly,
                size_of::<abi::Itab>() + 8 * program.types.interface_methods(interface).len(),
            ),
            Symbol::Func(_) | Symbol::Runtime(_) => unreachable!("{symbol:?} is not data"),
        };
        self.sections.reserve(section, size as u64, 8)
    }

    pub(super) fn fill(&mut self, symbol: Symbol, at: Location) {
        let program = self.program;
        match symbol {
            Symbol::Global(id) => self.fill_global(id, at),
            Symbol::BoxedString(id) => {
                self.point(at, Symbol::Bytes(id));
                self.sections.put_word(field!(at, Str, len), program.string(id).len() as u64);
            }
            Symbol::Closure(func) => self.point(field!(at, Closure, code), Symbol::Func(func)),
            Symbol::Descriptor(ty) => self.fill_descriptor(ty, at),
            Symbol::Itab { concrete, interface } => {
                self.target(Symbol::Descriptor(interface));
                // Generic code may test for a type that cannot be there. The runtime must not find that table.
                if program.types.implements(concrete, interface) {
                    self.itabs.push([Symbol::Descriptor(interface), symbol]);
                }
                self.point(field!(at, Itab, ty), Symbol::Descriptor(concrete));
                self.point(field!(at, Itab, ty_as_in_go), Symbol::Descriptor(concrete));
                for (index, wanted) in (0..).zip(program.types.interface_methods(interface)) {
                    let code = program
                        .types
                        .implementation(concrete, wanted)
                        .and_then(|method| method.code);
                    self.point_at_method(field!(at, Itab, methods).plus(8 * index), code);
                }
            }
            _ => {}
        }
    }

    fn reserve_global(&mut self, id: GlobalId) -> Location {
        let global = &self.program.globals[id];
        let layout = self.program.types.layout(global.ty);
        let is_zero =
            global.data.addresses.is_empty() && global.data.bytes.iter().all(|&byte| byte == 0);
        let section = match (is_zero, layout.has_pointers && !global.constant) {
            (true, true) => Section::Zeroed,
            (true, false) => Section::PlainZeroed,
            (false, _) if global.constant => Section::ReadOnly,
            (false, true) => Section::Data,
            (false, false) => Section::PlainData,
        };
        // A large array starts a cache line, so that no vector of its elements straddles two.
        // A smaller one is aligned by its size, as under Go, and assembly counts on that.
        let by_size = 1 << layout.size.clamp(1, 32).ilog2();
        let alignment = if layout.size >= 256 { 64 } else { layout.align.max(by_size) };
        let at = self.sections.reserve(section, layout.size, alignment);
        self.named.push((&global.name, at, layout.size));
        at
    }

    fn fill_global(&mut self, id: GlobalId, at: Location) {
        if at.section.is_zeroed() {
            return;
        }
        let data = &self.program.globals[id].data;
        self.sections.put(at, &data.bytes);
        for &(word, address) in &data.addresses {
            let (symbol, offset) = match address {
                Address::Global { global, offset } => (Symbol::Global(global), offset),
                Address::Bytes(text) => (Symbol::Bytes(text), 0),
                Address::Code(func) => (Symbol::Func(func), 0),
                Address::Closure(func) => (Symbol::Closure(func), 0),
                Address::TypeWord { concrete, interface } => {
                    (Symbol::type_word(&self.program.types, concrete, interface), 0)
                }
            };
            let target = self.target(symbol);
            self.sections.point(at.plus(word), target, offset as i64);
        }
    }
}
