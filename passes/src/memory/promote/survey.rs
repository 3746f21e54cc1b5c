//! Finds the slots that can be promoted, with all their accesses, in one walk over the function.

use ir::{Cfg, Check, Function, Op, Reason, Remark, Scope, Ty, TypeId, TypeKind, Types, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::address::constant_step;

/// More pieces than this would not fit in registers anyway.
const MAX_PIECES: usize = 32;
const MAX_COPY_BYTES: u64 = 128;

pub struct Plan {
    pub slot: Value,
    size: u64,
    /// The offset and type of each part that is read or written. None is a tuple.
    pub pieces: Vec<(u64, Ty)>,
    /// In the order of the instructions.
    pub accesses: Vec<Access>,
    /// The addresses within the slot.
    pub addresses: Vec<Value>,
    obstacle: Option<(&'static str, Value)>,
    /// A copy between two slots is rewritten with one of them, and the other waits a round.
    waits: bool,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub inst: Value,
    /// Which operand is the address.
    pub operand: usize,
    pub offset: u64,
}

pub struct Refusal {
    pub slot: Value,
    why: &'static str,
    at: Value,
}

impl Reason for Refusal {
    fn remark(&self, scope: Scope<'_>) -> Remark {
        let text = format!("`{}` stays in memory: {}", scope.describe(self.slot), self.why);
        Remark::new(text).rule("in-memory").note("here", self.at)
    }
}

pub fn survey(func: &Function, cfg: &Cfg, types: &Types) -> (Vec<Plan>, Vec<Refusal>) {
    let mut plans: Vec<Plan> = Vec::new();
    // The plan and the offset of each address.
    let mut places = FxHashMap::<Value, (usize, u64)>::default();
    for &block in cfg.order() {
        for inst in func.insts(block) {
            if let Op::Slot { ty, count, .. } = func.op(inst) {
                places.insert(inst, (plans.len(), 0));
                plans.push(Plan::new(inst, types.size(ty).saturating_mul(count.into())));
            }
            for (operand, arg) in
                func.args(inst).enumerate().filter(|&(_, arg)| func.ty(arg) == Ty::Ptr)
            {
                if let Some(&(plan, offset)) = places.get(&arg)
                    && let Some(derived) =
                        plans[plan].add_use(func, types, Access { inst, operand, offset })
                {
                    places.insert(inst, (plan, derived));
                }
            }
        }
        for arg in func.edges(block).flat_map(|edge| func.edge_args(edge)) {
            if let Some(&(plan, _)) = places.get(&arg) {
                plans[plan].obstacle.get_or_insert((
                    "its address is one of several choices",
                    func.terminator(block),
                ));
            }
        }
    }
    plans.iter_mut().for_each(|plan| plan.settle_pieces(types));
    let mut copies = FxHashSet::default();
    for plan in plans.iter_mut().filter(|plan| plan.obstacle.is_none()) {
        let own = || {
            plan.accesses
                .iter()
                .map(|it| it.inst)
                .filter(|&inst| matches!(func.op(inst), Op::Copy(_)))
        };
        let waits = own().any(|copy| copies.contains(&copy));
        copies.extend(own().filter(|_| !waits));
        plan.waits = waits;
    }
    let refusal = |plan: &Plan| plan.obstacle.map(|(why, at)| Refusal { slot: plan.slot, why, at });
    let refusals = plans.iter().filter_map(refusal).collect();
    plans.retain(|plan| plan.obstacle.is_none() && !plan.waits);
    (plans, refusals)
}

impl Plan {
    fn new(slot: Value, size: u64) -> Plan {
        let (pieces, accesses, addresses) = Default::default();
        Plan { slot, size, pieces, accesses, addresses, obstacle: None, waits: false }
    }

    /// Returns the offset of the instruction's result, if that is an address in the slot too.
    fn add_use(&mut self, func: &Function, types: &Types, access: Access) -> Option<u64> {
        let Access { inst, operand, offset } = access;
        let is_repeated = self.accesses.last().is_some_and(|last| last.inst == inst);
        let touched = match func.op(inst) {
            _ if self.obstacle.is_some() => return None,
            Op::FieldAddr { .. } | Op::ElemAddr(_) | Op::Offset => {
                let derived = constant_step(func, types, inst)
                    .and_then(|step| offset.checked_add_signed(step));
                self.addresses.push(inst);
                self.obstacle = derived.is_none().then_some(("it is indexed by a variable", inst));
                return derived;
            }
            Op::Load | Op::Unbox => Ok(pieces_of_value(types, func.ty(inst))),
            Op::Store if operand == 0 => Ok(pieces_of_value(types, func.ty(func.arg(inst, 1)))),
            Op::Copy(ty) | Op::Clear(ty) if types.size(ty) <= MAX_COPY_BYTES && !is_repeated => {
                Ok(pieces_of_type(types, ty))
            }
            Op::Copy(_) | Op::Clear(_) => Err("it is copied as a whole"),
            Op::Check(Check::Nil) | Op::Assert(Check::Nil) => Ok(Vec::new()),
            _ => Err("its address is passed on"),
        };
        match touched {
            Ok(pieces) => self
                .pieces
                .extend(pieces.into_iter().map(|(at, ty)| (offset.saturating_add(at), ty))),
            Err(why) => self.obstacle = Some((why, inst)),
        }
        self.accesses.push(access);
        None
    }

    fn settle_pieces(&mut self, types: &Types) {
        self.pieces.sort_unstable();
        self.pieces.dedup();
        let starts = self.pieces.iter().skip(1).map(|piece| piece.0).chain([self.size]);
        let fits = |(&(at, ty), next): (&(u64, Ty), u64)| {
            at.saturating_add(types.value_size(ty)) <= next && !matches!(ty, Ty::Vector(..))
        };
        if !self.pieces.iter().zip(starts).all(fits) {
            self.obstacle.get_or_insert(("its bytes are used as more than one type", self.slot));
        } else if self.pieces.len() > MAX_PIECES {
            self.obstacle.get_or_insert(("it has too many parts", self.slot));
        }
    }
}

fn pieces_of_value(types: &Types, ty: Ty) -> Vec<(u64, Ty)> {
    if let Ty::Tuple(tuple) = ty { pieces_of_type(types, tuple) } else { vec![(0, ty)] }
}

/// The parts of a small variable, down to those that are not tuples.
pub fn pieces_of_type(types: &Types, ty: TypeId) -> Vec<(u64, Ty)> {
    let inner: Vec<(u64, TypeId)> = match (types.kind(ty), types.value_ty(ty)) {
        _ if types.size(ty) == 0 => Vec::new(),
        (&TypeKind::Array { elem, len }, _) => {
            (0..len).map(|index| (index * types.size(elem), elem)).collect()
        }
        (_, None | Some(Ty::Tuple(_))) => types.layout(ty).fields.clone(),
        (_, Some(atom)) => return vec![(0, atom)],
    };
    let shifted =
        |(base, part)| pieces_of_type(types, part).into_iter().map(move |(at, ty)| (base + at, ty));
    inner.into_iter().flat_map(shifted).collect()
}
