//! Exponentials, logarithms, powers and roots.

use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E};
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use libm::{frexp, scalbn, sqrt};

use super::{NAN, horner, odd, saturate};

/// ln 2 in two parts, the first so short that its multiples are exact.
const LN_2_HEAD: f64 = 0.6931471803691238;
const LN_2_TAIL: f64 = 1.9082149292705877e-10;

/// Shibata, "Efficient evaluation methods of elementary functions suitable for SIMD computation"
/// (2010): take out a power of two, sum the series of `e^r - 1` for a sixteenth of the rest, and
/// double the argument four times.
pub fn exp(x: f64) -> f64 {
    if has_fma() { exp_with(x, hardware_fma) } else { exp_with(x, |x, y, z| x * y + z) }
}

#[inline(always)]
fn exp_with(x: f64, fused: impl Fn(f64, f64, f64) -> f64) -> f64 {
    const LN_2_PARTS: [f64; 2] = [0.693147180559663, 2.8235290563031577e-13];
    const FACTORIALS: [f64; 7] = [5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    /// Adding this and taking it away rounds to an integer.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let x = x.clamp(-800.0, 800.0);
    let twos = x * LOG2_E + ROUNDER - ROUNDER;
    let rest = LN_2_PARTS.iter().fold(x, |rest, part| fused(-twos, *part, rest)) / 16.0;
    let series =
        FACTORIALS.iter().fold(1.0 / 40320.0, |sum, factorial| fused(sum, rest, 1.0 / factorial));
    let half = (0..3).fold(rest * series, |less_one, _| less_one * (less_one + 2.0));
    scalbn(fused(half, half + 2.0, 1.0), twos as i32)
}

/// Go fuses where the processor can, so its last bit depends on the processor, and so does ours.
fn has_fma() -> bool {
    const FMA_AND_AVX: u32 = 1 << 12 | 1 << 27 | 1 << 28;
    static FEATURES: AtomicU32 = AtomicU32::new(0);
    if FEATURES.load(Relaxed) == 0 {
        FEATURES.store(core::arch::x86_64::__cpuid(1).ecx, Relaxed);
    }
    FEATURES.load(Relaxed) & FMA_AND_AVX == FMA_AND_AVX
}

#[inline(always)]
fn hardware_fma(mut x: f64, y: f64, z: f64) -> f64 {
    // SAFETY: arithmetic on registers, reached only where `has_fma` holds.
    unsafe {
        core::arch::asm!(
            "vfmadd213sd {}, {}, {}", inout(xmm_reg) x, in(xmm_reg) y, in(xmm_reg) z,
            options(nomem, nostack, preserves_flags),
        );
    }
    x
}

/// FreeBSD's method for `exp`, after a reduction that is exact in base two.
pub fn exp2(x: f64) -> f64 {
    const P: [f64; 5] = [
        4.1381367970572385e-8,
        -1.6533902205465252e-6,
        6.613756321437934e-5,
        -0.0027777777777015593,
        0.16666666666666666,
    ];
    if x < -1074.0 {
        return 0.0;
    }
    let x = x.clamp(-1074.0, 1025.0);
    let twos = (x + 0.5f64.copysign(x)) as i32;
    let fraction = x - f64::from(twos);
    let (head, tail) = (fraction * LN_2_HEAD, fraction * LN_2_TAIL);
    let rest = head + tail;
    let correction = rest - rest * rest * horner(rest * rest, P);
    scalbn(1.0 + (head + (tail + rest * correction / (2.0 - correction))), twos)
}

/// FreeBSD's method. The `libm` crate has a later version, which sums in another order.
pub fn log(x: f64) -> f64 {
    const ODD_TERMS: [f64; 4] =
        [0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735];
    const EVEN_TERMS: [f64; 3] = [0.15313837699209373, 0.22222198432149784, 0.3999999999940942];
    if !(x > 0.0 && x < f64::INFINITY) {
        return if x < 0.0 { NAN } else { libm::log(x) };
    }
    let (excess, twos) = match frexp(x) {
        (fraction @ ..=FRAC_1_SQRT_2, twos) => (fraction * 2.0 - 1.0, f64::from(twos - 1)),
        (fraction, twos) => (fraction - 1.0, f64::from(twos)),
    };
    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    let fourth = square * square;
    let series = square * horner(fourth, ODD_TERMS) + fourth * horner(fourth, EVEN_TERMS);
    let half_square = 0.5 * excess * excess;
    let small = ratio * (half_square + series) + twos * LN_2_TAIL;
    twos * LN_2_HEAD + (excess - (half_square - small))
}

pub fn log2(x: f64) -> f64 {
    match frexp(x) {
        (0.5, twos) => f64::from(twos - 1),
        (fraction, twos) => log(fraction) * LOG2_E + f64::from(twos),
    }
}

/// `x^y` as `x^fraction × x^whole`: the first through `exp` and `log`, the second by squaring.
pub fn pow(x: f64, y: f64) -> f64 {
    /// With a larger exponent every result is 0, 1 or infinite.
    const LARGEST: f64 = (1u64 << 63) as f64;
    if !(x != 0.0 && x.is_finite() && y.abs() < LARGEST) {
        return libm::pow(x, y);
    }
    if y.abs() == 0.5 {
        return if y > 0.0 { sqrt(x) } else { 1.0 / sqrt(x) };
    }
    let mut whole = y.abs() as i64;
    whole += i64::from(y.abs() - whole as f64 > 0.5);
    let fraction = y.abs() - whole as f64;
    let start = if fraction == 0.0 { 1.0 } else { exp(fraction * log(x)) };
    let (mantissa, twos) = scaled_power(start, x, whole);
    if y < 0.0 { scalbn(1.0 / mantissa, -twos) } else { scalbn(mantissa, twos) }
}

/// `factor × base^exponent` as a mantissa and a power of two, which cannot overflow on the way.
fn scaled_power(factor: f64, base: f64, exponent: i64) -> (f64, i32) {
    let (mut product, mut product_twos) = (factor, 0);
    let (mut square, square_twos) = frexp(base);
    let mut square_twos = i128::from(square_twos);
    for bit in 0..i64::BITS - exponent.leading_zeros() {
        if exponent >> bit & 1 == 1 {
            product *= square;
            product_twos += square_twos;
        }
        square *= square;
        let below_half = square < 0.5;
        square *= if below_half { 2.0 } else { 1.0 };
        square_twos = square_twos * 2 - i128::from(below_half);
    }
    (product, product_twos.clamp(-1 << 20, 1 << 20) as i32)
}

/// Combines a power of 10^32 with a smaller one, so it rounds twice, as Go's does.
pub fn pow10(n: i64) -> f64 {
    const SMALL: [f64; 32] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
    ];
    const UP: [f64; 10] = [1e0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288];
    const DOWN: [f64; 11] =
        [1e0, 1e-32, 1e-64, 1e-96, 1e-128, 1e-160, 1e-192, 1e-224, 1e-256, 1e-288, 1e-320];
    let size = saturate(n).unsigned_abs() as usize;
    match n {
        0.. => UP.get(size / 32).unwrap_or(&f64::INFINITY) * SMALL[size % 32],
        _ => DOWN.get(size / 32).unwrap_or(&0.0) / SMALL[size % 32],
    }
}

pub fn hypot(p: f64, q: f64) -> f64 {
    let (p, q) = (p.abs(), q.abs());
    let (long, short) = if p < q { (q, p) } else { (p, q) };
    if p == f64::INFINITY || q == f64::INFINITY {
        f64::INFINITY
    } else if short == 0.0 {
        long
    } else {
        long * sqrt(1.0 + (short / long) * (short / long))
    }
}

/// Kahan's method, from fdlibm: guess by dividing the exponent by three, refine to 23 bits with a
/// rational function, and finish with one Newton step from just above the root.
pub fn cbrt(x: f64) -> f64 {
    let size = x.abs();
    if size == 0.0 || !size.is_finite() {
        return x;
    }
    let guess = f64::from_bits(match size.is_subnormal() {
        true => scalbn(size, 54).to_bits() / 3 + (696_219_795 << 32),
        false => size.to_bits() / 3 + (715_094_163 << 32),
    });
    let error = 19.0 / 35.0 + guess * guess / size * guess;
    let refined =
        guess * (5.0 / 14.0 + 45.0 / 28.0 / (error + 99.0 / 70.0 - 864.0 / 1225.0 / error));
    let above = f64::from_bits(((refined.to_bits() >> 30) + 1) << 30);
    let quotient = size / (above * above);
    odd(x, above + above * ((quotient - above) / (2.0 * above + quotient)))
}
