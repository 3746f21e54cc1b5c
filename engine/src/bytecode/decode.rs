//! Reading instructions back from code units.

use super::CodeObject;
use crate::fused;
use crate::table::{Argument, Opcode};

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// The offsets of its first prefix, of its opcode, and of the next instruction.
    pub start: u32,
    pub offset: u32,
    pub end: u32,
    /// What it does by itself. If it heads a superinstruction, `run` has the others too.
    pub opcode: Opcode,
    pub run: &'static [Opcode],
    pub argument: u64,
}

impl Instruction {
    pub fn target(self) -> Option<u64> {
        match self.opcode.row().argument {
            Argument::Forward => {
                Some(u64::from(self.end).wrapping_add(self.argument.wrapping_mul(2)))
            }
            Argument::Backward => {
                Some(u64::from(self.end).wrapping_sub(self.argument.wrapping_mul(2)))
            }
            _ => None,
        }
    }
}

impl CodeObject {
    /// It stops early at what is not an instruction.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let (mut offset, mut argument) = (start, 0);
            loop {
                let &[byte, low] = self.bytes.get(offset as usize..)?.first_chunk()?;
                let run = fused::parts(byte);
                let &opcode = run.first()?;
                argument = argument << 8 | u64::from(low);
                if opcode != Opcode::EXTENDED_ARG {
                    let end = offset + 2 + 2 * opcode.row().cache;
                    let start = std::mem::replace(&mut start, end);
                    return Some(Instruction { start, offset, end, opcode, run, argument });
                }
                offset += 2;
            }
        })
    }

    /// The place in the source of the instruction at an offset.
    pub fn point(&self, offset: u32) -> u32 {
        self.points[..self.points.partition_point(|it| it.0 <= offset)].last().map_or(0, |it| it.1)
    }

    pub fn cache(&self, offset: u32) -> Option<&super::Cache> {
        Some(&self.caches[self.caches.binary_search_by_key(&offset, |it| it.0).ok()?].1)
    }
}
