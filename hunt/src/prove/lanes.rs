//! What a run of `vectorize` claimed: that each lane, however narrow, holds what its iteration would
//! have computed at full width.
//!
//! The trace pairs each vector with its scalar. One lane of the vector instructions that were really
//! emitted is compared with the scalar instruction, given that the earlier pairs agree.

use anyhow::Result;
use ir::{BinOp, Change, Cmp, Event, FloatTy, Function, IntTy, Op, Program, Ty, Value, VectorOp};
use passes::claims::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Claim, Code, Goal, Point};
use super::meaning::{Meaning, Term, equal, is_modelled};
use super::tally::Verdict;
use super::{Opinion, Topic};

struct Lanes<'a> {
    meaning: Meaning<'a>,
    /// The scalar that each vector stands for, among those seen so far.
    scalars: FxHashMap<Value, Value>,
    /// The scalars whose vectors have been read.
    read: FxHashSet<Value>,
}

impl Opinion {
    pub(super) fn judge_lanes(
        &mut self,
        program: &Program,
        func: &Function,
        event: &Event,
    ) -> Result<()> {
        let copies = event.changes.iter().filter_map(|change| match *change {
            Change::Clone { copy, original } => Some([copy, original].map(|it| func.resolve(it))),
            _ => None,
        });
        let (pairs, hoisted): (Vec<[Value; 2]>, Vec<[Value; 2]>) =
            copies.partition(|&[copy, _]| func.ty(copy).lanes() > 1);
        if pairs.is_empty() {
            return Ok(());
        }
        let code = Code::new(program, func);
        let (scalars, read) = Default::default();
        let mut lanes = Lanes { meaning: code.meaning, scalars, read };
        let mut claims = Vec::new();
        for &[vector, scalar] in &pairs {
            claims.extend(lanes.claim(vector, scalar).map(|claim| (vector, scalar, claim)));
            if is_modelled(func.ty(scalar)) {
                lanes.scalars.entry(vector).or_insert(scalar);
            }
        }
        let premises = lanes.premises(&code, &pairs, &hoisted);
        for (vector, scalar, claim) in claims {
            let verdict = match &claim {
                Some(claim) => {
                    let (at, claim) = (Point::Before(vector), Claim::Holds(claim));
                    code.judge(&mut self.solver, &Goal { at, premises: &premises, claim })?
                }
                None => Verdict::Open("its vector instructions have no translation"),
            };
            self.tally.add(Topic::Lanes, verdict, || super::place(program, func, scalar));
        }
        Ok(())
    }
}

impl Lanes<'_> {
    /// Nothing where no width was chosen, and `Some(None)` where the claim cannot be written.
    fn claim(&mut self, vector: Value, scalar: Value) -> Option<Option<Term>> {
        let func = self.meaning.func;
        let (ty, lane) = (func.ty(scalar), func.ty(vector).lane());
        if ty.is_float() && func.op(scalar) == Op::Convert {
            let operand = Some(func.arg(scalar, 0)).filter(|&it| !func.ty(it).is_float())?;
            return Some(self.whole(vector).map(|held| self.stands_for(held, operand)));
        }
        // What is loaded, counted or chosen by masks is taken as given, if it fits its lane.
        if self.meaning.definition((scalar, None)).is_none()
            || matches!(func.op(scalar), Op::Extract(_))
            || func.op(vector) == Op::Vector(VectorOp::Splat)
        {
            let lane = lane.as_int().filter(|_| ty.as_int().is_some() && ty != lane)?;
            return Some(Some(self.stands_for(self.in_lane(scalar, lane), scalar)));
        }
        Some(self.lane(vector).map(|held| self.stands_for(held, scalar)))
    }

    fn stands_for(&self, held: Term, scalar: Value) -> Term {
        let lane = held.ty().as_int().expect("the lane is an integer");
        let is_kept = equal(held.clone(), self.in_lane(scalar, lane));
        match self.meaning.func.ty(scalar) {
            Ty::Int(own) => is_kept & equal(held.to(own), self.meaning.value(scalar)),
            _ => is_kept,
        }
    }

    fn in_lane(&self, scalar: Value, lane: IntTy) -> Term {
        let value = self.meaning.value(scalar);
        if value.ty() == Ty::Bool { mask(value, lane) } else { value.to(lane) }
    }

    /// One lane of a vector of integers.
    fn lane(&mut self, vector: Value) -> Option<Term> {
        let func = self.meaning.func;
        let (op, lane) = (func.op(vector), func.ty(vector).lane().as_int()?);
        if let Some(&scalar) = self.scalars.get(&vector) {
            self.read.insert(scalar);
            return Some(self.in_lane(scalar, lane));
        }
        if op == Op::Convert && func.ty(func.arg(vector, 0)).lane().is_float() {
            return Some(self.quotient(func.arg(vector, 0))?.to(lane));
        }
        let operand = |arg| match func.ty(arg) {
            Ty::Vector(..) => self.lane(arg),
            ty => is_modelled(ty).then(|| self.meaning.value(arg)),
        };
        let mut args: Vec<Term> = func.args(vector).map(operand).collect::<Option<_>>()?;
        Some(match op {
            Op::Vector(VectorOp::Splat) => args.pop()?,
            Op::Compare(_) => mask(Expr::Apply(op, Ty::Bool, args), lane),
            // The machine mixes the two bit by bit, so a mask that is not all alike would show.
            Op::Select => {
                let [chooser, then, otherwise] = args.try_into().ok()?;
                let is_set = chooser.clone().compare_with(Cmp::Eq, -1);
                let is_clear = chooser.compare_with(Cmp::Eq, 0);
                select(is_set, then, select(is_clear, otherwise.clone(), !otherwise))
            }
            Op::Const(_) | Op::Unary(_) | Op::Binary(_) | Op::Convert => {
                Expr::Apply(op, Ty::Int(lane), args)
            }
            _ => return None,
        })
    }

    /// The integers from which a vector of floats was converted.
    fn whole(&mut self, floats: Value) -> Option<Term> {
        let func = self.meaning.func;
        (func.op(floats) == Op::Convert).then(|| self.lane(func.arg(floats, 0)))?
    }

    /// Lanes are divided as floats. We assume that the whole part of that quotient is exact if the
    /// operands are. If they are not, the result here is wrong on purpose.
    fn quotient(&mut self, floats: Value) -> Option<Term> {
        let func = self.meaning.func;
        let division = Some(floats).filter(|&it| func.op(it) == Op::Binary(BinOp::Div))?;
        let [a, b] = func.operands(division).map(|operand| self.whole(operand));
        let (a, b) = (a?.to(IntTy::I32), b?.to(IntTy::I32));
        let quotient = a.clone() / b.clone();
        if func.ty(floats).lane() == Ty::Float(FloatTy::F64) {
            return Some(quotient);
        }
        let is_exact = |it: Term| (it + (1 << 24)).to(IntTy::U32).compare_with(Cmp::Le, 1 << 25);
        Some(select(is_exact(a) & is_exact(b), quotient.clone(), !quotient))
    }

    /// What ties the original loop's values to one another, and to their copies in front of it.
    fn premises(&self, code: &Code<'_>, pairs: &[[Value; 2]], hoisted: &[[Value; 2]]) -> Vec<Term> {
        let (meaning, func, mut premises) = (self.meaning, self.meaning.func, Vec::new());
        for &[copy, original] in hoisted.iter().filter(|pair| is_modelled(func.ty(pair[0]))) {
            let same = match func.op(copy) {
                Op::Param => unchanged_start(code, copy, original),
                _ => meaning.definition((copy, None)).is_none().then_some(copy),
            };
            premises.extend(same.map(|it| equal(meaning.value(it), meaning.value(original))));
        }
        let mut blocks: Vec<_> = pairs.iter().filter_map(|&[_, it]| func.block_of(it)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        for block in blocks.into_iter().filter(|&block| code.back_edges(block).next().is_none()) {
            for quantity in func.params(block).iter().flat_map(|&it| meaning.quantities(it)) {
                let is_passed = |edge| {
                    equal(meaning.quantity(quantity), meaning.quantity(code.passed(quantity, edge)))
                };
                premises.extend(code.forward_edges(block).map(is_passed).reduce(|a, b| a | b));
            }
        }
        for &[vector, scalar] in pairs.iter().filter(|pair| func.ty(pair[1]).as_int().is_some()) {
            let is_zero = |value| meaning.value(value).compare_with(Cmp::Eq, 0);
            match func.op(scalar) {
                Op::Binary(BinOp::Div | BinOp::Rem) => premises.push(!is_zero(func.arg(scalar, 1))),
                // The body computes what is added to a sum by taking zero for the sum so far.
                Op::Param if func.op(vector) == Op::Param && !self.read.contains(&scalar) => {
                    premises.push(is_zero(scalar))
                }
                _ => {}
            }
        }
        premises
    }
}

/// What the vector loop's `copy` of a variable starts as, if the original loop never changes it.
fn unchanged_start(code: &Code<'_>, copy: Value, original: Value) -> Option<Value> {
    let [vector_header, header] = [copy, original].map(|it| code.meaning.func.block_of(it));
    let passed = |param, edge| code.passed((param, None), edge).0;
    let start = passed(copy, code.forward_edges(vector_header?).next()?);
    code.back_edges(header?).all(|edge| passed(original, edge) == original).then_some(start)
}

fn mask(truth: Term, lane: IntTy) -> Term {
    select(truth, Expr::int(lane, -1), Expr::int(lane, 0))
}

fn select(condition: Term, then: Term, otherwise: Term) -> Term {
    Expr::Apply(Op::Select, then.ty(), vec![condition, then, otherwise])
}
