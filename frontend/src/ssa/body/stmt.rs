//! Statements.

use ir::{Edge, Routine};

use super::Body;
use super::flow::{Enclosing, Transfer};
use crate::load::GoVersion;
use crate::syntax::ast::{Decl, DeclKind, Expr, ExprKind, For, If, Name, Stmt, StmtKind};
use crate::types::{Member, ObjectId};

/// From this version on, each iteration of a loop has variables of its own.
pub const PER_ITERATION_VARIABLES: GoVersion = GoVersion(22);

impl Body<'_, '_> {
    /// Leaves out what follows a jump, unless a label follows too.
    pub(super) fn stmts(&mut self, stmts: &[Stmt]) {
        let last_label = stmts.iter().rposition(|it| matches!(it.kind, StmtKind::Labeled { .. }));
        for (index, stmt) in stmts.iter().enumerate() {
            if self.is_reachable() || last_label >= Some(index) && declares_or_labels(stmt) {
                self.stmt(stmt, None);
            }
        }
    }

    pub(super) fn optional_stmt(&mut self, stmt: &Option<Stmt>) {
        self.stmts(stmt.as_slice());
    }

    fn stmt(&mut self, stmt: &Stmt, label: Option<Name>) {
        let outer = self.builder.pos;
        self.at(stmt.span, stmt.span.lo);
        match &stmt.kind {
            StmtKind::Empty => {}
            StmtKind::Decl(decls) => decls.iter().for_each(|decl| self.local_declaration(decl)),
            StmtKind::Labeled { label, stmt } => {
                if let Some(&block) = self.flow.labels.get(&label.name) {
                    self.state.entered.insert(block);
                    self.fall_into(block);
                }
                if self.is_reachable() || declares_or_labels(stmt) {
                    self.stmt(stmt, Some(label.name));
                }
            }
            StmtKind::Expr(expr) => match expr.without_parens().kind {
                ExprKind::Call { .. } => _ = self.all_values(expr),
                _ => _ = self.evaluate(expr),
            },
            StmtKind::Send { channel, value } => self.send(channel, value),
            StmtKind::IncDec { op, target } => self.update(*op, target, None),
            StmtKind::OpAssign { op, op_span, target, value } => {
                self.at(stmt.span, op_span.lo);
                self.update(*op, target, Some(value));
            }
            StmtKind::Assign { targets, values } | StmtKind::Define { targets, values, .. } => {
                self.assign(targets, values);
            }
            StmtKind::Go(call) => {
                let closure = self.postponed_call(".gowrap", call);
                self.call_runtime(Routine::Go, &[closure], &[]);
            }
            StmtKind::Defer(call) => self.defer(call),
            StmtKind::Return(values) => self.return_stmt(values),
            StmtKind::Break(label) => self.transfer(Transfer::Break(label.map(|it| it.name))),
            StmtKind::Continue(label) => self.transfer(Transfer::Continue(label.map(|it| it.name))),
            StmtKind::Goto(label) => self.transfer(Transfer::Goto(label.name)),
            StmtKind::Fallthrough => self.jump(self.flow.fallthrough.expect("a case follows"), &[]),
            StmtKind::Block(block) => self.stmts(&block.stmts),
            StmtKind::If(it) => self.if_stmt(it),
            StmtKind::Switch(it) => self.switch(it, label),
            StmtKind::TypeSwitch(it) => self.type_switch(it, label),
            StmtKind::Select(cases) => self.select_stmt(cases, label),
            StmtKind::For(it) => self.for_stmt(it, label),
            StmtKind::Range(it) => self.range(stmt, it, label),
        }
        self.builder.pos = outer;
    }

    fn local_declaration(&mut self, decl: &Decl) {
        let DeclKind::Var(decl) = &decl.kind else { return };
        let variables = decl.names.iter().filter_map(|name| self.facts.object(name.id));
        let variables: Vec<ObjectId> = variables.collect();
        match (&variables[..], decl.values.as_ref().map(|values| &values.get()[..])) {
            (_, None) => variables.iter().for_each(|&variable| self.declare(variable, None)),
            (&[variable], Some([value])) => self.declare_from(variable, value),
            (_, Some(values)) => {
                values.iter().filter(|_| values.len() > 1).for_each(|it| self.evaluate_early(it));
                let operands = self.right_side(values);
                variables
                    .iter()
                    .zip(operands)
                    .for_each(|(&it, value)| self.declare(it, Some(value)));
            }
        }
    }

    /// All the arms of an `else if` chain meet in one block.
    fn if_stmt(&mut self, mut arm: &If) {
        let mut ends = Vec::new();
        loop {
            self.optional_stmt(&arm.init);
            let [then, otherwise] = [(); 2].map(|()| Edge::new(self.new_block(), &[]));
            if self.is_reachable() {
                self.condition(&arm.condition, &then, &otherwise);
            }
            self.enter(then.target);
            self.stmts(&arm.then.stmts);
            if arm.otherwise.is_none() {
                self.fall_into(otherwise.target);
                return self.join(&ends, otherwise.target);
            }
            ends.extend(self.is_reachable().then(|| self.current_block()));
            self.enter(otherwise.target);
            match &arm.otherwise {
                Some(Stmt { kind: StmtKind::If(next), .. }) => arm = next,
                last => break self.optional_stmt(last),
            }
        }
        if !ends.is_empty() {
            let join = self.new_block();
            self.jump(join, &[]);
            self.join(&ends, join);
        }
    }

    fn join(&mut self, ends: &[ir::Block], join: ir::Block) {
        for &end in ends {
            self.enter(end);
            self.jump(join, &[]);
        }
        self.enter(join);
    }

    fn for_stmt(&mut self, stmt: &For, label: Option<Name>) {
        self.optional_stmt(&stmt.init);
        if !self.is_reachable() {
            return;
        }
        let mut renewed = Vec::new();
        if let Some(Stmt { kind: StmtKind::Define { targets, .. }, .. }) = &stmt.init
            && self.source.version >= PER_ITERATION_VARIABLES
        {
            let named = targets.iter().filter(|target| !super::assign::is_blank(target));
            renewed.extend(named.filter_map(|target| self.facts.object(target.id)));
            renewed.retain(|&variable| self.make_renewable(variable));
        }
        let header = self.new_block();
        self.fall_into(header);
        let body = if stmt.condition.is_some() { self.new_block() } else { header };
        let next =
            if stmt.post.is_some() || !renewed.is_empty() { self.new_block() } else { header };
        let exit = self.new_block();
        if let Some(condition) = &stmt.condition {
            self.condition(condition, &Edge::new(body, &[]), &Edge::new(exit, &[]));
            self.enter(body);
        }
        let outer = self.keeps_alive;
        self.keeps_alive |= stmt.condition.as_ref().is_some_and(|it| self.is_benchmark_loop(it));
        self.inside(Enclosing { label, exit, next: Some(next) }, |body| {
            body.stmts(&stmt.body.stmts)
        });
        self.keeps_alive = outer;
        if next != header {
            self.fall_into(next);
            renewed.into_iter().for_each(|variable| self.renew(variable));
            self.optional_stmt(&stmt.post);
        }
        self.jump(header, &[]);
        self.enter(exit);
    }

    /// Whether a condition is `b.Loop()`, for a `*testing.B`.
    fn is_benchmark_loop(&self, condition: &Expr) -> bool {
        let ExprKind::Call { callee, .. } = &condition.without_parens().kind else { return false };
        let selection = self.facts.selection(callee.without_parens().id);
        let Some(Member::Declared(method)) = selection.map(|it| it.member) else { return false };
        let package = self.unit.checker.object(method.func).package;
        method.name.name == "Loop"
            && package.is_some_and(|id| self.unit.workspace.package(id).path == "testing")
    }
}

fn declares_or_labels(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Decl(_) | StmtKind::Define { .. } | StmtKind::Labeled { .. })
}
