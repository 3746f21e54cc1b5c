//! Puts a callee's body in the place of a call. Parameters become the call's arguments, and each
//! `return` becomes a jump to what followed the call. An edge to a block that is left out leads to
//! the call itself.

use ir::{Block, Builder, FuncId, Function, InlineSite, Op, Place, Types, Value, Values, part};
use rustc_hash::FxHashSet;

use crate::transform::copy::Copier;

/// `blocks` are those to copy, in reverse postorder.
pub fn splice<'a>(
    builder: &mut Builder<'_>,
    types: &Types,
    call: Value,
    id: FuncId,
    callee: &'a Function,
    blocks: &[Block],
) -> Copier<'a> {
    let mut copier = Copier::inlining(callee, InlineSite { callee: id, call: builder.pos(call) });
    let mut args: Values = builder.args(call).collect();
    if matches!(builder.op(call), Op::CallMethod { .. }) {
        args[0] = builder.extract(types, args[0], part::DATA_WORD);
    }
    callee
        .params(Function::ENTRY)
        .iter()
        .zip(args)
        .for_each(|(&param, arg)| copier.map(param, arg));

    let results = if callee.op(callee.terminator(Function::ENTRY)) == Op::Return {
        copier.copy_body(builder, Function::ENTRY);
        returned(&copier, callee, Function::ENTRY)
    } else {
        copy_graph(builder, types, &mut copier, call, callee, blocks)
    };
    builder.go_to(call);
    match results[..] {
        [] => builder.remove(call),
        [result] => builder.replace(call, result),
        _ => {
            let tuple = builder.emit(Op::Pack, builder.ty(call), &results);
            builder.replace(call, tuple);
        }
    }
    copier
}

/// Leaves the call at the top of a new block, which the copy leads to. Returns its results.
fn copy_graph(
    builder: &mut Builder<'_>,
    types: &Types,
    copier: &mut Copier<'_>,
    call: Value,
    callee: &Function,
    blocks: &[Block],
) -> Values {
    let head = builder.block_of(call).expect("the call is in a block");
    let tail = builder.split_block(call);
    if builder.is_cold(head) {
        builder.mark_cold(tail);
    }
    let is_return = |&block: &Block| callee.op(callee.terminator(block)) == Op::Return;
    let returns: Vec<Block> = blocks.iter().copied().filter(is_return).collect();
    let copied: FxHashSet<Block> = blocks.iter().copied().collect();
    let is_whole =
        blocks.iter().flat_map(|&it| callee.successors(it)).all(|it| copied.contains(&it));
    // A lone return dominates the tail, which can use its operands as they are.
    let only = returns.first().filter(|_| is_whole && returns.len() == 1);
    let merged = if only.is_some() { &[][..] } else { &callee.signature.results };
    let params: Values = merged.iter().map(|&ty| builder.add_param(tail, ty)).collect();

    if !is_whole {
        copier.detour = Some(call_after_all(builder, types, call, tail));
    }
    blocks[1..].iter().for_each(|&block| _ = copier.start_block(builder, block));
    for &block in blocks {
        builder.place =
            Place::End(if block == Function::ENTRY { head } else { copier.block(block) });
        copier.copy_body(builder, block);
        if is_return(&block) {
            copier.take_position(builder, callee.terminator(block));
            builder.jump(tail, &returned(copier, callee, block)[..params.len()]);
        } else {
            copier.copy_terminator(builder, block);
        }
    }
    only.map_or(params, |&only| returned(copier, callee, only))
}

/// A block that makes the call and goes on to `tail`. It is cold, so that it is not opened again.
fn call_after_all(builder: &mut Builder<'_>, types: &Types, call: Value, tail: Block) -> Block {
    let (block, args) = (builder.create_block(), builder.args(call).collect::<Values>());
    builder.mark_cold(block);
    (builder.place, builder.pos) = (Place::End(block), builder.pos(call));
    let result = builder.emit(builder.op(call), builder.ty(call), &args);
    let results: Values = match builder.params(tail).len() as u32 {
        1 => Values::from_slice(&[result]),
        count => (0..count).map(|index| builder.extract(types, result, index)).collect(),
    };
    builder.jump(tail, &results);
    block
}

fn returned(copier: &Copier<'_>, callee: &Function, block: Block) -> Values {
    callee.args(callee.terminator(block)).map(|result| copier.value(result)).collect()
}
