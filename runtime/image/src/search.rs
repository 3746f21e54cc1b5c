//! Substring search, for package `internal/bytealg`.

use core::arch::x86_64::{
    _mm_and_si128, _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8,
};

use abi::Str;

const LANES: usize = 16;

/// The index of the first `wanted` in `text`, or -1. It takes time in proportion to the product of
/// the lengths at worst, so it is for short strings.
///
/// Sixteen places are tried at once for the first and the last byte, and only those that have both
/// are compared in full (Muła, "SIMD-friendly algorithms for substring searching").
#[unsafe(no_mangle)]
unsafe extern "C" fn rt_index_string(text: Str, wanted: Str) -> isize {
    let (text, wanted) = (text.as_slice(), wanted.as_slice());
    let (Some(&first), Some(&last)) = (wanted.first(), wanted.last()) else { return 0 };
    let places = (text.len() + 1).saturating_sub(wanted.len());
    let is_at = |place: usize| text.get_unchecked(place..place + wanted.len()) == wanted;
    if places < LANES {
        let has_ends =
            |&place: &usize| text[place] == first && text[place + wanted.len() - 1] == last;
        return (0..places).filter(has_ends).find(|&at| is_at(at)).map_or(-1, |at| at as isize);
    }
    let equal = |at: usize, byte: u8| {
        _mm_cmpeq_epi8(_mm_loadu_si128(text.as_ptr().add(at).cast()), _mm_set1_epi8(byte as i8))
    };
    let mut next = 0;
    while next < places {
        // The last block overlaps the one before, so that nothing past the end is read.
        let start = next.min(places - LANES);
        let both = _mm_and_si128(equal(start, first), equal(start + wanted.len() - 1, last));
        let mut candidates = _mm_movemask_epi8(both);
        while candidates != 0 {
            let place = start + candidates.trailing_zeros() as usize;
            if is_at(place) {
                return place as isize;
            }
            candidates &= candidates - 1;
        }
        next += LANES;
    }
    -1
}
