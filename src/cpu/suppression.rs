//! Non-maximum suppression, with magnitudes interpolated along the gradient.

use fearless_simd::{prelude::*, u8x32, u16x32};

use super::orientation::Octant;
use super::simd::{I16x32, LANES, join_halves, load_vector, zip_lanes};
use crate::base::fixed_point::LOCAL_MAXIMUM_BIT;

/// Writes a row of bins, with `LOCAL_MAXIMUM_BIT` set at local maxima along the gradient.
/// `magnitudes` are the rows above, at and below it, each with a margin of one pixel.
#[inline(always)]
pub fn suppress_row<S: Simd>(
    simd: S,
    [gx, gy]: [&[i16]; 2],
    [above, row, below]: [&[i16]; 3],
    bins: &[i16],
    marked_bins: &mut [u8],
) {
    let gradients = gx.as_chunks::<LANES>().0.iter().zip(gy.as_chunks::<LANES>().0);
    let outputs = bins.as_chunks::<LANES>().0.iter().zip(marked_bins.as_chunks_mut::<LANES>().0);
    for (index, ((gx, gy), (bins, marked_bins))) in gradients.zip(outputs).enumerate() {
        // One bounds check per row covers its three loads.
        let window = index * LANES..(index + 1) * LANES + 2;
        let above = &above[window.clone()][..LANES + 2];
        let row = &row[window.clone()][..LANES + 2];
        let below = &below[window][..LANES + 2];
        let gx = load_vector(simd, gx, 0);
        let gy = load_vector(simd, gy, 0);
        let Octant { minor, major, is_steep, is_mirrored } = Octant::new(gx, gy);
        let weights = zip_lanes(major - minor, minor);
        let centre = load_vector(simd, row, 1);
        let up_right = load_vector(simd, above, 2);
        let down_left = load_vector(simd, below, 0);

        // The gradient points from the darker side to the lighter side.
        let is_upward = gy.simd_lt(0);
        let is_reversed = is_steep.select(gy, gx).simd_lt(0);
        let before = is_steep.select(load_vector(simd, above, 1), load_vector(simd, row, 0));
        let after = is_steep.select(load_vector(simd, below, 1), load_vector(simd, row, 2));
        let darker = is_reversed.select(after, before);
        let lighter = is_reversed.select(before, after);
        let upper_corner = is_mirrored.select(up_right, load_vector(simd, above, 0));
        let lower_corner = is_mirrored.select(down_left, load_vector(simd, below, 2));
        let darker_corner = is_upward.select(lower_corner, upper_corner);
        let lighter_corner = is_upward.select(upper_corner, lower_corner);

        // Of the two equal pixels beside a clean step, the darker one is kept. At 45° the
        // interpolation skips the other pixel, so equality has a test of its own.
        let exceeds_darker = is_negative(darker - centre, darker_corner - centre, weights);
        let is_below_lighter = is_negative(centre - lighter, centre - lighter_corner, weights);
        let is_maximum = exceeds_darker & !(is_below_lighter | darker.simd_eq(centre).to_vector());
        let words: u16x32<S> =
            (load_vector(simd, bins, 0) | (is_maximum & i16::from(LOCAL_MAXIMUM_BIT))).bitcast();
        let (low, high) = words.split();
        let bytes: u8x32<S> = low.relaxed_narrow(high);
        bytes.store_slice(marked_bins);
    }
}

/// All ones where the weighted sum of the two differences is below zero.
#[inline(always)]
fn is_negative<S: Simd>(axis: I16x32<S>, corner: I16x32<S>, weights: [I16x32<S>; 2]) -> I16x32<S> {
    let [even, odd] = zip_lanes(axis, corner);
    join_halves(even.pairwise_dot_product(weights[0]) >> 16, odd.pairwise_dot_product(weights[1]))
        >> 15
}
