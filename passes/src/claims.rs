//! What the passes take to be true, as data, so that `hunt prove` can ask Z3 whether it is.
//! The compiler itself uses nothing here.

use ir::{Block, Cfg, Check, Dominators, Function, Loops, Op, Program, Value};

use crate::algebra::RuleSet;
pub use crate::algebra::{Expr, Formula, Rule, VARIABLES};
use crate::analysis::induction::Induction;
use crate::analysis::prover::Prover;
pub use crate::analysis::range::Range;

pub(crate) const SETS: [&RuleSet; 3] = [
    &crate::values::fold::rules::IDENTITIES,
    &crate::values::fold::rules::ALGEBRA,
    &crate::values::strength::rules::CONSTANTS,
];

/// Every rule of every set.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    SETS.iter().flat_map(|set| set.rules)
}

/// A value, or with a [`ir::part`] its length or capacity.
pub type Quantity = (Value, Option<u32>);

/// At the top of `header`, the exact sum of `constant` and each multiple is never negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Invariant {
    pub header: Block,
    pub multiples: Vec<(i128, Expr<Quantity>)>,
    pub constant: i128,
}

/// The loop invariants in the proofs of `bce`. We ask its questions in its order, because one proof
/// may build on what the search for another has left behind.
pub fn invariants(program: &Program, func: &Function) -> Vec<Invariant> {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(func, &cfg);
    let loops = Loops::new(&cfg, &dominators);
    let induction = Induction {
        func,
        types: &program.types,
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
    };
    let (mut prover, mut found) = (Prover::new(program, induction), Vec::new());
    for inst in cfg.insts(func) {
        let proof = match func.op(inst) {
            Op::Check(check) if check != Check::Nil => prover.passes(inst).ok(),
            Op::Branch => prover.outcome(func.arg(inst, 0), inst).map(|(_, proof)| proof),
            Op::SliceAddr(_) => prover.at_least(func.arg(inst, 2), 1, inst),
            _ => None,
        };
        for invariant in proof.iter().flat_map(|proof| prover.invariants(proof)) {
            if !found.contains(&invariant) {
                found.push(invariant);
            }
        }
    }
    found
}
