//! Machine instructions, as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter};

pub fn decoder(bytes: &[u8], address: u64) -> Decoder<'_> {
    Decoder::with_ip(64, bytes, address, DecoderOptions::NONE)
}

/// An instruction that is not linked yet has no addresses to show, only the zeroes in its hole.
pub fn text(instruction: &Instruction, is_linked: bool) -> String {
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    options.set_show_zero_displacements(true);
    options.set_rip_relative_addresses(!is_linked);
    if !is_linked
        && (instruction.is_call_near() || instruction.is_jmp_near() || instruction.is_jcc_near())
    {
        formatter.format_mnemonic(instruction, &mut text);
        return text + " …";
    }
    formatter.format(instruction, &mut text);
    text
}
