//! Dependences through memory: whether running iterations side by side could reorder a store and
//! another access to the same place. What cannot be settled now is tested in front of the loop.

use ir::{Builder, Cmp, Function, IntTy, Op};

use super::Refusal;
use super::survey::Access;
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::alias::Aliases;
use crate::analysis::distance::distance;
use crate::transform::guards::Guards;
use crate::transform::prelude::Prelude;

const MOST_TESTS: usize = 24;

/// Two accesses, in the order in which an iteration makes them.
#[derive(Clone, Copy)]
pub struct Overlap(Access, Access);

pub fn tests(
    func: &Function,
    cx: &Context<'_>,
    aliases: &Aliases<'_>,
    accesses: &[Access],
    lanes: u32,
) -> Result<Vec<Overlap>, Refusal> {
    let mut tests = Vec::new();
    for (index, later) in accesses.iter().enumerate() {
        for earlier in &accesses[..index] {
            let [a, b] = [earlier, later].map(|it| aliases.access(func, it.inst).anywhere());
            if [earlier, later].iter().all(|it| func.op(it.inst) == Op::Load)
                || !aliases.may_alias(func, &a, &b)
            {
                continue;
            }
            let ahead = distance(func, cx.types, earlier.address, later.address)
                .filter(|_| in_step(earlier, later));
            match ahead.map(|ahead| ahead.wrapping_mul(later.stride.scale.signum())) {
                Some(ahead) if (1..later.size * i64::from(lanes)).contains(&ahead) => {
                    return Err(Refusal(
                        "a nearby iteration depends on what is at {}",
                        later.address,
                    ));
                }
                None if earlier.stride.factor.or(later.stride.factor).is_some() => {
                    return Err(Refusal(
                        "{} may overlap an access whose stride is not known",
                        later.address,
                    ));
                }
                Some(_) => {}
                None if tests.len() == MOST_TESTS => {
                    return Err(Refusal(
                        "too many of its accesses may overlap, such as {}",
                        later.address,
                    ));
                }
                None => tests.push(Overlap(*earlier, *later)),
            }
        }
    }
    Ok(tests)
}

fn in_step(a: &Access, b: &Access) -> bool {
    a.size == b.size
        && a.stride == b.stride
        && a.stride.as_constant().is_some_and(|stride| stride.abs() == a.size)
}

impl Overlap {
    pub fn require_none(
        self,
        builder: &mut Builder<'_>,
        guards: &Guards,
        prelude: &mut Prelude,
        lanes: u32,
    ) {
        let Overlap(earlier, later) = self;
        let firsts = [earlier, later].map(|it| prelude.evolution.first(builder, it.address));
        let firsts = firsts.map(|first| Expr::of(builder, first).to(IntTy::U64));
        if in_step(&earlier, &later) {
            // The later access of one lane must not reach what the earlier access of a higher lane did.
            let ([from, to], reach) = (firsts, i128::from(later.size) * i128::from(lanes));
            let ahead = if later.stride.scale < 0 { from - to } else { to - from };
            return guards.require(builder, !(ahead - 1).compare_with(Cmp::Lt, reach - 1));
        }
        let [a, b] = [(earlier, &firsts[0]), (later, &firsts[1])].map(|(access, first)| {
            let last = prelude.last_value(builder, guards, access.address);
            let (first, last) = (first.clone(), Expr::of(builder, last));
            let (low, high) = if access.stride.scale < 0 { (last, first) } else { (first, last) };
            (low, high + i128::from(access.size))
        });
        guards.require(builder, a.1.compare(Cmp::Le, b.0) | b.1.compare(Cmp::Le, a.0));
    }
}
