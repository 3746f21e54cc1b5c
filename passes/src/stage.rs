//! Runs one stage on one function, with the tracing and verifying that every stage gets.

use std::sync::Arc;

use ir::{Editor, Function, FunctionTrace, PassRole, Program, Stage};

/// One function on its way through the stages.
pub struct Subject<'a> {
    pub program: &'a Program,
    pub func: &'a mut Function,
    pub trace: Option<&'a mut FunctionTrace>,
    pub verify: bool,
}

impl Subject<'_> {
    /// Runs one stage, and returns how many rewrites it made.
    pub fn run(
        &mut self,
        pass: &'static str,
        role: PassRole,
        limit: u64,
        run: impl FnOnce(&mut Editor<'_>),
    ) -> u64 {
        let mut events = Vec::new();
        let log = self.trace.is_some().then_some(&mut events);
        let name = self.func.name.clone();
        let mut edit = Editor::new(self.program, self.func, log, limit);
        ir::blame(pass, &name, || run(&mut edit));
        let rewrites = edit.finish();
        if let Some(trace) = &mut self.trace {
            let after = if rewrites == 0 {
                Arc::clone(trace.latest())
            } else {
                Arc::new(self.func.clone())
            };
            trace.stages.push(Stage { pass, role, events, after });
        }
        if rewrites > 0 {
            self.verify_after(pass);
        }
        rewrites
    }

    pub fn verify_after(&self, pass: &str) {
        if self.verify
            && let Err(fault) = ir::verify(self.program, self.func)
        {
            let text = ir::text::Printer::new(self.program).function(self.func);
            panic!("`{pass}` left {} invalid: {fault}\n{text}", self.func.name);
        }
    }
}
