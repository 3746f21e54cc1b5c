//! Cuts source text into tokens, and inserts semicolons.
//!
//! The scanner finds only where a literal ends; `literal` checks and decodes it.

use ir::{SourceFile, Span};
use memchr::{memchr, memmem};

use super::ast::{BinaryOp, Directive, Name};
use super::token::{Bracket, Keyword, Token, TokenKind};
use crate::diagnostic::Diagnostic;

pub struct Scanner<'a> {
    text: &'a str,
    base: u32,
    at: usize,
    /// The last token was one after which a newline is a semicolon.
    may_end_statement: bool,
    pub errors: Vec<Diagnostic>,
    /// The directive comments passed so far, until the parser takes them.
    pub directives: Vec<Directive>,
}

impl<'a> Scanner<'a> {
    /// Scans the part `span` of `source`.
    pub fn new(source: &'a SourceFile, span: Span) -> Scanner<'a> {
        Scanner {
            text: &source.text[..(span.hi - source.base) as usize],
            base: source.base,
            at: (span.lo - source.base) as usize,
            may_end_statement: false,
            errors: Vec::new(),
            directives: Vec::new(),
        }
    }

    /// A scanner at the same place, for looking ahead.
    pub fn fork(&self) -> Scanner<'a> {
        Scanner { errors: Vec::new(), directives: Vec::new(), ..*self }
    }

    /// Goes on from `offset`, which must be the start of a token or the end of the text.
    pub fn seek(&mut self, offset: u32) {
        self.at = (offset - self.base) as usize;
        self.may_end_statement = false;
    }

    pub fn end(&self) -> u32 {
        self.base + self.text.len() as u32
    }

    pub fn next_token(&mut self) -> Token {
        if let Some(line_end) = self.skip_blanks() {
            self.may_end_statement = false;
            return Token { kind: TokenKind::Semicolon, span: self.span(line_end, line_end) };
        }
        let start = self.at;
        let kind = match self.peek(0) {
            _ if start == self.text.len() => TokenKind::End,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => self.word(),
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(1).is_ascii_digit() => self.number(),
            b'"' => self.quoted(TokenKind::String, "string"),
            b'\'' => self.quoted(TokenKind::Rune, "rune literal"),
            b'`' => self.raw_string(),
            _ => self.punctuation(),
        };
        self.may_end_statement = kind.ends_statement();
        Token { kind, span: self.span(start, self.at) }
    }

    /// Having returned an opening bracket, moves on to the bracket that closes it.
    pub fn skip_to_closing_bracket(&mut self) {
        let bytes = self.text.as_bytes();
        let mut depth = 1usize;
        while let Some(distance) = bytes[self.at..].iter().position(|&b| SIGNIFICANT[b as usize]) {
            self.at += distance;
            match (bytes[self.at], self.peek(1)) {
                (b'"' | b'\'', _) => _ = self.quoted(TokenKind::String, "string"),
                (b'`', _) => _ = self.raw_string(),
                (b'/', b'/') => self.at = self.line_end(),
                (b'/', b'*') => _ = self.block_comment(),
                (b')' | b']' | b'}', _) if depth == 1 => {
                    self.may_end_statement = false;
                    return;
                }
                (byte, _) => {
                    depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
                    depth -= usize::from(matches!(byte, b')' | b']' | b'}'));
                    self.at += 1;
                }
            }
        }
        self.at = bytes.len();
    }

    /// Skips spaces and comments. Stops early, saying where, at a line end that is a semicolon.
    fn skip_blanks(&mut self) -> Option<usize> {
        loop {
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            let start = self.at;
            match self.peek(0) {
                b'\n' if self.may_end_statement => return Some(start),
                b'\r' if self.may_end_statement && self.peek(1) == b'\n' => return Some(start),
                b'\r' | b'\n' => self.at += 1,
                b'/' if self.peek(1) == b'/' && self.may_end_statement => return Some(start),
                b'/' if self.peek(1) == b'/' => self.line_comment(),
                b'/' if self.peek(1) == b'*' => {
                    if self.block_comment().contains('\n') && self.may_end_statement {
                        return Some(start);
                    }
                }
                _ => return (self.may_end_statement && start == self.text.len()).then_some(start),
            }
        }
    }

    #[inline(never)]
    fn line_comment(&mut self) {
        let start = self.at;
        self.at = self.line_end();
        let comment = &self.text[start + 2..self.at];
        if comment.starts_with("go:") || comment.starts_with("phiscope:") {
            let comment = comment.trim_end();
            let (name, arguments) = comment.split_once([' ', '\t']).unwrap_or((comment, ""));
            let span = self.span(start, start + 2 + comment.len());
            let before = self.text[..start].trim_end_matches([' ', '\t']);
            if before.is_empty() || before.ends_with('\n') {
                let arguments = arguments.trim().to_owned();
                self.directives.push(Directive { span, name: Name::new(name), arguments });
            } else {
                self.errors.push(Diagnostic::error(span, "misplaced compiler directive"));
            }
        }
    }

    #[inline(never)]
    fn block_comment(&mut self) -> &'a str {
        let start = self.at;
        match memmem::find(&self.text.as_bytes()[start + 2..], b"*/") {
            Some(length) => self.at += length + 4,
            None => {
                self.at = self.text.len();
                self.invalid(start, "comment not terminated".into());
            }
        }
        &self.text[start..self.at]
    }

    fn word(&mut self) -> TokenKind {
        let start = self.at;
        self.skip_while(|byte| IN_WORD[byte as usize]);
        if self.peek(0) >= 0x80 {
            return self.unicode_word(start);
        }
        Keyword::from_text(&self.text.as_bytes()[start..self.at])
            .map_or(TokenKind::Name, TokenKind::Keyword)
    }

    #[cold]
    fn unicode_word(&mut self, start: usize) -> TokenKind {
        let rest = &self.text[start..];
        let word = rest.split(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_').next();
        let word = word.unwrap_or(rest);
        self.at = start + word.len();
        for (offset, c) in word.char_indices() {
            let fault = match c {
                _ if c.is_numeric() && offset == 0 => "identifier cannot begin with digit",
                _ if c.is_alphanumeric() || c == '_' => continue,
                _ => "invalid character",
            };
            let place = if c.is_numeric() { "" } else { " in identifier" };
            return self.invalid(start + offset, format!("{fault} {}{place}", describe_char(c)));
        }
        TokenKind::Name
    }

    fn number(&mut self) -> TokenKind {
        let prefix = if self.peek(0) == b'0' { self.peek(1).to_ascii_lowercase() } else { 0 };
        if matches!(prefix, b'x' | b'o' | b'b') {
            self.at += 2;
        }
        self.digits(prefix == b'x');
        if self.eat(b'.') {
            self.digits(prefix == b'x');
        }
        if matches!(self.peek(0), b'e' | b'E' | b'p' | b'P') {
            self.at += 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
            self.digits(false);
        }
        self.eat(b'i');
        TokenKind::Number
    }

    fn digits(&mut self, hexadecimal: bool) {
        self.skip_while(|byte| {
            matches!(byte, b'0'..=b'9' | b'_') || hexadecimal && byte.is_ascii_hexdigit()
        });
    }

    fn quoted(&mut self, kind: TokenKind, what: &str) -> TokenKind {
        let (start, quote) = (self.at, self.peek(0));
        self.at += 1;
        loop {
            self.skip_while(|byte| byte != quote && byte != b'\\' && byte != b'\n');
            match self.peek(0) {
                _ if self.at == self.text.len() => {
                    return self.invalid(start, format!("{what} not terminated"));
                }
                b'\n' => return self.invalid(self.at, format!("newline in {what}")),
                b'\\' if self.peek(1) == quote || self.peek(1) == b'\\' => self.at += 2,
                _ if self.eat(quote) => return kind,
                _ => self.at += 1,
            }
        }
    }

    fn raw_string(&mut self) -> TokenKind {
        let start = self.at;
        let Some(length) = memchr(b'`', &self.text.as_bytes()[start + 1..]) else {
            self.at = self.text.len();
            return self.invalid(start, "string not terminated".into());
        };
        self.at += length + 2;
        TokenKind::String
    }

    fn punctuation(&mut self) -> TokenKind {
        use TokenKind::*;
        let first = self.peek(0);
        self.at += 1;
        let op = match first {
            b'(' => return Open(Bracket::Round),
            b'[' => return Open(Bracket::Square),
            b'{' => return Open(Bracket::Curly),
            b')' => return Close(Bracket::Round),
            b']' => return Close(Bracket::Square),
            b'}' => return Close(Bracket::Curly),
            b',' => return Comma,
            b';' => return Semicolon,
            b'~' => return Tilde,
            b':' => return if self.eat(b'=') { Define } else { Colon },
            b'.' if self.peek(0) == b'.' && self.peek(1) == b'.' => {
                self.at += 2;
                return Ellipsis;
            }
            b'.' => return Dot,
            b'=' => return if self.eat(b'=') { Operator(BinaryOp::Eq) } else { Assign },
            b'!' => return if self.eat(b'=') { Operator(BinaryOp::Ne) } else { Not },
            b'<' if self.eat(b'-') => return Arrow,
            b'<' if self.eat(b'<') => BinaryOp::Shl,
            b'<' => return Operator(if self.eat(b'=') { BinaryOp::Le } else { BinaryOp::Lt }),
            b'>' if self.eat(b'>') => BinaryOp::Shr,
            b'>' => return Operator(if self.eat(b'=') { BinaryOp::Ge } else { BinaryOp::Gt }),
            b'+' if self.eat(b'+') => return IncDec(BinaryOp::Add),
            b'+' => BinaryOp::Add,
            b'-' if self.eat(b'-') => return IncDec(BinaryOp::Sub),
            b'-' => BinaryOp::Sub,
            b'&' if self.eat(b'&') => return Operator(BinaryOp::LogicalAnd),
            b'&' if self.eat(b'^') => BinaryOp::AndNot,
            b'&' => BinaryOp::And,
            b'|' if self.eat(b'|') => return Operator(BinaryOp::LogicalOr),
            b'|' => BinaryOp::Or,
            b'*' => BinaryOp::Mul,
            b'/' => BinaryOp::Div,
            b'%' => BinaryOp::Rem,
            b'^' => BinaryOp::Xor,
            _ => {
                let message = format!("invalid character {}", describe_char(first.into()));
                return self.invalid(self.at - 1, message);
            }
        };
        if self.eat(b'=') { OpAssign(op) } else { Operator(op) }
    }

    /// The byte `ahead` places on, or 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek(0) == byte;
        self.at += usize::from(found);
        found
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', &self.text.as_bytes()[self.at..]).map_or(self.text.len(), |n| self.at + n)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u32, self.base + end as u32)
    }

    #[cold]
    fn invalid(&mut self, at: usize, message: String) -> TokenKind {
        if self.errors.len() < super::MAX_ERRORS {
            self.errors.push(Diagnostic::error(self.span(at, at), message));
        }
        TokenKind::Invalid
    }
}

/// The bytes that matter when matching brackets.
static SIGNIFICANT: [bool; 256] = byte_set(b"()[]{}\"'`/");

static IN_WORD: [bool; 256] =
    byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
}

/// As Go's `%#U` prints it.
pub fn describe_char(c: char) -> String {
    let shown = if c.is_control() { String::new() } else { format!(" '{c}'") };
    format!("U+{:04X}{shown}", c as u32)
}
