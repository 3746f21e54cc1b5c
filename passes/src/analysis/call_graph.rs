//! Who may call whom, and so in what order functions are optimized.

use ir::{EntityRef, FuncId, Function, InterfaceMethod, Name, Op, Program, TypeId, Types};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;

/// With more implementations than this, a call through an interface is a call of anything.
pub const MAX_IMPLEMENTATIONS: usize = 4;

/// The concrete types that have each method.
#[derive(Debug)]
pub struct Implementations(FxHashMap<(Name, TypeId), Vec<(TypeId, FuncId)>>);

impl Implementations {
    pub fn new(types: &Types) -> Implementations {
        let mut by_method = FxHashMap::<_, Vec<_>>::default();
        for ty in types.ids() {
            for method in types.methods(ty) {
                let all = by_method.entry((method.name.clone(), method.ty)).or_default();
                all.extend(method.code.map(|code| (ty, code)));
            }
        }
        Implementations(by_method)
    }

    /// The dynamic types that a call of an interface's method may meet, each with its code, if
    /// they are few. Types made at run time are not among them.
    pub fn few(
        &self,
        types: &Types,
        interface: TypeId,
        method: u32,
    ) -> Option<Vec<(TypeId, FuncId)>> {
        const MAX_CANDIDATES: usize = 64;
        let InterfaceMethod { name, ty } = &types.interface_methods(interface)[method as usize];
        let candidates =
            self.0.get(&(name.clone(), *ty)).filter(|all| all.len() <= MAX_CANDIDATES)?;
        let found = candidates.iter().copied().filter(|&(ty, _)| types.implements(ty, interface));
        Some(found.collect::<Vec<_>>()).filter(|found| found.len() <= MAX_IMPLEMENTATIONS)
    }
}

/// The functions that `roots` need, in waves. A function comes in a later wave than its callees,
/// except for the calls that close a cycle, so the functions of a wave can be optimized at once.
///
/// A function's wave does not depend on the roots, so neither does its code.
pub fn bottom_up(
    program: &Program,
    implementations: &Implementations,
    roots: &[FuncId],
) -> Vec<Vec<FuncId>> {
    let node = |id: FuncId| NodeIndex::new(id.index());
    let mut graph = DiGraph::<(), ()>::new();
    program.funcs.keys().for_each(|_| _ = graph.add_node(()));
    for (id, func) in program.funcs.iter() {
        let callees = callees(program, implementations, func).into_iter();
        graph.extend_with_edges(callees.map(|callee| (node(id), node(callee))));
    }
    let postorder = |starts: &mut dyn Iterator<Item = FuncId>| {
        let (mut search, mut order) = (DfsPostOrder::empty(&graph), Vec::new());
        for start in starts {
            search.move_to(node(start));
            order.extend(std::iter::from_fn(|| search.next(&graph)));
        }
        order
    };

    // A callee that is not finished yet still has level 0.
    let mut levels = vec![0; program.funcs.len()];
    for caller in postorder(&mut program.funcs.keys()) {
        let deepest = graph.neighbors(caller).map(|callee| levels[callee.index()]).max();
        levels[caller.index()] = deepest.unwrap_or(0) + 1;
    }
    let mut waves = vec![Vec::new(); levels.iter().max().map_or(0, |&last| last)];
    for needed in postorder(&mut roots.iter().copied()) {
        waves[levels[needed.index()] - 1].push(FuncId::new(needed.index()));
    }
    waves
}

/// The functions that `func` calls, or that optimization may find it to call.
fn callees(program: &Program, implementations: &Implementations, func: &Function) -> Vec<FuncId> {
    let types = &program.types;
    let mut callees = Vec::new();
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        match func.op(inst) {
            Op::Call(callee) | Op::Closure { func: callee, .. } => callees.push(callee),
            Op::TypeWord { concrete, interface } => {
                let methods = types.interface_methods(interface).iter();
                callees.extend(methods.filter_map(|it| types.implementation(concrete, it)?.code));
            }
            Op::CallMethod { interface, method } => {
                let few = implementations.few(types, interface, method).unwrap_or_default();
                callees.extend(few.into_iter().map(|(_, code)| code));
            }
            _ => {}
        }
    }
    callees.sort_unstable();
    callees.dedup();
    callees
}
