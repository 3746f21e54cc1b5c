//! What each x86-64 instruction does, for a newcomer. The words are in `mnemonics.txt`.

use std::sync::LazyLock;

use ir::Op;
use rustc_hash::FxHashMap;

static MEANINGS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let entries = include_str!("../mnemonics.txt").lines().filter_map(|line| line.split_once(": "));
    entries.flat_map(|(names, meaning)| names.split(' ').map(move |name| (name, meaning))).collect()
});

/// `op` is the operation that the instruction came from.
pub fn explain(instruction: &str, op: Option<Op>) -> Option<String> {
    let bytes = if instruction.contains("ymm") { "32" } else { "16" };
    let meaning = meaning(instruction)?.replace("{bytes}", bytes);
    let is_unsigned_jump = instruction.starts_with("ja") || instruction.starts_with("jb");
    Some(match op {
        Some(Op::Check(check)) if check.is_bounds() && is_unsigned_jump => {
            meaning
                + " This one is a bounds check: a negative index looks huge, so one test covers both ends."
        }
        _ => meaning,
    })
}

/// An entry that ends in `*` stands for each mnemonic that starts so, and the longest wins.
/// AVX's `v` changes only the encoding.
fn meaning(instruction: &str) -> Option<&'static str> {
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
        assert!(meaning("jmp 0x10").unwrap().starts_with("Jumps, always"));
        assert!(meaning("jae 0x10").unwrap().contains("unsigned"));
        assert_eq!(meaning("vaddsd xmm0, xmm1, xmm2"), meaning("addsd xmm0, xmm1"));
        assert_ne!(meaning("addsd xmm0, xmm1"), meaning("add rax, 1"));
        assert_eq!(meaning("hlt"), None);
    }
}
