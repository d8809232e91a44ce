//! The statistics that carry over between video frames.
//!
//! Each frame has its own intensity range, so stored magnitudes are converted to each frame's
//! units.

use bytemuck::{Pod, Zeroable};

use crate::base::fixed_point::MAGNITUDE_LIMIT;

/// Fraction bits of the stored magnitudes.
pub const STATE_FRACTION_BITS: u32 = 8;
/// A change of the median or the upper quantile by more than one part in this many is a cut.
pub const CUT_TOLERANCE_DIVISOR: u32 = 8;
/// A change of the median by more than one part in this many is a fade, and not sampling noise.
pub const FADE_TOLERANCE_DIVISOR: u32 = 32;
/// The smoothed scale exceeds the frame's own by at most one part in this many, since a scale that
/// is too high erases contours.
pub const MAX_EXCESS_DIVISOR: u32 = 16;
/// It is below the frame's own by at most one part in this many.
pub const MAX_DEFICIT_DIVISOR: u32 = 2;

const MAX_STORED_MAGNITUDE: u32 = (MAGNITUDE_LIMIT as u32 - 1) << STATE_FRACTION_BITS;

/// Magnitudes with [`STATE_FRACTION_BITS`], and their units. All fields are 0 before the first
/// frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct TemporalState {
    /// The thresholds' scale, and the prior's.
    pub scales: [u32; 2],
    pub median: u32,
    pub upper_quantile: u32,
    pub tau: u32,
    /// As in `IntensitySummary`.
    pub range_bits: u32,
    /// The magnitude of a step of one level, in Q15.
    pub step_gain: u32,
}

impl TemporalState {
    pub fn is_empty(&self) -> bool {
        self.scales[0] == 0
    }

    /// The same statistics in the units of `frame`.
    pub fn convert_units(&self, frame: &Self) -> Self {
        let get_significand = |bits: u32| 0x8000 | bits >> 8 & 0x7fff;
        let shift =
            ((self.range_bits >> 23) as i32 - (frame.range_bits >> 23) as i32).clamp(-31, 31);
        let convert = |magnitude: u32| {
            let numerator = get_significand(self.range_bits);
            let scaled = multiply_divide(magnitude, numerator, get_significand(frame.range_bits));
            let scaled = multiply_divide(scaled, frame.step_gain, self.step_gain);
            let left_shift = shift.max(0);
            (scaled >> (-shift).max(0)).min(MAX_STORED_MAGNITUDE >> left_shift) << left_shift
        };
        Self {
            scales: self.scales.map(convert),
            median: convert(self.median),
            upper_quantile: convert(self.upper_quantile),
            tau: convert(self.tau),
            ..*frame
        }
    }

    /// The state after `frame`. A scale follows a cut or a fade at once, and any other change by
    /// `scale += (frame's scale - scale) / ema_divisor`.
    pub fn smooth_towards(&self, frame: &Self, ema_divisor: u32) -> Self {
        debug_assert!(ema_divisor > 0);
        let mut state = self.convert_units(frame);
        let is_same_scene = is_near(frame.median, state.median, CUT_TOLERANCE_DIVISOR)
            && is_near(frame.upper_quantile, state.upper_quantile, CUT_TOLERANCE_DIVISOR);
        if self.is_empty() || !is_same_scene {
            return *frame;
        }
        // A fade changes every magnitude in proportion, while a new object leaves the median alone.
        if !is_near(frame.median, state.median, FADE_TOLERANCE_DIVISOR) {
            let median = frame.median >> STATE_FRACTION_BITS;
            let previous_median = state.median >> STATE_FRACTION_BITS;
            let scales = state.scales.map(|scale| multiply_divide(scale, median, previous_median));
            state = Self { scales, ..*frame };
        }
        for (scale, target) in state.scales.iter_mut().zip(frame.scales) {
            let step = (target as i32 - *scale as i32) / ema_divisor as i32;
            let min_scale = target - target / MAX_DEFICIT_DIVISOR;
            let max_scale = MAX_STORED_MAGNITUDE.min(target + target / MAX_EXCESS_DIVISOR);
            *scale = scale.wrapping_add_signed(step).clamp(min_scale, max_scale);
        }
        state
    }
}

/// A `divisor` of 0 counts as 1. `factor` must be below 2¹⁶.
fn multiply_divide(value: u32, factor: u32, divisor: u32) -> u32 {
    (u64::from(value) * u64::from(factor) / u64::from(divisor.max(1))) as u32
}

/// The tolerance includes one unit of rounding.
fn is_near(value: u32, reference: u32, tolerance_divisor: u32) -> bool {
    value.abs_diff(reference) <= reference / tolerance_divisor + (1 << STATE_FRACTION_BITS)
}
