//! Cuts live ranges with copies, so that trouble in one place does not spill a value in another.
//!
//! Cranelift's allocator gives a variable one home. It splits a range twice when it must, and then
//! leaves all of it on the stack, even in a loop with registers to spare. So the variables of
//! an innermost loop are copied as they enter and leave it, and so is what `mulx` wants in one
//! particular register. The allocator never merges the two sides of a copy.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use ir::{Block, LoopId};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::origin::Recoding;
use crate::stand_in::StandIn;

/// The copy of a value that a block has.
type Copies = FxHashMap<(cl::Block, cl::Value), cl::Value>;

impl Translator<'_> {
    pub(super) fn cut_ranges(&mut self) {
        let mut copies = Copies::default();
        let layout = &self.cursor.func.layout;
        let insts: Vec<cl::Inst> =
            layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
        let mut operands = Vec::new();
        for inst in insts {
            let block = self.cursor.func.layout.inst_block(inst).expect("it is laid out");
            operands.clear();
            operands.extend(self.cursor.func.dfg.inst_values(inst));
            for operand in &mut operands {
                *operand = self.outside_its_loop(block, *operand, &mut copies);
            }
            self.copy_constrained(inst, block, &mut operands);
            self.cursor.func.dfg.overwrite_inst_values(inst, operands.iter().copied());
        }
    }

    /// The innermost loop that a block is in, if that has no inner loop and is not cold.
    fn region(&self, block: Option<Block>) -> Option<LoopId> {
        let loops = &self.layout.loops;
        loops
            .innermost(block?)
            .filter(|&id| loops[id].is_innermost && !self.layout.is_cold(loops[id].header))
    }

    fn home(&self, value: cl::Value) -> cl::Block {
        match self.cursor.func.dfg.value_def(value) {
            cl::ValueDef::Param(block, _) => block,
            def => self.cursor.func.layout.inst_block(def.unwrap_inst()).expect("it is laid out"),
        }
    }

    /// The value, or its copy at the first block on the way from its loop to `user`.
    fn outside_its_loop(
        &mut self,
        user: cl::Block,
        value: cl::Value,
        copies: &mut Copies,
    ) -> cl::Value {
        let (loops, dominators) = (&self.layout.loops, &self.layout.dominators);
        let Some(left) = self.region(self.sources[self.home(value)]) else { return value };
        let path = std::iter::successors(self.sources[user], |&at| dominators.parent(at));
        let block = match path.take_while(|&at| !loops.contains(left, at)).last() {
            None if self.sources[user].is_none() => user,
            Some(after) if self.region(Some(after)).is_none() => self.clif_block(after),
            _ => return value,
        };
        *copies.entry((block, value)).or_insert_with(|| {
            self.cursor.goto_first_inst(block);
            self.copy(value)
        })
    }

    /// Copies what an instruction passes into a loop, or takes in a fixed register.
    fn copy_constrained(&mut self, inst: cl::Inst, block: cl::Block, operands: &mut [cl::Value]) {
        let (dfg, here) = (&self.cursor.func.dfg, self.region(self.sources[block]));
        let mut start = dfg.inst_args(inst).len();
        let mut ranges = smallvec::SmallVec::<[_; 2]>::new();
        if matches!(dfg.insts[inst].opcode(), Opcode::Umulhi | Opcode::Smulhi) {
            ranges.push(0..1);
        }
        for edge in dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            let end = start + edge.len(&dfg.value_lists);
            if here.is_none() && self.region(self.sources[edge.block(&dfg.value_lists)]).is_some() {
                ranges.push(start..end);
            }
            start = end;
        }
        for index in ranges.into_iter().flatten() {
            self.cursor.goto_inst(inst);
            operands[index] = self.copy(operands[index]);
        }
    }

    /// CLIF has no move. These operations change nothing, and may have a result register of their own.
    fn copy(&mut self, value: cl::Value) -> cl::Value {
        let (dfg, ty) = (&self.cursor.func.dfg, self.type_of(value));
        let opcode = dfg.value_def(value).inst().map(|def| dfg.insts[def].opcode());
        if matches!(
            opcode,
            Some(
                Opcode::Iconst
                    | Opcode::StackAddr
                    | Opcode::SymbolValue
                    | Opcode::Icmp
                    | Opcode::Fcmp
                    | Opcode::F32const
                    | Opcode::F64const
            )
        ) {
            return value;
        }
        let location = self.cursor.current_inst().map(|next| self.cursor.func.srcloc(next));
        let origin =
            location.filter(|it| !it.is_default()).map_or(self.inst, |it| self.origins.get(it).0);
        let recoding = match ty {
            _ if ty.is_vector() && self.origins.is_wide() => Recoding::Widen,
            types::I32 | types::I64 => Recoding::StandIn(StandIn::Move),
            _ => Recoding::None,
        };
        self.cursor.set_srcloc(self.origins.locate(origin, recoding));
        match ty {
            types::I8 | types::I16 => {
                let extended = self.cursor.ins().uextend(types::I32, value);
                self.cursor.ins().ireduce(ty, extended)
            }
            types::I32 | types::I64 => self.cursor.ins().imul_imm_u(value, 1),
            _ => self.cursor.ins().band(value, value),
        }
    }
}
