//! Go's operators on constants. Each gives `None` for operands that it does not apply to.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::{Constant, Real, Text};
use crate::syntax::ast::BinaryOp;

impl Constant {
    /// Any operator but a shift. Division truncates when both operands have the form of integers.
    pub fn binary(&self, op: BinaryOp, other: &Constant) -> Option<Constant> {
        if op.is_comparison() {
            return self.compare(op, other).map(Constant::Bool);
        }
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && other.is_zero() {
            return None;
        }
        match (self, other) {
            (Constant::Bool(left), Constant::Bool(right)) => match op {
                BinaryOp::LogicalAnd => Some(Constant::Bool(*left && *right)),
                BinaryOp::LogicalOr => Some(Constant::Bool(*left || *right)),
                _ => None,
            },
            (Constant::String(left), Constant::String(right)) => {
                (op == BinaryOp::Add).then(|| Constant::String(Text::concatenate(left, right)))
            }
            (Constant::Int(left), Constant::Int(right))
                if let Some(result) = on_small_integers(op, *left, *right) =>
            {
                Some(Constant::Int(result))
            }
            _ if self.is_integer() && other.is_integer() => {
                on_integers(op, self.to_big_integer()?, other.to_big_integer()?)
                    .map(Constant::integer)
            }
            (Constant::Complex(_), _) | (_, Constant::Complex(_)) => {
                let [real, imaginary] = on_complex(op, &self.parts()?, &other.parts()?)?;
                Some(Constant::complex(real, imaginary))
            }
            _ => on_reals(op, &self.to_real()?, &other.to_real()?).map(Constant::float),
        }
    }

    /// The caller bounds `count`.
    pub fn shift(&self, op: BinaryOp, count: u32) -> Option<Constant> {
        Some(match (self, op) {
            (Constant::Int(value), BinaryOp::Shr) => Constant::Int(value >> count.min(127)),
            (Constant::Int(value), _) if count + 1 < value.unsigned_abs().leading_zeros() => {
                Constant::Int(value << count)
            }
            (_, BinaryOp::Shr) => Constant::integer(self.to_big_integer()? >> count),
            _ => Constant::integer(self.to_big_integer()? << count),
        })
    }

    pub fn negate(&self) -> Option<Constant> {
        Constant::Int(0).binary(BinaryOp::Sub, self)
    }

    pub fn compare(&self, op: BinaryOp, other: &Constant) -> Option<bool> {
        let ordering = self.order(other)?;
        match op {
            BinaryOp::Eq => Some(ordering.is_eq()),
            BinaryOp::Ne => Some(ordering.is_ne()),
            BinaryOp::Lt => Some(ordering.is_lt()),
            BinaryOp::Le => Some(ordering.is_le()),
            BinaryOp::Gt => Some(ordering.is_gt()),
            BinaryOp::Ge => Some(ordering.is_ge()),
            _ => None,
        }
    }

    /// Booleans and complex numbers get some order too, which serves to tell whether they differ.
    fn order(&self, other: &Constant) -> Option<Ordering> {
        Some(match (self, other) {
            (Constant::Bool(left), Constant::Bool(right)) => left.cmp(right),
            (Constant::String(left), Constant::String(right)) => left.bytes().cmp(right.bytes()),
            (Constant::Int(left), Constant::Int(right)) => left.cmp(right),
            _ => {
                let ([a, b], [c, d]) = (self.parts()?, other.parts()?);
                a.compare(&c).then_with(|| b.compare(&d))
            }
        })
    }
}

/// The fast path, which also gives up on overflow.
fn on_small_integers(op: BinaryOp, left: i128, right: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::Div => left.checked_div(right),
        BinaryOp::Or => Some(left | right),
        BinaryOp::And => Some(left & right),
        _ => None,
    }
}

fn on_integers(op: BinaryOp, left: BigInt, right: BigInt) -> Option<BigInt> {
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Rem => left % right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::And => left & right,
        BinaryOp::AndNot => left & !right,
        _ => return None,
    })
}

fn on_reals(op: BinaryOp, left: &Real, right: &Real) -> Option<Real> {
    match op {
        BinaryOp::Add => Some(left.add(right)),
        BinaryOp::Sub => Some(left.subtract(right)),
        BinaryOp::Mul => Some(left.multiply(right)),
        BinaryOp::Div if !right.is_zero() => Some(left.divide(right)),
        _ => None,
    }
}

fn on_complex(op: BinaryOp, left: &[Real; 2], right: &[Real; 2]) -> Option<[Real; 2]> {
    let ([a, b], [c, d]) = (left, right);
    match op {
        BinaryOp::Mul => {
            Some([a.multiply(c).subtract(&b.multiply(d)), a.multiply(d).add(&b.multiply(c))])
        }
        BinaryOp::Div => {
            let [real, imaginary] = on_complex(BinaryOp::Mul, left, &[c.clone(), d.negate()])?;
            let norm = c.multiply(c).add(&d.multiply(d));
            Some([on_reals(op, &real, &norm)?, on_reals(op, &imaginary, &norm)?])
        }
        _ => Some([on_reals(op, a, c)?, on_reals(op, b, d)?]),
    }
}
