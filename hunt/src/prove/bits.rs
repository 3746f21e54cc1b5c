//! The IR's arithmetic on vectors of bits, where every operation has a formula.

use ir::{BinOp, Cmp, Op, Ty, UnOp};

use super::query::Symbol;

pub fn apply(op: Op, ty: Ty, args: &[Symbol]) -> String {
    match (op, args) {
        (Op::Compare(Cmp::Lt), [a, b]) => format!("({} {a} {b})", by_sign(a, "bvslt", "bvult")),
        (Op::Compare(Cmp::Le), [a, b]) => format!("({} {a} {b})", by_sign(a, "bvsle", "bvule")),
        (Op::Convert, [a]) => resize(a, ty.as_int().expect("it gives an integer").bits()),
        (Op::Unary(op), [a]) => unary(op, a),
        (Op::Binary(op), [a, b]) => binary(op, a, b),
        _ => unreachable!("{op:?} is no arithmetic on integers"),
    }
}

fn unary(op: UnOp, a: &Symbol) -> String {
    let width = a.int().bits();
    let bit = |index: u32| format!("((_ extract {index} {index}) {a})");
    // The first bit that is set, in the order that `nth` gives.
    let position = |nth: &dyn Fn(u32) -> u32| {
        (0..width).rev().fold(number(width.into(), width), |rest, count| {
            format!("(ite (= {} #b1) {} {rest})", bit(nth(count)), number(count.into(), width))
        })
    };
    match op {
        UnOp::Neg => format!("(bvneg {a})"),
        UnOp::Not => format!("(bvnot {a})"),
        UnOp::Clz => position(&|count| width - 1 - count),
        UnOp::Ctz => position(&|count| count),
        UnOp::Popcount => {
            let ones = (0..width).map(|index| format!(" ((_ zero_extend 6) {})", bit(index)));
            format!("((_ zero_extend {}) (bvadd{}))", width - 7, ones.collect::<String>())
        }
        UnOp::Bswap => {
            let bytes =
                (0..width).step_by(8).map(|low| format!("((_ extract {} {low}) {a})", low + 7));
            bytes.reduce(|high, low| format!("(concat {high} {low})")).expect("it has a byte")
        }
        _ => unreachable!("{op:?} is for floats"),
    }
}

fn binary(op: BinOp, a: &Symbol, b: &Symbol) -> String {
    let width = a.int().bits();
    let plain = |name: &str| format!("({name} {a} {b})");
    // A count is read without a sign, and may be wider than what it shifts.
    let count = || {
        let wide = format!("((_ zero_extend {}) {b})", 64 - b.int().bits());
        let most = number(width.into(), 64);
        let limited = match op {
            BinOp::Rotl => format!("(bvand {wide} {})", number(i128::from(width) - 1, 64)),
            _ => format!("(ite (bvult {wide} {most}) {wide} {most})"),
        };
        format!("((_ extract {} 0) {limited})", width - 1)
    };
    match op {
        BinOp::Add => plain("bvadd"),
        BinOp::Sub => plain("bvsub"),
        BinOp::Mul => plain("bvmul"),
        BinOp::MulHigh => {
            let [a, b] = [a, b].map(|factor| resize(factor, 2 * width));
            format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1)
        }
        BinOp::Div => plain(by_sign(a, "bvsdiv", "bvudiv")),
        BinOp::Rem => plain(by_sign(a, "bvsrem", "bvurem")),
        BinOp::And => plain("bvand"),
        BinOp::Or => plain("bvor"),
        BinOp::Xor => plain("bvxor"),
        BinOp::Shl => format!("(bvshl {a} {})", count()),
        BinOp::Shr => format!("({} {a} {})", by_sign(a, "bvashr", "bvlshr"), count()),
        BinOp::Rotl => {
            let (count, width) = (count(), number(width.into(), width));
            format!("(bvor (bvshl {a} {count}) (bvlshr {a} (bvsub {width} {count})))")
        }
        BinOp::Min => format!("(ite {} {a} {b})", plain(by_sign(a, "bvslt", "bvult"))),
        BinOp::Max => format!("(ite {} {b} {a})", plain(by_sign(a, "bvslt", "bvult"))),
        BinOp::Copysign => unreachable!("it is for floats"),
    }
}

fn by_sign(a: &Symbol, signed: &'static str, unsigned: &'static str) -> &'static str {
    if a.int().is_signed() { signed } else { unsigned }
}

fn resize(a: &Symbol, width: u32) -> String {
    match width.checked_sub(a.int().bits()) {
        Some(more) => format!("((_ {} {more}) {a})", by_sign(a, "sign_extend", "zero_extend")),
        None => format!("((_ extract {} 0) {a})", width - 1),
    }
}

/// The sum is taken in enough bits that it cannot wrap.
pub fn is_not_negative(multiples: &[(i128, Symbol)], constant: i128) -> String {
    let weight: u128 = multiples.iter().map(|(by, _)| by.unsigned_abs()).sum();
    let width = 67 + (weight + (constant.unsigned_abs() >> 64) + 1).ilog2();
    let sum = multiples.iter().fold(number(constant, width), |sum, (by, symbol)| {
        let multiple = format!("(bvmul {} {})", number(by.abs(), width), resize(symbol, width));
        format!("({} {sum} {multiple})", if *by < 0 { "bvsub" } else { "bvadd" })
    });
    format!("(bvsge {sum} {})", number(0, width))
}

pub fn number(number: i128, width: u32) -> String {
    let size = format!("(_ bv{} {width})", number.unsigned_abs());
    if number < 0 { format!("(bvneg {size})") } else { size }
}
