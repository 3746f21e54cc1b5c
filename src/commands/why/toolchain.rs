//! Runs the installed Go toolchain. It is never let download anything.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, absolute};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};
use frontend::Target;
use ir::Program;
use why::go::Listing;

use super::analysis::{Analysis, Replaced};

/// How much of Go's complaint is passed on.
const MAX_ERROR_LINES: usize = 5;

pub struct Toolchain {
    /// `go1.26.3`.
    pub version: String,
    /// The build tags that the user set.
    pub tags: Vec<String>,
}

impl Toolchain {
    pub fn find() -> Option<Toolchain> {
        let output =
            go().args(["env", "GOVERSION"]).output().ok().filter(|it| it.status.success())?;
        let version = String::from_utf8_lossy(&output.stdout).split_whitespace().next()?.into();
        Some(Toolchain { version, tags: Vec::new() })
    }

    pub fn listing(&self, analysis: &Analysis<'_>) -> Result<Listing> {
        let Analysis { target, program, request, .. } = analysis;
        Ok(Listing::parse(&self.messages(target, program, &request.replaced, "-S -m=2")?))
    }

    /// What the compiler prints under `gcflags` about the package and its tests. It links nothing.
    pub fn messages(
        &self,
        target: &Target,
        program: &Program,
        replaced: &Replaced,
        gcflags: &str,
    ) -> Result<String> {
        let mut command = go();
        command.env("GOARCH", "amd64").env("GOOS", "linux");
        command.args([
            "list",
            "-test",
            "-export",
            "-trimpath=false",
            &format!("-gcflags={gcflags}"),
        ]);
        command.args(self.tags_flag());
        let output = run(command, target, program, replaced)?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }

    pub fn build_tests(
        &self,
        analysis: &Analysis<'_>,
        replaced: &Replaced,
        to: &Path,
    ) -> Result<()> {
        let mut command = go();
        command.args(["test", "-c", "-vet=off", "-o"]).arg(to);
        command.args(self.tags_flag());
        run(command, analysis.target, &analysis.program, replaced).map(drop)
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

fn go() -> Command {
    let mut command = Command::new("go");
    command.env("GOTOOLCHAIN", "local").env("GOPROXY", "off");
    command
}

/// Runs a `go` command on the package, with some of its files replaced.
fn run(
    mut command: Command,
    target: &Target,
    program: &Program,
    replaced: &Replaced,
) -> Result<Output> {
    let scratch = tempfile::tempdir()?;
    if !replaced.is_empty() {
        let mut overlay = BTreeMap::new();
        for (index, (name, text)) in replaced.iter().enumerate() {
            let copy = scratch.path().join(format!("{index}.go"));
            std::fs::write(&copy, text)?;
            overlay.insert(std::fs::canonicalize(name)?, copy);
        }
        let path = scratch.path().join("overlay.json");
        std::fs::write(&path, serde_json::json!({ "Replace": overlay }).to_string())?;
        command.arg("-overlay").arg(path);
    }
    let dir = std::fs::canonicalize(&target.dir)?;
    let is_in_module = dir.ancestors().any(|folder| folder.join("go.mod").exists());
    if is_in_module && !target.arguments.iter().all(|it| it.ends_with(".go")) {
        command.arg(".");
    } else {
        let own = absolute(&target.dir)?;
        let paths = program.sources.files().iter().filter_map(|file| absolute(&file.name).ok());
        let files = paths.filter(|path| {
            path.parent()
                .is_some_and(|it| it == own || std::fs::canonicalize(it).is_ok_and(|it| it == dir))
        });
        command.args(files.filter_map(|path| Some(Path::new(".").join(path.file_name()?))));
    }
    let output = command.current_dir(&dir).env("PWD", &dir).output().context("cannot run go")?;
    if !output.status.success() {
        let text = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<&str> = text.lines().rev().take(MAX_ERROR_LINES).collect();
        bail!("go failed:\n{}", lines.into_iter().rev().collect::<Vec<_>>().join("\n"));
    }
    Ok(output)
}
