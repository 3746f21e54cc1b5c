//! Hoisting: moves in front of a loop the work whose inputs are the same in every iteration.
//!
//! Soundness: an instruction with no effects may run anywhere. A load, a division or a pure call
//! is safe only under what guards it, so it moves only if the first iteration is sure to reach it,
//! and nothing in the loop writes what it reads. One that may panic, or never end, must also come
//! before every effect of that iteration, so that it finds the same memory and the same output.

use ir::{Block, Builder, Editor, Effects, Function, LoopId, Op, Place, Remark, Scope, Value};

use crate::Context;
use crate::analysis::induction::divides_by_constant;
use crate::analysis::nest::{Nest, is_free};
use crate::analysis::safety::{Writes, is_valid_at, may_stop};
use crate::analysis::stretch::{Stretch, inputs, stretches};
use crate::transform::graph::{move_region, preheader};

/// What the first iteration has done by some point, counting only what stays in the loop.
#[derive(Clone, Copy)]
struct Progress {
    /// A check, call or branch that may keep it from getting there.
    obstacle: Option<Value>,
    effect: Option<Value>,
}

enum Refusal {
    Changes(Value),
    MayNotRun(Value),
    FollowsEffect(Value),
    /// It writes, allocates or is seen, so that there is nothing to explain.
    HasEffect,
}

struct Hoister<'a> {
    cx: &'a Context<'a>,
    nest: &'a Nest,
    id: LoopId,
    writes: Writes<'a>,
    preheader: Option<Block>,
    /// The blocks that have left the loop.
    moved: Vec<Block>,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId) {
    let writes = Writes::new(edit, cx, nest, id);
    let mut hoister = Hoister { cx, nest, id, writes, preheader: None, moved: Vec::new() };
    let mut progress = Progress { obstacle: None, effect: None };
    for stretch in stretches(nest, id) {
        hoister.visit_block(edit, stretch.head, &mut progress);
        let (is_closed, branch) =
            (stretch.is_closed(edit, cx, nest, id), edit.terminator(stretch.head));
        let may_move =
            is_closed || progress.effect.is_none() && stretch.has_one_exit(edit, nest, id);
        if may_move && stretch.branches(edit) && hoister.hoist_region(edit, &stretch, progress) {
            continue;
        }
        for &block in &stretch.rest {
            hoister.visit_block(edit, block, &mut Progress { obstacle: Some(branch), ..progress });
            edit.insts(block).for_each(|inst| progress.pass(edit, cx, inst));
        }
        progress.obstacle = progress.obstacle.or((!is_closed).then_some(branch));
    }
}

impl Progress {
    fn pass(&mut self, func: &Function, cx: &Context<'_>, inst: Value) {
        let acts = !func.op(inst).is_terminator() && cx.effects(func, inst).has_side_effect();
        self.obstacle = self.obstacle.or(may_stop(func, cx, inst).then_some(inst));
        self.effect = self.effect.or(acts.then_some(inst));
    }
}

impl Hoister<'_> {
    fn visit_block(&mut self, edit: &mut Editor<'_>, block: Block, progress: &mut Progress) {
        let mut next =
            edit.first_inst(block).filter(|_| !edit.is_cold(block) || progress.obstacle.is_none());
        while let Some(inst) = next.filter(|&inst| !edit.op(inst).is_terminator()) {
            next = edit.next_inst(inst);
            if !edit.op(inst).is_constant()
                && edit.args(inst).all(|arg| self.is_invariant(edit, arg))
            {
                match self.judge(edit, inst, *progress) {
                    Ok(()) => self.hoist(edit, inst),
                    Err(Refusal::HasEffect) => {}
                    Err(refusal) => {
                        edit.keep(inst, &|scope: Scope<'_>| refusal.remark(scope, inst))
                    }
                }
            }
            if edit.block_of(inst) == Some(block) {
                progress.pass(edit, self.cx, inst);
            }
        }
    }

    fn is_invariant(&self, func: &Function, value: Value) -> bool {
        func.op(value).is_constant()
            || func.block_of(value).is_some_and(|block| {
                !self.nest.loops.contains(self.id, block) || self.moved.contains(&block)
            })
    }

    fn judge(&self, func: &Function, inst: Value, progress: Progress) -> Result<(), Refusal> {
        let effects = self.cx.effects(func, inst);
        if effects == Effects::NONE || divides_by_constant(func, inst) {
            return Ok(());
        }
        if effects.any(Effects::WRITES | Effects::VISIBLE | Effects::ALLOCATES)
            || func.op(inst) == Op::Convert
        {
            return Err(Refusal::HasEffect);
        }
        if let Some(writer) = self.writes.clobberer(func, inst) {
            return Err(Refusal::Changes(writer));
        }
        let header = self.nest.loops[self.id].header;
        let front = self
            .preheader
            .or(self.nest.dominators.parent(header))
            .expect("the entry is in no loop");
        match progress {
            Progress { obstacle: Some(_), .. }
                if func.op(inst) == Op::Load
                    && is_valid_at(func, self.cx, self.nest, inst, front) =>
            {
                Ok(())
            }
            Progress { obstacle: Some(obstacle), .. } => Err(Refusal::MayNotRun(obstacle)),
            Progress { effect: Some(effect), .. } if effects.any(Effects::PANICS) => {
                Err(Refusal::FollowsEffect(effect))
            }
            _ => Ok(()),
        }
    }

    fn hoist(&mut self, edit: &mut Editor<'_>, inst: Value) {
        let why = |scope: Scope<'_>| {
            let what = match scope.func.op(inst) {
                Op::Check(_) | Op::Assert(_) => "the check".to_string(),
                _ => format!("`{}`", scope.describe(inst)),
            };
            let rule = if is_free(scope.func.op(inst)) { "hoist-operand" } else { "hoist" };
            let text =
                format!("moved {what} in front of the loop: it is the same in every iteration");
            Remark::new(text).rule(rule).caused_by(scope.func.args(inst))
        };
        edit.rewrite(inst, &why, |builder| {
            let end = self.make_room(builder, &[inst]);
            builder.move_to(inst, Place::Before(end));
        });
    }

    /// Moves a branch or an inner loop, if all of it is invariant.
    fn hoist_region(
        &mut self,
        edit: &mut Editor<'_>,
        stretch: &Stretch,
        progress: Progress,
    ) -> bool {
        let is_known = |input| {
            self.is_invariant(edit, input)
                || edit.block_of(input).is_some_and(|it| stretch.rest.contains(&it))
        };
        let may_move = |&inst: &Value| {
            inputs(edit, inst).into_iter().all(is_known)
                && (edit.op(inst).is_terminator() || self.judge(edit, inst, progress).is_ok())
        };
        if progress.obstacle.is_some() || !may_move(&edit.terminator(stretch.head)) {
            return false;
        }
        let region = stretch.region(edit);
        if !region.iter().all(may_move) {
            return false;
        }
        let has_loop = stretch.rest.iter().any(|&block| self.nest.loops.headed_by(block).is_some());
        let why = |_: Scope<'_>| {
            let what = if has_loop { "an inner loop" } else { "a branch" };
            Remark::new(format!(
                "moved {what} in front of the loop: it computes the same in every iteration"
            ))
            .rule("hoist-region")
        };
        let moved = edit.rewrite(region[0], &why, |builder| {
            self.moved.extend(&stretch.rest);
            let end = self.make_room(builder, &region);
            self.preheader = Some(move_region(builder, stretch, end));
        });
        moved.is_some()
    }

    /// Takes to the preheader the constants that `insts` need, and returns its jump.
    fn make_room(&mut self, builder: &mut Builder<'_>, insts: &[Value]) -> Value {
        let block =
            *self.preheader.get_or_insert_with(|| preheader(builder, &self.nest.loops[self.id]));
        let end = builder.terminator(block);
        for &inst in insts {
            for input in inputs(builder, inst) {
                if builder.op(input).is_constant()
                    && !self.nest.loops.is_invariant(builder, self.id, input)
                {
                    let is_gone =
                        builder.block_of(input).is_some_and(|it| self.moved.contains(&it));
                    if !is_gone {
                        builder.move_to(input, Place::Before(end));
                    }
                }
            }
        }
        end
    }
}

impl Refusal {
    fn remark(&self, scope: Scope<'_>, inst: Value) -> Remark {
        let (rule, reason, note, cause) = match *self {
            Refusal::Changes(writer) => {
                ("may-change", "the loop may change what it reads", "this may write there", writer)
            }
            Refusal::MayNotRun(obstacle) => (
                "may-not-run",
                "the first iteration may never reach it",
                "this comes first",
                obstacle,
            ),
            Refusal::FollowsEffect(effect) => (
                "follows-effect",
                "it may panic or never end, and an effect comes before it",
                "this must happen first",
                effect,
            ),
            Refusal::HasEffect => unreachable!("it needs no remark"),
        };
        let what = if let Op::Check(_) = scope.func.op(inst) {
            "the check".to_string()
        } else {
            format!("`{}`", scope.describe(inst))
        };
        Remark::new(format!("left {what} in the loop: {reason}")).rule(rule).note(note, cause)
    }
}
