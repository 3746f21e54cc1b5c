//! Writes the body of an outer loop, whose lanes go through its branches and inner loops together.
//!
//! The graph is copied as it is. A value with a stride across the lanes is kept as a scalar, for
//! the first lane, and any other as a vector. What the iterations store is held in *cells*, which
//! are written at the bottom.
//!
//! Soundness:
//! - `outer` has shown that every branch is the same in all lanes, so each lane runs just the
//!   instructions that its iteration would, in the same order. That keeps sums of floats exact.
//! - Until the bottom nothing is written, and nothing else has an effect. So wherever a test fails,
//!   the original loop can start these iterations afresh, and panics where it should.
//! - A check is tested on the first lane and the last. Its operands are affine in the lane, with
//!   strides that are neither negative nor long enough to wrap, so the lanes between pass too.
//! - A load from a cell's own address reads what is held. Any other access is tested to miss all
//!   the lanes of every cell, so no lane can tell that the stores are late, or out of order.
//! - A cell is written only if its iterations stored to it, which they all did or none.

use ir::{Block, Builder, Check, Cmp, Edge, EdgeId, IntTy, Op, Place, Value, Values};
use rustc_hash::FxHashMap;

use super::outer::Outer;
use super::survey::Access;
use super::widen::Widener;
use crate::algebra::Expr;
use crate::analysis::evolution::Stride;
use crate::transform::checks::passes;
use crate::transform::guards::{Guards, LONGEST_STRIDE};

struct Lockstep<'a, 'p> {
    widener: &'a mut Widener<'p>,
    outer: &'a Outer,
    /// Sends the iterations at hand back to the original loop.
    redo: &'a Guards,
    copies: FxHashMap<Block, Block>,
    /// What each cell holds at the cursor, and then whether each has been stored to. Every block
    /// takes these as its first parameters.
    held: Values,
}

/// The cursor starts at the top of the vector loop, and ends at its bottom.
pub fn write_body(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    outer: &Outer,
    redo: &Guards,
    latch: Block,
) {
    let blocks: Vec<Block> = widener.plan.blocks.iter().map(|it| it.0).collect();
    let mut it =
        Lockstep { widener, outer, redo, copies: FxHashMap::default(), held: Values::new() };
    for cell in &outer.cells {
        let (address, ty) = (
            it.widener.scalar(builder, cell.store.address),
            it.widener.vector_of(cell.store.ty(builder)),
        );
        it.held.push(if cell.is_read {
            builder.emit(Op::Load, ty, &[address])
        } else {
            builder.emit(Op::Const(0), ty, &[])
        });
    }
    it.held.extend(outer.cells.iter().map(|_| builder.bool(false)));
    blocks[1..].iter().for_each(|&block| it.open(builder, block));
    let mut bottom = builder.place;
    for (index, &block) in blocks.iter().enumerate() {
        if index > 0 {
            it.enter(builder, block);
        }
        builder
            .insts(block)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|inst| it.write(builder, inst));
        if block == latch {
            it.write_cells(builder);
            bottom = builder.place;
        } else {
            it.leave(builder, block);
        }
    }
    builder.place = bottom;
}

/// Tests in front of the loop that no stride is negative or long enough to wrap.
pub fn require_short_strides(
    builder: &mut Builder<'_>,
    guards: &Guards,
    plan: &mut super::survey::Plan,
    outer: &Outer,
) {
    let insts = plan.blocks.iter().flat_map(|&(block, _)| builder.insts(block));
    let operands = insts
        .filter(|&inst| matches!(builder.op(inst), Op::Check(_) | Op::Load))
        .flat_map(|inst| builder.args(inst));
    let mut factors: Vec<Value> =
        operands.filter_map(|operand| outer.across.stride(operand)?.factor).collect();
    factors.sort_unstable();
    factors.dedup();
    for factor in factors {
        let factor = plan.prelude.evolution.first(builder, factor);
        guards.require(
            builder,
            Expr::of(builder, factor).to(IntTy::U64).compare_with(Cmp::Lt, LONGEST_STRIDE / 64),
        );
    }
}

impl Lockstep<'_, '_> {
    fn is_scalar(&self, value: Value) -> bool {
        self.outer.across.stride(value).is_some()
    }

    fn is_vector(&self, value: Value) -> bool {
        self.widener.plan.needed.contains(&value) && !self.widener.plan.widths.shape(value).is_splat
    }

    /// A parameter that is the same in every lane is passed once, and spread where it arrives.
    fn passes_vector(&self, param: Value) -> bool {
        self.is_vector(param) && !self.outer.across.is_invariant(param)
    }

    fn open(&mut self, builder: &mut Builder<'_>, block: Block) {
        let copy = builder.create_block();
        self.copies.insert(block, copy);
        self.held.iter().for_each(|&held| _ = builder.add_param(copy, builder.ty(held)));
        for param in Values::from_slice(builder.params(block)) {
            builder.pos = builder.pos(param);
            if self.is_scalar(param) {
                self.widener.scalars.insert(param, builder.add_param(copy, builder.ty(param)));
            }
            if self.passes_vector(param) {
                let ty = self.widener.vector_of(self.widener.lane(builder, param));
                let lanes = builder.add_param(copy, ty);
                self.widener.define(builder, param, lanes);
            }
        }
    }

    fn enter(&mut self, builder: &mut Builder<'_>, block: Block) {
        builder.place = Place::End(self.copies[&block]);
        self.held = Values::from_slice(&builder.params(self.copies[&block])[..self.held.len()]);
        Values::from_slice(builder.params(block))
            .into_iter()
            .for_each(|param| self.spread(builder, param));
    }

    fn spread(&mut self, builder: &mut Builder<'_>, value: Value) {
        if self.is_vector(value) && self.outer.across.is_invariant(value) {
            let vector = self.widener.splat(
                builder,
                self.widener.scalars[&value],
                self.widener.lane(builder, value),
            );
            self.widener.define(builder, value, vector);
        }
    }

    fn leave(&mut self, builder: &mut Builder<'_>, block: Block) {
        let terminator = builder.terminator(block);
        let condition: Values = builder.args(terminator).collect();
        let condition: Values =
            condition.iter().map(|&it| self.widener.scalar(builder, it)).collect();
        let edges: Vec<Edge> = builder.edges(block).map(|edge| self.edge(builder, edge)).collect();
        builder.pos = builder.pos(terminator);
        builder.terminate(builder.op(terminator), &condition, edges);
    }

    fn edge(&mut self, builder: &mut Builder<'_>, id: EdgeId) -> Edge {
        let (original, mut args) = (builder.edge(id), self.held.clone());
        for (param, arg) in
            Values::from_slice(builder.params(original.target)).into_iter().zip(original.args)
        {
            if self.is_scalar(param) {
                args.push(self.widener.scalar(builder, arg));
            }
            if self.passes_vector(param) {
                args.push(self.widener.vector(builder, arg, self.widener.lane(builder, param)));
            }
        }
        Edge { target: self.copies[&original.target], args }
    }

    fn write(&mut self, builder: &mut Builder<'_>, inst: Value) {
        let (op, plan) = (builder.op(inst), &self.widener.plan);
        if op.is_terminator()
            || matches!(op, Op::Assert(_))
            || plan.prelude.evolution.is_invariant(inst)
        {
            return;
        }
        builder.pos = builder.pos(inst);
        let access = plan.accesses.iter().find(|access| access.inst == inst).copied();
        let cell = access.and_then(|access| {
            self.outer.cells.iter().position(|cell| cell.store.address == access.address)
        });
        access.into_iter().for_each(|access| self.test_overlaps(builder, access));
        match (op, cell) {
            (Op::Check(check), _) => return self.test_check(builder, inst, check),
            (Op::Store, Some(cell)) => {
                self.held[self.outer.cells.len() + cell] = builder.bool(true);
                return self.held[cell] = self.widener.stored(builder, inst);
            }
            (_, Some(cell)) => return self.widener.define(builder, inst, self.held[cell]),
            _ if self.is_scalar(inst) => _ = self.widener.scalar(builder, inst),
            _ => {}
        }
        match access {
            _ if self.outer.across.is_invariant(inst) => self.spread(builder, inst),
            Some(access) => self.widener.load(builder, access),
            None if self.is_vector(inst) => self.widener.compute(builder, inst),
            None => {}
        }
    }

    fn write_cells(&self, builder: &mut Builder<'_>) {
        let (vectors, flags) = self.held.split_at(self.outer.cells.len());
        for ((cell, &held), &is_stored) in self.outer.cells.iter().zip(vectors).zip(flags) {
            builder.pos = builder.pos(cell.store.inst);
            let (writing, after) = (builder.create_block(), builder.create_block());
            builder.branch(is_stored, Edge::new(writing, &[]), Edge::new(after, &[]));
            builder.place = Place::End(writing);
            let store =
                builder.effect(Op::Store, &[self.widener.scalars[&cell.store.address], held]);
            builder.note_clone(store, cell.store.inst);
            builder.jump(after, &[]);
            builder.place = Place::End(after);
        }
    }

    /// How far the last lane is from the first.
    fn reach(&mut self, builder: &mut Builder<'_>, stride: Stride) -> Expr<Value> {
        let reach = self.widener.in_front(builder, |it, builder| {
            (it.plan.prelude.evolution.amount(builder, stride) * i128::from(it.plan.lanes - 1))
                .to(IntTy::U64)
                .emit(builder)
        });
        Expr::of(builder, reach)
    }

    /// The lanes between the first and the last pass if those do.
    fn test_check(&mut self, builder: &mut Builder<'_>, inst: Value, check: Check) {
        let operands: Values = builder.args(inst).collect();
        let mut lanes: Values =
            operands.iter().map(|&it| self.widener.scalar(builder, it)).collect();
        self.redo.require(builder, passes(builder, check, &lanes));
        if operands.iter().all(|&it| self.outer.across.is_invariant(it)) {
            return;
        }
        for (lane, &operand) in
            lanes.iter_mut().zip(&operands).filter(|it| !self.outer.across.is_invariant(*it.1))
        {
            let reach = self
                .reach(builder, self.outer.across.stride(operand).expect("the survey saw to it"));
            *lane = (Expr::of(builder, *lane).to(IntTy::U64) + reach).emit(builder);
        }
        self.redo.require(builder, passes(builder, check, &lanes));
    }

    fn test_overlaps(&mut self, builder: &mut Builder<'_>, access: Access) {
        for &(_, cell) in self.outer.suspects.iter().filter(|it| it.0 == access.inst) {
            let size = self.outer.across.stride(cell).expect("a cell has a stride").scale;
            let span = self.reach(builder, access.stride) + i128::from(access.size - 1);
            let [own, cell] =
                [access.address, cell].map(|address| self.widener.scalar(builder, address));
            // Counted from the lowest address whose last byte reaches the cell.
            let lowest = Expr::of(builder, cell).to(IntTy::U64) - span.clone();
            let distance = Expr::of(builder, own).to(IntTy::U64) - lowest;
            self.redo.require(
                builder,
                (span + i128::from(size) * i128::from(self.widener.plan.lanes))
                    .compare(Cmp::Le, distance),
            );
        }
    }
}
