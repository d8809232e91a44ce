//! LSD's dense stages: resampling to 0.8 of the size, and the gradient of each 2×2 block.

use std::ops::Range;

use fearless_simd::dispatch;

use super::simd::replicate_borders;
use crate::base::executor::Executor;
use crate::base::fixed_point::{FRACTION_BITS, Q15_ONE};
use crate::image::normalize::NormalizedImage;
use crate::plan::resampling::{
    RESAMPLING_TAPS as TAPS, resampling_weights, to_resampled_length, to_source_index,
};

/// The taps that precede the source pixel of [`to_source_index`].
const LEADING_TAPS: usize = 2;
/// The resampling weights repeat after this many output pixels.
const PHASE_COUNT: usize = 4;
/// The source pixels in one such period.
const SOURCE_PERIOD: usize = 5;

/// Calls `emit` with each of `rows` of gradients. A gradient lies at the corner of four resampled
/// pixels, so its row is one shorter than theirs.
pub fn compute_gradient_rows(
    image: &NormalizedImage,
    executor: Executor,
    rows: Range<usize>,
    mut emit: impl FnMut(&[[i16; 2]]),
) {
    debug_assert!(rows.end < to_resampled_length(image.height()));
    let mut window = RowWindow::new(image.width());
    for y in rows.start..=rows.end {
        let slots = window.load_source_rows(image, y);
        dispatch!(executor.level, _simd => window.advance_row(slots, y % PHASE_COUNT));
        if y > rows.start {
            emit(&window.gradients);
        }
    }
}

/// The rows that one row of gradients depends on.
struct RowWindow {
    /// A ring buffer of source rows, indexed by row modulo `TAPS`.
    source_rows: [Vec<i16>; TAPS],
    loaded_rows: [Option<usize>; TAPS],
    /// The vertically filtered row, with a margin of `TAPS` on the left and more on the right.
    column_sums: Vec<i16>,
    /// The previous resampled row and the current one, padded to whole periods.
    above: Vec<i16>,
    below: Vec<i16>,
    gradients: Vec<[i16; 2]>,
}

impl RowWindow {
    fn new(source_width: usize) -> Self {
        let width = to_resampled_length(source_width);
        debug_assert!(width >= 2);
        Self {
            source_rows: std::array::from_fn(|_| vec![0; source_width]),
            loaded_rows: [None; TAPS],
            column_sums: vec![0; source_width + 2 * TAPS + SOURCE_PERIOD],
            above: vec![0; width.next_multiple_of(PHASE_COUNT)],
            below: vec![0; width.next_multiple_of(PHASE_COUNT)],
            gradients: vec![[0; 2]; width - 1],
        }
    }

    /// Loads the source rows of resampled row `y`. Returns each tap's index in `source_rows`.
    fn load_source_rows(&mut self, image: &NormalizedImage, y: usize) -> [usize; TAPS] {
        std::array::from_fn(|tap| {
            let row = (to_source_index(y) + tap).saturating_sub(LEADING_TAPS);
            let row = row.min(image.height() - 1);
            let slot = row % TAPS;
            if self.loaded_rows[slot].replace(row) != Some(row) {
                image.read_rows(0, row, [&mut self.source_rows[slot][..]]);
            }
            slot
        })
    }

    /// Resamples the next row, and computes the gradients between it and the previous one.
    #[inline(always)]
    fn advance_row(&mut self, slots: [usize; TAPS], row_phase: usize) {
        std::mem::swap(&mut self.above, &mut self.below);
        let weights = resampling_weights();
        let width = self.source_rows[0].len();
        let sources = slots.map(|slot| &self.source_rows[slot][..width]);
        for (x, sum) in self.column_sums[TAPS..][..width].iter_mut().enumerate() {
            *sum = convolve_taps(&weights[row_phase], |tap| sources[tap][x]);
        }
        replicate_borders(&mut self.column_sums, TAPS, width);

        let column_sums = &self.column_sums[TAPS - LEADING_TAPS..];
        for (period, outputs) in self.below.as_chunks_mut::<PHASE_COUNT>().0.iter_mut().enumerate()
        {
            let inputs = &column_sums[SOURCE_PERIOD * period..][..TAPS + PHASE_COUNT - 1];
            *outputs = std::array::from_fn(|phase| {
                convolve_taps(&weights[phase], |tap| inputs[phase + tap])
            });
        }

        let above = &self.above[..self.gradients.len() + 1];
        let below = &self.below[..self.gradients.len() + 1];
        for (x, gradient) in self.gradients.iter_mut().enumerate() {
            let diagonal = i32::from(below[x + 1] - above[x]);
            let antidiagonal = i32::from(above[x + 1] - below[x]);
            *gradient =
                [((diagonal + antidiagonal) >> 1) as i16, ((diagonal - antidiagonal) >> 1) as i16];
        }
    }
}

#[inline(always)]
fn convolve_taps(weights: &[i16; TAPS], read_tap: impl Fn(usize) -> i16) -> i16 {
    let mut sum = Q15_ONE as i32 / 2;
    for (tap, &weight) in weights.iter().enumerate() {
        sum += i32::from(weight) * i32::from(read_tap(tap));
    }
    (sum >> FRACTION_BITS) as i16
}
