//! The fixed-point formats that the CPU stages and the shaders share.
//!
//! Every intermediate value fits 32 bits, the widest integer in WGSL. Every dense plane fits 16
//! bits, so the CPU multiplies and adds two terms per instruction. docs/architecture.md lists the
//! bounds.

use super::limits::MAX_BINS;

/// Fraction bits of weights, tangents and probabilities (Q15).
pub const FRACTION_BITS: u32 = 15;
/// 1.0 in Q15.
pub const Q15_ONE: u32 = 1 << FRACTION_BITS;

/// Normalized grey levels run from `-LEVEL_LIMIT` to `LEVEL_LIMIT`, so the sum or difference of two
/// fits `i16`. The span is 255 × 128, which maps no 8-bit value onto a rounding tie.
pub const LEVEL_LIMIT: i32 = 255 * 64;
/// Magnitude bits of a luma before normalization, whatever the depth of the samples.
pub const LUMA_BITS: u32 = 30;
/// The exclusive upper bound of a luma's magnitude.
pub const LUMA_LIMIT: i32 = 1 << LUMA_BITS;
/// Alpha runs from 0 to this value.
pub const OPAQUE_ALPHA: u32 = 1 << 16;
/// The weights of red, green and blue in Rec. 601 luma, in 256ths.
pub const LUMA_WEIGHTS: [i32; 3] = [77, 150, 29];

/// The adaptive prefilter leaves a pixel unchanged where its neighbours span 2¹³ levels, which is
/// 64 of 255 greys.
pub const ADAPTIVE_RANGE_BITS: u32 = 13;
/// The sum of the derivative kernel's positive half: `Q15_ONE / √2`, so magnitudes fit `i16`.
pub const DERIVATIVE_GAIN: u32 = 23_170;
/// The largest absolute value of a gradient component.
pub const GRADIENT_LIMIT: i32 = 23_080;
/// The exclusive upper bound of a gradient magnitude.
pub const MAGNITUDE_LIMIT: usize = 1 << 15;
/// The magnitude of a step of 1.5 greys in an 8-bit image that spans its whole range.
pub const BANDING_MAGNITUDE: u32 = 192 * DERIVATIVE_GAIN / Q15_ONE;

/// Set in a pixel's bin where the magnitude is a local maximum along the gradient.
pub const LOCAL_MAXIMUM_BIT: u8 = 0x80;
/// An orientation code is a bin of the strong map, this offset plus a bin of the weak map, or
/// [`NO_ORIENTATION`].
pub const WEAK_BIN_OFFSET: u8 = MAX_BINS as u8;
/// The orientation code of a pixel with no gradient. It is a null sample in both maps.
pub const NO_ORIENTATION: u8 = 2 * WEAK_BIN_OFFSET;

/// Fraction bits of the entropy table, whose terms are summed before rounding.
pub const ENTROPY_BITS: u32 = 20;
/// The prior table has one entry per 2⁻¹² of the gradient scale.
pub const PRIOR_BITS: u32 = 12;
/// Sub-pixel offsets per pixel.
pub const OFFSET_UNIT: i32 = 128;

/// Rounds a non-negative value to Q15.
pub fn to_q15(value: f64) -> u32 {
    debug_assert!(value >= 0.0);
    (value * f64::from(Q15_ONE)).round() as u32
}

/// Converts a Q15 value to a float, exactly.
pub fn from_q15(value: u16) -> f32 {
    f32::from(value) / Q15_ONE as f32
}
