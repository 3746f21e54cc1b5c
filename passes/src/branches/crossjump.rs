//! Cross-jumping: does once what both arms of a branch do alike.
//!
//! Where both arms end by storing to one place, as in `if c { s[i] = x } else { s[i] = y }`, one store
//! moves below the branch. The arms then only compute, and `select` can remove the branch. In a
//! merge, `if a[i] <= b[j] { out[k] = a[i]; i++ } else { out[k] = b[j]; j++ }`, the checks and the
//! `append` that come before the store move too, above the branch.
//!
//! Soundness: the arms have the same effects in the same order, on equal operands. Only the value
//! of the last store differs, and that is passed down. A failing check must still name the line of
//! its own arm, so both stay, on a path that is taken only when they would fail.

use ir::{
    Block, Builder, Builtin, Cfg, Edge, EdgeId, Editor, Effects, Function, Op, Place, Remark,
    Scope, Ty, Value, Values,
};

use crate::Context;
use crate::transform::checks::passes;
use crate::transform::graph::block_like;

/// How many instructions an arm may have.
const LONGEST_ARM: usize = 16;

struct Twins {
    branch: Value,
    arms: [Block; 2],
    /// The effects of the two arms, side by side, up to the stores.
    effects: Vec<[Value; 2]>,
    stores: [Value; 2],
}

pub fn run(edit: &mut Editor<'_>, _: &Context<'_>) {
    let cfg = Cfg::new(edit);
    for &block in cfg.order() {
        let Some(twins) = find(edit, &cfg, block) else { continue };
        if !twins.do_the_same(edit) {
            edit.keep(twins.branch, &"kept both arms: they differ in more than what they store");
            continue;
        }
        let why = |_: Scope<'_>| {
            Remark::new("stored once after the branch, in place of once in each arm")
                .rule("common-tail")
        };
        edit.rewrite(twins.branch, &why, |builder| twins.merge(builder));
    }
}

/// A branch whose arms each end in a store, and then meet.
fn find(func: &Function, cfg: &Cfg, block: Block) -> Option<Twins> {
    let branch = Some(func.terminator(block)).filter(|&it| func.op(it) == Op::Branch)?;
    let arms = [0, 1].map(|index| func.target(EdgeId { from: block, index }));
    let is_plain = |arm: Block| {
        cfg.incoming(arm).len() == 1
            && func.params(arm).is_empty()
            && !func.is_cold(arm)
            && func.op(func.terminator(arm)) == Op::Jump
            && func.insts(arm).nth(LONGEST_ARM).is_none()
    };
    if !arms.into_iter().all(is_plain) {
        return None;
    }
    let has_effect =
        |&inst: &Value| func.op(inst) != Op::Jump && func.effects(inst) != Effects::NONE;
    let [first, second] = arms.map(|arm| func.insts(arm).filter(has_effect).collect::<Values>());
    let mut effects: Vec<[Value; 2]> = first.iter().zip(&second).map(|(&a, &b)| [a, b]).collect();
    let stores = effects.pop().filter(|_| first.len() == second.len())?;
    let twins = Twins { branch, arms, effects, stores };

    let [a, b] = twins.onward(func);
    let ends_alike = a.target == b.target && stores.iter().all(|&it| func.op(it) == Op::Store);
    (ends_alike && (twins.effects.is_empty() || twins.is_merge(func))).then_some(twins)
}

impl Twins {
    fn onward(&self, func: &Function) -> [Edge; 2] {
        self.arms.map(|from| func.edge(EdgeId { from, index: 0 }))
    }

    /// Whether the branch compares two elements, and its arms step different variables. Only that
    /// is hard enough to guess to be worth moving checks for, which gives the loop more exits, and
    /// so keeps it from `vectorize`.
    fn is_merge(&self, func: &Function) -> bool {
        let (condition, [a, b]) = (func.arg(self.branch, 0), self.onward(func));
        let steps = a.args.iter().zip(&b.args).filter(|&(&a, &b)| !self.are_equal(func, [a, b]));
        let is_word = |&store: &Value| matches!(func.ty(func.arg(store, 1)), Ty::Int(_) | Ty::Ptr);
        matches!(func.op(condition), Op::Compare(_))
            && func.args(condition).all(|operand| func.op(operand) == Op::Load)
            && steps.count() > 1
            && self.stores.iter().all(is_word)
    }

    /// Whether the first, in the first arm, is what the second is in the second.
    fn are_equal(&self, func: &Function, [a, b]: [Value; 2]) -> bool {
        a == b
            || [a, b].map(|it| func.block_of(it)) == self.arms.map(Some)
                && (func.effects(a) == Effects::NONE || self.effects.contains(&[a, b]))
                && (func.op(a), func.ty(a), func.args(a).len())
                    == (func.op(b), func.ty(b), func.args(b).len())
                && func.args(a).zip(func.args(b)).all(|(a, b)| self.are_equal(func, [a, b]))
    }

    fn do_the_same(&self, func: &Function) -> bool {
        let can_move =
            |inst| matches!(func.op(inst), Op::Check(_) | Op::Builtin(Builtin::Append, _));
        let [addresses, values] = [0, 1].map(|index| self.stores.map(|it| func.arg(it, index)));
        self.effects.iter().all(|&pair| can_move(pair[0]) && self.are_equal(func, pair))
            && self.are_equal(func, addresses)
            && func.ty(values[0]) == func.ty(values[1])
    }

    fn merge(&self, builder: &mut Builder<'_>) {
        let [a, b] = self.onward(builder);
        let mut shared: Vec<[Value; 2]> =
            a.args.iter().zip(&b.args).map(|(&a, &b)| [a, b]).collect();
        shared.retain(|&pair| self.are_equal(builder, pair));
        shared.push(self.stores.map(|store| builder.arg(store, 0)));
        for &pair in &self.effects {
            match builder.op(pair[0]) {
                Op::Check(check) => self.guard(builder, check, pair),
                _ => self.hoist(builder, pair),
            }
        }
        shared.into_iter().for_each(|pair| self.hoist(builder, pair));
        self.store_once(builder);
    }

    /// Leaves one of two equal values, above the branch. Either may be there already.
    fn hoist(&self, builder: &mut Builder<'_>, pair: [Value; 2]) {
        let [a, b] = pair.map(|value| builder.resolve(value));
        match [a, b].map(|it| builder.block_of(it).is_some_and(|block| self.arms.contains(&block)))
        {
            [true, true] => {
                self.hoist_operands(builder, [a, b]);
                builder.move_to(a, Place::Before(self.branch));
                builder.replace(b, a);
            }
            [true, false] => builder.replace(a, b),
            [false, true] => builder.replace(b, a),
            [false, false] => {}
        }
    }

    fn hoist_operands(&self, builder: &mut Builder<'_>, [a, b]: [Value; 2]) {
        let pairs: Vec<[Value; 2]> = builder.args(a).zip(builder.args(b)).map(Into::into).collect();
        pairs.into_iter().for_each(|pair| self.hoist(builder, pair));
    }

    /// Tests once what two checks test, and keeps them for the case that it fails.
    fn guard(&self, builder: &mut Builder<'_>, check: ir::Check, checks: [Value; 2]) {
        self.hoist_operands(builder, checks);
        builder.go_to(self.branch);
        let operands: Values = builder.args(checks[0]).collect();
        let is_safe = passes(builder, check, &operands).emit(builder);
        let (head, failing) = (builder.current_block(), builder.create_block());
        let rest = builder.split_block(self.branch);
        builder.place = Place::End(head);
        builder.branch(is_safe, Edge::new(rest, &[]), Edge::new(failing, &[]));

        let [first, second] = checks.map(|check| {
            let block = builder.create_block();
            builder.move_to(check, Place::End(block));
            builder.place = Place::End(block);
            builder.terminate(Op::Unreachable, &[], []);
            Edge::new(block, &[])
        });
        builder.mark_cold(failing);
        builder.place = Place::End(failing);
        builder.branch(builder.arg(self.branch, 0), first, second);
    }

    fn store_once(&self, builder: &mut Builder<'_>) {
        let onward = self.onward(builder);
        let (tail, params) = block_like(builder, onward[0].target);
        let [address, stored] = builder.operands(self.stores[0]);
        builder.pos = builder.pos(self.stores[0]);
        let value = builder.add_param(tail, builder.ty(stored));
        builder.place = Place::End(tail);
        let store = builder.effect(Op::Store, &[address, value]);
        builder.note_clone(store, self.stores[0]);
        builder.jump(onward[0].target, &params);
        for ((from, store), Edge { mut args, .. }) in
            self.arms.into_iter().zip(self.stores).zip(onward)
        {
            args.push(builder.arg(store, 1));
            builder.set_edge(EdgeId { from, index: 0 }, Edge { target: tail, args });
            builder.remove(store);
        }
    }
}
