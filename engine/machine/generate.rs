//! Writes the machine's handlers, as assembly, from the table of instructions. It runs when
//! phiscope is built.
//!
//! Between handlers the top of the operand stack is in `r12`, and the rest is on the goroutine's
//! own stack. Within a superinstruction, words pass from part to part in registers (Ertl, "Stack
//! Caching for Interpreters", 1995).

use std::fmt::Write;
use std::mem::offset_of;

use crate::fused;
use crate::layout::*;
use crate::table::{Argument, Body, Opcode};

/// Each at 64, 32, 16 and 8 bits.
type Register = [&'static str; 4];

const TOP: Register = ["r12", "r12d", "r12w", "r12b"];
const SPARE: [Register; 6] = [
    ["r11", "r11d", "r11w", "r11b"],
    ["r10", "r10d", "r10w", "r10b"],
    ["r9", "r9d", "r9w", "r9b"],
    ["r8", "r8d", "r8w", "r8b"],
    ["rdi", "edi", "di", "dil"],
    ["rsi", "esi", "si", "sil"],
];

struct Handler {
    text: String,
    /// The words at the top of the stack that are in registers.
    cached: Vec<Register>,
    free: Vec<Register>,
    /// The bytes from `r13` to the part at hand.
    offset: u32,
}

impl Handler {
    fn line(&mut self, code: &str) {
        code.split(';').for_each(|it| _ = writeln!(self.text, "{}", it.trim()));
    }

    fn take(&mut self, count: u8) -> Vec<Register> {
        while self.cached.len() < count.into() {
            let register = self.free.pop().expect("a superinstruction is short");
            self.line(&format!("pop {}", register[0]));
            self.cached.insert(0, register);
        }
        self.cached.split_off(self.cached.len() - usize::from(count))
    }

    /// Leaves the stack as the next handler expects it.
    fn flush(&mut self) {
        let top = self.cached.pop();
        for register in std::mem::take(&mut self.cached) {
            self.line(&format!("push {}", register[0]));
        }
        match top {
            Some(TOP) => {}
            Some(register) => self.line(&format!("mov r12, {}", register[0])),
            None => self.line("pop r12"),
        }
    }

    /// Returns whether the handler goes on.
    fn part(&mut self, opcode: Opcode, label: &str) -> bool {
        let row = opcode.row();
        if self.offset > 0 && row.argument != Argument::None {
            self.line(&format!("movzx ecx, byte ptr [r13 + {}]", self.offset + 1));
        }
        self.offset += 2 + 2 * row.cache;
        let advance = format!("add r13, {}", self.offset);
        let (Body::Inline(code) | Body::Last(code) | Body::Branch(code)) = row.body;
        let mut operands = match row.body {
            Body::Last(_) => Vec::new(),
            Body::Inline(_) | Body::Branch(_) => self.take(row.takes),
        };
        if !matches!(row.body, Body::Inline(_)) {
            if operands == [TOP] {
                operands[0] = self.free.pop().expect("a superinstruction is short");
                self.line(&format!("mov {}, r12", operands[0][0]));
            }
            self.flush();
            self.line(&advance);
            self.line(&substitute(code, &operands));
            return false;
        }
        if operands.is_empty() {
            operands.push(self.free.pop().expect("a superinstruction is short"));
        }
        let code = code.replace("{nil}", "{fail}")
            + if code.contains("{nil}") { "| mov ecx, OFFSET CHECK_NIL" } else { "" };
        let code = substitute(&code, &operands).replace("{fail}", label);
        let (usual, failure) = code.split_once('|').unwrap_or((&code, ""));
        self.line(usual);
        if !failure.is_empty() {
            self.line(&format!(
                ".subsection 1; {label}: {failure}; {advance}; jmp fail; .subsection 0"
            ));
        }
        self.free.extend(operands.drain(usize::from(row.gives)..));
        self.cached.extend(operands);
        true
    }
}

fn substitute(code: &str, operands: &[Register]) -> String {
    let mut code = code.to_owned();
    for (letter, register) in ["a", "b", "c"].iter().zip(operands) {
        for (bits, name) in ["", "32", "16", "8"].iter().zip(register) {
            code = code.replace(&format!("{{{letter}{bits}}}"), name);
        }
    }
    code
}

pub fn handlers() -> String {
    let (mut text, mut table) =
        (String::new(), String::from(".p2align 3\n.globl HANDLERS\nHANDLERS:\n"));
    for opcode in 0..=u8::MAX {
        let parts = Some(fused::parts(opcode)).filter(|it| !it.is_empty());
        let mut handler =
            Handler { text: String::new(), cached: vec![TOP], free: SPARE.into(), offset: 0 };
        let mut goes_on = true;
        for (index, &part) in parts.unwrap_or(&[Opcode::UNREACHABLE]).iter().enumerate() {
            assert!(goes_on, "only the last part of {parts:?} may dispatch");
            goes_on = handler.part(part, &format!(".Lfail_{opcode}_{index}"));
        }
        if goes_on {
            handler.flush();
            handler.line(&format!("next {}", handler.offset));
        }
        _ = write!(text, ".p2align 5\nhandler_{opcode}:\n{}", handler.text);
        _ = writeln!(table, ".quad handler_{opcode}");
    }
    text + &table
}

/// The numbers that the assembly mentions.
pub fn symbols() -> String {
    let header = |offset: usize| ARENA as usize + offset;
    let mut all: Vec<(String, usize)> = Vec::new();
    macro_rules! fields {
        ($($record:ty: $prefix:literal $($field:ident)*;)*) => {$(
            all.push((concat!($prefix, "_SIZE").into(), size_of::<$record>()));
            $(all.push((format!("{}_{}", $prefix, stringify!($field).to_uppercase()), offset_of!($record, $field)));)*
        )*};
    }
    fields! {
        Code: "CODE" tier interpreter start parameter_bytes frame_bytes needed_bytes convention loop_convention timer;
        Timer: "TIMER" countdown;
        Tier: "TIER" countdown entry;
        Site: "SITE" countdown detail entries;
        Convention: "CONVENTION" arguments results result_bytes all_bytes area popped_bytes;
        Place: "PLACE" index unused_bits is_signed;
        Resumption: "RESUMPTION" code instruction stack_depth pairs;
        abi::Itab: "ITAB" ty methods;
        abi::Type: "TYPE" flags;
        abi::Local: "LOCAL" stack_limit;
    }
    let others = [
        ("DISPATCH", header(offset_of!(Header, dispatch))),
        ("STUBS_END", header(offset_of!(Header, stubs_end))),
        ("THRESHOLD", header(offset_of!(Header, threshold))),
        ("STUBS", STUBS as usize),
        ("STUB_CODE_OFFSET", STUB_CODE_OFFSET as usize),
        ("CONSTANTS", size_of::<Code>()),
        ("SITE_UNITS", cache_units::<Site>() as usize),
        ("PLAIN_POINTER", (abi::Type::DIRECT | abi::Type::PLAIN_MEMORY).into()),
        ("PROBE_CALL", Probe::CALL as usize),
        ("CHECK_INDEX", abi::Check::Index as usize),
        ("CHECK_NIL", abi::Check::Nil as usize),
        ("CHECK_DIVIDE", abi::Check::Divide as usize),
        ("CHECK_SHIFT", abi::Check::Shift as usize),
        ("CHECK_UNREACHABLE", abi::Check::Unreachable as usize),
    ];
    all.extend(others.map(|(name, value)| (name.into(), value)));
    let routines = (0..).map(|index| header(offset_of!(Header, routines) + 8 * index));
    all.extend(ROUTINES.iter().map(|name| name.to_uppercase()).zip(routines));
    all.extend(Opcode::ALL.iter().map(|&it| (format!("OP_{}", it.row().name), it as usize)));
    all.iter().map(|(name, value)| format!(".set {name}, {value}\n")).collect()
}
