//! Checked reads, each of which says what it could not find.

use std::cell::Cell;

use object::{Endianness, Pod};

use super::Damage;

pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub endian: Endianness,
    /// Any number of entries may share one long name or table, so a small file could cost without end.
    budget: Cell<usize>,
}

pub fn damaged(how: impl std::fmt::Display) -> Damage {
    Damage(format!("is damaged: {how}"))
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        let is_big = bytes.get(5) == Some(&object::elf::ELFDATA2MSB);
        let endian = if is_big { Endianness::Big } else { Endianness::Little };
        let budget = Cell::new(bytes.len().saturating_mul(8).saturating_add(1 << 20));
        Reader { bytes, endian, budget }
    }

    pub fn range(&self, what: &str, offset: u64, size: u64) -> Result<&'a [u8], Damage> {
        let (end, length) = (u128::from(offset) + u128::from(size), self.bytes.len());
        match size {
            0 => Ok(&[]),
            _ if end <= length as u128 => Ok(&self.bytes[offset as usize..end as usize]),
            _ => Err(Damage(format!(
                "is cut off or damaged: {what} should end at byte {end}, but the file has {length}"
            ))),
        }
    }

    /// As many records as these bytes hold.
    pub fn records<T: Pod>(&self, what: &str, bytes: &'a [u8]) -> Result<&'a [T], Damage> {
        self.spend(bytes.len())?;
        match bytes.len() / size_of::<T>() {
            0 => Ok(&[]),
            count => object::slice_from_bytes(bytes, count)
                .map(|(records, _)| records)
                .map_err(|()| damaged(format_args!("{what} is not aligned"))),
        }
    }

    pub fn record<T: Pod>(&self, what: &str, bytes: &'a [u8], at: usize) -> Result<&'a T, Damage> {
        let bytes = bytes.get(at..).and_then(|rest| rest.get(..size_of::<T>()));
        let bytes = bytes.ok_or_else(|| damaged(format_args!("{what} runs past its segment")))?;
        Ok(&self.records(what, bytes)?[0])
    }

    pub fn name(&self, whose: &str, table: &[u8], offset: u64) -> Result<String, Damage> {
        let rest = usize::try_from(offset).ok().and_then(|offset| table.get(offset..));
        let Some(name) = rest.and_then(|rest| std::ffi::CStr::from_bytes_until_nul(rest).ok())
        else {
            return Err(damaged(format_args!(
                "the name of {whose}, at byte {offset} of a table of {}, does not end within it",
                table.len()
            )));
        };
        self.spend(name.count_bytes())?;
        Ok(name.to_string_lossy().into_owned())
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Damage> {
        let left = self.budget.get().checked_sub(bytes);
        self.budget.set(left.ok_or_else(|| damaged("its tables and names overlap many times"))?);
        Ok(())
    }
}
