//! `phiscope hot`: the checks, allocations and calls that Go's compiler leaves in the hot code.

mod fixes;
mod heat;
mod notes;
mod spots;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use frontend::{Request, Target};
use serde_json::json;

use super::why::report::{paragraph, printable, sentence};
use super::why::{Replaced, Toolchain, edit, may_have_benchmarks, measure, warn};
use crate::cli::TargetFlags;
use crate::output::{self, InputError};
use crate::profile::Profile;
use crate::{driver, progress};
use heat::Heat;
use notes::Notes;
use spots::{Kind, Package, Spot};

/// Less of the profile than this is not hot.
const LEAST_SHARE: f64 = 0.005;
/// How often `-measure` runs each version. The fastest run counts.
const ROUNDS: usize = 5;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    target: TargetFlags,
    /// A pprof profile, of time or of memory
    #[arg(long, value_name = "FILE", required_unless_present = "bench")]
    profile: Option<PathBuf>,
    /// Run these benchmarks under Go, for a profile or for -measure
    #[arg(long, value_name = "REGEX")]
    bench: Option<String>,
    /// How long each benchmark runs
    #[arg(long, value_name = "TIME", default_value = "1s", requires = "bench")]
    benchtime: String,
    /// Print one JSON object for each place
    #[arg(long)]
    json: bool,
    /// Print a patch with the fixes, for `git apply`
    #[arg(long, conflicts_with_all = ["json", "measure"])]
    diff: bool,
    /// Time the benchmarks as written and with the fixes
    #[arg(long, requires = "bench")]
    measure: bool,
}

pub fn run(flags: &Flags) -> Result<()> {
    let targets = frontend::list_targets(&flags.target.request()).map_err(InputError::from)?;
    let go = Toolchain::find().context("`hot` asks Go's compiler, and needs `go` on PATH")?;
    let go = Toolchain { tags: flags.target.request().tags, ..go };
    let suites = Suites { flags, go: &go, targets: &targets, scratch: tempfile::tempdir()? };
    let profile = flags.profile.as_deref().map_or_else(|| suites.profile(), Profile::read)?;
    ensure!(profile.total() > 0.0, "the profile has no samples");

    let (mut rows, mut fixed, mut patch) = (Vec::new(), Replaced::new(), String::new());
    let mut is_covered = false;
    for target in &targets {
        let heat = Heat::new(&profile, target);
        if heat.own.is_empty() && heat.allocating.is_empty() {
            continue;
        }
        is_covered = true;
        let request =
            Request { targets: target.arguments.clone(), tests: true, ..flags.target.request() };
        let program = driver::load(&request)?.program;
        let notes = progress::during("waiting for Go's compiler", || {
            Notes::of(&go, target, &Replaced::new())
        })?;
        let package = Package { target, program, notes };
        let mut spots = package.spots(&heat, LEAST_SHARE);
        spots.sort_by(|a, b| b.share.total_cmp(&a.share));
        progress::during("trying fixes with Go's compiler", || {
            fixes::find(&go, &package, &mut spots)
        })?;
        let repairs = spots.iter().filter_map(|spot| Some(&spot.fix.as_ref()?.edits));
        let files =
            edit::apply_tidily(&package.program.sources, repairs, Some(&go)).unwrap_or_default();
        patch += &edit::diff(&package.program, &files);
        fixed.extend(files);
        rows.extend(spots.iter().filter_map(|spot| {
            Some((spot.share, spot.fix.is_some(), show(&package, spot, flags.json)?))
        }));
    }
    ensure!(is_covered, "no sample of the profile is in {}", flags.target.targets.join(" "));
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    output::print(&if flags.diff {
        patch
    } else {
        rows.iter().map(|row| row.2.as_str()).collect()
    })?;

    let fixes = rows.iter().filter(|row| row.1).count();
    let mut summary = format!(
        "{} in the hot code, {fixes} with a fix",
        match rows.len() {
            1 => "1 place".into(),
            count => format!("{count} places"),
        }
    );
    if flags.measure && fixes > 0 {
        summary += &suites.measure(&fixed)?;
    } else if fixes > 0 && !flags.diff {
        summary += "\nAdd -diff for a patch with the fixes, or -measure to time the difference.";
    }
    if flags.json || flags.diff {
        warn(&summary);
        return Ok(());
    }
    output::print(&format!("{summary}\n"))
}

fn show(package: &Package<'_>, spot: &Spot, as_json: bool) -> Option<String> {
    let (file, line) = (package.file(&spot.line)?, spot.line.1);
    let source = file.slice(package.span(&spot.line)?).trim();
    let fix = spot.fix.as_ref().map(|fix| &fix.advice);
    if as_json {
        let reason = if spot.steps.is_empty() {
            spot.reason.clone()
        } else {
            format!("{}: {}", spot.reason, spot.steps.join("; "))
        };
        let row = json!({"file": file.name, "line": line, "kind": spot.kind, "share": spot.share, "reason": reason, "fix": fix});
        return Some(format!("{row}\n"));
    }
    let kind = match spot.kind {
        Kind::Check => "bounds check",
        Kind::Escape => "allocation",
        Kind::Call => "call",
    };
    let mut out = format!("{}:{line}: {kind}, {:.1}%\n", file.name, 100.0 * spot.share);
    out += &format!("  {line:>4} |     {}\n", printable(&source.replace('\t', " ")));
    out += &paragraph("why", &sentence(&spot.reason));
    out.extend(spot.steps.iter().map(|step| paragraph("", step)));
    out.extend(fix.map(|fix| paragraph("fix", &sentence(fix))));
    Some(out + "\n")
}

/// The benchmarks of the targets, as Go builds them.
struct Suites<'a> {
    flags: &'a Flags,
    go: &'a Toolchain,
    targets: &'a [Target],
    scratch: tempfile::TempDir,
}

impl Suites<'_> {
    fn profile(&self) -> Result<Profile> {
        let (mut profile, mut has_run) = (Profile::default(), false);
        let path = self.scratch.path().join("cpu.pprof");
        for target in self.targets.iter().filter(|it| may_have_benchmarks(it, &self.flags.target)) {
            let suite = self.build(target, &Replaced::new(), "written")?;
            let times =
                self.time(target, &suite, Some(format!("-test.cpuprofile={}", path.display())))?;
            has_run |= !times.is_empty();
            profile.samples.extend(Profile::read(&path)?.samples);
        }
        ensure!(
            has_run,
            "no benchmark matches {}",
            self.flags.bench.as_deref().unwrap_or_default()
        );
        Ok(profile)
    }

    /// A line for each benchmark. The two versions take turns, so that a busy spell slows both.
    fn measure(&self, fixed: &Replaced) -> Result<String> {
        let mut out = String::new();
        for target in self.targets.iter().filter(|it| may_have_benchmarks(it, &self.flags.target)) {
            let suites = [
                self.build(target, &Replaced::new(), "written")?,
                self.build(target, fixed, "fixed")?,
            ];
            let mut fastest = BTreeMap::<String, [f64; 2]>::new();
            for version in [0, 1].repeat(ROUNDS) {
                for (name, time) in self.time(target, &suites[version], None)? {
                    let best = &mut fastest.entry(name).or_insert([f64::INFINITY; 2])[version];
                    *best = best.min(time);
                }
            }
            for (name, [written, fixed]) in fastest {
                let (before, after) = (measure::figure(written), measure::figure(fixed));
                out += &format!(
                    "\n{}: {before} ns as written, {after} ns as fixed, {:.2}x",
                    printable(&name),
                    written / fixed
                );
            }
        }
        Ok(out)
    }

    fn build(&self, target: &Target, replaced: &Replaced, name: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        progress::during("building with Go", || self.go.build_tests(target, replaced, &path))
            .map(|()| path)
    }

    fn time(
        &self,
        target: &Target,
        suite: &Path,
        flag: Option<String>,
    ) -> Result<Vec<(String, f64)>> {
        // With no tests for this system, Go writes nothing.
        ensure!(suite.exists(), "{} has no benchmarks", target.path);
        let mut command = Command::new(suite);
        command.current_dir(&target.dir).args(flag).args([
            "-test.run=^$",
            &format!("-test.bench={}", self.flags.bench.as_deref().unwrap_or_default()),
            &format!("-test.benchtime={}", self.flags.benchtime),
        ]);
        let output = progress::during("running the benchmarks", || command.output())
            .context("cannot run the benchmarks")?;
        let text = String::from_utf8_lossy(&output.stdout);
        ensure!(
            output.status.success(),
            "the benchmarks of {} failed:\n{text}{}",
            target.path,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(text.lines().filter_map(measure::result).collect())
    }
}
