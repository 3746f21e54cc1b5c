//! Puts a callee's body in the place of a call. Parameters become the call's arguments, and each
//! `return` becomes a jump to what followed the call.

use ir::{
    Block, Builder, Cfg, FuncId, Function, InlineSite, Op, Place, Types, Value, Values, part,
};

use crate::transform::copy::Copier;

pub fn splice<'a>(
    builder: &mut Builder<'_>,
    types: &Types,
    call: Value,
    id: FuncId,
    callee: &'a Function,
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
        copy_graph(builder, &mut copier, call, callee)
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
    copier: &mut Copier<'_>,
    call: Value,
    callee: &Function,
) -> Values {
    let head = builder.block_of(call).expect("the call is in a block");
    let tail = builder.split_block(call);
    if builder.is_cold(head) {
        builder.mark_cold(tail);
    }
    let cfg = Cfg::new(callee);
    let is_return = |&block: &Block| callee.op(callee.terminator(block)) == Op::Return;
    let returns: Vec<Block> = cfg.order().iter().copied().filter(is_return).collect();
    // A lone return dominates the tail, which can use its operands as they are.
    let merged = if returns.len() == 1 { &[][..] } else { &callee.signature.results };
    let params: Values = merged.iter().map(|&ty| builder.add_param(tail, ty)).collect();

    cfg.order()[1..].iter().for_each(|&block| _ = copier.start_block(builder, block));
    for &block in cfg.order() {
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
    if let [only] = returns[..] { returned(copier, callee, only) } else { params }
}

fn returned(copier: &Copier<'_>, callee: &Function, block: Block) -> Values {
    callee.args(callee.terminator(block)).map(|result| copier.value(result)).collect()
}
