//! Full unrolling: replaces a loop whose iterations are known by one copy of its body for each.
//!
//! The loop is first run at compile time, on whatever is constant in it. That tells how many
//! iterations there are, which branches each takes, and how large the result would be. In the
//! copies the counter is a constant, which lets `fold` and `promote` take small arrays apart.
//!
//! Soundness: the rehearsal takes a value for known only if it is so on every path that may run,
//! and follows every edge that it cannot rule out. So copy `k` has all that iteration `k` can
//! reach, in the same order, and the last copy has no back edge that can be taken. Only what
//! `eval` computed is left out, and that has no effect: checks, loads and stores are all copied.
//! What the rehearsal assumes about memory serves only to weigh the copies.

use ir::eval::{self, Scalar};
use ir::{
    BinOp, Block, Builder, Edge, EdgeId, Editor, Function, Loop, Op, Place, Remark, Scope, Uses,
    Value, Values,
};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::analysis::nest::{Nest, Order, for_each_loop, is_free, weight};
use crate::analysis::stretch::inputs;
use crate::transform::copy::Copier;
use crate::transform::graph::redirect;
use crate::transform::repair::Repair;

const MOST_ITERATIONS: usize = 96;
const MOST_BLOCKS: usize = 100;
/// How many instructions the copies may have, by the most iterations that they may be of.
const SIZES: [(usize, usize); 3] = [(5, 256), (9, 128), (16, 48)];
/// The limit where knowing the counter saves a fifth of the work, or more.
const LARGEST: usize = 1500;
/// How many instructions the pass may add to one function.
const GROWTH: usize = 3000;

/// What is known of one iteration.
#[derive(Default)]
struct Iteration {
    known: FxHashMap<Value, Scalar>,
    /// The blocks that may run, each with the edge that it is sure to take, if any.
    blocks: Vec<(Block, Option<EdgeId>)>,
}

#[derive(Default)]
struct Rehearsal {
    iterations: Vec<Iteration>,
    size: usize,
    /// The branches and slow operations that the copies are spared.
    saved: usize,
    /// The elements stored so far: what they are in, and their indices.
    stored: rustc_hash::FxHashSet<(Value, u64)>,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let mut room = if edit.attributes.initializer { 0 } else { GROWTH };
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        let it = &nest.loops[id];
        let trips = || nest.induction(edit, cx).counter(id).and_then(|counter| counter.trips(edit));
        let is_candidate = it.is_innermost
            && room > 0
            && it.blocks.len() <= MOST_BLOCKS
            && trips().is_none_or(|it| it < MOST_ITERATIONS as u64);
        let Some(rehearsal) = is_candidate.then(|| rehearse(edit, it)).flatten() else { return };
        let (subject, count) = (nest.subject(edit, id), rehearsal.iterations.len());
        let calls = nest.calls(edit, id);
        let usual =
            SIZES.iter().find(|&&(most, _)| count <= most + 1 && !calls).map_or(0, |limit| limit.1);
        // Deep in a nest it is likely the window of a filter, which must be flat to be vectorized.
        let usual = if it.depth > 2 { 2 * usual } else { usual };
        let limit = if 4 * rehearsal.saved >= rehearsal.size && !calls { LARGEST } else { usual };
        if rehearsal.size > limit.min(room) && count > 1 {
            return edit.keep(subject, &|_: Scope<'_>| {
                let text = format!("did not flatten the loop: copies of its body would take {} instructions, and save little", rehearsal.size);
                Remark::new(text).rule("too-large")
            });
        }
        room = room.saturating_sub(rehearsal.size);
        let why = |_: Scope<'_>| {
            Remark::new("replaced the loop by a copy of its body for each iteration")
                .rule("flatten")
        };
        edit.rewrite(subject, &why, |builder| {
            flatten(builder, cx, nest, it, &rehearsal.iterations)
        });
    });
}

/// Runs the loop until it is sure to have ended. Gives up at an iteration that decides no exit.
fn rehearse(func: &Function, it: &Loop) -> Option<Rehearsal> {
    let (mut rehearsal, mut entering) = (Rehearsal::default(), it.entries.clone());
    let nothing = Iteration::default();
    while !entering.is_empty() {
        let known =
            rehearsal.iterations.last().unwrap_or(&nothing).params(func, it.header, &entering);
        let mut iteration = Iteration { known, blocks: Vec::new() };
        if iteration.known.is_empty()
            || rehearsal.iterations.len() == MOST_ITERATIONS
            || rehearsal.size > LARGEST
            || rehearsal.iterations.len() > SIZES[2].0 && 8 * rehearsal.saved < rehearsal.size
        {
            return None;
        }
        entering = rehearsal.run(func, it, &mut iteration)?;
        rehearsal.iterations.push(iteration);
    }
    Some(rehearsal)
}

impl Rehearsal {
    /// Returns the back edges that may be taken.
    fn run(
        &mut self,
        func: &Function,
        it: &Loop,
        iteration: &mut Iteration,
    ) -> Option<Vec<EdgeId>> {
        let (mut taken, mut decides_exit): (Vec<EdgeId>, bool) = (Vec::new(), false);
        for &block in &it.blocks {
            if block != it.header {
                let incoming: Vec<EdgeId> =
                    taken.iter().copied().filter(|&edge| func.target(edge) == block).collect();
                if incoming.is_empty() {
                    continue;
                }
                iteration.known.extend(iteration.params(func, block, &incoming));
            }
            func.insts_backward(block)
                .skip(1)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .for_each(|inst| self.step(func, iteration, inst));
            let sure = iteration.sure_edge(func, block);
            match (sure, func.edges(block).len()) {
                (_, 1) => {}
                (None, _) => self.size += 1,
                _ if func.successors(block).all(|to| it.blocks.contains(&to)) => self.saved += 2,
                _ => decides_exit = true,
            }
            taken.extend(func.edges(block).filter(|&edge| sure.is_none_or(|sure| sure == edge)));
            iteration.blocks.push((block, sure));
        }
        taken.retain(|&edge| func.target(edge) == it.header);
        decides_exit.then_some(taken)
    }

    fn step(&mut self, func: &Function, iteration: &mut Iteration, inst: Value) {
        let op = func.op(inst);
        let operands: Option<smallvec::SmallVec<[Scalar; 3]>> =
            func.args(inst).map(|arg| iteration.get(func, arg)).collect();
        match (op, operands) {
            _ if is_free(op) => {}
            (Op::Check(check), Some(operands)) if eval::passes(check, &operands) => {}
            (_, Some(operands))
                if func.ty(inst).is_scalar()
                    && let Some(result) = eval::apply(op, func.ty(inst), &operands) =>
            {
                self.saved +=
                    usize::from(matches!(op, Op::Select | Op::Binary(BinOp::Div | BinOp::Rem))) * 2;
                iteration.known.insert(inst, result);
            }
            (Op::Select, _) if iteration.get(func, func.arg(inst, 0)).is_some() => self.saved += 2,
            (Op::Load | Op::Store, _)
                if let Some(element) = iteration.element(func, func.arg(inst, 0)) =>
            {
                // What an earlier iteration stored can stay in a register.
                let is_forwarded = op == Op::Load && self.stored.contains(&element);
                *(if is_forwarded { &mut self.saved } else { &mut self.size }) += 1;
                self.stored.extend((op == Op::Store).then_some(element));
            }
            _ => self.size += weight(op),
        }
    }
}

impl Iteration {
    fn get(&self, func: &Function, value: Value) -> Option<Scalar> {
        let constant = func.constant(value).filter(|_| func.ty(value).is_scalar());
        constant
            .map(|bits| Scalar { ty: func.ty(value), bits })
            .or_else(|| self.known.get(&value).copied())
    }

    /// A known element of an array on the stack.
    fn element(&self, func: &Function, address: Value) -> Option<(Value, u64)> {
        let [array, index] =
            matches!(func.op(address), Op::ElemAddr(_)).then(|| func.operands(address))?;
        matches!(func.op(array), Op::Slot { .. }).then_some((array, self.get(func, index)?.bits))
    }

    /// The parameters of a block to which all these edges pass the same constant.
    fn params(&self, func: &Function, block: Block, edges: &[EdgeId]) -> FxHashMap<Value, Scalar> {
        let agreed = |(index, &param): (usize, &Value)| {
            let mut passed = edges.iter().map(|&edge| self.get(func, func.edge_arg(edge, index)));
            let first = passed.next()??;
            passed.all(|other| other == Some(first)).then_some((param, first))
        };
        func.params(block).iter().enumerate().filter_map(agreed).collect()
    }

    /// Whether a block is sure to be followed by the next in the list, or if it is the last by the
    /// header, and nothing else leads there.
    fn runs_on(&self, func: &Function, header: Block, index: usize) -> bool {
        let next = self.blocks.get(index + 1).map_or(header, |it| it.0);
        let taken = |&(block, sure): &(Block, Option<EdgeId>)| {
            func.edges(block).filter(move |&edge| sure.is_none_or(|sure| sure == edge))
        };
        let mut arriving =
            self.blocks.iter().flat_map(taken).filter(|&edge| func.target(edge) == next);
        self.blocks[index].1.is_some_and(|sure| arriving.next() == Some(sure))
            && arriving.next().is_none()
            && !func.is_cold(next)
    }

    fn sure_edge(&self, func: &Function, from: Block) -> Option<EdgeId> {
        let terminator = func.terminator(from);
        if func.op(terminator) == Op::Jump {
            return Some(EdgeId { from, index: 0 });
        }
        let chooser = self.get(func, func.args(terminator).next()?)?.bits;
        let index = match func.op(terminator) {
            Op::Branch => u64::from(chooser == 0),
            _ => chooser.min(func.edges(from).len() as u64 - 1),
        };
        Some(EdgeId { from, index: index as u32 })
    }
}

fn flatten(
    builder: &mut Builder<'_>,
    cx: &Context<'_>,
    nest: &Nest,
    it: &Loop,
    iterations: &[Iteration],
) {
    let mut repair = Repair::new(builder, &Uses::new(builder, &nest.cfg), &it.blocks);
    let leaving: Vec<Value> = repair.leaving().collect();
    // Either some edges lead into the next copy, or the block at the cursor runs on into it.
    let (mut entering, mut open): (Vec<EdgeId>, Option<Edge>) = (it.entries.clone(), None);
    for iteration in iterations {
        let mut copier = Copier::default();
        let runs_on = |index: usize| iteration.runs_on(builder, it.header, index);
        let runs_on: Vec<bool> = (0..iteration.blocks.len()).map(runs_on).collect();
        let is_joined = std::iter::once(open.is_some()).chain(runs_on.iter().copied());
        for (&(block, _), _) in iteration.blocks.iter().zip(is_joined).filter(|it| !it.1) {
            copier.start_block(builder, block);
        }
        entering.drain(..).for_each(|edge| redirect(builder, edge, copier.block(it.header)));
        for (&(block, sure), runs_on) in iteration.blocks.iter().zip(runs_on) {
            match open.take() {
                Some(edge) => copier.continue_block(builder, block, &edge.args),
                None => builder.place = Place::End(copier.block(block)),
            }
            copy_body(builder, &mut copier, iteration, block, &leaving);
            let (from, edges) = (builder.current_block(), builder.edges(block));
            let taken: Vec<EdgeId> =
                edges.filter(|&edge| sure.is_none_or(|sure| sure == edge)).collect();
            match sure.map(|edge| copier.edge(builder, edge)) {
                Some(edge) if runs_on => open = Some(edge),
                Some(edge) => _ = builder.jump(edge.target, &edge.args),
                None => copier.copy_terminator(builder, block),
            }
            let goes_round =
                (0..).zip(taken).filter(|&(_, edge)| !runs_on && builder.target(edge) == it.header);
            entering.extend(goes_round.map(|(index, _)| EdgeId { from, index }));
        }
        repair.add_copy(&copier);
    }
    repair.finish(builder, cx.types);
    it.blocks.iter().for_each(|&block| builder.remove_block(block));
}

/// Copies a block but for its terminator. A value that is known becomes a constant where it is used.
fn copy_body(
    builder: &mut Builder<'_>,
    copier: &mut Copier<'_>,
    iteration: &Iteration,
    block: Block,
    leaving: &[Value],
) {
    for value in builder.values(block).collect::<Vec<_>>() {
        let (op, is_known) = (builder.op(value), iteration.known.contains_key(&value));
        let mut wanted = if is_known { Values::new() } else { inputs(builder, value) };
        wanted.extend(leaving.contains(&value).then_some(value));
        for (original, known) in
            wanted.into_iter().filter_map(|it| Some((it, iteration.known.get(&it)?)))
        {
            // A later block may not be dominated by this one, so one that leaves is made just once.
            if original == value || !leaving.contains(&original) {
                copier.take_position(builder, original);
                let constant = builder.emit(Op::Const(known.bits), known.ty, &[]);
                builder.note_clone(constant, original);
                copier.map(original, constant);
            }
        }
        if !is_known && op != Op::Param && !op.is_terminator() {
            copier.copy_inst(builder, value);
        }
    }
}
