//! Sinking: moves out of a loop the work whose result is used only after it.
//!
//! In `for i := range n { r = f(i) }` only the last `f(i)` matters, so a pure `f` is called once, on
//! the way out. Whole branches and inner loops move too.
//!
//! Soundness: on the edge out of the loop, the operands still hold what the last iteration gave
//! them, and all that guarded the instruction has passed. What it reads, the loop does not write.

use ir::{
    Block, Builder, EdgeId, Editor, Effects, Function, LoopId, Op, Place, Remark, Scope, Use, Uses,
    Value,
};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::analysis::nest::{Nest, Order, for_each_loop, is_free};
use crate::analysis::safety::Writes;
use crate::analysis::stretch::{Stretch, stretches};
use crate::transform::graph::move_region;

enum Work<'a> {
    Inst(Value),
    Region(&'a Stretch),
}

struct Planner<'a> {
    func: &'a Function,
    cx: &'a Context<'a>,
    nest: &'a Nest,
    id: LoopId,
    uses: &'a Uses,
    writes: Writes<'a>,
    exits: Vec<EdgeId>,
    /// The exit that each instruction goes to.
    sunk: FxHashMap<Value, EdgeId>,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let mut known_uses = None;
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let (func, stretches) = (edit.func(), stretches(nest, id));
        let uses = known_uses.get_or_insert_with(|| Uses::new(func, &nest.cfg));
        let (writes, exits) = (Writes::new(func, cx, nest, id), nest.loops.exits(func, id));
        let plan = Planner { func, cx, nest, id, uses, writes, exits, sunk: FxHashMap::default() }
            .plan(&stretches);
        if plan.iter().any(|(work, _)| !matches!(*work, Work::Inst(inst) if is_free(edit.op(inst))))
        {
            known_uses = None;
            let mut landings = FxHashMap::default();
            plan.into_iter().for_each(|(work, exit)| sink(edit, &mut landings, work, exit));
        }
    });
}

impl Planner<'_> {
    /// Goes backward, so that users have moved by the time that their operands are judged.
    fn plan<'s>(mut self, stretches: &'s [Stretch]) -> Vec<(Work<'s>, EdgeId)> {
        let (func, mut plan) = (self.func, Vec::new());
        for stretch in stretches.iter().rev() {
            let region = self.exit_of_region(stretch);
            if let Some(exit) = region {
                self.sunk.extend(stretch.region(func).into_iter().map(|inst| (inst, exit)));
                plan.push((Work::Region(stretch), exit));
            }
            let own = |&block: &Block| {
                region.is_none() && self.nest.loops.innermost(block) == Some(self.id)
            };
            let blocks: Vec<Block> =
                stretch.rest.iter().rev().copied().filter(own).chain([stretch.head]).collect();
            for inst in blocks.into_iter().flat_map(|block| func.insts_backward(block).skip(1)) {
                if let Some(exit) =
                    self.common_exit(self.uses.of(inst).iter()).filter(|_| self.can_wait(inst))
                {
                    self.sunk.insert(inst, exit);
                    plan.push((Work::Inst(inst), exit));
                }
            }
        }
        plan
    }

    fn can_wait(&self, inst: Value) -> bool {
        let (func, effects) = (self.func, self.cx.effects(self.func, inst));
        let hides_pointer = func.op(inst) == Op::Convert && effects != Effects::NONE;
        !effects.has_side_effect()
            && !effects.any(Effects::ALLOCATES)
            && !hides_pointer
            && self.writes.clobberer(func, inst).is_none()
    }

    fn exit_of_region(&self, stretch: &Stretch) -> Option<EdgeId> {
        let func = self.func;
        let join = stretch.join.filter(|_| stretch.branches(func))?;
        let values = stretch
            .rest
            .iter()
            .flat_map(|&block| func.values(block))
            .chain(func.params(join).iter().copied());
        let is_outside = |it: &&Use| !stretch.rest.contains(&it.block(func));
        let exit =
            self.common_exit(values.flat_map(|value| self.uses.of(value)).filter(is_outside))?;
        let can_wait = |&inst: &Value| func.op(inst).is_terminator() || self.can_wait(inst);
        let moves = self.nest.dominators.dominates(join, exit.from)
            && stretch.region(func).iter().all(can_wait)
            && stretch.is_closed(func, self.cx, self.nest, self.id);
        moves.then_some(exit)
    }

    /// The one edge out of the loop that all these uses lie behind.
    fn common_exit<'u>(&self, uses: impl Iterator<Item = &'u Use>) -> Option<EdgeId> {
        let mut exits = uses.map(|&it| self.exit_before(it));
        exits.next()?.filter(|&first| exits.all(|other| other == Some(first)))
    }

    fn exit_before(&self, it: Use) -> Option<EdgeId> {
        let (func, Nest { cfg, dominators, loops }) = (self.func, self.nest);
        let user = match it {
            Use::Argument { edge, .. } if self.exits.contains(&edge) => return Some(edge),
            Use::Argument { edge, .. } => func.terminator(edge.from),
            Use::Operand { user, .. } => user,
        };
        if loops.contains(self.id, it.block(func)) {
            return self.sunk.get(&user).copied();
        }
        let leads_there = |&exit: &EdgeId| {
            dominators.dominates(func.target(exit), it.block(func))
                && dominators.entering_edge(cfg, func.target(exit)) == Some(exit)
        };
        self.exits.iter().copied().find(leads_there)
    }
}

fn sink(
    edit: &mut Editor<'_>,
    landings: &mut FxHashMap<EdgeId, Block>,
    work: Work<'_>,
    exit: EdgeId,
) {
    let mut first_on_exit = |builder: &mut Builder<'_>| {
        let landing = *landings.entry(exit).or_insert_with(|| builder.split_edge(exit));
        builder.first_inst(landing).expect("a block has a terminator")
    };
    let because = |what: String, rule| {
        Remark::new(format!("moved {what} after the loop: only its last result is used")).rule(rule)
    };
    match work {
        Work::Inst(inst) => {
            let why = |scope: Scope<'_>| {
                because(
                    format!("`{}`", scope.describe(inst)),
                    if is_free(scope.func.op(inst)) { "sink-operand" } else { "sink" },
                )
            };
            edit.rewrite(inst, &why, |builder| {
                let first = first_on_exit(builder);
                builder.move_to(inst, Place::Before(first));
            });
        }
        Work::Region(stretch) => {
            let why = |_: Scope<'_>| because("a branch or inner loop".to_string(), "sink-region");
            edit.rewrite(edit.terminator(stretch.head), &why, |builder| {
                let first = first_on_exit(builder);
                move_region(builder, stretch, first);
            });
        }
    }
}
