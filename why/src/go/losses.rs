//! Which of the differences between Go's loop and its twin matter.
//!
//! A real caller would lose a little too: the value that a `Pop` returns, the test in a wrapper.
//! So a loss must be a good part of its call, and the call a good part of the loop, or its subject.

use ir::{FuncId, Function, Op, Program, Value};

use super::listing::Line;
use super::tally::{Site, Tally, Work, bare_name, is_register, line_of};
use super::{Loss, Outcome};
use crate::cost::{self, Costs};
use crate::fate::is_constant;
use crate::usage::{self, Usage};
use crate::{Cause, Finding, TimedLoop};

/// The least weight and share of a call that matter. One that stores is there for its effect.
const OF_A_CALL: (f32, f32) = (2.0, 0.25);
const OF_A_CALL_THAT_STORES: (f32, f32) = (3.0, 0.5);
/// The least share of the loop that matters: for calls, for other operations, and for folded calls.
const CALLS_OF_THE_LOOP: f32 = 0.15;
const OPERATIONS_OF_THE_LOOP: f32 = 0.5;
const FOLDED_OF_THE_LOOP: f32 = 0.35;
/// A call that costs less than this can vanish into the instruction that uses its result.
const MERGEABLE: f32 = 3.0;
/// How long a chain of operations on constants is followed.
const MAX_CHAIN: u32 = 6;

pub(super) struct Inquiry<'a> {
    pub program: &'a Program,
    pub finding: &'a Finding,
    pub timed: &'a TimedLoop,
    pub helpers: &'a [FuncId],
    pub written: &'a Tally<'a>,
    /// The twin's loop.
    pub kept: &'a Tally<'a>,
}

/// A site with less work than in the twin.
struct Shortfall<'a> {
    site: Site<'a>,
    lost: f32,
    left: Work,
}

impl<'a> Inquiry<'a> {
    pub fn conclude(&self) -> (Outcome, Vec<Loss>) {
        let mut losses = self.dropped();
        losses.extend(self.folded());
        if losses.is_empty() {
            losses.extend(self.emptied().or_else(|| self.off_heap()));
        }
        let lines: Vec<_> = losses.iter().map(|it| self.line(it.func, it.value)).collect();
        // Beside a lost call, its line may still compute the arguments.
        let is_spent = |(site, work): (&Site<'_>, &Work)| {
            site.1.is_empty()
                && !work.has_loop
                && (work.others == 0 || lines.contains(&Some(site.0)))
        };
        let outcome = match () {
            () if losses.is_empty() => Outcome::Kept,
            () if losses.iter().all(|it| it.is_whole)
                && self.written.sites.iter().all(is_spent) =>
            {
                Outcome::Gone
            }
            () => Outcome::Partial,
        };
        (outcome, losses)
    }

    /// What only the twin has.
    fn dropped(&self) -> Vec<Loss> {
        let mut lines: Vec<Line> = self.kept.sites.keys().map(|site| site.0).collect();
        lines.dedup();
        let (mut operations, mut calls): (Vec<_>, Vec<_>) = lines
            .into_iter()
            .flat_map(|line| self.shortfalls(line))
            .partition(|it| self.call_at(it.site).is_none());
        calls.retain(|&Shortfall { site, lost, left }| {
            let (least, share) = if left.stores > 0 { OF_A_CALL_THAT_STORES } else { OF_A_CALL };
            let matters =
                left.weight == 0.0 || lost >= least && lost >= share * (lost + left.weight);
            matters && !self.drops_only_status(site)
        });
        let share = |of: &[Shortfall<'_>]| {
            let lost: f32 = of.iter().map(|it| it.lost).sum();
            lost / (lost + self.written.weight())
        };
        if share(&calls) < CALLS_OF_THE_LOOP {
            calls.retain(|it| self.is_subject(it.site));
        }
        if !calls.is_empty() || share(&operations) < OPERATIONS_OF_THE_LOOP {
            operations.clear();
        }
        operations.sort_by(|a, b| b.lost.total_cmp(&a.lost));
        let loss = |Shortfall { site, left, .. }: Shortfall<'_>| {
            let (func, value) = self.call_at(site).or_else(|| self.operation_at(site.0))?;
            let is_whole = left.weight == 0.0;
            Some(Loss {
                func,
                value,
                cause: Cause::Unused,
                is_whole,
                keeps_loop: left.has_loop && !site.1.is_empty(),
            })
        };
        calls.into_iter().chain(operations).filter_map(loss).collect()
    }

    fn shortfalls(&self, line: Line) -> Vec<Shortfall<'a>> {
        let total = |tally: &Tally<'_>| tally.at(line).map(|it| it.1.weight).sum::<f32>();
        // An instruction may pass from a call to its caller, so the line as a whole must be short.
        let most = total(self.kept) - total(self.written);
        let shortfall = |(callee, kept): (&'a str, &Work)| {
            let left = self.written.sites.get(&(line, callee)).copied().unwrap_or_default();
            // What the twin adds can change what Go inlines. Then only an empty line tells.
            let is_comparable = kept.own_calls <= left.own_calls
                || callee.starts_with("runtime.")
                || self.written.at(line).all(|it| it.0.is_empty());
            let lost = (kept.weight - left.weight).min(most);
            (is_comparable && lost > 0.0).then_some(Shortfall { site: (line, callee), lost, left })
        };
        self.kept.at(line).filter_map(shortfall).collect()
    }

    fn drops_only_status(&self, site: Site<'_>) -> bool {
        let func = &self.program.funcs[self.timed.func];
        let usage = usage::Analysis::new(self.program, func, &self.timed.work);
        self.call_at(site)
            .is_some_and(|(id, call)| id == self.timed.func && usage.of(call) == Usage::Unchecked)
    }

    /// Whether a call is what the benchmark is for, however cheap: the benchmark is named after
    /// it, or it is all that the loop calls of the package under test.
    fn is_subject(&self, (_, callee): Site<'_>) -> bool {
        let benchmark = &self.finding.benchmark;
        let name = bare_name(callee).to_lowercase();
        let is_named = benchmark.name.to_lowercase().split('/').any(|part| part.ends_with(&name));
        let root = &self.program.funcs[benchmark.root].name;
        let home = root.rsplit_once('.').map_or("", |it| it.0.trim_end_matches("_test"));
        let func = &self.program.funcs[self.timed.func];
        let is_at_home = |id: FuncId| {
            self.program.funcs[id].name.strip_prefix(home).is_some_and(|it| it.starts_with('.'))
        };
        let is_it = |id: FuncId| bare_name(&self.program.funcs[id].name) == bare_name(callee);
        let calls = self.timed.work.iter().filter(|&&it| func.op(it).is_call());
        let callees = || self.timed.callees.iter().map(|it| it.1);
        is_named
            || calls.count() == callees().count()
                && callees().any(is_it)
                && callees().all(|id| is_at_home(id) == is_it(id))
    }

    /// The calls and operations on constants of which even the twin has nothing.
    fn folded(&self) -> Vec<Loss> {
        let (program, timed) = (self.program, self.timed);
        let func = &program.funcs[timed.func];
        let usage = usage::Analysis::new(program, func, &timed.work);
        let mut costs = Costs::new(program);
        let mut total = 0.0;
        let mut is_folded = |&inst: &Value| {
            let has_inputs =
                |outer| func.args(inst).all(|it| self.is_fixed(func, it, outer, MAX_CHAIN));
            let cost = match timed.callees.iter().find(|it| it.0 == inst) {
                Some(_) if usage.of(inst) == Usage::Argument => return false,
                // A helper's work is counted at its own lines, which leaves that of its call empty.
                Some((_, callee)) if self.helpers.contains(callee) => return false,
                Some(&(_, callee)) => costs.of_body(callee),
                None if is_arithmetic(func, inst) => cost::of_operation(func, inst),
                None => return false,
            };
            // A variable from before the loop may be a constant to Go, which inlines what made it.
            let is_fixed = cost > 0.0 && has_inputs(false) || cost >= MERGEABLE && has_inputs(true);
            let is_folded =
                is_fixed && self.line(timed.func, inst).is_some_and(|it| self.only_saves(it));
            total += if is_folded { cost } else { 0.0 };
            is_folded
        };
        let mut folded: Vec<Value> =
            timed.work.iter().copied().filter(|it| is_folded(it)).collect();
        let has_calls = folded.iter().any(|&it| func.op(it).is_call());
        folded.retain(|&it| func.op(it).is_call() == has_calls);
        let rest = self.kept.sites.iter().filter(|(site, _)| !self.only_saves(site.0));
        let rest: f32 = rest.map(|(_, work)| work.weight).sum();
        let matters =
            if has_calls { total >= FOLDED_OF_THE_LOOP * (total + rest) } else { rest == 0.0 };
        let loss = |inst: Value| {
            let is_unused = matches!(usage.of(inst), Usage::Discarded | Usage::Void);
            self.whole(inst, if is_unused { Cause::Unused } else { Cause::Constant })
        };
        folded.into_iter().filter(|_| matters).map(loss).collect()
    }

    /// Whether a line of the twin does no more than store results, and add them to totals.
    fn only_saves(&self, line: Line) -> bool {
        let func = &self.program.funcs[self.timed.func];
        let is_total = |&&inst: &&Value| {
            matches!(func.op(inst), Op::Binary(_))
                && usage::is_sink(func, inst)
                && self.line(self.timed.func, inst) == Some(line)
        };
        let totals = self.timed.work.iter().filter(is_total).count() as u32;
        self.kept
            .at(line)
            .all(|(callee, it)| callee.is_empty() && it.others == 0 && it.additions <= totals)
    }

    /// Whether a value is made of constants, and if allowed, of values from before the loop.
    fn is_fixed(&self, func: &Function, value: Value, outer: bool, fuel: u32) -> bool {
        let is_inside = || self.timed.blocks.iter().any(|&it| Some(it) == func.block_of(value));
        match func.op(value) {
            Op::Global(_) => false,
            _ if is_constant(func, value) => true,
            _ if outer && !is_inside() => true,
            Op::Param | Op::Load | Op::Slot { .. } | Op::New(_) => false,
            _ => fuel > 0 && func.args(value).all(|it| self.is_fixed(func, it, outer, fuel - 1)),
        }
    }

    /// The last call or operation of a loop that Go compiles to nothing at all.
    fn emptied(&self) -> Option<Loss> {
        if !self.written.sites.is_empty() {
            return None;
        }
        let func = &self.program.funcs[self.timed.func];
        let is_counting = |inst: Value| {
            self.line(self.timed.func, inst)
                == self.line(self.timed.func, func.arg(self.timed.test, 0))
        };
        // A function that only converts its argument, or does nothing, has no work to lose.
        let is_free = |inst: Value| {
            let callee = self.timed.callees.iter().find(|it| it.0 == inst);
            callee.is_some_and(|it| Costs::new(self.program).of_body(it.1) == 0.0)
        };
        let mut work = self.timed.work.iter().rev().copied().filter(|&it| !is_free(it));
        let call = work.clone().find(|&it| func.op(it).is_call());
        let last = call.or(work.find(|&it| is_work(func, it) && !is_counting(it)))?;
        let is_constant = matches!(func.op(last), Op::Compare(_))
            && func.args(last).all(|it| self.is_fixed(func, it, false, MAX_CHAIN));
        Some(self.whole(last, if is_constant { Cause::Constant } else { Cause::Unused }))
    }

    /// An allocation that our passes find to matter and to need no heap, where Go's loop has no
    /// call that could allocate.
    fn off_heap(&self) -> Option<Loss> {
        let is_here =
            |it: &&crate::Loss| it.func == self.timed.func && self.timed.work.contains(&it.value);
        let loss =
            self.finding.losses.iter().filter(is_here).find(|it| it.cause == Cause::OffHeap)?;
        let is_lost = !self.written.may_allocate();
        is_lost.then(|| Loss { is_whole: false, ..self.whole(loss.value, Cause::OffHeap) })
    }

    fn whole(&self, value: Value, cause: Cause) -> Loss {
        Loss { func: self.timed.func, value, cause, is_whole: true, keeps_loop: false }
    }

    fn line(&self, func: FuncId, value: Value) -> Option<Line> {
        line_of(self.program, &self.program.funcs[func], value)
    }

    /// The instructions of a line, in the loop or a helper, the last first.
    fn insts_at(&self, line: Line) -> Vec<(FuncId, Value)> {
        let of_helper = |&id: &FuncId| {
            let func = &self.program.funcs[id];
            func.blocks().flat_map(|block| func.insts(block)).map(move |inst| (id, inst))
        };
        let own = self.timed.work.iter().map(|&inst| (self.timed.func, inst));
        let all = own.chain(self.helpers.iter().flat_map(of_helper));
        let mut found: Vec<_> =
            all.filter(|&(id, inst)| self.line(id, inst) == Some(line)).collect();
        found.reverse();
        found
    }

    /// The call that a site stands for. What we take for an operation, Go may take for a call.
    fn call_at(&self, (line, callee): Site<'_>) -> Option<(FuncId, Value)> {
        if callee.is_empty() || callee.starts_with("runtime.") {
            return None;
        }
        let insts = self.insts_at(line);
        let op = |it: &(FuncId, Value)| self.program.funcs[it.0].op(it.1);
        let is_named = |it: &&(FuncId, Value)| match op(it) {
            Op::Call(id) => {
                !is_register(callee) && bare_name(&self.program.funcs[id].name) == bare_name(callee)
            }
            _ => false,
        };
        let call = insts.iter().find(is_named).or_else(|| insts.iter().find(|it| op(it).is_call()));
        call.copied().or_else(|| self.operation_at(line))
    }

    fn operation_at(&self, line: Line) -> Option<(FuncId, Value)> {
        let insts = self.insts_at(line);
        insts.iter().find(|it| is_work(&self.program.funcs[it.0], it.1)).or(insts.first()).copied()
    }
}

fn is_work(func: &Function, inst: Value) -> bool {
    cost::of_operation(func, inst) > 0.0 && !usage::is_sink(func, inst)
}

fn is_arithmetic(func: &Function, inst: Value) -> bool {
    matches!(func.op(inst), Op::Unary(_) | Op::Binary(_) | Op::Fma) && !usage::is_sink(func, inst)
}
