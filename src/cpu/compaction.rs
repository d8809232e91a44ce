//! Applies the thresholds: bins become orientation codes, and local maxima become bitmaps.

use fearless_simd::{i8x64, mask8x64, prelude::*};

use super::simd::{I16x32, LANES, load_vector};
use crate::base::fixed_point::{LOCAL_MAXIMUM_BIT, NO_ORIENTATION, WEAK_BIN_OFFSET};
use crate::model::statistics::Thresholds;

/// One bit per pixel, for 64 pixels.
struct NmsWord {
    weak: u64,
    strong: u64,
}

/// Converts `codes` in place from marked bins to orientation codes. `weak` receives the local
/// maxima that reach the low threshold, and `strong` every pixel that reaches the high threshold.
#[inline(always)]
pub fn compact_row<S: Simd>(
    simd: S,
    thresholds: Thresholds,
    magnitudes: &[i16],
    codes: &mut [u8],
    weak: &mut [u64],
    strong: &mut [u64],
) {
    let (magnitudes, tail_magnitudes) = magnitudes.as_chunks();
    let (codes, tail_codes) = codes.as_chunks_mut();
    let words = weak.iter_mut().zip(strong.iter_mut());
    for ((magnitudes, codes), (weak, strong)) in magnitudes.iter().zip(codes).zip(words) {
        NmsWord { weak: *weak, strong: *strong } =
            compact_word(simd, thresholds, magnitudes, codes);
    }

    let last = magnitudes.len();
    let tail_length = tail_magnitudes.len();
    let mut magnitudes = [0; 64];
    let mut codes = [0; 64];
    magnitudes[..tail_length].copy_from_slice(tail_magnitudes);
    codes[..tail_length].copy_from_slice(tail_codes);
    NmsWord { weak: weak[last], strong: strong[last] } =
        compact_word(simd, thresholds, &magnitudes, &mut codes);
    tail_codes.copy_from_slice(&codes[..tail_length]);
}

#[inline(always)]
fn compact_word<S: Simd>(
    simd: S,
    thresholds: Thresholds,
    magnitudes: &[i16; 64],
    codes: &mut [u8; 64],
) -> NmsWord {
    let magnitudes = [load_vector(simd, magnitudes, 0), load_vector(simd, magnitudes, LANES)];
    let codes: &mut [i8] = bytemuck::cast_slice_mut(codes);
    let marked_bins = i8x64::from_slice(simd, codes);
    let bins = marked_bins & !LOCAL_MAXIMUM_BIT as i8;
    let oriented = is_above(magnitudes, thresholds.tau).select(bins, bins + WEAK_BIN_OFFSET as i8);
    let unoriented = i8x64::splat(simd, NO_ORIENTATION as i8);
    is_above(magnitudes, 0).select(oriented, unoriented).store_slice(codes);

    // `LOCAL_MAXIMUM_BIT` is the sign bit.
    let maxima = (marked_bins.simd_lt(0) & is_above(magnitudes, thresholds.low - 1)).to_bitmask();
    let reaches_high = is_above(magnitudes, thresholds.high - 1).to_bitmask();
    NmsWord { weak: maxima, strong: reaches_high }
}

#[inline(always)]
fn is_above<S: Simd>([first, second]: [I16x32<S>; 2], threshold: u32) -> mask8x64<S> {
    first.simd_gt(threshold as i16).narrow(second.simd_gt(threshold as i16))
}
