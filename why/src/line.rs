//! What became of one line of source, in its own function and wherever that was inlined.

use ir::{
    Change, Event, Function, FunctionTrace, Op, Outcome, Program, Remark, Span, Trace, Value,
};
use rustc_hash::FxHashSet;

use crate::cost;
use crate::fate::{Fate, History};

/// The story of the line within one function.
pub struct Account<'a> {
    /// "in `f`", or "inlined into `g`".
    pub place: String,
    pub summary: String,
    pub steps: Vec<Step<'a>>,
}

pub struct Step<'a> {
    pub pass: &'static str,
    pub remark: &'a Remark,
}

pub fn explain_line<'a>(program: &Program, trace: &'a Trace, line: Span) -> Vec<Account<'a>> {
    let mut accounts: Vec<(bool, Account<'a>)> =
        trace.functions.iter().filter_map(|function| account(program, function, line)).collect();
    accounts.sort_by_key(|&(is_own, _)| !is_own);
    accounts.into_iter().map(|(_, account)| account).collect()
}

/// Also says whether the line is in the function's own text.
fn account<'a>(
    program: &Program,
    trace: &'a FunctionTrace,
    line: Span,
) -> Option<(bool, Account<'a>)> {
    let func = trace.latest();
    let is_here = |value: Value| {
        func.positions()
            .stack(func.pos(value))
            .any(|frame| (line.lo..=line.hi).contains(&frame.point))
    };
    let all = || (0..func.value_ids()).map(<Value as ir::EntityRef>::new);
    all().find(|&value| is_here(value))?;

    let history = History::new(trace);
    let own = all().take(trace.initial.value_ids());
    let is_own = own.clone().any(is_here);
    let brought = history.inlinings.iter().flat_map(|(_, brought)| brought).copied();
    let written: Vec<Value> = own.chain(brought).filter(|&value| is_here(value)).collect();

    let stands = |&(_, event): &(_, &Event)| {
        is_about(func, event, &is_here)
            && (event.outcome == Outcome::Done || !func.is_removed(event.subject))
    };
    let news = trace.news().into_iter().filter(stands);
    let mut steps: Vec<Step<'a>> =
        news.map(|(pass, event)| Step { pass, remark: &event.remark }).collect();
    let mut told = FxHashSet::default();
    steps.retain(|step| told.insert(&step.remark.text));

    let name = program.short_name(trace.id);
    let place = format!("{} `{name}`", if is_own { "in" } else { "inlined into" });
    Some((is_own, Account { place, summary: summary(&history, &written), steps }))
}

fn is_about(func: &Function, event: &Event, is_here: &impl Fn(Value) -> bool) -> bool {
    // One rewrite may remove the work of several lines, and name only the last.
    let takes_work = |change: &Change| match *change {
        Change::Remove(value) => is_here(value) && cost::of_operation(func, value) > 0.0,
        _ => false,
    };
    let is_plumbing = func.op(event.subject).is_constant()
        || matches!(func.op(event.subject), Op::Extract(_) | Op::Pack | Op::Param | Op::Jump);
    !event.remark.kind.is_housekeeping()
        && (is_here(event.subject) && !is_plumbing || event.changes.iter().any(takes_work))
}

/// "1 call inlined, 2 operations kept, 1 check removed".
fn summary(history: &History<'_>, written: &[Value]) -> String {
    let func = history.last;
    let inlined: FxHashSet<Value> = history.inlinings.iter().map(|it| it.0.event.subject).collect();
    let outcome = |value: Value| match history.fate(value) {
        _ if inlined.contains(&value) => "inlined",
        Fate::Survives if history.mover(value).is_some() => "moved out of a loop",
        Fate::Survives => "kept",
        _ if matches!(func.op(value), Op::Check(_)) => "removed",
        Fate::Folded => "folded",
        Fate::Unused => "removed as unused",
        Fate::OffHeap => "moved off the heap",
        Fate::Absorbed => "no longer needed",
    };
    let mut counts: Vec<((&str, &str), usize)> = Vec::new();
    for &value in written {
        let kind = match func.op(value) {
            Op::Check(_) => "check",
            op if op.is_call() => "call",
            _ if cost::is_allocation(func, value) => "allocation",
            _ if cost::of_operation(func, value) > 0.0 => "operation",
            _ => continue,
        };
        let key = (kind, outcome(value));
        match counts.iter_mut().find(|it| it.0 == key) {
            Some((_, count)) => *count += 1,
            None => counts.push((key, 1)),
        }
    }
    let part = |&((kind, outcome), count): &((&str, &str), usize)| {
        format!("{count} {kind}{} {outcome}", if count == 1 { "" } else { "s" })
    };
    let parts: Vec<String> = counts.iter().map(part).collect();
    if parts.is_empty() { "it computes nothing".into() } else { parts.join(", ") }
}
