//! The functions of package `math` that are too large to inline.
//!
//! People compare printed floats, so each function uses the published method that Go uses on
//! x86-64, with its operations in the same order. Where that method is FreeBSD's, the `libm`
//! crate supplies it. `docs/differences.md` lists the functions whose last bit can differ.

mod exponential;
mod hyperbolic;
mod special;
mod trigonometric;

use crate::call::Pair;

/// The NaN that Go's `math.NaN` returns.
const NAN: f64 = f64::from_bits(0x7ff8_0000_0000_0001);

macro_rules! export {
    ($($symbol:ident($($argument:ident: $type:ty),*) = $body:expr;)*) => {$(
        pub extern "C" fn $symbol($($argument: $type),*) -> f64 {
            $body
        }
    )*};
}

export! {
    modulo(x: f64, y: f64) = libm::fmod(x, y);
    remainder(x: f64, y: f64) = libm::remainder(x, y);
    ldexp(x: f64, exponent: i64) = libm::scalbn(x, saturate(exponent));
    hypot(p: f64, q: f64) = exponential::hypot(p, q);
    cbrt(x: f64) = exponential::cbrt(x);
    pow(x: f64, y: f64) = exponential::pow(x, y);
    pow10(n: i64) = exponential::pow10(n);
    exp(x: f64) = exponential::exp(x);
    exp2(x: f64) = exponential::exp2(x);
    expm1(x: f64) = libm::expm1(x);
    log(x: f64) = exponential::log(x);
    log2(x: f64) = exponential::log2(x);
    log10(x: f64) = exponential::log(x) * core::f64::consts::LOG10_E;
    log1p(x: f64) = libm::log1p(x);
    sin(x: f64) = trigonometric::sin(x);
    cos(x: f64) = trigonometric::cos(x);
    tan(x: f64) = trigonometric::tan(x);
    asin(x: f64) = trigonometric::asin(x);
    acos(x: f64) = core::f64::consts::FRAC_PI_2 - trigonometric::asin(x);
    atan(x: f64) = trigonometric::atan(x);
    atan2(y: f64, x: f64) = trigonometric::atan2(y, x);
    sinh(x: f64) = hyperbolic::sinh(x);
    cosh(x: f64) = hyperbolic::cosh(x);
    tanh(x: f64) = hyperbolic::tanh(x);
    asinh(x: f64) = hyperbolic::asinh(x);
    acosh(x: f64) = hyperbolic::acosh(x);
    atanh(x: f64) = libm::atanh(x);
    erf(x: f64) = libm::erf(x);
    erfc(x: f64) = libm::erfc(x);
    erfinv(x: f64) = special::erfinv(x);
    gamma(x: f64) = special::gamma(x);
    j0(x: f64) = libm::j0(x);
    j1(x: f64) = if x == 0.0 || x.is_infinite() { 0.0 } else { libm::j1(x) };
    jn(n: i64, x: f64) = if n != 0 && (x == 0.0 || x.is_infinite()) { 0.0 } else { libm::jn(saturate(n), x) };
    y0(x: f64) = libm::y0(x);
    y1(x: f64) = libm::y1(x);
    yn(n: i64, x: f64) = libm::yn(saturate(n), x);
}

/// Two results for Go. A float travels as its bits, because both must be integer words.
type Words = Pair<u64, i64>;

pub extern "C" fn frexp(x: f64) -> Words {
    let (fraction, exponent) = libm::frexp(x);
    Pair(fraction.to_bits(), exponent.into())
}

pub extern "C" fn lgamma(x: f64) -> Words {
    let (logarithm, sign) = if x.is_infinite() { (x, 1) } else { libm::lgamma_r(x) };
    Pair(logarithm.to_bits(), if x == 0.0 { 1 } else { sign.into() })
}

/// The quotient and remainder of `high:low` by `divisor`, which must exceed `high`.
pub extern "C" fn rt_bits_divide_wide(high: u64, low: u64, divisor: u64) -> Words {
    let (quotient, remainder);
    // SAFETY: `div` touches only the named registers, and the quotient fits by the precondition.
    unsafe {
        core::arch::asm!(
            "div {}", in(reg) divisor, inout("rax") low => quotient, inout("rdx") high => remainder,
            options(pure, nomem, nostack),
        );
    }
    Pair(quotient, remainder)
}

fn saturate(n: i64) -> i32 {
    n.clamp(-i64::from(i32::MAX), i32::MAX.into()) as i32
}

/// Evaluates a polynomial, highest coefficient first, by Horner's rule.
#[inline(always)]
fn horner<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * x + coefficient)
}

/// Negates `magnitude` if `x` is negative or -0: the value at `x` of an odd function.
fn odd(x: f64, magnitude: f64) -> f64 {
    if x.is_sign_negative() { -magnitude } else { magnitude }
}
