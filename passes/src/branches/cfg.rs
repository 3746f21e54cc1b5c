//! Control-flow simplification: removes the jumps and blocks that decide nothing.
//!
//! Inlining and folding leave chains of blocks behind. Three rewrites tidy them, as in Cooper and
//! Torczon's "Clean": an edge to a block that only jumps goes where the jump does; a branch whose
//! edges are the same becomes a jump; and a block joins the only one that leads to it.

use ir::{Block, Cfg, Edge, EdgeId, Editor, Function, Kind, Op, Values};

use crate::Context;

pub fn run(edit: &mut Editor<'_>, _: &Context<'_>) {
    let mut cfg = Cfg::new(edit);
    if cfg.order().len() == 1 {
        return;
    }
    // Backward, so that a chain of empty blocks is already short when an edge comes to it.
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        changed |= skip_empty_successors(edit, block);
        changed |= drop_pointless_branch(edit, block);
    }
    if changed {
        cfg = Cfg::new(edit);
    }
    for &block in cfg.order() {
        while edit.is_terminated(block) && absorb_successor(edit, &cfg, block) {}
    }
}

fn skip_empty_successors(edit: &mut Editor<'_>, block: Block) -> bool {
    let mut changed = false;
    for id in edit.edges(block) {
        if let Some(edge) = onward_edge(edit, id) {
            let jump = edit.terminator(edit.target(id));
            let why = Kind::EmptyBlockSkipped;
            changed |= edit.rewrite(jump, &why, |builder| builder.set_edge(id, edge)).is_some();
        }
    }
    changed
}

/// Where an edge leads next, if its target is a lone jump. A target with parameters stays, since
/// the code that it dominates may use them.
fn onward_edge(func: &Function, id: EdgeId) -> Option<Edge> {
    let middle = func.target(id);
    let is_lone_jump =
        func.params(middle).is_empty() && func.op(func.first_inst(middle)?) == Op::Jump;
    let onward = is_lone_jump.then(|| func.edge(EdgeId { from: middle, index: 0 }))?;
    (onward.target != middle).then_some(onward)
}

fn drop_pointless_branch(edit: &mut Editor<'_>, block: Block) -> bool {
    let first = EdgeId { from: block, index: 0 };
    let same = |other| {
        edit.target(other) == edit.target(first) && edit.edge_args(other).eq(edit.edge_args(first))
    };
    let terminator = edit.terminator(block);
    if !matches!(edit.op(terminator), Op::Branch | Op::Switch) || !edit.edges(block).all(same) {
        return false;
    }
    let edge = edit.edge(first);
    let why = Kind::PointlessBranch;
    let rewritten = edit.rewrite(terminator, &why, |builder| {
        builder.reopen(block);
        builder.jump(edge.target, &edge.args);
    });
    rewritten.is_some()
}

/// Joining blocks changes no other block's number of incoming edges, so `cfg` stays good for that.
fn absorb_successor(edit: &mut Editor<'_>, cfg: &Cfg, block: Block) -> bool {
    let jump = edit.terminator(block);
    if edit.op(jump) != Op::Jump {
        return false;
    }
    let Edge { target, args } = edit.edge(EdgeId { from: block, index: 0 });
    if cfg.incoming(target).len() != 1 {
        return false;
    }
    let why = Kind::BlocksJoined;
    let rewritten = edit.rewrite(jump, &why, |builder| {
        builder.reopen(block);
        let params = Values::from_slice(builder.params(target));
        params.into_iter().zip(args).rev().for_each(|(param, arg)| builder.replace(param, arg));
        builder.move_rest(builder.first_inst(target).expect("a block has a terminator"), block);
        builder.remove_block(target);
    });
    rewritten.is_some()
}
