//! A question for Z3: variables, operations of the IR on them, and assumptions.

use std::fmt::Write;

use ir::{BinOp, Int, IntTy, Op, Ty, UnOp};
use passes::claims::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{bits, integers};

/// What stands for a machine's integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theory {
    /// A whole number in the range of its type. Wrapping is written out.
    Integers,
    /// A vector of bits.
    Bits,
}

/// A boolean or an integer in a query.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub text: String,
    pub ty: Ty,
    pub constant: Option<i128>,
}

impl Symbol {
    pub fn int(&self) -> IntTy {
        self.ty.as_int().expect("it is an integer")
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}

pub struct Query {
    pub theory: Theory,
    text: String,
    names: usize,
    defined: FxHashMap<(String, Ty), Symbol>,
    said: FxHashSet<String>,
    is_exact: bool,
}

impl Query {
    pub fn new(theory: Theory) -> Query {
        let (text, defined, said) = Default::default();
        Query { theory, text, names: 0, defined, said, is_exact: true }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// If not, some result was left open, so that what is possible here may not be on a machine.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn variable(&mut self, ty: Ty) -> Symbol {
        let symbol = self.name(ty);
        _ = writeln!(self.text, "(declare-const {symbol} {})", self.sort(ty));
        if let (Theory::Integers, Ty::Int(int)) = (self.theory, ty) {
            self.assume(&integers::fits(&symbol.text, int));
        }
        symbol
    }

    pub fn assume(&mut self, claim: &str) {
        self.say(format!("(assert {claim})"));
    }

    fn say(&mut self, command: String) {
        if !self.said.contains(&command) {
            _ = writeln!(self.text, "{command}");
            self.said.insert(command);
        }
    }

    /// Writes an expression, with `leaf` for its leaves.
    pub fn term<Leaf>(
        &mut self,
        expr: &Expr<Leaf>,
        leaf: &mut impl FnMut(&mut Query, &Leaf, Ty) -> Symbol,
    ) -> Symbol {
        match expr {
            Expr::Leaf(name, ty) => leaf(self, name, *ty),
            Expr::Apply(op, ty, args) => {
                let args: Vec<Symbol> = args.iter().map(|arg| self.term(arg, leaf)).collect();
                self.apply(*op, *ty, &args)
            }
        }
    }

    pub fn apply(&mut self, op: Op, ty: Ty, args: &[Symbol]) -> Symbol {
        let all = || args.iter().map(|arg| arg.text.as_str()).collect::<Vec<&str>>().join(" ");
        let formula = match (op, ty, args) {
            (Op::Const(bits), Ty::Int(int), _) => return self.number(Int::from_bits(int, bits)),
            (Op::Const(bits), ..) => {
                return Symbol { text: (bits != 0).to_string(), ty, constant: None };
            }
            (Op::Select, ..) => Some(format!("(ite {})", all())),
            (Op::Unary(UnOp::Not), Ty::Bool, _) => Some(format!("(not {})", all())),
            (Op::Binary(BinOp::And), Ty::Bool, _) => Some(format!("(and {})", all())),
            (Op::Binary(BinOp::Or), Ty::Bool, _) => Some(format!("(or {})", all())),
            (Op::Binary(BinOp::Xor), Ty::Bool, _) => Some(format!("(xor {})", all())),
            (Op::Compare(ir::Cmp::Eq), ..) => Some(format!("(= {})", all())),
            (Op::Compare(ir::Cmp::Ne), ..) => Some(format!("(distinct {})", all())),
            (Op::Convert, Ty::Int(int), [truth @ Symbol { ty: Ty::Bool, .. }]) => {
                let [one, zero] = [1, 0].map(|number| self.number(Int::new(int, number)));
                Some(format!("(ite {truth} {one} {zero})"))
            }
            (Op::Convert, Ty::Int(int), &[Symbol { constant: Some(number), .. }]) => {
                return self.number(Int::new(int, number));
            }
            _ if self.theory == Theory::Bits => Some(bits::apply(op, ty, args)),
            _ => integers::apply(op, ty, args),
        };
        match formula {
            Some(formula) => self.define(ty, formula),
            None => self.leave_open(op, ty, args),
        }
    }

    /// All that is known of such an operation is that equal operands give equal results.
    fn leave_open(&mut self, op: Op, ty: Ty, args: &[Symbol]) -> Symbol {
        self.is_exact = false;
        let types: Vec<Ty> = args.iter().map(|arg| arg.ty).collect();
        let name = format!("|{} {types:?}|", op.name());
        self.say(format!("(declare-fun {name} ({}) Int)", "Int ".repeat(args.len())));
        let args: String = args.iter().map(|arg| format!(" {arg}")).collect();
        let result = self.define(ty, format!("({name}{args})"));
        self.assume(&integers::fits(&result.text, result.int()));
        result
    }

    /// Whether a sum of multiples, which does not wrap, is at least zero.
    pub fn is_not_negative(&mut self, multiples: &[(i128, Symbol)], constant: i128) -> Symbol {
        let formula = match self.theory {
            Theory::Integers => integers::is_not_negative(multiples, constant),
            Theory::Bits => bits::is_not_negative(multiples, constant),
        };
        self.define(Ty::Bool, formula)
    }

    pub fn number(&self, int: Int) -> Symbol {
        let text = match self.theory {
            Theory::Integers => integers::number(int.value()),
            Theory::Bits => bits::number(int.value(), int.ty().bits()),
        };
        Symbol { text, ty: Ty::Int(int.ty()), constant: Some(int.value()) }
    }

    fn define(&mut self, ty: Ty, formula: String) -> Symbol {
        let key = (formula, ty);
        if let Some(symbol) = self.defined.get(&key) {
            return symbol.clone();
        }
        let symbol = self.name(ty);
        _ = writeln!(self.text, "(define-fun {symbol} () {} {})", self.sort(ty), key.0);
        self.defined.insert(key, symbol.clone());
        symbol
    }

    fn name(&mut self, ty: Ty) -> Symbol {
        self.names += 1;
        Symbol { text: format!("x{}", self.names), ty, constant: None }
    }

    fn sort(&self, ty: Ty) -> String {
        match (ty.as_int(), self.theory) {
            (None, _) => "Bool".into(),
            (Some(_), Theory::Integers) => "Int".into(),
            (Some(int), Theory::Bits) => format!("(_ BitVec {})", int.bits()),
        }
    }
}
