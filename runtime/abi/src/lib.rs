//! The data layouts that compiled code and the runtime agree on.
//!
//! The compiler takes offsets from these types with `offset_of!` and `size_of`; the runtime reads
//! them directly. `docs/runtime.md` lists the entry points that take them.

#![no_std]

mod calls;
mod module;
mod types;

pub use calls::*;
pub use module::*;
pub use types::*;

const _: () = assert!(size_of::<usize>() == 8, "the layouts are those of a 64-bit target");

/// A pointer and a number of elements.
#[repr(C)]
pub struct List<T> {
    pub data: *const T,
    pub len: usize,
}

/// A Go string.
pub type Str = List<u8>;

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub const EMPTY: Self = Self { data: core::ptr::null(), len: 0 };

    pub const fn new(elements: &[T]) -> Self {
        Self { data: elements.as_ptr(), len: elements.len() }
    }

    /// # Safety
    /// Unless the list is empty, `data` must point to `len` elements that live for `'a`.
    pub unsafe fn as_slice<'a>(self) -> &'a [T] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the caller's promise.
        unsafe { core::slice::from_raw_parts(self.data, self.len) }
    }
}

/// A Go slice.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slice {
    pub data: *mut u8,
    pub len: usize,
    pub cap: usize,
}

/// A value of the empty interface. `data` is the value itself if its type has
/// [`Type::DIRECT`], and otherwise points to an immutable copy.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Any {
    pub ty: *const Type,
    pub data: *mut u8,
}

impl Any {
    pub const NIL: Self = Self { ty: core::ptr::null(), data: core::ptr::null_mut() };
}

/// What a func value points to. The captured variables follow, and the code takes a pointer to
/// the closure as its first argument.
#[repr(C)]
pub struct Closure {
    pub code: usize,
}
