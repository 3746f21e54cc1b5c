//! Branches, jump tables, and checks.
//!
//! A check is a compare and a conditional trap, with no block or call of its own. `finish`
//! reads off the compare where its operands are, so that the runtime can word the panic.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, TrapCode, types};
use ir::{Block, Check, Condition, EdgeId, Function, Op, Ty, Value};
use runtime::abi;
use smallvec::SmallVec;

use super::Translator;

/// The value that a trap came from tells the rest.
const CHECK_FAILED: TrapCode = TrapCode::unwrap_user(1);
const UNREACHABLE: TrapCode = TrapCode::unwrap_user(2);

/// Where the block on an edge out of a loop goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    /// With the cold blocks, in the end. Registers are allocated as if it stood before this one.
    Before(Block),
    After(Block),
}

impl Translator<'_> {
    pub(super) fn jump(&mut self) {
        self.jump_along(EdgeId { from: self.block, index: 0 });
    }

    pub(super) fn branch(&mut self, inst: Value) {
        let edges = [0, 1].map(|index| EdgeId { from: self.block, index });
        let (condition, edges) = self.condition(self.func.arg(inst, 0), edges);
        let [(then, then_args), (otherwise, other_args)] = edges.map(|edge| self.destination(edge));
        self.cursor.ins().brif(condition, then, &then_args, otherwise, &other_args);
    }

    /// The range is tested by a branch, or `strength` has made the last edge unreachable. So
    /// `finish` drops the table's own `cmov`.
    pub(super) fn switch(&mut self, inst: Value) {
        let mut edges: Vec<_> =
            self.func.edges(self.block).map(|edge| self.destination(edge)).collect();
        let (index, count) = (self.func.arg(inst, 0), edges.len() as u64 - 1);
        let word = self.value(index);
        let default = self.func.target(EdgeId { from: self.block, index: count as u32 });
        let is_closed =
            self.func.first_inst(default).map(|it| self.func.op(it)) == Some(Op::Unreachable);
        if count == 0 || !is_closed {
            let (default, args) = &edges[count as usize];
            let (dispatch, cold) =
                (self.cursor.func.dfg.make_block(), self.layout.is_cold(self.block));
            let in_range =
                self.cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, word, count as i64);
            self.cursor.ins().brif(in_range, dispatch, &[], *default, args);
            self.start_block(dispatch, cold);
            self.sources[dispatch] = Some(self.block);
        }
        edges.truncate(count.max(1) as usize);
        let calls: Vec<_> = edges
            .iter()
            .map(|(block, args)| self.cursor.func.dfg.block_call(*block, args))
            .collect();
        let (&last, others) = calls.split_last().expect("a switch has a last edge");
        let table = self.cursor.func.create_jump_table(cl::JumpTableData::new(last, others));
        let narrow = self.cursor.ins().ireduce(types::I32, word);
        self.cursor.ins().br_table(narrow, table);
    }

    /// Where an edge of a branch goes. An edge out of a loop gets a block of its own for its
    /// moves. Cranelift would put them right after the branch, for the loop to jump over.
    fn destination(&mut self, edge: EdgeId) -> (cl::Block, SmallVec<[cl::BlockArg; 8]>) {
        let (layout, target) = (self.layout, self.func.target(edge));
        let leaves_loop =
            layout.hot_loop(edge.from).is_some_and(|id| !layout.loops.contains(id, target));
        let is_ahead = !self.cursor.func.layout.is_block_inserted(self.clif_block(target));
        if !leaves_loop || layout.cfg.incoming(target).len() == 1 {
            return (self.clif_block(target), self.edge_args(edge));
        }
        let is_back_edge = |other| other != target && layout.dominators.dominates(other, edge.from);
        let falls_out = self.func.successors(edge.from).any(is_back_edge);
        let place =
            if is_ahead && !falls_out { Exit::Before(target) } else { Exit::After(edge.from) };
        let exit = self.cursor.func.dfg.make_block();
        self.exits.entry(place).or_default().push((exit, edge));
        (exit, SmallVec::new())
    }

    pub(super) fn emit_exits(&mut self, place: Exit) {
        for (exit, edge) in self.exits.remove(&place).unwrap_or_default() {
            self.start_block(exit, matches!(place, Exit::Before(_)));
            self.cursor.set_srcloc(cl::SourceLoc::default());
            // The entry is in no loop, so constants are made here and not before one.
            self.block = Function::ENTRY;
            self.jump_along(edge);
        }
    }

    fn jump_along(&mut self, edge: EdgeId) {
        let (target, args) = (self.clif_block(self.func.target(edge)), self.edge_args(edge));
        self.cursor.ins().jump(target, &args);
    }

    fn edge_args(&mut self, edge: EdgeId) -> SmallVec<[cl::BlockArg; 8]> {
        let mut args = SmallVec::new();
        for arg in self.func.edge_args(edge) {
            match self.func.ty(arg) {
                Ty::Vector(..) => {
                    args.extend(self.registers(arg).into_iter().map(cl::BlockArg::from))
                }
                _ => args.push(self.value(arg).into()),
            }
        }
        args
    }

    pub(super) fn check(&mut self, inst: Value, check: Check) {
        let holds = match check.condition() {
            Condition::NotZero => self.value(self.func.arg(inst, 0)),
            Condition::NotNegative
                if !super::arithmetic::is_signed(self.func.ty(self.func.arg(inst, 0))) =>
            {
                return;
            }
            Condition::NotNegative => {
                let [count] = self.operands(inst);
                self.cursor.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, count, 0)
            }
            Condition::Within(cmp) => {
                let [a, b] = self.func.operands(inst).map(|it| self.range_operand(it));
                let strict = cmp == ir::Cmp::Lt;
                let order =
                    if strict { IntCC::UnsignedLessThan } else { IntCC::UnsignedLessThanOrEqual };
                self.cursor.ins().icmp(order, a, b)
            }
        };
        self.cursor.ins().trapz(holds, CHECK_FAILED);
    }

    /// `finish` takes an operand for an immediate only if it is a small constant in the IR.
    /// So any other constant, such as a converted one, is put in a register.
    fn range_operand(&mut self, operand: Value) -> cl::Value {
        let value = self.value(operand);
        let dfg = &self.cursor.func.dfg;
        let source = dfg.value_def(dfg.resolve_aliases(value)).inst();
        let is_constant = source.is_some_and(|it| dfg.insts[it].opcode() == cl::Opcode::Iconst);
        if is_constant && self.small_constant(operand).is_none() {
            return self.cursor.ins().bor(value, value);
        }
        value
    }

    pub(super) fn unreachable(&mut self) {
        self.cursor.ins().trap(UNREACHABLE);
    }
}

/// What the runtime is to report when `inst` traps.
pub fn check_of_trap(func: &Function, inst: Value) -> abi::Check {
    use abi::Check as C;
    let check = match func.op(inst) {
        Op::Check(check) => check,
        Op::Binary(_) => Check::Divisor,
        _ => return C::Unreachable,
    };
    let by_sign =
        |signed, unsigned| if func.ty(func.arg(inst, 0)) == Ty::UINT { unsigned } else { signed };
    match check {
        Check::Nil => C::Nil,
        Check::Divisor => C::Divide,
        Check::Shift => C::Shift,
        Check::Bounds => by_sign(C::Index, C::UnsignedIndex),
        Check::HighLen => by_sign(C::SliceLength, C::UnsignedSliceLength),
        Check::HighCap => by_sign(C::SliceCapacity, C::UnsignedSliceCapacity),
        Check::LowHigh => by_sign(C::SliceOrder, C::UnsignedSliceOrder),
        Check::MaxLen => by_sign(C::Slice3Length, C::UnsignedSlice3Length),
        Check::MaxCap => by_sign(C::Slice3Capacity, C::UnsignedSlice3Capacity),
        Check::HighMax => by_sign(C::Slice3HighOrder, C::UnsignedSlice3HighOrder),
        Check::LowHigh3 => by_sign(C::Slice3LowOrder, C::UnsignedSlice3LowOrder),
        Check::ToArray => C::SliceToArray,
        Check::MakeLen => C::MakeSliceLength,
        Check::MakeCap => C::MakeSliceCapacity,
    }
}
