//! The standard library's own benchmarks, under `phiscope test` and `go test`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::Result;

use crate::measure::{GO, PHISCOPE, geometric_mean, run};
use crate::page::table;

const PACKAGES: &[&str] = &[
    "sort",
    "slices",
    "strconv",
    "regexp",
    "compress/flate",
    "container/heap",
    "unicode/utf8",
    "encoding/base64",
];
const FLAGS: &[&str] = &["-run=^$", "-bench=.", "-benchtime=20ms", "-short"];

pub fn benchmarks() -> Result<String> {
    let (mut rows, mut all) = (Vec::new(), Vec::new());
    for package in PACKAGES {
        let (ours, theirs, broken) =
            (times(PHISCOPE, package)?, times(GO, package)?, broken(package)?);
        let is_sound = |name: &&String| !broken.iter().any(|parent| is_within(name, parent));
        let ratio = |name| Some((theirs.get(name)? / ours[name], name));
        let mut ratios: Vec<(f64, &String)> =
            ours.keys().filter(is_sound).filter_map(ratio).collect();
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let speedups: Vec<f64> = ratios.iter().map(|it| it.0).collect();
        if let Some((worst, name)) = ratios.first() {
            let left_out = ours.len() - ratios.len();
            rows.push(format!(
                "`{package}` | {} | {left_out} | {:.2}x | {worst:.2}x, `{name}`",
                ratios.len(),
                geometric_mean(&speedups)
            ));
        }
        all.extend(speedups);
    }
    rows.push(format!("**All** | {} | | **{:.2}x** |", all.len(), geometric_mean(&all)));
    Ok(table("Package | Benchmarks | Left out | Geometric mean | Worst", &rows))
}

/// The nanoseconds of each benchmark, by its name without `Benchmark`.
fn times(compiler: &str, package: &str) -> Result<BTreeMap<String, f64>> {
    // With one processor, neither compiler adds a count to the names.
    let output =
        run(Command::new(compiler).env("GOMAXPROCS", "1").arg("test").args(FLAGS).arg(package))?
            .output;
    let time = |line: &str| match line
        .strip_prefix("Benchmark")?
        .split_whitespace()
        .collect::<Vec<_>>()[..]
    {
        [name, _, nanoseconds, "ns/op", ..] => {
            Some((name.to_owned(), nanoseconds.parse().ok().filter(|&it| it > 0.0)?))
        }
        _ => None,
    };
    Ok(output.lines().filter_map(time).collect())
}

/// The benchmarks in which `why` finds work lost, under either compiler.
fn broken(package: &str) -> Result<BTreeSet<String>> {
    let output = Command::new(PHISCOPE).args(["why", "-json", package]).output()?;
    let mut broken = BTreeSet::new();
    for verdict in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
        let verdict: serde_json::Value = verdict?;
        let is = |field: &str, words: [&str; 2]| words.iter().any(|word| verdict[field] == *word);
        if !is("verdict", ["sound", "unknown"]) || is("go", ["partial", "gone"]) {
            let name = verdict["benchmark"].as_str().unwrap_or_default();
            broken.insert(name.trim_start_matches("Benchmark").trim_end_matches("/*").to_owned());
        }
    }
    Ok(broken)
}

fn is_within(name: &str, parent: &str) -> bool {
    name.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
