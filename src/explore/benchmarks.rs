//! What `phiscope why` says of the benchmarks among the functions.

use std::collections::BTreeMap;

use explorer::Verdict;
use ir::{FuncId, Program};
use passes::{PASSES, Pipeline};
use why::{Benchmark, Finding};

use crate::commands::why::{judge, remedies};

#[derive(Clone)]
pub struct Benchmarks {
    all: Vec<Benchmark>,
    /// The passes without which the work of a broken one is back, by name.
    remedies: BTreeMap<String, Vec<&'static str>>,
    /// What Go's compiler does with each, by name.
    pub under_go: BTreeMap<String, String>,
}

impl Benchmarks {
    pub fn new(program: &Program, selected: &[FuncId]) -> Benchmarks {
        let all = why::benchmarks(program);
        Benchmarks { all, remedies: BTreeMap::new(), under_go: BTreeMap::new() }.of(selected)
    }

    /// Those that the pages of these functions speak of.
    pub fn of(&self, funcs: &[FuncId]) -> Benchmarks {
        let mut some = self.clone();
        some.all.retain(|benchmark| hosts(benchmark).iter().any(|id| funcs.contains(id)));
        some
    }

    pub fn find_remedies(&mut self, program: &Program) {
        if !self.is_empty() {
            let names = self.all.iter().map(|benchmark| benchmark.name.clone());
            self.remedies = names.zip(remedies(program, &self.all)).collect();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The verdicts for each function's index. `program` is as the frontend built it.
    pub fn judge(&self, program: &Program, pipeline: &Pipeline) -> BTreeMap<FuncId, Vec<Verdict>> {
        let off: Vec<&str> =
            PASSES.iter().map(|pass| pass.name).filter(|name| !pipeline.contains(name)).collect();
        let findings = if self.is_empty() { Vec::new() } else { judge(program, &self.all, &off) };
        let mut verdicts: BTreeMap<FuncId, Vec<Verdict>> = BTreeMap::new();
        for finding in findings.iter().filter(|finding| finding.verdict != why::Verdict::Unknown) {
            for id in hosts(&finding.benchmark) {
                verdicts.entry(id).or_default().push(self.verdict(program, pipeline, finding, id));
            }
        }
        verdicts
    }

    fn verdict(
        &self,
        program: &Program,
        pipeline: &Pipeline,
        finding: &Finding,
        host: FuncId,
    ) -> Verdict {
        let name = &finding.benchmark.name;
        let claim = match finding.verdict {
            why::Verdict::Sound => "measures its work",
            why::Verdict::Partial => "does not measure all of its work",
            _ => "does not measure its work",
        };
        let loss = finding.main_losses().iter().find(|loss| loss.func == host);
        let mut remedy = self.remedies.get(name).cloned().unwrap_or_default();
        remedy.retain(|pass| finding.verdict.is_broken() && pipeline.contains(pass));
        Verdict {
            remedy,
            is_sound: !finding.verdict.is_broken(),
            headline: format!("`{name}` {claim}"),
            story: finding.story(program),
            line: loss.and_then(|loss| Some(program.sources.locate(loss.span.lo)?.line)),
            pass: loss.and_then(|loss| loss.culprit),
            go: self.under_go.get(name).cloned(),
        }
    }
}

/// The functions on whose pages a reader would look for the verdict.
fn hosts(benchmark: &Benchmark) -> Vec<FuncId> {
    let mut hosts: Vec<FuncId> = benchmark
        .loops
        .iter()
        .map(|timed| timed.func)
        .chain([benchmark.root, benchmark.func])
        .collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}
