//! Stores that only some lanes make.
//!
//! The cheap way is to blend: load the old elements, and store them back in the lanes that are
//! off. But another goroutine may own those elements, and would lose what it wrote in between. So
//! we blend only where no program without a race can tell: the iteration writes the element
//! anyway, or nobody else can reach it. Elsewhere a vector of mixed lanes is stored lane by lane.

use ir::{Basic, BinOp, Block, Builder, Cmp, Edge, Function, Op, Place, Ty, Value, VectorOp};
use rustc_hash::FxHashSet;

use super::survey::Access;
use super::widen::Widener;
use super::widths::{mask_lane, size_of};
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::alias::Aliases;
use crate::analysis::distance::distance;
use crate::analysis::nest::Nest;

/// The stores that may blend. `blocks` are those of an innermost loop, in reverse postorder.
pub fn may_blend(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    aliases: &Aliases<'_>,
    blocks: &[(Block, bool)],
    accesses: &[Access],
) -> Vec<Value> {
    let stores = || accesses.iter().filter(|it| func.op(it.inst) == Op::Store);
    let is_written_anyway = |store: &Access| {
        let is_same = |it: &&Access| {
            it.size == store.size && distance(func, cx.types, it.address, store.address) == Some(0)
        };
        // The blocks by whose end the element is written on every path. The last is the latch.
        let mut written: FxHashSet<Block> =
            stores().filter(is_same).filter_map(|it| func.block_of(it.inst)).collect();
        for &(block, _) in &blocks[1..] {
            if nest.cfg.incoming(block).iter().all(|edge| written.contains(&edge.from)) {
                written.insert(block);
            }
        }
        blocks.last().is_some_and(|latch| written.contains(&latch.0))
    };
    let is_private =
        |store: &Access| aliases.is_private(func, aliases.access(func, store.inst).object);
    stores().filter(|it| is_written_anyway(it) || is_private(it)).map(|it| it.inst).collect()
}

/// Makes a store in the lanes of `mask`. `None` stands for every lane.
pub fn write(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    store: Value,
    mask: Option<Value>,
) {
    let (address, stored) =
        (widener.scalar(builder, builder.arg(store, 0)), widener.stored(builder, store));
    let Some(mask) = mask else { return copy_store(builder, store, address, stored) };
    let after = builder.create_block();
    // If no lane stores then nothing is written, since the memory may be read-only.
    go_on_if(builder, VectorOp::Any, mask, after);
    if widener.plan.blending.contains(&store) {
        let old = builder.emit(Op::Load, builder.ty(stored), &[address]);
        let blend = widener.select(builder, mask, stored, old);
        copy_store(builder, store, address, blend);
    } else {
        let mixed = builder.create_block();
        go_on_if(builder, VectorOp::All, mask, mixed);
        copy_store(builder, store, address, stored);
        builder.jump(after, &[]);
        builder.place = Place::End(mixed);
        lane_by_lane(builder, widener, store, address, stored, mask);
    }
    builder.jump(after, &[]);
    builder.place = Place::End(after);
}

fn copy_store(builder: &mut Builder<'_>, store: Value, address: Value, value: Value) {
    let copy = builder.effect(Op::Store, &[address, value]);
    builder.note_clone(copy, store);
}

/// Goes on in a new block if any lane of a mask is on, or if all are.
fn go_on_if(builder: &mut Builder<'_>, lanes: VectorOp, mask: Value, otherwise: Block) {
    let joined =
        Expr::Apply(Op::Vector(lanes), builder.ty(mask).lane(), vec![Expr::of(builder, mask)]);
    let (holds, next) = (joined.compare_with(Cmp::Ne, 0).emit(builder), builder.create_block());
    builder.branch(holds, Edge::new(next, &[]), Edge::new(otherwise, &[]));
    builder.place = Place::End(next);
}

/// Takes the vector and its mask apart by way of the stack. A lane that is off stores to the stack
/// again, so that there is no branch to guess.
fn lane_by_lane(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    store: Value,
    address: Value,
    stored: Value,
    mask: Value,
) {
    let (ty, lanes) = (builder.ty(builder.arg(store, 1)), widener.plan.lanes);
    let size = size_of(builder.ty(stored).lane());
    let mask = widener.resize(builder, mask, mask_lane(size));
    let [values, flags] = [stored, mask].map(|vector| {
        let slot = Op::Slot { ty: Basic::Uint8.id(), count: size * lanes, zeroed: false };
        let slot = widener.in_front(builder, |_, builder| builder.emit(slot, Ty::Ptr, &[]));
        builder.effect(Op::Store, &[slot, vector]);
        slot
    });
    let [zero, step, end] = [0, size, size * lanes].map(|bytes| builder.int(Ty::INT, bytes.into()));
    let (each, done) = (builder.create_block(), builder.create_block());
    builder.jump(each, &[zero]);

    builder.place = Place::End(each);
    let offset = builder.add_param(each, Ty::INT);
    let [element, spare, flag] =
        [address, values, flags].map(|base| builder.emit(Op::Offset, Ty::Ptr, &[base, offset]));
    let (value, flag) =
        (builder.emit(Op::Load, ty, &[spare]), builder.emit(Op::Load, Ty::BYTE, &[flag]));
    let is_on = Expr::of(builder, flag).compare_with(Cmp::Ne, 0).emit(builder);
    let target = builder.emit(Op::Select, Ty::Ptr, &[is_on, element, spare]);
    copy_store(builder, store, target, value);
    let next = builder.binary(BinOp::Add, offset, step);
    let goes_on = builder.compare(Cmp::Lt, next, end);
    builder.branch(goes_on, Edge::new(each, &[next]), Edge::new(done, &[]));
    builder.place = Place::End(done);
}
