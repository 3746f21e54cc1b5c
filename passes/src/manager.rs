//! Runs a pipeline over a program.
//!
//! Each function goes through the whole pipeline once its callees have, so that inlining copies
//! code that is already optimized, and summaries describe final code.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ir::{Editor, FuncId, Function, FunctionTrace, Program, SecondaryMap, Stage, Trace};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::call_graph;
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
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { watch: &|_| false, verify: false, stop_after: None }
    }
}

#[derive(Default)]
pub struct Optimization {
    funcs: SecondaryMap<FuncId, Option<Box<Optimized>>>,
    pub trace: Trace,
    pub rewrites: u64,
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
    let targets = Targets::new(program);
    let nanoseconds = pipeline.0.iter().map(|_| AtomicU64::new(0)).collect();
    let run = Run { pipeline, options, nanoseconds, rewrites: AtomicU64::new(0) };
    let mut result = Optimization::default();
    for mut wave in call_graph::bottom_up(program, &targets, roots) {
        wave.retain(|&id| program.funcs[id].has_body());
        let one = |&id: &FuncId| {
            let (types, targets, optimized) = (&program.types, &targets, &result.funcs);
            run.function(&Context {
                program,
                types,
                id,
                assert_checks: options.verify,
                targets,
                optimized,
            })
        };
        // Counting rewrites up to a limit needs one order.
        let done: Vec<_> = if wave.len() == 1 || options.stop_after.is_some() {
            wave.iter().map(one).collect()
        } else {
            wave.par_iter().with_max_len(1).map(one).collect()
        };
        for (id, (optimized, trace)) in wave.into_iter().zip(done) {
            result.funcs[id] = Some(Box::new(optimized));
            result.trace.functions.extend(trace);
        }
    }
    result.trace.functions.sort_by_key(|function| function.id);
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
    pipeline: &'a Pipeline,
    options: Options<'a>,
    nanoseconds: Vec<AtomicU64>,
    rewrites: AtomicU64,
}

impl Run<'_> {
    fn function(&self, cx: &Context<'_>) -> (Optimized, Option<FunctionTrace>) {
        let mut func = cx.program.funcs[cx.id].clone();
        let watched = (self.options.watch)(cx.id);
        let mut trace = watched.then(|| FunctionTrace {
            id: cx.id,
            initial: Arc::new(func.clone()),
            stages: Vec::new(),
        });
        let mut subject = Subject {
            program: cx.program,
            func: &mut func,
            trace: trace.as_mut(),
            verify: self.options.verify,
        };
        subject.verify_after("SSA construction");

        // A pass that found nothing to do will find nothing again until some other pass does.
        let mut idle: Vec<&str> = Vec::new();
        for (pass, time) in self.pipeline.0.iter().zip(&self.nanoseconds) {
            if !watched && idle.contains(&pass.name) {
                continue;
            }
            let limit =
                self.options.stop_after.map_or(u64::MAX, |most| most - self.rewrites.load(Relaxed));
            let start = Instant::now();
            let rewrites = subject.run(pass.name, limit, |edit| (pass.run)(edit, cx));
            time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            self.rewrites.fetch_add(rewrites, Relaxed);
            if rewrites == 0 { idle.push(pass.name) } else { idle.clear() }
        }
        (Optimized { summary: Summary::of(&func, cx), func }, trace)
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
        let mut edit = Editor::new(self.program, self.func, log, limit);
        let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&mut edit)));
        let rewrites = edit.finish();
        assert!(ran.is_ok(), "the pass `{pass}` failed on {}", self.func.name);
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
