//! Finds where each check's operands are when it fails.
//!
//! A check is `cmp a, b` and a jump to a `ud2` of its own. If nothing runs between the compare and
//! the `ud2`, then the operands are still where the compare read them.

use iced_x86::{Code, Instruction, Mnemonic, OpKind, Register};
use ir::{Function, Op, Value};
use runtime::abi::{Operand, Place};

use super::{Item, Kind};
use crate::clif::check_of_trap;

const UNUSED: Operand = Operand { place: Place::Constant, value: 0 };

pub fn describe(func: &Function, items: &mut [Item]) {
    for index in 0..items.len() {
        let (Kind::Jump { condition: Some(_), target }, Some(value)) =
            (&items[index].kind, items[index].value)
        else {
            continue;
        };
        let trap = *target;
        if items[trap].decoded.code() != Code::Ud2 || func.op(value).is_terminator() {
            continue;
        }
        let mut operands = [UNUSED; 2];
        if matches!(func.op(value), Op::Check(check) if check.is_range()) {
            let is_compare =
                |item: &Item| matches!(item.decoded.mnemonic(), Mnemonic::Cmp | Mnemonic::Test);
            let compare =
                items[..index].iter().rposition(is_compare).expect("a check has a compare");
            // The register allocator may have put moves in between. A panic needs none of them.
            items[compare + 1..=index].rotate_right(1);
            let (code, stubs) = items.split_at_mut(trap);
            operands = locate(func, value, &code[compare], &mut stubs[0]);
        }
        items[trap].kind = Kind::Trap(check_of_trap(func, value), operands);
        items[trap].value = Some(value);
    }
}

/// A small constant is in the IR. The other operands are the compare's, in the same order.
fn locate(func: &Function, check: Value, compare: &Item, trap: &mut Item) -> [Operand; 2] {
    let (instruction, mut next) = (&compare.decoded, 0);
    func.operands(check).map(|operand| {
        if let Some(value) = func.constant(operand).and_then(|bits| i32::try_from(bits as i64).ok())
        {
            return Operand { place: Place::Constant, value };
        }
        next += 1;
        match instruction.op_kind(next - 1) {
            OpKind::Register => Operand {
                place: Place::Register,
                value: instruction.op_register(next - 1).number() as i32,
            },
            OpKind::Memory => Operand { place: Place::Register, value: reload(compare, trap) },
            kind => panic!("{}: the operand of {check} is an unexpected {kind:?}", func.name),
        }
    })
}

/// Puts a load of the compare's memory operand before the `ud2`, and gives the register's number.
fn reload(compare: &Item, trap: &mut Item) -> i32 {
    const REX_R: u8 = 0x04;
    const MOV_LOAD: u8 = 0x8b;
    let register = u8::from(uses_rax(&compare.decoded));
    let immediate = match compare.decoded.op1_kind() {
        OpKind::Immediate8to64 => 1,
        OpKind::Immediate32to64 => 4,
        _ => 0,
    };
    // A 64-bit compare is a REX prefix, an opcode, and then the operands.
    let mut load = compare.bytes[..compare.bytes.len() - immediate].to_vec();
    (load[0], load[1], load[2]) =
        (load[0] & !REX_R, MOV_LOAD, load[2] & 0b1100_0111 | register << 3);
    trap.bytes.insert_from_slice(0, &load);
    register.into()
}

fn uses_rax(compare: &Instruction) -> bool {
    (0..2).any(|index| {
        compare.op_kind(index) == OpKind::Register && compare.op_register(index) == Register::RAX
    })
}
