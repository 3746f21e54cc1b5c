//! Builds the vector loop around its body.
//!
//! ```text
//! tests ──failed──────────────────────┐
//!   ▼                                 ▼
//! vector loop ─▶ join the lanes ─▶ original loop ─▶ exit
//!                      └──nothing left over─────────▲
//! ```

use ir::{
    BinOp, Builder, Cmp, Edge, Function, IntTy, LoopId, Op, Place, Uses, Value, Values, VectorOp,
};

use super::outer::Outer;
use super::reductions::{Kind, Reduction};
use super::survey::Plan;
use super::widen::Widener;
use super::{lockstep, predicate, serial};
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::nest::Nest;
use crate::transform::guards::Guards;
use crate::transform::repair::Repair;

pub fn build(
    builder: &mut Builder<'_>,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    plan: &mut Plan,
    outer: Option<&Outer>,
) {
    let (it, pos, lanes) = (&nest.loops[id], builder.pos, plan.lanes);
    let (params, nexts) =
        (Values::from_slice(builder.params(it.header)), builder.edge(plan.counter.test.stay).args);
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let exit = builder.edge(plan.counter.test.exit);
    // Anything else that is used after the loop must come from a last, scalar iteration.
    let is_at_hand =
        |func: &Function, value| nexts.contains(&value) || nest.loops.is_invariant(func, id, value);
    let may_finish =
        repair.leaving().chain(exit.args.iter().copied()).all(|value| is_at_hand(builder, value));

    let guards = Guards::open(builder, nest, id);
    let total =
        (plan.prelude.last_iteration(builder, &guards) + i128::from(may_finish)).emit(builder);
    let total = Expr::of(builder, total);
    guards.require(builder, !total.clone().compare_with(Cmp::Lt, lanes.into()));
    require_safety(builder, &guards, plan);
    outer
        .into_iter()
        .for_each(|outer| lockstep::require_short_strides(builder, &guards, plan, outer));
    let counter = plan.counter;
    // The whole groups of iterations. `end` may wrap, as the counter would, so it is met with `!=`.
    let covered = (total.clone() & -i128::from(lanes)).to(counter.variable.ty);
    let end = (Expr::of(builder, counter.variable.start) + covered * counter.step).emit(builder);

    let (front, header) = (builder.current_block(), builder.create_block());
    let mut widener = Widener::new(plan, cx.types, front);
    builder.place = Place::End(header);
    let carried: Values =
        params.iter().map(|&param| open_variable(builder, &mut widener, param)).collect();
    match outer {
        None => predicate::write_body(builder, nest, &mut widener),
        Some(outer) => {
            let redo =
                Guards { entry: guards.entry.clone(), fallback: Edge::new(it.header, &carried) };
            lockstep::write_body(builder, &mut widener, outer, &redo, counter.test.stay.from);
        }
    }
    serial::write(builder, &mut widener);
    builder.pos = pos;
    let advanced: Values = params
        .iter()
        .zip(&carried)
        .map(|(&param, &now)| advance(builder, &mut widener, param, now))
        .collect();
    let goes_on = builder.compare(
        Cmp::Ne,
        advanced[builder.param_index(counter.variable.param).expect("it is a parameter")],
        end,
    );
    let after = builder.create_block();
    builder.branch(goes_on, Edge::new(header, &advanced), Edge::new(after, &[]));

    builder.place = Place::End(front);
    let starts: Values = params
        .iter()
        .zip(&guards.entry.args)
        .map(|(&param, &start)| initial(builder, &widener, param, start))
        .collect();
    builder.jump(header, &starts);

    builder.place = Place::End(after);
    let results: Values = params
        .iter()
        .zip(&advanced)
        .map(|(&param, &last)| join_lanes(builder, &widener, param, last))
        .collect();
    if !may_finish {
        builder.jump(it.header, &results);
        return;
    }
    let result_of =
        |value| nexts.iter().position(|&next| next == value).map_or(value, |index| results[index]);
    let is_done = (total & i128::from(lanes - 1)).compare_with(Cmp::Eq, 0).emit(builder);
    builder.branch(
        is_done,
        Edge { args: exit.args.iter().map(|&arg| result_of(arg)).collect(), ..exit },
        Edge::new(it.header, &results),
    );
    repair.add_definitions(after, result_of);
    repair.finish(builder, cx.types);
}

/// Tests that no check fails, that every lane is in range, and that no two accesses overlap.
fn require_safety(builder: &mut Builder<'_>, guards: &Guards, plan: &mut Plan) {
    let prelude = &mut plan.prelude;
    prelude.emit(builder, guards);
    for access in &plan.accesses {
        if prelude.evolution.widens(access.address) {
            prelude.evolution.first(builder, access.address);
        }
    }
    prelude.require_no_wrapping(builder, guards);
    for &(value, range) in &plan.widths.assumed {
        let value = prelude.evolution.first(builder, value);
        guards.require(
            builder,
            (Expr::of(builder, value).to(IntTy::U64) - range.low)
                .compare_with(Cmp::Le, range.high - range.low),
        );
    }
    plan.overlaps
        .iter()
        .for_each(|overlap| overlap.require_none(builder, guards, prelude, plan.lanes));
}

fn reduction(widener: &Widener<'_>, param: Value) -> Option<Reduction> {
    widener.plan.reductions.iter().copied().find(|it| it.param == param)
}

/// Adds the vector loop's parameter for one of the original's.
fn open_variable(builder: &mut Builder<'_>, widener: &mut Widener<'_>, param: Value) -> Value {
    let (ty, is_reduction) = (builder.ty(param), reduction(widener, param).is_some());
    builder.pos = builder.pos(param);
    let new = builder
        .add_param(builder.current_block(), if is_reduction { widener.vector_of(ty) } else { ty });
    builder.note_clone(new, param);
    builder.variable(param).into_iter().for_each(|name| builder.name(new, name));
    if is_reduction {
        widener.vectors.insert(param, new);
    } else {
        let ahead = if widener.plan.is_reversed { widener.plan.lanes - 1 } else { 0 };
        let in_first_lane =
            if ahead == 0 { new } else { step_ahead(builder, widener, param, new, ahead) };
        widener.scalars.insert(param, in_first_lane);
        if widener.plan.needed.contains(&param) && !widener.plan.widths.shape(param).is_splat {
            widener.counter(builder, param);
        }
    }
    new
}

/// A sum starts in the last lane, whose weight is one.
fn initial(builder: &mut Builder<'_>, widener: &Widener<'_>, param: Value, start: Value) -> Value {
    let Some(Reduction { kind, .. }) = reduction(widener, param) else { return start };
    let lane = builder.ty(param);
    let everywhere = widener.splat(builder, start, lane);
    if !matches!(kind, Kind::Sum { .. } | Kind::Join(BinOp::Xor)) {
        return everywhere;
    }
    let iota = builder.emit(Op::Vector(VectorOp::Iota), widener.vector_of(lane), &[]);
    let (last, zero) = (
        widener.constant(builder, lane, i128::from(widener.plan.lanes - 1)),
        widener.constant(builder, lane, 0),
    );
    let is_last = builder.compare(Cmp::Eq, iota, last);
    widener.select(builder, is_last, everywhere, zero)
}

fn advance(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    param: Value,
    now: Value,
) -> Value {
    let (lane, lanes) = (builder.ty(param), widener.plan.lanes);
    let Some(Reduction { next, kind, .. }) = reduction(widener, param) else {
        let is_serial = widener.plan.prelude.evolution.stride(param).is_none();
        return if is_serial {
            widener.scalars[&param]
        } else {
            step_ahead(builder, widener, param, now, lanes)
        };
    };
    let computed = widener.vector(builder, next, lane);
    let so_far = match kind {
        Kind::Join(_) => return computed,
        Kind::Sum { factor: 1 } => now,
        Kind::Sum { factor } => {
            widener.with_constant(builder, BinOp::Mul, now, factor.wrapping_pow(lanes).into())
        }
    };
    builder.binary(BinOp::Add, so_far, computed)
}

fn step_ahead(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    param: Value,
    now: Value,
    iterations: u32,
) -> Value {
    let step = widener.in_front(builder, |it, builder| {
        let evolution = &mut it.plan.prelude.evolution;
        let (stride, ty) = evolution
            .stride(param)
            .zip(builder.ty(param).as_int())
            .expect("it is an induction variable");
        (evolution.amount(builder, stride) * i128::from(iterations)).to(ty).emit(builder)
    });
    builder.binary(BinOp::Add, now, step)
}

/// In a polynomial, each lane is still to be multiplied once for each lane after it.
fn join_lanes(
    builder: &mut Builder<'_>,
    widener: &Widener<'_>,
    param: Value,
    mut last: Value,
) -> Value {
    let Some(Reduction { kind, .. }) = reduction(widener, param) else { return last };
    let lane = builder.ty(param);
    if let Kind::Sum { factor: factor @ (0 | 2..) } = kind {
        let iota = builder.emit(Op::Vector(VectorOp::Iota), widener.vector_of(lane), &[]);
        for bit in (0..widener.plan.lanes.ilog2()).map(|index| 1u32 << index) {
            let (set, zero) = (
                widener.with_constant(builder, BinOp::And, iota, bit.into()),
                widener.constant(builder, lane, 0),
            );
            let (is_clear, scaled) = (
                builder.compare(Cmp::Eq, set, zero),
                widener.with_constant(builder, BinOp::Mul, last, factor.wrapping_pow(bit).into()),
            );
            last = widener.select(builder, is_clear, scaled, last);
        }
    }
    let op = if let Kind::Join(op) = kind { op } else { BinOp::Add };
    builder.emit(
        Op::Vector(VectorOp::reducing(op).expect("each kind has its reduction")),
        lane,
        &[last],
    )
}
