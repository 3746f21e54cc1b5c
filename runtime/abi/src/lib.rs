//! The data layouts that compiled code and the runtime agree on.
//!
//! The compiler takes offsets from these types with `offset_of!` and `size_of`; the runtime reads
//! them directly. [`routines`] lists the entry points that take them.

#![no_std]

mod calls;
mod module;
mod routine;
mod table;
mod types;

pub use calls::*;
pub use module::*;
pub use routine::*;
pub use types::*;

/// A record's fields use these in place of `usize`, `*const T` and `*mut T`. So they have the
/// target's eight bytes even where the compiler itself runs on 32 bits, as it does in a browser.
#[cfg(target_pointer_width = "64")]
mod words {
    pub type Word = usize;
    pub type Ptr<T> = *const T;
    pub type Mut<T> = *mut T;
}

#[cfg(not(target_pointer_width = "64"))]
mod words {
    pub type Word = u64;
    pub type Ptr<T> = (u64, core::marker::PhantomData<*const T>);
    pub type Mut<T> = Ptr<T>;
}

pub use words::*;

const _: () = assert!(align_of::<Word>() == 8, "the layouts are those of x86-64");

/// A pointer and a number of elements.
#[repr(C)]
pub struct List<T> {
    pub data: Ptr<T>,
    pub len: Word,
}

/// A Go string.
pub type Str = List<u8>;

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

#[cfg(target_pointer_width = "64")]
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
    pub data: Mut<u8>,
    pub len: Word,
    pub cap: Word,
}

/// A value of the empty interface. `data` is the value itself if its type has
/// [`Type::DIRECT`], and otherwise points to an immutable copy.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Any {
    pub ty: Ptr<Type>,
    pub data: Mut<u8>,
}

#[cfg(target_pointer_width = "64")]
impl Any {
    pub const NIL: Self = Self { ty: core::ptr::null(), data: core::ptr::null_mut() };
}

/// What a func value points to. The captured variables follow, and the code takes a pointer to
/// the closure as its first argument.
#[repr(C)]
pub struct Closure {
    pub code: Word,
}
