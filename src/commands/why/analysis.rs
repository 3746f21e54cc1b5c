//! Compiles one package and judges its benchmarks.

use std::collections::BTreeMap;

use anyhow::Result;
use clap::ValueEnum;
use frontend::{Request, Target};
use ir::{FuncId, Program, Span, Trace};
use passes::Pipeline;
use why::go::{Comparison, Outcome};
use why::{Benchmark, Blame, Fault, FaultKind, Finding, Judge};

use super::Filter;
use super::assembly::{Assembler, Extent};
use super::comparison;
use super::syntax::Files;
use super::toolchain::Toolchain;
use crate::output::InputError;

const INTENDED: &str = "//phiscope:intended";

/// New text for some source files, by their names.
pub type Replaced = BTreeMap<String, String>;

/// Whose loss of work is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Compiler {
    Go,
    Phiscope,
    Both,
}

/// What is asked of each package.
#[derive(Clone)]
pub struct Question<'a> {
    pub compiler: Compiler,
    /// It is there unless only phiscope counts.
    pub go: Option<&'a Toolchain>,
    pub filter: Filter,
    /// The passes that are switched off.
    pub off: Vec<&'static str>,
    /// Whether phiscope judges every benchmark, and not only those where Go's verdict needs it.
    pub is_thorough: bool,
}

pub struct Analysis<'a> {
    pub target: &'a Target,
    pub request: Request,
    pub question: &'a Question<'a>,
    pub program: Program,
    pub files: Files,
    pub cases: Vec<Case>,
    /// Why Go could not compile the package.
    pub go_failure: Option<anyhow::Error>,
}

/// All that is known of one benchmark.
pub struct Case {
    pub finding: Finding,
    /// Those that `go test` prints, if they are known.
    pub names: Vec<String>,
    pub blame: Blame,
    pub go: Option<Comparison>,
    pub was_probed: bool,
    pub probed: Option<Fault>,
    /// The rest of the comment that accepts its faults.
    pub intended: Option<String>,
    /// The kinds of its faults that the baseline has.
    pub known: Vec<FaultKind>,
}

impl Case {
    /// Its name, with the real ones in place of a `*` if there are few.
    pub fn title(&self) -> String {
        let name = &self.finding.benchmark.name;
        let Some((stem, _)) = name.split_once('*') else { return name.clone() };
        let ends: Vec<&str> = self.names.iter().filter_map(|it| it.strip_prefix(stem)).collect();
        match ends[..] {
            [] => name.clone(),
            [only] => format!("{stem}{only}"),
            [a, b, c, _, _, ..] => format!("{stem}{{{a},{b},{c} and {} more}}", ends.len() - 3),
            _ => format!("{stem}{{{}}}", ends.join(",")),
        }
    }

    pub fn accepts(&self, fault: &Fault) -> bool {
        self.intended.is_some() || self.known.contains(&fault.kind)
    }

    /// Why it is not known whether work is lost.
    pub fn doubt(&self) -> Option<&str> {
        match &self.go {
            Some(go) if go.outcome == Outcome::NotChecked => {
                go.story.split_once(": ").map(|it| it.1)
            }
            _ if !self.finding.benchmark.loops.is_empty() => None,
            _ => self
                .finding
                .benchmark
                .doubt
                .filter(|_| self.finding.verdict == why::Verdict::Unknown),
        }
    }
}

/// What Go's compiler does with each benchmark of a package, by the benchmark's name.
pub fn stories_under_go(go: &Toolchain, target: &Target) -> Result<Vec<(String, String)>> {
    let question = Question {
        compiler: Compiler::Go,
        go: Some(go),
        filter: Filter::default(),
        off: Vec::new(),
        is_thorough: true,
    };
    let analysis = Analysis::new(target, Request::default(), &question)?;
    let story = |case: Case| Some((case.finding.benchmark.name, case.go?.story));
    Ok(analysis.cases.into_iter().filter_map(story).collect())
}

/// The verdicts with some passes `off`, in a program that no pass has changed yet.
pub fn judge(program: &Program, benchmarks: &[Benchmark], off: &[&str]) -> Vec<Finding> {
    if benchmarks.is_empty() {
        return Vec::new();
    }
    let trace = trace(program, &why::watched(program, benchmarks), off);
    let mut judge = Judge::new(program, &trace);
    benchmarks.iter().map(|benchmark| judge.judge(benchmark)).collect()
}

/// For each benchmark, the passes without which its work is back.
pub fn remedies(program: &Program, benchmarks: &[Benchmark]) -> Vec<Vec<&'static str>> {
    let findings = judge(program, benchmarks, &[]);
    let findings: Vec<&Finding> = findings.iter().collect();
    let blames = why::blame(program, &findings, |watched, off| trace(program, watched, off));
    blames.into_iter().map(|blame| blame.to_switch_off).collect()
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
    pub fn new(
        target: &'a Target,
        settings: Request,
        question: &'a Question<'a>,
    ) -> Result<Analysis<'a>> {
        let request = Request { targets: target.arguments.clone(), tests: true, ..settings };
        let replaced = request.replaced.clone();
        let (analysis, by_go) = std::thread::scope(|scope| {
            let assemble = |go| {
                let assembler = Assembler::new(go, target, &replaced);
                let wanted = |name: &str| question.filter.admits(name);
                (assembler.assemble(&replaced, Extent::Benchmarks(&wanted)), assembler)
            };
            let by_go = question.go.map(|go| scope.spawn(move || assemble(go)));
            let analysis = Analysis::under_phiscope(target, request, question);
            (analysis, by_go.map(|it| it.join().expect("running Go does not panic")))
        });
        let mut analysis = analysis?;
        let Some((assembly, assembler)) = by_go else { return Ok(analysis) };
        if let Err(error) = assembly.and_then(|it| comparison::run(&mut analysis, &assembler, it)) {
            let failed = Comparison::not_checked("Go could not compile the package");
            analysis.cases.iter_mut().for_each(|case| case.go = Some(failed.clone()));
            analysis.go_failure = Some(error).filter(|_| !analysis.cases.is_empty());
        }
        Ok(analysis)
    }

    fn under_phiscope(
        target: &'a Target,
        request: Request,
        question: &'a Question<'a>,
    ) -> Result<Analysis<'a>> {
        let program = frontend::build(&request).map_err(InputError::from)?.program;
        let mut benchmarks = why::benchmarks(&program);
        let places = benchmarks
            .iter()
            .flat_map(|it| it.loops.iter().map(|it| it.span).chain([program.funcs[it.root].span]));
        let files = Files::beside(&program, places.map(|span| span.lo));
        let names = |benchmark: &Benchmark| super::names::names(&files, benchmark);
        benchmarks.retain(|it| {
            let names = names(it);
            question.filter.admits(&it.name)
                && (names.is_empty() || names.iter().any(|it| question.filter.admits(it)))
        });
        let case = |finding: Finding| Case {
            intended: intention(&program, &finding.benchmark),
            names: names(&finding.benchmark),
            finding,
            blame: Blame::default(),
            go: None,
            was_probed: false,
            probed: None,
            known: Vec::new(),
        };
        let findings = match question.is_thorough {
            true => judge(&program, &benchmarks, &question.off),
            false => benchmarks.iter().map(Finding::unjudged).collect(),
        };
        let cases = findings.into_iter().map(case).collect();
        Ok(Analysis { target, request, question, program, files, cases, go_failure: None })
    }

    pub fn confirm_passes(&mut self) {
        let findings: Vec<&Finding> = self.cases.iter().map(|case| &case.finding).collect();
        let compile = |watched: &[FuncId], off: &[&str]| {
            trace(&self.program, watched, &[off, &self.question.off].concat())
        };
        let blames = why::blame(&self.program, &findings, compile);
        self.cases.iter_mut().zip(blames).for_each(|(case, blame)| case.blame = blame);
    }

    /// Whether phiscope loses work of a benchmark, and that counts.
    pub fn blames_phiscope(&self, case: &Case) -> bool {
        self.question.compiler != Compiler::Go && !case.finding.losses.is_empty()
    }

    pub fn faults(&self, case: &Case) -> Vec<Fault> {
        let program = &self.program;
        let by_go = self.question.go.zip(case.go.as_ref()).and_then(|(go, comparison)| {
            let loss = comparison.losses.first()?;
            let span = program.funcs[loss.func].position(loss.value).span;
            Some(Fault::new(FaultKind::Lost, span, format!("{} {}", go.version, comparison.story)))
        });
        let by_phiscope = case.finding.main_losses().first().filter(|_| self.blames_phiscope(case));
        let by_phiscope = by_phiscope.map(|loss| {
            Fault::new(FaultKind::Lost, loss.span, case.finding.story(program).join("; "))
        });
        let others = case.finding.benchmark.faults.iter().chain(&case.probed).cloned();
        by_go.or(by_phiscope).into_iter().chain(others).collect()
    }

    /// The faults that fail the run.
    pub fn open_faults(&self, case: &Case) -> Vec<Fault> {
        self.faults(case).into_iter().filter(|fault| !case.accepts(fault)).collect()
    }
}

/// `a.b/c` for `a.b/c.F.func1`.
pub fn package_of(symbol: &str) -> &str {
    let head = symbol.split(['(', '[']).next().unwrap_or(symbol);
    let start = head.rfind('/').unwrap_or(0);
    &head[..head[start..].find('.').map_or(head.len(), |dot| start + dot)]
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
