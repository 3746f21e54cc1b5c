//! The messages of failed checks, word for word as Go has them.

use abi::{Check, Str};

use super::crash;
use super::errors::{self, ErrorType};
use crate::runtime_error;
use crate::types::text;

#[cold]
#[inline(never)]
pub extern "C" fn fail(check: Check, x: usize, y: usize) -> ! {
    use Check::*;
    let is_unsigned = check as u32 >= UnsignedIndex as u32;
    let x = if is_unsigned { x as i128 } else { x as isize as i128 };
    let slice = |before, limit| out_of_range("slice bounds", [before, limit], x, y);
    let order = |before: &str, after: &str| match x {
        ..0 => slice_order(format_args!("{before}{x}:{after}")),
        _ => slice_order(format_args!("{before}{x}:{y}{after}")),
    };
    let message = match check {
        Index | UnsignedIndex => out_of_range("index", ["", "length"], x, y),
        SliceLength | UnsignedSliceLength => slice(":", "length"),
        SliceCapacity | UnsignedSliceCapacity => slice(":", "capacity"),
        Slice3Length | UnsignedSlice3Length => slice("::", "length"),
        Slice3Capacity | UnsignedSlice3Capacity => slice("::", "capacity"),
        SliceOrder | UnsignedSliceOrder => order("", ""),
        Slice3HighOrder | UnsignedSlice3HighOrder => order(":", ""),
        Slice3LowOrder | UnsignedSlice3LowOrder => order("", ":"),
        SliceToArray => bounds_error(format_args!(
            "cannot convert slice with length {y} to array or pointer to array with length {x}"
        )),
        Nil => "invalid memory address or nil pointer dereference",
        Divide => "integer divide by zero",
        Shift => "negative shift amount",
        MakeSliceLength => "makeslice: len out of range",
        MakeSliceCapacity => "makeslice: cap out of range",
        UnsafeSliceLength => "unsafe.Slice: len out of range",
        UnsafeSliceNil => "unsafe.Slice: ptr is nil and len is not zero",
        UnsafeStringLength => "unsafe.String: len out of range",
        UnsafeStringNil => "unsafe.String: ptr is nil and len is not zero",
        RangeFunction => match x {
            0 => "range function continued iteration after function for loop body returned false",
            2 => "range function continued iteration after loop body panic",
            3 => "range function continued iteration after whole loop exit",
            _ => "range function recovered a loop body panic and did not resume panicking",
        },
        Unreachable => crash::fatal("unreachable code was reached"),
    };
    runtime_error!("{message}")
}

fn out_of_range(what: &str, [before, limit]: [&str; 2], x: i128, y: usize) -> ! {
    if x < 0 {
        bounds_error(format_args!("{what} out of range [{before}{x}]"));
    }
    bounds_error(format_args!("{what} out of range [{before}{x}] with {limit} {y}"))
}

fn slice_order(bounds: core::fmt::Arguments<'_>) -> ! {
    bounds_error(format_args!("slice bounds out of range [{bounds}]"))
}

fn bounds_error(message: core::fmt::Arguments<'_>) -> ! {
    errors::raise(ErrorType::Bounds, format_args!("runtime error: {message}"))
}

/// `type_name` is qualified by its package.
pub extern "C" fn rt_panic_nil_receiver(type_name: Str, method: Str) -> ! {
    let (qualified, method) = (text(type_name), text(method));
    let name_end = qualified.find('[').unwrap_or(qualified.len());
    let bare = &qualified[qualified[..name_end].rfind('.').map_or(0, |dot| dot + 1)..];
    errors::raise(
        ErrorType::Plain,
        format_args!("value method {qualified}.{method} called using nil *{bare} pointer"),
    )
}
