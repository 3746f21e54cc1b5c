//! Builds the function that the passes are given: a copy of the frontend's, with bets.
//!
//! - A dynamic call that has had few targets tests for each, and calls it directly.
//! - An arm that has never run, of a branch that often has, is left out.
//! - A small callee that has such a call is copied in, so that its bets are made too.
//!
//! Where a bet is lost, `exits` hands the frames to the interpreter. That is ordinary code, so the
//! passes need to know nothing of it.

use std::rc::Rc;

use ir::{
    Block, Builder, Cfg, Dominators, Edge, FuncId, Function, InlineSite, LoopId, Loops, Op, Place,
    Pos, Position, Program, Span, Ty, Value, Values, Variable, Variables, part,
};
use passes::analysis::known;
use rustc_hash::FxHashMap;

use super::feedback::{Feedback, Target};
use super::{Bet, Guard, Unit};
use crate::bytecode::{Point, Translation};
use crate::host::Host;

/// The most values in a callee that is copied here, and in the function that takes it in.
const SMALL_CALLEE: usize = 120;
const LARGE_CALLER: usize = 4000;
const MOST_FRAMES: usize = 4;
/// How often a branch must have run for an arm that has not to be left out.
const OFTEN: u32 = 1000;

/// One call of a function, whose body is being copied.
pub struct Frame<'a> {
    pub id: FuncId,
    pub func: &'a Function,
    pub translation: Rc<Translation>,
    feedback: Rc<Feedback>,
    loops: std::sync::Arc<Loops>,
    /// The call in the frame before this one, and where that is in the copy.
    pub call: Option<(Value, InlineSite)>,
    /// A loop's entry copies some blocks twice, so a value may have several definitions.
    variables: FxHashMap<Value, Variable>,
    positions: FxHashMap<Pos, Pos>,
}

pub struct Speculator<'a, 'f> {
    pub host: &'a Host,
    pub program: &'a Program,
    pub unit: Unit,
    pub out: Builder<'f>,
    variables: Variables,
    pub frames: Vec<Frame<'a>>,
    feedback: FxHashMap<FuncId, Rc<Feedback>>,
    pub guards: Vec<Guard>,
    /// What `exits` fills, and its words.
    pub buffer: Option<(Value, u32)>,
    /// The most stack that a rebuilt frame takes.
    pub more_stack: u64,
}

/// The function, its guards, and the stack that they need.
pub fn build(host: &Host, unit: Unit) -> (Function, Vec<Guard>, u64) {
    let (program, original) = (host.program(), &host.program().funcs[unit.func]);
    let mut func = Function::new(original.name.clone(), original.signature.clone());
    (func.span, func.attributes) = (original.span, original.attributes);
    if unit.header.is_some() {
        (func.signature.params, func.attributes.initializer) = (vec![Ty::Ptr], false);
    }
    let (variables, frames, feedback, guards) = Default::default();
    let out = Builder::new(&mut func);
    let mut this = Speculator {
        host,
        program,
        unit,
        out,
        variables,
        frames,
        feedback,
        guards,
        buffer: None,
        more_stack: 0,
    };
    let entry = this.out.create_block();
    let params = Values::from_iter(
        this.out.signature.params.clone().into_iter().map(|ty| this.out.add_param(entry, ty)),
    );
    this.push_frame(unit.func, None);
    let args = unit.header.map_or(params.clone(), |header| this.enter_loop(header, params[0]));
    this.copy_body(unit.header.unwrap_or(Function::ENTRY), &args, None);
    this.finish_buffer();
    let Speculator { mut out, variables, guards, more_stack, .. } = this;
    variables.finish(&mut out, &program.types);
    func.mark_spelled();
    (func, guards, more_stack)
}

impl<'a> Speculator<'a, '_> {
    fn feedback(&mut self, id: FuncId) -> Rc<Feedback> {
        Rc::clone(self.feedback.entry(id).or_insert_with(|| Rc::new(Feedback::read(self.host, id))))
    }

    fn push_frame(&mut self, id: FuncId, call: Option<(Value, InlineSite)>) {
        let (func, feedback) = (&self.program.funcs[id], self.feedback(id));
        let translation = Rc::new(crate::bytecode::translate(
            self.program,
            id,
            self.host.image.settings.bytecode(id),
        ));
        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg, &Dominators::new(func, &cfg));
        let (variables, positions) = Default::default();
        self.frames.push(Frame {
            id,
            func,
            translation,
            feedback,
            loops,
            call,
            variables,
            positions,
        });
    }

    pub fn top(&self) -> usize {
        self.frames.len() - 1
    }

    fn variable(&mut self, frame: usize, value: Value) -> Variable {
        let Frame { func, variables, .. } = &mut self.frames[frame];
        let name = func.variable(value).unwrap_or(Span::NONE);
        *variables
            .entry(value)
            .or_insert_with(|| self.variables.declare(func.ty(value), name, self.out.pos))
    }

    pub fn write(&mut self, frame: usize, value: Value, copy: Value) {
        let variable = self.variable(frame, value);
        self.frames[frame].func.variable(value).inspect(|&name| self.out.name(copy, name));
        self.variables.write(variable, self.out.current_block(), copy);
    }

    pub fn read(&mut self, frame: usize, value: Value) -> Value {
        let func = self.frames[frame].func;
        if func.op(value).is_constant() {
            return self.out.emit(func.op(value), func.ty(value), &[]);
        }
        let variable = self.variable(frame, value);
        self.variables.read(&mut self.out, variable)
    }

    /// Gives the cursor the position of one of a frame's values.
    pub fn locate(&mut self, frame: usize, value: Value) {
        let Frame { func, positions, call, .. } = &mut self.frames[frame];
        let position = Position { inlined: call.map(|it| it.1), ..func.position(value) };
        self.out.pos =
            *positions.entry(func.pos(value)).or_insert_with(|| self.out.add_position(position));
    }

    /// Copies the top frame's blocks from `start` on. A return goes to `tail`, if there is one.
    ///
    /// Entered at an inner loop, the loops around it would have two ways in. So the rest of each
    /// one's current iteration is a copy of its own: a block's *level* says how many have ended.
    fn copy_body(&mut self, start: Block, args: &[Value], tail: Option<Block>) {
        let frame = self.top();
        let (func, loops) = (self.frames[frame].func, self.frames[frame].loops.clone());
        let nest: Vec<LoopId> =
            std::iter::successors(loops.innermost(start), |&it| loops[it].parent).collect();
        let (mut copies, mut pending) = (FxHashMap::default(), Vec::new());
        let mut copy_of =
            |out: &mut Builder<'_>, pending: &mut Vec<_>, block: Block, level: usize| {
                let around =
                    nest.iter().position(|&it| loops.contains(it, block)).unwrap_or(nest.len());
                let is_header =
                    nest.get(around).is_some_and(|&it| loops.headed_by(block) == Some(it));
                let level = level.max(if is_header { around } else { around.saturating_sub(1) });
                *copies.entry((block, level)).or_insert_with(|| {
                    let copy = out.create_block();
                    func.params(block)
                        .iter()
                        .for_each(|&param| _ = out.add_param(copy, func.ty(param)));
                    pending.push((block, level, copy));
                    copy
                })
            };
        let first = copy_of(&mut self.out, &mut pending, start, 0);
        self.out.jump(first, args);
        while let Some((block, level, copy)) = pending.pop() {
            self.out.place = Place::End(copy);
            for (&param, new) in
                func.params(block).iter().zip(Values::from_slice(self.out.params(copy)))
            {
                self.write(frame, param, new);
            }
            let is_past_loop =
                nest.last().is_some_and(|&outermost| !loops.contains(outermost, block));
            if self.leaves_out(block, is_past_loop) {
                continue;
            }
            if func.is_cold(block) {
                self.out.mark_cold(copy);
            }
            for inst in func.insts(block).filter(|&inst| !func.op(inst).is_constant()) {
                self.locate(frame, inst);
                let args = Values::from_iter(func.args(inst).map(|arg| self.read(frame, arg)));
                match (func.op(inst), tail) {
                    (Op::Return, Some(tail)) => _ = self.out.jump(tail, &args),
                    (op, _) if op.is_terminator() => {
                        let mut edges = Vec::new();
                        for edge in func.edges(block) {
                            let args =
                                func.edge_args(edge).map(|arg| self.read(frame, arg)).collect();
                            edges.push(Edge {
                                target: copy_of(
                                    &mut self.out,
                                    &mut pending,
                                    func.target(edge),
                                    level,
                                ),
                                args,
                            });
                        }
                        self.out.terminate(op, &args, edges);
                    }
                    // A recovery cuts back to the interpreter's frame, so no call may wait in this one.
                    (Op::Defer { .. }, _) if self.unit.header.is_some() => {
                        _ = self.out.effect(Op::Defer { once: false }, &args)
                    }
                    (op, _) => {
                        let copy = if op.is_call() {
                            self.call(inst, &args)
                        } else {
                            Some(self.out.emit(op, func.ty(inst), &args))
                        };
                        copy.filter(|_| func.ty(inst) != Ty::Void)
                            .inspect(|&copy| self.write(frame, inst, copy));
                    }
                }
            }
        }
    }

    /// Ends the cursor's block with an exit, in place of `block`, if that is a good bet.
    fn leaves_out(&mut self, block: Block, is_past_loop: bool) -> bool {
        let Frame { func, translation, feedback, loops, .. } = &self.frames[self.top()];
        let (first, point) =
            (func.first_inst(block).expect("it has a terminator"), Point::Start(block));
        // What follows a running loop has had no chance to run, so nothing is known of it yet.
        if is_past_loop {
            let ends = func.successors(block).next().is_none()
                && !func.insts(block).any(|it| func.op(it).is_call());
            return !ends
                && self.can_exit(point, true)
                && self.exit(point, first, Bet::LoopEnd, None);
        }
        let often = OFTEN.min(self.host.image.settings.threshold().div_ceil(2));
        let Some(branch) =
            translation.branch_before(block).filter(|_| feedback.paths.get(&block) == Some(&0))
        else {
            return false;
        };
        let runs = u32::from(feedback.paths.get(&branch).copied().unwrap_or(0));
        let calls = func.insts(block).any(|it| func.op(it).is_call());
        // A loop ends sooner or later.
        let stays = ir::EntityRef::index(branch) < func.block_ids()
            && loops.innermost(branch).is_none_or(|it| loops.contains(it, block));
        runs >= often
            && calls
            && stays
            && self.may_bet(point)
            && self.exit(point, first, Bet::NeverRuns, None)
    }

    fn may_bet(&self, point: Point) -> bool {
        let has_lost = self.host.jit.lost.contains(&(self.frames[self.top()].id, point));
        self.unit.bets
            && !has_lost
            && self.can_exit(point, self.host.image.settings.deopt_every.is_some())
    }

    /// The targets to test for. A function value that a call gave may become known by inlining.
    fn targets(&mut self, id: FuncId, call: Value) -> Vec<Target> {
        let func = &self.program.funcs[id];
        let is_made_here = func.op(call) == Op::CallClosure
            && matches!(func.op(known::source(func, func.arg(call, 0))), Op::Call(_));
        let is_open = !is_made_here && known::callee(func, &self.program.types, call).is_none();
        self.feedback(id).calls.get(&call).filter(|_| is_open).cloned().unwrap_or_default()
    }

    fn call(&mut self, call: Value, args: &[Value]) -> Option<Value> {
        let frame = self.top();
        let (id, op, ty) = (
            self.frames[frame].id,
            self.frames[frame].func.op(call),
            self.frames[frame].func.ty(call),
        );
        if let Op::Call(callee) = op {
            return self.call_directly(call, callee, args);
        }
        let targets = self.targets(id, call);
        if targets.is_empty() {
            return Some(self.out.emit(op, ty, args));
        }
        let bets = self.may_bet(Point::BeforeCall(call));
        let mut direct = Values::from_slice(args);
        if op != Op::CallClosure {
            direct[0] = self.out.extract(&self.program.types, args[0], part::DATA_WORD);
        }
        let (mut arms, mut tests) = (Vec::new(), Vec::new());
        let may_pass = (bets && self.host.image.settings.deopt_every.is_some())
            .then(|| self.out.emit(Op::Call(self.host.image.tick), Ty::Bool, &[]));
        for target in &targets {
            let (arm, next) = (self.out.create_block(), self.out.create_block());
            let matches = self.out.emit(target.test, Ty::Bool, &args[..1]);
            tests.push(matches);
            let passes =
                may_pass.map_or(matches, |may| self.out.binary(ir::BinOp::And, matches, may));
            self.out.branch(passes, Edge::new(arm, &[]), Edge::new(next, &[]));
            self.out.place = Place::End(arm);
            let result = self.call_directly(call, target.callee, &direct);
            arms.push((self.out.current_block(), result));
            self.out.place = Place::End(next);
            self.locate(frame, call);
        }
        self.out.mark_cold(self.out.current_block());
        if bets {
            let key = match op {
                Op::CallClosure => self.out.emit(Op::Load, Ty::UINT, &args[..1]),
                _ => self.out.extract(&self.program.types, args[0], part::TYPE_WORD),
            };
            self.exit(
                Point::BeforeCall(call),
                call,
                Bet::Targets(targets.iter().map(|it| it.key).collect()),
                Some(key),
            );
            self.guards.last_mut().expect("the exit made one").tests = tests;
        } else {
            arms.push((self.out.current_block(), Some(self.out.emit(op, ty, args))));
        }
        self.locate(frame, call);
        if let [(only, result)] = arms[..] {
            self.out.place = Place::End(only);
            return result;
        }
        let join = self.out.create_block();
        for (block, result) in arms {
            self.out.place = Place::End(block);
            self.out.jump(join, result.filter(|_| ty != Ty::Void).as_slice());
        }
        self.out.place = Place::End(join);
        (ty != Ty::Void).then(|| self.out.add_param(join, ty))
    }

    /// Whether copying a callee would bring a bet on a call. Otherwise `inline` decides.
    fn is_worth_copying(&mut self, id: FuncId, room: usize) -> bool {
        let func = &self.program.funcs[id];
        let mut insts = func.blocks().flat_map(|block| func.insts(block));
        let is_barred = room == 0
            || func.value_ids() > SMALL_CALLEE
            || func.attributes.noinline
            || func.attributes.initializer
            || func.attributes.puns
            || self.frames.iter().any(|frame| frame.id == id)
            || !func.blocks().any(|block| {
                func.is_terminated(block) && func.op(func.terminator(block)) == Op::Return
            })
            || insts.any(|inst| {
                matches!(func.op(inst), Op::DeferFrame | Op::Recover | Op::Closure { .. })
            });
        let mut calls = func
            .blocks()
            .flat_map(|block| func.insts(block))
            .filter(|&inst| func.op(inst).is_call());
        !is_barred
            && calls.any(|call| match func.op(call) {
                Op::Call(callee) => self.is_worth_copying(callee, room - 1),
                _ => !self.targets(id, call).is_empty(),
            })
    }

    fn call_directly(&mut self, call: Value, callee: FuncId, args: &[Value]) -> Option<Value> {
        let (caller, func) = (self.top(), self.frames[self.top()].func);
        let passes_closure = func
            .args(call)
            .any(|arg| matches!(func.op(known::source(func, arg)), Op::Closure { .. }));
        let copies = self.unit.inlines
            && !passes_closure
            && self.out.value_ids() < LARGE_CALLER
            && self.is_worth_copying(callee, MOST_FRAMES - self.frames.len());
        if !copies {
            return Some(self.out.emit(Op::Call(callee), func.ty(call), args));
        }
        let tail = self.out.create_block();
        let results = &self.program.funcs[callee].signature.results;
        let results = Values::from_iter(results.iter().map(|&ty| self.out.add_param(tail, ty)));
        self.push_frame(callee, Some((call, InlineSite { callee, call: self.out.pos })));
        self.copy_body(Function::ENTRY, args, Some(tail));
        self.frames.pop();
        self.out.place = Place::End(tail);
        self.locate(caller, call);
        self.join_results(func.ty(call), &results)
    }

    pub fn join_results(&mut self, ty: Ty, results: &[Value]) -> Option<Value> {
        if results.len() > 1 {
            Some(self.out.emit(Op::Pack, ty, results))
        } else {
            results.first().copied()
        }
    }
}
