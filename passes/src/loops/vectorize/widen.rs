//! Gives each instruction of the loop its vector form.

use ir::{BinOp, Block, Builder, Cmp, Int, Op, Place, Ty, Value, Values, VectorOp};
use rustc_hash::FxHashMap;

use super::survey::{Access, Plan, load_of};
use super::widths::{Division, mask_lane, size_of};
use crate::analysis::evolution::Stride;
use crate::analysis::range::Range;

pub struct Widener<'a> {
    pub plan: &'a mut Plan,
    types: &'a ir::Types,
    /// The block in front of the vector loop. It has no terminator yet.
    pub front: Block,
    /// What values are in the first lane.
    pub scalars: FxHashMap<Value, Value>,
    pub vectors: FxHashMap<Value, Value>,
    splats: FxHashMap<(Value, Ty), Value>,
}

impl<'a> Widener<'a> {
    pub fn new(plan: &'a mut Plan, types: &'a ir::Types, front: Block) -> Widener<'a> {
        Widener {
            plan,
            types,
            front,
            scalars: FxHashMap::default(),
            vectors: FxHashMap::default(),
            splats: FxHashMap::default(),
        }
    }

    pub fn vector_of(&self, lane: Ty) -> Ty {
        lane.vector(self.plan.lanes).expect("the number of lanes suits every width")
    }

    /// The lane that a value is kept in.
    pub fn lane(&self, func: &ir::Function, value: Value) -> Ty {
        let lane = self.plan.widths.shape(value).lane;
        if func.ty(value) == Ty::Bool { mask_lane(size_of(lane)) } else { lane }
    }

    /// Gives a value its vector. The note lets a trace show which lanes stand for what.
    pub fn define(&mut self, builder: &mut Builder<'_>, value: Value, vector: Value) {
        builder.note_clone(vector, value);
        self.vectors.insert(value, vector);
    }

    /// Does something in front of the loop.
    pub fn in_front(
        &mut self,
        builder: &mut Builder<'_>,
        work: impl FnOnce(&mut Self, &mut Builder<'_>) -> Value,
    ) -> Value {
        let place = std::mem::replace(&mut builder.place, Place::End(self.front));
        let value = work(self, builder);
        builder.place = place;
        value
    }

    /// What a value with a stride is in the first lane.
    pub fn scalar(&mut self, builder: &mut Builder<'_>, value: Value) -> Value {
        if self.plan.prelude.evolution.is_invariant(value) {
            return self
                .in_front(builder, |it, builder| it.plan.prelude.evolution.first(builder, value));
        }
        if let Some(&known) = self.scalars.get(&value) {
            return known;
        }
        let originals: Values = builder.args(value).collect();
        let args: Values = originals.iter().map(|&arg| self.scalar(builder, arg)).collect();
        let copy = builder.emit(builder.op(value), builder.ty(value), &args);
        builder.note_clone(copy, value);
        self.scalars.insert(value, copy);
        copy
    }

    /// A value as a vector with these lanes. For a boolean that is a mask.
    pub fn vector(&mut self, builder: &mut Builder<'_>, value: Value, lane: Ty) -> Value {
        let shape = self.plan.widths.shape(value);
        if !shape.is_splat {
            return self.resize(builder, self.vectors[&value], lane);
        }
        if let Some(&known) = self.splats.get(&(value, lane)) {
            return known;
        }
        let splat = self.in_front(builder, |it, builder| {
            match (shape.range.and_then(Range::single), builder.constant(value)) {
                (Some(number), _) => it.constant(builder, lane, number),
                (_, Some(bits)) if lane.is_float() => {
                    builder.emit(Op::Const(bits), it.vector_of(lane), &[])
                }
                _ => {
                    let scalar = it.scalar(builder, value);
                    it.splat(builder, scalar, lane)
                }
            }
        });
        self.splats.insert((value, lane), splat);
        splat
    }

    pub fn splat(&self, builder: &mut Builder<'_>, scalar: Value, lane: Ty) -> Value {
        let mut converted = if builder.ty(scalar) == lane {
            scalar
        } else {
            builder.emit(Op::Convert, lane, &[scalar])
        };
        if builder.ty(scalar) == Ty::Bool {
            converted = builder.emit(Op::Unary(ir::UnOp::Neg), lane, &[converted]);
        }
        builder.emit(Op::Vector(VectorOp::Splat), self.vector_of(lane), &[converted])
    }

    pub fn constant(&self, builder: &mut Builder<'_>, lane: Ty, number: i128) -> Value {
        let bits = Int::new(lane.as_int().expect("the lane is an integer"), number).bits();
        builder.emit(Op::Const(bits), self.vector_of(lane), &[])
    }

    pub fn resize(&self, builder: &mut Builder<'_>, vector: Value, lane: Ty) -> Value {
        if builder.ty(vector).lane() == lane {
            vector
        } else {
            builder.emit(Op::Convert, self.vector_of(lane), &[vector])
        }
    }

    pub fn with_constant(
        &self,
        builder: &mut Builder<'_>,
        op: BinOp,
        vector: Value,
        number: i128,
    ) -> Value {
        let lane = builder.ty(vector).lane();
        let constant = if op.is_shift() {
            builder.int(Ty::UINT, number)
        } else {
            self.constant(builder, lane, number)
        };
        builder.binary(op, vector, constant)
    }

    pub fn select(
        &self,
        builder: &mut Builder<'_>,
        mask: Value,
        then: Value,
        otherwise: Value,
    ) -> Value {
        let mask = self.resize(builder, mask, mask_lane(size_of(builder.ty(then).lane())));
        if builder.constant(otherwise) == Some(0) && !builder.ty(then).lane().is_float() {
            let mask = self.resize(builder, mask, builder.ty(then).lane());
            return builder.binary(BinOp::And, mask, then);
        }
        builder.emit(Op::Select, builder.ty(then), &[mask, then, otherwise])
    }

    /// The mask of a boolean, in whatever width it was computed.
    pub fn mask(&mut self, builder: &mut Builder<'_>, condition: Value) -> Value {
        self.vector(builder, condition, self.lane(builder, condition))
    }

    /// The lanes of an induction variable.
    pub fn counter(&mut self, builder: &mut Builder<'_>, param: Value) {
        let (lane, stride) = (
            builder.ty(param),
            self.plan.prelude.evolution.stride(param).expect("it is an induction variable"),
        );
        let stride = if self.plan.is_reversed { stride.times(-1) } else { stride };
        let offsets = self.in_front(builder, |it, builder| {
            let step = it.plan.prelude.evolution.amount(builder, stride).emit(builder);
            let (step, iota) = (
                it.splat(builder, step, lane),
                builder.emit(Op::Vector(VectorOp::Iota), it.vector_of(lane), &[]),
            );
            if stride.as_constant() == Some(1) {
                iota
            } else {
                builder.binary(BinOp::Mul, iota, step)
            }
        });
        let first = self.splat(builder, self.scalars[&param], lane);
        let lanes = builder.binary(BinOp::Add, first, offsets);
        self.define(builder, param, lanes);
    }

    /// Makes a load, or for a struct, a load of each field that is needed.
    pub fn load(&mut self, builder: &mut Builder<'_>, access: Access) {
        let mut wanted: Values = self
            .plan
            .needed
            .iter()
            .copied()
            .filter(|&it| load_of(builder, it) == Some(access.inst))
            .collect();
        wanted.sort_unstable();
        for value in wanted {
            let (mut address, lane) =
                (self.scalar(builder, access.address), self.lane(builder, value));
            if let Op::Extract(field) = builder.op(value) {
                let offset = builder.int(
                    Ty::INT,
                    self.types.parts(builder.ty(access.inst))[field as usize].0.into(),
                );
                address = builder.emit(Op::Offset, Ty::Ptr, &[address, offset]);
            }
            if access.stride == Stride::ZERO {
                let scalar = builder.emit(Op::Load, builder.ty(value), &[address]);
                let lanes = self.splat(builder, scalar, lane);
                self.define(builder, value, lanes);
                continue;
            }
            let mut loaded = self.load_lanes(builder, address, access.stride, lane);
            if value != access.inst {
                builder.note_clone(loaded, access.inst);
            }
            if builder.ty(value) == Ty::Bool {
                loaded = builder.emit(Op::Unary(ir::UnOp::Neg), builder.ty(loaded), &[loaded]);
            }
            self.define(builder, value, loaded);
        }
    }

    fn load_lanes(
        &mut self,
        builder: &mut Builder<'_>,
        address: Value,
        stride: Stride,
        lane: Ty,
    ) -> Value {
        let stride = if self.plan.is_reversed { stride.times(-1) } else { stride };
        match stride.as_constant() {
            Some(bytes) if bytes == i64::from(size_of(lane)) => {
                builder.emit(Op::Load, self.vector_of(lane), &[address])
            }
            _ => {
                let bytes = self.in_front(builder, |it, builder| {
                    it.plan.prelude.evolution.amount(builder, stride).emit(builder)
                });
                builder.emit(Op::LoadStrided, self.vector_of(lane), &[address, bytes])
            }
        }
    }

    /// What a store writes, as it is in memory.
    pub fn stored(&mut self, builder: &mut Builder<'_>, store: Value) -> Value {
        let value = builder.arg(store, 1);
        if builder.ty(value) != Ty::Bool {
            return self.vector(builder, value, builder.ty(value));
        }
        let mask = self.vector(builder, value, mask_lane(1));
        self.with_constant(builder, BinOp::And, mask, 1)
    }

    /// The vector form of an instruction that touches no memory.
    pub fn compute(&mut self, builder: &mut Builder<'_>, inst: Value) {
        if load_of(builder, inst).is_none() {
            let vector = self.vector_form(builder, inst);
            self.define(builder, inst, vector);
        }
    }

    fn vector_form(&mut self, builder: &mut Builder<'_>, inst: Value) -> Value {
        let (op, lane) = (builder.op(inst), self.plan.widths.shape(inst).lane);
        let args: Values = builder.args(inst).collect();
        let is_zero = |it: &Self, arg| it.plan.widths.shape(arg).range == Some(Range::exactly(0));
        match op {
            Op::Convert if builder.ty(args[0]) == Ty::Bool => {
                let mask = self.vector(builder, args[0], lane);
                self.with_constant(builder, BinOp::And, mask, 1)
            }
            Op::Convert if builder.ty(args[0]).is_float() || lane.is_float() => {
                let from =
                    if builder.ty(args[0]).is_float() { builder.ty(args[0]) } else { Ty::RUNE };
                let operand = self.vector(builder, args[0], from);
                let converted =
                    self.resize(builder, operand, if lane.is_float() { lane } else { Ty::RUNE });
                self.resize(builder, converted, lane)
            }
            Op::Convert => self.vector(builder, args[0], lane),
            Op::Select => {
                let mask = self.mask(builder, args[0]);
                let [then, otherwise] =
                    [args[1], args[2]].map(|arg| self.vector(builder, arg, lane));
                self.select(builder, mask, then, otherwise)
            }
            Op::Binary(BinOp::Add) if is_zero(self, args[0]) => self.vector(builder, args[1], lane),
            Op::Binary(BinOp::Add) if is_zero(self, args[1]) => self.vector(builder, args[0], lane),
            Op::Binary(op @ (BinOp::Div | BinOp::Rem)) if !lane.is_float() => {
                self.divide(builder, op, &args, lane)
            }
            Op::Binary(op) if op.is_shift() => {
                let (shifted, count) =
                    (self.vector(builder, args[0], lane), self.scalar(builder, args[1]));
                if op == BinOp::Rotl {
                    self.rotate(builder, shifted, count)
                } else {
                    builder.binary(op, shifted, count)
                }
            }
            _ => {
                let args: Values =
                    args.iter().map(|&arg| self.vector(builder, arg, lane)).collect();
                let ty = self.vector_of(lane);
                builder.emit(op, if let Op::Compare(_) = op { ty.mask() } else { ty }, &args)
            }
        }
    }

    fn rotate(&self, builder: &mut Builder<'_>, vector: Value, count: Value) -> Value {
        let width = i128::from(8 * size_of(builder.ty(vector).lane()));
        let count = builder
            .int_constant(count)
            .expect("only a constant count is widened")
            .value()
            .rem_euclid(width);
        let left = self.with_constant(builder, BinOp::Shl, vector, count);
        let right = self.with_constant(builder, BinOp::Shr, vector, width - count);
        builder.binary(BinOp::Or, left, right)
    }

    fn divide(&mut self, builder: &mut Builder<'_>, op: BinOp, args: &[Value], lane: Ty) -> Value {
        let [range, divisor] = [0, 1]
            .map(|index| self.plan.widths.shape(args[index]).range.expect("it is an integer"));
        let Some(Division { multiplier, shift, .. }) =
            divisor.single().and_then(|it| Division::by(range, it))
        else {
            // A quotient that is not whole is further from a whole number than rounding can move it.
            let all = range.union(divisor);
            let float = if all.low > -(1 << 24) && all.high < 1 << 24 { Ty::F32 } else { Ty::F64 };
            let [dividend, divisor] = [0, 1].map(|it| self.vector(builder, args[it], Ty::RUNE));
            let [x, y] = [dividend, divisor].map(|it| self.resize(builder, it, float));
            let exact = builder.binary(BinOp::Div, x, y);
            let mut result = self.resize(builder, exact, Ty::RUNE);
            if op == BinOp::Rem {
                let multiple = builder.binary(BinOp::Mul, result, divisor);
                result = builder.binary(BinOp::Sub, dividend, multiple);
            }
            return self.resize(builder, result, lane);
        };
        let dividend = self.vector(builder, args[0], lane);
        let mut scaled = if multiplier == 1 {
            dividend
        } else {
            self.with_constant(builder, BinOp::Mul, dividend, multiplier)
        };
        if range.low < 0 {
            let zero = self.constant(builder, lane, 0);
            let is_negative = builder.compare(Cmp::Lt, dividend, zero);
            let bias = self.with_constant(builder, BinOp::And, is_negative, divisor.low - 1);
            scaled = builder.binary(BinOp::Add, scaled, bias);
        }
        let quotient = self.with_constant(builder, BinOp::Shr, scaled, shift.into());
        if op == BinOp::Div {
            return quotient;
        }
        let multiple = match multiplier {
            1 => self.with_constant(builder, BinOp::Shl, quotient, shift.into()),
            _ => self.with_constant(builder, BinOp::Mul, quotient, divisor.low),
        };
        builder.binary(BinOp::Sub, dividend, multiple)
    }
}
