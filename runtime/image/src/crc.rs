//! The inner loop of package `hash/crc32`, after Gopal and others, "Fast CRC computation for
//! generic polynomials using PCLMULQDQ instruction" (2009).
//!
//! A checksum is a remainder. It stays the same if a block is replaced by zeros, and the block times
//! a suitable power of x is added to a later one.

use core::arch::x86_64::{
    __cpuid, __m128i, _mm_clmulepi64_si128, _mm_cvtsi32_si128, _mm_loadu_si128, _mm_storeu_si128,
    _mm_xor_si128,
};

use abi::Str;

pub extern "C" fn rt_can_fold_crc() -> usize {
    const PCLMULQDQ: u32 = 1 << 1;
    (__cpuid(1).ecx & PCLMULQDQ != 0).into()
}

/// Folds a message of four or more whole blocks into one.
#[target_feature(enable = "pclmulqdq")]
pub unsafe extern "C" fn rt_fold_crc(
    powers: &[[u8; 16]; 2],
    crc: i32,
    message: Str,
    folded: *mut __m128i,
) {
    let load = |block: &[u8; 16]| _mm_loadu_si128(block.as_ptr().cast());
    let [by_four, by_one] = [load(&powers[0]), load(&powers[1])];
    let carry = |earlier, powers, later| {
        let low = _mm_clmulepi64_si128::<0x00>(earlier, powers);
        _mm_xor_si128(_mm_xor_si128(low, later), _mm_clmulepi64_si128::<0x11>(earlier, powers))
    };
    // Four chains hide the latency of the multiplications.
    let (groups, rest) = message.as_slice().as_chunks::<16>().0.as_chunks::<4>();
    let mut chains = [groups[0][0], groups[0][1], groups[0][2], groups[0][3]].map(|it| load(&it));
    chains[0] = _mm_xor_si128(chains[0], _mm_cvtsi32_si128(crc));
    for group in &groups[1..] {
        for (chain, block) in chains.iter_mut().zip(group) {
            *chain = carry(*chain, by_four, load(block));
        }
    }
    let mut sum = chains[0];
    for block in chains[1..].iter().copied().chain(rest.iter().map(load)) {
        sum = carry(sum, by_one, block);
    }
    _mm_storeu_si128(folded, sum);
}
