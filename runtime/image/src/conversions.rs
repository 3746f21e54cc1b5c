//! Small conversions for the built-in packages, which would cost build time if written in Go.

use abi::Str;

/// The value of a decimal float, rounded to `bits` bits, or NaN if `text` is not one.
///
/// # Safety
/// `text` must be a Go string.
pub unsafe extern "C" fn rt_parse_float(text: Str, bits: usize) -> f64 {
    // SAFETY: the caller's promise.
    let text = str::from_utf8(unsafe { text.as_slice() }).unwrap_or_default();
    if bits == 32 { text.parse::<f32>().map(f64::from) } else { text.parse() }.unwrap_or(f64::NAN)
}

/// What a Linux error number means, in Go's words.
pub extern "C" fn rt_errno_text(number: usize) -> Str {
    match ERRORS.lines().nth(number) {
        Some(text) if !text.is_empty() => Str::new(text.as_bytes()),
        _ => crate::strings::from_bytes(alloc::format!("errno {number}").as_bytes()),
    }
}

/// Line `n`, from zero, describes error `n`.
const ERRORS: &str = include_str!("errors.txt");
