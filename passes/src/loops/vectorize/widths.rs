//! Chooses the lanes of each value, as narrow as its range allows, and how many there are.
//!
//! Go code widens bytes to `int` before adding them. In lanes of 16 bits that sum takes a quarter
//! of the instructions. Each lane holds its value exactly, so nothing else changes.

use ir::{BinOp, Function, IntTy, Op, Ty, UnOp, Value};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::reductions::Kind;
use super::survey::{Access, Plan, load_of, passed_to};
use crate::Context;
use crate::analysis::evolution::Evolution;
use crate::analysis::nest::Nest;
use crate::analysis::range::Range;

/// The bytes in a register.
const REGISTER: u32 = ir::Target::WIDEST_VECTOR;
/// A body with more values than this has no registers to spare for a second set of lanes.
const SMALL_BODY: usize = 32;

#[derive(Clone, Copy)]
pub struct Shape {
    /// For a boolean, the lane of its mask.
    pub lane: Ty,
    /// Of an integer.
    pub range: Option<Range>,
    /// Whether it is the same in every lane, so that it can be had in any width for nothing.
    pub is_splat: bool,
}

#[derive(Default)]
pub struct Widths {
    shapes: FxHashMap<Value, Shape>,
    /// The size of the lane of each vector instruction, and how many instructions it takes.
    work: Vec<(u32, usize)>,
    /// The size of the lane of the boolean that was computed last.
    latest_mask: u32,
    /// The invariants whose ranges are to be tested.
    pub assumed: Vec<(Value, Range)>,
}

impl Widths {
    /// In a loop over bytes, an `int` such as a brightness or a weight is likely to be small. If
    /// that would save much, it is assumed here and tested in front of the loop.
    pub fn choose(
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        plan: &Plan,
        is_uniform: &dyn Fn(Value) -> bool,
    ) -> Result<Widths, Refusal> {
        let sure = Widths::given(func, cx, nest, plan, is_uniform, false);
        let is_narrow =
            |it: &Access| it.size <= 2 || it.stride.scale == 0 || it.ty(func).is_composite();
        let hopeful = plan
            .accesses
            .iter()
            .all(is_narrow)
            .then(|| Widths::given(func, cx, nest, plan, is_uniform, true));
        match hopeful {
            Some(Ok(hopeful))
                if sure
                    .as_ref()
                    .ok()
                    .is_none_or(|sure| 4 * hopeful.cost(32) < 3 * sure.cost(32)) =>
            {
                Ok(hopeful)
            }
            _ => sure,
        }
    }

    fn given(
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        plan: &Plan,
        is_uniform: &dyn Fn(Value) -> bool,
        is_hopeful: bool,
    ) -> Result<Widths, Refusal> {
        let (Plan { blocks, needed, reductions, .. }, evolution) = (plan, &plan.prelude.evolution);
        let mut widths = Widths::default();
        let mut invariants: Vec<Value> =
            needed.iter().copied().filter(|&value| evolution.is_invariant(value)).collect();
        invariants.sort_unstable();
        for value in invariants {
            let mut range = func.ty(value).as_int().map(|_| Range::of(func, cx.types, value));
            if let Some(known) =
                range.filter(|it| is_hopeful && !it.fits(IntTy::I32) && it.contains(0))
            {
                range = Some(known.intersection(Range::full(IntTy::I16)));
                widths.assumed.extend(range.map(|range| (value, range)));
            }
            widths.shapes.insert(value, Shape { is_splat: true, range, ..own_shape(func, value)? });
        }
        for reduction in reductions {
            let shape = own_shape(func, reduction.param)?;
            widths.work.push((
                size_of(shape.lane),
                if let Kind::Sum { factor: 0 | 2.. } = reduction.kind { 4 } else { 1 },
            ));
            // With zero for the sum so far, the body computes just what is added to it.
            let is_sum = matches!(reduction.kind, Kind::Sum { .. });
            widths.shapes.insert(
                reduction.param,
                if is_sum {
                    Shape { range: Some(Range::exactly(0)), is_splat: true, ..shape }
                } else {
                    shape
                },
            );
        }
        for value in blocks
            .iter()
            .flat_map(|&(block, _)| func.values(block))
            .filter(|value| needed.contains(value))
        {
            if !widths.shapes.contains_key(&value) {
                let access = load_of(func, value)
                    .and_then(|load| plan.accesses.iter().find(|it| it.inst == load));
                let is_given = access.is_some() || is_uniform(value);
                let shape = if is_given {
                    own_shape(func, value)?
                } else {
                    widths.derive(func, cx, nest, evolution, value)?
                };
                let weight = access.map_or(weight(func, value, shape.lane), |it| {
                    load_weight(it, size_of(shape.lane))
                });
                if func.ty(value) == Ty::Bool {
                    widths.latest_mask = size_of(shape.lane);
                }
                widths.shapes.insert(value, shape);
                widths.work.extend((!shape.is_splat).then(|| (size_of(shape.lane), weight)));
            }
        }
        // What is stored, or handed to the part that runs in order, takes its full width.
        let insts = blocks.iter().flat_map(|&(block, _)| func.insts(block));
        let stored = insts.filter(|&inst| func.op(inst) == Op::Store).map(|it| func.arg(it, 1));
        for value in stored.chain(plan.serial.inputs.iter().copied()) {
            widths.work.push((size_of(own_shape(func, value)?.lane), 1));
        }
        Ok(widths)
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[&value]
    }

    /// Enough lanes to fill two registers with the widest, or half of one with the narrowest.
    pub fn lanes(&self, trips: Option<u64>) -> Option<u32> {
        let sizes = || self.work.iter().map(|work| work.0);
        let (narrowest, widest) = (sizes().min()?, sizes().max()?);
        let registers = if self.work.len() <= SMALL_BODY { 2 } else { 1 };
        let most = (registers * REGISTER / widest)
            .max(REGISTER / 2 / narrowest)
            .min(ir::vector::SIZES.end() / widest)
            .min(32);
        let lanes = trips.map_or(most, |trips| 1 << (trips + 1).min(most.into()).ilog2());
        (lanes >= 4).then_some(lanes)
    }

    /// About how many instructions an iteration of the vector loop takes.
    pub fn cost(&self, lanes: u32) -> usize {
        self.work
            .iter()
            .map(|&(size, weight)| (size * lanes).div_ceil(REGISTER) as usize * weight)
            .sum()
    }

    fn derive(
        &self,
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        evolution: &Evolution,
        value: Value,
    ) -> Result<Shape, Refusal> {
        let (own, op, refusal) =
            (own_shape(func, value)?, func.op(value), Refusal("{} has no vector form", value));
        let is_header = |block| nest.loops.headed_by(block).is_some();
        let operands: Vec<Shape> = match op {
            Op::Param if func.block_of(value).is_some_and(is_header) => return Ok(own),
            Op::Param => passed_to(func, nest, value).map(|arg| self.shape(arg)).collect(),
            Op::Binary(op) if op.is_shift() => {
                let count = Some(func.arg(value, 1))
                    .filter(|&count| {
                        evolution.is_invariant(count)
                            && (op != BinOp::Rotl || func.constant(count).is_some())
                    })
                    .ok_or(refusal)?;
                vec![
                    self.shape(func.arg(value, 0)),
                    Shape { range: Some(Range::of(func, cx.types, count)), is_splat: true, ..own },
                ]
            }
            _ => func
                .args(value)
                .skip(usize::from(op == Op::Select))
                .map(|arg| self.shape(arg))
                .collect(),
        };
        let (operand_ty, ty) =
            (func.args(value).next().map_or(func.ty(value), |arg| func.ty(arg)), func.ty(value));
        // A choice between constants is best made as wide as its mask.
        let chooses = matches!(op, Op::Param | Op::Select).then_some(self.latest_mask);
        let widest = operands
            .iter()
            .filter(|it| !it.is_splat)
            .map(|it| size_of(it.lane))
            .max()
            .or(chooses)
            .unwrap_or(1)
            .max(1);
        let ranges = || operands.iter().filter_map(|it| it.range);
        match (op, ty) {
            (Op::Compare(_), _) if operand_ty != Ty::Bool => {
                let lane = ranges()
                    .reduce(Range::union)
                    .map_or(operand_ty, |all| narrowest(all, widest, operand_ty));
                Ok(Shape { lane, ..own })
            }
            (Op::Param | Op::Select | Op::Unary(_) | Op::Binary(_) | Op::Compare(_), Ty::Bool) => {
                Ok(Shape { lane: mask_lane(widest), ..own })
            }
            (Op::Convert, Ty::Int(_)) if operand_ty == Ty::Bool => {
                Ok(Shape { lane: mask_lane(widest), range: Some(Range::new(0, 1)), ..own })
            }
            (Op::Convert, Ty::Int(int)) if let Some(range) = operands[0].range => {
                Ok(if range.fits(int) { operands[0] } else { own })
            }
            // Go converts a float to any narrow integer by way of `int32`.
            (Op::Convert, Ty::Int(int))
                if operand_ty.is_float() && IntTy::I32.holds(int.highest()) =>
            {
                Ok(own)
            }
            (Op::Param | Op::Select, Ty::Float(_)) => Ok(own),
            (Op::Convert, Ty::Float(_))
                if operands[0].range.is_some_and(|it| it.fits(IntTy::I32)) =>
            {
                Ok(own)
            }
            (_, Ty::Int(int)) if op != Op::Convert => {
                integer_shape(op, int, &ranges().collect::<Vec<_>>(), widest).ok_or(refusal)
            }
            _ if op != Op::Bitcast
                && ty != Ty::Bool
                && ir::vector::supports(op, operand_ty, ty) =>
            {
                Ok(own)
            }
            _ => Err(refusal),
        }
    }
}

fn integer_shape(op: Op, ty: IntTy, operands: &[Range], widest: u32) -> Option<Shape> {
    let (range, held) = match (op, operands) {
        (Op::Param | Op::Select, _) => (operands.iter().copied().reduce(Range::union)?, None),
        (Op::Unary(op @ (UnOp::Neg | UnOp::Not)), &[a]) => (Range::unary(op, ty, a), None),
        (Op::Binary(op), &[a, b]) => {
            // The low bits of a sum or product depend only on the low bits of its operands.
            let held = match op {
                BinOp::Add
                | BinOp::Sub
                | BinOp::Mul
                | BinOp::Shl
                | BinOp::And
                | BinOp::Or
                | BinOp::Xor => None,
                BinOp::Min | BinOp::Max => Some(a.union(b)),
                BinOp::Shr => Some(a),
                BinOp::Rotl if !ty.is_signed() => None,
                BinOp::Div | BinOp::Rem
                    if let Some(division) = b.single().and_then(|it| Division::by(a, it)) =>
                {
                    Some(division.held)
                }
                BinOp::Div | BinOp::Rem => {
                    let range = Range::binary(op, ty, a, b);
                    // It is done in 32 bits. There `int16(-32768) / -1` would not wrap as it must.
                    let may_wrap = op == BinOp::Div && a.contains(ty.lowest()) && b.contains(-1);
                    return a.union(b).union(range).fits(IntTy::I32).then_some(Shape {
                        lane: if may_wrap { Ty::Int(ty) } else { Ty::RUNE },
                        range: Some(range),
                        is_splat: false,
                    });
                }
                BinOp::Rotl | BinOp::MulHigh | BinOp::Copysign => return None,
            };
            (Range::binary(op, ty, a, b), held)
        }
        _ => return None,
    };
    let lane = match op {
        Op::Binary(BinOp::Rotl) => Ty::Int(ty),
        Op::Binary(BinOp::Div | BinOp::Rem) => narrowest(held?.union(range), widest, Ty::INT),
        _ => narrowest(held.map_or(range, |held| held.union(range)), widest, Ty::Int(ty)),
    };
    let all = held.map_or(range, |held| held.union(range));
    all.fits(lane.as_int()?).then_some(Shape {
        lane,
        range: Some(range),
        is_splat: range.single().is_some(),
    })
}

/// Division by a positive constant, as `(x * multiplier) >> shift`.
#[derive(Clone, Copy)]
pub struct Division {
    pub multiplier: i128,
    pub shift: u32,
    /// What a lane must hold on the way.
    held: Range,
}

impl Division {
    /// A negative dividend is handled only by a power of two, which rounds it toward zero first.
    pub fn by(dividend: Range, divisor: i128) -> Option<Division> {
        if divisor > 0 && divisor.count_ones() == 1 {
            return Some(Division {
                multiplier: 1,
                shift: divisor.ilog2(),
                held: dividend.union(Range::exactly(divisor - 1)),
            });
        }
        // Rounding the reciprocal up adds less than 1/divisor to any quotient, so the floor is right.
        let exact = |shift: u32| {
            let multiplier = (1 << shift) / divisor + 1;
            let held = Range::new(0, dividend.high.max(1).checked_mul(multiplier)?.max(divisor));
            ((multiplier * divisor - (1 << shift)) * dividend.high < 1 << shift)
                .then_some(Division { multiplier, shift, held })
        };
        (divisor > 0 && divisor < 1 << 32 && dividend.low >= 0 && dividend.high < 1 << 32)
            .then(|| (0..64).find_map(exact))?
    }
}

/// The narrowest lane of `at_least` bytes that holds a range, and failing that `own`.
fn narrowest(range: Range, at_least: u32, own: Ty) -> Ty {
    let lanes = [IntTy::I8, IntTy::U8, IntTy::I16, IntTy::U16, IntTy::I32, IntTy::U32];
    let fits = |&lane: &IntTy| {
        lane.bits() >= 8 * at_least && lane.bits() < 8 * size_of(own) && range.fits(lane)
    };
    lanes.into_iter().find(fits).map_or(own, Ty::Int)
}

fn own_shape(func: &Function, value: Value) -> Result<Shape, Refusal> {
    match func.ty(value) {
        Ty::Bool => Ok(Shape { lane: mask_lane(1), range: None, is_splat: false }),
        lane @ (Ty::Int(_) | Ty::Float(_)) => {
            Ok(Shape { lane, range: lane.as_int().map(Range::full), is_splat: false })
        }
        _ => Err(Refusal("{} is not a number", value)),
    }
}

pub fn size_of(lane: Ty) -> u32 {
    ir::Lane::of(lane).expect("it is a number").size()
}

pub fn mask_lane(size: u32) -> Ty {
    Ty::Int([IntTy::I8, IntTy::I16, IntTy::I32, IntTy::I64][size.ilog2() as usize])
}

/// Lanes that lie a few elements apart are shuffled together. Others are loaded one by one.
fn load_weight(access: &Access, size: u32) -> usize {
    match access.stride.as_constant().map(|stride| stride.unsigned_abs().div_ceil(size.into())) {
        Some(0 | 1) => 1,
        Some(apart @ ..=4) => 3 * apart as usize,
        _ => (3 * REGISTER / size) as usize,
    }
}

/// The processor lacks some operations on the widest and narrowest lanes.
fn weight(func: &Function, value: Value, lane: Ty) -> usize {
    match (func.op(value), lane.as_int().map(IntTy::bits)) {
        (Op::Binary(BinOp::Div | BinOp::Rem), Some(_)) | (Op::Binary(BinOp::Mul), Some(8 | 64)) => {
            5
        }
        (Op::Binary(BinOp::Min | BinOp::Max | BinOp::Rotl), Some(64))
        | (Op::Param | Op::Select, _) => 2,
        _ => 1,
    }
}
