//! Builds a Go file with phiscope or with Go, and runs it.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use wait_timeout::ChildExt;

#[derive(Clone, Debug, PartialEq)]
pub enum Compiler {
    /// Unoptimized, Go builds sooner and has fewer faults of its own.
    Go,
    OptimizedGo,
    Phiscope(Flags),
    /// One of [`ENGINES`].
    Engine(&'static str),
}

/// The flags of `phiscope run` that try the bytecode machine, the JIT, and its way back.
pub const ENGINES: [&str; 3] = [
    "-engine=vm -verify",
    "-engine=jit -jit-threshold=2",
    "-engine=jit -jit-threshold=2 -deopt-every=7",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Flags {
    pub passes: String,
    pub verify: bool,
    /// As in `GOAMD64`, 1 to 4.
    pub level: u8,
}

impl Compiler {
    pub fn unoptimized() -> Compiler {
        Compiler::Phiscope(Flags { passes: "none".into(), verify: false, level: 1 })
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Compiler::Engine(flags) = self {
            return out.write_str(flags);
        }
        let Compiler::Phiscope(Flags { passes, verify, level }) = self else {
            return write!(out, "{}", if *self == Compiler::Go { "go -N -l" } else { "go" });
        };
        write!(out, "GOAMD64=v{level} -passes={passes}{}", if *verify { " -verify" } else { "" })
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

    /// The levels of `GOAMD64` whose programs run on this processor.
    pub fn levels(&self) -> Result<Vec<u8>> {
        let mut levels = Vec::new();
        for level in 1..=4 {
            let compiler =
                Compiler::Phiscope(Flags { passes: "none".into(), verify: false, level });
            match self.try_out(&compiler, "package main\nfunc main() {}\n")? {
                Outcome::Printed(_) => levels.push(level),
                Outcome::Died(_) if level > 1 => break,
                Outcome::Died(output) | Outcome::NotBuilt(output) => bail!("{output}"),
            }
        }
        Ok(levels)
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
        let steps = match compiler {
            Compiler::Engine(flags) => {
                let mut run = Command::new(&self.phiscope);
                run.arg("run").args(flags.split(' ')).arg(&file).env("PHISCOPE_CACHE", "off");
                let ran = self.finish(&mut run, self.patience + BUILD_PATIENCE)?;
                return Ok(ran.map_or_else(Outcome::Died, Outcome::Printed));
            }
            Compiler::Go => self.go_build(&["-N", "-l"], &file, &executable)?,
            Compiler::OptimizedGo => self.go_build(&[], &file, &executable)?,
            Compiler::Phiscope(Flags { passes, verify, level }) => {
                let mut build = Command::new(&self.phiscope);
                build.args(["build", "-passes", passes]).args(verify.then_some("-verify"));
                build.arg("-o").args([&executable, &file]);
                build.env("PHISCOPE_CACHE", "off").env("GOAMD64", format!("v{level}"));
                vec![build]
            }
        };
        for mut step in steps {
            if let Err(output) = self.finish(&mut step, BUILD_PATIENCE)? {
                return Ok(Outcome::NotBuilt(output));
            }
        }
        let ran = self.finish(&mut Command::new(&executable), self.patience)?;
        Ok(ran.map_or_else(Outcome::Died, Outcome::Printed))
    }

    /// Calls Go's compiler and linker directly: `go build` would keep every batch in its cache.
    fn go_build(&self, flags: &[&str], file: &Path, executable: &Path) -> Result<Vec<Command>> {
        // From `v3` on, Go fuses multiplications with additions.
        let go = |args: &[&str]| {
            let mut command = Command::new("go");
            command.args(args).env("GOAMD64", "v1").envs([("GOGC", "off"), ("GOMEMLIMIT", "1GiB")]);
            command
        };
        let [imports, archive] = ["imports", "main.a"].map(|name| self.scratch.path().join(name));
        if !imports.exists() {
            const LINE: &str = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}";
            let mut list = go(&["list", "-export", "-deps", "-f", LINE, "runtime", "math"]);
            let output = list.output().context("cannot run go")?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            fs::write(&imports, output.stdout)?;
        }
        let mut compile = go(&["tool", "compile", "-p=main", "-dwarf=false"]);
        compile.args(flags).arg("-importcfg").arg(&imports).arg("-o").args([&archive, file]);
        let mut link = go(&["tool", "link", "-s", "-w"]);
        link.arg("-importcfg").arg(&imports).arg("-o").args([executable, &archive]);
        Ok(vec![compile, link])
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
