//! Decides whether a loop can be vectorized, and gathers all that building the vector loop needs.

use ir::{Block, Function, LoopId, Op, Ty, Value};
use rustc_hash::FxHashSet;

use super::Refusal;
use super::outer::{self, Outer};
use super::overlap::{self, Overlap};
use super::reductions::{self, Kind, Reduction};
use super::serial::Serial;
use super::stores;
use super::widths::Widths;
use crate::Context;
use crate::analysis::evolution::Stride;
use crate::analysis::induction::Counter;
use crate::analysis::nest::{Nest, size};
use crate::analysis::safety::Writes;
use crate::analysis::stretch::{inputs, stretches};
use crate::transform::guards::{LONGEST_STRIDE, bottom_counter};
use crate::transform::prelude::{Prelude, Reach};

const LARGEST_LOOP: usize = 300;

pub struct Plan {
    pub counter: Counter,
    pub prelude: Prelude,
    /// In reverse postorder, and whether every iteration runs it.
    pub blocks: Vec<(Block, bool)>,
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    pub serial: Serial,
    /// The values of the loop that are needed as vectors.
    pub needed: FxHashSet<Value>,
    pub widths: Widths,
    pub lanes: u32,
    /// Whether the first lane has the latest iteration, because the stores go down through memory.
    pub is_reversed: bool,
    pub overlaps: Vec<Overlap>,
    /// The stores that may write the lanes that are off: see [`stores`].
    pub blending: Vec<Value>,
}

/// A load or store that stays in the loop.
#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Value,
    pub address: Value,
    pub size: i64,
    pub stride: Stride,
}

pub fn survey(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
) -> Result<(Plan, Option<Outer>), Refusal> {
    let (counter, subject) = (simple_counter(func, cx, nest, id)?, nest.subject(func, id));
    let writes = Writes::new(func, cx, nest, id);
    let mut prelude = Prelude::plan(func, cx, nest, id, &writes, Reach::Anywhere);
    let blocks: Vec<(Block, bool)> = stretches(nest, id)
        .iter()
        .flat_map(|it| it.blocks().map(|block| (block, block == it.head)))
        .collect();
    let (outer, (reductions, serial), accesses) = if nest.loops[id].is_innermost {
        (
            None,
            reductions::find(func, nest, id, &prelude.evolution)?,
            accesses(func, cx, &blocks, &mut prelude)?,
        )
    } else {
        let (outer, accesses) =
            outer::survey(func, cx, nest, id, &blocks, &mut prelude, &writes.aliases)?;
        (Some(outer), Default::default(), accesses)
    };
    let (needed, widths, overlaps, blending) = Default::default();
    let mut plan = Plan {
        counter,
        prelude,
        blocks,
        accesses,
        reductions,
        serial,
        needed,
        widths,
        lanes: 0,
        is_reversed: false,
        overlaps,
        blending,
    };
    plan.is_reversed = is_reversed(func, &plan, subject)?;
    let is_uniform = |value| outer.as_ref().is_some_and(|outer| outer.across.is_invariant(value));
    plan.needed = self::needed(func, nest, id, &plan, is_uniform);
    plan.widths = Widths::choose(func, cx, nest, &plan, &is_uniform)?;
    plan.lanes = plan
        .widths
        .lanes(counter.trips(func))
        .ok_or(Refusal("it has too few iterations", subject))?;
    let (scalar, vector) =
        (size(func, &nest.loops[id].blocks) * plan.lanes as usize, plan.widths.cost(plan.lanes));
    let in_order = (plan.serial.insts.len() + plan.serial.inputs.len()) * plan.lanes as usize;
    match plan.serial.variables.first() {
        // The processor overlaps the rest of a small loop with the part that has to wait.
        Some(&(param, _)) if 5 * in_order + vector >= scalar => {
            return Err(reductions::refusal(func, param));
        }
        _ if vector >= scalar => {
            return Err(Refusal("the vector instructions would be slower", subject));
        }
        _ => {}
    }
    if outer.is_none() {
        plan.overlaps = overlap::tests(func, cx, &writes.aliases, &plan.accesses, plan.lanes)?;
        plan.blending =
            stores::may_blend(func, cx, nest, &writes.aliases, &plan.blocks, &plan.accesses);
    }
    Ok((plan, outer))
}

/// The counter of a small loop that has no other way out, and no instruction that is plainly scalar.
fn simple_counter(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
) -> Result<Counter, Refusal> {
    let (it, subject) = (&nest.loops[id], nest.subject(func, id));
    for inst in nest.insts(func, id) {
        match func.op(inst) {
            Op::Jump | Op::Branch | Op::Check(_) | Op::Assert(_) | Op::Load | Op::Store => {}
            op if op.is_call() => return Err(Refusal("it makes a call, {}", inst)),
            _ if func.effects(inst).is_pure() => {}
            _ => return Err(Refusal("{} has no vector form", inst)),
        }
    }
    let counter = bottom_counter(func, cx, nest, id)
        .ok_or(Refusal("no counter at its bottom tells how many iterations it has", subject))?;
    if let Some(exit) =
        nest.loops.exits(func, id).into_iter().find(|&exit| exit != counter.test.exit)
    {
        return Err(Refusal("it may leave early", func.terminator(exit.from)));
    }
    if size(func, &it.blocks) > LARGEST_LOOP {
        return Err(Refusal("it is too large", subject));
    }
    Ok(counter)
}

impl Access {
    pub fn new(
        func: &Function,
        cx: &Context<'_>,
        inst: Value,
        stride: Option<Stride>,
    ) -> Result<Access, Refusal> {
        let mut access = Access { inst, address: func.arg(inst, 0), size: 0, stride: Stride::ZERO };
        access.size = cx.types.value_size(access.ty(func)) as i64;
        let is_usable = |it: &Stride| match func.op(inst) {
            Op::Load => i128::from(it.scale).abs() < LONGEST_STRIDE,
            _ => it.as_constant().is_some_and(|scale| scale.unsigned_abs() == access.size as u64),
        };
        access.stride = stride
            .filter(is_usable)
            .ok_or(Refusal("{} does not step from one element to the next", access.address))?;
        Ok(access)
    }

    pub fn ty(&self, func: &Function) -> Ty {
        func.ty(if func.op(self.inst) == Op::Load { self.inst } else { func.arg(self.inst, 1) })
    }
}

fn accesses(
    func: &Function,
    cx: &Context<'_>,
    blocks: &[(Block, bool)],
    prelude: &mut Prelude,
) -> Result<Vec<Access>, Refusal> {
    let insts = || {
        blocks.iter().flat_map(|&(block, always)| func.insts(block).map(move |inst| (inst, always)))
    };
    let is_access = |inst| matches!(func.op(inst), Op::Load | Op::Store);
    let mut accesses = Vec::new();
    let steps = prelude.steps.clone();
    for (inst, always) in insts().filter(|(inst, _)| !steps.contains(inst)) {
        if let Op::Check(_) = func.op(inst) {
            return Err(Refusal(
                "the check of {} cannot be made in front of it",
                func.arg(inst, 0),
            ));
        }
        if !is_access(inst) {
            continue;
        }
        let access = Access::new(func, cx, inst, prelude.evolution.stride(func.arg(inst, 0)))?;
        let always_touches =
            |(other, always)| always && is_access(other) && func.arg(other, 0) == access.address;
        if !always && !insts().any(always_touches) && !prelude.secure(func, cx, inst) {
            return Err(Refusal(
                "{} may be out of range where its condition is false",
                access.address,
            ));
        }
        accesses.push(access);
    }
    Ok(accesses)
}

/// A vector is stored upward, so all stores must go the same way.
fn is_reversed(func: &Function, plan: &Plan, subject: Value) -> Result<bool, Refusal> {
    let mut goes_down = plan
        .accesses
        .iter()
        .filter(|it| func.op(it.inst) == Op::Store)
        .map(|it| it.stride.scale < 0);
    let has_order = !plan.serial.variables.is_empty()
        || plan.reductions.iter().any(|it| matches!(it.kind, Kind::Sum { factor: 0 | 2.. }));
    match goes_down.next() {
        None if plan.reductions.is_empty() && !has_order => {
            Err(Refusal("it stores nothing and sums nothing", subject))
        }
        None => Ok(false),
        Some(first) if goes_down.all(|other| other == first) && !(first && has_order) => Ok(first),
        Some(_) => Err(Refusal("it works in two directions", subject)),
    }
}

/// What is stored, summed or branched on, and all that it is computed from within the loop.
fn needed(
    func: &Function,
    nest: &Nest,
    id: LoopId,
    plan: &Plan,
    is_uniform: impl Fn(Value) -> bool,
) -> FxHashSet<Value> {
    let it = &nest.loops[id];
    let stored = plan
        .accesses
        .iter()
        .filter(|it| func.op(it.inst) == Op::Store)
        .map(|it| func.arg(it.inst, 1));
    let masked =
        it.blocks.iter().filter(|&&block| it.is_innermost && block != it.back_edges[0].from);
    let conditions = masked.flat_map(|&block| func.args(func.terminator(block)));
    let mut pending: Vec<Value> = stored
        .chain(conditions)
        .chain(plan.reductions.iter().map(|it| it.next))
        .chain(plan.serial.inputs.iter().copied())
        .collect();
    let mut needed = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !needed.insert(value)
            || plan.prelude.evolution.is_invariant(value)
            || is_uniform(value)
            || load_of(func, value).is_some()
        {
            continue;
        }
        match (func.op(value), func.block_of(value)) {
            (Op::Param, Some(block)) if block != it.header => {
                pending.extend(passed_to(func, nest, value))
            }
            (Op::Binary(op), _) if op.is_shift() => pending.push(func.arg(value, 0)),
            _ => pending.extend(inputs(func, value)),
        }
    }
    needed
}

/// The load that gives a value, or the struct that the value is a field of.
pub fn load_of(func: &Function, value: Value) -> Option<Value> {
    let whole = if let Op::Extract(_) = func.op(value) { func.arg(value, 0) } else { value };
    (func.op(whole) == Op::Load).then_some(whole)
}

/// What each edge into its block passes to a parameter.
pub fn passed_to<'a>(
    func: &'a Function,
    nest: &'a Nest,
    param: Value,
) -> impl Iterator<Item = Value> + 'a {
    let (block, index) =
        func.block_of(param).zip(func.param_index(param)).expect("it is a parameter");
    nest.cfg.incoming(block).iter().map(move |&edge| func.edge_arg(edge, index))
}
