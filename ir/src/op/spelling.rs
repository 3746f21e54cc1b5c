//! How each operation is written and explained: its name, its immediates, and one sentence.

use smallvec::{SmallVec, smallvec};

use super::{BinOp, Builtin, Check, Cmp, MachineOp, Op, UnOp};
use crate::{Basic, EntityRef, FuncId, GlobalId, StrId, TypeId, VectorOp};

/// Something that an operation holds besides its operands.
pub enum Immediate<'a> {
    /// A constant of the instruction's type.
    Bits(&'a mut u64),
    Number(&'a mut u32),
    Flag(&'static str, &'a mut bool),
    Type(&'a mut TypeId),
    Func(&'a mut FuncId),
    Global(&'a mut GlobalId),
    String(&'a mut StrId),
    Check(&'a mut Check),
}

impl Op {
    pub fn name(self) -> &'static str {
        self.spelling().0
    }

    /// What it does, for a newcomer.
    pub fn description(self) -> &'static str {
        self.spelling().1
    }

    /// The immediates, in the order of the text form. To read them, call this on a copy.
    pub fn immediates(&mut self) -> SmallVec<[Immediate<'_>; 3]> {
        use Immediate as I;
        match self {
            Op::Const(bits) => smallvec![I::Bits(bits)],
            Op::String(string) => smallvec![I::String(string)],
            Op::Global(global) => smallvec![I::Global(global)],
            Op::Descriptor(ty)
            | Op::ElemAddr(ty)
            | Op::SliceAddr(ty)
            | Op::New(ty)
            | Op::NewArray(ty)
            | Op::Copy(ty)
            | Op::Clear(ty)
            | Op::Box(ty)
            | Op::Builtin(_, ty) => smallvec![I::Type(ty)],
            Op::TypeWord { concrete: a, interface: b }
            | Op::HasType { concrete: a, interface: b }
            | Op::ChangeInterface { from: a, to: b } => smallvec![I::Type(a), I::Type(b)],
            Op::Extract(part) => smallvec![I::Number(part)],
            Op::FieldAddr { ty, field: n }
            | Op::Capture { layout: ty, index: n }
            | Op::CallMethod { interface: ty, method: n } => smallvec![I::Type(ty), I::Number(n)],
            Op::Slot { ty, count, zeroed } => {
                smallvec![I::Type(ty), I::Number(count), I::Flag("zeroed", zeroed)]
            }
            Op::Assert(check) => smallvec![I::Check(check)],
            Op::Closure { func, layout, on_stack } => {
                smallvec![I::Func(func), I::Type(layout), I::Flag("on_stack", on_stack)]
            }
            Op::Call(func) | Op::HasCode(func) => smallvec![I::Func(func)],
            Op::Defer { once } => smallvec![I::Flag("once", once)],
            Op::Machine(op) => op.immediates(),
            _ => smallvec![],
        }
    }

    /// One of each operation, with its immediates yet to be filled in.
    #[rustfmt::skip]
    pub fn templates() -> Vec<Op> {
        let (ty, func) = (Basic::Int.id(), FuncId::new(0));
        let mut all = vec![
            Op::Const(0), Op::String(StrId::new(0)), Op::Global(GlobalId::new(0)), Op::Descriptor(ty),
            Op::TypeWord { concrete: ty, interface: ty },
            Op::Fma, Op::Select, Op::Convert, Op::Bitcast, Op::Pack, Op::Extract(0),
            Op::FieldAddr { ty, field: 0 }, Op::ElemAddr(ty), Op::SliceAddr(ty), Op::Offset,
            Op::Slot { ty, count: 1, zeroed: false }, Op::New(ty), Op::NewArray(ty),
            Op::Load, Op::LoadStrided, Op::Store, Op::Copy(ty), Op::Clear(ty), Op::Assert(Check::Nil),
            Op::Box(ty), Op::Unbox, Op::HasType { concrete: ty, interface: ty },
            Op::ChangeInterface { from: ty, to: ty },
            Op::Closure { func, layout: ty, on_stack: false }, Op::Capture { layout: ty, index: 0 },
            Op::HasCode(func), Op::Call(func), Op::CallClosure, Op::CallMethod { interface: ty, method: 0 },
            Op::DeferFrame, Op::Defer { once: false }, Op::RunDefers, Op::Recover,
            Op::KeepAlive, Op::Opaque,
            Op::Jump, Op::Branch, Op::Switch, Op::Return, Op::Panic, Op::Unreachable,
        ];
        all.extend(UnOp::ALL.iter().map(|&op| Op::Unary(op)));
        all.extend(BinOp::ALL.iter().map(|&op| Op::Binary(op)));
        all.extend(VectorOp::ALL.iter().map(|&op| Op::Vector(op)));
        all.extend(super::Atomic::ALL.iter().map(|&op| Op::Atomic(op)));
        all.extend(Cmp::ALL.iter().map(|&cmp| Op::Compare(cmp)));
        all.extend(Check::ALL.iter().map(|&check| Op::Check(check)));
        all.extend(Builtin::ALL.iter().map(|&builtin| Op::Builtin(builtin, ty)));
        all.extend(MachineOp::templates().into_iter().map(Op::Machine));
        all
    }

    #[rustfmt::skip]
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Op::Param => ("param", "Takes the value that the edge into this block passed. Textbooks call it a phi."),
            Op::Const(_) => ("const", "A constant."),
            Op::String(_) => ("string", "A constant string."),
            Op::Global(_) => ("global", "The address of a package-level variable, or of constant data."),
            Op::Descriptor(_) => ("descriptor", "The address of the run-time description of a type."),
            Op::TypeWord { .. } => ("type_word", "The word that tells an interface value its dynamic type and methods."),
            Op::Unary(op) => (op.name(), op.description()),
            Op::Binary(op) => (op.name(), op.description()),
            Op::Compare(cmp) => (cmp.name(), cmp.description()),
            Op::Vector(op) => (op.name(), op.description()),
            Op::Fma => ("fma", "Multiplies and adds with a single rounding."),
            Op::Select => ("select", "Picks one of two values by a condition, without branching."),
            Op::Convert => ("convert", "Converts a value to another numeric type."),
            Op::Bitcast => ("bitcast", "Reads the same bits as a float, or as an integer."),
            Op::Pack => ("pack", "Joins parts into a string, slice, interface or small struct."),
            Op::Extract(_) => ("extract", "Takes one part of a string, slice, interface or small struct."),
            Op::FieldAddr { .. } => ("field_addr", "The address of a field of a struct."),
            Op::ElemAddr(_) => ("elem_addr", "The address of an element of an array or slice."),
            Op::SliceAddr(_) => ("slice_addr", "The address at which a reslice starts."),
            Op::Offset => ("offset", "Adds a number of bytes to an address."),
            Op::Slot { .. } => ("slot", "The address of a variable on the stack."),
            Op::New(_) => ("new", "Allocates a variable on the heap."),
            Op::NewArray(_) => ("new_array", "Allocates the elements of a slice on the heap."),
            Op::Load => ("load", "Reads a value from memory."),
            Op::LoadStrided => ("load_strided", "Reads a vector whose lanes lie a fixed distance apart."),
            Op::Store => ("store", "Writes a value to memory."),
            Op::Copy(_) => ("copy", "Copies an array or large struct to the first address from the second."),
            Op::Clear(_) => ("clear", "Zeroes an array or large struct."),
            Op::Check(check) => (check.name(), check.description()),
            Op::Assert(_) => ("assert", "A check that was proved to pass, kept by -verify to test the proof."),
            Op::Box(_) => ("box", "Copies a value to the heap, for an interface to point at."),
            Op::Unbox => ("unbox", "Reads the value that an interface points at."),
            Op::HasType { .. } => ("has_type", "Whether an interface value has this dynamic type."),
            Op::ChangeInterface { .. } => ("change_interface", "Converts to another interface type, giving nil if it cannot."),
            Op::Closure { .. } => ("closure", "Makes a function value from code and what it captures."),
            Op::Capture { .. } => ("capture", "Reads something that this closure captured."),
            Op::HasCode(_) => ("has_code", "Whether a function value runs this code."),
            Op::Call(_) => ("call", "Calls a known function."),
            Op::CallClosure => ("call_closure", "Calls a function value."),
            Op::CallMethod { .. } => ("call_method", "Calls a method through an interface."),
            Op::Builtin(builtin, _) => (builtin.name(), builtin.description()),
            Op::DeferFrame => ("defer_frame", "Starts this function's list of deferred calls. A recovered panic returns from here."),
            Op::Defer { .. } => ("defer", "Adds a call to the list of deferred calls."),
            Op::RunDefers => ("run_defers", "Makes the deferred calls, the latest first."),
            Op::Recover => ("recover", "Stops a panic, and gives its value."),
            Op::KeepAlive => ("keep_alive", "Uses a value, so that no pass may remove the work behind it."),
            Op::Atomic(op) => (op.name(), op.description()),
            Op::Opaque => ("opaque", "Uses a value and gives it back, hidden from every pass."),
            Op::Machine(op) => op.spelling(),
            Op::Jump => ("jump", "Goes to another block."),
            Op::Branch => ("branch", "Goes to the first block if the condition is true, and else to the second."),
            Op::Switch => ("switch", "Goes to the block with this index in a table, or else to the last."),
            Op::Return => ("return", "Returns from the function."),
            Op::Panic => ("panic", "Panics with a value."),
            Op::Unreachable => ("unreachable", "Never runs: what comes before it does not return."),
        }
    }
}
