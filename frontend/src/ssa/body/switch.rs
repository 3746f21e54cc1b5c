//! Spec, "Switch statements".
//!
//! Cases are tested in order, unless all are constants. Then the order cannot be seen, and a
//! binary search leads to tables where the cases lie close together.

use std::collections::BTreeMap;

use ir::{BinOp, Block, Cmp, Edge, Op, Span, Ty, Value};

use super::flow::Enclosing;
use super::{Body, Operand};
use crate::syntax::ast::{Case, Expr, Name, Switch, TypeSwitch};
use crate::types::{Class, TypeId};

/// Fewer cases than this are tested one by one.
const FEW_CASES: usize = 6;
/// A table may have this many entries for each case.
const SPARSEST_TABLE: i128 = 4;

impl Body<'_, '_> {
    pub(super) fn switch(&mut self, stmt: &Switch, label: Option<Name>) {
        self.optional_stmt(&stmt.init);
        if !self.is_reachable() {
            return;
        }
        let tag = stmt.tag.as_ref().map(|tag| {
            self.evaluate_early(tag);
            self.owned(tag)
        });
        let (blocks, default, exit) = self.case_blocks(&stmt.cases);
        let tests = stmt.cases.iter().zip(&blocks);
        let tests = tests.flat_map(|(case, &block)| case.values.iter().map(move |it| (it, block)));
        let tests: Vec<(&Expr, Block)> = tests.collect();
        match tag {
            Some(tag) if self.search_constants(tag, stmt.tag.as_ref(), &tests, default) => {}
            _ => self.test_in_order(tag, &tests, default),
        }
        self.inside(Enclosing { label, exit, next: None }, |body| {
            let outer = body.flow.fallthrough;
            for (index, case) in stmt.cases.iter().enumerate() {
                body.flow.fallthrough = blocks.get(index + 1).copied();
                body.enter(blocks[index]);
                body.stmts(&case.body);
                body.jump(exit, &[]);
            }
            body.flow.fallthrough = outer;
        });
        self.enter(exit);
    }

    /// A block for each case, the one for when none matches, and the one after the statement.
    fn case_blocks(&mut self, cases: &[Case]) -> (Vec<Block>, Block, Block) {
        let blocks: Vec<Block> = cases.iter().map(|_| self.new_block()).collect();
        let exit = self.new_block();
        let default = cases.iter().position(|case| case.values.is_empty());
        let default = default.map_or(exit, |index| blocks[index]);
        (blocks, default, exit)
    }

    fn test_in_order(&mut self, tag: Option<Operand>, tests: &[(&Expr, Block)], default: Block) {
        let outer = self.builder.pos;
        for (index, &(value, block)) in tests.iter().enumerate() {
            let next = if index + 1 == tests.len() { default } else { self.new_block() };
            self.at(value.span, value.span.lo);
            match tag {
                _ if !self.is_reachable() => {}
                None if self.types.is_interface(self.type_of(value)) => {
                    let (value, truth) = (self.evaluate(value), self.bool(true));
                    let matches = self.equal(value, Operand { value: truth, ty: TypeId::BOOL });
                    self.branch(matches, block, next);
                }
                None => self.condition(value, &Edge::new(block, &[]), &Edge::new(next, &[])),
                Some(tag) => {
                    let matches = if self.is_nil(value) {
                        self.compare_with_nil(Cmp::Eq, tag.value)
                    } else {
                        let value = self.evaluate(value);
                        self.equal(tag, value)
                    };
                    self.branch(matches, block, next);
                }
            }
            if next != default {
                self.enter(next);
            }
        }
        self.builder.pos = outer;
        self.jump(default, &[]);
    }

    /// Says whether the cases allow a search.
    fn search_constants(
        &mut self,
        tag: Operand,
        syntax: Option<&Expr>,
        tests: &[(&Expr, Block)],
        default: Block,
    ) -> bool {
        let facts = self.facts;
        let constants = tests.iter().map(|&(value, block)| {
            Some((
                facts.constant(value.id).filter(|_| self.type_of(value) == tag.ty)?,
                value,
                block,
            ))
        });
        let Some(constants) = constants.collect::<Option<Vec<_>>>() else { return false };
        // Libraries choose by `runtime.GOOS` like this.
        if let Some(known) =
            syntax.and_then(|it| facts.constant(it.id)).filter(|_| !self.source.is_target)
        {
            let chosen = constants.iter().find(|case| case.0 == known);
            self.jump(chosen.map_or(default, |case| case.2), &[]);
            return true;
        }
        if tests.len() < FEW_CASES || !self.types.is(tag.ty, Class::INTEGER | Class::STRING) {
            return false;
        }
        let mut by_key: BTreeMap<i128, Vec<(&Expr, Block)>> = BTreeMap::new();
        for (constant, value, block) in constants {
            let key = constant.as_bytes().map(|text| text.len() as i128).or(constant.to_i128());
            by_key
                .entry(key.expect("it is an integer or a string"))
                .or_default()
                .push((value, block));
        }
        if self.ty_of(tag.value) != Ty::Str {
            let cases = by_key.iter().map(|(&key, tests)| (key, tests[0].1, tests[0].0.span));
            self.search(tag.value, &cases.collect::<Vec<_>>(), default);
            return true;
        }
        let lengths = by_key.iter().map(|(&len, tests)| (len, self.new_block(), tests[0].0.span));
        let lengths: Vec<(i128, Block, Span)> = lengths.collect();
        let len = self.len(tag.value);
        self.search(len, &lengths, default);
        for ((_, block, _), tests) in lengths.into_iter().zip(by_key.values()) {
            self.enter(block);
            self.test_in_order(Some(tag), tests, default);
        }
        true
    }

    /// The cases are sorted by their values.
    fn search(&mut self, value: Value, cases: &[(i128, Block, Span)], default: Block) {
        let (ty, lowest) = (self.ty_of(value), cases[0].0);
        let spread = cases[cases.len() - 1].0 - lowest + 1;
        if cases.len() < FEW_CASES {
            let outer = self.builder.pos;
            for &(key, block, span) in cases {
                self.at(span, span.lo);
                let key = self.integer(ty, key);
                let matches = self.compare(Cmp::Eq, value, key);
                self.leave_if(matches, block);
            }
            self.builder.pos = outer;
            self.jump(default, &[]);
        } else if spread <= SPARSEST_TABLE * cases.len() as i128 {
            // Starting the table at zero saves a subtraction.
            let base = if (0..=8).contains(&lowest) { 0 } else { lowest };
            let mut edges = vec![Edge::new(default, &[]); (spread + lowest - base) as usize + 1];
            cases.iter().for_each(|&(key, block, _)| edges[(key - base) as usize].target = block);
            let mut index = self.cast(value, Ty::UINT);
            if base != 0 {
                let base = self.integer(Ty::UINT, base);
                index = self.binary(BinOp::Sub, index, base);
            }
            self.terminate(Op::Switch, &[index], &edges);
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            let (pivot, upper) = (self.integer(ty, high[0].0), self.new_block());
            let is_low = self.compare(Cmp::Lt, value, pivot);
            self.proceed_if(is_low, Edge::new(upper, &[]));
            self.search(value, low, default);
            self.enter(upper);
            self.search(value, high, default);
        }
    }

    pub(super) fn type_switch(&mut self, stmt: &TypeSwitch, label: Option<Name>) {
        self.optional_stmt(&stmt.init);
        if !self.is_reachable() {
            return;
        }
        let (subject, outer) = (self.evaluate(&stmt.subject), self.builder.pos);
        let (blocks, default, exit) = self.case_blocks(&stmt.cases);
        for (case, &block) in stmt.cases.iter().zip(&blocks) {
            for value in &case.values {
                self.at(value.span, value.span.lo);
                let matches = match self.is_nil(value) {
                    true => self.compare_with_nil(Cmp::Eq, subject.value),
                    false => self.has_type(subject, self.type_of(value)),
                };
                self.leave_if(matches, block);
            }
        }
        self.builder.pos = outer;
        self.jump(default, &[]);
        self.inside(Enclosing { label, exit, next: None }, |body| {
            for (case, &block) in stmt.cases.iter().zip(&blocks) {
                body.enter(block);
                body.at(case.span, case.span.lo);
                if let Some(variable) = body.facts.object(case.id) {
                    let value = body.narrow(subject, body.type_of_object(variable));
                    body.declare(variable, Some(value));
                }
                body.stmts(&case.body);
                body.jump(exit, &[]);
            }
        });
        self.enter(exit);
    }
}
