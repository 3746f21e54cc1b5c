//! What became of each value of a function, read from its trace.
//!
//! `dce` removes two kinds of value: those that the program never needed, and those that a
//! rewrite no longer needs, such as the length in a bounds check that was proved. Only the first
//! are lost work. So a removed value counts as unused only if it never fed, at any time in the
//! function's history, anything that survives or that a pass dealt with on its merits.

use ir::{Change, Event, Function, FunctionTrace, Kind, Op, PassRole, SecondaryMap, Value};

use crate::Cause;
use crate::cost::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is still computed, somewhere.
    Survives,
    /// Its result is known at compile time.
    Folded,
    /// Nothing used it.
    Unused,
    /// It was an allocation, and is now on the stack or in registers.
    OffHeap,
    /// Its job is done in some other way, or never arises.
    Absorbed,
}

/// One rewrite, and its place in the pipeline.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub stage: usize,
    pub pass: &'static str,
    pub role: PassRole,
    pub event: &'a Event,
}

#[derive(Clone, Default)]
struct Life<'a> {
    /// What it was ever computed from.
    inputs: Vec<Value>,
    /// Its copies within the function.
    copies: Vec<Value>,
    mover: Option<Act<'a>>,
    end: Option<Act<'a>>,
    is_needed: bool,
}

pub struct History<'a> {
    pub trace: &'a FunctionTrace,
    pub last: &'a Function,
    /// Each inlining, with the values that it brought in.
    pub inlinings: Vec<(Act<'a>, Vec<Value>)>,
    lives: SecondaryMap<Value, Life<'a>>,
}

impl<'a> History<'a> {
    pub fn new(trace: &'a FunctionTrace) -> History<'a> {
        let last = trace.latest();
        let mut history =
            History { trace, last, inlinings: Vec::new(), lives: SecondaryMap::new() };
        history.note_inputs(&trace.initial);
        for (stage, step) in trace.stages.iter().enumerate() {
            let acts = || {
                step.events.iter().map(|event| Act {
                    stage,
                    pass: step.pass,
                    role: step.role,
                    event,
                })
            };
            acts().for_each(|act| history.note(act));
            if let Some(first) = acts().find(|act| !act.event.changes.is_empty()) {
                history.note_inputs(&step.after);
                if matches!(step.role, PassRole::Hoists | PassRole::Sinks) {
                    history.note_moves(first);
                }
            }
        }
        history.mark_needed();
        history
    }

    pub fn fate(&self, value: Value) -> Fate {
        let (func, heir) = (self.last, self.last.resolve(value));
        let left_heap = matches!(func.op(value), Op::New(_) | Op::NewArray(_))
            && matches!(func.op(heir), Op::Slot { .. });
        if left_heap {
            Fate::OffHeap
        } else if heir != value && is_constant(func, heir) {
            Fate::Folded
        } else if !self.survivors(heir).is_empty() {
            Fate::Survives
        } else if self.lives[heir].is_needed || !self.was_collected(heir) {
            Fate::Absorbed
        } else {
            Fate::Unused
        }
    }

    /// What stands for `value` in the final code: itself, its replacement, or copies of those.
    pub fn survivors(&self, value: Value) -> Vec<Value> {
        let mut found = vec![self.last.resolve(value)];
        let mut next = 0;
        while let Some(&value) = found.get(next) {
            for copy in self.lives[value].copies.iter().map(|&copy| self.last.resolve(copy)) {
                if !found.contains(&copy) {
                    found.push(copy);
                }
            }
            next += 1;
        }
        found.retain(|&value| !self.last.is_removed(value));
        found
    }

    /// The first pass that took `value`, or what stands for it, out of a loop.
    pub fn mover(&self, value: Value) -> Option<Act<'a>> {
        self.lives[value].mover.or(self.lives[self.last.resolve(value)].mover)
    }

    pub fn was_sunk(&self, value: Value) -> bool {
        self.mover(value).is_some_and(|act| act.role == PassRole::Sinks)
    }

    /// The rewrite by which `value` was lost for this cause.
    pub fn fatal_act(&self, value: Value, cause: Cause) -> Option<Act<'a>> {
        let end = self.lives[value].end;
        match cause {
            Cause::Unused => self.lives[self.last.resolve(value)].end.or(end),
            Cause::Constant | Cause::OffHeap => end,
            Cause::Invariant | Cause::LastOnly => self.mover(value).or(end),
        }
    }

    /// A whole inner loop moves by a change of edges, so moves are read from the loops' depths.
    fn note_moves(&mut self, act: Act<'a>) {
        let (before, after) = (self.trace.before(act.stage), &self.trace.stages[act.stage].after);
        let (old, new) = (Flow::new(before), Flow::new(after));
        for &block in old.cfg.order() {
            for value in before.insts(block) {
                let is_outside = |&value: &Value| {
                    after
                        .block_of(value)
                        .is_some_and(|it| new.loops.depth(it) < old.loops.depth(block))
                };
                let life = &mut self.lives[value];
                if is_outside(&after.resolve(value)) || life.copies.iter().any(is_outside) {
                    life.mover.get_or_insert(act);
                }
            }
        }
    }

    fn note(&mut self, act: Act<'a>) {
        let is_inlining = matches!(act.event.remark.kind, Kind::Inlined { .. });
        let mut brought = Vec::new();
        for change in &act.event.changes {
            match *change {
                Change::Create { value, ref args, .. } => self.lives[value].inputs.extend(args),
                Change::Clone { copy, .. } if is_inlining => brought.push(copy),
                Change::Clone { copy, original } => {
                    self.lives[copy].inputs.push(original);
                    self.lives[original].copies.push(copy);
                }
                Change::Replace { old, new } => {
                    self.lives[old].end = Some(act);
                    if !is_plumbing(self.last.op(old)) && !is_inlining {
                        self.lives[new].inputs.push(old);
                    }
                }
                Change::Remove(value) => self.lives[value].end = Some(act),
                _ => {}
            }
        }
        if is_inlining && !act.event.changes.is_empty() {
            self.inlinings.push((act, brought));
        }
    }

    fn note_inputs(&mut self, func: &Function) {
        let mut add = |user: Value, input: Value| {
            if !self.lives[user].inputs.contains(&input) {
                self.lives[user].inputs.push(input);
            }
        };
        for block in func.blocks() {
            for inst in func.insts(block) {
                func.args(inst).for_each(|arg| add(inst, arg));
            }
            for edge in func.edges(block) {
                let params = func.params(func.target(edge));
                params.iter().zip(func.edge_args(edge)).for_each(|(&param, arg)| add(param, arg));
            }
        }
    }

    fn mark_needed(&mut self) {
        let func = self.last;
        let is_root = |&(value, life): &(Value, &Life<'_>)| match life.end {
            None => true,
            Some(end) => match func.op(value) {
                Op::Check(_) | Op::Branch | Op::Switch => {
                    end.role != PassRole::Collects && end.event.remark.kind != Kind::PointlessBranch
                }
                _ => false,
            },
        };
        let mut pending: Vec<Value> = self.lives.iter().filter(is_root).map(|it| it.0).collect();
        while let Some(value) = pending.pop() {
            match func.resolve(value) {
                _ if std::mem::replace(&mut self.lives[value].is_needed, true) => {}
                // To need one part of a whole is not to need the others.
                part if part != value && is_plumbing(func.op(value)) => pending.push(part),
                _ => pending.extend(&self.lives[value].inputs),
            }
        }
    }

    fn was_collected(&self, value: Value) -> bool {
        let is_collection = |end: Act<'_>| {
            end.role == PassRole::Collects && end.event.remark.kind != Kind::Unreachable
        };
        self.lives[value].end.is_some_and(is_collection)
    }
}

fn is_plumbing(op: Op) -> bool {
    matches!(op, Op::Extract(_) | Op::Pack | Op::Unbox | Op::Capture { .. } | Op::Param)
}

pub fn is_constant(func: &Function, value: Value) -> bool {
    match func.op(value) {
        Op::Pack | Op::Box(_) => func.args(value).all(|part| is_constant(func, part)),
        op => op.is_constant(),
    }
}
