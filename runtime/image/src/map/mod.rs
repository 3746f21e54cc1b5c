//! Maps: Swiss tables (Kulukundis, CppCon 2017). This file holds the entry points.
//!
//! `table` probes and grows, `keys` hashes and compares each class of key, and `iterate` keeps
//! Go's promises about a map that changes under a `range`.

pub mod iterate;
mod keys;
mod layout;
mod table;

use core::ptr::null_mut;

use abi::{Str, Type};

pub use self::iterate::for_each;
use self::keys::{Key, with_key};
use self::layout::Layout;
pub use self::table::Map;
use crate::panic::errors::{self, ErrorType};
use crate::{hash, types};

pub unsafe extern "C" fn rt_map_make(ty: *mut Type, hint: isize) -> *mut Map {
    Map::new(Layout::of(ty), hint.max(0) as usize)
}

#[inline(always)]
unsafe fn find(map: *mut Map, key: impl Key) -> *mut u8 {
    let Some(map) = map.as_ref() else { return null_mut() };
    map.check_for_writer("concurrent map read and map write");
    let found = map.find(key, key.hash(map.seed));
    found.map_or(null_mut(), |index| map.slot(index).add(map.value_offset as usize))
}

#[inline(always)]
unsafe fn assign(map: *mut Map, key: impl Key) -> *mut u8 {
    writable(map).assign(key)
}

#[inline(always)]
unsafe fn delete(map: *mut Map, key: impl Key) {
    if let Some(map) = map.as_mut()
        && let Some(index) = map.find(key, key.hash(map.seed))
    {
        map.change(|map| map.remove(index));
    }
}

#[inline(always)]
unsafe fn writable(map: *mut Map) -> &'static mut Map {
    map.as_mut().unwrap_or_else(|| errors::raise_plain("assignment to entry in nil map"))
}

macro_rules! fast_variants {
    ($key:ty, $find:ident, $assign:ident, $delete:ident) => {
        pub unsafe extern "C" fn $find(map: *mut Map, key: $key) -> *mut u8 {
            find(map, key)
        }

        pub unsafe extern "C" fn $assign(map: *mut Map, key: $key) -> *mut u8 {
            assign(map, key)
        }

        pub unsafe extern "C" fn $delete(map: *mut Map, key: $key) {
            delete(map, key)
        }
    };
}

fast_variants!(u32, find_32, assign_32, delete_32);
fast_variants!(u64, find_64, assign_64, delete_64);
fast_variants!(Str, find_string, assign_string, delete_string);

/// Whether the map has entries. If not, this still panics on a key that has no hash.
#[inline(always)]
unsafe fn worth_searching(ty: &Type, map: *mut Map, key: *const u8) -> bool {
    let has_entries = map.as_ref().is_some_and(|map| map.len != 0);
    if !has_entries && let Some(culprit) = hash::find_unhashable(&*ty.key, key) {
        let name = types::text(culprit.string);
        errors::raise(ErrorType::Plain, format_args!("hash of unhashable type: {name}"));
    }
    has_entries
}

pub unsafe extern "C" fn rt_map_find(ty: &Type, map: *mut Map, key: *const u8) -> *mut u8 {
    if !worth_searching(ty, map, key) {
        return null_mut();
    }
    with_key!((*map).layout, key, |key| find(map, key))
}

pub unsafe extern "C" fn rt_map_assign(_: &Type, map: *mut Map, key: *const u8) -> *mut u8 {
    with_key!(writable(map).layout, key, |key| assign(map, key))
}

pub unsafe extern "C" fn rt_map_delete(ty: &Type, map: *mut Map, key: *const u8) {
    if worth_searching(ty, map, key) {
        with_key!((*map).layout, key, |key| delete(map, key));
    }
}

pub unsafe extern "C" fn rt_map_clear(map: Option<&mut Map>) {
    if let Some(map) = map {
        map.change(|map| map.clear());
    }
}

pub unsafe extern "C" fn rt_map_clone(map: Option<&Map>) -> *mut Map {
    map.map_or(null_mut(), |map| map.duplicate())
}
