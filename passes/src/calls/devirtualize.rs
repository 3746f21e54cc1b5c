//! Devirtualization: turns a dynamic call into a test and a direct call.
//!
//! We see the whole program, so we know every type that has a method, and every function that
//! becomes a value. Where a call has only a few targets, each gets a guard and a call that `inline`
//! can then open. Where it has many, a profile may name the few that count. Compare Dean, Grove and Chambers, "Optimization of Object-Oriented Programs Using
//! Static Class Hierarchy Analysis" (1995).
//!
//! Soundness: the original call stays as the last resort, so nothing rests on the list being whole.

use ir::{
    Builder, Cfg, Dominators, Edge, Editor, Function, Loops, Op, Place, Remark, Scope, Ty, Types,
    Value, Values, part,
};

use crate::Context;
use crate::analysis::known;
use crate::analysis::targets::{MAX_TARGETS, Target, gives};

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let is_dynamic = |func: &Function, inst| {
        func.op(inst).is_call() && known::callee(func, cx.types, inst).is_none()
    };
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
    let Some(mut targets) = cx.plan.targets.few(cx.program, edit, call) else {
        return edit.keep(call, &|_: Scope<'_>| {
            Remark::new(format!(
                "kept a dynamic call: it has more than {MAX_TARGETS} possible targets"
            ))
        });
    };
    targets.retain(|target| pays(edit, cx, call, target, is_in_loop));
    if targets.is_empty() {
        return edit.keep(call, &"kept a dynamic call: none of its targets would be inlined here");
    }
    let why = |_: Scope<'_>| {
        let name = |target: &Target| match target.guard {
            Op::HasType { concrete, .. } => format!("the type is `{}`", cx.types.display(concrete)),
            _ => format!("the function is `{}`", cx.program.short_name(target.code)),
        };
        let cases: Vec<String> = targets.iter().map(name).collect();
        Remark::new(format!("made the call direct where {}", cases.join(", or ")))
            .rule("guarded-call")
    };
    edit.rewrite(call, &why, |builder| guard(builder, cx.types, call, &targets));
}

fn pays(func: &Function, cx: &Context<'_>, call: Value, target: &Target, is_in_loop: bool) -> bool {
    let callee = &cx.program.funcs[target.code];
    let Some(summary) = cx.summary(target.code).filter(|_| !callee.attributes.noinline) else {
        return false;
    };
    // A function value that was passed in may yet become known, once this function is inlined.
    // Guards for all but the simplest targets would only make it too large for that.
    let may_become_known =
        func.op(call) == Op::CallClosure && func.op(func.arg(call, 0)) != Op::Load;
    let is_hot = cx.program.is_hot(func, call);
    super::inline::is_worth_a_guard(summary.weight, is_in_loop, is_hot)
        && (summary.weight.is_leaf() || !may_become_known)
        && gives(cx.types, callee, func.ty(call))
}

fn guard(builder: &mut Builder<'_>, types: &Types, call: Value, targets: &[Target]) {
    let (op, ty, dynamic_args) =
        (builder.op(call), builder.ty(call), builder.args(call).collect::<Values>());
    let mut direct_args = dynamic_args.clone();
    if op != Op::CallClosure {
        direct_args[0] = builder.extract(types, dynamic_args[0], part::DATA_WORD);
    }
    let mut block = builder.current_block();
    let done = builder.split_block(call);
    let call_and_go_on = |builder: &mut Builder<'_>, block, op, args: &[Value]| {
        builder.place = Place::End(block);
        let result = builder.emit(op, ty, args);
        builder.jump(done, &[result][..usize::from(ty != Ty::Void)]);
    };
    for target in targets {
        let (direct, next) = (builder.create_block(), builder.create_block());
        builder.place = Place::End(block);
        let matches = builder.emit(target.guard, Ty::Bool, &dynamic_args[..1]);
        builder.branch(matches, Edge::new(direct, &[]), Edge::new(next, &[]));
        call_and_go_on(builder, direct, Op::Call(target.code), &direct_args);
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
