//! Runs the installed Go toolchain. It is never let download anything.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};
use frontend::Target;

use super::analysis::Replaced;

/// How much of Go's complaint is passed on.
const MAX_ERROR_LINES: usize = 5;
/// The one whose assembly is read.
const PLATFORM: [(&str, &str); 2] = [("GOOS", "linux"), ("GOARCH", "amd64")];
/// Go's tools live briefly, and by default spend a fifth of that collecting garbage.
const LITTLE_COLLECTING: [(&str, &str); 2] = [("GOGC", "1600"), ("GOMEMLIMIT", "1GiB")];

pub struct Toolchain {
    /// `go1.26.3`.
    pub version: String,
    /// The build tags that the user set.
    pub tags: Vec<String>,
    /// The folder that holds the compiler.
    pub tools: PathBuf,
}

impl Toolchain {
    pub fn find() -> Option<Toolchain> {
        let output = go().args(["env", "GOVERSION", "GOTOOLDIR"]).output().ok()?;
        let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
        let (version, tools) = text.trim_end().split_once('\n')?;
        let version = version.split_whitespace().next()?.into();
        Some(Toolchain { version, tags: Vec::new(), tools: tools.into() })
    }

    /// What the compiler prints under `gcflags` about the package and its tests. It links nothing.
    pub fn messages(&self, target: &Target, replaced: &Replaced, gcflags: &str) -> Result<String> {
        self.messages_with(target, &BTreeSet::new(), replaced, gcflags)
    }

    /// The same, and about these `others` that it imports.
    pub fn messages_with(
        &self,
        target: &Target,
        others: &BTreeSet<&str>,
        replaced: &Replaced,
        gcflags: &str,
    ) -> Result<String> {
        let mut command = self.list();
        command.args(["-test", "-export", &format!("-gcflags={gcflags}")]);
        command.args(others.iter().map(|path| format!("-gcflags={path}={gcflags}")));
        let output = run(command, target, replaced)?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }

    /// The package, as JSON.
    pub fn describe(&self, target: &Target) -> Result<String> {
        let mut command = self.list();
        command.args(["-find", "-json"]);
        Ok(String::from_utf8(run(command, target, &Replaced::new())?.stdout)?)
    }

    /// Compiles what the package `imports`, unless Go's cache has it, and says where each lies.
    pub fn compiled(&self, target: &Target, imports: &BTreeSet<&str>) -> Result<String> {
        let mut command = self.list();
        command.args(["-export", "-f", "packagefile {{.ImportPath}}={{.Export}}"]).args(imports);
        Ok(String::from_utf8(run_beside(command, target)?.stdout)?)
    }

    pub fn compiler(&self) -> Command {
        let mut command = Command::new(self.tools.join("compile"));
        command.envs(PLATFORM).envs(LITTLE_COLLECTING);
        command
    }

    fn list(&self) -> Command {
        let mut command = go();
        command.envs(PLATFORM).envs(LITTLE_COLLECTING);
        command.args(["list", "-trimpath=false", "-buildvcs=false"]).args(self.tags_flag());
        command
    }

    pub fn build_tests(&self, target: &Target, replaced: &Replaced, to: &Path) -> Result<()> {
        let mut command = go();
        command.args(["test", "-c", "-vet=off", "-o"]).arg(to);
        command.args(self.tags_flag());
        run(command, target, replaced).map(drop)
    }

    fn tags_flag(&self) -> Option<String> {
        (!self.tags.is_empty()).then(|| format!("-tags={}", self.tags.join(",")))
    }

    /// `None` if there is no `gofmt`, or the text is not Go.
    pub fn format(&self, text: &str) -> Option<String> {
        let mut command = Command::new("gofmt");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        // It reads all of its input before it writes, so neither pipe can block.
        let written = child.stdin.take()?.write_all(text.as_bytes());
        let output =
            child.wait_with_output().ok().filter(|it| it.status.success() && written.is_ok())?;
        String::from_utf8(output.stdout).ok()
    }
}

/// A source file as Go names it, when it runs in the real path of the file's folder.
pub fn path_for_go(name: &str) -> String {
    let path = absolute(name).unwrap_or(name.into());
    let real = path.parent().and_then(|it| it.canonicalize().ok()).zip(path.file_name());
    real.map_or(name.into(), |(folder, file)| folder.join(file).to_string_lossy().into_owned())
}

fn go() -> Command {
    let mut command = Command::new("go");
    command.env("GOTOOLCHAIN", "local").env("GOPROXY", "off");
    command
}

/// Runs a `go` command on the package, with some of its files replaced.
fn run(mut command: Command, target: &Target, replaced: &Replaced) -> Result<Output> {
    let scratch = tempfile::tempdir()?;
    if !replaced.is_empty() {
        let mut overlay = BTreeMap::new();
        for (index, (name, text)) in replaced.iter().enumerate() {
            let copy = scratch.path().join(format!("{index}.go"));
            std::fs::write(&copy, text)?;
            overlay.insert(path_for_go(name), copy);
        }
        let path = scratch.path().join("overlay.json");
        std::fs::write(&path, serde_json::json!({ "Replace": overlay }).to_string())?;
        command.arg("-overlay").arg(path);
    }
    if is_listed(target) {
        let names = target.arguments.iter().filter_map(|it| Path::new(it).file_name());
        command.args(names.map(|name| Path::new(".").join(name)));
    } else {
        command.arg(".");
    }
    run_beside(command, target)
}

/// Whether the target is a list of files.
fn is_listed(target: &Target) -> bool {
    target.arguments.iter().all(|it| it.ends_with(".go"))
}

/// Runs a `go` command in the package's folder.
fn run_beside(mut command: Command, target: &Target) -> Result<Output> {
    let dir = std::fs::canonicalize(&target.dir)?;
    if !is_listed(target) && !dir.ancestors().any(|folder| folder.join("go.mod").exists()) {
        command.env("GO111MODULE", "off");
    }
    let output = command.current_dir(&dir).env("PWD", &dir).output().context("cannot run go")?;
    if !output.status.success() {
        let text = String::from_utf8_lossy(&output.stderr);
        // The assembly of the packages that did compile comes before the complaint.
        let mut lines: Vec<&str> =
            text.lines().rev().take_while(|it| !it.starts_with("# ")).collect();
        lines.reverse();
        bail!("go failed:\n{}", lines[..lines.len().min(MAX_ERROR_LINES)].join("\n"));
    }
    Ok(output)
}
