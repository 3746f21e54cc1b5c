//! Who may call whom, and so in what order functions are optimized.

use ir::{EntityRef, FuncId, Function, Op, Program};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::targets::Targets;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    /// A direct call, or one that optimization may find to be direct.
    Likely,
    /// One of the few targets of a dynamic call.
    Guessed,
}

type Graph = DiGraph<(), Call>;

/// The functions that `roots` need, in waves. A function comes in a later wave than its callees,
/// except for the calls that close a cycle, so the functions of a wave can be optimized at once.
///
/// A function's wave does not depend on the roots, so neither does its code.
pub fn bottom_up(program: &Program, targets: &Targets, roots: &[FuncId]) -> Vec<Vec<FuncId>> {
    let mut graph = Graph::default();
    program.funcs.keys().for_each(|_| _ = graph.add_node(()));
    for (id, func) in program.funcs.iter() {
        let callees = callees(program, targets, func).into_iter();
        graph.extend_with_edges(callees.map(|(callee, call)| (node(id), node(callee), call)));
    }
    let needed = postorder(&graph, roots.iter().copied());
    drop_guessed_cycles(&mut graph);

    // A callee that is not finished yet still has level 0.
    let mut levels = vec![0; program.funcs.len()];
    for caller in postorder(&graph, program.funcs.keys()) {
        let deepest = graph.neighbors(caller).map(|callee| levels[callee.index()]).max();
        levels[caller.index()] = deepest.unwrap_or(0) + 1;
    }
    let mut waves = vec![Vec::new(); levels.iter().max().map_or(0, |&last| last)];
    for func in needed {
        waves[levels[func.index()] - 1].push(FuncId::new(func.index()));
    }
    waves
}

fn node(id: FuncId) -> NodeIndex {
    NodeIndex::new(id.index())
}

fn postorder(graph: &Graph, starts: impl Iterator<Item = FuncId>) -> Vec<NodeIndex> {
    let (mut search, mut order) = (DfsPostOrder::empty(graph), Vec::new());
    for start in starts {
        search.move_to(node(start));
        order.extend(std::iter::from_fn(|| search.next(graph)));
    }
    order
}

/// A guess must not put a caller before a function that it really calls.
fn drop_guessed_cycles(graph: &mut Graph) {
    let mut component = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(&*graph).into_iter().enumerate() {
        members.into_iter().for_each(|member| component[member.index()] = number);
    }
    let is_kept = |edge, &call: &Call| {
        let (from, to) = graph.edge_endpoints(edge)?;
        (call == Call::Likely || component[from.index()] != component[to.index()]).then_some(call)
    };
    *graph = graph.filter_map(|_, ()| Some(()), is_kept);
}

/// The functions that optimizing `func` may want to look into.
pub fn possible_callees(program: &Program, targets: &Targets, func: &Function) -> Vec<FuncId> {
    callees(program, targets, func).into_iter().map(|(callee, _)| callee).collect()
}

fn callees(program: &Program, targets: &Targets, func: &Function) -> Vec<(FuncId, Call)> {
    let types = &program.types;
    let mut callees = Vec::new();
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        match func.op(inst) {
            Op::Call(callee) | Op::Closure { func: callee, .. } => {
                callees.push((callee, Call::Likely))
            }
            Op::TypeWord { concrete, interface } => {
                let methods = types.interface_methods(interface).iter();
                let codes = methods.filter_map(|it| types.implementation(concrete, it)?.code);
                callees.extend(codes.map(|code| (code, Call::Guessed)));
            }
            Op::CallMethod { .. } | Op::CallClosure => {
                let few = targets.few(program, func, inst).unwrap_or_default();
                callees.extend(few.into_iter().map(|target| (target.code, Call::Guessed)));
            }
            _ => {}
        }
    }
    callees.sort_unstable();
    callees.dedup_by_key(|&mut (callee, _)| callee);
    callees
}
