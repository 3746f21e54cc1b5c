//! What threads need: atomic operations, and the state that belongs to each processor.
//!
//! That state lies in the `gs` segment, which Cranelift cannot name. So each access to it carries a
//! trap code of its own, by which `finish` knows the very instruction, and gives it the prefix.

use std::mem::offset_of;

use cranelift_codegen::ir::{self as cl, AtomicRmwOp, InstBuilder, TrapCode, types};
use ir::{Atomic, Value};
use runtime::abi::Cursor;

use super::memory::ACCESS;
use super::{Translator, machine_type};

/// An access to the processor's state. A goroutine must not move to another processor between the
/// first and the last access to a cursor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LocalAccess {
    Plain = 200,
    First,
    Last,
}

impl LocalAccess {
    pub fn of_trap(code: TrapCode) -> Option<LocalAccess> {
        [Self::Plain, Self::First, Self::Last].into_iter().find(|access| access.code() == code)
    }

    fn code(self) -> TrapCode {
        TrapCode::unwrap_user(self as u8)
    }

    fn flags(self) -> cl::MemFlagsData {
        ACCESS.with_trap_code(Some(self.code()))
    }
}

impl Translator<'_> {
    pub(super) fn atomic(&mut self, op: Atomic, inst: Value) -> cl::Value {
        let ty = machine_type(self.func.ty(inst));
        let args: super::Scalars = self.func.args(inst).map(|arg| self.value(arg)).collect();
        let update = match op {
            Atomic::Load => return self.cursor.ins().atomic_load(ty, ACCESS, args[0]),
            Atomic::CompareSwap => {
                return self.cursor.ins().atomic_cas(ACCESS, args[0], args[1], args[2]);
            }
            Atomic::Swap => AtomicRmwOp::Xchg,
            Atomic::Add => AtomicRmwOp::Add,
            Atomic::And => AtomicRmwOp::And,
            Atomic::Or => AtomicRmwOp::Or,
        };
        self.cursor.ins().atomic_rmw(ty, ACCESS, update, args[0], args[1])
    }

    pub(super) fn load_local(&mut self, inst: Value) -> cl::Value {
        let (ty, (base, offset)) = (self.func.ty(inst), self.address(self.func.arg(inst, 0)));
        self.cursor.ins().load(machine_type(ty), LocalAccess::Plain.flags(), base, offset)
    }

    pub(super) fn store_local(&mut self, inst: Value) {
        let [address, stored] = self.func.operands(inst);
        let (value, (base, offset)) = (self.value(stored), self.address(address));
        self.cursor.ins().store(LocalAccess::Plain.flags(), value, base, offset);
    }

    /// Cranelift keeps the order of these, as it moves no load past a store.
    pub(super) fn bump(&mut self, inst: Value) {
        let [cursor, bytes] = self.operands(inst);
        let [next, limit] =
            [offset_of!(Cursor, next), offset_of!(Cursor, limit)].map(|at| at as i32);
        let end = self.cursor.ins().load(types::I64, LocalAccess::First.flags(), cursor, limit);
        let object = self.cursor.ins().load(types::I64, LocalAccess::Plain.flags(), cursor, next);
        let after = self.cursor.ins().iadd(object, bytes);
        self.cursor.ins().store(LocalAccess::Last.flags(), after, cursor, next);
        self.define(inst, &[object, end]);
    }
}
