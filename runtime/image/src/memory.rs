//! What libc would supply: copying and filling (in `memory.s`), comparing and searching.

use core::arch::x86_64::*;
use core::arch::{asm, global_asm};

use crate::os::cpu::HAS_AVX2;

global_asm!(include_str!("memory.s"), has_avx2 = sym HAS_AVX2);

unsafe extern "C" {
    pub fn memmove(to: *mut u8, from: *const u8, bytes: usize) -> *mut u8;
    pub fn memclr(to: *mut u8, bytes: usize);
}

/// Vector loops take this much at a time when AVX2 is there.
const WIDE: usize = 64;

#[inline(always)]
pub unsafe fn load<T>(base: *const u8, offset: usize) -> T {
    base.add(offset).cast::<T>().read_unaligned()
}

/// Copies a value whose size is known only at run time, and is often one word.
#[inline(always)]
pub unsafe fn copy_value(to: *mut u8, from: *const u8, size: usize) {
    if size == 8 {
        to.cast::<u64>().write_unaligned(load(from, 0));
    } else {
        to.copy_from(from, size);
    }
}

/// Bit `i` says whether byte `i` of the two vectors is the same.
#[inline(always)]
pub fn matching_bytes(a: __m128i, b: __m128i) -> u32 {
    // SAFETY: every x86-64 processor has SSE2.
    unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) as u32 }
}

/// Sixteen bytes that start with those of a run of `len`, unless the others might be unmapped.
#[inline(always)]
pub unsafe fn peek(data: *const u8, len: usize) -> Option<__m128i> {
    const SMALLEST_PAGE: usize = 4096;
    (len != 0 && data as usize % SMALLEST_PAGE <= SMALLEST_PAGE - 16).then(|| {
        let bytes;
        // Rust itself may not read past an object.
        asm!("movdqu {}, [{}]", out(xmm_reg) bytes, in(reg) data, options(pure, readonly, nostack, preserves_flags));
        bytes
    })
}

#[inline(always)]
pub unsafe fn equal(a: *const u8, b: *const u8, len: usize) -> bool {
    unsafe fn ends<T: PartialEq>(a: *const u8, b: *const u8, len: usize) -> bool {
        let last = len - size_of::<T>();
        (load::<T>(a, 0) == load(b, 0)) & (load::<T>(a, last) == load(b, last))
    }
    match len {
        0 => true,
        1..4 => ends::<u8>(a, b, len) & (*a.add(len / 2) == *b.add(len / 2)),
        4..8 => ends::<u32>(a, b, len),
        8..=16 => ends::<u64>(a, b, len),
        // Values that differ mostly do so at one end.
        _ if ends_differ(a, b, len) => false,
        17..=32 => true,
        _ => a == b || long_equal(a, b, len),
    }
}

#[inline(always)]
unsafe fn ends_differ(a: *const u8, b: *const u8, len: usize) -> bool {
    let same = |offset| matching_bytes(load(a, offset), load(b, offset));
    same(0) & same(len - 16) != 0xffff
}

/// Needs the last 16 bytes to be equal.
#[inline(never)]
unsafe fn long_equal(a: *const u8, b: *const u8, len: usize) -> bool {
    let mut offset = if len >= WIDE && HAS_AVX2.get() { skip_equal_blocks(a, b, len) } else { 16 };
    while offset + 16 < len && matching_bytes(load(a, offset), load(b, offset)) == 0xffff {
        offset += 16;
    }
    offset + 16 >= len
}

pub unsafe extern "C" fn rt_memequal(a: *const u8, b: *const u8, len: usize) -> usize {
    equal(a, b, len).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    (!equal(a, b, len)).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    compare(a, b, len) as i32
}

#[inline(always)]
pub unsafe fn compare(a: *const u8, b: *const u8, len: usize) -> core::cmp::Ordering {
    // The bytes at both ends, as a big-endian number. Where the ends overlap, the first has
    // already decided.
    let key = |bytes: *const u8| match len {
        0 => 0,
        1..4 => u32::from_be_bytes([0, *bytes, *bytes.add(len / 2), *bytes.add(len - 1)]).into(),
        4..8 => {
            let half = |offset| u64::from(u32::from_be(load(bytes, offset)));
            half(0) << 32 | half(len - 4)
        }
        _ => u64::from_be(load(bytes, 0)),
    };
    key(a).cmp(&key(b)).then_with(|| {
        let offset = match len {
            ..=8 => return core::cmp::Ordering::Equal,
            9..=16 => len - 8,
            _ if a == b => return core::cmp::Ordering::Equal,
            _ => long_common_prefix(a, b, len).min(len - 8),
        };
        u64::from_be(load(a, offset)).cmp(&u64::from_be(load(b, offset)))
    })
}

/// Needs `len >= 16`.
#[inline(never)]
unsafe fn long_common_prefix(a: *const u8, b: *const u8, len: usize) -> usize {
    let start = if len >= WIDE && HAS_AVX2.get() { skip_equal_blocks(a, b, len) } else { 0 };
    first_hit(start, len, |offset| matching_bytes(load(a, offset), load(b, offset)) ^ 0xffff)
        .unwrap_or(len)
}

/// Finds the first byte from `start` whose bit `hits` sets. The last vector overlaps the one
/// before, so this needs `len >= 16` and no hit before `start`.
#[inline(always)]
fn first_hit(start: usize, len: usize, hits: impl Fn(usize) -> u32) -> Option<usize> {
    let mut offset = start;
    loop {
        offset = offset.min(len - 16);
        match hits(offset) {
            0 if offset == len - 16 => return None,
            0 => offset += 16,
            bits => return Some(offset + bits.trailing_zeros() as usize),
        }
    }
}

#[target_feature(enable = "avx2")]
unsafe fn skip_equal_blocks(a: *const u8, b: *const u8, len: usize) -> usize {
    let same = |offset| _mm256_cmpeq_epi8(load(a, offset), load(b, offset));
    let mut offset = 0;
    while offset + WIDE <= len
        && _mm256_movemask_epi8(_mm256_and_si256(same(offset), same(offset + 32))) == -1
    {
        offset += WIDE;
    }
    offset
}

#[target_feature(enable = "avx2")]
unsafe fn skip_blocks_without(data: *const u8, len: usize, byte: u8) -> usize {
    let found = |offset| _mm256_cmpeq_epi8(load(data, offset), _mm256_set1_epi8(byte as i8));
    let mut offset = 0;
    while offset + WIDE <= len
        && _mm256_movemask_epi8(_mm256_or_si256(found(offset), found(offset + 32))) == 0
    {
        offset += WIDE;
    }
    offset
}

pub unsafe extern "C" fn rt_index_byte(data: *const u8, len: usize, byte: u8) -> isize {
    let hits = |offset| matching_bytes(load(data, offset), _mm_set1_epi8(byte as i8));
    let index = if len < 16 {
        match peek(data, len) {
            Some(bytes) => {
                let found = matching_bytes(bytes, _mm_set1_epi8(byte as i8));
                Some(found.trailing_zeros() as usize).filter(|&index| index < len)
            }
            None => (0..len).find(|&index| *data.add(index) == byte),
        }
    } else if len >= 2 * WIDE && hits(0) == 0 && HAS_AVX2.get() {
        first_hit(skip_blocks_without(data, len, byte), len, hits)
    } else {
        first_hit(0, len, hits)
    };
    index.map_or(-1, |index| index as isize)
}

pub unsafe extern "C" fn rt_count_byte(data: *const u8, len: usize, byte: u8) -> usize {
    let bytes = abi::Str { data, len }.as_slice();
    // Sums that fit a byte vectorize well.
    let count = |chunk: &[u8]| chunk.iter().map(|&each| u8::from(each == byte)).sum::<u8>();
    bytes.chunks(224).map(|chunk| usize::from(count(chunk))).sum()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strlen(text: *const u8) -> usize {
    // A volatile read keeps the compiler from turning this loop into a call of itself.
    (0..).take_while(|&index| text.add(index).read_volatile() != 0).count()
}
