//! Proofs of termination by a *measure*: a sum of integer variables that each round makes smaller.
//!
//! The prover respects wrapping, and integer types have only so many values, so a measure cannot
//! fall for ever. That settles `fib(n-1)` behind `if n < 2`, and `hi - lo` in a binary search.
//! Compare Floyd, "Assigning meanings to programs" (1967).

use ir::{Cmp, Function, LoopId, Program, Value};

use super::induction::{Induction, Test};
use super::prover::Prover;
use super::termination::{Ending, Motion};

const MOST_TESTS: usize = 3;

pub struct Measures<'a> {
    program: &'a Program,
    induction: Induction<'a>,
    /// Most loops need none.
    prover: Option<Prover<'a>>,
}

impl<'a> Measures<'a> {
    pub fn new(program: &'a Program, induction: Induction<'a>) -> Measures<'a> {
        Measures { program, induction, prover: None }
    }

    /// Like [`Induction::ends`], but it also tries the distance that the loop's tests have to go.
    pub fn loop_ends(&mut self, id: LoopId) -> Option<Ending> {
        let induction = self.induction;
        induction.ends(id).or_else(|| {
            let tests: Vec<Test> = induction.tests(id).take(MOST_TESTS).collect();
            let distance = |test: &Test| {
                let sides = [(test.left, -1), (test.right, 1)].into_iter();
                let ordered = sides.filter(|_| matches!(test.cmp, Cmp::Lt | Cmp::Le));
                let params = ordered.filter_map(|(side, sign)| {
                    Some((induction.offset_from_param(id, side)?.0, sign))
                });
                params.filter(|&(param, _)| induction.func.ty(param).as_int().is_some()).collect()
            };
            // In a merge, each round brings one or another of the tests nearer to failing.
            let mut measures: Vec<Vec<(Value, i32)>> = tests.iter().map(distance).collect();
            measures.extend((tests.len() > 1).then(|| measures.concat()));
            let falls = |measure: &Vec<(Value, i32)>| {
                let mut edges = induction.loops[id].back_edges.iter();
                !measure.is_empty()
                    && edges.all(|&edge| self.prover().falls(measure, edge).is_some())
            };
            let test = tests[measures.iter().position(falls)? % tests.len()];
            Some(Ending { moving: test.left, limit: test.right, test, motion: Motion::Nears })
        })
    }

    /// Whether some parameter is smaller in each of the function's `calls` of itself, or larger.
    pub fn recursion_ends(&mut self, calls: &[Value]) -> bool {
        let func = self.induction.func;
        let params = func.params(Function::ENTRY).iter().enumerate();
        params.filter(|&(_, &param)| func.ty(param).as_int().is_some()).any(|(index, &param)| {
            let (prover, arg) = (self.prover(), |call| func.arg(call, index));
            calls.iter().all(|&call| prover.holds(Cmp::Lt, arg(call), param, call).is_some())
                || calls.iter().all(|&call| prover.holds(Cmp::Lt, param, arg(call), call).is_some())
        })
    }

    fn prover(&mut self) -> &mut Prover<'a> {
        self.prover.get_or_insert_with(|| Prover::new(self.program, self.induction))
    }
}
