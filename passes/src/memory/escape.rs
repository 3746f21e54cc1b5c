//! Escape analysis: moves to the stack each allocation that cannot outlive its place there.
//!
//! [`crate::analysis::escape`] finds how long each pointer is held, across calls too.
//!
//! Soundness: a stack slot is used again by the next iteration of its loop, and is gone when the
//! function returns. So an allocation moves only if nothing holds its class for longer than one
//! iteration of the loop that it is in, or than the call if it is in none. And as under Go, no
//! object on the heap points to it, which the collector counts on.

use ir::{
    Builder, Cfg, Dominators, Editor, EntityRef, Function, Loops, Op, Remark, Scope, Types, Value,
};

use crate::Context;
use crate::analysis::escape::{Flow, Lifetime};

const MAX_BYTES: u64 = 32 << 10;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    if !edit.blocks().flat_map(|block| edit.insts(block)).any(|inst| is_on_heap(edit, inst)) {
        return;
    }
    let cfg = Cfg::new(edit);
    let loops = Loops::new(&cfg, &Dominators::new(edit, &cfg));
    let mut flow = Flow::new(edit, &cfg, &loops, cx, None);
    let judge = |flow: &mut Flow<'_>, inst: Value| {
        let own = Lifetime::within(edit.block_of(inst).and_then(|block| loops.innermost(block)));
        match (flow.classes.lifetime(inst.index()), size(edit, cx.types, inst)) {
            (Lifetime::Escaped(by), _) if is_container(edit.op(by)) => {
                Err(("a pointer to it is stored in an object on the heap", Some(by)))
            }
            (Lifetime::Escaped(by), _) => {
                Err(("a pointer to it goes where it may outlive the call", Some(by)))
            }
            (Lifetime::Caller, _) => Err(("the caller gets a pointer to it", None)),
            (held, _) if held != own => {
                Err(("a pointer to it may outlive one iteration of its loop", None))
            }
            _ if !loops.is_reducible() => {
                Err(("`goto` makes a cycle here that is not a loop", None))
            }
            (_, None) => Err(("its size is not a constant", None)),
            (_, Some(bytes)) if bytes > MAX_BYTES => Err(("it is too large for the stack", None)),
            _ => Ok(()),
        }
    };
    let mut allocations = cfg.insts(edit);
    allocations.retain(|&inst| is_on_heap(edit, inst));
    flow.classes.propagate();
    let mut verdicts: Vec<_> = allocations.iter().map(|&it| (it, judge(&mut flow, it))).collect();
    // What stays on the heap keeps there all that it leads to, so one more look settles the rest.
    verdicts.iter().filter(|(_, verdict)| verdict.is_err()).for_each(|it| flow.leave_on_heap(it.0));
    flow.classes.propagate();
    for (inst, verdict) in verdicts.iter_mut().filter(|(_, verdict)| verdict.is_ok()) {
        *verdict = judge(&mut flow, *inst);
    }
    for (inst, verdict) in verdicts {
        match verdict {
            Ok(()) => {
                let when =
                    if matches!(edit.op(inst), Op::Builtin(..)) { ", if it is short" } else { "" };
                let why = |scope: Scope<'_>| {
                    Remark::new(format!(
                        "moved `{}` to the stack{when}: it does not escape",
                        scope.describe(inst)
                    ))
                    .rule("does-not-escape")
                };
                edit.rewrite(inst, &why, |builder| move_to_stack(builder, inst));
            }
            Err((why, by)) => edit.keep(inst, &|scope: Scope<'_>| {
                let remark = Remark::new(format!("`{}` stays on the heap", scope.describe(inst)))
                    .because(why)
                    .rule("escapes");
                by.into_iter().fold(remark, |remark, by| {
                    remark.note(format!("it gets away through `{}`", scope.describe(by)), by)
                })
            }),
        }
    }
}

fn is_on_heap(func: &Function, inst: Value) -> bool {
    match func.op(inst) {
        Op::New(_) | Op::NewArray(_) => true,
        // With nothing to hold, or a constant, these are static data.
        Op::Closure { on_stack, .. } => !on_stack && func.args(inst).len() > 0,
        Op::Builtin(builtin, of) => builtin.makes_text() && of != ir::IN_FRAME,
        Op::Box(_) => !func.op(func.arg(inst, 0)).is_constant(),
        _ => false,
    }
}

fn is_container(op: Op) -> bool {
    matches!(op, Op::New(_) | Op::NewArray(_) | Op::Box(_) | Op::Builtin(ir::Builtin::Append, _))
}

fn size(func: &Function, types: &Types, inst: Value) -> Option<u64> {
    match func.op(inst) {
        Op::NewArray(elem) => {
            Some(types.size(elem).max(1).saturating_mul(func.constant(func.arg(inst, 0))?))
        }
        Op::New(ty) | Op::Box(ty) | Op::Closure { layout: ty, .. } => Some(types.size(ty)),
        Op::Builtin(..) => Some(runtime::abi::TEXT_BUFFER_SIZE as u64),
        _ => None,
    }
}

fn move_to_stack(builder: &mut Builder<'_>, inst: Value) {
    let args: ir::Values = builder.args(inst).collect();
    let (op, operands) = match builder.op(inst) {
        Op::Closure { func, layout, .. } => {
            (Op::Closure { func, layout, on_stack: true }, &args[..])
        }
        Op::Builtin(builtin, _) => (Op::Builtin(builtin, ir::IN_FRAME), &args[..]),
        Op::Box(ty) => (Op::Slot { ty, count: 1, zeroed: false }, &[][..]),
        Op::New(ty) => (Op::Slot { ty, count: 1, zeroed: true }, &[][..]),
        Op::NewArray(ty) => {
            let count = builder.constant(args[0]).expect("its size is known") as u32;
            (Op::Slot { ty, count, zeroed: true }, &[][..])
        }
        op => unreachable!("{op:?} allocates nothing"),
    };
    let moved = builder.emit(op, builder.ty(inst), operands);
    if matches!(builder.op(inst), Op::Box(_)) {
        builder.effect(Op::Store, &[moved, args[0]]);
    }
    builder.replace(inst, moved);
}
