//! The index by which an exception of C++, or `backtrace`, finds how to leave a function.
//!
//! `.eh_frame` is a list of records. Each starts with its length and a word that is zero unless it
//! describes a function, whose address then follows.

use super::Linker;
use super::layout::Output;

impl Linker<'_> {
    pub(super) fn unwind_index(&self) -> Vec<u8> {
        // The version, and how three things are encoded: the address of `.eh_frame` as an offset from
        // here, the count as a plain number, and the rows as offsets from the index.
        const HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
        let mut rows: Vec<[u64; 2]> = Vec::new();
        for &(object, index) in self.layout.members.get(&Output::Unwind).into_iter().flatten() {
            let section = &self.symbols.objects[object].sections[index];
            let word = |at: u64| {
                Some(u32::from_le_bytes(*section.bytes.get(at as usize..)?.first_chunk()?))
            };
            let mut relocations = section.relocations.clone();
            relocations.sort_by_key(|it| it.offset);
            let mut at = 0;
            while let (Some(length @ 1..), Some(owner)) = (word(at), word(at + 4)) {
                if owner != 0
                    && let Ok(found) = relocations.binary_search_by_key(&(at + 8), |it| it.offset)
                    && let target = self.symbols.targets[object][relocations[found].symbol]
                    && !self.is_discarded(target)
                {
                    let function =
                        self.own_address(target).wrapping_add_signed(relocations[found].addend);
                    rows.push([function, section.address + at]);
                }
                at += 4 + u64::from(length);
            }
        }
        rows.sort_unstable();
        let start = self.layout.start(Output::UnwindIndex);
        let head = [self.layout.start(Output::Unwind).wrapping_sub(start + 4), rows.len() as u64];
        let words =
            head.into_iter().chain(rows.as_flattened().iter().map(|it| it.wrapping_sub(start)));
        HEADER.into_iter().chain(words.flat_map(|word| (word as u32).to_le_bytes())).collect()
    }
}
