//! Turns a product of an induction variable and an invariant into a variable of its own, which
//! starts at `start*factor` and grows by `step*factor`. Both wrap alike, so nothing can go wrong.
//!
//! The new variable takes a register for the whole loop. That pays only for a real multiplication
//! that every iteration of an innermost loop makes, and only for a few of them.

use ir::{BinOp, Builder, Editor, Function, LoopId, Loops, Op, Place, Remark, Scope, Ty, Value};

use crate::analysis::induction::{Induction, Step, Variable, copy_invariant};

const MOST_PER_LOOP: usize = 2;
/// A larger loop is short of registers, and hardly notices one multiplication.
const MOST_INSTRUCTIONS: usize = 80;

/// `inst` is `(variable + offset) * factor`.
pub struct Product {
    inst: Value,
    id: LoopId,
    variable: Variable,
    offset: i128,
    factor: Value,
}

pub fn find(induction: &Induction<'_>, candidates: &[Value]) -> Vec<Product> {
    let mut found: Vec<Product> = Vec::new();
    for &inst in candidates {
        let Some(product) = product(induction, inst) else { continue };
        let nearby = found.iter().rev().take(MOST_PER_LOOP).filter(|other| other.id == product.id);
        if nearby.count() < MOST_PER_LOOP && is_small_and_calls_nothing(induction, product.id) {
            found.push(product);
        }
    }
    found
}

fn product(induction: &Induction<'_>, inst: Value) -> Option<Product> {
    let (func, loops) = (induction.func, induction.loops);
    let block = func.block_of(inst).filter(|_| func.op(inst) == Op::Binary(BinOp::Mul))?;
    let id = loops
        .innermost(block)
        .filter(|&id| loops[id].is_innermost && loops[id].entries.len() == 1)?;
    let &[back_edge] = loops[id].back_edges.as_slice() else { return None };
    if !induction.dominators.dominates(block, back_edge.from) {
        return None;
    }
    let [a, b] = func.operands(inst);
    [(a, b), (b, a)].into_iter().find_map(|(moving, factor)| {
        let (param, offset) = induction.offset_from_param(id, moving)?;
        let variable = induction.variable(id, param)?;
        let pays = induction.is_invariant(id, factor) && !is_a_shift_or_two(func, factor);
        pays.then_some(Product { inst, id, variable, offset, factor })
    })
}

fn is_a_shift_or_two(func: &Function, factor: Value) -> bool {
    let near = |factor: u64| [factor, factor.wrapping_sub(1)].iter().any(|it| it.count_ones() <= 1);
    func.int_constant(factor).is_some_and(|factor| near(factor.low_bits()))
}

fn is_small_and_calls_nothing(induction: &Induction<'_>, id: LoopId) -> bool {
    let func = induction.func;
    let insts = induction.loops[id].blocks.iter().flat_map(|&block| func.insts(block));
    let costly = insts.filter(|&inst| !func.op(inst).is_constant());
    costly.enumerate().all(|(count, inst)| count < MOST_INSTRUCTIONS && !func.op(inst).is_call())
}

pub fn reduce(edit: &mut Editor<'_>, loops: &Loops, products: &[Product]) {
    for product in products {
        let why = |scope: Scope<'_>| {
            let [whole, variable] =
                [product.inst, product.variable.param].map(|it| scope.describe(it));
            let text = format!(
                "computes `{whole}` by adding in each iteration, as `{variable}` moves by a fixed step"
            );
            Remark::new(text)
                .rule("running-product")
                .caused_by([product.variable.param, product.factor])
        };
        edit.rewrite(product.inst, &why, |builder| add_running_product(builder, loops, product));
    }
}

fn add_running_product(builder: &mut Builder<'_>, loops: &Loops, product: &Product) {
    let Product { inst, id, variable, offset, factor } = *product;
    let (ty, entry, back_edge) =
        (Ty::Int(variable.ty), loops[id].entries[0], loops[id].back_edges[0]);
    builder.place = Place::Before(builder.terminator(entry.from));
    let outside = |builder: &mut Builder<'_>, value| {
        copy_invariant(builder, loops, id, builder.resolve(value))
    };
    let factor = outside(builder, factor);
    let step = match variable.step {
        Step::Constant(step) => builder.int(ty, step),
        Step::Invariant(step) => outside(builder, step),
    };
    let (start, offset) = (builder.resolve(variable.start), builder.int(ty, offset));
    let first = apply(builder, BinOp::Add, start, offset);
    let (first, step) =
        (apply(builder, BinOp::Mul, first, factor), apply(builder, BinOp::Mul, step, factor));
    let running = builder.add_param(loops[id].header, ty);
    builder.append_edge_arg(entry, first);
    builder.place = Place::Before(builder.terminator(back_edge.from));
    let next = builder.binary(BinOp::Add, running, step);
    builder.append_edge_arg(back_edge, next);
    builder.replace(inst, running);
}

/// A sum or product, with no instruction where a constant 0 or 1 makes it plain.
fn apply(builder: &mut Builder<'_>, op: BinOp, a: Value, b: Value) -> Value {
    match (op, builder.int_constant(a), builder.int_constant(b)) {
        (_, Some(x), Some(y)) if let Some(result) = ir::eval::int_binary(op, x, y) => {
            builder.int(builder.ty(a), result.value())
        }
        (BinOp::Add, _, Some(zero)) | (BinOp::Mul, Some(zero), _) if zero.value() == 0 => a,
        (BinOp::Mul, Some(one), _) if one.value() == 1 => b,
        _ => builder.binary(op, a, b),
    }
}
