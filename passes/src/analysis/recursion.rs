//! Proves that a function's calls of itself come to an end.
//!
//! We look for an integer parameter that each such call makes smaller, or each makes larger, as
//! `fib(n-1)` does behind `if n < 2`. The prover respects wrapping, and an integer type has only so
//! many values, so the calls cannot nest for ever.

use ir::{Cmp, Function, Program, Value};

use super::induction::Induction;
use super::prover::Prover;

pub fn ends(program: &Program, induction: Induction<'_>, calls: &[Value]) -> bool {
    let func = induction.func;
    let mut prover = Prover::new(program, induction);
    let params = func.params(Function::ENTRY).iter().enumerate();
    params.filter(|&(_, &param)| func.ty(param).as_int().is_some()).any(|(index, &param)| {
        let arg = |call| func.arg(call, index);
        calls.iter().all(|&call| prover.holds(Cmp::Lt, arg(call), param, call).is_some())
            || calls.iter().all(|&call| prover.holds(Cmp::Lt, param, arg(call), call).is_some())
    })
}
