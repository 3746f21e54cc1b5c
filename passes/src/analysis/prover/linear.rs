//! Linear forms, `3*a - b + 7`, in exact arithmetic. What does not fit gives `None`.

use cranelift_entity::entity_impl;

use crate::analysis::range::Range;

/// An integer that the prover does not take apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);
entity_impl!(Atom, "atom");

const MOST_TERMS: usize = 5;
/// Far above any sum of 64-bit numbers that matters, and far below overflowing `i128`.
const LARGEST_CONSTANT: i128 = 1 << 94;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i128,
    /// Sorted by atom. No coefficient is zero, and the unused places are all alike.
    terms: [(Atom, i32); MOST_TERMS],
    count: u8,
}

impl Linear {
    pub const ZERO: Linear = Linear::constant(0);

    pub const fn constant(constant: i128) -> Linear {
        Linear { constant, terms: [(Atom(0), 0); MOST_TERMS], count: 0 }
    }

    pub fn atom(atom: Atom) -> Linear {
        let mut form = Linear { count: 1, ..Linear::ZERO };
        form.terms[0] = (atom, 1);
        form
    }

    pub fn terms(&self) -> &[(Atom, i32)] {
        &self.terms[..usize::from(self.count)]
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms().iter().map(|&(atom, _)| atom)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    pub fn as_atom(&self) -> Option<Atom> {
        if let ([(atom, 1)], 0) = (self.terms(), self.constant) { Some(*atom) } else { None }
    }

    pub fn coefficient(&self, atom: Atom) -> i32 {
        self.terms().iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn plus_constant(&self, number: i128) -> Linear {
        Linear { constant: self.constant + number, ..*self }
    }

    pub fn plus(&self, other: &Linear) -> Option<Linear> {
        self.combine(1, other, 1)
    }

    pub fn minus(&self, other: &Linear) -> Option<Linear> {
        self.combine(1, other, -1)
    }

    pub fn times(&self, factor: i128) -> Option<Linear> {
        self.combine(i32::try_from(factor).ok()?, &Linear::ZERO, 0)
    }

    pub fn negated(&self) -> Linear {
        let terms = self.terms.map(|(atom, coefficient)| (atom, -coefficient));
        Linear { constant: -self.constant, terms, count: self.count }
    }

    /// `own * self + others * other`.
    pub fn combine(&self, own: i32, other: &Linear, others: i32) -> Option<Linear> {
        let constant = self.constant * i128::from(own) + other.constant * i128::from(others);
        let mut sum = Linear::constant(Some(constant).filter(|it| it.abs() < LARGEST_CONSTANT)?);
        let (mut left, mut right) = (self.terms(), other.terms());
        while let Some(atom) =
            left.first().into_iter().chain(right.first()).map(|term| term.0).min()
        {
            let take = |terms: &mut &[(Atom, i32)]| match terms.split_first() {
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
    pub fn substitute(&self, atom: Atom, form: &Linear) -> Option<Linear> {
        let coefficient = self.coefficient(atom);
        self.combine(1, &Linear::atom(atom), -coefficient)?.combine(1, form, coefficient)
    }

    /// What is left to prove of `self >= 0`, given `fact >= 0`, once the two cancel `atom`.
    ///
    /// For integers, `self >= 0` follows from `k*self > -k`, which is where rounding is gained.
    pub fn cancel(&self, atom: Atom, fact: &Linear) -> Option<Linear> {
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
    pub fn reduced(&self) -> Linear {
        match self.common_factor() {
            0 | 1 => *self,
            factor => Linear {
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

    pub fn range(&self, range_of: impl Fn(Atom) -> Range) -> Range {
        self.terms().iter().fold(Range::exactly(self.constant), |sum, &(atom, coefficient)| {
            let Range { low, high } = range_of(atom);
            let (low, high) = (low * i128::from(coefficient), high * i128::from(coefficient));
            sum.plus(if coefficient > 0 { Range::new(low, high) } else { Range::new(high, low) })
        })
    }
}

fn gcd(a: i32, b: i32) -> i32 {
    match (a, b) {
        (1, _) | (_, 1) => 1,
        (_, 0) => a,
        _ => gcd(b, a % b),
    }
}
