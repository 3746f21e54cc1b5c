//! A type switch becomes a hash table. Each type has a byte, its tag, and a jump on the tag of the
//! dynamic type leads to the tests of just those cases that share it.

use ir::{BinOp, Builder, Builtin, Editor, Function, Op, Remark, Scope, Ty, TypeId, Value};

use super::{Case, Chain};
use crate::Context;

/// Finding the tag and jumping cost about as much as half this many tests.
pub const MIN_CASES: usize = 12;

#[derive(Clone, Copy)]
pub struct Test {
    concrete: TypeId,
    interface: TypeId,
}

pub fn read(func: &Function, condition: Value) -> Option<(Value, Test, bool)> {
    let Op::HasType { concrete, interface } = func.op(condition) else { return None };
    Some((func.arg(condition, 0), Test { concrete, interface }, true))
}

pub(super) fn replace(edit: &mut Editor<'_>, cx: &Context<'_>, chain: Chain<Test>) {
    let mut buckets = vec![Vec::new(); (2 * chain.cases.len()).next_power_of_two().min(256)];
    let mask = buckets.len() - 1;
    for case in &chain.cases {
        buckets[usize::from(cx.types.tag(case.key.concrete)) & mask].push(case);
    }
    let why = |scope: Scope<'_>| {
        let (count, subject) = (chain.cases.len(), scope.describe(chain.subject));
        Remark::new(format!("replaced {count} tests of the type of `{subject}` by a hash table"))
            .rule("type-table")
    };
    edit.rewrite(edit.terminator(chain.head), &why, |builder| {
        chain.dismantle(builder);
        let tag = Op::Builtin(Builtin::TypeTag, chain.cases[0].key.interface);
        let (tag, mask) =
            (builder.emit(tag, Ty::UINT, &[chain.subject]), builder.int(Ty::UINT, mask as i128));
        let index = builder.binary(BinOp::And, tag, mask);
        let mut table: Vec<_> =
            buckets.iter().map(|it| chain.edge_to(builder, it, test_in_order)).collect();
        table.push(chain.default.clone());
        builder.terminate(Op::Switch, &[index], table);
    });
}

fn test_in_order(builder: &mut Builder<'_>, chain: &Chain<Test>, cases: &[&Case<Test>]) {
    let Test { concrete, interface } = cases[0].key;
    let matches = builder.emit(Op::HasType { concrete, interface }, Ty::Bool, &[chain.subject]);
    let otherwise = chain.edge_to(builder, &cases[1..], test_in_order);
    builder.branch(matches, cases[0].edge.clone(), otherwise);
}
