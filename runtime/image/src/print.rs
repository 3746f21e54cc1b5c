//! `print` and `println`, and the runtime's own messages. All go to standard error, unbuffered.

use alloc::format;
use core::fmt::{self, Display, Formatter, LowerExp};
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicIsize};

use abi::Str;

use crate::sys;

#[macro_export]
macro_rules! report {
    ($($format:tt)*) => { $crate::print::formatted(format_args!($($format)*)) };
}

/// The file that `debug.SetCrashOutput` has named, or -1, and whether the crash has begun.
static CRASH_OUTPUT: AtomicIsize = AtomicIsize::new(-1);
static IS_CRASHING: AtomicBool = AtomicBool::new(false);

/// Returns the file that it replaces.
pub extern "C" fn set_crash_output(file: isize) -> isize {
    CRASH_OUTPUT.swap(file, Relaxed)
}

pub fn copy_to_crash_output() {
    IS_CRASHING.store(true, Relaxed);
}

pub fn bytes(text: &[u8]) {
    sys::write_all(2, text);
    if let (file @ 0.., true) = (CRASH_OUTPUT.load(Relaxed), IS_CRASHING.load(Relaxed)) {
        sys::write_all(file as usize, text);
    }
}

/// Allocates nothing, so that it can report a lack of memory.
pub fn formatted(message: fmt::Arguments<'_>) {
    struct Buffer {
        bytes: [u8; 256],
        len: usize,
    }
    impl fmt::Write for Buffer {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for &byte in text.as_bytes() {
                if self.len == self.bytes.len() {
                    bytes(&self.bytes);
                    self.len = 0;
                }
                self.bytes[self.len] = byte;
                self.len += 1;
            }
            Ok(())
        }
    }
    let mut buffer = Buffer { bytes: [0; _], len: 0 };
    _ = fmt::write(&mut buffer, message);
    bytes(&buffer.bytes[..buffer.len]);
}

/// Shows the shortest digits that identify a float, as Go's `%g` does. `{:+}` forces a sign.
pub struct Float<T>(pub T);

impl<T: Copy + Display + LowerExp + Into<f64>> Display for Float<T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let value: f64 = self.0.into();
        if value == f64::INFINITY
            || (out.sign_plus() && (value.is_nan() || value.is_sign_positive()))
        {
            out.write_str("+")?;
        }
        let scientific = format!("{:e}", self.0);
        let parts = scientific.split_once('e');
        match parts.and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
            Some((_, -4..6)) => write!(out, "{}", self.0),
            Some((digits, power)) => write!(out, "{digits}e{power:+03}"),
            None => out.write_str(&scientific.replace("inf", "Inf")),
        }
    }
}

pub extern "C" fn boolean(value: u8) {
    report!("{}", value != 0);
}

pub extern "C" fn int(value: i64) {
    report!("{value}");
}

pub extern "C" fn uint(value: u64) {
    report!("{value}");
}

pub extern "C" fn rt_print_pointer(value: usize) {
    report!("{value:#x}");
}

pub unsafe extern "C" fn rt_print_string(text: Str) {
    bytes(text.as_slice());
}

pub extern "C" fn float32(value: f32) {
    report!("{}", Float(value));
}

pub extern "C" fn float64(value: f64) {
    report!("{}", Float(value));
}

pub extern "C" fn complex64(real: f32, imaginary: f32) {
    report!("({}{:+}i)", Float(real), Float(imaginary));
}

pub extern "C" fn complex128(real: f64, imaginary: f64) {
    report!("({}{:+}i)", Float(real), Float(imaginary));
}

pub extern "C" fn rt_print_slice(data: usize, len: usize, cap: usize) {
    report!("[{len}/{cap}]{data:#x}");
}

pub extern "C" fn rt_print_interface(ty: usize, data: usize) {
    report!("({ty:#x},{data:#x})");
}

pub extern "C" fn rt_print_space() {
    bytes(b" ");
}

pub extern "C" fn rt_print_newline() {
    bytes(b"\n");
}
