//! What a pass may know about the rest of the program.

use ir::{Effects, FuncId, Function, Program, SecondaryMap, Types, Value};

use crate::analysis::summary::Summary;
use crate::analysis::targets::Targets;

/// A function that has been through the early passes, and at last through them all.
#[derive(Clone, Debug)]
pub struct Optimized {
    pub func: Function,
    pub summary: Summary,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The program as the frontend built it.
    pub program: &'a Program,
    pub types: &'a Types,
    /// The function being changed.
    pub id: FuncId,
    /// Whether `-verify` wants each removed check left as an `Op::Assert`.
    pub assert_checks: bool,
    pub targets: &'a Targets,
    /// The package-level variables whose address is taken anywhere.
    pub exposed_globals: &'a ir::EntitySet<ir::GlobalId>,
    pub(crate) optimized: &'a SecondaryMap<FuncId, Option<Box<Optimized>>>,
}

impl<'a> Context<'a> {
    /// Another function at its best so far. Callees are optimized before their callers, except
    /// where they are recursive.
    pub fn callee(&self, id: FuncId) -> &'a Function {
        self.optimized[id].as_ref().map_or(&self.program.funcs[id], |done| &done.func)
    }

    /// What callers may assume of a function. There is none until it has been optimized.
    pub fn summary(&self, id: FuncId) -> Option<&'a Summary> {
        self.optimized[id].as_ref().map(|done| &done.summary)
    }

    /// The effects of an instruction, with what is known of the function that it calls.
    pub fn effects(&self, func: &Function, inst: Value) -> Effects {
        crate::analysis::summary::effects(self, func, inst)
    }
}
