//! The algebra of wrapping integers. One test checks each rule here on all 8-bit inputs.

use ir::{BinOp, Cmp, Int};

use crate::algebra::{Expr, Formula, Match, RuleSet, rule};
use crate::analysis::range::Range;

/// Rules that are never a loss, and so are applied at once.
#[rustfmt::skip]
pub static IDENTITIES: RuleSet = RuleSet::new(&[
    rule("add-zero", "adding zero changes nothing", "(add x 0)", |m| Some(m.x())),
    rule("sub-zero", "subtracting zero changes nothing", "(sub x 0)", |m| Some(m.x())),
    rule("sub-self", "a number minus itself is zero", "(sub x x)", |m| Some(m.int(0))),
    rule("sub-from-zero", "`0 - x` is `-x`", "(sub 0 x)", |m| Some(-m.x())),
    rule("mul-zero", "a product with zero is zero", "(mul x 0)", |m| Some(m.int(0))),
    rule("mul-one", "multiplying by one changes nothing", "(mul x 1)", |m| Some(m.x())),
    rule("div-one", "dividing by one changes nothing", "(div x 1)", |m| Some(m.x())),
    rule("rem-one", "dividing by one leaves no remainder", "(rem x 1)", |m| Some(m.int(0))),
    rule("div-of-smaller", "the divisor is larger than the dividend", "(div x c)",
        |m| is_smaller(m).then(|| m.int(0))),
    rule("rem-of-smaller", "the divisor is larger than the dividend", "(rem x c)",
        |m| is_smaller(m).then(|| m.x())),
    rule("and-zero", "the mask keeps no bit", "(and x 0)", |m| Some(m.int(0))),
    rule("and-covers", "the mask keeps every bit that can be set", "(and x c)",
        |m| mask_covers(m).then(|| m.x())),
    rule("and-self", "`x & x` is `x`", "(and x x)", |m| Some(m.x())),
    rule("or-zero", "`x | 0` is `x`", "(or x 0)", |m| Some(m.x())),
    rule("or-ones", "every bit gets set", "(or x -1)", |m| Some(m.int(-1))),
    rule("or-self", "`x | x` is `x`", "(or x x)", |m| Some(m.x())),
    rule("xor-zero", "`x ^ 0` is `x`", "(xor x 0)", |m| Some(m.x())),
    rule("xor-ones", "every bit gets flipped", "(xor x -1)", |m| Some(!m.x())),
    rule("xor-self", "`x ^ x` is zero", "(xor x x)", |m| Some(m.int(0))),
    rule("shl-zero", "shifting by zero changes nothing", "(shl x 0)", |m| Some(m.x())),
    rule("shr-zero", "shifting by zero changes nothing", "(shr x 0)", |m| Some(m.x())),
    rule("shl-all", "every bit is shifted out", "(shl x c)", |m| (m.c() >= m.width()).then(|| m.int(0))),
    rule("shr-all", "every bit that can differ is shifted out", "(shr x c)",
        |m| Some(m.int(Range::binary(BinOp::Shr, m.ty(), m.x_range(), Range::exactly(m.c())).single()?))),
    rule("rotate-whole", "a whole turn changes nothing", "(rotl x c)", |m| (m.c() % m.width() == 0).then(|| m.x())),
    rule("neg-neg", "two negations cancel", "(neg (neg x))", |m| Some(m.x())),
    rule("not-not", "two complements cancel", "(not (not x))", |m| Some(m.x())),
    rule("bswap-bswap", "two reversals cancel", "(bswap (bswap x))", |m| Some(m.x())),
    rule("min-self", "the operands are the same", "(min x x)", |m| Some(m.x())),
    rule("max-self", "the operands are the same", "(max x x)", |m| Some(m.x())),
    rule("min-known", "one operand is never the larger", "(min x y)",
        |m| (m.x_range().high <= m.y_range().low).then(|| m.x())),
    rule("max-known", "one operand is never the smaller", "(max x y)",
        |m| (m.x_range().low >= m.y_range().high).then(|| m.x())),

    rule("add-add", "the two constants combine", "(add (add x c) d)", |m| Some(offset(m, m.c() + m.d()))),
    rule("add-sub", "the two constants combine", "(add (sub x c) d)", |m| Some(offset(m, m.d() - m.c()))),
    rule("sub-add", "the two constants combine", "(sub (add x c) d)", |m| Some(offset(m, m.c() - m.d()))),
    rule("sub-sub", "the two constants combine", "(sub (sub x c) d)", |m| Some(offset(m, -m.c() - m.d()))),
    rule("mul-mul", "the two constants combine", "(mul (mul x c) d)", |m| Some(m.x() * m.c().wrapping_mul(m.d()))),
    rule("and-and", "the two masks combine", "(and (and x c) d)", |m| Some(m.x() & (m.c() & m.d()))),
    rule("or-or", "the two constants combine", "(or (or x c) d)", |m| Some(m.x() | (m.c() | m.d()))),
    rule("xor-xor", "the two constants combine", "(xor (xor x c) d)", |m| Some(m.x() ^ (m.c() ^ m.d()))),
    rule("shl-shl", "the two shifts combine", "(shl (shl x c) d)", |m| Some(m.x() << total_count(m)?)),
    rule("shr-shr", "the two shifts combine", "(shr (shr x c) d)", |m| Some(m.x() >> total_count(m)?)),
    rule("add-sub-cancel", "what was added is subtracted again", "(sub (add x y) y)", |m| Some(m.x())),
    rule("sub-add-cancel", "what was subtracted is added again", "(add (sub x y) y)", |m| Some(m.x())),

    rule("eq-self", "an integer equals itself", "(eq x x)", |_| Some(Expr::bool(true))),
    rule("ne-self", "an integer equals itself", "(ne x x)", |_| Some(Expr::bool(false))),
    rule("le-self", "an integer equals itself", "(le x x)", |_| Some(Expr::bool(true))),
    rule("lt-self", "an integer equals itself", "(lt x x)", |_| Some(Expr::bool(false))),
    rule("eq-range", "the constant is out of the other operand's range", "(eq x c)",
        |m| (!m.x_range().contains(m.c())).then(|| Expr::bool(false))),
    rule("ne-range", "the constant is out of the other operand's range", "(ne x c)",
        |m| (!m.x_range().contains(m.c())).then(|| Expr::bool(true))),
    rule("lt-range", "the operand's range decides it", "(lt x c)", |m| is_below(m, m.c()).map(Expr::bool)),
    rule("le-range", "the operand's range decides it", "(le x c)", |m| is_below(m, m.c() + 1).map(Expr::bool)),
    rule("gt-range", "the operand's range decides it", "(lt c x)", |m| Some(Expr::bool(!is_below(m, m.c() + 1)?))),
    rule("ge-range", "the operand's range decides it", "(le c x)", |m| Some(Expr::bool(!is_below(m, m.c())?))),
]);

/// Rules that pay only if the values in between have no other use. egg weighs them.
#[rustfmt::skip]
pub static ALGEBRA: RuleSet = RuleSet::new(&[
    rule("sub-of-sub", "`x - (x - y)` is `y`", "(sub x (sub x y))", |m| Some(m.y())),
    rule("sub-of-add", "`x - (x + y)` is `-y`", "(sub x (add x y))", |m| Some(-m.y())),
    rule("sub-first", "`x - y - x` is `-y`", "(sub (sub x y) x)", |m| Some(-m.y())),
    rule("sub-common", "both sides have the same term", "(sub (add x y) (add x z))", |m| Some(m.y() - m.z())),
    rule("sub-common-sub", "both sides lack the same term", "(sub (sub x z) (sub y z))", |m| Some(m.x() - m.y())),
    rule("add-neg", "`x + -y` is `x - y`", "(add x (neg y))", |m| Some(m.x() - m.y())),
    rule("sub-neg", "`x - -y` is `x + y`", "(sub x (neg y))", |m| Some(m.x() + m.y())),
    rule("neg-sub", "`-(x - y)` is `y - x`", "(neg (sub x y))", |m| Some(m.y() - m.x())),
    rule("not-plus-one", "`^x + 1` is `-x`", "(add (not x) 1)", |m| Some(-m.x())),
    rule("gather-add", "constants can be added last", "(add (add (add x c) y) d)",
        |m| Some(m.x() + m.y() + (m.c() + m.d()))),
    rule("gather-both", "constants can be added last", "(add (add x c) (add y d))",
        |m| Some(m.x() + m.y() + (m.c() + m.d()))),
    rule("gather-difference", "constants can be added last", "(sub (add x c) (add y d))",
        |m| Some(m.x() - m.y() + (m.c() - m.d()))),
    rule("gather-minuend", "the two constants combine", "(sub c (add x d))", |m| Some(m.int(m.c() - m.d()) - m.x())),
    rule("gather-subtrahend", "the two constants combine", "(add (sub c x) d)", |m| Some(m.int(m.c() + m.d()) - m.x())),
    rule("gather-product", "multiplication distributes over addition", "(add (mul (add x c) d) e)",
        |m| Some(m.x() * m.d() + m.c().wrapping_mul(m.d()).wrapping_add(m.e()))),
    rule("gather-scale", "multiplication distributes over addition", "(mul (add (mul x c) d) e)",
        |m| Some(m.x() * m.c().wrapping_mul(m.e()) + m.d().wrapping_mul(m.e()))),
    rule("factor-add", "the products have a common factor", "(add (mul x y) (mul x z))", |m| Some((m.y() + m.z()) * m.x())),
    rule("factor-sub", "the products have a common factor", "(sub (mul x y) (mul x z))", |m| Some((m.y() - m.z()) * m.x())),
    rule("factor-constant", "the products have a common factor", "(add (mul x c) (mul y c))", |m| Some((m.x() + m.y()) * m.c())),
    rule("add-multiples", "multiples of one number combine", "(add (mul x c) (mul x d))", |m| Some(m.x() * (m.c() + m.d()))),
    rule("add-one-more", "multiples of one number combine", "(add (mul x c) x)", |m| Some(m.x() * (m.c() + 1))),
    rule("sub-one-less", "multiples of one number combine", "(sub (mul x c) x)", |m| Some(m.x() * (m.c() - 1))),

    rule("xor-cancel", "`x ^ y ^ y` is `x`", "(xor (xor x y) y)", |m| Some(m.x())),
    rule("and-absorbs", "`x & (x | y)` is `x`", "(and x (or x y))", |m| Some(m.x())),
    rule("or-absorbs", "`x | x&y` is `x`", "(or x (and x y))", |m| Some(m.x())),
    rule("and-again", "the same mask was applied already", "(and (and x y) y)", |m| Some(m.x() & m.y())),
    rule("or-again", "the same bits were set already", "(or (or x y) y)", |m| Some(m.x() | m.y())),
    rule("and-complement", "no bit is both set and clear", "(and x (not x))", |m| Some(m.int(0))),
    rule("or-complement", "every bit is set or clear", "(or x (not x))", |m| Some(m.int(-1))),
    rule("de-morgan-and", "`^x & ^y` is `^(x | y)`", "(and (not x) (not y))", |m| Some(!(m.x() | m.y()))),
    rule("de-morgan-or", "`^x | ^y` is `^(x & y)`", "(or (not x) (not y))", |m| Some(!(m.x() & m.y()))),
    rule("factor-or", "both sides have the same mask", "(or (and x y) (and x z))", |m| Some((m.y() | m.z()) & m.x())),
    rule("factor-xor", "both sides have the same mask", "(xor (and x y) (and x z))", |m| Some((m.y() ^ m.z()) & m.x())),
    rule("choose-or", "`x` chooses each bit from `y` or `z`", "(or (and x y) (and (not x) z))", choose),
    rule("choose-xor", "`x` chooses each bit from `y` or `z`", "(xor (and x y) (and (not x) z))", choose),
    rule("shift-to-mask", "shifting down and back up clears the low bits", "(shl (shr x c) c)",
        |m| (0..m.width()).contains(&m.c()).then(|| m.x() & (-1 << m.c()))),

    rule("rotate-or", "the two shifts make a rotation", "(or (shl x c) (shr x d))", rotate_by_constant),
    rule("rotate-xor", "the two shifts make a rotation", "(xor (shl x c) (shr x d))", rotate_by_constant),
    rule("rotate-add", "the two shifts make a rotation", "(add (shl x c) (shr x d))", rotate_by_constant),
    rule("rotate-left", "the two shifts make a rotation", "(or (shl x y) (shr x (sub c y)))",
        |m| counts_complement(m).then(|| m.x().binary(BinOp::Rotl, m.y()))),
    rule("rotate-right", "the two shifts make a rotation", "(or (shr x y) (shl x (sub c y)))",
        |m| counts_complement(m).then(|| m.x().binary(BinOp::Rotl, -m.y()))),
    rule("rotate-masked", "the two shifts make a rotation", "(or (shl x (and y c)) (shr x (and (neg y) c)))",
        |m| (!m.ty().is_signed() && m.c() == m.width() - 1).then(|| m.x().binary(BinOp::Rotl, m.y()))),
    rule("rotate-masked-sub", "the two shifts make a rotation", "(or (shl x (and y c)) (shr x (and (sub d y) c)))",
        |m| (!m.ty().is_signed() && m.c() == m.width() - 1 && m.d() == m.width()).then(|| m.x().binary(BinOp::Rotl, m.y()))),
    rule("rotate-unmasked", "a rotation ignores whole turns", "(rotl x (and y c))",
        |m| (m.c() == m.width() - 1).then(|| m.x().binary(BinOp::Rotl, m.y()))),

    rule("eq-difference", "only equal numbers differ by zero", "(eq (sub x y) 0)", |m| Some(m.x().compare(Cmp::Eq, m.y()))),
    rule("ne-difference", "only equal numbers differ by zero", "(ne (sub x y) 0)", |m| Some(m.x().compare(Cmp::Ne, m.y()))),
    rule("eq-xor", "only equal numbers differ in no bit", "(eq (xor x y) 0)", |m| Some(m.x().compare(Cmp::Eq, m.y()))),
    rule("ne-xor", "only equal numbers differ in no bit", "(ne (xor x y) 0)", |m| Some(m.x().compare(Cmp::Ne, m.y()))),
    rule("eq-offset", "a constant can change sides", "(eq (add x c) d)", |m| Some(m.x().compare_with(Cmp::Eq, m.d() - m.c()))),
    rule("ne-offset", "a constant can change sides", "(ne (add x c) d)", |m| Some(m.x().compare_with(Cmp::Ne, m.d() - m.c()))),
    rule("select-min", "it chooses the smaller", "(select (lt x y) x y)", |m| Some(m.x().binary(BinOp::Min, m.y()))),
    rule("select-max", "it chooses the larger", "(select (lt x y) y x)", |m| Some(m.x().binary(BinOp::Max, m.y()))),
    rule("select-min-or-equal", "it chooses the smaller", "(select (le x y) x y)", |m| Some(m.x().binary(BinOp::Min, m.y()))),
    rule("select-max-or-equal", "it chooses the larger", "(select (le x y) y x)", |m| Some(m.x().binary(BinOp::Max, m.y()))),
]);

/// `x + amount`, written as a subtraction if the amount reads as negative.
fn offset(m: &Match<'_>, amount: i128) -> Formula {
    match Int::new(m.ty().signed(), amount).value() {
        negative @ ..0 => m.x() - -negative,
        amount => m.x() + amount,
    }
}

fn is_smaller(m: &Match<'_>) -> bool {
    let range = m.x_range();
    range.low.abs().max(range.high.abs()) < m.c().abs()
}

fn mask_covers(m: &Match<'_>) -> bool {
    let (ones, range) = (m.c().trailing_ones(), m.x_range());
    ones >= m.ty().bits() || range.low >= 0 && range.high >> ones == 0
}

fn total_count(m: &Match<'_>) -> Option<i128> {
    (m.c() >= 0 && m.d() >= 0).then(|| (m.c() + m.d()).min(m.width()))
}

/// Whether `x < limit`, if the range of `x` says.
fn is_below(m: &Match<'_>, limit: i128) -> Option<bool> {
    let range = m.x_range();
    (range.high < limit || range.low >= limit).then_some(range.high < limit)
}

fn choose(m: &Match<'_>) -> Option<Formula> {
    Some(((m.y() ^ m.z()) & m.x()) ^ m.z())
}

/// A signed shift would bring in copies of the sign bit.
fn rotate_by_constant(m: &Match<'_>) -> Option<Formula> {
    let complementary = m.c() > 0 && m.d() > 0 && m.c() + m.d() == m.width();
    (complementary && !m.ty().is_signed()).then(|| m.x().with_constant(BinOp::Rotl, m.c()))
}

/// With a count beyond the width, both shifts would give zero.
fn counts_complement(m: &Match<'_>) -> bool {
    let counts = m.y_range();
    !m.ty().is_signed() && m.c() == m.width() && counts.low >= 0 && counts.high <= m.width()
}
