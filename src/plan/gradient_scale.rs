//! The gradient scales: the magnitudes that Canny's thresholds and the prior are relative to.
//!
//! Wang et al. use the maximum magnitude for both, which one outlier sets. A robust scale is a
//! weighted sum of two statistics that 1% of the pixels cannot move far.

use crate::base::fixed_point::{BANDING_MAGNITUDE, MAGNITUDE_LIMIT};
use crate::options::contour::Method;

/// The upper quantile is the magnitude that one in this many samples exceeds.
pub const UPPER_QUANTILE_DIVISOR: u32 = 10;
/// At most one in this many samples is left out of the upper quantile, as the border of an outlier.
pub const MAX_TRIMMED_DIVISOR: u32 = 16;
/// The step magnitude is rounded up to a multiple of this to count the samples above it. It is the
/// width of a bin of the GPU's coarse histogram.
pub const STEP_ROUNDING: u32 = 128;
/// Fraction bits of the factors and ratios in this file.
pub const SCALE_FACTOR_BITS: u32 = 6;
/// In a dense drawing the upper quantile is near the maximum, so its term is limited to this
/// multiple of the step magnitude.
pub const MAX_QUANTILE_TERM: u32 = 128;
/// A scale's limit as a multiple of the maximum magnitude. It applies to blurred images, and must
/// not apply to photographs, since an outlier raises the maximum.
pub const MAX_SCALE_FACTOR: u32 = 160;
/// In Gaussian noise the upper quantile is 1.82 times the median, and in photographs over 2.1
/// times. An image is noise up to the first ratio here, and has structure from the second.
pub const NOISE_QUANTILE_RATIO: u32 = 122;
pub const STRUCTURE_QUANTILE_RATIO: u32 = 132;
/// The scale of a noisy background with small objects, as a whole multiple of the median. The
/// default high threshold is then 4 times the median, which noise exceeds in one pixel of 65,536.
pub const NOISE_SCALE_RATIO: u32 = 20;

/// The weights of the upper quantile and of the step magnitude.
#[derive(Debug, Clone, Copy)]
pub struct ScaleWeights {
    pub quantile: u32,
    pub step: u32,
}

impl ScaleWeights {
    /// Colour has weights of its own, since chroma adds to the magnitudes but not to the step.
    const GREY_THRESHOLDS: Self = Self { quantile: 170, step: 36 };
    const COLOUR_THRESHOLDS: Self = Self { quantile: 230, step: 46 };
    /// The prior's scale is mostly the image's texture. On a clean background it is low, which
    /// keeps shapes too small for the mask to find a direction in.
    const GREY_PRIOR: Self = Self { quantile: 250, step: 6 };
    const COLOUR_PRIOR: Self = Self { quantile: 184, step: 10 };
    /// It approximates the maximum magnitude, for weights that were fitted with that.
    const FUSED: Self = Self { quantile: 150, step: 36 };

    /// The weights of the thresholds' scale and of the prior's, without chroma and with it.
    pub fn for_method(method: Method) -> [[Self; 2]; 2] {
        match method {
            Method::Canny => [[Self::GREY_THRESHOLDS; 2], [Self::COLOUR_THRESHOLDS; 2]],
            Method::Em => [
                [Self::GREY_THRESHOLDS, Self::GREY_PRIOR],
                [Self::COLOUR_THRESHOLDS, Self::COLOUR_PRIOR],
            ],
            Method::Fused => [[Self::FUSED; 2]; 2],
        }
    }
}

/// The statistics of one image's gradient magnitudes.
#[derive(Debug, Clone, Copy)]
pub struct MagnitudeStatistics {
    pub median: u32,
    pub upper_quantile: u32,
    pub max_magnitude: u32,
    /// The magnitude of a sharp step across the span of the intensities, without their outliers.
    pub step_magnitude: u32,
    /// Whether all but the outliers have one intensity.
    pub is_uniform: bool,
}

/// The rank of the upper quantile. A thin outlier has a border several times its own area. Only
/// such a border exceeds the step magnitude, in `excess_count` samples, and its flanks have as many
/// again.
pub fn compute_upper_rank(sample_count: u32, excess_count: u32) -> u32 {
    let inlier_count = sample_count - (2 * excess_count).min(sample_count / MAX_TRIMMED_DIVISOR);
    inlier_count - inlier_count / UPPER_QUANTILE_DIVISOR
}

fn apply_factor(value: u32, factor: u32) -> u32 {
    (value * factor) >> SCALE_FACTOR_BITS
}

impl MagnitudeStatistics {
    /// On a uniform slope the only local maxima are rounding errors, which the division by the
    /// scale would promote to edges.
    pub fn is_featureless(&self) -> bool {
        self.max_magnitude <= self.median + self.median.min(BANDING_MAGNITUDE)
    }

    /// Whether most magnitudes may have the distribution of noise.
    pub fn is_mostly_noise(&self) -> bool {
        self.upper_quantile < apply_factor(self.median, STRUCTURE_QUANTILE_RATIO)
    }

    pub fn compute_robust_scale(&self, weights: ScaleWeights) -> u32 {
        // A small object's outline is a step, while isolated pixels give under a tenth of one.
        if self.is_uniform {
            return self.step_magnitude;
        }
        let quantile_term = apply_factor(self.upper_quantile, weights.quantile)
            .min(apply_factor(self.step_magnitude, MAX_QUANTILE_TERM));
        let estimate = quantile_term + apply_factor(self.step_magnitude, weights.step);
        let limit = apply_factor(self.max_magnitude, MAX_SCALE_FACTOR);
        estimate.min(limit).max(self.compute_noise_scale()).min(MAGNITUDE_LIMIT as u32 - 1)
    }

    /// A lower limit of the scale. It falls to 0 as the image gains structure.
    fn compute_noise_scale(&self) -> u32 {
        let noise = apply_factor(self.median, NOISE_QUANTILE_RATIO);
        let structure = apply_factor(self.median, STRUCTURE_QUANTILE_RATIO);
        let shortfall = structure - self.upper_quantile.clamp(noise, structure);
        let full_scale = self.max_magnitude.min(NOISE_SCALE_RATIO * self.median);
        full_scale * shortfall / (structure - noise).max(1)
    }
}
