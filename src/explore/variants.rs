//! Compiles functions with some passes off, so that the switches in a page need no compiler.

use std::collections::BTreeMap;

use anyhow::Result;
use explorer::{Stop, Variant, Verdict};
use ir::{FuncId, Function, Program};
use passes::{PASSES, Pipeline};
use rayon::prelude::*;

use super::benchmarks::Benchmarks;
use crate::driver::{Compilation, PassFlags};

/// Every combination of the first passes of the table is compiled, and each other pass off alone.
const COMBINED: usize = 5;

/// In values. There are some fifty settings, and each takes a compilation and a file.
pub const LARGEST_FUNCTION: usize = 300;
const LARGEST_WITH_CALLEES: usize = 12_000;
const MOST_FUNCTIONS: usize = 40;

/// The functions to compile without each set of passes, which is sorted.
type Settings = BTreeMap<Vec<&'static str>, Vec<FuncId>>;

/// A closure counts with the function around it, which is what the reader came for.
fn small(program: &Program, selected: &[FuncId]) -> impl Iterator<Item = FuncId> {
    let is_large = |func: &&Function| func.value_ids() > LARGEST_FUNCTION;
    let large: Vec<_> = selected.iter().map(|&id| &program.funcs[id]).filter(is_large).collect();
    let is_small =
        move |&id: &FuncId| !large.iter().any(|it| it.span.contains(program.funcs[id].span));
    selected.iter().copied().filter(is_small)
}

/// The functions that are few and small enough to be compiled many times without being asked.
pub fn affordable(program: &Program, selected: &[FuncId]) -> Vec<FuncId> {
    let size = |id: FuncId| program.funcs[id].value_ids();
    let mut chosen = Vec::new();
    for id in small(program, selected).filter(|_| selected.len() <= MOST_FUNCTIONS) {
        chosen.push(id);
        if program.reachable(&chosen).into_iter().map(size).sum::<usize>() > LARGEST_WITH_CALLEES {
            chosen.pop();
        }
    }
    chosen
}

pub fn compile(
    program: &Program,
    settings: Settings,
    benchmarks: &Benchmarks,
    flags: &PassFlags,
) -> Result<BTreeMap<FuncId, Vec<Variant>>> {
    let one = |(off, funcs): (Vec<&'static str>, Vec<FuncId>)| -> Result<Vec<Variant>> {
        let funcs = &funcs[..];
        let passes = off.iter().fold(flags.passes.clone(), |pipeline, pass| pipeline.without(pass));
        let mut verdicts = benchmarks.of(funcs).judge(program, &passes);
        let mut compilation =
            Compilation::new(program.clone(), Vec::new(), &PassFlags { passes, ..flags.clone() });
        compilation.optimize(&[], funcs);
        compilation.lower(funcs);
        let code = compilation.generate(funcs, true)?;
        let variant = |trace| Variant {
            off: off.clone(),
            compiled: super::compiled(&compilation.program, &code, &mut verdicts, trace),
        };
        Ok(compilation.trace.functions.into_iter().map(variant).collect())
    };
    let mut variants: BTreeMap<FuncId, Vec<Variant>> = BTreeMap::new();
    for variant in
        settings.into_par_iter().map(one).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        variants.entry(variant.compiled.trace.id).or_default().push(variant);
    }
    Ok(variants)
}

pub fn settings(pipeline: &Pipeline, funcs: &[FuncId]) -> Settings {
    let running = |passes: &'static [passes::Pass]| {
        passes.iter().map(|pass| pass.name).filter(|name| pipeline.contains(name))
    };
    let (first, rest) = PASSES.split_at(COMBINED);
    let first: Vec<_> = running(first).collect();
    let subset = |mask: u32| {
        first
            .iter()
            .enumerate()
            .filter(|(bit, _)| mask >> bit & 1 == 1)
            .map(|(_, &name)| name)
            .collect()
    };
    let all = (1..1 << first.len()).map(subset).chain(running(rest).map(|name| vec![name]));
    all.filter(|_| !funcs.is_empty()).map(|off| (sorted(off), funcs.to_vec())).collect()
}

/// The setting that brings a benchmark's work back is compiled, however large the package is.
pub fn add_remedies(
    settings: &mut Settings,
    verdicts: &BTreeMap<FuncId, Vec<Verdict>>,
    selected: &[FuncId],
) {
    for (id, verdicts) in verdicts.iter().filter(|(id, _)| selected.contains(id)) {
        for verdict in verdicts.iter().filter(|verdict| !verdict.remedy.is_empty()) {
            add(settings, verdict.remedy.clone(), *id);
        }
    }
}

/// Without `what_if`, further reading has only the switch of its own pass, which keeps it small.
pub fn of_tour(
    program: &Program,
    selected: &[FuncId],
    stops: &[Stop],
    pipeline: &Pipeline,
    what_if: bool,
) -> Settings {
    // The function that leads to the executable only calls the examples, and is none itself.
    let is_example = |stop: &&Stop| stop.function != "main";
    let stop_of =
        |id| stops.iter().filter(is_example).find(|it| it.function == program.short_name(id));
    let is_varied = |&id: &FuncId| stop_of(id).is_some_and(|stop| what_if || stop.is_lesson);
    let mut settings =
        settings(pipeline, &Vec::from_iter(selected.iter().copied().filter(is_varied)));
    for &id in selected {
        if let Some(pass) =
            stop_of(id).and_then(|it| pipeline.0.iter().find(|pass| pass.name == it.page))
        {
            add(&mut settings, vec![pass.name], id);
        }
    }
    settings
}

fn add(settings: &mut Settings, off: Vec<&'static str>, id: FuncId) {
    let funcs = settings.entry(sorted(off)).or_default();
    if let Err(at) = funcs.binary_search(&id) {
        funcs.insert(at, id);
    }
}

fn sorted(mut passes: Vec<&'static str>) -> Vec<&'static str> {
    passes.sort_unstable();
    passes
}
