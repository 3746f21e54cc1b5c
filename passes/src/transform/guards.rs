//! Tests in front of a loop, which choose between a fast copy of it and one that is always right.

use ir::{Block, Builder, Cmp, Edge, EdgeId, Function, LoopId, Place, Value};

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::Evolution;
use crate::analysis::induction::Counter;
use crate::analysis::nest::Nest;
use crate::transform::copy::Copier;
use crate::transform::graph::preheader;

/// With fewer iterations than this, and strides below [`LONGEST_STRIDE`], no product of the two wraps.
const MOST_TRIPS: i128 = 1 << 32;
pub const LONGEST_STRIDE: i128 = 1 << 30;

/// The counter of a loop whose only back edge comes straight from that counter's test.
pub fn bottom_counter(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
) -> Option<Counter> {
    let counter = nest.induction(func, cx).counter(id)?;
    (nest.loops[id].back_edges == [counter.test.stay]).then_some(counter)
}

/// A chain of branches under construction. The cursor is at its end.
pub struct Guards {
    /// The edge that led into the loop.
    pub entry: Edge,
    /// Where a failed test goes.
    pub fallback: Edge,
}

impl Guards {
    /// Takes the jump off the loop's preheader. A failed test enters the loop as that did.
    pub fn open(builder: &mut Builder<'_>, nest: &Nest, id: LoopId) -> Guards {
        let (from, pos) = (preheader(builder, &nest.loops[id]), builder.pos);
        let entry = builder.edge(EdgeId { from, index: 0 });
        builder.reopen(from);
        builder.pos = pos;
        Guards { fallback: entry.clone(), entry }
    }

    pub fn require(&self, builder: &mut Builder<'_>, condition: Expr<Value>) {
        let (condition, next) = (condition.emit(builder), builder.create_block());
        builder.branch(condition, Edge::new(next, &[]), self.fallback.clone());
        builder.place = Place::End(next);
    }

    /// The number of the last iteration, counting from 0, as a `u64` below [`MOST_TRIPS`].
    pub fn last_iteration(
        &self,
        builder: &mut Builder<'_>,
        evolution: &mut Evolution,
        counter: &Counter,
    ) -> Value {
        let limit = evolution.first(builder, counter.limit);
        if !counter.cannot_wrap {
            let (limit, furthest) = (
                Expr::of(builder, limit),
                Expr::int(counter.variable.ty, counter.furthest_limit()),
            );
            self.require(
                builder,
                if counter.step > 0 {
                    limit.compare(Cmp::Le, furthest)
                } else {
                    furthest.compare(Cmp::Le, limit)
                },
            );
        }
        let last = counter.emit_trips(builder, limit);
        self.require(builder, Expr::of(builder, last).compare_with(Cmp::Lt, MOST_TRIPS));
        last
    }
}

/// Whether a loop is the one that failed tests fall back on, and so is not worth making faster.
/// A rotated loop of the program's own has one way in.
pub fn is_fallback(nest: &Nest, id: LoopId) -> bool {
    nest.loops[id].entries.len() > 1
}

/// Ends at the cursor the copy of a loop's latch. It goes back to `top` while the counter
/// `goes_on`. Then the loop's own test says whether to leave, or to go on at `rest`.
pub fn finish_copy(
    builder: &mut Builder<'_>,
    copier: &mut Copier<'_>,
    counter: &Counter,
    [top, rest]: [Block; 2],
    goes_on: impl FnOnce(Expr<Value>) -> Expr<Value>,
) {
    let (stay, tail) = (counter.test.stay, builder.create_block());
    let passed = copier.edge(builder, stay).args;
    let next = passed[builder.param_index(counter.variable.param).expect("it is a parameter")];
    let goes_on = goes_on(Expr::of(builder, next)).emit(builder);
    builder.branch(goes_on, Edge::new(top, &passed), Edge::new(tail, &[]));
    builder.place = Place::End(tail);
    copier.copy_terminator(builder, stay.from);
    builder.set_edge(EdgeId { from: tail, ..stay }, Edge::new(rest, &passed));
}
