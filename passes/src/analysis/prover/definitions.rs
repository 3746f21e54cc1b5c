//! The facts that tie an atom to what it is made of, and the guesses at a loop's invariants.

use ir::{BinOp, Block, Builtin, Cmp, Op, Routine, Ty, Value, part};
use smallvec::SmallVec;

use super::Prover;
use super::atoms::{Atom, Kind, Linear};
use super::facts::{FactId, Source};
use super::points::Extent;
use crate::analysis::range::{Range, decoded_offset};

const MOST_TESTS: usize = 8;

/// `smaller <= larger`, wherever each of `provided` is at least zero.
struct Bound {
    smaller: Linear,
    larger: Linear,
    provided: SmallVec<[Linear; 2]>,
}

#[derive(Default)]
struct Bounds(Vec<Bound>);

impl Bounds {
    fn add(&mut self, smaller: Linear, larger: Linear, provided: &[Linear]) {
        self.0.push(Bound { smaller, larger, provided: SmallVec::from_slice(provided) });
    }

    fn add_equal(&mut self, a: Linear, b: Linear) {
        self.add(a, b, &[]);
        self.add(b, a, &[]);
    }
}

impl Prover<'_> {
    pub(super) fn definitions(&mut self, atom: Atom) -> SmallVec<[FactId; 4]> {
        if let Some(known) = &self.facts.about[atom].definitions {
            return known.clone();
        }
        let (mut bounds, this) = (Bounds::default(), Linear::atom(atom));
        let mut extent = Extent::EVERYWHERE;
        match self.atoms[atom].kind {
            // Wrapping raises only what is too low, and lowers only what is too high.
            Kind::Wrapped(ty, flat) => {
                for form in std::iter::once(flat).chain(self.atoms[atom].stepwise) {
                    bounds.add(form, this, &[form.negated().plus_constant(ty.highest())]);
                    bounds.add(this, form, &[form.plus_constant(-ty.lowest())]);
                }
            }
            Kind::Apply(op, _, a, b) => operation(&mut bounds, op, this, a, b),
            Kind::Part(whole, part::CAP) => bounds.add(self.part(whole, part::LEN), this, &[]),
            Kind::Part(value, _) | Kind::Value(value) => {
                extent = self.points.after(self.func, value);
                self.builtin(&mut bounds, this, value);
            }
        }
        let mut facts = self.add_bounds(bounds, extent, &Source::Definition(atom));
        if let Some((param, header)) = self.param_of(atom) {
            let guesses = self.conjectures(atom, param, header).unwrap_or_default();
            facts.extend(self.add_bounds(
                guesses,
                self.points.block(header),
                &Source::Conjecture(header),
            ));
        }
        self.facts.about[atom].definitions = Some(facts.clone());
        facts
    }

    /// The parameter that an atom is, or is the length or capacity of, and its block.
    pub(super) fn param_of(&self, atom: Atom) -> Option<(Value, Block)> {
        let (Kind::Value(value) | Kind::Part(value, _)) = self.atoms[atom].kind else {
            return None;
        };
        let block = self.func.block_of(value).filter(|&block| block != ir::Function::ENTRY)?;
        (self.func.op(value) == Op::Param).then_some((value, block))
    }

    /// What an atom of a parameter is when the parameter is `arg`.
    pub(super) fn in_place_of(&mut self, atom: Atom, arg: Value) -> Linear {
        match self.atoms[atom].kind {
            Kind::Part(_, part) => self.part(arg, part),
            _ => self.exact(arg),
        }
    }

    /// The two forms of which an atom is always one, where no definition gives the bound wanted.
    pub(super) fn alternatives(&mut self, atom: Atom, from_below: bool) -> Option<[Linear; 2]> {
        match (self.atoms[atom].kind, from_below) {
            (Kind::Apply(BinOp::Min, _, a, b), true)
            | (Kind::Apply(BinOp::Max, _, a, b), false) => Some([a, b]),
            (Kind::Value(value), _) if self.func.op(value) == Op::Select => {
                Some([1, 2].map(|index| self.exact(self.func.arg(value, index))))
            }
            _ => None,
        }
    }

    /// Adds a fact, unless ranges alone show that it tells nothing or never applies.
    pub(super) fn add_fact(
        &mut self,
        form: Linear,
        provided: &[Linear],
        extent: Extent,
        source: Source,
    ) -> Option<FactId> {
        let range = |form: &Linear| self.atoms.range(form);
        if range(&form).low >= 0 || provided.iter().any(|condition| range(condition).high < 0) {
            return None;
        }
        let open: SmallVec<[Linear; 2]> =
            provided.iter().copied().filter(|it| range(it).low < 0).collect();
        Some(self.facts.add(form, &open, extent, source))
    }

    fn add_bounds(
        &mut self,
        bounds: Bounds,
        extent: Extent,
        source: &Source,
    ) -> SmallVec<[FactId; 4]> {
        let add = |it: &Bound| {
            self.add_fact(it.larger.minus(&it.smaller)?, &it.provided, extent, source.clone())
        };
        bounds.0.iter().filter_map(add).collect()
    }

    /// What the runtime's operations promise about lengths and offsets.
    fn builtin(&mut self, bounds: &mut Bounds, this: Linear, value: Value) -> Option<()> {
        let func = self.func;
        match func.op(value) {
            Op::Builtin(Builtin::Append, _) => {
                let length = self
                    .part(func.arg(value, 0), part::LEN)
                    .plus(&self.exact(func.arg(value, 1)))?;
                bounds.add_equal(this, length);
            }
            Op::Builtin(Builtin::Concat, _) => {
                let add = |sum: Linear, piece| sum.plus(&self.part(piece, part::LEN));
                bounds.add_equal(this, func.args(value).try_fold(Linear::ZERO, add)?);
            }
            Op::Call(callee)
                if self.program.funcs[callee].linkage.routine() == Some(Routine::IndexByte) =>
            {
                bounds.add(Linear::constant(-1), this, &[]);
                bounds.add(this.plus_constant(1), self.part(func.arg(value, 0), part::LEN), &[]);
            }
            Op::Extract(1) => {
                let [text, offset] = decoded_offset(func, func.arg(value, 0))?;
                let offset = self.exact(offset);
                bounds.add(offset.plus_constant(1), this, &[]);
                bounds.add(this, self.part(text, part::LEN), &[]);
                bounds.add(this, offset.plus_constant(char::MAX.len_utf8() as i128), &[]);
            }
            _ => {}
        }
        Some(())
    }

    /// Guesses that a variable stays on one side of its start, and keeps pace with the counter.
    /// Direct induction on a goal cannot find these, as they are stronger or name another variable.
    fn conjectures(&mut self, atom: Atom, param: Value, header: Block) -> Option<Bounds> {
        let induction = self.induction;
        let id = induction.loops.headed_by(header)?;
        let start = self.in_place_of(atom, induction.start(id, param)?);
        let (moved, mut bounds) = (Linear::atom(atom).minus(&start)?, Bounds::default());
        let Some(Range { low, high }) = induction.progress(id, param) else {
            // In `for lo < hi`, the two most likely move toward each other.
            let mut tests = induction.tests(id).take(MOST_TESTS);
            let is_param = |value| induction.offset_from_param(id, value).is_some();
            let test = tests.find(|test| {
                matches!(test.cmp, Cmp::Lt | Cmp::Le)
                    && [test.left, test.right].contains(&param)
                    && [test.left, test.right].into_iter().all(is_param)
            })?;
            bounds.add(Linear::ZERO, if test.left == param { moved } else { moved.negated() }, &[]);
            return Some(bounds);
        };
        if low >= 0 {
            bounds.add(Linear::ZERO, moved, &[]);
        }
        if high <= 0 {
            bounds.add(moved, Linear::ZERO, &[]);
        }
        if let Some((counted, step)) = self.counted(id, param)
            && let Some(scaled) = moved.times(step)
        {
            let paced = |pace| counted.times(pace).filter(|_| pace != 0);
            paced(low).into_iter().for_each(|least| bounds.add(least, scaled, &[]));
            paced(high).into_iter().for_each(|most| bounds.add(scaled, most, &[]));
        } else if high == 1
            && let Some(read) = self.advanced(id, param)
        {
            bounds.add(moved, read, &[]);
        }
        Some(bounds)
    }

    /// How far the other variables that rise toward a limit have come together. The index at which
    /// a merge or a partition writes stays behind that.
    fn advanced(&mut self, id: ir::LoopId, except: Value) -> Option<Linear> {
        let induction = self.induction;
        let tests = induction.tests(id).take(MOST_TESTS);
        let mut rising = tests.filter(|it| matches!(it.cmp, Cmp::Lt | Cmp::Le)).map(|it| it.left);
        let total = rising.try_fold(Linear::ZERO, |total, param| {
            let start = induction.start(id, param).filter(|_| param != except)?;
            total.plus(&self.exact(param).minus(&self.exact(start))?)
        });
        total.filter(|total| *total != Linear::ZERO)
    }

    /// How far another tested variable of the loop has come, and how far it goes in an iteration.
    fn counted(&mut self, id: ir::LoopId, except: Value) -> Option<(Linear, i128)> {
        let induction = self.induction;
        let tested = induction.tests(id).take(MOST_TESTS).flat_map(|test| [test.left, test.right]);
        let mut params = tested.filter_map(|value| Some(induction.offset_from_param(id, value)?.0));
        let (param, step) = params.find_map(|param| {
            let step = induction.progress(id, param)?.single()?;
            (param != except && step != 0).then_some((param, step))
        })?;
        let [now, start] =
            [param, induction.start(id, param)?].map(|value| match self.func.ty(value) {
                Ty::Int(_) => self.exact(value),
                _ => self.part(value, part::LEN),
            });
        Some((now.minus(&start)?.times(step.signum())?, step.abs()))
    }
}

/// Bounds on `this`, which is `a op b`. They hold for any operands, if dividing by zero is taken
/// to give the dividend and no remainder.
fn operation(bounds: &mut Bounds, op: BinOp, this: Linear, a: Linear, b: Linear) {
    let zero = Linear::ZERO;
    let divisor = match op {
        BinOp::Shr => {
            b.as_constant().filter(|count| (0..31).contains(count)).map(|count| 1 << count)
        }
        _ => b.as_constant().filter(|&divisor| divisor > 0),
    };
    match (op, divisor.and_then(|divisor| Some((this.times(divisor)?, divisor - 1)))) {
        (BinOp::Shr, Some((multiple, slack))) => {
            bounds.add(multiple, a, &[]);
            bounds.add(a, multiple.plus_constant(slack), &[]);
        }
        // Division rounds toward zero.
        (BinOp::Div, Some((multiple, slack))) => {
            bounds.add(multiple, a, &[a]);
            bounds.add(multiple, a.plus_constant(slack), &[a.negated().plus_constant(-1)]);
            bounds.add(a, multiple.plus_constant(slack), &[]);
        }
        (BinOp::Shr | BinOp::Div, _) => {
            bounds.add(zero, this, &[a, b]);
            bounds.add(this, a, &[a, b]);
        }
        (BinOp::Rem, _) => {
            let largest = b.plus_constant(-1);
            bounds.add(this, largest, &[largest]);
            bounds.add(zero, this, &[a]);
            bounds.add(largest.negated(), this, &[largest]);
            bounds.add(this, a, &[a]);
        }
        (BinOp::And, _) => {
            for mask in [b, a] {
                bounds.add(zero, this, &[mask]);
                bounds.add(this, mask, &[mask]);
            }
        }
        (BinOp::Or | BinOp::Xor, _) => {
            bounds.add(zero, this, &[a, b]);
            a.plus(&b).into_iter().for_each(|sum| bounds.add(this, sum, &[a, b]));
            if op == BinOp::Or {
                [a, b].into_iter().for_each(|operand| bounds.add(operand, this, &[a, b]));
            }
        }
        (BinOp::Min, _) => [a, b].into_iter().for_each(|operand| bounds.add(this, operand, &[])),
        (BinOp::Max, _) => [a, b].into_iter().for_each(|operand| bounds.add(operand, this, &[])),
        _ => {}
    }
}
