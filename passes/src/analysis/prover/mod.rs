//! Proves inequalities between integers at a place in a function, and says how.
//!
//! Integers are written as linear forms over *atoms*, in exact arithmetic (`atoms`). Branches and
//! passed checks give *facts* of the shape `form >= 0`, each of which holds in a part of the
//! dominator tree (`learn`). To prove a goal, `search` cancels its atoms one by one against facts,
//! until the ranges of what is left settle it. At a block parameter it proves the goal for each
//! incoming edge, which in a loop is induction. Compare Bodík, Gupta and Sarkar, "ABCD" (PLDI 2000).
//!
//! Soundness: a sum that may wrap is an atom of its own, and its tie to its operands is a fact with
//! a condition, which has to be proved like any other goal. So `i < n` gives `i+1 <= n`, but
//! `i <= n` does not give `i+1 > i`. Every search has fixed fuel, and running out proves nothing.
//!
//! Not handled: products of two variables, and facts about memory or about what calls return.

mod atoms;
mod definitions;
mod explain;
mod facts;
mod invariants;
mod learn;
mod points;
mod search;
#[cfg(test)]
mod tests;

use ir::{Cmp, Condition, EdgeId, Function, Op, Program, Value};

use super::induction::{Induction, comparison, opposite};
use atoms::{Atoms, Linear};
use facts::{FactId, Facts};
use points::Points;
use search::Search;

/// The steps that one question in a loop may take, if it is worth much or little.
const THOROUGH: u32 = 400;
const QUICK: u32 = 24;
/// Outside any loop it is worth this many times less.
const ONCE: u32 = 6;

pub struct Prover<'a> {
    program: &'a Program,
    func: &'a Function,
    induction: Induction<'a>,
    points: Points,
    atoms: Atoms,
    facts: Facts,
    search: Search,
}

/// The facts that a proof rests on. [`Prover::explain`] puts them into words.
#[derive(Clone, Debug, Default)]
pub struct Proof(Vec<FactId>);

/// What could not be proved of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// That the operand is not negative.
    LowerBound,
    /// That the first operand is within the second.
    UpperBound,
    NotZero,
    /// The search was cut short.
    Fuel,
}

impl<'a> Prover<'a> {
    /// Gathers the facts of a whole function, in linear time.
    pub fn new(program: &'a Program, induction: Induction<'a>) -> Prover<'a> {
        let func = induction.func;
        let mut prover = Prover {
            program,
            func,
            induction,
            points: Points::new(func, induction.cfg, induction.dominators),
            atoms: Atoms::new(func),
            facts: Facts::default(),
            search: Search::default(),
        };
        prover.learn_all();
        prover
    }

    /// Proves that a check on integers passes whenever it is reached.
    pub fn passes(&mut self, check: Value) -> Result<Proof, Missing> {
        let (Op::Check(kind) | Op::Assert(kind)) = self.func.op(check) else {
            panic!("{check} is no check")
        };
        let (operand, at) = (self.func.arg(check, 0), self.points.of(check));
        let (proved, missing) = match kind.condition() {
            Condition::NotZero => {
                let divisor = self.exact(operand);
                let differ = |it: &mut Self| it.compares(Cmp::Ne, &divisor, &Linear::ZERO, at);
                (self.ask(self.worth(THOROUGH, check), differ), Missing::NotZero)
            }
            Condition::NotNegative => (self.at_least(operand, 0, check), Missing::LowerBound),
            Condition::Within(cmp) => {
                let limit = self.exact(self.func.arg(check, 1));
                let highest = limit.plus_constant(-i128::from(cmp == Cmp::Lt));
                self.within(operand, &highest, check)
            }
        };
        proved.ok_or(if self.search.ran_out() { Missing::Fuel } else { missing })
    }

    /// Proves `value >= bound` just before the instruction `at`.
    pub fn at_least(&mut self, value: Value, bound: i128, at: Value) -> Option<Proof> {
        let fuel = self.worth(THOROUGH, at);
        let (goal, at) = (self.exact(value).plus_constant(-bound), self.points.of(at));
        self.ask(fuel, |it| it.prove(&goal, at))
    }

    /// Proves `0 <= value <= highest` just before the instruction `at`.
    pub fn between_zero_and(&mut self, value: Value, highest: i128, at: Value) -> Option<Proof> {
        self.within(value, &Linear::constant(highest), at).0
    }

    /// Proves `a cmp b` of two integers just before the instruction `at`.
    pub fn holds(&mut self, cmp: Cmp, a: Value, b: Value, at: Value) -> Option<Proof> {
        let (a, b, at) = (self.exact(a), self.exact(b), self.points.of(at));
        self.ask(THOROUGH, |it| it.compares(cmp, &a, &b, at))
    }

    /// Proves that a back edge makes smaller the sum of these parameters, each times its weight.
    pub fn falls(&mut self, measure: &[(Value, i32)], edge: EdgeId) -> Option<Proof> {
        let mut goal = Linear::constant(-1);
        for &(param, weight) in measure {
            let next = self.func.edge_arg(edge, self.func.param_index(param)?);
            goal = goal.combine(1, &self.exact(param).minus(&self.exact(next))?, weight)?;
        }
        let at = self.points.edge(self.func, edge).start;
        self.ask(THOROUGH, |it| it.prove(&goal, at))
    }

    /// The outcome of a comparison of integers just before `at`, if a short search finds it.
    pub fn outcome(&mut self, condition: Value, at: Value) -> Option<(bool, Proof)> {
        let ((cmp, a, b), fuel) = (comparison(self.func, condition, true)?, self.worth(QUICK, at));
        let (a, b, at) = (self.exact(a), self.exact(b), self.points.of(at));
        [(true, (cmp, a, b)), (false, opposite(cmp, a, b))].into_iter().find_map(
            |(truth, (cmp, a, b))| {
                Some((truth, self.ask(fuel, |it| it.compares(cmp, &a, &b, at))?))
            },
        )
    }

    /// A value is its form, wrapped. Without a sign, wrapping only brings a form that is not
    /// negative nearer to zero. With one it may give a negative number, so the form must be shown
    /// to fit, which it does if `highest` does.
    fn within(&mut self, value: Value, highest: &Linear, at: Value) -> (Option<Proof>, Missing) {
        let fuel = self.worth(THOROUGH, at);
        let (forms, at) = (self.spellings(value), self.points.of(at));
        let mut missing = Missing::UpperBound;
        let proof = self.ask(fuel, |it| {
            forms.iter().any(|(form, ty)| {
                let mark = it.search.used.len();
                let is_below = it.compares(Cmp::Le, form, highest, at);
                missing = if is_below { Missing::LowerBound } else { missing };
                let fits = |it: &mut Self| {
                    !ty.is_signed()
                        || it.atoms.range(highest).high <= ty.highest()
                        || it.compares(Cmp::Le, form, &Linear::constant(ty.highest()), at)
                };
                is_below && it.prove(form, at) && fits(it) || it.search.retract(mark)
            })
        });
        (proof, missing)
    }

    fn worth(&self, in_loop: u32, at: Value) -> u32 {
        let is_in_loop = |block| self.induction.loops.depth(block) > 0;
        if self.func.block_of(at).is_some_and(is_in_loop) { in_loop } else { in_loop / ONCE }
    }

    fn compares(&mut self, cmp: Cmp, a: &Linear, b: &Linear, at: points::Point) -> bool {
        let mut exceeds = |larger: &Linear, smaller: &Linear, margin: i128| {
            larger.minus(smaller).is_some_and(|gap| self.prove(&gap.plus_constant(-margin), at))
        };
        match cmp {
            Cmp::Lt => exceeds(b, a, 1),
            Cmp::Le => exceeds(b, a, 0),
            Cmp::Eq => exceeds(b, a, 0) && exceeds(a, b, 0),
            Cmp::Ne => exceeds(a, b, 1) || exceeds(b, a, 1) || self.is_known_to_differ(a, b, at),
        }
    }
}
