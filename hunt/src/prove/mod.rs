//! A second opinion: Z3 is asked whether what the passes proved is true.
//!
//! `checks`, `lanes` and `rules` state the claims. `meaning` says what instructions mean, `slice`
//! what is known at a point, and `code` looks for a proof from that. `query` writes the question in
//! `integers` or `bits`, and `solver` asks it. Compare Lopes et al., "Alive2" (PLDI 2021).

mod bits;
mod checks;
mod code;
mod integers;
mod lanes;
mod meaning;
mod query;
mod rules;
mod slice;
mod solver;
mod tally;
#[cfg(test)]
mod tests;

use std::fs::File;

use anyhow::Result;
use ir::{FuncId, Function, FunctionTrace, Program, Value};
use passes::{Options, Pipeline, Plan};
use rustc_hash::FxHashSet;

use solver::Solver;
pub use tally::{Tally, Topic, Verdict};

pub struct Opinion {
    solver: Solver,
    pub tally: Tally,
    /// The names of the library's functions that have been judged, so that each counts once.
    seen: FxHashSet<String>,
}

impl Opinion {
    /// Starts Z3. Each query and its answer go to `log`.
    pub fn new(log: Option<File>) -> Result<Opinion> {
        let mut solver = Solver::start()?;
        solver.log = log;
        Ok(Opinion { solver, tally: Tally::default(), seen: FxHashSet::default() })
    }

    /// Judges what the default passes do to a program's own functions, and to all that they reach.
    pub fn judge_program(&mut self, program: &Program) -> Result<()> {
        let own = program.funcs.iter().filter(|(_, func)| func.attributes.target);
        let roots: Vec<FuncId> = own.map(|(id, _)| id).chain(program.entry).collect();
        let reached = program.reachable(&roots);
        let mut is_new = |&id: &FuncId| {
            let func = &program.funcs[id];
            func.attributes.target && program.entry.is_some() || self.seen.insert(func.name.clone())
        };
        let watched: FxHashSet<FuncId> = reached.iter().copied().filter(&mut is_new).collect();
        let options = Options {
            watch: &|id| watched.contains(&id),
            entries: Some(&[]),
            ..Options::default()
        };
        let plan = Plan::new(program, &reached);
        let trace = passes::optimize(program, &plan, &Pipeline::default(), options).trace;
        trace.functions.iter().try_for_each(|function| self.judge_trace(program, function))
    }

    fn judge_trace(&mut self, program: &Program, trace: &FunctionTrace) -> Result<()> {
        for (index, stage) in trace.stages.iter().enumerate() {
            match stage.role {
                ir::PassRole::ProvesChecks => {
                    self.judge_checks(program, trace.before(index), stage)?
                }
                ir::PassRole::Vectorizes => {
                    for event in &stage.events {
                        self.judge_lanes(program, &stage.after, event)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn place(program: &Program, func: &Function, value: Value) -> String {
    let location = program.sources.locate(func.position(value).point);
    let location = location.map_or(String::new(), |location| format!("{location}: "));
    format!("{location}`{}` {value} in {}", func.op(value).name(), func.name)
}
