//! What the interpreter does for one instruction that is not a terminator.

use smallvec::{SmallVec, smallvec};

use super::{Interpreter, Stop, Words, words_of};
use crate::eval::{self, Scalar};
use crate::{
    Address, Builtin, EntityRef, FuncId, Function, GlobalId, Op, Ty, TypeId, Value, VectorOp,
};

impl Interpreter<'_> {
    pub(super) fn step(
        &mut self,
        func: &Function,
        inst: Value,
        args: &[&Words],
    ) -> Result<Words, Stop> {
        let (op, ty, types) = (func.op(inst), func.ty(inst), &self.program.types);
        let arg_ty = |index| func.ty(func.arg(inst, index));
        let word = |index: usize| args[index][0];
        let one = |word: u64| -> Words { smallvec![word] };
        let nothing = |()| Words::new();
        let field = |ty: TypeId, index: u32| {
            word(0).wrapping_add(types.layout(ty).fields[index as usize].0)
        };
        let elem = |ty: TypeId| word(0).wrapping_add(word(1).wrapping_mul(types.size(ty)));
        let rest = || args[1..].iter().map(|&arg| arg.clone());
        Ok(match op {
            Op::String(_) | Op::Global(_) | Op::Descriptor(_) | Op::TypeWord { .. } => {
                self.constant(op)?
            }
            Op::Compare(cmp) if arg_ty(0) == Ty::Str => {
                let order = self.string(args[0])?.cmp(&self.string(args[1])?);
                one(eval::holds(cmp, Some(order)).into())
            }
            Op::Vector(op) => vector(op, func, inst, args),
            Op::Select if arg_ty(0) == Ty::Bool => args[if word(0) != 0 { 1 } else { 2 }].clone(),
            Op::Convert if arg_ty(0) == Ty::Ptr && self.at_run_time => args[0].clone(),
            Op::Convert if ty == Ty::Ptr || arg_ty(0) == Ty::Ptr => {
                return Err(Stop::Unsupported(op));
            }
            Op::Const(_)
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Fma
            | Op::Select
            | Op::Convert
            | Op::Bitcast => {
                return self.arithmetic(func, inst, args);
            }
            Op::Pack => args.iter().copied().flatten().copied().collect(),
            Op::Extract(part) => {
                let before = &types.parts(arg_ty(0))[..part as usize];
                let start: usize = before.iter().map(|part| types.scalars(part.1).len()).sum();
                args[0][start..start + types.scalars(ty).len()].into()
            }
            Op::FieldAddr { ty, field: index } => one(field(ty, index)),
            Op::SliceAddr(_) if word(2) == 0 => one(word(0)),
            Op::ElemAddr(ty) | Op::SliceAddr(ty) => one(elem(ty)),
            Op::Offset => one(word(0).wrapping_add(word(1))),
            Op::Slot { ty, count, .. } => one(self.allocate(ty, count.into())?),
            Op::New(ty) => one(self.allocate(ty, 1)?),
            Op::NewArray(ty) => one(self.allocate(ty, word(0))?),
            Op::Load | Op::Unbox => self.load(word(0), ty)?,
            Op::LoadStrided => (0..ty.lanes().into())
                .map(|lane| {
                    Ok(self.load(word(0).wrapping_add(word(1).wrapping_mul(lane)), ty.lane())?[0])
                })
                .collect::<Result<_, Stop>>()?,
            Op::Store => self.store(word(0), arg_ty(1), args[1]).map(nothing)?,
            Op::Copy(ty) => self.builtin(Builtin::CopyElems, ty, &[args[0], args[1], &one(1)])?,
            Op::Clear(ty) => self.builtin(Builtin::ClearElems, ty, &[args[0], &one(1)])?,
            Op::Check(check) | Op::Assert(check) => {
                let scalars: Vec<_> =
                    (0..args.len()).map(|i| Scalar { ty: arg_ty(i), bits: word(i) }).collect();
                match (eval::passes(check, &scalars), op) {
                    (true, _) => Words::new(),
                    (false, Op::Check(_)) => {
                        return Err(Stop::Check(check, scalars.iter().map(|s| s.bits).collect()));
                    }
                    (false, _) => return Err(Stop::Undefined("a check that was proved to pass")),
                }
            }
            Op::Box(boxed) => {
                let address = self.allocate(boxed, 1)?;
                self.store(address, arg_ty(0), args[0]).map(|()| one(address))?
            }
            Op::HasType { concrete, .. } => {
                one((self.dynamic_type(args[0]) == Some(concrete)).into())
            }
            Op::Builtin(Builtin::TypeTag, _) => {
                one(self.dynamic_type(args[0]).map_or(0, |ty| types.tag(ty).into()))
            }
            Op::ChangeInterface { to, .. } => match self.dynamic_type(args[0]) {
                Some(concrete) if types.implements(concrete, to) => args[0].clone(),
                _ => smallvec![0, 0],
            },
            Op::Closure { func: code, layout, .. } => {
                let closure = self.closure(code, types.size(layout))?;
                for (index, &(offset, _)) in types.layout(layout).fields[1..].iter().enumerate() {
                    self.store(closure + offset, arg_ty(index), args[index])?;
                }
                one(closure)
            }
            Op::Capture { layout, index } => self.load(field(layout, index + 1), ty)?,
            Op::Call(callee) => self.call(callee, args.iter().map(|&arg| arg.clone()).collect())?,
            Op::HasCode(code) => {
                one((self.load(word(0), Ty::UINT)?[0] == code.index() as u64).into())
            }
            Op::CallClosure => {
                let callee = FuncId::new(self.load(word(0), Ty::UINT)?[0] as usize);
                self.call(callee, std::iter::once(one(word(0))).chain(rest()).collect())?
            }
            Op::CallMethod { interface, method } => {
                let wanted = &types.interface_methods(interface)[method as usize];
                let found = self
                    .dynamic_type(args[0])
                    .and_then(|ty| types.implementation(ty, wanted)?.code);
                let callee = found.ok_or(Stop::Undefined("a call of a missing method"))?;
                self.call(callee, std::iter::once(one(args[0][1])).chain(rest()).collect())?
            }
            Op::Builtin(builtin, of) => self.builtin(builtin, of, args)?,
            Op::KeepAlive if self.at_run_time => Words::new(),
            Op::Opaque if self.at_run_time => args[0].clone(),
            _ => return Err(Stop::Unsupported(op)),
        })
    }

    /// The value of a scalar or a string that is known before the program runs.
    pub fn constant(&mut self, op: Op) -> Result<Words, Stop> {
        Ok(match op {
            Op::Const(bits) => smallvec![bits],
            Op::String(id) => smallvec![self.address_of(op)?, self.program.string(id).len() as u64],
            Op::TypeWord { concrete, .. } => smallvec![self.address_of(Op::Descriptor(concrete))?],
            _ => smallvec![self.address_of(op)?],
        })
    }

    /// Lane by lane. A scalar is a vector of one lane, and a shift's count serves every lane.
    fn arithmetic(&self, func: &Function, inst: Value, args: &[&Words]) -> Result<Words, Stop> {
        let lane_ty = |value| words_of(self.program, func.ty(value))[0].1;
        let lane = |(index, (_, ty)): (usize, (u64, Ty))| {
            let operand = |(arg, words): (Value, &&Words)| Scalar {
                ty: lane_ty(arg),
                bits: words[index % words.len()],
            };
            let operands: SmallVec<[Scalar; 3]> = func.args(inst).zip(args).map(operand).collect();
            let result = eval::apply(func.op(inst), ty, &operands);
            // A lane of a mask has every bit set where a boolean has one.
            let bits = |it: Scalar| if it.ty == ty { it.bits } else { it.bits.wrapping_neg() };
            result.map(bits).ok_or(Stop::Undefined("a division by zero"))
        };
        words_of(self.program, func.ty(inst)).into_iter().enumerate().map(lane).collect()
    }

    fn builtin(&mut self, builtin: Builtin, of: TypeId, args: &[&Words]) -> Result<Words, Stop> {
        let size = self.program.types.size(of);
        let mut bytes =
            |count: u64| self.spend(count.saturating_mul(size) / 8).map(|()| count * size);
        match builtin {
            Builtin::CopyElems => {
                bytes(args[2][0]).and_then(|len| self.memory.copy(args[0][0], args[1][0], len))?
            }
            Builtin::ClearElems => bytes(args[1][0])
                .and_then(|len| self.memory.bytes_to_write(args[0][0], len))?
                .fill(0),
            Builtin::Append => {
                let (data, len, cap) = (args[0][0], args[0][1] + args[1][0], args[0][2]);
                if len <= cap {
                    return Ok(smallvec![data, len, cap]);
                }
                // A program can see the new capacity, and only the runtime knows what it will be.
                if !self.at_run_time {
                    return Err(Stop::Unsupported(Op::Builtin(builtin, of)));
                }
                let moved = self.allocate(of, 2 * len)?;
                self.memory.copy(moved, data, args[0][1] * size)?;
                return Ok(smallvec![moved, len, 2 * len]);
            }
            Builtin::Concat | Builtin::StringFromBytes => {
                let parts: Result<Vec<_>, Stop> = args.iter().map(|arg| self.string(arg)).collect();
                let joined = parts?.concat();
                return Ok(smallvec![self.memory.allocate_copy(&joined)?, joined.len() as u64]);
            }
            Builtin::DecodeRune => {
                let (text, at) = (args[0], args[1][0]);
                let bytes = self.memory.bytes(text[0] + at, text[1].saturating_sub(at).min(4))?;
                let rune =
                    bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
                let width = rune.map_or(1, char::len_utf8) as u64;
                return Ok(smallvec![
                    rune.unwrap_or(char::REPLACEMENT_CHARACTER).into(),
                    at + width
                ]);
            }
            Builtin::FailAssertion => return Err(Stop::Panic),
            _ => return Err(Stop::Unsupported(Op::Builtin(builtin, of))),
        }
        Ok(Words::new())
    }

    fn allocate(&mut self, elem: TypeId, count: u64) -> Result<u64, Stop> {
        let size = self.program.types.size(elem).saturating_mul(count);
        self.spend(size / 64)?;
        self.memory.allocate(size)
    }

    fn closure(&mut self, code: FuncId, size: u64) -> Result<u64, Stop> {
        let closure = self.memory.allocate(size)?;
        self.memory.store(closure, code.index() as u64, 8).map(|()| closure)
    }

    /// The bytes of a string, or of a slice of bytes.
    pub fn string(&mut self, value: &[u64]) -> Result<Vec<u8>, Stop> {
        self.spend(value[1] / 8)?;
        self.memory.bytes(value[0], value[1]).map(|bytes| bytes.to_vec())
    }

    fn dynamic_type(&self, interface: &Words) -> Option<TypeId> {
        if let Op::Descriptor(ty) = self.constants.get(&interface[0])? { Some(*ty) } else { None }
    }

    /// The address of a string's bytes, a global or a descriptor, which are made on first use.
    pub fn address_of(&mut self, constant: Op) -> Result<u64, Stop> {
        if let Some(&known) = self.addresses.get(&constant) {
            return Ok(known);
        }
        let address = match constant {
            Op::String(id) => self.memory.allocate_copy(self.program.string(id))?,
            Op::Global(id) if self.at_run_time || self.program.globals[id].constant => {
                self.allocate(self.program.globals[id].ty, 1)?
            }
            Op::Descriptor(_) => self.memory.allocate(0)?,
            _ => return Err(Stop::Unsupported(constant)),
        };
        self.addresses.insert(constant, address);
        self.constants.insert(address, constant);
        if let Op::Global(id) = constant {
            self.initialize(id, address)?;
        }
        Ok(address)
    }

    fn initialize(&mut self, id: GlobalId, base: u64) -> Result<(), Stop> {
        let data = &self.program.globals[id].data;
        self.memory.write(base, &data.bytes)?;
        for &(at, address) in &data.addresses {
            let word = match address {
                Address::Global { global, offset } => self.address_of(Op::Global(global))? + offset,
                Address::Bytes(id) => self.address_of(Op::String(id))?,
                Address::Code(code) => return Err(Stop::Unsupported(Op::Call(code))),
                Address::Closure(code) => self.closure(code, 8)?,
                Address::TypeWord { concrete, .. } => self.address_of(Op::Descriptor(concrete))?,
            };
            self.memory.store(base + at, word, 8)?;
        }
        Ok(())
    }
}

fn vector(op: VectorOp, func: &Function, inst: Value, args: &[&Words]) -> Words {
    let ty = func.ty(inst);
    match (op.combiner(), args) {
        (Some(op), _) => {
            let lanes = args[0].iter().map(|&bits| Scalar { ty, bits });
            let join = |a, b| eval::apply(Op::Binary(op), ty, &[a, b]).expect("integers");
            lanes.reduce(join).map(|scalar| scalar.bits).into_iter().collect()
        }
        (None, [scalar]) => smallvec![scalar[0]; ty.lanes() as usize],
        (None, _) => (0..ty.lanes().into()).collect(),
    }
}
