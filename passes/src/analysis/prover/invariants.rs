//! Writes the loop invariants of a proof in terms of the IR, for another prover to check.

use ir::{IntTy, Op, Ty};

use super::atoms::{Atom, Kind, Linear};
use super::facts::Source;
use super::{Proof, Prover};
use crate::algebra::Expr;
use crate::claims::{Invariant, Quantity};

impl Prover<'_> {
    pub fn invariants(&self, proof: &Proof) -> Vec<Invariant> {
        let (mut pending, mut seen, mut found) = (proof.0.clone(), Vec::new(), Vec::new());
        while let Some(id) = pending.pop() {
            let fact = &self.facts.all[id];
            if let Source::Invariant(header, ref steps) = fact.source
                && !seen.contains(&id)
            {
                seen.push(id);
                pending.extend(steps);
                let terms = fact.form.terms().iter();
                let multiples = terms.map(|&(atom, by)| (by.into(), self.spell(atom))).collect();
                let invariant = Invariant { header, multiples, constant: fact.form.constant };
                found.extend((!self.is_join(header)).then_some(invariant));
            }
        }
        found
    }

    fn spell(&self, atom: Atom) -> Expr<Quantity> {
        match self.atoms[atom].kind {
            Kind::Value(value) => Expr::Leaf((value, None), self.func.ty(value)),
            Kind::Part(whole, part) => Expr::Leaf((whole, Some(part)), Ty::INT),
            Kind::Wrapped(ty, form) => self.spell_wrapped(&form, ty),
            Kind::Apply(op, ty, a, b) => {
                let b = self.spell_wrapped(&b, if op.is_shift() { IntTy::U64 } else { ty });
                Expr::Apply(Op::Binary(op), Ty::Int(ty), vec![self.spell_wrapped(&a, ty), b])
            }
        }
    }

    fn spell_wrapped(&self, form: &Linear, ty: IntTy) -> Expr<Quantity> {
        form.terms().iter().fold(Expr::int(ty, form.constant), |sum, &(atom, by)| {
            let multiple = self.spell(atom).to(ty) * i128::from(by).abs();
            if by < 0 { sum - multiple } else { sum + multiple }
        })
    }
}
