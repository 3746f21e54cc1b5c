//! The types that each operation takes and gives.

use crate::{
    BinOp, Builtin, Check, Cmp, Function, Int, Op, Program, Signature, Ty, TypeId, TypeKind, Types,
    UnOp, Value, VectorOp, vector,
};

type Checked = Result<(), String>;

pub fn match_all(types: &Types, found: &[Ty], wanted: &[Ty]) -> Checked {
    let list =
        |tys: &[Ty]| tys.iter().map(|&ty| types.display_ty(ty)).collect::<Vec<_>>().join(", ");
    if types.same_shapes(found, wanted) {
        return Ok(());
    }
    Err(format!("expected [{}], found [{}]", list(wanted), list(found)))
}

pub fn check(program: &Program, func: &Function, value: Value) -> Checked {
    let args: Vec<Ty> = func.args(value).map(|arg| func.ty(arg)).collect();
    Inst { program, types: &program.types, args: &args, ty: func.ty(value) }
        .check(func, func.op(value))
}

struct Inst<'a> {
    program: &'a Program,
    types: &'a Types,
    args: &'a [Ty],
    ty: Ty,
}

impl Inst<'_> {
    fn check(&self, func: &Function, op: Op) -> Checked {
        use Ty::{Bool, Iface, Ptr, Void};
        let (ty, first, second) = (self.ty, self.arg(0), self.arg(1));
        match op {
            Op::Vector(op) => {
                let is_vector = |ty: Ty| ty.lanes() > 1;
                match op {
                    VectorOp::Splat => self.is(&[ty.lane()], ty, is_vector(ty)),
                    VectorOp::Iota => self.is(&[], ty, is_vector(ty) && is_int(ty.lane())),
                    _ => self.is(&[first], first.lane(), is_vector(first) && is_int(ty)),
                }
            }
            Op::Select if ty.lanes() > 1 => self.takes(&[ty.mask(), ty, ty], ty),
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert
                if first.lanes() != ty.lanes()
                    || ty.lanes() > 1 && !vector::supports(op, first.lane(), ty.lane()) =>
            {
                Err("the operation does not apply to these vectors".into())
            }
            Op::Compare(_) if ty.lanes() > 1 => self.takes(&[first, first], first.mask()),
            Op::Param => self.is(&[], ty, ty != Void),
            Op::Const(bits) => self.is(&[], ty, is_canonical(ty.lane(), bits)),
            Op::String(_) => self.takes(&[], Ty::Str),
            Op::Global(_)
            | Op::Descriptor(_)
            | Op::TypeWord { .. }
            | Op::Slot { .. }
            | Op::New(_) => self.takes(&[], Ptr),
            Op::Unary(op) => self.is(&[ty], ty, unary_applies(op, ty.lane())),
            Op::Binary(op) if op.is_shift() => {
                self.is(&[ty, second], ty, is_int(ty.lane()) && is_int(second))
            }
            Op::Binary(op) => self.is(&[ty, ty], ty, binary_applies(op, ty.lane())),
            Op::Compare(Cmp::Eq | Cmp::Ne) => {
                self.is(&[first, first], Bool, first.is_scalar() || first == Ty::Str)
            }
            Op::Compare(_) => self.is(&[first, first], Bool, is_number(first) || first == Ty::Str),
            Op::Fma => self.is(&[ty; 3], ty, ty.is_float()),
            Op::Select => self.takes(&[Bool, ty, ty], ty),
            Op::Convert => self.is(&[first], ty, converts(first.lane(), ty.lane())),
            Op::Bitcast => {
                let same_size = self.types.value_size(first) == self.types.value_size(ty);
                self.is(
                    &[first],
                    ty,
                    same_size && is_number(first) && is_number(ty) && is_int(first) != is_int(ty),
                )
            }
            Op::Pack => self.is(&self.parts(ty), ty, ty.is_composite()),
            Op::Extract(part) => match self.parts(first).get(part as usize) {
                Some(&part) => self.takes(&[first], part),
                None => Err(format!("its operand has no part {part}")),
            },
            Op::FieldAddr { ty, field } => self.is(&[Ptr], Ptr, self.field(ty, field).is_some()),
            Op::ElemAddr(_) | Op::Offset => self.is(&[Ptr, second], Ptr, is_word(second)),
            Op::SliceAddr(_) => self.is(&[Ptr, second, Ty::INT], Ptr, is_word(second)),
            Op::NewArray(_) => self.is(&[first], Ptr, is_word(first)),
            Op::Load | Op::Unbox => self.is(&[Ptr], ty, ty != Void),
            Op::LoadStrided => self.is(&[Ptr, Ty::INT], ty, ty.lanes() > 1),
            Op::Store => self.takes(&[Ptr, second], Void),
            Op::Copy(_) => self.takes(&[Ptr, Ptr], Void),
            Op::Clear(_) | Op::RunDefers => self.takes(&[Ptr], Void),
            Op::Check(check) | Op::Assert(check) => match check {
                Check::Nil => self.takes(&[Ptr], Void),
                Check::Divisor | Check::Shift => self.is(&[first], Void, is_int(first)),
                _ => self.is(&[first, second], Void, is_word(first) && is_word(second)),
            },
            Op::Box(boxed) => {
                self.is(&[self.passed(boxed)], Ptr, self.types.value_ty(boxed).is_some())
            }
            Op::HasType { .. } => self.takes(&[Iface], Bool),
            Op::HasCode(_) => self.takes(&[Ptr], Bool),
            Op::ChangeInterface { .. } => self.takes(&[Iface], Iface),
            Op::Closure { layout, .. } => {
                let fields = &self.types.layout(layout).fields;
                let captures: Vec<Ty> =
                    fields.iter().skip(1).map(|field| self.passed(field.1)).collect();
                self.is(&captures, Ptr, !fields.is_empty())
            }
            Op::Capture { layout, index } => match self.field(layout, index.saturating_add(1)) {
                Some(capture) => self.takes(&[Ptr], self.passed(capture)),
                None => Err(format!("the closure has no capture {index}")),
            },
            Op::Call(callee) => self.call(&self.program.funcs[callee].signature),
            Op::CallClosure => self.is(self.args, ty, first == Ptr),
            Op::CallMethod { interface, method } => {
                let methods = self.types.interface_methods(interface);
                self.is(self.args, ty, first == Iface && (method as usize) < methods.len())
            }
            Op::Builtin(builtin, of) => self.builtin(builtin, of),
            Op::DeferFrame => self.takes(&vec![Ptr; func.signature.results.len()], Ptr),
            Op::Defer { .. } => self.takes(&[Ptr, Ptr], Void),
            Op::Recover => self.takes(&[], Iface),
            Op::KeepAlive => self.takes(&[first], Void),
            Op::Atomic(op) => {
                let operands = [Ptr, ty, ty];
                self.is(&operands[..=op.operand_count()], ty, matches!(ty, Ty::Int(_) | Ptr))
            }
            Op::Opaque => self.takes(&[ty], ty),
            // The backend checks these as it translates them.
            Op::Machine(_) => Ok(()),
            Op::Jump | Op::Unreachable => self.takes(&[], Void),
            Op::Branch => self.takes(&[Bool], Void),
            Op::Switch => self.takes(&[Ty::UINT], Void),
            Op::Return => self.takes(&func.signature.results, Void),
            Op::Panic => self.takes(&[Iface], Void),
        }
    }

    fn builtin(&self, builtin: Builtin, of: TypeId) -> Checked {
        use Ty::{Bool, Iface, Ptr, Slice, Str, Void};
        const INT: Ty = Ty::INT;
        let key = match self.types.kind(of) {
            &TypeKind::Map { key, .. } => self.passed(key),
            _ => Void,
        };
        match builtin {
            Builtin::Append => self.takes(&[Slice, INT], Slice),
            Builtin::CopyElems => self.takes(&[Ptr, Ptr, INT], Void),
            Builtin::ClearElems => self.takes(&[Ptr, INT], Void),
            Builtin::Equal => self.takes(&[Ptr, Ptr], Bool),
            Builtin::IfaceEqual => self.takes(&[Iface, Iface], Bool),
            Builtin::TypeTag => self.takes(&[Iface], Ty::UINT),
            Builtin::FailAssertion => self.takes(&[Iface, Ptr], Void),
            Builtin::Concat => self.takes(&vec![Str; self.args.len().max(2)], Str),
            Builtin::StringFromBytes | Builtin::StringFromRunes => self.takes(&[Slice], Str),
            Builtin::StringFromRune => self.takes(&[INT], Str),
            Builtin::BytesFromString | Builtin::RunesFromString => self.takes(&[Str], Slice),
            Builtin::DecodeRune => self.gives_all(&[Str, INT], &[Ty::RUNE, INT]),
            Builtin::MakeMap => self.is(&[INT], Ptr, key != Void),
            Builtin::MapLen => self.takes(&[Ptr], INT),
            Builtin::MapFind | Builtin::MapInsert => self.takes(&[Ptr, key], Ptr),
            Builtin::MapDelete => self.takes(&[Ptr, key], Void),
            Builtin::MapClear => self.takes(&[Ptr], Void),
            Builtin::MapRange => self.takes(&[Ptr], Ptr),
            Builtin::MapNext => self.gives_all(&[Ptr], &[Ptr, Ptr]),
        }
    }

    fn call(&self, signature: &Signature) -> Checked {
        match signature.results[..] {
            [] => self.takes(&signature.params, Ty::Void),
            [result] => self.takes(&signature.params, result),
            _ => self.gives_all(&signature.params, &signature.results),
        }
    }

    fn gives_all(&self, operands: &[Ty], results: &[Ty]) -> Checked {
        self.is(operands, self.ty, matches!(self.ty, Ty::Tuple(_)))?;
        match_all(self.types, &self.parts(self.ty), results).map_err(|m| format!("results: {m}"))
    }

    fn takes(&self, operands: &[Ty], result: Ty) -> Checked {
        match_all(self.types, self.args, operands).map_err(|m| format!("operands: {m}"))?;
        match_all(self.types, &[self.ty], &[result]).map_err(|m| format!("result: {m}"))
    }

    fn is(&self, operands: &[Ty], result: Ty, applies: bool) -> Checked {
        self.takes(operands, result)?;
        if applies { Ok(()) } else { Err("the operation does not apply to these types".into()) }
    }

    fn arg(&self, index: usize) -> Ty {
        self.args.get(index).copied().unwrap_or(Ty::Void)
    }

    fn parts(&self, ty: Ty) -> Vec<Ty> {
        self.types.parts(ty).iter().map(|part| part.1).collect()
    }

    fn field(&self, ty: TypeId, index: u32) -> Option<TypeId> {
        self.types.layout(ty).fields.get(index as usize).map(|field| field.1)
    }

    /// The type of the operand that stands for a Go value.
    fn passed(&self, ty: TypeId) -> Ty {
        self.types.value_ty(ty).unwrap_or(Ty::Ptr)
    }
}

fn is_canonical(ty: Ty, bits: u64) -> bool {
    match ty {
        Ty::Bool => bits <= 1,
        Ty::Int(ty) => Int::from_bits(ty, bits).bits() == bits,
        Ty::F32 => u32::try_from(bits).is_ok(),
        _ => ty.is_scalar(),
    }
}

fn unary_applies(op: UnOp, ty: Ty) -> bool {
    match op {
        UnOp::Neg => is_number(ty),
        UnOp::Not => is_int(ty) || ty == Ty::Bool,
        UnOp::Clz | UnOp::Ctz | UnOp::Popcount | UnOp::Bswap => is_int(ty),
        UnOp::Sqrt | UnOp::Abs | UnOp::Floor | UnOp::Ceil | UnOp::Trunc | UnOp::RoundEven => {
            ty.is_float()
        }
    }
}

fn binary_applies(op: BinOp, ty: Ty) -> bool {
    match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Div | BinOp::Min | BinOp::Max => {
            is_number(ty)
        }
        BinOp::And | BinOp::Or | BinOp::Xor => is_int(ty) || ty == Ty::Bool,
        BinOp::MulHigh | BinOp::Rem | BinOp::Shl | BinOp::Shr | BinOp::Rotl => is_int(ty),
        BinOp::Copysign => ty.is_float(),
    }
}

fn converts(from: Ty, to: Ty) -> bool {
    match (from, to) {
        (Ty::Ptr, word) | (word, Ty::Ptr) => is_word(word),
        (Ty::Bool, to) => is_int(to),
        _ => is_number(from) && is_number(to),
    }
}

fn is_int(ty: Ty) -> bool {
    ty.as_int().is_some()
}

fn is_word(ty: Ty) -> bool {
    matches!(ty, Ty::INT | Ty::UINT)
}

fn is_number(ty: Ty) -> bool {
    is_int(ty) || ty.is_float()
}
