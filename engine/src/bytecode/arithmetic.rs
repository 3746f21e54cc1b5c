//! Arithmetic on 64-bit words. A narrower result is wrapped by an instruction of its own.

use ir::{BinOp, Cmp, FloatTy, Int, IntTy, Routine, Ty, UnOp};

use super::graph::{Order, Word, bits, is_signed};
use super::translate::Translator;
use crate::table::Opcode::{self, *};
use crate::table::order::{EQUAL, GREATER, LESS, NONE};

impl Translator<'_> {
    /// The word of type `ty` with the low bits of `word`.
    pub fn wrap(&mut self, ty: Ty, word: Word) -> Word {
        match (ty.as_int(), self.graph.number(word)) {
            _ if bits(ty) == 64 => word,
            (Some(int), Some(number)) => self.number(Int::from_bits(int, number).bits()),
            _ => self.pure(if is_signed(ty) { WRAP } else { WRAP_UINT }, bits(ty).into(), &[word]),
        }
    }

    fn with(&mut self, opcode: Opcode, word: Word, number: u64) -> Word {
        let number = self.number(number);
        self.pure(opcode, 0, &[word, number])
    }

    fn without_sign(&mut self, ty: Ty, word: Word) -> Word {
        ty.as_int()
            .filter(|int| int.is_signed())
            .map_or(word, |int| self.wrap(Ty::Int(int.unsigned()), word))
    }

    fn widen(&mut self, ty: Ty, word: Word) -> Word {
        if ty == Ty::F32 { self.pure(WIDEN_FLOAT, 0, &[word]) } else { word }
    }

    /// A float64 has over twice the digits of a float32, so rounding twice changes nothing.
    fn narrow(&mut self, ty: Ty, word: Word) -> Word {
        if ty == Ty::F32 { self.pure(NARROW_FLOAT, 0, &[word]) } else { word }
    }

    pub fn unary(&mut self, op: UnOp, ty: Ty, a: Word) -> Word {
        let (width, sign) = (u64::from(bits(ty)), 1 << (bits(ty) - 1));
        let routine = match op {
            UnOp::Neg if ty.is_float() => return self.with(XOR, a, sign),
            UnOp::Abs => return self.with(AND, a, sign - 1),
            UnOp::Not => {
                return self.with(XOR, a, ty.as_int().map_or(1, |it| Int::new(it, -1).bits()));
            }
            UnOp::Neg => {
                let negated = self.pure(NEGATE, 0, &[a]);
                return self.wrap(ty, negated);
            }
            UnOp::Clz => {
                let low = self.without_sign(ty, a);
                let count = self.pure(LEADING_ZEROS, 0, &[low]);
                return if width == 64 { count } else { self.with(SUBTRACT, count, 64 - width) };
            }
            UnOp::Ctz => {
                let stopped = if width == 64 { a } else { self.with(OR, a, 1 << width) };
                return self.pure(TRAILING_ZEROS, 0, &[stopped]);
            }
            UnOp::Popcount => {
                let low = self.without_sign(ty, a);
                return self.pure(COUNT_ONES, 0, &[low]);
            }
            UnOp::Bswap => {
                let reversed = self.pure(REVERSE_BYTES, 0, &[a]);
                let shift = if is_signed(ty) { SHIFT_RIGHT } else { SHIFT_RIGHT_UINT };
                return if width == 64 { reversed } else { self.with(shift, reversed, 64 - width) };
            }
            UnOp::Sqrt => None,
            UnOp::Floor => Some(Routine::Floor),
            UnOp::Ceil => Some(Routine::Ceil),
            UnOp::Trunc => Some(Routine::Trunc),
            UnOp::RoundEven => Some(Routine::RoundEven),
        };
        let wide = [self.widen(ty, a)];
        let result = match routine {
            Some(routine) => self.float_routine(routine, &wide),
            None => self.pure(SQUARE_ROOT, 0, &wide),
        };
        self.narrow(ty, result)
    }

    pub fn binary(&mut self, op: BinOp, ty: Ty, a: Word, b: Word) -> Word {
        if let Ty::Float(float) = ty {
            return self.float_binary(op, float, a, b);
        }
        let (signed, width) = (is_signed(ty), bits(ty));
        let shift_right = if signed { SHIFT_RIGHT } else { SHIFT_RIGHT_UINT };
        let result = match op {
            BinOp::Add => self.pure(ADD, 0, &[a, b]),
            BinOp::Sub => self.pure(SUBTRACT, 0, &[a, b]),
            BinOp::Mul => self.pure(MULTIPLY, 0, &[a, b]),
            BinOp::Shl => self.pure(SHIFT_LEFT, 0, &[a, b]),
            // It is safe only after the check of its divisor.
            BinOp::Div if signed => self.ordered(DIVIDE, 0, &[a, b], Order::Reads)[0],
            BinOp::Rotl if width == 64 => self.pure(ROTATE, 0, &[a, b]),
            BinOp::Rotl if ty == Ty::Int(IntTy::U32) => return self.pure(ROTATE_32, 0, &[a, b]),
            BinOp::Rotl => {
                // Copies of the value fill the word, and rotate as it does.
                let low = self.without_sign(ty, a);
                let copies = self.with(MULTIPLY, low, u64::MAX / ((1 << width) - 1));
                self.pure(ROTATE, 0, &[copies, b])
            }
            // The others cannot leave their type's range.
            BinOp::Div => return self.ordered(DIVIDE_UINT, 0, &[a, b], Order::Reads)[0],
            BinOp::Rem => {
                let opcode = if signed { REMAINDER } else { REMAINDER_UINT };
                return self.ordered(opcode, 0, &[a, b], Order::Reads)[0];
            }
            BinOp::MulHigh if width == 64 => {
                return self.pure(MULTIPLY_HIGH, signed.into(), &[a, b]);
            }
            BinOp::MulHigh => {
                let product = self.pure(MULTIPLY, 0, &[a, b]);
                return self.with(shift_right, product, width.into());
            }
            BinOp::And => return self.pure(AND, 0, &[a, b]),
            BinOp::Or => return self.pure(OR, 0, &[a, b]),
            BinOp::Xor => return self.pure(XOR, 0, &[a, b]),
            BinOp::Shr => return self.pure(shift_right, 0, &[a, b]),
            BinOp::Min | BinOp::Max => {
                let less = self.compare(Cmp::Lt, ty, a, b);
                return self.pure(
                    SELECT,
                    0,
                    &if op == BinOp::Min { [less, a, b] } else { [less, b, a] },
                );
            }
            BinOp::Copysign => unreachable!("only floats have it"),
        };
        self.wrap(ty, result)
    }

    fn float_binary(&mut self, op: BinOp, float: FloatTy, a: Word, b: Word) -> Word {
        let ty = Ty::Float(float);
        let opcode = match (op, float) {
            (BinOp::Add, FloatTy::F32) => return self.pure(ADD_FLOAT32, 0, &[a, b]),
            (BinOp::Sub, FloatTy::F32) => return self.pure(SUBTRACT_FLOAT32, 0, &[a, b]),
            (BinOp::Mul, FloatTy::F32) => return self.pure(MULTIPLY_FLOAT32, 0, &[a, b]),
            (BinOp::Copysign, _) => {
                let (size, sign) =
                    (self.unary(UnOp::Abs, ty, a), self.with(AND, b, 1 << (bits(ty) - 1)));
                return self.pure(OR, 0, &[size, sign]);
            }
            (BinOp::Add, _) => ADD_FLOAT,
            (BinOp::Sub, _) => SUBTRACT_FLOAT,
            (BinOp::Mul, _) => MULTIPLY_FLOAT,
            (BinOp::Div, _) => DIVIDE_FLOAT,
            (BinOp::Min, _) => MIN_FLOAT,
            (BinOp::Max, _) => MAX_FLOAT,
            _ => unreachable!("floats have no {op:?}"),
        };
        let wide = [self.widen(ty, a), self.widen(ty, b)];
        let result = self.pure(opcode, 0, &wide);
        self.narrow(ty, result)
    }

    pub fn compare(&mut self, cmp: Cmp, ty: Ty, a: Word, b: Word) -> Word {
        // The SSA writes `x > y` as `y < x`. The stack wants them as they were computed.
        let is_constant = |word: Word| self.graph.constant(word.node).is_some();
        let is_mirrored = !is_constant(b)
            && (is_constant(a) || b.node < a.node && self.graph.operation(a.node).is_some());
        let (less, operands) = if is_mirrored { (GREATER, [b, a]) } else { (LESS, [a, b]) };
        let orders = match cmp {
            Cmp::Eq => EQUAL,
            Cmp::Ne => LESS | GREATER | NONE,
            Cmp::Lt => less,
            Cmp::Le => less | EQUAL,
        };
        let opcode = match ty {
            Ty::Float(_) => COMPARE_FLOAT,
            Ty::UINT if matches!(cmp, Cmp::Lt | Cmp::Le) => COMPARE_UINT,
            _ => COMPARE,
        };
        let operands = operands.map(|word| self.widen(ty, word));
        self.pure(opcode, orders, &operands)
    }

    pub fn convert(&mut self, from: Ty, to: Ty, a: Word) -> Word {
        match (from, to) {
            _ if from == to => a,
            (Ty::Int(from), Ty::Int(to)) if to.holds(from.lowest()) && to.holds(from.highest()) => {
                a
            }
            (Ty::Float(_), Ty::Float(_)) => {
                let wide = self.widen(from, a);
                self.narrow(to, wide)
            }
            (Ty::Float(_), Ty::Int(int)) => {
                let through = match int {
                    IntTy::I64 | IntTy::U32 => 0,
                    IntTy::U64 => 2,
                    _ => 1,
                };
                let wide = self.widen(from, a);
                let whole = self.pure(FLOAT_TO_INT, through, &[wide]);
                self.wrap(to, whole)
            }
            (_, Ty::Float(_)) => self.pure(
                INT_TO_FLOAT,
                u64::from(from == Ty::UINT) | u64::from(to == Ty::F32) << 1,
                &[a],
            ),
            (Ty::Bool, _) => a,
            _ => self.wrap(to, a),
        }
    }
}
