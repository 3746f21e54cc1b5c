//! Scalar evolution: the integers and addresses that move by a fixed stride in each iteration.
//!
//! In iteration `k` such a value is `first + k*stride`, wrapped. Sums, and products with an
//! invariant, keep that form however they wrap. Widening does not, so it is taken on trust and
//! listed in [`Evolution::widened`], for a test in front of the loop.

use ir::{BinOp, Builder, Effects, Function, Int, LoopId, Op, Ty, Types, Value, Values};
use rustc_hash::FxHashMap;

use super::affine::Affine;
use super::induction::{Induction, Step, divides_by_constant};
use crate::algebra::Expr;

/// `scale * factor`, in bytes for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub scale: i64,
    /// An invariant of the loop. `None` stands for 1.
    pub factor: Option<Value>,
}

impl Stride {
    pub const ZERO: Stride = Stride::constant(0);

    pub const fn constant(scale: i64) -> Stride {
        Stride { scale, factor: None }
    }

    pub fn as_constant(self) -> Option<i64> {
        self.factor.is_none().then_some(self.scale)
    }

    pub fn times(self, number: i64) -> Stride {
        match self.scale.wrapping_mul(number) {
            0 => Stride::ZERO,
            scale => Stride { scale, ..self },
        }
    }

    fn plus(self, other: Stride) -> Option<Stride> {
        match (self, other) {
            (Stride::ZERO, sum) | (sum, Stride::ZERO) => Some(sum),
            _ => (self.factor == other.factor)
                .then(|| Stride { scale: self.scale.wrapping_add(other.scale), ..self }.times(1)),
        }
    }
}

pub struct Evolution {
    /// Every value of the loop that has been visited, with its stride if it has one.
    strides: FxHashMap<Value, Option<Stride>>,
    /// What values are in the first iteration, as computed in front of the loop.
    firsts: FxHashMap<Value, Value>,
    /// The narrow integers that [`Evolution::first`] has widened. They must not wrap.
    pub widened: Vec<Value>,
    /// The values whose strides rest on such an integer.
    trusting: Vec<Value>,
}

impl Evolution {
    /// Knows the induction variables. Visit the instructions next, in order.
    pub fn new(induction: &Induction<'_>, id: LoopId) -> Evolution {
        let (func, blocks) = (induction.func, &induction.loops[id].blocks);
        let mut it = Evolution {
            strides: FxHashMap::default(),
            firsts: FxHashMap::default(),
            widened: Vec::new(),
            trusting: Vec::new(),
        };
        it.strides
            .extend(blocks.iter().flat_map(|&block| func.values(block)).map(|value| (value, None)));
        for variable in induction.variables(id) {
            let stride = match variable.step {
                Step::Constant(step) => {
                    Stride::constant(Int::new(variable.ty.signed(), step).value() as i64)
                }
                Step::Invariant(step) if induction.loops.is_invariant(func, id, step) => {
                    Stride { scale: 1, factor: Some(step) }
                }
                Step::Invariant(_) => continue,
            };
            it.strides.insert(variable.param, Some(stride));
            it.firsts.insert(variable.param, variable.start);
        }
        it
    }

    /// The strides of all the values of a loop.
    pub fn of(induction: &Induction<'_>, id: LoopId) -> Evolution {
        let (func, mut it) = (induction.func, Evolution::new(induction, id));
        let insts = induction.loops[id].blocks.iter().flat_map(|&block| func.insts(block));
        insts.for_each(|inst| it.visit(func, induction.types, inst));
        it
    }

    /// Whether the stride of a value rests on trust that a narrow integer does not wrap.
    pub fn widens(&self, value: Value) -> bool {
        self.trusting.contains(&value)
    }

    pub fn stride(&self, value: Value) -> Option<Stride> {
        self.strides.get(&value).copied().unwrap_or(Some(Stride::ZERO))
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.stride(value) == Some(Stride::ZERO)
    }

    /// Overrules the analysis, as for a load that gives the same each time.
    pub fn assume(&mut self, value: Value, stride: Option<Stride>) {
        self.strides.insert(value, stride);
    }

    /// Overrules what [`Evolution::first`] gives.
    pub fn assume_first(&mut self, value: Value, first: Value) {
        self.firsts.insert(value, first);
    }

    pub fn visit(&mut self, func: &Function, types: &Types, inst: Value) {
        let stride = self.derive(func, types, inst);
        let is_trusted = stride.is_some()
            && (func.args(inst).any(|arg| self.widens(arg))
                || stride != Some(Stride::ZERO)
                    && func.op(inst) == Op::Convert
                    && is_widening(func, inst));
        // Strides that cancel may rest on trust, which an invariant must not.
        self.strides.insert(inst, stride.filter(|&it| !is_trusted || it != Stride::ZERO));
        self.trusting.extend(is_trusted.then_some(inst));
    }

    fn derive(&self, func: &Function, types: &Types, inst: Value) -> Option<Stride> {
        if func.effects(inst) != Effects::NONE && !divides_by_constant(func, inst) {
            return None;
        }
        if func.args(inst).all(|arg| self.is_invariant(arg)) {
            return Some(Stride::ZERO);
        }
        // `first` copies every operand, even one that cancels, as in `x - x`.
        func.args(inst).try_for_each(|arg| self.stride(arg).map(drop))?;
        let of = |index| self.stride(func.arg(inst, index));
        if let Some(form) = Affine::of_operands(func, types, inst) {
            return form.terms().iter().try_fold(Stride::ZERO, |sum, &(operand, times)| {
                sum.plus(self.stride(operand)?.times(times.into()))
            });
        }
        match (func.op(inst), func.ty(inst)) {
            // A reslice with no capacity stays put, but then nothing is accessed through it.
            (Op::SliceAddr(_), _) if of(1) == Some(Stride::ZERO) => None,
            (Op::SliceAddr(elem), _) => of(0)?.plus(of(1)?.times(types.size(elem) as i64)),
            (Op::Binary(BinOp::Mul), Ty::Int(_)) => {
                let (moving, fixed) =
                    if self.is_invariant(func.arg(inst, 1)) { (0, 1) } else { (1, 0) };
                let (scale, factor) = (of(moving)?.as_constant()?, func.arg(inst, fixed));
                self.is_invariant(factor).then_some(Stride { scale, factor: Some(factor) })
            }
            (Op::Convert, Ty::Int(to)) => {
                let from = func.ty(func.arg(inst, 0)).as_int()?;
                // A byte that is cut from a counter is meant to wrap.
                let scale = Int::new(from.signed(), of(0)?.as_constant()?.into()).value() as i64;
                (to.bits() <= from.bits() || from.bits() >= 32).then_some(Stride::constant(scale))
            }
            _ => None,
        }
    }

    /// Computes at the cursor what a value that has a stride is in the first iteration.
    pub fn first(&mut self, builder: &mut Builder<'_>, value: Value) -> Value {
        if let Some(&known) = self.firsts.get(&value) {
            return builder.resolve(known);
        }
        if !self.strides.contains_key(&value) {
            return value;
        }
        let originals: Values = builder.args(value).collect();
        let args: Values = originals.iter().map(|&arg| self.first(builder, arg)).collect();
        if builder.op(value) == Op::Convert
            && !self.is_invariant(value)
            && is_widening(builder, value)
        {
            self.widened.push(value);
        }
        let pos = builder.pos(value);
        let pos = std::mem::replace(&mut builder.pos, pos);
        let copy = builder.emit(builder.op(value), builder.ty(value), &args);
        builder.note_clone(copy, value);
        builder.pos = pos;
        self.firsts.insert(value, copy);
        copy
    }

    /// A stride as an `int`, with its factor computed at the cursor.
    pub fn amount(&mut self, builder: &mut Builder<'_>, stride: Stride) -> Expr<Value> {
        let Some(factor) = stride.factor else {
            return Expr::int(ir::IntTy::I64, stride.scale.into());
        };
        let factor = self.first(builder, factor);
        Expr::of(builder, factor).to(ir::IntTy::I64) * i128::from(stride.scale)
    }
}

fn is_widening(func: &Function, convert: Value) -> bool {
    let bits = |value| func.ty(value).as_int().map(ir::IntTy::bits);
    bits(convert) > bits(func.arg(convert, 0))
}
