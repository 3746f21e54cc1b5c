//! Adds the linked C to the file, with the segments by which the kernel and the loader find it.

use ir::foreign::Inputs;
use object::elf;

use super::layout::{Extent, Output, Segment};
use super::object::Place;
use super::resolve::Target;
use super::{Linker, Result};
use crate::link::Region;
use crate::link::file::{Details, File, PAGE, kind};

/// libc reads the file's own headers from memory, so they are loaded, just below the runtime.
pub const HEADERS: u64 = 0x40_0000;
/// With room for the four segments that the bytecode machine adds.
const ROOM_FOR_HEADERS: u64 = 0x580;

/// Starts a file that the kernel hands to the loader, if it names one.
pub fn start_file(file: &mut File, inputs: &Inputs) -> Result<()> {
    file.load_headers(HEADERS, ROOM_FOR_HEADERS);
    if let Some(path) = &inputs.interpreter {
        let path = [path.as_bytes(), &[0]].concat();
        if ROOM_FOR_HEADERS + path.len() as u64 > PAGE {
            return Err("the path of the dynamic loader is too long".into());
        }
        file.load(".interp", HEADERS + ROOM_FOR_HEADERS, &path, path.len() as u64);
        file.point_out(elf::PT_INTERP, ".interp");
    }
    Ok(())
}

impl Segment {
    fn flags(self) -> u32 {
        match self {
            Segment::Constants => elf::PF_R,
            Segment::Code => elf::PF_R | elf::PF_X,
            Segment::Sealed | Segment::Data => elf::PF_R | elf::PF_W,
        }
    }
}

impl Linker<'_> {
    pub fn add_to(&self, file: &mut File) -> Result<()> {
        let present = Output::LOADED.iter().copied().filter(|&it| self.layout.extent(it).size > 0);
        let (present, first) = (Vec::from_iter(present), file.next_section_number());
        let number_of = |output| {
            present.iter().position(|&it| it == output).map_or(elf::SHN_ABS, |it| first + it as u16)
        };
        let mut open = None;
        for &output in &present {
            let (name, segment, elf_type, entry_size) = output.row();
            let Extent { start, size, alignment } = self.layout.extent(output);
            if let Some(segment) = segment.filter(|&it| open.replace(it) != Some(it)) {
                file.start_segment("C", segment.flags(), start);
            }
            file.load(name, start, &self.contents(output, &number_of)?, size);
            let link = match elf_type {
                _ if self.is_static() => 0,
                elf::SHT_DYNSYM | elf::SHT_DYNAMIC | elf::SHT_GNU_VERNEED => {
                    number_of(Output::Names)
                }
                elf::SHT_HASH | elf::SHT_GNU_VERSYM | elf::SHT_RELA => number_of(Output::Symbols),
                _ => 0,
            };
            let (info, flags) = match output {
                // Only the null symbol is local.
                Output::Symbols => (1, 0),
                Output::VersionsNeeded => (self.libraries_with_versions() as u32, 0),
                Output::PltRelocations => (number_of(Output::GotPlt).into(), elf::SHF_INFO_LINK),
                Output::ThreadLocal => (0, elf::SHF_TLS),
                _ => (0, 0),
            };
            file.describe(
                elf_type,
                Details { link: link.into(), info, flags, entry_size, alignment },
            );
            if Some(&output) == present.iter().rfind(|it| it.segment() == Some(Segment::Sealed)) {
                file.seal_segment();
            }
        }
        if !self.is_static() {
            file.point_out(elf::PT_DYNAMIC, Output::Dynamic.row().0);
        }
        match present.contains(&Output::ThreadLocal) {
            true => file.point_out(elf::PT_TLS, Output::ThreadLocal.row().0),
            false => file.add_zeroed_thread_block(runtime::abi::THREAD_LOCAL_SIZE as u64),
        }
        file.point_out(elf::PT_GNU_EH_FRAME, Output::UnwindIndex.row().0);
        for &(at, id) in &self.imports {
            file.patch(at, &self.address(Target::Global(id)).to_le_bytes());
        }
        let start =
            self.symbols.ids.get("_start").ok_or("the C compiler names no start-up file")?;
        file.entry = Some(self.address(Target::Global(*start)));
        Ok(())
    }

    fn contents(&self, output: Output, number_of: &dyn Fn(Output) -> u16) -> Result<Vec<u8>> {
        const NO_OPERATION: u8 = 0x90;
        if output.row().2 == elf::SHT_NOBITS {
            return Ok(Vec::new());
        } else if let Some(table) = self.table(output, number_of) {
            return Ok(table);
        }
        // `.init` is one function, of which several objects each have a part.
        let filler = if output.segment() == Some(Segment::Code) { NO_OPERATION } else { 0 };
        let mut bytes = vec![filler; self.layout.extent(output).size as usize];
        self.fill(output, &mut bytes).map(|()| bytes)
    }

    /// Appends C's debugging information to the Go program's.
    pub fn add_debugging(&self, sections: &mut Vec<(&'static str, Vec<u8>)>) -> Result<()> {
        for (&output, extent) in &self.layout.extents {
            let Output::Debug(name) = output else { continue };
            let index = sections.iter().position(|it| it.0 == name).unwrap_or_else(|| {
                sections.push((name, Vec::new()));
                sections.len() - 1
            });
            sections[index].1.resize(extent.size as usize, 0);
            self.fill(output, &mut sections[index].1)?;
        }
        Ok(())
    }

    /// The functions and variables of the objects.
    pub fn regions(&self) -> Vec<Region> {
        let mut regions = Vec::new();
        for object in &self.symbols.objects {
            for symbol in object
                .symbols
                .iter()
                .filter(|it| matches!(it.kind, elf::STT_FUNC | elf::STT_OBJECT))
            {
                if let Place::Section(index) = symbol.place
                    && let Some(output) = object.sections[index].output
                    && let Some(segment) =
                        output.segment().filter(|_| object.sections[index].size > 0)
                {
                    regions.push(Region {
                        name: symbol.name.clone(),
                        kind: kind(segment.flags(), output == Output::Bss),
                        address: object.sections[index].address.wrapping_add(symbol.value),
                        size: symbol.size,
                    });
                }
            }
        }
        regions
    }
}
