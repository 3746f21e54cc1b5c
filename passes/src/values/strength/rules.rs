//! Ways to multiply and divide by a constant. One test checks each on all 8-bit inputs.

use ir::{BinOp, Cmp, Int, IntTy};

use super::magic::{Reciprocal, inverse, reciprocal, wide_reciprocal};
use crate::algebra::{Formula, Match, RuleSet, rule};

#[rustfmt::skip]
pub static CONSTANTS: RuleSet = RuleSet::new(&[
    rule("mul-to-shift", "multiplying by a power of two is a shift", "(mul x c)", |m| Some(m.x() << power(m, m.c())?)),
    rule("mul-to-add", "the factor is one more than a power of two", "(mul x c)",
        |m| Some((m.x() << power(m, m.c() - 1)?) + m.x())),
    rule("mul-to-sub", "the factor is one less than a power of two", "(mul x c)",
        |m| Some((m.x() << power(m, m.c() + 1)?) - m.x())),
    rule("mul-to-neg", "the factor is minus a power of two", "(mul x c)", |m| Some(-(m.x() << power(m, -m.c())?))),
    rule("mul-to-sub-from", "the factor is one minus a power of two", "(mul x c)",
        |m| Some(m.x() - (m.x() << power(m, 1 - m.c())?))),
    rule("mul-commutes", "the order of factors does not matter", "(mul c x)", |m| Some(m.x() * m.c())),

    rule("div-to-shift", "dividing by a power of two is a shift, if the dividend is not negative", "(div x c)",
        |m| Some(m.x() >> exact_power(m.c()).filter(|_| is_natural(m))?)),
    rule("div-to-rounded-shift", "a shift rounds down, so a negative dividend is first raised", "(div x c)", rounded_shift),
    rule("div-to-compare", "the quotient is 0 or 1", "(div x c)",
        |m| (is_natural(m) && m.x_range().high < 2 * m.c()).then(|| m.int(m.c()).compare(Cmp::Le, m.x()).to(m.ty()))),
    rule("div-by-negative", "the sign of the divisor can be applied last", "(div x c)",
        |m| (m.c() < 0 && m.c() != m.ty().lowest()).then(|| -(m.x() / -m.c()))),
    rule("div-by-lowest", "only the lowest integer is as large as itself", "(div x c)",
        |m| (m.c() < 0 && m.c() == m.ty().lowest()).then(|| m.x().compare_with(Cmp::Eq, m.c()).to(m.ty()))),
    rule("div-by-even", "the divisor's factors of two can be shifted out first", "(div x c)", |m| {
        let twos = i128::from(m.c().trailing_zeros());
        (is_natural(m) && has_odd_factor(m) && twos > 0).then(|| (m.x() >> twos) / (m.c() >> twos))
    }),
    rule("div-to-mul", "dividing is multiplying by a reciprocal in fixed point", "(div x c)", small_product),
    rule("div-to-mul-high", "dividing is taking the high half of a product with a reciprocal", "(div x c)", high_product),
    rule("div-to-wide-mul", "dividing is multiplying by a reciprocal of 65 bits", "(div x c)", wide_product),

    rule("rem-to-mask", "the remainder by a power of two is the low bits, if the dividend is not negative", "(rem x c)",
        |m| exact_power(m.c()).filter(|_| is_natural(m)).map(|_| m.x() & (m.c() - 1))),
    rule("rem-to-div", "the remainder is what the quotient leaves", "(rem x c)",
        |m| (m.c() != 0).then(|| m.x() - m.x() / m.c() * m.c())),
    rule("rem-by-negative", "the remainder ignores the sign of the divisor", "(rem x c)",
        |m| (m.c() < 0 && m.c() != m.ty().lowest()).then(|| m.x() % -m.c())),

    rule("is-multiple-of-power", "a multiple of a power of two ends in zeros", "(eq (rem x c) 0)",
        |m| Some(low_bits(m)?.compare_with(Cmp::Eq, 0))),
    rule("is-no-multiple-of-power", "a multiple of a power of two ends in zeros", "(ne (rem x c) 0)",
        |m| Some(low_bits(m)?.compare_with(Cmp::Ne, 0))),
    rule("is-multiple", "multiplying by the inverse takes just the multiples to small numbers", "(eq (rem x c) 0)",
        |m| exact_quotient(m).map(|(quotient, most)| quotient.compare(Cmp::Le, most))),
    rule("is-no-multiple", "multiplying by the inverse takes just the multiples to small numbers", "(ne (rem x c) 0)",
        |m| exact_quotient(m).map(|(quotient, most)| most.compare(Cmp::Lt, quotient))),
]);

/// The power of two that a factor is, modulo the size of the type.
fn power(m: &Match<'_>, factor: i128) -> Option<i128> {
    exact_power(Int::new(m.ty().unsigned(), factor).value())
}

fn exact_power(number: i128) -> Option<i128> {
    (number > 0 && number.count_ones() == 1).then(|| number.trailing_zeros().into())
}

fn is_natural(m: &Match<'_>) -> bool {
    m.x_range().low >= 0 && m.c() > 0
}

fn has_odd_factor(m: &Match<'_>) -> bool {
    m.c() > 2 && exact_power(m.c()).is_none()
}

fn largest(m: &Match<'_>) -> i128 {
    m.x_range().high.max(-m.x_range().low)
}

/// -1 if `x` is negative, and 0 if not.
fn sign(m: &Match<'_>) -> Formula {
    m.x() >> (m.width() - 1)
}

/// Corrects a quotient from a reciprocal, which is one too low for a negative dividend.
fn toward_zero(m: &Match<'_>, quotient: Formula) -> Formula {
    if is_natural(m) { quotient.to(m.ty()) } else { quotient.to(m.ty()) - sign(m) }
}

fn rounded_shift(m: &Match<'_>) -> Option<Formula> {
    let count = exact_power(m.c()).filter(|_| m.ty().is_signed())?;
    if count == 0 {
        return Some(m.x());
    }
    let ones = if count == 1 { m.x() } else { sign(m) };
    let bias = (ones.to(m.ty().unsigned()) >> (m.width() - count)).to(m.ty());
    Some((m.x() + bias) >> count)
}

/// The whole product fits in 64 bits.
fn small_product(m: &Match<'_>) -> Option<Formula> {
    let wide = if is_natural(m) { IntTy::U64 } else { IntTy::I64 };
    let Reciprocal { multiplier, shift } =
        reciprocal(Some(m.c()).filter(|_| has_odd_factor(m))?, largest(m), 0)?;
    let fits = shift < 64 && wide.holds(multiplier.checked_mul(largest(m))?);
    fits.then(|| toward_zero(m, (m.x().to(wide) * multiplier) >> shift))
}

fn high_product(m: &Match<'_>) -> Option<Formula> {
    let wide = if is_natural(m) { IntTy::U64 } else { IntTy::I64 };
    let Reciprocal { multiplier, shift } =
        reciprocal(Some(m.c()).filter(|_| has_odd_factor(m))?, largest(m), 64)?;
    let high = m.x().to(wide).with_constant(BinOp::MulHigh, multiplier);
    // A multiplier with its top bit set reads as 2^64 less, which takes `x` from the high half.
    let high = if wide.holds(multiplier) { high } else { high + m.x().to(wide) };
    Some(toward_zero(m, high >> (shift - 64)))
}

/// The top bit of the multiplier adds `x` to the high half. Halving first keeps the sum in range.
fn wide_product(m: &Match<'_>) -> Option<Formula> {
    if m.ty() != IntTy::U64 || !has_odd_factor(m) {
        return None;
    }
    let Reciprocal { multiplier, shift } = wide_reciprocal(m.c());
    let high = m.x().with_constant(BinOp::MulHigh, multiplier);
    Some((((m.x() - high.clone()) >> 1) + high) >> (shift - 65))
}

fn low_bits(m: &Match<'_>) -> Option<Formula> {
    exact_power(m.c().abs()).map(|_| m.x() & (m.c().abs() - 1))
}

/// A number that is at most the second just when `x` is a multiple of `c`.
///
/// Multiplying by the inverse of the odd part of `c` permutes the integers, and takes each multiple
/// to its quotient. The rotation then divides by the rest, and moves any remainder to the top.
fn exact_quotient(m: &Match<'_>) -> Option<(Formula, Formula)> {
    if !has_odd_factor(m) {
        return None;
    }
    let (twos, ty, range) = (i128::from(m.c().trailing_zeros()), m.ty().unsigned(), m.x_range());
    let (least, most) = ((range.low / m.c()).min(0), (range.high / m.c()).max(0));
    let scaled = m.x().to(ty) * inverse(m.c() >> twos) + (-least << twos);
    Some((
        scaled.with_constant(BinOp::Rotl, (m.width() - twos) % m.width()),
        Formula::int(ty, most - least),
    ))
}
