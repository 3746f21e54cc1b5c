//! Fills in the holes of the objects' sections. The formulas are those of the x86-64 psABI.

use object::elf;

use super::layout::Output;
use super::needs::Entry;
use super::object::Relocation;
use super::resolve::Target;
use super::{Linker, Result};

/// The size of a hole.
#[derive(Clone, Copy)]
enum Width {
    Nothing,
    Signed32,
    Unsigned32,
    Whole,
}

impl Linker<'_> {
    /// Copies the objects' sections to `bytes`, which are those of a whole section of the executable.
    pub(super) fn fill(&self, output: Output, bytes: &mut [u8]) -> Result<()> {
        for &(number, index) in self.layout.members.get(&output).into_iter().flatten() {
            let object = &self.symbols.objects[number];
            let section = &object.sections[index];
            let start = (section.address - self.layout.start(output)) as usize;
            let bytes = &mut bytes[start..][..section.size as usize];
            bytes.fill(0);
            bytes[..section.bytes.len()].copy_from_slice(&section.bytes);
            for relocation in &section.relocations {
                let target = self.symbols.targets[number][relocation.symbol];
                let (hole, place) =
                    (&mut bytes[relocation.offset as usize..], section.address + relocation.offset);
                self.apply(relocation, target, place, hole).map_err(|problem| {
                    let (kind, symbol) = (relocation.kind, &object.symbols[relocation.symbol].name);
                    format!(
                        "cannot link {}: its relocation of type {kind} for `{symbol}` {problem}",
                        object.name
                    )
                })?;
            }
        }
        Ok(())
    }

    fn apply(
        &self,
        relocation: &Relocation,
        target: Target,
        place: u64,
        hole: &mut [u8],
    ) -> std::result::Result<(), &str> {
        // Unwinding and debugging tables still describe the copies of a function that were dropped.
        if self.is_discarded(target) {
            return Ok(());
        }
        let (value, width) = self.evaluate(relocation.kind, target, place)?;
        let value = value.wrapping_add_signed(relocation.addend);
        let size = match width {
            Width::Nothing => 0,
            Width::Signed32 if i32::try_from(value as i64).is_ok() => 4,
            Width::Unsigned32 if u32::try_from(value).is_ok() => 4,
            Width::Signed32 | Width::Unsigned32 => return Err("does not fit"),
            Width::Whole => 8,
        };
        let hole = hole.get_mut(..size).ok_or("lies past the end of its section")?;
        hole.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    /// What goes in a hole at `place`, but for the addend.
    fn evaluate(
        &self,
        kind: u32,
        target: Target,
        place: u64,
    ) -> std::result::Result<(u64, Width), &str> {
        use Width::*;
        let (address, table) = (self.address(target), self.layout.start(Output::GotPlt));
        if kind == elf::R_X86_64_GOTPC32_TLSDESC && self.is_static() {
            return Err("needs the loader; compile it with -mtls-dialect=gnu");
        } else if let Some(entry) = Entry::of(kind, target) {
            self.needs.got.index_of(entry).ok_or("is in a section that is not loaded")?;
            return Ok(match kind {
                elf::R_X86_64_GOT64 => (self.got_address(entry).wrapping_sub(table), Whole),
                elf::R_X86_64_GOTPCREL64 => (self.got_address(entry).wrapping_sub(place), Whole),
                _ => (self.got_address(entry).wrapping_sub(place), Signed32),
            });
        }
        Ok(match kind {
            elf::R_X86_64_NONE | elf::R_X86_64_TLSDESC_CALL => (0, Nothing),
            elf::R_X86_64_64 => (address, Whole),
            elf::R_X86_64_32 => (address, Unsigned32),
            elf::R_X86_64_32S => (address, Signed32),
            elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 => (address.wrapping_sub(place), Signed32),
            elf::R_X86_64_PC64 => (address.wrapping_sub(place), Whole),
            elf::R_X86_64_GOTOFF64 | elf::R_X86_64_PLTOFF64 => (address.wrapping_sub(table), Whole),
            elf::R_X86_64_GOTPC32 => (table.wrapping_sub(place), Signed32),
            elf::R_X86_64_GOTPC64 => (table.wrapping_sub(place), Whole),
            elf::R_X86_64_TPOFF32 | elf::R_X86_64_TPOFF64 if self.imported(target).is_some() => {
                return Err("takes a shared library's thread-local variable for the executable's");
            }
            elf::R_X86_64_TPOFF32 => (self.offset_from_thread(target), Signed32),
            elf::R_X86_64_TPOFF64 => (self.offset_from_thread(target), Whole),
            elf::R_X86_64_DTPOFF32 => (self.offset_in_block(target), Signed32),
            elf::R_X86_64_DTPOFF64 => (self.offset_in_block(target), Whole),
            _ => return Err("is not supported"),
        })
    }
}
