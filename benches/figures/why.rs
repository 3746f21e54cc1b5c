//! How long `phiscope why` takes after an edit, beside `go vet`, with Go's cache warm.

use std::fs;
use std::process::Command;
use std::time::{Instant, SystemTime};

use anyhow::{Result, ensure};

use crate::measure::{GO, PHISCOPE, root};
use crate::page::table;

/// Each is copied into a module of its own.
const FILES: &[&str] = &[
    "examples/checksum/checksum_test.go",
    "tests/why/unused_test.go",
    "tests/why/inputs_test.go",
    "tests/why/faults/code_test.go",
];
const ROUNDS: usize = 5;

pub fn times() -> Result<String> {
    let mut rows = Vec::new();
    for file in FILES {
        let (folder, source) = (tempfile::tempdir()?, fs::read_to_string(root().join(file))?);
        fs::write(folder.path().join("go.mod"), "module example.com/m\n\ngo 1.26\n")?;
        let mut fastest = [f64::INFINITY; 2];
        for turn in [0, 1].repeat(ROUNDS) {
            let edited =
                format!("{source}\nconst edited = {:?}\n", format!("{:?}", SystemTime::now()));
            fs::write(folder.path().join("a_test.go"), edited)?;
            let mut command = Command::new([GO, PHISCOPE][turn]);
            command.current_dir(folder.path()).arg(["vet", "why"][turn]);
            let start = Instant::now();
            let output = command.output()?;
            fastest[turn] = fastest[turn].min(start.elapsed().as_secs_f64());
            ensure!(matches!(output.status.code(), Some(0 | 3)), "{command:?} failed");
        }
        let [vet, why] = fastest;
        rows.push(format!(
            "`{file}` | {:.0} ms | {:.0} ms | {:.2}",
            vet * 1000.0,
            why * 1000.0,
            why / vet
        ));
    }
    Ok(table("Package | `go vet` | `phiscope why` | Ratio", &rows))
}
