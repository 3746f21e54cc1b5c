//! `range` over a map.
//!
//! Go promises that each entry which stays in the map is seen exactly once, with its latest
//! element, and that a deleted entry is not seen. The iterator walks the table that the map had at
//! the start. If the map has since moved to another, it looks each key up there.

use core::mem::MaybeUninit;

use super::table::{GROUP, Group, Map};
use crate::equal;
use crate::os::random;

/// An `abi::MapIterator` as the runtime sees it.
#[repr(C)]
pub struct Cursor {
    key: *const u8,
    value: *const u8,
    map: *const Map,
    control: *const u8,
    slots: *const u8,
    /// Counts from a random slot up to `end`, and is masked before use.
    position: usize,
    end: usize,
    /// The logarithm of the number of control bytes.
    size_bits: u32,
    generation: u32,
}

const _: () = assert!(size_of::<Cursor>() == size_of::<abi::MapIterator>());

pub unsafe extern "C" fn start(cursor: *mut Cursor, map: *const Map) {
    cursor.write_bytes(0, 1);
    let Some(map) = map.as_ref().filter(|map| map.len != 0) else { return };
    let size = map.group_mask + GROUP;
    let position = random::below(size.min(2 * map.len.max(4)).max(map.group_mask));
    *cursor = Cursor {
        map,
        control: map.control,
        slots: map.slots,
        position,
        end: position + size,
        size_bits: size.ilog2(),
        generation: map.generation,
        ..*cursor
    };
}

pub unsafe extern "C" fn next(cursor: &mut Cursor) -> usize {
    let Some(index) = cursor.next_full() else { return 0 };
    let map = &*cursor.map;
    map.check_for_writer("concurrent map iteration and map write");
    if !core::ptr::eq(cursor.control, map.control) {
        return cursor.follow_moved_entry(index);
    }
    cursor.stand_at(map.slot(index))
}

impl Cursor {
    #[inline(always)]
    unsafe fn next_full(&mut self) -> Option<usize> {
        let mask = (1 << self.size_bits) - 1;
        let mut position = self.position;
        while position < self.end {
            let group = Group::at(self.control, position & mask & !(GROUP - 1));
            let ahead = group.full() >> (position % GROUP);
            if ahead != 0 {
                position += ahead.trailing_zeros() as usize;
                self.position = position + 1;
                return (position < self.end).then_some(position & mask);
            }
            position = (position | (GROUP - 1)) + 1;
        }
        self.position = position;
        None
    }

    #[inline(always)]
    unsafe fn stand_at(&mut self, slot: *const u8) -> usize {
        self.key = slot;
        self.value = slot.add((*self.map).value_offset as usize);
        1
    }

    #[cold]
    #[inline(never)]
    unsafe fn follow_moved_entry(&mut self, first: usize) -> usize {
        let map = &*self.map;
        // After `clear` every entry is a new one, and those may be skipped.
        let mut index = Some(first).filter(|_| self.generation == map.generation);
        while let Some(old) = index.map(|index| self.slots.add(index * map.slot_size as usize)) {
            // A key that holds a NaN cannot be found, but neither can it be changed or deleted.
            if !equal::values(map.layout.key, old, old) {
                return self.stand_at(old);
            }
            if let Some(slot) = map.look_up(old) {
                return self.stand_at(slot);
            }
            index = self.next_full();
        }
        0
    }
}

/// Calls `visit` with the address of each key and of its element.
pub unsafe fn for_each(map: *const u8, mut visit: impl FnMut(*const u8, *const u8)) {
    let mut cursor = MaybeUninit::uninit();
    start(cursor.as_mut_ptr(), map.cast());
    let cursor = cursor.assume_init_mut();
    while next(cursor) != 0 {
        visit(cursor.key, cursor.value);
    }
}
