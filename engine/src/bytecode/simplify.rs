//! Drops the words that nothing needs, such as most capacities, and joins checks to the accesses
//! that they guard. It leaves every node with the count of its uses.

use ir::{Block, EntitySet, Function, SecondaryMap, SourceMap};
use runtime::abi;

use super::graph::*;
use crate::table::Opcode::*;

pub fn run(graph: &mut Graph, sources: &SourceMap) {
    let live = live_nodes(graph);
    let mut checked_in = SecondaryMap::new();
    for block in graph.order.clone() {
        let mut body = std::mem::take(&mut graph.blocks[block].body);
        body.retain(|&node| live.contains(node));
        graph.blocks[block].body = join_checks(graph, sources, block, &body, &mut checked_in);
        if block != Function::ENTRY {
            drop_parameters(graph, block, &live);
        }
    }
    let mut used: Vec<Word> = Vec::new();
    for data in graph.order.iter().map(|&block| &graph.blocks[block]) {
        used.extend(
            data.body.iter().flat_map(|&node| &graph.operation(node).expect("in a body").operands),
        );
        used.extend(data.edges.iter().flat_map(|edge| &edge.1).chain(&data.operands));
    }
    used.into_iter().for_each(|word| graph.nodes[word.node].uses += 1);
}

fn live_nodes(graph: &Graph) -> EntitySet<Node> {
    let mut pending: Vec<Node> = Vec::new();
    for data in graph.order.iter().map(|&block| &graph.blocks[block]) {
        let has_effect =
            |&&node: &&Node| graph.operation(node).is_some_and(|it| it.order >= Order::Panics);
        pending.extend(data.body.iter().filter(has_effect));
        pending.extend(data.operands.iter().map(|word| word.node));
    }
    let mut live = EntitySet::with_capacity(graph.nodes.len());
    while let Some(node) = pending.pop() {
        if !live.insert(node) {
            continue;
        }
        match &graph.nodes[node].kind {
            Kind::Constant(_) => {}
            Kind::ResultOf(first) => pending.push(*first),
            Kind::Operation(operation) => {
                pending.extend(operation.operands.iter().map(|it| it.node))
            }
            Kind::Parameter => {
                let data = &graph.blocks[graph.nodes[node].block];
                let index = data.parameters.binary_search(&node).expect("it is a parameter");
                let passed = |&(from, edge): &(Block, u32)| {
                    graph.blocks[from].edges[edge as usize].1[index].node
                };
                pending.extend(data.incoming.iter().map(passed));
            }
        }
    }
    live
}

fn drop_parameters(graph: &mut Graph, block: Block, live: &EntitySet<Node>) {
    let all = std::mem::take(&mut graph.blocks[block].parameters);
    for (from, edge) in graph.blocks[block].incoming.clone() {
        let mut parameters = all.iter();
        graph.blocks[from].edges[edge as usize]
            .1
            .retain(|_| parameters.next().is_some_and(|&it| live.contains(it)));
    }
    graph.blocks[block].parameters = all.into_iter().filter(|&node| live.contains(node)).collect();
}

/// Loads and stores panic at nil by themselves, and INDEX checks its range. Nothing that can be
/// observed may lie between such an instruction and the check that it stands for.
fn join_checks(
    graph: &mut Graph,
    sources: &SourceMap,
    block: Block,
    body: &[Node],
    checked_in: &mut SecondaryMap<Node, Option<Block>>,
) -> Vec<Node> {
    let line = |point: u32| sources.file(point).map(|file| (file.base, file.line_of(point)));
    let (mut kept, mut last_check): (Vec<Node>, Option<usize>) = (Vec::new(), None);
    for &node in body {
        let operation = graph.operation(node).expect("in a body");
        let (opcode, last, order) =
            (operation.opcode, operation.operands.last().copied(), operation.order);
        if let (CHECK_NIL, Some(Word { node: pointer, offset: 0 })) = (opcode, last)
            && checked_in[pointer].replace(block) == Some(block)
        {
            continue;
        }
        let check =
            last_check.map(|at| (at, kept[at], graph.operation(kept[at]).expect("in a body")));
        let is_access = matches!(
            opcode,
            LOAD_64
                | LOAD_INT32
                | LOAD_32
                | LOAD_16
                | LOAD_8
                | STORE_64
                | STORE_32
                | STORE_16
                | STORE_8
        );
        let mut joined = None;
        if let Some((at, earlier, check)) =
            check.filter(|it| it.2.operands.first().copied() == last)
        {
            let point = graph.nodes[earlier].point;
            let is_index =
                matches!(check.argument, Operand::Number(kind) if kind == abi::Check::Index as u64);
            if check.opcode == CHECK_BELOW && is_index && opcode == ELEMENT {
                joined = Some((at, point, Some(check.operands[1])));
            } else if check.opcode == CHECK_NIL
                && is_access
                && line(point) == line(graph.nodes[node].point)
            {
                joined = Some((at, point, None));
            }
        }
        if let (Some((at, point, length)), Kind::Operation(operation)) =
            (joined, &mut graph.nodes[node].kind)
        {
            if let Some(length) = length {
                operation.opcode = INDEX;
                operation.operands.insert(1, length);
            }
            operation.order = order.max(Order::Panics);
            graph.nodes[node].point = point;
            kept.remove(at);
            last_check = None;
        } else if order != Order::Free {
            last_check = matches!(opcode, CHECK_NIL | CHECK_BELOW).then_some(kept.len());
        }
        kept.push(node);
    }
    kept
}
