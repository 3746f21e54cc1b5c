//! What must be known about a list of statements before any of it is built.

use rustc_hash::FxHashSet;

use super::Body;
use crate::syntax::ast::{Name, Stmt, StmtKind};
use crate::types::TypeKind;

/// The body of a `range` over a function becomes a function of its own. It is called *inner* here.
#[derive(Default)]
pub struct Survey {
    pub has_defer: bool,
    pub has_return: bool,
    pub has_inner_return: bool,
    /// Those that are not in an inner body.
    pub labels: Vec<Name>,
    pub goto_targets: FxHashSet<Name>,
}

impl Body<'_, '_> {
    /// Also makes a block for each label that a `goto` names.
    pub(super) fn prepare_labels(&mut self, survey: &Survey) {
        for &label in survey.labels.iter().filter(|label| survey.goto_targets.contains(label)) {
            let block = self.new_block();
            self.flow.labels.insert(label, block);
        }
    }

    pub(super) fn survey(&self, stmts: &[Stmt]) -> Survey {
        let mut survey = Survey::default();
        let mut pending = vec![(stmts, false)];
        while let Some((stmts, is_inner)) = pending.pop() {
            for stmt in stmts {
                let mut visit = |stmts| pending.push((stmts, is_inner));
                match &stmt.kind {
                    StmtKind::Defer(_) => survey.has_defer = true,
                    StmtKind::Goto(label) => _ = survey.goto_targets.insert(label.name),
                    StmtKind::Return(_) => {
                        survey.has_return = true;
                        survey.has_inner_return |= is_inner;
                    }
                    StmtKind::Labeled { label, stmt } => {
                        survey.labels.extend((!is_inner).then_some(label.name));
                        visit(std::slice::from_ref(&**stmt));
                    }
                    StmtKind::Block(block) => visit(&block.stmts[..]),
                    StmtKind::If(it) => {
                        visit(&it.then.stmts);
                        visit(it.otherwise.as_slice());
                    }
                    StmtKind::Switch(it) => it.cases.iter().for_each(|case| visit(&case.body)),
                    StmtKind::TypeSwitch(it) => it.cases.iter().for_each(|case| visit(&case.body)),
                    StmtKind::Select(cases) => cases.iter().for_each(|case| visit(&case.body)),
                    StmtKind::For(it) => visit(&it.body.stmts),
                    StmtKind::Range(it) => {
                        let subject = self.shape(self.type_of(&it.subject));
                        let is_inner = is_inner || matches!(subject, TypeKind::Func(_));
                        pending.push((&it.body.stmts, is_inner));
                    }
                    _ => {}
                }
            }
        }
        survey
    }
}
