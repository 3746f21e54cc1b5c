//! The types of SSA values: how a value is represented, with Go's names for it forgotten.

use crate::{IntTy, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ty {
    /// The type of an instruction that gives no result.
    Void,
    Bool,
    Int(IntTy),
    Float(FloatTy),
    /// A pointer, map, channel or function value. The collector must be able to see it.
    Ptr,
    /// Parts: data and length.
    Str,
    /// Parts: data, length and capacity.
    Slice,
    /// Parts: type word and data word.
    Iface,
    /// A small struct, a complex number, or the results of a call. Its parts are the type's
    /// fields. Types with the same fields are interchangeable: see `Types::same_shape`.
    Tuple(TypeId),
    /// This many equal lanes. `Ty::vector` says which exist.
    Vector(Lane, u8),
}

named_enum! {
    FloatTy {
        F32 = "f32",
        F64 = "f64",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Lane {
    Int(IntTy),
    Float(FloatTy),
}

/// The indices of parts, for `Op::Extract`.
pub mod part {
    /// Of a string or slice.
    pub const DATA: u32 = 0;
    pub const LEN: u32 = 1;
    pub const CAP: u32 = 2;
    /// Of an interface. The type word is nil exactly when the interface is.
    pub const TYPE_WORD: u32 = 0;
    pub const DATA_WORD: u32 = 1;
}

impl Ty {
    /// Go's `int`: the type of lengths, capacities and offsets.
    pub const INT: Ty = Ty::Int(IntTy::I64);
    pub const UINT: Ty = Ty::Int(IntTy::U64);
    pub const BYTE: Ty = Ty::Int(IntTy::U8);
    pub const RUNE: Ty = Ty::Int(IntTy::I32);
    pub const F32: Ty = Ty::Float(FloatTy::F32);
    pub const F64: Ty = Ty::Float(FloatTy::F64);

    pub fn as_int(self) -> Option<IntTy> {
        if let Ty::Int(ty) = self { Some(ty) } else { None }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float(_))
    }

    /// Whether a value of this type is made of parts, which `Op::Pack` joins.
    pub fn is_composite(self) -> bool {
        matches!(self, Ty::Str | Ty::Slice | Ty::Iface | Ty::Tuple(_))
    }

    /// Whether `Op::Const` can give a value of this type.
    pub fn is_scalar(self) -> bool {
        matches!(self, Ty::Bool | Ty::Int(_) | Ty::Float(_) | Ty::Ptr)
    }
}

impl Lane {
    pub fn ty(self) -> Ty {
        match self {
            Lane::Int(ty) => Ty::Int(ty),
            Lane::Float(ty) => Ty::Float(ty),
        }
    }

    pub fn of(scalar: Ty) -> Option<Lane> {
        match scalar {
            Ty::Int(ty) => Some(Lane::Int(ty)),
            Ty::Float(ty) => Some(Lane::Float(ty)),
            _ => None,
        }
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Lane::Int(ty) => ty.bits() / 8,
            Lane::Float(FloatTy::F32) => 4,
            Lane::Float(FloatTy::F64) => 8,
        }
    }
}
