//! What the passes no longer do once some are off. Ids differ between two compilations,
//! so rewrites are matched by their pass and by the source that they are about.

use ir::{Frame, Op};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::history::{Entry, History, counted, is_work, operations, sentence};
use crate::summary::most_telling;

#[derive(Serialize)]
pub struct Effects {
    /// What was counted, with the counts before and after.
    totals: Vec<(&'static str, usize, usize)>,
    knock_ons: Vec<KnockOn>,
}

#[derive(Serialize)]
struct KnockOn {
    pass: &'static str,
    /// `loses 2 rewrites`.
    change: String,
    line: Option<u32>,
    example: String,
}

pub fn compare(base: &History<'_>, variant: &History<'_>) -> Option<Effects> {
    let count = |history: &History<'_>, wanted: fn(Op) -> bool| {
        let func = history.optimized;
        func.blocks()
            .flat_map(|block| func.insts(block))
            .filter(|&inst| wanted(func.op(inst)))
            .count()
    };
    let totals = |history: &History<'_>| {
        let checks = count(history, |op| matches!(op, Op::Check(_)));
        [operations(history.optimized), checks, count(history, Op::is_call), history.code_size()]
    };
    let names = ["operations", "checks", "calls", "bytes of code"];
    let totals = names.into_iter().zip(totals(base)).zip(totals(variant));
    let totals: Vec<_> = totals
        .map(|((name, before), after)| (name, before, after))
        .filter(|it| it.1 != it.2)
        .collect();
    let knock_ons: Vec<_> =
        base.passes().into_iter().filter_map(|pass| knock_on(base, variant, pass)).collect();
    let code = |history: &History<'_>| {
        Vec::from_iter(history.compiled.code.iter().map(|it| it.text.clone()))
    };
    let is_same = totals.is_empty() && knock_ons.is_empty() && code(base) == code(variant);
    (!is_same).then_some(Effects { totals, knock_ons })
}

fn knock_on(base: &History<'_>, variant: &History<'_>, pass: &'static str) -> Option<KnockOn> {
    let describe = |history: &History<'_>, entries: Vec<Entry<'_>>, verb: &str, intro: &str| {
        let change = format!("{verb} {}", counted(entries.len(), "rewrite"));
        let event = most_telling(history, entries.into_iter())?.event;
        Some(KnockOn {
            pass,
            change,
            line: history.line(event.pos),
            example: sentence(&format!("{intro}: {}", event.remark.text)),
        })
    };
    let lost = describe(base, only_in(base, variant, pass), "loses", "Before");
    let Some(mut lost) = lost else {
        return describe(variant, only_in(variant, base, pass), "gains", "Now");
    };
    // What the pass says now about the same code is the best account of the loss.
    let sources: FxHashSet<_> = only_in(base, variant, pass)
        .iter()
        .map(|entry| base.latest.positions().outermost(entry.event.pos))
        .collect();
    let is_about = |entry: &Entry<'_>| {
        !entry.is_done() && sources.contains(&variant.latest.positions().outermost(entry.event.pos))
    };
    if let Some(refusal) = variant.of_pass(pass).rfind(is_about) {
        lost.line = variant.line(refusal.event.pos);
        lost.example = sentence(&format!("Now: {}", refusal.event.remark.text));
    }
    Some(lost)
}

/// The rewrites that `pass` made in one compilation, of source that it left alone in the other.
fn only_in<'a>(one: &History<'a>, other: &History<'_>, pass: &str) -> Vec<Entry<'a>> {
    let matters = |history: &History<'_>, entry: &Entry<'_>| {
        entry.is_done()
            && history.latest.is_spelled(entry.event.subject)
            && is_work(history.latest.op(entry.event.subject))
    };
    let origin = |history: &History<'_>, entry: &Entry<'_>| -> Vec<Frame> {
        history.latest.positions().stack(entry.event.pos).collect()
    };
    let theirs: FxHashSet<_> =
        other.of_pass(pass).filter(|it| matters(other, it)).map(|it| origin(other, &it)).collect();
    one.of_pass(pass).filter(|it| matters(one, it) && !theirs.contains(&origin(one, it))).collect()
}
