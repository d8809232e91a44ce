//! The grid of neighbourhoods from which the inliers are estimated.
//!
//! The set of its pixels is exactly symmetric under mirroring and transposition.

use super::samples::{get_pixels, with_format};
use crate::image::view::{ImageView, Sample};

/// The most positions along one axis. One row of the grid is then under the 2% that a quantile
/// discards, so a long thin outlier cannot reach the quantile.
pub const MAX_GRID_SIDE: usize = 64;
/// The spacing of positions in a small image, in pixels: the side of a neighbourhood.
pub const MIN_GRID_SPACING: usize = 3;
/// The offsets of a neighbourhood's pixels: the centre, then its diagonal neighbours. Their median
/// removes a hot pixel, row or column.
pub const TAP_OFFSETS: [[isize; 2]; 5] = [[0, 0], [-1, -1], [1, -1], [-1, 1], [1, 1]];

/// Calls `consume` with a copy of the grid's pixels as an image of one row: the first tap of every
/// position, then the second tap of every position, and so on.
pub fn with_grid_pixels<R>(view: &ImageView, consume: &dyn Fn(&ImageView) -> R) -> R {
    with_format!(
        view,
        [U8, U16, F32],
        |samples, N| {
            let pixels = gather_taps::<_, N>(view, samples);
            let samples = Sample::samples(pixels.as_flattened());
            let width = pixels.len();
            consume(&ImageView { samples, width, height: 1, stride: N * width, ..*view })
        },
        unreachable!("every depth is listed")
    )
}

fn gather_taps<T: Copy, const N: usize>(view: &ImageView, samples: &[T]) -> Vec<[T; N]> {
    let columns = compute_positions(view.width);
    let rows = compute_positions(view.height);
    let mut pixels = Vec::with_capacity(TAP_OFFSETS.len() * columns.len() * rows.len());
    for [dx, dy] in TAP_OFFSETS {
        let tap_columns: Vec<_> = columns.iter().map(|x| x.saturating_add_signed(dx)).collect();
        for y in &rows {
            let y = y.saturating_add_signed(dy).min(view.height - 1);
            let row = get_pixels::<T, N>(view, samples, y, 0..view.width);
            let Some(last_column) = row.len().checked_sub(1) else { continue };
            pixels.extend(tap_columns.iter().map(|&x| row[x.min(last_column)]));
        }
    }
    pixels
}

/// An even number of positions along an axis. The second half is the mirror image of the first.
fn compute_positions(side: usize) -> Vec<usize> {
    let count = (2 * side.div_ceil(2 * MIN_GRID_SPACING)).min(MAX_GRID_SIDE);
    let first_half = (0..count / 2).map(|index| (2 * index + 1) * side / (2 * count));
    first_half.clone().chain(first_half.rev().map(|position| side - 1 - position)).collect()
}
