//! Index-set splitting: gives the iterations in the middle of a loop a copy without edge cases.
//!
//! Code on grids clamps or wraps its indices, as in `min(x+1, w-1)` and `(x+w-1)%w`, or asks
//! `if x > 0`. Away from the edges each of those is just `x` plus a constant, or always true. The
//! copy has them so, which lets `version` and `vectorize` see plain strides.
//!
//! Soundness: each simplification holds for an interval of iterations, which is computed in front
//! of the loop from numbers too small to wrap. The copy runs only where all the intervals meet.

use std::cmp::Ordering;

use ir::{
    BinOp, Block, Builder, Cmp, Edge, EdgeId, Editor, Function, IntTy, LoopId, Op, Place, Ty, Uses,
    Value, because,
};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::Evolution;
use crate::analysis::induction::Counter;
use crate::analysis::nest::{Nest, Order, for_each_loop, size};
use crate::transform::copy::Copier;
use crate::transform::graph::{always_take, block_like, redirect};
use crate::transform::guards::{Guards, bottom_counter, finish_copy, is_fallback};
use crate::transform::repair::Repair;

const LARGEST_LOOP: usize = 250;
/// A constant up to this is taken for the near edge, and anything else for the far one.
const NEAR_EDGE: i128 = 16;
/// Every number that an interval is computed from is tested to be smaller than this.
const HUGE: i128 = 1 << 40;

/// What an instruction is in the middle of the loop. `moving` steps by 1 or -1.
#[derive(Clone, Copy)]
enum Regime {
    /// It is `value`, or has this outcome, as long as `moving` is on this side of `limit`.
    Side { moving: Value, side: Ordering, limit: Value },
    /// It is `moving` less a fixed multiple of the modulus.
    Period { moving: Value, modulus: Value },
    /// It is this other value, because of what the conditions are.
    Follows(Value),
}

struct Middle {
    evolution: Evolution,
    regimes: Vec<(Value, Regime)>,
    outcomes: FxHashMap<Value, bool>,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if edit.attributes.initializer {
        return;
    }
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        let is_plain = |inst| {
            matches!(
                edit.op(inst),
                Op::Jump | Op::Branch | Op::Check(_) | Op::Assert(_) | Op::Load | Op::Store
            ) || edit.effects(inst).is_pure()
        };
        if !it.is_innermost
            || is_fallback(nest, id)
            || !nest.insts(edit, id).all(is_plain)
            || size(edit, &it.blocks) > LARGEST_LOOP
        {
            return;
        }
        if nest.loops.exits(edit, id).len() > 1 {
            return;
        }
        let counter = bottom_counter(edit, cx, nest, id)
            .filter(|it| it.variable.ty == IntTy::I64 && it.step.abs() == 1);
        let Some((counter, mut middle)) = counter
            .and_then(|counter| Some((counter, Middle::find(edit, cx, nest, id, &counter)?)))
        else {
            return;
        };
        let why = because(
            "split",
            "made a copy of the loop for its middle iterations, where no index is clamped, wraps or meets an edge",
        );
        edit.rewrite(nest.subject(edit, id), &why, |builder| {
            split(builder, cx, nest, id, &counter, &mut middle)
        });
    });
}

impl Middle {
    /// `None` unless some edge case goes, and every access is left with a stride.
    fn find(
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        id: LoopId,
        counter: &Counter,
    ) -> Option<Middle> {
        let (it, test) = (&nest.loops[id], func.arg(func.terminator(counter.test.stay.from), 0));
        let mut middle = Middle {
            evolution: Evolution::new(&nest.induction(func, cx), id),
            regimes: Vec::new(),
            outcomes: FxHashMap::default(),
        };
        let (mut taken, mut walks): (Vec<EdgeId>, bool) = (Vec::new(), false);
        for &block in &it.blocks {
            match taken
                .iter()
                .copied()
                .filter(|&edge| func.target(edge) == block)
                .collect::<Vec<_>>()[..]
            {
                [] if block != it.header => continue,
                [edge] => func
                    .params(block)
                    .iter()
                    .zip(func.edge_args(edge))
                    .for_each(|(&param, arg)| middle.assume(param, Regime::Follows(arg), arg)),
                _ => {}
            }
            for inst in func.insts(block).filter(|&inst| inst != test) {
                middle.evolution.visit(func, cx.types, inst);
                middle.simplify(func, inst);
                if let Op::ElemAddr(_) = func.op(inst) {
                    walks |= middle.steps_by_one(func, func.arg(inst, 1));
                }
            }
            let outcome = middle.outcome(func, block);
            taken.extend(
                func.edges(block)
                    .filter(|edge| outcome.is_none_or(|truth| truth == (edge.index == 0))),
            );
        }
        // The loop's own test is never decided here, so the copy still ends where the loop would.
        let goes_round = taken.contains(&counter.test.stay) && !middle.outcomes.contains_key(&test);
        (goes_round && walks && middle.regimes.iter().any(|it| !matches!(it.1, Regime::Follows(_))))
            .then_some(middle)
    }

    fn steps_by_one(&self, func: &Function, value: Value) -> bool {
        let stride = self.evolution.stride(value).and_then(|it| it.as_constant());
        func.ty(value) == Ty::INT && matches!(stride, Some(1 | -1)) && !self.evolution.widens(value)
    }

    fn outcome(&self, func: &Function, block: Block) -> Option<bool> {
        self.outcomes.get(&func.args(func.terminator(block)).next()?).copied()
    }

    fn assume(&mut self, value: Value, regime: Regime, like: Value) {
        let stride = self.evolution.stride(like).filter(|_| !self.evolution.widens(like));
        self.evolution.assume(value, stride);
        self.regimes.push((value, regime));
    }

    fn simplify(&mut self, func: &Function, inst: Value) -> Option<()> {
        if func.op(inst) == Op::Select {
            let chosen =
                func.arg(inst, if *self.outcomes.get(&func.arg(inst, 0))? { 1 } else { 2 });
            self.assume(inst, Regime::Follows(chosen), chosen);
            return Some(());
        }
        let [a, b] =
            matches!(func.op(inst), Op::Binary(_) | Op::Compare(_)).then(|| func.operands(inst))?;
        let (moving, limit) = [(a, b), (b, a)].into_iter().find(|&(moving, limit)| {
            self.steps_by_one(func, moving) && self.evolution.is_invariant(limit)
        })?;
        // Which side is the middle is a guess. A wrong one only leaves the interval empty.
        let is_near = func.int_constant(limit).is_some_and(|it| it.value() <= NEAR_EDGE);
        match func.op(inst) {
            Op::Binary(BinOp::Min) if !is_near => {
                self.assume(inst, Regime::Side { moving, side: Ordering::Less, limit }, moving)
            }
            Op::Binary(BinOp::Max) => {
                self.assume(inst, Regime::Side { moving, side: Ordering::Greater, limit }, moving)
            }
            Op::Binary(BinOp::Rem) if moving == a && !is_near => {
                self.assume(inst, Regime::Period { moving, modulus: limit }, moving)
            }
            Op::Compare(cmp) => {
                let side = if is_near { Ordering::Greater } else { Ordering::Less };
                self.outcomes.insert(
                    inst,
                    ir::eval::holds(cmp, Some(if moving == a { side } else { side.reverse() })),
                );
                self.regimes.push((inst, Regime::Side { moving, side, limit }));
            }
            _ => {}
        }
        Some(())
    }
}

/// The iterations from `low` to `high`, as they are being narrowed down in front of the loop.
struct Interval {
    low: Expr<Value>,
    high: Expr<Value>,
    /// All that went into them, moved up by [`HUGE`] and joined by `|`.
    sizes: Expr<Value>,
}

impl Interval {
    /// Notes a number that must lie within [`HUGE`] of zero, so that sums of a few cannot wrap.
    fn operand(&mut self, builder: &mut Builder<'_>, value: Expr<Value>) -> Expr<Value> {
        let value = Expr::Leaf(value.to(IntTy::I64).emit(builder), Ty::INT);
        self.sizes =
            Expr::Leaf((self.sizes.clone() | (value.clone() + HUGE)).emit(builder), Ty::INT);
        value
    }

    /// Keeps the iterations `k` in which `slack + k*change` is not negative. `change` is 1 or -1.
    fn require(&mut self, builder: &mut Builder<'_>, slack: Expr<Value>, change: i64) {
        let (end, op, bound) = if change > 0 {
            (&mut self.low, BinOp::Max, -slack)
        } else {
            (&mut self.high, BinOp::Min, slack)
        };
        *end = Expr::Leaf(end.clone().binary(op, bound).emit(builder), Ty::INT);
    }
}

/// Where the middle starts and ends, as values of the counter, and what each period takes off.
fn measure(
    builder: &mut Builder<'_>,
    counter: &Counter,
    middle: &mut Middle,
) -> ([Value; 2], FxHashMap<Value, Value>) {
    let (evolution, zero, mut bases) =
        (&mut middle.evolution, Expr::int(IntTy::I64, 0), FxHashMap::default());
    let mut it = Interval { low: zero.clone(), high: zero.clone(), sizes: zero };
    let first = |it: &mut Interval, builder: &mut Builder<'_>, evolution: &mut Evolution, value| {
        let first = evolution.first(builder, value);
        it.operand(builder, Expr::Leaf(first, Ty::INT))
    };
    let (start, limit) = (
        first(&mut it, builder, evolution, counter.variable.param),
        first(&mut it, builder, evolution, counter.limit).emit(builder),
    );
    let last = counter.emit_trips(builder, limit);
    let last = it.operand(builder, Expr::Leaf(last, Ty::UINT));
    it.high = last.clone();
    for &(value, regime) in &middle.regimes {
        let (Regime::Side { moving, limit, .. } | Regime::Period { moving, modulus: limit }) =
            regime
        else {
            // Later regimes may be in terms of this value, as it is in the middle.
            if let (Regime::Follows(other), Some(_)) = (regime, evolution.stride(value)) {
                let first = evolution.first(builder, other);
                evolution.assume_first(value, first);
            }
            continue;
        };
        let step = evolution.stride(moving).expect("it steps by one").scale;
        let [mut moving, limit] =
            [moving, limit].map(|value| first(&mut it, builder, evolution, value));
        // Each side is strict, so that `<`, `<=`, `==` and `!=` are all decided.
        match regime {
            Regime::Side { side: Ordering::Less, .. } => {
                it.require(builder, limit - moving.clone() - 1, -step)
            }
            Regime::Side { .. } => it.require(builder, moving.clone() - limit - 1, step),
            _ => {
                // `moving % limit` is `moving - base` while that is in `0..limit`, for any multiple
                // `base` of the limit that is not negative. Any such base is right, so we take that
                // of the period with the loop's halfway point in it, which is likely the longest.
                let halfway = (moving.clone() + (last.clone() >> 1) * i128::from(step))
                    .binary(BinOp::Max, Expr::int(IntTy::I64, 0));
                let halfway = it.operand(builder, halfway);
                // A limit below 1 must not be divided by. It leaves the interval empty anyway.
                let base = (halfway.clone()
                    - halfway % limit.clone().binary(BinOp::Max, Expr::int(IntTy::I64, 1)))
                .emit(builder);
                bases.insert(value, base);
                moving = it.operand(builder, moving - Expr::Leaf(base, Ty::INT));
                it.require(builder, moving.clone(), step);
                it.require(builder, limit - moving.clone() - 1, -step);
            }
        }
        evolution.assume_first(value, moving.emit(builder));
    }
    // Each size is in `0..2*HUGE` just when all of them joined are, as that is a power of two.
    // Where there is no middle, it is said to start before the loop does.
    let exists = it.sizes.to(IntTy::U64).compare_with(Cmp::Lt, 2 * HUGE)
        & it.low.clone().compare(Cmp::Le, it.high.clone());
    let low = Expr::Apply(Op::Select, Ty::INT, vec![exists, it.low, Expr::int(IntTy::I64, -1)]);
    (
        [low, it.high + 1]
            .map(|iteration| (start.clone() + iteration * counter.step).emit(builder)),
        bases,
    )
}

/// A new header sends each iteration to the original body, or when the middle starts, to the copy.
fn split(
    builder: &mut Builder<'_>,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    counter: &Counter,
    middle: &mut Middle,
) {
    let (it, pos) = (&nest.loops[id], builder.pos);
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let mut copier = Copier::default();
    copier.copy_blocks(builder, &it.blocks);
    repair.add_copy(&copier);

    builder.pos = pos;
    let entry = Guards::open(builder, nest, id).entry;
    let ([from, to], bases) = measure(builder, counter, middle);
    let (header, params) = block_like(builder, it.header);
    builder.jump(header, &entry.args);
    builder.place = Place::End(header);
    let has_come = builder.compare(
        Cmp::Eq,
        params[builder.param_index(counter.variable.param).expect("it is a parameter")],
        from,
    );
    builder.branch(
        has_come,
        Edge::new(copier.block(it.header), &params),
        Edge::new(it.header, &params),
    );
    // The copy goes round while the middle lasts, and then hands back to the new header.
    let top = copier.block(it.header);
    builder.reopen(copier.block(counter.test.stay.from));
    let to = Expr::of(builder, to);
    finish_copy(builder, &mut copier, counter, [top, header], |next| {
        if counter.step > 0 { next.compare(Cmp::Lt, to) } else { to.compare(Cmp::Lt, next) }
    });
    redirect(builder, counter.test.stay, header);
    repair.finish(builder, cx.types);

    for &(value, regime) in
        middle.regimes.iter().filter(|it| builder.op(it.0) != Op::Param).collect::<Vec<_>>()
    {
        let copy = copier.value(value);
        builder.go_to(copy);
        let simpler = match (regime, middle.outcomes.get(&value)) {
            (_, Some(&truth)) => builder.bool(truth),
            (Regime::Period { moving, .. }, _) => {
                builder.binary(BinOp::Sub, copier.value(moving), bases[&value])
            }
            (Regime::Side { moving: other, .. } | Regime::Follows(other), _) => copier.value(other),
        };
        builder.replace(copy, simpler);
    }
    for &block in &it.blocks {
        if let Some(truth) = middle.outcome(builder, block) {
            always_take(builder, EdgeId { from: copier.block(block), index: u32::from(!truth) });
        }
    }
}
