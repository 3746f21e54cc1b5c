//! Intervals: the least and greatest number that an integer can be, wherever it is computed.
//!
//! Each transfer function works on exact numbers in `i128`. A result that might wrap is unknown,
//! which is the whole range of its type. What holds only under a branch is for the prover.

use ir::{BinOp, Builtin, Function, Int, IntTy, Op, Ty, Types, UnOp, Value, part};

/// How many definitions deep [`Range::of`] looks.
const DEPTH: u32 = 4;

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    pub const fn exactly(number: i128) -> Range {
        Range::new(number, number)
    }

    pub fn full(ty: IntTy) -> Range {
        Range::new(ty.lowest(), ty.highest())
    }

    /// What the last few steps of its computation say about an integer value.
    pub fn of(func: &Function, types: &Types, value: Value) -> Range {
        Range::within_depth(func, types, value, DEPTH)
    }

    fn within_depth(func: &Function, types: &Types, value: Value, depth: u32) -> Range {
        let ty = func.ty(value).as_int().expect("only an integer has a range");
        let operand = |index| Range::within_depth(func, types, func.arg(value, index), depth - 1);
        let operand_ty = || func.ty(func.arg(value, 0));
        match func.op(value) {
            Op::Const(bits) => Range::exactly(Int::from_bits(ty, bits).value()),
            Op::Extract(part::LEN | part::CAP) if matches!(operand_ty(), Ty::Str | Ty::Slice) => {
                Range::new(0, types.longest(operand_ty()))
            }
            Op::Builtin(Builtin::MapLen, _) => Range::new(0, types.longest(Ty::Ptr)),
            Op::Extract(0) if decoded_offset(func, func.arg(value, 0)).is_some() => {
                Range::new(0, i128::from(u32::from(char::MAX)))
            }
            Op::Convert if operand_ty() == Ty::Bool => Range::new(0, 1),
            _ if depth == 0 => Range::full(ty),
            Op::Convert if operand_ty().as_int().is_some() => operand(0).wrapped(ty),
            Op::Unary(op) => Range::unary(op, ty, operand(0)),
            Op::Binary(op) => Range::binary(op, ty, operand(0), operand(1)),
            Op::Select => operand(1).union(operand(2)),
            _ => Range::full(ty),
        }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, number: i128) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn fits(self, ty: IntTy) -> bool {
        ty.lowest() <= self.low && self.high <= ty.highest()
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The exact sums.
    pub fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Range {
        Range::new(-self.high, -self.low)
    }

    /// What wrapping into `ty` adds to these numbers, if it adds the same to them all.
    pub fn wrapping_offset(self, ty: IntTy) -> Option<i128> {
        let offset = Int::new(ty, self.low).value().checked_sub(self.low)?;
        (self.high.checked_add(offset)? <= ty.highest()).then_some(offset)
    }

    /// The range after wrapping into `ty`.
    pub fn wrapped(self, ty: IntTy) -> Range {
        self.wrapping_offset(ty).map_or(Range::full(ty), |offset| self.plus(Range::exactly(offset)))
    }

    pub fn unary(op: UnOp, ty: IntTy, a: Range) -> Range {
        let width = i128::from(ty.bits());
        let length = |number: i128| i128::from(128 - number.leading_zeros());
        match op {
            UnOp::Neg => a.negated().wrapped(ty),
            UnOp::Not => a.negated().plus(Range::exactly(-1)).wrapped(ty),
            UnOp::Clz if a.low >= 0 => Range::new(width - length(a.high), width - length(a.low)),
            UnOp::Ctz if a.low > 0 => Range::new(0, length(a.high) - 1),
            UnOp::Popcount if a.low >= 0 => Range::new(0, length(a.high)),
            UnOp::Clz | UnOp::Ctz | UnOp::Popcount => Range::new(0, width),
            _ => Range::full(ty),
        }
    }

    /// `ty` is the type of `a` and of the result.
    pub fn binary(op: BinOp, ty: IntTy, a: Range, b: Range) -> Range {
        let width = i128::from(ty.bits());
        // A negative count is read as a huge one.
        let counts = match b.low {
            0.. => Range::new(b.low.min(width), b.high.min(width)),
            _ => Range::new(0, width),
        };
        let exact = match op {
            BinOp::Add => Some(a.plus(b)),
            BinOp::Sub => Some(a.plus(b.negated())),
            BinOp::Mul => a.corners(b, i128::checked_mul),
            BinOp::MulHigh => a.corners(b, |x, y| Some(x.checked_mul(y)? >> width)),
            BinOp::Div if b.low >= 0 => {
                a.corners(Range::new(b.low.max(1), b.high.max(1)), i128::checked_div)
            }
            BinOp::Div => Some(a.union(a.negated())),
            BinOp::Rem => {
                let most = (b.low.abs().max(b.high.abs()) - 1).max(0);
                Some(Range::new(a.low.clamp(-most, 0), a.high.clamp(0, most)))
            }
            BinOp::And => {
                let masks = [a, b].into_iter().filter(|mask| mask.low >= 0);
                masks.map(|mask| mask.high).min().map(|high| Range::new(0, high))
            }
            BinOp::Or | BinOp::Xor if a.low >= 0 && b.low >= 0 => {
                let ones = ((a.high.max(b.high) + 1) as u128).next_power_of_two() as i128 - 1;
                let low = if op == BinOp::Or { a.low.max(b.low) } else { 0 };
                Some(Range::new(low, ones.min(a.high + b.high)))
            }
            BinOp::Shl => a.corners(counts, |x, count| x.checked_mul(1 << count)),
            BinOp::Shr => a.corners(counts, |x, count| Some(x >> count)),
            BinOp::Min => Some(Range::new(a.low.min(b.low), a.high.min(b.high))),
            BinOp::Max => Some(Range::new(a.low.max(b.low), a.high.max(b.high))),
            BinOp::Or | BinOp::Xor | BinOp::Rotl | BinOp::Copysign => None,
        };
        exact.map_or(Range::full(ty), |range| range.wrapped(ty))
    }

    /// The range of a function that is monotonic in each operand, so that its extremes are at
    /// the ends of theirs.
    fn corners(self, other: Range, apply: impl Fn(i128, i128) -> Option<i128>) -> Option<Range> {
        let row = |x| {
            Some(Range::exactly(apply(x, other.low)?).union(Range::exactly(apply(x, other.high)?)))
        };
        Some(row(self.low)?.union(row(self.high)?))
    }
}

/// The string and offset that a value decodes a rune from, if that is what it does.
pub fn decoded_offset(func: &Function, value: Value) -> Option<[Value; 2]> {
    matches!(func.op(value), Op::Builtin(Builtin::DecodeRune, _)).then(|| func.operands(value))
}
