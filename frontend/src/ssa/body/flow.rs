//! Blocks, and the jumps between them.

use ir::{Block, Edge, Function, Op, Ty, UnOp, Value};
use rustc_hash::FxHashMap;

use super::Body;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Name, UnaryOp};

pub struct Flow {
    /// Absent after a terminator.
    current: Option<Block>,
    /// The statements that `break` and `continue` may name, innermost last.
    pub enclosing: Vec<Enclosing>,
    /// The labels that some `goto` names.
    pub labels: FxHashMap<Name, Block>,
    pub fallthrough: Option<Block>,
}

impl Default for Flow {
    fn default() -> Flow {
        let (enclosing, labels) = Default::default();
        Flow { current: Some(Function::ENTRY), enclosing, labels, fallthrough: None }
    }
}

#[derive(Clone, Copy)]
pub struct Enclosing {
    pub label: Option<Name>,
    pub exit: Block,
    /// Where `continue` goes, if this is a loop.
    pub next: Option<Block>,
}

/// A statement that sends control elsewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Break(Option<Name>),
    Continue(Option<Name>),
    Goto(Name),
    /// The results are assigned already.
    Return,
}

impl Body<'_, '_> {
    pub(super) fn new_block(&mut self) -> Block {
        self.builder.create_block()
    }

    /// Goes on in `block`. The last block is finished.
    pub(super) fn enter(&mut self, block: Block) {
        self.flow.current = Some(block);
        self.builder.place = ir::Place::End(block);
    }

    /// Code that follows a terminator gets a block that nothing reaches.
    pub(super) fn current_block(&mut self) -> Block {
        self.flow.current.unwrap_or_else(|| {
            let block = self.new_block();
            self.enter(block);
            block
        })
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.flow.current.is_some_and(|block| self.state.entered.contains(block))
    }

    pub fn terminate(&mut self, op: Op, args: &[Value], edges: &[Edge]) {
        if self.is_reachable() {
            edges.iter().for_each(|edge| _ = self.state.entered.insert(edge.target));
        }
        if self.flow.current.take().is_some() {
            self.builder.terminate(op, args, edges.iter().cloned());
        }
    }

    pub(super) fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Op::Jump, &[], &[Edge::new(target, args)]);
    }

    pub(super) fn fall_into(&mut self, block: Block) {
        self.jump(block, &[]);
        self.enter(block);
    }

    pub(super) fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        let edges = [Edge::new(then, &[]), Edge::new(otherwise, &[])];
        self.terminate(Op::Branch, &[condition], &edges);
    }

    /// Goes on in a new block if the condition holds, and otherwise takes the edge.
    pub(super) fn proceed_if(&mut self, condition: Value, otherwise: Edge) {
        let next = self.new_block();
        self.terminate(Op::Branch, &[condition], &[Edge::new(next, &[]), otherwise]);
        self.enter(next);
    }

    /// Goes to `target` if the condition holds, and otherwise on in a new block.
    pub(super) fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.new_block();
        self.branch(condition, target, next);
        self.enter(next);
    }

    /// `fail` emits what never returns.
    pub fn fail_if(&mut self, condition: Value, fail: impl FnOnce(&mut Self)) {
        let failure = self.new_block();
        self.leave_if(condition, failure);
        self.fail_in(failure, fail);
    }

    /// Fills a cold block with what never returns, and comes back to the current one.
    pub(super) fn fail_in(&mut self, failure: Block, fail: impl FnOnce(&mut Self)) {
        let current = self.current_block();
        self.builder.mark_cold(failure);
        self.enter(failure);
        fail(self);
        self.terminate(Op::Unreachable, &[], &[]);
        self.enter(current);
    }

    /// Branches on a boolean expression. `!`, `&&` and `||` become edges, not values.
    pub(super) fn condition(&mut self, expr: &Expr, then: &Edge, otherwise: &Edge) {
        let outer = self.builder.pos;
        let constant = self.facts.constant(expr.id).and_then(|it| it.as_bool());
        match (&expr.kind, constant) {
            // Libraries fence off other systems' code like this. A target keeps all that it says.
            (_, Some(truth)) if !self.source.is_target => {
                let edge = if truth { then } else { otherwise };
                self.jump(edge.target, &edge.args);
            }
            (ExprKind::Paren(inner), None) => self.condition(inner, then, otherwise),
            (ExprKind::Unary { op: UnaryOp::Not, operand }, None) => {
                self.condition(operand, otherwise, then);
            }
            (
                ExprKind::Binary {
                    op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr),
                    left,
                    right,
                    ..
                },
                None,
            ) => {
                let undecided = Edge::new(self.new_block(), &[]);
                match op {
                    BinaryOp::LogicalAnd => self.condition(left, &undecided, otherwise),
                    _ => self.condition(left, then, &undecided),
                }
                self.enter(undecided.target);
                if self.is_reachable() {
                    self.condition(right, then, otherwise);
                }
            }
            _ => {
                let truth = self.evaluate(expr).value;
                self.at(expr.span, super::expr::point(expr));
                self.terminate(Op::Branch, &[truth], &[then.clone(), otherwise.clone()]);
            }
        }
        self.builder.pos = outer;
    }

    /// The value of `left && right` or `left || right`.
    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let (undecided, join) = (Edge::new(self.new_block(), &[]), self.new_block());
        let result = self.builder.add_param(join, Ty::Bool);
        let decided = Edge::new(join, &[self.bool(op == BinaryOp::LogicalOr)]);
        match op {
            BinaryOp::LogicalAnd => self.condition(left, &undecided, &decided),
            _ => self.condition(left, &decided, &undecided),
        }
        self.enter(undecided.target);
        if self.is_reachable() {
            let truth = self.evaluate(right).value;
            self.jump(join, &[truth]);
        }
        self.enter(join);
        result
    }

    pub(super) fn not(&mut self, truth: Value) -> Value {
        self.emit(Op::Unary(UnOp::Not), Ty::Bool, &[truth])
    }

    /// Builds the inside of a statement that `break` or `continue` may name.
    pub(super) fn inside(&mut self, statement: Enclosing, build: impl FnOnce(&mut Self)) {
        self.flow.enclosing.push(statement);
        build(self);
        self.flow.enclosing.pop();
    }

    pub(super) fn transfer(&mut self, transfer: Transfer) {
        let named = |label: Option<Name>| {
            let statements = self.flow.enclosing.iter().rev();
            statements.filter(move |statement| label.is_none() || statement.label == label)
        };
        let target = match transfer {
            Transfer::Break(label) => named(label).map(|statement| statement.exit).next(),
            Transfer::Continue(label) => named(label).find_map(|statement| statement.next),
            Transfer::Goto(label) => self.flow.labels.get(&label).copied(),
            Transfer::Return => None,
        };
        match target {
            Some(block) => self.jump(block, &[]),
            None if self.frame.yielding.is_some() => self.leave_loop_body(transfer),
            None => self.return_results(),
        }
    }
}
