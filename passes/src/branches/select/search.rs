//! Branches that steer a search through memory, as in a binary search.
//!
//! While the elements are in the cache, a conditional move is up to four times as fast as a branch
//! that cannot be guessed. Beyond it, each miss would wait for the one before, whereas a guess lets
//! the next load start early, and is right half the time. So the size of the array decides.

use ir::{Block, Builder, Cmp, Edge, Function, Loops, Op, Place, Value};

use super::{Arm, join};
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::distance::distance;
use crate::analysis::extent::Extent;
use crate::transform::copy::Copier;

/// Up to this many bytes, the conditional move was measured to be the faster.
const CACHED_BYTES: u64 = 4 << 20;
/// How many values behind a condition are looked at.
const FUEL: usize = 32;

/// An array is small if it has at most this many elements.
pub type Smallness = (Extent, u64);

/// The load that a branch tests, if the branch chooses between far places for the next iteration
/// to load from. The neighbours that a merge or a heap chooses between share a line of the cache.
pub fn steered_load(
    func: &Function,
    cx: &Context<'_>,
    loops: &Loops,
    branch: Value,
    arms: &[Arm; 2],
) -> Option<Value> {
    let id = loops.innermost(func.block_of(branch)?)?;
    let (it, [then, otherwise]) = (&loops[id], [&arms[0].onward, &arms[1].onward]);
    let becomes = |chosen: Value, variable: Value| {
        // Earlier conversions may have changed the back edges.
        let edges = it.blocks.iter().flat_map(|&block| func.edges(block));
        let mut back = edges.filter(|&edge| func.target(edge) == it.header);
        let index = func.param_index(variable).expect("it is a parameter");
        chosen == variable || back.any(|edge| func.edge_arg(edge, index) == chosen)
    };
    let jumps_far = |variable: Value| {
        let mut choices =
            func.params(then.target).iter().zip(then.args.iter().zip(&otherwise.args));
        choices.any(|(&chosen, (&a, &b))| {
            becomes(chosen, variable) && distance(func, cx.types, a, b).is_none()
        })
    };
    // Back from the condition to the loop's variables, with the last load on the way.
    let mut pending = vec![(func.arg(branch, 0), None)];
    for _ in 0..FUEL {
        let (value, load) = pending.pop()?;
        match func.op(value) {
            _ if loops.is_invariant(func, id, value) => {}
            Op::Param if load.is_some() && func.block_of(value) == Some(it.header) => {
                if jumps_far(value) {
                    return load;
                }
            }
            op => {
                let load = if op == Op::Load { Some(value) } else { load };
                pending.extend(func.args(value).map(|arg| (arg, load)));
            }
        }
    }
    None
}

/// How to tell whether the array that a load reads is small, if its length is in sight.
pub fn smallness(func: &Function, cx: &Context<'_>, load: Value) -> Option<Smallness> {
    let mut address = func.arg(load, 0);
    while let Op::FieldAddr { .. } = func.op(address) {
        address = func.arg(address, 0);
    }
    let Op::ElemAddr(elem) = func.op(address) else { return None };
    Some((Extent::of(func, cx, address)?, CACHED_BYTES / cx.types.size(elem).max(1)))
}

/// Leaves the branch for a large array, and gives a small one a copy of both arms.
pub fn convert_if(
    builder: &mut Builder<'_>,
    (extent, most): Smallness,
    block: Block,
    arms: &[Arm; 2],
) {
    let branch = builder.terminator(block);
    let (branching, choosing) = (builder.split_block(branch), builder.create_block());
    builder.place = Place::End(block);
    let length = extent.emit(builder, |_, value| value);
    let is_small = Expr::of(builder, length).compare_with(Cmp::Le, most.into()).emit(builder);
    builder.branch(is_small, Edge::new(choosing, &[]), Edge::new(branching, &[]));

    builder.place = Place::End(choosing);
    let mut copier = Copier::default();
    arms.iter().flat_map(|arm| arm.block).for_each(|arm| copier.copy_body(builder, arm));
    let [then, otherwise] = [0, 1].map(|index| {
        let Edge { target, args } = &arms[index].onward;
        Edge { target: *target, args: args.iter().map(|&arg| copier.value(arg)).collect() }
    });
    builder.pos = builder.pos(branch);
    join(builder, builder.arg(branch, 0), [&then, &otherwise]);
}
