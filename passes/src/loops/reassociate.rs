//! Reassociation: reorders a long sum, or a chain of `min`, `max`, `&`, `|` or `^`, so that the
//! operand that is ready last is used last.
//!
//! In `min(a, previous+1, b)` each iteration waits for two `min`s after the one before it. As
//! `min(min(a, b), previous+1)` it waits for one. Only integers are reordered, which is exact.

use ir::{
    BinOp, Block, Builder, Cfg, Editor, EntityRef, Function, Op, Place, Remark, Scope,
    SecondaryMap, Ty, Value,
};
use smallvec::SmallVec;

use crate::Context;
use crate::analysis::nest::{Nest, is_free};

const MOST_OPERANDS: usize = 12;
/// Outside loops, only a block as long as a flattened one is worth it.
const LONG_BLOCK: usize = 200;
/// How much later than anything else a value from the iteration before is taken to be ready.
const CARRIED: u32 = 1000;
/// What is ready sooner than this keeps nothing waiting.
const LATE: u32 = 12;

type Operands = SmallVec<[Value; 8]>;

struct Schedule<'a> {
    nest: Option<&'a Nest>,
    /// The block at hand.
    block: Block,
    /// The cycle in which each value would be ready, on a processor of endless width.
    ready: SecondaryMap<Value, u32>,
    /// The place of each instruction in its block, counting from 1.
    places: SecondaryMap<Value, u32>,
    /// Whether a value's only use is as an operand of the same operation in its own block.
    is_link: Vec<bool>,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let nest = Nest::new(edit);
    let is_in_loop = |block| nest.as_ref().is_some_and(|nest| nest.loops.depth(block) > 0);
    let has_chain = |block| {
        edit.insts(block).any(|inst| {
            is_associative(edit, inst) && edit.args(inst).any(|arg| edit.op(arg) == edit.op(inst))
        })
    };
    let matters = |&block: &Block| {
        !edit.is_cold(block) && (is_in_loop(block) || edit.insts(block).nth(LONG_BLOCK).is_some())
    };
    if !edit.blocks().filter(matters).any(has_chain) {
        return;
    }
    let cfg = Cfg::new(edit);
    let blocks: Vec<Block> = cfg.order().iter().copied().filter(matters).collect();
    let (ready, places) = Default::default();
    let mut schedule = Schedule {
        nest: nest.as_ref(),
        block: Function::ENTRY,
        ready,
        places,
        is_link: links(edit, &cfg),
    };
    for block in blocks {
        schedule.enter(edit, cx, &cfg, block);
        for (place, inst) in (1..).zip(edit.insts(block).collect::<Vec<_>>()) {
            schedule.places[inst] = place;
            schedule.visit(edit, inst);
        }
    }
}

fn is_associative(func: &Function, inst: Value) -> bool {
    use BinOp::{Add, And, Max, Min, Or, Xor};
    matches!(
        (func.op(inst), func.ty(inst)),
        (Op::Binary(Add | And | Or | Xor | Min | Max), Ty::Int(_))
    )
}

fn links(func: &Function, cfg: &Cfg) -> Vec<bool> {
    let (mut is_used, mut is_link) = (vec![false; func.value_ids()], vec![false; func.value_ids()]);
    for &block in cfg.order() {
        let operands =
            func.insts(block).flat_map(|inst| func.args(inst).map(move |arg| (arg, Some(inst))));
        let passed = func.edges(block).flat_map(|edge| func.edge_args(edge)).map(|arg| (arg, None));
        for (value, user) in operands.chain(passed) {
            let continues = user.is_some_and(|user| {
                func.op(user) == func.op(value) && func.block_of(value) == Some(block)
            });
            is_link[value.index()] =
                !std::mem::replace(&mut is_used[value.index()], true) && continues;
        }
    }
    is_link
}

fn latency(func: &Function, inst: Value) -> u32 {
    match func.op(inst) {
        Op::Load => 4,
        Op::Binary(BinOp::Mul | BinOp::MulHigh) => 3,
        Op::Binary(BinOp::Div | BinOp::Rem) => 12,
        Op::Binary(BinOp::Min | BinOp::Max) => 2,
        op => u32::from(!is_free(op)),
    }
}

impl Schedule<'_> {
    /// What is computed outside the loop at hand is ready from the start.
    fn of(&self, func: &Function, value: Value) -> u32 {
        let is_invariant = |nest: &Nest| {
            nest.loops
                .innermost(self.block)
                .is_some_and(|id| nest.loops.is_invariant(func, id, value))
        };
        if self.nest.is_some_and(is_invariant) { 0 } else { self.ready[value] }
    }

    fn enter(&mut self, func: &Function, cx: &Context<'_>, cfg: &Cfg, block: Block) {
        self.block = block;
        let headed = self.nest.and_then(|nest| Some((nest, nest.loops.headed_by(block)?)));
        for (index, &param) in func.params(block).iter().enumerate() {
            self.ready[param] = match headed {
                Some((nest, id)) if nest.induction(func, cx).variable(id, param).is_some() => 1,
                Some(_) => CARRIED,
                None => cfg
                    .incoming(block)
                    .iter()
                    .map(|&edge| self.of(func, func.edge_arg(edge, index)))
                    .max()
                    .unwrap_or(0),
            };
        }
    }

    fn visit(&mut self, edit: &mut Editor<'_>, inst: Value) {
        let step = latency(edit, inst);
        let ready = edit.args(inst).map(|arg| self.of(edit, arg)).max().unwrap_or(0) + step;
        self.ready[inst] = ready;
        if self.is_link[inst.index()] || !is_associative(edit, inst) || ready < LATE {
            return;
        }
        let mut operands = Operands::new();
        self.gather(edit, inst, &mut operands);
        // A constant comes second, where it fits in an instruction.
        operands.sort_by_key(|&it| self.of(edit, it));
        if edit.constant(operands[0]).is_some() {
            operands.swap(0, 1);
        }
        let best = operands
            .iter()
            .map(|&it| self.of(edit, it))
            .reduce(|so_far, next| so_far.max(next) + step)
            .unwrap_or(ready);
        if best >= ready {
            return;
        }
        let why = |scope: Scope<'_>| {
            let [whole, last] = [inst, operands[operands.len() - 1]].map(|it| scope.describe(it));
            Remark::new(format!("reordered `{whole}` to use `{last}` last, as it is ready last"))
                .rule("reassociate")
        };
        if let Some(new) =
            edit.rewrite(inst, &why, |builder| self.rebuild(builder, inst, &operands))
        {
            (self.ready[new], self.places[new]) = (best, self.places[inst]);
        }
    }

    /// Each step but the last is made as soon as its operands are there, to free their registers.
    fn rebuild(&mut self, builder: &mut Builder<'_>, root: Value, operands: &[Value]) -> Value {
        let (op, ty, mut so_far) = (builder.op(root), builder.ty(root), operands[0]);
        for (index, &next) in operands.iter().enumerate().skip(1) {
            let place = |value| {
                if builder.block_of(value) == Some(self.block) { self.places[value] } else { 0 }
            };
            let later = if place(next) > place(so_far) { next } else { so_far };
            let (place, is_inst) = (
                place(later),
                builder.block_of(later) == Some(self.block) && builder.op(later) != Op::Param,
            );
            builder.place = match builder.next_inst(later).filter(|_| is_inst) {
                _ if index + 1 == operands.len() => Place::Before(root),
                Some(after) => Place::Before(after),
                None => builder.top_of(self.block),
            };
            so_far = builder.emit(op, ty, &[so_far, next]);
            self.places[so_far] = place;
        }
        builder.replace(root, so_far);
        so_far
    }

    fn gather(&self, func: &Function, inst: Value, operands: &mut Operands) {
        operands.extend(func.args(inst));
        while operands.len() < MOST_OPERANDS
            && let Some(index) =
                operands.iter().position(|it| self.is_link.get(it.index()) == Some(&true))
        {
            let link = operands.swap_remove(index);
            operands.extend(func.args(link));
        }
    }
}
