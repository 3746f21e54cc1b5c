//! Picks the superinstructions that leave the fewest dispatches.

use std::sync::LazyLock;

use super::CodeObject;
use crate::fused::FUSED;
use crate::table::Opcode;

#[derive(Clone)]
struct State {
    /// By the next opcode. Zero for none.
    next: [u16; Opcode::ALL.len()],
    /// The superinstruction of the opcodes so far.
    fused: Option<u8>,
}

static TRIE: LazyLock<Vec<State>> = LazyLock::new(|| {
    let empty = State { next: [0; Opcode::ALL.len()], fused: None };
    let mut trie = vec![empty.clone()];
    for (index, run) in FUSED.iter().enumerate() {
        let mut state = 0;
        for &opcode in *run {
            if trie[state].next[opcode as usize] == 0 {
                trie[state].next[opcode as usize] = trie.len() as u16;
                trie.push(empty.clone());
            }
            state = trie[state].next[opcode as usize].into();
        }
        trie[state].fused = Some((Opcode::ALL.len() + index) as u8);
    }
    trie
});

pub fn run(code: &mut CodeObject) {
    let all = Vec::from_iter(code.instructions());
    // From each instruction on: the fewest dispatches, and the length and opcode of the first.
    let mut best = vec![(0_u32, 1, 0); all.len() + 1];
    for first in (0..all.len()).rev() {
        best[first] = (best[first + 1].0 + 1, 1, all[first].opcode as u8);
        let mut state = &TRIE[0];
        for (length, part) in (1..).zip(&all[first..]) {
            let next = usize::from(state.next[part.opcode as usize]);
            if next == 0 || length > 1 && part.start != part.offset {
                break;
            }
            state = &TRIE[next];
            if let Some(fused) = state.fused
                && best[first + length].0 < best[first].0
            {
                best[first] = (best[first + length].0 + 1, length, fused);
            }
        }
    }
    // A run starts where another ends, or where a jump lands.
    let mut is_head = vec![false; all.len() + 1];
    is_head[0] = true;
    for target in all.iter().filter_map(|it| it.target()) {
        is_head[all.partition_point(|it| u64::from(it.start) < target)] = true;
    }
    for (at, instruction) in all.iter().enumerate() {
        if is_head[at] {
            code.bytes[instruction.offset as usize] = best[at].2;
            is_head[at + best[at].1] = true;
        }
    }
}
