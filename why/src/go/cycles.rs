//! The natural loops of one of Go's routines.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::listing::{Line, Routine};

/// The instructions of a loop, by their places in the routine.
pub(super) type Cycle = BTreeSet<usize>;

pub(super) struct Cycles<'a> {
    routine: &'a Routine,
    /// The smallest first.
    all: Vec<Cycle>,
}

impl<'a> Cycles<'a> {
    pub fn new(routine: &'a Routine) -> Cycles<'a> {
        let mut cycles = Cycles { routine, all: Vec::new() };
        let edges: Vec<(u32, u32)> = (0..routine.code.len())
            .flat_map(|at| cycles.successors(at).into_iter().map(move |to| (at as u32, to as u32)))
            .collect();
        if edges.iter().all(|(from, to)| from < to) {
            return cycles;
        }
        let graph = DiGraph::<(), ()>::from_edges(&edges);
        let dominators = simple_fast(&graph, NodeIndex::new(0));
        let mut by_header = BTreeMap::<usize, Cycle>::new();
        let is_reachable = |at: NodeIndex| dominators.dominators(at).is_some();
        for &(from, to) in &edges {
            let (latch, header) = (NodeIndex::from(from), NodeIndex::from(to));
            // A header has two ways in, which spares most edges the walk up the tree.
            if graph.neighbors_directed(header, petgraph::Incoming).count() < 2
                || !dominators.dominators(latch).is_some_and(|mut it| it.any(|it| it == header))
            {
                continue;
            }
            let body = by_header.entry(header.index()).or_insert([header.index()].into());
            let mut pending = vec![latch];
            while let Some(at) = pending.pop() {
                if is_reachable(at) && body.insert(at.index()) {
                    pending.extend(graph.neighbors_directed(at, petgraph::Incoming));
                }
            }
        }
        cycles.all = by_header.into_values().collect();
        cycles.all.sort_by_key(Cycle::len);
        cycles
    }

    /// The loop that a test on one of these lines ends.
    pub fn tested_at(&self, tests: &[Line]) -> Option<&Cycle> {
        let code = &self.routine.code;
        let is_test = |at: usize| {
            self.routine
                .stack(&code[at])
                .any(|(line, _)| line.is_some_and(|it| tests.contains(&it)))
        };
        let ends = |cycle: &&Cycle| {
            let leaves = |at: usize| self.successors(at).iter().any(|to| !cycle.contains(to));
            cycle.iter().any(|&at| leaves(at) && (is_test(at) || is_test(at.saturating_sub(1))))
        };
        let found = self.all.iter().find(ends)?;
        // With batches, or all on one line, an inner loop has such a test too.
        let mut around = self.all.iter().filter(|it| it.is_superset(found));
        around.rfind(ends)
    }

    /// In how many loops within `outer` an instruction is.
    pub fn depth(&self, at: usize, outer: Option<&Cycle>) -> u32 {
        let is_inner = |cycle: &&Cycle| outer.is_none_or(|outer| cycle.len() < outer.len());
        self.all.iter().filter(is_inner).filter(|cycle| cycle.contains(&at)).count() as u32
    }

    /// The instructions of the smallest loop that one is in.
    pub fn innermost(&self, at: usize) -> Option<&Cycle> {
        self.all.iter().find(|cycle| cycle.contains(&at))
    }

    /// Whether it is the test of a check that the compiler added, or of the processor's features.
    pub fn is_guard(&self, at: usize) -> bool {
        let code = &self.routine.code;
        if !["CMP", "TEST"].iter().any(|it| code[at].mnemonic.starts_with(it)) {
            return false;
        }
        let next = |from: usize, wanted: &dyn Fn(&str) -> bool| {
            (from..code.len()).take(8).find(|&it| wanted(&code[it].mnemonic))
        };
        let is_excuse = |to: usize| {
            next(to, &|name| name == "CALL" || name.starts_with('J'))
                .is_some_and(|end| code[end].fails_check() || code[end].is_fallback())
        };
        next(at, &|name| name.starts_with('J'))
            .is_some_and(|branch| self.successors(branch).into_iter().any(is_excuse))
    }

    fn successors(&self, at: usize) -> Vec<usize> {
        let code = &self.routine.code;
        let inst = &code[at];
        let mut next = Vec::new();
        if inst.falls_through() && at + 1 < code.len() {
            next.push(at + 1);
        }
        if inst.mnemonic.starts_with('J') && !inst.operands.ends_with("(SB)") {
            match inst.operands.parse::<u32>() {
                Ok(target) => {
                    next.push(code.partition_point(|it| it.offset < target).min(code.len() - 1));
                }
                // A jump table may lead to any later place that nothing falls into.
                Err(_) => {
                    next.extend((at + 1..code.len()).filter(|&to| !code[to - 1].falls_through()))
                }
            }
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_found_by_the_line_of_its_test() {
        let listing = crate::go::listing::tests::sample();
        let cycles = Cycles::new(&listing.routines[0]);
        assert_eq!(cycles.tested_at(&[(0, 40)]), Some(&(2..=7).collect()));
        assert_eq!(cycles.tested_at(&[(0, 43)]), None);
    }
}
