//! What a function does with the values that it computes.

use ir::{BinOp, Cfg, Function, Op, Program, Ty, TypeKind, Uses, Value};
use rustc_hash::FxHashSet;

/// What becomes of the result of a call, as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It has none.
    Void,
    /// It reaches nothing that has an effect.
    Discarded,
    /// One of several results is not used.
    PartlyDiscarded,
    /// Only an error, an "ok" or a last carry is not used, as in much real code.
    Unchecked,
    /// It goes on to another call of the work.
    Argument,
    Used,
}

pub struct Analysis<'a> {
    program: &'a Program,
    func: &'a Function,
    uses: Uses,
    work: &'a [Value],
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program, func: &'a Function, work: &'a [Value]) -> Analysis<'a> {
        Analysis { program, func, uses: Uses::new(func, &Cfg::new(func)), work }
    }

    pub fn of(&self, call: Value) -> Usage {
        let func = self.func;
        let ends = self.ends(call);
        let unused = self.unused_results(call);
        match () {
            () if func.ty(call) == Ty::Void => Usage::Void,
            () if ends.is_empty() => Usage::Discarded,
            () if unused.iter().any(|ty| !matches!(ty, Ty::Iface | Ty::Bool))
                && !self.is_used_in_full_elsewhere(call) =>
            {
                Usage::PartlyDiscarded
            }
            () if !unused.is_empty() => Usage::Unchecked,
            () if ends.iter().any(|end| func.op(*end).is_call() && self.work.contains(end)) => {
                Usage::Argument
            }
            () => Usage::Used,
        }
    }

    /// The last of a chain of additions drops its carry, and means to.
    fn is_used_in_full_elsewhere(&self, call: Value) -> bool {
        let mut alike =
            self.work.iter().filter(|&&other| self.func.op(other) == self.func.op(call));
        alike.any(|&other| self.unused_results(other).is_empty())
    }

    /// The instructions with an effect that `value` flows into.
    fn ends(&self, value: Value) -> Vec<Value> {
        let (mut seen, mut pending, mut ends) = (FxHashSet::default(), vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            let users = self.uses.of(value).iter().map(|it| it.user(self.func));
            for user in users.filter(|&user| seen.insert(user)) {
                let is_end =
                    self.func.op(user) != Op::Opaque && self.func.effects(user).has_side_effect();
                if is_end || self.func.op(user) == Op::Opaque {
                    ends.push(user)
                }
                if !is_end {
                    pending.push(user)
                }
            }
        }
        ends
    }

    fn unused_results(&self, call: Value) -> Vec<Ty> {
        let func = self.func;
        let Op::Call(callee) = func.op(call) else { return Vec::new() };
        let results = &self.program.funcs[callee].signature.results;
        let is_used = |index: usize| {
            self.uses.of(call).iter().map(|it| it.user(func)).any(|user| match func.op(user) {
                Op::Extract(part) => part as usize == index && !self.ends(user).is_empty(),
                _ => true,
            })
        };
        let unused = (0..results.len()).filter(|&index| results.len() > 1 && !is_used(index));
        unused.map(|index| results[index]).collect()
    }
}

/// How many results a call has in the source, if that is known. An operation has one.
pub fn results(program: &Program, func: &Function, call: Value) -> Option<usize> {
    let declared = match func.op(call) {
        Op::Call(callee) => program.funcs[callee].signature.results.len(),
        Op::CallMethod { interface, method } => {
            let signature = program.types.interface_methods(interface)[method as usize].ty;
            let TypeKind::Func { results, .. } = program.types.kind(signature) else { return None };
            return Some(results.len());
        }
        Op::CallClosure if matches!(func.ty(call), Ty::Tuple(_)) => return None,
        _ => usize::from(func.ty(call) != Ty::Void),
    };
    // A large result comes back in a temporary, whose address is among the last arguments. The
    // copy of a large argument is a temporary too, but is filled first.
    let is_filled = |slot: Value| {
        let before = std::iter::successors(func.previous_inst(call), |&it| func.previous_inst(it));
        before.take_while(|&it| it != slot).any(|it| func.args(it).any(|arg| arg == slot))
    };
    let is_temporary = |&arg: &Value| {
        matches!(func.op(arg), Op::Slot { .. })
            && func.position(arg) == func.position(call)
            && !is_filled(arg)
    };
    Some(declared + func.args(call).rev().take_while(is_temporary).count())
}

/// Whether `inst` only keeps a result alive: `sink = x`, `sink += x` or `total += x`.
pub fn is_sink(func: &Function, inst: Value) -> bool {
    let is_global = |address: Value| matches!(func.op(address), Op::Global(_));
    let is_total = |value: Value| match func.op(value) {
        Op::Load => is_global(func.arg(value, 0)),
        op => op == Op::Param,
    };
    match func.op(inst) {
        Op::Load | Op::Store | Op::Copy(_) => is_global(func.arg(inst, 0)),
        Op::Binary(BinOp::Add | BinOp::Xor | BinOp::Or) => func.args(inst).any(is_total),
        _ => false,
    }
}

/// The values that are computed for no other reason than to be checked.
pub fn serving_only_checks(func: &Function, cfg: &Cfg) -> FxHashSet<Value> {
    let inputs_of = |mut pending: Vec<Value>| {
        let mut found = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if found.insert(value) {
                pending.extend(inputs(func, cfg, value));
            }
        }
        found
    };
    let effects = cfg.insts(func).into_iter().filter(|&inst| func.effects(inst).has_side_effect());
    let (checks, others) = effects.partition(|&inst| matches!(func.op(inst), Op::Check(_)));
    &inputs_of(checks) - &inputs_of(others)
}

/// An instruction's operands, or what the edges pass to a parameter.
pub fn inputs(func: &Function, cfg: &Cfg, value: Value) -> Vec<Value> {
    match func.block_of(value).zip(func.param_index(value)) {
        Some((block, index)) => {
            cfg.incoming(block).iter().map(|&it| func.edge_arg(it, index)).collect()
        }
        None => func.args(value).collect(),
    }
}
