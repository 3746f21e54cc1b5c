//! `phiscope test`: builds and runs one executable for each package, and reports as `go test` does.

mod process;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use frontend::{Request, Target};

use crate::cli::{PassFlags, TagFlags};
use crate::driver::Compilation;
use crate::launch::Executable;
use crate::output::{self, InputError};

const NO_TESTS_TO_RUN: &str = "testing: warning: no tests to run\n";

#[derive(Args)]
pub struct Flags {
    /// Go files, directories, import paths, `./...` or `std` [default: .]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Arguments for the tests' own flags
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<OsString>,
    /// Write the test executable to this file, and run nothing
    #[arg(short = 'o', value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the test executable to NAME.test, and run nothing
    #[arg(short = 'c')]
    compile_only: bool,
    #[command(flatten)]
    tags: TagFlags,
    #[command(flatten)]
    testing: TestingFlags,
    #[command(flatten)]
    passes: PassFlags,
}

/// The flags that package `testing` reads.
#[derive(Args)]
#[command(next_help_heading = "Choosing tests")]
struct TestingFlags {
    /// Run only the tests and examples that match
    #[arg(long, value_name = "REGEX")]
    run: Option<String>,
    /// Leave out the tests, examples and benchmarks that match
    #[arg(long, value_name = "REGEX")]
    skip: Option<String>,
    /// Run the benchmarks that match
    #[arg(long, value_name = "REGEX")]
    bench: Option<String>,
    /// List what matches, and run nothing
    #[arg(long, value_name = "REGEX")]
    list: Option<String>,
    /// Run each benchmark for so long (`2s`), or so many times (`100x`)
    #[arg(long, value_name = "TIME")]
    benchtime: Option<String>,
    /// Report what each benchmark allocates
    #[arg(long)]
    benchmem: bool,
    /// Run each test and benchmark N times
    #[arg(long, value_name = "N")]
    count: Option<u32>,
    /// Tell long tests to cut themselves short
    #[arg(long)]
    short: bool,
    /// Start no test after one has failed
    #[arg(long)]
    failfast: bool,
    /// Fail if a package's tests take longer than this; 0 means never
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = process::parse_duration)]
    timeout: std::time::Duration,
    /// Show each test and its log as it runs
    #[arg(short = 'v')]
    verbose: bool,
    /// Has no effect, since goroutines share one thread
    #[arg(long, value_name = "N", alias = "parallel", hide = true)]
    cpu: Option<String>,
}

impl TestingFlags {
    fn arguments(&self) -> Vec<String> {
        let switch = |is_on: bool| is_on.then(|| "true".to_owned());
        let settings = [
            ("run", self.run.clone()),
            ("skip", self.skip.clone()),
            ("bench", self.bench.clone()),
            ("list", self.list.clone()),
            ("benchtime", self.benchtime.clone()),
            ("benchmem", switch(self.benchmem)),
            ("count", self.count.map(|count| count.to_string())),
            ("short", switch(self.short)),
            ("failfast", switch(self.failfast)),
            ("timeout", Some(format!("{}ns", self.timeout.as_nanos()))),
            ("v", switch(self.verbose)),
            ("paniconexit0", switch(true)),
        ];
        let argument = |(name, value): (_, Option<_>)| Some(format!("-test.{name}={}", value?));
        settings.into_iter().filter_map(argument).collect()
    }
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let targets = frontend::list_targets(&flags.targets).map_err(InputError::from)?;
    ensure!(flags.output.is_none() || targets.len() == 1, "-o needs a single package");
    let mut all_passed = true;
    for target in &targets {
        all_passed &= match test_package(target, flags) {
            Err(error) if error.is::<InputError>() => {
                output::report_error(&error);
                output::print(&format!("FAIL\t{} [build failed]\n", target.path))?;
                false
            }
            result => result?,
        };
    }
    if !all_passed && !flags.targets.is_empty() {
        output::print("FAIL\n")?;
    }
    Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns whether the package passed.
fn test_package(target: &Target, flags: &Flags) -> Result<bool> {
    let tags = flags.tags.list.clone();
    let request = Request { targets: target.arguments.clone(), tags, ..Request::default() };
    if !target.has_tests() {
        frontend::check(&request).map_err(InputError::from)?;
        output::print(&format!("?   \t{}\t[no test files]\n", target.path))?;
        return Ok(true);
    }
    let request = Request { test_main: true, ..request };
    let (mut compilation, name) = Compilation::load(&request, &flags.passes)?;
    let bytes = compilation.executable()?.bytes;
    let default_file = flags.compile_only.then(|| format!("{name}.test").into());
    match flags.output.clone().or(default_file) {
        Some(file) => output::write_elf(&file, &bytes, 0o777).map(|()| true),
        // Under this name, a test that starts `os.Args[0]` finds itself.
        None => run_tests(&Executable::new("/proc/self/exe", &bytes)?, target, flags),
    }
}

fn run_tests(executable: &Executable, target: &Target, flags: &Flags) -> Result<bool> {
    let testing = &flags.testing;
    let is_direct = flags.targets.is_empty() || testing.bench.is_some();
    let is_echoed = is_direct || testing.verbose || testing.list.is_some();
    let limit = Some(testing.timeout).filter(|limit| !limit.is_zero() && testing.bench.is_none());
    let mut command = executable.command();
    command.args(testing.arguments()).args(&flags.args);
    command.current_dir(&target.dir).env("PWD", &target.dir);

    let start = Instant::now();
    let process::Outcome { text, failure } = process::run(command, is_echoed, limit)?;
    let seconds = start.elapsed().as_secs_f64();
    if !is_echoed && failure.is_some() {
        process::echo(&text)?;
    }
    if (is_echoed || failure.is_some()) && text.last().is_some_and(|&last| last != b'\n') {
        output::print("\n")?;
    }
    let path = &target.path;
    output::print(&match &failure {
        None if !is_direct && String::from_utf8_lossy(&text).contains(NO_TESTS_TO_RUN) => {
            format!("ok  \t{path}\t{seconds:.3}s [no tests to run]\n")
        }
        None => format!("ok  \t{path}\t{seconds:.3}s\n"),
        Some(process::Failure::Exit(_)) if !is_direct && !text.is_empty() => {
            format!("FAIL\t{path}\t{seconds:.3}s\n")
        }
        Some(failure) => format!("{failure}\nFAIL\t{path}\t{seconds:.3}s\n"),
    })?;
    Ok(failure.is_none())
}
