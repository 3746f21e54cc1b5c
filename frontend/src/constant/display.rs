//! Constants as Go's error messages show them.

use std::fmt::{self, Write};

use super::{Constant, Real};

/// A longer string is cut short.
const LONGEST_SHOWN: usize = 72;

impl fmt::Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Bool(value) => value.fmt(out),
            Constant::Int(value) => value.fmt(out),
            Constant::BigInt(value) => value.fmt(out),
            Constant::Float(value) => value.fmt(out),
            Constant::Complex(parts) => write!(out, "({} + {}i)", parts[0], parts[1]),
            Constant::String(text) => {
                let quoted = quote(&text.bytes()[..text.len().min(8 * LONGEST_SHOWN)]);
                if quoted.chars().count() <= LONGEST_SHOWN {
                    return out.write_str(&quoted);
                }
                write!(out, "{}...", quoted.chars().take(LONGEST_SHOWN - 3).collect::<String>())
            }
        }
    }
}

/// Six significant digits, as `%.6g` gives.
impl fmt::Display for Real {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut value = self.to_f64();
        let mut scale = 0;
        if !value.is_normal() && !self.is_zero() {
            // The margin keeps a power of ten from showing as 9.99999.
            let logarithm = self.log10() + 1e-9;
            scale = logarithm.floor() as i64;
            value = 10f64.powf(logarithm - logarithm.floor());
            value = if self.is_negative() { -value } else { value };
        }
        let scientific = format!("{value:.5e}");
        let (digits, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        let exponent = scale + exponent.parse::<i64>().map_err(|_| fmt::Error)?;
        if !(-4..6).contains(&exponent) {
            return write!(out, "{}e{exponent:+03}", without_trailing_zeros(digits));
        }
        let places = (5 - exponent) as usize;
        out.write_str(without_trailing_zeros(&format!("{value:.places$}")))
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

/// A Go string literal that stands for `bytes`.
pub fn quote(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '"' | '\\' => write!(out, "\\{character}"),
                '\x07'..='\r' => write!(out, "\\{}", &"abtnvfr"[character as usize - 7..][..1]),
                _ if character.is_ascii_control() => write!(out, "\\x{:02x}", character as u32),
                _ if character.is_control() => write!(out, "\\u{:04x}", character as u32),
                _ => out.write_char(character),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(out, "\\x{byte:02x}");
        }
    }
    out + "\""
}
