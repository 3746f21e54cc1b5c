//! The sections that the linker writes itself: the GOT and the PLT, and what the loader reads.

use object::elf;

use super::Linker;
use super::layout::Output;
use super::needs::{Entry, Numbered};
use super::object::Place;
use super::resolve::{GlobalId, Target};
use super::symbols::PLT_ENTRY;

/// The loader keeps itself in the second and third words of `.got.plt`.
const RESERVED_WORDS: u64 = 3;
/// Among the modules with thread-local variables, the executable is the first.
const OWN_MODULE: u64 = 1;
/// Lower numbers mean that a symbol has no version.
const FIRST_VERSION: usize = 2;

/// What the loader must write: where, which `R_X86_64_*`, of which symbol, and with what addend.
type Late = (u64, u32, Option<GlobalId>, u64);

/// `.dynstr`
struct Names {
    bytes: Vec<u8>,
    offsets: rustc_hash::FxHashMap<String, u64>,
}

impl Linker<'_> {
    pub(super) fn table_size(&self, output: Output) -> u64 {
        match output {
            Output::Copies => self.needs.copies_size(),
            _ => self.table(output, &|_| 0).map_or(0, |bytes| bytes.len() as u64),
        }
    }

    /// `None` for a section that comes from the objects. `number_of` gives a section's number.
    pub(super) fn table(
        &self,
        output: Output,
        number_of: &dyn Fn(Output) -> u16,
    ) -> Option<Vec<u8>> {
        Some(match output {
            Output::Hash
            | Output::Symbols
            | Output::Names
            | Output::Relocations
            | Output::Dynamic
                if self.is_static() =>
            {
                Vec::new()
            }
            Output::Hash => self.hash_table(),
            Output::Symbols => self.symbol_table(number_of),
            Output::Names => self.names().bytes,
            Output::Versions => self.symbol_versions(),
            Output::VersionsNeeded => self.versions_needed(),
            Output::Relocations => self.encode(&self.relocations()),
            Output::PltRelocations => self.encode(&self.plt_relocations()),
            Output::UnwindIndex => self.unwind_index(),
            Output::Plt => self.plt(),
            Output::Dynamic => {
                words(self.dynamic().into_iter().flat_map(|(tag, it)| [tag.into(), it]))
            }
            Output::Got => words(self.got().0),
            Output::GotPlt => words(self.got_of_plt()),
            _ => return None,
        })
    }

    /// The words of the GOT, and those of them that the loader must write.
    fn got(&self) -> (Vec<u64>, Vec<Late>) {
        let (mut words, mut late) = (Vec::new(), Vec::new());
        // With no loader, the runtime stands in for `__tls_get_addr`, and counts from the thread pointer.
        let size = self.layout.extent(Output::ThreadLocal).size;
        let block = if self.is_static() { size.wrapping_neg() } else { 0 };
        for &entry in &self.needs.got.items {
            let at = self.got_address(entry);
            let (Entry::Address(target)
            | Entry::ThreadOffset(target)
            | Entry::Descriptor(target)
            | Entry::InModule(Some(target))) = entry
            else {
                words.extend([OWN_MODULE, block]);
                continue;
            };
            let id = self.imported(target);
            let mut leave = |kinds: &[u32]| {
                late.extend((at..).step_by(8).zip(kinds).map(|(at, &kind)| (at, kind, id, 0)));
                vec![0; kinds.len()]
            };
            words.extend(match (entry, id) {
                (Entry::Address(_), None) => vec![self.address(target)],
                (Entry::Address(_), Some(_)) => leave(&[elf::R_X86_64_GLOB_DAT]),
                (Entry::ThreadOffset(_), None) => vec![self.offset_from_thread(target)],
                (Entry::ThreadOffset(_), Some(_)) => leave(&[elf::R_X86_64_TPOFF64]),
                (Entry::InModule(_), None) => {
                    vec![OWN_MODULE, block.wrapping_add(self.offset_in_block(target))]
                }
                (Entry::InModule(_), Some(_)) => {
                    leave(&[elf::R_X86_64_DTPMOD64, elf::R_X86_64_DTPOFF64])
                }
                (Entry::Descriptor(_), _) => {
                    let offset = if id.is_some() { 0 } else { self.offset_in_block(target) };
                    late.push((at, elf::R_X86_64_TLSDESC, id, offset));
                    vec![0, 0]
                }
            });
        }
        (words, late)
    }

    fn relocations(&self) -> Vec<Late> {
        let mut late = self.got().1;
        for &(object, index, relocation) in &self.needs.words {
            let at = self.symbols.objects[object].sections[index].address + relocation.offset;
            let id = self.imported(self.symbols.targets[object][relocation.symbol]);
            late.push((at, elf::R_X86_64_64, id, relocation.addend as u64));
        }
        for &(at, id) in
            self.imports.iter().filter(|it| self.imported(Target::Global(it.1)).is_some())
        {
            late.push((at, elf::R_X86_64_64, Some(id), 0));
        }
        let start = self.layout.start(Output::Copies);
        late.extend(
            self.needs
                .copies
                .iter()
                .map(|it| (start + it.offset, elf::R_X86_64_COPY, Some(it.id), 0)),
        );
        late
    }

    /// The word of `.got.plt` through which a stub jumps.
    fn slot(&self, stub: usize) -> u64 {
        self.layout.start(Output::GotPlt) + 8 * (RESERVED_WORDS + stub as u64)
    }

    fn plt_relocations(&self) -> Vec<Late> {
        let late = |(stub, &target): (usize, &Target)| match self.imported(target) {
            Some(id) => (self.slot(stub), elf::R_X86_64_JUMP_SLOT, Some(id), 0),
            None => (self.slot(stub), elf::R_X86_64_IRELATIVE, None, self.own_address(target)),
        };
        self.needs.plt.items.iter().enumerate().map(late).collect()
    }

    /// A stub's word at first leads back into the stub, which pushes its number and goes on to the
    /// loader. That finds the function and writes its address there, so later calls take one jump.
    fn plt(&self) -> Vec<u8> {
        const JUMP_THROUGH: &[u8] = &[0xff, 0x25];
        let (start, table) = (self.layout.start(Output::Plt), self.layout.start(Output::GotPlt));
        let mut code = Vec::new();
        let relative = |code: &mut Vec<u8>, opcode: &[u8], target: u64| {
            let end = start + (code.len() + opcode.len() + 4) as u64;
            code.extend(opcode.iter().chain(&(target.wrapping_sub(end) as u32).to_le_bytes()));
        };
        // push [table + 8]; jmp [table + 16]
        relative(&mut code, &[0xff, 0x35], table + 8);
        relative(&mut code, JUMP_THROUGH, table + 16);
        ir::assembly::pad_with_nops(&mut code, PLT_ENTRY as usize);
        for stub in 0..self.needs.plt.items.len() {
            // jmp [slot]; push stub; jmp start
            relative(&mut code, JUMP_THROUGH, self.slot(stub));
            code.extend([0x68].into_iter().chain((stub as u32).to_le_bytes()));
            relative(&mut code, &[0xe9], start);
        }
        code
    }

    fn got_of_plt(&self) -> Vec<u64> {
        let after_jumps = self.needs.plt.items.iter().map(|&target| self.address(target) + 6);
        [self.layout.start(Output::Dynamic), 0, 0].into_iter().chain(after_jumps).collect()
    }

    fn encode(&self, late: &[Late]) -> Vec<u8> {
        words(late.iter().flat_map(|&(at, kind, id, addend)| {
            let symbol = id.and_then(|id| self.needs.dynamic.index_of(id)).map_or(0, |it| it + 1);
            [at, (symbol as u64) << 32 | u64::from(kind), addend]
        }))
    }

    /// Without any version.
    fn dynamic_name(&self, id: GlobalId) -> &str {
        self.in_library(id).map_or(&self.symbols.globals[id].name, |(_, symbol)| &symbol.name)
    }

    fn names(&self) -> Names {
        let mut names = Names { bytes: vec![0], offsets: Default::default() };
        let libraries = self.symbols.libraries.iter().filter(|it| it.is_needed).map(|it| &*it.name);
        let symbols = self.needs.dynamic.items.iter().map(|&id| self.dynamic_name(id));
        let (versions, run_path) = (self.versions().items, self.inputs.run_path.join(":"));
        for name in
            libraries.chain(symbols).chain(versions.iter().map(|it| it.1)).chain([&*run_path])
        {
            names.offsets.entry(name.into()).or_insert_with(|| {
                names.bytes.extend(name.bytes().chain([0]));
                (names.bytes.len() - name.len() - 1) as u64
            });
        }
        names
    }

    fn symbol_table(&self, number_of: &dyn Fn(Output) -> u16) -> Vec<u8> {
        let (names, mut table) = (self.names(), vec![0; 3]);
        for &id in &self.needs.dynamic.items {
            let target = Target::Global(id);
            let is_weak = self.imported(target).is_some() && !self.symbols.globals[id].is_required;
            let mut binding = if is_weak { elf::STB_WEAK } else { elf::STB_GLOBAL };
            let (kind, section, value, size) = match (self.in_object(target), self.in_library(id)) {
                (Some(_), _) if self.needs.plt.index_of(target).is_some() => {
                    (elf::STT_FUNC, number_of(Output::Plt), self.address(target), 0)
                }
                (Some((object, symbol)), _) => {
                    let section = match symbol.place {
                        Place::Section(index) => object.sections[index].output.map_or(0, number_of),
                        Place::Absolute | Place::Undefined => elf::SHN_ABS,
                    };
                    let is_thread_local = symbol.kind == elf::STT_TLS;
                    let value = if is_thread_local {
                        self.offset_in_block(target)
                    } else {
                        self.address(target)
                    };
                    (symbol.kind, section, value, symbol.size)
                }
                (_, Some((_, symbol))) if let Some(copy) = self.copy_of(id) => {
                    binding = elf::STB_GLOBAL;
                    (elf::STT_OBJECT, number_of(Output::Copies), copy, symbol.size)
                }
                (_, found) => {
                    let kind = found.map_or(elf::STT_NOTYPE, |(_, symbol)| symbol.kind);
                    let value = if self.needs.known_by_stub.contains(&id) {
                        self.address(target)
                    } else {
                        0
                    };
                    (
                        if kind == elf::STT_GNU_IFUNC { elf::STT_FUNC } else { kind },
                        elf::SHN_UNDEF,
                        value,
                        0,
                    )
                }
            };
            let (name, info) =
                (names.offsets[self.dynamic_name(id)], u64::from(binding << 4 | kind));
            table.extend([name | info << 32 | u64::from(section) << 48, value, size]);
        }
        words(table)
    }

    /// Counts of buckets and of symbols, each bucket's first symbol, and each symbol's next.
    fn hash_table(&self) -> Vec<u8> {
        let count = self.needs.dynamic.items.len() + 1;
        let (mut first, mut next) = (vec![0; count | 1], vec![0; count]);
        for (symbol, &id) in (1..).zip(&self.needs.dynamic.items) {
            let bucket = elf::hash(self.dynamic_name(id).as_bytes()) as usize % first.len();
            next[symbol] = std::mem::replace(&mut first[bucket], symbol);
        }
        let all = [first.len(), count].into_iter().chain(first).chain(next);
        all.flat_map(|number| (number as u32).to_le_bytes()).collect()
    }

    /// The library that a symbol comes from, and its version there.
    fn version_of(&self, id: GlobalId) -> Option<(usize, &str)> {
        self.in_library(id)
            .and_then(|(library, symbol)| Some((library, symbol.version.as_deref()?)))
    }

    /// Those of one library are together.
    fn versions(&self) -> Numbered<(usize, &str)> {
        let mut all =
            Vec::from_iter(self.needs.dynamic.items.iter().filter_map(|&id| self.version_of(id)));
        all.sort_unstable();
        let mut versions = Numbered::default();
        all.into_iter().for_each(|version| _ = versions.add(version));
        versions
    }

    pub(super) fn libraries_with_versions(&self) -> usize {
        self.versions().items.chunk_by(|a, b| a.0 == b.0).count()
    }

    fn symbol_versions(&self) -> Vec<u8> {
        let versions = self.versions();
        let number = |&id: &GlobalId| {
            let index = self.version_of(id).and_then(|version| versions.index_of(version));
            index.map_or(elf::VER_NDX_GLOBAL, |index| (FIRST_VERSION + index) as u16)
        };
        let numbers =
            [elf::VER_NDX_LOCAL].into_iter().chain(self.needs.dynamic.items.iter().map(number));
        numbers.filter(|_| !versions.items.is_empty()).flat_map(u16::to_le_bytes).collect()
    }

    /// A chain of records for the libraries, each followed by a chain for its versions.
    fn versions_needed(&self) -> Vec<u8> {
        const RECORD: u64 = 16;
        let (names, versions) = (self.names(), self.versions().items);
        let (mut fields, mut done) = (Vec::new(), 0);
        for group in versions.chunk_by(|a, b| a.0 == b.0) {
            let (count, end) = (group.len() as u64, done + group.len());
            let next = if end < versions.len() { RECORD * (count + 1) } else { 0 };
            fields.extend([
                1 | count << 16,
                names.offsets[&self.symbols.libraries[group[0].0].name],
                RECORD,
                next,
            ]);
            for &(_, version) in group {
                let (hash, number) =
                    (elf::hash(version.as_bytes()).into(), (FIRST_VERSION + done) as u64);
                done += 1;
                fields.extend([
                    hash,
                    number << 16,
                    names.offsets[version],
                    if done < end { RECORD } else { 0 },
                ]);
            }
        }
        fields.into_iter().flat_map(|field| (field as u32).to_le_bytes()).collect()
    }

    /// The loader's table of contents.
    fn dynamic(&self) -> Vec<(u32, u64)> {
        let (names, layout) = (self.names(), &self.layout);
        let libraries = self.symbols.libraries.iter().filter(|it| it.is_needed);
        let mut entries =
            Vec::from_iter(libraries.map(|it| (elf::DT_NEEDED, names.offsets[&it.name])));
        let mut add =
            |is_there: bool, more: &[(u32, u64)]| entries.extend(more.iter().filter(|_| is_there));
        let (start, size) = (|it| layout.start(it), |it| layout.extent(it).size);
        let has = |output| layout.members.contains_key(&output);
        let run_path = self.inputs.run_path.join(":");
        add(!run_path.is_empty(), &[(elf::DT_RUNPATH, names.offsets[&run_path])]);
        add(has(Output::Init), &[(elf::DT_INIT, start(Output::Init))]);
        add(has(Output::Fini), &[(elf::DT_FINI, start(Output::Fini))]);
        for (output, is_there, tags) in [
            (
                Output::PreinitArray,
                has(Output::PreinitArray),
                [elf::DT_PREINIT_ARRAY, elf::DT_PREINIT_ARRAYSZ],
            ),
            (Output::InitArray, has(Output::InitArray), [elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ]),
            (Output::FiniArray, has(Output::FiniArray), [elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ]),
            (Output::Names, true, [elf::DT_STRTAB, elf::DT_STRSZ]),
            (Output::Relocations, !self.relocations().is_empty(), [elf::DT_RELA, elf::DT_RELASZ]),
            (
                Output::PltRelocations,
                !self.needs.plt.items.is_empty(),
                [elf::DT_JMPREL, elf::DT_PLTRELSZ],
            ),
        ] {
            add(is_there, &[(tags[0], start(output)), (tags[1], size(output))]);
        }
        add(!self.relocations().is_empty(), &[(elf::DT_RELAENT, Output::Relocations.row().3)]);
        add(!self.needs.plt.items.is_empty(), &[(elf::DT_PLTREL, elf::DT_RELA.into())]);
        add(true, &[(elf::DT_PLTGOT, start(Output::GotPlt)), (elf::DT_HASH, start(Output::Hash))]);
        add(
            true,
            &[(elf::DT_SYMTAB, start(Output::Symbols)), (elf::DT_SYMENT, Output::Symbols.row().3)],
        );
        let versioned = self.libraries_with_versions() as u64;
        add(versioned > 0, &[(elf::DT_VERSYM, start(Output::Versions))]);
        add(
            versioned > 0,
            &[(elf::DT_VERNEED, start(Output::VersionsNeeded)), (elf::DT_VERNEEDNUM, versioned)],
        );
        add(self.inputs.binds_now, &[(elf::DT_FLAGS, elf::DF_BIND_NOW.into())]);
        // A debugger finds the loaded libraries through what the loader writes in the first of these.
        add(true, &[(elf::DT_DEBUG, 0), (elf::DT_NULL, 0)]);
        entries
    }
}

fn words(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}
