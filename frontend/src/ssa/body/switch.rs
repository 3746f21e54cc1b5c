//! Spec, "Switch statements".
//!
//! Cases are tested in order, and the `switch` pass makes tables of such chains. Many constant
//! strings are first told apart by their lengths, so that it has integers to work on.

use std::collections::BTreeMap;

use ir::{Block, Cmp, Edge};

use super::flow::Enclosing;
use super::{Body, Operand};
use crate::syntax::ast::{Case, Expr, Name, Switch, TypeSwitch};
use crate::types::{Class, TypeId};

const MANY_STRINGS: usize = 6;

/// A value after `case`, and where it leads.
type Test<'e> = (&'e Expr, Block);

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
        let tests: Vec<Test<'_>> = tests.collect();
        let known = stmt.tag.as_ref().and_then(|tag| self.known_case(tag, &tests, default));
        match (known, tag) {
            (Some(block), _) => self.jump(block, &[]),
            (_, Some(tag)) if self.types.is(tag.ty, Class::STRING) => {
                self.test_strings(tag, &tests, default)
            }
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

    fn test_in_order(&mut self, tag: Option<Operand>, tests: &[Test<'_>], default: Block) {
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

    /// The case that a constant tag selects. Libraries choose by `runtime.GOOS` like this.
    fn known_case(&self, tag: &Expr, tests: &[Test<'_>], default: Block) -> Option<Block> {
        let known = self.facts.constant(tag.id).filter(|_| !self.source.is_target)?;
        for &(value, block) in tests {
            if self.facts.constant(value.id)? == known {
                return Some(block);
            }
        }
        Some(default)
    }

    /// The tests by the lengths of their strings, if there are many and all are constants.
    fn by_length<'e>(&self, tests: &[Test<'e>]) -> Option<BTreeMap<u64, Vec<Test<'e>>>> {
        let mut groups: BTreeMap<u64, Vec<Test<'e>>> = BTreeMap::new();
        for &test in tests {
            let text = self.facts.constant(test.0.id)?.as_bytes()?;
            groups.entry(text.len() as u64).or_default().push(test);
        }
        (tests.len() >= MANY_STRINGS).then_some(groups)
    }

    fn test_strings(&mut self, tag: Operand, tests: &[Test<'_>], default: Block) {
        let Some(groups) = self.by_length(tests) else {
            return self.test_in_order(Some(tag), tests, default);
        };
        let len = self.len(tag.value);
        for (length, tests) in groups {
            let (length, next) = (self.int(length), self.new_block());
            let has_length = self.compare(Cmp::Eq, len, length);
            self.proceed_if(has_length, Edge::new(next, &[]));
            self.test_in_order(Some(tag), &tests, default);
            self.enter(next);
        }
        self.jump(default, &[]);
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
