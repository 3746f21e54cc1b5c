//! The machine code that the interpreter runs for an opcode, as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, Mnemonic};

use super::MACHINE_CODE;
use super::memory::{Memory, at};
use crate::layout::{ARENA, Entries, Header, MACHINE};
use crate::recording::Handler;

pub fn describe(opcode: u8) -> Handler {
    let machine = Memory { base: MACHINE, bytes: MACHINE_CODE.to_vec() };
    let table = machine.get_32(at!(MACHINE, Entries, handlers));
    // The handlers lie in the order of their opcodes, and their table follows the last.
    let start_of = |opcode: u8| machine.get_32(table + 8 * u32::from(opcode));
    let (start, end) = (start_of(opcode), opcode.checked_add(1).map_or(table, start_of));
    let bytes = &MACHINE_CODE[(start - MACHINE) as usize..(end - MACHINE) as usize];
    let mut all = Vec::from_iter(Decoder::with_ip(64, bytes, start.into(), DecoderOptions::NONE));
    // What follows the last jump is padding.
    all.truncate(all.iter().rposition(|it| it.mnemonic() == Mnemonic::Jmp).map_or(0, |at| at + 1));
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_branch_leading_zeros(false);
    let dispatch = format!("{:#x}", at!(ARENA, Header, dispatch));
    let text = |instruction| {
        let mut text = String::new();
        formatter.format(instruction, &mut text);
        text.replace(&dispatch, "handlers")
    };
    let first = crate::fused::parts(opcode)[0].row();
    Handler { name: first.name, meaning: first.meaning, code: all.iter().map(text).collect() }
}
