//! Sparse conditional constant propagation (Wegman and Zadeck, TOPLAS 1991).
//!
//! It starts from the hope that no edge is taken and every value is constant, and gives that up
//! only where it must. So it finds a constant that goes round a loop, and one that depends on a
//! branch not being taken. A value changes at most twice, which makes it linear.

use ir::eval::Scalar;
use ir::{
    Block, Cfg, EdgeId, Editor, EntityRef, Function, Op, Remark, Scope, UnOp, Use, Uses, Value,
};

use super::params;
use super::simplify::{evaluate, spell};
use crate::algebra::Expr;
use crate::transform::graph::always_take;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No execution has been found to compute it.
    Unreached,
    /// The operation that gives the constant.
    Constant(Op),
    Varying,
}

/// Which edges of a block can be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taken {
    None,
    Only(EdgeId),
    All,
}

struct Solver<'a> {
    func: &'a Function,
    uses: Uses,
    states: Vec<State>,
    reached: Vec<bool>,
    taken: Vec<Taken>,
    changed_values: Vec<Value>,
    new_blocks: Vec<Block>,
}

/// Returns whether it changed the function, whose `Cfg` may then be out of date.
pub fn run(edit: &mut Editor<'_>, cfg: &Cfg) -> bool {
    let mut changed = false;
    if cfg.order().iter().any(|&block| may_learn_from(edit, cfg, block)) {
        let Solver { states, reached, taken, .. } = Solver::solve(edit.func(), cfg);
        let blocks = || cfg.order().iter().copied().filter(|block| reached[block.index()]);
        for block in blocks() {
            changed |= replace_constants(edit, cfg, block, &states);
        }
        for block in blocks() {
            if let Taken::Only(edge) = taken[block.index()] {
                changed |= decide_branch(edit, edge);
            }
        }
    }
    cfg.order()
        .iter()
        .fold(changed, |changed, &block| branch_on_operand_of_not(edit, block) | changed)
}

/// Straight-line constants are folded already, so news can start only at a branch on a constant,
/// or at a parameter to which every edge from above passes the same one.
fn may_learn_from(func: &Function, cfg: &Cfg, block: Block) -> bool {
    let end = func.terminator(block);
    let starts_constant = |index| {
        let from_above =
            cfg.incoming(block).iter().filter(|edge| cfg.rank(edge.from) < cfg.rank(block));
        let mut ops = from_above.map(|&edge| func.op(func.edge_arg(edge, index)));
        ops.next().is_some_and(|first| first.is_constant() && ops.all(|op| op == first))
    };
    matches!(func.op(end), Op::Branch | Op::Switch) && func.constant(func.arg(end, 0)).is_some()
        || (0..func.params(block).len()).any(starts_constant)
}

impl<'a> Solver<'a> {
    fn solve(func: &'a Function, cfg: &Cfg) -> Solver<'a> {
        let mut solver = Solver {
            func,
            uses: Uses::new(func, cfg),
            states: vec![State::Unreached; func.value_ids()],
            reached: vec![false; func.block_ids()],
            taken: vec![Taken::None; func.block_ids()],
            changed_values: Vec::new(),
            new_blocks: Vec::new(),
        };
        func.params(Function::ENTRY).iter().for_each(|&param| solver.lower(param, State::Varying));
        solver.reach(Function::ENTRY);
        loop {
            if let Some(value) = solver.changed_values.pop() {
                solver.revisit_uses(value);
            } else if let Some(block) = solver.new_blocks.pop() {
                func.insts(block).for_each(|inst| solver.visit(inst));
            } else {
                return solver;
            }
        }
    }

    fn reach(&mut self, block: Block) {
        if !std::mem::replace(&mut self.reached[block.index()], true) {
            self.new_blocks.push(block);
        }
    }

    fn revisit_uses(&mut self, value: Value) {
        for index in 0..self.uses.of(value).len() {
            match self.uses.of(value)[index] {
                // An instruction with no result has nothing to learn, unless it chooses an edge.
                Use::Operand { user, .. } if self.states[user.index()] != State::Unreached => {
                    self.visit(user)
                }
                argument @ Use::Argument { edge, .. } if self.is_taken(edge) => {
                    self.lower(argument.user(self.func), self.states[value.index()]);
                }
                _ => {}
            }
        }
    }

    fn is_taken(&self, edge: EdgeId) -> bool {
        [Taken::All, Taken::Only(edge)].contains(&self.taken[edge.from.index()])
    }

    fn bits(&self, value: Value) -> Option<u64> {
        if let State::Constant(Op::Const(bits)) = self.states[value.index()] {
            Some(bits)
        } else {
            None
        }
    }

    /// An operand's definition dominates the instruction, so it has been visited.
    fn visit(&mut self, inst: Value) {
        let op = self.func.op(inst);
        if op.is_terminator() {
            self.states[inst.index()] = State::Varying;
            self.take_edges(inst);
        } else if op.is_constant() {
            self.lower(inst, State::Constant(op));
        } else if self.states[inst.index()] != State::Varying {
            let result = evaluate(self.func, inst, |arg| self.bits(arg));
            self.lower(
                inst,
                result.map_or(State::Varying, |it| State::Constant(Op::Const(it.bits))),
            );
        }
    }

    fn take_edges(&mut self, terminator: Value) {
        let func = self.func;
        let from = func.block_of(terminator).expect("a terminator is in its block");
        let index = match func.op(terminator) {
            Op::Branch => self.bits(func.arg(terminator, 0)).map(|truth| u64::from(truth == 0)),
            Op::Switch => self
                .bits(func.arg(terminator, 0))
                .map(|it| it.min(func.edges(from).len() as u64 - 1)),
            _ => None,
        };
        let taken =
            index.map_or(Taken::All, |index| Taken::Only(EdgeId { from, index: index as u32 }));
        if std::mem::replace(&mut self.taken[from.index()], taken) == taken {
            return;
        }
        for edge in
            func.edges(from).filter(|&edge| [Taken::All, Taken::Only(edge)].contains(&taken))
        {
            for (&param, arg) in func.params(func.target(edge)).iter().zip(func.edge_args(edge)) {
                self.lower(param, self.states[arg.index()]);
            }
            self.reach(func.target(edge));
        }
    }

    /// Takes in one more thing that a value can be.
    fn lower(&mut self, value: Value, state: State) {
        let old = self.states[value.index()];
        let new = if old == State::Unreached || old == state { state } else { State::Varying };
        if new != old {
            self.states[value.index()] = new;
            self.changed_values.push(value);
        }
    }
}

fn replace_constants(edit: &mut Editor<'_>, cfg: &Cfg, block: Block, states: &[State]) -> bool {
    let func = edit.func();
    let found = |value: Value| match states[value.index()] {
        State::Constant(op) if !func.op(value).is_constant() => {
            Some((value, Expr::constant(op, func.ty(value))))
        }
        _ => None,
    };
    let constant_params: Vec<_> = func.params(block).iter().copied().filter_map(found).collect();
    let constant_insts: Vec<_> = func.insts(block).filter_map(found).collect();
    let finding = "is the same constant on every path that can be taken";
    let mut changed =
        params::replace(edit, cfg, block, &constant_params, "constant-on-every-path", finding);
    for (inst, new) in constant_insts {
        let Expr::Apply(Op::Const(bits), ty, _) = new else { continue };
        let why = |scope: Scope<'_>| {
            let (name, constant) = (scope.describe(inst), spell(Scalar { ty, bits }));
            let text = format!("folded `{name}` to {constant}: its operands are constants");
            Remark::new(text).rule("constant").caused_by(scope.func.args(inst))
        };
        let done = edit.rewrite(inst, &why, |builder| {
            let new = new.emit(builder);
            builder.replace(inst, new);
        });
        changed |= done.is_some();
    }
    changed
}

fn decide_branch(edit: &mut Editor<'_>, edge: EdgeId) -> bool {
    let terminator = edit.terminator(edge.from);
    let why = |scope: Scope<'_>| {
        let text = match scope.func.op(terminator) {
            Op::Branch => {
                format!("removed the branch: its condition is always {}", edge.index == 0)
            }
            _ => "removed the switch: it always takes the same case".to_string(),
        };
        Remark::new(text).rule("constant-branch").caused_by(scope.func.args(terminator))
    };
    edit.rewrite(terminator, &why, |builder| always_take(builder, edge)).is_some()
}

fn branch_on_operand_of_not(edit: &mut Editor<'_>, block: Block) -> bool {
    let branch = edit.terminator(block);
    if edit.op(branch) != Op::Branch || edit.op(edit.arg(branch, 0)) != Op::Unary(UnOp::Not) {
        return false;
    }
    let why = |_: Scope<'_>| {
        Remark::new("swapped the arms of a branch on a negation").rule("branch-on-not")
    };
    let done = edit.rewrite(branch, &why, |builder| {
        let condition = builder.arg(builder.arg(branch, 0), 0);
        let [then, otherwise] = [0, 1].map(|index| builder.edge(EdgeId { from: block, index }));
        builder.reopen(block);
        builder.branch(condition, otherwise, then);
    });
    done.is_some()
}
