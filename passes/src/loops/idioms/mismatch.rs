//! The search for the first byte at which two strings differ, as in `for n < max && a[n] == b[n]`,
//! or with a counter for each string.
//!
//! A loop in front compares eight bytes at a time, and counts how many are the same. The original
//! loop then starts at the first that differs, and leaves as it always would have.
//!
//! Soundness: the iterations that are skipped have no effects, pass every test and check, and read
//! just the bytes that the new loop reads.

use ir::{
    BinOp, Builder, Check, Cmp, Edge, Editor, Function, IntTy, LoopId, Op, Place, Ty, UnOp, Value,
    Values, because,
};

use super::advanced;
use crate::Context;
use crate::algebra::Expr;
use crate::analysis::evolution::{Evolution, Stride};
use crate::analysis::induction::Test;
use crate::analysis::nest::Nest;
use crate::transform::guards::{Guards, is_fallback};

const WORD: i128 = 8;

struct Search {
    addresses: [Value; 2],
    /// Each index that must stay below a limit.
    bounds: Vec<(Value, Value)>,
    evolution: Evolution,
}

pub fn visit(edit: &mut Editor<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Option<()> {
    let it = &nest.loops[id];
    let mut search =
        (it.is_innermost && (2..=4).contains(&it.blocks.len()) && !is_fallback(nest, id))
            .then(|| find(edit, cx, nest, id))??;
    let why =
        because("mismatch-loop", "looks for the first byte that differs eight bytes at a time");
    edit.rewrite(nest.subject(edit, id), &why, |builder| skip_ahead(builder, nest, id, &mut search))
}

fn find(func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Option<Search> {
    let (it, induction) = (&nest.loops[id], nest.induction(func, cx));
    let tests: Vec<Test> = induction.tests(id).collect();
    let (same, limits): (Vec<Test>, Vec<Test>) = tests.iter().partition(|test| test.cmp == Cmp::Eq);
    let loads = same.first().map(|test| [test.left, test.right]).filter(|_| same.len() == 1)?;
    let branches = nest.insts(func, id).filter(|&inst| func.op(inst) == Op::Branch).count();
    if branches != tests.len()
        || !loads.iter().all(|&load| func.op(load) == Op::Load && func.ty(load) == Ty::BYTE)
    {
        return None;
    }
    let mut bounds: Vec<_> = limits
        .iter()
        .map(|test| (test.cmp == Cmp::Lt).then_some((test.left, test.right)))
        .collect::<Option<_>>()?;
    for inst in nest.insts(func, id).filter(|inst| !loads.contains(inst)) {
        match func.op(inst) {
            Op::Check(Check::Bounds) => bounds.push((func.arg(inst, 0), func.arg(inst, 1))),
            Op::Jump | Op::Branch | Op::Assert(_) => {}
            _ if func.effects(inst) == ir::Effects::NONE => {}
            _ => return None,
        }
    }
    let (evolution, addresses) =
        (Evolution::of(&induction, id), loads.map(|load| func.arg(load, 0)));
    let steps_by_one =
        |value| evolution.stride(value) == Some(Stride::constant(1)) && !evolution.widens(value);
    let fits = addresses.into_iter().all(steps_by_one)
        && func.params(it.header).iter().all(|&param| evolution.stride(param).is_some())
        && addresses.iter().all(|&address| matches!(func.op(address), Op::ElemAddr(_)))
        && bounds.iter().all(|&(index, limit)| {
            func.ty(index) == Ty::INT && steps_by_one(index) && evolution.is_invariant(limit)
        });
    (fits && !bounds.is_empty()).then_some(Search { addresses, bounds, evolution })
}

fn skip_ahead(builder: &mut Builder<'_>, nest: &Nest, id: LoopId, search: &mut Search) {
    let guards = Guards::open(builder, nest, id);
    // How many iterations pass every bound. Between two numbers that are not negative, nothing wraps.
    let (mut signs, mut rooms) = (Vec::new(), Vec::new());
    for &(index, limit) in &search.bounds {
        let [index, limit] = [index, limit]
            .map(|it| search.evolution.first(builder, it))
            .map(|it| Expr::of(builder, it).to(IntTy::I64));
        signs.push(index.clone() | limit.clone());
        rooms.push(limit - index);
    }
    let room = rooms.into_iter().reduce(|a, b| a.binary(BinOp::Min, b)).expect("there is a bound");
    let last = (room - WORD).emit(builder);
    guards.require(
        builder,
        !signs.into_iter().fold(Expr::of(builder, last), |a, b| a | b).compare_with(Cmp::Lt, 0),
    );
    let firsts = search
        .addresses
        .map(|address| (builder.op(address), search.evolution.first(builder, address)));

    let (top, same, differs, zero) = (
        builder.create_block(),
        builder.create_block(),
        builder.create_block(),
        builder.int(Ty::INT, 0),
    );
    builder.jump(top, &[zero]);
    builder.place = Place::End(top);
    let done = builder.add_param(top, Ty::INT);
    let words: Values = firsts
        .iter()
        .map(|&(elem_addr, first)| {
            Expr::Apply(
                Op::Load,
                Ty::UINT,
                vec![Expr::Apply(
                    elem_addr,
                    Ty::Ptr,
                    vec![Expr::of(builder, first), Expr::of(builder, done)],
                )],
            )
            .emit(builder)
        })
        .collect();
    let difference = builder.binary(BinOp::Xor, words[0], words[1]);
    let is_same = Expr::of(builder, difference).compare_with(Cmp::Eq, 0).emit(builder);
    builder.branch(is_same, Edge::new(same, &[]), Edge::new(differs, &[]));

    builder.place = Place::End(same);
    let next = (Expr::of(builder, done) + WORD).emit(builder);
    let (goes_on, skipped) = (builder.compare(Cmp::Le, next, last), Expr::of(builder, next));
    let resumed = advanced(builder, &mut search.evolution, &guards, &skipped);
    builder.branch(goes_on, Edge::new(top, &[next]), Edge::new(guards.entry.target, &resumed));

    builder.place = Place::End(differs);
    let bytes =
        Expr::Apply(Op::Unary(UnOp::Ctz), Ty::UINT, vec![Expr::of(builder, difference)]) >> 3;
    let skipped = (Expr::of(builder, done) + bytes.to(IntTy::I64)).emit(builder);
    let skipped = Expr::of(builder, skipped);
    let resumed = advanced(builder, &mut search.evolution, &guards, &skipped);
    builder.jump(guards.entry.target, &resumed);
}
