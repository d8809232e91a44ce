//! The gradient's magnitude and orientation bin.

use fearless_simd::{f32x16, i32x16, mask16x32, prelude::*};

use super::simd::{
    I16x32, LANES, dot_pairs, join_halves, load_vector, narrow_lanes, pack_weights, store_vector,
    zip_lanes,
};
use crate::plan::Plan;

/// A gradient folded into the first 45°, and how to unfold it.
pub struct Octant<S: Simd> {
    pub minor: I16x32<S>,
    pub major: I16x32<S>,
    /// Nearer to the y axis than to the x axis.
    pub is_steep: mask16x32<S>,
    /// The components differ in sign.
    pub is_mirrored: mask16x32<S>,
}

impl<S: Simd> Octant<S> {
    #[inline(always)]
    pub fn new(gx: I16x32<S>, gy: I16x32<S>) -> Self {
        let x = gx.abs();
        let y = gy.abs();
        Self {
            minor: x.min(y),
            major: x.max(y),
            is_steep: y.simd_gt(x),
            is_mirrored: (gx ^ gy).simd_lt(0),
        }
    }
}

/// Fills a row of magnitudes and bins. Bin 0 is centred on the x axis, and bins turn towards y.
#[inline(always)]
pub fn quantize_row<S: Simd>(
    simd: S,
    plan: &Plan,
    gx: &[i16],
    gy: &[i16],
    magnitudes: &mut [i16],
    bins: &mut [i16],
) {
    let zero = I16x32::splat(simd, 0);
    let half_turn = I16x32::splat(simd, plan.options.bins as i16);
    let quarter_turn = half_turn >> 1;
    for x in (0..gx.len()).step_by(LANES) {
        let octant = Octant::new(load_vector(simd, gx, x), load_vector(simd, gy, x));
        let [even, odd] = zip_lanes(octant.minor, octant.major);
        store_vector(narrow_lanes(compute_lengths(even), compute_lengths(odd)), magnitudes, x);

        let mut bin = zero;
        for &tangent in &plan.tangents {
            // major × tangent − minor is negative past the boundary.
            let weights = pack_weights(i16::MIN, tangent);
            bin -= join_halves(dot_pairs(even, weights) >> 16, dot_pairs(odd, weights)) >> 15;
        }
        let bin = octant.is_steep.select(quarter_turn - bin, bin);
        store_vector(
            (octant.is_mirrored & bin.simd_gt(zero)).select(half_turn - bin, bin),
            bins,
            x,
        );
    }
}

/// The length of each zip_lanes, rounded down. Integers correct the float estimate.
#[inline(always)]
fn compute_lengths<S: Simd>(pairs: I16x32<S>) -> i32x16<S> {
    let square = pairs.pairwise_dot_product(pairs);
    let estimate: i32x16<S> = (square.to_float::<f32x16<S>>().sqrt() + 0.5).to_int();
    let words: I16x32<S> = estimate.bitcast();
    estimate + words.pairwise_dot_product(words).simd_gt(square).to_vector()
}
