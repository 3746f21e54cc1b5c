//! What each x86-64 instruction does, for a newcomer. The words are in `mnemonics.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static MEANINGS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let entries = include_str!("../mnemonics.txt").lines().filter_map(|line| line.split_once(": "));
    entries.flat_map(|(names, meaning)| names.split(' ').map(move |name| (name, meaning))).collect()
});

/// An entry that ends in `*` stands for each mnemonic that starts so, and the longest wins.
/// AVX's `v` changes only the encoding.
pub fn explain(instruction: &str) -> Option<&'static str> {
    let mnemonic = instruction.split(' ').next()?;
    let names = || [mnemonic].into_iter().chain(mnemonic.strip_prefix('v'));
    let family = |name: &str| {
        (1..=name.len()).rev().find_map(|len| MEANINGS.get(&*format!("{}*", name.get(..len)?)))
    };
    names().find_map(|name| MEANINGS.get(name)).or_else(|| names().find_map(family)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_entry_explains_an_instruction() {
        assert!(explain("jmp 0x10").unwrap().starts_with("Jumps, always"));
        assert!(explain("jae 0x10").unwrap().contains("unsigned"));
        assert_eq!(explain("vaddsd xmm0, xmm1, xmm2"), explain("addsd xmm0, xmm1"));
        assert_ne!(explain("addsd xmm0, xmm1"), explain("add rax, 1"));
        assert_eq!(explain("hlt"), None);
    }
}
