//! Decides whether a loop around other loops can be vectorized.
//!
//! In a matrix product the inner loop sums floats, whose order must stay. But neighbouring
//! iterations of the loop around it can each do their sum in a lane. For that, all lanes must take
//! the same branches. A check or an overlap that cannot be tested in front is tested where it
//! stands, and if it fails the original loop redoes these iterations: see `lockstep`.

use ir::{Block, Function, LoopId, Op, Value};

use super::Refusal;
use super::survey::{Access, passed_to};
use crate::Context;
use crate::analysis::alias::Aliases;
use crate::analysis::evolution::{Evolution, Stride};
use crate::analysis::induction::Step;
use crate::analysis::nest::Nest;
use crate::transform::guards::LONGEST_STRIDE;
use crate::transform::prelude::Prelude;

const MOST_CELLS: usize = 4;

pub struct Outer {
    /// How values differ from one lane to the next, at the same point of the inner loops.
    pub across: Evolution,
    pub cells: Vec<Cell>,
    /// Each access that may overlap a cell not its own, and that cell's address.
    pub suspects: Vec<(Value, Value)>,
}

/// An element that each iteration writes. Its lanes stay in a register until the end of the
/// iteration, so that until then nothing has happened that could not be redone.
#[derive(Clone, Copy)]
pub struct Cell {
    pub store: Access,
    /// Whether what it held before matters.
    pub is_read: bool,
}

pub fn survey(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    blocks: &[(Block, bool)],
    prelude: &mut Prelude,
    aliases: &Aliases<'_>,
) -> Result<(Outer, Vec<Access>), Refusal> {
    let it = &nest.loops[id];
    if let Some(&param) =
        func.params(it.header).iter().find(|&&param| prelude.evolution.stride(param).is_none())
    {
        return Err(Refusal("each iteration needs {} from the one before", param));
    }
    let across = across_lanes(func, cx, nest, id, blocks, prelude);
    let stride_of = |value| {
        let is_fixed =
            |it: &Stride| it.factor.is_none_or(|factor| prelude.evolution.is_invariant(factor));
        across.stride(value).filter(|it| {
            is_fixed(it) && (0..LONGEST_STRIDE).contains(&it.scale.into()) && !across.widens(value)
        })
    };
    let (mut accesses, mut cells): (Vec<Access>, Vec<Cell>) = (Vec::new(), Vec::new());
    for &(block, always) in blocks {
        for inst in func.insts(block).filter(|inst| !prelude.steps.contains(inst)) {
            match func.op(inst) {
                Op::Branch
                    if block != it.back_edges[0].from
                        && !across.is_invariant(func.arg(inst, 0)) =>
                {
                    return Err(Refusal("its iterations differ on {}", func.arg(inst, 0)));
                }
                Op::Check(check)
                    if !func.args(inst).all(|arg| {
                        stride_of(arg).is_some_and(|it| check.is_range() || it == Stride::ZERO)
                    }) =>
                {
                    return Err(Refusal(
                        "the check of {} differs from lane to lane",
                        func.arg(inst, 0),
                    ));
                }
                Op::Load | Op::Store => {
                    let access = Access::new(func, cx, inst, stride_of(func.arg(inst, 0)))?;
                    if func.op(inst) == Op::Store
                        && !cells.iter().any(|cell| cell.store.address == access.address)
                    {
                        cells.push(Cell { store: access, is_read: !always });
                    }
                    accesses.push(access);
                }
                _ => {}
            }
        }
    }
    // Where the lanes lie apart, an inner loop that can be vectorized does better.
    let has_float = blocks
        .iter()
        .flat_map(|&(block, _)| func.params(block))
        .any(|&param| func.ty(param).is_float());
    let lies_apart =
        |it: &&Access| it.stride != Stride::ZERO && it.stride != Stride::constant(it.size);
    if let Some(access) = accesses.iter().find(lies_apart).filter(|_| !has_float) {
        return Err(Refusal("{} does not step from one element to the next", access.address));
    }
    let mut suspects = Vec::new();
    for (index, cell) in cells.iter_mut().enumerate() {
        complete(func, cx, prelude, &accesses, cell)
            .filter(|()| index < MOST_CELLS)
            .ok_or(Refusal("{} cannot wait in a register", cell.store.address))?;
        let (address, written) =
            (cell.store.address, aliases.access(func, cell.store.inst).anywhere());
        let may_overlap = |it: &&Access| {
            it.address != address
                && aliases.may_alias(func, &written, &aliases.access(func, it.inst).anywhere())
        };
        suspects.extend(accesses.iter().filter(may_overlap).map(|it| (it.inst, address)));
    }
    Ok((Outer { across, cells, suspects }, accesses))
}

/// Finds out whether a cell is read, and if so how to know that it is there to be read early.
fn complete(
    func: &Function,
    cx: &Context<'_>,
    prelude: &mut Prelude,
    accesses: &[Access],
    cell: &mut Cell,
) -> Option<()> {
    let Access { inst, address, size, .. } = cell.store;
    let ty = func.ty(func.arg(inst, 1));
    let mut own = accesses.iter().filter(|it| it.address == address);
    cell.is_read |= own.clone().any(|it| func.op(it.inst) == Op::Load);
    if cell.is_read && !prelude.secure(func, cx, inst) {
        return None;
    }
    (prelude.evolution.stride(address) == Some(Stride::constant(size))
        && ty != ir::Ty::Bool
        && own.all(|it| it.ty(func) == ty))
    .then_some(())
}

/// The strides again, now that the counters of inner loops are the same in every lane.
fn across_lanes(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    blocks: &[(Block, bool)],
    prelude: &Prelude,
) -> Evolution {
    let induction = nest.induction(func, cx);
    let mut across = Evolution::new(&induction, id);
    for &(block, _) in blocks {
        for &param in func.params(block).iter().filter(|_| block != nest.loops[id].header) {
            let inputs: Vec<Value> =
                match nest.loops.headed_by(block).map(|inner| induction.variable(inner, param)) {
                    None => passed_to(func, nest, param).collect(),
                    Some(Some(variable)) if matches!(variable.step, Step::Constant(_)) => {
                        vec![variable.start]
                    }
                    Some(_) => continue,
                };
            let agrees = |stride: &Stride| {
                inputs.iter().all(|&it| across.stride(it) == Some(*stride) && !across.widens(it))
            };
            across.assume(param, across.stride(inputs[0]).filter(agrees));
        }
        for inst in func.insts(block) {
            across.visit(func, cx.types, inst);
            if prelude.evolution.is_invariant(inst)
                || func.args(inst).all(|arg| across.is_invariant(arg))
            {
                across.assume(inst, Some(Stride::ZERO));
            }
        }
    }
    across
}
