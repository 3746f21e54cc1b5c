//! Values that format themselves: `Formatter`, `GoStringer`, `error` and `Stringer`.
//!
//! A method is found by its name and checked by its signature, so a program need not hold the
//! descriptors of those interfaces.

use core::mem;

use abi::{Any, Kind, List, Slice, Type};

use super::Printer;
use super::field::Spec;
use super::value::{Value, bytes, descriptor};
use crate::{call, heap, panic, types};

/// The Go type `fmt.state`, which a `Format` method receives.
#[repr(C)]
struct State {
    written: Slice,
    /// -1 if absent, like `precision`.
    width: isize,
    precision: isize,
    /// For each flag that is set, the bit numbered by its character.
    flags: u64,
}

impl Printer {
    /// Prints `value` through one of its methods, if the verb calls for one that it has.
    pub(super) fn formats_itself(&mut self, value: Value, mut verb: char, outermost: bool) -> bool {
        let ty = value.ty;
        if (ty.methods.len == 0 && verb != 'w')
            || ty.kind == Kind::Interface
            || self.in_bad_verb
            || !value.is_open()
        {
            return false;
        }
        if verb == 'w' {
            if self.wrapped.is_none() || string_method(ty, "Error").is_none() {
                self.bad_verb(value, verb, outermost);
                return true;
            }
            verb = 'v';
        }
        if let Some(code) = format_method(ty) {
            self.call_format(code, value, verb);
            return true;
        }
        let names: &[&str] = match verb {
            _ if self.out.spec.go_syntax => &["GoString"],
            'v' | 's' | 'q' | 'x' | 'X' => &["Error", "String"],
            _ => &[],
        };
        let Some((name, code)) =
            names.iter().find_map(|name| Some((name, string_method(ty, name)?)))
        else {
            return false;
        };
        // SAFETY: the method has the signature `func() string`.
        match panic::catch(|| unsafe { call::go(code, [value.receiver()]) }) {
            Ok([data, len, ..]) => {
                let text = bytes(List { data: data as *const u8, len });
                self.out.string(text, if self.out.spec.go_syntax { 's' } else { verb });
            }
            Err(cause) => self.report_panic(value, verb, name, cause),
        }
        true
    }

    fn call_format(&mut self, code: usize, value: Value, verb: char) {
        let spec = self.out.spec;
        let flags = [
            (b'+', spec.plus || spec.field_names),
            (b'#', spec.sharp || spec.go_syntax),
            (b'-', spec.minus),
            (b' ', spec.space),
            (b'0', spec.zero),
        ];
        // SAFETY: `self.state` is the itab of `*fmt.state`, and `code` is a `Format` method.
        let outcome = unsafe {
            let state =
                heap::new(descriptor(descriptor((*self.state).ty).element).shape).cast::<State>();
            (*state).width = spec.width.map_or(-1, usize::cast_signed);
            (*state).precision = spec.precision.map_or(-1, usize::cast_signed);
            (*state).flags = flags.iter().map(|&(flag, set)| u64::from(set) << flag).sum();
            let arguments = [value.receiver(), self.state as usize, state as usize, verb as usize];
            let outcome = panic::catch(|| call::go(code, arguments));
            self.out.put(bytes(List { data: (*state).written.data, len: (*state).written.len }));
            outcome
        };
        if let Err(cause) = outcome {
            self.report_panic(value, verb, "Format", cause);
        }
    }

    /// `%!v(PANIC=String method: cause)`. A nil receiver is the likely cause, and prints as such.
    fn report_panic(&mut self, value: Value, verb: char, method: &str, cause: Any) {
        if value.kind() == Kind::Pointer && value.is_nil() {
            return self.out.put(b"<nil>");
        }
        if mem::replace(&mut self.in_panic_report, true) {
            panic::raise(cause)
        }
        let spec: Spec = mem::take(&mut self.out.spec);
        self.complain(verb, |printer| {
            ["PANIC=", method, " method: "]
                .iter()
                .for_each(|part| printer.out.put(part.as_bytes()));
            printer.operand(&cause, 'v');
        });
        self.out.spec = spec;
        self.in_panic_report = false;
    }
}

/// The code of the method `name() string`.
fn string_method(ty: &Type, name: &str) -> Option<usize> {
    method(ty, name, 0, &[("", "string")])
}

/// The code of the method `Format(fmt.State, rune)`.
fn format_method(ty: &Type) -> Option<usize> {
    method(ty, "Format", 2, &[("fmt", "State"), ("", "int32")])
}

/// Finds a method whose parameters and results are the types with the given packages and names.
fn method(ty: &Type, name: &str, parameters: usize, wanted: &[(&str, &str)]) -> Option<usize> {
    let method = types::find_method(ty, name.as_bytes())?;
    let signature = descriptor(method.ty);
    // SAFETY: descriptors are never freed.
    let found = unsafe { signature.signature.as_slice() }.iter().map(|&ty| descriptor(ty));
    let found = found.map(|ty| (bytes(ty.package), bytes(ty.name)));
    let wanted = wanted.iter().map(|(package, name)| (package.as_bytes(), name.as_bytes()));
    (signature.length == parameters && found.eq(wanted)).then_some(method.code)
}
