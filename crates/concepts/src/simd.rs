//! Run-time selection of SIMD instructions, and bit manipulation.

use fearless_simd::Level;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

/// A SIMD instruction set. By default, the miner uses the highest one that the CPU supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "files", derive(strum::Display, strum::EnumString, strum::VariantNames))]
#[cfg_attr(feature = "files", strum(serialize_all = "lowercase"))]
#[non_exhaustive]
pub enum SimdLevel {
    /// What every CPU of the target supports: SSE2 on x86-64, and NEON on 64-bit Arm.
    Baseline,
    /// SSE4.2 with `popcnt`.
    Sse4,
    /// AVX2 with BMI2.
    Avx2,
    /// AVX-512 as on Ice Lake, Zen 4 and later.
    Avx512,
}

impl SimdLevel {
    /// Returns the levels that this CPU supports, in ascending order.
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [Self::Baseline, Self::Sse4, Self::Avx2, Self::Avx512];
        levels.into_iter().filter(|level| level.detect_level().is_some())
    }

    /// Returns the highest level that the CPU supports, up to `self`.
    pub(crate) fn clamp_to_cpu(self) -> Level {
        let highest = Self::available().filter(|&level| level <= self).last();
        highest.and_then(Self::detect_level).unwrap_or(Level::baseline())
    }

    /// Returns the dispatch token of this level, or `None` if the CPU does not support it.
    fn detect_level(self) -> Option<Level> {
        match self {
            Self::Baseline => Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            Self::Sse4 => Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn pext(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
        std::arch::x86_64::_pext_u64(bits, mask)
    }
);

/// Returns the `bits` that `mask` selects, packed into the low end, as PEXT does.
#[inline(always)]
pub fn extract_bits<S: Simd>(_simd: S, bits: u64, mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        return pext(avx2, bits, mask);
    }
    // Each set bit moves to its rank in `mask`.
    iter_ones(bits & mask)
        .fold(0, |packed, bit| packed | 1 << (mask & low_bit_mask(bit)).count_ones())
}

/// Returns the indices of the set bits, in ascending order.
#[inline(always)]
pub fn iter_ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Returns a word whose lowest `count` bits are set, or all bits if `count` is 64 or more.
#[inline(always)]
pub fn low_bit_mask(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}
