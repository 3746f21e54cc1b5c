//! Code objects as text, in the manner of Python's `dis`.

use std::fmt::Write;

use ir::{Program, Ty, TypeKind, Types};
use serde::Serialize;

use super::{CodeObject, Constant, Instruction, Name};
use crate::layout::LINK_WORDS;
use crate::table::{Argument, Opcode, order};

/// What an adaptive instruction has become in a run.
pub struct Observed {
    pub opcode: Opcode,
    /// What its cache holds, in words.
    pub cache: String,
}

/// A code object, as plain data.
#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// The name of each local. A temporary has none, and nor has a word of the link.
    pub locals: Vec<Option<String>>,
    pub parameters: u32,
    pub frame_words: u64,
    pub stack_size: u32,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub line: u32,
    pub offset: u32,
    /// With its prefixes, and without its cache.
    pub bytes: Vec<u8>,
    pub opcode: &'static str,
    pub argument: Option<u64>,
    /// What the argument stands for.
    pub operand: String,
    pub meaning: &'static str,
    pub is_target: bool,
    /// How many instructions it runs in one dispatch.
    pub fused: usize,
    pub cache: Option<String>,
}

impl Name {
    /// `s.len`, `point.x`.
    pub fn text(self, program: &Program) -> String {
        format!(
            "{}{}",
            program.sources.text(self.variable),
            path(&program.types, self.ty, self.word as usize)
        )
    }
}

/// What follows a value's name in that of one of its words.
pub fn path(types: &Types, ty: Ty, mut word: usize) -> String {
    for (index, (_, part)) in types.parts(ty).into_iter().enumerate() {
        let count = types.scalars(part).len();
        if word < count {
            let name = match ty {
                Ty::Iface => ["type", "data"][index].into(),
                Ty::Tuple(id) => match types.kind(id) {
                    TypeKind::Struct(fields) => fields[index].name.text.to_string(),
                    TypeKind::Basic(_) => ["real", "imag"][index].into(),
                    _ => index.to_string(),
                },
                _ => ["data", "len", "cap"][index].into(),
            };
            return format!(".{name}{}", path(types, part, word));
        }
        word -= count;
    }
    String::new()
}

impl Constant {
    pub fn text(&self, program: &Program) -> String {
        match *self {
            // A word has no type. One that would be a huge integer and a modest float shows both.
            Constant::Number(bits) if (1e-12..1e15).contains(&f64::from_bits(bits).abs()) => {
                format!("{bits:#x}, or {:?}", f64::from_bits(bits))
            }
            Constant::Number(bits) => (bits as i64).to_string(),
            Constant::Code(func) => program.funcs[func].name.clone(),
            Constant::Address(symbol)
            | Constant::Routine(symbol, ..)
            | Constant::Native(symbol, _) => symbol.name(program),
            Constant::Convention(_) => String::new(),
        }
    }
}

impl CodeObject {
    fn operand(&self, program: &Program, it: Instruction) -> String {
        match it.opcode.row().argument {
            Argument::Local => {
                self.locals[it.argument as usize].map(|name| name.text(program)).unwrap_or_default()
            }
            Argument::Constant => self.constants[it.argument as usize].text(program),
            Argument::Forward | Argument::Backward => {
                format!("to {}", it.target().unwrap_or_default())
            }
            Argument::Orders => ["", "<", "==", "<=", ">", "!=", ">=", ""]
                [(it.argument & !order::NONE) as usize]
                .into(),
            Argument::None | Argument::Number | Argument::Check => String::new(),
        }
    }

    /// `observe` is given the offset of each adaptive instruction.
    pub fn listing(&self, program: &Program, observe: impl Fn(u32) -> Option<Observed>) -> Listing {
        let func = &program.funcs[self.func];
        let line = |point: u32| program.sources.file(point).map_or(0, |file| file.line_of(point));
        let targets: rustc_hash::FxHashSet<u64> =
            self.instructions().filter_map(Instruction::target).collect();
        let row = |it: Instruction| {
            let observed = it.opcode.family().and_then(|_| observe(it.offset));
            let row = observed.as_ref().map_or(it.opcode, |seen| seen.opcode).row();
            Row {
                line: line(self.point(it.offset)),
                offset: it.start,
                bytes: self.bytes[it.start as usize..it.offset as usize + 2].to_vec(),
                opcode: row.name,
                argument: (row.argument != Argument::None).then_some(it.argument),
                operand: self.operand(program, it),
                meaning: row.meaning,
                is_target: targets.contains(&it.start.into()),
                fused: it.run.len(),
                cache: observed.map(|seen| seen.cache),
            }
        };
        Listing {
            name: func.name.clone(),
            file: program
                .sources
                .file(func.span.lo)
                .map(|file| file.name.clone())
                .unwrap_or_default(),
            line: line(func.span.lo),
            locals: self.locals.iter().map(|name| name.map(|name| name.text(program))).collect(),
            parameters: self.parameters,
            frame_words: self.frame_words,
            stack_size: self.stack_size,
            rows: self.instructions().map(row).collect(),
        }
    }
}

impl Listing {
    pub fn render(&self) -> String {
        let Listing { name, file, line, parameters, stack_size, .. } = self;
        let mut text = format!("Disassembly of {name} ({file}:{line}):\n");
        let locals = self.locals.len() as u32 - LINK_WORDS;
        _ = writeln!(text, "  locals {locals} (parameters {parameters}), stack size {stack_size}");
        let (mut line, mut fused) = (None, 0);
        for row in &self.rows {
            let number = if line.replace(row.line) == Some(row.line) {
                String::new()
            } else {
                row.line.to_string()
            };
            text += if number.is_empty() { "" } else { "\n" };
            // A bracket joins the parts of a superinstruction.
            let bracket = match (row.fused, fused) {
                (2.., _) => '┌',
                (_, 0) => ' ',
                (_, 1) => '└',
                _ => '│',
            };
            fused = if row.fused > 1 { row.fused - 1 } else { usize::saturating_sub(fused, 1) };
            let (mark, argument) =
                (if row.is_target { ">>" } else { "" }, row.argument.map(|it| it.to_string()));
            let operand =
                if row.operand.is_empty() { String::new() } else { format!("({})", row.operand) };
            let all = format!(
                "{number:>4} {mark:>4} {:>5} {bracket} {:<22}{:>4} {operand}",
                row.offset,
                row.opcode,
                argument.unwrap_or_default()
            );
            _ = writeln!(text, "{}", all.trim_end());
            row.cache.iter().for_each(|cache| _ = writeln!(text, "{:20}{cache}", ""));
        }
        text
    }
}
