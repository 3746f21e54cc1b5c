//! The left side of a rule: `(sub (add x y) y)`.
//!
//! `x`, `y` and `z` stand for any integer, `c`, `d` and `e` for any constant, and a number for
//! itself. A commutative operation matches in either order, but with its constant on the right.

use egg::{ENodeOrVar, Id, PatternAst, Var};
use ir::{Function, Int, Value};

use super::term::{Head, Term};

/// The names of the variables, by slot. The last slot is for a number.
const NAMES: &str = "xyzcde";
pub const FIRST_CONSTANT: usize = 3;
pub const NUMBER: usize = NAMES.len();
pub const SLOTS: usize = NUMBER + 1;

pub type Bindings<T> = [Option<T>; SLOTS];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Variable(usize),
    Number(i128),
    Apply(Head, Vec<Pattern>),
}

impl Pattern {
    /// Panics on bad text, which only a rule's author can cause.
    pub fn parse(text: &str) -> Pattern {
        let spaced = text.replace(')', " )");
        Pattern::parse_next(&mut spaced.split_whitespace()).expect("a pattern is not empty")
    }

    fn parse_next<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Pattern> {
        let word = words.next().filter(|&word| word != ")")?;
        if let Some(name) = word.strip_prefix('(') {
            let head = Head::named(name).expect("a pattern names an operation");
            let args = std::iter::from_fn(|| Pattern::parse_next(words)).collect();
            return Some(Pattern::Apply(head, args));
        }
        let number = || Pattern::Number(word.parse().expect("a variable or a number"));
        Some(NAMES.find(word).map_or_else(number, Pattern::Variable))
    }

    /// The pattern with its commutative operations in every order.
    pub fn orders(&self) -> Vec<Pattern> {
        let Pattern::Apply(head, args) = self else { return vec![self.clone()] };
        let mut lists = vec![Vec::new()];
        for arg in args {
            let orders = arg.orders();
            let extend = |list: &Vec<Pattern>| {
                let longer = |last| list.iter().chain([last]).cloned().collect();
                orders.iter().map(longer).collect::<Vec<Vec<Pattern>>>()
            };
            lists = lists.iter().flat_map(extend).collect();
        }
        if head.is_commutative() && !args[1].is_constant() && args[0] != args[1] {
            lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
        }
        lists.into_iter().map(|args| Pattern::Apply(*head, args)).collect()
    }

    /// Calls `visit` on the pattern and everything in it.
    pub fn walk(&self, visit: &mut impl FnMut(&Pattern)) {
        visit(self);
        if let Pattern::Apply(_, args) = self {
            args.iter().for_each(|arg| arg.walk(visit));
        }
    }

    pub fn matches(&self, func: &Function, value: Value, bound: &mut Bindings<Value>) -> bool {
        match *self {
            Pattern::Variable(slot) => {
                let first = *bound[slot].get_or_insert(value);
                if slot < FIRST_CONSTANT {
                    return first == value;
                }
                let constant = func.int_constant(value);
                constant.is_some() && constant == func.int_constant(first)
            }
            Pattern::Number(number) => {
                func.int_constant(value).is_some_and(|int| int == Int::new(int.ty(), number))
            }
            Pattern::Apply(head, ref args) => {
                head.op() == Some(func.op(value))
                    && args
                        .iter()
                        .zip(func.args(value))
                        .all(|(it, arg)| it.matches(func, arg, bound))
                    && Head::of(func, value).is_some()
            }
        }
    }

    /// The pattern for egg, in which a constant is a variable like any other.
    pub fn for_egg(&self) -> egg::Pattern<Term> {
        let mut ast = PatternAst::default();
        self.add_to(&mut ast);
        egg::Pattern::new(ast)
    }

    fn add_to(&self, ast: &mut PatternAst<Term>) -> Id {
        let node = match self {
            Pattern::Variable(slot) => ENodeOrVar::Var(variable(*slot)),
            Pattern::Number(_) => ENodeOrVar::Var(variable(NUMBER)),
            Pattern::Apply(head, args) => {
                let args = args.iter().map(|arg| arg.add_to(ast)).collect();
                ENodeOrVar::ENode(Term { head: *head, args })
            }
        };
        ast.add(node)
    }

    fn is_constant(&self) -> bool {
        matches!(self, Pattern::Number(_) | Pattern::Variable(FIRST_CONSTANT..))
    }
}

pub fn variable(slot: usize) -> Var {
    Var::from_u32(slot as u32)
}
