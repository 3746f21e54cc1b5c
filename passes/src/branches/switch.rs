//! Turns a chain of comparisons of one integer with constants into a jump table or a binary search.
//!
//! A `switch` arrives as such a chain, and so does a run of `else if`. Cases that lie close
//! together become one table. Others are split in half by value until they do, or are few.
//!
//! Soundness: the blocks of the chain compute nothing but their comparisons, so skipping them
//! loses nothing. Where a constant appears twice, the first wins, as it did.

use ir::{
    BinOp, Block, Builder, Cfg, Cmp, Edge, EdgeId, Editor, EntitySet, Function, Op, Place, Remark,
    Scope, Ty, Uses, Value,
};

use crate::Context;

/// Fewer cases than this are quickest one by one.
const MIN_CASES: usize = 5;
/// A table may have this many entries for each case.
const MAX_SPARSENESS: i128 = 6;

struct Case {
    constant: i128,
    edge: Edge,
}

struct Chain {
    subject: Value,
    cases: Vec<Case>,
    default: Edge,
    /// All blocks of the chain but the first.
    links: Vec<Block>,
}

pub fn run(edit: &mut Editor<'_>, _: &Context<'_>) {
    if edit
        .blocks()
        .filter(|&block| edit.is_terminated(block) && test(edit, block).is_some())
        .count()
        < MIN_CASES
    {
        return;
    }
    let cfg = Cfg::new(edit);
    let uses = Uses::new(edit, &cfg);
    let mut linked = EntitySet::new();
    for &head in cfg.order() {
        let Some(mut chain) =
            (!linked.contains(head)).then(|| chain(edit, &cfg, &uses, head)).flatten()
        else {
            continue;
        };
        linked.extend(chain.links.iter().copied());
        chain.cases.sort_by_key(|case| case.constant);
        chain.cases.dedup_by_key(|case| case.constant);
        if chain.cases.len() < MIN_CASES {
            continue;
        }
        let why = |scope: Scope<'_>| {
            let (rule, how) = if is_dense(&chain.cases) {
                ("jump-table", "one jump through a table")
            } else {
                ("binary-search", "a binary search")
            };
            Remark::new(format!(
                "replaced {} comparisons of `{}` by {how}",
                chain.cases.len(),
                scope.describe(chain.subject)
            ))
            .rule(rule)
        };
        edit.rewrite(edit.terminator(head), &why, |builder| {
            builder.reopen(head);
            // Other code may share the constants of the chain.
            for &link in &chain.links {
                let constants: Vec<Value> =
                    builder.insts(link).filter(|&inst| builder.op(inst).is_constant()).collect();
                constants
                    .into_iter()
                    .for_each(|constant| builder.move_to(constant, Place::End(head)));
                builder.remove_block(link);
            }
            dispatch(builder, &chain, &chain.cases);
        });
    }
}

/// The integer that a block compares with a constant, the case where they are equal, and the other edge.
fn test(func: &Function, from: Block) -> Option<(Value, Case, Edge)> {
    let condition = func
        .args(func.terminator(from))
        .next()
        .filter(|_| func.op(func.terminator(from)) == Op::Branch)?;
    let Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) = func.op(condition) else { return None };
    let [a, b] = func.operands(condition);
    let (subject, constant) =
        [(a, b), (b, a)].into_iter().find_map(|(x, c)| Some((x, func.int_constant(c)?.value())))?;
    let edge = |index| func.edge(EdgeId { from, index });
    let equal = u32::from(cmp == Cmp::Ne);
    Some((subject, Case { constant, edge: edge(equal) }, edge(1 - equal)))
}

fn chain(func: &Function, cfg: &Cfg, uses: &Uses, head: Block) -> Option<Chain> {
    let (subject, case, default) = test(func, head)?;
    let mut chain = Chain { subject, cases: vec![case], default, links: Vec::new() };
    loop {
        let link = chain.default.target;
        let branch = func.terminator(link);
        let only_tests = |inst| {
            inst == branch
                || func.op(inst).is_constant()
                || func.args(branch).eq([inst]) && uses.of(inst).len() == 1
        };
        let stands_alone = cfg.incoming(link).len() == 1
            && func.params(link).is_empty()
            && func.insts(link).all(only_tests);
        match test(func, link) {
            Some((same, case, rest)) if same == subject && stands_alone => {
                chain.cases.push(case);
                chain.links.push(link);
                chain.default = rest;
            }
            _ => return Some(chain),
        }
    }
}

fn is_dense(cases: &[Case]) -> bool {
    cases[cases.len() - 1].constant - cases[0].constant < MAX_SPARSENESS * cases.len() as i128
}

/// Ends the cursor's block with code that picks among `cases`, which are sorted.
fn dispatch(builder: &mut Builder<'_>, chain: &Chain, cases: &[Case]) {
    let ty = builder.ty(chain.subject);
    if cases.len() >= MIN_CASES && is_dense(cases) {
        // Below the first case the difference wraps, and so lies beyond the table.
        let first = cases[0].constant;
        let mut index = builder.emit(Op::Convert, Ty::UINT, &[chain.subject]);
        if first != 0 {
            let lowest = builder.int(Ty::UINT, first);
            index = builder.binary(BinOp::Sub, index, lowest);
        }
        let mut table =
            vec![&chain.default; (cases[cases.len() - 1].constant - first) as usize + 2];
        cases.iter().for_each(|case| table[(case.constant - first) as usize] = &case.edge);
        builder.terminate(Op::Switch, &[index], table.into_iter().cloned());
        return;
    }
    let rest = |builder: &mut Builder<'_>, cases: &[Case]| {
        if cases.is_empty() {
            return chain.default.clone();
        }
        let (block, place) = (builder.create_block(), builder.place);
        builder.place = Place::End(block);
        dispatch(builder, chain, cases);
        builder.place = place;
        Edge::new(block, &[])
    };
    let (cmp, pivot, then, otherwise) = if cases.len() < MIN_CASES {
        (Cmp::Eq, cases[0].constant, cases[0].edge.clone(), rest(builder, &cases[1..]))
    } else {
        let (low, high) = cases.split_at(cases.len() / 2);
        (Cmp::Lt, high[0].constant, rest(builder, low), rest(builder, high))
    };
    let pivot = builder.int(ty, pivot);
    let condition = builder.compare(cmp, chain.subject, pivot);
    builder.branch(condition, then, otherwise);
}
