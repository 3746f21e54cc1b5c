//! Runs a pipeline over a program.
//!
//! Each function goes through the early passes once its callees have, so that inlining copies code
//! that is already simplified. The late passes, which fit code to the machine and make it larger,
//! then run on the functions that inlining has left in use.

mod session;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ir::clock::Instant;
use ir::{FuncId, Function, FunctionTrace, Item, Program, Trace};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::summary::Summary;
use crate::context::{Optimized, Progress};
use crate::stage::Subject;
use crate::{Context, Pipeline, Plan};
pub use session::Session;

/// The late passes come after every wave.
const LATE: usize = usize::MAX;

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
    /// The functions that need not be optimized again.
    pub recalled: Option<&'a FxHashMap<FuncId, Recalled>>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            watch: &|_| false,
            verify: false,
            stop_after: None,
            entries: None,
            recalled: None,
        }
    }
}

/// What an earlier build found out about a function.
#[derive(Serialize, Deserialize)]
pub struct Recalled {
    pub summary: Summary,
    /// What the function mentions after all passes, if its machine code is at hand too.
    pub mentions: Option<Vec<Item>>,
}

#[derive(Default)]
pub struct Optimization {
    funcs: Progress,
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
        self.funcs[id].as_ref()?.func.get()
    }

    pub fn summary(&self, id: FuncId) -> Option<&Summary> {
        self.funcs[id].as_ref().map(|done| &done.summary)
    }

    /// Moves the optimized functions into the program that they came from.
    pub fn install(&mut self, program: &mut Program) {
        for (id, done) in self.funcs.iter_mut() {
            if let Some(func) = done.as_mut().and_then(|done| done.func.take()) {
                program.funcs[id] = func;
            }
        }
    }
}

/// Optimizes the functions of a plan.
pub fn optimize(
    program: &Program,
    plan: &Plan,
    pipeline: &Pipeline,
    options: Options<'_>,
) -> Optimization {
    let run = Run::new(program, plan, pipeline, options);
    let (mut funcs, mut traces) = (Progress::new(), FxHashMap::default());
    for wave in 0..plan.waves.len() {
        run.early_wave(wave, &mut funcs, &mut traces);
    }
    let mut trace = run.late_passes(&mut funcs, traces);
    trace.functions.sort_by_key(|function| function.id);

    let times = run.nanoseconds.into_iter().map(|total| Duration::from_nanos(total.into_inner()));
    Optimization {
        funcs,
        trace,
        rewrites: run.rewrites.into_inner(),
        last_rewritten: run.last_rewritten.into_inner(),
        times: pipeline.0.iter().map(|pass| pass.name).zip(times).collect(),
    }
}

pub struct Run<'a> {
    program: &'a Program,
    plan: &'a Plan,
    pipeline: &'a Pipeline,
    options: Options<'a>,
    nanoseconds: Vec<AtomicU64>,
    rewrites: AtomicU64,
    last_rewritten: OnceLock<FuncId>,
}

type Traces = FxHashMap<FuncId, FunctionTrace>;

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

impl<'a> Run<'a> {
    fn new(
        program: &'a Program,
        plan: &'a Plan,
        pipeline: &'a Pipeline,
        options: Options<'a>,
    ) -> Self {
        Run {
            program,
            plan,
            pipeline,
            options,
            nanoseconds: pipeline.0.iter().map(|_| AtomicU64::new(0)).collect(),
            rewrites: AtomicU64::new(0),
            last_rewritten: OnceLock::new(),
        }
    }
}

impl Run<'_> {
    fn early_wave(&self, wave: usize, progress: &mut Progress, traces: &mut Traces) {
        let mut fresh = Vec::new();
        for &id in &self.plan.waves[wave] {
            match self.recalled(id) {
                Some(recalled) => {
                    let (func, summary) = (OnceLock::new(), recalled.summary.clone());
                    progress[id] = Some(Box::new(Optimized { func, summary, wave }));
                }
                None => fresh.push(id),
            }
        }
        let done = self.each(fresh, |id| {
            let cx = self.context(id, wave, progress);
            let job = self.early_passes(&cx);
            (Summary::of(&job.func, &cx), job)
        });
        for (summary, Job { id, func, trace }) in done {
            progress[id] = Some(Box::new(Optimized { func: func.into(), summary, wave }));
            traces.extend(trace.map(|trace| (id, trace)));
        }
    }

    fn early_passes(&self, cx: &Context<'_>) -> Job {
        let mut job = Job::new(cx.id, &self.program.funcs[cx.id], (self.options.watch)(cx.id));
        self.steps(0..self.pipeline.first_late(), &mut job, cx);
        job
    }

    /// The body that a recalled function would have had after its wave.
    pub fn redo_early_passes(&self, id: FuncId, wave: usize, progress: &Progress) -> Function {
        self.early_passes(&self.context(id, wave, progress)).func
    }

    fn late_passes(&self, progress: &mut Progress, mut traces: Traces) -> Trace {
        let needed = self.still_needed(progress).into_iter();
        let mut jobs: Vec<_> = needed.map(|id| (id, traces.remove(&id))).collect();
        // The largest first, so that no thread is left with one at the end.
        jobs.sort_by_key(|&(id, _)| (Reverse(self.early_body(id, progress).value_ids()), id));
        let done = self.each(jobs, |(id, trace)| {
            let mut job = Job { id, func: self.early_body(id, progress).clone(), trace };
            let steps = self.pipeline.first_late()..self.pipeline.0.len();
            self.steps(steps, &mut job, &self.context(id, LATE, progress));
            job
        });
        let mut all = Trace::default();
        for Job { id, func, trace } in done {
            progress[id].as_mut().expect("it has been through the early passes").func = func.into();
            all.functions.extend(trace);
        }
        all
    }

    /// The functions that inlining has left in use, less those whose code is at hand.
    fn still_needed(&self, progress: &Progress) -> Vec<FuncId> {
        let finished = |id| self.recalled(id)?.mentions.as_deref();
        let mentions = |id| {
            finished(id).map_or_else(|| self.early_body(id, progress).mentions().into(), Cow::from)
        };
        let reached = self.options.entries.map(|it| self.program.reachable_through(it, mentions));
        let is_needed = |id: &FuncId| {
            (self.options.watch)(*id)
                || reached.as_ref().is_none_or(|all| all.binary_search(id).is_ok())
        };
        let open = progress.keys().filter(|&id| progress[id].is_some() && finished(id).is_none());
        open.filter(is_needed).collect()
    }

    fn recalled(&self, id: FuncId) -> Option<&Recalled> {
        self.options.recalled?.get(&id)
    }

    fn early_body<'a>(&'a self, id: FuncId, progress: &'a Progress) -> &'a Function {
        self.context(id, LATE, progress).callee(id)
    }

    fn each<In: Send, Out: Send>(
        &self,
        jobs: Vec<In>,
        work: impl Fn(In) -> Out + Sync + Send,
    ) -> Vec<Out> {
        // Counting rewrites up to a limit needs one order.
        if jobs.len() <= 1 || self.options.stop_after.is_some() {
            return jobs.into_iter().map(work).collect();
        }
        jobs.into_par_iter().with_max_len(1).map(work).collect()
    }

    fn context<'a>(&'a self, id: FuncId, wave: usize, progress: &'a Progress) -> Context<'a> {
        Context {
            program: self.program,
            types: &self.program.types,
            plan: self.plan,
            id,
            assert_checks: self.options.verify,
            wave,
            progress,
            run: self,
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
            let rewrites = subject.run(pass.name, pass.role, limit, |edit| (pass.run)(edit, cx));
            time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            self.rewrites.fetch_add(rewrites, Relaxed);
            if rewrites > 0 && rewrites == limit {
                self.last_rewritten.get_or_init(|| cx.id);
            }
            if rewrites == 0 { idle.push(pass.name) } else { idle.clear() }
        }
    }
}
