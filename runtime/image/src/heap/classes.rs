//! Size classes, for objects whose size is known only at run time.
//!
//! The classes are Go's, because programs see them: `append` rounds a capacity up to its class.

use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

use abi::List;

use super::LARGEST_SLOT;
use super::pages::PAGE_SIZE;
use super::pool::Pool;
use crate::global::Global;
use crate::lock::Lock;
use crate::malloc;

const SIZES: [u16; 67] = [
    8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352,
    384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048,
    2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728,
    10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672,
    32768,
];

/// The pools for arrays of one shape, each made when it is first needed.
pub type ArrayPools = [AtomicPtr<Pool>; SIZES.len()];

static CLASS_BY_WORDS: [u8; LARGEST_SLOT / 8 + 1] = {
    let mut classes = [0; _];
    let (mut words, mut class) = (0, 0);
    while words <= LARGEST_SLOT / 8 {
        if words * 8 > SIZES[class] as usize {
            class += 1;
        }
        classes[words] = class as u8;
        words += 1;
    }
    classes
};

static POINTER_FREE: Global<[Pool; SIZES.len()]> = Global({
    let mut pools = [const { Pool::new(0, 1, List::EMPTY) }; _];
    let mut class = 0;
    while class < SIZES.len() {
        pools[class].size = SIZES[class] as usize;
        class += 1;
    }
    pools
});

#[inline]
fn class_of(bytes: usize) -> usize {
    let class = CLASS_BY_WORDS[bytes.div_ceil(8)].into();
    // SAFETY: the table holds indices of `SIZES`.
    unsafe { core::hint::assert_unchecked(class < SIZES.len()) };
    class
}

#[inline]
pub fn for_bytes(bytes: usize) -> &'static Pool {
    &POINTER_FREE[class_of(bytes)]
}

#[inline]
pub fn for_array(element: &Pool, bytes: usize) -> &'static Pool {
    let class = class_of(bytes);
    known_array_pool(element, class).unwrap_or_else(|| make_array_pool(element, class))
}

#[inline]
fn known_array_pool(element: &Pool, class: usize) -> Option<&'static Pool> {
    // SAFETY: tables and pools are published when they are whole, and are never freed.
    unsafe { element.arrays.load(Acquire).as_ref()?[class].load(Acquire).as_ref() }
}

#[cold]
fn make_array_pool(element: &Pool, class: usize) -> &'static Pool {
    static MAKING: Lock<()> = Lock::new(());
    let _making = MAKING.lock();
    if element.arrays.load(Acquire).is_null() {
        element.arrays.store(malloc::persistent(size_of::<ArrayPools>()).cast(), Release);
    }
    known_array_pool(element, class).unwrap_or_else(|| {
        let pool = Pool::new(SIZES[class].into(), element.stride, element.pointer_map).leak();
        // SAFETY: zeroed memory is a table of null pointers.
        let pools = unsafe { &*element.arrays.load(Acquire) };
        pools[class].store(pool.as_shape().cast(), Release);
        pool
    })
}

/// How many bytes Go would make usable for a request of `bytes`.
/// Go spends a word of each larger slot with pointers on a header.
#[inline]
pub fn go_rounded_size(bytes: usize, has_pointers: bool) -> usize {
    if bytes > LARGEST_SLOT - 8 {
        return bytes.next_multiple_of(PAGE_SIZE);
    }
    let header = if has_pointers && bytes > 512 { 8 } else { 0 };
    usize::from(SIZES[class_of(bytes + header)]) - header
}
