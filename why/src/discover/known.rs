//! What each value of a function is known to be, in one call of it.
//!
//! The address of a variable is known as whatever the variable holds. That is enough to follow
//! `b`, `b.N` and function values through captures, which is all that is asked here.

use std::rc::Rc;

use std::sync::Arc;

use ir::{
    BinOp, Builtin, Cfg, FuncId, Function, Op, Program, SecondaryMap, Ty, TypeKind, Value, part,
};
use rustc_hash::FxHashMap;

use super::{is_in_test_file, testing_method};
use crate::usage;

/// Each round carries facts once more around a loop, or through a variable.
const ROUNDS: usize = 3;
/// How many functions that return a function are looked into.
const MAX_FACTORIES: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Known {
    #[default]
    Nothing,
    /// The `*testing.B`, or something that holds it.
    Bench,
    /// Computed from `b.N`, `b.Loop` or `pb.Next`.
    Count,
    /// More exactly: a number in proportion to `b.N`, or a string or slice of such a length.
    Extent,
    /// In a sub-benchmark, the parent's `*testing.B`, and what is computed from its `N`.
    OuterBench,
    OuterCount,
    Text(Rc<str>),
    /// A function value, with its captures.
    Func(FuncId, Rc<[Known]>),
}

impl Known {
    pub fn holds_bench(&self) -> bool {
        self.holds(&Known::Bench)
    }

    pub fn holds_count(&self) -> bool {
        self.holds(&Known::Count) || self.holds(&Known::Extent)
    }

    pub fn is_count(&self) -> bool {
        matches!(self, Known::Count | Known::Extent)
    }

    /// The same, as a sub-benchmark sees it.
    pub fn inherited(&self) -> Known {
        match self {
            Known::Bench => Known::OuterBench,
            Known::Count | Known::Extent => Known::OuterCount,
            Known::Func(id, captures) => {
                Known::Func(*id, captures.iter().map(Known::inherited).collect())
            }
            _ => self.clone(),
        }
    }

    fn holds(&self, wanted: &Known) -> bool {
        match self {
            Known::Func(_, captures) => captures.iter().any(|capture| capture.holds(wanted)),
            _ => self == wanted,
        }
    }
}

pub struct Frame<'a> {
    pub program: &'a Program,
    pub id: FuncId,
    pub func: &'a Function,
    pub cfg: Arc<Cfg>,
    pub insts: Vec<Value>,
    known: SecondaryMap<Value, Known>,
    /// What is stored in each variable, and whether it fills the variable.
    stored: FxHashMap<Value, Vec<(Value, bool)>>,
    factories: u32,
}

impl<'a> Frame<'a> {
    pub fn new(program: &'a Program, id: FuncId, args: &[Known], factories: u32) -> Frame<'a> {
        let func = &program.funcs[id];
        let cfg = Cfg::new(func);
        let insts = cfg.insts(func);
        let mut stored = FxHashMap::<Value, Vec<(Value, bool)>>::default();
        for &store in insts.iter().filter(|&&inst| func.op(inst) == Op::Store) {
            let [address, value] = func.operands(store);
            let is_field = matches!(func.op(address), Op::FieldAddr { .. });
            let variable = if is_field { func.arg(address, 0) } else { address };
            stored.entry(variable).or_default().push((value, !is_field));
        }
        let mut known = SecondaryMap::new();
        for (&param, arg) in func.params(Function::ENTRY).iter().zip(args) {
            known[param] = arg.clone();
        }
        let values: Vec<Value> = cfg.order().iter().flat_map(|&block| func.values(block)).collect();
        let mut frame = Frame { program, id, func, cfg, insts, known, stored, factories };
        for _ in 0..ROUNDS {
            for &value in &values[func.params(Function::ENTRY).len()..] {
                frame.known[value] = frame.derive(value);
            }
        }
        frame
    }

    pub fn known(&self, value: Value) -> &Known {
        &self.known[value]
    }

    pub fn callee(&self, call: Value) -> Option<FuncId> {
        match self.func.op(call) {
            Op::Call(callee) => Some(callee),
            Op::CallClosure => match self.known[self.func.arg(call, 0)] {
                Known::Func(callee, _) => Some(callee),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn closures(&self) -> impl Iterator<Item = &Known> {
        let made = self.insts.iter().filter(|&&it| matches!(self.func.op(it), Op::Closure { .. }));
        made.map(|&closure| &self.known[closure])
    }

    pub fn reads_count(&self) -> bool {
        self.counts().next().is_some()
    }

    /// The reads of this benchmark's own `b.N`, and the calls of `b.Loop` and `pb.Next`.
    pub fn counts(&self) -> impl Iterator<Item = Value> {
        let is_own =
            |&inst: &Value| is_count(self.program, self.func, inst) && self.known[inst].is_count();
        self.insts.iter().copied().filter(is_own)
    }

    /// The method of package `testing` that `inst` calls, unless on the parent's `b`.
    pub fn own_method(&self, inst: Value) -> Option<&'a str> {
        let method = testing_method(self.program, self.func, inst)?;
        (self.known[self.func.arg(inst, 0)] != Known::OuterBench).then_some(method)
    }

    /// Whether `b` is put where it cannot be followed.
    pub fn loses_bench(&self) -> bool {
        let is_variable =
            |address: Value| matches!(self.func.op(address), Op::New(_) | Op::Slot { .. });
        self.stored.iter().any(|(&address, values)| {
            !is_variable(address) && values.iter().any(|it| self.known[it.0].holds_bench())
        })
    }

    fn derive(&self, value: Value) -> Known {
        let func = self.func;
        let first = || self.known[func.arg(value, 0)].clone();
        match func.op(value) {
            _ if is_count(self.program, func, value) => match first() {
                Known::OuterBench => Known::OuterCount,
                _ if func.op(value) == Op::Load => Known::Extent,
                _ => Known::Count,
            },
            _ if self.is_extent(value) => Known::Extent,
            Op::String(text) => {
                Known::Text(String::from_utf8_lossy(self.program.string(text)).into())
            }
            Op::Closure { func: id, .. } => {
                Known::Func(id, func.args(value).map(|arg| self.known[arg].clone()).collect())
            }
            Op::Capture { index, .. } => match first() {
                Known::Func(_, captures) => {
                    captures.get(index as usize).cloned().unwrap_or_default()
                }
                _ => Known::Nothing,
            },
            Op::Param => self
                .join(usage::inputs(func, &self.cfg, value).into_iter().filter(|&it| it != value)),
            Op::New(_) | Op::Slot { .. } => match self.stored.get(&value).map(Vec::as_slice) {
                Some(&[(only, true)]) => self.known[only].clone(),
                stores => self.mix(stores.unwrap_or_default().iter().map(|&(value, _)| value)),
            },
            Op::Load | Op::Opaque => first(),
            // An element does not depend on the length of its slice.
            Op::ElemAddr(_) => Known::Nothing,
            op if op.is_call() => self.result(value),
            _ => self.mix(func.args(value)),
        }
    }

    fn is_extent(&self, value: Value) -> bool {
        let func = self.func;
        let is = |index: usize| self.known[func.arg(value, index)] == Known::Extent;
        let is_plain = |index: usize| self.known[func.arg(value, index)] == Known::Nothing;
        match func.op(value) {
            Op::Binary(BinOp::Add | BinOp::Mul) => is(0) && is_plain(1) || is(1) && is_plain(0),
            Op::Binary(BinOp::Sub | BinOp::Div | BinOp::Shl) => is(0) && is_plain(1),
            Op::Convert | Op::Extract(part::LEN) => is(0),
            Op::Builtin(Builtin::BytesFromString | Builtin::StringFromBytes, _) => is(0),
            Op::Pack => matches!(func.ty(value), Ty::Slice | Ty::Str) && is(part::LEN as usize),
            _ => false,
        }
    }

    /// What is known of one of several values.
    fn join(&self, values: impl Iterator<Item = Value>) -> Known {
        let values: Vec<Value> = values.collect();
        match values.split_first() {
            Some((&first, rest)) if rest.iter().all(|&it| self.known[it] == self.known[first]) => {
                self.known[first].clone()
            }
            _ => self.mix(values.into_iter()),
        }
    }

    /// What is known of something that is made from these values.
    fn mix(&self, values: impl Iterator<Item = Value>) -> Known {
        values.fold(Known::Nothing, |so_far, value| match (&so_far, &self.known[value]) {
            (Known::Bench, _) | (_, Known::Bench) => Known::Bench,
            (Known::Count, _) | (_, Known::Count | Known::Extent) => Known::Count,
            (_, outer @ (Known::OuterBench | Known::OuterCount)) => outer.clone(),
            _ => so_far,
        })
    }

    fn result(&self, call: Value) -> Known {
        let args: Vec<Known> = self.func.args(call).map(|arg| self.known[arg].clone()).collect();
        let may_make_function = |&callee: &FuncId| {
            let callee = &self.program.funcs[callee];
            self.func.ty(call) == Ty::Ptr
                && callee.has_body()
                && is_in_test_file(self.program, callee)
        };
        match self.callee(call).filter(may_make_function) {
            Some(callee) if self.factories < MAX_FACTORIES => {
                let inner = Frame::new(self.program, callee, &args, self.factories + 1);
                let returns = inner.insts.iter().filter(|&&it| inner.func.op(it) == Op::Return);
                inner.join(returns.map(|&it| inner.func.arg(it, 0)))
            }
            // What makes a slice from a size is taken to make it of that size.
            _ if args.contains(&Known::Extent) && self.makes_sequence(call) => Known::Extent,
            _ if args.iter().any(Known::is_count) => Known::Count,
            _ => Known::Nothing,
        }
    }

    fn makes_sequence(&self, call: Value) -> bool {
        let prints_number = |id: FuncId| self.program.funcs[id].name.starts_with("strconv.");
        matches!(self.func.ty(call), Ty::Slice | Ty::Str)
            && !self.callee(call).is_some_and(prints_number)
    }
}

/// Whether `inst` reads `b.N`, or calls `b.Loop` or `pb.Next`.
fn is_count(program: &Program, func: &Function, inst: Value) -> bool {
    if func.op(inst) != Op::Load {
        return matches!(testing_method(program, func, inst), Some("Loop" | "Next"));
    }
    let Op::FieldAddr { ty, field } = func.op(func.arg(inst, 0)) else { return false };
    let is_b = |name: &ir::TypeName| &*name.package_path == "testing" && &*name.name == "B";
    matches!(program.types.kind(ty), TypeKind::Struct(fields) if &*fields[field as usize].name.text == "N")
        && program.types.name(ty).is_some_and(is_b)
}

/// Whether a closure is a `func(b *testing.B)`, going by what it does with its parameter.
pub fn uses_bench_parameter(program: &Program, id: FuncId) -> bool {
    let func = &program.funcs[id];
    let is_shaped = func.signature.params == [Ty::Ptr; 2] && func.signature.results.is_empty();
    is_shaped && func.has_body() && is_in_test_file(program, func) && {
        let frame = Frame::new(program, id, &[Known::Nothing, Known::Bench], MAX_FACTORIES);
        let takes_b = |call: Value| func.args(call).any(|arg| frame.known[arg] == Known::Bench);
        let hands_on = |&inst: &Value| match func.op(inst) {
            Op::Call(callee) if takes_b(inst) => {
                testing_method(program, func, inst) == Some("Run")
                    || program.funcs[callee].has_body()
                        && Frame::new(program, callee, &[], MAX_FACTORIES).reads_count()
            }
            _ => false,
        };
        frame.reads_count() || frame.insts.iter().any(hands_on)
    }
}
