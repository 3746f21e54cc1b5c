//! Writes integer values as linear forms.
//!
//! Sums, differences and multiples are right modulo the size of their type whatever wraps on the
//! way. So a value is some form, wrapped once at the end. If ranges show that the form fits, it is
//! exact; if not, the wrapped form becomes an atom. Equal computations get the same atom.

use ir::{BinOp, Builtin, EntityRef, Function, Int, IntTy, Op, PrimaryMap, Ty, UnOp, Value, part};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Prover;
use super::points::Point;
use crate::analysis::affine::{Affine, Term};
use crate::analysis::range::Range;

/// An integer that the prover does not take apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom(u32);
cranelift_entity::entity_impl!(Atom, "atom");

impl Term for Atom {
    const FILLER: Atom = Atom(0);
}

pub type Linear = Affine<Atom>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A parameter, or the result of anything that is not modelled.
    Value(Value),
    /// The length or capacity of a string or slice.
    Part(Value, u32),
    /// A form, wrapped into a type.
    Wrapped(IntTy, Linear),
    /// An operation that is not linear, on exact operands.
    Apply(BinOp, IntTy, Linear, Linear),
}

pub struct AtomData {
    pub kind: Kind,
    pub range: Range,
    /// The point at which the last value in it is defined, then its height above that value.
    /// An atom is later than those that it is made of.
    pub age: (Point, u32),
    /// For a wrapped form, the same number in terms of the operands as they wrapped.
    pub stepwise: Option<Linear>,
    /// A value that has been seen to be this atom.
    pub value: Option<Value>,
}

/// The ways to write one value. All are equal modulo the size of its type.
#[derive(Clone, Copy)]
struct Forms {
    /// With every sum in it multiplied out.
    flat: Linear,
    exact: Linear,
}

pub struct Atoms {
    data: PrimaryMap<Atom, AtomData>,
    interned: FxHashMap<Kind, Atom>,
    forms: Vec<Forms>,
    /// For each value, one more than the index of its forms.
    known: Vec<u32>,
}

impl std::ops::Index<Atom> for Atoms {
    type Output = AtomData;

    fn index(&self, atom: Atom) -> &AtomData {
        &self.data[atom]
    }
}

impl Atoms {
    pub fn new(func: &Function) -> Atoms {
        let (data, interned, forms) = Default::default();
        Atoms { data, interned, forms, known: vec![0; func.value_ids()] }
    }

    pub fn range(&self, form: &Linear) -> Range {
        form.range(|atom| self[atom].range)
    }

    /// The atoms of a value that has been written as a form.
    pub fn known_atoms(&self, value: Value) -> Vec<Atom> {
        let index = self.known[value.index()].checked_sub(1);
        index.map_or_else(Vec::new, |index| self.forms[index as usize].flat.atoms().collect())
    }

    pub fn latest(&self, form: &Linear) -> Option<Atom> {
        form.atoms().max_by_key(|&atom| self[atom].age)
    }

    /// The atoms that an atom is made of.
    pub fn operands(&self, atom: Atom) -> SmallVec<[Atom; 4]> {
        let forms = match self[atom].kind {
            Kind::Value(_) | Kind::Part(..) => return SmallVec::new(),
            Kind::Wrapped(_, form) => [form, self[atom].stepwise.unwrap_or(Linear::ZERO)],
            Kind::Apply(_, _, a, b) => [a, b],
        };
        let second = forms[1].atoms().filter(|&atom| forms[0].coefficient(atom) == 0);
        forms[0].atoms().chain(second).collect()
    }

    fn add(&mut self, kind: Kind, range: Range, age: (Point, u32)) -> Atom {
        self.data.push(AtomData { kind, range, age, stepwise: None, value: None })
    }

    fn intern(&mut self, kind: Kind, range: Range, age: (Point, u32)) -> Atom {
        self.interned.get(&kind).copied().unwrap_or_else(|| {
            let atom = self.add(kind, range, age);
            self.interned.insert(kind, atom);
            atom
        })
    }

    fn age_above(&self, forms: &[&Linear]) -> (Point, u32) {
        let ages = forms.iter().flat_map(|form| form.atoms()).map(|atom| self[atom].age);
        let (point, height) = ages.max().unwrap_or_default();
        (point, height + 1)
    }

    /// The exact value of `form` once it is wrapped into `ty`.
    pub fn wrap(&mut self, ty: IntTy, form: &Linear) -> Linear {
        match self.range(form).wrapping_offset(ty) {
            Some(offset) => form.plus_constant(offset),
            None => Linear::atom(self.intern(
                Kind::Wrapped(ty, *form),
                Range::full(ty),
                self.age_above(&[form]),
            )),
        }
    }

    pub fn apply(&mut self, op: BinOp, ty: IntTy, a: &Linear, b: &Linear) -> Linear {
        let range = Range::binary(op, ty, self.range(a), self.range(b));
        match range.single() {
            Some(number) => Linear::constant(number),
            None => Linear::atom(self.intern(
                Kind::Apply(op, ty, *a, *b),
                range,
                self.age_above(&[a, b]),
            )),
        }
    }
}

impl Prover<'_> {
    /// A form that is equal to an integer value.
    pub(super) fn exact(&mut self, value: Value) -> Linear {
        self.forms(value).exact
    }

    /// The same bits as a signed integer.
    pub(super) fn signed(&mut self, value: Value, ty: IntTy) -> Linear {
        let flat = self.forms(value).flat;
        self.atoms.wrap(ty.signed(), &flat)
    }

    /// The forms that are equal to a value if they fit a type, each with that type, the most
    /// promising first. It is not always the value's own: `int(int16(x))` is `x` only within 16 bits.
    pub(super) fn spellings(&mut self, value: Value) -> SmallVec<[(Linear, IntTy); 3]> {
        let Forms { flat, exact } = self.forms(value);
        let ty = self.func.ty(value).as_int().expect("the prover is about integers");
        let mut spellings = SmallVec::new();
        match exact.as_atom().map(|atom| (atom, &self.atoms[atom])) {
            Some((atom, &AtomData { kind: Kind::Wrapped(inner, _), stepwise, .. })) => {
                spellings.extend(self.facts.mentions(atom).then_some((exact, ty)));
                spellings.push((flat, ty));
                spellings.extend(stepwise.map(|form| (form, inner)));
            }
            _ => spellings.push((exact, ty)),
        }
        spellings
    }

    pub(super) fn wrapped_atom(&self, form: &Linear) -> Option<Atom> {
        form.as_atom().filter(|&atom| matches!(self.atoms[atom].kind, Kind::Wrapped(..)))
    }

    /// The length or capacity of a string or slice.
    pub(super) fn part(&mut self, whole: Value, part: u32) -> Linear {
        let func = self.func;
        match (func.op(whole), part) {
            (Op::Pack, _) => return self.exact(func.arg(whole, part as usize)),
            (Op::Builtin(Builtin::BytesFromString | Builtin::StringFromBytes, _), part::LEN) => {
                return self.part(func.arg(whole, 0), part);
            }
            (Op::String(id), _) => return Linear::constant(self.program.string(id).len() as i128),
            (_, part::CAP) => drop(self.part(whole, part::LEN)),
            _ => {}
        }
        let range = Range::new(0, self.program.types.longest(func.ty(whole)));
        Linear::atom(self.atoms.intern(Kind::Part(whole, part), range, (self.points.of(whole), 0)))
    }

    fn forms(&mut self, value: Value) -> Forms {
        if let Some(int) = self.func.int_constant(value) {
            let form = Linear::constant(int.value());
            return Forms { flat: form, exact: form };
        }
        if let Some(index) = self.atoms.known[value.index()].checked_sub(1) {
            return self.atoms.forms[index as usize];
        }
        let ty = self.func.ty(value).as_int().expect("the prover is about integers");
        let forms = self.linear_forms(value, ty).unwrap_or_else(|| {
            let exact = self.other_form(value, ty);
            Forms { flat: exact, exact }
        });
        if let Some(atom) = forms.exact.as_atom() {
            self.atoms.data[atom].value.get_or_insert(value);
        }
        self.atoms.forms.push(forms);
        self.atoms.known[value.index()] = self.atoms.forms.len() as u32;
        forms
    }

    /// The forms of a value that is a linear function of its operands, modulo its size.
    fn linear_forms(&mut self, value: Value, ty: IntTy) -> Option<Forms> {
        let func = self.func;
        let zero = Forms { flat: Linear::ZERO, exact: Linear::ZERO };
        let (a, b) = match func.op(value) {
            Op::Convert => {
                let from = func.ty(func.arg(value, 0)).as_int()?;
                let a = self.forms(func.arg(value, 0));
                // A wider type shows how the narrower one wrapped.
                (Forms { flat: if from.bits() < ty.bits() { a.exact } else { a.flat }, ..a }, zero)
            }
            Op::Unary(UnOp::Neg | UnOp::Not) => (self.forms(func.arg(value, 0)), zero),
            Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) => {
                (self.forms(func.arg(value, 0)), self.forms(func.arg(value, 1)))
            }
            _ => return None,
        };
        if func.op(value) == Op::Binary(BinOp::Sub)
            && let Some(exact) = self.without_remainder(ty, &a.exact, &b.exact)
        {
            return Some(Forms { flat: exact, exact });
        }
        let stepwise = combine(func.op(value), ty, &a.exact, &b.exact);
        let is_shift = func.op(value) == Op::Binary(BinOp::Shl);
        let flat = combine(func.op(value), ty, &a.flat, if is_shift { &b.exact } else { &b.flat })
            .or(stepwise)?;
        let fits = |form: &Linear| self.atoms.range(form).wrapping_offset(ty).is_some();
        if let Some(form) = [Some(flat), stepwise].into_iter().flatten().find(fits) {
            let exact = self.atoms.wrap(ty, &form);
            return Some(Forms { flat: if form == flat { exact } else { flat }, exact });
        }
        let exact = self.atoms.wrap(ty, &flat);
        let atom = exact.as_atom()?;
        // Only from older atoms, so that no two atoms are defined by each other.
        let is_useful = |form: &Linear| *form != flat && form.atoms().all(|operand| operand < atom);
        if let Some(stepwise) = stepwise.filter(is_useful) {
            self.atoms.data[atom].stepwise.get_or_insert(stepwise);
        }
        Some(Forms { flat, exact })
    }

    /// `x - x%c` is `c * (x/c)`, which shows it to be a multiple.
    fn without_remainder(
        &mut self,
        ty: IntTy,
        whole: &Linear,
        remainder: &Linear,
    ) -> Option<Linear> {
        let Kind::Apply(BinOp::Rem, _, dividend, divisor) = self.atoms[remainder.as_atom()?].kind
        else {
            return None;
        };
        let factor = divisor.as_constant().filter(|&factor| factor > 0 && dividend == *whole)?;
        self.atoms.apply(BinOp::Div, ty, whole, &divisor).times(factor)
    }

    fn other_form(&mut self, value: Value, ty: IntTy) -> Linear {
        let func = self.func;
        match func.op(value) {
            Op::Extract(part @ (part::LEN | part::CAP))
                if matches!(func.ty(func.arg(value, 0)), Ty::Str | Ty::Slice) =>
            {
                self.part(func.arg(value, 0), part)
            }
            Op::Binary(op) => {
                let [a, b] = func.operands(value).map(|operand| self.exact(operand));
                let masked = (op == BinOp::And).then(|| self.masked(ty, &a, &b)).flatten();
                masked.unwrap_or_else(|| self.atoms.apply(op, ty, &a, &b))
            }
            _ => {
                let range = self.induction.range(value);
                Linear::atom(self.atoms.add(Kind::Value(value), range, (self.points.of(value), 0)))
            }
        }
    }

    /// `x &^ 7` is `8 * (x>>3)`, and `x & 7` is `x % 8` unless `x` is negative.
    fn masked(&mut self, ty: IntTy, number: &Linear, mask: &Linear) -> Option<Linear> {
        let mask = Int::new(ty.signed(), mask.as_constant()?).value();
        let size =
            Some(if mask < 0 { -mask } else { mask + 1 }).filter(|size| size.count_ones() == 1)?;
        if mask < 0 {
            let count = Linear::constant(i128::from(size.trailing_zeros()));
            return self.atoms.apply(BinOp::Shr, ty, number, &count).times(size);
        }
        let is_remainder = self.atoms.range(number).low >= 0 && ty.holds(size);
        is_remainder.then(|| self.atoms.apply(BinOp::Rem, ty, number, &Linear::constant(size)))
    }
}

/// A linear operation on forms, modulo the size of `ty`.
fn combine(op: Op, ty: IntTy, a: &Linear, b: &Linear) -> Option<Linear> {
    // Adding the greatest unsigned number is subtracting one.
    let nearest_zero = |form: &Linear| match form.as_constant() {
        Some(number) => Linear::constant(Int::new(ty.signed(), number).value()),
        None => *form,
    };
    match op {
        Op::Binary(BinOp::Add) if ty.bits() >= 32 => nearest_zero(a).plus(&nearest_zero(b)),
        Op::Binary(BinOp::Add) => a.plus(b),
        Op::Binary(BinOp::Sub) => a.minus(b),
        Op::Binary(BinOp::Mul) => match b.as_constant() {
            Some(factor) => a.times(factor),
            None => b.times(a.as_constant()?),
        },
        Op::Binary(BinOp::Shl) => {
            a.times(1 << b.as_constant().filter(|count| (0..31).contains(count))?)
        }
        Op::Unary(UnOp::Neg) => Some(a.negated()),
        Op::Unary(UnOp::Not) => Some(a.negated().plus_constant(-1)),
        _ => Some(*a),
    }
}
