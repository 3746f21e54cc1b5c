//! Running and timing commands.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");
pub const GO: &str = "go";

pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    pub output: String,
}

pub fn run(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let mut child =
        command.stdout(Stdio::piped()).spawn().with_context(|| format!("{command:?}"))?;
    let mut output = String::new();
    child.stdout.take().context("no pipe")?.read_to_string(&mut output)?;
    let usage = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(usage.status.success(), "{command:?} failed:\n{output}");
    Ok(Run { seconds, megabytes: usage.rusage.maxrss as f64 / f64::from(1 << 20), output })
}

/// The fastest run of each command. They take turns, so that a slow moment hits them all.
pub fn race(commands: &mut [Command], rounds: usize) -> Result<Vec<Run>> {
    let mut best: Vec<Run> = commands.iter_mut().map(run).collect::<Result<_>>()?;
    for _ in 1..rounds {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            let again = run(command)?;
            if again.seconds < best.seconds {
                *best = again;
            }
        }
    }
    ensure!(
        best.iter().all(|it| it.output == best[0].output),
        "{commands:?} print different things"
    );
    Ok(best)
}

/// A copy of one program in a folder of its own.
pub struct Program {
    pub name: String,
    text: String,
    folder: tempfile::TempDir,
}

impl Program {
    /// The programs in a folder under `benches/programs`.
    pub fn all(folder: &str) -> Result<Vec<Program>> {
        let entries = fs::read_dir(root().join("benches/programs").join(folder))?;
        let mut paths: Vec<PathBuf> =
            entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "go"));
        paths.sort();
        let read = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Program { name, text: fs::read_to_string(path)?, folder: tempfile::tempdir()? })
        };
        paths.iter().map(read).collect()
    }

    /// Edits `main`, so that no cache knows it, and gives the command that builds it.
    pub fn builder(&self, compiler: &str, output: &str) -> Result<Command> {
        let now = std::time::UNIX_EPOCH.elapsed()?.as_nanos();
        let start = format!("var lastEdit int\nfunc main() {{\n\tlastEdit = {now}");
        ensure!(self.text.contains("func main() {"), "{} has no main", self.name);
        let edited = self.text.replace("func main() {", &start);
        fs::write(self.folder.path().join("prog.go"), edited)?;
        let mut command = Command::new(compiler);
        command.current_dir(self.folder.path()).args(["build", "-o", output, "prog.go"]);
        Ok(command)
    }

    /// Builds an executable, and gives the command that runs it.
    pub fn build(&self, compiler: &str, output: &str, flags: &[String]) -> Result<Command> {
        run(self.builder(compiler, output)?.args(flags))?;
        Ok(Command::new(self.folder.path().join(output)))
    }

    /// The median time of a build after an edit, under phiscope and under Go.
    pub fn build_times(&self, rounds: usize) -> Result<[f64; 2]> {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..=rounds {
            for (compiler, times) in [PHISCOPE, GO].into_iter().zip(&mut times) {
                times.push(run(&mut self.builder(compiler, "prog")?)?.seconds);
            }
        }
        Ok(times.map(|mut times| {
            // The first build warms the caches.
            times[1..].sort_by(f64::total_cmp);
            times[1 + rounds / 2]
        }))
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
