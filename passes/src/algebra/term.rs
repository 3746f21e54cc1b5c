//! The language of the e-graph, what is known of each class, and what each operation costs.

use egg::{Analysis, CostFunction, DidMerge, Id, Language};
use ir::{BinOp, Cmp, Function, Int, IntTy, Op, Ty, UnOp, Value};
use smallvec::SmallVec;

use crate::analysis::range::Range;

pub type Graph = egg::EGraph<Term, Inputs>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    /// A value that the function has computed already, by its place in [`Inputs`].
    Input(usize),
    Const(Int),
    Unary(UnOp),
    Binary(BinOp),
    Compare(Cmp),
    Select,
    Convert(IntTy),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    pub head: Head,
    pub args: SmallVec<[Id; 3]>,
}

/// What is known of every term in a class. A boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub ty: Ty,
    pub range: Range,
}

#[derive(Clone, Debug, Default)]
pub struct Inputs(pub Vec<Known>);

/// Roughly half-cycles of latency on x86-64.
pub struct Latency;

impl Head {
    pub fn new(op: Op, ty: Ty) -> Option<Head> {
        Some(match op {
            Op::Const(bits) => Head::Const(Int::from_bits(ty.as_int()?, bits)),
            Op::Unary(op) => Head::Unary(op),
            Op::Binary(op) => Head::Binary(op),
            Op::Compare(cmp) => Head::Compare(cmp),
            Op::Select => Head::Select,
            Op::Convert => Head::Convert(ty.as_int()?),
            _ => return None,
        })
    }

    /// What a value computes, if it is arithmetic on integers that cannot fail.
    #[inline]
    pub fn of(func: &Function, value: Value) -> Option<Head> {
        let head = Head::new(func.op(value), func.ty(value))?;
        let typed = match head {
            Head::Compare(_) | Head::Convert(_) => func.arg(value, 0),
            Head::Binary(BinOp::Div | BinOp::Rem) => {
                func.constant(func.arg(value, 1)).filter(|&divisor| divisor != 0)?;
                value
            }
            _ => value,
        };
        func.ty(typed).as_int().map(|_| head)
    }

    pub fn named(name: &str) -> Option<Head> {
        let binary = BinOp::from_name(name).map(Head::Binary);
        binary
            .or_else(|| UnOp::from_name(name).map(Head::Unary))
            .or_else(|| Cmp::from_name(name).map(Head::Compare))
            .or((name == "select").then_some(Head::Select))
    }

    /// An input has no operation.
    pub fn op(self) -> Option<Op> {
        Some(match self {
            Head::Input(_) => return None,
            Head::Const(int) => Op::Const(int.bits()),
            Head::Unary(op) => Op::Unary(op),
            Head::Binary(op) => Op::Binary(op),
            Head::Compare(cmp) => Op::Compare(cmp),
            Head::Select => Op::Select,
            Head::Convert(_) => Op::Convert,
        })
    }

    /// A number below 64 for each operation, for tables and sets.
    pub fn number(self) -> usize {
        match self {
            Head::Input(_) | Head::Const(_) | Head::Convert(_) => 0,
            Head::Select => 1,
            Head::Compare(cmp) => 2 + cmp as usize,
            Head::Unary(op) => 2 + Cmp::ALL.len() + op as usize,
            Head::Binary(op) => 2 + Cmp::ALL.len() + UnOp::ALL.len() + op as usize,
        }
    }

    pub fn is_commutative(self) -> bool {
        match self {
            Head::Binary(op) => op.is_commutative(),
            head => matches!(head, Head::Compare(Cmp::Eq | Cmp::Ne)),
        }
    }

    pub fn cost(self) -> u32 {
        match self {
            Head::Input(_) | Head::Const(_) => 0,
            Head::Convert(_) => 1,
            Head::Binary(BinOp::Div | BinOp::Rem) => 60,
            Head::Binary(BinOp::MulHigh) => 8,
            Head::Binary(BinOp::Mul) => 5,
            Head::Binary(BinOp::Min | BinOp::Max) | Head::Select => 3,
            Head::Unary(_) | Head::Binary(_) | Head::Compare(_) => 2,
        }
    }
}

impl Term {
    pub fn leaf(head: Head) -> Term {
        Term { head, args: SmallVec::new() }
    }
}

impl Language for Term {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Term) -> bool {
        self.head == other.head
    }

    fn children(&self) -> &[Id] {
        &self.args
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.args
    }
}

impl Known {
    pub const BOOL: Known = Known { ty: Ty::Bool, range: Range::new(0, 1) };
}

impl Analysis<Term> for Inputs {
    type Data = Known;

    fn make(graph: &mut Graph, term: &Term, _: Id) -> Known {
        let arg = |index: usize| graph[term.args[index]].data;
        let int_ty = || arg(0).ty.as_int().expect("arithmetic is on integers");
        match term.head {
            Head::Input(index) => graph.analysis.0[index],
            Head::Const(int) => Known { ty: Ty::Int(int.ty()), range: Range::exactly(int.value()) },
            Head::Unary(op) => Known { range: Range::unary(op, int_ty(), arg(0).range), ..arg(0) },
            Head::Binary(op) => {
                Known { range: Range::binary(op, int_ty(), arg(0).range, arg(1).range), ..arg(0) }
            }
            Head::Compare(_) => Known::BOOL,
            Head::Select => Known { range: arg(1).range.union(arg(2).range), ..arg(1) },
            Head::Convert(ty) => Known { ty: Ty::Int(ty), range: arg(0).range.wrapped(ty) },
        }
    }

    fn merge(&mut self, into: &mut Known, from: Known) -> DidMerge {
        let range = into.range.intersection(from.range);
        let changed = DidMerge(range != into.range, range != from.range);
        into.range = range;
        changed
    }
}

impl CostFunction<Term> for Latency {
    type Cost = u32;

    fn cost<C: FnMut(Id) -> u32>(&mut self, term: &Term, mut cost_of: C) -> u32 {
        term.fold(term.head.cost(), |sum, arg| sum.saturating_add(cost_of(arg)))
    }
}
