//! The vector operations that move data between lanes: conversions, gathers and reductions.
//!
//! A `bitcast` after each step that crosses the halves of a register keeps Cranelift from merging
//! the step with its user.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{BinOp, IntTy, Ty, Value};

use super::memory::ACCESS;
use super::vector::size;
use super::{Scalars, Translator, machine_type};
use crate::origin::Recoding;
use crate::stand_in::StandIn;

/// Orders of a 256-bit register's four words, as `vpermq` takes them.
const LOW_HALF_TWICE: u8 = 0b01_00_01_00;
const HIGH_HALF_TWICE: u8 = 0b11_10_11_10;
const EVEN_WORDS_FIRST: u8 = 0b11_01_10_00;

impl Translator<'_> {
    pub(super) fn splat(&mut self, scalar: cl::Value, ty: Ty) -> cl::Value {
        self.recode(Recoding::None);
        let half = self.cursor.ins().splat(machine_type(ty), scalar);
        if self.is_wide(size(ty)) { self.permute(half, LOW_HALF_TWICE) } else { half }
    }

    fn permute(&mut self, part: cl::Value, order: u8) -> cl::Value {
        let (ty, floats) = (self.type_of(part), self.retype(part, types::F64X2));
        let permuted = self.stand_in(StandIn::Permute(order), |at| at.ins().sqrt(floats));
        self.bitcast(ty, permuted)
    }

    /// The low halves of two registers as one.
    fn join(&mut self, halves: [cl::Value; 2]) -> cl::Value {
        let ty = self.type_of(halves[0]);
        let [low, high] = halves.map(|half| self.retype(half, types::F64X2));
        let joined = self.stand_in(StandIn::Join, |at| at.ins().fdiv(low, high));
        self.bitcast(ty, joined)
    }

    /// Picks bytes from two 128-bit registers, or from each half of two wider ones.
    fn shuffle(&mut self, pair: [cl::Value; 2], order: [u8; 16]) -> cl::Value {
        let [a, b] = pair.map(|part| self.retype(part, types::I8X16));
        let order = self.cursor.func.dfg.immediates.push(order.as_slice().into());
        self.cursor.ins().shuffle(a, b, order)
    }

    pub(super) fn load_strided(&mut self, inst: Value) -> Scalars {
        let ([address, stride], ty) = (self.func.operands(inst), self.func.ty(inst));
        let lanes = machine_type(ty).lane_count().min(ty.lanes());
        let mut at = self.address(address);
        let halves: Scalars = (0..ty.lanes() / lanes)
            .map(|_| self.load_half(&mut at, stride, lanes, machine_type(ty)))
            .collect();
        if !self.is_wide(size(ty)) {
            return halves;
        }
        halves.as_chunks().0.iter().map(|&pair| self.join(pair)).collect()
    }

    /// Fills up to 128 bits, and moves `at` past those lanes.
    fn load_half(
        &mut self,
        at: &mut (cl::Value, i32),
        stride: Value,
        lanes: u32,
        ty: cl::Type,
    ) -> cl::Value {
        let constant = self.small_constant(stride).filter(|bytes| bytes.unsigned_abs() < 1 << 16);
        if let Some(stride) = constant
            && let Some(half) = self.load_and_shuffle(*at, stride, lanes as i32, ty)
        {
            at.1 += stride * lanes as i32;
            return half;
        }
        let mut half = None;
        for index in 0..lanes as u8 {
            let lane = self.cursor.ins().load(ty.lane_type(), ACCESS, at.0, at.1);
            half = Some(match half {
                None => self.cursor.ins().splat(ty, lane),
                Some(earlier) => self.cursor.ins().insertlane(earlier, lane, index),
            });
            match constant {
                Some(stride) => at.1 += stride,
                None => {
                    let stride = self.value(stride);
                    at.0 = self.cursor.ins().iadd(at.0, stride);
                }
            }
        }
        let half = half.expect("a vector has lanes");
        self.bitcast(ty, half)
    }

    /// Loads all that lies between the first lane and the last, if that takes few enough loads.
    fn load_and_shuffle(
        &mut self,
        (base, offset): (cl::Value, i32),
        stride: i32,
        lanes: i32,
        ty: cl::Type,
    ) -> Option<cl::Value> {
        const ZERO: u8 = 0x80;
        let (width, last) = (ty.lane_type().bytes() as i32, stride * (lanes - 1));
        let (start, end) = (last.min(0), last.max(0) + width);
        let has_byte_shuffles = self.register_size > 16;
        if !has_byte_shuffles || !(16..16 * lanes - 15).contains(&(end - start)) {
            return None;
        }
        let mut gathered = None;
        for from in (start..end).step_by(16).map(|from| from.min(end - 16)) {
            let source = |byte: i32| byte / width * stride + byte % width - from;
            let order =
                (0..16).map(source).map(|at| if (0..16).contains(&at) { at as u8 } else { ZERO });
            let order = self.cursor.func.dfg.constants.insert(order.collect());
            let order = self.cursor.ins().vconst(types::I8X16, order);
            let bytes = self.cursor.ins().load(types::I8X16, ACCESS, base, offset + from);
            let picked = self.cursor.ins().x86_pshufb(bytes, order);
            gathered =
                Some(gathered.map_or(picked, |others| self.cursor.ins().bor(others, picked)));
        }
        Some(self.bitcast(ty, gathered?))
    }

    pub(super) fn convert_lanes(&mut self, source: Value, to: Ty) -> Scalars {
        let (mut parts, from) = (self.registers(source), self.func.ty(source).lane());
        if let Ty::Int(int) = from {
            let Ty::Float(_) = to.lane() else { return self.resize_lanes(parts, int, to) };
            parts = self.resize_lanes(
                parts,
                int,
                Ty::RUNE.vector(to.lanes()).expect("no longer than `to`"),
            );
        }
        if let (Ty::Float(_), Ty::Int(_)) | (Ty::F64, Ty::F32) = (from, to.lane()) {
            parts = self.convert_to_32_bits(&parts, self.func.ty(source), to.lane());
            return if to.lane().is_float() {
                parts
            } else {
                self.resize_lanes(parts, IntTy::I32, to)
            };
        }
        if to.lane() == Ty::F64 && from != Ty::F64 {
            let extension = if from.is_float() { Extension::Float } else { Extension::ToFloat };
            return self.extend(&parts, extension, size(to));
        }
        self.recode_for(size(to));
        let to_float = |&part| {
            if from.is_float() {
                part
            } else {
                self.cursor.ins().fcvt_from_sint(types::F32X4, part)
            }
        };
        parts.iter().map(to_float).collect()
    }

    /// Floats as `f32`, or truncated to `i32` as Go does it. Each register of `f64` fills half of one.
    fn convert_to_32_bits(&mut self, parts: &[cl::Value], from: Ty, to: Ty) -> Scalars {
        const LOW_WORDS: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23];
        self.recode_for(size(from));
        let mut results = Scalars::new();
        for &part in parts {
            let converted = if to.is_float() {
                self.cursor.ins().fvdemote(part)
            } else if from.lane() == Ty::F32 {
                self.cursor.ins().x86_cvtt2dq(types::I32X4, part)
            } else {
                // Cranelift knows `cvttpd2dq` only by this pattern.
                let zero = self.constant_here(types::I64X2, 0);
                let long = self.cursor.ins().x86_cvtt2dq(types::I64X2, part);
                self.cursor.ins().snarrow(long, zero)
            };
            results.push(self.bitcast(self.type_of(converted), converted));
        }
        if from.lane() == Ty::F32 || results.len() == 1 {
            return results;
        }
        let join = |&pair: &[cl::Value; 2]| {
            let joined = if self.is_wide(size(from)) {
                self.join(pair)
            } else {
                self.shuffle(pair, LOW_WORDS)
            };
            self.retype(joined, self.type_of(pair[0]))
        };
        results.as_chunks().0.iter().map(join).collect()
    }

    /// Doubles or halves the width of the lanes until they are those of `to`.
    pub(super) fn resize_lanes(&mut self, mut parts: Scalars, from: IntTy, to: Ty) -> Scalars {
        let mut bytes = from.bits() / 8 * to.lanes();
        while bytes < size(to) {
            bytes *= 2;
            let extension = if from.is_signed() { Extension::Signed } else { Extension::Unsigned };
            parts = self.extend(&parts, extension, bytes);
        }
        while bytes > size(to) {
            parts = parts
                .chunks(2)
                .map(|pair| self.truncate([pair[0], pair[pair.len() - 1]], bytes))
                .collect();
            bytes /= 2;
        }
        parts
    }

    /// Doubles the width of the lanes, which gives a vector of `size` bytes.
    fn extend(&mut self, parts: &[cl::Value], extension: Extension, size: u32) -> Scalars {
        let mut results = Scalars::new();
        for index in 0..size.div_ceil(self.register_size) as usize {
            let mut part = parts[index / 2];
            if index % 2 == 1 {
                part = self.high_half(part, self.register_size);
            }
            self.recode_for(size);
            let mut extended = match extension {
                Extension::Signed | Extension::ToFloat => self.cursor.ins().swiden_low(part),
                Extension::Unsigned => self.cursor.ins().uwiden_low(part),
                Extension::Float => self.cursor.ins().fvpromote_low(part),
            };
            if extension == Extension::ToFloat {
                extended = self.cursor.ins().fcvt_from_sint(types::F64X2, extended);
            }
            results.push(self.bitcast(self.type_of(extended), extended));
        }
        results
    }

    /// A register that starts with the second half of another's first `size` bytes.
    fn high_half(&mut self, part: cl::Value, size: u32) -> cl::Value {
        const HIGH_WORD: [u8; 16] = [8, 9, 10, 11, 12, 13, 14, 15, 8, 9, 10, 11, 12, 13, 14, 15];
        self.recode(Recoding::None);
        let high = match size {
            32 => self.permute(part, HIGH_HALF_TWICE),
            16 => self.shuffle([part; 2], HIGH_WORD),
            _ => {
                let words = self.retype(part, types::I64X2);
                self.cursor.ins().ushr_imm_u(words, i64::from(4 * size))
            }
        };
        self.retype(high, self.type_of(part))
    }

    /// The low halves of two registers' lanes, which come from a vector of `size` bytes.
    fn truncate(&mut self, pair: [cl::Value; 2], size: u32) -> cl::Value {
        const EVEN_DOUBLEWORDS: [u8; 16] =
            [0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27];
        self.recode_for(size);
        let half = i64::from(self.type_of(pair[0]).lane_bits() / 2);
        let packed = if half == 32 {
            let packed = self.shuffle(pair, EVEN_DOUBLEWORDS);
            self.bitcast(types::I32X4, packed)
        } else {
            // The machine saturates as it packs, so each lane must first be made to fit.
            let [a, b] = pair.map(|part| {
                let raised = self.cursor.ins().ishl_imm_u(part, half);
                self.cursor.ins().sshr_imm_u(raised, half)
            });
            self.cursor.ins().snarrow(a, b)
        };
        if self.is_wide(size) { self.permute(packed, EVEN_WORDS_FIRST) } else { packed }
    }

    /// Joins the registers, and then the two halves of what is left, until one lane remains.
    pub(super) fn reduce(&mut self, op: BinOp, vector: Value) -> cl::Value {
        let (parts, ty) = (self.registers(vector), self.func.ty(vector));
        let (lane, machine) = (ty.lane(), machine_type(ty));
        self.recode_for(size(ty));
        let mut joined =
            parts[1..].iter().fold(parts[0], |a, &b| self.apply_binary(op, lane, [a, b]));
        let mut bytes = size(ty).min(self.register_size);
        while bytes > machine.lane_type().bytes() {
            let upper = self.high_half(joined, bytes);
            bytes /= 2;
            self.recode(Recoding::None);
            joined = self.apply_binary(op, lane, [joined, upper]);
        }
        self.cursor.ins().extractlane(joined, 0)
    }
}

/// How a lane becomes twice as wide.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extension {
    Signed,
    Unsigned,
    Float,
    ToFloat,
}
