//! Where the register allocator keeps each value, for the explorer.
//!
//! Cranelift reports this for debuggers, of the values that carry a label. Labels change no code.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_codegen::ir::{self as cl, RelSourceLoc, ValueLabel};
use cranelift_codegen::{CompiledCode, LabelValueLoc};
use iced_x86::Mnemonic::{Movdqa, Movdqu, Vmovdqa, Vmovdqu};
use iced_x86::{Code, Instruction, OpKind};
use ir::{EntityRef, Value};
use regalloc2::RegClass;

/// A CLIF value, the IR value that it stands for, and which word of that it is.
pub type Holder = (cl::Value, Value, u32);

/// One of Cranelift's instructions, and whether its operand in memory is the allocator's.
pub type Row = (Instruction, bool);

/// What each place holds: a value, and which word of it.
type State = BTreeMap<Home, (Value, u32)>;

/// A stretch of code in which one word of a value stays in one place.
#[derive(Clone, Debug)]
pub struct Life {
    pub value: Value,
    pub part: u32,
    pub home: Home,
    /// The value is there when each of these instructions starts. They are counted as
    /// [`crate::Code::finishing`] lists them.
    pub rows: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// By the number that x86 encodes it as.
    Integer(u8),
    Vector(u8),
    /// By its offset from `rsp`.
    Stack(i64),
}

/// Gives each holder its index for a label.
pub fn label(clif: &mut cl::Function, holders: &[Holder]) {
    let labelled = holders.iter().enumerate().map(|(index, &(held, ..))| {
        let start =
            cl::ValueLabelStart { from: RelSourceLoc::default(), label: ValueLabel::new(index) };
        (held, cl::ValueLabelAssignments::Starts(vec![start]))
    });
    clif.dfg.values_labels = Some(labelled.collect());
}

/// The lives come in the order of their starts.
pub fn read(emitted: &CompiledCode, holders: &[Holder], rows: &[Row]) -> Vec<Life> {
    let mut states = reported(emitted, holders, rows);
    follow_moves(rows, &mut states);
    let (mut lives, mut latest) = (Vec::<Life>::new(), BTreeMap::<Home, usize>::new());
    for (row, state) in (0..).zip(states) {
        for (home, (value, part)) in state {
            match latest.get(&home).map(|&index| &mut lives[index]) {
                Some(it) if (it.value, it.part, it.rows.end) == (value, part, row) => {
                    it.rows.end += 1
                }
                _ => {
                    latest.insert(home, lives.len());
                    lives.push(Life { value, part, home, rows: row..row + 1 });
                }
            }
        }
    }
    lives
}

fn row_at(rows: &[Row], offset: u64) -> usize {
    rows.partition_point(|(instruction, _)| instruction.ip() < offset)
}

/// The state before each row, as Cranelift reports it.
fn reported(emitted: &CompiledCode, holders: &[Holder], rows: &[Row]) -> Vec<State> {
    /// The return address and the caller's `rbp` lie between the frame and its canonical address.
    const ABOVE_FRAME: i64 = 16;
    let frame = emitted.buffer.frame_layout().expect("every function has a frame");
    let mut states = vec![State::new(); rows.len()];
    for (index, &(_, value, part)) in holders.iter().enumerate() {
        for range in emitted.value_labels_ranges.get(&ValueLabel::new(index)).into_iter().flatten()
        {
            let home = match range.loc {
                LabelValueLoc::Reg(register) => match register.to_real_reg() {
                    Some(real) if real.class() == RegClass::Int => Home::Integer(real.hw_enc()),
                    Some(real) => Home::Vector(real.hw_enc()),
                    None => continue,
                },
                LabelValueLoc::CFAOffset(offset) => {
                    Home::Stack(offset + ABOVE_FRAME + i64::from(frame.frame_to_fp_offset))
                }
            };
            let (start, end) = (row_at(rows, range.start.into()), row_at(rows, range.end.into()));
            (start..end).for_each(|row| _ = states[row].insert(home, (value, part)));
        }
    }
    states
}

/// The report is right at the instructions that Cranelift selected, but not among the moves that
/// the allocator put between them. So each run of moves is undone, from the state after it.
fn follow_moves(rows: &[Row], states: &mut [State]) {
    for row in (0..rows.len().saturating_sub(1)).rev() {
        let Some((to, from)) = copy(&rows[row]) else { continue };
        let (next, _) = rows[row + 1];
        if next.is_jmp_short_or_near() {
            // These moves fill the phis, whose lives begin where the jump lands.
            states[row + 1] = states[row_at(rows, next.near_branch64())].clone();
        }
        // An instruction that overwrites an operand gets a copy, which is not reported.
        if let Some(&held) = states[row + 1].get(&from).filter(|_| !matches!(to, Home::Stack(_))) {
            states[row + 1].entry(to).or_insert(held);
        }
        states[row] = states[row + 1].clone();
        if let Some(held) = states[row].remove(&to) {
            states[row].entry(from).or_insert(held);
        }
    }
}

/// Where a plain move goes to, and where it comes from.
fn copy(&(ref instruction, is_spill): &Row) -> Option<(Home, Home)> {
    let home = |operand| match instruction.op_kind(operand) {
        OpKind::Register => match instruction.op_register(operand) {
            it if it.is_xmm() => Some(Home::Vector(it.number() as u8)),
            it => Some(Home::Integer(it.number() as u8)),
        },
        _ => is_spill.then(|| Home::Stack(instruction.memory_displacement64() as i64)),
    };
    let is_move = matches!(instruction.code(), Code::Mov_r64_rm64 | Code::Mov_rm64_r64)
        || matches!(instruction.mnemonic(), Movdqa | Movdqu | Vmovdqa | Vmovdqu);
    if is_move { home(0).zip(home(1)) } else { None }
}

impl std::fmt::Display for Home {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const FIRST: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
        match *self {
            Home::Integer(number @ ..8) => out.write_str(FIRST[usize::from(number)]),
            Home::Integer(number) => write!(out, "r{number}"),
            Home::Vector(number) => write!(out, "xmm{number}"),
            Home::Stack(0) => write!(out, "[rsp]"),
            Home::Stack(offset @ ..10) => write!(out, "[rsp{offset:+}]"),
            Home::Stack(offset) => write!(out, "[rsp{offset:+#x}]"),
        }
    }
}
