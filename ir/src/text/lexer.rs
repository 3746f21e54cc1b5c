//! Splits the text form into words, quoted strings and punctuation, and writes them back.

use super::ParseError;
use crate::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, name or number.
    Word,
    Quoted,
    Punctuation,
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub fn tokens(file: &SourceFile) -> Result<Vec<Token<'_>>, ParseError> {
    let text = file.text.as_str();
    let span = |lo: usize, hi: usize| Span::new(file.base + lo as u32, file.base + hi as u32);
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let until = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let (kind, len) = match first {
            '\n' => (Some(Kind::Newline), 1),
            ';' => (None, until(|c| c == '\n')),
            '"' => match quoted_len(rest) {
                Some(len) => (Some(Kind::Quoted), len),
                None => return Err(ParseError::new(span(at, at + 1), "string not terminated")),
            },
            c if c.is_whitespace() || c == '\u{feff}' => (None, c.len_utf8()),
            _ if rest.starts_with("->") || rest.starts_with("<-") => (Some(Kind::Punctuation), 2),
            c if is_word(c) => (Some(Kind::Word), until(|c| !is_word(c))),
            c => (Some(Kind::Punctuation), c.len_utf8()),
        };
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: &rest[..len],
            span: span(at, at + len),
        }));
        at += len;
    }
    tokens.push(Token { kind: Kind::Newline, text: "", span: span(at, at) });
    tokens.push(Token { kind: Kind::End, text: "", span: span(at, at) });
    Ok(tokens)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '-')
}

fn quoted_len(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

/// A name as it is written: bare if it is one word, and quoted if not.
pub fn name(text: &str) -> String {
    let starts_well = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    if starts_well && text.chars().all(is_word) { text.to_string() } else { quote(text.as_bytes()) }
}

pub fn quote(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '"' | '\\' => text.extend(['\\', c]),
                '\n' => text += "\\n",
                c if c.is_control() => text += &hex(c.to_string().as_bytes()),
                c => text.push(c),
            }
        }
        text += &hex(chunk.invalid());
    }
    text + "\""
}

pub fn unquote(quoted: &str) -> Option<Vec<u8>> {
    let mut rest = quoted[1..quoted.len() - 1].bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match (byte, if byte == b'\\' { rest.next() } else { None }) {
            (_, None) => byte,
            (_, Some(b'n')) => b'\n',
            (_, Some(same @ (b'"' | b'\\'))) => same,
            (_, Some(b'x')) => {
                let mut digit = || char::from(rest.next()?).to_digit(16);
                (digit()? * 16 + digit()?) as u8
            }
            _ => return None,
        });
    }
    Some(bytes)
}
