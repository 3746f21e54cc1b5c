//! Decides whether a loop can be vectorized, and gathers all that building the vector loop needs.

use ir::{Block, Function, LoopId, Op, Ty, TypeKind, Value, part};
use rustc_hash::FxHashSet;

use super::Refusal;
use super::overlap::{self, Overlap};
use super::reductions::{self, Reduction};
use super::widths::Widths;
use crate::Context;
use crate::analysis::induction::Counter;
use crate::loops::guards::bottom_counter;
use crate::loops::nest::{Nest, size};
use crate::loops::prelude::{Prelude, Reach};
use crate::loops::safety::Writes;
use crate::loops::stretch::{inputs, stretches};

const LARGEST_LOOP: usize = 200;

pub struct Plan {
    pub counter: Counter,
    pub prelude: Prelude,
    /// In an order in which each follows all that lead to it, and whether every iteration runs it.
    pub blocks: Vec<(Block, bool)>,
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    /// The values of the loop that are needed as vectors.
    pub needed: FxHashSet<Value>,
    pub widths: Widths,
    pub lanes: u32,
    pub overlaps: Vec<Overlap>,
}

/// A load or store that stays in the loop.
#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Value,
    pub address: Value,
    pub size: i64,
    pub stride: i64,
    /// For an access under an `if`, which now happens in every lane: what its index must be below.
    pub extent: Option<Extent>,
}

#[derive(Clone, Copy)]
pub enum Extent {
    LengthOf(Value),
    Count(Value),
    Constant(u64),
}

pub fn survey(func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Result<Plan, Refusal> {
    let counter = simple_counter(func, cx, nest, id)?;
    let writes = Writes::new(func, cx, nest, id);
    let prelude = Prelude::plan(func, cx, nest, id, &writes, Reach::Anywhere);
    let blocks: Vec<(Block, bool)> = stretches(nest, id)
        .iter()
        .flat_map(|it| it.blocks().map(|block| (block, block == it.head)))
        .collect();
    let reductions = reductions::find(func, nest, id, &prelude.evolution)?;
    let accesses = accesses(func, cx, &blocks, &prelude)?;
    let needed = needed(func, nest, id, &prelude, &accesses, &reductions);
    let widths = Widths::choose(func, cx, nest, &blocks, &prelude.evolution, &needed, &reductions)?;
    let subject = nest.subject(func, id);
    if reductions.is_empty() && accesses.iter().all(|it| func.op(it.inst) == Op::Load) {
        return Err(Refusal("it stores nothing and sums nothing", subject));
    }
    let lanes =
        widths.lanes(counter.trips(func)).ok_or(Refusal("it has too few iterations", subject))?;
    if widths.cost(lanes) >= size(func, &nest.loops[id].blocks) * lanes as usize {
        return Err(Refusal("the vector instructions would be slower", subject));
    }
    let overlaps = overlap::tests(func, cx, &writes.aliases, &accesses, lanes)?;
    Ok(Plan { counter, prelude, blocks, accesses, reductions, needed, widths, lanes, overlaps })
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

fn accesses(
    func: &Function,
    cx: &Context<'_>,
    blocks: &[(Block, bool)],
    prelude: &Prelude,
) -> Result<Vec<Access>, Refusal> {
    let insts = || {
        blocks.iter().flat_map(|&(block, always)| func.insts(block).map(move |inst| (inst, always)))
    };
    let is_access = |inst| matches!(func.op(inst), Op::Load | Op::Store);
    let mut accesses = Vec::new();
    for (inst, always) in insts().filter(|(inst, _)| !prelude.steps.contains(inst)) {
        if let Op::Check(_) = func.op(inst) {
            return Err(Refusal(
                "the check of {} cannot be made in front of it",
                func.arg(inst, 0),
            ));
        }
        if !is_access(inst) {
            continue;
        }
        let (address, is_load) = (func.arg(inst, 0), func.op(inst) == Op::Load);
        let size =
            cx.types.value_size(func.ty(if is_load { inst } else { func.arg(inst, 1) })) as i64;
        let stride = prelude.evolution.stride(address).and_then(|it| it.as_constant());
        let stride = stride.filter(|&stride| stride == size || is_load && stride == 0);
        let stride =
            stride.ok_or(Refusal("{} does not step from one element to the next", address))?;
        let always_touches =
            |(other, always)| always && is_access(other) && func.arg(other, 0) == address;
        let extent =
            match always || prelude.has_tested_index(func, inst) || insts().any(always_touches) {
                true => None,
                false => Some(extent(func, cx, prelude, address).ok_or(Refusal(
                    "{} may be out of range where its condition is false",
                    address,
                ))?),
            };
        accesses.push(Access { inst, address, size, stride, extent });
    }
    Ok(accesses)
}

/// How many elements there are in what an address indexes.
fn extent(func: &Function, cx: &Context<'_>, prelude: &Prelude, address: Value) -> Option<Extent> {
    let Op::ElemAddr(elem) = func.op(address) else { return None };
    let [array, index] = func.operands(address);
    let of_array = |ty| match *cx.types.kind(cx.types.underlying(ty)) {
        TypeKind::Array { elem: own, len } if own == elem => Some(Extent::Constant(len)),
        _ => None,
    };
    let author = func.position(address).inlined.map_or(func, |site| &cx.program.funcs[site.callee]);
    match func.op(array) {
        _ if author.attributes.puns
            || !prelude.evolution.is_invariant(array)
            || !prelude.can_bound(index) =>
        {
            None
        }
        Op::Extract(part::DATA) if matches!(func.ty(func.arg(array, 0)), Ty::Slice | Ty::Str) => {
            Some(Extent::LengthOf(func.arg(array, 0)))
        }
        Op::NewArray(own) if own == elem => Some(Extent::Count(func.arg(array, 0))),
        Op::Slot { ty, count, .. } if ty == elem => Some(Extent::Constant(count.into())),
        Op::Slot { ty, count: 1, .. } | Op::New(ty) => of_array(ty),
        Op::Global(global) => of_array(cx.program.globals[global].ty),
        _ => None,
    }
}

/// What is stored, summed or branched on, and all that it is computed from within the loop.
fn needed(
    func: &Function,
    nest: &Nest,
    id: LoopId,
    prelude: &Prelude,
    accesses: &[Access],
    reductions: &[Reduction],
) -> FxHashSet<Value> {
    let it = &nest.loops[id];
    let stored =
        accesses.iter().filter(|it| func.op(it.inst) == Op::Store).map(|it| func.arg(it.inst, 1));
    let branches = it
        .blocks
        .iter()
        .filter(|&&block| block != it.back_edges[0].from)
        .flat_map(|&block| func.args(func.terminator(block)));
    let mut pending: Vec<Value> =
        stored.chain(branches).chain(reductions.iter().map(|it| it.next)).collect();
    let mut needed = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !needed.insert(value) || prelude.evolution.is_invariant(value) {
            continue;
        }
        match (func.op(value), func.block_of(value)) {
            (Op::Load, _) => {}
            (Op::Param, Some(block)) if block != it.header => {
                pending.extend(passed_to(func, nest, value))
            }
            (Op::Binary(op), _) if op.is_shift() => pending.push(func.arg(value, 0)),
            _ => pending.extend(inputs(func, value)),
        }
    }
    needed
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
