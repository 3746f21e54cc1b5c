//! Lowering: spells out Go's operations as scalars, loads, stores, calls and branches.
//!
//! It always runs, and it removes no work that the programmer wrote. Its steps:
//!
//! 1. [`expand`] replaces each Go-level operation by the code that does it.
//! 2. [`split`] takes strings, slices, interfaces and structs apart into scalars.
//! 3. [`liveness`] drops the parts that nothing uses, such as a slice's capacity.
//! 4. [`nil_checks`] drops each nil check that the next access makes anyway, by faulting.
//!
//! Two things outlive it. A check stays one instruction, which is a compare and a trap. And
//! composites are still packed and extracted at calls and returns, where they stand for a list
//! of registers, so that no signature changes.

mod addresses;
mod calls;
mod defers;
mod emitter;
mod expand;
mod interfaces;
mod liveness;
mod maps;
mod memory;
mod nil_checks;
mod split;
mod strings;

use ir::{Cfg, Editor, FuncId, Function, FunctionTrace, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Pipeline;
use crate::stage::Subject;
pub use expand::expand_except;

/// The name of the last stage, which always runs.
pub const LOWER: &str = "lower";

/// Lowers the functions `ids`, and adds that stage to the traces of those that have one.
pub fn lower_all(
    program: &mut Program,
    ids: &[FuncId],
    traces: &mut [FunctionTrace],
    pipeline: &Pipeline,
    verify: bool,
) {
    let mut traces: FxHashMap<FuncId, &mut FunctionTrace> =
        traces.iter_mut().map(|it| (it.id, it)).collect();
    let ids = ids.iter().filter(|&&id| program.funcs[id].has_body());
    let jobs: Vec<_> = ids.map(|&id| (id, traces.remove(&id))).collect();
    let lower = |(id, trace)| (id, lower_one(program, &program.funcs[id], trace, pipeline, verify));
    let lowered: Vec<(FuncId, Function)> = jobs.into_par_iter().map(lower).collect();
    for (id, func) in lowered {
        program.funcs[id] = func;
    }
}

/// The lowered form of a function that has been through `pipeline`.
pub fn lower_one(
    program: &Program,
    func: &Function,
    trace: Option<&mut FunctionTrace>,
    pipeline: &Pipeline,
    verify: bool,
) -> Function {
    let (mut func, keep_dead) = (func.clone(), !pipeline.has_role(ir::PassRole::Collects));
    let mut subject = Subject { program, func: &mut func, trace, verify };
    subject.run(LOWER, ir::PassRole::Lowers, u64::MAX, |edit| run(edit, program, keep_dead));
    func
}

/// Lowers one function. With `keep_dead`, work whose result is unused stays in the machine code,
/// as it must when the pipeline has no `dce`.
pub fn run(edit: &mut Editor<'_>, program: &Program, keep_dead: bool) {
    if !edit.has_body() {
        return;
    }
    let mut cfg = Cfg::new(edit);
    if keep_dead {
        liveness::keep_dead_work(edit, &cfg);
    }
    addresses::keep_objects(edit, &cfg);
    let blocks = edit.block_ids();
    expand::run(edit, program, &cfg);
    if edit.block_ids() != blocks {
        cfg = Cfg::new(edit);
    }
    split::run(edit, program, &cfg);
    liveness::drop_unused(edit, &cfg);
    nil_checks::run(edit, program, &cfg);
}
