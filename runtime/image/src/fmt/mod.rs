//! The engine behind package `fmt`'s print family.
//!
//! It is precompiled so that printing costs a build next to nothing. [`template`] reads the format,
//! [`print`] walks each operand by its type descriptor, [`methods`] lets a value format itself,
//! and [`number`], [`float`] and [`text`] write the leaves into a [`Field`].

mod field;
mod float;
mod methods;
mod number;
mod order;
mod print;
mod printable;
mod template;
mod text;
mod value;

use alloc::vec::Vec;

use abi::{Any, Itab, Kind, List, Slice, Str};

use field::Field;

use crate::scheduler::processor;

/// Buffers up to this size are kept for the next call.
const KEPT_BUFFER: usize = 64 << 10;

/// The Go type `fmt.workspace`.
#[repr(C)]
pub struct Workspace {
    /// Receives the output of [`rt_fmt_bytes`].
    text: Slice,
    /// Receives the indexes of the operands of `%w`, as `int32`.
    wrapped: Slice,
    /// A nil `*fmt.state` as a `fmt.State`.
    state: *const Itab,
}

/// The Go constants of type `fmt.style`.
const PLAIN: usize = 0;
const LINE: usize = 1;
const ERROR: usize = 3;

struct Printer {
    out: Field,
    state: *const Itab,
    /// The operands of `%w`, if that verb is allowed.
    wrapped: Option<Vec<u32>>,
    /// While it reports a bad verb, the printer calls no methods, for they might fail in turn.
    in_bad_verb: bool,
    in_panic_report: bool,
}

/// Formats into a new string.
///
/// # Safety
/// The arguments must be valid Go values.
pub unsafe extern "C" fn rt_fmt_string(
    workspace: *mut Workspace,
    style: usize,
    format: Str,
    operands: List<Any>,
    _capacity: usize,
) -> Str {
    // SAFETY: the caller's promise.
    unsafe { render(workspace, style, format, operands, crate::strings::from_bytes) }
}

/// Formats into `workspace.text`.
///
/// # Safety
/// The arguments must be valid Go values.
pub unsafe extern "C" fn rt_fmt_bytes(
    workspace: *mut Workspace,
    style: usize,
    format: Str,
    operands: List<Any>,
    _capacity: usize,
) {
    // SAFETY: the caller's promise. No Go code runs while `text` is borrowed.
    unsafe {
        render(workspace, style, format, operands, |text| overwrite(&mut (*workspace).text, text))
    }
}

unsafe fn render<T>(
    workspace: *mut Workspace,
    style: usize,
    format: Str,
    operands: List<Any>,
    deliver: impl FnOnce(&[u8]) -> T,
) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let mut printer = Printer {
            out: Field::new(processor().spare_text.take()),
            state: (*workspace).state,
            wrapped: (style == ERROR).then(Vec::new),
            in_bad_verb: false,
            in_panic_report: false,
        };
        match style {
            PLAIN | LINE => printer.list(operands.as_slice(), style == LINE),
            _ => printer.template(format.as_slice(), operands.as_slice()),
        }
        if let Some(mut wrapped) = printer.wrapped {
            wrapped.sort_unstable();
            overwrite(&mut (*workspace).wrapped, &wrapped);
        }
        let result = deliver(&printer.out.bytes);
        if printer.out.bytes.capacity() <= KEPT_BUFFER {
            printer.out.bytes.clear();
            processor().spare_text.set(printer.out.bytes);
        }
        result
    }
}

/// Makes a Go slice of pointer-free elements hold `elements`, in its own array if they fit.
unsafe fn overwrite<T>(slice: &mut Slice, elements: &[T]) {
    if slice.cap < elements.len() || slice.cap > KEPT_BUFFER {
        slice.cap = elements.len().max(64).next_multiple_of(64);
        slice.data = crate::heap::new_bytes(slice.cap * size_of::<T>(), 0);
    }
    slice.len = elements.len();
    // SAFETY: the array has room for `elements`.
    unsafe { slice.data.cast::<T>().copy_from_nonoverlapping(elements.as_ptr(), elements.len()) };
}

impl Printer {
    /// `Println` spaces all its operands, and `Print` those where neither neighbour is a string.
    fn list(&mut self, operands: &[Any], line: bool) {
        let is_string =
            |operand| value::Value::of(operand).is_some_and(|value| value.kind() == Kind::String);
        for (index, operand) in operands.iter().enumerate() {
            if index > 0 && (line || !(is_string(operand) || is_string(&operands[index - 1]))) {
                self.out.put(b" ");
            }
            self.operand(operand, 'v');
        }
        if line {
            self.out.put(b"\n");
        }
    }
}
