//! Bytes on their way to an address in the running program.

pub struct Memory {
    pub base: u32,
    pub bytes: Vec<u8>,
}

/// The address of a field: `at!(code, Code, tier.entry)`.
macro_rules! at {
    ($base:expr, $record:ty, $($field:ident).+) => {
        $base + std::mem::offset_of!($record, $($field).+) as u32
    };
}
pub(crate) use at;

impl Memory {
    pub fn new(base: u32) -> Memory {
        Memory { base, bytes: Vec::new() }
    }

    pub fn end(&self) -> u32 {
        self.base + self.bytes.len() as u32
    }

    /// Adds zeros, and gives their address.
    pub fn reserve(&mut self, size: usize) -> u32 {
        let start = self.end();
        self.bytes.resize(self.bytes.len() + size, 0);
        start
    }

    pub fn align(&mut self, alignment: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
    }

    pub fn add(&mut self, bytes: &[u8]) -> u32 {
        let start = self.end();
        self.bytes.extend_from_slice(bytes);
        start
    }

    pub fn put(&mut self, address: u32, bytes: &[u8]) {
        self.bytes[(address - self.base) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn put_32(&mut self, address: u32, number: u32) {
        self.put(address, &number.to_le_bytes());
    }

    pub fn put_64(&mut self, address: u32, number: u64) {
        self.put(address, &number.to_le_bytes());
    }

    /// Writes an `abi::List`.
    pub fn put_list(&mut self, address: u32, first: u32, count: usize) {
        self.put_64(address, first.into());
        self.put_64(address + 8, count as u64);
    }

    pub fn get<const N: usize>(&self, address: u32) -> [u8; N] {
        *self.bytes[(address - self.base) as usize..].first_chunk().expect("it lies within")
    }

    pub fn get_32(&self, address: u32) -> u32 {
        u32::from_le_bytes(self.get(address))
    }

    pub fn get_64(&self, address: u32) -> u64 {
        u64::from_le_bytes(self.get(address))
    }
}
