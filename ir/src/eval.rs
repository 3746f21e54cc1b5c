//! The meaning of each operation on scalars, which folding, the rule tests and the interpreter share.

use std::cmp::Ordering;

use crate::{BinOp, Check, Cmp, Condition, FloatTy, Int, IntTy, Op, Ty, UnOp};

/// A boolean, number or address, with its bits as `Op::Const` holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub ty: Ty,
    pub bits: u64,
}

impl From<Int> for Scalar {
    fn from(int: Int) -> Scalar {
        Scalar { ty: Ty::Int(int.ty()), bits: int.bits() }
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Scalar {
        Scalar { ty: Ty::Bool, bits: u64::from(truth) }
    }
}

impl Scalar {
    /// `number`, rounded to `ty`.
    pub fn from_float(ty: FloatTy, number: f64) -> Scalar {
        let bits = match ty {
            FloatTy::F32 => u64::from((number as f32).to_bits()),
            FloatTy::F64 => number.to_bits(),
        };
        Scalar { ty: Ty::Float(ty), bits }
    }

    pub fn int(self) -> Option<Int> {
        Some(Int::from_bits(self.ty.as_int()?, self.bits))
    }

    pub fn float(self) -> Option<f64> {
        match self.ty {
            Ty::F32 => Some(f64::from(f32::from_bits(self.bits as u32))),
            Ty::F64 => Some(f64::from_bits(self.bits)),
            _ => None,
        }
    }

    /// The exact value of anything but a float.
    fn number(self) -> i128 {
        self.int().map_or(i128::from(self.bits), Int::value)
    }
}

/// The result, of type `ty`, of a pure operation on scalars. `None` for any other operation, and
/// for an integer division by zero.
pub fn apply(op: Op, ty: Ty, args: &[Scalar]) -> Option<Scalar> {
    match (op, args) {
        _ if ty.lanes() > 1 => None,
        (Op::Const(bits), []) => Some(Scalar { ty, bits }),
        (Op::Unary(op), &[a]) => unary(op, a),
        (Op::Binary(op), &[a, b]) => binary(op, a, b),
        (Op::Compare(cmp), &[a, b]) => Some(holds(cmp, order(a, b)).into()),
        (Op::Fma, &[a, b, c]) if ty == Ty::F64 => {
            Some(Scalar::from_float(FloatTy::F64, a.float()?.mul_add(b.float()?, c.float()?)))
        }
        (Op::Select, &[condition, a, b]) => Some(if condition.bits != 0 { a } else { b }),
        (Op::Convert, &[a]) => convert(a, ty),
        (Op::Bitcast, &[a]) => Some(match ty {
            Ty::Int(int) => Int::from_bits(int, a.bits).into(),
            _ => Scalar { ty, bits: a.int()?.low_bits() },
        }),
        _ => None,
    }
}

/// Whether a check passes.
pub fn passes(check: Check, args: &[Scalar]) -> bool {
    match check.condition() {
        Condition::NotZero => args[0].bits != 0,
        Condition::NotNegative => args[0].number() >= 0,
        Condition::Within(cmp) => holds(cmp, Some(args[0].bits.cmp(&args[1].bits))),
    }
}

/// Whether a comparison is true of operands in this order. NaN has none.
pub fn holds(cmp: Cmp, order: Option<Ordering>) -> bool {
    match cmp {
        Cmp::Eq => order.is_some_and(Ordering::is_eq),
        Cmp::Ne => order.is_none_or(Ordering::is_ne),
        Cmp::Lt => order.is_some_and(Ordering::is_lt),
        Cmp::Le => order.is_some_and(Ordering::is_le),
    }
}

fn order(a: Scalar, b: Scalar) -> Option<Ordering> {
    match (a.float(), b.float()) {
        (Some(a), Some(b)) => a.partial_cmp(&b),
        _ => Some(a.number().cmp(&b.number())),
    }
}

fn unary(op: UnOp, a: Scalar) -> Option<Scalar> {
    match a.ty {
        Ty::Bool => (op == UnOp::Not).then(|| (a.bits == 0).into()),
        Ty::Int(_) => int_unary(op, a.int()?).map(Scalar::from),
        Ty::Float(ty) => {
            let rounded = |f: fn(f64) -> f64| Some(Scalar::from_float(ty, f(a.float()?)));
            match op {
                UnOp::Neg => Some(Scalar { bits: a.bits ^ sign_bit(ty), ..a }),
                UnOp::Abs => Some(Scalar { bits: a.bits & !sign_bit(ty), ..a }),
                UnOp::Sqrt => rounded(f64::sqrt),
                UnOp::Floor => rounded(f64::floor),
                UnOp::Ceil => rounded(f64::ceil),
                UnOp::Trunc => rounded(f64::trunc),
                UnOp::RoundEven => rounded(f64::round_ties_even),
                UnOp::Not | UnOp::Clz | UnOp::Ctz | UnOp::Popcount | UnOp::Bswap => None,
            }
        }
        _ => None,
    }
}

pub fn int_unary(op: UnOp, a: Int) -> Option<Int> {
    let (bits, width) = (a.low_bits(), a.ty().bits());
    let result = match op {
        UnOp::Neg => bits.wrapping_neg(),
        UnOp::Not => !bits,
        UnOp::Clz => u64::from(bits.leading_zeros() - (64 - width)),
        UnOp::Ctz => u64::from(bits.trailing_zeros().min(width)),
        UnOp::Popcount => u64::from(bits.count_ones()),
        UnOp::Bswap => bits.swap_bytes() >> (64 - width),
        UnOp::Sqrt | UnOp::Abs | UnOp::Floor | UnOp::Ceil | UnOp::Trunc | UnOp::RoundEven => {
            return None;
        }
    };
    Some(Int::from_bits(a.ty(), result))
}

fn binary(op: BinOp, a: Scalar, b: Scalar) -> Option<Scalar> {
    match (a.ty, op) {
        (Ty::Bool, BinOp::And) => Some((a.bits & b.bits != 0).into()),
        (Ty::Bool, BinOp::Or) => Some((a.bits | b.bits != 0).into()),
        (Ty::Bool, BinOp::Xor) => Some((a.bits != b.bits).into()),
        (Ty::Int(_), _) => int_binary(op, a.int()?, b.int()?).map(Scalar::from),
        (Ty::Float(ty), BinOp::Copysign) => {
            Some(Scalar { bits: a.bits & !sign_bit(ty) | b.bits & sign_bit(ty), ..a })
        }
        // A double has over twice the digits of a single, so rounding twice changes nothing.
        (Ty::Float(ty), _) => {
            Some(Scalar::from_float(ty, float_binary(op, a.float()?, b.float()?)?))
        }
        _ => None,
    }
}

/// The count of a shift is read as unsigned: a negative one never gets past its check.
pub fn int_binary(op: BinOp, a: Int, b: Int) -> Option<Int> {
    let (x, y, width) = (a.value(), b.value(), u64::from(a.ty().bits()));
    let result = match op {
        BinOp::Add => x + y,
        BinOp::Sub => x - y,
        BinOp::Mul => x.wrapping_mul(y),
        BinOp::MulHigh => x.wrapping_mul(y) >> width,
        BinOp::Div => x.checked_div(y)?,
        BinOp::Rem => x.checked_rem(y)?,
        BinOp::And => x & y,
        BinOp::Or => x | y,
        BinOp::Xor => x ^ y,
        BinOp::Shl => x << b.low_bits().min(width),
        BinOp::Shr => x >> b.low_bits().min(width),
        BinOp::Rotl => {
            let shifted = u128::from(a.low_bits()) << (b.bits() % width);
            (shifted | shifted >> width) as i128
        }
        BinOp::Min => x.min(y),
        BinOp::Max => x.max(y),
        BinOp::Copysign => return None,
    };
    Some(Int::new(a.ty(), result))
}

fn float_binary(op: BinOp, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        BinOp::Add => a + b,
        BinOp::Sub => a - b,
        BinOp::Mul => a * b,
        BinOp::Div => a / b,
        BinOp::Min | BinOp::Max if a.is_nan() || b.is_nan() => a + b,
        BinOp::Min => std::cmp::min_by(a, b, f64::total_cmp),
        BinOp::Max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => return None,
    })
}

fn sign_bit(ty: FloatTy) -> u64 {
    Scalar::from_float(ty, -0.0).bits
}

fn convert(a: Scalar, to: Ty) -> Option<Scalar> {
    Some(match (a.float(), to) {
        (None, Ty::Int(ty)) => Int::new(ty, a.number()).into(),
        (None, Ty::Ptr) => Scalar { ty: to, ..a },
        (None, Ty::F32) => Scalar::from_float(FloatTy::F32, f64::from(a.number() as f32)),
        (None, Ty::F64) => Scalar::from_float(FloatTy::F64, a.number() as f64),
        (Some(float), Ty::Float(ty)) => Scalar::from_float(ty, float),
        (Some(float), Ty::Int(ty)) => Int::new(ty, float_to_int(float, ty)).into(),
        _ => return None,
    })
}

/// Go leaves a float that is out of range to the machine. We give what Go gives on amd64, whose
/// one instruction converts to `i32` or `i64`, and answers the lowest value when it cannot.
fn float_to_int(float: f64, to: IntTy) -> i128 {
    const TWO_TO_63: f64 = (1u64 << 63) as f64;
    let truncate = |float: f64, via: IntTy| match float as i128 {
        whole if via.holds(whole) && !float.is_nan() => whole,
        _ => via.lowest(),
    };
    match to {
        IntTy::I8 | IntTy::I16 | IntTy::I32 | IntTy::U8 | IntTy::U16 => truncate(float, IntTy::I32),
        IntTy::U32 | IntTy::I64 => truncate(float, IntTy::I64),
        IntTy::U64 if float < TWO_TO_63 => truncate(float, IntTy::I64),
        IntTy::U64 => truncate(float - TWO_TO_63, IntTy::I64) | 1 << 63,
    }
}
