//! The thresholds of classification along chains.

use crate::base::fixed_point::{Q15_ONE, to_q15};
use crate::options::contour::{Method, Options};

/// Smoothing steps along each link, at scale 1.
const SMOOTHING_STEPS: u32 = 8;
const FUSED_SMOOTHING_STEPS: u32 = 12;
/// The fewest pixels in a run, at scale 1.
const MIN_LENGTH: u32 = 10;
/// The low threshold over the confidence k.
const LOW_THRESHOLD_FACTOR: f64 = 0.6;
/// The fused method's posteriors vary less along a contour, so a run may end sooner.
const FUSED_LOW_THRESHOLD_FACTOR: f64 = 0.75;
/// The maximum magnitude over the median is 4 to 6 in noise.
pub const NOISE_RATIO: u32 = 6;
/// The same ratio is above 8 in photographs.
pub const PHOTOGRAPH_RATIO: u32 = 8;

/// A run is a connected set of candidates whose strength is at least `low_threshold`. It is a
/// contour if it has `min_length` pixels and reaches `high_threshold`. Thresholds are in Q15.
#[derive(Debug, Clone, Copy)]
pub struct ChainThresholds {
    pub smoothing_steps: u32,
    pub min_length: u32,
    pub low_threshold: u32,
    pub high_threshold: u32,
}

impl ChainThresholds {
    pub fn new(options: &Options, scale: u32) -> Self {
        let is_fused = options.method == Method::Fused;
        let low_factor = if is_fused { FUSED_LOW_THRESHOLD_FACTOR } else { LOW_THRESHOLD_FACTOR };
        Self {
            smoothing_steps: scale * if is_fused { FUSED_SMOOTHING_STEPS } else { SMOOTHING_STEPS },
            min_length: MIN_LENGTH * scale,
            low_threshold: to_q15(low_factor * options.confidence),
            high_threshold: to_q15(options.confidence),
        }
    }

    /// As `max_magnitude / median` falls from [`PHOTOGRAPH_RATIO`] to [`NOISE_RATIO`], raises the
    /// high threshold from k to halfway between k and 1.
    pub fn adjust_for_noise(self, max_magnitude: u32, median: u32) -> Self {
        let noise = NOISE_RATIO * median;
        let photograph = PHOTOGRAPH_RATIO * median;
        let shortfall = photograph - max_magnitude.clamp(noise, photograph);
        let increase =
            (Q15_ONE - self.high_threshold) / 2 * shortfall / (photograph - noise).max(1);
        Self { high_threshold: self.high_threshold + increase, ..self }
    }
}
