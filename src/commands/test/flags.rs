//! The flags of `phiscope test`, most of which the test executable reads in its turn.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use frontend::CoverMode;

use super::process::parse_duration;
use crate::cli::{BuildFlags, PassFlags};

#[derive(Args)]
pub struct Flags {
    /// Go files, directories, import paths, `./...` or `std` [default: .]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Arguments for the tests' own flags
    #[arg(last = true, value_name = "ARGS")]
    pub args: Vec<OsString>,
    /// Also write the test executable to this file or directory
    #[arg(short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the test executable to NAME.test, and run nothing
    #[arg(short = 'c')]
    pub compile_only: bool,
    /// Report in JSON Lines, as `go doc cmd/test2json` describes
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub testing: TestingFlags,
    #[command(flatten)]
    pub measuring: MeasuringFlags,
    #[command(flatten)]
    pub build: BuildFlags,
    #[command(flatten)]
    pub passes: PassFlags,
    #[command(flatten)]
    pub engine: crate::engines::EngineFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing tests")]
pub struct TestingFlags {
    /// Run only the tests and examples that match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    run: Option<String>,
    /// Leave out the tests, examples and benchmarks that match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    skip: Option<String>,
    /// Run the benchmarks that match
    #[arg(long, value_name = "REGEX")]
    pub bench: Option<String>,
    /// List what matches, and run nothing
    #[arg(long, value_name = "REGEX")]
    pub list: Option<String>,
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
    pub failfast: bool,
    /// Run in a random order: `on`, `off` or a seed
    #[arg(long, value_name = "SEED", allow_hyphen_values = true)]
    shuffle: Option<String>,
    /// Run with each of these values of GOMAXPROCS
    #[arg(long, value_name = "LIST")]
    cpu: Option<String>,
    /// Run at most N parallel tests of a package at once
    #[arg(long, value_name = "N")]
    parallel: Option<u32>,
    /// Fail if a package's tests take longer than this; 0 means never
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    pub timeout: Duration,
    /// Show each test and its log as it runs
    #[arg(short = 'v')]
    pub verbose: bool,
    /// Give the whole path of the file in each line of a log
    #[arg(long)]
    fullpath: bool,
    /// Keep what tests write in their `ArtifactDir`
    #[arg(long)]
    artifacts: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Coverage and profiles")]
pub struct MeasuringFlags {
    /// Report the share of statements that ran
    #[arg(long)]
    cover: bool,
    /// Write the coverage, for `go tool cover`
    #[arg(long, value_name = "FILE")]
    pub coverprofile: Option<PathBuf>,
    /// Whether to count the runs of each statement, and to count exactly among goroutines
    #[arg(long, value_name = "MODE", value_parser = cover_modes())]
    covermode: Option<CoverMode>,
    /// Measure these packages, and not each test's own
    #[arg(long, value_name = "TARGETS")]
    pub coverpkg: Option<String>,
    /// Write a profile of time, for `go tool pprof`
    #[arg(long, value_name = "FILE")]
    cpuprofile: Option<String>,
    /// Write a profile of allocations
    #[arg(long, value_name = "FILE")]
    memprofile: Option<String>,
    /// Sample one allocation in so many bytes
    #[arg(long, value_name = "BYTES")]
    memprofilerate: Option<u64>,
    /// Where profiles go [default: .]
    #[arg(long, value_name = "DIR")]
    pub outputdir: Option<PathBuf>,
}

fn cover_modes() -> impl TypedValueParser<Value = CoverMode> {
    const MODES: [CoverMode; 3] = [CoverMode::Set, CoverMode::Count, CoverMode::Atomic];
    let find =
        |name: String| MODES.into_iter().find(|mode| mode.name() == name).ok_or("no such mode");
    PossibleValuesParser::new(MODES.map(CoverMode::name)).try_map(find)
}

impl MeasuringFlags {
    /// Each flag about coverage switches it on.
    pub fn cover_mode(&self) -> Option<CoverMode> {
        let is_on = self.cover || self.coverprofile.is_some() || self.coverpkg.is_some();
        self.covermode.or(is_on.then_some(CoverMode::Set))
    }

    pub fn profiles(&self) -> bool {
        self.cpuprofile.is_some() || self.memprofile.is_some()
    }
}

impl Flags {
    /// The arguments of a test executable.
    pub fn arguments(&self) -> std::io::Result<Vec<OsString>> {
        let Flags { testing, measuring, .. } = self;
        let switch = |is_on: bool| is_on.then(|| "true".to_owned());
        // The tests run elsewhere.
        let output = std::path::absolute(measuring.outputdir.as_deref().unwrap_or(".".as_ref()))?;
        let has_output = measuring.profiles() || testing.artifacts || measuring.outputdir.is_some();
        let settings = [
            ("paniconexit0", switch(true)),
            ("timeout", Some(format!("{}ns", testing.timeout.as_nanos()))),
            ("run", testing.run.clone()),
            ("skip", testing.skip.clone()),
            ("bench", testing.bench.clone()),
            ("list", testing.list.clone()),
            ("benchtime", testing.benchtime.clone()),
            ("benchmem", switch(testing.benchmem)),
            ("count", testing.count.map(|count| count.to_string())),
            ("short", switch(testing.short)),
            ("failfast", switch(testing.failfast)),
            ("shuffle", testing.shuffle.clone()),
            ("cpu", testing.cpu.clone()),
            ("parallel", testing.parallel.map(|count| count.to_string())),
            ("fullpath", switch(testing.fullpath)),
            ("artifacts", switch(testing.artifacts)),
            ("v", if self.json { Some("test2json".into()) } else { switch(testing.verbose) }),
            ("cpuprofile", measuring.cpuprofile.clone()),
            ("memprofile", measuring.memprofile.clone()),
            ("memprofilerate", measuring.memprofilerate.map(|rate| rate.to_string())),
            ("outputdir", has_output.then(|| output.to_string_lossy().into_owned())),
        ];
        let argument =
            |(name, value): (_, Option<_>)| Some(format!("-test.{name}={}", value?).into());
        Ok(settings.into_iter().filter_map(argument).collect())
    }
}
