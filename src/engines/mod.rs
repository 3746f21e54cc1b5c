//! Running a program on the bytecode machine or the JIT: the flags, and the executable.

mod serve;

use anyhow::{Result, ensure};
use clap::{ArgAction, Args, ValueEnum};
use engine::recording::Topic;
use engine::{Image, Settings};
use ir::Program;

use crate::cli::PassFlags;
use crate::driver::Compilation;
use crate::progress;
pub use serve::{Server, Service};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// Compile it all ahead
    #[default]
    Native,
    /// Interpret bytecode
    Vm,
    /// Interpret bytecode, and compile what is hot
    Jit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Traced {
    Specialize,
    Opt,
    Deopt,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Choosing an engine")]
pub struct EngineFlags {
    /// How to run the program
    #[arg(long, value_name = "ENGINE", default_value = "native")]
    pub engine: Engine,
    /// With `=false`, adaptive instructions stay generic
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    specialize: bool,
    /// With `=false`, there are no superinstructions
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    fuse: bool,
    /// Compile after N calls or iterations, and wait for the code
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i32::MAX.into()))]
    jit_threshold: Option<u32>,
    /// Make every Nth guard on a call fail, whatever it tests
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    deopt_every: Option<u32>,
    /// Tell each such event on standard error
    #[arg(long, value_name = "EVENTS", value_delimiter = ',')]
    trace: Vec<Traced>,
}

impl EngineFlags {
    /// `None` for native code.
    pub fn settings(&self, passes: &PassFlags) -> Result<Option<Settings>> {
        let traces = |event| self.trace.contains(&event);
        let reports_tiers = traces(Traced::Opt) || traces(Traced::Deopt);
        let tunes_jit = self.jit_threshold.is_some() || self.deopt_every.is_some();
        ensure!(
            self.engine == Engine::Jit || !tunes_jit,
            "-jit-threshold and -deopt-every need -engine=jit"
        );
        if self.engine == Engine::Native {
            ensure!(
                self.specialize && self.fuse && self.trace.is_empty(),
                "-specialize, -fuse and -trace need -engine=vm or -engine=jit"
            );
            return Ok(None);
        }
        ensure!(passes.stop_after.is_none(), "-stop-after needs -engine=native");
        Ok(Some(Settings {
            compiles: self.engine == Engine::Jit,
            specializes: self.specialize,
            fuses: self.fuse,
            threshold: self.jit_threshold,
            deopt_every: self.deopt_every,
            reports_sites: traces(Traced::Specialize),
            reports_tiers,
            waits_for_host: !self.trace.is_empty(),
            timed: Vec::new(),
            recorded: None,
            passes: passes.passes.clone(),
            backend: backend::Options {
                verify: passes.verify,
                ..backend::Options::from_environment()?
            },
        }))
    }

    pub fn traced(&self) -> Vec<Topic> {
        let topic = |event: &Traced| match event {
            Traced::Specialize => Topic::Specialize,
            Traced::Opt => Topic::Opt,
            Traced::Deopt => Topic::Deopt,
        };
        self.trace.iter().map(topic).collect()
    }
}

pub fn image(program: Program, settings: Settings) -> Result<Image> {
    let flags = PassFlags { passes: settings.passes.clone(), ..PassFlags::default() };
    let mut compilation = Compilation::new(program, Vec::new(), &flags);
    let objects = compilation.compile_c()?;
    let c = compilation.gather_c(objects)?;
    let make = || Image::new(compilation.program, c.as_ref(), settings);
    let image = progress::during("making bytecode", make).map_err(|error| match error {
        engine::Error::Backend(error) => anyhow::Error::from(error),
        other => other.into(),
    })?;
    // Such a function may be dead code. A native build tells, and says how it is reached if not.
    if image.lacks_code() {
        Compilation::new(image.program().clone(), Vec::new(), &flags).executable()?;
    }
    Ok(image)
}

/// An executable, and what must serve it while it runs, if anything.
pub fn executable(
    program: Program,
    settings: Settings,
    traced: Vec<Topic>,
) -> Result<(Vec<u8>, Option<Service>)> {
    let needs_host = settings.compiles || !traced.is_empty();
    let mut image = image(program, settings)?;
    if needs_host {
        let (bytes, server) = Server::new(image)?;
        return Ok((bytes, Some(server.start(Some(traced))?)));
    }
    let bytes = image.take_executable(None);
    // Nothing has to wait for each function to be freed.
    rayon::spawn(|| drop(image));
    Ok((bytes, None))
}
