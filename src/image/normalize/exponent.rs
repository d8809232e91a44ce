//! The exponent at which float samples become fixed point. It follows the inliers, so that an
//! outlier of any size saturates, and does not shift their bits out.

use fearless_simd::dispatch;

use super::inliers::MISSING_KEYS;
use super::keys::{KeyRow, estimate_inliers, measure_extremes};
use super::samples::{get_pixels, with_format};
use super::texel::{get_alpha, get_exponent};
use crate::base::executor::Executor;
use crate::base::fixed_point::LUMA_BITS;
use crate::image::view::{ImageView, Samples};

/// Bits between the largest inlier and saturation: those that a float's significand leaves unused.
pub const HEADROOM_BITS: u32 = LUMA_BITS - f32::MANTISSA_DIGITS;
/// The key of the float 0.
pub const ZERO_FLOAT_KEY: u32 = 1 << 31;

#[derive(Debug, Clone, Copy, Default)]
pub struct FloatScale {
    /// The biased exponent of the floats that set the top bit of a fixed-point value.
    pub max_exponent: u32,
    /// How many top bits no inlier sets, up to [`HEADROOM_BITS`].
    pub headroom: u32,
}

impl FloatScale {
    /// `grid` is the pixels of the image's grid. Unless `clips_outliers`, no sample saturates.
    pub fn from_image(
        view: &ImageView,
        grid: &ImageView,
        clips_outliers: bool,
        executor: Executor,
    ) -> Self {
        if !matches!(view.samples, Samples::F32(_)) {
            return Self::default();
        }
        let read_keys = |view: &ImageView, y, keys: &mut KeyRow| {
            dispatch!(executor.level, _simd => read_float_keys(view, y, keys));
        };
        let extremes = measure_extremes(view, &read_keys, executor);
        if extremes.min_key > extremes.max_key {
            return Self::default();
        }
        let image_exponent = find_max_exponent(extremes.to_bounds());
        let inlier_exponent = match clips_outliers {
            true => {
                find_max_exponent(estimate_inliers(grid, &read_keys, extremes, executor).bounds)
            }
            false => image_exponent,
        };
        let headroom = HEADROOM_BITS.min(image_exponent - inlier_exponent);
        Self { max_exponent: inlier_exponent + headroom, headroom }
    }
}

fn find_max_exponent(keys: [u32; 2]) -> u32 {
    keys[0].abs_diff(ZERO_FLOAT_KEY).max(keys[1].abs_diff(ZERO_FLOAT_KEY)) >> 23
}

/// Fully transparent pixels count as missing.
#[inline(always)]
fn read_float_keys(view: &ImageView, y: usize, keys: &mut KeyRow) {
    with_format!(
        view,
        [F32],
        |samples, N| keys
            .fill_from(get_pixels::<_, N>(view, samples, y, 0..view.width), compute_float_keys),
        unreachable!("`view` must have float samples")
    );
}

#[inline(always)]
fn compute_float_keys<const N: usize>(pixel: &[f32; N]) -> [u32; 2] {
    let mut low = u32::MAX;
    let mut high = 0;
    let mut is_counted = get_alpha(pixel) > 0;
    for &sample in &pixel[..if N < 3 { 1 } else { 3 }] {
        is_counted &= sample.is_finite();
        low = low.min(to_float_key(sample));
        high = high.max(to_float_key(sample));
    }
    if is_counted { [low, high] } else { MISSING_KEYS }
}

/// Subnormals become 0, as on most GPUs.
#[inline(always)]
fn to_float_key(value: f32) -> u32 {
    let magnitude = if get_exponent(value) == 0 { 0 } else { value.abs().to_bits() };
    if value.is_sign_negative() { ZERO_FLOAT_KEY - magnitude } else { ZERO_FLOAT_KEY + magnitude }
}
