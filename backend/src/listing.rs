//! The machine code of a function as text, with the value that each instruction came from.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind};
use ir::{FuncId, Pos, Program, Value};

use crate::compiler::Compiled;
use crate::finish::Assembly;

#[derive(Clone, Debug)]
pub struct Listing {
    pub func: FuncId,
    pub instructions: Vec<Instruction>,
}

/// An instruction, an entry of a jump table, or a constant.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// From the start of the function.
    pub offset: u32,
    /// The addresses of symbols are still zero.
    pub bytes: Vec<u8>,
    /// In Intel's syntax, with symbols by name.
    pub text: String,
    /// The value of the lowered function that it came from.
    pub value: Option<Value>,
    /// The offset that it jumps to.
    pub target: Option<u32>,
}

impl Listing {
    pub(crate) fn new(program: &Program, function: &Compiled) -> Listing {
        let assembly = &function.assembly;
        let mut formatter = formatter();
        let (mut instructions, mut offset) = (Vec::new(), 0);
        while (offset as usize) < assembly.bytes.len() {
            let rest = &assembly.bytes[offset as usize..];
            let table = assembly.jump_tables.iter().find(|table| table.contains(&offset));
            let (len, text, target) = match (table, rest.first_chunk()) {
                (Some(table), Some(&entry)) => {
                    let target = table.start.wrapping_add(u32::from_le_bytes(entry));
                    (4, format!(".case {target:#x}"), Some(target))
                }
                _ if offset >= assembly.code_size => {
                    let chunk = &rest[..rest.len().min(8 - offset as usize % 8)];
                    let number = chunk.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
                    (chunk.len(), format!(".data {number:#x}"), None)
                }
                _ => decode(program, assembly, offset, &mut formatter),
            };
            let origin =
                assembly.origins.partition_point(|origin| origin.offset <= offset).checked_sub(1);
            let value = origin.and_then(|index| assembly.origins[index].value);
            let value = value.filter(|_| offset < assembly.code_size && !text.starts_with("nop"));
            instructions.push(Instruction {
                offset,
                bytes: rest[..len].to_vec(),
                text,
                value,
                target,
            });
            offset += len as u32;
        }
        Listing { func: function.id, instructions }
    }

    /// The instructions, each run of them under the source line that it came from.
    pub fn render(&self, program: &Program) -> String {
        let func = &program.funcs[self.func];
        let (mut text, mut last_line) = (format!("{}:\n", func.name), None);
        for instruction in &self.instructions {
            let pos = instruction.value.map_or(Pos::NONE, |value| func.pos(value));
            let point = func.positions().get(pos).point;
            if let Some(file) = program.sources.file(point)
                && let line = file.line_of(point)
                && last_line.replace((file.base, line)) != Some((file.base, line))
            {
                _ = writeln!(text, "  ; {}:{line}  {}", file.name, file.line_text(line).trim());
            }
            _ = writeln!(text, "    {:#06x}  {}", instruction.offset, instruction.text);
        }
        text
    }
}

pub(crate) fn formatter() -> IntelFormatter {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    options.set_signed_immediate_operands(true);
    formatter
}

/// The length and text of the instruction at `offset`, and where it jumps.
fn decode(
    program: &Program,
    assembly: &Assembly,
    offset: u32,
    formatter: &mut IntelFormatter,
) -> (usize, String, Option<u32>) {
    let instruction = Decoder::with_ip(
        64,
        &assembly.bytes[offset as usize..],
        offset.into(),
        DecoderOptions::NONE,
    )
    .decode();
    let (mut text, end) = (String::new(), instruction.next_ip() as u32);
    formatter.format(&instruction, &mut text);
    let next = assembly.relocations.partition_point(|relocation| relocation.offset < offset);
    let mut target = (instruction.op0_kind() == OpKind::NearBranch64)
        .then(|| instruction.near_branch64() as u32);
    if let Some(relocation) =
        assembly.relocations.get(next).filter(|relocation| relocation.offset < end)
    {
        let mut name = relocation.symbol.name(program);
        let past = relocation.addend + (end - relocation.offset) as i32;
        if past != 0 {
            _ = write!(name, "{past:+}");
        }
        name_operand(&mut text, &name);
        target = None;
    } else if let Ok(index) = assembly.traps.binary_search_by_key(&offset, |trap| trap.pc) {
        _ = write!(text, "  ; panics: {:?}", assembly.traps[index].check);
    }
    (instruction.len(), text, target)
}

/// Puts a symbol's name in place of the address in an instruction's text.
pub(crate) fn name_operand(text: &mut String, name: &str) {
    let start = text.find('[').or(text.find(' ')).map_or(0, |at| at + 1);
    text.replace_range(start..text.find(']').unwrap_or(text.len()), name);
}
