//! Gives a local to each word that does not stay on the stack.
//!
//! Words share a local if they are never live at once. First a block's parameter joins what its
//! edges pass, which saves the moves, and then the values of one variable join, so that it has one
//! local as in the source. Temporaries take turns in the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ir::{Block, Function, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Name;
use super::graph::*;
use super::schedule::Step;
use crate::layout::LINK_WORDS;

/// In a larger function variables take turns too, so that most locals need no prefix.
const MOST_NAMED: usize = 160;
/// See `enter_defers` in the machine.
pub const DEFER_WORDS: u32 = 2;

/// Indices of steps: sorted, and apart.
type Life = SmallVec<[Range<u32>; 2]>;

pub struct Locals {
    pub slots: SecondaryMap<Node, Option<u32>>,
    pub lives: SecondaryMap<Node, Life>,
    pub names: Vec<Option<Name>>,
}

impl Locals {
    pub fn is_live(&self, node: Node, step: u32) -> bool {
        self.lives[node].iter().any(|range| range.contains(&step))
    }
}

/// The moves of an edge that its jump did not leave on the stack.
pub fn moves<'a>(
    graph: &'a Graph,
    edge: &'a (Block, Words),
    stacked: &'a [Node],
) -> impl Iterator<Item = (Node, Word)> {
    let pairs = graph.blocks[edge.0].parameters.iter().copied().zip(edge.1.iter().copied());
    pairs.filter(|(parameter, _)| stacked.binary_search(parameter).is_err())
}

fn lives(graph: &Graph, steps: &[Step]) -> SecondaryMap<Node, Life> {
    let mut lives = SecondaryMap::<Node, Life>::with_capacity(graph.nodes.len());
    let (mut spans, mut uses) = (SecondaryMap::<Block, Range<u32>>::new(), Vec::new());
    let mut block = Function::ENTRY;
    for (at, step) in (0..).zip(steps) {
        match step {
            &Step::Label(label) => {
                (block, spans[label].start) = (label, at);
                graph.blocks[block]
                    .parameters
                    .iter()
                    .for_each(|&node| lives[node].push(at..at + 1));
            }
            &Step::Store(node) => lives[node].push(at..at + 1),
            &Step::Push(node) => uses.push((node, block, at)),
            Step::Exit(_, stacked) => {
                let data = &graph.blocks[block];
                let passed =
                    data.edges.iter().flat_map(|edge| moves(graph, edge, stacked)).map(|it| it.1);
                let tested = data.operands.iter().copied().filter(|_| data.exit == Exit::Switch);
                uses.extend(passed.chain(tested).map(|word| (word.node, block, at)));
                spans[block].end = at + 1;
            }
            Step::Offset(_) | Step::Run(_) | Step::Pop => {}
        }
    }
    uses.retain(|&(node, ..)| graph.constant(node).is_none());
    uses.sort_unstable();
    let (mut entered, mut pending) = (SecondaryMap::<Block, Option<Node>>::new(), Vec::new());
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let node = uses[0].0;
        let (life, home) = (&mut lives[node], graph.nodes[node].block);
        let born = life[0].start;
        pending.extend(uses.iter().map(|&(_, block, at)| (block, at + 1)));
        while let Some((block, end)) = pending.pop() {
            life.push(if block == home { born } else { spans[block].start }..end);
            if block != home && entered[block].replace(node) != Some(node) {
                pending.extend(
                    graph.blocks[block].incoming.iter().map(|&(from, _)| (from, spans[from].end)),
                );
            }
        }
        tidy(life);
    }
    graph
        .defers
        .into_iter()
        .for_each(|node| lives[node] = std::iter::once(0..steps.len() as u32).collect());
    lives
}

fn tidy(life: &mut Life) {
    life.sort_by_key(|range| range.start);
    life.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
}

fn overlap(a: &Life, b: &Life) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.iter().any(|range| {
        long.get(long.partition_point(|it| it.end <= range.start))
            .is_some_and(|it| it.start < range.end)
    })
}

/// Sets of nodes that share a local. The first node of a set stands for it.
struct Classes {
    parents: SecondaryMap<Node, Option<Node>>,
    lives: SecondaryMap<Node, Life>,
}

impl Classes {
    fn find(&mut self, mut node: Node) -> Node {
        while let Some(parent) = self.parents[node] {
            self.parents[node] = self.parents[parent].or(Some(parent));
            node = parent;
        }
        node
    }

    fn try_join(&mut self, a: Node, b: Node) {
        let (a, b) = (self.find(a), self.find(b));
        let (first, second) = (a.min(b), a.max(b));
        let have_locals = !self.lives[a].is_empty() && !self.lives[b].is_empty();
        if a != b && have_locals && !overlap(&self.lives[a], &self.lives[b]) {
            let life = std::mem::take(&mut self.lives[second]);
            self.lives[first].extend(life);
            tidy(&mut self.lives[first]);
            self.parents[second] = Some(first);
        }
    }
}

pub fn assign(graph: &Graph, steps: &[Step]) -> Locals {
    let lives = lives(graph, steps);
    let stored = Vec::from_iter(graph.nodes.keys().filter(|&node| !lives[node].is_empty()));
    let mut classes = Classes { parents: SecondaryMap::new(), lives: lives.clone() };
    // Later edges first: they are the ones that go round loops.
    for edge in graph.order.iter().rev().flat_map(|&block| &graph.blocks[block].edges) {
        for (parameter, word) in moves(graph, edge, &[]).filter(|(_, word)| word.offset == 0) {
            classes.try_join(parameter, word.node);
        }
    }
    let mut first_of_name = FxHashMap::default();
    for (node, name) in stored.iter().filter_map(|&node| Some((node, graph.nodes[node].name?))) {
        classes.try_join(*first_of_name.entry(name).or_insert(node), node);
    }
    let mut class_names = SecondaryMap::<Node, Option<Name>>::new();
    for &node in &stored {
        let name = &mut class_names[classes.find(node)];
        *name = name.or(graph.nodes[node].name);
    }

    let (mut slots, parameters) = (SecondaryMap::new(), &graph.blocks[Function::ENTRY].parameters);
    let mut names = Vec::from_iter(parameters.iter().map(|&node| class_names[node]));
    (0..).zip(parameters).for_each(|(slot, &node)| slots[node] = Some(slot));
    names.resize(
        names.len() + (LINK_WORDS + graph.defers.map_or(0, |_| DEFER_WORDS)) as usize,
        None,
    );
    let others = stored
        .iter()
        .copied()
        .filter(|&node| classes.parents[node].is_none() && slots[node].is_none());
    let has_room = first_of_name.len() <= MOST_NAMED;
    let (named, mut temporaries): (Vec<Node>, Vec<Node>) =
        others.partition(|&it| has_room && class_names[it].is_some());
    temporaries.sort_by_key(|&node| classes.lives[node][0].start);
    let (mut busy, mut free) = (BinaryHeap::<Reverse<(u32, u32)>>::new(), BinaryHeap::new());
    for node in temporaries {
        let life = &classes.lives[node];
        while let Some(&Reverse((end, slot))) = busy.peek()
            && end <= life[0].start
        {
            busy.pop();
            free.push(Reverse(slot));
        }
        let slot = free.pop().map_or(names.len() as u32, |Reverse(slot)| slot);
        names.resize(names.len().max(slot as usize + 1), None);
        busy.push(Reverse((life[life.len() - 1].end, slot)));
        slots[node] = Some(slot);
    }
    for node in named {
        slots[node] = Some(names.len() as u32);
        names.push(class_names[node]);
    }
    stored.into_iter().for_each(|node| slots[node] = slots[classes.find(node)]);
    Locals { slots, lives, names }
}
