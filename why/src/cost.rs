//! A rough measure of work, in simple machine instructions. It serves only to tell a loss that
//! changes a benchmark's number from one that does not.

use std::sync::Arc;

use ir::{BinOp, Block, Builtin, Cfg, Dominators, FuncId, Function, LoopId, Loops, Op, Program};
use ir::{SecondaryMap, UnOp, Value};
use rustc_hash::FxHashMap;

pub const ALLOCATION: f32 = 40.0;
const CALL: f32 = 2.0;
/// A call whose target is not known, or is not in Go.
const BLIND_CALL: f32 = 50.0;
/// How often a loop is taken to go round.
pub const TRIPS: f32 = 8.0;
/// No estimate is better than "a lot" beyond this.
const MOST: f32 = 100_000.0;
const MAX_CALL_DEPTH: u32 = 8;

/// The cost of an operation itself: for a call, without the callee.
pub fn of_operation(func: &Function, inst: Value) -> f32 {
    match func.op(inst) {
        Op::Binary(BinOp::Div | BinOp::Rem) | Op::Unary(UnOp::Sqrt) => 4.0,
        Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Fma | Op::Select => 1.0,
        Op::Load | Op::Store | Op::HasType { .. } => 1.0,
        Op::Convert if func.ty(inst).is_float() || func.ty(func.arg(inst, 0)).is_float() => 1.0,
        Op::Copy(_) | Op::Clear(_) | Op::Builtin(Builtin::Append | Builtin::DecodeRune, _) => 4.0,
        Op::Atomic(..) => 4.0,
        Op::Builtin(Builtin::MapLen | Builtin::FailAssertion, _) => 1.0,
        Op::Builtin(..) | Op::ChangeInterface { .. } | Op::Defer { .. } => 20.0,
        _ if is_allocation(func, inst) => ALLOCATION,
        op if op.is_call() => CALL,
        _ => 0.0,
    }
}

/// Whether `inst` takes memory from the heap because the programmer asked for some. A variable
/// whose address is taken starts out on the heap too, but nobody means to time that.
pub fn is_allocation(func: &Function, inst: Value) -> bool {
    matches!(func.op(inst), Op::New(_) | Op::NewArray(_))
        && func.variable(inst) != Some(func.position(inst).span)
}

/// The same, or making a string or slice.
pub fn allocates(func: &Function, inst: Value) -> bool {
    use Builtin::{BytesFromString, Concat, RunesFromString, StringFromBytes, StringFromRunes};
    is_allocation(func, inst)
        || matches!(
            func.op(inst),
            Op::Builtin(
                Concat | StringFromBytes | StringFromRunes | BytesFromString | RunesFromString,
                _
            )
        )
}

/// Remembers what each function costs to call.
pub struct Costs<'a> {
    program: &'a Program,
    bodies: FxHashMap<(FuncId, u32), f32>,
}

impl<'a> Costs<'a> {
    pub fn new(program: &'a Program) -> Costs<'a> {
        Costs { program, bodies: FxHashMap::default() }
    }

    /// The cost of an instruction, with all that it calls.
    pub fn of(&mut self, func: &Function, inst: Value) -> f32 {
        self.within(func, inst, MAX_CALL_DEPTH)
    }

    pub fn of_body(&mut self, id: FuncId) -> f32 {
        if self.program.funcs[id].has_body() { self.body(id, MAX_CALL_DEPTH) } else { BLIND_CALL }
    }

    fn within(&mut self, func: &Function, inst: Value, depth: u32) -> f32 {
        match func.op(inst) {
            Op::Call(callee) if depth > 0 && self.program.funcs[callee].has_body() => {
                CALL + self.body(callee, depth - 1)
            }
            op if op.is_call() => BLIND_CALL,
            _ => of_operation(func, inst),
        }
    }

    fn body(&mut self, id: FuncId, depth: u32) -> f32 {
        if let Some(&known) = self.bodies.get(&(id, depth)) {
            return known;
        }
        let func = &self.program.funcs[id];
        let flow = Flow::new(func);
        // Early returns would hide the main path from an average, so every way counts in full.
        let often = flow.frequencies(func, None);
        let mut total = 0.0;
        for &block in flow.cfg.order().iter().filter(|&&block| often[block] > 0.0) {
            let cost: f32 = func.insts(block).map(|it| self.within(func, it, depth)).sum();
            total += TRIPS.powi(flow.loops.depth(block).min(4) as i32) * cost;
        }
        self.bodies.insert((id, depth), total.min(MOST));
        total.min(MOST)
    }
}

pub struct Flow {
    pub cfg: Arc<Cfg>,
    pub loops: Arc<Loops>,
}

impl Flow {
    pub fn new(func: &Function) -> Flow {
        let cfg = Cfg::new(func);
        Flow { loops: Loops::new(&cfg, &Dominators::new(func, &cfg)), cfg }
    }

    /// How often each block runs in one iteration of a loop, or else in one call. Branches are
    /// taken to split evenly, except that none leads to a panic.
    pub fn frequencies(&self, func: &Function, within: Option<LoopId>) -> SecondaryMap<Block, f32> {
        let Flow { cfg, loops } = self;
        let blocks = within.map_or(cfg.order(), |id| &loops[id].blocks);
        let is_inside = |id: Option<LoopId>, block| id.is_none_or(|id| loops.contains(id, block));
        let mut often = SecondaryMap::<Block, f32>::new();
        often[blocks[0]] = 1.0;
        let mut leaving = SecondaryMap::<LoopId, f32>::new();
        for &block in blocks {
            if let Some(id) = loops.headed_by(block).filter(|&id| Some(id) != within) {
                leaving[id] = often[block] / loops.exits(func, id).len().max(1) as f32;
                often[block] = (often[block] * TRIPS).min(MOST);
            }
            let around = loops.innermost(block);
            let is_likely = |&next: &Block| {
                !func.is_cold(next)
                    && !matches!(func.op(func.terminator(next)), Op::Panic | Op::Unreachable)
            };
            let end = func.terminator(block);
            let truth =
                (func.op(end) == Op::Branch).then(|| func.constant(func.arg(end, 0))).flatten();
            let is_possible =
                |&(edge, _): &(usize, Block)| truth.is_none_or(|truth| (truth == 0) == (edge == 1));
            let likely = || {
                func.successors(block)
                    .enumerate()
                    .filter(is_possible)
                    .map(|it| it.1)
                    .filter(is_likely)
            };
            let share = often[block] / likely().filter(|&it| is_inside(around, it)).count() as f32;
            for next in
                likely().filter(|&it| cfg.rank(it) > cfg.rank(block) && is_inside(within, it))
            {
                often[next] +=
                    around.filter(|_| !is_inside(around, next)).map_or(share, |id| leaving[id]);
            }
        }
        often
    }
}
