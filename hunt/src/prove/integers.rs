//! The IR's arithmetic on whole numbers. Each formula is exact, wrapping included. An operation
//! that has none, such as `x ^ y`, is left open.

use ir::{BinOp, Cmp, Int, IntTy, Op, Ty, UnOp};

use super::query::Symbol;

/// A mask with more runs of ones than this is left to [`super::bits`].
const MOST_RUNS: usize = 3;

pub fn apply(op: Op, ty: Ty, args: &[Symbol]) -> Option<String> {
    Some(match (op, args) {
        (Op::Compare(Cmp::Lt), [a, b]) => format!("(< {a} {b})"),
        (Op::Compare(Cmp::Le), [a, b]) => format!("(<= {a} {b})"),
        (Op::Convert, [a]) => {
            let (from, to) = (a.int(), ty.as_int()?);
            match (to.holds(from.lowest()) && to.holds(from.highest()), from.bits() <= to.bits()) {
                (true, _) => a.text.clone(),
                (false, true) => wrap_once(&a.text, to),
                (false, false) => wrap(&a.text, to),
            }
        }
        (Op::Unary(UnOp::Neg), [a]) => wrap_once(&format!("(- {a})"), a.int()),
        (Op::Unary(UnOp::Not), [a]) => format!("(- {} {a})", all_ones(a.int())),
        (Op::Binary(op), [a, b]) if op.is_commutative() && a.constant.is_some() => {
            binary(op, b, a)?
        }
        (Op::Binary(op), [a, b]) => binary(op, a, b)?,
        _ => return None,
    })
}

fn binary(op: BinOp, a: &Symbol, b: &Symbol) -> Option<String> {
    let (ty, width) = (a.int(), a.int().bits());
    let count = || Some(Int::new(b.int(), b.constant?).low_bits());
    let power = || Some(1i128 << count()?.min(width.into()));
    // SMT-LIB's quotient and remainder are Go's where the dividend is not negative.
    let truncating = |name| format!("(ite (>= {a} 0) ({name} {a} {b}) (- ({name} (- {a}) {b})))");
    Some(match op {
        BinOp::Add => wrap_once(&format!("(+ {a} {b})"), ty),
        BinOp::Sub => wrap_once(&format!("(- {a} {b})"), ty),
        BinOp::Mul => wrap(&format!("(* {a} {})", number(b.constant?)), ty),
        BinOp::MulHigh => format!("(div (* {a} {}) {})", number(b.constant?), 1i128 << width),
        BinOp::Div if ty.is_signed() => wrap(&truncating("div"), ty),
        BinOp::Rem if ty.is_signed() => truncating("mod"),
        BinOp::Div => format!("(div {a} {b})"),
        BinOp::Rem => format!("(mod {a} {b})"),
        BinOp::And => masked(a, b.constant?)?,
        BinOp::Or => format!("(- (+ {a} {b}) {})", masked(a, b.constant?)?),
        BinOp::Xor => format!("(- (+ {a} {b}) (* 2 {}))", masked(a, b.constant?)?),
        BinOp::Shl => wrap(&format!("(* {a} {})", power()?), ty),
        BinOp::Shr => format!("(div {a} {})", power()?),
        BinOp::Rotl if !ty.is_signed() => {
            let count = count()? % u64::from(width);
            let rest = 1i128 << (u64::from(width) - count);
            format!("(+ (* (mod {a} {rest}) {}) (div {a} {rest}))", 1i128 << count)
        }
        BinOp::Min => format!("(ite (< {a} {b}) {a} {b})"),
        BinOp::Max => format!("(ite (< {a} {b}) {b} {a})"),
        BinOp::Rotl | BinOp::Copysign => return None,
    })
}

/// `a & mask`, as the sum of what each run of ones keeps.
fn masked(a: &Symbol, mask: i128) -> Option<String> {
    if mask < 0 {
        return Some(format!("(- {a} {})", masked(a, !mask)?));
    }
    let (mut runs, mut rest) = (Vec::new(), mask);
    while rest != 0 {
        let low = 1i128 << rest.trailing_zeros();
        let size = 1i128 << (rest / low).trailing_ones();
        runs.push(format!("(* (mod (div {a} {low}) {size}) {low})"));
        rest -= (size - 1) * low;
    }
    (runs.len() <= MOST_RUNS).then(|| format!("(+ 0 0 {})", runs.join(" ")))
}

/// Wraps a number that is out of range by less than the size of the type.
fn wrap_once(exact: &str, ty: IntTy) -> String {
    let (low, high, size) = (number(ty.lowest()), ty.highest(), 1i128 << ty.bits());
    format!("(let ((t {exact})) (ite (< t {low}) (+ t {size}) (ite (> t {high}) (- t {size}) t)))")
}

/// The test is not needed, but spares Z3 the division in the usual case.
fn wrap(exact: &str, ty: IntTy) -> String {
    let (low, size) = (number(ty.lowest()), 1i128 << ty.bits());
    format!("(let ((t {exact})) (ite {} t (+ (mod (- t {low}) {size}) {low})))", fits("t", ty))
}

fn all_ones(ty: IntTy) -> String {
    number(Int::new(ty, -1).value())
}

pub fn fits(exact: &str, ty: IntTy) -> String {
    format!("(<= {} {exact} {})", number(ty.lowest()), ty.highest())
}

pub fn is_not_negative(multiples: &[(i128, Symbol)], constant: i128) -> String {
    let terms = multiples.iter().map(|(by, symbol)| format!(" (* {} {symbol})", number(*by)));
    format!("(<= 0 (+ 0 {}{}))", number(constant), terms.collect::<String>())
}

pub fn number(number: i128) -> String {
    if number < 0 { format!("(- {})", -number) } else { number.to_string() }
}
