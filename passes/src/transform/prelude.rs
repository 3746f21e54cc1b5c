//! The checks of a loop that can be tested in front of it, and the loads that those tests allow.
//!
//! An index that moves by a fixed stride is in range throughout if it is in range in the first
//! iteration and in the last. Once `y` is known to be in range, the row `grid[y]` can be loaded,
//! which gives the length that `x` is tested against in `grid[y][x]`.
//!
//! The fast loop must use the very value that was loaded and tested here. A second load could find
//! a shorter row, which another goroutine has put there.

use ir::{Builder, Check, Cmp, Function, IntTy, LoopId, Op, Value, Values, part};

use super::checks::passes;
use super::guards::{Guards, LONGEST_STRIDE, bottom_counter};
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::{Evolution, Stride};
use crate::analysis::extent::Extent;
use crate::analysis::induction::Counter;
use crate::analysis::nest::Nest;
use crate::analysis::safety::{Writes, may_stop};
use crate::analysis::stretch::stretches;

pub struct Prelude {
    pub counter: Option<Counter>,
    pub evolution: Evolution,
    /// The checks to test and the loads and divisions to make, in order.
    pub steps: Vec<Value>,
    /// The addresses whose indices are tested although they have no check.
    extents: Vec<(Value, Extent)>,
    last_iteration: Option<Value>,
}

/// Which checks to test. One under an `if` may be out of range wherever it is not reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    EveryIteration,
    Anywhere,
}

impl Prelude {
    pub fn plan(
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        id: LoopId,
        writes: &Writes<'_>,
        reach: Reach,
    ) -> Prelude {
        let (counter, evolution) =
            (bottom_counter(func, cx, nest, id), Evolution::new(&nest.induction(func, cx), id));
        let mut plan = Prelude {
            counter,
            evolution,
            steps: Vec::new(),
            extents: Vec::new(),
            last_iteration: None,
        };
        // Whether the first iteration is sure to get this far, once the tests so far have passed.
        let mut is_reached = true;
        for stretch in stretches(nest, id) {
            for block in stretch.blocks() {
                let is_head = block == stretch.head;
                for inst in func.insts(block) {
                    plan.evolution.visit(func, cx.types, inst);
                    if (is_head || reach == Reach::Anywhere)
                        && plan.can_take(func, cx, writes, inst, is_reached && is_head)
                    {
                        plan.evolution.assume(inst, Some(Stride::ZERO));
                        plan.steps.push(inst);
                    } else if may_stop(func, cx, inst) {
                        is_reached = false;
                    }
                }
            }
            is_reached &= stretch.is_closed(func, cx, nest, id);
        }
        plan
    }

    fn can_take(
        &mut self,
        func: &Function,
        cx: &Context<'_>,
        writes: &Writes<'_>,
        inst: Value,
        is_reached: bool,
    ) -> bool {
        let is_invariant = func.args(inst).all(|arg| self.evolution.is_invariant(arg));
        let tests_divisor = |&step: &Value| {
            func.op(step) == Op::Check(Check::Divisor) && func.arg(step, 0) == func.arg(inst, 1)
        };
        match func.op(inst) {
            Op::Check(check) => {
                is_invariant || check.is_range() && func.args(inst).all(|arg| self.can_bound(arg))
            }
            Op::Load => {
                is_invariant
                    && writes.clobberer(func, inst).is_none()
                    && (is_reached || self.secure(func, cx, inst))
            }
            Op::Binary(_) => {
                is_invariant
                    && !self.evolution.is_invariant(inst)
                    && (is_reached || self.steps.iter().any(tests_divisor))
            }
            _ => false,
        }
    }

    /// Sees to it that the tests put an access in range in every iteration, if they can.
    pub fn secure(&mut self, func: &Function, cx: &Context<'_>, access: Value) -> bool {
        let address = func.arg(access, 0);
        if self.has_tested_index(func, access) || self.extents.iter().any(|it| it.0 == address) {
            return true;
        }
        let is_bounded = |index| self.evolution.is_invariant(index) || self.can_bound(index);
        let extent = Extent::of(func, cx, address).filter(|_| {
            self.evolution.is_invariant(func.arg(address, 0)) && is_bounded(func.arg(address, 1))
        });
        self.extents.extend(extent.map(|extent| (address, extent)));
        extent.is_some()
    }

    /// Whether [`Prelude::require`] can test this operand.
    fn can_bound(&self, value: Value) -> bool {
        self.counter.is_some()
            && self
                .evolution
                .stride(value)
                .is_some_and(|it| i128::from(it.scale).abs() < LONGEST_STRIDE)
    }

    /// Whether an access is to `s[i]`, and `i < len(s)` is among the tests.
    fn has_tested_index(&self, func: &Function, access: Value) -> bool {
        let address = func.arg(access, 0);
        let whole = |value, part| (func.op(value) == Op::Extract(part)).then(|| func.arg(value, 0));
        let tests_it = |&step: &Value| {
            func.op(step) == Op::Check(Check::Bounds)
                && func.arg(step, 0) == func.arg(address, 1)
                && whole(func.arg(step, 1), part::LEN)
                    .is_some_and(|slice| Some(slice) == whole(func.arg(address, 0), part::DATA))
        };
        matches!(func.op(address), Op::ElemAddr(_)) && self.steps.iter().any(tests_it)
    }

    /// Makes the steps at the end of the chain.
    pub fn emit(&mut self, builder: &mut Builder<'_>, guards: &Guards) {
        for step in self.steps.clone() {
            match builder.op(step) {
                Op::Check(check) => {
                    self.require(builder, guards, check, &builder.args(step).collect::<Values>())
                }
                _ => {
                    let address = builder.arg(step, 0);
                    self.require_extents(builder, guards, |it| it == address);
                    self.evolution.first(builder, step);
                }
            }
        }
        self.require_extents(builder, guards, |_| true);
    }

    fn require_extents(
        &mut self,
        builder: &mut Builder<'_>,
        guards: &Guards,
        is_due: impl Fn(Value) -> bool,
    ) {
        for (address, extent) in self.extents.extract_if(.., |it| is_due(it.0)).collect::<Vec<_>>()
        {
            let length = extent.emit(builder, |builder, it| self.evolution.first(builder, it));
            self.require(builder, guards, Check::Bounds, &[builder.arg(address, 1), length]);
        }
    }

    /// Tests that a check with these operands would pass in every iteration.
    fn require(
        &mut self,
        builder: &mut Builder<'_>,
        guards: &Guards,
        check: Check,
        operands: &[Value],
    ) {
        let firsts: Values = operands.iter().map(|&it| self.evolution.first(builder, it)).collect();
        guards.require(builder, passes(builder, check, &firsts));
        if operands.iter().all(|&it| self.evolution.is_invariant(it)) {
            return;
        }
        self.require_no_wrapping(builder, guards);
        let lasts: Values =
            operands.iter().map(|&it| self.last_value(builder, guards, it)).collect();
        guards.require(builder, passes(builder, check, &lasts));
        // A limit that moves must not go below zero, where it would read as a huge number.
        if !self.evolution.is_invariant(operands[1]) {
            guards.require(
                builder,
                Expr::of(builder, lasts[1]).compare_with(Cmp::Le, IntTy::I64.highest()),
            );
        }
    }

    /// The number of the last iteration, counting from 0.
    pub fn last_iteration(&mut self, builder: &mut Builder<'_>, guards: &Guards) -> Expr<Value> {
        let counter = self.counter.expect("only a counted loop is bounded");
        let last = *self
            .last_iteration
            .get_or_insert_with(|| guards.last_iteration(builder, &mut self.evolution, &counter));
        Expr::of(builder, last)
    }

    /// Tests that no narrow integer wraps which [`Evolution::first`] has widened so far.
    pub fn require_no_wrapping(&mut self, builder: &mut Builder<'_>, guards: &Guards) {
        while let Some(wide) = self.evolution.widened.pop() {
            let narrow = builder.arg(wide, 0);
            let ty = builder.ty(narrow).as_int().expect("it was widened");
            let stride = self.evolution.stride(wide).expect("it has a stride").scale;
            let first = self.evolution.first(builder, narrow);
            let travel = self.last_iteration(builder, guards) * i128::from(stride);
            // It moves one way, so it never wraps if its exact last value fits its type.
            let above_lowest = Expr::of(builder, first).to(IntTy::U64) + travel - ty.lowest();
            guards.require(builder, above_lowest.compare_with(Cmp::Lt, 1 << ty.bits()));
        }
    }

    /// What an integer or address is in the last iteration, as a `u64`. It travels less than 2^62,
    /// so if it starts and ends between 0 and 2^63, it does not wrap on the way.
    pub fn last_value(
        &mut self,
        builder: &mut Builder<'_>,
        guards: &Guards,
        value: Value,
    ) -> Value {
        let (first, stride) = (
            self.evolution.first(builder, value),
            self.evolution.stride(value).expect("it was planned"),
        );
        let first = Expr::of(builder, first).to(IntTy::U64);
        if self.evolution.is_invariant(value) {
            return first.emit(builder);
        }
        let last = self.last_iteration(builder, guards);
        let travel = match stride.as_constant() {
            Some(scale) => last * i128::from(scale),
            None => {
                let amount = self.evolution.amount(builder, stride).to(IntTy::U64);
                guards.require(
                    builder,
                    (amount.clone() + LONGEST_STRIDE).compare_with(Cmp::Lt, 2 * LONGEST_STRIDE),
                );
                last * amount
            }
        };
        (first + travel).emit(builder)
    }
}
