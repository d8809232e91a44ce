//! One gradient from those of luma and two chromas, whose kernels have already weighted them.

use fearless_simd::prelude::*;

use super::simd::{I16x32, LANES, load_vector, store_vector, zip_lanes};
use crate::base::fixed_point::GRADIENT_LIMIT;

/// Adds each chroma's gradient to the luma gradient in `gx` and `gy`, negated if it opposes the
/// sum so far.
#[inline(always)]
pub fn blend_row<S: Simd>(simd: S, gx: &mut [i16], gy: &mut [i16], chromas: [[&[i16]; 2]; 2]) {
    for x in (0..gx.len()).step_by(LANES) {
        let [mut even, mut odd] = zip_lanes(load_vector(simd, gx, x), load_vector(simd, gy, x));
        for [chroma_gx, chroma_gy] in chromas {
            let [even_chroma, odd_chroma] =
                zip_lanes(load_vector(simd, chroma_gx, x), load_vector(simd, chroma_gy, x));
            even = add_aligned(even, even_chroma);
            odd = add_aligned(odd, odd_chroma);
        }
        // Zipping is its own inverse.
        let [sum_x, sum_y] = zip_lanes(clamp_components(even), clamp_components(odd));
        store_vector(sum_x, gx, x);
        store_vector(sum_y, gy, x);
    }
}

/// Each pair of lanes is a gradient. Only the last sum can saturate, and it is then clamped.
#[inline(always)]
fn add_aligned<S: Simd>(sums: I16x32<S>, chromas: I16x32<S>) -> I16x32<S> {
    let negation_mask: I16x32<S> = (sums.pairwise_dot_product(chromas) >> 31).bitcast();
    sums.saturating_add((chromas ^ negation_mask) - negation_mask)
}

#[inline(always)]
fn clamp_components<S: Simd>(gradients: I16x32<S>) -> I16x32<S> {
    gradients.max(-GRADIENT_LIMIT as i16).min(GRADIENT_LIMIT as i16)
}
