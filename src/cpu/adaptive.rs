//! The adaptive Gaussian prefilter: a 3×3 blur that fades out where the levels vary.

use crate::base::fixed_point::ADAPTIVE_RANGE_BITS;

/// Filters one row from the rows above it, at it and below it, each with a margin of one pixel.
#[inline(always)]
pub fn filter_row(rows: [&[i16]; 3], filtered: &mut [i16]) {
    let rows = rows.map(|row| &row[..filtered.len() + 2]);
    for (x, level) in filtered.iter_mut().enumerate() {
        let centre = i32::from(rows[1][x + 1]);
        let mut min_level = centre;
        let mut max_level = centre;
        // Half of the weights' sum, for rounding.
        let mut sum = 8;
        for (tap, weight) in [1, 2, 1, 2, 4, 2, 1, 2, 1].into_iter().enumerate() {
            let level = i32::from(rows[tap / 3][x + tap % 3]);
            min_level = min_level.min(level);
            max_level = max_level.max(level);
            sum += weight * level;
        }
        let blurred = sum >> 4;
        let range = (max_level - min_level).min(1 << ADAPTIVE_RANGE_BITS);
        *level = (blurred + (((centre - blurred) * range) >> ADAPTIVE_RANGE_BITS)) as i16;
    }
}
