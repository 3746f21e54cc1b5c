//! How large a function is.

use ir::{Builtin, Function, Op, Types};
use serde::{Deserialize, Serialize};

/// What inlining needs to know of a body. It is part of the function's summary.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Weight {
    /// About one for each machine instruction.
    pub cost: u32,
    pub needs_frame: bool,
    calls: bool,
}

impl Weight {
    /// Whether it calls nothing, except on its rare paths.
    pub fn is_leaf(self) -> bool {
        !self.calls
    }

    pub fn of(func: &Function, types: &Types) -> Weight {
        let mut weight = Weight { cost: 0, needs_frame: false, calls: false };
        for (block, inst) in
            func.blocks().flat_map(|block| func.insts(block).map(move |inst| (block, inst)))
        {
            weight.calls |= func.op(inst).is_call() && !func.is_cold(block);
            weight.cost = weight.cost.saturating_add(cost(func.op(inst), types));
            weight.needs_frame |= matches!(func.op(inst), Op::DeferFrame | Op::Recover);
        }
        weight
    }
}

pub fn cost(op: Op, types: &Types) -> u32 {
    match op {
        _ if op.is_constant() => 0,
        Op::Pack | Op::Extract(_) | Op::FieldAddr { .. } | Op::Capture { .. } => 0,
        Op::Jump | Op::Return | Op::Unreachable | Op::Check(ir::Check::Nil) => 0,
        // A large variable would enlarge the caller's frame, on every level of a recursion.
        Op::Slot { ty, count, .. } => {
            1 + (types.size(ty).saturating_mul(count.into()) / 128).min(1 << 20) as u32
        }
        Op::New(_) | Op::Box(_) | Op::Builtin(Builtin::Append, _) => 6,
        Op::Builtin(..) | Op::NewArray(_) | Op::Panic => 4,
        _ if op.is_call() => 4,
        _ => 1,
    }
}
