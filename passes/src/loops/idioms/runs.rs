//! Loops that only zero or copy a run of elements. The runtime does all but the last iteration,
//! which the loop still runs, so that its variables end as they would have.
//!
//! Soundness: the loop is one block with one write, which moves up by one element in each
//! iteration. Its checks are all tested in front, so it would write just this run, and not panic on
//! the way. Its other instructions have no effect, and its variables all have strides, so they can be
//! advanced by multiplying. A copy that goes up equals `memmove` unless the target starts inside the
//! source, where the loop would read what it has written: that is tested too.

use ir::{
    Builder, Builtin, Cmp, Editor, Function, IntTy, LoopId, Op, TypeId, Value, Values, because,
};

use super::advanced;
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::Stride;
use crate::analysis::nest::Nest;
use crate::analysis::safety::Writes;
use crate::transform::guards::{Guards, is_fallback};
use crate::transform::prelude::{Prelude, Reach};

/// A shorter run is not worth a call.
const SHORTEST: i128 = 8;

struct Run {
    elem: TypeId,
    to: Value,
    /// `None` for zeros.
    from: Option<Value>,
}

pub fn visit(edit: &mut Editor<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Option<()> {
    let it = &nest.loops[id];
    let run =
        (it.blocks.len() == 1 && !is_fallback(nest, id)).then(|| find(edit, cx, it.header))??;
    let mut prelude =
        Prelude::plan(edit, cx, nest, id, &Writes::new(edit, cx, nest, id), Reach::EveryIteration);
    let steps_along = |address| {
        prelude.evolution.stride(address) == Some(Stride::constant(cx.types.size(run.elem) as i64))
    };
    let qualifies = prelude.counter.is_some()
        && run.from.into_iter().chain([run.to]).all(steps_along)
        && edit.params(it.header).iter().all(|&param| prelude.evolution.stride(param).is_some())
        && edit
            .insts(it.header)
            .all(|inst| !matches!(edit.op(inst), Op::Check(_)) || prelude.steps.contains(&inst));
    let why = match run.from {
        _ if !qualifies => return None,
        Some(_) => because("copy-loop", "copies the elements all at once, unless they overlap"),
        None => because("clear-loop", "zeroes the elements all at once"),
    };
    edit.rewrite(nest.subject(edit, id), &why, |builder| {
        call_runtime(builder, cx, nest, id, &mut prelude, &run)
    })
}

/// The one write of a block, if it zeroes an element or copies another to it.
fn find(func: &Function, cx: &Context<'_>, block: ir::Block) -> Option<Run> {
    let acts = |&inst: &Value| {
        func.effects(inst).has_side_effect()
            && !matches!(func.op(inst), Op::Check(_) | Op::Assert(_) | Op::Branch)
    };
    let mut writes = func.insts(block).filter(acts);
    let write = writes.next().filter(|_| writes.next().is_none())?;
    let (size, from) = match func.op(write) {
        Op::Clear(ty) => (cx.types.size(ty), None),
        Op::Copy(ty) => (cx.types.size(ty), Some(func.arg(write, 1))),
        Op::Store if !matches!(func.ty(func.arg(write, 1)), ir::Ty::Vector(..)) => {
            let value = func.arg(write, 1);
            let is_loaded = func.op(value) == Op::Load && func.block_of(value) == Some(block);
            (
                cx.types.value_size(func.ty(value)),
                if is_zero(func, value) {
                    None
                } else {
                    Some(is_loaded.then(|| func.arg(value, 0))?)
                },
            )
        }
        _ => return None,
    };
    let to = func.arg(write, 0);
    let Op::ElemAddr(elem) = func.op(to) else { return None };
    (size > 0 && size < 1 << 20 && size == cx.types.size(elem)).then_some(Run { elem, to, from })
}

fn is_zero(func: &Function, value: Value) -> bool {
    func.constant(value) == Some(0)
        || func.op(value) == Op::Pack && func.args(value).all(|part| is_zero(func, part))
}

fn call_runtime(
    builder: &mut Builder<'_>,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    prelude: &mut Prelude,
    run: &Run,
) {
    let guards = Guards::open(builder, nest, id);
    let count = prelude.last_iteration(builder, &guards);
    guards.require(builder, !count.clone().compare_with(Cmp::Lt, SHORTEST));
    prelude.emit(builder, &guards);
    let mut args: Values = [run.to]
        .into_iter()
        .chain(run.from)
        .map(|address| prelude.evolution.first(builder, address))
        .collect();
    prelude.require_no_wrapping(builder, &guards);
    if let [to, from] = args[..] {
        // A loop that writes ahead of where it reads repeats a pattern. A target below the source
        // wraps to a huge distance, and passes.
        let ahead = Expr::of(builder, to).to(IntTy::U64) - Expr::of(builder, from).to(IntTy::U64);
        guards.require(
            builder,
            (count.clone() * i128::from(cx.types.size(run.elem))).compare(Cmp::Le, ahead),
        );
    }
    args.push(count.clone().to(IntTy::I64).emit(builder));
    builder.effect(
        Op::Builtin(
            if run.from.is_some() { Builtin::CopyElems } else { Builtin::ClearElems },
            run.elem,
        ),
        &args,
    );
    let args = advanced(builder, &mut prelude.evolution, &guards, &count);
    builder.jump(guards.entry.target, &args);
}
