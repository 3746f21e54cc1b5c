//! Rules, sets of them, and matching them against instructions.

use std::sync::OnceLock;

use ir::{Function, IntTy, Ty, Types, Value};

use super::Expr;
use super::pattern::{Bindings, FIRST_CONSTANT, Pattern, SLOTS};
use super::term::{Head, Term};
use crate::analysis::range::Range;

/// The right side of a rule. Its leaves are the slots of the pattern's variables.
pub type Formula = Expr<usize>;

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// Why it is right, for the user.
    pub says: &'static str,
    pub(super) pattern: &'static str,
    /// Gives nothing where the rule does not hold.
    pub(super) build: fn(&Match<'_>) -> Option<Formula>,
}

pub const fn rule(
    name: &'static str,
    says: &'static str,
    pattern: &'static str,
    build: fn(&Match<'_>) -> Option<Formula>,
) -> Rule {
    Rule { name, says, pattern, build }
}

/// What a rule may know about the things that its variables stand for.
pub struct Match<'a> {
    pub(super) types: Bindings<IntTy>,
    pub(super) range: &'a dyn Fn(usize) -> Range,
}

impl Match<'_> {
    pub fn x(&self) -> Formula {
        self.variable(0)
    }

    pub fn y(&self) -> Formula {
        self.variable(1)
    }

    pub fn z(&self) -> Formula {
        self.variable(2)
    }

    pub fn c(&self) -> i128 {
        (self.range)(FIRST_CONSTANT).low
    }

    pub fn d(&self) -> i128 {
        (self.range)(FIRST_CONSTANT + 1).low
    }

    pub fn e(&self) -> i128 {
        (self.range)(FIRST_CONSTANT + 2).low
    }

    pub fn x_range(&self) -> Range {
        (self.range)(0)
    }

    pub fn y_range(&self) -> Range {
        (self.range)(1)
    }

    /// The type of `x`.
    pub fn ty(&self) -> IntTy {
        self.types[0].expect("every pattern has an x")
    }

    pub fn width(&self) -> i128 {
        i128::from(self.ty().bits())
    }

    /// A constant of the type of `x`.
    pub fn int(&self, number: i128) -> Formula {
        Expr::int(self.ty(), number)
    }

    fn variable(&self, slot: usize) -> Formula {
        Expr::Leaf(slot, Ty::Int(self.types[slot].expect("the pattern has this variable")))
    }
}

/// A rule, with its commutative operations in one order.
pub(super) struct Variant {
    pub rule: &'static Rule,
    pub pattern: Pattern,
    /// The set of operations in the pattern, by [`Head::number`].
    pub operations: u64,
    /// The number in the pattern, if it has one.
    pub number: Option<i128>,
    pub searcher: OnceLock<egg::Pattern<Term>>,
}

/// Rules that are tried in order. Their patterns are parsed when they are first needed.
pub struct RuleSet {
    pub(crate) rules: &'static [Rule],
    by_root: [OnceLock<Vec<Variant>>; 64],
}

impl RuleSet {
    pub const fn new(rules: &'static [Rule]) -> RuleSet {
        RuleSet { rules, by_root: [const { OnceLock::new() }; 64] }
    }

    /// The first rule that applies to an instruction, and what it makes of it.
    pub fn first_match(
        &self,
        func: &Function,
        types: &Types,
        inst: Value,
    ) -> Option<(&'static Rule, Expr<Value>)> {
        let variants = self.rooted_at(Head::of(func, inst)?);
        let nearby = nearby_operations(func, inst);
        variants.iter().filter(|it| it.operations & !nearby == 0).find_map(|variant| {
            let mut bound = [None; SLOTS];
            if !variant.pattern.matches(func, inst, &mut bound) {
                return None;
            }
            let value = |slot: usize| bound[slot].expect("the pattern has this variable");
            let found = Match {
                types: bound.map(|value| func.ty(value?).as_int()),
                range: &|slot| Range::of(func, types, value(slot)),
            };
            Some((variant.rule, (variant.rule.build)(&found)?.substitute(&|&slot| value(slot))))
        })
    }

    pub(super) fn rooted_at(&self, head: Head) -> &[Variant] {
        if head.number() == 0 {
            return &[];
        }
        self.by_root[head.number()].get_or_init(|| {
            let root = |rule: &Rule| Head::named(rule.pattern[1..].split(' ').next()?);
            self.rules.iter().filter(|rule| root(rule) == Some(head)).flat_map(variants).collect()
        })
    }
}

fn variants(rule: &'static Rule) -> impl Iterator<Item = Variant> {
    let pattern = Pattern::parse(rule.pattern);
    let (mut operations, mut number) = (0, None);
    pattern.walk(&mut |part| match *part {
        Pattern::Apply(head, _) => operations |= 1 << head.number(),
        Pattern::Number(written) => number = Some(written),
        Pattern::Variable(_) => {}
    });
    let variant =
        move |pattern| Variant { rule, pattern, operations, number, searcher: OnceLock::new() };
    pattern.orders().into_iter().map(variant)
}

/// The set of operations within a pattern's reach of an instruction.
fn nearby_operations(func: &Function, inst: Value) -> u64 {
    fn collect(func: &Function, value: Value, depth: u32) -> u64 {
        let Some(head) = Head::new(func.op(value), func.ty(value)) else { return 0 };
        let own = 1 << head.number();
        if depth == 1 {
            return own;
        }
        func.args(value).fold(own, |set, arg| set | collect(func, arg, depth - 1))
    }
    collect(func, inst, super::region::DEPTH)
}
