//! Range tests: turns the two branches of `lo <= x && x <= hi` into one.
//!
//! Soundness: subtracting `lo` wraps every `x` below it round to a large unsigned number, so
//! `x - lo <= hi - lo`, unsigned, holds for just the same `x`. The second branch's block holds
//! nothing but its test, and both branches leave by equal edges, so no path changes.

use ir::{
    BinOp, Block, Builder, Cfg, Cmp, Edge, EdgeId, Editor, Function, IntTy, Op, Place, Remark,
    Scope, Ty, Value,
};

use crate::Context;
use crate::analysis::glossary::Glossary;
use crate::analysis::induction::comparison;

/// Control takes `inside` if `low <= subject <= high`, and `outside` if not.
struct Test {
    subject: Value,
    ty: IntTy,
    low: i128,
    high: i128,
    inside: Edge,
    outside: Edge,
}

pub fn run(edit: &mut Editor<'_>, _: &Context<'_>) {
    let cfg = Cfg::new(edit);
    // Backward, so that a block is visited before it can be merged away.
    for &block in cfg.order().iter().rev() {
        let Some((second, test)) = edit.edges(block).find_map(|edge| joined(edit, &cfg, edge))
        else {
            continue;
        };
        let why = |scope: Scope<'_>| {
            let (mut names, Test { low, high, .. }) = (Glossary::new(scope), &test);
            let (subject, glossary) = (names.number(test.subject).text, names.claim(None).glossary);
            let fact = format!("{low} <= {subject} && {subject} <= {high}");
            Remark::new(format!("tested `{fact}` with one comparison{glossary}")).rule("range-test")
        };
        edit.rewrite(edit.terminator(block), &why, |builder| merge(builder, block, second, &test));
    }
}

/// The block that an edge leads to, and the one test that stands for the branches at both ends.
fn joined(func: &Function, cfg: &Cfg, edge: EdgeId) -> Option<(Block, Test)> {
    let first = test(func, edge)?;
    let block = first.inside.target;
    let only_tests = |inst| {
        matches!(func.op(inst), Op::Const(_) | Op::Branch) || comparison(func, inst, true).is_some()
    };
    if cfg.incoming(block).len() != 1 || !func.values(block).all(only_tests) {
        return None;
    }
    let goes_on =
        |second: &Test| second.subject == first.subject && second.outside == first.outside;
    let second = func.edges(block).filter_map(|edge| test(func, edge)).find(goes_on)?;
    let (low, high) = (first.low.max(second.low), first.high.min(second.high));
    (low <= high).then_some((block, Test { low, high, ..second }))
}

/// What an edge says of an integer, if its branch compares one with a constant.
fn test(func: &Function, edge: EdgeId) -> Option<Test> {
    let branch = Some(func.terminator(edge.from)).filter(|&it| func.op(it) == Op::Branch)?;
    let (cmp @ (Cmp::Lt | Cmp::Le), a, b) = comparison(func, func.arg(branch, 0), edge.index == 0)?
    else {
        return None;
    };
    let (ty, gap) = (func.ty(a).as_int()?, i128::from(cmp == Cmp::Lt));
    let (subject, low, high) = match (func.int_constant(a), func.int_constant(b)) {
        (Some(low), None) => (b, low.value() + gap, ty.highest()),
        (None, Some(high)) => (a, ty.lowest(), high.value() - gap),
        _ => return None,
    };
    let (inside, outside) = (func.edge(edge), func.edge(EdgeId { index: 1 - edge.index, ..edge }));
    Some(Test { subject, ty, low, high, inside, outside })
}

fn merge(builder: &mut Builder<'_>, first: Block, second: Block, test: &Test) {
    // Later blocks may use the constants and comparisons of the second.
    builder.reopen(first);
    builder.move_rest(builder.first_inst(second).expect("a block has a terminator"), first);
    builder.remove(builder.terminator(first));
    builder.remove_block(second);
    builder.place = Place::End(first);

    let unsigned = Ty::Int(test.ty.unsigned());
    let subject = builder.emit(Op::Convert, unsigned, &[test.subject]);
    let (low, width) =
        (builder.int(unsigned, test.low), builder.int(unsigned, test.high - test.low));
    let distance = builder.binary(BinOp::Sub, subject, low);
    let is_inside = builder.compare(Cmp::Le, distance, width);
    builder.branch(is_inside, test.inside.clone(), test.outside.clone());
}
