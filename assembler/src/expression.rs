//! Constant expressions. They have Go's precedence, and are computed on 64 bits without a sign.

use crate::token::{Cursor, Kind, unquote};
use crate::{Result, fail};

const DEEPEST_NESTING: u32 = 200;

impl Cursor<'_, '_> {
    pub fn integer(&mut self) -> Result<i64> {
        Ok(self.sum(0)? as i64)
    }

    /// A literal with any signs and brackets round it, if all the rest is that.
    pub fn float(&mut self) -> Option<f64> {
        let mut others =
            self.rest.iter().filter(|token| !matches!(token.text, "(" | ")" | "+" | "-"));
        let text = others.next().filter(|token| token.kind == Kind::Number)?.text;
        if others.next().is_some()
            || parse_integer(text).is_some()
            || !text.contains(['.', 'e', 'E'])
        {
            return None;
        }
        let magnitude: f64 = text.parse().ok()?;
        let negations = self.rest.iter().filter(|token| token.text == "-").count();
        self.rest = &[];
        Some(if negations % 2 == 1 { -magnitude } else { magnitude })
    }

    fn sum(&mut self, depth: u32) -> Result<u64> {
        let mut value = self.product(depth)?;
        while let operator @ ("+" | "-" | "|" | "^") = self.peek(0) {
            self.eat(operator);
            let other = self.product(depth)?;
            value = match operator {
                "+" => value.wrapping_add(other),
                "-" => value.wrapping_sub(other),
                "|" => value | other,
                _ => value ^ other,
            };
        }
        Ok(value)
    }

    fn product(&mut self, depth: u32) -> Result<u64> {
        let mut value = self.factor(depth)?;
        while let operator @ ("*" | "/" | "%" | "&" | "<<" | ">>") = self.peek(0) {
            let span = self.span();
            self.eat(operator);
            let other = self.factor(depth)?;
            let count = u32::try_from(other).unwrap_or(u32::MAX);
            value = match operator {
                // As under Go, since these would surprise whoever meant a negative number.
                "/" | "%" | ">>" if (value as i64) < 0 => {
                    return fail(span, format!("`{operator}` of a value with its top bit set"));
                }
                "/" | "%" if other == 0 => return fail(span, "division by zero"),
                "*" => value.wrapping_mul(other),
                "/" => value / other,
                "%" => value % other,
                "&" => value & other,
                "<<" => value.unbounded_shl(count),
                _ => value.unbounded_shr(count),
            };
        }
        Ok(value)
    }

    fn factor(&mut self, depth: u32) -> Result<u64> {
        let span = self.span();
        if depth > DEEPEST_NESTING {
            fail(span, "this expression nests too deeply")
        } else if self.eat("+") {
            self.factor(depth + 1)
        } else if self.eat("-") {
            Ok(self.factor(depth + 1)?.wrapping_neg())
        } else if self.eat("~") {
            Ok(!self.factor(depth + 1)?)
        } else if self.eat("(") {
            let value = self.sum(depth + 1)?;
            self.expect(")").map(|()| value)
        } else if let Some(text) = self.take(Kind::Number) {
            parse_integer(text)
                .map_or_else(|| fail(span, format!("{text} is not an integer of 64 bits")), Ok)
        } else if let Some(text) = self.take(Kind::Quoted) {
            parse_character(text)
                .map_or_else(|| fail(span, format!("{text} is not one character")), Ok)
        } else {
            self.expected("a constant")
        }
    }
}

fn parse_integer(text: &str) -> Option<u64> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', b'o' | b'O', ..] => (&text[2..], 8),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix)
        .or_else(|_| u64::from_str_radix(&digits.replace('_', ""), radix))
        .ok()
}

fn parse_character(text: &str) -> Option<u64> {
    match unquote(text).filter(|_| text.starts_with('\''))?[..] {
        [byte] => Some(byte.into()),
        ref bytes => str::from_utf8(bytes).ok()?.parse::<char>().ok().map(u64::from),
    }
}
