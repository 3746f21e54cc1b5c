//! Cases that lie close together become one table. Others are split in half by value until they
//! do, or are few.

use ir::{BinOp, Builder, Cmp, Editor, Function, Op, Remark, Scope, Ty, Value};

use super::{Case, Chain};

/// Fewer cases than this are quickest one by one.
pub const MIN_CASES: usize = 5;
/// A table may have this many entries for each case.
const MAX_SPARSENESS: i128 = 6;

pub fn read(func: &Function, condition: Value) -> Option<(Value, i128, bool)> {
    let Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) = func.op(condition) else { return None };
    let [a, b] = func.operands(condition);
    let case = |(subject, key)| Some((subject, func.int_constant(key)?.value(), cmp == Cmp::Eq));
    [(a, b), (b, a)].into_iter().find_map(case)
}

pub(super) fn replace(edit: &mut Editor<'_>, mut chain: Chain<i128>) {
    chain.cases.sort_by_key(|case| case.key);
    chain.cases.dedup_by_key(|case| case.key);
    if chain.cases.len() < MIN_CASES {
        return;
    }
    let why = |scope: Scope<'_>| {
        let (rule, how) = if is_dense(&chain.cases) {
            ("jump-table", "one jump through a table")
        } else {
            ("binary-search", "a binary search")
        };
        let (count, subject) = (chain.cases.len(), scope.describe(chain.subject));
        Remark::new(format!("replaced {count} comparisons of `{subject}` by {how}")).rule(rule)
    };
    edit.rewrite(edit.terminator(chain.head), &why, |builder| {
        chain.dismantle(builder);
        dispatch(builder, &chain, &chain.cases);
    });
}

fn is_dense(cases: &[Case<i128>]) -> bool {
    cases[cases.len() - 1].key - cases[0].key < MAX_SPARSENESS * cases.len() as i128
}

/// Ends the cursor's block with code that picks among `cases`, which are sorted.
fn dispatch(builder: &mut Builder<'_>, chain: &Chain<i128>, cases: &[Case<i128>]) {
    if cases.len() >= MIN_CASES && is_dense(cases) {
        // Below the first case the difference wraps, and so lies beyond the table.
        let first = cases[0].key;
        let mut index = builder.emit(Op::Convert, Ty::UINT, &[chain.subject]);
        if first != 0 {
            let lowest = builder.int(Ty::UINT, first);
            index = builder.binary(BinOp::Sub, index, lowest);
        }
        let mut table = vec![&chain.default; (cases[cases.len() - 1].key - first) as usize + 2];
        cases.iter().for_each(|case| table[(case.key - first) as usize] = &case.edge);
        builder.terminate(Op::Switch, &[index], table.into_iter().cloned());
        return;
    }
    let mut rest = |cases| chain.edge_to(builder, cases, dispatch);
    let (cmp, pivot, then, otherwise) = if cases.len() < MIN_CASES {
        (Cmp::Eq, cases[0].key, cases[0].edge.clone(), rest(&cases[1..]))
    } else {
        let (low, high) = cases.split_at(cases.len() / 2);
        (Cmp::Lt, high[0].key, rest(low), rest(high))
    };
    let pivot = builder.int(builder.ty(chain.subject), pivot);
    let condition = builder.compare(cmp, chain.subject, pivot);
    builder.branch(condition, then, otherwise);
}
