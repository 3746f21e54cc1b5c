//! Suggests statements that make bounds checks go. A guess is kept only if the program compiles
//! with it, and the check is then gone.
//!
//! Each trial costs a run of the frontend, so one trial tries a guess in each of many functions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use explorer::{Fix, Purpose, Site, Subject};
use frontend::Request;
use ir::{FuncId, Function, FunctionTrace, Op, Program, Span, Ty, Value};
use rayon::prelude::*;

use super::Exploration;
use super::guesses::{Guess, Tree};
use super::variants::LARGEST_FUNCTION;
use crate::driver::Compilation;

/// How many trials are made unasked, and in how many values of the highest-ranked functions.
const USUAL_BUDGET: (usize, usize) = (8, 20_000);
const ASKED_BUDGET: (usize, usize) = (64, usize::MAX);

/// Guesses, each with the index of its function, that cannot bear on one another.
type Trial = Vec<(usize, Guess)>;

pub fn suggest(site: &mut Site<'_>, exploration: &Exploration<'_>) {
    let trials = plan(site, exploration);
    let (program, subjects) = (site.program, &mut site.functions);
    let try_out = |trial| try_out(program, subjects, trial, exploration).unwrap_or_default();
    for (index, fix) in trials.into_par_iter().flat_map(try_out).collect::<Vec<_>>() {
        subjects[index].fixes.push(fix);
    }
}

/// Spends the budget on the weightiest functions, and in each on the checks deepest in loops.
fn plan(site: &mut Site<'_>, exploration: &Exploration<'_>) -> Vec<Trial> {
    let (program, subjects) = (site.program, &site.functions);
    let size = |subject: &Subject| subject.compiled.trace.initial.value_ids();
    let (chosen, (most_trials, mut values_left)): (Vec<usize>, _) = match &exploration.purpose {
        Purpose::Live(live) => {
            let is_it = |it: &Subject| live.focus.as_ref() == Some(&it.compiled.trace.initial.name);
            (
                subjects.iter().position(is_it).filter(|_| live.wants_fixes).into_iter().collect(),
                ASKED_BUDGET,
            )
        }
        _ if exploration.what_if => (explorer::order(site), ASKED_BUDGET),
        _ => {
            // Compiling a function many times must not be most of the run.
            let largest = LARGEST_FUNCTION.max(subjects.iter().map(size).sum::<usize>() / 10);
            let order = explorer::order(site).into_iter();
            (order.filter(|&index| size(&subjects[index]) <= largest).collect(), USUAL_BUDGET)
        }
    };
    let neighbours: Vec<_> =
        subjects.par_iter().map(|it| Neighbours::new(&it.compiled.trace)).collect();
    let mut trials = vec![Trial::new(); most_trials];
    for index in chosen {
        let subject = &mut site.functions[index];
        let (tree, func) = (
            Tree { sources: &program.sources, nodes: &subject.tree },
            subject.compiled.trace.latest(),
        );
        let mut checks = own_checks(func);
        checks.sort_by_cached_key(|&(span, _)| Reverse(tree.loops_around(span).count()));
        let (strings, mut planned) = (string_checks(&subject.compiled.trace.initial), Vec::new());
        for (span, point) in checks {
            let guesses = tree.guesses(span, strings.contains(&point));
            let is_planned = |guess: &Guess| {
                let is_same = |other: &Guess| {
                    (other.before, &other.statement) == (guess.before, &guess.statement)
                };
                if planned.iter().any(is_same) {
                    return true;
                }
                let is_apart = |(other, _): &(usize, Guess)| {
                    neighbours[index].is_apart_from(&neighbours[*other])
                };
                let trial = trials.iter_mut().find(|trial| trial.iter().all(is_apart));
                let Some(trial) = trial.filter(|_| values_left > 0) else { return false };
                trial.push((index, guess.clone()));
                planned.push(guess.clone());
                true
            };
            if guesses.iter().all(is_planned) {
                subject.searches.push((point, guesses.len()));
            }
        }
        if !planned.is_empty() {
            values_left = values_left.saturating_sub(size(subject));
        }
    }
    trials.retain(|trial| !trial.is_empty());
    trials
}

/// What tells whether an edit of one function can show in another.
struct Neighbours {
    id: FuncId,
    span: Span,
    callees: BTreeSet<FuncId>,
}

impl Neighbours {
    fn new(trace: &FunctionTrace) -> Neighbours {
        // The last form knows every call that there has been, also those in what was inlined.
        let func = trace.latest();
        let ops = (0..func.value_ids()).map(|index| func.op(ir::EntityRef::new(index)));
        let callees = ops.filter_map(|op| if let Op::Call(id) = op { Some(id) } else { None });
        Neighbours { id: trace.id, span: func.span, callees: callees.collect() }
    }

    fn is_apart_from(&self, other: &Neighbours) -> bool {
        let holds =
            |a: &Neighbours, b: &Neighbours| a.span.contains(b.span) || a.callees.contains(&b.id);
        !holds(self, other) && !holds(other, self)
    }
}

fn bounds_checks(func: &Function) -> impl Iterator<Item = Value> {
    let insts = func.blocks().flat_map(|block| func.insts(block));
    insts.filter(|&inst| matches!(func.op(inst), Op::Check(check) if check.is_bounds()))
}

/// The expression and the `[` of each bounds check in the function's own text.
fn own_checks(func: &Function) -> Vec<(Span, u32)> {
    let own = bounds_checks(func).map(|it| func.position(it)).filter(|it| it.inlined.is_none());
    BTreeSet::from_iter(own.map(|position| (position.span, position.point))).into_iter().collect()
}

/// The `[` of each index into a string. No pass has changed `func`, so the check is against `len`.
fn string_checks(func: &Function) -> Vec<u32> {
    let is_of_string = |&check: &Value| {
        func.args(func.arg(check, 1)).next().is_some_and(|whole| func.ty(whole) == Ty::Str)
    };
    bounds_checks(func).filter(is_of_string).map(|check| func.position(check).point).collect()
}

/// A fix for each check that a guess removes, with the index of its function.
fn try_out(
    program: &Program,
    subjects: &[Subject],
    mut trial: Trial,
    exploration: &Exploration<'_>,
) -> Option<Vec<(usize, Fix)>> {
    trial.sort_by_key(|(_, guess)| guess.before);
    let edited = loop {
        let failure = match frontend::build(&with_guesses(program, &trial, exploration.request)?) {
            Ok(built) => break built.program,
            Err(failure) => failure,
        };
        // A guess adds no line, so an error is on the line of the guess that it is about.
        let line_of = |at: ir::Location<'_>| (at.file.to_owned(), at.line);
        let errors = failure.diagnostics.iter().filter_map(|it| failure.sources.locate(it.span.lo));
        let faulty: BTreeSet<_> = errors.map(line_of).collect();
        let is_faulty = |(_, guess): &mut (usize, Guess)| {
            program.sources.locate(guess.before).is_some_and(|at| faulty.contains(&line_of(at)))
        };
        trial.extract_if(.., is_faulty).last().filter(|_| !trial.is_empty())?;
    };
    let twin = |&(index, _): &(usize, Guess)| {
        let name = &subjects[index].compiled.trace.initial.name;
        edited.funcs.iter().find(|(_, func)| func.name == *name).map(|(id, _)| id)
    };
    let twins: Vec<FuncId> = trial.iter().map(twin).collect::<Option<_>>()?;
    let mut compilation = Compilation::new(edited, Vec::new(), exploration.passes);
    compilation.optimize(&twins, &[]);

    let mut fixes = Vec::new();
    for ((index, guess), twin) in trial.into_iter().zip(twins) {
        let (old, new) =
            (subjects[index].compiled.trace.latest(), &compilation.program.funcs[twin]);
        // Counted from the function's end, the offsets after the guess are as they were.
        let left: Vec<u32> = own_checks(new).into_iter().map(|(_, at)| new.span.hi - at).collect();
        let is_gone =
            |&point: &u32| point >= guess.before && !left.contains(&(old.span.hi - point));
        let line = program.sources.locate(guess.before)?.line;
        for point in own_checks(old).into_iter().map(|(_, point)| point).filter(is_gone) {
            let Guess { statement, caveat, .. } = guess.clone();
            fixes.push((index, Fix { point, line, statement, caveat }));
        }
    }
    Some(fixes)
}

/// `trial` is sorted by offset.
fn with_guesses(program: &Program, trial: &Trial, request: &Request) -> Option<Request> {
    let mut request = request.clone();
    for (_, guess) in trial.iter().rev() {
        let file = program.sources.file(guess.before)?;
        let text = request.replaced.entry(file.name.clone()).or_insert_with(|| file.text.clone());
        text.insert_str((guess.before - file.base) as usize, &format!("{}; ", guess.statement));
    }
    Some(request)
}
