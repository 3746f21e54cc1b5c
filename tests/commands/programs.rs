//! Runs each `tests/programs/NAME.go` with no passes, and with the default ones. Those run with
//! and without `-verify`, whose assertions keep some passes from firing. Each also runs on the
//! bytecode machine, and on the JIT with its guards made to fail, unless a comment says `Native only`.
//!
//! `NAME.out` is its standard output. If there is a `NAME.err`, it exits with status 2, and its
//! standard error contains each line of that file. Those in `std/` need Go's own library.
//! `PROGRAMS=text` in the environment runs only the paths that contain that text.

use std::fs;
use std::path::Path;

use hunt::toolchain::ENGINES;
use rayon::prelude::*;

use crate::common::{files, has, phiscope, text};

#[test]
fn programs_run_with_no_go_installed() {
    run_all("tests/programs", false);
}

#[test]
fn programs_run_on_the_standard_library() {
    if has("go") {
        run_all("tests/programs/std", true);
    }
}

#[test]
fn concurrent_programs_survive_random_preemption() {
    let names = ["threads", "stacks", "preemption", "goroutines"].map(|it| format!("runtime_{it}"));
    let network = has("go").then(|| "std/runtime_network".to_owned());
    for (seed, name) in names.into_iter().chain(network).enumerate() {
        let source = Path::new("tests/programs").join(name).with_extension("go");
        let mut command = phiscope();
        let output = command.env("PHISCOPE_STRESS", seed.to_string()).arg("run").arg(&source);
        let output = output.output().unwrap();
        let expected = fs::read_to_string(source.with_extension("out")).unwrap();
        assert_eq!(text(&output.stdout), expected, "{source:?}: {}", text(&output.stderr));
    }
}

fn run_all(folder: &str, with_go: bool) {
    let filter = std::env::var("PROGRAMS").unwrap_or_default();
    let mut sources = files(folder, "go");
    sources.retain(|path| path.to_string_lossy().contains(&filter));
    let faults = sources.par_iter().flat_map_iter(|path| {
        let is_native_only = fs::read_to_string(path).unwrap().contains("// Native only");
        ["-verify -passes=none", "-verify", "-passes=default"]
            .into_iter()
            .chain([ENGINES[0], ENGINES[2]].into_iter().filter(move |_| !is_native_only))
            .filter_map(move |flags| {
                Some(format!(
                    "{} under {flags}: {}",
                    path.display(),
                    run(path, flags, with_go).err()?
                ))
            })
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

fn run(source: &Path, flags: &str, with_go: bool) -> Result<(), String> {
    let mut command = phiscope();
    if !with_go {
        command.env_clear();
    }
    let output = command.arg("run").args(flags.split(' ')).arg(source).output().unwrap();
    let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
    let expected = fs::read_to_string(source.with_extension("out")).unwrap();
    let errors = fs::read_to_string(source.with_extension("err")).ok();
    if output.status.code() != Some(if errors.is_some() { 2 } else { 0 }) {
        return Err(format!("{}\n{stderr}", output.status));
    }
    if let Some(line) = errors.iter().flat_map(|it| it.lines()).find(|line| !stderr.contains(line))
    {
        return Err(format!("standard error lacks {line:?}:\n{stderr}"));
    }
    if stdout != expected { Err(format!("expected\n{expected}found\n{stdout}")) } else { Ok(()) }
}
