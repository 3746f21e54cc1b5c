//! Real numbers for constant arithmetic: exact fractions while they are of a sensible size.
//!
//! The spec asks for a mantissa of 256 bits at least. We keep a fraction exact until its terms
//! outgrow [`EXACT_BITS`], and then round it to [`ROUNDED_BITS`]. The power of two is kept apart,
//! so `1e1000000` takes no more room than `1e1000`.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

const EXACT_BITS: u64 = 4096;
const ROUNDED_BITS: i64 = 512;
/// The largest binary exponent, of either sign.
const MAX_EXPONENT: i64 = i32::MAX as i64;

/// `fraction * 2^exponent`. Both terms of the fraction are odd, so equal numbers look the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Real {
    fraction: BigRational,
    exponent: i64,
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
struct Format {
    precision: i64,
    /// The smallest positive number is two to this power.
    least_exponent: i64,
}

const BINARY32: Format = Format { precision: 24, least_exponent: -149 };
const BINARY64: Format = Format { precision: 53, least_exponent: -1074 };

impl Real {
    pub fn zero() -> Real {
        Real { fraction: BigRational::zero(), exponent: 0 }
    }

    pub fn from_integer(value: BigInt) -> Real {
        Real::scaled(BigRational::from_integer(value), 0)
    }

    /// `None` for an infinity or a NaN.
    pub fn from_f64(value: f64) -> Option<Real> {
        let (mantissa, exponent, sign) = num_traits::Float::integer_decode(value);
        let mantissa = BigInt::from(mantissa) * sign;
        value.is_finite().then(|| Real::scaled(mantissa.into(), exponent.into()))
    }

    /// `mantissa * 2^twos * 10^tens`.
    pub fn from_scientific(mantissa: BigInt, twos: i64, tens: i64) -> Real {
        let mantissa = Real::scaled(mantissa.into(), twos + tens);
        let fives = Real::power_of_five(tens.unsigned_abs());
        if tens < 0 { mantissa.divide(&fives) } else { mantissa.multiply(&fives) }
    }

    fn power_of_five(exponent: u64) -> Real {
        if let Some(small) = exponent.try_into().ok().and_then(|small| 5u128.checked_pow(small)) {
            return Real::from_integer(small.into());
        }
        let root = Real::power_of_five(exponent / 2);
        root.multiply(&root).multiply(&Real::power_of_five(exponent % 2))
    }

    /// Brings `fraction * 2^exponent`, whose fraction is in lowest terms, into normal form.
    fn scaled(fraction: BigRational, exponent: i64) -> Real {
        let (numerator, denominator) = fraction.into_raw();
        let Some(up) = numerator.trailing_zeros() else { return Real::zero() };
        let down = denominator.trailing_zeros().unwrap_or(0);
        let real = Real {
            fraction: BigRational::new_raw(numerator >> up, denominator >> down),
            exponent: exponent + up as i64 - down as i64,
        };
        if real.exponent < -MAX_EXPONENT {
            return Real::zero();
        }
        if real.fraction.numer().bits().max(real.fraction.denom().bits()) <= EXACT_BITS {
            return real;
        }
        let unit = real.floor_log2() + 1 - ROUNDED_BITS;
        Real::scaled(real.round_to_multiple(unit).into(), unit)
    }

    pub fn is_zero(&self) -> bool {
        self.fraction.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.fraction.is_negative()
    }

    pub fn is_too_large(&self) -> bool {
        self.exponent > MAX_EXPONENT
    }

    pub fn is_integer(&self) -> bool {
        self.fraction.denom().is_one() && self.exponent >= 0
    }

    /// The value, if it is an integer small enough to write out.
    pub fn to_integer(&self) -> Option<BigInt> {
        let fits = self.is_integer() && self.exponent <= EXACT_BITS as i64;
        fits.then(|| self.fraction.numer() << self.exponent)
    }

    pub fn negate(&self) -> Real {
        Real { fraction: -&self.fraction, exponent: self.exponent }
    }

    pub fn add(&self, other: &Real) -> Real {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other.clone() } else { self.clone() };
        }
        let (high, low) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let distance = high.exponent - low.exponent;
        if distance > 4 * EXACT_BITS as i64 {
            // The sum would be rounded, and `low` is far below its last place.
            return high.clone();
        }
        let aligned = &high.fraction * (BigInt::one() << distance);
        Real::scaled(aligned + &low.fraction, low.exponent)
    }

    pub fn subtract(&self, other: &Real) -> Real {
        self.add(&other.negate())
    }

    pub fn multiply(&self, other: &Real) -> Real {
        Real::scaled(&self.fraction * &other.fraction, self.exponent + other.exponent)
    }

    /// `other` must not be zero.
    pub fn divide(&self, other: &Real) -> Real {
        Real::scaled(&self.fraction / &other.fraction, self.exponent - other.exponent)
    }

    pub fn compare(&self, other: &Real) -> Ordering {
        self.subtract(other).fraction.numer().cmp(&BigInt::zero())
    }

    /// The nearest `float64`, which may be infinite. Constants have no negative zero.
    pub fn to_f64(&self) -> f64 {
        self.round_to(BINARY64)
    }

    pub fn to_f32(&self) -> f32 {
        self.round_to(BINARY32) as f32
    }

    /// The decimal logarithm of the magnitude, roughly. For printing what no `f64` holds.
    pub fn log10(&self) -> f64 {
        let scale = self.floor_log2();
        let reduced = Real { fraction: self.fraction.abs(), exponent: self.exponent - scale };
        reduced.to_f64().log10() + scale as f64 * std::f64::consts::LOG10_2
    }

    fn round_to(&self, format: Format) -> f64 {
        if self.is_zero() || self.floor_log2() < format.least_exponent - 1 {
            return 0.0;
        }
        let unit = (self.floor_log2() + 1 - format.precision).max(format.least_exponent);
        let mantissa = self.round_to_multiple(unit).to_f64().unwrap_or(f64::INFINITY);
        // In two steps, because the smallest units are themselves below the normal range.
        let unit = unit.min(2000) as i32;
        mantissa * 2f64.powi(unit / 2) * 2f64.powi(unit - unit / 2) + 0.0
    }

    /// The exponent of the highest set bit. The value must not be zero.
    fn floor_log2(&self) -> i64 {
        let (numerator, denominator) = (self.fraction.numer(), self.fraction.denom());
        let (above, below) = (numerator.bits(), denominator.bits());
        let smaller = numerator.magnitude() << below < denominator.magnitude() << above;
        above as i64 - below as i64 - i64::from(smaller) + self.exponent
    }

    /// How many times `2^unit` goes into this number, to the nearest integer, with ties to even.
    fn round_to_multiple(&self, unit: i64) -> BigInt {
        let shift = self.exponent - unit;
        let numerator = self.fraction.numer() << shift.max(0);
        let denominator = self.fraction.denom() << (-shift).max(0);
        let (floor, remainder) = numerator.div_mod_floor(&denominator);
        match (remainder << 1u8).cmp(&denominator) {
            Ordering::Less => floor,
            Ordering::Equal if floor.is_even() => floor,
            _ => floor + 1,
        }
    }
}
