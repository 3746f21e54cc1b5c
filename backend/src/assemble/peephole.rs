//! Small changes to the machine code that no CLIF could have asked for.

use iced_x86::{Code, Mnemonic, OpKind, Register};

use super::{Item, Kind};
use crate::origin::Recoding;

pub fn run(items: &mut [Item]) {
    for index in 0..items.len() {
        match items[index].decoded.mnemonic() {
            Mnemonic::Cvttsd2si | Mnemonic::Cvttss2si => drop_saturation(items, index),
            Mnemonic::Imul if items[index].recoding == Recoding::Move => {
                make_move(&mut items[index])
            }
            Mnemonic::Jmp if items[index].decoded.code() == Code::Jmp_rm64 => {
                drop_clamp(&mut items[..index])
            }
            Mnemonic::Pop => shorten_epilogue(&mut items[..=index]),
            _ => shorten_immediate(&mut items[index]),
        }
    }
}

/// Go's conversion of a float is one instruction. After it, Cranelift has `cmp`, `jno done`, and
/// the code that saturates a result that is out of range, which ends in `jae done` and a `mov`.
/// `done` does not mark that end: if a jump follows, it is where that jump leads.
fn drop_saturation(items: &mut [Item], conversion: usize) {
    let rest = &mut items[conversion + 1..];
    let last_jump = rest.iter().position(|item| item.decoded.code() == Code::Jae_rel32_64);
    let (Code::Jno_rel32_64, Some(last_jump)) = (rest[1].decoded.code(), last_jump) else {
        panic!("Cranelift converts floats in an unexpected way");
    };
    rest[..last_jump + 2].iter_mut().for_each(Item::delete);
}

/// `add rax, 1` needs one byte for its constant, and Cranelift gives it four.
fn shorten_immediate(item: &mut Item) {
    const ARITHMETIC: u8 = 0x81;
    const MULTIPLY: u8 = 0x69;
    const SIGN_EXTENDED_BYTE: u8 = 0x02;
    let (Kind::Plain, false) = (&item.kind, item.bytes.is_empty()) else { return };
    let opcode = opcode_index(item);
    if matches!(item.bytes[opcode], ARITHMETIC | MULTIPLY)
        && i8::try_from(item.decoded.immediate32() as i32).is_ok()
    {
        item.bytes[opcode] |= SIGN_EXTENDED_BYTE;
        item.bytes.truncate(item.bytes.len() - 3);
    }
}

const MOV: u8 = 0x8b;

/// `imul a, b, 1` is `mov a, b`.
fn make_move(item: &mut Item) {
    let instruction = item.decoded;
    if instruction.op1_kind() == OpKind::Register
        && instruction.op0_register() == instruction.op1_register()
        && instruction.op0_register().is_gpr64()
    {
        return item.delete();
    }
    let (mut bytes, opcode) = (item.bytes.to_vec(), opcode_index(item));
    bytes[opcode] = MOV;
    bytes.truncate(
        bytes.len()
            - if instruction.op2_kind() == OpKind::Immediate32
                || instruction.op2_kind() == OpKind::Immediate32to64
            {
                4
            } else {
                1
            },
    );
    item.bytes = bytes.into();
}

/// A table's index is in range already, so `mov a, size; cmp b, a; cmovb a, b` is `mov a, b`.
fn drop_clamp(items: &mut [Item]) {
    let last = |items: &[Item], mnemonic| {
        items
            .iter()
            .rposition(|item| item.decoded.mnemonic() == mnemonic)
            .expect("a table's index is clamped")
    };
    let (compare, clamp) = (last(items, Mnemonic::Cmp), last(items, Mnemonic::Cmovb));
    let (opcode, register) = (opcode_index(&items[clamp]), items[clamp].decoded.op0_register());
    items[clamp].bytes.remove(opcode);
    items[clamp].bytes[opcode] = MOV;
    if compare + 1 == clamp {
        let sets_size = |item: &&mut Item| {
            item.decoded.code() == Code::Mov_r32_imm32 && item.decoded.op0_register() == register
        };
        items[compare.saturating_sub(2)..compare]
            .iter_mut()
            .filter(sets_size)
            .for_each(Item::delete);
    }
    items[compare].delete();
}

/// `add rsp, size; mov rsp, rbp; pop rbp` is `leave`, and with no frame, just the `pop`.
fn shorten_epilogue(items: &mut [Item]) {
    const LEAVE: u8 = 0xc9;
    let [.., before, restore, pop] = items else { return };
    if (restore.decoded.op0_register(), restore.decoded.op1_register())
        == (Register::RSP, Register::RBP)
    {
        restore.delete();
        if (before.decoded.mnemonic(), before.decoded.op0_register())
            == (Mnemonic::Add, Register::RSP)
        {
            before.delete();
            pop.bytes = [LEAVE].as_slice().into();
        }
    }
}

/// After the REX prefix, if there is one.
fn opcode_index(item: &Item) -> usize {
    usize::from(item.bytes[0] & 0xf0 == 0x40)
}
