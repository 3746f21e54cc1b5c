//! Reductions: variables that gather a result, like a sum or a maximum, and that nothing else in
//! the loop looks at. Each lane gathers its own, and the lanes are joined after the loop.

use ir::{BinOp, Function, LoopId, Op, Value};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::serial::Serial;
use super::survey::passed_to;
use crate::analysis::evolution::Evolution;
use crate::analysis::nest::Nest;

#[derive(Clone, Copy)]
pub struct Reduction {
    pub param: Value,
    /// What the back edge passes to it.
    pub next: Value,
    pub kind: Kind,
}

/// How a value depends on the variable `r`, where `x` does not depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `factor*r + x`, wrapped. A factor other than 1 makes it a polynomial hash.
    Sum { factor: u64 },
    /// `r op x`, for `min`, `max`, `&`, `|` or `^`.
    Join(BinOp),
}

const UNCHANGED: Kind = Kind::Sum { factor: 1 };

/// Sorts the variables that are not induction variables into reductions and those that run in order.
pub fn find(
    func: &Function,
    nest: &Nest,
    id: LoopId,
    evolution: &Evolution,
) -> Result<(Vec<Reduction>, Serial), Refusal> {
    let it = &nest.loops[id];
    let nexts: Vec<Value> = func.edge_args(it.back_edges[0]).collect();
    let (mut reductions, mut others) = (Vec::new(), Vec::new());
    for (&param, &next) in
        func.params(it.header).iter().zip(&nexts).filter(|it| evolution.stride(*it.0).is_none())
    {
        let chain = func.ty(param).as_int().and_then(|_| follow(func, nest, id, param));
        let feeds_only_itself = |chain: &FxHashMap<Value, Kind>| {
            nexts.iter().filter(|it| chain.contains_key(it)).count() == 1
        };
        match chain.filter(feeds_only_itself).and_then(|chain| chain.get(&next).copied()) {
            Some(kind) => reductions.push(Reduction { param, next, kind }),
            None => others.push((param, next)),
        }
    }
    let Some(&(first, _)) = others.first() else { return Ok((reductions, Serial::default())) };
    let is_apart = |serial: &Serial| !reductions.iter().any(|it| serial.has(it.next));
    let serial = Serial::find(func, nest, id, evolution, others)
        .filter(is_apart)
        .ok_or(refusal(func, first))?;
    Ok((reductions, serial))
}

pub fn refusal(func: &Function, param: Value) -> Refusal {
    match func.ty(param).is_float() {
        true => Refusal(
            "{} is a float that each iteration updates, and another order would round differently",
            param,
        ),
        false => Refusal("each iteration needs {} from the one before", param),
    }
}

/// All that depends on `param`, if each such value is of a [`Kind`].
fn follow(
    func: &Function,
    nest: &Nest,
    id: LoopId,
    param: Value,
) -> Option<FxHashMap<Value, Kind>> {
    let it = &nest.loops[id];
    let mut chain = FxHashMap::from_iter([(param, UNCHANGED)]);
    let values =
        it.blocks.iter().flat_map(|&block| func.values(block)).skip(func.params(it.header).len());
    for value in values {
        let is_choice = matches!(func.op(value), Op::Param | Op::Select);
        let inputs: Vec<Value> = match func.op(value) {
            Op::Param => passed_to(func, nest, value).collect(),
            _ => func.args(value).skip(usize::from(is_choice)).collect(),
        };
        let kinds: Vec<Option<Kind>> =
            inputs.iter().map(|input| chain.get(input).copied()).collect();
        if kinds.iter().all(Option::is_none) {
            continue;
        }
        // A variable that has passed through no operation yet is of every kind.
        let is_param = |index: usize| inputs[index] == param;
        let kind = match (func.op(value), &kinds[..]) {
            _ if is_choice => {
                let mut changed =
                    (0..kinds.len()).filter(|&index| !is_param(index)).map(|index| kinds[index]);
                let kind = changed.next().unwrap_or(Some(UNCHANGED))?;
                let keeps_param =
                    matches!(kind, UNCHANGED | Kind::Join(_)) || !(0..kinds.len()).any(is_param);
                (changed.all(|other| other == Some(kind)) && keeps_param).then_some(kind)?
            }
            (
                Op::Binary(op @ (BinOp::Min | BinOp::Max | BinOp::And | BinOp::Or | BinOp::Xor)),
                &[a, b],
            ) => {
                let index = usize::from(a.is_none());
                let fits = a.is_some() != b.is_some()
                    && (is_param(index) || kinds[index] == Some(Kind::Join(op)));
                fits.then_some(Kind::Join(op))?
            }
            (Op::Binary(op), &[a, b]) => Kind::Sum {
                factor: combine(
                    op,
                    factor(a)?,
                    factor(b)?,
                    [0, 1].map(|index| func.constant(inputs[index])),
                )?,
            },
            _ => return None,
        };
        chain.insert(value, kind);
    }
    Some(chain)
}

fn factor(kind: Option<Kind>) -> Option<u64> {
    match kind {
        None => Some(0),
        Some(Kind::Sum { factor }) => Some(factor),
        Some(Kind::Join(_)) => None,
    }
}

/// The factor of the variable in `a op b`, given those in its operands.
fn combine(op: BinOp, a: u64, b: u64, constants: [Option<u64>; 2]) -> Option<u64> {
    match (op, constants) {
        (BinOp::Add, _) => Some(a.wrapping_add(b)),
        (BinOp::Sub, _) => Some(a.wrapping_sub(b)),
        (BinOp::Mul, [_, Some(number)]) => Some(a.wrapping_mul(number)),
        (BinOp::Mul, [Some(number), _]) => Some(b.wrapping_mul(number)),
        (BinOp::Shl, [_, Some(count @ ..64)]) => Some(a << count),
        _ => None,
    }
}
