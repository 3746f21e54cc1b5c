//! How far apart two addresses are, where that is a constant, as for `s[y*w+x]` and `s[y*w+x-1]`.

use ir::{Function, Types, Value};

use super::affine::Affine;

/// How many operations of an address are taken apart.
const FUEL: u32 = 12;

/// `to - from`, in bytes.
pub fn distance(func: &Function, types: &Types, from: Value, to: Value) -> Option<i64> {
    let [from, to] = [from, to].map(|address| expand(func, types, address, &mut { FUEL }));
    // The forms are right modulo 2^64, and so is the cast.
    Some(to.minus(&from)?.as_constant()? as i64)
}

/// A whole word as a form of whole words: no conversion is looked through.
fn expand(func: &Function, types: &Types, value: Value, fuel: &mut u32) -> Affine<Value> {
    let form = Affine::of_operands(func, types, value).filter(|_| *fuel > 0).and_then(|form| {
        *fuel -= 1;
        form.terms().iter().try_fold(Affine::constant(form.constant), |sum, &(operand, times)| {
            sum.combine(1, &expand(func, types, operand, fuel), times)
        })
    });
    form.unwrap_or(Affine::atom(value))
}
