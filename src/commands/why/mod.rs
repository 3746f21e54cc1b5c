//! `phiscope why`: whether each benchmark measures its work, and why not.

mod analysis;
mod line;
mod measure;
mod repair;
mod report;
mod toolchain;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use frontend::Target;
use regex_lite::Regex;

use crate::cli::TargetFlags;
use crate::output::{self, InputError};
use crate::progress;
use analysis::{Analysis, Case};
pub use analysis::{judge, stories_under_go};
use report::Summary;
pub use toolchain::Toolchain;

/// The exit status when a benchmark does not measure its work.
const FOUND: u8 = 3;

#[derive(Args)]
#[command(after_help = "With FILE:LINE in place of a target, says what became of that line.\n\
    A `//phiscope:intended` comment on a benchmark keeps its finding from failing the run.")]
pub struct Flags {
    #[command(flatten)]
    target: TargetFlags,
    /// Judge only the benchmarks that match, as for `go test`
    #[arg(long, value_name = "REGEX", default_value = ".", value_parser = Filter::parse)]
    bench: Filter,
    /// Print one JSON object for each benchmark
    #[arg(long)]
    json: bool,
    /// Print a patch that repairs the findings, for `git apply`
    #[arg(long, conflicts_with_all = ["json", "measure"])]
    diff: bool,
    /// Run each broken benchmark as written and as repaired. Nothing else runs your code
    #[arg(long)]
    measure: bool,
    /// How long -measure runs each benchmark
    #[arg(long, value_name = "TIME", default_value = "300ms", requires = "measure")]
    benchtime: String,
    /// Leave out the comparison with Go's compiler
    #[arg(long)]
    no_go: bool,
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

pub fn run(flags: &Flags) -> Result<ExitCode> {
    if let [only] = &flags.target.targets[..]
        && let Some((file, number)) = line::split(only)
    {
        if flags.json || flags.diff || flags.measure {
            bail!("-json, -diff and -measure are for benchmarks, not for a line");
        }
        return line::run(file, number, &flags.target.request()).map(|()| ExitCode::SUCCESS);
    }
    let targets = frontend::list_targets(&flags.target.request()).map_err(InputError::from)?;
    let go = if flags.no_go { None } else { Toolchain::find() };
    let go = go.map(|go| Toolchain { tags: flags.target.request().tags, ..go });
    let mut summary = Summary::default();
    let mut has_failed = false;
    let is_pattern = flags.target.targets.iter().any(|it| it == "std" || it.ends_with("..."));
    for target in targets.iter().filter(|target| target.has_tests(&flags.target.request())) {
        // One package that does not compile should not hide the findings in the others.
        match package(target, flags, go.as_ref(), &mut summary) {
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
    match () {
        () if has_failed && summary.is_empty() => {}
        () if flags.json || flags.diff => warn(&summary.text(false)),
        () => output::print(&format!("{}\n", summary.text(!flags.measure)))?,
    }
    Ok(match () {
        () if has_failed => ExitCode::FAILURE,
        () if summary.has_finding() => ExitCode::from(FOUND),
        () => ExitCode::SUCCESS,
    })
}

fn package(
    target: &Target,
    flags: &Flags,
    go: Option<&Toolchain>,
    summary: &mut Summary,
) -> Result<()> {
    let judge = || Analysis::new(target, flags.target.request(), flags.bench.clone());
    let mut analysis = progress::during(&format!("judging {}", target.path), judge)?;
    let go = go.filter(|go| {
        let compared =
            progress::during("waiting for Go's compiler", || analysis.compare_with(go, &[]));
        compared.inspect_err(|error| warn(&format!("no comparison with Go: {error:#}"))).is_ok()
    });
    analysis.cases.iter().for_each(|case| summary.add(case));
    if flags.diff {
        return output::print(&repair::find(&analysis, go)?.diff(&analysis.program));
    }
    progress::during("recompiling without each pass", || analysis.confirm_passes());
    let timings = if flags.measure {
        measure::run(&analysis, &repair::find(&analysis, go)?, go, &flags.benchtime)?
    } else {
        Vec::new()
    };
    let show = |(index, case): (usize, &Case)| {
        let timings = timings.get(index).map_or(&[][..], Vec::as_slice);
        if flags.json {
            report::json(&analysis, case, timings)
        } else {
            report::text(&analysis, case, go, timings)
        }
    };
    output::print(&analysis.cases.iter().enumerate().map(show).collect::<String>())
}

/// With standard error closed, there is nobody to tell.
fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
