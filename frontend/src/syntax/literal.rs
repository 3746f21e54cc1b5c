//! Checks and decodes number, rune and string literals.

use super::ast::Literal;
use super::scanner::describe_char;

/// What is wrong, and how far into the literal.
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

/// The longest number that is accepted, as in Go's compiler.
const MAX_NUMBER_LENGTH: usize = 10_000;

fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { offset, message: message.into() })
}

pub fn number(text: &str) -> Result<Literal, Fault> {
    if let (false, Ok(value)) = (text.len() > 1 && text.starts_with('0'), text.parse()) {
        return Ok(Literal::Int(value));
    }
    if text.len() > MAX_NUMBER_LENGTH {
        return fault(0, format!("excessively long constant: {} characters", text.len()));
    }
    let lowercase = text.to_ascii_lowercase();
    let real = lowercase.trim_end_matches('i');
    let is_imaginary = real.len() < text.len();
    let (radix, prefix_length) = match real.get(..2) {
        Some("0x") => (16, 2),
        Some("0o") => (8, 2),
        Some("0b") => (2, 2),
        _ => (10, 0),
    };
    let is_float = check_shape(real, radix, prefix_length)?;
    check_separators(real, radix, prefix_length)?;
    let plain = real.replace('_', "");
    if is_float {
        return Ok(if is_imaginary { Literal::Imaginary } else { Literal::Float }(plain.into()));
    }
    let radix = if radix == 10 && real.starts_with('0') && !is_imaginary { 8 } else { radix };
    let is_wrong = |c: char| c.is_ascii_digit() && !c.is_digit(radix);
    if let Some(at) = real.find(is_wrong) {
        let message = format!("invalid digit '{}' in {} literal", &real[at..=at], base_name(radix));
        return fault(at, message);
    }
    Ok(match u64::from_str_radix(&plain[prefix_length..], radix) {
        Ok(value) if is_imaginary => Literal::Imaginary(value.to_string().into()),
        Ok(value) => Literal::Int(value),
        Err(_) if !is_imaginary => Literal::BigInt(plain.into()),
        Err(_) if radix == 10 => Literal::Imaginary(plain.trim_start_matches('0').into()),
        Err(_) => Literal::Imaginary(plain.into()),
    })
}

/// Checks the mantissa and the exponent, and says whether the number is a float.
fn check_shape(text: &str, radix: u32, prefix_length: usize) -> Result<bool, Fault> {
    let exponent_at = text.find(|c| c == 'p' || c == 'e' && radix != 16);
    let mantissa = &text[prefix_length..exponent_at.unwrap_or(text.len())];
    let has_point = mantissa.contains('.');
    if has_point && radix < 10 {
        return fault(0, format!("invalid radix point in {} literal", base_name(radix)));
    }
    if !mantissa.contains(|c: char| c.is_ascii_hexdigit()) {
        return fault(0, format!("{} literal has no digits", base_name(radix)));
    }
    match exponent_at.map(|at| (at, text.as_bytes()[at])) {
        None if has_point && radix == 16 => {
            fault(0, "hexadecimal mantissa requires a 'p' exponent")
        }
        None => Ok(has_point),
        Some((at, b'e')) if radix != 10 => fault(at, "'e' exponent requires decimal mantissa"),
        Some((at, b'p')) if radix != 16 => fault(at, "'p' exponent requires hexadecimal mantissa"),
        Some((at, _)) if !text[at..].contains(|c: char| c.is_ascii_digit()) => {
            fault(at, "exponent has no digits")
        }
        Some(_) => Ok(true),
    }
}

fn check_separators(text: &str, radix: u32, prefix_length: usize) -> Result<(), Fault> {
    let is_digit = |at: usize| {
        text.as_bytes().get(at).is_some_and(|&byte| char::from(byte).is_digit(radix.max(10)))
    };
    let separates = |at: usize| (at == prefix_length || is_digit(at - 1)) && is_digit(at + 1);
    match text.match_indices('_').find(|&(at, _)| !separates(at)) {
        Some((at, _)) => fault(at, "'_' must separate successive digits"),
        None => Ok(()),
    }
}

fn base_name(radix: u32) -> &'static str {
    match radix {
        2 => "binary",
        8 => "octal",
        16 => "hexadecimal",
        _ => "decimal",
    }
}

pub fn rune(text: &str) -> Result<Literal, Fault> {
    let end = text.len() - 1;
    if end == 1 {
        return fault(1, "empty rune literal or unescaped ' in rune literal");
    }
    match element(text, 1)? {
        (_, next) if next < end => fault(0, "more than one character in rune literal"),
        (Element::Byte(byte), _) => Ok(Literal::Rune(byte.into())),
        (Element::Char(c), _) => Ok(Literal::Rune(c.into())),
    }
}

/// The bytes that a quoted or raw string stands for.
pub fn string(text: &str) -> Result<Box<[u8]>, Fault> {
    let end = text.len() - 1;
    if text.starts_with('`') {
        return Ok(text[1..end].bytes().filter(|&byte| byte != b'\r').collect());
    }
    if !text.contains('\\') {
        return Ok(text.as_bytes()[1..end].into());
    }
    let mut bytes = Vec::with_capacity(end);
    let mut at = 1;
    while at < end {
        let (element, next) = element(text, at)?;
        match element {
            Element::Byte(byte) => bytes.push(byte),
            Element::Char(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        at = next;
    }
    Ok(bytes.into())
}

enum Element {
    Byte(u8),
    Char(char),
}

/// The character or escape at `at` in the quoted `text`, and where the next one starts.
fn element(text: &str, at: usize) -> Result<(Element, usize), Fault> {
    let mut chars = text[at..].chars();
    let first = chars.next().expect("the closing quote follows");
    if first != '\\' {
        return Ok((Element::Char(first), at + first.len_utf8()));
    }
    let escaped = match chars.next() {
        Some('a') => '\x07',
        Some('b') => '\x08',
        Some('f') => '\x0c',
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('v') => '\x0b',
        Some(c) if c == '\\' || text.starts_with(c) => c,
        Some('0'..='7') => return numeric_escape(text, at + 1, 3, 8),
        Some('x') => return numeric_escape(text, at + 2, 2, 16),
        Some('u') => return numeric_escape(text, at + 2, 4, 16),
        Some('U') => return numeric_escape(text, at + 2, 8, 16),
        _ => return fault(at + 1, "unknown escape"),
    };
    Ok((Element::Char(escaped), at + 2))
}

fn numeric_escape(
    text: &str,
    start: usize,
    count: usize,
    radix: u32,
) -> Result<(Element, usize), Fault> {
    let mut value = 0;
    for (offset, c) in text[start..].char_indices().take(count) {
        let Some(digit) = c.to_digit(radix) else {
            let (c, base) = (describe_char(c), base_name(radix));
            return fault(start + offset, format!("invalid character {c} in {base} escape"));
        };
        value = value * radix + digit;
    }
    let element = match (count, u8::try_from(value), char::from_u32(value)) {
        (..4, Ok(byte), _) => Element::Byte(byte),
        (..4, Err(_), _) => return fault(start, format!("octal escape value {value} > 255")),
        (_, _, Some(c)) => Element::Char(c),
        _ => return fault(start, format!("escape is invalid Unicode code point U+{value:04X}")),
    };
    Ok((element, start + count))
}
