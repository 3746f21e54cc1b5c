//! Arithmetic with Go's meaning, which `ir::eval` defines.
//!
//! CLIF differs in three ways: it takes shift counts modulo the width, it traps on the lowest
//! integer divided by -1, and it saturates a float that is too large for an integer.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{BinOp, Cmp, FloatTy, IntTy, Op, Ty, UnOp, Value};

use super::{Translator, machine_type};
use crate::stand_in::StandIn;

impl Translator<'_> {
    pub(super) fn apply_unary(&mut self, op: UnOp, ty: Ty, x: cl::Value) -> cl::Value {
        let ins = self.cursor.ins();
        match op {
            UnOp::Neg if ty.is_float() => ins.fneg(x),
            UnOp::Neg => ins.ineg(x),
            UnOp::Not if ty == Ty::Bool => ins.bxor_imm_u(x, 1),
            UnOp::Not => ins.bnot(x),
            UnOp::Clz => ins.clz(x),
            UnOp::Ctz => ins.ctz(x),
            UnOp::Popcount => ins.popcnt(x),
            UnOp::Bswap if machine_type(ty) == types::I8 => x,
            UnOp::Bswap => ins.bswap(x),
            UnOp::Sqrt => ins.sqrt(x),
            UnOp::Abs => ins.fabs(x),
            UnOp::Floor => ins.floor(x),
            UnOp::Ceil => ins.ceil(x),
            UnOp::Trunc => ins.trunc(x),
            UnOp::RoundEven => ins.nearest(x),
        }
    }

    pub(super) fn binary(&mut self, op: BinOp, inst: Value) -> cl::Value {
        let ty = self.func.ty(inst);
        match (op, ty) {
            (BinOp::Shl | BinOp::Shr, Ty::Int(int)) => {
                let shifted = self.value(self.func.arg(inst, 0));
                self.shift(op, int, shifted, self.func.arg(inst, 1))
            }
            (BinOp::Div | BinOp::Rem, Ty::Int(int)) => self.divide(op, int, inst),
            (BinOp::MulHigh, Ty::Int(int)) if int.bits() < 64 => {
                let [x, y] =
                    self.func.operands(inst).map(|operand| self.resize(operand, types::I64));
                let product = self.cursor.ins().imul(x, y);
                let high = self.cursor.ins().ushr_imm_u(product, i64::from(int.bits()));
                self.cursor.ins().ireduce(machine_type(ty), high)
            }
            _ => {
                let operands = self.operands(inst);
                self.apply_binary(op, ty, operands)
            }
        }
    }

    /// An operation that is one CLIF instruction, on scalars or on lanes of type `ty`.
    pub(super) fn apply_binary(&mut self, op: BinOp, ty: Ty, [x, y]: [cl::Value; 2]) -> cl::Value {
        let (float, signed) = (ty.is_float(), is_signed(ty));
        let ins = self.cursor.ins();
        match op {
            BinOp::Add if float => ins.fadd(x, y),
            BinOp::Add => ins.iadd(x, y),
            BinOp::Sub if float => ins.fsub(x, y),
            BinOp::Sub => ins.isub(x, y),
            BinOp::Mul if float => ins.fmul(x, y),
            BinOp::Mul => ins.imul(x, y),
            BinOp::MulHigh if signed => ins.smulhi(x, y),
            BinOp::MulHigh => ins.umulhi(x, y),
            BinOp::Div => ins.fdiv(x, y),
            BinOp::And => ins.band(x, y),
            BinOp::Or => ins.bor(x, y),
            BinOp::Xor => ins.bxor(x, y),
            BinOp::Rotl => ins.rotl(x, y),
            BinOp::Min if float => ins.fmin(x, y),
            BinOp::Min if signed => ins.smin(x, y),
            BinOp::Min => ins.umin(x, y),
            BinOp::Max if float => ins.fmax(x, y),
            BinOp::Max if signed => ins.smax(x, y),
            BinOp::Max => ins.umax(x, y),
            BinOp::Copysign => ins.fcopysign(x, y),
            BinOp::Rem | BinOp::Shl | BinOp::Shr => unreachable!("`{}` is for integers", op.name()),
        }
    }

    pub(super) fn shift(&mut self, op: BinOp, int: IntTy, x: cl::Value, count: Value) -> cl::Value {
        if op == BinOp::Shr && int.is_signed() {
            let by = self.clamped_count(count, int);
            return self.cursor.ins().sshr(x, by);
        }
        let width = u64::from(int.bits());
        let in_range = self.is_plainly_below(count, int.bits());
        let by = self.value(self.without_mask(count, width - 1));
        let ins = self.cursor.ins();
        let result = if op == BinOp::Shl { ins.ishl(x, by) } else { ins.ushr(x, by) };
        if in_range {
            return result;
        }
        let zero = self.constant_here(self.type_of(x), 0);
        let fits = self.cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, by, width as i64);
        self.cursor.ins().select(fits, result, zero)
    }

    /// The count of a signed shift, which past the width changes nothing more.
    pub(super) fn clamped_count(&mut self, count: Value, shifted: IntTy) -> cl::Value {
        let most = u64::from(shifted.bits()) - 1;
        let by = self.value(self.without_mask(count, most));
        if self.is_plainly_below(count, shifted.bits()) {
            return by;
        }
        let most = self.constant_here(self.type_of(by), most);
        self.cursor.ins().umin(by, most)
    }

    /// `x` for `x & mask`, which the shift instruction does by itself.
    fn without_mask(&self, count: Value, mask: u64) -> Value {
        let func = self.func;
        let is_masked = func.op(count) == Op::Binary(BinOp::And)
            && func.constant(func.arg(count, 1)) == Some(mask);
        if is_masked { func.arg(count, 0) } else { count }
    }

    /// Whether the count of a shift is a constant below the width, or is masked by one. `strength`
    /// gives that form to any other count that it finds to be small.
    pub(super) fn is_plainly_below(&self, count: Value, width: u32) -> bool {
        let func = self.func;
        let limit =
            if func.op(count) == Op::Binary(BinOp::And) { func.arg(count, 1) } else { count };
        func.constant(limit).is_some_and(|limit| limit < width.into())
    }

    fn divide(&mut self, op: BinOp, int: IntTy, inst: Value) -> cl::Value {
        let (narrow, operands) = (machine_type(Ty::Int(int)), self.func.operands(inst));
        let wide = if int.bits() < 32 { types::I32 } else { narrow };
        let [x, y] = operands.map(|operand| self.resize(operand, wide));
        let may_overflow =
            wide == narrow && self.func.int_constant(operands[1]).is_none_or(|by| by.value() == -1);
        let result = match (op, int.is_signed()) {
            (BinOp::Div, true) if may_overflow => {
                // x / -1 is -x / 1, which wraps and does not trap.
                let is_minus_one = self.cursor.ins().icmp_imm_s(IntCC::Equal, y, -1);
                let (negated, one) = (self.cursor.ins().ineg(x), self.constant_here(wide, 1));
                let x = self.cursor.ins().select(is_minus_one, negated, x);
                let y = self.cursor.ins().select(is_minus_one, one, y);
                self.cursor.ins().sdiv(x, y)
            }
            (BinOp::Div, true) => self.cursor.ins().sdiv(x, y),
            (BinOp::Div, false) => self.cursor.ins().udiv(x, y),
            (_, true) => self.cursor.ins().srem(x, y),
            (_, false) => self.cursor.ins().urem(x, y),
        };
        self.resize_scalar(result, false, narrow)
    }

    pub(super) fn apply_compare(&mut self, cmp: Cmp, ty: Ty, [x, y]: [cl::Value; 2]) -> cl::Value {
        let (float, signed, unsigned) = match cmp {
            Cmp::Eq => (FloatCC::Equal, IntCC::Equal, IntCC::Equal),
            Cmp::Ne => (FloatCC::NotEqual, IntCC::NotEqual, IntCC::NotEqual),
            Cmp::Lt => (FloatCC::LessThan, IntCC::SignedLessThan, IntCC::UnsignedLessThan),
            Cmp::Le => (
                FloatCC::LessThanOrEqual,
                IntCC::SignedLessThanOrEqual,
                IntCC::UnsignedLessThanOrEqual,
            ),
        };
        if ty.is_float() {
            self.cursor.ins().fcmp(float, x, y)
        } else {
            self.cursor.ins().icmp(if is_signed(ty) { signed } else { unsigned }, x, y)
        }
    }

    pub(super) fn select(&mut self, inst: Value) -> cl::Value {
        let [condition, then, otherwise] = self.func.operands(inst);
        let (condition, [then, otherwise]) = self.condition(condition, [then, otherwise]);
        let (then, otherwise) = (self.value(then), self.value(otherwise));
        self.cursor.ins().select(condition, then, otherwise)
    }

    /// A condition without its `not`s, and the two choices swapped to make up for them.
    pub(super) fn condition<T>(
        &mut self,
        mut condition: Value,
        mut choices: [T; 2],
    ) -> (cl::Value, [T; 2]) {
        while self.func.op(condition) == Op::Unary(UnOp::Not) {
            condition = self.func.arg(condition, 0);
            choices.reverse();
        }
        (self.value(condition), choices)
    }

    pub(super) fn convert(&mut self, value: Value, to: Ty) -> cl::Value {
        let (from, target) = (self.func.ty(value), machine_type(to));
        match (from, to) {
            (Ty::Float(_), Ty::Int(int)) => {
                let float = self.value(value);
                self.float_to_int(float, int)
            }
            (Ty::Float(_), _) => match self.value(value) {
                float if from == to => float,
                float if to == Ty::F64 => self.cursor.ins().fpromote(target, float),
                float => self.cursor.ins().fdemote(target, float),
            },
            (_, Ty::Float(_)) => {
                let word = self.resize(value, types::I64);
                if from == Ty::UINT {
                    self.cursor.ins().fcvt_from_uint(target, word)
                } else {
                    self.cursor.ins().fcvt_from_sint(target, word)
                }
            }
            _ => self.resize(value, target),
        }
    }

    /// As Go does it on x86, where a float that does not fit gives the lowest integer.
    fn float_to_int(&mut self, float: cl::Value, to: IntTy) -> cl::Value {
        let via = if matches!(to, IntTy::U32 | IntTy::I64 | IntTy::U64) { 64 } else { 32 };
        let whole = self.truncate_float(float, via);
        if to != IntTy::U64 {
            return self.resize_scalar(whole, false, machine_type(Ty::Int(to)));
        }
        let ty = self.float_type(float);
        let two_to_63 = self
            .constant(Ty::Float(ty), ir::eval::Scalar::from_float(ty, (1u64 << 63) as f64).bits);
        let excess = self.cursor.ins().fsub(float, two_to_63);
        let excess = self.truncate_float(excess, via);
        let large = self.cursor.ins().bor_imm_s(excess, i64::MIN);
        let is_small = self.cursor.ins().fcmp(FloatCC::LessThan, float, two_to_63);
        self.cursor.ins().select(is_small, whole, large)
    }

    /// The low `bits` bits of the result hold the signed integer.
    fn truncate_float(&mut self, mut float: cl::Value, bits: u32) -> cl::Value {
        // The stand-in is no wider than its operand. Making that wider loses nothing.
        if self.type_of(float).bits() < bits {
            float = self.cursor.ins().fpromote(types::F64, float);
        }
        let (stand_in, word) =
            (StandIn::Truncate(self.float_type(float), bits), self.type_of(float).as_int());
        self.stand_in(stand_in, |at| at.ins().bitcast(word, cl::MemFlagsData::new(), float))
    }

    fn float_type(&self, float: cl::Value) -> FloatTy {
        if self.type_of(float) == types::F32 { FloatTy::F32 } else { FloatTy::F64 }
    }

    /// An integer, boolean or pointer, truncated or extended by its own sign.
    pub(super) fn resize(&mut self, value: Value, to: cl::Type) -> cl::Value {
        if let Some(bits) = self.func.constant(value) {
            return self.constant_here(to, bits);
        }
        let scalar = self.widened.get(&value).copied().unwrap_or_else(|| self.value(value));
        self.resize_scalar(scalar, is_signed(self.func.ty(value)), to)
    }

    pub(super) fn resize_scalar(
        &mut self,
        scalar: cl::Value,
        signed: bool,
        to: cl::Type,
    ) -> cl::Value {
        match self.type_of(scalar).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => scalar,
            std::cmp::Ordering::Greater => self.cursor.ins().ireduce(to, scalar),
            std::cmp::Ordering::Less if signed => self.cursor.ins().sextend(to, scalar),
            std::cmp::Ordering::Less => self.cursor.ins().uextend(to, scalar),
        }
    }
}

pub fn is_signed(ty: Ty) -> bool {
    ty.as_int().is_some_and(IntTy::is_signed)
}
