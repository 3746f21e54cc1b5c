//! What each page says about the reader's own function: a badge, and a sentence.

use std::collections::{BTreeMap, BTreeSet};

use ir::{Change, Op, Pos};

use crate::history::{Entry, History, LOWER, counted, is_work, operations, sentence};
use crate::{Subject, registers};

pub fn pages(history: &History<'_>, subject: &Subject) -> BTreeMap<&'static str, (String, String)> {
    let compiled = history.compiled;
    let (first, last) = (operations(&compiled.trace.initial), operations(history.optimized));
    let inserted = subject.tokens.iter().filter(|token| token.text == "(inserted)").count();
    let tokens = format!(
        "Your function is {}. The scanner inserted {} at the ends of lines.",
        counted(subject.tokens.len(), "token"),
        counted(inserted, "semicolon")
    );
    let depths = subject.tree.iter().map(|node| node.depth as usize);
    let height = depths.clone().max().zip(depths.min()).map_or(0, |(most, least)| most - least + 1);
    let tree =
        format!("Its tree has {}, and is {height} deep.", counted(subject.tree.len(), "node"));
    let clif = compiled.clif.lines().filter(|line| line.starts_with('@')).count();
    let finishing = || compiled.finishing.lines();
    let changed = finishing().filter(|line| line.contains("  ; ")).count();
    let emitted = counted(finishing().count(), "instruction");
    let (data, code): (Vec<_>, Vec<_>) = compiled.code.iter().partition(|it| it.is_data());
    let (size, instructions) = (history.code_size(), counted(code.len(), "instruction"));
    let instructions = match data.iter().map(|it| it.bytes.len()).sum() {
        0 => instructions,
        bytes => format!("{instructions} and {} of data", counted(bytes, "byte")),
    };
    let lowered = operations(history.latest);
    let selected =
        format!("{} became {}.", counted(lowered, "operation"), counted(code.len(), "instruction"));
    let mut pages = BTreeMap::from([
        ("tokens", (String::new(), tokens)),
        ("ast", (String::new(), tree)),
        ("isel", (String::new(), selected)),
        ("regalloc", registers::summary(history)),
        ("ssa", (first.to_string(), ssa(history, first))),
        ("final", (last.to_string(), left(history, first, last))),
        (LOWER, (lowered.to_string(), format!("{} became {lowered}.", counted(last, "operation")))),
        (
            "clif",
            (String::new(), format!("Your function is {} here.", counted(clif, "instruction"))),
        ),
        (
            "finish",
            (String::new(), format!("Cranelift gave {emitted}, and finishing changed {changed}.")),
        ),
        (
            "asm",
            (
                format!("{size} B"),
                format!("Your function is {instructions}, in {}.", counted(size, "byte")),
            ),
        ),
    ]);
    pages.extend(history.passes().into_iter().map(|name| (name, pass(history, name))));
    pages
}

fn ssa(history: &History<'_>, operations: usize) -> String {
    let func = &history.compiled.trace.initial;
    let size = format!(
        "Your function is {} in {}.",
        counted(operations, "operation"),
        counted(func.blocks().count(), "block")
    );
    let phis = func.blocks().skip(1).flat_map(|block| func.params(block));
    match phis.filter_map(|&phi| func.variable(phi)).next() {
        Some(name) => format!(
            "{size} `{}` needs a phi: its value depends on the path taken.",
            history.program.sources.text(name)
        ),
        None => size,
    }
}

fn left(history: &History<'_>, first: usize, last: usize) -> String {
    const MOST_NAMED: usize = 6;
    let lines = |func: &ir::Function| -> BTreeSet<u32> {
        let values = func.blocks().flat_map(|block| func.insts(block));
        values
            .filter(|&value| is_work(func.op(value)))
            .filter_map(|value| history.line(func.pos(value)))
            .collect()
    };
    let mut gone = &lines(&history.compiled.trace.initial) - &lines(history.optimized);
    // Work that other work now stands for is not gone.
    let replaced =
        history.entries.iter().flat_map(|entry| &entry.event.changes).filter_map(|it| match *it {
            Change::Replace { old, new } if history.lasts(new) => Some(old),
            _ => None,
        });
    for value in replaced.chain(history.compiled.merges.keys().copied()) {
        if let Some(line) = history.line(history.latest.pos(value)) {
            gone.remove(&line);
        }
    }
    let names: Vec<String> = gone.iter().map(u32::to_string).collect();
    let emptied = match &names[..] {
        [] => String::new(),
        [only] => format!(" Nothing is left of line {only}."),
        [rest @ .., last] if rest.len() < MOST_NAMED => {
            format!(" Nothing is left of lines {} and {last}.", rest.join(", "))
        }
        all => format!(" Nothing is left of {} lines.", all.len()),
    };
    format!("{} went into the passes, and {last} came out.{emptied}", counted(first, "operation"))
}

fn pass(history: &History<'_>, name: &str) -> (String, String) {
    let done: Vec<Entry<'_>> = history.of_pass(name).filter(Entry::is_done).collect();
    let refusals = history.of_pass(name).filter(|entry| !entry.is_done());
    let refused = refusals.map(|entry| entry.event.subject).collect::<BTreeSet<_>>().len();
    let growth: i64 = done
        .iter()
        .flat_map(|entry| &entry.event.changes)
        .map(|change| growth(history, change))
        .sum();
    let badge = [
        match (done.len(), growth) {
            (0, _) => String::new(),
            (rewrites, 0) => format!("~{rewrites}"),
            (_, 1..) => format!("+{growth}"),
            _ => format!("−{}", -growth),
        },
        if refused > 0 { format!("!{refused}") } else { String::new() },
    ];
    let tally = match (done.len(), refused) {
        (0, 0) => "It looked through your function, and found nothing to do.".to_owned(),
        (0, _) => format!("Here it changed nothing, and says why in {}.", counted(refused, "case")),
        (rewrites, 0) => format!("Here it made {}.", counted(rewrites, "rewrite")),
        (rewrites, _) => format!(
            "Here it made {}, and held back in {}.",
            counted(rewrites, "rewrite"),
            counted(refused, "case")
        ),
    };
    let example = most_telling(history, history.of_pass(name)).map(|entry| {
        let line =
            history.line(entry.event.pos).map_or(String::new(), |line| format!("On line {line}: "));
        format!(" {}", sentence(&(line + &entry.event.remark.text)))
    });
    (badge.join(" ").trim().to_owned(), tally + &example.unwrap_or_default())
}

/// How many operations a change adds.
fn growth(history: &History<'_>, change: &Change) -> i64 {
    match *change {
        Change::Create { op, .. } => is_work(op).into(),
        Change::Remove(old) | Change::Replace { old, .. } => {
            -i64::from(is_work(history.latest.op(old)))
        }
        _ => 0,
    }
}

/// The first of the events that are most about what the programmer wrote.
pub fn most_telling<'a>(
    history: &History<'_>,
    entries: impl Iterator<Item = Entry<'a>>,
) -> Option<Entry<'a>> {
    entries.min_by_key(|entry| {
        let (op, pos) = (history.latest.op(entry.event.subject), entry.event.pos);
        let is_plumbing = !is_work(op)
            || pos == Pos::NONE
            || matches!(op, Op::Extract(_) | Op::Pack | Op::FieldAddr { .. } | Op::ElemAddr(_));
        (
            !history.latest.is_spelled(entry.event.subject),
            is_plumbing,
            !entry.is_done(),
            history.latest.positions().get(pos).inlined.is_some(),
        )
    })
}
