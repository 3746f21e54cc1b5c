//! How many elements there are in what an address indexes. An access whose own check was proved
//! away may be made early once its index is tested against that.

use ir::{Builder, Function, Op, Ty, TypeKind, Value, part};

use super::safety::is_punned;
use crate::Context;

#[derive(Clone, Copy)]
pub enum Extent {
    LengthOf(Value),
    Count(Value),
    Constant(u64),
}

impl Extent {
    pub fn of(func: &Function, cx: &Context<'_>, address: Value) -> Option<Extent> {
        let Op::ElemAddr(elem) = func.op(address) else { return None };
        let array = func.arg(address, 0);
        let of_array = |ty| match *cx.types.kind(cx.types.underlying(ty)) {
            TypeKind::Array { elem: own, len } if own == elem => Some(Extent::Constant(len)),
            _ => None,
        };
        match func.op(array) {
            _ if is_punned(func, cx, address) => None,
            Op::Extract(part::DATA)
                if matches!(func.ty(func.arg(array, 0)), Ty::Slice | Ty::Str) =>
            {
                Some(Extent::LengthOf(func.arg(array, 0)))
            }
            Op::NewArray(own) if own == elem => Some(Extent::Count(func.arg(array, 0))),
            Op::Slot { ty, count, .. } if ty == elem => Some(Extent::Constant(count.into())),
            Op::Slot { ty, count: 1, .. } | Op::New(ty) => of_array(ty),
            Op::Global(global) => of_array(cx.program.globals[global].ty),
            _ => None,
        }
    }

    /// The number of elements, computed at the cursor. `here` gives what a value is there.
    pub fn emit(
        self,
        builder: &mut Builder<'_>,
        here: impl FnOnce(&mut Builder<'_>, Value) -> Value,
    ) -> Value {
        match self {
            Extent::LengthOf(slice) => {
                let slice = here(builder, slice);
                builder.emit(Op::Extract(part::LEN), Ty::INT, &[slice])
            }
            Extent::Count(count) => count,
            Extent::Constant(count) => builder.int(Ty::INT, count.into()),
        }
    }
}
