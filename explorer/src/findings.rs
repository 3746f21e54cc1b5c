//! The few things that a reader most needs to know about a function, in plain words: a benchmark
//! that measures nothing, then costs that remain by how deep in loops they are, then successes.

use std::cmp::Reverse;

use ir::{BinOp, Change, Op, PassRole, Pos, Position, Remark, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::data::Places;
use crate::history::{Entry, History, counted, loop_depths, sentence};
use crate::summary::most_telling;
use crate::{Site, Subject, Topic, Verdict};

pub const MOST_SHOWN: usize = 5;
/// With many problems, some successes still get a word.
const MOST_PROBLEMS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Success,
    /// A cost that is paid once in a call.
    Note,
    Cost,
    Sound,
    Broken,
}

#[derive(Serialize)]
pub struct Finding {
    pub tone: Tone,
    /// Orders the findings of one tone.
    #[serde(skip)]
    pub rank: u32,
    pub headline: String,
    reason: String,
    /// The page with the details, and what to select there.
    page: &'static str,
    line: Option<u32>,
    selection: String,
    /// What its link to the fixes says, if it has one.
    fixes: Option<&'static str>,
    /// The passes without which a benchmark's work is back.
    remedy: Vec<&'static str>,
    go: Option<String>,
}

/// All the findings, the weightiest first.
pub fn find(
    site: &Site<'_>,
    history: &History<'_>,
    subject: &Subject,
    places: &mut Places<'_>,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = history.compiled.verdicts.iter().map(benchmark).collect();
    findings.extend(costs(site, history, subject, places));
    // Work that only serves other passes is no news.
    let passes = history.passes().into_iter().filter_map(|name| {
        let &(_, _, role) = site.catalog.iter().find(|pass| pass.0 == name)?;
        (!matches!(role, PassRole::Tidies | PassRole::Prepares)).then_some((name, role))
    });
    findings.extend(passes.filter_map(|pass| success(history, subject, pass, places)));
    findings.sort_by_key(|finding| Reverse((finding.tone, finding.rank)));
    findings
}

/// Those that the index has room for.
pub fn shown(findings: &[Finding]) -> Vec<&Finding> {
    let (successes, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|it| it.tone == Tone::Success);
    let room = MOST_PROBLEMS.max(MOST_SHOWN.saturating_sub(successes.len()));
    others.into_iter().take(room).chain(successes).take(MOST_SHOWN).collect()
}

fn benchmark(verdict: &Verdict) -> Finding {
    Finding {
        tone: if verdict.is_sound { Tone::Sound } else { Tone::Broken },
        rank: 0,
        headline: sentence(&verdict.headline),
        reason: verdict.story.iter().map(|step| sentence(step)).collect::<Vec<_>>().join(" "),
        page: verdict.pass.unwrap_or("final"),
        line: verdict.line,
        selection: verdict.line.map_or(String::new(), |line| format!("line=0.{line}")),
        fixes: None,
        remedy: verdict.remedy.clone(),
        go: verdict.go.clone(),
    }
}

/// The checks, calls, allocations and divisions that the passes left.
fn costs(
    site: &Site<'_>,
    history: &History<'_>,
    subject: &Subject,
    places: &mut Places<'_>,
) -> Vec<Finding> {
    let func = history.optimized;
    let pass_with = |role| site.catalog.iter().find(|pass| pass.2 == role).map(|pass| pass.0);
    // A copy of an instruction has its position, and answers to what was said of the original.
    let key =
        |inst: Value, pass: &'static str| (history.latest.pos(inst), history.latest.op(inst), pass);
    let refusals = history.entries.iter().filter(|entry| !entry.is_done());
    let refusals: FxHashMap<_, _> =
        refusals.map(|entry| (key(entry.event.subject, entry.pass), entry)).collect();
    let is_cold = |inst: Value| func.block_of(inst).is_some_and(|block| func.is_cold(block));
    let vector_accesses = history
        .of_pass(pass_with(PassRole::Vectorizes).unwrap_or_default())
        .flat_map(|entry| &entry.event.changes)
        .filter_map(|change| match *change {
            Change::Create { pos, op: Op::Load | Op::LoadStrided | Op::Store, .. } => {
                Some(history.latest.positions().get(pos))
            }
            _ => None,
        });
    let vector_accesses: Vec<Position> = vector_accesses.collect();
    let is_vectorized = |at: Position| {
        vector_accesses.iter().any(|it| it.inlined == at.inlined && it.span.contains(at.span))
    };
    let mut insts = loop_depths(func);
    insts.sort_by_key(|&(inst, depth)| (is_cold(inst), Reverse(depth)));
    let (passes, mut seen) = (history.passes(), FxHashSet::default());
    let describe = |(inst, depth): (Value, u32)| {
        let (what, role, topic) = cost_of(history, inst, depth > 0)?;
        let (pass, is_check) = (pass_with(role)?, role == PassRole::ProvesChecks);
        let (pos, point) = (func.pos(inst), func.position(inst).point);
        let line = history.line(pos).filter(|_| seen.insert((what, point)))?;
        let (tone, when) = match (is_cold(inst), depth) {
            (false, 0) => (Tone::Note, "remains"),
            (false, _) if is_vectorized(func.position(inst)) => {
                (Tone::Note, "is left outside the vector loop")
            }
            (false, _) => (Tone::Cost, "runs in a loop"),
            (true, 1..) if is_check => (Tone::Note, "is left in a rarely run copy of a loop"),
            (true, _) => return None,
        };
        let refusal = refusals.get(&key(inst, pass));
        let reason = match refusal {
            Some(entry) => obstacle(&entry.event.remark),
            None if passes.contains(&pass) => String::new(),
            None => format!("The pass `{pass}` did not run."),
        };
        let step = refusal.map_or(String::new(), |entry| format!("&e={}", entry.id));
        Some(Finding {
            tone,
            // At one depth, a check is the cost that is most often needless.
            rank: 2 * depth + u32::from(is_check),
            headline: format!("{what} {when}: `{}`", history.quote(pos)),
            reason,
            page: refusal.map_or("final", |_| pass),
            line: Some(line),
            selection: format!("at={}{step}", places.of(pos)),
            fixes: is_check.then(|| offer(subject, func.position(inst))),
            remedy: Vec::new(),
            go: topic.and_then(|topic| opinion(history, subject, pos, topic)),
        })
    };
    insts.into_iter().filter_map(describe).collect()
}

fn offer(subject: &Subject, check: Position) -> &'static str {
    let is_own = |point: u32| check.inlined.is_none() && point == check.point;
    match () {
        () if subject.fixes.iter().any(|fix| is_own(fix.point)) => "Fixes",
        () if check.inlined.is_some() || subject.searches.iter().any(|it| is_own(it.0)) => {
            "Why no fix?"
        }
        () => "Find a fix",
    }
}

/// What an instruction is, if it is worth a finding, and the pass that might have removed it.
fn cost_of(
    history: &History<'_>,
    inst: Value,
    in_loop: bool,
) -> Option<(&'static str, PassRole, Option<Topic>)> {
    let func = history.optimized;
    Some(match func.op(inst) {
        Op::Check(check) if check.is_bounds() => {
            ("A bounds check", PassRole::ProvesChecks, Some(Topic::Check))
        }
        Op::New(_) | Op::NewArray(_) => ("An allocation", PassRole::SavesAllocations, None),
        _ if !in_loop => return None,
        Op::Call(callee) if !history.program.funcs[callee].has_body() => return None,
        op if op.is_call() => ("A call", PassRole::Inlines, Some(Topic::Call)),
        Op::Binary(BinOp::Div | BinOp::Rem) if func.ty(inst).as_int().is_some() => {
            ("A division", PassRole::CheapensArithmetic, None)
        }
        _ => return None,
    })
}

/// Why a pass refused, with the facts that fell short. The headline has said what it refused.
fn obstacle(remark: &Remark) -> String {
    const MOST_FACTS: usize = 2;
    let reason = sentence(remark.why());
    let facts = remark.notes.iter().filter_map(|note| note.fact.as_deref());
    match facts
        .filter(|fact| !reason.contains(fact))
        .take(MOST_FACTS)
        .collect::<Vec<_>>()
        .join("` and `")
    {
        none if none.is_empty() => reason,
        facts => format!("{reason} We know `{facts}`."),
    }
}

/// One example of what a pass did, with a count of the rest.
fn success(
    history: &History<'_>,
    subject: &Subject,
    (pass, role): (&'static str, PassRole),
    places: &mut Places<'_>,
) -> Option<Finding> {
    let done = || history.of_pass(pass).filter(Entry::is_done);
    let entry =
        most_telling(history, done()).filter(|it| history.latest.is_spelled(it.event.subject))?;
    let (pos, op) = (entry.event.pos, history.latest.op(entry.event.subject));
    let topic = match op {
        Op::Check(check) if check.is_bounds() => Some(Topic::Check),
        _ => (role == PassRole::Inlines).then_some(Topic::Call),
    };
    let is_striking = matches!(
        role,
        PassRole::Vectorizes
            | PassRole::Versions
            | PassRole::CheapensArithmetic
            | PassRole::SavesAllocations
    );
    let others = done().count() - 1;
    let line = history.line(pos)?;
    Some(Finding {
        tone: Tone::Success,
        // Checks and calls are what Go programmers ask about. Every pass leaves work to clean up.
        rank: u32::from(topic.is_some())
            + u32::from(!matches!(role, PassRole::Collects | PassRole::Reuses))
            + 2 * u32::from(is_striking),
        headline: sentence(&entry.event.remark.text),
        reason: if others == 0 {
            String::new()
        } else {
            format!("And {}.", counted(others, "more rewrite"))
        },
        line: Some(line),
        page: pass,
        selection: format!("at={}&e={}", places.of(pos), entry.id),
        fixes: None,
        remedy: Vec::new(),
        go: topic.and_then(|topic| opinion(history, subject, pos, topic)),
    })
}

fn opinion(history: &History<'_>, subject: &Subject, pos: Pos, topic: Topic) -> Option<String> {
    let point = Some(history.latest.positions().get(pos)).filter(|it| it.inlined.is_none())?.point;
    subject
        .opinions
        .iter()
        .find(|it| (it.point, it.topic) == (point, topic))
        .map(|it| it.text.to_owned())
}
