//! The intensity range: the inliers, widened by a margin. Values outside it are clipped.

use bytemuck::{Pod, Zeroable};

use super::inliers::Inliers;
use crate::base::fixed_point::LUMA_LIMIT;

/// Fraction bits of [`Margin::span_factor`].
pub const MARGIN_FRACTION_BITS: u32 = 5;
/// Inliers that span fewer steps of an integer sample than this are mostly banding and compression
/// artefacts, which have no roughness.
pub const MIN_SPAN_STEPS: u32 = 20;
/// The margin per step that such inliers lack, so that a small object stays far above them.
pub const MARGIN_PER_LACKING_STEP: u32 = 4;

/// How far the range may extend beyond the inliers: the larger of two products.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Margin {
    /// Multiplies the span of the inliers. At most 2.0, with [`MARGIN_FRACTION_BITS`].
    pub span_factor: u32,
    /// Multiplies their roughness, so that a small object stays far above its background's noise.
    pub roughness_factor: u32,
}

impl Margin {
    /// It clips nothing in an ordinary photograph.
    pub const WIDE: Self = Self { span_factor: 2 << MARGIN_FRACTION_BITS, roughness_factor: 50 };
    /// An outlier changes the levels of the rest by about 15% at most.
    pub const TIGHT: Self = Self { span_factor: 5, roughness_factor: 16 };
}

/// What later stages need to know about an image's intensities. WGSL has the same struct.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct IntensitySummary {
    /// From the 2% to the 98% quantile, in levels.
    pub inlier_span: u32,
    /// 1 if those quantiles are equal. `inlier_span` is then that of the small objects.
    pub is_uniform: u32,
    /// The width of the whole range in the samples' own units, as the bits of a truncated `f32`.
    pub range_bits: u32,
    /// 1 if colour is used and any pixel has some, and otherwise 0.
    pub has_chroma: u32,
}

/// The extremes of an image's keys.
#[derive(Debug, Clone, Copy)]
pub struct Extremes {
    pub min_key: u32,
    pub max_key: u32,
    /// Whether the low and the high key of any pixel differ.
    pub has_chroma: bool,
}

impl Extremes {
    pub const EMPTY: Self = Self { min_key: u32::MAX, max_key: 0, has_chroma: false };

    #[inline(always)]
    pub fn merged_with(self, other: Self) -> Self {
        Self {
            min_key: self.min_key.min(other.min_key),
            max_key: self.max_key.max(other.max_key),
            has_chroma: self.has_chroma | other.has_chroma,
        }
    }

    /// The minimum and the maximum, which are equal if every pixel is missing.
    pub fn to_bounds(self) -> [u32; 2] {
        [self.min_key.min(self.max_key), self.max_key]
    }
}

/// The distribution of an image's keys.
#[derive(Debug, Clone, Copy)]
pub struct Distribution {
    pub extremes: Extremes,
    pub inliers: Inliers<u32>,
}

impl Distribution {
    /// The smallest and the largest key that is not clipped. No `margin` clips nothing.
    pub fn compute_range(&self, margin: Option<Margin>, unit: SampleUnit) -> [u32; 2] {
        let [min_key, max_key] = self.extremes.to_bounds();
        let Some(margin) = margin else { return [min_key, max_key] };
        let [low, high] = self.inliers.bounds;
        let from_span = ((high - low) >> MARGIN_FRACTION_BITS) * margin.span_factor;
        let from_roughness = self.inliers.roughness.saturating_mul(margin.roughness_factor);
        let lacking_span = (MIN_SPAN_STEPS * unit.step).saturating_sub(high - low);
        let width = from_span.max(from_roughness).max(MARGIN_PER_LACKING_STEP * lacking_span);
        [low - width.min(low - min_key), high + width.min(max_key - high)]
    }

    /// The inliers' bounds, at least [`MIN_SPAN_STEPS`] apart if `range` allows, so that the bands
    /// of a smooth background are not strong edges.
    pub fn widen_inlier_bounds(&self, range: [u32; 2], unit: SampleUnit) -> [u32; 2] {
        let [low, high] = self.inliers.bounds;
        let min_span = MIN_SPAN_STEPS * unit.step * u32::from(!self.inliers.is_uniform);
        let lacking_span = min_span.saturating_sub(high - low);
        // A constant range may end inside the bounds.
        let increase = lacking_span.min(range[1].saturating_sub(high));
        [low - (lacking_span - increase).min(low.saturating_sub(range[0])), high + increase]
    }
}

/// The key of a fixed-point value.
#[inline(always)]
pub fn to_key(value: i32) -> u32 {
    (value + LUMA_LIMIT) as u32
}

/// The fixed-point value of a key.
pub fn from_key(key: u32) -> i32 {
    key as i32 - LUMA_LIMIT
}

/// One unit of an image's samples, in fixed point: `multiplier` × 2^`exponent`.
#[derive(Debug, Clone, Copy)]
pub struct SampleUnit {
    pub multiplier: u32,
    pub exponent: i32,
    /// The difference between consecutive integer samples in fixed point, or 0 for floats.
    pub step: u32,
}

impl SampleUnit {
    /// The bits of `width` in these units as an `f32`, truncated and finite. Subnormals become 0.
    pub fn to_float_bits(self, width: u32) -> u32 {
        let quotient = width / self.multiplier;
        let Some(top_bit) = quotient.checked_ilog2() else { return 0 };
        let fraction = (quotient << (31 - top_bit) >> 8) & 0x7f_ffff;
        match top_bit as i32 - self.exponent + 127 {
            ..=0 => 0,
            255.. => f32::MAX.to_bits(),
            exponent => (exponent as u32) << 23 | fraction,
        }
    }
}
