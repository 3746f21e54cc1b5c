//! Reads a file's statements, and sorts them into functions and data.

use bumpalo::Bump;
use ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::operand::{Base, Memory, Operand};
use crate::preprocess::Preprocessor;
use crate::token::{Cursor, Kind, Token};
use crate::{Data, Environment, File, Name, Result, Text, fail};

/// Of the flags in `textflag.h`, only these matter to us.
const RODATA: i64 = 8;
const NOPTR: i64 = 16;
const NOFRAME: i64 = 512;

/// No frame or variable is larger.
const LARGEST_SIZE: i64 = 1 << 30;

/// An instruction.
#[derive(Debug)]
pub struct Statement {
    /// With any suffixes: `VADDPD.BCST.Z`.
    pub name: String,
    pub operands: Vec<Operand>,
    pub span: Span,
}

/// Reads a file. `base` is the offset of its first byte, from which spans count.
pub fn parse(text: &str, base: u32, environment: &mut dyn Environment) -> Result<File> {
    let arena = Bump::new();
    let mut input = Preprocessor::new(text, base, &arena, environment)?;
    let (mut reader, mut tokens) = (Reader::default(), Vec::new());
    while let Some(token) = input.next()? {
        if token.kind == Kind::Newline || token.text == ";" {
            reader.statement(&tokens)?;
            tokens.clear();
        } else {
            tokens.push(token);
        }
    }
    match reader.file.data.iter().find(|data| !reader.declared.contains(&data.name)) {
        Some(data) => fail(data.span, format!("{} has DATA but no GLOBL", data.name)),
        None => match reader.file.data.iter().find(|data| data.bytes.len() as u64 > data.size) {
            Some(data) => fail(data.span, format!("the DATA of {} goes past its size", data.name)),
            None => Ok(reader.file),
        },
    }
}

#[derive(Default)]
struct Reader {
    file: File,
    /// Indices into the file's data.
    variables: FxHashMap<Name, usize>,
    /// What has had its `TEXT` or its `GLOBL`.
    declared: FxHashSet<Name>,
}

impl Reader {
    fn statement(&mut self, mut tokens: &[Token<'_>]) -> Result<()> {
        while let [label, colon, rest @ ..] = tokens
            && (label.kind, colon.text) == (Kind::Word, ":")
        {
            let text = self.current(label.span)?;
            if text.labels.insert(label.text.into(), text.statements.len()).is_some() {
                return fail(label.span, format!("label {} is defined twice", label.text));
            }
            tokens = rest;
        }
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Ok(()) };
        let (span, mut cursor) = (first.span, Cursor { rest: tokens, end: last.span });
        let Some(word) = cursor.take(Kind::Word) else { return cursor.expected("an instruction") };
        let mut name = word.to_owned();
        while cursor.eat(".") {
            name.push('.');
            name.push_str(cursor.take(Kind::Word).unwrap_or(""));
        }
        let parts =
            cursor.rest.split(|token| token.text == ",").filter(|_| !cursor.rest.is_empty());
        let mut parts: Vec<Cursor<'_, '_>> =
            parts.map(|rest| Cursor { rest, end: rest.last().unwrap_or(last).span }).collect();
        match word {
            "TEXT" => self.text(&mut parts, span),
            "GLOBL" => self.globl(&mut parts, span),
            "DATA" => self.data(&mut parts, span),
            _ => {
                // Notes for Go's collector. They count as statements, for `2(PC)`.
                let is_note = matches!(word, "FUNCDATA" | "PCDATA");
                let operands = if is_note { Vec::new() } else { operands(parts)? };
                self.current(span)?.statements.push(Statement { name, operands, span });
                Ok(())
            }
        }
    }

    fn current(&mut self, span: Span) -> Result<&mut Text> {
        self.file.texts.last_mut().map_or_else(|| fail(span, "expected TEXT before this"), Ok)
    }

    /// `name(SB), flags, $`, where the flags are optional. Gives what follows the `$` too.
    fn header<'c, 't, 'a>(
        &mut self,
        parts: &'c mut [Cursor<'t, 'a>],
        span: Span,
    ) -> Result<(Name, i64, &'c mut Cursor<'t, 'a>)> {
        let (name, flags, size) = match parts {
            [name, size] => (name, 0, size),
            [name, flags, size] => {
                flags.eat("$");
                (name, flags.integer().and_then(|value| flags.finish().map(|()| value))?, size)
            }
            _ => return fail(span, "expected a symbol, its flags and its size"),
        };
        let (name, _) = symbol(name)?;
        if !self.declared.insert(name.clone()) {
            return fail(span, format!("{name} is defined twice"));
        }
        size.expect("$")?;
        Ok((name, flags, size))
    }

    /// The size is `$frame-arguments`, where the `-` is no minus.
    fn text(&mut self, parts: &mut [Cursor<'_, '_>], span: Span) -> Result<()> {
        let (name, flags, size) = self.header(parts, span)?;
        let mut arguments_size = 0;
        if let [frame @ .., dash, _] = size.rest
            && dash.text == "-"
            && !frame.is_empty()
        {
            arguments_size =
                Cursor { rest: &size.rest[frame.len() + 1..], end: size.end }.integer()?;
            size.rest = frame;
        }
        // An old way to say NOFRAME is a negative size.
        let frame_size = size.integer()?.max(0);
        size.finish()?;
        if frame_size > LARGEST_SIZE || !(0..=LARGEST_SIZE).contains(&arguments_size) {
            return fail(span, format!("the frame of {name} is too large (over 1 GB)"));
        }
        self.file.texts.push(Text {
            name,
            span,
            frame_size: frame_size as u32,
            arguments_size: arguments_size as u32,
            is_frameless: flags & NOFRAME != 0,
            statements: Vec::new(),
            labels: FxHashMap::default(),
        });
        Ok(())
    }

    fn globl(&mut self, parts: &mut [Cursor<'_, '_>], span: Span) -> Result<()> {
        let (name, flags, cursor) = self.header(parts, span)?;
        let size = cursor.integer()?;
        cursor.finish()?;
        if !(0..=LARGEST_SIZE).contains(&size) {
            return fail(span, format!("{name} is too large (over 1 GB)"));
        }
        let data = self.variable(name, span);
        (data.size, data.is_read_only, data.span) = (size as u64, flags & RODATA != 0, span);
        data.may_hold_pointers = flags & (RODATA | NOPTR) == 0;
        Ok(())
    }

    /// `name+offset(SB)/width, $value`.
    fn data(&mut self, parts: &mut [Cursor<'_, '_>], span: Span) -> Result<()> {
        let [place, value] = parts else {
            return fail(span, "expected DATA name(SB)/width, $value");
        };
        let (name, offset) = symbol(place)?;
        place.expect("/")?;
        let (width, operand) = (place.integer()?, value.operand()?);
        place.finish().and(value.finish())?;
        let data = self.variable(name, span);
        if offset < data.bytes.len() as i64 {
            return fail(span, format!("the DATA of {} overlaps, or is out of order", data.name));
        }
        if width < 0 || offset.saturating_add(width) > LARGEST_SIZE {
            return fail(span, format!("{} is too large (over 1 GB)", data.name));
        }
        data.bytes.resize(offset as usize, 0);
        match (operand, width) {
            (Operand::Integer(value), 1 | 2 | 4 | 8) => {
                data.bytes.extend(&value.to_le_bytes()[..width as usize])
            }
            (Operand::Float(value), 4) => data.bytes.extend((value as f32).to_le_bytes()),
            (Operand::Float(value), 8) => data.bytes.extend(value.to_le_bytes()),
            (Operand::String(bytes), _) if bytes.len() as i64 <= width => data.bytes.extend(bytes),
            (Operand::Address(Memory { base: Base::Symbol(name), offset: addend, .. }), 8) => {
                data.addresses.push((offset as u64, *name, addend));
            }
            _ => return fail(span, format!("this value cannot be written as {width} bytes")),
        }
        data.bytes.resize((offset + width) as usize, 0);
        Ok(())
    }

    fn variable(&mut self, name: Name, span: Span) -> &mut Data {
        let all = &mut self.file.data;
        let index = *self.variables.entry(name).or_insert_with_key(|name| {
            let (name, bytes, addresses) = (name.clone(), Vec::new(), Vec::new());
            all.push(Data {
                name,
                span,
                size: 0,
                is_read_only: false,
                may_hold_pointers: true,
                bytes,
                addresses,
            });
            all.len() - 1
        });
        &mut all[index]
    }
}

fn symbol(cursor: &mut Cursor<'_, '_>) -> Result<(Name, i64)> {
    let span = cursor.span();
    match cursor.operand()? {
        Operand::Memory(Memory { base: Base::Symbol(name), offset, .. }) => Ok((*name, offset)),
        _ => fail(span, "expected a symbol, as in ·name(SB)"),
    }
}

fn operands(parts: Vec<Cursor<'_, '_>>) -> Result<Vec<Operand>> {
    let mut all = Vec::with_capacity(parts.len());
    for mut part in parts {
        let operand = part.operand()?;
        // An old way to write a double shift: `DX:AX` is `AX, DX`.
        if part.eat(":") {
            all.push(part.operand()?);
        }
        all.push(operand);
        part.finish()?;
    }
    Ok(all)
}
