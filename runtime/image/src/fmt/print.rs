//! Prints one operand, by walking its type descriptor.

use core::mem;

use abi::{Any, Kind, List};

use super::Printer;
use super::float::{Float, suits_float};
use super::order::for_each_sorted;
use super::value::{Value, bytes, descriptor};
use crate::scheduler::stack::with_room;

const NIL: &[u8] = b"<nil>";

impl Printer {
    pub(super) fn operand(&mut self, operand: &Any, verb: char) {
        match (Value::of(operand), verb) {
            (None, 'v' | 'T') => self.out.padded(|field| field.put(NIL)),
            (None, _) => self.complain(verb, |printer| printer.out.put(NIL)),
            (Some(value), 'T') => self.out.plain(value.type_name()),
            (Some(value), 'p') if value.pointer().is_some() => _ = self.pointer(value, verb),
            (Some(value), 'p') => self.bad_verb(value, verb, true),
            (Some(value), _) => self.top(value, verb),
        }
    }

    /// An operand itself, where a `reflect.Value` stands for its content.
    fn top(&mut self, value: Value, verb: char) {
        match value.reflected() {
            Some(None) => self.out.put(b"<invalid reflect.Value>"),
            Some(Some(content)) => self.value(content, verb, true),
            None if value.kind() == Kind::Slice && value.type_name() == b"[]uint8" => {
                self.sequence(value, verb, b"[]byte");
            }
            None => self.value(value, verb, true),
        }
    }

    fn value(&mut self, value: Value, verb: char, outermost: bool) {
        if !self.formats_itself(value, verb, outermost)
            && !with_room(|| self.by_kind(value, verb, outermost))
        {
            self.bad_verb(value, verb, false);
        }
    }

    /// Returns false, having written nothing, if the verb does not suit the value.
    fn by_kind(&mut self, value: Value, verb: char, outermost: bool) -> bool {
        if let Some((bits, signed)) = value.integer() {
            return self.out.integer(bits, signed, verb);
        }
        let single = matches!(value.kind(), Kind::Float32 | Kind::Complex64);
        let part = |index: usize| Float { value: value.parts()[index], single };
        match value.kind() {
            Kind::Bool if matches!(verb, 'v' | 't') => {
                self.out
                    .padded(|field| field.put(if value.boolean() { b"true" } else { b"false" }));
            }
            Kind::Float32 | Kind::Float64 if suits_float(verb) => self.out.float(part(0), verb),
            Kind::Complex64 | Kind::Complex128 if suits_float(verb) => {
                self.out.complex(part(0), part(1), verb)
            }
            Kind::String => return self.out.string(value.string(), verb),
            Kind::Array | Kind::Slice => self.sequence(value, verb, value.type_name()),
            Kind::Map => self.map(value, verb),
            Kind::Struct => self.structure(value, verb),
            Kind::Interface => match value.dynamic() {
                Some(content) => self.value(content, verb, false),
                None if self.out.spec.go_syntax => self.typed_nil(value.type_name()),
                None => self.out.put(NIL),
            },
            // Only the outermost pointer is followed, so that cycles end.
            Kind::Pointer
                if outermost && let Some(target) = value.target().filter(is_composite) =>
            {
                self.out.put(b"&");
                self.value(target, verb, false);
            }
            _ => return self.pointer(value, verb),
        }
        true
    }

    fn sequence(&mut self, value: Value, verb: char, type_name: &[u8]) {
        if matches!(verb, 's' | 'q' | 'x' | 'X') && descriptor(value.ty.element).kind == Kind::Uint8
        {
            let (data, len) = value.extent();
            self.out.string(bytes(List { data, len }), verb);
        } else {
            self.bracketed(value, type_name, b"[", b"]", |printer| {
                for (index, element) in value.elements().enumerate() {
                    printer.separate(index);
                    printer.value(element, verb, false);
                }
            });
        }
    }

    fn map(&mut self, map: Value, verb: char) {
        self.bracketed(map, map.type_name(), b"map[", b"]", |printer| {
            let mut index = 0;
            for_each_sorted(map, |key, element| {
                printer.separate(index);
                printer.value(key, verb, false);
                printer.out.put(b":");
                printer.value(element, verb, false);
                index += 1;
            });
        });
    }

    fn structure(&mut self, value: Value, verb: char) {
        self.bracketed(value, value.type_name(), b"{", b"}", |printer| {
            for (index, (name, field)) in value.fields().enumerate() {
                printer.separate(index);
                if printer.out.spec.field_names || printer.out.spec.go_syntax {
                    printer.out.put(name);
                    printer.out.put(b":");
                }
                printer.value(field, verb, false);
            }
        });
    }

    /// Writes `contents` between the brackets, or as a composite literal for `%#v`.
    fn bracketed(
        &mut self,
        value: Value,
        type_name: &[u8],
        open: &[u8],
        close: &[u8],
        contents: impl FnOnce(&mut Self),
    ) {
        let go_syntax = self.out.spec.go_syntax;
        if go_syntax && value.is_nil() {
            return self.typed_nil(type_name);
        }
        if go_syntax {
            self.out.put(type_name);
        }
        self.out.put(if go_syntax { b"{" } else { open });
        contents(self);
        self.out.put(if go_syntax { b"}" } else { close });
    }

    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.out.put(if self.out.spec.go_syntax { b", " } else { b" " });
        }
    }

    fn typed_nil(&mut self, type_name: &[u8]) {
        self.out.put(type_name);
        self.out.put(b"(nil)");
    }

    fn pointer(&mut self, value: Value, verb: char) -> bool {
        let Some(address) = value.pointer().map(|address| address as u64) else { return false };
        match verb {
            'v' if self.out.spec.go_syntax => {
                [b"(", value.type_name(), b")("].iter().for_each(|part| self.out.put(part));
                if address == 0 {
                    self.out.put(b"nil")
                } else {
                    self.out.hexadecimal(address, true)
                }
                self.out.put(b")");
            }
            'v' if address == 0 => self.out.padded(|field| field.put(NIL)),
            'v' | 'p' => self.out.hexadecimal(address, !self.out.spec.sharp),
            'b' | 'o' | 'd' | 'x' | 'X' => return self.out.integer(address, false, verb),
            _ => return false,
        }
        true
    }

    /// `%!d(string=text)`.
    pub(super) fn bad_verb(&mut self, value: Value, verb: char, as_operand: bool) {
        self.complain(verb, |printer| {
            printer.out.put(value.type_name());
            printer.out.put(b"=");
            let outer = mem::replace(&mut printer.in_bad_verb, true);
            if as_operand {
                printer.top(value, 'v')
            } else {
                printer.value(value, 'v', true)
            }
            printer.in_bad_verb = outer;
        });
    }

    /// `%!d(problem)`.
    pub(super) fn complain(&mut self, verb: char, problem: impl FnOnce(&mut Self)) {
        self.out.put(b"%!");
        self.out.put_char(verb);
        self.out.put(b"(");
        problem(self);
        self.out.put(b")");
    }
}

fn is_composite(value: &Value) -> bool {
    matches!(value.kind(), Kind::Array | Kind::Slice | Kind::Struct | Kind::Map)
}
