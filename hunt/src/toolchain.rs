//! Builds a Go file with phiscope or with Go, and runs it.

use std::fmt;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wait_timeout::ChildExt;

#[derive(Clone, Debug, PartialEq)]
pub enum Compiler {
    Go,
    Phiscope { passes: String, verify: bool },
}

impl Compiler {
    pub fn unoptimized() -> Compiler {
        Compiler::Phiscope { passes: "none".into(), verify: false }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Compiler::Go => write!(out, "go"),
            Compiler::Phiscope { passes, verify: false } => write!(out, "-passes={passes}"),
            Compiler::Phiscope { passes, verify: true } => write!(out, "-passes={passes} -verify"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The program ran to its end, and printed this.
    Printed(String),
    /// The program crashed or did not end.
    Died(String),
    /// The compiler refused the program, crashed or did not end.
    NotBuilt(String),
}

pub struct Toolchain {
    phiscope: PathBuf,
    scratch: TempDir,
    /// How long a program may run.
    pub patience: Duration,
}

impl Toolchain {
    pub fn new(phiscope: PathBuf) -> Result<Toolchain> {
        Ok(Toolchain { phiscope, scratch: TempDir::new()?, patience: Duration::from_secs(60) })
    }

    pub fn has_go() -> bool {
        Command::new("go").arg("version").output().is_ok_and(|output| output.status.success())
    }

    /// The names of the passes that can be switched.
    pub fn passes(&self) -> Result<Vec<String>> {
        let output = Command::new(&self.phiscope).arg("passes").output();
        let output = output.with_context(|| format!("cannot run {}", self.phiscope.display()))?;
        ensure!(output.status.success(), "`phiscope passes` failed");
        let lines = String::from_utf8(output.stdout)?;
        Ok(lines.lines().filter_map(|line| Some(line.split_whitespace().next()?.into())).collect())
    }

    pub fn try_out(&self, compiler: &Compiler, source: &str) -> Result<Outcome> {
        const BUILD_PATIENCE: Duration = Duration::from_secs(600);
        let [file, executable] = ["main.go", "main"].map(|name| self.scratch.path().join(name));
        fs::write(&file, source)?;
        if executable.exists() {
            fs::remove_file(&executable)?;
        }
        let mut build = match compiler {
            Compiler::Go => Command::new("go"),
            Compiler::Phiscope { .. } => Command::new(&self.phiscope),
        };
        build.arg("build").arg("-o").arg(&executable);
        match compiler {
            // Unoptimized, Go builds sooner and has fewer faults of its own.
            Compiler::Go => build.args(["-gcflags=-N -l -dwarf=false", "-ldflags=-s -w"]),
            Compiler::Phiscope { .. } => {
                build.args(compiler.to_string().split(' ')).env("PHISCOPE_CACHE", "off")
            }
        };
        if let Err(output) = self.finish(build.arg(&file), BUILD_PATIENCE)? {
            return Ok(Outcome::NotBuilt(output));
        }
        let ran = self.finish(&mut Command::new(&executable), self.patience)?;
        Ok(ran.map_or_else(Outcome::Died, Outcome::Printed))
    }

    /// What the command printed, as an `Err` if it failed.
    fn finish(&self, command: &mut Command, patience: Duration) -> Result<Result<String, String>> {
        let path = self.scratch.path().join("output");
        let log = File::create(&path)?;
        let child = command.stdout(log.try_clone()?).stderr(log).spawn();
        let mut child = child.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let Some(status) = child.wait_timeout(patience)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Err(format!("still running after {patience:?}")));
        };
        let output = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        Ok(if status.success() { Ok(output) } else { Err(format!("{output}{status}")) })
    }
}
