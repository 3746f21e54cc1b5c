//! Promotion of memory to values, also known as mem2reg and scalar replacement of aggregates.
//!
//! A variable on the stack whose address is used only to load and store at constant offsets need
//! not be in memory at all. `survey` finds such slots, and cuts each into pieces. Each piece then
//! becomes a variable, for which `ir::Variables` builds SSA form as it does in the frontend.
//!
//! Soundness: the address goes nowhere else, so these loads and stores are all that can touch the
//! slot. Any two of them agree on where the pieces are, or the slot is left alone.

mod survey;

use ir::{
    Builder, Cfg, Dominators, Editor, Op, Remark, Scope, Span, Ty, Types, Value, Values, Variable,
    Variables,
};

use crate::Context;
use survey::{Access, Plan, pieces_of_type};

/// Promoting one slot can free another, whose address it held.
const MAX_ROUNDS: usize = 4;
/// Each rewrite looks at the whole graph, so with very many slots they share rewrites.
const MAX_REWRITES: usize = 24;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let is_slot = |inst| matches!(edit.op(inst), Op::Slot { .. });
    if !edit.blocks().flat_map(|block| edit.insts(block)).any(is_slot) {
        return;
    }
    let cfg = Cfg::new(edit);
    let dominators = Dominators::new(edit, &cfg);
    for round in 1..=MAX_ROUNDS {
        let (plans, refusals) = survey::survey(edit, &cfg, cx.types);
        if plans.is_empty() || round == MAX_ROUNDS {
            return refusals.iter().for_each(|refusal| edit.keep(refusal.slot, refusal));
        }
        for batch in plans.chunks(plans.len().div_ceil(MAX_REWRITES)) {
            let why = |scope: Scope<'_>| {
                let sentence = |plan: &Plan| {
                    format!(
                        "kept `{}` in registers: its address is used only to read and write it",
                        scope.describe(plan.slot)
                    )
                };
                let remark = Remark::new(sentence(&batch[0])).rule("promote");
                batch[1..]
                    .iter()
                    .fold(remark, |remark, plan| remark.note(sentence(plan), plan.slot))
            };
            edit.rewrite(batch[0].slot, &why, |builder| {
                let mut variables = Variables::default();
                batch.iter().for_each(|plan| {
                    Promotion::new(builder, &mut variables, cx.types, plan).run(plan)
                });
                variables.finish_with(builder, cx.types, &cfg, &dominators);
            });
        }
    }
}

struct Promotion<'a, 'f> {
    builder: &'a mut Builder<'f>,
    variables: &'a mut Variables,
    types: &'a Types,
    /// Each piece's offset, type and variable, by rising offset.
    pieces: Vec<(u64, Ty, Variable)>,
}

impl<'a, 'f> Promotion<'a, 'f> {
    fn new(
        builder: &'a mut Builder<'f>,
        variables: &'a mut Variables,
        types: &'a Types,
        plan: &Plan,
    ) -> Self {
        let name =
            builder.variable(plan.slot).filter(|_| plan.pieces.len() == 1).unwrap_or(Span::NONE);
        let declare = |&(offset, ty): &(u64, Ty)| {
            (offset, ty, variables.declare(ty, name, builder.pos(plan.slot)))
        };
        Promotion { pieces: plan.pieces.iter().map(declare).collect(), builder, variables, types }
    }

    fn run(mut self, plan: &Plan) {
        self.builder.go_to(plan.slot);
        for (offset, ty, _) in self.pieces.clone() {
            self.clear(offset, ty);
        }
        plan.accesses.iter().for_each(|&access| self.rewrite(access));
        plan.addresses
            .iter()
            .rev()
            .chain([&plan.slot])
            .for_each(|&address| self.builder.remove(address));
    }

    fn rewrite(&mut self, Access { inst, operand, offset }: Access) {
        self.builder.go_to(inst);
        match self.builder.op(inst) {
            Op::Load | Op::Unbox => {
                let value = self.read(offset, self.builder.ty(inst));
                return self.builder.replace(inst, value);
            }
            Op::Store => self.write(offset, self.builder.arg(inst, 1)),
            Op::Clear(ty) => pieces_of_type(self.types, ty)
                .into_iter()
                .for_each(|(at, ty)| self.clear(offset + at, ty)),
            // The other side becomes loads or stores, which a later round may promote in turn.
            Op::Copy(ty) => {
                for (at, ty) in pieces_of_type(self.types, ty) {
                    let bytes = self.builder.int(Ty::INT, at.into());
                    let other = self.builder.emit(
                        Op::Offset,
                        Ty::Ptr,
                        &[self.builder.arg(inst, 1 - operand), bytes],
                    );
                    if operand == 0 {
                        let value = self.builder.emit(Op::Load, ty, &[other]);
                        self.write(offset + at, value);
                    } else {
                        let value = self.read(offset + at, ty);
                        self.builder.effect(Op::Store, &[other, value]);
                    }
                }
            }
            // A nil check.
            _ => {}
        }
        self.builder.remove(inst);
    }

    fn read(&mut self, offset: u64, ty: Ty) -> Value {
        if !matches!(ty, Ty::Tuple(_)) {
            let variable = self.variable(offset);
            return self.variables.read(self.builder, variable);
        }
        let parts: Values =
            self.types.parts(ty).iter().map(|&(at, part)| self.read(offset + at, part)).collect();
        self.builder.emit(Op::Pack, ty, &parts)
    }

    fn write(&mut self, offset: u64, value: Value) {
        let ty = self.builder.ty(value);
        if !matches!(ty, Ty::Tuple(_)) {
            let block = self.builder.current_block();
            return self.variables.write(self.variable(offset), block, value);
        }
        for (index, &(at, _)) in (0..).zip(&self.types.parts(ty)) {
            let part = self.builder.extract(self.types, value, index);
            self.write(offset + at, part);
        }
    }

    fn clear(&mut self, offset: u64, ty: Ty) {
        let zero = self.builder.zero(self.types, ty);
        self.write(offset, zero);
    }

    fn variable(&self, offset: u64) -> Variable {
        self.pieces[self.pieces.partition_point(|piece| piece.0 < offset)].2
    }
}
