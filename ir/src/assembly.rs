//! A function that is machine code already: one that was written in assembly, or a wrapper of one.

use std::hash::{Hash, Hasher};

use crate::Item;

/// `T` names what the code refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled<T = Item> {
    pub bytes: Vec<u8>,
    /// Where the instructions end, and the constants that they read begin.
    pub code_size: u32,
    /// What its address must be a multiple of.
    pub alignment: u32,
    /// The most stack that it uses itself, where that is known.
    pub frame_size: u32,
    pub references: Vec<Reference<T>>,
    /// Offsets in the code, ascending, each with its place in the source from there on.
    pub points: Vec<(u32, u32)>,
    /// Likewise, with the way to the return address.
    pub depths: Vec<(u32, Depth)>,
}

/// Four bytes at `offset` that hold `target + addend`, less their own address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference<T> {
    pub offset: u32,
    pub target: T,
    pub addend: i32,
}

/// Assembly may use the frame pointer for something else, so tracebacks need another way up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The return address is this far above the stack pointer.
    Bytes(u32),
    FramePointer,
    Unknown,
}

impl<T> Default for Assembled<T> {
    fn default() -> Self {
        let (bytes, references, points, depths) = Default::default();
        Assembled { bytes, code_size: 0, alignment: 1, frame_size: 0, references, points, depths }
    }
}

impl<T> Assembled<T> {
    /// The same code, with another name for each target. `name` is told where the reference is.
    pub fn resolve<U, E>(
        self,
        mut name: impl FnMut(&T, u32) -> Result<U, E>,
    ) -> Result<Assembled<U>, E> {
        let Assembled { bytes, code_size, alignment, frame_size, references, points, depths } =
            self;
        let one = |Reference { offset, target, addend }| {
            let before = points.partition_point(|&(start, _)| start <= offset);
            let point = points[..before].last().map_or(0, |&(_, point)| point);
            Ok(Reference { offset, target: name(&target, point)?, addend })
        };
        let references = references.into_iter().map(one).collect::<Result<_, E>>()?;
        Ok(Assembled { bytes, code_size, alignment, frame_size, references, points, depths })
    }
}

/// No pass looks inside it, so a caller's code does not depend on it. It is never cached itself.
impl Hash for Assembled {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Makes `code` `length` bytes long, with the no-operations that Intel and AMD recommend.
pub fn pad_with_nops(code: &mut Vec<u8>, length: usize) {
    const NOPS: [&[u8]; 10] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while let gap @ 1.. = length - code.len() {
        code.extend_from_slice(NOPS[gap.min(NOPS.len()) - 1]);
    }
}
