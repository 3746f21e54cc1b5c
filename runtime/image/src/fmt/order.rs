//! The order in which a map's entries print.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hint::black_box;

use abi::{Kind, Type};

use super::value::{Value, descriptor};

/// Visits the keys and elements of `map`, by increasing key.
pub fn for_each_sorted(map: Value, mut visit: impl FnMut(Value, Value)) {
    let Some(table) = map.pointer().filter(|table| !table.is_null()) else { return };
    // SAFETY: a map starts with its length.
    let length = unsafe { table.add(abi::MAP_LEN_OFFSET).cast::<usize>().read() };
    // The entries are copied, because a `String` method may change the map.
    let (keys, elements) = (Column::new(map.ty.key, length), Column::new(map.ty.element, length));
    let mut rows = Vec::with_capacity(length);
    // SAFETY: `table` is a map, and the columns have room for each of its entries.
    unsafe {
        crate::map::for_each(table.cast_mut().cast(), |key, element| {
            keys.at(rows.len()).copy_from_nonoverlapping(key, keys.ty.size);
            elements.at(rows.len()).copy_from_nonoverlapping(element, elements.ty.size);
            rows.push(rows.len());
        });
    }
    let key = |row| map.part(keys.ty, keys.at(row));
    rows.sort_unstable_by(|&left, &right| compare(key(left), key(right)));
    for row in rows {
        visit(key(row), map.part(elements.ty, elements.at(row)));
    }
    // The collector must find the columns on the stack until now.
    black_box((keys.start, elements.start));
}

/// An array in the collected heap.
struct Column {
    ty: &'static Type,
    start: *mut u8,
}

impl Column {
    fn new(ty: *const Type, length: usize) -> Column {
        let ty = descriptor(ty);
        // SAFETY: the shape of a descriptor is valid.
        Column {
            ty,
            start: unsafe { crate::slices::rt_make_slice(ty.shape, length as _, length as _) },
        }
    }

    fn at(&self, row: usize) -> *mut u8 {
        self.start.wrapping_add(row * self.ty.size)
    }
}

/// Orders two keys of one type. NaN and nil come first.
fn compare(left: Value, right: Value) -> Ordering {
    if let (Some((left, signed)), Some((right, _))) = (left.integer(), right.integer()) {
        return if signed {
            left.cast_signed().cmp(&right.cast_signed())
        } else {
            left.cmp(&right)
        };
    }
    match left.kind() {
        Kind::Bool => left.boolean().cmp(&right.boolean()),
        Kind::String => left.string().cmp(right.string()),
        Kind::Float32 | Kind::Float64 | Kind::Complex64 | Kind::Complex128 => {
            first_difference(left.parts().into_iter().zip(right.parts()).map(|(left, right)| {
                left.partial_cmp(&right).unwrap_or_else(|| right.is_nan().cmp(&left.is_nan()))
            }))
        }
        Kind::Array => first_difference(
            left.elements().zip(right.elements()).map(|(left, right)| compare(left, right)),
        ),
        Kind::Struct => first_difference(
            left.fields().zip(right.fields()).map(|(left, right)| compare(left.1, right.1)),
        ),
        Kind::Interface => match (left.dynamic(), right.dynamic()) {
            (Some(left), Some(right)) => {
                compare_types(left.ty, right.ty).then_with(|| compare(left, right))
            }
            (left, right) => left.is_some().cmp(&right.is_some()),
        },
        _ => left.pointer().cmp(&right.pointer()),
    }
}

/// Go orders types by address, and its linker lays them out by size first. Names keep our order
/// the same under every pipeline.
fn compare_types(left: &Type, right: &Type) -> Ordering {
    let rank = |ty: &Type| {
        (ty.methods.len, ty.package.len > 0, super::value::bytes(ty.string), &raw const *ty)
    };
    rank(left).cmp(&rank(right))
}

fn first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}
