//! Loop versioning: gives a loop whose checks cannot be proved a copy without them.
//!
//! Tests in front of the loop find out whether every check would pass: see [`Prelude`].
//!
//! Soundness: the tests have no effects, and if one fails a copy of the loop runs with all its
//! checks. So a panic still comes at the same iteration, after the same effects.

use ir::{Builder, Editor, Function, LoopId, Op, Place, Remark, Scope, Ty, Uses, Value, because};

use crate::Context;
use crate::analysis::nest::{Nest, Order, for_each_loop, size};
use crate::analysis::safety::Writes;
use crate::transform::checks;
use crate::transform::copy::Copier;
use crate::transform::guards::{Guards, is_fallback};
use crate::transform::prelude::{Prelude, Reach};
use crate::transform::repair::Repair;

const LARGEST_LOOP: usize = 200;
/// A loop that is known to be shorter does not repay the tests.
const FEWEST_TRIPS: u64 = 4;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if edit.attributes.initializer {
        return;
    }
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        if !it.is_innermost
            || is_fallback(nest, id)
            || !nest.insts(edit, id).any(|inst| is_bounds_check(edit, inst))
        {
            return;
        }
        let writes = Writes::new(edit, cx, nest, id);
        let (subject, mut prelude) = (
            nest.subject(edit, id),
            Prelude::plan(edit, cx, nest, id, &writes, Reach::EveryIteration),
        );
        if !prelude.steps.iter().any(|&step| is_bounds_check(edit, step)) {
            return;
        }
        if let Some(reason) = objection(edit, nest, id, &prelude) {
            return edit.keep(subject, &because("not-versioned", reason));
        }
        let why = because(
            "version",
            "made a copy of the loop without checks, and tests in front of it that choose the copy",
        );
        edit.rewrite(subject, &why, |builder| version(builder, cx, nest, id, &mut prelude));
        prelude.steps.retain(|&step| matches!(edit.op(step), Op::Check(_)));
        prelude.steps.into_iter().for_each(|check| remove_check(edit, cx, check));
    });
}

fn is_bounds_check(func: &Function, inst: Value) -> bool {
    matches!(func.op(inst), Op::Check(check) if check.is_bounds())
}

fn objection(func: &Function, nest: &Nest, id: LoopId, prelude: &Prelude) -> Option<&'static str> {
    if nest.calls(func, id) {
        Some("made no copy of the loop without checks: its calls cost more than they do")
    } else if size(func, &nest.loops[id].blocks) > LARGEST_LOOP {
        Some("made no copy of the loop without checks: it is too large")
    } else if prelude
        .counter
        .and_then(|it| it.trips(func))
        .is_some_and(|trips| trips < FEWEST_TRIPS)
    {
        Some("made no copy of the loop without checks: it has too few iterations")
    } else {
        None
    }
}

fn version(
    builder: &mut Builder<'_>,
    cx: &Context<'_>,
    nest: &Nest,
    id: LoopId,
    prelude: &mut Prelude,
) {
    let (it, pos) = (&nest.loops[id], builder.pos);
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let mut copier = Copier::default();
    copier.copy_blocks(builder, &it.blocks);
    it.blocks.iter().for_each(|&block| builder.mark_cold(copier.block(block)));
    repair.add_copy(&copier);

    builder.pos = pos;
    let mut guards = Guards::open(builder, nest, id);
    guards.fallback.target = copier.block(it.header);
    prelude.emit(builder, &guards);
    let jump = builder.jump(guards.entry.target, &guards.entry.args);
    repair.finish(builder, cx.types);
    builder.place = Place::Before(jump);
    for inst in nest.insts(builder, id).collect::<Vec<_>>() {
        if prelude.evolution.is_invariant(inst)
            && builder.ty(inst) != Ty::Void
            && !builder.op(inst).is_constant()
        {
            let in_front = prelude.evolution.first(builder, inst);
            builder.replace(inst, in_front);
        }
    }
}

fn remove_check(edit: &mut Editor<'_>, cx: &Context<'_>, check: Value) {
    let why = |scope: Scope<'_>| {
        let operand = scope.describe(scope.func.arg(check, 0));
        Remark::new(format!(
            "removed the check of `{operand}` from the fast copy of the loop: it is tested in front"
        ))
        .rule("tested-in-front")
    };
    edit.rewrite(check, &why, |builder| checks::remove_check(builder, cx, check));
}
