//! Floats and complex numbers. The digits come from `core::fmt` or `ryu`; the layout is Go's.

use core::fmt::Write;

use super::field::{Field, Spec};

/// No float has more digits than this, before or after the point.
const MAX_DIGITS: usize = 1074;

#[derive(Clone, Copy)]
pub struct Float {
    pub value: f64,
    /// Whether it came from a `float32`, which fewer digits identify.
    pub single: bool,
}

pub fn suits_float(verb: char) -> bool {
    matches!(verb, 'v' | 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'x' | 'X')
}

impl Field {
    pub fn complex(&mut self, real: Float, imaginary: Float, verb: char) {
        self.put(b"(");
        self.float(real, verb);
        self.with(Spec { plus: true, ..self.spec }, |field| field.float(imaginary, verb));
        self.put(b"i)");
    }

    pub fn float(&mut self, float: Float, verb: char) {
        let (spec, start) = (self.spec, self.bytes.len());
        let sign = spec.sign(float.value.is_sign_negative() && !float.value.is_nan());
        self.put(sign);
        if !float.value.is_finite() {
            self.put(match sign {
                _ if float.value.is_nan() => b"NaN",
                b"" => b"+Inf",
                _ => b"Inf",
            });
            return self.pad(start, None);
        }
        let (size, body) = (Float { value: float.value.abs(), ..float }, self.bytes.len());
        let letter =
            |lower: u8| if verb.is_ascii_uppercase() { lower.to_ascii_uppercase() } else { lower };
        let exponent = match verb {
            'b' => Some((b'p', self.binary(size), 1)),
            'x' | 'X' => Some((letter(b'p'), self.hexadecimal_float(size, verb), 2)),
            'e' | 'E' => {
                Some((letter(b'e'), self.scientific(size.value, spec.precision.unwrap_or(6)), 2))
            }
            'f' | 'F' => {
                self.fixed(size.value, spec.precision.unwrap_or(6));
                None
            }
            _ => self.general(size).map(|exponent| (letter(b'e'), exponent, 2)),
        };
        if spec.sharp && verb != 'b' {
            let fills = matches!(verb, 'v' | 'g' | 'G' | 'x');
            self.keep_point(body, if fills { spec.precision.unwrap_or(6) } else { 0 });
        }
        if let Some((letter, exponent, least_digits)) = exponent {
            self.put(&[letter, if exponent < 0 { b'-' } else { b'+' }]);
            self.put_digits(exponent.unsigned_abs().into(), 'd', least_digits);
        }
        self.pad(start, Some(body));
    }

    /// The `#` flag: always a point, and zeros up to `significant` digits.
    fn keep_point(&mut self, body: usize, significant: usize) {
        let written = &self.bytes[body..];
        let digits = written.iter().filter(|&&byte| byte != b'.').skip_while(|&&byte| byte == b'0');
        let digits = digits.count() + usize::from(written == b"0");
        if !written.contains(&b'.') {
            self.put(b".");
        }
        self.put_zeros(significant.saturating_sub(digits));
    }

    fn fixed(&mut self, value: f64, places: usize) {
        if let Some(scaled) = scale_exactly(value, places) {
            self.put_digits(scaled, 'd', places + 1);
            if places > 0 {
                self.bytes.insert(self.bytes.len() - places, b'.');
            }
        } else {
            self.put_rust(format_args!("{value:.*}", places.min(MAX_DIGITS)));
            self.put_zeros(places.saturating_sub(MAX_DIGITS));
        }
    }

    /// Writes `d.ddd` and returns the exponent.
    fn scientific(&mut self, value: f64, places: usize) -> i32 {
        let start = self.bytes.len();
        self.put_rust(format_args!("{value:.*e}", places.min(MAX_DIGITS)));
        let exponent = self.take_exponent(start);
        self.put_zeros(places.saturating_sub(MAX_DIGITS));
        exponent
    }

    /// `%g`: no trailing zeros, and an exponent, which it returns, only if that is large or small.
    fn general(&mut self, float: Float) -> Option<i32> {
        let start = self.bytes.len();
        let precision = self.spec.precision.map(|digits| digits.max(1));
        let written_exponent = match precision {
            Some(digits) => self.scientific(float.value, digits - 1),
            None => {
                let mut buffer = ryu::Buffer::new();
                let shortest = if float.single {
                    buffer.format_finite(float.value as f32)
                } else {
                    buffer.format_finite(float.value)
                };
                self.put(shortest.as_bytes());
                self.take_exponent(start)
            }
        };
        let exponent = written_exponent + self.strip_to_digits(start);
        let count = self.bytes.len() - start;
        if exponent < -4 || exponent >= precision.unwrap_or(6) as i32 {
            if count > 1 {
                self.bytes.insert(start + 1, b'.');
            }
            return Some(exponent);
        }
        match usize::try_from(exponent) {
            Ok(units) if units + 1 < count => self.bytes.insert(start + units + 1, b'.'),
            Ok(units) => self.put_zeros(units + 1 - count),
            Err(_) => drop(
                self.bytes
                    .splice(start..start, b"0.000"[..(1 - exponent) as usize].iter().copied()),
            ),
        }
        None
    }

    /// Reduces the decimal from `start` on to its significant digits, and returns the power of
    /// ten that the first one stood for.
    fn strip_to_digits(&mut self, start: usize) -> i32 {
        let point = self.bytes[start..].iter().position(|&byte| byte == b'.');
        let whole_digits = point.unwrap_or(self.bytes.len() - start);
        if let Some(point) = point {
            self.bytes.remove(start + point);
        }
        let digits = &self.bytes[start..];
        let first = digits.iter().position(|&digit| digit != b'0').unwrap_or(0);
        let last = digits.iter().rposition(|&digit| digit != b'0').unwrap_or(0);
        self.bytes.truncate(start + last + 1);
        self.bytes.drain(start..start + first);
        whole_digits as i32 - first as i32 - 1
    }

    /// Removes the `e-12` from the number at `start`, if it has one, and returns its value.
    fn take_exponent(&mut self, start: usize) -> i32 {
        let Some(at) = self.bytes[start..].iter().rposition(|&byte| byte == b'e') else { return 0 };
        let exponent =
            str::from_utf8(&self.bytes[start + at + 1..]).ok().and_then(|text| text.parse().ok());
        self.bytes.truncate(start + at);
        exponent.unwrap_or(0)
    }

    /// Writes the mantissa as an integer, and returns the power of two.
    fn binary(&mut self, float: Float) -> i32 {
        let (mantissa, exponent) = if float.single {
            decompose((float.value as f32).to_bits().into(), 23, 127)
        } else {
            decompose(float.value.to_bits(), 52, 1023)
        };
        self.put_digits(mantissa, 'd', 1);
        exponent
    }

    /// Writes `0x1.8` and returns the power of two.
    fn hexadecimal_float(&mut self, float: Float, verb: char) -> i32 {
        const FRACTION_DIGITS: usize = 13;
        let (fraction, exponent) = libm::frexp(float.value);
        let mantissa = libm::scalbn(fraction, 53) as u64;
        let needed = FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
        let places = self.spec.precision.unwrap_or(needed);
        let kept = places.min(FRACTION_DIGITS);
        let rounded = shift_rounding(mantissa.into(), 4 * (FRACTION_DIGITS - kept) as u32) as u64;
        let carry = rounded >> (4 * kept + 1);
        self.put(&[b'0', verb as u8]);
        self.put_digits(rounded >> carry, verb, kept + 1);
        if places > 0 {
            self.bytes.insert(self.bytes.len() - kept, b'.');
        }
        self.put_zeros(places - kept);
        if mantissa == 0 { 0 } else { exponent - 1 + carry as i32 }
    }

    fn put_rust(&mut self, text: core::fmt::Arguments<'_>) {
        // Writing to a `Field` cannot fail.
        _ = self.write_fmt(text);
    }
}

impl Write for Field {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}

/// The encoding of a non-negative float as `mantissa × 2^exponent`.
fn decompose(bits: u64, fraction_bits: u32, bias: i32) -> (u64, i32) {
    let biased = (bits >> fraction_bits).max(1);
    (bits - ((biased - 1) << fraction_bits), biased as i32 - bias - fraction_bits as i32)
}

/// `value × 10^places`, correctly rounded, in the usual case that integers can compute it.
fn scale_exactly(value: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(value.to_bits(), 52, 1023);
    let shift = u32::try_from(-exponent).ok().filter(|&shift| shift < 128)?;
    let scale = 10u64.checked_pow(places as u32)?;
    shift_rounding(u128::from(mantissa) * u128::from(scale), shift).try_into().ok()
}

/// `value / 2^shift`, with ties to even.
fn shift_rounding(value: u128, shift: u32) -> u128 {
    if shift == 0 {
        return value;
    }
    (value + (1 << (shift - 1)) - 1 + (value >> shift & 1)) >> shift
}
