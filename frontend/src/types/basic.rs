//! The predeclared types, the types of untyped constants, and which values each can hold.

use std::ops::{BitOr, RangeInclusive};

use crate::constant::{Constant, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Basic {
    /// The type of something erroneous. No further error mentions it.
    Invalid,
    Bool,
    Int,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Uintptr,
    Float32,
    Float64,
    Complex64,
    Complex128,
    String,
    UnsafePointer,
    UntypedBool,
    // Where two kinds of number meet, the later one wins.
    UntypedInt,
    UntypedRune,
    UntypedFloat,
    UntypedComplex,
    UntypedString,
    UntypedNil,
}

/// A set of kinds of basic type, such as those that an operator applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(u8);

impl Class {
    pub const NONE: Class = Class(0);
    pub const BOOLEAN: Class = Class(1);
    pub const SIGNED: Class = Class(2);
    pub const UNSIGNED: Class = Class(4);
    pub const FLOAT: Class = Class(8);
    pub const COMPLEX: Class = Class(16);
    pub const STRING: Class = Class(32);
    pub const INTEGER: Class = Class::SIGNED.or(Class::UNSIGNED);
    pub const REAL: Class = Class::INTEGER.or(Class::FLOAT);
    pub const NUMERIC: Class = Class::REAL.or(Class::COMPLEX);
    pub const ORDERED: Class = Class::REAL.or(Class::STRING);
    /// What a constant can be.
    pub const CONSTANT: Class = Class::NUMERIC.or(Class::STRING).or(Class::BOOLEAN);

    const fn or(self, other: Class) -> Class {
        Class(self.0 | other.0)
    }
}

impl BitOr for Class {
    type Output = Class;

    fn bitor(self, other: Class) -> Class {
        self.or(other)
    }
}

/// Why a type cannot hold a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Overflows,
    Truncated,
    /// A string for a number, say.
    WrongKind,
}

/// Each basic type with its name, class and size, in the order of the enum.
pub(super) const BASICS: [(Basic, &str, Class, u64); 26] = [
    (Basic::Invalid, "invalid type", Class::NONE, 8),
    (Basic::Bool, "bool", Class::BOOLEAN, 1),
    (Basic::Int, "int", Class::SIGNED, 8),
    (Basic::Int8, "int8", Class::SIGNED, 1),
    (Basic::Int16, "int16", Class::SIGNED, 2),
    (Basic::Int32, "int32", Class::SIGNED, 4),
    (Basic::Int64, "int64", Class::SIGNED, 8),
    (Basic::Uint, "uint", Class::UNSIGNED, 8),
    (Basic::Uint8, "uint8", Class::UNSIGNED, 1),
    (Basic::Uint16, "uint16", Class::UNSIGNED, 2),
    (Basic::Uint32, "uint32", Class::UNSIGNED, 4),
    (Basic::Uint64, "uint64", Class::UNSIGNED, 8),
    (Basic::Uintptr, "uintptr", Class::UNSIGNED, 8),
    (Basic::Float32, "float32", Class::FLOAT, 4),
    (Basic::Float64, "float64", Class::FLOAT, 8),
    (Basic::Complex64, "complex64", Class::COMPLEX, 8),
    (Basic::Complex128, "complex128", Class::COMPLEX, 16),
    (Basic::String, "string", Class::STRING, 16),
    (Basic::UnsafePointer, "unsafe.Pointer", Class::NONE, 8),
    (Basic::UntypedBool, "untyped bool", Class::BOOLEAN, 1),
    (Basic::UntypedInt, "untyped int", Class::SIGNED, 8),
    (Basic::UntypedRune, "untyped rune", Class::SIGNED, 4),
    (Basic::UntypedFloat, "untyped float", Class::FLOAT, 8),
    (Basic::UntypedComplex, "untyped complex", Class::COMPLEX, 16),
    (Basic::UntypedString, "untyped string", Class::STRING, 16),
    (Basic::UntypedNil, "untyped nil", Class::NONE, 8),
];

impl Basic {
    pub fn all() -> impl Iterator<Item = Basic> {
        BASICS.iter().map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        BASICS[self as usize].1
    }

    pub fn is(self, class: Class) -> bool {
        BASICS[self as usize].2.0 & class.0 != 0
    }

    pub fn size(self) -> u64 {
        BASICS[self as usize].3
    }

    pub fn is_untyped(self) -> bool {
        self >= Basic::UntypedBool
    }

    /// The values of a typed integer.
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << (8 * self.size());
        if self.is(Class::UNSIGNED) { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }

    /// Spec, "Representability": `value` in the form of this type, and rounded to it.
    pub fn represent(self, value: &Constant) -> Result<Constant, Misfit> {
        match value {
            Constant::Bool(_) if self.is(Class::BOOLEAN) => Ok(value.clone()),
            Constant::String(_) if self.is(Class::STRING) => Ok(value.clone()),
            Constant::Bool(_) | Constant::String(_) => Err(Misfit::WrongKind),
            _ if self.is(Class::INTEGER) => match value.to_integer() {
                Some(whole) if self.is_untyped() => Ok(whole),
                Some(Constant::Int(whole)) if self.range().contains(&whole) => {
                    Ok(Constant::Int(whole))
                }
                _ if value.is_integer() => Err(Misfit::Overflows),
                _ => Err(Misfit::Truncated),
            },
            _ if self.is(Class::FLOAT) => {
                Ok(Constant::float(self.round(value.to_real().ok_or(Misfit::Overflows)?)?))
            }
            _ if self.is(Class::COMPLEX) => {
                let [real, imaginary] = value.parts().ok_or(Misfit::WrongKind)?;
                Ok(Constant::complex(self.round(real)?, self.round(imaginary)?))
            }
            _ => Err(Misfit::WrongKind),
        }
    }

    fn round(self, real: Real) -> Result<Real, Misfit> {
        let rounded = match self {
            Basic::Float32 | Basic::Complex64 => Real::from_f64(real.to_f32().into()),
            Basic::Float64 | Basic::Complex128 => Real::from_f64(real.to_f64()),
            _ => Some(real),
        };
        rounded.ok_or(Misfit::Overflows)
    }
}
