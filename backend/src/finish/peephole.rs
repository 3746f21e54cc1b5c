//! Small changes to the machine code that no CLIF could have asked for.
//!
//! Each matches a whole sequence and keeps its meaning. One that does not match changes nothing.

use iced_x86::{Code, FlowControl, Mnemonic, Register};

use super::{Change, Item, Kind};

pub fn run(items: &mut [Item]) {
    for index in 0..items.len() {
        match items[index].decoded.code() {
            Code::Jmp_rm64 => _ = drop_clamp(&mut items[..index]),
            Code::Pop_r64 => shorten_epilogue(&mut items[..=index]),
            _ => shorten_immediate(&mut items[index]),
        }
    }
}

/// `add rax, 1` needs one byte for its constant, and Cranelift gives it four.
fn shorten_immediate(item: &mut Item) {
    const ARITHMETIC: u8 = 0x81;
    const MULTIPLY: u8 = 0x69;
    const SIGN_EXTENDED_BYTE: u8 = 0x02;
    let (Kind::Plain, Some(first)) = (&item.kind, item.bytes.first()) else { return };
    // After the REX prefix, if there is one. Any other prefix is taken for an unknown opcode.
    let opcode = usize::from(first & 0xf0 == 0x40);
    if matches!(item.bytes[opcode], ARITHMETIC | MULTIPLY)
        && i8::try_from(item.decoded.immediate32() as i32).is_ok()
    {
        item.bytes[opcode] |= SIGN_EXTENDED_BYTE;
        item.bytes.truncate(item.bytes.len() - 3);
        item.change = Some(Change::ShortConstant);
    }
}

/// A table's index is in range already, so `mov a, size; cmp b, a; cmovb a, b` is `mov a, b`.
/// `items` ends before the table's jump.
fn drop_clamp(items: &mut [Item]) -> Option<()> {
    let is_straight = |item: &&Item| item.decoded.flow_control() == FlowControl::Next;
    let start = items.len() - items.iter().rev().take_while(is_straight).count();
    let items = &mut items[start..];
    // Cranelift clamps every index, so the last `cmovb` is the clamp.
    let clamp = items.iter().rposition(|item| item.decoded.mnemonic() == Mnemonic::Cmovb)?;
    let [before @ .., compare, clamp] = &mut items[..=clamp] else { return None };
    let (mut moved, size) = (clamp.decoded, clamp.decoded.op0_register());
    let index = moved.op1_register();
    if moved.code() != Code::Cmovb_r32_rm32
        || compare.decoded.mnemonic() != Mnemonic::Cmp
        || (compare.decoded.op0_register(), compare.decoded.op1_register()) != (index, size)
    {
        return None;
    }
    moved.set_code(Code::Mov_r32_rm32);
    clamp.replace(moved, Change::NoClamp);
    compare.delete(Change::NoClamp);
    let sets_size = |item: &&mut Item| {
        item.decoded.code() == Code::Mov_r32_imm32 && item.decoded.op0_register() == size
    };
    before.last_mut().filter(sets_size)?.delete(Change::NoClamp);
    Some(())
}

/// `add rsp, size; mov rsp, rbp; pop rbp` is `leave`, and with no frame, just the `pop`.
fn shorten_epilogue(items: &mut [Item]) {
    const LEAVE: u8 = 0xc9;
    let [.., before, restore, pop] = items else { return };
    let shape = |item: &Item| (item.decoded.mnemonic(), item.decoded.op0_register());
    if shape(pop) != (Mnemonic::Pop, Register::RBP)
        || shape(restore) != (Mnemonic::Mov, Register::RSP)
        || restore.decoded.op1_register() != Register::RBP
    {
        return;
    }
    if shape(before) == (Mnemonic::Add, Register::RSP) {
        before.delete(Change::ShortEpilogue);
        restore.delete(Change::ShortEpilogue);
        pop.replace_bytes(vec![LEAVE], Change::ShortEpilogue);
    } else if !items
        .iter()
        .take_while(|item| item.value.is_none())
        .any(|item| shape(item) == (Mnemonic::Sub, Register::RSP))
    {
        // The prologue made no frame.
        items[items.len() - 2].delete(Change::ShortEpilogue);
    }
}
