//! `phiscope why`: whether each benchmark measures its work, and why not.

mod analysis;
mod assembly;
mod baseline;
mod ci;
mod comparison;
pub mod edit;
mod line;
pub mod measure;
mod names;
mod probe;
mod repair;
pub mod report;
pub mod syntax;
pub mod toolchain;
mod twin;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use frontend::Target;
use passes::Pipeline;
use regex_lite::Regex;

use crate::cli::TargetFlags;
use crate::output::{self, InputError};
use crate::progress;
use analysis::{Analysis, Compiler, Question};
pub use analysis::{Replaced, judge, package_of, remedies, stories_under_go};
use baseline::Baseline;
use ci::Annotation;
use report::Summary;
pub use toolchain::Toolchain;

/// The exit status when a benchmark does not measure its work.
const FOUND: u8 = 3;

#[derive(Args)]
#[command(after_help = "With FILE:LINE in place of a target, says what became of that line.\n\
    A `//phiscope:intended` comment on a benchmark keeps its faults from failing the run.")]
pub struct Flags {
    #[command(flatten)]
    target: TargetFlags,
    /// Judge only the benchmarks that match, as for `go test`
    #[arg(long, value_name = "REGEX", default_value = ".", value_parser = Filter::parse)]
    bench: Filter,
    /// Whose loss of work is a fault [default: go, if it is installed and -passes is not given]
    #[arg(long, value_name = "WHICH")]
    compiler: Option<Compiler>,
    /// Judge what these passes of phiscope lose, as in `default,-licm`
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    passes: Option<Pipeline>,
    /// The same as -compiler=phiscope
    #[arg(long, conflicts_with = "compiler")]
    no_go: bool,
    /// Also run each benchmark for a few iterations, to see whether they do the same work
    #[arg(long)]
    probe: bool,
    /// Also list the benchmarks that are sound or accepted
    #[arg(short = 'v')]
    verbose: bool,
    /// How to print the faults
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: Format,
    /// Print one JSON object for each benchmark: the same as -format=json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Fail only on faults that are not in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the present faults to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Print a patch that repairs the faults, for `git apply`
    #[arg(long, conflicts_with_all = ["json", "format", "measure"])]
    diff: bool,
    /// Run each faulty benchmark as written and as repaired
    #[arg(long)]
    measure: bool,
    /// How long -measure runs each benchmark
    #[arg(long, value_name = "TIME", default_value = "300ms", requires = "measure")]
    benchtime: String,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    /// JSON Lines
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// One SARIF 2.1 document
    Sarif,
}

/// One pattern for each level of a benchmark's name.
#[derive(Clone, Default)]
pub struct Filter(Vec<Regex>);

impl Filter {
    fn parse(text: &str) -> Result<Filter, regex_lite::Error> {
        text.split('/').map(Regex::new).collect::<Result<_, _>>().map(Filter)
    }

    fn admits(&self, name: &str) -> bool {
        name.split('/').zip(&self.0).all(|(part, pattern)| part == "*" || pattern.is_match(part))
    }
}

/// The `-test.bench` pattern for a name that may have a `*` for a part.
fn pattern(name: &str) -> String {
    let level = |part: &str| {
        if part == "*" { ".".into() } else { format!("^{}$", regex_lite::escape(part)) }
    };
    name.split('/').map(level).collect::<Vec<String>>().join("/")
}

/// What is gathered over all the packages.
struct Run<'a> {
    flags: &'a Flags,
    format: Format,
    question: Question<'a>,
    baseline: Baseline,
    summary: Summary,
    annotations: Vec<Annotation>,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let format = if flags.json { Format::Json } else { flags.format };
    if let [only] = &flags.target.targets[..]
        && let Some((file, number)) = line::split(only)
    {
        if format != Format::Text || flags.diff || flags.measure || flags.probe {
            bail!("-json, -format, -diff, -measure and -probe are for benchmarks, not for a line");
        }
        return line::run(file, number, &flags.target.request()).map(|()| ExitCode::SUCCESS);
    }
    let targets = frontend::list_targets(&flags.target.request()).map_err(InputError::from)?;
    let (compiler, go) = choose_compiler(flags)?;
    let is_off = |name: &&str| flags.passes.as_ref().is_some_and(|it| !it.contains(name));
    let off = passes::PASSES.iter().map(|pass| pass.name).filter(is_off).collect();
    let baseline = match &flags.baseline {
        Some(path) if path.exists() || !flags.update_baseline => Baseline::read(path)?,
        _ => Baseline::default(),
    };
    let is_thorough = compiler != Compiler::Go
        || format == Format::Json
        || flags.verbose
        || flags.diff
        || flags.measure;
    let filter = flags.bench.clone();
    let question = Question { compiler, go: go.as_ref(), filter, off, is_thorough };
    let mut run = Run {
        flags,
        format,
        question,
        baseline,
        summary: Summary::new(is_thorough),
        annotations: Vec::new(),
    };

    let mut has_failed = false;
    let is_pattern = flags.target.targets.iter().any(|it| it == "std" || it.ends_with("..."));
    for target in targets.iter().filter(|target| may_have_benchmarks(target, &flags.target)) {
        // One package that does not compile should not hide the findings in the others.
        match run.package(target) {
            // As for Go, a pattern does not match a package that is only for other systems.
            Err(error)
                if is_pattern && error.to_string().starts_with("build constraints exclude") => {}
            Err(error) if error.is::<InputError>() => {
                output::report_error(&error);
                has_failed = true;
            }
            result => result?,
        }
    }
    if let Some(path) = flags.baseline.as_ref().filter(|_| flags.update_baseline) {
        run.baseline.write(path)?;
    }
    if format == Format::Sarif {
        output::print(&ci::sarif(&run.annotations))?;
    }
    match () {
        () if has_failed && run.summary.is_empty() => {}
        () if format != Format::Text || flags.diff => warn(&run.summary.text(false)),
        () => output::print(&format!("{}\n", run.summary.text(!flags.measure)))?,
    }
    Ok(match () {
        () if has_failed => ExitCode::FAILURE,
        () if run.summary.has_fault() => ExitCode::from(FOUND),
        () => ExitCode::SUCCESS,
    })
}

fn choose_compiler(flags: &Flags) -> Result<(Compiler, Option<Toolchain>)> {
    let find = || Toolchain::find().map(|go| Toolchain { tags: flags.target.request().tags, ..go });
    Ok(match flags.compiler {
        Some(Compiler::Phiscope) => (Compiler::Phiscope, None),
        Some(compiler) => (compiler, Some(find().context("this -compiler needs `go` on PATH")?)),
        None if flags.no_go || flags.passes.is_some() => (Compiler::Phiscope, None),
        None => find().map_or((Compiler::Phiscope, None), |go| (Compiler::Go, Some(go))),
    })
}

/// Spares most packages of a large module two compilers.
pub fn may_have_benchmarks(target: &Target, flags: &TargetFlags) -> bool {
    let has_one = |entry: std::fs::DirEntry| {
        entry.file_name().to_string_lossy().ends_with("_test.go")
            && std::fs::read_to_string(entry.path())
                .ok()
                .is_none_or(|text| text.contains("Benchmark"))
    };
    target.has_tests(&flags.request())
        && std::fs::read_dir(&target.dir).ok().is_none_or(|it| it.flatten().any(has_one))
}

impl Run<'_> {
    fn package(&mut self, target: &Target) -> Result<()> {
        let Run { flags, format, question, baseline, .. } = self;
        let judge = || Analysis::new(target, flags.target.request(), question);
        let mut analysis = progress::during(&format!("judging {}", target.path), judge)?;
        if flags.probe
            && let Err(error) = probe::run(&mut analysis)
        {
            warn(&format!("{} was not probed: {error:#}", target.path));
        }
        // A gate that could not ask Go must not pass, nor forget what it knew.
        let failure =
            analysis.go_failure.take().map(|it| InputError(format!("{}: {it:#}", target.path)));
        if flags.update_baseline && failure.is_none() {
            baseline.forget(&target.path, |name| flags.bench.admits(name));
        }
        for index in 0..analysis.cases.len() {
            let name = analysis.cases[index].finding.benchmark.name.clone();
            for fault in analysis.open_faults(&analysis.cases[index]) {
                if flags.update_baseline {
                    baseline.add(&target.path, &name, fault.kind);
                }
                analysis.cases[index]
                    .known
                    .extend(baseline.has(&target.path, &name, fault.kind).then_some(fault.kind));
            }
            self.summary.add(&analysis, &analysis.cases[index]);
        }
        if flags.diff {
            output::print(&edit::diff(&analysis.program, &repair::find(&analysis)?.files))?;
            return failure.map_or(Ok(()), |it| Err(it.into()));
        }
        if *format == Format::Json || question.compiler != Compiler::Go {
            progress::during("recompiling without each pass", || analysis.confirm_passes());
        }
        let timings = if flags.measure {
            measure::run(&analysis, &repair::find(&analysis)?, &flags.benchtime)?
        } else {
            Vec::new()
        };
        for (index, case) in analysis.cases.iter().enumerate() {
            let timings = timings.get(index).map_or(&[][..], Vec::as_slice);
            let faults = analysis.open_faults(case);
            let annotations =
                faults.iter().filter_map(|fault| Annotation::new(&analysis, case, fault));
            match format {
                Format::Text => {
                    output::print(&report::text(&analysis, case, flags.verbose, timings))?
                }
                Format::Json => output::print(&report::json(&analysis, case, timings))?,
                Format::Github => {
                    output::print(&annotations.map(|it| it.github()).collect::<String>())?
                }
                Format::Sarif => self.annotations.extend(annotations),
            }
        }
        failure.map_or(Ok(()), |it| Err(it.into()))
    }
}

/// With standard error closed, there is nobody to tell.
pub fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
