//! How the entries of one map type lie in memory: a key, then its element.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Release};

use abi::{Kind, Shape, Type};

use crate::heap;

/// Which implementation of `Key` a map uses.
#[derive(Clone, Copy)]
pub enum KeyClass {
    Bits32,
    Bits64,
    String,
    Other,
}

pub struct Layout {
    pub key: &'static Type,
    pub class: KeyClass,
    pub value_offset: usize,
    pub slot_size: usize,
    pub slot_shape: *mut Shape,
}

impl Layout {
    /// Made on first use, and kept in the descriptor's `length`, which maps do not otherwise need.
    pub unsafe fn of(map_type: *mut Type) -> &'static Self {
        let cached = AtomicUsize::from_ptr(&raw mut (*map_type).length);
        if cached.load(Acquire) == 0 {
            // Two goroutines may both make one. Each map keeps the one that it began with.
            let layout = Self::new(&*(*map_type).key, &*(*map_type).element);
            cached.store(Box::into_raw(Box::new(layout)) as usize, Release);
        }
        &*(cached.load(Acquire) as *const Self)
    }

    #[cold]
    unsafe fn new(key: &'static Type, value: &Type) -> Self {
        let class = match key.size {
            4 if key.has(Type::PLAIN_MEMORY) => KeyClass::Bits32,
            8 if key.has(Type::PLAIN_MEMORY) => KeyClass::Bits64,
            _ if key.kind == Kind::String => KeyClass::String,
            _ => KeyClass::Other,
        };
        let value_offset = key.size.next_multiple_of(value.align.max(1).into());
        let slot_size = (value_offset + value.size).next_multiple_of(key.align.max(1).into());
        let mut pointer_map = Vec::new();
        add_pointers(&mut pointer_map, &*key.shape, 0);
        add_pointers(&mut pointer_map, &*value.shape, value_offset);
        let slot_shape = heap::make_shape(slot_size, pointer_map.leak());
        Self { key, class, value_offset, slot_size, slot_shape }
    }
}

/// Sets the bits for a value of `shape` that lies at `offset`.
unsafe fn add_pointers(pointer_map: &mut Vec<u64>, shape: &Shape, offset: usize) {
    for (index, &bits) in shape.pointer_map.as_slice().iter().enumerate() {
        for bit in (0..64).filter(|bit| bits >> bit & 1 != 0) {
            for element in (offset..offset + shape.size).step_by(shape.stride) {
                let word = element / 8 + index * 64 + bit;
                pointer_map.resize(pointer_map.len().max(word / 64 + 1), 0);
                pointer_map[word / 64] |= 1 << (word % 64);
            }
        }
    }
}
