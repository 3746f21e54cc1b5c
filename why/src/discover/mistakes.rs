//! Mistakes with the timer and with `b.N` that show in the code, whatever compiles it.

use ir::{BinOp, Builtin, FuncId, LoopId, Op, Program, Ty, Value, part};

use super::known::{Frame, Known};
use super::timed::Layout;
use super::timer::{Clock, hands_b_to};
use super::{TimedLoop, testing_method};
use crate::story::excerpt;
use crate::{Fault, FaultKind, Remedy, usage};

/// How many calls deep a size is followed.
const MAX_DEPTH: u32 = 4;

/// A loop that stops or resets the timer in every iteration.
pub fn timer_in_loop(layout: &Layout<'_>, id: LoopId) -> Option<Fault> {
    let frame = layout.frame;
    let insts = layout.insts(id);
    let always = |name: &str| {
        let mut calls = insts.iter().copied().filter(|&it| frame.own_method(it) == Some(name));
        calls.find(|&it| layout.is_in_every_iteration(id, it))
    };
    let fault = |call: Value, what: &str| {
        let message = format!("{} {what}", frame.excerpt(call));
        Fault::new(FaultKind::Timer, frame.func.position(call).span, message)
    };
    if let Some(reset) = always("ResetTimer") {
        let what =
            "is in the loop, so only the last iteration is timed, and that is divided by `b.N`";
        return Some(fault(reset, what).remedy(Remedy::Remove));
    }
    let stop = always("StopTimer")?;
    let restarts = |&inst: &Value| {
        frame.own_method(inst) == Some("StartTimer") || hands_b_to(frame, inst, &["StartTimer"])
    };
    let what = "is in the loop and nothing there starts the timer again, so it is off from then on";
    (!insts.iter().any(restarts)).then(|| fault(stop, what))
}

/// A loop over `b.N` whose time is not reported. It is a fault if the benchmark has no other.
pub fn untimed_loop(layout: &Layout<'_>, test: Value) -> Fault {
    let Layout { frame, timer, .. } = layout;
    let func = frame.func;
    let condition = func.position(func.arg(test, 0)).span;
    let last =
        |name: &str| frame.insts.iter().copied().rfind(|&it| frame.own_method(it) == Some(name));
    if timer.runs[test]
        && let Some(reset) = last("ResetTimer")
    {
        let message =
            format!("{} comes after the loop, and throws its time away", frame.excerpt(reset));
        return Fault::new(FaultKind::Timer, func.position(reset).span, message);
    }
    let is_earlier = |&it: &Value| func.position(it).span.lo < condition.lo;
    let stop = frame
        .insts
        .iter()
        .copied()
        .filter(is_earlier)
        .rfind(|&it| frame.own_method(it) == Some("StopTimer"));
    let mut message = "the timer is stopped before the loop and never started again".to_owned();
    if last("ResetTimer").is_some() {
        message += ": `ResetTimer` does not start it";
    }
    Fault::new(FaultKind::Timer, stop.map_or(condition, |it| func.position(it).span), message)
        .remedy(Remedy::CallBefore(condition, "StartTimer"))
}

/// A timed call that makes `b.N` inputs for the loop that follows.
pub fn set_up_call(layout: &Layout<'_>, call: Value, loops: &[TimedLoop]) -> Option<Fault> {
    let Layout { frame, timer, .. } = layout;
    let (program, func) = (frame.program, frame.func);
    let fills = |arg: Value| func.ty(arg) == Ty::Slice && *frame.known(arg) == Known::Extent;
    let makes_input = func.ty(call) != Ty::Void || func.args(call).any(fills);
    if !timer.at(call).counts
        || !makes_input
        || func.args(call).any(|it| frame.known(it).holds_bench())
    {
        return None;
    }
    let start = func.position(call).span.lo;
    let later = loops.iter().find(|it| it.span.lo > start);
    let hands_on = |&inst: &Value| {
        func.op(inst).is_call()
            && func.position(inst).span.hi > func.position(call).span.hi
            && testing_method(program, func, inst).is_none()
            && func.args(inst).any(|it| frame.known(it).holds_bench())
            && func.args(inst).any(|it| it == call)
    };
    let is_followed = later.is_some() || frame.insts.iter().any(hands_on);
    (is_followed && call_grows(frame, call, Growth::Looping, MAX_DEPTH))
        .then(|| timed_set_up(frame, call, &frame.excerpt(call), later))
}

/// A timed loop that only prepares for the `next`.
pub fn set_up_loop(layout: &Layout<'_>, first: &TimedLoop, next: &TimedLoop) -> Option<Fault> {
    let Layout { frame, timer, .. } = layout;
    let func = frame.func;
    let filled = |&inst: &Value| match func.op(inst) {
        Op::Builtin(Builtin::Append, _) => Some(func.arg(inst, 0)),
        Op::Store | Op::Copy(_) => indexed(frame, func.arg(inst, 0)),
        _ => None,
    };
    let is_read = |slice: Value| {
        next.work
            .iter()
            .any(|&it| indexed(frame, it).is_some_and(|it| is_same_variable(frame, it, slice)))
    };
    // Whoever starts a timer that is running believes that it was off until then.
    let between =
        |&inst: &Value| (first.span.hi..next.span.lo).contains(&func.position(inst).span.lo);
    let starts = frame
        .insts
        .iter()
        .copied()
        .filter(between)
        .any(|it| frame.own_method(it) == Some("StartTimer"));
    let prepares = starts || first.work.iter().filter_map(filled).any(is_read);
    let is_timed = first.work.iter().chain(&first.overhead).all(|&it| timer.at(it).counts)
        && frame.insts.iter().copied().filter(between).all(|it| timer.runs[it]);
    (prepares && is_timed)
        .then(|| timed_set_up(frame, func.arg(first.test, 0), "this loop", Some(next)))
}

fn timed_set_up(frame: &Frame<'_>, value: Value, name: &str, next: Option<&TimedLoop>) -> Fault {
    let message = format!(
        "{name} is set-up that grows with `b.N`, and the timer is running, so each operation is charged a share of it"
    );
    let remedy = next.map(|it| Remedy::CallBefore(it.condition(frame.program), "ResetTimer"));
    Fault::new(FaultKind::Timer, frame.func.position(value).span, message).remedy(remedy)
}

/// The slice that an address is in.
fn indexed(frame: &Frame<'_>, address: Value) -> Option<Value> {
    let func = frame.func;
    match func.op(address) {
        Op::FieldAddr { .. } => indexed(frame, func.arg(address, 0)),
        Op::ElemAddr(_) if func.op(func.arg(address, 0)) == Op::Extract(part::DATA) => {
            Some(func.arg(func.arg(address, 0), 0))
        }
        _ => None,
    }
}

fn is_same_variable(frame: &Frame<'_>, a: Value, b: Value) -> bool {
    let func = frame.func;
    a == b || [a, b].map(|it| func.op(it)) == [Op::Load; 2] && func.arg(a, 0) == func.arg(b, 0)
}

/// Work in every iteration that grows with `b.N`.
pub fn size(layout: &Layout<'_>, id: LoopId, timed: &TimedLoop) -> Option<Fault> {
    let Layout { frame, loops, .. } = layout;
    let func = frame.func;
    // A loop that counts by more than a constant does a batch in each iteration.
    if !func.params(timed.header).iter().any(|&it| layout.is_counter(id, it))
        && timed.style == super::Style::Count
    {
        return None;
    }
    let is_size =
        |value: Value| *frame.known(value) == Known::Extent && layout.is_steady(id, value);
    let grows = |&inst: &Value| {
        let block = func.block_of(inst).and_then(|it| loops.headed_by(it)).filter(|&it| it != id);
        match func.op(inst) {
            Op::Branch => block.is_some_and(|inner| {
                let starts_afresh = |&param: &Value| {
                    !layout.is_counter(inner, param)
                        || layout.entering(inner, param).is_some_and(|it| layout.is_steady(id, it))
                };
                func.params(loops[inner].header).iter().all(starts_afresh)
                    && bound(layout, inner).is_some_and(is_size)
            }),
            op if op.is_call() => {
                func.args(inst).all(|it| *frame.known(it) != Known::Extent || is_size(it))
                    && call_grows(frame, inst, Growth::Any, MAX_DEPTH)
            }
            _ => bulk(frame, inst).is_some_and(is_size),
        }
    };
    let inst = timed
        .work
        .iter()
        .copied()
        .filter(|&it| layout.is_in_every_iteration(id, it))
        .find(grows)?;
    let is_loop = func.op(inst) == Op::Branch;
    let name = if is_loop { "this inner loop".into() } else { frame.excerpt(inst) };
    let message = format!(
        "the work of {name} grows with `b.N`, so the time for each operation depends on how many are run"
    );
    let span = func.position(if is_loop { func.arg(inst, 0) } else { inst }).span;
    Some(Fault::new(FaultKind::Size, span, message))
}

#[derive(Clone, Copy, PartialEq)]
enum Growth {
    /// Only a loop counts. To allocate room for `b.N` results costs next to nothing for each.
    Looping,
    Any,
}

/// Whether a call does work in proportion to an argument that is in proportion to `b.N`.
fn call_grows(frame: &Frame<'_>, call: Value, growth: Growth, depth: u32) -> bool {
    let args: Vec<Known> = frame.func.args(call).map(|it| frame.known(it).clone()).collect();
    let is_sized = depth > 0 && args.contains(&Known::Extent) && frame.own_method(call).is_none();
    frame
        .callee(call)
        .filter(|_| is_sized)
        .is_some_and(|id| grows(frame.program, id, &args, growth, depth - 1))
}

fn grows(program: &Program, id: FuncId, args: &[Known], growth: Growth, depth: u32) -> bool {
    if !program.funcs[id].has_body() {
        return false;
    }
    let frame = Frame::new(program, id, args, 0);
    let layout = Layout::new(&frame, Clock { may_run: true, counts: true });
    let is_size = |value: Value| *frame.known(value) == Known::Extent;
    layout.loops.ids().any(|id| bound(&layout, id).is_some_and(is_size))
        || frame.insts.iter().any(|&inst| {
            growth == Growth::Any && bulk(&frame, inst).is_some_and(is_size)
                || frame.func.op(inst).is_call() && call_grows(&frame, inst, growth, depth)
        })
}

/// What a loop counts up to or down from, if it has no other way out.
fn bound(layout: &Layout<'_>, id: LoopId) -> Option<Value> {
    let Layout { frame, loops, .. } = layout;
    let func = frame.func;
    let mut exits = loops.exits(func, id);
    exits.retain(|&exit| func.op(func.terminator(func.target(exit))) != Op::Panic);
    let [exit] = exits[..] else { return None };
    let test = func.terminator(exit.from);
    let condition = (func.op(test) == Op::Branch).then(|| func.arg(test, 0))?;
    let sides = usage::inputs(func, &frame.cfg, condition);
    let limit = |&side: &Value| match func.op(side) {
        Op::Param if layout.is_counter(id, side) => layout.entering(id, side),
        _ => layout.is_steady(id, side).then_some(side),
    };
    let is_comparison = matches!(func.op(condition), Op::Compare(_));
    sides.iter().filter_map(limit).find(|&it| is_comparison && *frame.known(it) == Known::Extent)
}

/// How much an operation allocates, copies or clears.
fn bulk(frame: &Frame<'_>, inst: Value) -> Option<Value> {
    let func = frame.func;
    match func.op(inst) {
        Op::NewArray(_) | Op::Builtin(Builtin::ClearElems | Builtin::BytesFromString, _) => {
            func.args(inst).next_back()
        }
        _ => None,
    }
}

/// Whether anything but a division or a message depends on the `b.N` that a function reads.
pub fn uses_count(frame: &Frame<'_>) -> bool {
    let func = frame.func;
    let uses = ir::Uses::new(func, &frame.cfg);
    let mut pending: Vec<Value> = frame.counts().collect();
    let mut seen = rustc_hash::FxHashSet::from_iter(pending.iter().copied());
    while let Some(value) = pending.pop() {
        for user in uses.of(value).iter().map(|it| it.user(func)) {
            match func.op(user) {
                Op::Binary(BinOp::Div) if func.arg(user, 0) != value => {}
                Op::Box(_) | Op::Check(_) => {}
                _ if testing_method(frame.program, func, user).is_some() => {}
                Op::Binary(_) | Op::Convert | Op::Param => {
                    pending.extend(seen.insert(user).then_some(user))
                }
                _ => return true,
            }
        }
    }
    false
}

impl Frame<'_> {
    pub fn excerpt(&self, value: Value) -> String {
        excerpt(self.program, self.id, value)
    }
}
