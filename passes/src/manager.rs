//! Runs a pipeline over a program.
//!
//! Each function goes through the early passes once its callees have, so that inlining copies code
//! that is already simplified. The late passes, which fit code to the machine and make it larger,
//! then run on the functions that inlining has left in use.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ir::{
    Editor, EntitySet, FuncId, Function, FunctionTrace, GlobalId, Program, SecondaryMap, Stage,
    Trace,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::call_graph;
use crate::analysis::exposure::exposed_globals;
use crate::analysis::summary::Summary;
use crate::analysis::targets::Targets;
use crate::context::Optimized;
use crate::{Context, Pipeline};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Which functions go into the trace.
    pub watch: &'a (dyn Fn(FuncId) -> bool + Sync),
    /// Verifies the IR after each pass, and leaves removed checks as assertions.
    pub verify: bool,
    /// How many rewrites to make before stopping.
    pub stop_after: Option<u64>,
    /// Where the code that will be emitted starts. The late passes skip what these do not reach,
    /// unless it is watched. With `None` they skip nothing.
    pub entries: Option<&'a [FuncId]>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { watch: &|_| false, verify: false, stop_after: None, entries: None }
    }
}

#[derive(Default)]
pub struct Optimization {
    funcs: SecondaryMap<FuncId, Option<Box<Optimized>>>,
    pub trace: Trace,
    pub rewrites: u64,
    /// The function in which `stop_after` was reached.
    pub last_rewritten: Option<FuncId>,
    /// The time of each step of the pipeline, summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
}

impl Optimization {
    /// The optimized form of a function that the roots need.
    pub fn function(&self, id: FuncId) -> Option<&Function> {
        self.funcs[id].as_ref().map(|done| &done.func)
    }

    pub fn summary(&self, id: FuncId) -> Option<&Summary> {
        self.funcs[id].as_ref().map(|done| &done.summary)
    }

    fn still_needed(&self, program: &Program, options: Options<'_>) -> Vec<FuncId> {
        let body = |id| self.function(id).unwrap_or(&program.funcs[id]);
        let reached = options.entries.map(|entries| program.reachable_through(entries, body));
        let is_needed = |id: &FuncId| {
            (options.watch)(*id) || reached.as_ref().is_none_or(|all| all.binary_search(id).is_ok())
        };
        self.funcs.keys().filter(|&id| self.funcs[id].is_some()).filter(is_needed).collect()
    }

    /// Moves the optimized functions into the program that they came from.
    pub fn install(&mut self, program: &mut Program) {
        for (id, done) in self.funcs.iter_mut() {
            if let Some(done) = done.take() {
                program.funcs[id] = done.func;
            }
        }
    }
}

/// Optimizes `roots` and the functions that they call.
pub fn optimize(
    program: &Program,
    roots: &[FuncId],
    pipeline: &Pipeline,
    options: Options<'_>,
) -> Optimization {
    let (targets, exposed_globals) =
        rayon::join(|| Targets::new(program), || exposed_globals(program));
    let nanoseconds = pipeline.0.iter().map(|_| AtomicU64::new(0)).collect();
    let run = Run {
        program,
        pipeline,
        options,
        targets,
        exposed_globals,
        nanoseconds,
        rewrites: AtomicU64::new(0),
        last_rewritten: OnceLock::new(),
    };
    let (mut result, mut traces) = (Optimization::default(), FxHashMap::default());

    let first_late = pipeline.first_late();
    for mut wave in call_graph::bottom_up(program, &run.targets, roots) {
        wave.retain(|&id| program.funcs[id].has_body());
        let done = run.each(wave, |id| {
            let cx = run.context(id, &result);
            let mut job = Job::new(id, &program.funcs[id], (options.watch)(id));
            run.steps(0..first_late, &mut job, &cx);
            (Summary::of(&job.func, &cx), job)
        });
        for (summary, Job { id, func, trace }) in done {
            result.funcs[id] = Some(Box::new(Optimized { func, summary }));
            traces.extend(trace.map(|trace| (id, trace)));
        }
    }

    let mut jobs: Vec<_> = result
        .still_needed(program, options)
        .into_iter()
        .map(|id| (id, traces.remove(&id)))
        .collect();
    // The largest first, so that no thread is left with one at the end.
    jobs.sort_by_key(|&(id, _)| (Reverse(result.function(id).map(Function::value_ids)), id));
    let done = run.each(jobs, |(id, trace)| {
        let cx = run.context(id, &result);
        let mut job = Job { id, func: cx.callee(id).clone(), trace };
        run.steps(first_late..pipeline.0.len(), &mut job, &cx);
        job
    });
    for Job { id, func, trace } in done {
        result.funcs[id].as_mut().expect("it has been through the early passes").func = func;
        result.trace.functions.extend(trace);
    }

    result.trace.functions.sort_by_key(|function| function.id);
    result.last_rewritten = run.last_rewritten.into_inner();
    result.rewrites = run.rewrites.into_inner();
    let times = run.nanoseconds.into_iter().map(|total| Duration::from_nanos(total.into_inner()));
    result.times = pipeline.0.iter().map(|pass| pass.name).zip(times).collect();
    result
}

/// The name of the last stage, which always runs.
pub const LOWER: &str = "lower";

/// Lowers the functions `ids`, and adds that stage to the traces of those that have one.
pub fn lower_all(
    program: &mut Program,
    ids: &[FuncId],
    traces: &mut [FunctionTrace],
    pipeline: &Pipeline,
    verify: bool,
) {
    let mut traces: FxHashMap<FuncId, &mut FunctionTrace> =
        traces.iter_mut().map(|it| (it.id, it)).collect();
    let ids = ids.iter().filter(|&&id| program.funcs[id].has_body());
    let jobs: Vec<_> = ids.map(|&id| (id, traces.remove(&id))).collect();
    let lower = |(id, trace)| (id, lower_one(program, &program.funcs[id], trace, pipeline, verify));
    let lowered: Vec<(FuncId, Function)> = jobs.into_par_iter().map(lower).collect();
    for (id, func) in lowered {
        program.funcs[id] = func;
    }
}

/// The lowered form of a function that has been through `pipeline`.
pub fn lower_one(
    program: &Program,
    func: &Function,
    trace: Option<&mut FunctionTrace>,
    pipeline: &Pipeline,
    verify: bool,
) -> Function {
    let (mut func, keep_dead) = (func.clone(), !pipeline.contains("dce"));
    let mut subject = Subject { program, func: &mut func, trace, verify };
    subject.run(LOWER, u64::MAX, |edit| crate::lower::run(edit, program, keep_dead));
    func
}

struct Run<'a> {
    program: &'a Program,
    pipeline: &'a Pipeline,
    options: Options<'a>,
    targets: Targets,
    exposed_globals: EntitySet<GlobalId>,
    nanoseconds: Vec<AtomicU64>,
    rewrites: AtomicU64,
    last_rewritten: OnceLock<FuncId>,
}

struct Job {
    id: FuncId,
    func: Function,
    trace: Option<FunctionTrace>,
}

impl Job {
    fn new(id: FuncId, func: &Function, is_watched: bool) -> Job {
        let trace = is_watched.then(|| FunctionTrace {
            id,
            initial: Arc::new(func.clone()),
            stages: Vec::new(),
        });
        Job { id, func: func.clone(), trace }
    }
}

impl Run<'_> {
    fn each<In: Send, Out: Send>(
        &self,
        jobs: Vec<In>,
        work: impl Fn(In) -> Out + Sync + Send,
    ) -> Vec<Out> {
        // Counting rewrites up to a limit needs one order.
        if jobs.len() == 1 || self.options.stop_after.is_some() {
            return jobs.into_iter().map(work).collect();
        }
        jobs.into_par_iter().with_max_len(1).map(work).collect()
    }

    fn context<'a>(&'a self, id: FuncId, so_far: &'a Optimization) -> Context<'a> {
        Context {
            program: self.program,
            types: &self.program.types,
            id,
            assert_checks: self.options.verify,
            targets: &self.targets,
            exposed_globals: &self.exposed_globals,
            optimized: &so_far.funcs,
        }
    }

    /// Runs a stretch of the pipeline on one function.
    fn steps(&self, steps: Range<usize>, job: &mut Job, cx: &Context<'_>) {
        let is_watched = job.trace.is_some();
        let mut subject = Subject {
            program: cx.program,
            func: &mut job.func,
            trace: job.trace.as_mut(),
            verify: self.options.verify,
        };
        if steps.start == 0 {
            subject.verify_after("SSA construction");
        }
        // A pass that found nothing to do will find nothing again until some other pass does.
        let mut idle: Vec<&str> = Vec::new();
        for (pass, time) in self.pipeline.0[steps.clone()].iter().zip(&self.nanoseconds[steps]) {
            if !is_watched && idle.contains(&pass.name) {
                continue;
            }
            let limit =
                self.options.stop_after.map_or(u64::MAX, |most| most - self.rewrites.load(Relaxed));
            let start = Instant::now();
            let rewrites = subject.run(pass.name, limit, |edit| (pass.run)(edit, cx));
            time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            self.rewrites.fetch_add(rewrites, Relaxed);
            if rewrites > 0 && rewrites == limit {
                self.last_rewritten.get_or_init(|| cx.id);
            }
            if rewrites == 0 { idle.push(pass.name) } else { idle.clear() }
        }
    }
}

/// One function on its way through the stages.
pub struct Subject<'a> {
    pub program: &'a Program,
    pub func: &'a mut Function,
    pub trace: Option<&'a mut FunctionTrace>,
    pub verify: bool,
}

impl Subject<'_> {
    /// Runs one stage, and returns how many rewrites it made.
    pub fn run(
        &mut self,
        pass: &'static str,
        limit: u64,
        run: impl FnOnce(&mut Editor<'_>),
    ) -> u64 {
        let mut events = Vec::new();
        let log = self.trace.is_some().then_some(&mut events);
        let name = self.func.name.clone();
        let mut edit = Editor::new(self.program, self.func, log, limit);
        ir::blame(pass, &name, || run(&mut edit));
        let rewrites = edit.finish();
        if let Some(trace) = &mut self.trace {
            let after = if rewrites == 0 {
                Arc::clone(trace.latest())
            } else {
                Arc::new(self.func.clone())
            };
            trace.stages.push(Stage { pass, events, after });
        }
        if rewrites > 0 {
            self.verify_after(pass);
        }
        rewrites
    }

    fn verify_after(&self, pass: &str) {
        if self.verify
            && let Err(fault) = ir::verify(self.program, self.func)
        {
            let text = ir::text::Printer::new(self.program).function(self.func);
            panic!("`{pass}` left {} invalid: {fault}\n{text}", self.func.name);
        }
    }
}
