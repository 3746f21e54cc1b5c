//! Turns a chain of tests of one value into a jump table or a binary search.
//!
//! A `switch` arrives as such a chain, and so does a run of `else if`. [`integers`] handles
//! comparisons with constants, and [`types`] the tests of a type switch.
//!
//! Soundness: the blocks of the chain compute nothing but their tests, so skipping them loses
//! nothing. Where a case appears twice, the first wins, as it did.

mod integers;
mod types;

use ir::{Block, Builder, Cfg, Edge, EdgeId, Editor, EntitySet, Function, Op, Place, Uses, Value};

use crate::Context;

struct Case<Key> {
    key: Key,
    edge: Edge,
}

struct Chain<Key> {
    head: Block,
    subject: Value,
    cases: Vec<Case<Key>>,
    default: Edge,
    /// All blocks of the chain but the first.
    links: Vec<Block>,
}

/// Reads a condition as a value, the case that it tests for, and the truth that means a match.
type Reader<Key> = fn(&Function, Value) -> Option<(Value, Key, bool)>;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    for_each_chain(edit, integers::read, integers::MIN_CASES, integers::replace);
    for_each_chain(edit, types::read, types::MIN_CASES, |edit, chain| {
        types::replace(edit, cx, chain)
    });
}

fn for_each_chain<Key>(
    edit: &mut Editor<'_>,
    read: Reader<Key>,
    min_cases: usize,
    mut replace: impl FnMut(&mut Editor<'_>, Chain<Key>),
) {
    let has_test = |&block: &Block| edit.is_terminated(block) && test(edit, block, read).is_some();
    if edit.blocks().filter(has_test).count() < min_cases {
        return;
    }
    let cfg = Cfg::new(edit);
    let uses = Uses::new(edit, &cfg);
    let mut linked = EntitySet::new();
    for &head in cfg.order() {
        if !linked.contains(head)
            && let Some(chain) = chain(edit, &cfg, &uses, head, read)
        {
            linked.extend(chain.links.iter().copied());
            if chain.cases.len() >= min_cases {
                replace(edit, chain);
            }
        }
    }
}

/// The value that a block tests, the case where it matches, and the other edge.
fn test<Key>(func: &Function, from: Block, read: Reader<Key>) -> Option<(Value, Case<Key>, Edge)> {
    let branch = Some(func.terminator(from)).filter(|&it| func.op(it) == Op::Branch)?;
    let (subject, key, truth) = read(func, func.arg(branch, 0))?;
    let edge = |truth: bool| func.edge(EdgeId { from, index: u32::from(!truth) });
    Some((subject, Case { key, edge: edge(truth) }, edge(!truth)))
}

fn chain<Key>(
    func: &Function,
    cfg: &Cfg,
    uses: &Uses,
    head: Block,
    read: Reader<Key>,
) -> Option<Chain<Key>> {
    let (subject, case, default) = test(func, head, read)?;
    let mut chain = Chain { head, subject, cases: vec![case], default, links: Vec::new() };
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
        match test(func, link, read) {
            Some((same, case, rest)) if same == subject && stands_alone => {
                chain.cases.push(case);
                chain.links.push(link);
                chain.default = rest;
            }
            _ => return Some(chain),
        }
    }
}

impl<Key> Chain<Key> {
    /// Removes the tests, and leaves the cursor at the open end of the first block.
    fn dismantle(&self, builder: &mut Builder<'_>) {
        builder.reopen(self.head);
        // Other code may share the constants of the chain.
        for &link in &self.links {
            let constants: Vec<Value> =
                builder.insts(link).filter(|&inst| builder.op(inst).is_constant()).collect();
            constants.into_iter().for_each(|it| builder.move_to(it, Place::End(self.head)));
            builder.remove_block(link);
        }
    }

    /// An edge to a new block that `dispatch` fills, or with no `cases` left, the default.
    fn edge_to<C>(
        &self,
        builder: &mut Builder<'_>,
        cases: &[C],
        dispatch: fn(&mut Builder<'_>, &Self, &[C]),
    ) -> Edge {
        if cases.is_empty() {
            return self.default.clone();
        }
        let (block, place) = (builder.create_block(), builder.place);
        builder.place = Place::End(block);
        dispatch(builder, self, cases);
        builder.place = place;
        Edge::new(block, &[])
    }
}
