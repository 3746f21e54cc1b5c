//! A function's fingerprint: a hash of everything that its machine code can depend on.
//!
//! Compiling a function looks only at what the function mentions, at what that mentions in turn,
//! and at what the plan says of them. Those mentions form a graph. Each node is hashed alone, and
//! then with all that it leads to, as in a Merkle tree. A cycle is hashed as one.

use ir::{
    Address, EntityRef, FuncId, Function, Global, GlobalId, Item, Method, Program, SecondaryMap,
    Ty, TypeId,
};
use passes::Plan;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;

use super::digest::Digest;
use super::labels::Labels;

pub type Fingerprint = u128;
pub type Fingerprints = SecondaryMap<FuncId, Fingerprint>;

#[derive(Clone, Copy)]
enum Node {
    Item(Item),
    /// The code of a type's methods. It matters only where the type is put in an interface, so an
    /// edit of a method spares the functions that need just the type's layout.
    Methods(TypeId),
}

pub fn of_functions(program: &Program, plan: &Plan, labels: &Labels) -> Fingerprints {
    let mut waves = SecondaryMap::new();
    for (wave, funcs) in plan.waves.iter().enumerate() {
        funcs.iter().for_each(|&id| waves[id] = Some(wave));
    }
    let survey = Survey { program, plan, labels, waves };
    let alone: Vec<_> = survey
        .nodes()
        .into_par_iter()
        .map_init(Digest::default, |it, node| survey.hash(node, it))
        .collect();

    let mut graph = DiGraph::<u128, ()>::new();
    alone.iter().for_each(|&(hash, _)| _ = graph.add_node(hash));
    for (from, (_, successors)) in alone.iter().enumerate() {
        graph.extend_with_edges(successors.iter().map(|&to| (from as u32, to as u32)));
    }
    let whole = hash_with_successors(&graph);
    program.funcs.keys().map(|id| (id, whole[id.index()])).collect()
}

/// Each node's own hash has its label, and those of its successors in their places, so the order
/// in which the nodes are gathered here loses nothing.
fn hash_with_successors(graph: &DiGraph<u128, ()>) -> Vec<u128> {
    let (mut whole, mut digest) = (vec![0; graph.node_count()], Digest::default());
    // Successors come first. Those within the component are still zero.
    for members in kosaraju_scc(graph) {
        let successors = members.iter().flat_map(|&member| graph.neighbors(member));
        let mut hashes: Vec<u128> = successors.map(|it: NodeIndex| whole[it.index()]).collect();
        hashes.extend(members.iter().map(|&member| graph[member]));
        hashes.sort_unstable();
        digest.add(hashes);
        let hash = digest.take();
        members.iter().for_each(|member| whole[member.index()] = hash);
    }
    whole
}

struct Survey<'a> {
    program: &'a Program,
    plan: &'a Plan,
    labels: &'a Labels,
    waves: SecondaryMap<FuncId, Option<usize>>,
}

impl Survey<'_> {
    fn nodes(&self) -> Vec<Node> {
        let Program { funcs, globals, types, .. } = self.program;
        let items = funcs.keys().map(Item::Func).chain(globals.keys().map(Item::Global));
        let items = items.chain(types.ids().map(Item::Type)).map(Node::Item);
        items.chain(types.ids().map(Node::Methods)).collect()
    }

    /// A node's place in [`Survey::nodes`].
    fn index(&self, node: Node) -> usize {
        let Program { funcs, globals, types, .. } = self.program;
        match node {
            Node::Item(Item::Func(id)) => id.index(),
            Node::Item(Item::Global(id)) => funcs.len() + id.index(),
            Node::Item(Item::Type(id)) => funcs.len() + globals.len() + id.index(),
            Node::Methods(id) => funcs.len() + globals.len() + types.ids().len() + id.index(),
        }
    }

    /// The hash of a node alone, and the indices of its successors.
    fn hash(&self, node: Node, digest: &mut Digest) -> (u128, Vec<usize>) {
        let mut with_methods = Vec::new();
        digest.add(std::mem::discriminant(&node));
        match node {
            Node::Item(Item::Func(id)) => with_methods = self.function(id, digest),
            Node::Item(Item::Global(id)) => with_methods = self.global(id, digest),
            Node::Item(Item::Type(id)) => self.ty(id, digest),
            Node::Methods(id) => self.methods(id, digest),
        }
        let methods = with_methods.into_iter().filter_map(|item| match item {
            Item::Type(id) => Some(Node::Methods(id)),
            Item::Func(_) | Item::Global(_) => None,
        });
        let nodes = digest.named.drain(..).map(Node::Item).chain(methods);
        let mut successors: Vec<usize> = nodes.map(|node| self.index(node)).collect();
        successors.sort_unstable();
        successors.dedup();
        (digest.take(), successors)
    }

    /// Returns what it needs more of than a layout, as does [`Survey::global`].
    fn function(&self, id: FuncId, digest: &mut Digest) -> Vec<Item> {
        let (program, labels, func) = (self.program, self.labels, &self.program.funcs[id]);
        digest.item(Item::Func(id), labels);
        digest.add((&func.linkage, func.attributes, program.entry == Some(id), self.waves[id]));
        digest.add(program.types.longest(Ty::Slice));
        for list in [&func.signature.params, &func.signature.results] {
            digest.add(list.len());
            list.iter().for_each(|&ty| digest.ty(ty, labels));
        }
        self.lines(id, digest);
        self.body(func, digest);

        let mut mentions = func.mentions();
        for inst in func.blocks().flat_map(|block| func.insts(block)) {
            if func.op(inst).is_call() && program.is_hot(func, inst) {
                digest.add(inst);
            }
            let Some(targets) = self.plan.targets.few(program, func, inst) else { continue };
            digest.add((inst, targets.len()));
            for mut target in targets {
                digest.item(Item::Func(target.code), labels);
                digest.op(target.guard, labels);
                mentions.extend(target.guard.immediates().into_iter().filter_map(Item::named_by));
            }
        }
        mentions
    }

    fn body(&self, func: &Function, digest: &mut Digest) {
        digest.add((func.value_ids(), func.block_ids()));
        for block in func.blocks() {
            digest.add((block, func.is_cold(block), func.values(block).count()));
            for value in func.values(block) {
                digest.add((value, func.pos(value), func.args(value).len()));
                digest.op(func.op(value), self.labels);
                digest.ty(func.ty(value), self.labels);
                func.args(value).for_each(|arg| digest.add(arg));
            }
            digest.add(func.edges(block).len());
            for edge in func.edges(block) {
                digest.add(func.target(edge));
                func.edge_args(edge).for_each(|arg| digest.add(arg));
            }
        }
    }

    /// Of a position, only the file and the line reach the executable.
    fn lines(&self, id: FuncId, digest: &mut Digest) {
        let (func, sources) = (&self.program.funcs[id], &self.program.sources);
        let place = |point: u32| {
            let file = sources.file_index(point)?;
            let line = sources.files()[file].line_of(point);
            Some((self.labels.files[file], line.wrapping_sub(self.labels.first_lines[id.index()])))
        };
        digest.add((place(func.span.lo), func.positions().iter().len()));
        func.positions().iter().for_each(|position| digest.add(place(position.point)));
    }

    fn global(&self, id: GlobalId, digest: &mut Digest) -> Vec<Item> {
        let Global { name: _, ty, data, constant } = &self.program.globals[id];
        digest.item(Item::Global(id), self.labels);
        digest.item(Item::Type(*ty), self.labels);
        digest.add((constant, self.plan.exposed_globals.contains(id)));
        // No pass reads what a variable holds at first.
        if !constant {
            return Vec::new();
        }
        digest.add((&data.bytes, data.addresses.len()));
        let mut mentions = Vec::new();
        for &(at, address) in &data.addresses {
            digest.add((at, std::mem::discriminant(&address)));
            match address {
                Address::Global { global: _, offset } => digest.add(offset),
                Address::Bytes(text) => digest.add(self.labels.strings[text.index()]),
                Address::Closure(_) | Address::Code(_) | Address::TypeWord { .. } => {}
            }
            mentions.extend(Item::behind(address));
        }
        mentions.iter().for_each(|&item| digest.item(item, self.labels));
        mentions
    }

    fn ty(&self, id: TypeId, digest: &mut Digest) {
        let (types, labels) = (&self.program.types, self.labels);
        digest.item(Item::Type(id), labels);
        digest.item(Item::Type(types.underlying(id)), labels);
        digest.kind(types.kind(id), labels);
    }

    fn methods(&self, id: TypeId, digest: &mut Digest) {
        digest.item(Item::Type(id), self.labels);
        for Method { name, ty, code } in self.program.types.methods(id) {
            digest.add((name, code.is_some()));
            digest.item(Item::Type(*ty), self.labels);
            code.iter().for_each(|&code| digest.item(Item::Func(code), self.labels));
        }
    }
}
