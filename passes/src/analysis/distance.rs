//! How far apart two addresses are, where that is a constant, as for `s[y*w+x]` and `s[y*w+x-1]`.

use ir::{BinOp, Function, Op, Ty, Types, Value};
use smallvec::SmallVec;

/// How many operations of the two addresses are taken apart.
const FUEL: u32 = 24;

/// A sum of multiples of values, and a constant, modulo 2^64.
struct Sum<'a> {
    func: &'a Function,
    types: &'a Types,
    terms: SmallVec<[(Value, i64); 8]>,
    constant: i64,
    fuel: u32,
}

/// `to - from`, in bytes.
pub fn distance(func: &Function, types: &Types, from: Value, to: Value) -> Option<i64> {
    let mut sum = Sum { func, types, terms: SmallVec::new(), constant: 0, fuel: 0 };
    for (address, sign) in [(to, 1), (from, -1)] {
        sum.fuel = FUEL / 2;
        sum.add(address, sign);
    }
    sum.terms.iter().all(|term| term.1 == 0).then_some(sum.constant)
}

impl Sum<'_> {
    fn add(&mut self, value: Value, times: i64) {
        let func = self.func;
        if let Some(bits) = func.constant(value) {
            self.constant = self.constant.wrapping_add(times.wrapping_mul(bits as i64));
        } else if self.fuel == 0 || self.take_apart(value, times).is_none() {
            match self.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.wrapping_add(times),
                None => self.terms.push((value, times)),
            }
        }
    }

    /// Only operations on whole words wrap as the sum does.
    fn take_apart(&mut self, value: Value, times: i64) -> Option<()> {
        let func = self.func;
        let constant = || func.constant(func.arg(value, 1)).map(|bits| bits as i64);
        let factors: &[i64] = match func.op(value) {
            _ if !matches!(func.ty(value), Ty::Ptr | Ty::INT | Ty::UINT) => return None,
            Op::FieldAddr { ty, field } => {
                let offset = self.types.layout(ty).fields[field as usize].0 as i64;
                self.constant = self.constant.wrapping_add(times.wrapping_mul(offset));
                &[1]
            }
            Op::ElemAddr(elem) => &[1, self.types.size(elem) as i64],
            Op::Offset | Op::Binary(BinOp::Add) => &[1, 1],
            Op::Binary(BinOp::Sub) => &[1, -1],
            Op::Binary(BinOp::Mul) => &[constant()?],
            Op::Binary(BinOp::Shl) => &[1 << constant().filter(|count| (0..64).contains(count))?],
            _ => return None,
        };
        self.fuel -= 1;
        func.args(value)
            .zip(factors)
            .for_each(|(operand, factor)| self.add(operand, times.wrapping_mul(*factor)));
        Some(())
    }
}
