//! Vectors of any length, as lists of registers.
//!
//! Cranelift has only 128-bit vectors. With AVX2 each one here stands for a 256-bit register, and
//! its source location carries a [`Recoding`], which `finish::widen` applies to the machine code.
//! That is sound because AVX2 does to each half of a register what SSE does to the whole. The
//! steps that cross the halves are in `lanes`.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{BinOp, IntTy, Op, Ty, Value, VectorOp};

use super::memory::ACCESS;
use super::{Scalars, Translator, machine_type};
use crate::origin::Recoding;
use crate::stand_in::StandIn;
use crate::symbol::Symbol;

impl Translator<'_> {
    /// Translates an instruction that takes or gives a vector.
    pub(super) fn vector_instruction(&mut self, inst: Value) {
        let (func, ty) = (self.func, self.func.ty(inst));
        let results = match func.op(inst) {
            Op::Const(_) => return,
            Op::Load => self.load_vector(inst),
            Op::Store => return self.store_vector(inst),
            Op::KeepAlive | Op::Opaque => {
                let parts = self.registers(func.arg(inst, 0));
                parts.iter().for_each(|&part| self.sink(part));
                parts
            }
            Op::Vector(VectorOp::Splat) => {
                let scalar = self.value(func.arg(inst, 0));
                Scalars::from_elem(self.splat(scalar, ty), self.register_count(ty))
            }
            Op::Vector(VectorOp::Iota) => {
                let words =
                    self.symbol_address(Symbol::Runtime(ir::RuntimeData::SmallIntegers.name()));
                let parts = self.load_registers(8 * ty.lanes(), types::I64X2, (words, 0));
                self.resize_lanes(parts, IntTy::U64, ty)
            }
            Op::Vector(reduction) => {
                let op = reduction.combiner().expect("the others are reductions");
                Scalars::from_slice(&[self.reduce(op, func.arg(inst, 0))])
            }
            Op::Convert => self.convert_lanes(func.arg(inst, 0), ty),
            Op::LoadStrided => self.load_strided(inst),
            Op::Binary(op @ (BinOp::Shl | BinOp::Shr)) => self.shift_lanes(op, inst),
            op => {
                let operands: Vec<Scalars> =
                    func.args(inst).map(|arg| self.registers(arg)).collect();
                let operand = |index: usize, part: usize| operands[index][part];
                let lane = func.ty(func.arg(inst, 0)).lane();
                self.recode_for(size(ty));
                if self.is_wide(size(ty)) && self.is_product_of_halves(inst) {
                    let [x, y] = [0, 1].map(|index| self.retyped(&operands[index], types::I32X4));
                    let multiply =
                        |(&x, y)| self.stand_in(StandIn::MultiplyHalves, |at| at.ins().imul(x, y));
                    let products: Scalars = x.iter().zip(y).map(multiply).collect();
                    let products = self.retyped(&products, types::I64X2);
                    return self.define(inst, &products);
                }
                let one_register = |part| match op {
                    Op::Unary(op) => self.apply_unary(op, lane, operand(0, part)),
                    Op::Binary(BinOp::Mul) if size(lane) == 1 => {
                        self.multiply_bytes([operand(0, part), operand(1, part)])
                    }
                    Op::Binary(op) => {
                        self.apply_binary(op, lane, [operand(0, part), operand(1, part)])
                    }
                    Op::Compare(cmp) => {
                        self.apply_compare(cmp, lane, [operand(0, part), operand(1, part)])
                    }
                    Op::Select => self.blend([0, 1, 2].map(|index| operand(index, part))),
                    _ => unreachable!("`{}` has no vector form", op.name()),
                };
                (0..operands[0].len()).map(one_register).collect()
            }
        };
        self.define(inst, &results);
    }

    /// One for anything but a vector.
    pub(super) fn register_count(&self, ty: Ty) -> usize {
        if let Ty::Vector(..) = ty { size(ty).div_ceil(self.register_size) as usize } else { 1 }
    }

    pub(super) fn registers(&mut self, value: Value) -> Scalars {
        let (ty, count) = (self.func.ty(value), self.register_count(self.func.ty(value)));
        let Some(bits) = self.func.constant(value) else {
            return Scalars::from_slice(
                &self.scalars[self.first_scalar[value] as usize..][..count],
            );
        };
        self.recode_for(size(ty));
        (0..count).map(|_| self.constant_here(machine_type(ty), bits)).collect()
    }

    pub(super) fn is_wide(&self, size: u32) -> bool {
        size.min(self.register_size) > 16
    }

    /// Marks the instructions that follow as working on a vector of `size` bytes.
    pub(super) fn recode_for(&mut self, size: u32) {
        self.recode(if self.is_wide(size) { Recoding::Widen } else { Recoding::None });
    }

    pub(super) fn recode(&mut self, recoding: Recoding) {
        let location = self.origins.locate(self.inst, recoding);
        self.cursor.set_srcloc(location);
    }

    fn retyped(&mut self, parts: &[cl::Value], ty: cl::Type) -> Scalars {
        parts.iter().map(|&part| self.retype(part, ty)).collect()
    }

    pub(super) fn retype(&mut self, part: cl::Value, ty: cl::Type) -> cl::Value {
        if self.type_of(part) == ty { part } else { self.bitcast(ty, part) }
    }

    fn load_vector(&mut self, inst: Value) -> Scalars {
        let (ty, address) = (self.func.ty(inst), self.address(self.func.arg(inst, 0)));
        self.load_registers(size(ty), machine_type(ty), address)
    }

    pub(super) fn load_registers(
        &mut self,
        size: u32,
        ty: cl::Type,
        (base, offset): (cl::Value, i32),
    ) -> Scalars {
        if let Some(word) = short_word(size) {
            let bits = self.cursor.ins().load(word, ACCESS, base, offset);
            let vector = self.cursor.ins().scalar_to_vector(vector_of(word), bits);
            return Scalars::from_slice(&[self.bitcast(ty, vector)]);
        }
        self.recode_for(size);
        let offsets = (0..size as i32).step_by(self.register_size as usize);
        let load = |at| {
            let loaded = self.cursor.ins().load(ty, ACCESS, base, offset + at);
            // Without AVX an operand in memory must be aligned, and Cranelift forgets that for some
            // instructions. It merges no load into a user that lies behind a `bitcast`.
            if self.register_size == 16 { self.bitcast(ty, loaded) } else { loaded }
        };
        offsets.map(load).collect()
    }

    fn store_vector(&mut self, inst: Value) {
        let [address, stored] = self.func.operands(inst);
        let (base, offset) = self.address(address);
        let (parts, size) = (self.registers(stored), size(self.func.ty(stored)));
        self.recode_for(size);
        for (mut part, at) in parts.into_iter().zip((0..).step_by(self.register_size as usize)) {
            if let Some(word) = short_word(size) {
                let vector = self.retype(part, vector_of(word));
                part = self.cursor.ins().extractlane(vector, 0);
            }
            self.cursor.ins().store(ACCESS, part, base, offset + at);
        }
    }

    fn blend(&mut self, [mask, then, otherwise]: [cl::Value; 3]) -> cl::Value {
        let ty = self.type_of(then);
        let [mask, then, otherwise] =
            [mask, then, otherwise].map(|it| self.retype(it, types::I8X16));
        let blended = match self.register_size {
            16 => self.cursor.ins().bitselect(mask, then, otherwise),
            _ => self.cursor.ins().blendv(mask, then, otherwise),
        };
        self.retype(blended, ty)
    }

    /// x86 multiplies no lanes narrower than 16 bits, so the even and odd bytes go separately.
    fn multiply_bytes(&mut self, factors: [cl::Value; 2]) -> cl::Value {
        let [x, y] = factors.map(|factor| self.retype(factor, types::I16X8));
        let [low, high] = [0x00ff, 0xff00].map(|bits| self.constant_here(types::I16X8, bits));
        let even = self.cursor.ins().imul(x, y);
        let even = self.cursor.ins().band(even, low);
        let (x, y) = (self.cursor.ins().ushr_imm_u(x, 8), self.cursor.ins().band(y, high));
        let odd = self.cursor.ins().imul(x, y);
        let both = self.cursor.ins().bor(even, odd);
        self.bitcast(types::I8X16, both)
    }

    /// Whether it multiplies 64-bit lanes that hold signed 32-bit numbers.
    fn is_product_of_halves(&self, inst: Value) -> bool {
        let func = self.func;
        let is_half = |value| match (func.op(value), func.ty(value).lane().as_int()) {
            (Op::Const(bits), _) => i32::try_from(bits as i64).is_ok(),
            (Op::Convert, _) => func
                .ty(func.arg(value, 0))
                .lane()
                .as_int()
                .is_some_and(|from| IntTy::I32.holds(from.highest())),
            _ => false,
        };
        func.op(inst) == Op::Binary(BinOp::Mul)
            && matches!(func.ty(inst).lane(), Ty::INT | Ty::UINT)
            && func.args(inst).all(is_half)
    }

    fn shift_lanes(&mut self, op: BinOp, inst: Value) -> Scalars {
        let ([shifted, count], ty) = (self.func.operands(inst), self.func.ty(inst));
        let int = ty.lane().as_int().expect("only integers are shifted");
        let (parts, scalar) = (self.registers(shifted), machine_type(ty.lane()));
        if op == BinOp::Shr && int.is_signed() {
            let by = self.clamped_count(count, int);
            self.recode_for(size(ty));
            return parts.iter().map(|&part| self.cursor.ins().sshr(part, by)).collect();
        }
        // A mask clears what too large a count leaves, and what one byte shifts into the next.
        let needs_mask = int.bits() == 8 || !self.is_plainly_below(count, int.bits());
        let mask = needs_mask.then(|| {
            let ones = self.constant_here(scalar, u64::MAX);
            let kept = self.shift(op, int, ones, count);
            self.splat(kept, ty)
        });
        let (by, unit) =
            (self.value(count), if int.bits() == 8 { types::I16X8 } else { machine_type(ty) });
        self.recode_for(size(ty));
        let shift = |part| {
            let part = self.retype(part, unit);
            let ins = self.cursor.ins();
            let moved = if op == BinOp::Shl { ins.ishl(part, by) } else { ins.ushr(part, by) };
            let moved = self.retype(moved, machine_type(ty));
            mask.map_or(moved, |mask| self.cursor.ins().band(moved, mask))
        };
        parts.into_iter().map(shift).collect()
    }
}

pub fn size(ty: Ty) -> u32 {
    machine_type(ty.lane()).bytes() * ty.lanes()
}

/// The integer that holds a vector which is shorter than a register.
fn short_word(size: u32) -> Option<cl::Type> {
    cl::Type::int_with_byte_size(size as u16).filter(|_| size < 16)
}

pub fn vector_of(lane: cl::Type) -> cl::Type {
    lane.by(128 / lane.bits()).expect("a vector that Cranelift has")
}
