//! Statements, other than assignments, switches and `range`.

use ir::Span;

use super::{Checker, Mode};
use crate::syntax::ast::{
    BinaryOp, Block, ChanDirection, Expr, ExprKind, For, If, SelectCase, Stmt, StmtKind, UnaryOp,
};
use crate::types::Class;

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, stmts: &'a [Stmt]) {
        stmts.iter().for_each(|stmt| self.statement(stmt));
    }

    pub(super) fn block(&mut self, block: &'a Block) {
        self.in_block(|checker| checker.statements(&block.stmts));
    }

    pub(super) fn optional_statement(&mut self, stmt: &'a Option<Stmt>) {
        stmt.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        let outer = std::mem::replace(&mut self.cx.statement, stmt.span);
        match &stmt.kind {
            // Where these may go is for `branches` to say.
            StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Goto(_) => {}
            StmtKind::Empty | StmtKind::Fallthrough => {}
            StmtKind::Decl(decls) => decls.iter().for_each(|decl| self.local_declaration(decl)),
            StmtKind::Labeled { label, stmt } => {
                self.cx.last_label = label.span.lo;
                self.statement(stmt);
            }
            StmtKind::Expr(expr) => _ = self.expression_statement(expr),
            StmtKind::Send { channel, value } => _ = self.send(channel, value),
            StmtKind::IncDec { op, target } => _ = self.increment(*op, target),
            StmtKind::Assign { targets, values } => self.assignment(targets, values),
            StmtKind::OpAssign { op, target, value, .. } => _ = self.update(*op, target, value),
            StmtKind::Define { targets, op_span, values } => {
                self.definition(targets, *op_span, values)
            }
            StmtKind::Go(call) => _ = self.suspended_call("go", call),
            StmtKind::Defer(call) => _ = self.suspended_call("defer", call),
            StmtKind::Return(values) => _ = self.return_statement(stmt.span, values),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(first) => self.in_block(|checker| checker.if_statement(first)),
            StmtKind::Switch(switch) => {
                // Its span starts with the cases, so that the variables of its first clause are outside.
                let cases = Span::new(
                    switch.cases.first().map_or(stmt.span.hi, |it| it.span.lo),
                    stmt.span.hi,
                );
                self.in_block(|checker| {
                    checker.out_of_order(cases, |checker| checker.switch(switch))
                });
            }
            StmtKind::TypeSwitch(switch) => self.in_block(|checker| checker.type_switch(switch)),
            StmtKind::Select(cases) => {
                self.out_of_order(stmt.span, |checker| checker.select(cases))
            }
            StmtKind::For(parts) => self.in_block(|checker| checker.for_statement(parts)),
            StmtKind::Range(range) => self.range(stmt, range),
        }
        self.cx.statement = outer;
    }

    /// Spec, "Expression statements": only calls and receives may stand alone.
    fn expression_statement(&mut self, expr: &'a Expr) -> Option<()> {
        let operand = self.operand(expr)?;
        match (operand.mode, &expr.without_parens().kind) {
            (Mode::Builtin(_) | Mode::Type, _) => self.require_single_value(&operand),
            (_, ExprKind::Unary { op: UnaryOp::Receive, .. }) => Some(()),
            (_, ExprKind::Call { callee, .. }) if self.may_stand_alone(callee) => Some(()),
            _ => bail!(self, expr, "{} is not used", operand),
        }
    }

    fn may_stand_alone(&self, callee: &Expr) -> bool {
        match self.found().mode(callee.id) {
            Mode::Builtin(builtin) => builtin.is_statement(),
            mode => mode != Mode::Type,
        }
    }

    fn suspended_call(&mut self, keyword: &str, call: &'a Expr) -> Option<()> {
        let ExprKind::Call { callee, .. } = &call.kind else {
            self.salvage(call);
            bail!(self, call, "expression in {keyword} must be function call")
        };
        let operand = self.operand(call)?;
        match self.found().mode(callee.id) {
            _ if self.may_stand_alone(callee) => Some(()),
            Mode::Type => {
                bail!(self, call, "{keyword} requires function call, not conversion {}", operand)
            }
            _ => bail!(self, call, "{keyword} discards result of {}", operand),
        }
    }

    fn send(&mut self, channel: &'a Expr, value: &'a Expr) -> Option<()> {
        let (channel, value) = (self.value(channel), self.value(value));
        let element = self.channel_element(&channel?, ChanDirection::Send)?;
        self.assign_to(&mut value?, element, &"send")
    }

    fn increment(&mut self, op: BinaryOp, target: &'a Expr) -> Option<()> {
        let operand = self.value(target)?;
        if !self.types.all_are(operand.ty, Class::NUMERIC) {
            bail!(
                self,
                target,
                "invalid operation: {}{op}{op} (non-numeric type {})",
                target,
                operand.ty
            );
        }
        self.require_assignable(&operand)
    }

    /// `target op= value`
    fn update(&mut self, op: BinaryOp, target: &'a Expr, value: &'a Expr) -> Option<()> {
        let (left, right) = (self.value(target), self.value(value));
        let left = left?;
        self.require_assignable(&left)?;
        self.binary(target, op, left, right?).map(drop)
    }

    fn condition(&mut self, expr: &'a Expr, keyword: &str) -> Option<()> {
        let mut operand = self.value(expr)?;
        if !self.types.all_are(operand.ty, Class::BOOLEAN) {
            bail!(self, expr, "non-boolean condition in {keyword} statement");
        }
        self.settle_as_default(&mut operand)
    }

    /// Follows `else if` in a loop, since such a chain can be very long.
    fn if_statement(&mut self, mut arm: &'a If) {
        loop {
            // Each arm's block lasts to the end of the chain, so all can close together.
            self.cx.scopes.begin_inner_block();
            self.optional_statement(&arm.init);
            self.condition(&arm.condition, "if");
            self.block(&arm.then);
            match &arm.otherwise {
                Some(Stmt { kind: StmtKind::If(next), .. }) => arm = next,
                otherwise => return self.optional_statement(otherwise),
            }
        }
    }

    fn for_statement(&mut self, parts: &'a For) {
        self.optional_statement(&parts.init);
        // From Go 1.22 on, each iteration declares the variables of the first clause again.
        let once = parts.init.as_ref().filter(|_| !self.allows(22));
        let whole = self.cx.statement;
        let repeated = Span::new(once.map_or(whole.lo, |init| init.span.hi), whole.hi);
        self.out_of_order(repeated, |checker| {
            if let Some(condition) = &parts.condition {
                checker.condition(condition, "for");
            }
            checker.optional_statement(&parts.post);
            checker.block(&parts.body);
        });
    }

    fn select(&mut self, cases: &'a [SelectCase]) {
        let defaults = cases.iter().filter(|case| case.communication.is_none());
        self.check_defaults(defaults.map(|case| case.span), "select");
        for case in cases {
            if let Some(stmt) = case.communication.as_ref().filter(|stmt| !communicates(stmt)) {
                report!(self, stmt.span, "select case must be receive, send or assign recv");
                continue;
            }
            self.in_block(|checker| {
                checker.optional_statement(&case.communication);
                checker.statements(&case.body);
            });
        }
    }
}

fn communicates(stmt: &Stmt) -> bool {
    let received = match &stmt.kind {
        StmtKind::Send { .. } => return true,
        StmtKind::Expr(value) => std::slice::from_ref(value),
        StmtKind::Assign { values, .. } | StmtKind::Define { values, .. } => values,
        _ => return false,
    };
    matches!(received, [only] if matches!(only.without_parens().kind, ExprKind::Unary { op: UnaryOp::Receive, .. }))
}
