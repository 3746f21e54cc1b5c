//! Proofs that a loop ends.
//!
//! Each rests on a test that every iteration passes, and a number that moves strictly toward
//! failing it and cannot jump past by wrapping. `for i := 0; i <= n; i++` has no such proof: it
//! runs for ever when `n` is the greatest integer.

use ir::{BinOp, Cmp, LoopId, Op, Reason, Remark, Scope, Value};

use super::induction::{Induction, Test, stops_before_wrapping};
use super::range::Range;

/// Why a loop goes round only finitely often.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// The side of the test that moves.
    pub moving: Value,
    pub limit: Value,
    pub test: Test,
    pub(super) motion: Motion,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Motion {
    Rises,
    Falls,
    /// An odd step visits every number of the type.
    Cycles,
    /// It is divided or shifted, loses its lowest one bit, or becomes a remainder by itself.
    Vanishes,
    /// Found by [`measure`](super::measure): either side may move, by any amount.
    Nears,
}

impl Reason for Ending {
    fn remark(&self, scope: Scope<'_>) -> Remark {
        let motion = match self.motion {
            Motion::Rises => "rises to",
            Motion::Falls => "falls to",
            Motion::Cycles => "steps until it meets",
            Motion::Vanishes => "shrinks toward zero, and stops at",
            Motion::Nears => "closes in on",
        };
        let [moving, limit] = [self.moving, self.limit].map(|value| scope.describe(value));
        Remark::new(format!("the loop ends, because `{moving}` {motion} `{limit}`"))
    }
}

impl Induction<'_> {
    /// Proves that this loop's own back edges are taken finitely often. Inner loops, cycles made
    /// by `goto`, and calls need their own proofs.
    pub fn ends(&self, id: LoopId) -> Option<Ending> {
        self.tests(id).find_map(|test| {
            [(test.left, test.right), (test.right, test.left)].into_iter().find_map(
                |(moving, limit)| {
                    let motion = self.stepping(id, test, moving, limit);
                    let motion = motion.or_else(|| self.vanishing(id, test, moving, limit))?;
                    Some(Ending { moving, limit, test, motion })
                },
            )
        })
    }

    fn stepping(&self, id: LoopId, test: Test, moving: Value, limit: Value) -> Option<Motion> {
        let ty = self.func.ty(moving).as_int()?;
        let steps = self.steps_of(id, moving)?;
        let (limits, inclusive) = (self.range(limit), test.cmp == Cmp::Le);
        match test.cmp {
            // The limit may change: whatever it is, it is within its range.
            Cmp::Lt | Cmp::Le if moving == test.left => {
                let safe = stops_before_wrapping(ty, steps.high, limits, inclusive);
                (steps.low > 0 && safe).then_some(Motion::Rises)
            }
            Cmp::Lt | Cmp::Le => {
                let safe = stops_before_wrapping(ty, steps.low, limits, inclusive);
                (steps.high < 0 && safe).then_some(Motion::Falls)
            }
            Cmp::Ne => {
                (steps.single()? % 2 != 0 && self.is_invariant(id, limit)).then_some(Motion::Cycles)
            }
            Cmp::Eq => None,
        }
    }

    fn steps_of(&self, id: LoopId, moving: Value) -> Option<Range> {
        self.progress(id, self.offset_from_param(id, moving)?.0)
    }

    /// Loops like `for x != 0 { x >>= 1 }`, tested before or after the shrinking.
    fn vanishing(&self, id: LoopId, test: Test, moving: Value, limit: Value) -> Option<Motion> {
        let func = self.func;
        let limits = self.range(limit);
        let below = moving == test.right && limits.low >= i128::from(test.cmp == Cmp::Le);
        let positive = match test.cmp {
            Cmp::Lt | Cmp::Le if below => true,
            Cmp::Ne if limits.single() == Some(0) => !func.ty(moving).as_int()?.is_signed(),
            _ => return None,
        };
        let candidates = std::iter::once(moving).chain(func.args(moving));
        let mut params = candidates.filter(|&value| self.is_header_param(id, value));
        let shrinks = params.any(|param| {
            self.passed(&self.loops[id].back_edges, param).is_some_and(|next| {
                (moving == param || moving == next) && self.shrinks(param, next, positive)
            })
        });
        shrinks.then_some(Motion::Vanishes)
    }

    /// Whether taking `next` for `param` again and again reaches zero.
    fn shrinks(&self, param: Value, next: Value, positive: bool) -> bool {
        let func = self.func;
        let Op::Binary(op) = func.op(next) else { return false };
        let [a, b] = func.operands(next);
        let is_one_less = |value| {
            let number = || func.int_constant(func.arg(value, 1)).map(|int| int.value());
            let minus_one = || func.ty(value).as_int().map(|ty| ir::Int::new(ty, -1).value());
            match func.op(value) {
                Op::Binary(BinOp::Sub) => func.arg(value, 0) == param && number() == Some(1),
                Op::Binary(BinOp::Add) => func.arg(value, 0) == param && number() == minus_one(),
                _ => false,
            }
        };
        match op {
            BinOp::Div => a == param && self.range(b).low >= 2,
            // A remainder is nearer to zero than its divisor, as in Euclid's algorithm.
            BinOp::Rem => b == param,
            // A negative number shifts to -1 and stays there.
            BinOp::Shr => a == param && positive && self.range(b).low >= 1,
            BinOp::And => a == param && is_one_less(b) || b == param && is_one_less(a),
            _ => false,
        }
    }
}
