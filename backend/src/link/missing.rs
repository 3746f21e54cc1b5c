//! Says how a program comes to call a function that has no code.

use std::collections::VecDeque;

use ir::{FuncId, Linkage, Program, SecondaryMap};

use crate::error::place_of;
use crate::symbol::Symbol;
use crate::{Code, Error};

pub fn explain(program: &Program, code: &Code, entry: FuncId, missing: FuncId) -> Error {
    let Linkage::Missing(feature) = &program.funcs[missing].linkage else {
        return Error::Internal(format!("{} was not compiled", program.funcs[missing].name));
    };
    // Breadth first, for the shortest chain: from the entry, or failing that from a function
    // that is reached through an interface or a variable.
    let mut callers: SecondaryMap<FuncId, Option<FuncId>> = SecondaryMap::new();
    for root in std::iter::once(entry).chain(code.functions.iter().map(|function| function.id)) {
        let mut queue = VecDeque::from_iter(callers[root].is_none().then_some(root));
        callers[root].get_or_insert(root);
        while let Some(caller) = queue.pop_front() {
            for relocation in
                code.function(caller).iter().flat_map(|function| &function.assembly.relocations)
            {
                if let Symbol::Func(callee) | Symbol::Closure(callee) = relocation.symbol
                    && callers[callee].is_none()
                {
                    callers[callee] = Some(caller);
                    queue.push_back(callee);
                }
            }
        }
    }
    let chain =
        std::iter::successors(Some(missing), |&id| callers[id].filter(|&caller| caller != id));
    let own = chain.clone().find(|&id| program.funcs[id].attributes.target).unwrap_or(missing);
    let mut chain: Vec<String> = chain.map(|id| program.funcs[id].name.clone()).collect();
    chain.reverse();
    Error::MissingBody { place: place_of(program, own), chain, feature: feature.clone() }
}
