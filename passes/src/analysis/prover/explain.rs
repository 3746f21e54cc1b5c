//! Puts proofs, and the facts that were not enough for one, into words.
//!
//! The prover's sums are exact, so a narrow integer in a sum is written as an `int`.

use ir::{BinOp, Claim, IntTy, Note, Op, Remark, Scope, Value, part};

use super::atoms::{Atom, Kind, Linear};
use super::facts::{FactId, Lead, Source};
use super::{Proof, Prover};
use crate::analysis::glossary::{Glossary, Level, Spelling};

const MOST_KNOWN_FACTS: usize = 4;

impl Prover<'_> {
    /// Adds the steps of a proof to a remark, each after those that it rests on.
    pub fn explain(&self, proof: &Proof, names: &mut Glossary<'_>, mut remark: Remark) -> Remark {
        let mut told = Vec::new();
        proof.0.iter().for_each(|&fact| self.tell(fact, &mut told, names, &mut remark));
        remark
    }

    /// Adds what branches and checks say about a value just before `at`.
    pub fn explain_known(
        &self,
        value: Value,
        at: Value,
        names: &mut Glossary<'_>,
        mut remark: Remark,
    ) -> Remark {
        let atoms = self.atoms.known_atoms(value);
        let leads = atoms.iter().flat_map(|&atom| self.facts.leads(atom, self.points.of(at)));
        let facts =
            leads.filter_map(|lead| if let Lead::Fact(fact) = lead { Some(fact) } else { None });
        let mut told = Vec::new();
        for fact in
            facts.filter(|&fact| self.facts.all[fact].provided.is_empty()).take(MOST_KNOWN_FACTS)
        {
            self.tell(fact, &mut told, names, &mut remark);
        }
        remark.causes.clear();
        remark
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { program: self.program, func: self.func }
    }

    fn tell(
        &self,
        id: FactId,
        told: &mut Vec<FactId>,
        names: &mut Glossary<'_>,
        remark: &mut Remark,
    ) {
        if told.contains(&id) {
            return;
        }
        told.push(id);
        let (func, fact) = (self.func, &self.facts.all[id]);
        let (reason, value) = match &fact.source {
            &Source::Test(test) => {
                remark.causes.push(test);
                let is_check = matches!(func.op(test), Op::Check(_));
                (
                    if is_check { "holds after this check" } else { "holds after this branch" },
                    Some(test),
                )
            }
            &Source::Stride(test) => {
                ("holds after this branch, as both sides are multiples of the step", Some(test))
            }
            &Source::Definition(atom) => {
                let value = self.atoms[atom].value;
                match self.atoms[atom].kind {
                    Kind::Wrapped(_, form) => {
                        // Each such fact is of one direction: see `definitions`.
                        let way =
                            if fact.form.coefficient(atom) > 0 { "greatest" } else { "least" };
                        let sum = self.sum(&form, names).text;
                        let glossary = names.claim(None).glossary;
                        let text = format!(
                            "`{sum}` does not wrap past the {way} number of its type{glossary}"
                        );
                        return add(remark, Note { text, value, fact: None });
                    }
                    Kind::Part(_, part::CAP) => ("holds of every slice", value),
                    _ => ("follows from how it is computed", value),
                }
            }
            Source::Invariant(block, steps) => {
                steps.iter().for_each(|&step| self.tell(step, told, names, remark));
                let reason = match self.is_join(*block) {
                    true => "holds on every path that meets here",
                    false => "holds when the loop starts, and each iteration keeps it so",
                };
                (reason, self.atoms.latest(&fact.form).and_then(|atom| self.atoms[atom].value))
            }
            Source::Conjecture(_) => return,
        };
        let inequality = self.inequality(&fact.form, names);
        let Claim { fact, glossary } = names.claim(inequality);
        if let Some(claim) = &fact {
            add(remark, Note { text: format!("`{claim}` {reason}{glossary}"), value, fact });
        }
    }

    /// `form >= 0`, with no minus signs. There is none if both sides read the same, as when all
    /// that it says is that a sum is its own wrapped value.
    fn inequality(&self, form: &Linear, names: &mut Glossary<'_>) -> Option<String> {
        let mut side = |sign: i32, constant| {
            let mut terms = form.terms().iter().filter(|term| term.1.signum() == sign);
            let sum = terms.try_fold(Linear::constant(constant), |sum, &(atom, coefficient)| {
                sum.combine(1, &Linear::atom(atom), coefficient.abs())
            })?;
            Some(match sum.as_atom() {
                Some(atom) => self.name(atom, names).text,
                None => self.sum(&sum, names).text,
            })
        };
        let has = |sign: i32| form.terms().iter().any(|term| term.1.signum() == sign);
        let (left, sign, right) = match form.constant {
            constant if !has(-1) => (side(1, 0)?, ">=", side(-1, -constant)?),
            constant if !has(1) || constant >= 0 => (side(-1, 0)?, "<=", side(1, constant)?),
            constant => (side(-1, -constant - 1)?, "<", side(1, 0)?),
        };
        (left != right).then(|| format!("{left} {sign} {right}"))
    }

    fn sum(&self, form: &Linear, names: &mut Glossary<'_>) -> Spelling {
        let mut terms = form.terms().to_vec();
        terms.sort_by_key(|term| term.1 < 0);
        let mut parts: Vec<(bool, Spelling)> = Vec::new();
        for (atom, coefficient) in terms {
            let name = self.name(atom, names);
            let wide = if self.is_narrow(atom) { name.converted(IntTy::I64) } else { name };
            let term = match coefficient.abs() {
                1 => wide,
                factor => {
                    Spelling::new(format!("{factor}*{}", wide.at(Level::Primary)), Level::Product)
                }
            };
            parts.push((coefficient < 0, term));
        }
        if form.constant != 0 || parts.is_empty() {
            // `8-n` reads better than `-n+8`.
            let leads = form.constant > 0 && parts.first().is_some_and(|first| first.0);
            let place = if leads { 0 } else { parts.len() };
            parts.insert(place, (form.constant < 0, Spelling::number(form.constant.abs())));
        }
        let (is_negative, first) = parts.remove(0);
        let first = match is_negative {
            true => Spelling::new(format!("-{}", first.at(Level::Primary)), Level::Prefix),
            false => first,
        };
        parts.into_iter().fold(first, |sum, (is_negative, term)| {
            let op = if is_negative { BinOp::Sub } else { BinOp::Add };
            Spelling::binary(op, sum, term).expect("Go has both")
        })
    }

    fn is_narrow(&self, atom: Atom) -> bool {
        let ty = match self.atoms[atom].kind {
            Kind::Value(value) => self.func.ty(value).as_int(),
            Kind::Part(..) => None,
            Kind::Wrapped(ty, _) | Kind::Apply(_, ty, ..) => Some(ty),
        };
        ty.is_some_and(|ty| ty.bits() < 64)
    }

    fn name(&self, atom: Atom, names: &mut Glossary<'_>) -> Spelling {
        let data = &self.atoms[atom];
        match (data.kind, data.value) {
            (Kind::Part(whole, part), _) => names.part(whole, part),
            (Kind::Value(value), _) | (_, Some(value)) => names.value(value),
            (Kind::Wrapped(IntTy::I64, form), None) => self.sum(&form, names),
            (Kind::Wrapped(ty, form), None) => self.sum(&form, names).converted(ty),
            (Kind::Apply(op, _, a, b), None) => {
                let (a, b) = (self.sum(&a, names), self.sum(&b, names));
                Spelling::binary(op, a, b).expect("the prover makes only quotients and remainders")
            }
        }
    }
}

fn add(remark: &mut Remark, note: Note) {
    if remark.notes.iter().all(|other| other.text != note.text) {
        remark.notes.push(note);
    }
}
