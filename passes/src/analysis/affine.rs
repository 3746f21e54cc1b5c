//! Affine forms, `3*a - b + 7`, in exact arithmetic. What does not fit gives `None`.
//!
//! The prover's forms are over its atoms. Those of `distance` and `evolution` are over values.

use ir::{BinOp, Function, Int, Op, Ty, Types, UnOp, Value};

use super::range::Range;

/// What a form is a sum of multiples of.
pub trait Term: Copy + Ord {
    /// Fills the unused places, so that equal forms are equal bit for bit.
    const FILLER: Self;
}

impl Term for Value {
    const FILLER: Value = Value::FIRST;
}

const MOST_TERMS: usize = 5;
/// Far above any sum of 64-bit numbers that matters, and far below overflowing `i128`.
const LARGEST_CONSTANT: i128 = 1 << 94;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine<T> {
    pub constant: i128,
    /// Sorted by atom. No coefficient is zero, and the unused places are all alike.
    terms: [(T, i32); MOST_TERMS],
    count: u8,
}

impl<T: Term> Affine<T> {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(constant: i128) -> Self {
        Self { constant, terms: [(T::FILLER, 0); MOST_TERMS], count: 0 }
    }

    pub fn atom(atom: T) -> Self {
        let mut form = Self { count: 1, ..Self::ZERO };
        form.terms[0] = (atom, 1);
        form
    }

    pub fn terms(&self) -> &[(T, i32)] {
        &self.terms[..usize::from(self.count)]
    }

    pub fn atoms(&self) -> impl Iterator<Item = T> {
        self.terms().iter().map(|&(atom, _)| atom)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    pub fn as_atom(&self) -> Option<T> {
        if let ([(atom, 1)], 0) = (self.terms(), self.constant) { Some(*atom) } else { None }
    }

    pub fn coefficient(&self, atom: T) -> i32 {
        self.terms().iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn plus_constant(&self, number: i128) -> Self {
        Self { constant: self.constant + number, ..*self }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, 1)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(1, other, -1)
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        self.combine(i32::try_from(factor).ok()?, &Self::ZERO, 0)
    }

    pub fn negated(&self) -> Self {
        let terms = self.terms.map(|(atom, coefficient)| (atom, -coefficient));
        Self { constant: -self.constant, terms, count: self.count }
    }

    /// `own * self + others * other`.
    pub fn combine(&self, own: i32, other: &Self, others: i32) -> Option<Self> {
        let constant = self.constant * i128::from(own) + other.constant * i128::from(others);
        let mut sum = Self::constant(Some(constant).filter(|it| it.abs() < LARGEST_CONSTANT)?);
        let (mut left, mut right) = (self.terms(), other.terms());
        while let Some(atom) =
            left.first().into_iter().chain(right.first()).map(|term| term.0).min()
        {
            let take = |terms: &mut &[(T, i32)]| match terms.split_first() {
                Some((&(first, coefficient), rest)) if first == atom => {
                    *terms = rest;
                    i64::from(coefficient)
                }
                _ => 0,
            };
            let coefficient =
                take(&mut left) * i64::from(own) + take(&mut right) * i64::from(others);
            if coefficient != 0 {
                let coefficient = i32::try_from(coefficient).ok().filter(|&it| it != i32::MIN)?;
                *sum.terms.get_mut(usize::from(sum.count))? = (atom, coefficient);
                sum.count += 1;
            }
        }
        Some(sum)
    }

    /// Puts `form` in the place of `atom`.
    pub fn substitute(&self, atom: T, form: &Self) -> Option<Self> {
        let coefficient = self.coefficient(atom);
        self.combine(1, &Self::atom(atom), -coefficient)?.combine(1, form, coefficient)
    }

    /// What is left to prove of `self >= 0`, given `fact >= 0`, once the two cancel `atom`.
    ///
    /// For integers, `self >= 0` follows from `k*self > -k`, which is where rounding is gained.
    pub fn cancel(&self, atom: T, fact: &Self) -> Option<Self> {
        let (own, others) = (self.coefficient(atom), fact.coefficient(atom));
        if own.signum() != others.signum() {
            return None;
        }
        let common = gcd(own.abs(), others.abs());
        let scale = others.abs() / common;
        Some(
            self.combine(scale, fact, -own.abs() / common)?
                .plus_constant(i128::from(scale - 1))
                .reduced(),
        )
    }

    /// The simplest form that is at least zero for the same integers.
    pub fn reduced(&self) -> Self {
        match self.common_factor() {
            0 | 1 => *self,
            factor => Self {
                constant: self.constant.div_euclid(i128::from(factor)),
                terms: self.terms.map(|(atom, coefficient)| (atom, coefficient / factor)),
                count: self.count,
            },
        }
    }

    /// The greatest common divisor of the coefficients.
    pub fn common_factor(&self) -> i32 {
        self.terms().iter().fold(0, |common, term| gcd(common, term.1.abs()))
    }

    pub fn range(&self, range_of: impl Fn(T) -> Range) -> Range {
        self.terms().iter().fold(Range::exactly(self.constant), |sum, &(atom, coefficient)| {
            let Range { low, high } = range_of(atom);
            let (low, high) = (low * i128::from(coefficient), high * i128::from(coefficient));
            sum.plus(if coefficient > 0 { Range::new(low, high) } else { Range::new(high, low) })
        })
    }
}

impl Affine<Value> {
    /// An integer or address in terms of its operands, if it is affine in them. The two are equal
    /// modulo the size of its type, whatever wraps. A conversion is not affine: it changes the size.
    pub fn of_operands(func: &Function, types: &Types, inst: Value) -> Option<Self> {
        let constant = |index| {
            let int = func.int_constant(func.arg(inst, index))?;
            Some(Int::new(int.ty().signed(), int.value()).value())
        };
        let operand =
            |index| constant(index).map_or(Self::atom(func.arg(inst, index)), Self::constant);
        match (func.op(inst), func.ty(inst)) {
            (Op::FieldAddr { ty, field }, _) => {
                Some(operand(0).plus_constant(types.layout(ty).fields[field as usize].0.into()))
            }
            (Op::ElemAddr(elem), _) => operand(0).plus(&operand(1).times(types.size(elem).into())?),
            (Op::Offset, _) | (Op::Binary(BinOp::Add), Ty::Int(_)) => operand(0).plus(&operand(1)),
            (Op::Binary(BinOp::Sub), Ty::Int(_)) => operand(0).minus(&operand(1)),
            (Op::Unary(UnOp::Neg), Ty::Int(_)) => Some(operand(0).negated()),
            (Op::Unary(UnOp::Not), Ty::Int(_)) => Some(operand(0).negated().plus_constant(-1)),
            (Op::Binary(BinOp::Mul), Ty::Int(_)) => match constant(1) {
                Some(factor) => operand(0).times(factor),
                None => operand(1).times(constant(0)?),
            },
            (Op::Binary(BinOp::Shl), Ty::Int(_)) => {
                operand(0).times(1 << constant(1).filter(|count| (0..64).contains(count))?)
            }
            _ => None,
        }
    }
}

fn gcd(a: i32, b: i32) -> i32 {
    match (a, b) {
        (1, _) | (_, 1) => 1,
        (_, 0) => a,
        _ => gcd(b, a % b),
    }
}
