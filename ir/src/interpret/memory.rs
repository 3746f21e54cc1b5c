//! The interpreter's memory. An address is an object's number and an offset within it, so an
//! access outside the object is caught.

use std::collections::BTreeSet;

use super::Stop;
use crate::{Int, Ty};

const MAX_BYTES: u64 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub struct Memory {
    objects: Vec<Vec<u8>>,
    bytes: u64,
    /// The address of each byte that was written, if someone is watching.
    pub written: Option<BTreeSet<u64>>,
}

impl Memory {
    pub fn allocate(&mut self, size: u64) -> Result<u64, Stop> {
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > MAX_BYTES {
            return Err(Stop::OutOfFuel);
        }
        self.objects.push(vec![0; size as usize]);
        Ok((self.objects.len() as u64) << 32)
    }

    pub fn allocate_copy(&mut self, bytes: &[u8]) -> Result<u64, Stop> {
        let address = self.allocate(bytes.len() as u64)?;
        self.write(address, bytes).map(|()| address)
    }

    pub fn bytes(&mut self, address: u64, len: u64) -> Result<&mut [u8], Stop> {
        if len == 0 {
            return Ok(&mut []);
        }
        let (object, start) = ((address >> 32) as usize, address as u32 as usize);
        let object = self.objects.get_mut(object.wrapping_sub(1));
        let bytes = object.and_then(|bytes| bytes.get_mut(start..start.checked_add(len as usize)?));
        bytes.ok_or(Stop::Undefined("an access outside any object"))
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.bytes_to_write(address, bytes.len() as u64).map(|to| to.copy_from_slice(bytes))
    }

    pub fn bytes_to_write(&mut self, address: u64, len: u64) -> Result<&mut [u8], Stop> {
        self.bytes(address, len)?;
        self.written.iter_mut().for_each(|written| written.extend(address..address + len));
        self.bytes(address, len)
    }

    /// Ends the life of the object at an address, so that any later access is caught.
    pub fn release(&mut self, address: u64) {
        self.objects[(address >> 32) as usize - 1] = Vec::new();
    }

    pub fn copy(&mut self, to: u64, from: u64, len: u64) -> Result<(), Stop> {
        let bytes = self.bytes(from, len)?.to_vec();
        self.write(to, &bytes)
    }

    /// Reads a scalar of `size` bytes.
    pub fn load(&mut self, address: u64, ty: Ty, size: u64) -> Result<u64, Stop> {
        let mut word = [0; 8];
        word[..size as usize].copy_from_slice(self.bytes(address, size)?);
        let bits = u64::from_le_bytes(word);
        Ok(ty.as_int().map_or(bits, |ty| Int::from_bits(ty, bits).bits()))
    }

    pub fn store(&mut self, address: u64, bits: u64, size: u64) -> Result<(), Stop> {
        self.write(address, &bits.to_le_bytes()[..size as usize])
    }
}
