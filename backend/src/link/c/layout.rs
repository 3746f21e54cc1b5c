//! Gathers the objects' sections into the executable's, and gives each its address.

use std::collections::BTreeMap;

use object::elf;
use runtime::abi;

use super::object::Section;
use super::{Linker, Result};
use crate::link::file::PAGE;

const DEBUG_SECTIONS: &str = ".debug_abbrev .debug_addr .debug_aranges .debug_frame .debug_info \
    .debug_line .debug_line_str .debug_loc .debug_loclists .debug_macro .debug_ranges \
    .debug_rnglists .debug_str .debug_str_offsets .debug_types";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    Constants,
    Code,
    /// The loader writes it, and then makes it read-only.
    Sealed,
    Data,
}

macro_rules! outputs {
    ($($output:ident: $name:literal, $segment:ident, $elf_type:ident, $entry_size:literal;)*) => {
        /// A section of the executable, in the order of their addresses.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Output {
            $($output,)*
            Debug(&'static str),
        }

        impl Output {
            pub const LOADED: &[Output] = &[$(Output::$output),*];

            /// Its name, its segment, its `SHT_*`, and the size of its records.
            pub fn row(self) -> (&'static str, Option<Segment>, u32, u64) {
                match self {
                    $(Output::$output => ($name, Some(Segment::$segment), elf::$elf_type, $entry_size),)*
                    Output::Debug(name) => (name, None, elf::SHT_PROGBITS, 0),
                }
            }
        }
    };
}

outputs! {
    Hash: ".hash", Constants, SHT_HASH, 4;
    Symbols: ".dynsym", Constants, SHT_DYNSYM, 24;
    Names: ".dynstr", Constants, SHT_STRTAB, 0;
    Versions: ".gnu.version", Constants, SHT_GNU_VERSYM, 2;
    VersionsNeeded: ".gnu.version_r", Constants, SHT_GNU_VERNEED, 0;
    Relocations: ".rela.dyn", Constants, SHT_RELA, 24;
    PltRelocations: ".rela.plt", Constants, SHT_RELA, 24;
    Constants: ".c.rodata", Constants, SHT_PROGBITS, 0;
    UnwindIndex: ".eh_frame_hdr", Constants, SHT_PROGBITS, 0;
    Unwind: ".eh_frame", Constants, SHT_PROGBITS, 0;
    Init: ".init", Code, SHT_PROGBITS, 0;
    Plt: ".plt", Code, SHT_PROGBITS, 16;
    Text: ".c.text", Code, SHT_PROGBITS, 0;
    Fini: ".fini", Code, SHT_PROGBITS, 0;
    ThreadLocal: ".tdata", Sealed, SHT_PROGBITS, 0;
    PreinitArray: ".preinit_array", Sealed, SHT_PREINIT_ARRAY, 8;
    InitArray: ".init_array", Sealed, SHT_INIT_ARRAY, 8;
    FiniArray: ".fini_array", Sealed, SHT_FINI_ARRAY, 8;
    SealedData: ".data.rel.ro", Sealed, SHT_PROGBITS, 0;
    Dynamic: ".dynamic", Sealed, SHT_DYNAMIC, 16;
    Got: ".got", Sealed, SHT_PROGBITS, 8;
    GotPlt: ".got.plt", Data, SHT_PROGBITS, 8;
    Data: ".c.data", Data, SHT_PROGBITS, 0;
    Bss: ".c.bss", Data, SHT_NOBITS, 0;
    Copies: ".dynbss", Data, SHT_NOBITS, 0;
}

impl Output {
    /// Where an object's section goes, if anywhere.
    pub fn of(name: &str, elf_type: u32, flags: u32) -> Result<Option<Output>> {
        let has = |flag: u32| flags & flag != 0;
        Ok(Some(match (name, elf_type) {
            _ if !has(elf::SHF_ALLOC) => {
                return Ok(DEBUG_SECTIONS.split(' ').find(|&it| it == name).map(Output::Debug));
            }
            (_, elf::SHT_NOTE) => return Ok(None),
            (".ctors" | ".dtors", _) => {
                return Err(format!("its section {name} is of an obsolete kind"));
            }
            (".eh_frame", _) => Output::Unwind,
            (".init", _) => Output::Init,
            (".fini", _) => Output::Fini,
            (_, elf::SHT_PREINIT_ARRAY) => Output::PreinitArray,
            (_, elf::SHT_INIT_ARRAY) => Output::InitArray,
            (_, elf::SHT_FINI_ARRAY) => Output::FiniArray,
            _ if has(elf::SHF_TLS) => Output::ThreadLocal,
            _ if has(elf::SHF_EXECINSTR) => Output::Text,
            (_, elf::SHT_NOBITS) => Output::Bss,
            _ if name.starts_with(".data.rel.ro") => Output::SealedData,
            _ if has(elf::SHF_WRITE) => Output::Data,
            _ => Output::Constants,
        }))
    }

    pub fn segment(self) -> Option<Segment> {
        self.row().1
    }
}

#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub start: u64,
    pub size: u64,
    pub alignment: u64,
}

#[derive(Default)]
pub struct Layout {
    pub extents: BTreeMap<Output, Extent>,
    /// The objects' sections in each, as numbers of an object and of a section.
    pub members: BTreeMap<Output, Vec<(usize, usize)>>,
}

impl Layout {
    pub fn extent(&self, output: Output) -> Extent {
        self.extents.get(&output).copied().unwrap_or_default()
    }

    pub fn start(&self, output: Output) -> u64 {
        self.extent(output).start
    }

    pub fn end(&self, output: Output) -> u64 {
        self.start(output) + self.extent(output).size
    }
}

impl Linker<'_> {
    pub(super) fn lay_out(
        &mut self,
        mut next: u64,
        debug_size: &dyn Fn(&str) -> u64,
    ) -> Result<()> {
        let mut members: BTreeMap<Output, Vec<(usize, usize)>> = BTreeMap::new();
        for (number, object) in self.symbols.objects.iter().enumerate() {
            for (index, section) in object.sections.iter().enumerate() {
                section.output.inspect(|&it| members.entry(it).or_default().push((number, index)));
            }
        }
        for (&output, list) in &mut members {
            list.sort_by_key(|&(object, index)| {
                rank(&self.symbols.objects[object].sections[index])
            });
            if let Output::Debug(name) = output {
                // Its "addresses" are offsets in the section, after the Go program's part.
                let end = self.place(list, output, debug_size(name));
                self.layout.extents.insert(output, Extent { start: 0, size: end, alignment: 1 });
            }
        }
        self.layout.members = members.clone();

        // No table's size depends on an address, so writing each too early gives it.
        let sizes = Vec::from_iter(Output::LOADED.iter().map(|&it| self.table_size(it)));
        let mut segment = None;
        for (&output, table_size) in Output::LOADED.iter().zip(sizes) {
            if std::mem::replace(&mut segment, output.segment()) != output.segment() {
                next = next.next_multiple_of(PAGE);
            }
            let list = members.remove(&output).unwrap_or_default();
            let alignments =
                list.iter().map(|&(it, index)| self.symbols.objects[it].sections[index].alignment);
            let least = match output {
                Output::Plt | Output::ThreadLocal => 16,
                Output::Copies => 64,
                _ => 8,
            };
            let alignment = alignments.fold(least, u64::max);
            let start = next.next_multiple_of(alignment);
            next = self.place(&list, output, start) + table_size;
            if output == Output::ThreadLocal && !list.is_empty() {
                // The block ends at the thread pointer, with the runtime's words last.
                next = (next + abi::THREAD_LOCAL_SIZE as u64).next_multiple_of(alignment);
            }
            self.layout.extents.insert(output, Extent { start, size: next - start, alignment });
        }
        match next <= i32::MAX as u64 {
            true => Ok(()),
            false => Err("the variables of Go and C together take over 2 GB".into()),
        }
    }

    /// Puts sections one after another, and returns where they end.
    fn place(&mut self, list: &[(usize, usize)], output: Output, mut next: u64) -> u64 {
        for &(object, index) in list {
            let section = &mut self.symbols.objects[object].sections[index];
            // A gap would read as the end of these records.
            let is_packed = matches!(output, Output::Unwind | Output::Debug(_));
            section.address =
                if is_packed { next } else { next.next_multiple_of(section.alignment) };
            next = section.address + section.size;
        }
        next
    }
}

/// Constructors run by their priority. Sections that a program names itself lie together, so that it
/// can walk from `__start_NAME` to `__stop_NAME`. All else keeps the order of the objects.
fn rank(section: &Section) -> (u32, String) {
    let name = &section.name;
    let priority = name.strip_prefix(".init_array.").or(name.strip_prefix(".fini_array."));
    let priority = priority.and_then(|it| it.parse().ok()).unwrap_or(u32::MAX);
    (priority, if name.starts_with('.') { String::new() } else { name.clone() })
}
