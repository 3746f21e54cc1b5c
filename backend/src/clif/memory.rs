//! Loads, stores and their addresses, in the shape of x86's `[base + index*scale + displacement]`.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use ir::{BinOp, Op, Ty, Value};

use super::arithmetic::is_signed;
use super::{Translator, machine_type};
use crate::symbol::Symbol;

/// Any access may fault, because it may stand for a nil check.
pub const ACCESS: cl::MemFlagsData = cl::MemFlagsData::new();

impl Translator<'_> {
    pub(super) fn load(&mut self, inst: Value) -> cl::Value {
        let (ty, (base, offset)) = (self.func.ty(inst), self.address(self.func.arg(inst, 0)));
        self.latest_load = Some((inst, (base, offset)));
        let (narrow, ins) = (machine_type(ty), self.cursor.ins());
        // The machine extends a narrow value as it loads it, so a conversion later costs nothing.
        let wide = match (narrow, is_signed(ty)) {
            (types::I8, false) => ins.uload8(types::I64, ACCESS, base, offset),
            (types::I8, true) => ins.sload8(types::I64, ACCESS, base, offset),
            (types::I16, false) => ins.uload16(types::I64, ACCESS, base, offset),
            (types::I16, true) => ins.sload16(types::I64, ACCESS, base, offset),
            _ => return ins.load(narrow, ACCESS, base, offset),
        };
        self.widened.insert(inst, wide);
        self.cursor.ins().ireduce(narrow, wide)
    }

    pub(super) fn store(&mut self, inst: Value) {
        let [address, stored] = self.func.operands(inst);
        let value = match (self.func.constant(stored), self.func.ty(stored)) {
            (Some(bits), ty @ Ty::Float(_)) => self.constant_here(machine_type(ty).as_int(), bits),
            _ => self.value(stored),
        };
        // `s[i] += x` is one instruction, if Cranelift sees the very same address twice.
        let func = self.func;
        let updated = self.latest_load.take().filter(|&(load, _)| {
            func.arg(load, 0) == address && func.args(stored).any(|operand| operand == load)
        });
        let (base, offset) = updated.map_or_else(|| self.address(address), |(_, place)| place);
        self.cursor.ins().store(ACCESS, value, base, offset);
    }

    /// Cranelift drops a pure instruction that nothing uses, but never a store.
    pub(super) fn sink(&mut self, value: cl::Value) {
        let sink = self.sink.unwrap_or_else(|| self.stack_slot(32));
        self.sink = Some(sink);
        let address = self.cursor.ins().stack_addr(types::I64, sink, 0);
        self.cursor.ins().store(ACCESS, value, address, 0);
    }

    /// An address as a CLIF value and a displacement.
    pub(super) fn address(&mut self, mut address: Value) -> (cl::Value, i32) {
        let (func, mut displacement) = (self.func, 0i32);
        while func.op(address) == Op::Offset {
            let [base, bytes] = func.operands(address);
            if let Some(sum) =
                self.small_constant(bytes).and_then(|bytes| displacement.checked_add(bytes))
            {
                (address, displacement) = (base, sum);
            } else if func.block_of(address) == Some(self.block) {
                return self.indexed(base, bytes, displacement);
            } else {
                break;
            }
        }
        (self.value(address), displacement)
    }

    /// `base + bytes + displacement`, with a constant in the base or the index moved to the end.
    fn indexed(
        &mut self,
        mut base: Value,
        bytes: Value,
        mut displacement: i32,
    ) -> (cl::Value, i32) {
        let func = self.func;
        let split = |value: Value, op: Op| {
            let subtracts =
                (op, func.op(value)) == (Op::Binary(BinOp::Add), Op::Binary(BinOp::Sub));
            let [rest, constant] =
                (func.op(value) == op || subtracts).then(|| func.operands(value))?;
            let constant = self.small_constant(constant)?;
            Some((rest, if subtracts { constant.checked_neg()? } else { constant }))
        };
        // A value that goes round a loop is needed anyway, and the one before it no longer is.
        let is_local =
            |value: Value| func.block_of(value) == Some(self.block) && !self.passed.contains(value);
        let scaled =
            split(bytes, Op::Binary(BinOp::Shl)).filter(|&(_, shift)| (0..=3).contains(&shift));
        let (mut index, shift) = scaled.unwrap_or((bytes, 0));
        for (value, op, scale) in
            [(&mut base, Op::Offset, 1), (&mut index, Op::Binary(BinOp::Add), 1 << shift)]
        {
            if let Some((rest, constant)) = split(*value, op).filter(|_| is_local(*value))
                && let Some(sum) =
                    constant.checked_mul(scale).and_then(|bytes| displacement.checked_add(bytes))
            {
                (*value, displacement) = (rest, sum);
            }
        }
        let (base, mut index) = (self.value(base), self.value(index));
        if shift > 0 {
            index = self.cursor.ins().ishl_imm_u(index, i64::from(shift));
        }
        (self.cursor.ins().iadd(base, index), displacement)
    }

    /// The address `offset` bytes past a slot or a symbol.
    pub(super) fn fixed_address(&mut self, value: Value, offset: i32) -> cl::Value {
        match self.func.op(value) {
            Op::Offset => {
                let [base, bytes] = self.func.operands(value);
                self.fixed_address(base, self.small_constant(bytes).expect("a fixed offset"))
            }
            Op::Const(bits) => self.constant_here(types::I64, bits.wrapping_add(offset as u64)),
            Op::Slot { ty, count, .. } => {
                let size = self.program.types.size(ty).saturating_mul(count.into());
                let slot = self.slots.get(&value).copied().unwrap_or_else(|| self.stack_slot(size));
                self.slots.insert(value, slot);
                self.cursor.ins().stack_addr(types::I64, slot, offset)
            }
            op => {
                let symbol = Symbol::of(op, &self.program.types).expect("a fixed address");
                let address = self.symbol_address(symbol);
                if offset == 0 {
                    address
                } else {
                    self.cursor.ins().iadd_imm_s(address, i64::from(offset))
                }
            }
        }
    }

    pub(super) fn symbol_address(&mut self, symbol: Symbol) -> cl::Value {
        if let Some((_, address)) = self.latest_address.filter(|&(latest, _)| latest == symbol) {
            return address;
        }
        let global = self.addresses.get(&symbol).copied().unwrap_or_else(|| {
            let name = self.external_name(symbol);
            let data =
                cl::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
            self.cursor.func.create_global_value(data)
        });
        self.addresses.insert(symbol, global);
        let address = self.cursor.ins().symbol_value(types::I64, global);
        self.latest_address = Some((symbol, address));
        address
    }

    pub(super) fn stack_slot(&mut self, size: u64) -> cl::StackSlot {
        self.frame_size = self.frame_size.saturating_add(size);
        let data = cl::StackSlotData::new(cl::StackSlotKind::ExplicitSlot, size.max(1) as u32, 3);
        self.cursor.func.create_sized_stack_slot(data)
    }
}
