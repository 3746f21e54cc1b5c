//! Substring search, for package `internal/bytealg`.
//!
//! Many places are tried at once for the first, the middle and the last byte, and only those that
//! have all three are compared in full (Muła, "SIMD-friendly algorithms for substring searching").

use core::arch::x86_64::{
    _mm_set1_epi8, _mm256_and_si256, _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_set1_epi8,
};

use abi::Str;

use crate::memory::{equal, load, matching_bytes};
use crate::os::cpu::HAS_AVX2;

/// The index of the first `wanted` in `text`, or -1. It takes time in proportion to the product of
/// the lengths at worst, so it is for short strings.
pub unsafe extern "C" fn rt_index_string(text: Str, wanted: Str) -> isize {
    if wanted.len == 0 {
        return 0;
    }
    let search =
        Search { text: text.data, places: (text.len + 1).saturating_sub(wanted.len), wanted };
    let same = |place, offset| *text.data.add(place + offset) == search.byte(offset);
    let found = match search.places {
        ..16 => search.run::<1>(|place| (same(place, 0) && same(place, wanted.len - 1)).into()),
        64.. if HAS_AVX2.get() => search.run_wide(),
        _ => search.run::<16>(|place| {
            let [first, middle, last] = search.probes().map(|offset| {
                let byte = _mm_set1_epi8(search.byte(offset) as i8);
                matching_bytes(load(text.data, place + offset), byte)
            });
            (first & middle & last).into()
        }),
    };
    found.map_or(-1, |place| place as isize)
}

struct Search {
    text: *const u8,
    /// How many places `wanted` could start at.
    places: usize,
    wanted: Str,
}

impl Search {
    #[inline(always)]
    fn probes(&self) -> [usize; 3] {
        [0, self.wanted.len / 2, self.wanted.len - 1]
    }

    #[inline(always)]
    unsafe fn byte(&self, offset: usize) -> u8 {
        *self.wanted.data.add(offset)
    }

    /// `candidates` gives a bit for each of `LANES` places. There must be that many.
    #[inline(always)]
    unsafe fn run<const LANES: usize>(&self, candidates: impl Fn(usize) -> u64) -> Option<usize> {
        let mut next = 0;
        while next < self.places {
            // The last block overlaps the one before, so that nothing past the end is read.
            let start = next.min(self.places - LANES);
            let mut bits = candidates(start);
            while bits != 0 {
                let place = start + bits.trailing_zeros() as usize;
                if equal(self.text.add(place), self.wanted.data, self.wanted.len) {
                    return Some(place);
                }
                bits &= bits - 1;
            }
            next += LANES;
        }
        None
    }

    #[target_feature(enable = "avx2")]
    unsafe fn run_wide(&self) -> Option<usize> {
        let [_, middle, last] = self.probes();
        let repeated = |offset| _mm256_set1_epi8(self.byte(offset) as i8);
        let bytes = [repeated(0), repeated(middle), repeated(last)];
        let half = |place: usize| {
            let same =
                |offset: usize, byte| _mm256_cmpeq_epi8(load(self.text, place + offset), byte);
            let ends = _mm256_and_si256(same(0, bytes[0]), same(last, bytes[2]));
            u64::from(_mm256_movemask_epi8(_mm256_and_si256(ends, same(middle, bytes[1]))) as u32)
        };
        self.run::<64>(|place| half(place) | half(place + 32) << 32)
    }
}
