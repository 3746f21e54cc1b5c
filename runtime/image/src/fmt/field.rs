//! The output, with the flags, width and precision of the verb in hand.
//!
//! Each leaf is written first and padded afterwards, so nothing has to be measured twice.

use alloc::vec::Vec;
use core::iter::repeat_n;

#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub plus: bool,
    pub minus: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
    /// `%+v`, where the flag does not ask for a sign.
    pub field_names: bool,
    /// `%#v`, where the flag does not ask for an alternate form.
    pub go_syntax: bool,
    pub width: Option<usize>,
    pub precision: Option<usize>,
}

impl Spec {
    pub fn pads_with_zeros(&self) -> bool {
        self.zero && !self.minus
    }

    pub fn sign(&self, negative: bool) -> &'static [u8] {
        match self {
            _ if negative => b"-",
            Spec { plus: true, .. } => b"+",
            Spec { space: true, .. } => b" ",
            _ => b"",
        }
    }
}

pub struct Field {
    pub bytes: Vec<u8>,
    pub spec: Spec,
}

impl Field {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, spec: Spec::default() }
    }

    #[inline]
    pub fn put(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
    }

    pub fn put_char(&mut self, character: char) {
        self.put(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    pub fn put_zeros(&mut self, count: usize) {
        self.bytes.extend(repeat_n(b'0', count));
    }

    /// Pads what `write` writes, with zeros if the flag asks for them.
    pub fn padded(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        write(self);
        self.pad(start, Some(start));
    }

    /// Pads everything from `start` to the width. Zeros, if allowed, go at `zeros_at`.
    #[inline]
    pub fn pad(&mut self, start: usize, zeros_at: Option<usize>) {
        if let Some(width) = self.spec.width {
            self.pad_to(width, start, zeros_at);
        }
    }

    fn pad_to(&mut self, width: usize, start: usize, zeros_at: Option<usize>) {
        let missing =
            width.saturating_sub(super::text::runes(&self.bytes[start..]).take(width).count());
        let end = self.bytes.len();
        let (at, filler) = match zeros_at {
            _ if self.spec.minus => (end, b' '),
            Some(at) if self.spec.zero => (at, b'0'),
            _ => (start, b' '),
        };
        self.bytes.resize(end + missing, filler);
        self.bytes.copy_within(at..end, at + missing);
        self.bytes[at..at + missing].fill(filler);
    }

    /// Runs `write` under changed flags.
    pub fn with(&mut self, spec: Spec, write: impl FnOnce(&mut Self)) {
        let saved = core::mem::replace(&mut self.spec, spec);
        write(self);
        self.spec = saved;
    }
}
