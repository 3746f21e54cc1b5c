//! `phiscope test`: builds and runs one executable for each package, and reports as `go test` does.
//!
//! Packages are built one after another, each on all processors. They run side by side, and one
//! more thread prints their reports in order.

mod flags;
pub mod process;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use frontend::{Contents, Cover, Request, Target};
use tempfile::TempDir;

pub use flags::Flags;
use report::{Report, Verdict};

use crate::driver::Compilation;
use crate::engines;
use crate::output::{self, InputError};

const NO_TESTS_TO_RUN: &str = "testing: warning: no tests to run\n";
const COVERAGE_FILE: &str = "coverage";

struct Session<'a> {
    flags: &'a Flags,
    request: Request,
    has_failed: AtomicBool,
}

/// A test executable, in a folder that goes when it has run.
struct Built {
    folder: TempDir,
    file: PathBuf,
    /// What serves it under the JIT.
    _service: Option<engines::Service>,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let mut request = flags.build.request(&flags.targets);
    let targets = frontend::list_targets(&request).map_err(InputError::from)?;
    let mut targets = Vec::from_iter(targets.into_iter().map(|it| (it.contents(&request), it)));
    targets.retain(|(contents, _)| *contents != Contents::Nothing);
    ensure!(!targets.is_empty(), "no packages to test");
    let is_one_file = flags
        .output
        .as_deref()
        .is_some_and(|it| !output::is_folder(it) && it != Path::new("/dev/null"));
    ensure!(!is_one_file || targets.len() == 1, "with several packages, -o needs a directory");
    ensure!(!flags.measuring.profiles() || targets.len() == 1, "a profile needs a single package");
    request.cover = cover(flags, &request)?;

    let session = Session { flags, request, has_failed: AtomicBool::new(false) };
    let coverage = session.test_all(&targets)?;
    if let (Some(file), Some(cover)) = (&flags.measuring.coverprofile, &session.request.cover) {
        let file = flags.measuring.outputdir.clone().unwrap_or_default().join(file);
        let text = format!("mode: {}\n{coverage}", cover.mode.name());
        output::write_atomically(&file, text.as_bytes(), 0o666)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let has_failed = session.has_failed.into_inner();
    if has_failed && !flags.targets.is_empty() && !flags.json && !flags.compile_only {
        output::print("FAIL\n")?;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// With no `-coverpkg`, the packages are left for each test to fill in.
fn cover(flags: &Flags, request: &Request) -> Result<Option<Cover>> {
    let Some(mode) = flags.measuring.cover_mode() else { return Ok(None) };
    frontend::load::source_root()
        .map_err(|advice| anyhow::anyhow!("coverage needs Go: {advice}"))?;
    let mut cover = Cover { mode, packages: Default::default(), scope: String::new() };
    if let Some(patterns) = &flags.measuring.coverpkg {
        let targets = Vec::from_iter(patterns.split(',').map(str::to_owned));
        cover.scope = format!(" in {}", targets.join(", "));
        let matched = frontend::list_targets(&Request { targets, ..request.clone() });
        cover.packages.extend(matched.map_err(InputError::from)?.into_iter().map(|it| it.path));
    }
    Ok(Some(cover))
}

impl Session<'_> {
    /// Returns the lines of all coverage profiles.
    fn test_all(&self, targets: &[(Contents, Target)]) -> Result<String> {
        let flags = self.flags;
        let processors = || thread::available_parallelism().map_or(1, usize::from);
        // Nothing else may run, or be built, while benchmarks do.
        let at_once = match flags.testing.bench {
            Some(_) => 1,
            None => flags.build.processes.map_or_else(processors, usize::from),
        };
        thread::scope(|scope| {
            let (queue, reports) = mpsc::channel();
            let printer = scope.spawn(|| print_in_order(reports));
            let (finishing, finished) = mpsc::channel::<Result<String>>();
            let (mut running, mut coverage) = (0, String::new());
            for (contents, target) in targets {
                if running == at_once {
                    coverage += &finished.recv()??;
                    running -= 1;
                }
                let (sender, receiver) = mpsc::channel();
                if flags.testing.failfast && self.has_failed.load(Relaxed)
                    || queue.send(receiver).is_err()
                {
                    break;
                }
                let report = Report::new(sender, &target.path, flags.json);
                if let Some((built, report)) = self.prepare(target, *contents, report)? {
                    let finishing = finishing.clone();
                    scope.spawn(move || {
                        finishing.send(self.execute(&built, target, *contents, report))
                    });
                    running += 1;
                }
            }
            drop((queue, finishing));
            coverage += &finished.iter().collect::<Result<String>>()?;
            printer.join().expect("printing does not panic").map(|()| coverage)
        })
    }

    /// Gives the report back if there is something to run.
    fn prepare<'r>(
        &self,
        target: &Target,
        contents: Contents,
        mut report: Report<'r>,
    ) -> Result<Option<(Built, Report<'r>)>> {
        let path = &target.path;
        let (summary, verdict) = match self.build(target, contents) {
            Ok(Some(_)) if self.flags.compile_only => return Ok(None),
            Ok(Some(built)) => return Ok(Some((built, report))),
            Ok(None) => (format!("?   \t{path}\t[no test files]\n"), Verdict::Skip),
            Err(error) if error.is::<InputError>() || error.is::<backend::Error>() => {
                self.has_failed.store(true, Relaxed);
                report.build_errors(&format!("{error:#}"));
                (format!("FAIL\t{path} [build failed]\n"), Verdict::BuildFailed)
            }
            Err(error) => return Err(error),
        };
        report.start();
        report.finish(&summary, verdict).map(|()| None)
    }

    fn build(&self, target: &Target, contents: Contents) -> Result<Option<Built>> {
        let mut request = Request { targets: target.arguments.clone(), ..self.request.clone() };
        // The statements of a package without tests count as not covered.
        if contents != Contents::Tests && (request.cover.is_none() || self.flags.compile_only) {
            frontend::check(&request).map_err(InputError::from)?;
            return Ok(None);
        }
        if let Some(cover) = request.cover.as_mut().filter(|cover| cover.packages.is_empty()) {
            cover.packages.insert(target.path.clone());
        }
        let (mut compilation, name) =
            Compilation::load(&Request { test_main: true, ..request }, &self.flags.passes)?;
        let (engine, name) = (&self.flags.engine, format!("{name}.test"));
        let (bytes, service) = match engine.settings(&self.flags.passes)? {
            Some(settings) => engines::executable(
                std::mem::take(&mut compilation.program),
                settings,
                engine.traced(),
            )?,
            None => (compilation.executable()?.bytes, None),
        };
        rayon::spawn(|| drop(compilation));
        let is_kept = self.flags.output.is_some() || self.flags.compile_only;
        ensure!(
            !is_kept || service.is_none(),
            "-c and -o cannot keep a test that needs phiscope beside it"
        );
        match self.flags.output.as_deref().or(self.flags.compile_only.then_some(Path::new("."))) {
            Some(folder) if output::is_folder(folder) => {
                output::write_elf(&folder.join(&name), &bytes, 0o777)?
            }
            Some(file) => output::write_elf(file, &bytes, 0o777)?,
            None => {}
        }
        // Tests start, copy and look at their own executable, so it must be a file.
        let parent = frontend::load::setting("GOTMPDIR").map_or_else(env::temp_dir, PathBuf::from);
        let folder = TempDir::with_prefix_in("phiscope-test", &parent)
            .with_context(|| format!("cannot make a folder in {}", parent.display()))?;
        let file = folder.path().join(name);
        output::write_elf(&file, &bytes, 0o700)?;
        Ok(Some(Built { folder, file, _service: service }))
    }

    /// Returns the lines of the package's coverage profile.
    fn execute(
        &self,
        built: &Built,
        target: &Target,
        contents: Contents,
        mut report: Report<'_>,
    ) -> Result<String> {
        let Flags { testing, targets, json, .. } = self.flags;
        let is_direct = targets.is_empty() || testing.bench.is_some();
        let is_echoed = (is_direct || *json || testing.verbose || testing.list.is_some())
            && contents == Contents::Tests;
        let limit =
            Some(testing.timeout).filter(|limit| !limit.is_zero() && testing.bench.is_none());

        let (start, mut bytes) = (Instant::now(), Vec::new());
        report.start();
        let failure = process::run(self.command(built, target)?, limit, |chunk| {
            bytes.extend(chunk);
            if is_echoed { report.write(chunk) } else { Ok(()) }
        })?;
        let (seconds, text, path) =
            (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&bytes), &target.path);
        if !is_echoed && failure.is_some() {
            report.write(&bytes)?;
        }
        if (is_echoed || failure.is_some()) && !text.is_empty() && !text.ends_with('\n') {
            report.write(b"\n")?;
        }
        let coverage = text
            .lines()
            .rfind(|line| line.starts_with("coverage: "))
            .filter(|_| self.request.cover.is_some());
        let coverage = coverage.map_or(String::new(), |line| format!("\t{line}"));
        let summary = match &failure {
            None if contents != Contents::Tests => format!("\t{path}\t{coverage}\n"),
            None if !is_direct && text.contains(NO_TESTS_TO_RUN) => {
                format!("ok  \t{path}\t{seconds:.3}s{coverage} [no tests to run]\n")
            }
            None if is_direct => format!("ok  \t{path}\t{seconds:.3}s\n"),
            None => format!("ok  \t{path}\t{seconds:.3}s{coverage}\n"),
            Some(process::Failure::Exit(_)) if !is_direct && !text.is_empty() => {
                format!("FAIL\t{path}\t{seconds:.3}s\n")
            }
            Some(failure) => format!("{failure}\nFAIL\t{path}\t{seconds:.3}s\n"),
        };
        self.has_failed.fetch_or(failure.is_some(), Relaxed);
        report.finish(&summary, if failure.is_some() { Verdict::Fail } else { Verdict::Pass })?;
        let profile =
            fs::read_to_string(built.folder.path().join(COVERAGE_FILE)).unwrap_or_default();
        Ok(profile.split_once('\n').map_or("", |(_mode, lines)| lines).to_owned())
    }

    fn command(&self, built: &Built, target: &Target) -> Result<Command> {
        let mut command = Command::new(&built.file);
        command.args(self.flags.arguments()?).current_dir(&target.dir).env("PWD", &target.dir);
        if self.flags.measuring.coverprofile.is_some() {
            let profile = built.folder.path().join(COVERAGE_FILE);
            command.arg(format!("-test.coverprofile={}", profile.display()));
        }
        // A test that runs `go` must get the one whose library it was built with.
        if let Ok(source) = frontend::load::source_root() {
            let others = env::var_os("PATH").unwrap_or_default();
            let folders =
                [source.with_file_name("bin")].into_iter().chain(env::split_paths(&others));
            command.envs(env::join_paths(folders).map(|path| ("PATH", path)));
        }
        command.args(&self.flags.args);
        Ok(command)
    }
}

fn print_in_order(reports: Receiver<Receiver<Vec<u8>>>) -> Result<()> {
    let print = |bytes: Vec<u8>| {
        let mut out = io::stdout().lock();
        out.write_all(&bytes).and_then(|()| out.flush())
    };
    reports.into_iter().flatten().try_for_each(print).context("cannot write the output")
}
