//! Integers, as numbers and as characters.

use super::field::{Field, Spec};
use super::printable::is_printable;

impl Field {
    /// Writes an integer, or returns false if the verb does not suit one.
    /// A signed value arrives sign-extended.
    pub fn integer(&mut self, bits: u64, signed: bool, verb: char) -> bool {
        let negative = signed && bits.cast_signed() < 0;
        let character = u32::try_from(bits).ok().and_then(char::from_u32);
        let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
        match verb {
            'v' if self.spec.go_syntax && !signed => self.hexadecimal(bits, true),
            'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' => {
                self.number(if negative { bits.wrapping_neg() } else { bits }, negative, verb);
            }
            'c' => self.padded(|field| field.put_char(character)),
            'q' => self
                .padded(|field| field.quote(character.encode_utf8(&mut [0; 4]).as_bytes(), '\'')),
            'U' => self.code_point(bits),
            _ => return false,
        }
        true
    }

    pub fn hexadecimal(&mut self, value: u64, prefixed: bool) {
        self.with(Spec { sharp: prefixed, ..self.spec }, |field| field.number(value, false, 'x'));
    }

    fn number(&mut self, magnitude: u64, negative: bool, verb: char) {
        let (spec, start) = (self.spec, self.bytes.len());
        if spec.precision != Some(0) || magnitude != 0 {
            let mut buffer = [0; 64];
            let digits = digits(magnitude, verb, &mut buffer);
            let sign = spec.sign(negative);
            let zero_width = spec.width.filter(|_| spec.pads_with_zeros()).unwrap_or(0);
            let least_digits = spec.precision.unwrap_or(zero_width.saturating_sub(sign.len()));
            let zeros = least_digits.saturating_sub(digits.len());
            self.bytes.extend(sign.first());
            if verb == 'O' {
                self.put(b"0o");
            }
            if spec.sharp {
                self.put(match verb {
                    'b' => b"0b",
                    'x' => b"0x",
                    'X' => b"0X",
                    'o' | 'O' if zeros == 0 && magnitude != 0 => b"0",
                    _ => b"",
                });
            }
            self.put_zeros(zeros);
            self.put(digits);
        }
        self.pad(start, None);
    }

    /// `U+0078`, or `U+0078 'x'`.
    fn code_point(&mut self, value: u64) {
        let start = self.bytes.len();
        self.put(b"U+");
        self.put_digits(value, 'X', self.spec.precision.unwrap_or(0).max(4));
        if let Some(character) = u32::try_from(value).ok().and_then(char::from_u32)
            && self.spec.sharp
            && is_printable(character)
        {
            self.put(b" '");
            self.put_char(character);
            self.put(b"'");
        }
        self.pad(start, None);
    }

    /// Writes at least `least` digits, whatever the flags.
    pub fn put_digits(&mut self, value: u64, verb: char, least: usize) {
        let mut buffer = [0; 64];
        let digits = digits(value, verb, &mut buffer);
        self.put_zeros(least.saturating_sub(digits.len()));
        self.put(digits);
    }
}

/// The digits of `value` in the base of `verb`.
#[inline]
pub fn digits(value: u64, verb: char, buffer: &mut [u8; 64]) -> &[u8] {
    match verb {
        'b' => in_base::<2>(value, b"01", buffer),
        'o' | 'O' => in_base::<8>(value, b"01234567", buffer),
        'x' => in_base::<16>(value, b"0123456789abcdef", buffer),
        'X' => in_base::<16>(value, b"0123456789ABCDEF", buffer),
        _ => in_base::<10>(value, b"0123456789", buffer),
    }
}

fn in_base<'a, const BASE: usize>(
    mut value: u64,
    alphabet: &[u8; BASE],
    buffer: &'a mut [u8; 64],
) -> &'a [u8] {
    let mut first = buffer.len();
    loop {
        first -= 1;
        buffer[first] = alphabet[(value % BASE as u64) as usize];
        value /= BASE as u64;
        if value == 0 {
            return &buffer[first..];
        }
    }
}
