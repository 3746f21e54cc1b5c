//! Labels, `break`, `continue`, `goto` and `fallthrough`, and Spec, "Terminating statements".

use ir::Span;
use rustc_hash::FxHashMap;

use super::{Facts, Mode};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Block, Case, DeclKind, ExprKind, Ident, If, Name, Stmt, StmtKind};
use crate::types::Builtin;

/// The errors in a function's body, and whether that ends in a terminating statement.
pub(super) fn check(body: &Block, facts: &Facts<'_>) -> (Vec<Diagnostic>, bool) {
    let mut walk = Walk {
        facts,
        labels: FxHashMap::default(),
        targets: Vec::new(),
        gotos: Vec::new(),
        strays: Vec::new(),
        errors: Vec::new(),
    };
    let terminates = walk.block(body);
    walk.resolve_labels();
    (walk.errors, terminates)
}

struct Walk<'f, 'a> {
    facts: &'f Facts<'a>,
    labels: FxHashMap<Name, Label>,
    /// The loops, switches and selects around the statement in hand.
    targets: Vec<Target>,
    gotos: Vec<Ident>,
    /// Each `break` or `continue` whose label is not on a statement that it can leave.
    strays: Vec<(&'static str, Ident)>,
    errors: Vec<Diagnostic>,
}

struct Label {
    span: Span,
    block: Span,
    /// The last variable declaration before the label in its block.
    last_declaration: Option<Span>,
    is_used: bool,
}

struct Target {
    label: Option<Name>,
    is_loop: bool,
    has_break: bool,
}

/// What the last statement of a list hears if it is `fallthrough`. `None` permits it.
type Fallthrough = Option<&'static str>;

const OUT_OF_PLACE: Fallthrough = Some("fallthrough statement out of place");

impl Walk<'_, '_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Diagnostic::error(span, message));
    }

    fn block(&mut self, block: &Block) -> bool {
        self.list(&block.stmts, block.span, OUT_OF_PLACE)
    }

    /// This and its kin say whether what they walk is terminating. `fallthrough` counts as such.
    fn list(&mut self, stmts: &[Stmt], block: Span, at_end: Fallthrough) -> bool {
        let (mut terminates, mut last_declaration) = (false, None);
        for (index, mut stmt) in stmts.iter().enumerate() {
            let mut own_label = None;
            while let StmtKind::Labeled { label, stmt: inner } = &stmt.kind {
                self.define(
                    *label,
                    Label { span: label.span, block, last_declaration, is_used: false },
                );
                (own_label, stmt) = (Some(label.name), inner);
            }
            match (&stmt.kind, if index + 1 == stmts.len() { at_end } else { OUT_OF_PLACE }) {
                (StmtKind::Fallthrough, Some(message)) => self.error(stmt.span, message),
                (StmtKind::Define { .. }, _) => last_declaration = Some(stmt.span),
                (StmtKind::Decl(decls), _)
                    if decls.iter().any(|it| matches!(it.kind, DeclKind::Var(_))) =>
                {
                    last_declaration = Some(stmt.span);
                }
                _ => {}
            }
            terminates = self.statement(stmt, own_label);
        }
        terminates
    }

    fn define(&mut self, name: Ident, label: Label) {
        if let Some(first) = self.labels.get(&name.name) {
            let error =
                Diagnostic::error(name.span, format!("label {} already defined", name.name));
            self.errors.push(error.note(first.span, "the first definition"));
        } else if !name.name.is_blank() {
            self.labels.insert(name.name, label);
        }
    }

    fn statement(&mut self, stmt: &Stmt, label: Option<Name>) -> bool {
        match &stmt.kind {
            StmtKind::Return(_) | StmtKind::Fallthrough => true,
            StmtKind::Goto(label) => {
                self.gotos.push(*label);
                true
            }
            StmtKind::Break(label) => self.leave(stmt.span, "break", *label),
            StmtKind::Continue(label) => self.leave(stmt.span, "continue", *label),
            StmtKind::Expr(expr) => matches!(&expr.without_parens().kind,
                ExprKind::Call { callee, .. } if self.facts.mode(callee.id) == Mode::Builtin(Builtin::Panic)),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(first) => self.if_chain(first),
            StmtKind::Switch(switch) => {
                self.breakable(label, false, |walk| walk.cases(&switch.cases, None))
            }
            StmtKind::TypeSwitch(switch) => self.breakable(label, false, |walk| {
                walk.cases(&switch.cases, Some("cannot fallthrough in type switch"))
            }),
            StmtKind::Select(cases) => self.breakable(label, false, |walk| {
                let mut terminates = true;
                for case in cases {
                    terminates &= walk.list(&case.body, case.span, OUT_OF_PLACE);
                }
                terminates
            }),
            StmtKind::For(parts) => self.breakable(label, true, |walk| {
                walk.block(&parts.body);
                parts.condition.is_none()
            }),
            StmtKind::Range(range) => self.breakable(label, true, |walk| {
                walk.block(&range.body);
                false
            }),
            _ => false,
        }
    }

    fn if_chain(&mut self, mut arm: &If) -> bool {
        let mut terminates = true;
        loop {
            terminates &= self.block(&arm.then);
            match &arm.otherwise {
                Some(Stmt { kind: StmtKind::If(next), .. }) => arm = next,
                Some(last) => return self.statement(last, None) && terminates,
                None => return false,
            }
        }
    }

    fn cases(&mut self, cases: &[Case], at_end: Fallthrough) -> bool {
        let mut terminates = cases.iter().any(|case| case.values.is_empty());
        for (index, case) in cases.iter().enumerate() {
            let is_final =
                (index + 1 == cases.len()).then_some("cannot fallthrough final case in switch");
            terminates &= self.list(&case.body, case.span, at_end.or(is_final));
        }
        terminates
    }

    fn breakable(
        &mut self,
        label: Option<Name>,
        is_loop: bool,
        inside: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        self.targets.push(Target { label, is_loop, has_break: false });
        let terminates = inside(self);
        self.targets.pop().is_some_and(|target| terminates && !target.has_break)
    }

    /// A `break` or a `continue`, neither of which is terminating.
    fn leave(&mut self, span: Span, keyword: &'static str, label: Option<Ident>) -> bool {
        let is_break = keyword == "break";
        let suits = |target: &&mut Target| {
            (is_break || target.is_loop)
                && label.is_none_or(|label| target.label == Some(label.name))
        };
        match (self.targets.iter_mut().rev().find(suits), label) {
            (Some(target), _) => {
                target.has_break |= is_break;
                if let Some(label) = label.and_then(|label| self.labels.get_mut(&label.name)) {
                    label.is_used = true;
                }
            }
            (None, Some(label)) => self.strays.push((keyword, label)),
            (None, None) if is_break => {
                self.error(span, "break is not in a loop, switch, or select")
            }
            (None, None) => self.error(span, "continue is not in a loop"),
        }
        false
    }

    fn resolve_labels(&mut self) {
        for (keyword, Ident { name, span, .. }) in std::mem::take(&mut self.strays) {
            match self.labels.get_mut(&name).map(|label| label.is_used = true) {
                Some(()) => self.error(span, format!("invalid {keyword} label {name}")),
                None => self.error(span, format!("{keyword} label not defined: {name}")),
            }
        }
        for Ident { name, span, .. } in std::mem::take(&mut self.gotos) {
            let Some(label) = self.labels.get_mut(&name) else {
                self.error(span, format!("label {name} not defined"));
                continue;
            };
            label.is_used = true;
            let error = |what| Diagnostic::error(span, format!("goto {name} jumps {what}"));
            if !label.block.contains(span) {
                self.errors.push(error("into block").note(label.block, "the block starts here"));
            } else if let Some(skipped) = label.last_declaration.filter(|it| it.lo > span.lo) {
                self.errors
                    .push(error("over variable declaration").note(skipped, "the declaration"));
            }
        }
        for (name, label) in self.labels.iter().filter(|(_, label)| !label.is_used) {
            self.errors
                .push(Diagnostic::error(label.span, format!("label {name} defined and not used")));
        }
    }
}
