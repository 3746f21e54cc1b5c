//! Vectors: the operations that only they have, and which scalar ones they share.
//!
//! A shared operation works lane by lane. A comparison gives a *mask*: signed integers as wide as
//! the lanes compared, each -1 or 0. `select` takes one. A shift takes one scalar count.

use crate::{BinOp, IntTy, Lane, Op, Ty, UnOp};

/// The fewest and the most bytes in a vector. The backend spreads a long one over registers.
pub const SIZES: std::ops::RangeInclusive<u32> = 4..=128;

named_enum! {
    VectorOp {
        /// Makes a vector with this value in every lane.
        Splat = "splat",
        /// The vector 0, 1, 2 and so on.
        Iota = "iota",
        /// Adds up the lanes of a vector of integers.
        Sum = "reduce_add",
        /// The smallest lane of a vector of integers.
        Least = "reduce_min",
        /// The largest lane of a vector of integers.
        Greatest = "reduce_max",
        /// The bits that are set in every lane.
        All = "reduce_and",
        /// The bits that are set in some lane.
        Any = "reduce_or",
        /// The bits that are set in an odd number of lanes.
        Parity = "reduce_xor",
    }
}

impl VectorOp {
    /// What a reduction joins the lanes with.
    pub fn combiner(self) -> Option<BinOp> {
        match self {
            VectorOp::Splat | VectorOp::Iota => None,
            VectorOp::Sum => Some(BinOp::Add),
            VectorOp::Least => Some(BinOp::Min),
            VectorOp::Greatest => Some(BinOp::Max),
            VectorOp::All => Some(BinOp::And),
            VectorOp::Any => Some(BinOp::Or),
            VectorOp::Parity => Some(BinOp::Xor),
        }
    }

    pub fn reducing(op: BinOp) -> Option<VectorOp> {
        VectorOp::ALL.iter().copied().find(|reduction| reduction.combiner() == Some(op))
    }
}

/// Whether a scalar operation has a vector form, given its first operand's type and its result's.
pub fn supports(op: Op, operand: Ty, result: Ty) -> bool {
    use BinOp::{Add, And, Div, Max, Min, Mul, Or, Shl, Shr, Sub, Xor};
    match op {
        Op::Const(_) | Op::Load | Op::Select => Lane::of(result).is_some(),
        Op::Unary(UnOp::Neg | UnOp::Not | UnOp::Abs | UnOp::Sqrt)
        | Op::Binary(Add | Sub | Mul | And | Or | Xor | Min | Max | Shl | Shr)
        | Op::Compare(_) => Lane::of(operand).is_some(),
        Op::Binary(Div) => operand.is_float(),
        Op::Convert => match (operand, result) {
            (Ty::Int(_), Ty::Int(_)) | (Ty::Float(_), Ty::Float(_)) => true,
            (Ty::Int(int), Ty::Float(_)) | (Ty::Float(_), Ty::Int(int)) => {
                IntTy::I32.holds(int.highest())
            }
            _ => false,
        },
        _ => false,
    }
}

impl Ty {
    /// `lanes` of this scalar, if there is such a vector.
    pub fn vector(self, lanes: u32) -> Option<Ty> {
        let lane = Lane::of(self)?;
        let fits = (2..=32).contains(&lanes) && SIZES.contains(&(lanes * lane.size()));
        (fits && lanes.is_power_of_two()).then_some(Ty::Vector(lane, lanes as u8))
    }

    /// The type of a vector's lanes. Any other type stays as it is.
    pub fn lane(self) -> Ty {
        if let Ty::Vector(lane, _) = self { lane.ty() } else { self }
    }

    /// What comparing two values of this type gives.
    pub fn mask(self) -> Ty {
        let Ty::Vector(lane, lanes) = self else { return Ty::Bool };
        let int = [IntTy::I8, IntTy::I16, IntTy::I32, IntTy::I64][lane.size().ilog2() as usize];
        Ty::Vector(Lane::Int(int), lanes)
    }

    /// One for anything but a vector.
    pub fn lanes(self) -> u32 {
        if let Ty::Vector(_, lanes) = self { lanes.into() } else { 1 }
    }
}
