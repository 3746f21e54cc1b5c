//! Spec, "Package initialization": the order of package-level variables, and cycles among them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::load::PackageId;
use crate::syntax::ast::DeclKind;
use crate::types::{DeclId, ObjectId, ObjectKind};

/// One step of a package's initialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Initializer {
    pub decl: DeclId,
    /// Which name gets which value. Absent where all share one, as in `a, b = f()`.
    pub index: Option<usize>,
}

/// An edge leads from an object to one that it refers to.
type References = DiGraph<ObjectId, ()>;

impl Checker<'_> {
    /// The variables, constants and functions of its own package that an object's body or
    /// initializer names, once that has been checked.
    pub fn references(&self, id: ObjectId) -> &[ObjectId] {
        self.references.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The initializers of some variables of a package, and of those that they depend on.
    ///
    /// Go repeatedly takes the first variable in the source that depends on no uninitialized one.
    pub fn init_order(&mut self, package: PackageId, wanted: &[ObjectId]) -> Vec<Initializer> {
        debug_assert!(wanted.iter().all(|&id| self.object(id).package == Some(package)));
        let graph = self.reference_graph(wanted.iter().copied());
        self.report_cycles_in(&graph);
        // Functions may call each other, so the graph is ordered by its components.
        let graph = petgraph::algo::condensation(graph, false);
        let others = |node: NodeIndex, direction| {
            graph.neighbors_directed(node, direction).filter(move |&other| other != node)
        };
        let mut waiting: Vec<usize> =
            graph.node_indices().map(|it| others(it, petgraph::Outgoing).count()).collect();
        // Whatever is not a variable has no place in the order, and `None` sorts first.
        let variable = |node: NodeIndex| graph[node].iter().copied().find(|&id| self.is_global(id));
        let entry = |node| Reverse((variable(node), node));
        let mut ready: BinaryHeap<_> =
            graph.node_indices().filter(|it| waiting[it.index()] == 0).map(entry).collect();
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(Reverse((variable, node))) = ready.pop() {
            order
                .extend(variable.and_then(|id| self.initializer(id)).filter(|&it| seen.insert(it)));
            for user in others(node, petgraph::Incoming) {
                waiting[user.index()] -= 1;
                ready.extend((waiting[user.index()] == 0).then(|| entry(user)));
            }
        }
        order
    }

    fn is_global(&self, id: ObjectId) -> bool {
        matches!(self.object(id).kind, ObjectKind::Global)
    }

    fn initializer(&self, id: ObjectId) -> Option<Initializer> {
        let decl = self.object(id).decl?;
        let declaration = self.declaration(decl);
        let DeclKind::Var(var) = &declaration.ast.kind else { return None };
        let is_paired = var.values.as_ref()?.get().len() == var.names.len();
        Some(Initializer {
            decl,
            index: is_paired.then(|| id.index() - declaration.first_object.index()),
        })
    }

    /// All that the roots refer to, directly or not. This checks what has not been checked.
    fn reference_graph(&mut self, roots: impl Iterator<Item = ObjectId>) -> References {
        let (mut graph, mut nodes) = (References::new(), FxHashMap::default());
        let mut node_of =
            |graph: &mut References, id| *nodes.entry(id).or_insert_with(|| graph.add_node(id));
        roots.for_each(|id| _ = node_of(&mut graph, id));
        let mut next = 0;
        while next < graph.node_count() {
            let (node, id) = (NodeIndex::new(next), graph[NodeIndex::new(next)]);
            self.object(id).decl.into_iter().for_each(|decl| _ = self.check_declaration(decl));
            for &other in self.references(id) {
                let other = node_of(&mut graph, other);
                graph.add_edge(node, other, ());
            }
            next += 1;
        }
        graph
    }

    pub(super) fn report_initialization_cycles(&mut self, package: PackageId) {
        let objects = self.decls(package).flat_map(|decl| self.declaration(decl).objects());
        let globals: Vec<_> = objects.filter(|&id| self.is_global(id)).collect();
        let graph = self.reference_graph(globals.into_iter());
        self.report_cycles_in(&graph);
    }

    fn report_cycles_in(&mut self, graph: &References) {
        for component in kosaraju_scc(graph) {
            let variables = component.iter().copied().filter(|&node| self.is_global(graph[node]));
            let Some(first) = variables.min_by_key(|&node| graph[node]) else { continue };
            // A variable without a type has had its error, most likely about this very cycle.
            let is_reported =
                |&node: &NodeIndex| self.types.is_invalid(self.object(graph[node]).ty);
            if (component.len() > 1 || graph.contains_edge(first, first))
                && !component.iter().any(is_reported)
            {
                self.report_cycle_from_first(&shortest_cycle(graph, first, &component));
            }
        }
    }
}

fn shortest_cycle(graph: &References, start: NodeIndex, component: &[NodeIndex]) -> Vec<ObjectId> {
    let mut unvisited: FxHashSet<_> = component.iter().copied().collect();
    let (mut came_from, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
    while let Some(node) = queue.pop_front() {
        for next in graph.neighbors(node).filter(|next| unvisited.remove(next)) {
            came_from.insert(next, node);
            queue.push_back(next);
        }
    }
    let back = |node: &NodeIndex| (*node != start).then(|| came_from[node]);
    let mut cycle: Vec<_> =
        std::iter::successors(Some(came_from[&start]), back).map(|node| graph[node]).collect();
    cycle.reverse();
    cycle
}
