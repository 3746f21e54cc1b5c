//! Swaps each stand-in for the instruction that it stands for, and checks that none is left.

use cranelift_codegen::ir::{Function, Inst, SourceLoc};
use cranelift_entity::EntitySet;
use iced_x86::Code;
use rustc_hash::FxHashSet;

use super::{Change, Item, widen};
use crate::origin::{Origins, Recoding};
use crate::stand_in::StandIn;

pub fn run(clif: &Function, origins: &Origins, items: &mut [Item], constants: &mut Vec<u8>) {
    let mut recoded: FxHashSet<SourceLoc> = FxHashSet::default();
    for item in items {
        let Recoding::StandIn(stand_in) = item.recoding else { continue };
        // The allocator's moves take the location of their neighbours.
        if !stand_in.row().selected.contains(&item.decoded.mnemonic()) {
            continue;
        }
        assert!(recoded.insert(item.location), "the stand-in {stand_in:?} became two instructions");
        let mut real = item.decoded;
        stand_in.make_real(&mut real);
        item.replace(real, Change::Recoded(stand_in));
        item.recoding = Recoding::None;
        if stand_in.row().is_wide {
            widen::double_constant(item, constants);
        } else if real.code() == Code::Mov_r64_rm64 && real.op0_register() == real.op1_register() {
            item.delete(Change::MovesNothing);
        }
    }
    // A multiplication by one is a move, only slower. Any other stand-in that is left is wrong,
    // unless Cranelift dropped it because nothing uses it.
    let is_left = |&(at, stand_in): &(SourceLoc, StandIn)| {
        stand_in != StandIn::Move && !recoded.contains(&at)
    };
    let left: Vec<(SourceLoc, StandIn)> = origins.stand_ins().filter(is_left).collect();
    if !left.is_empty() {
        let used = used_locations(clif);
        if let Some((_, stand_in)) = left.iter().find(|(at, _)| used.contains(at)) {
            panic!("the stand-in {stand_in:?} was not found in Cranelift's code");
        }
    }
}

/// The locations of the instructions that have an effect, or that lead to one.
fn used_locations(clif: &Function) -> FxHashSet<SourceLoc> {
    let has_effect = |&inst: &Inst| {
        let op = clif.dfg.insts[inst].opcode();
        op.is_terminator()
            || op.is_call()
            || op.can_store()
            || op.can_trap()
            || op.other_side_effects()
    };
    let insts = clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block));
    let mut pending: Vec<Inst> = insts.filter(has_effect).collect();
    let (mut seen, mut used) = (EntitySet::new(), FxHashSet::default());
    while let Some(inst) = pending.pop() {
        if seen.insert(inst) {
            used.insert(clif.srcloc(inst));
            pending
                .extend(clif.dfg.inst_values(inst).filter_map(|it| clif.dfg.value_def(it).inst()));
        }
    }
    used
}

#[cfg(test)]
mod tests {
    use cranelift_codegen::cursor::{Cursor, FuncCursor};
    use cranelift_codegen::ir::{InstBuilder, types};
    use ir::{EntityRef, Value};

    use super::*;

    /// Finishes a function with one stand-in, for which Cranelift has emitted nothing.
    fn finish_without_code(is_used: bool) {
        let mut origins = Origins::new(&ir::Function::new(String::new(), ir::Signature::default()));
        let mut clif = Function::new();
        clif.params.ensure_base_srcloc(SourceLoc::new(0));
        let block = clif.dfg.make_block();
        let operand = clif.dfg.append_block_param(block, types::F64X2);
        let mut cursor = FuncCursor::new(&mut clif);
        cursor.insert_block(block);
        cursor.set_srcloc(origins.locate(Value::new(0), Recoding::StandIn(StandIn::Permute(0))));
        let result = cursor.ins().sqrt(operand);
        cursor.set_srcloc(SourceLoc::default());
        cursor.ins().return_(&[if is_used { result } else { operand }]);
        run(&clif, &origins, &mut [], &mut Vec::new());
    }

    #[test]
    #[should_panic = "the stand-in Permute(0) was not found"]
    fn a_stand_in_that_is_not_recoded_is_an_internal_error() {
        finish_without_code(true);
    }

    #[test]
    fn an_unused_stand_in_may_vanish() {
        finish_without_code(false);
    }
}
