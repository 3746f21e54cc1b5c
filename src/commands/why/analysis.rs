//! Compiles one package and judges its benchmarks.

use std::collections::BTreeMap;

use anyhow::Result;
use frontend::{Request, Target};
use ir::{FuncId, Program, Span, Trace};
use passes::Pipeline;
use why::go::{Comparer, Comparison, Outcome};
use why::{Benchmark, Blame, Finding, Judge};

use super::Filter;
use super::toolchain::Toolchain;
use crate::output::InputError;

const INTENDED: &str = "//phiscope:intended";

/// New text for some source files, by their names.
pub type Replaced = BTreeMap<String, String>;

pub struct Analysis<'a> {
    pub target: &'a Target,
    pub request: Request,
    pub filter: Filter,
    pub program: Program,
    pub cases: Vec<Case>,
}

/// All that is known of one benchmark.
pub struct Case {
    pub finding: Finding,
    pub blame: Blame,
    pub go: Option<Comparison>,
    /// The rest of the comment that accepts the finding.
    pub intended: Option<String>,
}

impl Case {
    /// Whether either compiler loses its work.
    pub fn is_broken(&self) -> bool {
        self.finding.verdict.is_broken()
            || self.go.as_ref().is_some_and(|go| go.outcome != Outcome::Kept)
    }

    pub fn needs_repair(&self) -> bool {
        self.is_broken() && self.intended.is_none()
    }
}

/// What Go's compiler does with each benchmark of a package, by the benchmark's name.
pub fn stories_under_go(go: &Toolchain, target: &Target) -> Result<Vec<(String, String)>> {
    let mut analysis = Analysis::new(target, Request::default(), Filter::default())?;
    analysis.compare_with(go, &[])?;
    let story = |case: Case| Some((case.finding.benchmark.name, case.go?.story));
    Ok(analysis.cases.into_iter().filter_map(story).collect())
}

/// The verdicts with some passes `off`, in a program that no pass has changed yet.
pub fn judge(program: &Program, benchmarks: &[Benchmark], off: &[&str]) -> Vec<Finding> {
    let trace = trace(program, &why::watched(program, benchmarks), off);
    let mut judge = Judge::new(program, &trace);
    benchmarks.iter().map(|benchmark| judge.judge(benchmark)).collect()
}

fn trace(program: &Program, watched: &[FuncId], off: &[&str]) -> Trace {
    let mut pipeline = Pipeline::default();
    // Passes that reshape lose no work, and nor do most late ones. They would only make it harder
    // to recognize, so benchmarks are judged without them.
    pipeline.0.retain(|pass| {
        let may_lose_work = match pass.role {
            ir::PassRole::Hoists | ir::PassRole::Prepares => true,
            role => role != ir::PassRole::Reshapes && !pass.is_late,
        };
        may_lose_work && !off.contains(&pass.name)
    });
    let options =
        passes::Options { watch: &|id| watched.binary_search(&id).is_ok(), ..Default::default() };
    passes::optimize(program, &passes::Plan::new(program, watched), &pipeline, options).trace
}

impl<'a> Analysis<'a> {
    /// `settings` gives the build tags and any replaced files.
    pub fn new(target: &'a Target, settings: Request, filter: Filter) -> Result<Analysis<'a>> {
        let request = Request { targets: target.arguments.clone(), tests: true, ..settings };
        let program = frontend::build(&request).map_err(InputError::from)?.program;
        let mut benchmarks = why::benchmarks(&program);
        benchmarks.retain(|benchmark| filter.admits(&benchmark.name));
        let case = |finding: Finding| Case {
            intended: intention(&program, &finding.benchmark),
            finding,
            blame: Blame::default(),
            go: None,
        };
        let cases = judge(&program, &benchmarks, &[]).into_iter().map(case).collect();
        Ok(Analysis { target, request, filter, program, cases })
    }

    /// `before` has the same benchmarks before a repair: Go is searched for the losses found then.
    pub fn compare_with(&mut self, go: &Toolchain, before: &[Case]) -> Result<()> {
        if self.cases.is_empty() {
            return Ok(());
        }
        let listing = go.listing(self)?;
        let mut comparer = Comparer::new(&self.program, &listing);
        for (index, case) in self.cases.iter_mut().enumerate() {
            let suspect = before.get(index).map_or(&case.finding, |before| &before.finding);
            case.go = comparer.compare(&case.finding, suspect);
        }
        Ok(())
    }

    pub fn confirm_passes(&mut self) {
        let findings: Vec<&Finding> = self.cases.iter().map(|case| &case.finding).collect();
        let blames =
            why::blame(&self.program, &findings, |watched, off| trace(&self.program, watched, off));
        self.cases.iter_mut().zip(blames).for_each(|(case, blame)| case.blame = blame);
    }
}

/// The comment may stand above the benchmark, its `b.Run` or its loop, or inside that loop.
fn intention(program: &Program, benchmark: &Benchmark) -> Option<String> {
    let start = |span: Span| Span::new(span.lo, span.lo);
    let heads = [start(program.funcs[benchmark.root].span), start(benchmark.span)];
    heads.into_iter().chain(benchmark.loops.iter().map(|timed| timed.span)).find_map(|span| {
        let file = program.sources.file(span.lo)?;
        let first = file.line_of(span.lo);
        let above = (1..first)
            .rev()
            .take_while(|&line| file.line_text(line).trim_start().starts_with("//"));
        let mut lines = above.chain(first..=file.line_of(span.hi));
        lines.find_map(|line| Some(file.line_text(line).split_once(INTENDED)?.1.trim().to_owned()))
    })
}
