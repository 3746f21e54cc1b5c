//! Circular functions and their inverses, with the approximations of Moshier's Cephes library
//! (*Methods and Programs for Mathematical Functions*, 1989).

use core::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::{NAN, horner, odd};

pub fn sin(x: f64) -> f64 {
    Angle::new(x).map_or(NAN, |angle| odd(x, angle.sine()))
}

pub fn cos(x: f64) -> f64 {
    Angle::new(x).map_or(NAN, |angle| Angle { quarters: angle.quarters + 1, ..angle }.sine())
}

pub fn tan(x: f64) -> f64 {
    const P: [f64; 3] = [-13093.693918138379, 1153516.6483858742, -17956525.197648488];
    const Q: [f64; 5] =
        [1.0, 13681.296347069296, -1320892.3444021097, 25008380.18233579, -53869575.592945464];
    let Some(Angle { quarters, rest }) = Angle::new(x) else { return NAN };
    let square = rest * rest;
    let correction =
        if square > 1e-14 { square * horner(square, P) / horner(square, Q) } else { 0.0 };
    let tangent = rest + rest * correction;
    odd(x, if quarters % 2 == 1 { -1.0 / tangent } else { tangent })
}

/// The angle `quarters × π/2 + rest`, where `rest` is within ±π/4.
struct Angle {
    quarters: u64,
    rest: f64,
}

impl Angle {
    /// Reduces the magnitude of `x`, if it is finite.
    #[inline(always)]
    fn new(x: f64) -> Option<Angle> {
        // Cody and Waite: π/4 in parts so short that their multiples are exact.
        const PARTS: [f64; 3] = [0.7853981256484985, 3.774894707930798e-8, 2.6951514290790595e-15];
        const EXACT_BELOW: f64 = (1 << 29) as f64;
        let x = x.abs();
        if x < EXACT_BELOW {
            let eighths = ((x * (4.0 / PI)) as i32 + 1) & !1;
            let rest = PARTS.iter().fold(x, |rest, part| rest - f64::from(eighths) * part);
            return Some(Angle { quarters: eighths as u64 / 2, rest });
        }
        x.is_finite().then(|| Angle::huge(x))
    }

    /// Payne and Hanek's reduction: multiplies by just those bits of 4/π that reach the three
    /// lowest integer bits of the product, or its fraction.
    #[cold]
    fn huge(x: f64) -> Angle {
        /// 4/π in base 2^64. The first digit is the integer part.
        const FOUR_OVER_PI: [u64; 20] = [
            0x0000000000000001,
            0x45f306dc9c882a53,
            0xf84eafa3ea69bb81,
            0xb6c52b3278872083,
            0xfca2c757bd778ac3,
            0x6e48dc74849ba5c0,
            0x0c925dd413a32439,
            0xfc3bd63962534e7d,
            0xd1046bea5d768909,
            0xd338e04d68befc82,
            0x7323ac7306a673e9,
            0x3908bf177bf25076,
            0x3ff12fffbc0b301f,
            0xde5e2316b414da3e,
            0xda6cfd9e4f96136e,
            0x9e8c7ecd3cbfd45a,
            0xea4f758fd7cbe2f6,
            0x7a0e73ef14a525d4,
            0xd7f6bf623f1aba10,
            0xac06608df8f6d757,
        ];
        let mantissa = u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52);
        let skipped_bits = (x.to_bits() >> 52) as usize - 1014;
        let digit = |n: usize| {
            let at = skipped_bits / 64 + n;
            let pair = u128::from(FOUR_OVER_PI[at]) << 64 | u128::from(FOUR_OVER_PI[at + 1]);
            pair << (skipped_bits % 64) >> 64
        };
        let product = (digit(0) << 64 | digit(1))
            .wrapping_mul(mantissa)
            .wrapping_add((digit(2) * mantissa) >> 64);
        let (eighths, fraction) = ((product >> 125) as u64, product << 3);
        let dropped = 75u32.saturating_sub(fraction.leading_zeros());
        let fraction = libm::scalbn((fraction >> dropped) as f64, dropped as i32 - 128);
        Angle { quarters: eighths.div_ceil(2), rest: (fraction - (eighths % 2) as f64) * FRAC_PI_4 }
    }

    #[inline(always)]
    fn sine(self) -> f64 {
        const SINE: [f64; 6] = [
            1.5896230157654656e-10,
            -2.5050747762857807e-8,
            2.7557313621385722e-6,
            -0.0001984126982958954,
            0.008333333333322118,
            -0.1666666666666663,
        ];
        const COSINE: [f64; 6] = [
            -1.1358536521387682e-11,
            2.087570084197473e-9,
            -2.755731417929674e-7,
            2.4801587288851704e-5,
            -0.0013888888888873056,
            0.041666666666666595,
        ];
        let square = self.rest * self.rest;
        let value = match self.quarters % 2 {
            0 => self.rest + self.rest * square * horner(square, SINE),
            _ => 1.0 - 0.5 * square + square * square * horner(square, COSINE),
        };
        if self.quarters & 2 == 0 { value } else { -value }
    }
}

pub fn atan(x: f64) -> f64 {
    /// What π/2 loses when it is rounded to a float.
    const HALF_PI_TAIL: f64 = 6.123233995736766e-17;
    const TAN_THREE_EIGHTHS_PI: f64 = 2.414213562373095;
    odd(
        x,
        match x.abs() {
            x @ ..=0.66 => atan_near_zero(x),
            x @ ..=TAN_THREE_EIGHTHS_PI => {
                FRAC_PI_4 + atan_near_zero((x - 1.0) / (x + 1.0)) + HALF_PI_TAIL / 2.0
            }
            x => FRAC_PI_2 - atan_near_zero(1.0 / x) + HALF_PI_TAIL,
        },
    )
}

fn atan_near_zero(x: f64) -> f64 {
    const P: [f64; 5] = [
        -0.8750608600031904,
        -16.157537187333652,
        -75.00855792314705,
        -122.88666844901361,
        -64.85021904942025,
    ];
    const Q: [f64; 6] = [
        1.0,
        24.858464901423062,
        165.02700983169885,
        432.88106049129027,
        485.3903996359137,
        194.5506571482614,
    ];
    let square = x * x;
    x + x * (square * horner(square, P) / horner(square, Q))
}

pub fn atan2(y: f64, x: f64) -> f64 {
    if x == 0.0 || y == 0.0 || !x.is_finite() || !y.is_finite() {
        return libm::atan2(y, x);
    }
    let angle = atan(y / x);
    if x > 0.0 { angle } else { angle + PI.copysign(y) }
}

pub fn asin(x: f64) -> f64 {
    let (sine, cosine) = (x.abs(), libm::sqrt(1.0 - x * x));
    odd(x, if sine > 0.7 { FRAC_PI_2 - atan(cosine / sine) } else { atan(sine / cosine) })
}
