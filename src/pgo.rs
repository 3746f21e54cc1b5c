//! Profile-guided optimization: finds in a program the calls that a CPU profile says are hot.
//!
//! A call is known by its function's name and its distance from that function's first line, so a
//! profile outlasts most edits. One that no longer fits costs speed, never meaning.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use ir::{FuncId, Function, Op, Program};
use rustc_hash::FxHashMap;

use crate::profile::Profile;

/// The hot calls are the heaviest that together have this share of the weight of all.
const HOT_SHARE: f64 = 0.98;
/// A target of a dynamic call is worth a test if it has this share of the heaviest one's weight.
const TARGET_SHARE: f64 = 0.2;
/// A sample counts for its innermost calls. Inlining those further out would win it little.
const DEPTH: usize = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    caller: String,
    line: u32,
    /// The caller's first line, or 0 if the profile lacks it.
    start: u32,
    callee: String,
}

/// Fills in [`Program::hot_calls`]. As under Go, an empty file is no profile.
pub fn apply(path: &Path, program: &mut Program) -> Result<()> {
    if path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0) {
        return Ok(());
    }
    let profile = Profile::read(path)?;
    ensure!(!profile.is_of_memory, "{} is a profile of memory, not of time", path.display());
    let hot = hot_calls(&profile);
    let mut by_caller: FxHashMap<&str, Vec<&(Call, f64)>> = FxHashMap::default();
    hot.iter().for_each(|it| by_caller.entry(&it.0.caller).or_default().push(it));
    let mut by_name: FxHashMap<String, Vec<FuncId>> = FxHashMap::default();
    for (id, func) in program.funcs.iter() {
        by_name.entry(plain_name(&func.name)).or_default().push(id);
    }
    let mut found = FxHashMap::default();
    for func in program.funcs.values() {
        if let Some(calls) = by_caller.get(&*plain_name(&func.name)) {
            found.extend(hot_points(program, func, calls, &by_name));
        }
    }
    program.hot_calls = found;
    Ok(())
}

/// With their weights, the heaviest first.
fn hot_calls(profile: &Profile) -> Vec<(Call, f64)> {
    let mut weights: BTreeMap<Call, f64> = BTreeMap::new();
    for sample in &profile.samples {
        let frames = sample.stack.iter().flat_map(|location| location.iter());
        for (callee, caller) in frames.clone().zip(frames.skip(1)).take(DEPTH) {
            let (line, start) = (caller.line, caller.start);
            let [caller, callee] = [caller, callee].map(|frame| plain_name(&frame.function));
            *weights.entry(Call { caller, line, start, callee }).or_default() += sample.weight;
        }
    }
    let mut wanted = HOT_SHARE * weights.values().sum::<f64>();
    let mut calls = Vec::from_iter(weights);
    calls.sort_by(|a, b| b.1.total_cmp(&a.1));
    calls.retain(|&(_, weight)| {
        wanted -= weight;
        wanted + weight > 0.0
    });
    calls
}

/// The entries of [`Program::hot_calls`] for one function, which made `calls` in the profile.
fn hot_points(
    program: &Program,
    func: &Function,
    calls: &[&(Call, f64)],
    by_name: &FxHashMap<String, Vec<FuncId>>,
) -> Vec<(u32, Vec<FuncId>)> {
    let line_of = |point| Some(program.sources.locate_as_claimed(point)?.line);
    let entry = |inst| {
        let point = func.position(inst).point;
        let (line, start) = (line_of(point)?, line_of(func.span.lo)?);
        let mut here = calls.iter().filter(|(call, _)| match call.start {
            0 => call.line == line,
            _ => call.line.wrapping_sub(call.start) == line.wrapping_sub(start),
        });
        if let Op::Call(callee) = func.op(inst) {
            let name = plain_name(&program.funcs[callee].name);
            return here.any(|(call, _)| call.callee == name).then(|| (point, Vec::new()));
        }
        let least = TARGET_SHARE * here.clone().next()?.1;
        let targets = here.filter(|it| it.1 >= least).filter_map(|it| by_name.get(&it.0.callee));
        Some((point, targets.flatten().copied().collect()))
    };
    let insts = func.blocks().flat_map(|block| func.insts(block));
    insts.filter(|&inst| func.op(inst).is_call()).filter_map(entry).collect()
}

/// Without type arguments, which Go spells in its own way, and without a wrapper's suffix.
fn plain_name(name: &str) -> String {
    let mut depth = 0;
    let outside_brackets = |&letter: &char| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        depth == 0 && letter != ']'
    };
    name.chars().filter(outside_brackets).take_while(|&letter| letter != '·').collect()
}
