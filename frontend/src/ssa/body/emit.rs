//! Shorthand for emitting instructions, and the ways to move a value of any type.

use ir::{BinOp, Builtin, Check, Cmp, Op, Position, Routine, Span, Ty, Value, Values, part};

use super::{Body, Operand};
use crate::types::TypeId;

/// A variable or temporary of more bytes than this goes on the heap, to keep frames small.
const LARGEST_SLOT: u64 = 128 << 10;

impl Body<'_, '_> {
    /// Sets the position of what is emitted next.
    pub fn at(&mut self, span: Span, point: u32) {
        self.builder.pos = self.builder.add_position(Position { span, point, inlined: None });
    }

    pub fn emit(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        self.current_block();
        self.builder.emit(op, ty, args)
    }

    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.emit(op, Ty::Void, args);
    }

    pub fn builtin(&mut self, builtin: Builtin, of: TypeId, ty: Ty, args: &[Value]) -> Value {
        let of = self.unit.lower(of);
        self.emit(Op::Builtin(builtin, of), ty, args)
    }

    pub fn check(&mut self, check: Check, args: &[Value]) {
        self.effect(Op::Check(check), args);
    }

    pub fn ty_of(&self, value: Value) -> Ty {
        self.builder.ty(value)
    }

    pub fn integer(&mut self, ty: Ty, number: i128) -> Value {
        self.current_block();
        self.builder.int(ty, number)
    }

    pub fn int(&mut self, number: impl Into<i128>) -> Value {
        self.integer(Ty::INT, number.into())
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.emit(Op::Const(truth.into()), Ty::Bool, &[])
    }

    pub fn nil(&mut self) -> Value {
        self.emit(Op::Const(0), Ty::Ptr, &[])
    }

    pub fn string(&mut self, bytes: &[u8]) -> Value {
        let id = self.unit.program.intern_string(bytes);
        self.emit(Op::String(id), Ty::Str, &[])
    }

    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.ty_of(a), &[a, b])
    }

    pub fn compare(&mut self, cmp: Cmp, a: Value, b: Value) -> Value {
        self.emit(Op::Compare(cmp), Ty::Bool, &[a, b])
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, self.ty_of(a), &[condition, a, b])
    }

    /// Converts a number, unless it has the type already.
    pub fn cast(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty_of(value) == ty { value } else { self.emit(Op::Convert, ty, &[value]) }
    }

    pub fn extract(&mut self, whole: Value, part: u32) -> Value {
        self.current_block();
        self.builder.extract(&self.unit.program.types, whole, part)
    }

    pub fn len(&mut self, string_or_slice: Value) -> Value {
        self.emit(Op::Extract(part::LEN), Ty::INT, &[string_or_slice])
    }

    pub fn data(&mut self, string_or_slice: Value) -> Value {
        self.emit(Op::Extract(part::DATA), Ty::Ptr, &[string_or_slice])
    }

    pub fn offset(&mut self, address: Value, bytes: usize) -> Value {
        let bytes = self.int(bytes as u64);
        self.emit(Op::Offset, Ty::Ptr, &[address, bytes])
    }

    pub fn element_address(&mut self, element: TypeId, first: Value, index: Value) -> Value {
        let element = self.unit.lower(element);
        self.emit(Op::ElemAddr(element), Ty::Ptr, &[first, index])
    }

    pub fn field_address(&mut self, ty: TypeId, address: Value, field: u32) -> Value {
        let ty = self.unit.lower(ty);
        self.emit(Op::FieldAddr { ty, field }, Ty::Ptr, &[address])
    }

    /// The type of an instruction with results of these types, each of which is a value.
    pub fn tuple(&mut self, results: &[TypeId]) -> Ty {
        match results {
            [] => Ty::Void,
            &[only] => self.unit.operand_ty(only),
            _ => {
                let fields = results.iter().map(|&ty| self.unit.lower(ty)).collect();
                Ty::Tuple(self.unit.program.types.intern(ir::TypeKind::Tuple(fields)))
            }
        }
    }

    pub fn call_runtime(&mut self, routine: Routine, args: &[Value], results: &[TypeId]) -> Value {
        let params = args.iter().map(|&arg| self.ty_of(arg)).collect();
        let returned: Vec<Ty> = results.iter().map(|&ty| self.unit.operand_ty(ty)).collect();
        let (routine, ty) = (self.unit.routine(routine, params, &returned), self.tuple(results));
        self.emit(Op::Call(routine), ty, args)
    }

    /// Raises one of the runtime's own errors.
    pub fn panic_with(&mut self, check: runtime::abi::Check, detail: Value) {
        let args: Values = [self.int(check as u32), detail, self.int(0)].into_iter().collect();
        self.call_runtime(Routine::PanicCheck, &args, &[]);
    }

    /// A new zeroed variable on the heap.
    pub fn allocate(&mut self, ty: TypeId) -> Value {
        let ty = self.unit.lower(ty);
        self.emit(Op::New(ty), Ty::Ptr, &[])
    }

    /// A variable whose address does not outlive the function.
    pub fn temporary(&mut self, ty: TypeId, zeroed: bool) -> Value {
        if self.unit.size(ty) > LARGEST_SLOT {
            return self.allocate(ty);
        }
        let ty = self.unit.lower(ty);
        self.emit(Op::Slot { ty, count: 1, zeroed }, Ty::Ptr, &[])
    }

    /// An owned zero value.
    pub fn zero(&mut self, ty: TypeId) -> Operand {
        let value = match self.unit.value_ty(ty) {
            Some(ty) => {
                self.current_block();
                self.builder.zero(&self.unit.program.types, ty)
            }
            None => self.temporary(ty, true),
        };
        Operand { value, ty }
    }

    pub fn load(&mut self, address: Value, ty: TypeId) -> Operand {
        let value =
            self.unit.value_ty(ty).map_or(address, |ty| self.emit(Op::Load, ty, &[address]));
        Operand { value, ty }
    }

    /// `address`, unless it is nil: then that of a zero value.
    pub fn or_zero(&mut self, is_valid: Value, address: Value, ty: TypeId) -> Value {
        let zero = Op::Global(self.unit.zero_global(ty));
        let zero = self.emit(zero, Ty::Ptr, &[]);
        self.select(is_valid, address, zero)
    }

    pub fn store(&mut self, address: Value, operand: Operand) {
        let op = match self.unit.value_ty(operand.ty) {
            Some(_) => Op::Store,
            None => Op::Copy(self.unit.lower(operand.ty)),
        };
        self.effect(op, &[address, operand.value]);
    }

    /// The address of a copy.
    pub fn spill(&mut self, operand: Operand) -> Value {
        let copy = self.temporary(operand.ty, false);
        self.store(copy, operand);
        copy
    }

    pub fn copy_to_heap(&mut self, operand: Operand) -> Value {
        let copy = self.allocate(operand.ty);
        self.store(copy, operand);
        copy
    }

    pub fn own(&mut self, operand: Operand) -> Operand {
        match self.unit.value_ty(operand.ty) {
            Some(_) => operand,
            None => Operand { value: self.spill(operand), ..operand },
        }
    }
}
