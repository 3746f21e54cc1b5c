//! Splits text into tokens. Comments go, and the end of a line is a token.

use ir::Span;

use crate::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or a character, with its quotes.
    Quoted,
    Punctuation,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// Whether it touches the token before it, as the `(` of a macro's parameters does.
    pub is_joined: bool,
    /// How many macros and headers it came through.
    pub depth: u8,
}

/// `base` is the offset of the text's first byte. The last token is a newline.
pub fn scan(text: &str, base: u32) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest, mut is_joined) = (Vec::with_capacity(text.len() / 3), text, false);
    loop {
        let start = base + (text.len() - rest.len()) as u32;
        let here = Span::new(start, start);
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { kind: Kind::Newline, text: "\n", span: here, is_joined, depth: 0 });
            return Ok(tokens);
        };
        let (kind, length) = match rest.as_bytes() {
            [b'\n', ..] => (Some(Kind::Newline), 1),
            [b' ' | b'\t' | b'\r', ..] => (None, 1),
            [b'/', b'/', ..] => (None, rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(end) => (None, end + 4),
                None => return fail(here, "comment not terminated"),
            },
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (Some(Kind::Number), number_length(rest))
            }
            [b'"' | b'\'', ..] => match quoted_length(rest) {
                Some(length) => (Some(Kind::Quoted), length),
                None => return fail(here, "literal not terminated"),
            },
            [b'<', b'<', ..] | [b'>', b'>', ..] => (Some(Kind::Punctuation), 2),
            _ if is_in_word(first) => {
                (Some(Kind::Word), rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
            }
            _ if first == '\u{feff}' => (None, first.len_utf8()),
            _ => (Some(Kind::Punctuation), first.len_utf8()),
        };
        if let Some(kind) = kind {
            let span = Span::new(start, start + length as u32);
            tokens.push(Token { kind, text: &rest[..length], span, is_joined, depth: 0 });
        }
        (rest, is_joined) = (&rest[length..], kind.is_some());
    }
}

/// In a symbol, `·` stands for a dot and `∕` for a slash.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '·' | '∕')
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The bytes between a literal's quotes, with Go's escapes.
pub fn unquote(literal: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), &literal[1..literal.len() - 1]);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let number = |from, to, radix| u32::from_str_radix(escape.get(from..to)?, radix).ok();
        let first = escape.chars().next()?;
        let (value, length) = match first {
            'x' => (number(1, 3, 16)?, 3),
            'u' => (number(1, 5, 16)?, 5),
            'U' => (number(1, 9, 16)?, 9),
            '0'..='7' => (number(0, 3, 8)?, 3),
            '\\' | '\'' | '"' => (first.into(), 1),
            _ => (7 + "abtnvfr".find(first)? as u32, 1),
        };
        match first {
            'u' | 'U' => bytes.extend(char::from_u32(value)?.to_string().bytes()),
            _ => bytes.push(u8::try_from(value).ok()?),
        }
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

/// The tokens of one operand, or of one directive, that are still to be read.
pub struct Cursor<'t, 'a> {
    pub rest: &'t [Token<'a>],
    /// Where an error is reported once nothing is left.
    pub end: Span,
}

impl<'a> Cursor<'_, 'a> {
    /// The text of a token ahead, or nothing.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    pub fn span(&self) -> Span {
        self.rest.first().map_or(self.end, |token| token.span)
    }

    pub fn take(&mut self, kind: Kind) -> Option<&'a str> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| first.kind == kind)?;
        self.rest = rest;
        Some(first.text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek(0) == text;
        self.rest = &self.rest[usize::from(is_there)..];
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.peek(0) {
            "" => fail(self.end, format!("expected {what}")),
            found => {
                fail(self.span(), format!("expected {what}, found `{}`", found.escape_debug()))
            }
        }
    }

    pub fn finish(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { self.expected("the end of the operand") }
    }
}
