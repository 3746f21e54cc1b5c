//! Strings and byte slices: plain, quoted and in hexadecimal.

use super::field::Field;
use super::printable::is_printable;

/// Each character of `text`, or `Err` for each byte that is not UTF-8, as Go's `range` sees them.
pub fn runes(mut text: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    core::iter::from_fn(move || {
        let rune = match *text.first()? {
            byte @ ..0x80 => Ok(char::from(byte)),
            byte => {
                text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next().ok_or(byte)
            }
        };
        text = &text[encoded_length(rune)..];
        Some(rune)
    })
}

pub fn encoded_length(rune: Result<char, u8>) -> usize {
    rune.map_or(1, char::len_utf8)
}

impl Field {
    /// Writes a string, or returns false if the verb does not suit one.
    pub fn string(&mut self, text: &[u8], verb: char) -> bool {
        match verb {
            'v' if self.spec.go_syntax => self.quoted(text),
            'v' | 's' => self.plain(text),
            'q' => self.quoted(text),
            'x' | 'X' => self.padded(|field| field.hex_dump(text, verb)),
            _ => return false,
        }
        true
    }

    pub fn plain(&mut self, text: &[u8]) {
        self.padded(|field| field.put(field.truncated(text)));
    }

    fn truncated<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        let Some(limit) = self.spec.precision else { return text };
        &text[..runes(text).take(limit).map(encoded_length).sum()]
    }

    fn quoted(&mut self, text: &[u8]) {
        let text = self.truncated(text);
        let fits_backquotes = |rune| match rune {
            Ok('\t') => true,
            Ok('`' | '\u{feff}') | Err(_) => false,
            Ok(character) => !char::is_ascii_control(&character),
        };
        self.padded(|field| {
            if field.spec.sharp && runes(text).all(fits_backquotes) {
                [b"`", text, b"`"].iter().for_each(|part| field.put(part));
            } else {
                field.quote(text, '"');
            }
        });
    }

    /// Writes a Go literal. The `+` flag keeps it to ASCII.
    pub fn quote(&mut self, text: &[u8], mark: char) {
        self.put_char(mark);
        for rune in runes(text) {
            match rune {
                Ok(character) if character == mark || character == '\\' => {
                    self.put(&[b'\\', character as u8])
                }
                Ok(character)
                    if is_printable(character) && (character.is_ascii() || !self.spec.plus) =>
                {
                    self.put_char(character);
                }
                Ok(control @ '\x07'..='\r') => self.put(&[b'\\', b"abtnvfr"[control as usize - 7]]),
                Ok(control @ ..='\x7f') => self.escape(b"\\x", control.into(), 2),
                Ok(narrow @ ..='\u{ffff}') => self.escape(b"\\u", narrow.into(), 4),
                Ok(wide) => self.escape(b"\\U", wide.into(), 8),
                Err(byte) => self.escape(b"\\x", byte.into(), 2),
            }
        }
        self.put_char(mark);
    }

    fn escape(&mut self, prefix: &[u8], value: u64, digits: usize) {
        self.put(prefix);
        self.put_digits(value, 'x', digits);
    }

    fn hex_dump(&mut self, text: &[u8], verb: char) {
        let spec = self.spec;
        let alphabet = if verb == 'x' { b"0123456789abcdef" } else { b"0123456789ABCDEF" };
        for (index, &byte) in text.iter().take(spec.precision.unwrap_or(usize::MAX)).enumerate() {
            if spec.space && index > 0 {
                self.put(b" ");
            }
            if spec.sharp && (spec.space || index == 0) {
                self.put(&[b'0', verb as u8]);
            }
            self.put(&[alphabet[usize::from(byte >> 4)], alphabet[usize::from(byte & 15)]]);
        }
    }
}
