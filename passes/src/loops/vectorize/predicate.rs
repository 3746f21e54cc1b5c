//! Writes the body of an innermost loop as straight code. Every block runs in every lane, under a
//! mask that says which iterations would have run it. Where paths meet, the masks choose.

use ir::{BinOp, Block, Builder, EdgeId, Op, UnOp, Value};
use rustc_hash::FxHashMap;

use super::stores;
use super::widen::Widener;
use super::widths::{mask_lane, size_of};
use crate::analysis::nest::Nest;

/// The mask of each block. `None` stands for every lane.
type Masks = FxHashMap<Block, Option<Value>>;

pub fn write_body(builder: &mut Builder<'_>, nest: &Nest, widener: &mut Widener<'_>) {
    let mut masks = Masks::default();
    for (index, (block, always)) in widener.plan.blocks.clone().into_iter().enumerate() {
        let incoming = if index == 0 { &[] } else { nest.cfg.incoming(block) };
        let arrivals: Vec<(EdgeId, Option<Value>)> = incoming
            .iter()
            .map(|&edge| (edge, edge_mask(builder, widener, &masks, edge)))
            .collect();
        let each: Option<Vec<Value>> = arrivals.iter().map(|arrival| arrival.1).collect();
        let mask = each.filter(|_| !always).and_then(|each| {
            each.into_iter().reduce(|a, b| combine(builder, widener, BinOp::Or, a, b))
        });
        masks.insert(block, mask);
        let values: Vec<Value> = if index == 0 {
            builder.insts(block).collect()
        } else {
            builder.values(block).collect()
        };
        for value in values {
            builder.pos = builder.pos(value);
            let is_needed =
                widener.plan.needed.contains(&value) && !widener.plan.widths.shape(value).is_splat;
            let access = widener.plan.accesses.iter().find(|access| access.inst == value).copied();
            match (builder.op(value), access) {
                (Op::Store, _) => stores::write(builder, widener, value, mask),
                (_, Some(access)) => widener.load(builder, access),
                _ if !is_needed => {}
                (Op::Param, _) => choose(builder, widener, value, &arrivals),
                _ => widener.compute(builder, value),
            }
        }
    }
}

fn edge_mask(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    masks: &Masks,
    edge: EdgeId,
) -> Option<Value> {
    let (terminator, before) = (builder.terminator(edge.from), masks[&edge.from]);
    if builder.op(terminator) == Op::Jump {
        return before;
    }
    let mut taken = widener.mask(builder, builder.arg(terminator, 0));
    if edge.index == 1 {
        taken = builder.emit(Op::Unary(UnOp::Not), builder.ty(taken), &[taken]);
    }
    Some(before.map_or(taken, |before| combine(builder, widener, BinOp::And, before, taken)))
}

fn combine(
    builder: &mut Builder<'_>,
    widener: &Widener<'_>,
    op: BinOp,
    a: Value,
    b: Value,
) -> Value {
    let lane = mask_lane(size_of(builder.ty(a).lane()).max(size_of(builder.ty(b).lane())));
    let [a, b] = [a, b].map(|mask| widener.resize(builder, mask, lane));
    builder.binary(op, a, b)
}

/// A parameter is whatever most edges pass, except in the lanes that came by another.
fn choose(
    builder: &mut Builder<'_>,
    widener: &mut Widener<'_>,
    param: Value,
    arrivals: &[(EdgeId, Option<Value>)],
) {
    let (index, lane) = (
        builder.param_index(param).expect("it is a parameter"),
        widener.plan.widths.shape(param).lane,
    );
    let passed: Vec<Value> =
        arrivals.iter().map(|&(edge, _)| builder.edge_arg(edge, index)).collect();
    let popularity = |&value: &Value| {
        (
            passed.iter().filter(|&&other| other == value).count(),
            widener.plan.widths.shape(value).is_splat,
        )
    };
    let usual = passed.iter().copied().max_by_key(popularity).expect("the block is reachable");
    let mut chosen = widener.vector(builder, usual, lane);
    for (&value, &(_, mask)) in passed.iter().zip(arrivals).filter(|(value, _)| **value != usual) {
        let vector = widener.vector(builder, value, lane);
        chosen = mask.map_or(vector, |mask| widener.select(builder, mask, vector, chosen));
    }
    widener.define(builder, param, chosen);
}
