//! What the stages must agree on about the machine: vector registers, the layout of records, and
//! where a call's arguments and results go.

use smallvec::SmallVec;

use crate::{Signature, Ty, TypeId, Types};

/// x86-64, at one of the levels that `GOAMD64` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub cpu_level: u8,
}

impl Target {
    /// The bytes in a pointer, and the strictest alignment.
    pub const WORD: u64 = 8;
    /// The bytes in the widest vector register of any level. Passes plan for it, so that the IR
    /// is the same at every level.
    pub const WIDEST_VECTOR: u32 = 32;

    /// The registers for a Go function's first integer arguments, as x86 numbers them.
    pub const ARGUMENT_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];
    /// The same for its results.
    pub const RESULT_REGISTERS: [u8; 8] = [0, 1, 2, 6, 7, 8, 9, 10];
    /// How many floats are passed, or returned, in `xmm0` and up.
    pub const FLOAT_REGISTERS: usize = 8;
    /// What a Go function leaves as it found it, beside the stack and frame pointers.
    pub const PRESERVED_REGISTERS: [u8; 5] = [3, 12, 13, 14, 15];

    /// The bytes in a vector register at this level.
    pub fn vector_bytes(self) -> u32 {
        if self.cpu_level >= 3 { Target::WIDEST_VECTOR } else { 16 }
    }

    /// The places of a call's scalar arguments. The callee pops the words in memory.
    pub fn place_arguments(scalars: impl Iterator<Item = Ty>) -> Passings {
        place(scalars, Target::ARGUMENT_REGISTERS.len())
    }

    /// The places of its scalar results. If any is in memory, the caller passes the address of
    /// that area as one more argument.
    pub fn place_results(scalars: impl Iterator<Item = Ty>) -> Passings {
        place(scalars, Target::RESULT_REGISTERS.len())
    }
}

/// Where one scalar of a call is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// An index into [`Target::ARGUMENT_REGISTERS`] or [`Target::RESULT_REGISTERS`].
    Integer(u32),
    Float(u32),
    /// A word on the stack for an argument, and in the result area for a result.
    Memory(u32),
}

pub type Passings = SmallVec<[Passing; 8]>;

fn place(scalars: impl Iterator<Item = Ty>, integer_registers: usize) -> Passings {
    let (mut integers, mut floats) =
        (0..integer_registers as u32, 0..Target::FLOAT_REGISTERS as u32);
    let mut words = 0;
    let one = |ty: Ty| {
        let register = match ty.is_float() {
            true => floats.next().map(Passing::Float),
            false => integers.next().map(Passing::Integer),
        };
        register.unwrap_or_else(|| {
            words += 1;
            Passing::Memory(words - 1)
        })
    };
    scalars.map(one).collect()
}

/// One word of a call, and which of Go's parameters and results it carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub role: Role,
    /// The index of the parameter or of the result.
    pub value: usize,
    /// Where a scalar lies within that.
    pub offset: u64,
    pub ty: Ty,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A scalar of a parameter.
    Argument,
    /// The address of a copy of a parameter that lives in memory.
    ArgumentAddress,
    /// Where to put a result that lives in memory.
    ResultAddress,
    /// The address of the result area.
    AreaAddress,
    /// A scalar of a result.
    Result,
}

impl Types {
    /// The signature of a Go function, as `Op::Call` has it.
    pub fn signature(&self, params: &[TypeId], results: &[TypeId]) -> Signature {
        let mut signature = Signature::default();
        signature.params.extend(params.iter().map(|&ty| self.value_ty(ty).unwrap_or(Ty::Ptr)));
        for &result in results {
            match self.value_ty(result) {
                Some(ty) => signature.results.push(ty),
                None => signature.params.push(Ty::Ptr),
            }
        }
        signature
    }

    /// Every word of a call with that signature: the arguments, and then the results.
    pub fn pieces(&self, params: &[TypeId], results: &[TypeId]) -> Vec<Piece> {
        let piece = |role, value, (offset, ty)| Piece {
            role,
            value,
            offset,
            ty,
            passing: Passing::Memory(0),
        };
        let (mut passed, mut returned) = (Vec::new(), Vec::new());
        for (index, &param) in params.iter().enumerate() {
            match self.value_ty(param) {
                Some(ty) => passed.extend(
                    self.scalars(ty).into_iter().map(|it| piece(Role::Argument, index, it)),
                ),
                None => passed.push(piece(Role::ArgumentAddress, index, (0, Ty::Ptr))),
            }
        }
        for (index, &result) in results.iter().enumerate() {
            match self.value_ty(result) {
                Some(ty) => returned
                    .extend(self.scalars(ty).into_iter().map(|it| piece(Role::Result, index, it))),
                None => passed.push(piece(Role::ResultAddress, index, (0, Ty::Ptr))),
            }
        }
        let outputs = Target::place_results(returned.iter().map(|piece| piece.ty));
        if outputs.iter().any(|passing| matches!(passing, Passing::Memory(_))) {
            passed.push(piece(Role::AreaAddress, 0, (0, Ty::Ptr)));
        }
        let inputs = Target::place_arguments(passed.iter().map(|piece| piece.ty));
        let all = passed.into_iter().chain(returned).zip(inputs.into_iter().chain(outputs));
        all.map(|(piece, passing)| Piece { passing, ..piece }).collect()
    }
}

/// Lays out a struct, field by field. Sizes saturate.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub end: u64,
    pub align: u64,
    ends_empty: bool,
}

impl Record {
    pub const EMPTY: Record = Record { end: 0, align: 1, ends_empty: false };

    /// Adds a field, and gives its offset.
    pub fn add(&mut self, size: u64, align: u64) -> u64 {
        let offset = align_up(self.end, align);
        *self = Record {
            end: offset.saturating_add(size),
            align: self.align.max(align),
            ends_empty: size == 0,
        };
        offset
    }

    pub fn size(self) -> u64 {
        // The address of an empty last field must not point at the next object.
        let padding = u64::from(self.ends_empty && self.end > 0);
        align_up(self.end.saturating_add(padding), self.align)
    }
}

fn align_up(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
