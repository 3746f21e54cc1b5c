//! `-measure`: times each repaired benchmark beside the one that was written.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use frontend::Request;
use serde::Serialize;

use super::analysis::{Analysis, Compiler, Replaced};
use super::repair::Patch;
use super::{pattern, warn};
use crate::driver::{Compilation, PassFlags};
use crate::launch::Executable;
use crate::progress;

/// Nanoseconds for each operation.
#[derive(Serialize)]
pub struct Timing {
    benchmark: String,
    compiler: String,
    written: f64,
    repaired: f64,
    #[serde(skip)]
    is_one_of_several: bool,
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Timing { benchmark, compiler, written, repaired, is_one_of_several } = self;
        let which = if *is_one_of_several { format!("{benchmark}, ") } else { String::new() };
        write!(
            out,
            "{which}{compiler}: {} ns as written, {} ns as repaired",
            figure(*written),
            figure(*repaired)
        )
    }
}

pub fn figure(nanoseconds: f64) -> String {
    format!("{nanoseconds:.*}", if nanoseconds < 100.0 { 2 } else { 0 })
}

/// A test executable, by either compiler.
enum Suite {
    Go(PathBuf),
    Ours(Executable),
}

/// The timings of each of the analysis's cases.
pub(super) fn run(
    analysis: &Analysis<'_>,
    patch: &Patch,
    benchtime: &str,
) -> Result<Vec<Vec<Timing>>> {
    let mut timings: Vec<Vec<Timing>> = analysis.cases.iter().map(|_| Vec::new()).collect();
    if patch.repaired.is_empty() {
        return Ok(timings);
    }
    let (scratch, unchanged) = (tempfile::tempdir()?, Replaced::new());
    let ours = (analysis.question.compiler != Compiler::Go).then_some(None);
    for go in analysis.question.go.map(Some).into_iter().chain(ours) {
        let compiler = go.map_or("phiscope", |go| &go.version);
        let build = |replaced: &Replaced, name: &str| match go {
            Some(go) => {
                let path = scratch.path().join(name);
                go.build_tests(analysis.target, replaced, &path).map(|()| Suite::Go(path))
            }
            None => build_ours(analysis, replaced).map(Suite::Ours),
        };
        let build = |replaced, name| {
            progress::during(&format!("building with {compiler}"), || build(replaced, name))
        };
        let suites = [build(&unchanged, "written")?, build(&patch.files, "repaired")?];
        for (done, &index) in patch.repaired.iter().enumerate() {
            let name = &analysis.cases[index].finding.benchmark.name;
            let doing = format!(
                "measuring {name} with {compiler} ({} of {})",
                done + 1,
                patch.repaired.len()
            );
            let [written, repaired] = progress::during(&doing, || {
                suites.each_ref().map(|suite| suite.time(analysis, name, benchtime))
            });
            let pairs = written?.into_iter().zip(repaired?);
            timings[index].extend(pairs.map(|((benchmark, written), (_, repaired))| Timing {
                is_one_of_several: name.contains('*'),
                benchmark,
                compiler: compiler.into(),
                written,
                repaired,
            }));
        }
    }
    Ok(timings)
}

fn build_ours(analysis: &Analysis<'_>, replaced: &Replaced) -> Result<Executable> {
    let request =
        Request { test_main: true, replaced: replaced.clone(), ..analysis.request.clone() };
    let (mut compilation, name) = Compilation::load(&request, &PassFlags::default())?;
    Executable::new(&name, &compilation.executable()?.bytes)
}

impl Suite {
    /// The name and time of each benchmark that `name` stands for.
    fn time(
        &self,
        analysis: &Analysis<'_>,
        name: &str,
        benchtime: &str,
    ) -> Result<Vec<(String, f64)>> {
        let pattern = pattern(name);
        let mut command = match self {
            Suite::Go(path) => Command::new(path),
            Suite::Ours(executable) => executable.command(),
        };
        command.args([
            "-test.run=^$",
            &format!("-test.bench={pattern}"),
            &format!("-test.benchtime={benchtime}"),
        ]);
        let output = command
            .current_dir(&analysis.target.dir)
            .output()
            .with_context(|| format!("cannot run {name}"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            warn(&format!(
                "{name} could not be measured: {}",
                errors.lines().chain(text.lines()).next().unwrap_or("it failed")
            ));
        }
        Ok(text.lines().filter_map(result).collect())
    }
}

/// `BenchmarkSum/8-2   1000   12.5 ns/op`. The last number of the name counts the processors.
pub fn result(line: &str) -> Option<(String, f64)> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let time = fields.windows(2).find(|pair| pair[1] == "ns/op")?[0].parse().ok()?;
    let processors = format!("-{}", std::thread::available_parallelism().map_or(1, usize::from));
    Some((fields[0].strip_suffix(&processors).unwrap_or(fields[0]).into(), time))
}
