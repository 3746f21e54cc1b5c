//! `-probe`: builds the tests with a meter in them, and runs each benchmark for a few iterations.

use std::time::Duration;

use anyhow::{Context, Result};
use frontend::Request;
use why::probe::{self, Counts};

use super::analysis::{Analysis, Case};
use super::edit::{self, Edit};
use super::{pattern, warn};
use crate::commands::test::process;
use crate::driver::{self, Compilation, PassFlags};
use crate::launch::Executable;
use crate::progress;

/// How long one run of one benchmark may take.
const LIMIT: Duration = Duration::from_secs(10);

/// Adds what it finds to the cases that have no fault of the code yet.
pub fn run(analysis: &mut Analysis<'_>) -> Result<()> {
    let is_wanted = |case: &Case| {
        let benchmark = &case.finding.benchmark;
        benchmark.faults.is_empty()
            && benchmark.loops.iter().any(|it| it.style != why::Style::Parallel)
    };
    let Some(first) = analysis.cases.iter().find(|case| is_wanted(case)) else { return Ok(()) };
    let executable = build(analysis, first)?;
    for case in analysis.cases.iter_mut().filter(|case| is_wanted(case)) {
        let benchmark = &case.finding.benchmark;
        let (mut counts, mut size) = (Counts::default(), 0);
        while let Some(next) = counts.next_size(size).filter(|_| case.probed.is_none()) {
            size = next;
            let mut command = executable.command();
            // The second run of `b.Loop` finds the package's caches warm, as that of `b.N` does.
            let runs =
                1 + usize::from(benchmark.loops.iter().any(|it| it.style == why::Style::Loop));
            command.current_dir(&analysis.target.dir).env("GOMAXPROCS", "1").args([
                "-test.run=^$",
                &format!("-test.bench={}", pattern(&benchmark.name)),
                &format!("-test.benchtime={size}x"),
                &format!("-test.count={runs}"),
            ]);
            let mut printed = Vec::new();
            let failure = progress::during(&format!("probing {}", benchmark.name), || {
                process::run(command, Some(LIMIT), |bytes| {
                    printed.extend(bytes);
                    Ok(())
                })
            })?;
            counts.read(&String::from_utf8_lossy(&printed));
            case.probed = counts.fault(&analysis.program, benchmark);
            if failure.is_some() || counts.is_empty() {
                break;
            }
        }
        case.was_probed = !counts.is_empty();
        if !case.was_probed {
            warn(&format!("{} was not probed: it did not reach its loop", benchmark.name));
        }
    }
    Ok(())
}

/// The meter goes into the file of one of the benchmarks.
fn build(analysis: &Analysis<'_>, host: &Case) -> Result<Executable> {
    let start = analysis.program.funcs[host.finding.benchmark.root].span.lo;
    let file = analysis.files.test_file_at(start).context("a benchmark is in no test file")?;
    let edits = vec![
        Edit::insert(file.package.span.hi, format!("; import {} \"testing\"", probe::TESTING)),
        Edit::insert(
            file.source.base + file.source.text.len() as u32,
            format!("\n{}", probe::METER),
        ),
    ];
    let changed = edit::apply(&analysis.program.sources, [&edits].into_iter()).unwrap_or_default();
    let replaced = changed.into_iter().map(|(file, text)| (file.name.clone(), text)).collect();
    let mut built =
        driver::load(&Request { test_main: true, replaced, ..analysis.request.clone() })?;
    let benchmarks = why::benchmarks(&built.program);
    probe::instrument(&mut built.program, &benchmarks).context("the meter was not compiled")?;
    // The counts are the same under any passes, and the runs are short.
    let passes =
        PassFlags { passes: "none".parse().map_err(anyhow::Error::msg)?, ..PassFlags::default() };
    let mut compilation = Compilation::new(built.program, Vec::new(), &passes);
    Executable::new(&built.name, &compilation.executable()?.bytes)
}
