//! Reading type descriptors.

use abi::{Any, Itab, Kind, Method, Str, Type};

use crate::os::start::module;

/// Every descriptor that the compiler made.
pub fn all() -> &'static [*const Type] {
    // SAFETY: the linker wrote the list.
    unsafe { module().types.as_slice() }
}

/// A name from a descriptor or from the module's tables.
pub fn text(name: Str) -> &'static str {
    // SAFETY: such names are never freed.
    str::from_utf8(unsafe { name.as_slice() }).unwrap_or("?")
}

/// A string constant of the built-in packages.
#[inline(always)]
pub fn constant_text(constant: Str) -> &'static str {
    // SAFETY: such constants are ASCII, and are never freed.
    unsafe { str::from_utf8_unchecked(constant.as_slice()) }
}

/// The compiler's descriptor for the type that prints as `string`.
pub fn find(string: &str) -> Option<*const Type> {
    // SAFETY: descriptors are never freed.
    all().iter().copied().find(|&ty| text(unsafe { (*ty).string }) == string)
}

pub fn methods(ty: &Type) -> &'static [Method] {
    // SAFETY: descriptors are never freed.
    unsafe { ty.methods.as_slice() }
}

/// Finds an exported method.
pub fn find_method(ty: &Type, name: &[u8]) -> Option<&'static Method> {
    // SAFETY: names are never freed.
    methods(ty).iter().find(|method| unsafe { method.name.as_slice() } == name)
}

/// Reads the value at `address`, of the interface type `ty`.
pub unsafe fn read_interface(ty: &Type, address: *const u8) -> Any {
    debug_assert!(ty.kind == Kind::Interface);
    let mut value = address.cast::<Any>().read();
    if ty.methods.len != 0 && !value.ty.is_null() {
        value.ty = (*value.ty.cast::<Itab>()).ty;
    }
    value
}

/// Where the value that a non-nil interface holds is.
pub unsafe fn value_address(value: &Any) -> *const u8 {
    if (*value.ty).has(Type::DIRECT) { (&raw const value.data).cast() } else { value.data }
}
