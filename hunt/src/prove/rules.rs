//! Proves the algebraic rules at each integer type, for all values of their variables.
//!
//! A rule computes with its constants in Rust, so those cannot be variables. They are drawn, with
//! the ranges that the rule asks about, from the numbers at which arithmetic tends to go wrong.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use ir::{BinOp, Cmp, Int, IntTy, Op};
use passes::claims::{self, Expr, Formula, Range, Rule, VARIABLES};

use super::solver::Solver;
use super::tally::Verdict;
use super::{Opinion, Topic};
use crate::number::Limits;

/// How many draws may be made in search of each instance to which a rule applies.
const DRAWS: usize = 2_000;

/// The range of each slot, unless it is that of the type.
type Knowledge = BTreeMap<usize, Range>;

impl Opinion {
    /// Proves up to `instances` instances of each rule at each of the types.
    pub fn judge_rules(&mut self, types: &[IntTy], instances: usize) -> Result<()> {
        for rule in claims::rules() {
            for &ty in types {
                let left = rule.left_side(ty);
                for (known, right) in draw(rule, ty, instances) {
                    let verdict = judge(&mut self.solver, &left, &right, &known)?;
                    let place = || format!("{} on {ty:?} with {}", rule.name, describe(&known));
                    self.tally.add(Topic::Rules, verdict, place);
                }
            }
        }
        Ok(())
    }
}

fn draw(rule: &Rule, ty: IntTy, instances: usize) -> Vec<(Knowledge, Formula)> {
    let (rng, slots, left) = (RefCell::new(Rng::with_seed(0)), rule.slots(), rule.left_side(ty));
    let mut found = Vec::new();
    for _ in 0..DRAWS * instances {
        let known = RefCell::new(Knowledge::new());
        let range = |slot| {
            let mut known = known.borrow_mut();
            *known.entry(slot).or_insert_with(|| knowledge(slot, ty, &mut rng.borrow_mut()))
        };
        slots.iter().filter(|&&slot| slot >= VARIABLES).for_each(|&slot| _ = range(slot));
        let Some(right) = rule.right_side(ty, &range) else { continue };
        let known = known.into_inner();
        if !divides_by_zero(&left, &known) && found.iter().all(|(other, _)| *other != known) {
            found.push((known, right));
        }
        if found.len() == instances || found.iter().any(|(known, _)| known.is_empty()) {
            break;
        }
    }
    found
}

fn knowledge(slot: usize, ty: IntTy, rng: &mut Rng) -> Range {
    let limits = Limits::from(ty);
    let (a, b) = (limits.edge(rng), limits.edge(rng));
    match (slot < VARIABLES, rng.u32(0..4)) {
        (true, 0) => Range::new(limits.min, limits.max),
        (true, 1) => Range::new(0, a.max(0)),
        (true, _) => Range::new(a.min(b), a.max(b)),
        (false, 0) => Range::exactly(rng.u32(0..=ty.bits()).into()),
        (false, _) => Range::exactly(a),
    }
}

/// No rule is offered such an instruction.
fn divides_by_zero(formula: &Formula, known: &Knowledge) -> bool {
    let Expr::Apply(op, _, args) = formula else { return false };
    let is_zero = |slot| known.get(slot) == Some(&Range::exactly(0));
    matches!((op, &args[..]), (Op::Binary(BinOp::Div | BinOp::Rem), [_, Expr::Leaf(slot, _)]) if is_zero(slot))
        || args.iter().any(|arg| divides_by_zero(arg, known))
}

pub(super) fn judge(
    solver: &mut Solver,
    left: &Formula,
    right: &Formula,
    known: &Knowledge,
) -> Result<Verdict> {
    let differs = left.clone().compare(Cmp::Ne, right.clone());
    let answer = solver.decide(|query| {
        let mut symbols = BTreeMap::new();
        let differs = query.term(&differs, &mut |query, &slot, ty| {
            let declare = || {
                let int = ty.as_int().expect("rules are about integers");
                let Some(range) = known.get(&slot) else { return query.variable(ty) };
                let [low, high] = [range.low, range.high].map(|it| query.number(Int::new(int, it)));
                if range.low == range.high {
                    return low;
                }
                let variable = query.variable(ty);
                for pair in [[low, variable.clone()], [variable.clone(), high]] {
                    let is_ordered = query.apply(Op::Compare(Cmp::Le), ir::Ty::Bool, &pair);
                    query.assume(&is_ordered.text);
                }
                variable
            };
            symbols.entry(slot).or_insert_with(declare).clone()
        });
        query.assume(&differs.text);
    })?;
    Ok(answer.into())
}

fn describe(known: &Knowledge) -> String {
    let one = |(&slot, range): (&usize, &Range)| match ("xyzcde".as_bytes()[slot] as char, range) {
        (name, Range { low, high }) if low == high => format!("{name} = {low}"),
        (name, Range { low, high }) => format!("{low} <= {name} <= {high}"),
    };
    known.iter().map(one).collect::<Vec<String>>().join(", ")
}
