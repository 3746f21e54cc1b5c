//! The hash table.
//!
//! Each slot has a control byte: empty, deleted, or seven bits of its key's hash. A search compares
//! a group of sixteen such bytes at once, and ends at the first group that has an empty one.
//!
//! Entries never move within a table. Growing makes a new one and leaves the old one as it was,
//! which iterators rely on. A free slot is all zeros, so a new element needs no clearing.

use core::arch::x86_64::{__m128i, _mm_movemask_epi8, _mm_set1_epi8, _mm_setzero_si128};
use core::mem::offset_of;

use super::keys::{Key, with_key};
use super::layout::Layout;
use crate::heap::{self, StaticShape};
use crate::memory::{load, matching_bytes};
use crate::os::random;
use crate::panic::crash;

pub const GROUP: usize = 16;
/// The first table has this many slots. Its control bytes are in the header, and the upper half of
/// them stays empty.
const SMALL: usize = 8;

const EMPTY: u8 = 0;
const DELETED: u8 = 1;
const FULL: u8 = 0x80;

#[repr(C)]
pub struct Map {
    pub len: usize,
    pub control: *mut u8,
    /// Null until the first insertion.
    pub slots: *mut u8,
    /// The number of control bytes, less [`GROUP`]: masks an index to the start of a group.
    pub group_mask: usize,
    pub seed: u64,
    pub slot_size: u32,
    pub value_offset: u32,
    /// How many more empty slots may be filled.
    room: usize,
    pub layout: &'static Layout,
    /// Counts calls of `clear`.
    pub generation: u32,
    /// Set during a change. Whoever finds it so is in a race, which must not go on.
    is_changing: bool,
    small_control: [u8; GROUP],
}

const _: () = assert!(offset_of!(Map, len) == abi::MAP_LEN_OFFSET);

static HEADER: StaticShape = StaticShape::new::<Map>(&[0b110]);

/// The positions of the set bits, lowest first.
pub fn positions(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

#[derive(Clone, Copy)]
pub struct Group(__m128i);

impl Group {
    pub unsafe fn at(control: *const u8, index: usize) -> Self {
        Self(load(control, index))
    }

    pub unsafe fn full(self) -> u32 {
        _mm_movemask_epi8(self.0) as u32
    }

    unsafe fn free(self) -> u32 {
        self.full() ^ 0xffff
    }

    unsafe fn matching(self, hash: u64) -> u32 {
        matching_bytes(self.0, _mm_set1_epi8(tag(hash) as i8))
    }

    unsafe fn has_empty(self) -> bool {
        matching_bytes(self.0, _mm_setzero_si128()) != 0
    }
}

fn tag(hash: u64) -> u8 {
    (hash >> 56) as u8 | FULL
}

/// How many entries a table of `capacity` slots may hold.
fn load_limit(capacity: usize) -> usize {
    if capacity <= SMALL { capacity } else { capacity / 8 * 7 }
}

impl Map {
    pub unsafe fn new(layout: &'static Layout, hint: usize) -> *mut Self {
        let header = heap::new(HEADER.get()).cast::<Self>();
        (&raw mut (*header).layout).write(layout);
        let map = &mut *header;
        map.control = map.small_control.as_mut_ptr();
        map.seed = random::next();
        map.slot_size = layout.slot_size as u32;
        map.value_offset = layout.value_offset as u32;
        // A hint that could never be met is ignored, as in Go.
        if hint > SMALL && hint.saturating_mul(layout.slot_size + 1) < 1 << 36 {
            map.allocate_table((hint.div_ceil(7) * 8).next_power_of_two());
        }
        header
    }

    /// Call before reading.
    #[inline(always)]
    pub fn check_for_writer(&self, message: &str) {
        // SAFETY: a field of this map. The access is volatile as it is there for other threads.
        if unsafe { (&raw const self.is_changing).read_volatile() } {
            crash::fatal(message);
        }
    }

    #[inline(always)]
    pub unsafe fn change<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.check_for_writer("concurrent map writes");
        (&raw mut self.is_changing).write_volatile(true);
        let result = change(self);
        (&raw mut self.is_changing).write_volatile(false);
        result
    }

    fn capacity(&self) -> usize {
        match self.slots.is_null() {
            true => 0,
            false if core::ptr::eq(self.control, self.small_control.as_ptr()) => SMALL,
            false => self.group_mask + GROUP,
        }
    }

    #[inline(always)]
    pub unsafe fn slot(&self, index: usize) -> *mut u8 {
        self.slots.add(index * self.slot_size as usize)
    }

    /// The starts of the groups to search, for ever. Triangular steps reach every group.
    #[inline(always)]
    fn probe(&self, hash: u64) -> impl FnMut() -> usize + use<> {
        let (mask, mut start, mut step) = (self.group_mask, hash as usize, 0);
        move || {
            start = start.wrapping_add(step) & mask;
            step += GROUP;
            start
        }
    }

    #[inline(always)]
    pub unsafe fn find(&self, key: impl Key, hash: u64) -> Option<usize> {
        let mut next_group = self.probe(hash);
        loop {
            let start = next_group();
            let group = Group::at(self.control, start);
            for index in positions(group.matching(hash)).map(|position| start + position) {
                if key.is_at(self.slot(index)) {
                    return Some(index);
                }
            }
            if group.has_empty() {
                return None;
            }
        }
    }

    #[inline(always)]
    unsafe fn find_free(&self, hash: u64) -> usize {
        let mut next_group = self.probe(hash);
        loop {
            let start = next_group();
            if let Some(position) = positions(Group::at(self.control, start).free()).next() {
                return start + position;
            }
        }
    }

    /// Returns the address of the key's element.
    #[inline(always)]
    pub unsafe fn assign<K: Key>(&mut self, key: K) -> *mut u8 {
        let hash = key.hash(self.seed);
        self.change(|map| {
            let Some(index) = map.find(key, hash) else { return map.insert(key, hash) };
            if K::OVERWRITES && !map.layout.key.has(abi::Type::PLAIN_MEMORY) {
                key.store(map.slot(index));
            }
            map.slot(index).add(map.value_offset as usize)
        })
    }

    #[inline(never)]
    unsafe fn insert<K: Key>(&mut self, key: K, hash: u64) -> *mut u8 {
        if self.room == 0 {
            self.grow::<K>();
        }
        let index = self.find_free(hash);
        self.room -= usize::from(self.control.add(index).replace(tag(hash)) == EMPTY);
        self.len += 1;
        key.store(self.slot(index));
        self.slot(index).add(self.value_offset as usize)
    }

    #[inline(always)]
    pub unsafe fn remove(&mut self, index: usize) {
        // No search has ever passed a group that still has an empty slot.
        let ends_searches = Group::at(self.control, index & !(GROUP - 1)).has_empty();
        *self.control.add(index) = if ends_searches { EMPTY } else { DELETED };
        self.room += usize::from(ends_searches);
        self.len -= 1;
        self.slot(index).write_bytes(0, self.slot_size as usize);
    }

    unsafe fn allocate_table(&mut self, capacity: usize) {
        let bytes = capacity * self.layout.slot_size;
        self.slots = heap::new_array(self.layout.slot_shape, bytes, 0);
        if capacity > SMALL {
            self.control = heap::new_bytes(capacity, 0);
            self.group_mask = capacity - GROUP;
        }
        self.room = load_limit(capacity) - self.len;
    }

    /// Moves to a new table, which is no larger if it was deleted slots that used up the room.
    #[inline(never)]
    unsafe fn grow<K: Key>(&mut self) {
        let (capacity, control, slots) = (self.capacity(), self.control, self.slots);
        if capacity == 0 {
            return self.allocate_table(SMALL);
        }
        self.allocate_table(if self.len < capacity / 8 * 5 { capacity } else { 2 * capacity });
        let size = self.slot_size as usize;
        for start in (0..capacity).step_by(GROUP) {
            for position in positions(Group::at(control, start).full()) {
                let slot = slots.add((start + position) * size);
                let hash = K::read(self.layout.key, slot).hash(self.seed);
                let index = self.find_free(hash);
                *self.control.add(index) = tag(hash);
                copy_slot(self.slot(index), slot, size);
            }
        }
        // The collector must see the old table until here, and not only a pointer past its end.
        core::hint::black_box((control, slots));
    }

    pub unsafe fn clear(&mut self) {
        let capacity = self.capacity();
        if self.room != load_limit(capacity) {
            self.control.write_bytes(EMPTY, capacity);
            self.slots.write_bytes(0, capacity * self.slot_size as usize);
        }
        self.len = 0;
        self.room = load_limit(capacity);
        self.generation = self.generation.wrapping_add(1);
    }

    pub unsafe fn duplicate(&self) -> *mut Self {
        let copy = &mut *Self::new(self.layout, 0);
        if self.len != 0 {
            let capacity = self.capacity();
            copy.allocate_table(capacity);
            copy.control.copy_from(self.control, capacity);
            copy.slots.copy_from(self.slots, capacity * self.slot_size as usize);
            (copy.len, copy.room, copy.seed) = (self.len, self.room, self.seed);
        }
        copy
    }

    /// The slot that now holds the key at `key`.
    pub unsafe fn look_up(&self, key: *const u8) -> Option<*mut u8> {
        with_key!(self.layout, key, |key| self.find(key, key.hash(self.seed)))
            .map(|index| self.slot(index))
    }
}

#[inline(always)]
unsafe fn copy_slot(to: *mut u8, from: *const u8, size: usize) {
    match size {
        8 => to.copy_from_nonoverlapping(from, 8),
        16 => to.copy_from_nonoverlapping(from, 16),
        24 => to.copy_from_nonoverlapping(from, 24),
        _ => to.copy_from_nonoverlapping(from, size),
    }
}
