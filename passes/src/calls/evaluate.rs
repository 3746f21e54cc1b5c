//! Compile-time evaluation: runs a call whose arguments are all constants, and keeps its result.
//!
//! `fold` sees one pass through a loop. This runs the loop, in the interpreter of `ir`.
//!
//! Soundness: the interpreter has no world outside the call. It stops at a package-level variable,
//! at the runtime, at a `//go:noinline` function and at a panic, and then the call stays. A call
//! that it finishes has therefore done nothing but give its result, and always gives the same.

use ir::interpret::{Interpreter, Stop, Words};
use ir::{Builder, Editor, FuncId, Function, Op, Remark, Scope, Ty, Types, Value, Values};

use crate::Context;

/// How many instructions the calls of one function may run in all.
const FUEL: u64 = 8_000;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let insts = edit.blocks().flat_map(|block| edit.insts(block));
    let calls: Vec<(Value, FuncId)> =
        insts.filter_map(|inst| Some((inst, candidate(edit, cx, inst)?))).collect();
    let bodies = |id| Some(cx.callee(id)).filter(|callee| !callee.attributes.noinline);
    let mut fuel = FUEL;
    for (call, callee) in calls {
        if !edit.args(call).all(|arg| is_known(edit, arg)) {
            continue;
        }
        // Half at most, so that one long call does not starve the others.
        let allowance = fuel / 2;
        let mut interpreter = Interpreter::new(cx.program, &bodies, allowance);
        let args: Result<Vec<Words>, Stop> =
            edit.args(call).map(|arg| words(edit, &mut interpreter, arg)).collect();
        let outcome = args.and_then(|args| interpreter.call(callee, args));
        let steps = allowance - interpreter.fuel;
        fuel -= steps;
        let name = cx.program.short_name(callee);
        match outcome {
            Ok(result) => {
                let why = |scope: Scope<'_>| {
                    let text = format!(
                        "ran `{name}` at compile time, in {steps} steps: its arguments are constants"
                    );
                    Remark::new(text).rule("constant-call").caused_by(scope.func.args(call))
                };
                edit.rewrite(call, &why, |builder| {
                    let constant = materialize(
                        builder,
                        cx.types,
                        builder.ty(call),
                        &mut result.iter().copied(),
                    );
                    builder.replace(call, constant);
                });
            }
            Err(stop) => edit.keep(call, &|_: Scope<'_>| {
                Remark::new(format!("did not run `{name}` at compile time: {}", obstacle(&stop)))
            }),
        }
    }
}

/// The callee, if the call gives only numbers. An address would mean nothing at run time.
fn candidate(func: &Function, cx: &Context<'_>, inst: Value) -> Option<FuncId> {
    let Op::Call(id) = func.op(inst) else { return None };
    let gives_numbers = func.ty(inst) != Ty::Void
        && cx.types.scalars(func.ty(inst)).iter().all(|&(_, ty)| ty != Ty::Ptr);
    let callee = &cx.program.funcs[id];
    (gives_numbers && callee.has_body() && !callee.attributes.noinline).then_some(id)
}

fn is_known(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Const(_) | Op::String(_) => true,
        Op::Pack => func.args(value).all(|part| is_known(func, part)),
        _ => false,
    }
}

fn words(func: &Function, interpreter: &mut Interpreter<'_>, value: Value) -> Result<Words, Stop> {
    match func.op(value) {
        Op::Pack => func.args(value).try_fold(Words::new(), |mut all, part| {
            all.extend(words(func, interpreter, part)?);
            Ok(all)
        }),
        constant => interpreter.constant(constant),
    }
}

fn materialize(
    builder: &mut Builder<'_>,
    types: &Types,
    ty: Ty,
    words: &mut dyn Iterator<Item = u64>,
) -> Value {
    if !ty.is_composite() {
        return builder.emit(Op::Const(words.next().expect("a word for each scalar")), ty, &[]);
    }
    let parts: Values =
        types.parts(ty).iter().map(|part| materialize(builder, types, part.1, words)).collect();
    builder.emit(Op::Pack, ty, &parts)
}

fn obstacle(stop: &Stop) -> &'static str {
    match stop {
        Stop::Check(..) | Stop::Panic | Stop::Undefined(_) => "it panics",
        Stop::OutOfFuel => "it takes too long",
        Stop::Unsupported(Op::Global(_)) => "it uses a package-level variable",
        Stop::Unsupported(Op::Call(_)) => "it calls a function that cannot be looked into",
        Stop::Unsupported(_) => "it needs the runtime",
    }
}
