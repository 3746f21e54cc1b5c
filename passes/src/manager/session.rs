//! Optimizing one function at a time, in whatever order a running program asks for them.

use ir::{FuncId, Function, FunctionTrace, Program};

use super::{Job, LATE, Options, Run};
use crate::analysis::call_graph::possible_callees;
use crate::analysis::exposure::exposed_globals;
use crate::analysis::summary::Summary;
use crate::analysis::targets::Targets;
use crate::context::{Optimized, Progress};
use crate::{Pipeline, Plan};

/// Keeps the callees that have been through the early passes, for later callers to use again.
pub struct Session {
    plan: Plan,
    progress: Progress,
    pipeline: Pipeline,
    verify: bool,
}

impl Session {
    pub fn new(
        program: &Program,
        is_present: impl Fn(FuncId) -> bool,
        pipeline: &Pipeline,
        verify: bool,
    ) -> Session {
        let mut targets = Targets::new(program);
        targets.retain(is_present);
        let plan = Plan { targets, exposed_globals: exposed_globals(program), waves: Vec::new() };
        Session { plan, progress: Progress::new(), pipeline: pipeline.clone(), verify }
    }

    /// Takes a function through all the passes. First the functions that it leads to go through
    /// the early ones, as far as they are `wanted`. Of the others nothing is assumed.
    pub fn optimize(
        &mut self,
        program: &Program,
        id: FuncId,
        mut wanted: impl FnMut(FuncId) -> bool,
        is_watched: bool,
    ) -> (Function, Option<FunctionTrace>) {
        let options = Options { verify: self.verify, ..Options::default() };
        let run = Run::new(program, &self.plan, &self.pipeline, options);
        let callees =
            |id: FuncId| possible_callees(program, &self.plan.targets, &program.funcs[id]);
        // Breadth first, so that a limit on what is wanted keeps the nearest.
        let (mut chosen, mut next) = (vec![id], 0);
        let mut graph = rustc_hash::FxHashMap::default();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(&caller) = chosen.get(next) {
            let all = graph.entry(caller).or_insert_with(|| callees(caller));
            let is_open =
                |&it: &FuncId| self.progress[it].is_none() && program.funcs[it].has_body();
            chosen.extend(
                all.iter().copied().filter(is_open).filter(|&it| seen.insert(it) && wanted(it)),
            );
            next += 1;
        }
        let mut pending = vec![(id, false)];
        while let Some((func, is_ready)) = pending.pop() {
            if is_ready && func != id {
                let cx = run.context(func, LATE, &self.progress);
                let body = run.early_passes(&cx).func;
                let summary = Summary::of(&body, &cx);
                self.progress[func] =
                    Some(Box::new(Optimized { func: body.into(), summary, wave: 0 }));
            } else if let Some(callees) = graph.remove(&func) {
                pending.push((func, true));
                pending.extend(callees.into_iter().map(|callee| (callee, false)));
            }
        }
        let mut job = Job::new(id, &program.funcs[id], is_watched);
        run.steps(0..self.pipeline.0.len(), &mut job, &run.context(id, LATE, &self.progress));
        (job.func, job.trace)
    }
}
