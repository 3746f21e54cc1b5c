//! Vectorization: runs several iterations of a loop at once, one in each lane of a vector.
//!
//! A vector loop is put in front of the original, which finishes the iterations that are left
//! over, or runs them all if a test in front fails. `survey` decides whether a loop qualifies, with
//! `reductions`, `overlap` and `widths`. `skeleton` builds the new loop, `predicate` its body,
//! `widen` each instruction, and `stores` each store. For a loop around other loops there are `outer` and `lockstep`.
//!
//! Soundness: every check is tested in front, so the vector loop cannot panic. No lane reads or
//! writes what an earlier lane has still to write or read. Each lane computes exactly what its
//! iteration would have. Only sums of integers change their order, so floats stay the same to the bit.
//! Nothing is written that the original loop would not write, since another goroutine may own it.

mod lockstep;
mod outer;
mod overlap;
mod predicate;
mod reductions;
mod serial;
mod skeleton;
mod stores;
mod survey;
mod widen;
mod widths;

use ir::{Editor, Op, Remark, Scope, Value};

use crate::Context;
use crate::analysis::nest::{Order, for_each_loop};
use crate::transform::guards::{bottom_counter, is_fallback};

/// Why a loop stays scalar. `{}` in the text stands for the value.
#[derive(Clone, Copy)]
struct Refusal(&'static str, Value);

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if edit.attributes.initializer {
        return;
    }
    // Outer loops first, as the inner loop of a filter is often too short to fill a vector.
    for_each_loop(edit, Order::OuterFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        let has_vectors = nest.insts(edit, id).any(|inst| edit.ty(inst).lanes() > 1);
        if has_vectors
            || is_fallback(nest, id)
            || it.blocks.iter().any(|&block| nest.loops.depth(block) > it.depth + 1)
        {
            return;
        }
        // What `split` puts around a loop has no counter, and a remark on it would only confuse.
        if !it.is_innermost && bottom_counter(edit, cx, nest, id).is_none() {
            return;
        }
        let subject = nest.subject(edit, id);
        match survey::survey(edit, cx, nest, id) {
            Ok((mut plan, outer)) => {
                let (lanes, tests) = (plan.lanes, plan.overlaps.len());
                let why = |_: Scope<'_>| {
                    let remark = Remark::new(format!(
                        "vectorized the loop: it runs {lanes} iterations at once"
                    ))
                    .rule("vectorize");
                    if tests == 0 {
                        remark
                    } else {
                        remark
                            .note("its slices may overlap, so that is tested in front of it", None)
                    }
                };
                edit.rewrite(subject, &why, |builder| {
                    skeleton::build(builder, cx, nest, id, &mut plan, outer.as_ref())
                });
            }
            Err(Refusal(reason, value)) => edit.keep(subject, &|scope: Scope<'_>| {
                let reason = reason.replace("{}", &name(scope, value));
                Remark::new(format!("did not vectorize the loop: {reason}"))
                    .rule("not-vectorized")
                    .note("this is in the way", value)
            }),
        }
    });
}

/// A value in the programmer's own words, or failing those, by its kind.
fn name(scope: Scope<'_>, value: Value) -> String {
    match (scope.describe(value), scope.func.op(value)) {
        (text, _) if text != value.to_string() => format!("`{text}`"),
        (_, Op::ElemAddr(_) | Op::FieldAddr { .. } | Op::Offset) => "an access".to_string(),
        (_, Op::Param) => "a variable".to_string(),
        (_, op) => format!("one `{}`", op.name()),
    }
}
