//! LSD's Gaussian reduction to 0.8 of the size, as integer weights.

use std::sync::LazyLock;

use super::kernel::quantize_weights;
use crate::base::fixed_point::Q15_ONE;

/// Source pixels per resampled pixel, along one axis. The first is 2 before [`to_source_index`].
pub const RESAMPLING_TAPS: usize = 6;
/// In source pixels. It is the published 0.6 / 0.8, widened by the blur of the linear interpolation
/// that OpenCV uses, so that the two find nearly the same segments.
const SIGMA: f64 = 0.85;

pub fn to_resampled_length(source_length: usize) -> usize {
    source_length * 4 / 5
}

/// The source pixel at or just before the centre of the resampled pixel at `index`.
pub fn to_source_index(index: usize) -> usize {
    index + index / 4
}

/// The weights of a resampled pixel, by its index modulo 4. Each set sums to `Q15_ONE`.
pub fn resampling_weights() -> &'static [[i16; RESAMPLING_TAPS]; 4] {
    static WEIGHTS: LazyLock<[[i16; RESAMPLING_TAPS]; 4]> = LazyLock::new(|| {
        [0.125, 0.375, 0.625, 0.875].map(|phase| {
            let gaussian = [-2.0, -1.0, 0.0, 1.0, 2.0, 3.0]
                .map(|tap: f64| libm::exp(-0.5 * ((tap - phase) / SIGMA).powi(2)));
            let gain = f64::from(Q15_ONE) / gaussian.iter().sum::<f64>();
            let weights = quantize_weights(&gaussian, gain);
            std::array::from_fn(|tap| weights[tap])
        })
    });
    &WEIGHTS
}
