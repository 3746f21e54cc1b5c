//! Puts proofs, and the facts that were not enough for one, into words.

use ir::{BinOp, IntTy, Op, Remark, Scope, Value, part};

use super::atoms::Kind;
use super::facts::{FactId, Lead, Source};
use super::linear::{Atom, Linear};
use super::{Proof, Prover};

const MOST_KNOWN_FACTS: usize = 4;

impl Prover<'_> {
    /// Adds the steps of a proof to a remark, each after those that it rests on.
    pub fn explain(&self, proof: &Proof, mut remark: Remark) -> Remark {
        let mut told = Vec::new();
        proof.0.iter().for_each(|&fact| self.tell(fact, &mut told, &mut remark));
        remark
    }

    /// Adds what branches and checks say about a value just before `at`.
    pub fn explain_known(&self, value: Value, at: Value, mut remark: Remark) -> Remark {
        let atoms = self.atoms.known_atoms(value);
        let leads = atoms.iter().flat_map(|&atom| self.facts.leads(atom, self.points.of(at)));
        let facts =
            leads.filter_map(|lead| if let Lead::Fact(fact) = lead { Some(fact) } else { None });
        let mut told = Vec::new();
        for fact in
            facts.filter(|&fact| self.facts.all[fact].provided.is_empty()).take(MOST_KNOWN_FACTS)
        {
            self.tell(fact, &mut told, &mut remark);
        }
        remark.causes.clear();
        remark
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { program: self.program, func: self.func }
    }

    fn tell(&self, id: FactId, told: &mut Vec<FactId>, remark: &mut Remark) {
        if told.contains(&id) {
            return;
        }
        told.push(id);
        let (func, fact) = (self.func, &self.facts.all[id]);
        let claim = self.inequality(&fact.form);
        let (text, value) = match &fact.source {
            &Source::Test(test) => {
                remark.causes.push(test);
                let what = if matches!(func.op(test), Op::Check(_)) {
                    "this check"
                } else {
                    "this branch"
                };
                (format!("`{claim}` holds after {what}"), Some(test))
            }
            &Source::Stride(test) => (
                format!(
                    "`{claim}` holds after this branch, as both sides are multiples of the step"
                ),
                Some(test),
            ),
            &Source::Definition(atom) => {
                let text = match self.atoms[atom].kind {
                    Kind::Wrapped(_, form) => format!("`{}` does not wrap around", self.sum(&form)),
                    Kind::Part(_, part::CAP) => format!("`{claim}` holds of every slice"),
                    _ => format!("`{claim}` follows from how `{}` is computed", self.name(atom)),
                };
                (text, self.atoms[atom].value)
            }
            Source::Invariant(block, steps) => {
                steps.iter().for_each(|&step| self.tell(step, told, remark));
                let text = match self.is_join(*block) {
                    true => format!("`{claim}` holds on every path that meets here"),
                    false => format!(
                        "`{claim}` holds when the loop starts, and each iteration keeps it so"
                    ),
                };
                (text, self.atoms.latest(&fact.form).and_then(|atom| self.atoms[atom].value))
            }
            Source::Conjecture(_) => return,
        };
        if remark.notes.iter().all(|note| note.text != text) {
            remark.notes.push(ir::Note { text, value });
        }
    }

    /// `form >= 0`, with no minus signs.
    fn inequality(&self, form: &Linear) -> String {
        let side = |sign: i32, constant| {
            let mut terms = form.terms().iter().filter(|term| term.1.signum() == sign);
            let sum = terms.try_fold(Linear::constant(constant), |sum, &(atom, coefficient)| {
                sum.combine(1, &Linear::atom(atom), coefficient.abs())
            });
            sum.map_or_else(String::new, |sum| self.sum(&sum))
        };
        let has = |sign: i32| form.terms().iter().any(|term| term.1.signum() == sign);
        match form.constant {
            constant if !has(-1) => format!("{} >= {}", side(1, 0), side(-1, -constant)),
            constant if !has(1) || constant >= 0 => {
                format!("{} <= {}", side(-1, 0), side(1, constant))
            }
            constant => format!("{} < {}", side(-1, -constant - 1), side(1, 0)),
        }
    }

    fn sum(&self, form: &Linear) -> String {
        let mut terms = form.terms().to_vec();
        terms.sort_by_key(|term| term.1 < 0);
        let spell = |&(atom, coefficient): &(Atom, i32)| match coefficient.abs() {
            1 => (coefficient < 0, self.name(atom)),
            factor => (coefficient < 0, format!("{factor}*{}", self.operand(&Linear::atom(atom)))),
        };
        let constant =
            (form.constant != 0).then(|| (form.constant < 0, number(form.constant.abs())));
        let signed = terms.iter().map(spell).chain(constant);
        let text: String = signed
            .map(|(negative, text)| format!("{}{text}", if negative { "-" } else { "+" }))
            .collect();
        if text.is_empty() { "0".to_string() } else { text.trim_start_matches('+').to_string() }
    }

    fn operand(&self, form: &Linear) -> String {
        let text = self.sum(form);
        let is_simple = text.chars().all(|it| it.is_alphanumeric() || "_.()[]".contains(it));
        if is_simple { text } else { format!("({text})") }
    }

    fn name(&self, atom: Atom) -> String {
        let (scope, data) = (self.scope(), &self.atoms[atom]);
        match (data.kind, data.value) {
            (_, Some(value)) if self.func.variable(value).is_some() => scope.describe(value),
            (Kind::Part(whole, part), _) => {
                format!(
                    "{}({})",
                    if part == part::LEN { "len" } else { "cap" },
                    scope.describe(whole)
                )
            }
            (Kind::Value(value), _) => scope.describe(value),
            (Kind::Wrapped(_, form), _) => self.operand(&form),
            (Kind::Apply(op, _, a, b), _) => match crate::algebra::sign(op) {
                Some(sign) if op != BinOp::Or && op != BinOp::Xor => {
                    format!("{}{sign}{}", self.operand(&a), self.operand(&b))
                }
                Some(sign) => format!("({}{sign}{})", self.operand(&a), self.operand(&b)),
                None => format!("{}({}, {})", op.name(), self.sum(&a), self.sum(&b)),
            },
        }
    }
}

/// A number, by way of `math.MaxInt` if it is near that.
fn number(number: i128) -> String {
    match number - IntTy::I64.highest() {
        0 => "MaxInt".to_string(),
        offset @ -1000..=1000 => format!("(MaxInt{offset:+})"),
        _ => number.to_string(),
    }
}
