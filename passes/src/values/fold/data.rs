//! Loads from memory that never changes: boxes, constant strings and the compiler's constant data.
//! A package-level variable is never taken for a constant.

use ir::{Address, Function, Int, Op, Ty, Value, part};

use super::simplify::Simpler;
use crate::Context;
use crate::algebra::Expr;

/// Data with more addresses than this is not searched.
const MOST_ADDRESSES: usize = 64;
const DEEPEST_ADDRESS: usize = 8;

/// The contents of an object. Past the end of `bytes` they are zero.
struct Contents<'a> {
    size: u64,
    bytes: &'a [u8],
    addresses: &'a [(u64, Address)],
}

pub fn simplify_load(func: &Function, cx: &Context<'_>, load: Value) -> Option<Simpler> {
    let address = func.arg(load, 0);
    if let Op::Box(_) = func.op(address) {
        let boxed = Some(func.arg(address, 0))
            .filter(|&it| cx.types.same_shape(func.ty(it), func.ty(load)))?;
        return Simpler::is("unbox-of-box", "the value is boxed here", Expr::of(func, boxed));
    }
    let (contents, offset) = locate(func, cx, address)?;
    let end = offset.checked_add(cx.types.value_size(func.ty(load)))?;
    if end > contents.size || contents.addresses.len() > MOST_ADDRESSES {
        return None;
    }
    Simpler::is(
        "constant-data",
        "it reads constant data",
        contents.read(cx, offset, func.ty(load))?,
    )
}

/// The constant object that an address points into, and how far.
fn locate<'a>(
    func: &Function,
    cx: &Context<'a>,
    mut address: Value,
) -> Option<(Contents<'a>, u64)> {
    let mut offset = 0u64;
    for _ in 0..DEEPEST_ADDRESS {
        let distance = match func.op(address) {
            Op::FieldAddr { ty, field } => cx.types.layout(ty).fields[field as usize].0,
            Op::ElemAddr(elem) => {
                func.constant(func.arg(address, 1))?.checked_mul(cx.types.size(elem))?
            }
            Op::Offset => func.constant(func.arg(address, 1))?,
            Op::Extract(part::DATA) => {
                let Op::String(id) = func.op(func.arg(address, 0)) else { return None };
                let bytes = cx.program.string(id);
                return Some((
                    Contents { size: bytes.len() as u64, bytes, addresses: &[] },
                    offset,
                ));
            }
            Op::Global(id) => {
                let global = Some(&cx.program.globals[id]).filter(|global| global.constant)?;
                let (bytes, addresses) = (&global.data.bytes, &global.data.addresses);
                return Some((
                    Contents { size: cx.types.size(global.ty), bytes, addresses },
                    offset,
                ));
            }
            _ => return None,
        };
        (address, offset) = (func.arg(address, 0), offset.checked_add(distance)?);
    }
    None
}

impl Contents<'_> {
    fn read(&self, cx: &Context<'_>, offset: u64, ty: Ty) -> Option<Expr<Value>> {
        let size = cx.types.value_size(ty);
        let overlaps = |&&(at, _): &&(u64, Address)| at < offset + size && offset < at + 8;
        let op = match (ty, self.addresses.iter().find(overlaps)) {
            (Ty::Str, Some(&(at, Address::Bytes(id)))) if at == offset => {
                let is_whole = self.bits(offset + 8, 8) == cx.program.string(id).len() as u64;
                is_whole.then_some(Op::String(id))?
            }
            _ if ty.is_composite() => {
                let parts =
                    cx.types.parts(ty).into_iter().map(|(at, ty)| self.read(cx, offset + at, ty));
                return Some(Expr::Apply(Op::Pack, ty, parts.collect::<Option<_>>()?));
            }
            (Ty::Ptr, Some(&(at, address))) if at == offset => match address {
                Address::Global { global, offset: 0 } => Op::Global(global),
                Address::TypeWord { concrete, interface } => Op::TypeWord { concrete, interface },
                _ => return None,
            },
            (Ty::Int(int), None) => Op::Const(Int::from_bits(int, self.bits(offset, size)).bits()),
            (Ty::Bool | Ty::Float(_), None) => Op::Const(self.bits(offset, size)),
            (Ty::Ptr, None) if self.bits(offset, size) == 0 => Op::Const(0),
            _ => return None,
        };
        Some(Expr::constant(op, ty))
    }

    fn bits(&self, offset: u64, size: u64) -> u64 {
        let byte = |at: u64| u64::from(self.bytes.get(at as usize).copied().unwrap_or(0));
        (offset..offset + size).rev().fold(0, |bits, at| bits << 8 | byte(at))
    }
}
