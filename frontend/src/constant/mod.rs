//! The values of constant expressions, which Go computes exactly.
//!
//! A value always has the form of its type: a `float64` constant is a [`Constant::Float`] even
//! when it is whole. So equal constants of one type are equal as Rust values.

mod arithmetic;
mod display;
mod real;
mod text;

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

pub use display::quote;
pub use real::Real;
pub use text::Text;

use crate::syntax::ast::Literal;

/// An integer constant has at most this many bits, as under Go's compiler.
pub const MAX_INTEGER_BITS: u64 = 512;
/// A string constant has at most this many bytes.
pub const MAX_STRING_BYTES: usize = 1 << 28;
/// A number is written with at most this many characters, as under Go's compiler.
pub const MAX_LITERAL_LENGTH: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Bool(bool),
    String(Rc<Text>),
    /// Holds every value of every integer type.
    Int(i128),
    /// Only for what [`Constant::Int`] cannot hold.
    BigInt(Rc<BigInt>),
    Float(Rc<Real>),
    /// The real and the imaginary part.
    Complex(Rc<[Real; 2]>),
}

impl Constant {
    /// `None` for a number that is too long, or whose exponent is out of all range.
    pub fn from_literal(literal: &Literal) -> Option<Constant> {
        Some(match literal {
            Literal::Int(value) => Constant::Int((*value).into()),
            Literal::Rune(value) => Constant::Int((*value).into()),
            Literal::String(bytes) => Constant::string(bytes),
            Literal::BigInt(text) => Constant::integer(parse_integer(text)?),
            Literal::Float(text) => Constant::float(parse_real(text)?),
            Literal::Imaginary(text) => Constant::complex(Real::zero(), parse_real(text)?),
        })
    }

    pub fn string(bytes: &[u8]) -> Constant {
        Constant::String(Rc::new(Text::new(bytes)))
    }

    pub fn integer(value: BigInt) -> Constant {
        value.to_i128().map_or_else(|| Constant::BigInt(Rc::new(value)), Constant::Int)
    }

    pub fn float(value: Real) -> Constant {
        Constant::Float(Rc::new(value))
    }

    pub fn complex(real: Real, imaginary: Real) -> Constant {
        Constant::Complex(Rc::new([real, imaginary]))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Constant::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Constant::String(text) = self { Some(text.bytes()) } else { None }
    }

    /// Any whole number that fits, whatever its form.
    pub fn to_i128(&self) -> Option<i128> {
        match self {
            Constant::Int(value) => Some(*value),
            _ => self.to_big_integer()?.to_i128(),
        }
    }

    /// The real part of any number, rounded.
    pub fn to_f64(&self) -> Option<f64> {
        self.parts().map(|[real, _]| real.to_f64())
    }

    /// The real and imaginary parts of any number.
    pub fn parts(&self) -> Option<[Real; 2]> {
        match self {
            Constant::Bool(_) | Constant::String(_) => None,
            Constant::Int(value) => Some([Real::from_integer((*value).into()), Real::zero()]),
            Constant::BigInt(value) => Some([Real::from_integer((**value).clone()), Real::zero()]),
            Constant::Float(value) => Some([(**value).clone(), Real::zero()]),
            Constant::Complex(parts) => Some((**parts).clone()),
        }
    }

    /// Any number whose imaginary part is zero.
    pub fn to_real(&self) -> Option<Real> {
        self.parts().and_then(|[real, imaginary]| imaginary.is_zero().then_some(real))
    }

    /// Any whole number, in the form of an integer.
    pub fn to_integer(&self) -> Option<Constant> {
        match self {
            Constant::Int(_) | Constant::BigInt(_) => Some(self.clone()),
            _ => self.to_big_integer().map(Constant::integer),
        }
    }

    fn to_big_integer(&self) -> Option<BigInt> {
        match self {
            Constant::Int(value) => Some((*value).into()),
            Constant::BigInt(value) => Some((**value).clone()),
            _ => self.to_real()?.to_integer(),
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Constant::Int(_) | Constant::BigInt(_))
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Constant::Int(value) => *value == 0,
            _ => self.parts().is_some_and(|parts| parts.iter().all(Real::is_zero)),
        }
    }

    pub fn is_negative(&self) -> bool {
        match self {
            Constant::Int(value) => *value < 0,
            Constant::BigInt(value) => value.is_negative(),
            _ => self.to_real().is_some_and(|real| real.is_negative()),
        }
    }

    /// Whether the value has outgrown the stated limits.
    pub fn is_too_large(&self) -> bool {
        match self {
            Constant::Bool(_) | Constant::Int(_) => false,
            Constant::String(text) => text.len() > MAX_STRING_BYTES,
            Constant::BigInt(value) => value.bits() > MAX_INTEGER_BITS,
            Constant::Float(value) => value.is_too_large(),
            Constant::Complex(parts) => parts.iter().any(Real::is_too_large),
        }
    }
}

/// Splits off `0x`, `0o` or `0b`.
fn split_radix(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    }
}

fn parse_digits(digits: &str, radix: u32) -> Option<BigInt> {
    (digits.len() <= MAX_LITERAL_LENGTH).then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
}

fn parse_integer(text: &str) -> Option<BigInt> {
    match split_radix(text) {
        (10, digits) if digits.starts_with('0') => parse_digits(digits, 8),
        (radix, digits) => parse_digits(digits, radix),
    }
}

fn parse_real(text: &str) -> Option<Real> {
    let (radix, rest) = split_radix(text);
    let markers = if radix == 16 { ['p', 'P'] } else { ['e', 'E'] };
    let (mantissa, exponent) = rest.split_once(markers).unwrap_or((rest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = parse_digits(&format!("{whole}{fraction}"), radix)?;
    // Zero is zero, however large its exponent.
    let exponent = if mantissa.bits() == 0 { 0 } else { i64::from(exponent.parse::<i32>().ok()?) };
    let places = fraction.len() as i64;
    Some(match radix {
        16 => Real::from_scientific(mantissa, exponent - 4 * places, 0),
        _ => Real::from_scientific(mantissa, 0, exponent - places),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::ast::BinaryOp;

    fn real(text: &str) -> Real {
        parse_real(text).unwrap()
    }

    #[test]
    fn rounding_agrees_with_rust() {
        let texts = [
            "0.1",
            "1e23",
            "4.9e-324",
            "2.4e-324",
            "2.5e-324",
            "2.2250738585072011e-308",
            "1.7976931348623158e308",
            "1.7976931348623159e308",
            "9007199254740993",
            "1.00000017881393432617187499",
            "3.4028235677973366e38",
            "3.4028235677973367e38",
            "7e-46",
            "7.1e-46",
            "1e5000",
            "1e-5000",
        ];
        for text in texts {
            assert_eq!(real(text).to_f64(), text.parse::<f64>().unwrap(), "{text}");
            assert_eq!(real(text).to_f32(), text.parse::<f32>().unwrap(), "{text}");
        }
    }

    #[test]
    fn fractions_are_exact() {
        assert_eq!(real("0.1").add(&real("0.2")), real("0.3"));
        assert_eq!(real("0x1.8p1"), real("3"));
        assert_eq!(real("1e1000000").divide(&real("1e999999")).to_f64(), 10.0);
    }

    #[test]
    fn small_integers_spill_and_come_back() {
        let big = Constant::Int(i128::MAX).binary(BinaryOp::Add, &Constant::Int(1)).unwrap();
        assert!(matches!(big, Constant::BigInt(_)));
        assert_eq!(big, Constant::Int(1).shift(BinaryOp::Shl, 127).unwrap());
        assert_eq!(big.binary(BinaryOp::Sub, &Constant::Int(1)), Some(Constant::Int(i128::MAX)));
    }

    #[test]
    fn numbers_print_as_in_go() {
        let shown = ["1.5", "100000", "1e6", "0.00001", "3.14159265", "2e1000"]
            .map(|text| Constant::float(real(text)).to_string());
        assert_eq!(shown, ["1.5", "100000", "1e+06", "1e-05", "3.14159", "2e+1000"]);
    }
}
