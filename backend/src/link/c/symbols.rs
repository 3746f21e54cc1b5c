//! What a resolved symbol is, and where.

use object::elf;

use super::Linker;
use super::layout::Output;
use super::library::SharedSymbol;
use super::needs::Entry;
use super::object::{Object, Place, Symbol};
use super::resolve::{Definition, GlobalId, Target};

pub const PLT_ENTRY: u64 = 16;

impl Linker<'_> {
    /// The object that defines it, and its symbol there.
    pub(super) fn in_object(&self, target: Target) -> Option<(&Object, &Symbol)> {
        let (object, symbol) = match target {
            Target::Local { object, symbol } => (object, symbol),
            Target::Global(id) => match self.symbols.globals[id].definition {
                Definition::Object { object, symbol } => (object, symbol),
                _ => return None,
            },
        };
        let object = &self.symbols.objects[object];
        Some((object, &object.symbols[symbol]))
    }

    /// The number of the shared library that defines it, and its symbol there.
    pub(super) fn in_library(&self, id: GlobalId) -> Option<(usize, &SharedSymbol)> {
        let Definition::Library { library, symbol } = self.symbols.globals[id].definition else {
            return None;
        };
        Some((library, &self.symbols.libraries[library].symbols[symbol]))
    }

    pub(super) fn is_undefined(&self, id: GlobalId) -> bool {
        let global = &self.symbols.globals[id];
        global.definition == Definition::None
            && global.is_required
            && self.marker(&global.name).is_none()
    }

    /// Its id, if only the loader can find it.
    pub(super) fn imported(&self, target: Target) -> Option<GlobalId> {
        let Target::Global(id) = target else { return None };
        (self.in_library(id).is_some() || self.is_undefined(id)).then_some(id)
    }

    /// Whether it is a function that returns the one to call, as C's `ifunc` makes.
    pub(super) fn is_chosen_at_start(&self, target: Target) -> bool {
        self.in_object(target).is_some_and(|(_, symbol)| symbol.kind == elf::STT_GNU_IFUNC)
    }

    /// Whether it lies in a section that is left out.
    pub(super) fn is_discarded(&self, target: Target) -> bool {
        self.in_object(target).is_some_and(|(object, symbol)| {
            matches!(symbol.place, Place::Section(index) if object.sections[index].output.is_none())
        })
    }

    /// The address that code uses: that of its entry in the PLT, if it has one.
    pub(super) fn address(&self, target: Target) -> u64 {
        match self.needs.plt.index_of(target) {
            Some(index) => self.layout.start(Output::Plt) + PLT_ENTRY * (index as u64 + 1),
            None => self.own_address(target),
        }
    }

    /// Where it lies in the executable, or zero.
    pub(super) fn own_address(&self, target: Target) -> u64 {
        match (self.in_object(target), target) {
            (Some((object, symbol)), _) => match symbol.place {
                Place::Section(index) => object.sections[index].address.wrapping_add(symbol.value),
                Place::Absolute | Place::Undefined => symbol.value,
            },
            (None, Target::Global(id)) => match self.symbols.globals[id].definition {
                Definition::Go(address) => address,
                Definition::Library { .. } => self.copy_of(id).unwrap_or(0),
                _ => self.marker(&self.symbols.globals[id].name).unwrap_or(0),
            },
            (None, Target::Local { .. }) => unreachable!("a local symbol is its object's"),
        }
    }

    /// Where the executable has a library's variable, if it has.
    pub(super) fn copy_of(&self, id: GlobalId) -> Option<u64> {
        let (library, symbol) = self.in_library(id).filter(|it| it.1.kind == elf::STT_OBJECT)?;
        let copy = self.needs.copies.iter().find(|it| it.original == (library, symbol.address))?;
        Some(self.layout.start(Output::Copies) + copy.offset)
    }

    pub(super) fn got_address(&self, entry: Entry) -> u64 {
        let index = self.needs.got.index_of(entry).expect("the scan has made the entry");
        self.layout.start(Output::Got) + self.needs.got_offsets[index]
    }

    /// The offset of a thread-local variable in the executable's block of them.
    pub(super) fn offset_in_block(&self, target: Target) -> u64 {
        self.own_address(target).wrapping_sub(self.layout.start(Output::ThreadLocal))
    }

    /// The same from the thread pointer, at which that block ends.
    pub(super) fn offset_from_thread(&self, target: Target) -> u64 {
        self.own_address(target).wrapping_sub(self.layout.end(Output::ThreadLocal))
    }

    /// The symbols that a linker defines itself.
    fn marker(&self, name: &str) -> Option<u64> {
        let layout = &self.layout;
        let named = |wanted: &'_ str| {
            let sections = self.symbols.objects.iter().flat_map(|object| &object.sections);
            let linked = sections.filter(|it| it.name == wanted && it.output.is_some());
            Vec::from_iter(linked.map(|it| (it.address, it.address + it.size)))
        };
        Some(match name {
            "_GLOBAL_OFFSET_TABLE_" => layout.start(Output::GotPlt),
            "_DYNAMIC" if !self.is_static() => layout.start(Output::Dynamic),
            // With no loader, libc applies these relocations itself.
            "__rela_iplt_start" if self.is_static() => layout.start(Output::PltRelocations),
            "__rela_iplt_end" if self.is_static() => layout.end(Output::PltRelocations),
            "__preinit_array_start" => layout.start(Output::PreinitArray),
            "__preinit_array_end" => layout.end(Output::PreinitArray),
            "__fini_array_start" => layout.start(Output::FiniArray),
            "__fini_array_end" => layout.end(Output::FiniArray),
            "_TLS_MODULE_BASE_" => layout.start(Output::ThreadLocal),
            "__ehdr_start" | "__executable_start" => super::output::HEADERS,
            "__init_array_start" => layout.start(Output::InitArray),
            "__init_array_end" => layout.end(Output::InitArray),
            "_etext" | "etext" => layout.end(Output::Fini),
            "_edata" | "edata" | "__bss_start" => layout.end(Output::Data),
            "_end" | "end" => layout.end(Output::Copies),
            _ if let Some(name) = name.strip_prefix("__start_") => named(name).first()?.0,
            _ => named(name.strip_prefix("__stop_")?).last()?.1,
        })
    }
}
