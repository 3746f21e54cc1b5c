//! Arithmetic. An integer's type says whether it has a sign, and integers wrap.

named_enum! {
    /// The result has the operand's type.
    UnOp {
        /// Negates a number.
        Neg = "neg",
        /// Flips a boolean, or every bit of an integer.
        Not = "not",
        /// Counts the zero bits above the highest one bit.
        Clz = "clz",
        /// Counts the zero bits below the lowest one bit.
        Ctz = "ctz",
        /// Counts the one bits.
        Popcount = "popcount",
        /// Reverses the order of the bytes.
        Bswap = "bswap",
        /// The square root of a float.
        Sqrt = "sqrt",
        /// A float without its sign.
        Abs = "abs",
        /// Rounds a float down.
        Floor = "floor",
        /// Rounds a float up.
        Ceil = "ceil",
        /// Rounds a float toward zero.
        Trunc = "trunc",
        /// Rounds a float to the nearest whole number, and a half to the even one.
        RoundEven = "round_even",
    }
}

named_enum! {
    /// The operands and the result have one type, except that the count of a shift or rotation
    /// may be any integer.
    BinOp {
        /// Adds two numbers.
        Add = "add",
        /// Subtracts the second number from the first.
        Sub = "sub",
        /// Multiplies two numbers.
        Mul = "mul",
        /// The high half of the full product of two integers.
        MulHigh = "mul_high",
        /// Divides, rounding integers toward zero. An integer divisor was checked not to be zero.
        Div = "div",
        /// The remainder, with the sign of the dividend. The divisor was checked not to be zero.
        Rem = "rem",
        /// The bits that are set in both.
        And = "and",
        /// The bits that are set in either.
        Or = "or",
        /// The bits that are set in one but not the other.
        Xor = "xor",
        /// Shifts left. A count of the width or more gives zero.
        Shl = "shl",
        /// Shifts right, copying the sign bit of a signed integer, however large the count.
        Shr = "shr",
        /// Rotates left, by the count modulo the width.
        Rotl = "rotl",
        /// The smaller of two numbers, or NaN if either is.
        Min = "min",
        /// The larger of two numbers, or NaN if either is.
        Max = "max",
        /// The first float with the sign of the second.
        Copysign = "copysign",
    }
}

impl BinOp {
    pub fn is_commutative(self) -> bool {
        use BinOp::{Add, And, Max, Min, Mul, MulHigh, Or, Xor};
        matches!(self, Add | Mul | MulHigh | And | Or | Xor | Min | Max)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinOp::Shl | BinOp::Shr | BinOp::Rotl)
    }
}

named_enum! {
    /// `a > b` is written `b < a`.
    Cmp {
        /// Whether two values are equal.
        Eq = "eq",
        /// Whether two values differ.
        Ne = "ne",
        /// Whether the first value is less than the second.
        Lt = "lt",
        /// Whether the first value is at most the second.
        Le = "le",
    }
}
