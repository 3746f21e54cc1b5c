//! Reads a format: `%[flags][[n]][width][.[[n]]precision][[n]]verb`.

use core::mem;

use abi::Any;

use super::Printer;
use super::field::Spec;
use super::text::{encoded_length, runes};
use super::value::Value;

/// A larger width, precision or index is taken for a mistake.
const LARGEST_NUMBER: usize = 1_000_000;

struct Reader<'a> {
    rest: &'a [u8],
    operands: &'a [Any],
    /// The operand that the next verb or `*` takes.
    next: usize,
    /// With explicit indexes, leaving an operand unused is no mistake.
    uses_indexes: bool,
    /// Whether the directive in hand has a misplaced or impossible index.
    bad_index: bool,
}

impl Printer {
    pub(super) fn template(&mut self, format: &[u8], operands: &[Any]) {
        let mut reader =
            Reader { rest: format, operands, next: 0, uses_indexes: false, bad_index: false };
        loop {
            let literal = reader.rest.iter().take_while(|&&byte| byte != b'%').count();
            self.out.put(reader.take(literal));
            if !reader.eat(b'%') {
                break;
            }
            self.out.spec = self.read_spec(&mut reader);
            match reader.verb() {
                Some(verb) => self.directive(verb, &mut reader),
                None => self.out.put(b"%!(NOVERB)"),
            }
        }
        if !reader.uses_indexes && reader.next < operands.len() {
            self.report_extra(&operands[reader.next..]);
        }
    }

    /// Reads everything between the `%` and the verb.
    fn read_spec(&mut self, reader: &mut Reader<'_>) -> Spec {
        let mut spec = reader.flags();
        reader.bad_index = false;
        if reader.rest.first().is_some_and(u8::is_ascii_alphabetic) {
            return spec;
        }
        let mut index_pending = reader.index();
        if reader.eat(b'*') {
            index_pending = false;
            match reader.star() {
                Some(width) => {
                    spec.width = Some(width.unsigned_abs());
                    spec.minus |= width < 0;
                    spec.zero &= width >= 0;
                }
                None => self.out.put(b"%!(BADWIDTH)"),
            }
        } else {
            spec.width = leading_number(&mut reader.rest);
            reader.bad_index |= index_pending && spec.width.is_some();
        }
        if reader.rest.len() > 1 && reader.eat(b'.') {
            reader.bad_index |= index_pending;
            index_pending = reader.index();
            if reader.eat(b'*') {
                index_pending = false;
                spec.precision = reader.star().and_then(|precision| precision.try_into().ok());
                if spec.precision.is_none() {
                    self.out.put(b"%!(BADPREC)");
                }
            } else {
                spec.precision = leading_number(&mut reader.rest).or(Some(0));
            }
        }
        if !index_pending {
            reader.index();
        }
        spec
    }

    fn directive(&mut self, verb: char, reader: &mut Reader<'_>) {
        match reader.operands.get(reader.next) {
            _ if verb == '%' => self.out.put(b"%"),
            _ if reader.bad_index => self.complain(verb, |printer| printer.out.put(b"BADINDEX")),
            None => self.complain(verb, |printer| printer.out.put(b"MISSING")),
            Some(operand) => {
                if matches!(verb, 'v' | 'w') {
                    let spec = &mut self.out.spec;
                    spec.go_syntax = mem::take(&mut spec.sharp);
                    spec.field_names = mem::take(&mut spec.plus);
                }
                if let ('w', Some(wrapped)) = (verb, &mut self.wrapped) {
                    wrapped.push(reader.next as u32);
                }
                self.operand(operand, verb);
                reader.next += 1;
            }
        }
    }

    fn report_extra(&mut self, operands: &[Any]) {
        self.out.spec = Spec::default();
        for (index, operand) in operands.iter().enumerate() {
            self.out.put(if index == 0 { b"%!(EXTRA " } else { b", " });
            if let Some(value) = Value::of(operand) {
                self.out.put(value.type_name());
                self.out.put(b"=");
            }
            self.operand(operand, 'v');
        }
        self.out.put(b")");
    }
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(count);
        taken
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        self.take(found.into());
        found
    }

    fn flags(&mut self) -> Spec {
        let mut spec = Spec::default();
        loop {
            match self.rest.first() {
                Some(b'+') => spec.plus = true,
                Some(b'-') => spec.minus = true,
                Some(b'#') => spec.sharp = true,
                Some(b' ') => spec.space = true,
                Some(b'0') => spec.zero = true,
                _ => return spec,
            }
            self.take(1);
        }
    }

    /// Reads `[n]`, if it is next, and reports whether it was well formed.
    fn index(&mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.uses_indexes = true;
        let close = self.rest.iter().position(|&byte| byte == b']').filter(|_| self.rest.len() > 1);
        let number = close.and_then(|close| {
            let mut inside = &self.take(close + 1)[..close];
            leading_number(&mut inside).filter(|_| inside.is_empty())
        });
        match number {
            Some(number) if (1..=self.operands.len()).contains(&number) => self.next = number - 1,
            _ => self.bad_index = true,
        }
        number.is_some()
    }

    /// Takes the operand of a `*`.
    fn star(&mut self) -> Option<isize> {
        let operand = self.operands.get(self.next)?;
        self.next += 1;
        let (bits, signed) = Value::of(operand)?.integer()?;
        let number = bits as isize;
        ((signed || number >= 0) && number.unsigned_abs() <= LARGEST_NUMBER).then_some(number)
    }

    fn verb(&mut self) -> Option<char> {
        let rune = runes(self.rest).next()?;
        self.take(encoded_length(rune));
        Some(rune.unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

/// Takes the digits at the start of `text`. A number that runs on too long takes all of it.
fn leading_number(text: &mut &[u8]) -> Option<usize> {
    let mut number = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        if number > Some(LARGEST_NUMBER) {
            *text = &[];
            return None;
        }
        number = Some(number.unwrap_or(0) * 10 + usize::from(digit - b'0'));
        *text = rest;
    }
    number
}
