//! Reciprocals in fixed point (Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication", PLDI 1994).
//!
//! Let `m` be the next whole number above `2^p / d`, so that `m*d = 2^p + e` for some `e` from 1
//! to `d`. Then `x*m / 2^p` exceeds `x/d` by `x*e / (d * 2^p)`. While `x*e < 2^p` that is less than
//! `1/d`, which is too little to reach the next whole number.

/// `x * multiplier >> shift` is `x / d` rounded down, and one less than that for a negative `x`
/// that is rounded toward zero.
#[derive(Clone, Copy, Debug)]
pub struct Reciprocal {
    pub multiplier: i128,
    pub shift: i128,
}

/// The reciprocal of `divisor` with the least shift from `least_shift` on that is precise enough
/// for dividends up to `largest` in size, if its multiplier has at most 64 bits.
pub fn reciprocal(divisor: i128, largest: i128, least_shift: u32) -> Option<Reciprocal> {
    let (divisor, largest) = (u128::try_from(divisor).ok()?, largest.unsigned_abs());
    let multipliers = (least_shift..u128::BITS).map(|shift| (shift, (1 << shift) / divisor + 1));
    let mut fitting = multipliers.take_while(|&(_, multiplier)| multiplier <= u128::from(u64::MAX));
    let (shift, multiplier) = fitting.find(|&(shift, multiplier)| {
        (multiplier * divisor - (1 << shift)) * largest < 1 << shift
    })?;
    Some(Reciprocal { multiplier: multiplier as i128, shift: shift.into() })
}

/// The reciprocal that serves every 64-bit dividend. Its multiplier has 65 bits, of which the
/// highest is left out.
pub fn wide_reciprocal(divisor: i128) -> Reciprocal {
    let power = (divisor as u128).next_power_of_two();
    let multiplier = ((power - divisor as u128) << 64) / divisor as u128 + 1;
    Reciprocal { multiplier: multiplier as i128, shift: 64 + i128::from(power.trailing_zeros()) }
}

/// The number whose product with `odd` is 1, modulo `2^64`.
pub fn inverse(odd: i128) -> i128 {
    // An odd number is its own inverse in three bits, and each Newton step doubles that.
    let odd = odd as u64;
    (0..5)
        .fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
        .into()
}
