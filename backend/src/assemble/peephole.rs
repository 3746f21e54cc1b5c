//! Small changes to the machine code that no CLIF could have asked for.

use iced_x86::{Code, Mnemonic};

use super::{Item, Kind};

pub fn run(items: &mut [Item]) {
    for index in 0..items.len() {
        match items[index].decoded.mnemonic() {
            Mnemonic::Cvttsd2si | Mnemonic::Cvttss2si => drop_saturation(items, index),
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
    let (Kind::Plain, Some(&first)) = (&item.kind, item.bytes.first()) else { return };
    let opcode = usize::from(first & 0xf0 == 0x40);
    if matches!(item.bytes[opcode], ARITHMETIC | MULTIPLY)
        && i8::try_from(item.decoded.immediate32() as i32).is_ok()
    {
        item.bytes[opcode] |= SIGN_EXTENDED_BYTE;
        item.bytes.truncate(item.bytes.len() - 3);
    }
}
