//! `make` and `append`.

use abi::{Check, Shape};

use crate::call::Pair;
use crate::heap::{self, MAX_ALLOCATION};
use crate::panic::checks;
use crate::{cold_call, runtime_error};

/// The size of `count` elements, if so many can exist. A negative count is a huge one here.
#[inline]
pub fn array_bytes(element: &Shape, count: usize) -> Option<usize> {
    let bytes = element.size.checked_mul(count)?;
    (bytes <= MAX_ALLOCATION && count <= isize::MAX as usize).then_some(bytes)
}

pub unsafe extern "C" fn rt_make_slice(element: *mut Shape, len: usize, cap: usize) -> *mut u8 {
    match array_bytes(&*element, cap) {
        Some(bytes) if len <= cap => heap::new_array(element, bytes, 0),
        _ if array_bytes(&*element, len).is_none() => checks::fail(Check::MakeSliceLength, 0, 0),
        _ => checks::fail(Check::MakeSliceCapacity, 0, 0),
    }
}

/// Room for `len` bytes, which need not be cleared, and the capacity that `append` would give.
pub extern "C" fn rt_make_bytes(len: usize) -> Pair<*mut u8, usize> {
    if len > MAX_ALLOCATION {
        checks::fail(Check::MakeSliceLength, 0, 0);
    }
    let capacity = heap::go_rounded_size(len, false);
    Pair(heap::new_bytes(capacity, len), capacity)
}

pub unsafe extern "C" fn grow(
    element: *mut Shape,
    data: *const u8,
    len: usize,
    cap: usize,
    added: usize,
) -> Pair<*mut u8, usize> {
    let size = (*element).size;
    let needed = len.saturating_add(added);
    if array_bytes(&*element, needed).is_none() {
        runtime_error!("growslice: len out of range");
    }
    if size == 0 {
        return Pair(heap::zeros(), needed);
    }
    let has_pointers = (*element).pointer_map.len != 0;
    let bytes = heap::go_rounded_size(next_capacity(cap, needed) * size, has_pointers);
    let grown = heap::new_array(element, bytes, len * size);
    grown.copy_from_nonoverlapping(data, len * size);
    Pair(grown, if size.is_power_of_two() { bytes >> size.trailing_zeros() } else { bytes / size })
}

/// Programs can see capacities, so these are Go's: double when small, then ease towards 1.25.
fn next_capacity(old: usize, needed: usize) -> usize {
    if needed > 2 * old {
        return needed;
    }
    if old < 256 {
        return 2 * old;
    }
    let mut capacity = old;
    while capacity < needed {
        capacity += capacity / 4 + 192;
    }
    capacity
}

#[unsafe(naked)]
pub unsafe extern "C" fn rt_cold_grow() {
    cold_call!(grow)
}
