//! Writes the first contents of variables, as the linker lays them out.

use ir::{Address, Data, GlobalId};

use super::Unit;
use crate::diagnostic::Diagnostic;
use crate::load::Embed;
use crate::types::{Basic, Style, TypeId, TypeKind};

impl Unit<'_> {
    /// The value of a `//go:embed` variable: a string, bytes, or an `embed.FS`.
    pub fn embedded_data(&mut self, ty: TypeId, embed: &Embed) -> Data {
        let mut data = Data::default();
        let mut files = embed.files.iter().filter(|(name, _)| !name.ends_with('/'));
        let (first, is_single) =
            (files.next().map_or(&[][..], |file| &file.1), files.next().is_none());
        let shape = self.types.canonical_shape(ty);
        let is_file_system = self.types.show(self.types.canonical(ty), Style::Symbol) == "embed.FS";
        let problem = match self.types.is_bytes_or_string(ty) {
            true if !is_single => Some("invalid go:embed: multiple files for type"),
            false if !is_file_system => Some("go:embed cannot apply to var of type"),
            _ => None,
        };
        if let Some(problem) = problem {
            let message = format!("{problem} {}", self.types.show(ty, Style::Reflect));
            self.errors.push(Diagnostic::error(embed.variable, message));
            return data;
        }
        match shape {
            TypeKind::Basic(_) => self.write_string(&mut data, 0, first),
            TypeKind::Struct([files]) => {
                let list = self.embedded_files(self.types.pointee(files.ty).unwrap_or(ty), embed);
                write_pointer(&mut data, 0, list);
            }
            _ => self.write_byte_slice(&mut data, 0, first),
        }
        data
    }

    /// A slice of records that each start with a file's name and contents.
    fn embedded_files(&mut self, slice: TypeId, embed: &Embed) -> GlobalId {
        let TypeKind::Slice(record) = self.types.canonical_shape(slice) else {
            unreachable!("an `embed.FS` points to a slice")
        };
        let (size, len) = (self.size(record), embed.files.len() as u64);
        let (mut records, mut header) = (Data::default(), Data::default());
        for (index, (name, contents)) in (0..).zip(&embed.files) {
            self.write_string(&mut records, index * size, name.as_bytes());
            self.write_string(&mut records, index * size + 16, contents);
        }
        let records = self.anonymous_global(self.array_of(record, len), records, false);
        write_slice(&mut header, 0, records, len);
        self.anonymous_global(slice, header, false)
    }

    pub fn write_string(&mut self, data: &mut Data, at: u64, bytes: &[u8]) {
        if !bytes.is_empty() {
            data.addresses.push((at, Address::Bytes(self.program.intern_string(bytes))));
            write_number(data, at + 8, bytes.len() as u64, 8);
        }
    }

    pub fn write_byte_slice(&mut self, data: &mut Data, at: u64, bytes: &[u8]) {
        let array = self.array_of(TypeId::of(Basic::Uint8), bytes.len() as u64);
        let contents = Data { bytes: bytes.to_vec(), addresses: Vec::new() };
        write_slice(data, at, self.anonymous_global(array, contents, false), bytes.len() as u64);
    }
}

pub fn write_pointer(data: &mut Data, at: u64, global: GlobalId) {
    data.addresses.push((at, Address::Global { global, offset: 0 }));
}

pub fn write_slice(data: &mut Data, at: u64, array: GlobalId, len: u64) {
    write_pointer(data, at, array);
    write_number(data, at + 8, len, 8);
    write_number(data, at + 16, len, 8);
}

pub fn write_number(data: &mut Data, at: u64, bits: u64, size: u64) {
    write_bytes(data, at, &bits.to_le_bytes()[..size as usize]);
}

pub fn write_data(data: &mut Data, at: u64, other: &Data) {
    write_bytes(data, at, &other.bytes);
    data.addresses.extend(other.addresses.iter().map(|&(offset, address)| (at + offset, address)));
}

fn write_bytes(data: &mut Data, at: u64, bytes: &[u8]) {
    let (start, end) = (at as usize, at as usize + bytes.len());
    if bytes.iter().any(|&byte| byte != 0) {
        data.bytes.resize(data.bytes.len().max(end), 0);
        data.bytes[start..end].copy_from_slice(bytes);
    }
}
