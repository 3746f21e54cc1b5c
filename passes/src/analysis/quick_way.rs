//! The short ways through a function that is too large to inline whole.
//!
//! Such a way starts with a stretch that only reads and tests, and then leads to a `return`
//! whatever happens, with no loop and no call. A caller that holds a copy of it can leave that
//! stretch at any branch and call the function after all: nothing has happened yet.

use ir::{
    Atomic, Block, Cfg, Cmp, EdgeId, Effects, Function, Op, SecondaryMap, Ty, Types, Value, part,
};
use rustc_hash::FxHashSet;

use super::weight;

/// The most that all the ways may cost together.
pub const BUDGET: u32 = 36;

pub struct QuickWays {
    /// In reverse postorder. An edge to any other block comes before every effect.
    pub blocks: Vec<Block>,
    pub cost: u32,
}

struct Search<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    costs: SecondaryMap<Block, u32>,
}

impl QuickWays {
    pub fn of(func: &Function, cfg: &Cfg, types: &Types) -> Option<QuickWays> {
        let cost_of = |block| {
            let each = func.insts(block).map(|inst| weight::cost(func.op(inst), types));
            (block, each.fold(0, u32::saturating_add).min(BUDGET + 1))
        };
        let search =
            Search { func, cfg, costs: cfg.order().iter().copied().map(cost_of).collect() };
        let mut ways = search.ways();
        ways.sort_by_key(|way| search.cost(way));
        let mut chosen = FxHashSet::default();
        for way in ways {
            if search.cost(chosen.union(&way)) <= BUDGET {
                chosen.extend(way);
            }
        }
        let blocks: Vec<Block> =
            cfg.order().iter().copied().filter(|block| chosen.contains(block)).collect();
        (!blocks.is_empty()).then(|| QuickWays { cost: search.cost(&blocks), blocks })
    }
}

impl Search<'_> {
    fn cost<'b>(&self, blocks: impl IntoIterator<Item = &'b Block>) -> u32 {
        blocks.into_iter().map(|&block| self.costs[block]).sum()
    }

    /// For each block that can be reached without an effect: the cheapest path there, and all that
    /// follows it.
    fn ways(&self) -> Vec<FxHashSet<Block>> {
        // The cost of the cheapest such path to each block, and the block before it.
        let mut paths = SecondaryMap::<Block, Option<(u32, Option<Block>)>>::new();
        paths[Function::ENTRY] = Some((0, None));
        let mut ways = Vec::new();
        for &block in self.cfg.order() {
            let Some((before, previous)) = paths[block].filter(|_| !self.heads_loop(block)) else {
                continue;
            };
            if let Some(mut way) = self.rest_from(block, BUDGET - before) {
                way.extend(std::iter::successors(previous, |&earlier| paths[earlier]?.1));
                ways.push(way);
            }
            let after = before + self.costs[block];
            if after <= BUDGET && self.func.insts(block).all(|inst| can_repeat(self.func, inst)) {
                for edge in self.func.edges(block).filter(|&edge| !is_unlikely(self.func, edge)) {
                    let path = &mut paths[self.func.target(edge)];
                    if path.is_none_or(|(cost, _)| after < cost) {
                        *path = Some((after, Some(block)));
                    }
                }
            }
        }
        ways
    }

    /// All that `start` leads to, if that is cheap and can return.
    fn rest_from(&self, start: Block, mut room: u32) -> Option<FxHashSet<Block>> {
        let (func, mut rest, mut pending) = (self.func, FxHashSet::default(), vec![start]);
        while let Some(block) = pending.pop() {
            if rest.insert(block) {
                room = room.checked_sub(self.costs[block])?;
                let calls = || func.insts(block).any(|inst| func.op(inst).is_call());
                if self.heads_loop(block) || !func.is_cold(block) && calls() {
                    return None;
                }
                pending.extend(func.successors(block));
            }
        }
        rest.iter().any(|&block| func.op(func.terminator(block)) == Op::Return).then_some(rest)
    }

    fn heads_loop(&self, block: Block) -> bool {
        self.cfg.incoming(block).iter().any(|edge| self.cfg.rank(edge.from) >= self.cfg.rank(block))
    }
}

/// Whether running it twice is as good as once, and cheap. A check that fails ends the first run.
fn can_repeat(func: &Function, inst: Value) -> bool {
    match func.op(inst) {
        Op::Jump | Op::Branch | Op::Switch | Op::Slot { .. } | Op::Atomic(Atomic::Load) => true,
        Op::Builtin(..) => false,
        _ => !func.effects(inst).any(Effects::WRITES | Effects::VISIBLE | Effects::ALLOCATES),
    }
}

/// A function seldom finds a nil pointer, an empty slice or an error (Ball and Larus, "Branch
/// Prediction for Free", 1993). A copy of such a way would only slow the usual one.
fn is_unlikely(func: &Function, edge: EdgeId) -> bool {
    let branch = func.terminator(edge.from);
    if func.op(branch) != Op::Branch || func.is_cold(func.target(edge)) {
        return func.is_cold(func.target(edge));
    }
    let test = func.arg(branch, 0);
    let Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) = func.op(test) else { return false };
    if func.op(func.arg(test, 1)) != Op::Const(0) {
        return false;
    }
    let (tested, is_zero) = (func.arg(test, 0), (cmp == Cmp::Eq) == (edge.index == 0));
    match (func.op(tested), func.args(tested).next().map(|whole| func.ty(whole))) {
        (Op::Extract(part::TYPE_WORD), Some(Ty::Iface)) => !is_zero,
        (Op::Extract(part::LEN), Some(Ty::Slice | Ty::Str)) => is_zero,
        _ => func.ty(tested) == Ty::Ptr && is_zero,
    }
}
