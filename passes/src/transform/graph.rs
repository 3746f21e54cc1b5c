//! Small changes to the graph of blocks.

use ir::{Block, Builder, Edge, EdgeId, Loop, Op, Place, Value, Values};

use crate::analysis::stretch::Stretch;

/// The one block from which a loop is entered, and which leads nowhere else. It is made if need be.
pub fn preheader(builder: &mut Builder<'_>, it: &Loop) -> Block {
    match it.entries[..] {
        // An earlier call may have split the edge already.
        [entry] if builder.target(entry) != it.header => builder.target(entry),
        [entry] if builder.op(builder.terminator(entry.from)) == Op::Jump => entry.from,
        [entry] => builder.split_edge(entry),
        _ if builder.target(it.entries[0]) != it.header => builder.target(it.entries[0]),
        _ => {
            let (block, params) = block_like(builder, it.header);
            it.entries.iter().for_each(|&entry| redirect(builder, entry, block));
            let place = std::mem::replace(&mut builder.place, Place::End(block));
            builder.jump(it.header, &params);
            builder.place = place;
            block
        }
    }
}

/// A new empty block with parameters like those of `model`.
pub fn block_like(builder: &mut Builder<'_>, model: Block) -> (Block, Values) {
    let (block, models) = (builder.create_block(), Values::from_slice(builder.params(model)));
    let like = |&model: &Value| {
        let pos = builder.pos(model);
        let pos = std::mem::replace(&mut builder.pos, pos);
        let param = builder.add_param(block, builder.ty(model));
        builder.pos = pos;
        builder.variable(model).into_iter().for_each(|name| builder.name(param, name));
        param
    };
    (block, models.iter().map(like).collect())
}

/// Sends an edge to another block, with the same arguments.
pub fn redirect(builder: &mut Builder<'_>, id: EdgeId, target: Block) {
    let Edge { args, .. } = builder.edge(id);
    builder.set_edge(id, Edge { target, args });
}

/// Turns a branch or switch into a jump along one of its edges.
pub fn always_take(builder: &mut Builder<'_>, id: EdgeId) {
    let edge = builder.edge(id);
    builder.reopen(id.from);
    builder.jump(edge.target, &edge.args);
}

/// Moves the region of a stretch with one exit out of the loop, to just before the instruction
/// `next`. Returns the block that then starts with `next`.
pub fn move_region(builder: &mut Builder<'_>, stretch: &Stretch, next: Value) -> Block {
    let join = stretch.join.expect("the stretch is closed");
    let before = builder.block_of(next).expect("it is in a block");
    let (after, params) = block_like(builder, join);
    builder.move_rest(next, after);
    let edges: Vec<EdgeId> = stretch.blocks().flat_map(|block| builder.edges(block)).collect();
    for edge in edges {
        if builder.target(edge) == join {
            redirect(builder, edge, after);
        }
    }
    builder.move_to(builder.terminator(stretch.head), Place::End(before));
    let old = Values::from_slice(builder.params(join));
    old.into_iter().zip(params).for_each(|(old, new)| builder.replace(old, new));
    builder.place = Place::End(stretch.head);
    builder.jump(join, &[]);
    after
}
