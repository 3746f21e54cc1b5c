//! Devirtualization: turns a call through an interface into a test of the type and a direct call.
//!
//! We see the whole program, so we know every type that has the method. Where there are only a
//! few, each gets a guard and a call that `inline` can then open. Compare Dean, Grove and Chambers,
//! "Optimization of Object-Oriented Programs Using Static Class Hierarchy Analysis" (1995).
//!
//! Soundness: the original call stays as the last resort, so nothing rests on the list being whole.

use ir::{
    Builder, Cfg, Dominators, Edge, Editor, FuncId, Loops, Op, Place, Remark, Scope, Ty, TypeId,
    Types, Value, Values, part,
};

use crate::Context;
use crate::analysis::call_graph::MAX_IMPLEMENTATIONS;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let is_dynamic = |edit: &Editor<'_>, inst| matches!(edit.op(inst), Op::CallMethod { .. });
    if !edit.blocks().flat_map(|block| edit.insts(block)).any(|inst| is_dynamic(edit, inst)) {
        return;
    }
    let cfg = Cfg::new(edit);
    let loops = Loops::new(&cfg, &Dominators::new(edit, &cfg));
    // A last resort is cold, so it is not guarded again. Going backward keeps each split short.
    for &block in cfg.order() {
        let insts = edit.insts_backward(block).filter(|_| !edit.is_cold(block));
        let calls: Vec<Value> = insts.filter(|&inst| is_dynamic(edit, inst)).collect();
        calls.into_iter().for_each(|call| visit(edit, cx, call, loops.depth(block) > 0));
    }
}

fn visit(edit: &mut Editor<'_>, cx: &Context<'_>, call: Value, is_in_loop: bool) {
    let Op::CallMethod { interface, method } = edit.op(call) else { return };
    let Some(mut targets) = cx.implementations.few(cx.types, interface, method) else {
        return edit.keep(call, &|_: Scope<'_>| {
            Remark::new(format!(
                "kept a dynamic call: more than {MAX_IMPLEMENTATIONS} types have this method"
            ))
        });
    };
    targets.retain(|&(_, code)| {
        !cx.callee(code).attributes.noinline
            && cx.summary(code).is_some_and(|it| it.weight.is_worth_a_guard(is_in_loop))
    });
    if targets.is_empty() {
        return edit.keep(call, &"kept a dynamic call: none of its targets would be inlined here");
    }
    let why = |_: Scope<'_>| {
        let names: Vec<String> =
            targets.iter().map(|&(ty, _)| format!("`{}`", cx.types.display(ty))).collect();
        Remark::new(format!("called the method directly where the type is {}", names.join(" or ")))
            .rule("guarded-call")
    };
    edit.rewrite(call, &why, |builder| guard(builder, cx.types, call, interface, &targets));
}

fn guard(
    builder: &mut Builder<'_>,
    types: &Types,
    call: Value,
    interface: TypeId,
    targets: &[(TypeId, FuncId)],
) {
    let (op, ty, dynamic_args) =
        (builder.op(call), builder.ty(call), builder.args(call).collect::<Values>());
    let mut direct_args = dynamic_args.clone();
    direct_args[0] = builder.extract(types, dynamic_args[0], part::DATA_WORD);
    let mut block = builder.current_block();
    let done = builder.split_block(call);
    let call_and_go_on = |builder: &mut Builder<'_>, block, op, args: &[Value]| {
        builder.place = Place::End(block);
        let result = builder.emit(op, ty, args);
        builder.jump(done, &[result][..usize::from(ty != Ty::Void)]);
    };
    for &(concrete, code) in targets {
        let (direct, next) = (builder.create_block(), builder.create_block());
        builder.place = Place::End(block);
        let matches =
            builder.emit(Op::HasType { concrete, interface }, Ty::Bool, &dynamic_args[..1]);
        builder.branch(matches, Edge::new(direct, &[]), Edge::new(next, &[]));
        call_and_go_on(builder, direct, Op::Call(code), &direct_args);
        block = next;
    }
    builder.mark_cold(block);
    call_and_go_on(builder, block, op, &dynamic_args);
    if ty == Ty::Void {
        builder.remove(call);
    } else {
        let result = builder.add_param(done, ty);
        builder.replace(call, result);
    }
}
