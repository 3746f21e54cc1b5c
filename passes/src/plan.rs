//! What is worked out about the whole program before any pass runs.

use ir::{EntitySet, FuncId, GlobalId, Program};

use crate::analysis::call_graph;
use crate::analysis::exposure::exposed_globals;
use crate::analysis::targets::Targets;

pub struct Plan {
    pub targets: Targets,
    /// The package-level variables whose address is taken anywhere.
    pub exposed_globals: EntitySet<GlobalId>,
    /// The functions to optimize, callees first. Those of one wave know nothing of one another.
    pub waves: Vec<Vec<FuncId>>,
}

impl Plan {
    /// For optimizing `roots` and the functions that they call.
    pub fn new(program: &Program, roots: &[FuncId]) -> Plan {
        let order = || {
            let targets = Targets::new(program);
            let mut waves = call_graph::bottom_up(program, &targets, roots);
            waves.iter_mut().for_each(|wave| wave.retain(|&id| program.funcs[id].has_body()));
            (targets, waves)
        };
        let ((targets, waves), exposed_globals) = rayon::join(order, || exposed_globals(program));
        Plan { targets, exposed_globals, waves }
    }
}
