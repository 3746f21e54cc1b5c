//! Suggests a statement that makes a bounds check go. Each guess comes from the syntax around the
//! check, and is kept only if the program compiles with it and the check is then gone.

use explorer::{Fix, Subject, SyntaxLine};
use ir::{Function, Op, Program, Span};
use rayon::prelude::*;

use super::Exploration;
use crate::driver::Compilation;

/// Each guess costs a run of the frontend.
const MOST_GUESSES: usize = 24;

#[derive(PartialEq)]
struct Guess {
    /// The offset of the statement that it goes before.
    before: u32,
    statement: String,
    caveat: String,
}

pub fn suggest(program: &Program, subjects: &mut [&mut Subject], exploration: &Exploration<'_>) {
    let mut trials = Vec::new();
    for (index, subject) in subjects.iter().enumerate() {
        let checks = own_checks(subject.compiled.trace.latest());
        let mut distinct = Vec::new();
        for guess in checks.iter().flat_map(|&(span, _)| guesses(program, &subject.tree, span)) {
            distinct.extend((!distinct.contains(&guess)).then_some(guess));
        }
        trials.extend(distinct.into_iter().map(|guess| (index, guess)));
    }
    trials.truncate(if exploration.what_if { usize::MAX } else { MOST_GUESSES });
    let results: Vec<_> = trials
        .par_iter()
        .map(|(index, guess)| try_out(program, subjects[*index], guess, exploration))
        .collect();
    for ((index, _), fixes) in trials.iter().zip(results) {
        subjects[*index].fixes.extend(fixes.into_iter().flatten());
    }
}

/// The expression and the `[` of each bounds check that is left in the function's own text.
fn own_checks(func: &Function) -> Vec<(Span, u32)> {
    let insts = func.blocks().flat_map(|block| func.insts(block));
    let checks =
        insts.filter(|&inst| matches!(func.op(inst), Op::Check(check) if check.is_bounds()));
    let own = checks.map(|inst| func.position(inst)).filter(|position| position.inlined.is_none());
    let mut found: Vec<_> = own.map(|position| (position.span, position.point)).collect();
    found.sort_unstable();
    found.dedup();
    found
}

fn children(tree: &[SyntaxLine], parent: usize) -> impl Iterator<Item = usize> {
    let depth = tree[parent].depth;
    (parent + 1..tree.len())
        .take_while(move |&at| tree[at].depth > depth)
        .filter(move |&at| tree[at].depth == depth + 1)
}

fn guesses(program: &Program, tree: &[SyntaxLine], check: Span) -> Vec<Guess> {
    let text = |node: usize| program.sources.text(tree[node].span);
    let operands = |node: usize| Some((children(tree, node).next()?, children(tree, node).nth(1)?));
    let around = || (0..tree.len()).filter(|&node| tree[node].span.contains(check));
    let indexing = around().find(|&node| tree[node].kind == "index" && tree[node].span == check);
    let Some((base, _)) = indexing.and_then(operands) else { return Vec::new() };
    // A statement that repeats an expression must not repeat a call.
    let is_plain = |text: &str| !text.replace("len(", "").contains(['(', '\n', '<']);
    let slice = text(base);

    let mut guesses = Vec::new();
    for node in around().filter(|&node| matches!(tree[node].kind, "for" | "range")) {
        let header: Vec<usize> =
            children(tree, node).filter(|&child| tree[child].kind != "block").collect();
        let limits = match header.last() {
            Some(&subject) if tree[node].kind == "range" => {
                vec![text(subject).to_owned(), format!("len({})", text(subject))]
            }
            _ => header
                .iter()
                .filter(|&&child| tree[child].text == "<")
                .filter_map(|&test| Some(text(operands(test)?.1).to_owned()))
                .collect(),
        };
        for limit in limits.iter().filter(|limit| is_plain(limit) && is_plain(slice)) {
            let before = tree[node].span.lo;
            guesses.push(Guess {
                before,
                statement: format!("if len({slice}) < {limit} {{ panic(\"too short\") }}"),
                caveat: format!("If `{slice}` is too short, this panics before the loop starts, even where the loop would have ended early."),
            });
            guesses.extend((tree[base].kind == "name").then(|| Guess {
                before,
                statement: format!("{slice} = {slice}[:{limit}]"),
                caveat: format!("This tests the capacity, not the length, so it can turn a panic into a result. It also changes `len({slice})`, and panics if `{limit}` is negative."),
            }));
        }
    }

    // Constant indices that rise, as in `b[0] | b[1]<<8`, need only the last of their checks.
    let constants = (0..tree.len()).filter(|&node| tree[node].kind == "index").filter_map(operands);
    let constants = constants.filter(|&(other, _)| text(other) == slice);
    let constants: Vec<(usize, u64)> =
        constants.filter_map(|(_, index)| Some((index, text(index).parse().ok()?))).collect();
    if let ([(first, _), _, ..], Some(highest)) =
        (&constants[..], constants.iter().map(|&(_, index)| index).max())
        && let Some(block) = (0..*first).rfind(|&node| {
            tree[node].kind == "block" && tree[node].span.contains(tree[*first].span)
        })
        && let Some(statement) =
            children(tree, block).find(|&node| tree[node].span.contains(tree[*first].span))
        && is_plain(slice)
    {
        guesses.push(Guess {
            before: tree[statement].span.lo,
            statement: format!("_ = {slice}[{highest}]"),
            caveat: format!("This has one check of its own. If `{slice}` is too short, it panics before any of the other indices is tried."),
        });
    }
    guesses
}

/// A fix for each check that the guess removes.
fn try_out(
    program: &Program,
    subject: &Subject,
    guess: &Guess,
    exploration: &Exploration<'_>,
) -> Option<Vec<Fix>> {
    let (old, file) = (subject.compiled.trace.latest(), program.sources.file(guess.before)?);
    let inserted = format!("{}; ", guess.statement);
    let mut text = file.text.clone();
    text.insert_str((guess.before - file.base) as usize, &inserted);
    let mut request = exploration.request.clone();
    request.replaced.insert(file.name.clone(), text);
    let (mut compilation, _) = Compilation::load(&request, exploration.passes).ok()?;
    let (id, _) = compilation.program.funcs.iter().find(|(_, func)| func.name == old.name)?;
    compilation.optimize(&[], &[id]);

    let new = &compilation.program.funcs[id];
    let left: Vec<u32> =
        own_checks(new).into_iter().map(|(_, point)| point - new.span.lo).collect();
    let is_gone = |&point: &u32| {
        point >= guess.before && !left.contains(&(point - old.span.lo + inserted.len() as u32))
    };
    let gone = own_checks(old).into_iter().map(|(_, point)| point).filter(is_gone);
    let line = file.line_of(guess.before);
    Some(
        gone.map(|point| Fix {
            point,
            line,
            statement: guess.statement.clone(),
            caveat: guess.caveat.clone(),
        })
        .collect(),
    )
}
