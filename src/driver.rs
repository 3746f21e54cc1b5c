//! One program on its way from SSA to an executable.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Error, Result};
use ir::clock::Instant;
use ir::{FuncId, Program, Trace};
use passes::{Optimization, Plan};

use crate::cache::{self, Cache};
pub use crate::cli::PassFlags;
use crate::output::InputError;
use crate::progress;

pub struct Compilation {
    pub program: Program,
    /// What happened to the watched functions.
    pub trace: Trace,
    /// The time of each stage so far. Those of passes are summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
    /// How many rewrites the passes made.
    pub rewrites: u64,
    /// Under `-stop-after`, the function that the last rewrite allowed was made in.
    pub last_rewritten: Option<FuncId>,
    flags: PassFlags,
    /// What the program was loaded from.
    request: Option<frontend::Request>,
}

/// Runs the frontend, and marks what a profile found hot.
pub fn load(request: &frontend::Request) -> Result<frontend::Built> {
    let built = progress::during("loading", || frontend::build(request));
    let mut built = built.map_err(InputError::from)?;
    if let Some(path) = &built.profile {
        crate::pgo::apply(path, &mut built.program)?;
    }
    Ok(built)
}

fn c_tools() -> Result<&'static cgo::Tools> {
    frontend::load::c_tools().map_err(Error::msg)
}

impl Compilation {
    pub fn new(
        program: Program,
        times: Vec<(&'static str, Duration)>,
        flags: &PassFlags,
    ) -> Compilation {
        Compilation {
            program,
            trace: Trace::default(),
            times,
            rewrites: 0,
            last_rewritten: None,
            flags: flags.clone(),
            request: None,
        }
    }

    /// Runs the frontend. Also returns the name that an executable gets by default.
    pub fn load(request: &frontend::Request, flags: &PassFlags) -> Result<(Compilation, String)> {
        let built = load(request)?;
        let compilation = Compilation::new(built.program, built.timings, flags);
        Ok((Compilation { request: Some(request.clone()), ..compilation }, built.name))
    }

    /// Where the emitted code starts: a program's entry, or every function of a library.
    pub fn roots(&self) -> Vec<FuncId> {
        let own = self.program.funcs.iter().filter(|(_, func)| func.attributes.target);
        self.program.entry.map_or_else(|| own.map(|(id, _)| id).collect(), |entry| vec![entry])
    }

    /// Optimizes what `roots` can reach, and traces the `watched` functions, which are sorted.
    pub fn optimize(&mut self, roots: &[FuncId], watched: &[FuncId]) {
        let plan = self.plan(&[roots, watched].concat());
        self.run_passes(&plan, roots, watched, None);
    }

    fn plan(&mut self, roots: &[FuncId]) -> Plan {
        let start = Instant::now();
        let plan = Plan::new(&self.program, &self.program.reachable(roots));
        self.times.push(("plan", start.elapsed()));
        plan
    }

    fn run_passes(
        &mut self,
        plan: &Plan,
        roots: &[FuncId],
        watched: &[FuncId],
        cache: Option<&Cache>,
    ) -> Optimization {
        let options = passes::Options {
            watch: &|id| watched.binary_search(&id).is_ok(),
            verify: self.flags.verify,
            stop_after: self.flags.stop_after,
            entries: Some(roots),
            recalled: cache.map(Cache::recalled),
        };
        let start = Instant::now();
        let mut optimization = progress::during("optimizing", || {
            passes::optimize(&self.program, plan, &self.flags.passes, options)
        });
        optimization.install(&mut self.program);
        self.times.push(("optimize", start.elapsed()));
        self.times.append(&mut optimization.times);
        self.last_rewritten = optimization.last_rewritten;
        (self.trace, self.rewrites) =
            (std::mem::take(&mut optimization.trace), optimization.rewrites);
        optimization
    }

    /// Lowers these functions, which are sorted.
    pub fn lower(&mut self, funcs: &[FuncId]) {
        let start = Instant::now();
        passes::lower_all(
            &mut self.program,
            funcs,
            &mut self.trace.functions,
            &self.flags.passes,
            self.flags.verify,
        );
        self.times.push(("lower", start.elapsed()));
    }

    /// Generates code for functions that were lowered.
    pub fn generate(&mut self, funcs: &[FuncId], keep_clif: bool) -> Result<backend::Code> {
        let start = Instant::now();
        let options = backend::Options {
            keep_clif,
            verify: self.flags.verify,
            ..backend::Options::from_environment()?
        };
        let code = progress::during("generating code", || {
            backend::compile(&self.program, funcs, &options)
        })?;
        self.times.push(("generate code", start.elapsed()));
        Ok(code)
    }

    pub fn link(&mut self, code: &backend::Code) -> Result<backend::Executable> {
        let objects = self.compile_c()?;
        let start = Instant::now();
        let executable = match self.gather_c(objects)? {
            None => backend::link(&self.program, code)?,
            Some(inputs) => backend::link_with_c(&self.program, code, &inputs)?,
        };
        self.times.push(("link", start.elapsed()));
        Ok(executable)
    }

    /// The objects, with the libraries that they need.
    pub fn gather_c(&self, objects: Option<cgo::Objects>) -> Result<Option<ir::foreign::Inputs>> {
        let Some(objects) = objects else { return Ok(None) };
        let inputs = cgo::gather(&self.program.foreign.packages, objects, c_tools()?);
        inputs.map(Some).map_err(Error::msg)
    }

    /// The objects of the program's C, if it has any.
    pub fn compile_c(&mut self) -> Result<Option<cgo::Objects>> {
        let (start, packages) = (Instant::now(), &self.program.foreign.packages);
        if packages.is_empty() {
            return Ok(None);
        }
        let tools = c_tools()?;
        let objects =
            progress::during("compiling C", || cgo::compile(packages, tools, cache::FOR_C));
        let objects = objects.map_err(Error::msg)?;
        eprint!("{}", objects.warnings);
        self.times.push(("compile C", start.elapsed()));
        Ok(Some(objects))
    }

    /// Every remaining stage, with nothing watched.
    pub fn executable(&mut self) -> Result<backend::Executable> {
        let roots = self.roots();
        let plan = self.plan(&roots);
        let mut cache = self.open_cache(&plan);
        let optimization = self.run_passes(&plan, &roots, &[], cache.as_ref());

        let cached = |id| cache.as_ref()?.mentions(id);
        let mentions =
            |id| cached(id).map_or_else(|| self.program.funcs[id].mentions().into(), Cow::from);
        let funcs = self.program.reachable_through(&roots, mentions);
        let fresh: Vec<FuncId> = funcs.iter().copied().filter(|&id| cached(id).is_none()).collect();
        if let Some(cache) = &mut cache {
            cache.learn(&self.program, &plan, &optimization, &fresh);
        }
        self.lower(&fresh);
        let mut code = self.generate(&fresh, false)?;
        if let Some(cache) = cache {
            let start = Instant::now();
            cache.complete(&mut code, &funcs);
            self.times.push(("cache", start.elapsed()));
        }
        self.link(&code)
    }

    fn open_cache(&mut self, plan: &Plan) -> Option<Cache> {
        let watches_passes = self.flags.verify || self.flags.stop_after.is_some();
        if watches_passes || !Cache::is_worthwhile(&self.program, plan) {
            return None;
        }
        let (start, request) = (Instant::now(), self.request.as_ref()?);
        let target = (
            std::env::current_dir().ok()?,
            &request.targets,
            &request.tags,
            request.test_main,
            &request.cover,
        );
        let settings = (self.flags.passes.to_string(), backend::Options::from_environment().ok()?);
        let cache = Cache::open(cache::File::of(target, settings)?, &self.program, plan);
        self.times.push(("cache", start.elapsed()));
        Some(cache)
    }
}
