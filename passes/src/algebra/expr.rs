//! Expressions that are not in a function yet: what a rule wants to put there.

use ir::{BinOp, Builder, Cmp, Function, Int, IntTy, Op, Ty, UnOp, Value, Values};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr<Leaf> {
    Leaf(Leaf, Ty),
    Apply(Op, Ty, Vec<Expr<Leaf>>),
}

impl<Leaf> Expr<Leaf> {
    /// An operation with no operands.
    pub fn constant(op: Op, ty: Ty) -> Self {
        Expr::Apply(op, ty, Vec::new())
    }

    /// `number`, wrapped into `ty`.
    pub fn int(ty: IntTy, number: i128) -> Self {
        Expr::constant(Op::Const(Int::new(ty, number).bits()), Ty::Int(ty))
    }

    pub fn bool(truth: bool) -> Self {
        Expr::constant(Op::Const(u64::from(truth)), Ty::Bool)
    }

    pub fn ty(&self) -> Ty {
        match *self {
            Expr::Leaf(_, ty) | Expr::Apply(_, ty, _) => ty,
        }
    }

    pub fn binary(self, op: BinOp, other: Self) -> Self {
        Expr::Apply(Op::Binary(op), self.ty(), vec![self, other])
    }

    /// Applies `op` with a constant, unless that would change nothing.
    pub fn with_constant(self, op: BinOp, number: i128) -> Self {
        let constant = Int::new(self.int_ty(), number);
        let neutral = match op {
            BinOp::Mul | BinOp::Div => Some(1),
            BinOp::Add | BinOp::Sub | BinOp::Shl | BinOp::Shr | BinOp::Rotl => Some(0),
            _ => None,
        };
        if Some(constant.value()) == neutral {
            return self;
        }
        self.binary(op, Expr::int(constant.ty(), number))
    }

    pub fn compare(self, cmp: Cmp, other: Self) -> Self {
        Expr::Apply(Op::Compare(cmp), Ty::Bool, vec![self, other])
    }

    pub fn compare_with(self, cmp: Cmp, number: i128) -> Self {
        let constant = Expr::int(self.int_ty(), number);
        self.compare(cmp, constant)
    }

    /// Converts to `ty`, unless it has that type.
    pub fn to(self, ty: IntTy) -> Self {
        if self.ty() == Ty::Int(ty) {
            self
        } else {
            Expr::Apply(Op::Convert, Ty::Int(ty), vec![self])
        }
    }

    pub fn extract(self, part: u32, ty: Ty) -> Self {
        Expr::Apply(Op::Extract(part), ty, vec![self])
    }

    /// The same expression, with another in the place of each leaf.
    pub fn substitute<Other>(&self, leaf: &impl Fn(&Leaf) -> Other) -> Expr<Other> {
        match self {
            Expr::Leaf(old, ty) => Expr::Leaf(leaf(old), *ty),
            Expr::Apply(op, ty, args) => {
                Expr::Apply(*op, *ty, args.iter().map(|arg| arg.substitute(leaf)).collect())
            }
        }
    }

    fn int_ty(&self) -> IntTy {
        self.ty().as_int().expect("arithmetic with a constant is on an integer")
    }
}

impl Expr<Value> {
    pub fn of(func: &Function, value: Value) -> Self {
        Expr::Leaf(value, func.ty(value))
    }

    /// Adds the instructions at the cursor, and returns the value of the whole.
    pub fn emit(&self, builder: &mut Builder<'_>) -> Value {
        match self {
            Expr::Leaf(value, _) => *value,
            Expr::Apply(op, ty, args) => {
                let args: Values = args.iter().map(|arg| arg.emit(builder)).collect();
                builder.emit(*op, *ty, &args)
            }
        }
    }
}

/// Lets rules be written with Rust's operators, which here mean what they mean in Go.
macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<Leaf> std::ops::$trait for Expr<Leaf> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(BinOp::$op, other)
            }
        }

        impl<Leaf> std::ops::$trait<i128> for Expr<Leaf> {
            type Output = Self;

            fn $method(self, number: i128) -> Self {
                self.with_constant(BinOp::$op, number)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}

impl<Leaf> std::ops::Neg for Expr<Leaf> {
    type Output = Self;

    fn neg(self) -> Self {
        Expr::Apply(Op::Unary(UnOp::Neg), self.ty(), vec![self])
    }
}

impl<Leaf> std::ops::Not for Expr<Leaf> {
    type Output = Self;

    fn not(self) -> Self {
        Expr::Apply(Op::Unary(UnOp::Not), self.ty(), vec![self])
    }
}
