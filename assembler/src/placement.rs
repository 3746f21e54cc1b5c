//! Gives each instruction its offset, with short jumps where they reach, and writes the bytes.

use ir::assembly::{Assembled, Depth, Reference, pad_with_nops};
use smallvec::SmallVec;

use crate::Name;

/// As under Go. Authors count on it when they place a loop.
const FUNCTION_ALIGNMENT: u32 = 32;
/// Making one jump long can put another out of reach. After this many rounds, all are made long.
const ROUNDS: usize = 20;

pub struct Piece {
    pub form: Form,
    /// Where its statement is in the source.
    pub point: u32,
    pub depth: Depth,
}

pub enum Form {
    /// Perhaps with four bytes, at this index, that lead to a target.
    Bytes(SmallVec<[u8; 16]>, Option<(usize, Box<Target>)>),
    /// With the code of its condition, to a statement.
    Jump(Option<u8>, usize),
    /// A jump that has only a short form, with its opcode.
    CountingJump(&'static [u8], usize),
    Align(u32),
}

pub enum Target {
    Statement(usize),
    Constant(u64),
    Symbol { name: Name, addend: i32 },
}

impl Form {
    pub fn with_distance(opcode: &[u8], target: Target) -> Form {
        Form::Bytes([opcode, &[0; 4]].concat().into(), Some((opcode.len(), Box::new(target))))
    }

    /// A jump's bytes before its distance, which has one byte or four.
    fn opcode(&self, is_long: bool) -> SmallVec<[u8; 8]> {
        match (self, is_long) {
            (Form::Jump(None, _), _) => [if is_long { 0xe9 } else { 0xeb }][..].into(),
            (Form::Jump(Some(code), _), false) => [0x70 | code][..].into(),
            (Form::Jump(Some(code), _), true) => [0x0f, 0x80 | code][..].into(),
            (&Form::CountingJump(opcode, _), false) => opcode.into(),
            // It goes to a long jump, which is otherwise skipped.
            (Form::CountingJump(opcode, _), true) => {
                [opcode, &[2, 0xeb, 5, 0xe9][..]].concat().into()
            }
            (Form::Bytes(..) | Form::Align(_), _) => SmallVec::new(),
        }
    }
}

/// `starts` has the index of each statement's first piece, and then the number of pieces.
pub fn run(pieces: Vec<Piece>, starts: &[usize]) -> Assembled<Name> {
    let (offsets, are_long) = place(&pieces, starts);
    let code_size = offsets[pieces.len()];
    let constants_start = code_size.next_multiple_of(8);
    let mut out = Assembled { code_size, alignment: FUNCTION_ALIGNMENT, ..Assembled::default() };
    let mut constants: Vec<u8> = Vec::new();
    for (index, Piece { form, point, depth }) in pieces.into_iter().enumerate() {
        let (start, end) = (offsets[index], offsets[index + 1]);
        if end > start && out.points.last().is_none_or(|&(_, last)| last != point) {
            out.points.push((start, point));
        }
        if end > start && out.depths.last().is_none_or(|&(_, last)| last != depth) {
            out.depths.push((start, depth));
        }
        let distance = |to: u32| to.wrapping_sub(end).to_le_bytes();
        match form {
            Form::Align(alignment) => {
                out.alignment = out.alignment.max(alignment);
                pad_with_nops(&mut out.bytes, end as usize);
            }
            Form::Jump(_, to) | Form::CountingJump(_, to) => {
                out.bytes.extend(form.opcode(are_long[index]));
                out.bytes
                    .extend(&distance(offsets[starts[to]])[..if are_long[index] { 4 } else { 1 }]);
            }
            Form::Bytes(bytes, None) => out.bytes.extend(bytes),
            Form::Bytes(mut bytes, Some((field, target))) => {
                let offset = start + field as u32;
                bytes[field..][..4].copy_from_slice(&match *target {
                    Target::Statement(to) => distance(offsets[starts[to]]),
                    Target::Constant(bits) => {
                        constants.extend(bits.to_le_bytes());
                        distance(constants_start + constants.len() as u32 - 8)
                    }
                    Target::Symbol { name, addend } => {
                        // The machine counts from the end of the instruction.
                        let addend = addend.wrapping_sub((end - offset) as i32);
                        out.references.push(Reference { offset, target: name, addend });
                        [0; 4]
                    }
                });
                out.bytes.extend(bytes);
            }
        }
    }
    if !constants.is_empty() {
        out.bytes.resize(constants_start as usize, 0);
        out.bytes.extend(constants);
    }
    out
}

/// The offset of each piece and of the end, and which jumps are long.
fn place(pieces: &[Piece], starts: &[usize]) -> (Vec<u32>, Vec<bool>) {
    let (mut offsets, mut are_long) = (vec![0u32; pieces.len() + 1], vec![false; pieces.len()]);
    for round in 0.. {
        for (index, Piece { form, .. }) in pieces.iter().enumerate() {
            let (start, is_long) = (offsets[index], are_long[index]);
            offsets[index + 1] = match form {
                Form::Bytes(bytes, _) => start + bytes.len() as u32,
                Form::Align(alignment) => start.next_multiple_of(*alignment),
                jump => start + jump.opcode(is_long).len() as u32 + if is_long { 4 } else { 1 },
            };
        }
        let mut grew = false;
        for (index, piece) in pieces.iter().enumerate() {
            if let (Form::Jump(_, to) | Form::CountingJump(_, to), false) =
                (&piece.form, are_long[index])
            {
                let distance = i64::from(offsets[starts[*to]]) - i64::from(offsets[index + 1]);
                are_long[index] = round >= ROUNDS || i8::try_from(distance).is_err();
                grew |= are_long[index];
            }
        }
        if !grew {
            break;
        }
    }
    (offsets, are_long)
}
