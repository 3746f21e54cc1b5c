//! Deferred calls. The runtime keeps them in a record in the frame, where a panic finds them.
//! Where their number is known, the function fills and empties that record by itself.

use std::mem::offset_of;

use ir::{
    Cfg, Dominators, Edge, Editor, Function, Op, Place, Program, Routine, Ty, Uses, Value, Values,
};
use runtime::abi::{self, DeferFrame};

use super::emitter::Emitter;

const COUNT: u64 = offset_of!(DeferFrame, count) as u64;

fn entry(index: usize) -> u64 {
    (offset_of!(DeferFrame, first) + 8 * index) as u64
}

/// Opens the `defer`s of `frame`, if each runs at most once, and only after those before it.
pub fn open(edit: &mut Editor<'_>, program: &Program, cfg: &Cfg, uses: &Uses, frame: Value) {
    let users: Values = uses.of(frame).iter().map(|used| used.user(edit)).collect();
    let (exits, mut defers): (Values, Values) =
        users.into_iter().partition(|&user| edit.op(user) == Op::RunDefers);
    if defers.len() > abi::FIRST_DEFERS
        || defers.iter().any(|&it| edit.op(it) != Op::Defer { once: true })
    {
        return;
    }
    let dominators = Dominators::new(edit, cfg);
    let earlier =
        |inst: Value| defers.iter().filter(|&&it| precedes(edit, &dominators, it, inst)).count();
    let complete: Values =
        exits.into_iter().filter(|&exit| earlier(exit) == defers.len()).collect();
    let mut order: Vec<(usize, Value)> =
        defers.iter().map(|&defer| (earlier(defer), defer)).collect();
    order.sort_unstable();
    if order.iter().enumerate().any(|(index, &(before, _))| before != index) {
        return;
    }
    defers = order.into_iter().map(|(_, defer)| defer).collect();
    for (index, &defer) in defers.iter().enumerate() {
        edit.rewrite(defer, &"this call has a fixed place in the frame's list", |builder| {
            let mut out = Emitter::new(builder, program);
            let (closure, count) = (out.arg(defer, 1), out.word(index as u64 + 1));
            out.store(frame, entry(index), closure);
            out.store(frame, COUNT, count);
            out.remove(defer);
        });
    }
    for exit in complete {
        edit.rewrite(exit, &"every `defer` has run by here, so the calls are known", |builder| {
            let mut out = Emitter::new(builder, program);
            for index in (0..defers.len()).rev() {
                let (closure, left) =
                    (out.load(Ty::Ptr, frame, entry(index)), out.word(index as u64));
                out.store(frame, COUNT, left);
                out.effect(Op::CallClosure, &[closure]);
            }
            let list = out.load(Ty::Ptr, frame, offset_of!(DeferFrame, list) as u64);
            let previous = out.load(Ty::Ptr, frame, offset_of!(DeferFrame, previous) as u64);
            out.store(list, 0, previous);
            out.remove(exit);
        });
    }
}

/// Whether every path to `second` passes `first`.
fn precedes(func: &Function, dominators: &Dominators, first: Value, second: Value) -> bool {
    match (func.block_of(first), func.block_of(second)) {
        (Some(a), Some(b)) if a != b => dominators.dominates(a, b),
        _ => std::iter::successors(func.next_inst(first), |&at| func.next_inst(at))
            .any(|at| at == second),
    }
}

/// `rt_defer_enter` returns a second time after a recovery, when registers and spill slots hold
/// other things. So the addresses of the results wait in the frame, after the runtime's record.
pub fn frame(out: &mut Emitter<'_, '_>, inst: Value, results: &[Value]) -> Value {
    let saved = |index: usize| size_of::<DeferFrame>() + 8 * index;
    let frame = out.scratch(saved(results.len()));
    for (index, &address) in results.iter().enumerate() {
        out.store(frame, saved(index) as u64, address);
    }
    let recovered = out.call(Routine::DeferEnter, Ty::Bool, &[frame]);
    let (body, _) = out.join_before(inst, &[]);
    let recovery = out.create_block();
    out.mark_cold(recovery);
    out.branch(recovered, Edge::new(recovery, &[]), Edge::new(body, &[]));

    out.place = Place::End(recovery);
    let types = out.signature.results.clone();
    let values = types.into_iter().enumerate().map(|(index, ty)| {
        let address = out.load(Ty::Ptr, frame, saved(index) as u64);
        out.load(ty, address, 0)
    });
    let values: Values = values.collect();
    out.effect(Op::Return, &values);
    frame
}
