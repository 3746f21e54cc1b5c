//! Finds a timed loop in Go's code, and adds up its work by the line and the call that it comes from.

use std::collections::BTreeMap;

use ir::{FuncId, Function, Program, Span, Value};

use super::cycles::{Cycle, Cycles};
use super::instruction::{Instruction, Role};
use super::listing::{Line, Listing, Routine};
use crate::cost::TRIPS;
use crate::{Benchmark, TimedLoop};

/// The weight of a call whose code is not in the listing. An instruction weighs 1.
const BLIND_CALL: f32 = 40.0;
/// The weight of one so large that Go was given an endless loop in its place.
const LARGE_CALL: f32 = 300.0;
const MAX_CALL_DEPTH: u32 = 2;

/// A line of the benchmark, and the function that it calls there or else "".
pub(super) type Site<'a> = (Line, &'a str);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub weight: f32,
    /// How many calls Go makes that were written here, and how many in all.
    pub own_calls: u32,
    pub calls: u32,
    pub stores: u32,
    pub additions: u32,
    /// How many instructions do more than store a result, or add it to a total.
    pub others: u32,
    pub has_loop: bool,
    pub may_allocate: bool,
    pub allocations: u32,
}

/// The work of one iteration.
#[derive(Debug, Default)]
pub(super) struct Tally<'a> {
    pub sites: BTreeMap<Site<'a>, Work>,
    /// Those that were counted.
    pub routines: Vec<&'a Routine>,
}

impl<'a> Tally<'a> {
    /// `helpers` are functions that the loop calls, whose lines count as its own.
    pub fn new(
        program: &Program,
        listing: &'a Listing,
        benchmark: &Benchmark,
        timed: &TimedLoop,
        helpers: &[FuncId],
    ) -> Option<Tally<'a>> {
        let func = &program.funcs[timed.func];
        let line = |value: Value| line_of(program, func, value);
        let tests: Vec<Line> =
            [timed.test, func.arg(timed.test, 0)].into_iter().filter_map(line).collect();
        let routines = candidates(program, listing, benchmark);
        let has_test = |routine: &&&Routine| {
            let mut lines = routine.code.iter().flat_map(|inst| routine.stack(inst));
            lines.any(|(line, _)| line.is_some_and(|it| tests.contains(&it)))
        };
        let (routine, cycles, cycle) = routines.iter().filter(has_test).find_map(|&routine| {
            let cycles = Cycles::new(routine);
            let cycle = cycles.tested_at(&tests)?.clone();
            Some((routine, cycles, cycle))
        })?;

        let is_code = |&&inst: &&Value| !func.op(inst).is_terminator();
        let working: Vec<Line> =
            timed.work.iter().filter(is_code).filter_map(|&it| line(it)).collect();
        let mut untimed: Vec<Line> = timed.overhead.iter().filter_map(|&it| line(it)).collect();
        untimed.retain(|line| !working.contains(line) && !tests.contains(line));
        let spans = helpers.iter().map(|&id| program.funcs[id].span).chain([timed.span]);
        let mut counter = Counter {
            listing,
            regions: spans.filter_map(|span| lines_of(program, span)).collect(),
            tests,
            untimed,
            tally: Tally::default(),
        };
        counter.count(routine, &cycles, Some(&cycle));

        // A helper that Go did not inline is counted from its own code, in place of the call.
        for &helper in helpers {
            let Some((first, last)) = lines_of(program, program.funcs[helper].span) else {
                continue;
            };
            let Some(own) = routines.iter().find(|it| it.line == Some(first)) else { continue };
            let sites = &mut counter.tally.sites;
            let is_indirect = |site: &Site<'_>| {
                let calls_it = |it: &(Value, FuncId)| it.1 == helper && line(it.0) == Some(site.0);
                is_register(site.1) && timed.callees.iter().any(calls_it)
            };
            let before = sites.len();
            sites.retain(|site, work| {
                work.own_calls == 0 || site.1 != own.symbol && !is_indirect(site)
            });
            if sites.len() < before && sites.keys().all(|site| !(first..=last).contains(&site.0)) {
                counter.count(own, &Cycles::new(own), None);
            }
        }
        Some(counter.tally)
    }

    pub fn at(&self, line: Line) -> impl Iterator<Item = (&'a str, &Work)> + Clone {
        self.sites.iter().filter(move |(site, _)| site.0 == line).map(|(site, work)| (site.1, work))
    }

    pub fn allocations(&self) -> u32 {
        self.sites.values().map(|work| work.allocations).sum()
    }

    pub fn may_allocate(&self) -> bool {
        self.sites.values().any(|work| work.may_allocate)
    }

    pub fn weight(&self) -> f32 {
        self.sites.values().map(|work| work.weight).sum()
    }
}

/// Where the loop may be, the likeliest first. Go copies a helper's loop into each caller that
/// inlines it, and each copy has its own fate, so the search starts from the benchmark.
fn candidates<'a>(
    program: &Program,
    listing: &'a Listing,
    benchmark: &Benchmark,
) -> Vec<&'a Routine> {
    let declares = |routine: &Routine, id: FuncId| {
        routine.line.is_some()
            && routine.line == lines_of(program, program.funcs[id].span).map(|it| it.0)
    };
    let name = bare_name(&program.funcs[benchmark.root].name);
    let is_root = |it: &&Routine| declares(it, benchmark.root) && bare_name(&it.symbol) == name;
    let from_root =
        listing.routines.iter().find(is_root).map_or(Vec::new(), |it| listing.reachable(it));
    let own = from_root.iter().find(|it| declares(it, benchmark.func));
    let from_own = own.map_or(Vec::new(), |it| listing.reachable(it));
    from_own.into_iter().chain(from_root).chain(&listing.routines).collect()
}

struct Counter<'a> {
    listing: &'a Listing,
    /// The first and last lines of the loop and of each helper.
    regions: Vec<(Line, Line)>,
    tests: Vec<Line>,
    /// The lines that run with the timer off, or only report a failure.
    untimed: Vec<Line>,
    tally: Tally<'a>,
}

impl<'a> Counter<'a> {
    fn count(&mut self, routine: &'a Routine, cycles: &Cycles<'a>, cycle: Option<&Cycle>) {
        self.tally.routines.push(routine);
        for (at, inst) in routine.code.iter().enumerate() {
            let role = inst.role();
            let is_inside = cycle.map_or(inst.falls_through(), |cycle| cycle.contains(&at));
            if role == Role::Plumbing || !is_inside || cycles.is_guard(at) {
                continue;
            }
            let Some((site, is_own)) = self.site(routine, inst) else { continue };
            // The prologue of a helper has the line of its declaration.
            if cycle.is_none() && is_own && role != Role::Call && Some(site.0) == routine.line {
                continue;
            }
            let depth = cycles.depth(at, cycle);
            // A loop of the benchmark's own, around a call, is not that call's.
            let is_of_site = |&other: &usize| {
                let other = &routine.code[other];
                other.role() != Role::Adding
                    || self.site(routine, other).is_some_and(|it| it.0 == site)
            };
            let is_known = self.tally.sites.get(&site).is_some_and(|it| it.has_loop);
            let has_loop = is_known
                || depth > 0
                    && (is_own || cycles.innermost(at).is_some_and(|it| it.iter().all(is_of_site)));
            let work = self.tally.sites.entry(site).or_default();
            // In the benchmark's own lines, the frame sees only spills and kept results.
            if role != Role::Frame || !is_own {
                work.weight += TRIPS.powi(depth.min(2) as i32) * weight(self.listing, inst, 0);
            }
            work.has_loop = has_loop;
            work.stores += u32::from(inst.writes_memory());
            match role {
                Role::Call => {
                    work.calls += 1;
                    work.own_calls += u32::from(is_own);
                    work.allocations += u32::from(inst.allocates());
                    work.may_allocate |= !inst.calls_runtime(&["memmove", "memclr", "memequal"]);
                }
                Role::Frame | Role::Store => {}
                Role::Adding => work.additions += 1,
                Role::Computing if is_own && inst.loads_global() => {}
                Role::Computing | Role::Plumbing => work.others += 1,
            }
        }
    }

    /// Also says whether the instruction is of that very line. `None` if it is no part of the work.
    fn site(&self, routine: &'a Routine, inst: &'a Instruction) -> Option<(Site<'a>, bool)> {
        let is_ours = |line: &Line| self.regions.iter().any(|it| (it.0..=it.1).contains(line));
        let mut stack = routine.stack(inst);
        if stack.clone().any(|(line, _)| line.is_none_or(|it| self.untimed.contains(&it))) {
            return None;
        }
        let (depth, (line, callee)) =
            stack.by_ref().enumerate().find(|(_, it)| it.0.as_ref().is_some_and(is_ours))?;
        let (line, callee) = (line?, callee.unwrap_or(""));
        let is_counting = callee.is_empty() && self.tests.contains(&line);
        (!is_counting && !callee.starts_with("testing.")).then_some(((line, callee), depth == 0))
    }
}

fn weight(listing: &Listing, inst: &Instruction, depth: u32) -> f32 {
    match inst.role() {
        Role::Plumbing => 0.0,
        Role::Frame => 0.5,
        Role::Call if !inst.falls_through() => 0.0,
        Role::Call => match inst.callee().and_then(|it| listing.routine(it)) {
            Some(callee) if callee.only_spins() => LARGE_CALL,
            Some(callee) if depth < MAX_CALL_DEPTH => {
                let body: f32 = callee.code.iter().map(|it| weight(listing, it, depth + 1)).sum();
                let jumps_back = |it: &Instruction| {
                    it.mnemonic.starts_with('J')
                        && it.operands.parse().is_ok_and(|to: u32| 0 < to && to < it.offset)
                };
                (2.0 + body * if callee.code.iter().any(jumps_back) { 2.0 } else { 1.0 })
                    .min(1000.0)
            }
            _ => BLIND_CALL,
        },
        Role::Store | Role::Adding | Role::Computing => 1.0,
    }
}

pub(super) fn is_register(callee: &str) -> bool {
    !callee.is_empty() && !callee.contains('.')
}

/// `f` for `a/b.f`, `b.(*T[int]).f` and `b.f[go.shape.int]`.
pub(super) fn bare_name(symbol: &str) -> &str {
    let name =
        if symbol.ends_with(']') { symbol.split('[').next().unwrap_or(symbol) } else { symbol };
    name.rsplit('.').next().unwrap_or(name)
}

pub(super) fn line_at(program: &Program, offset: u32) -> Option<Line> {
    Some((program.sources.file_index(offset)?, program.sources.locate(offset)?.line))
}

pub(super) fn line_of(program: &Program, func: &Function, value: Value) -> Option<Line> {
    line_at(program, func.position(value).point)
}

fn lines_of(program: &Program, span: Span) -> Option<(Line, Line)> {
    line_at(program, span.lo).zip(line_at(program, span.hi.saturating_sub(1).max(span.lo)))
}
