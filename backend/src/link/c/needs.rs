//! Decides how each reference reaches its symbol.
//!
//! Code is read-only, so the loader cannot write a library's addresses into it. It writes them into
//! the *global offset table* instead. Code loads an address from there, or calls a stub in the
//! *procedure linkage table* that jumps through there.

use std::hash::Hash;

use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Output, Segment};
use super::object::Relocation;
use super::resolve::{GlobalId, Target};
use super::{GoSide, Linker, Result};

const MOST_ERRORS: usize = 10;

#[derive(Default)]
pub struct Needs {
    pub got: Numbered<Entry>,
    /// Where each entry starts, and then where the last ends.
    pub got_offsets: Vec<u64>,
    pub plt: Numbered<Target>,
    /// The functions of libraries whose address the code holds as a constant. That of the stub is
    /// then the function's address everywhere, so that pointers to it compare equal.
    pub known_by_stub: FxHashSet<GlobalId>,
    pub copies: Vec<CopiedVariable>,
    /// The words of data in which the loader puts a library's address: object, section, relocation.
    pub words: Vec<(usize, usize, Relocation)>,
    /// What the loader knows by name.
    pub dynamic: Numbered<GlobalId>,
}

/// An entry of the global offset table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entry {
    Address(Target),
    /// A thread-local variable's offset from the thread pointer.
    ThreadOffset(Target),
    /// Two words for `__tls_get_addr`: a module and an offset in its block, or else its start.
    InModule(Option<Target>),
    /// Two words: a function that finds a thread-local variable, and its argument.
    Descriptor(Target),
}

/// Code that holds the address of a library's variable as a constant gets that variable in the
/// executable. The loader copies its first value there, and points the library at it.
pub struct CopiedVariable {
    pub id: GlobalId,
    /// The library, and the address in it. Several names may share one.
    pub original: (usize, u64),
    pub offset: u64,
    pub size: u64,
}

/// Items in the order of their arrival, each once.
pub struct Numbered<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Numbered { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    pub fn add(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }

    pub fn index_of(&self, item: T) -> Option<usize> {
        self.numbers.get(&item).copied()
    }
}

impl Entry {
    /// The entry that a relocation of this kind refers to, if it does.
    pub fn of(kind: u32, target: Target) -> Option<Entry> {
        Some(match kind {
            elf::R_X86_64_GOTPCREL
            | elf::R_X86_64_GOTPCRELX
            | elf::R_X86_64_REX_GOTPCRELX
            | elf::R_X86_64_GOTPCREL64
            | elf::R_X86_64_GOT64 => Entry::Address(target),
            elf::R_X86_64_GOTTPOFF => Entry::ThreadOffset(target),
            elf::R_X86_64_TLSGD => Entry::InModule(Some(target)),
            elf::R_X86_64_TLSLD => Entry::InModule(None),
            elf::R_X86_64_GOTPC32_TLSDESC => Entry::Descriptor(target),
            _ => return None,
        })
    }

    fn size(self) -> u64 {
        if matches!(self, Entry::InModule(_) | Entry::Descriptor(_)) { 16 } else { 8 }
    }
}

pub fn scan(linker: &Linker<'_>, go: &GoSide<'_>) -> Result<Needs> {
    let (mut needs, mut chosen_at_start) = (Needs::default(), Vec::new());
    let mut undefined: Vec<(GlobalId, String)> = Vec::new();
    let mut note = |needs: &mut Needs, target: Target, user: &dyn Fn() -> String| {
        chosen_at_start.extend(Some(target).filter(|&it| linker.is_chosen_at_start(it)));
        let Some(id) = linker.imported(target) else { return };
        if needs.dynamic.index_of(id).is_none() && linker.is_undefined(id) {
            undefined.push((id, user()));
        }
        needs.dynamic.add(id);
    };
    for (import, &(_, id)) in go.imports.iter().zip(&linker.imports) {
        note(&mut needs, Target::Global(id), &|| format!("the Go of package {}", import.package));
    }
    for (number, object) in linker.symbols.objects.iter().enumerate() {
        for (index, section) in object.sections.iter().enumerate() {
            let Some(segment) = section.output.and_then(Output::segment) else { continue };
            for &relocation in &section.relocations {
                let target = linker.symbols.targets[number][relocation.symbol];
                note(&mut needs, target, &|| match object.symbol_at(index, relocation.offset) {
                    Some(name) if !name.starts_with("_cgo_") => {
                        format!("{name} in {}", object.name)
                    }
                    _ => object.name.clone(),
                });
                match (Entry::of(relocation.kind, target), linker.imported(target)) {
                    (Some(entry), _) => _ = needs.got.add(entry),
                    (None, None) => {}
                    (None, Some(_))
                        if relocation.kind == elf::R_X86_64_64 && segment >= Segment::Sealed =>
                    {
                        needs.words.push((number, index, relocation))
                    }
                    (None, Some(id)) => needs.give_address(linker, id, relocation.kind),
                }
            }
        }
    }
    if !undefined.is_empty() && !linker.inputs.allows_undefined {
        let line = |(id, user): &(GlobalId, String)| {
            format!("undefined C symbol {}, which {user} wants\n", linker.symbols.globals[*id].name)
        };
        let lines = String::from_iter(undefined.iter().take(MOST_ERRORS).map(line));
        return Err(lines + "If a library has it, name that in a line such as `#cgo LDFLAGS: -lm`.");
    }
    // These come last, as the functions that choose may call through the other entries.
    chosen_at_start.into_iter().for_each(|target| _ = needs.plt.add(target));
    needs.got_offsets.push(0);
    for (index, entry) in needs.got.items.iter().enumerate() {
        needs.got_offsets.push(needs.got_offsets[index] + entry.size());
    }
    needs.add_exports(linker, go);
    Ok(needs)
}

impl Needs {
    /// Gives a library's symbol an address in the executable, if this kind of reference needs one.
    fn give_address(&mut self, linker: &Linker<'_>, id: GlobalId, kind: u32) {
        match (kind, linker.in_library(id)) {
            (elf::R_X86_64_PLT32 | elf::R_X86_64_PLTOFF64, _) => {
                _ = self.plt.add(Target::Global(id))
            }
            (_, Some((_, symbol))) if symbol.kind == elf::STT_TLS => {}
            (_, Some((library, symbol))) if symbol.kind == elf::STT_OBJECT => {
                let original = (library, symbol.address);
                if !self.copies.iter().any(|copy| copy.original == original) {
                    let offset = self.copies_size().next_multiple_of(64);
                    self.copies.push(CopiedVariable {
                        id,
                        original,
                        offset,
                        size: symbol.size.min(1 << 31),
                    });
                }
            }
            _ => {
                self.plt.add(Target::Global(id));
                self.known_by_stub.insert(id);
            }
        }
    }

    pub fn copies_size(&self) -> u64 {
        self.copies.last().map_or(0, |last| last.offset + last.size.max(1))
    }

    fn add_exports(&mut self, linker: &Linker<'_>, go: &GoSide<'_>) {
        for (id, global) in linker.symbols.globals.iter().enumerate() {
            let is_exported = match (linker.in_object(Target::Global(id)), linker.in_library(id)) {
                (Some((_, symbol)), _) => {
                    let is_wanted = global.is_shared || linker.inputs.exports_all;
                    !symbol.is_hidden && (is_wanted || go.public.contains(&global.name))
                }
                // The library may use another name for a variable that has moved.
                (_, Some((library, symbol))) => {
                    symbol.kind == elf::STT_OBJECT
                        && self.copies.iter().any(|it| it.original == (library, symbol.address))
                }
                _ => false,
            };
            if is_exported {
                self.dynamic.add(id);
            }
        }
    }
}
