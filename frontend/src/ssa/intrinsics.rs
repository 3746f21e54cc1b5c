//! Functions of the built-in packages that are one operation of the IR.

use ir::{Atomic, BinOp, Check, Op, Ty, UnOp, Value};

use super::body::Body;

/// What `//phiscope:intrinsic NAME` names.
#[derive(Clone, Copy, PartialEq)]
pub struct Intrinsic(Op);

impl Intrinsic {
    pub const KEEP_ALIVE: Intrinsic = Intrinsic(Op::KeepAlive);

    pub fn named(name: &str) -> Option<Intrinsic> {
        let unary = || UnOp::ALL.iter().find(|op| op.name() == name).map(|&op| Op::Unary(op));
        let binary = || BinOp::ALL.iter().find(|op| op.name() == name).map(|&op| Op::Binary(op));
        Some(Intrinsic(match name {
            "keep_alive" => Op::KeepAlive,
            "float_bits" | "float_from_bits" => Op::Bitcast,
            "fma" => Op::Fma,
            _ => unary().or_else(binary).or_else(|| Atomic::from_name(name).map(Op::Atomic))?,
        }))
    }

    pub fn emit(self, body: &mut Body<'_, '_>, result: Ty, args: &[Value]) -> Value {
        if let Op::Unary(_) = self.0 {
            // Counts of bits are `int`s in Go, but have their operand's type in the IR.
            let count = body.emit(self.0, body.ty_of(args[0]), args);
            return body.cast(count, result);
        }
        if let Op::Atomic(_) = self.0 {
            body.check(Check::Nil, &args[..1]);
        }
        body.emit(self.0, result, args)
    }
}
