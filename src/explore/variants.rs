//! Compiles functions with some passes off, so that the switches in a page need no compiler.

use std::collections::BTreeMap;

use anyhow::Result;
use explorer::Variant;
use ir::{FuncId, Program};
use passes::{PASSES, Pipeline};
use rayon::prelude::*;

use super::benchmarks::Benchmarks;
use crate::driver::{Compilation, PassFlags};

/// Every combination of the first passes of the table is compiled, and each other pass off alone.
const COMBINED: usize = 5;

/// In values. There are some fifty settings, and each takes a compilation and a file.
const LARGEST_FUNCTION: usize = 300;
const LARGEST_WITH_CALLEES: usize = 12_000;
const MOST_FUNCTIONS: usize = 40;

/// The functions that are small enough to be compiled many times without being asked.
pub fn affordable(program: &Program, selected: &[FuncId]) -> Vec<FuncId> {
    let size = |id: FuncId| program.funcs[id].value_ids();
    let mut chosen = Vec::new();
    for &id in selected
        .iter()
        .filter(|&&id| selected.len() <= MOST_FUNCTIONS && size(id) <= LARGEST_FUNCTION)
    {
        chosen.push(id);
        if program.reachable(&chosen).into_iter().map(size).sum::<usize>() > LARGEST_WITH_CALLEES {
            chosen.pop();
        }
    }
    chosen
}

pub fn compile(
    program: &Program,
    funcs: &[FuncId],
    benchmarks: &Benchmarks,
    flags: &PassFlags,
) -> Result<BTreeMap<FuncId, Vec<Variant>>> {
    let settings = if funcs.is_empty() { Vec::new() } else { settings(&flags.passes) };
    let one = |off: Vec<&'static str>| -> Result<Vec<Variant>> {
        let passes = off.iter().fold(flags.passes.clone(), |pipeline, pass| pipeline.without(pass));
        let mut verdicts = benchmarks.judge(program, &passes);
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

fn settings(pipeline: &Pipeline) -> Vec<Vec<&'static str>> {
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
    (1..1 << first.len()).map(subset).chain(running(rest).map(|name| vec![name])).collect()
}
