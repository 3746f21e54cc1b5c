//! How long `phiscope why` takes, without the comparison with Go.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::measure::{PHISCOPE, root};
use crate::page::table;

const TARGETS: &[&str] = &["tests/why/unused_test.go", "tests/why/inputs_test.go", "strings"];
const ROUNDS: usize = 5;

pub fn times() -> Result<String> {
    let mut rows = Vec::new();
    for target in TARGETS {
        let mut command = Command::new(PHISCOPE);
        command.current_dir(root()).args(["why", "-no-go", "-json", target]);
        let (mut fastest, mut benchmarks) = (f64::INFINITY, 0);
        for _ in 0..ROUNDS {
            let start = Instant::now();
            let output = command.output()?;
            fastest = fastest.min(start.elapsed().as_secs_f64());
            ensure!(matches!(output.status.code(), Some(0 | 3)), "{command:?} failed");
            benchmarks = String::from_utf8(output.stdout)?.lines().count();
        }
        rows.push(format!("`{target}` | {benchmarks} | {:.0} ms", fastest * 1000.0));
    }
    Ok(table("Target | Benchmarks | Time", &rows))
}
