//! Dead branches: those whose ways meet again with nothing live on any of them.
//!
//! In `if x > most { most = x }` the branch uses `most`, and `most` depends on the branch. Neither
//! is live unless something else makes it so. To see that, a branch must start out dead like any
//! value, and come alive with the code that it controls. Compare Cytron and others, "Efficiently
//! Computing Static Single Assignment Form and the Control Dependence Graph" (1991), section 7.1.
//!
//! Soundness: the ways must meet without going round a loop or leaving the function. So skipping
//! them never hides a loop that does not end.

use ir::{Block, Cfg, Editor, EntityRef, Function, Op, Remark, Scope, SecondaryMap, Values};
use smallvec::SmallVec;

use crate::Context;

pub struct Control {
    /// The first block that every way from this one reaches, if they all go forward to one.
    joins: SecondaryMap<Block, Option<Block>>,
    /// The blocks whose branches decide whether this one runs, of those that have a join.
    deciders: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Control {
    pub fn new(func: &Function, cfg: &Cfg) -> Control {
        let mut control = Control { joins: SecondaryMap::new(), deciders: SecondaryMap::new() };
        for &block in cfg.order().iter().rev() {
            let forward = |next: Block| (cfg.rank(next) > cfg.rank(block)).then_some(next);
            let ways = func.successors(block).map(forward);
            let Some(join) = ways.reduce(|a, b| control.meet(cfg, a?, b?)).flatten() else {
                continue;
            };
            control.joins[block] = Some(join);
            for mut on_the_way in func.successors(block) {
                while on_the_way != join {
                    control.deciders[on_the_way].push(block);
                    on_the_way = control.joins[on_the_way].expect("it leads to the join");
                }
            }
        }
        control
    }

    fn meet(&self, cfg: &Cfg, mut a: Block, mut b: Block) -> Option<Block> {
        while a != b {
            let earlier = if cfg.rank(a) < cfg.rank(b) { &mut a } else { &mut b };
            *earlier = self.joins[*earlier]?;
        }
        Some(a)
    }

    /// Whether a block ends in a branch that could be dead.
    pub fn is_optional(&self, func: &Function, block: Block) -> bool {
        self.joins[block].is_some() && func.op(func.terminator(block)) != Op::Jump
    }

    pub fn deciders(&self, block: Block) -> &[Block] {
        &self.deciders[block]
    }

    /// Sends each dead branch straight to its join. Returns whether there was one.
    pub fn remove_dead(
        &self,
        edit: &mut Editor<'_>,
        cfg: &Cfg,
        live: &[bool],
        cx: &Context<'_>,
    ) -> bool {
        let mut removed_any = false;
        for &block in cfg.order() {
            let branch = edit.terminator(block);
            let Some(join) = self.joins[block].filter(|_| !live[branch.index()]) else { continue };
            let why = |_: Scope<'_>| {
                Remark::new("removed a branch: nothing uses what it chooses").rule("dead-branch")
            };
            let removed = edit.rewrite(branch, &why, |builder| {
                builder.reopen(block);
                // A live parameter would have made the branch live, so any value will do.
                let params = Values::from_slice(builder.params(join));
                let args: Values =
                    params.iter().map(|&it| builder.zero(cx.types, builder.ty(it))).collect();
                builder.jump(join, &args);
            });
            removed_any |= removed.is_some();
        }
        removed_any
    }
}
