//! Which values something depends on: to drop the unused parts that lowering makes, and to keep
//! the programmer's unused work when `dce` is switched off.

use ir::{Cfg, Editor, EntitySet, Function, Op, Value};

/// Gives each dead computation a use, so that neither lowering nor Cranelift takes it away.
pub fn keep_dead_work(edit: &mut Editor<'_>, cfg: &Cfg) {
    let mut live = Live::new(edit, cfg);
    // Backward, so that the root of a dead expression comes first, and keeps the rest alive.
    for inst in cfg.insts(edit).into_iter().rev() {
        let op = edit.op(inst);
        let is_free = op.is_constant() || matches!(op, Op::Pack | Op::Extract(_) | Op::Slot { .. });
        if !is_free && !live.values.contains(inst) {
            live.mark(edit, cfg, inst);
            edit.rewrite(inst, &"nothing uses this, but only `dce` may remove it", |builder| {
                builder.place =
                    ir::Place::Before(builder.next_inst(inst).expect("a terminator follows"));
                builder.effect(Op::KeepAlive, &[inst]);
            });
        }
    }
}

pub fn drop_unused(edit: &mut Editor<'_>, cfg: &Cfg) {
    let live = Live::new(edit, cfg).values;
    let values = cfg.order().iter().flat_map(|&block| edit.values(block));
    let unused: Vec<Value> = values.filter(|&value| !live.contains(value)).collect();
    let Some(&first) = unused.first() else { return };
    edit.rewrite(first, &"nothing uses these parts", |builder| {
        for &block in cfg.order() {
            if builder.params(block).iter().any(|&param| !live.contains(param)) {
                builder.drop_edge_args(cfg.incoming(block), |param| !live.contains(param));
            }
        }
        unused.into_iter().rev().for_each(|value| builder.remove(value));
    });
}

struct Live {
    values: EntitySet<Value>,
    pending: Vec<Value>,
}

impl Live {
    /// What the function's effects depend on, and its parameters.
    fn new(func: &Function, cfg: &Cfg) -> Live {
        let mut live =
            Live { values: EntitySet::with_capacity(func.value_ids()), pending: Vec::new() };
        func.params(Function::ENTRY).iter().for_each(|&param| _ = live.values.insert(param));
        for inst in cfg.order().iter().flat_map(|&block| func.insts(block)) {
            if func.effects(inst).has_side_effect() {
                live.mark(func, cfg, inst);
            }
        }
        live
    }

    fn mark(&mut self, func: &Function, cfg: &Cfg, root: Value) {
        self.pending.push(root);
        while let Some(value) = self.pending.pop() {
            if !self.values.insert(value) {
                continue;
            }
            self.pending.extend(func.args(value));
            if func.op(value) == Op::Param
                && let (Some(block), Some(index)) = (func.block_of(value), func.param_index(value))
            {
                self.pending
                    .extend(cfg.incoming(block).iter().map(|&edge| func.edge_arg(edge, index)));
            }
        }
    }
}
