//! Spec, "Built-in functions" and "Package unsafe".

use ir::{BinOp, Builtin as Operation, Cmp, Op, Routine, Ty, UnOp, Value, part};
use runtime::abi;

use super::slices::LARGEST_ALLOCATION;
use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Builtin, Member, TypeId, TypeKind};

impl Body<'_, '_> {
    pub(super) fn builtin_call(
        &mut self,
        builtin: Builtin,
        call: &Expr,
        args: &[Expr],
        spread: bool,
    ) -> Operands {
        let ty = self.type_of(call);
        let value = match builtin {
            Builtin::Make => Some(self.make(ty, &args[1..])),
            Builtin::New => Some(self.new_variable_from(self.element_type(ty), &args[0])),
            Builtin::Sizeof | Builtin::Alignof | Builtin::Offsetof => {
                Some(self.measure(builtin, &args[0]))
            }
            Builtin::Len if let Some(text) = self.decoded_text(&args[0]) => {
                Some(self.call_runtime(Routine::CountRunes, &[text], &[TypeId::INT]))
            }
            Builtin::Append if spread && self.is_make(&args[1]) => {
                let operands = self.builtin_operands(builtin, args);
                Some(self.append_zeros(operands[0], operands[1].value))
            }
            _ => {
                let operands = self.builtin_operands(builtin, args);
                self.apply_builtin(builtin, ty, &operands, spread)
            }
        };
        value.map(|value| Operand { value, ty }).into_iter().collect()
    }

    /// The string in `[]rune(text)`. To count the runes needs no slice, so `dce` removes that.
    fn decoded_text(&self, expr: &Expr) -> Option<Value> {
        let ExprKind::Call { callee, .. } = &expr.without_parens().kind else { return None };
        let is_conversion = self.facts.mode(callee.id) == Mode::Type;
        let runes = self.early.get(&expr.without_parens().id).filter(|_| is_conversion)?[0].value;
        let is_decoded =
            matches!(self.builder.op(runes), Op::Builtin(Operation::RunesFromString, _));
        is_decoded.then(|| self.builder.arg(runes, 0))
    }

    fn is_make(&self, expr: &Expr) -> bool {
        matches!(&expr.without_parens().kind, ExprKind::Call { callee, .. }
            if self.facts.mode(callee.id) == Mode::Builtin(Builtin::Make))
    }

    fn builtin_operands(&mut self, builtin: Builtin, args: &[Expr]) -> Operands {
        if self.is_tuple(args) {
            return self.all_values(&args[0]);
        }
        let operands = args.iter().map(|arg| match builtin {
            Builtin::Panic => self.expr_as(arg, self.any()),
            // One element may be read from where another is about to go.
            Builtin::Append if args.len() > 2 => self.owned(arg),
            _ => self.expr(arg),
        });
        operands.collect()
    }

    pub(super) fn apply_builtin(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        args: &[Operand],
        spread: bool,
    ) -> Option<Value> {
        Some(match (builtin, args) {
            (Builtin::Len | Builtin::Cap, &[operand]) => self.measure_len(builtin, operand),
            (Builtin::Append, &[slice, more]) if spread && self.ty_of(more.value) == Ty::Ptr => {
                slice.value
            }
            (Builtin::Append, &[slice, more]) if spread => self.append_all(slice, more.value),
            (Builtin::Append, &[slice, ref elements @ ..]) => {
                let element = self.element_type(slice.ty);
                let elements: Operands =
                    elements.iter().map(|&it| self.assignable(it, element)).collect();
                self.append(slice, &elements)
            }
            (Builtin::Copy, &[to, from]) => self.copy(to, from.value),
            (Builtin::Min | Builtin::Max, [first, rest @ ..]) => {
                rest.iter().fold(first.value, |best, next| self.extreme(builtin, best, next.value))
            }
            (Builtin::Complex, &[real, imaginary]) => {
                let ty = self.unit.operand_ty(ty);
                self.emit(Op::Pack, ty, &[real.value, imaginary.value])
            }
            (Builtin::Real, [number]) => self.extract(number.value, 0),
            (Builtin::Imag, [number]) => self.extract(number.value, 1),
            (Builtin::Recover, []) => self.emit(Op::Recover, Ty::Iface, &[]),
            (Builtin::Add, &[pointer, bytes]) => {
                let bytes = self.cast(bytes.value, Ty::INT);
                self.emit(Op::Offset, Ty::Ptr, &[pointer.value, bytes])
            }
            (Builtin::Slice | Builtin::String, &[data, len]) => {
                self.unsafe_view(builtin, data, len.value)
            }
            (Builtin::SliceData | Builtin::StringData, [whole]) => self.data(whole.value),
            _ => {
                self.builtin_statement(builtin, args);
                return None;
            }
        })
    }

    fn builtin_statement(&mut self, builtin: Builtin, args: &[Operand]) {
        match (builtin, args) {
            (Builtin::Panic, &[cause]) => {
                let cause = self.assignable(cause, self.any()).value;
                let block = self.current_block();
                self.builder.mark_cold(block);
                self.terminate(Op::Panic, &[cause], &[]);
            }
            (Builtin::Close, [channel]) => {
                _ = self.call_runtime(Routine::ChanClose, &[channel.value], &[])
            }
            (Builtin::Delete, &[map, key]) => {
                let key = self.assignable(key, self.entry_types(map.ty).0).value;
                self.builtin(Operation::MapDelete, map.ty, Ty::Void, &[map.value, key]);
            }
            (Builtin::Clear, &[slice]) if self.ty_of(slice.value) == Ty::Slice => {
                let operands = [self.data(slice.value), self.len(slice.value)];
                self.builtin(
                    Operation::ClearElems,
                    self.element_type(slice.ty),
                    Ty::Void,
                    &operands,
                );
            }
            (Builtin::Clear, &[map]) => {
                _ = self.builtin(Operation::MapClear, map.ty, Ty::Void, &[map.value])
            }
            (Builtin::Print | Builtin::Println, _) => self.print(args, builtin == Builtin::Println),
            _ => unreachable!("the checker accepted the operands of {builtin:?}"),
        }
    }

    fn measure_len(&mut self, builtin: Builtin, operand: Operand) -> Value {
        let is_len = builtin == Builtin::Len;
        match self.types.shape_through_array_pointer(operand.ty) {
            TypeKind::Array { len, .. } => self.int(len),
            TypeKind::Map { .. } => {
                self.builtin(Operation::MapLen, operand.ty, Ty::INT, &[operand.value])
            }
            TypeKind::Chan { .. } => {
                let offset = if is_len { abi::CHAN_LEN_OFFSET } else { abi::CHAN_CAP_OFFSET };
                self.channel_field(operand.value, offset)
            }
            _ => self.extract(operand.value, if is_len { part::LEN } else { part::CAP }),
        }
    }

    fn extreme(&mut self, builtin: Builtin, best: Value, next: Value) -> Value {
        let is_min = builtin == Builtin::Min;
        if self.ty_of(best) != Ty::Str {
            return self.binary(if is_min { BinOp::Min } else { BinOp::Max }, best, next);
        }
        let is_less = self.compare(Cmp::Lt, next, best);
        if is_min { self.select(is_less, next, best) } else { self.select(is_less, best, next) }
    }

    fn make(&mut self, ty: TypeId, sizes: &[Expr]) -> Value {
        let sizes: ir::Values = sizes.iter().map(|size| self.index_value(size)).collect();
        if let TypeKind::Slice(element) = self.shape(ty) {
            return self.make_slice(element, sizes[0], sizes.get(1).copied());
        }
        let size = match sizes.first() {
            Some(&size) => self.cast(size, Ty::INT),
            None => self.int(0),
        };
        match self.shape(ty) {
            TypeKind::Chan { element, .. } => self.make_channel(element, size),
            _ => self.builtin(Operation::MakeMap, ty, Ty::Ptr, &[size]),
        }
    }

    /// `new(T)` or `new(value)`.
    fn new_variable_from(&mut self, ty: TypeId, arg: &Expr) -> Value {
        let address = self.allocate(ty);
        if self.facts.mode(arg.id) != Mode::Type {
            self.initialize(address, ty, arg);
        }
        address
    }

    /// These are constants, except in generic code.
    fn measure(&mut self, builtin: Builtin, arg: &Expr) -> Value {
        let ty = self.unit.lower(self.type_of(arg));
        let layout = self.unit.program.types.layout(ty);
        let bytes = match builtin {
            Builtin::Sizeof => layout.size,
            Builtin::Alignof => layout.align,
            _ => self.offset_of(arg.without_parens()),
        };
        self.integer(Ty::UINT, bytes.into())
    }

    fn offset_of(&mut self, selector: &Expr) -> u64 {
        let ExprKind::Selector { base, .. } = &selector.kind else { unreachable!("it is a field") };
        let selection = self.facts.selection(selector.id).expect("it is a field");
        let Member::Field { index, .. } = selection.member else { unreachable!("it is a field") };
        let base = self.type_of(base);
        let mut ty = self.unit.lower(self.types.pointee(base).unwrap_or(base));
        let offsets = selection.path.iter().chain([&index]).map(|&field| {
            let offset;
            (offset, ty) = self.unit.program.types.layout(ty).fields[field as usize];
            offset
        });
        offsets.sum()
    }

    /// `unsafe.Slice` and `unsafe.String`.
    fn unsafe_view(&mut self, builtin: Builtin, data: Operand, len: Value) -> Value {
        let (too_long, is_nil) = match builtin {
            Builtin::Slice => (abi::Check::UnsafeSliceLength, abi::Check::UnsafeSliceNil),
            _ => (abi::Check::UnsafeStringLength, abi::Check::UnsafeStringNil),
        };
        let size = self.unit.size(self.element_type(data.ty));
        let len = self.cast(len, Ty::INT);
        let (count, zero) = (self.cast(len, Ty::UINT), self.int(0));
        // The elements must end within the address space. Nil leaves no room at all.
        let start = self.cast(data.value, Ty::UINT);
        let room = self.emit(Op::Unary(UnOp::Neg), Ty::UINT, &[start]);
        let stride = self.integer(Ty::UINT, size.max(1).into());
        let bytes = self.binary(BinOp::Mul, count, stride);
        let most = LARGEST_ALLOCATION.checked_div(size).unwrap_or(i64::MAX as u64);
        let most = self.integer(Ty::UINT, most.into());
        let is_huge = self.compare(Cmp::Lt, most, count);
        self.fail_if(is_huge, |body| body.panic_with(too_long, zero));
        let overflows = self.compare(Cmp::Lt, room, bytes);
        self.fail_if(overflows, |body| {
            let has_no_data = body.compare_with_nil(Cmp::Eq, data.value);
            body.fail_if(has_no_data, |body| body.panic_with(is_nil, zero));
            body.panic_with(too_long, zero);
        });
        match builtin {
            Builtin::Slice => self.emit(Op::Pack, Ty::Slice, &[data.value, len, len]),
            _ => self.emit(Op::Pack, Ty::Str, &[data.value, len]),
        }
    }
}
