//! The CLIF values that stand for an IR value. Constants and fixed addresses are made at each use.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{Op, Ty, Value};
use smallvec::SmallVec;

use super::{Translator, machine_type};
use crate::symbol::Symbol;

impl Translator<'_> {
    pub(super) fn define(&mut self, value: Value, scalars: &[cl::Value]) {
        self.first_scalar[value] = self.scalars.len() as u32;
        self.scalars.extend_from_slice(scalars);
    }

    /// Whether a value takes at most one instruction, which is cheaper than holding a register.
    pub(super) fn is_made_at_each_use(&self, value: Value) -> bool {
        match self.func.op(value) {
            Op::Const(_) | Op::Slot { .. } => true,
            Op::Offset => {
                let [base, bytes] = self.func.operands(value);
                self.small_constant(bytes).is_some()
                    && self.func.op(base) != Op::Offset
                    && self.is_made_at_each_use(base)
            }
            op => Symbol::of(op, &self.program.types).is_some(),
        }
    }

    /// A constant that fits in an instruction.
    pub(super) fn small_constant(&self, value: Value) -> Option<i32> {
        i32::try_from(self.func.constant(value)? as i64).ok()
    }

    pub(super) fn value(&mut self, value: Value) -> cl::Value {
        match self.func.op(value) {
            Op::Const(bits) => self.constant(self.func.ty(value), bits),
            _ if self.is_made_at_each_use(value) => self.fixed_address(value, 0),
            _ => self.scalars[self.first_scalar[value] as usize],
        }
    }

    pub(super) fn operands<const N: usize>(&mut self, inst: Value) -> [cl::Value; N] {
        self.func.operands(inst).map(|operand| self.value(operand))
    }

    /// Each scalar of a value, with its type.
    pub(super) fn flatten(&mut self, value: Value, all: &mut SmallVec<[(cl::Value, Ty); 8]>) {
        let (func, ty) = (self.func, self.func.ty(value));
        if func.op(value) == Op::Pack {
            func.args(value).for_each(|part| self.flatten(part, all));
        } else if ty.is_composite() {
            let scalars = self.scalars[self.first_scalar[value] as usize..].iter().copied();
            all.extend(scalars.zip(self.program.types.scalars(ty).into_iter().map(|(_, ty)| ty)));
        } else {
            all.push((self.value(value), ty));
        }
    }

    pub(super) fn constant(&mut self, ty: Ty, bits: u64) -> cl::Value {
        let Some(id) = self.layout.hot_loop(self.block).filter(|_| ty.is_float() && bits != 0)
        else {
            return self.constant_here(machine_type(ty), bits);
        };
        // A float takes two instructions, and if it is spilled it becomes an operand in memory.
        if let Some(&hoisted) = self.hoisted.get(&(id, ty, bits)) {
            return hoisted;
        }
        let before = self
            .layout
            .dominators
            .parent(self.layout.loops[id].header)
            .expect("the entry is in no loop");
        let position = self.cursor.position();
        self.cursor.goto_last_inst(self.clif_block(before));
        let hoisted = self.constant_here(machine_type(ty), bits);
        self.cursor.set_position(position);
        self.hoisted.insert((id, ty, bits), hoisted);
        hoisted
    }

    /// A vector has the bits in each lane.
    pub(super) fn constant_here(&mut self, ty: cl::Type, bits: u64) -> cl::Value {
        match ty {
            types::F32 => self.cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            _ if ty.is_vector() => {
                let bytes = bits.to_le_bytes()[..ty.lane_type().bytes() as usize]
                    .repeat(ty.lane_count() as usize);
                let constant = self.cursor.func.dfg.constants.insert(bytes.into());
                self.cursor.ins().vconst(ty, constant)
            }
            _ => self.cursor.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    pub(super) fn bitcast(&mut self, to: cl::Type, bits: cl::Value) -> cl::Value {
        let flags = cl::MemFlagsData::new().with_endianness(cl::Endianness::Little);
        self.cursor.ins().bitcast(to, flags, bits)
    }
}
