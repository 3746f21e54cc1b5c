//! The state of the benchmark's timer at each instruction of a function.

use ir::{FuncId, Function, Op, Program, SecondaryMap, Value};

use super::known::{Frame, Known};
use super::testing_method;

/// How many calls deep a helper is searched for what it does to the timer.
const MAX_DEPTH: u32 = 3;

/// What is known of the timer as a function starts, or at one of its calls.
#[derive(Clone, Copy)]
pub struct Clock {
    pub may_run: bool,
    /// The time spent here is certain to be reported.
    pub counts: bool,
}

pub struct Timer {
    /// It may be running.
    pub runs: SecondaryMap<Value, bool>,
    may_be_off: SecondaryMap<Value, bool>,
    /// It is certain to be reset afterwards, so this is set-up.
    pub is_reset_later: SecondaryMap<Value, bool>,
    may_be_reset_later: SecondaryMap<Value, bool>,
}

impl Timer {
    pub fn new(frame: &Frame<'_>, entry: Clock) -> Timer {
        let does = |names: &'static [&str]| {
            move |inst: Value| frame.own_method(inst).is_some_and(|it| names.contains(&it))
        };
        let may_do = |names: &'static [&str]| {
            move |inst: Value| does(names)(inst) || hands_b_to(frame, inst, names)
        };
        let (starts, stops) = (&["StartTimer", "Loop"], &["StopTimer"]);
        let resets = &["ResetTimer", "Loop"];
        Timer {
            runs: forward(frame, entry.may_run, may_do(starts), does(stops)),
            may_be_off: forward(frame, !entry.counts, may_do(stops), does(starts)),
            is_reset_later: backward(frame, true, does(resets)),
            may_be_reset_later: backward(frame, false, may_do(resets)),
        }
    }

    pub fn at(&self, inst: Value) -> Clock {
        let counts = !self.may_be_off[inst] && !self.may_be_reset_later[inst];
        Clock { may_run: self.runs[inst], counts }
    }
}

/// Whether, on some way to each instruction, something `sets` and nothing then `clears`.
fn forward(
    frame: &Frame<'_>,
    at_entry: bool,
    sets: impl Fn(Value) -> bool,
    clears: impl Fn(Value) -> bool,
) -> SecondaryMap<Value, bool> {
    let Frame { func, cfg, .. } = frame;
    let mut holds = SecondaryMap::<Value, bool>::new();
    // The second round takes in the back edges.
    for &block in cfg.order().iter().chain(cfg.order()) {
        let mut before = cfg.incoming(block).iter().map(|edge| holds[func.terminator(edge.from)]);
        let mut now = if block == Function::ENTRY { at_entry } else { before.any(|it| it) };
        for inst in func.insts(block) {
            now = now && !clears(inst) || sets(inst);
            holds[inst] = now;
        }
    }
    holds
}

/// Whether something `happens` on every way on from each instruction, or else on some way.
fn backward(
    frame: &Frame<'_>,
    on_every_way: bool,
    happens: impl Fn(Value) -> bool,
) -> SecondaryMap<Value, bool> {
    let Frame { func, cfg, .. } = frame;
    // For every way, start from "yes", so that a loop on the way does not hide what follows it.
    let mut holds = SecondaryMap::with_default(on_every_way);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order().iter().rev() {
            let mut next =
                func.successors(block).filter_map(|it| func.first_inst(it)).map(|it| holds[it]);
            let mut now = func.op(func.terminator(block)) != Op::Return
                && if on_every_way { next.all(|it| it) } else { next.any(|it| it) };
            for inst in func.insts_backward(block) {
                now = now || happens(inst);
                changed |= std::mem::replace(&mut holds[inst], now) != now;
            }
        }
    }
    holds
}

/// Whether `inst` gives `b` to code that may call one of these methods.
pub fn hands_b_to(frame: &Frame<'_>, inst: Value, names: &[&str]) -> bool {
    let Frame { program, func, .. } = frame;
    let is_given =
        func.op(inst).is_call() && func.args(inst).any(|it| frame.known(it).holds_bench());
    let is_method = || testing_method(program, func, inst).is_some();
    let in_closure = || {
        func.args(inst).any(
            |it| matches!(*frame.known(it), Known::Func(id, _) if mentions(program, id, names, MAX_DEPTH)),
        )
    };
    is_given
        && (in_closure()
            || !is_method()
                && frame.callee(inst).is_none_or(|id| mentions(program, id, names, MAX_DEPTH)))
}

fn mentions(program: &Program, id: FuncId, names: &[&str], depth: u32) -> bool {
    let func = &program.funcs[id];
    func.blocks().flat_map(|block| func.insts(block)).any(|inst| {
        match (testing_method(program, func, inst), func.op(inst)) {
            (Some(name), _) => names.contains(&name),
            (None, Op::Call(inner) | Op::Closure { func: inner, .. }) => {
                depth > 0
                    && super::is_in_test_file(program, &program.funcs[inner])
                    && mentions(program, inner, names, depth - 1)
            }
            _ => false,
        }
    })
}
