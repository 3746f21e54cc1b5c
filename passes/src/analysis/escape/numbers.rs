//! Which addresses become numbers that could be turned back into pointers.
//!
//! A test of overlap, such as `uintptr(p) <= uintptr(q)+n`, only compares. That keeps no object alive.

use ir::{BinOp, Cfg, EntitySet, Function, Op, Ty, UnOp, Value};

/// The values that go anywhere but, through sums and differences, into comparisons.
pub fn kept(func: &Function, cfg: &Cfg) -> EntitySet<Value> {
    let insts = cfg.insts(func);
    let mut kept = EntitySet::new();
    if !insts.iter().any(|&inst| is_address(func, inst)) {
        return kept;
    }
    for edge in cfg.order().iter().flat_map(|&block| func.edges(block)) {
        func.edge_args(edge).for_each(|arg| _ = kept.insert(arg));
    }
    // In this order each instruction comes after all that use it.
    for &inst in insts.iter().rev() {
        let keeps_operands = match func.op(inst) {
            Op::Compare(_) => false,
            Op::Binary(BinOp::Add | BinOp::Sub) | Op::Unary(UnOp::Neg) => kept.contains(inst),
            _ => true,
        };
        if keeps_operands {
            func.args(inst).for_each(|arg| _ = kept.insert(arg));
        }
    }
    kept
}

pub fn is_address(func: &Function, inst: Value) -> bool {
    func.op(inst) == Op::Convert
        && func.ty(func.arg(inst, 0)) == Ty::Ptr
        && func.ty(inst) != Ty::Ptr
}
