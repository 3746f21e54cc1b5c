//! The classes of keys. The table's code is compiled once for each.

use abi::{Str, Type};

use crate::memory::load;
use crate::{equal, hash, strings};

pub trait Key: Copy {
    /// Whether equal keys can differ, as 0.0 and -0.0 do, so that assigning must store the new one.
    const OVERWRITES: bool = false;

    unsafe fn read(ty: &'static Type, address: *const u8) -> Self;
    unsafe fn hash(self, seed: u64) -> u64;
    unsafe fn is_at(self, slot: *const u8) -> bool;

    unsafe fn store(self, slot: *mut u8) {
        slot.cast::<Self>().write_unaligned(self);
    }
}

/// Evaluates `$body` with the key at `$address`, read as the class that `$layout` names.
macro_rules! with_key {
    ($layout:expr, $address:expr, |$key:ident| $body:expr) => {{
        use $crate::map::keys::{Key, OtherKey};
        use $crate::map::layout::KeyClass;
        let layout = $layout;
        macro_rules! read_as {
            ($class:ty) => {{
                let $key = <$class>::read(layout.key, $address);
                $body
            }};
        }
        match layout.class {
            KeyClass::Bits32 => read_as!(u32),
            KeyClass::Bits64 => read_as!(u64),
            KeyClass::String => read_as!(abi::Str),
            KeyClass::Other => read_as!(OtherKey),
        }
    }};
}
pub(super) use with_key;

trait Word: Copy + Eq + Into<u64> {}
impl Word for u32 {}
impl Word for u64 {}

impl<T: Word> Key for T {
    unsafe fn read(_: &Type, address: *const u8) -> Self {
        load(address, 0)
    }

    unsafe fn hash(self, seed: u64) -> u64 {
        hash::word(self.into(), seed)
    }

    unsafe fn is_at(self, slot: *const u8) -> bool {
        self == load(slot, 0)
    }
}

impl Key for Str {
    unsafe fn read(_: &Type, address: *const u8) -> Self {
        load(address, 0)
    }

    #[inline(always)]
    unsafe fn hash(self, seed: u64) -> u64 {
        hash::bytes(self.data, self.len, seed)
    }

    #[inline(always)]
    unsafe fn is_at(self, slot: *const u8) -> bool {
        strings::equal(self, load(slot, 0))
    }
}

/// A key that is hashed and compared by walking its descriptor.
#[derive(Clone, Copy)]
pub struct OtherKey {
    ty: &'static Type,
    address: *const u8,
}

impl Key for OtherKey {
    const OVERWRITES: bool = true;

    unsafe fn read(ty: &'static Type, address: *const u8) -> Self {
        Self { ty, address }
    }

    #[inline(always)]
    unsafe fn hash(self, seed: u64) -> u64 {
        hash::value(self.ty, self.address, seed)
    }

    #[inline(always)]
    unsafe fn is_at(self, slot: *const u8) -> bool {
        equal::values(self.ty, self.address, slot)
    }

    unsafe fn store(self, slot: *mut u8) {
        slot.copy_from(self.address, self.ty.size);
    }
}
