//! The values of run-time panics. They implement `runtime.Error`.
//!
//! Their descriptors are made here, on first use, so that a program pays no compile time for them.
//! Each value's data word points to its message.

use alloc::boxed::Box;
use core::arch::naked_asm;
use core::fmt::Arguments;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use abi::{Any, Area, Kind, List, Method, Piece, Role, Shape, Str, Type};

use crate::heap::{self, StaticShape};
use crate::lock::Lock;
use crate::{strings, types};

#[derive(Clone, Copy)]
pub enum ErrorType {
    Runtime,
    Plain,
    Bounds,
    Assertion,
    NilPanic,
    Fault,
}

const NAMES: [&str; 6] = [
    "runtime.errorString",
    "runtime.plainError",
    "runtime.boundsError",
    "*runtime.TypeAssertionError",
    "*runtime.PanicNilError",
    "runtime.errorAddressString",
];

static DESCRIPTORS: Lock<[Option<&Type>; NAMES.len()]> = Lock::new([None; _]);
static STRING: StaticShape = StaticShape::new::<Str>(&[1]);
static POINTER: StaticShape = StaticShape::new::<usize>(&[1]);

/// Panics with a message that starts with `runtime error: `.
#[macro_export]
macro_rules! runtime_error {
    ($($format:tt)*) => {
        $crate::panic::errors::raise(
            $crate::panic::errors::ErrorType::Runtime,
            format_args!("runtime error: {}", format_args!($($format)*)),
        )
    };
}

#[cold]
#[inline(never)]
pub fn raise(ty: ErrorType, message: Arguments<'_>) -> ! {
    super::raise(new(ty, message))
}

#[cold]
#[inline(never)]
pub fn raise_plain(message: &str) -> ! {
    raise(ErrorType::Plain, format_args!("{message}"))
}

/// For a goroutine that has called `debug.SetPanicOnFault`.
pub extern "C" fn raise_fault(address: usize) -> ! {
    let message = b"runtime error: invalid memory address or nil pointer dereference";
    // The address lies just before the message, so that the value is a string like the others.
    let both = strings::from_bytes(&[&address.to_ne_bytes()[..], message].concat());
    let text = Str { data: both.data.wrapping_add(size_of::<usize>()), len: message.len() };
    super::raise(with_message(ErrorType::Fault, text))
}

static NIL_PANICS_BY_DEFAULT: AtomicBool = AtomicBool::new(false);

/// For a module from before Go 1.21, in which `recover` gives nil after `panic(nil)`.
pub extern "C" fn allow_nil_panics() {
    NIL_PANICS_BY_DEFAULT.store(true, Relaxed);
}

/// Whether GODEBUG allows them, once the program has changed that variable.
static NIL_PANICS_CHOSEN: Lock<Option<bool>> = Lock::new(None);

pub extern "C" fn note_godebug(settings: Str) {
    *NIL_PANICS_CHOSEN.lock() = Some(allows_nil_panics(types::text(settings)));
}

fn allows_nil_panics(godebug: &str) -> bool {
    let chosen = godebug.rsplit(',').find_map(|setting| setting.strip_prefix("panicnil="));
    chosen.map_or(NIL_PANICS_BY_DEFAULT.load(Relaxed), |it| it == "1")
}

/// What `recover` gives for a panic's value.
pub fn as_recovered(value: Any) -> Any {
    let is_allowed = || {
        let at_start = crate::os::start::environment_variable("GODEBUG").unwrap_or("");
        NIL_PANICS_CHOSEN.lock().unwrap_or_else(|| allows_nil_panics(at_start))
    };
    // SAFETY: the value of a panic has a type.
    let name = types::text(unsafe { (*value.ty).string });
    if name == NAMES[ErrorType::NilPanic as usize] && is_allowed() { Any::NIL } else { value }
}

pub fn nil_panic() -> Any {
    new(ErrorType::NilPanic, format_args!("panic called with nil argument"))
}

pub fn new(ty: ErrorType, message: Arguments<'_>) -> Any {
    with_message(ty, strings::from_bytes(alloc::fmt::format(message).as_bytes()))
}

fn with_message(ty: ErrorType, message: Str) -> Any {
    let ty = *DESCRIPTORS.lock()[ty as usize].get_or_insert_with(|| describe(NAMES[ty as usize]));
    // SAFETY: the shape is that of a string.
    Any { ty, data: unsafe { heap::boxed(STRING.get(), (&raw const message).cast()) } }
}

/// The kind and message of an error that a failed operation raised.
pub fn inspect(value: Any) -> Option<(ErrorType, &'static str)> {
    use ErrorType::{Assertion, Bounds, Fault, Plain, Runtime};
    let is_its_type = |&ty: &ErrorType| {
        DESCRIPTORS.lock()[ty as usize].is_some_and(|it| core::ptr::eq(it, value.ty))
    };
    let ty = [Runtime, Plain, Bounds, Assertion, Fault].into_iter().find(is_its_type)?;
    // SAFETY: the data word of each such value is nil or points to its message.
    Some((ty, types::text(*unsafe { value.data.cast::<Str>().as_ref() }?)))
}

fn blank(kind: Kind, string: &'static str, shape: *mut Shape, flags: u8) -> Box<Type> {
    // SAFETY: unused fields of a descriptor are zero, and the shape is static.
    let (zero, size) = unsafe { (core::mem::zeroed(), (*shape).size) };
    let string = Str::new(string.as_bytes());
    Box::new(Type { size, shape, kind, align: 8, flags, string, ..zero })
}

fn named_string(string: &'static str) -> &'static mut Type {
    let ty = Box::leak(blank(Kind::String, string, STRING.get(), Type::COMPARABLE));
    ty.name = Str::new(string.trim_start_matches("runtime.").as_bytes());
    ty.package = Str::new(b"runtime");
    ty
}

fn describe(string: &'static str) -> &'static Type {
    let ty = match (types::find(string), string.strip_prefix('*')) {
        // SAFETY: descriptors are writable. The compiler may have left out this one's methods.
        (Some(declared), Some(_)) => unsafe { &mut *declared.cast_mut() },
        (None, Some(element)) => {
            let flags = Type::COMPARABLE | Type::PLAIN_MEMORY | Type::DIRECT;
            let pointer = Box::leak(blank(Kind::Pointer, string, POINTER.get(), flags));
            pointer.element = named_string(element);
            pointer
        }
        (_, None) => named_string(string),
    };
    let method = |name: &'static [u8], ty, code: unsafe extern "C" fn()| Method {
        name: Str::new(name),
        package: Str::EMPTY,
        ty,
        code: code as usize,
    };
    let string_type = types::find("string").unwrap_or_else(|| named_string("string"));
    let mut methods = alloc::vec![
        method(b"Error", function("func() string", Some(string_type)), read_message),
        method(b"RuntimeError", function("func()", None), read_message),
    ];
    // A program that lacks this type cannot ask for the method.
    if string == NAMES[ErrorType::Fault as usize]
        && let Some(ty) = types::find("func() uintptr")
    {
        methods.insert(0, method(b"Addr", ty, read_address));
    }
    ty.methods = List::new(methods.leak());
    ty
}

/// The program's own descriptor if it has one, since methods match by the address of their type.
/// It takes nothing, and returns a string or nothing.
fn function(string: &'static str, result: Option<*const Type>) -> *const Type {
    types::find(string).unwrap_or_else(|| {
        let ty = Box::leak(blank(Kind::Func, string, POINTER.get(), Type::DIRECT));
        const fn half(index: u8) -> Piece {
            let (role, area) = (Role::Result, Area::Integer);
            Piece { value: 0, index: index as u32, role, area, offset: 8 * index, size: 8 }
        }
        static STRING_RESULT: [Piece; 2] = [half(0), half(1)];
        ty.signature = List::new(result.as_slice().to_vec().leak());
        ty.convention = List::new(&STRING_RESULT[..2 * ty.signature.len]);
        ty
    })
}

/// The code of `Error`, in Go's convention. It also serves for `RuntimeError`, which does nothing.
#[unsafe(naked)]
unsafe extern "C" fn read_message() {
    naked_asm!("mov rax, [rdi]; mov rcx, [rdi + 8]; ret")
}

/// The code of a fault's `Addr`.
#[unsafe(naked)]
unsafe extern "C" fn read_address() {
    naked_asm!("mov rax, [rdi]; mov rax, [rax - 8]; ret")
}

pub extern "C" fn rt_panic_plain(message: Str) -> ! {
    raise_plain(types::text(message))
}
