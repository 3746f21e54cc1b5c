//! Integers that know their width and sign, and wrap as Go's do.

use std::fmt;

named_enum! {
    /// The width and sign of an integer. Go's `int` is `I64`; `uint` and `uintptr` are `U64`.
    IntTy {
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        U8 = "u8",
        U16 = "u16",
        U32 = "u32",
        U64 = "u64",
    }
}

impl IntTy {
    pub fn bits(self) -> u32 {
        match self {
            IntTy::I8 | IntTy::U8 => 8,
            IntTy::I16 | IntTy::U16 => 16,
            IntTy::I32 | IntTy::U32 => 32,
            IntTy::I64 | IntTy::U64 => 64,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, IntTy::I8 | IntTy::I16 | IntTy::I32 | IntTy::I64)
    }

    /// The type of the same width with no sign.
    pub fn unsigned(self) -> IntTy {
        IntTy::ALL[self as usize | 4]
    }

    /// The type of the same width with a sign.
    pub fn signed(self) -> IntTy {
        IntTy::ALL[self as usize & 3]
    }

    pub fn lowest(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn highest(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed()))) - 1
    }

    pub fn holds(self, number: i128) -> bool {
        (self.lowest()..=self.highest()).contains(&number)
    }
}

/// An integer of a known type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int {
    ty: IntTy,
    bits: u64,
}

impl Int {
    /// `number`, wrapped into `ty`.
    pub fn new(ty: IntTy, number: i128) -> Int {
        Int::from_bits(ty, number as u64)
    }

    /// The integer whose low bits are those of `bits`.
    pub fn from_bits(ty: IntTy, bits: u64) -> Int {
        let unused = 64 - ty.bits();
        let high = bits << unused;
        Int {
            ty,
            bits: if ty.is_signed() { (high as i64 >> unused) as u64 } else { high >> unused },
        }
    }

    pub fn ty(self) -> IntTy {
        self.ty
    }

    /// The value extended to 64 bits by its own sign, as `Op::Const` holds it.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The value's own bits, with zeros above them.
    pub fn low_bits(self) -> u64 {
        Int::from_bits(self.ty.unsigned(), self.bits).bits
    }

    /// The exact mathematical value.
    pub fn value(self) -> i128 {
        if self.ty.is_signed() { i128::from(self.bits as i64) } else { i128::from(self.bits) }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(out)
    }
}
