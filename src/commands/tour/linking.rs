//! Builds `examples/linking` both ways, for the tour.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use explorer::{Linking, Way};
use inspect::{File, Root, Start};
use rayon::prelude::*;

pub const SOURCE: &str = include_str!("../../../examples/linking/main.go");

const WAYS: [(&str, &[&str]); 2] =
    [("static", &["build", "-ldflags=-extldflags=-static"]), ("dynamic", &["build"])];

pub fn both_ways() -> Linking {
    let way = |(name, arguments): (&'static str, &[&str])| Way {
        name,
        command: format!("CGO_ENABLED=1 phiscope {} main.go", arguments.join(" ")),
        built: build(arguments).map_err(|error| format!("{error:#}")),
    };
    let code = SOURCE.find("package main").expect("it is a program");
    Linking { source: &SOURCE[code..], ways: WAYS.into_par_iter().map(way).collect() }
}

/// Runs the very command that the page shows. It needs a process of its own, since the settings
/// for C are read once.
fn build(arguments: &[&str]) -> Result<(File, Start)> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("main.go"), SOURCE)?;
    let mut command = Command::new(env::current_exe()?);
    command.current_dir(folder.path()).env("CGO_ENABLED", "1").args(arguments).arg("main.go");
    let output = command.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.lines().next().unwrap_or("it failed"));
    judge(&folder.path().join("main"))
}

fn judge(executable: &Path) -> Result<(File, Start)> {
    let file = inspect::open(executable).map_err(|damage| anyhow!("it {damage}"))?;
    let start = Start::judge(&file, executable, Some(executable), &Root::host());
    Ok((file, start))
}
