//! The verifier: checks the invariants that the crate's header lists, and each operation's types.

mod typing;

use crate::{Block, Cfg, Dominators, EntityRef, Function, Op, Program, Ty, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub value: Option<Value>,
    pub message: String,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

/// Finds the first fault in the reachable blocks of `func`.
pub fn verify(program: &Program, func: &Function) -> Result<(), Fault> {
    if !func.has_body() {
        return Ok(());
    }
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(func, &cfg);
    let mut verifier = Verifier { program, func, dominators, seen: vec![false; func.value_ids()] };
    let params: Vec<Ty> =
        func.params(Function::ENTRY).iter().map(|&param| func.ty(param)).collect();
    let whole = |message: String| Fault { value: None, message };
    typing::match_all(&program.types, &params, &func.signature.params).map_err(|message| {
        whole(format!("the entry block does not fit the signature: {message}"))
    })?;
    if !cfg.incoming(Function::ENTRY).is_empty() {
        return Err(whole("an edge leads to the entry block".into()));
    }
    for &block in cfg.order() {
        if !func.is_terminated(block) {
            return Err(whole(format!("{block} is missing or has no terminator")));
        }
        for value in func.values(block) {
            verifier.value(block, value).map_err(|message| Fault {
                value: Some(value),
                message: format!("{value} ({}) in {block}: {message}", func.op(value).name()),
            })?;
            verifier.seen[value.index()] = true;
        }
    }
    Ok(())
}

struct Verifier<'a> {
    program: &'a Program,
    func: &'a Function,
    dominators: std::sync::Arc<Dominators>,
    /// Blocks are visited after their dominators, so a definition is seen before its uses.
    seen: Vec<bool>,
}

impl Verifier<'_> {
    fn value(&self, block: Block, value: Value) -> Result<(), String> {
        let func = self.func;
        func.args(value).try_for_each(|arg| self.available(arg, block))?;
        typing::check(self.program, func, value)?;
        if !func.op(value).is_terminator() {
            return Ok(());
        }
        if value != func.terminator(block) {
            return Err("a terminator must end its block".into());
        }
        let edges = func.edges(block).len();
        let fits = match func.op(value) {
            Op::Jump => edges == 1,
            Op::Branch => edges == 2,
            Op::Switch => edges >= 1,
            _ => edges == 0,
        };
        if !fits {
            return Err(format!("it cannot have {edges} edges"));
        }
        for edge in func.edges(block) {
            let target = func.target(edge);
            func.edge_args(edge).try_for_each(|arg| self.available(arg, block))?;
            let passed: Vec<Ty> = func.edge_args(edge).map(|arg| func.ty(arg)).collect();
            let wanted: Vec<Ty> = func.params(target).iter().map(|&param| func.ty(param)).collect();
            typing::match_all(&self.program.types, &passed, &wanted)
                .map_err(|message| format!("on the edge to {target}: {message}"))?;
        }
        Ok(())
    }

    fn available(&self, arg: Value, block: Block) -> Result<(), String> {
        match self.func.block_of(arg) {
            None => Err(format!("it uses {arg}, which was removed or never defined")),
            Some(home) if !self.seen[arg.index()] || !self.dominators.dominates(home, block) => {
                Err(format!("the definition of {arg} in {home} does not dominate this use"))
            }
            Some(_) if self.func.ty(arg) == Ty::Void => Err(format!("{arg} has no result")),
            Some(_) => Ok(()),
        }
    }
}
