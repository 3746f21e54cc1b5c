//! What a pass may know about the rest of the program.
//!
//! A pass learns of other functions, variables and types only by following what its own function
//! mentions, and from the [`Plan`]. The build cache relies on that.

use std::sync::OnceLock;

use ir::{Effects, FuncId, Function, Program, SecondaryMap, Types, Value};

use crate::Plan;
use crate::analysis::summary::Summary;
use crate::manager::Run;

/// A function that has been through the early passes, and at last through them all.
#[derive(Clone, Debug)]
pub struct Optimized {
    /// Where the summary comes from an earlier build, this is made only if someone asks for it.
    pub func: OnceLock<Function>,
    pub summary: Summary,
    pub wave: usize,
}

pub type Progress = SecondaryMap<FuncId, Option<Box<Optimized>>>;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The program as the frontend built it.
    pub program: &'a Program,
    pub types: &'a Types,
    pub plan: &'a Plan,
    /// The function being changed.
    pub id: FuncId,
    /// Whether `-verify` wants each removed check left as an `Op::Assert`.
    pub assert_checks: bool,
    /// Only the functions of earlier waves count as optimized.
    pub(crate) wave: usize,
    pub(crate) progress: &'a Progress,
    pub(crate) run: &'a Run<'a>,
}

impl<'a> Context<'a> {
    /// The body of another function at its best so far. Callees are optimized before their
    /// callers, except where they are recursive.
    pub fn callee(&self, id: FuncId) -> &'a Function {
        let Some(done) = self.optimized(id) else { return &self.program.funcs[id] };
        done.func.get_or_init(|| self.run.redo_early_passes(id, done.wave, self.progress))
    }

    /// What callers may assume of a function. There is none until it has been optimized.
    pub fn summary(&self, id: FuncId) -> Option<&'a Summary> {
        self.optimized(id).map(|done| &done.summary)
    }

    /// The effects of an instruction, with what is known of the function that it calls.
    pub fn effects(&self, func: &Function, inst: Value) -> Effects {
        crate::analysis::summary::effects(self, func, inst)
    }

    fn optimized(&self, id: FuncId) -> Option<&'a Optimized> {
        self.progress[id].as_deref().filter(|done| done.wave < self.wave)
    }
}
