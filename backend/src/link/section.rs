//! The bytes of the output, section by section, and the addresses that are yet to be filled in.

/// In the order of their addresses. The two that the collector scans are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Text,
    ReadOnly,
    PlainData,
    Data,
    Zeroed,
    PlainZeroed,
}

impl Section {
    pub const ALL: [Section; 6] = [
        Section::Text,
        Section::ReadOnly,
        Section::PlainData,
        Section::Data,
        Section::Zeroed,
        Section::PlainZeroed,
    ];

    /// As in Go's executables.
    pub fn name(self) -> &'static str {
        [".text", ".rodata", ".noptrdata", ".data", ".bss", ".noptrbss"][self as usize]
    }

    /// Whether it starts as zeros, and so takes no room in the file.
    pub fn is_zeroed(self) -> bool {
        matches!(self, Section::Zeroed | Section::PlainZeroed)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub section: Section,
    pub offset: u64,
}

impl Location {
    pub fn plus(self, bytes: u64) -> Location {
        Location { offset: self.offset + bytes, ..self }
    }
}

/// The place of a field in a record of the runtime's: `field!(at, Type, size)`.
macro_rules! field {
    ($at:expr, $record:ident, $($field:ident).+) => {
        $at.plus(std::mem::offset_of!(runtime::abi::$record, $($field).+) as u64)
    };
}
pub(super) use field;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Here(Location),
    /// A symbol of the runtime, or in an object file of anything else.
    Elsewhere(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    /// Eight bytes that hold the address.
    Absolute,
    /// Four bytes that hold the address less their own.
    Relative,
}

pub struct Fixup<'a> {
    pub at: Location,
    pub reference: Reference,
    pub target: Target<'a>,
    pub addend: i64,
}

#[derive(Default)]
pub struct Sections<'a> {
    bytes: [Vec<u8>; Section::ALL.len()],
    sizes: [u64; Section::ALL.len()],
    pub fixups: Vec<Fixup<'a>>,
}

impl<'a> Sections<'a> {
    /// Empty for a zeroed section.
    pub fn bytes(&self, section: Section) -> &[u8] {
        &self.bytes[section as usize]
    }

    pub fn size(&self, section: Section) -> u64 {
        self.sizes[section as usize]
    }

    pub fn reserve(&mut self, section: Section, size: u64, alignment: u64) -> Location {
        const BREAKPOINT: u8 = 0xcc;
        // Sizes that are too large are reported in the end, and must not overflow until then.
        let offset = self.size(section).min(1 << 60).next_multiple_of(alignment);
        self.sizes[section as usize] = offset.saturating_add(size);
        if !section.is_zeroed() {
            let filler = if section == Section::Text { BREAKPOINT } else { 0 };
            self.bytes[section as usize].resize((offset + size) as usize, filler);
        }
        Location { section, offset }
    }

    pub fn add(&mut self, section: Section, bytes: &[u8], alignment: u64) -> Location {
        let at = self.reserve(section, bytes.len() as u64, alignment);
        self.put(at, bytes);
        at
    }

    pub fn put(&mut self, at: Location, bytes: &[u8]) {
        self.bytes[at.section as usize][at.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn put_word(&mut self, at: Location, word: u64) {
        self.put(at, &word.to_le_bytes());
    }

    pub fn put_u32(&mut self, at: Location, number: u32) {
        self.put(at, &number.to_le_bytes());
    }

    /// Writes an `abi::List`.
    pub fn put_list(&mut self, at: Location, first: Location, count: usize) {
        self.point(at, Target::Here(first), 0);
        self.put_word(field!(at, Str, len), count as u64);
    }

    pub fn point(&mut self, at: Location, target: Target<'a>, addend: i64) {
        self.fixups.push(Fixup { at, reference: Reference::Absolute, target, addend });
    }
}
