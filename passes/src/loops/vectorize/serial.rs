//! The part of a loop that has to run in order, such as a sum of floats, beside a larger part that
//! does not. What it takes from that part is computed in lanes. It then runs once for each lane.

use ir::{Basic, Builder, Function, LoopId, Op, Ty, Value, Values};
use rustc_hash::FxHashMap;

use super::survey::passed_to;
use super::widen::Widener;
use crate::analysis::evolution::Evolution;
use crate::analysis::nest::Nest;

const LONGEST: usize = 6;

#[derive(Default)]
pub struct Serial {
    /// Each variable, and what the back edge passes to it.
    pub variables: Vec<(Value, Value)>,
    /// All that depends on them, in order.
    pub insts: Vec<Value>,
    /// The other values of the loop that those use.
    pub inputs: Vec<Value>,
}

impl Serial {
    /// `None` if one of the variables decides a branch, an address or what is stored.
    pub fn find(
        func: &Function,
        nest: &Nest,
        id: LoopId,
        evolution: &Evolution,
        variables: Vec<(Value, Value)>,
    ) -> Option<Serial> {
        let (it, mut serial) = (&nest.loops[id], Serial { variables, ..Serial::default() });
        for value in it
            .blocks
            .iter()
            .flat_map(|&block| func.values(block))
            .skip(func.params(it.header).len())
        {
            let is_param = func.op(value) == Op::Param;
            if is_param && passed_to(func, nest, value).any(|arg| serial.has(arg)) {
                return None;
            }
            if func.args(value).any(|arg| serial.has(arg)) {
                (func.effects(value) == ir::Effects::NONE && serial.insts.len() < LONGEST)
                    .then(|| serial.insts.push(value))?;
            }
        }
        let used = serial
            .insts
            .iter()
            .flat_map(|&inst| func.args(inst))
            .chain(serial.variables.iter().map(|it| it.1));
        let mut inputs: Vec<Value> =
            used.filter(|&it| !serial.has(it) && !evolution.is_invariant(it)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        serial.inputs = inputs;
        serial.inputs.iter().all(|&input| basic(func.ty(input)).is_some()).then_some(serial)
    }

    pub fn has(&self, value: Value) -> bool {
        self.insts.contains(&value) || self.variables.iter().any(|it| it.0 == value)
    }
}

fn basic(ty: Ty) -> Option<Basic> {
    match ty {
        Ty::F32 => Some(Basic::Float32),
        Ty::F64 => Some(Basic::Float64),
        Ty::INT => Some(Basic::Int),
        _ => None,
    }
}

/// Leaves in the widener's scalars what the variables are after the last lane.
pub fn write(builder: &mut Builder<'_>, widener: &mut Widener<'_>) {
    let Serial { variables, insts, inputs } = std::mem::take(&mut widener.plan.serial);
    // The lanes are taken apart by way of the stack.
    let mut spill = |&input: &Value| {
        let (ty, count) =
            (basic(builder.ty(input)).expect("it was surveyed").id(), widener.plan.lanes);
        let slot = widener.in_front(builder, |_, builder| {
            builder.emit(Op::Slot { ty, count, zeroed: false }, Ty::Ptr, &[])
        });
        let vector = widener.vector(builder, input, builder.ty(input));
        builder.effect(Op::Store, &[slot, vector]);
        (ty, slot)
    };
    let slots: Vec<_> = inputs.iter().map(&mut spill).collect();
    let mut now: FxHashMap<Value, Value> =
        variables.iter().map(|&(param, _)| (param, widener.scalars[&param])).collect();
    for lane in 0..widener.plan.lanes {
        for (&input, &(ty, slot)) in inputs.iter().zip(&slots) {
            let index = builder.int(Ty::INT, lane.into());
            let address = builder.emit(Op::ElemAddr(ty), Ty::Ptr, &[slot, index]);
            now.insert(input, builder.emit(Op::Load, builder.ty(input), &[address]));
        }
        let mut get = |builder: &mut Builder<'_>, now: &FxHashMap<Value, Value>, value| {
            now.get(&value).copied().unwrap_or_else(|| widener.scalar(builder, value))
        };
        for &inst in &insts {
            let args: Values = builder
                .args(inst)
                .collect::<Values>()
                .into_iter()
                .map(|arg| get(builder, &now, arg))
                .collect();
            builder.pos = builder.pos(inst);
            let copy = builder.emit(builder.op(inst), builder.ty(inst), &args);
            builder.note_clone(copy, inst);
            now.insert(inst, copy);
        }
        let nexts: Vec<(Value, Value)> =
            variables.iter().map(|&(param, next)| (param, get(builder, &now, next))).collect();
        now.extend(nexts);
    }
    widener.scalars.extend(variables.iter().map(|&(param, _)| (param, now[&param])));
}
