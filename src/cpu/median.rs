//! The 3×3 median prefilter.

use fearless_simd::prelude::*;

use super::simd::{I16x32, LANES, load_vector, store_vector};

/// Filters one row from the rows above it, at it and below it, each with a margin of one pixel.
#[inline(always)]
pub fn filter_row<S: Simd>(simd: S, rows: [&[i16]; 3], filtered: &mut [i16]) {
    for x in (0..filtered.len()).step_by(LANES) {
        let [left, centre, right] = [
            sort_column(simd, rows, x),
            sort_column(simd, rows, x + 1),
            sort_column(simd, rows, x + 2),
        ];
        // With each column sorted, only three of the nine can still be the median.
        let max_low = left[0].max(centre[0]).max(right[0]);
        let middle = sort_three(left[1], centre[1], right[1])[1];
        let min_high = left[2].min(centre[2]).min(right[2]);
        store_vector(sort_three(max_low, middle, min_high)[1], filtered, x);
    }
}

#[inline(always)]
fn sort_column<S: Simd>(simd: S, rows: [&[i16]; 3], x: usize) -> [I16x32<S>; 3] {
    sort_three(
        load_vector(simd, rows[0], x),
        load_vector(simd, rows[1], x),
        load_vector(simd, rows[2], x),
    )
}

#[inline(always)]
fn sort_three<S: Simd>(a: I16x32<S>, b: I16x32<S>, c: I16x32<S>) -> [I16x32<S>; 3] {
    let low = a.min(b);
    let high = a.max(b);
    [low.min(c), low.max(high.min(c)), high.max(c)]
}
