//! Where a function's pointers flow: what each instruction does to the classes.

use ir::{Builtin, Cfg, EntityRef, EntitySet, FuncId, Function, Loops, Op, Ty, TypeKind, Value};

use super::classes::{Class, Classes, Lifetime};
use super::leaks::{Leak, Leaks};
use super::numbers;
use crate::Context;
use crate::analysis::known;

pub struct Flow<'a> {
    /// A value's class has the value's number.
    pub classes: Classes<'a>,
    /// The class of whatever the function returns.
    pub results: Class,
    /// What the function's calls of itself are taken to do, while its summary is being made.
    assumed: Option<&'a Leaks>,
    kept_numbers: EntitySet<Value>,
    func: &'a Function,
    cx: &'a Context<'a>,
}

impl<'a> Flow<'a> {
    pub fn new(
        func: &'a Function,
        cfg: &Cfg,
        loops: &'a Loops,
        cx: &'a Context<'a>,
        assumed: Option<&'a Leaks>,
    ) -> Flow<'a> {
        let mut classes = Classes::new(func.value_ids(), loops);
        let results = classes.fresh();
        classes.hold(results, Lifetime::Caller);
        let mut flow =
            Flow { classes, results, assumed, kept_numbers: numbers::kept(func, cfg), func, cx };
        for &param in func.params(Function::ENTRY) {
            flow.hold_content(param, Lifetime::Caller);
        }
        for &block in cfg.order() {
            // A header's parameters carry pointers from one iteration into the next.
            if let Some(id) = loops.headed_by(block) {
                func.params(block)
                    .iter()
                    .for_each(|&it| flow.hold(it, Lifetime::within(loops[id].parent)));
            }
            func.insts(block)
                .for_each(|inst| flow.visit(inst, Lifetime::within(loops.innermost(block))));
            for edge in func.edges(block) {
                let params = func.params(func.target(edge));
                params
                    .iter()
                    .zip(func.edge_args(edge))
                    .for_each(|(param, arg)| flow.join(param.index(), arg));
            }
        }
        flow
    }

    /// Notes that an allocation is on the heap, which must never point into a stack: the collector
    /// takes a variable for dead if nothing on its own stack leads to it.
    pub fn leave_on_heap(&mut self, inst: Value) {
        if let Op::New(ty)
        | Op::NewArray(ty)
        | Op::Box(ty)
        | Op::Closure { layout: ty, on_stack: false, .. }
        | Op::Builtin(Builtin::Append, ty) = self.func.op(inst)
            && self.cx.types.layout(ty).has_pointers
        {
            self.hold_content(inst, Lifetime::Escaped(inst));
        }
    }

    fn visit(&mut self, inst: Value, here: Lifetime) {
        let (func, own) = (self.func, inst.index());
        let (arg, escaped) = (|index| func.arg(inst, index), Lifetime::Escaped(inst));
        match func.op(inst) {
            Op::Slot { .. } | Op::New(_) | Op::NewArray(_) => self.hold(inst, here),
            Op::Box(_) | Op::Closure { .. } => {
                self.hold(inst, here);
                func.args(inst).for_each(|held| self.store(inst, held));
                // Whoever calls the closure, only its own code can reach the captures.
                if let Op::Closure { func: code, .. } = func.op(inst)
                    && let Some(depth) = self.leak(code, 0).depth
                {
                    self.hold_at(inst, depth.max(1), escaped);
                }
            }
            Op::Load | Op::Unbox | Op::Capture { .. } => self.load(arg(0), inst),
            Op::Store => self.store(arg(0), arg(1)),
            Op::Atomic(_) => {
                func.args(inst).skip(1).for_each(|stored| self.store(arg(0), stored));
                self.load(arg(0), inst);
            }
            Op::Copy(ty) | Op::Builtin(Builtin::CopyElems, ty) => {
                if self.cx.types.layout(ty).has_pointers {
                    let [to, from] = [0, 1].map(|index| self.classes.content(arg(index).index()));
                    self.classes.flow(from, to);
                }
            }
            Op::Global(_) => self.hold(inst, escaped),
            // Joining strings may give back one of them.
            Op::Builtin(Builtin::Concat, _) => {
                self.hold(inst, here);
                func.args(inst).for_each(|from| self.join(own, from));
            }
            Op::Builtin(
                Builtin::StringFromBytes
                | Builtin::StringFromRunes
                | Builtin::StringFromRune
                | Builtin::BytesFromString
                | Builtin::RunesFromString,
                _,
            ) => self.hold(inst, here),
            Op::Builtin(Builtin::Append, _) => {
                self.hold(inst, here);
                self.leave_on_heap(inst);
                self.join(own, arg(0));
            }
            Op::Pack
            | Op::Extract(_)
            | Op::Select
            | Op::Opaque
            | Op::FieldAddr { .. }
            | Op::ElemAddr(_)
            | Op::SliceAddr(_)
            | Op::Offset
            | Op::ChangeInterface { .. } => {
                if self.carries_pointers(inst) {
                    func.args(inst).for_each(|from| self.join(own, from));
                }
            }
            Op::Return => func.args(inst).for_each(|result| self.join(self.results, result)),
            Op::DeferFrame => func.args(inst).for_each(|result| {
                self.hold(result, Lifetime::Call);
                let content = self.classes.content(result.index());
                self.classes.flow(content, self.results);
            }),
            Op::Defer { once: true } => self.hold(arg(1), Lifetime::Call),
            Op::Call(_) | Op::CallClosure | Op::CallMethod { .. } => self.call(inst),
            Op::Builtin(Builtin::MapInsert, map) => {
                let by_address = matches!(*self.cx.types.kind(map), TypeKind::Map { key, .. } if self.cx.types.value_ty(key).is_none());
                if by_address {
                    self.hold_content(arg(1), escaped)
                } else {
                    self.hold(arg(1), escaped)
                }
                self.hold(inst, escaped);
            }
            Op::Builtin(Builtin::MapFind | Builtin::MapNext, _) | Op::Recover => {
                self.hold(inst, escaped)
            }
            Op::Convert if numbers::is_address(func, inst) && !self.kept_numbers.contains(inst) => {
            }
            Op::Convert | Op::Panic | Op::Defer { once: false } | Op::Machine(_) => {
                func.args(inst).chain([inst]).for_each(|value| self.hold(value, escaped));
            }
            // These neither keep a pointer nor pass one on. There is no wildcard, so that a new
            // operation does not compile until it is decided on. What an edge passes is in `new`.
            Op::Param
            | Op::Const(_)
            | Op::String(_)
            | Op::Descriptor(_)
            | Op::TypeWord { .. }
            | Op::Unary(_)
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Fma
            | Op::Bitcast
            | Op::Vector(_)
            | Op::LoadStrided
            | Op::Clear(_)
            | Op::Check(_)
            | Op::Assert(_)
            | Op::HasType { .. }
            | Op::HasCode(_)
            | Op::RunDefers
            | Op::KeepAlive
            | Op::Jump
            | Op::Branch
            | Op::Switch
            | Op::Unreachable => {}
            // A map is always on the heap, and keeps a key only when it is inserted.
            Op::Builtin(
                Builtin::ClearElems
                | Builtin::Equal
                | Builtin::IfaceEqual
                | Builtin::TypeTag
                | Builtin::FailAssertion
                | Builtin::DecodeRune
                | Builtin::MakeMap
                | Builtin::MapLen
                | Builtin::MapDelete
                | Builtin::MapClear
                | Builtin::MapRange,
                _,
            ) => {}
        }
    }

    fn call(&mut self, call: Value) {
        let (func, escaped) = (self.func, Lifetime::Escaped(call));
        let callee = known::callee(func, self.cx.types, call);
        for (index, arg) in func.args(call).enumerate() {
            let leak = match callee {
                Some(callee) => self.leak(callee, index),
                // What a closure does with its captures was settled where it was made.
                None if index == 0 && func.op(call) == Op::CallClosure => Leak::NOTHING,
                None => Leak::ALL,
            };
            if leak.is_returned {
                self.join(call.index(), arg);
            }
            leak.depth.into_iter().for_each(|depth| self.hold_at(arg, depth, escaped));
        }
        // Others may be able to reach what a result points to.
        self.hold_content(call, escaped)
    }

    fn leak(&self, callee: FuncId, param: usize) -> Leak {
        let summarized = || Some(&self.cx.summary(callee)?.leaks);
        match self.assumed.filter(|_| callee == self.cx.id).or_else(summarized) {
            Some(leaks) => leaks.params.get(param).copied().unwrap_or(Leak::ALL),
            None if self.cx.program.funcs[callee].attributes.noescape => Leak::CONTENT,
            None => Leak::ALL,
        }
    }

    fn load(&mut self, address: Value, value: Value) {
        if self.carries_pointers(value) {
            let content = self.classes.content(address.index());
            self.classes.flow(content, value.index());
        }
    }

    /// Makes `value` part of what the objects of `address` hold.
    fn store(&mut self, address: Value, value: Value) {
        if self.carries_pointers(value) {
            let content = self.classes.content(address.index());
            self.classes.flow(value.index(), content);
        }
    }

    fn join(&mut self, class: Class, value: Value) {
        if self.carries_pointers(value) {
            self.classes.flow(value.index(), class);
        }
    }

    fn hold(&mut self, value: Value, lifetime: Lifetime) {
        self.hold_at(value, 0, lifetime);
    }

    fn hold_content(&mut self, value: Value, lifetime: Lifetime) {
        self.hold_at(value, 1, lifetime);
    }

    /// Holds the pointers that are `depth` loads away from `value`.
    fn hold_at(&mut self, value: Value, depth: u8, lifetime: Lifetime) {
        if self.carries_pointers(value) {
            let class = (0..depth).fold(value.index(), |class, _| self.classes.content(class));
            self.classes.hold(class, lifetime);
        }
    }

    /// Constants are left out, or one shared `nil` would tie unrelated classes together.
    fn carries_pointers(&self, value: Value) -> bool {
        let op = self.func.op(value);
        match self.func.ty(value) {
            _ if op.is_constant() && !matches!(op, Op::Global(_)) => false,
            Ty::Tuple(tuple) => self.cx.types.layout(tuple).has_pointers,
            ty => ty == Ty::Ptr || ty.is_composite(),
        }
    }
}
