//! What the instructions of a function say about its integers and booleans. This is written from
//! the documentation of [`ir::Op`], and nothing in it comes from the prover.

use ir::{BinOp, Builtin, Check, Cmp, Function, IntTy, Linkage, Op, Program, Ty, Value, part};
use passes::claims::{Expr, Quantity};

pub type Term = Expr<Quantity>;

#[derive(Clone, Copy)]
pub struct Meaning<'a> {
    pub program: &'a Program,
    pub func: &'a Function,
}

impl Meaning<'_> {
    pub fn value(self, value: Value) -> Term {
        match self.func.op(value) {
            op @ Op::Const(_) => Expr::constant(op, self.func.ty(value)),
            _ => Expr::Leaf((value, None), self.func.ty(value)),
        }
    }

    pub fn quantity(self, (value, part): Quantity) -> Term {
        if part.is_some() { Expr::Leaf((value, part), Ty::INT) } else { self.value(value) }
    }

    /// How a quantity is computed from others. Any other, such as what is loaded, may be anything.
    pub fn definition(self, (value, part): Quantity) -> Option<Term> {
        let func = self.func;
        let (op, arg) = (func.op(value), |index| func.arg(value, index));
        match (op, part) {
            (Op::Pack, Some(part)) => Some(self.value(arg(part as usize))),
            (Op::String(id), Some(_)) => Some(int(self.program.string(id).len() as i128)),
            (Op::Select, Some(_)) => {
                let [a, b] = [1, 2].map(|index| self.quantity((arg(index), part)));
                Some(Expr::Apply(op, Ty::INT, vec![self.value(arg(0)), a, b]))
            }
            (
                Op::Builtin(Builtin::BytesFromString | Builtin::StringFromBytes, _),
                Some(part::LEN),
            ) => Some(len(arg(0))),
            (Op::Extract(part @ (part::LEN | part::CAP)), None) if is_sequence(func.ty(arg(0))) => {
                Some(self.quantity((arg(0), Some(part))))
            }
            (Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Convert, None) => {
                let is_known = func.args(value).chain([value]).all(|it| is_modelled(func.ty(it)));
                let args = || func.args(value).map(|arg| self.value(arg)).collect();
                is_known.then(|| Expr::Apply(op, func.ty(value), args()))
            }
            _ => None,
        }
    }

    /// What holds of any length or capacity. One that is packed from its parts is not trusted.
    pub fn limits(self, (whole, part): Quantity) -> Option<Term> {
        let (this, ty) = (self.quantity((whole, Some(part?))), self.func.ty(whole));
        let least = if part? == part::CAP { len(whole) } else { int(0) };
        let most = int(self.program.types.longest(ty));
        (!matches!(self.func.op(whole), Op::Pack | Op::Select)).then(|| between(least, this, most))
    }

    /// What holds once an instruction has run, beyond its definition.
    pub fn promise(self, inst: Value) -> Option<Term> {
        let func = self.func;
        let (this, arg) = (self.value(inst), |index| func.arg(inst, index));
        match func.op(inst) {
            Op::Check(_) => self.passes(inst),
            Op::Builtin(Builtin::Append, _) => {
                Some(equal(len(inst), len(arg(0)) + self.value(arg(1))))
            }
            Op::Builtin(Builtin::Concat, _) => {
                Some(equal(len(inst), func.args(inst).map(len).reduce(|a, b| a + b)?))
            }
            Op::Builtin(Builtin::MapLen, _) => {
                Some(between(int(0), this, int(self.program.types.longest(Ty::Ptr))))
            }
            Op::Extract(part) if matches!(func.op(arg(0)), Op::Builtin(Builtin::DecodeRune, _)) => {
                if part == 0 {
                    return Some(between(int(0), this.to(IntTy::I64), int(char::MAX as i128)));
                }
                let [text, offset] = func.operands(arg(0));
                let offset = self.value(offset);
                Some(
                    offset.clone().compare(Cmp::Lt, this.clone())
                        & this.clone().compare(Cmp::Le, len(text).binary(BinOp::Min, offset + 4)),
                )
            }
            Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) if func.ty(arg(0)) == Ty::Str => {
                let (same, [a, b]) = (if cmp == Cmp::Eq { this } else { !this }, [arg(0), arg(1)]);
                let has_bytes = (len(a) + len(b)).compare_with(Cmp::Ne, 0);
                Some(Expr::Apply(
                    Op::Select,
                    Ty::Bool,
                    vec![same, equal(len(a), len(b)), has_bytes],
                ))
            }
            Op::Call(callee) if matches!(&self.program.funcs[callee].linkage, Linkage::Runtime(it) if it == "rt_index_byte") => {
                Some(between(int(-1), this, len(arg(0)) - 1))
            }
            _ => None,
        }
    }

    /// The test that the machine makes for a check on integers.
    pub fn passes(self, check: Value) -> Option<Term> {
        let Op::Check(kind) = self.func.op(check) else { return None };
        let operand = |index| self.value(self.func.arg(check, index));
        let unsigned = |index| operand(index).to(IntTy::U64);
        Some(match kind {
            Check::Nil => return None,
            Check::Divisor => operand(0).compare_with(Cmp::Ne, 0),
            Check::Shift => !operand(0).compare_with(Cmp::Lt, 0),
            Check::Bounds => unsigned(0).compare(Cmp::Lt, unsigned(1)),
            _ => unsigned(0).compare(Cmp::Le, unsigned(1)),
        })
    }

    /// When a block leaves by an edge, unless it always does.
    pub fn condition(self, edge: ir::EdgeId) -> Option<Term> {
        let terminator = self.func.terminator(edge.from);
        let tested = || self.value(self.func.arg(terminator, 0));
        let is_last = edge.index as usize + 1 == self.func.edges(edge.from).len();
        match (self.func.op(terminator), is_last) {
            (Op::Branch, false) => Some(tested()),
            (Op::Branch, true) => Some(!tested()),
            (Op::Switch, false) => Some(tested().compare_with(Cmp::Eq, edge.index.into())),
            (Op::Switch, true) => Some(!tested().compare_with(Cmp::Lt, edge.index.into())),
            _ => None,
        }
    }

    /// The parts of a value that can be spoken of.
    pub fn quantities(self, value: Value) -> impl Iterator<Item = Quantity> {
        let parts: &[Option<u32>] = match self.func.ty(value) {
            Ty::Str => &[Some(part::LEN)],
            Ty::Slice => &[Some(part::LEN), Some(part::CAP)],
            ty if is_modelled(ty) => &[None],
            _ => &[],
        };
        parts.iter().map(move |&part| (value, part))
    }
}

pub fn is_modelled(ty: Ty) -> bool {
    matches!(ty, Ty::Bool | Ty::Int(_))
}

fn is_sequence(ty: Ty) -> bool {
    matches!(ty, Ty::Str | Ty::Slice)
}

fn len(whole: Value) -> Term {
    Expr::Leaf((whole, Some(part::LEN)), Ty::INT)
}

fn int(number: i128) -> Term {
    Expr::int(IntTy::I64, number)
}

pub fn equal(a: Term, b: Term) -> Term {
    a.compare(Cmp::Eq, b)
}

fn between(least: Term, this: Term, most: Term) -> Term {
    least.compare(Cmp::Le, this.clone()) & this.compare(Cmp::Le, most)
}

/// Whether `test` holds of some leaf.
pub fn any_leaf<Leaf>(expr: &Expr<Leaf>, test: &mut impl FnMut(&Leaf) -> bool) -> bool {
    match expr {
        Expr::Leaf(leaf, _) => test(leaf),
        Expr::Apply(_, _, args) => args.iter().any(|arg| any_leaf(arg, test)),
    }
}
