//! `-probe`: whether the iterations of a benchmark do the same work, by counting it in a run.
//!
//! A first iteration that does more than the rest is common and mostly sound: it fills a cache, or
//! grows a buffer. But then the rest still go round the loops of the real work as often as it did.
//! With an input that is used up, those loops are cut short, or nothing at all is left to do.

mod instrument;

use std::collections::BTreeMap;

use ir::{BinOp, Op, Program, Uses, Value};

use crate::cost::Costs;
use crate::story::excerpt;
use crate::{Benchmark, Fault, FaultKind, TimedLoop};
pub use instrument::instrument;

/// Go to add to a test file that imports `testing` as [`TESTING`].
pub const METER: &str = include_str!("meter.go");
pub const TESTING: &str = "phiscopeTesting";

/// A benchmark is run with each of these as `b.N`, as far as the work is within the budget.
const SIZES: [u64; 3] = [16, 256, 8192];
const BUDGET: u64 = 200_000_000;
/// "Much less" is less by this factor.
const MUCH: u64 = 3;
/// An iteration of no more operations than this only finds that there is nothing to do.
const IDLE: u64 = 24;

/// The iterations of one run of a loop, from one power of two to the next.
#[derive(Clone, Debug, Default)]
struct Stretch {
    /// How many iterations are done at its end.
    done: u64,
    mean: u64,
    most: u64,
    /// These two are of its last iteration.
    allocations: u64,
    loops: BTreeMap<u64, Trips>,
}

#[derive(Clone, Copy, Debug)]
struct Trips {
    tests: u64,
    repeats: u64,
    work: u64,
}

type Run = Vec<Stretch>;

/// What the runs of one benchmark have printed, by its real name and the number of the loop.
#[derive(Default)]
pub struct Counts {
    runs: BTreeMap<(String, u32), Vec<Run>>,
    /// The most that a process had done when a loop began, which is mostly set-up.
    before: u64,
}

impl Counts {
    /// Takes in the standard error of a run.
    pub fn read(&mut self, text: &str) {
        let (mut name, mut key) = ("", None);
        for (word, rest) in
            text.lines().filter_map(|it| it.strip_prefix("phiscope-probe ")?.split_once(' '))
        {
            let numbers: Vec<u64> = rest.split(' ').filter_map(|it| it.parse().ok()).collect();
            let run = key.as_ref().and_then(|key| self.runs.get_mut(key)?.last_mut());
            match (word, &numbers[..], run) {
                ("enter", ..) => name = rest,
                ("begin", &[number, before], _) => {
                    self.before = self.before.max(before);
                    let key = key.insert((name.to_owned(), number as u32));
                    self.runs.entry(key.clone()).or_default().push(Run::new());
                }
                ("span", &[done, mean, most, allocations], Some(run)) => {
                    run.push(Stretch { done, mean, most, allocations, loops: BTreeMap::new() });
                }
                ("loop", &[index, tests, repeats, work], Some(run)) => {
                    if let Some(stretch) = run.last_mut() {
                        stretch.loops.insert(index, Trips { tests, repeats, work });
                    }
                }
                _ => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The `b.N` to try after `tried`, unless that would take too long.
    pub fn next_size(&self, tried: u64) -> Option<u64> {
        let size = SIZES.into_iter().find(|&size| size > tried)?;
        let last = self.runs.values().filter_map(|runs| runs.last()?.last());
        let work = last.map(|it| it.mean).sum::<u64>().saturating_mul(size);
        (work.saturating_add(self.before) <= BUDGET).then_some(size)
    }

    pub fn fault(&self, program: &Program, benchmark: &Benchmark) -> Option<Fault> {
        benchmark.loops.iter().find_map(|timed| {
            let own = self.runs.iter().filter(|(key, _)| key.1 == number(program, timed));
            own.into_iter().find_map(|((name, _), runs)| {
                let (kind, mut what) = judge(runs, &Inputs::new(program, timed))?;
                if *name != benchmark.name {
                    what += &format!(" in {name}");
                }
                let (span, suspect) = suspect(program, timed);
                Some(Fault::new(kind, span, format!("{what}: see {suspect}")))
            })
        })
    }
}

/// Names a loop alike in the program as written and in the one with the meter in it.
fn number(program: &Program, timed: &TimedLoop) -> u32 {
    program.sources.locate(timed.condition(program).lo).map_or(0, |at| at.line)
}

fn judge(runs: &[Run], inputs: &Inputs) -> Option<(FaultKind, String)> {
    let run = runs.iter().max_by_key(|run| run.len())?;
    let [first, .., last] = &run[..] else { return None };
    // The same iterations, in a run with a far smaller `b.N`.
    if let Some(small) = runs.iter().rfind(|it| it.last().is_some_and(|it| it.done == SIZES[0])) {
        let (few, many) = (small.last()?, &run[small.len() - 1]);
        let factor = last.done / few.done;
        if factor > 1 && many.mean > IDLE && many.mean >= few.mean * factor / 4 && few.mean > 0 {
            let what = format!(
                "an iteration does {} operations when `b.N` is {}, and {} when it is {}",
                few.mean, few.done, many.mean, last.done
            );
            return Some((FaultKind::Size, what));
        }
    }
    if let [.., a, b, c, d] = &run[..]
        && !inputs.cycle
        && d.done >= SIZES[1]
        && [(a, b), (b, c), (c, d)].iter().all(|(less, more)| 2 * more.mean >= 3 * less.mean.max(1))
    {
        let what = format!(
            "iterations do ever more: {} operations each at iteration {}, and {} at iteration {}",
            a.mean, a.done, d.mean, d.done
        );
        return Some((FaultKind::State, what));
    }
    // Among inputs that vary, the first may just happen to be the hardest of a few.
    if inputs.vary && last.done < SIZES[1] {
        return None;
    }
    // What outlives a run is used up in the very first, which also fills every cache. Those allocate.
    let coldest = runs[0].first().filter(|it| it.allocations <= last.allocations + 1);
    let is_spent = |first: &&Stretch| {
        let is_gradual = run[1..3.min(run.len())].iter().all(|it| it.mean >= MUCH * last.most)
            && first.allocations <= last.allocations;
        first.mean >= MUCH * last.most.max(1)
            && (is_cut_short(first, last) || !inputs.vary && (last.most <= IDLE || is_gradual))
    };
    let first = [Some(first), coldest].into_iter().flatten().find(is_spent)?;
    let what = format!(
        "the first iteration does {} operations and later ones at most {}, as their input is used up",
        first.mean, last.most
    );
    Some((FaultKind::State, what))
}

/// Whether a loop that held much of the first iteration's work is still entered, but soon left.
fn is_cut_short(first: &Stretch, later: &Stretch) -> bool {
    let length = |it: &Trips| it.tests as f64 / it.tests.saturating_sub(it.repeats).max(1) as f64;
    first.loops.iter().any(|(index, long)| {
        let short = later.loops.get(index);
        3 * long.work >= first.mean
            && short.is_some_and(|short| length(long) >= 1.5 * length(short))
    })
}

/// How the work depends on the number of the iteration.
struct Inputs {
    vary: bool,
    /// A remainder of it is itself an input, so work that grows will fall back.
    cycle: bool,
}

impl Inputs {
    fn new(program: &Program, timed: &TimedLoop) -> Inputs {
        let func = &program.funcs[timed.func];
        let uses = Uses::new(func, &ir::Cfg::new(func));
        let users =
            |value: Value| uses.of(value).iter().map(|it| it.user(func)).collect::<Vec<_>>();
        let is_step = |user: Value| users(user).iter().any(|it| timed.counters.contains(it));
        let mut direct: Vec<Value> = timed.counters.iter().flat_map(|&it| users(it)).collect();
        direct.retain(|&user| timed.work.contains(&user) && !is_step(user));
        let is_remainder =
            |&&inst: &&Value| matches!(func.op(inst), Op::Binary(BinOp::Rem | BinOp::And));
        let is_index = |user: &Value| matches!(func.op(*user), Op::ElemAddr(_));
        let cycle =
            timed.work.iter().filter(is_remainder).any(|&it| !users(it).iter().any(is_index));
        Inputs { vary: !direct.is_empty(), cycle }
    }
}

/// The costliest call of the loop, with the variables that it is given.
fn suspect(program: &Program, timed: &TimedLoop) -> (ir::Span, String) {
    let func = &program.funcs[timed.func];
    let mut costs = Costs::new(program);
    let calls = timed.work.iter().copied().filter(|&it| func.op(it).is_call());
    match calls.max_by_key(|&it| costs.of(func, it) as u32) {
        Some(call) => (func.position(call).span, excerpt(program, timed.func, call)),
        None => (timed.condition(program), "this loop".into()),
    }
}
