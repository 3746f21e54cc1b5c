//! Finds each benchmark and sub-benchmark, and the loops that it times.
//!
//! We walk from a `Benchmark` function into every helper and closure that is handed `b` or `b.N`,
//! carrying along what is known of the arguments. Each `b.Run` starts a benchmark of its own.

mod known;
mod mistakes;
mod spent;
mod timed;
mod timer;

use ir::{FuncId, Function, Op, Program, Span, Value};
use rustc_hash::FxHashSet;

use crate::{Fault, FaultKind, Remedy};
use known::{Frame, Known};
pub use timed::{Style, TimedLoop};
use timer::Clock;

/// How many calls deep, and through how many calls in all, one benchmark is followed.
const MAX_DEPTH: usize = 12;
const MAX_CALLS: u32 = 20_000;

const NOT_A_BOUND: &str = "it uses `b.N`, but not as the bound of a timed loop";

#[derive(Clone, Debug)]
pub struct Benchmark {
    /// As `go test` prints it, with `*` for a part that is known only at run time.
    pub name: String,
    /// The top-level `Benchmark` function.
    pub root: FuncId,
    /// The function that is timed: the root, or the one given to `b.Run`.
    pub func: FuncId,
    /// The declaration of the root, or the call of `b.Run`.
    pub span: Span,
    /// The calls of `b.Run` that lead to it, one for each part of its name but the first.
    pub runs: Vec<Span>,
    pub loops: Vec<TimedLoop>,
    /// The faults that show in the code, whatever compiles it.
    pub faults: Vec<Fault>,
    /// Why there may be a timed loop that was not found.
    pub doubt: Option<&'static str>,
}

/// The benchmarks of the target packages, in the order of the source.
pub fn benchmarks(program: &Program) -> Vec<Benchmark> {
    let mut roots: Vec<(FuncId, &str)> = program
        .funcs
        .iter()
        .filter_map(|(id, func)| Some((id, benchmark_name(program, func)?)))
        .collect();
    roots.sort_by_key(|&(id, _)| program.funcs[id].span);
    let mut found = Vec::new();
    for (root, name) in roots {
        let mut walk = Walk {
            program,
            root,
            found: &mut found,
            path: Vec::new(),
            runs: Vec::new(),
            fuel: MAX_CALLS,
        };
        walk.benchmark(name.into(), program.funcs[root].span, root, vec![Known::Bench]);
    }
    found
}

fn benchmark_name<'a>(program: &Program, func: &'a Function) -> Option<&'a str> {
    let (package, name) = func.name.rsplit_once('.')?;
    let is_method = package.ends_with(')') || func.signature.params != [ir::Ty::Ptr];
    let is_named = !name.strip_prefix("Benchmark")?.starts_with(char::is_lowercase);
    let is_benchmark = is_named && !is_method && func.signature.results.is_empty();
    (is_benchmark && func.attributes.target && is_in_test_file(program, func)).then_some(name)
}

pub(crate) fn is_in_test_file(program: &Program, func: &Function) -> bool {
    program.sources.file(func.span.lo).is_some_and(|file| file.name.ends_with("_test.go"))
}

/// The name of the method of package `testing` that `inst` calls, if it calls one.
pub(crate) fn testing_method<'a>(
    program: &'a Program,
    func: &Function,
    inst: Value,
) -> Option<&'a str> {
    match func.op(inst) {
        Op::Call(callee) => {
            Some(program.funcs[callee].name.strip_prefix("testing.(*")?.split_once(").")?.1)
        }
        Op::CallMethod { interface, method } => {
            let methods = program.types.interface_methods(interface);
            let is_testing = &*program.types.name(interface)?.package_path == "testing";
            is_testing.then(|| &*methods[method as usize].name.text)
        }
        _ => None,
    }
}

struct Walk<'a> {
    program: &'a Program,
    root: FuncId,
    found: &'a mut Vec<Benchmark>,
    /// The functions that the walk is inside.
    path: Vec<FuncId>,
    runs: Vec<Span>,
    fuel: u32,
}

/// What has been learnt of one benchmark so far.
#[derive(Default)]
struct Search {
    name: String,
    loops: Vec<TimedLoop>,
    doubt: Option<&'static str>,
    faults: Vec<Fault>,
    /// What is wrong, should no timed loop be found.
    excuse: Option<Fault>,
    has_children: bool,
    /// Calls of `b.Run` whose function is not known.
    blind_runs: Vec<(String, Span)>,
    entered: FxHashSet<FuncId>,
}

impl Walk<'_> {
    fn benchmark(&mut self, name: String, span: Span, func: FuncId, args: Vec<Known>) {
        let mut search = Search { name, ..Search::default() };
        self.function(&mut search, func, args, Clock { may_run: true, counts: true });
        let Search { name, loops, mut doubt, mut faults, excuse, has_children, blind_runs, .. } =
            search;
        if loops.is_empty() && doubt.is_none_or(|it| it == NOT_A_BOUND && excuse.is_some()) {
            let message = "no work depends on `b.N` or `b.Loop`, so what is reported is one run divided by `b.N`, which tends to zero";
            let no_loop =
                Fault::new(FaultKind::NoLoop, span, message.into()).remedy(Remedy::AddLoop);
            faults.push(excuse.unwrap_or(no_loop));
            doubt = None;
        }
        let (root, runs) = (self.root, self.runs.clone());
        let benchmark = Benchmark { name, root, func, span, runs, loops, faults, doubt };
        let blind: Vec<Benchmark> = blind_runs
            .into_iter()
            .map(|(name, span)| Benchmark {
                name,
                span,
                runs: [&self.runs[..], &[span]].concat(),
                loops: Vec::new(),
                faults: Vec::new(),
                doubt: Some("the function given to `b.Run` is chosen at run time"),
                ..benchmark
            })
            .collect();
        self.found.extend((!has_children).then_some(benchmark).into_iter().chain(blind));
    }

    /// `run` is the call of `b.Run`, and `span` is what to point at.
    fn sub_benchmark(&mut self, name: String, (run, span): (Span, Span), body: &Known) {
        let Known::Func(id, _) = *body else { return };
        self.runs.push(run);
        self.benchmark(name, span, id, vec![body.inherited(), Known::Bench]);
        self.runs.pop();
    }

    fn function(&mut self, search: &mut Search, id: FuncId, args: Vec<Known>, clock: Clock) {
        if self.path.contains(&id) {
            return;
        }
        if self.path.len() == MAX_DEPTH || self.fuel == 0 || !self.program.funcs[id].has_body() {
            search.doubt = Some("`b` is passed on further than it could be followed");
            return;
        }
        self.fuel -= 1;
        self.path.push(id);
        search.entered.insert(id);
        let frame = Frame::new(self.program, id, &args, 0);
        let timing = timed::analyze(&frame, clock);
        if frame.loses_bench() {
            search.doubt = Some("`b` is stored where it could not be followed");
        } else if mistakes::uses_count(&frame) {
            search.doubt.get_or_insert(NOT_A_BOUND);
        }
        let has_excuse = timing.excuse.is_some();
        search.excuse = timing.excuse.or(search.excuse.take());
        for fault in timing.faults {
            if !search.faults.contains(&fault) {
                search.faults.push(fault);
            }
        }
        for found in &timing.loops {
            if !search.loops.iter().any(|known| known.is_same(found)) {
                search.loops.push(found.clone());
            }
        }
        for &(call, clock) in &timing.other_calls {
            // What a helper prepared with the timer off may be for this call.
            if clock.may_run && !has_excuse && frame.own_method(call).is_none() {
                search.excuse.take_if(|it| it.kind == FaultKind::Timer);
            }
            self.call(search, &frame, call, clock);
        }
        self.loose_closures(search, &frame);
        self.path.pop();
    }

    fn call(&mut self, search: &mut Search, frame: &Frame<'_>, call: Value, clock: Clock) {
        let func = frame.func;
        let args: Vec<Known> = func.args(call).map(|arg| frame.known(arg).clone()).collect();
        match (testing_method(self.program, func, call), frame.callee(call)) {
            (Some("Run"), _) => self.run(search, &args, func.position(call).span),
            (Some("Skip" | "Skipf" | "SkipNow"), _)
                if func.block_of(call) == Some(Function::ENTRY) =>
            {
                search.doubt = Some("it always skips");
            }
            (Some(_), _) => {}
            (None, Some(callee)) => {
                let is_helper = is_in_test_file(self.program, &self.program.funcs[callee]);
                let takes_count = is_helper && clock.may_run && args.iter().any(Known::holds_count);
                if takes_count || args.iter().any(|it| it.holds_bench() || *it == Known::OuterBench)
                {
                    self.function(search, callee, args, clock);
                } else {
                    if clock.may_run && args.contains(&Known::Extent) {
                        search.doubt = Some("`b.N` is handed to the code under test");
                    }
                    search.entered.insert(callee);
                }
            }
            // A method called on `b` itself, through some interface, starts no loop.
            (None, None) if args.iter().skip(1).any(Known::holds_bench) => {
                search.doubt = Some("`b` is passed to a function that is chosen at run time");
            }
            (None, None) => {}
        }
    }

    fn run(&mut self, search: &mut Search, args: &[Known], span: Span) {
        let [_, name, body] = args else { return };
        let part = if let Known::Text(text) = name { text.replace(' ', "_") } else { "*".into() };
        let name = format!("{}/{part}", search.name);
        search.has_children = true;
        match *body {
            Known::Func(id, _) => {
                search.entered.insert(id);
                self.sub_benchmark(name, (span, span), body);
            }
            _ => search.blind_runs.push((name, span)),
        }
    }

    /// Closures that went where we could not follow: to `go`, to `b.RunParallel`, into a table.
    fn loose_closures(&mut self, search: &mut Search, frame: &Frame<'_>) {
        let mut candidates = Vec::new();
        for closure in frame.closures() {
            let Known::Func(id, _) = *closure else { continue };
            let func = &self.program.funcs[id];
            if search.entered.contains(&id) {
                continue;
            }
            if !search.blind_runs.is_empty() && known::uses_bench_parameter(self.program, id) {
                candidates.push((closure, func.span));
            } else if is_in_test_file(self.program, func) || closure.holds_bench() {
                self.function(
                    search,
                    id,
                    vec![closure.clone()],
                    Clock { may_run: true, counts: false },
                );
            }
        }
        let Some((name, run)) = search.blind_runs.pop_if(|_| !candidates.is_empty()) else {
            return;
        };
        for (closure, span) in candidates {
            self.sub_benchmark(name.clone(), (run, span), closure);
        }
    }
}
