//! Pixels of any depth in one fixed-point format, which the shaders compute too.

use super::range::SampleUnit;
use super::samples::get_primaries;
use crate::base::fixed_point::{LUMA_BITS, LUMA_LIMIT, LUMA_WEIGHTS, OPAQUE_ALPHA};
use crate::image::view::{Layout, Samples};

/// The fixed-point value of a 16-bit sample of 1.
pub const WORD_UNIT: i32 = 1 << (LUMA_BITS - 16);
/// The fixed-point value of an 8-bit sample of 1.
pub const BYTE_UNIT: i32 = 257 * WORD_UNIT;

/// Floats whose biased exponent is `max_exponent` set the top bit of a fixed-point value.
pub fn get_sample_unit(samples: Samples, max_exponent: u32) -> SampleUnit {
    let step = match samples {
        Samples::U8(_) => BYTE_UNIT as u32,
        Samples::U16(_) => WORD_UNIT as u32,
        Samples::F32(_) => {
            let exponent = LUMA_BITS as i32 - 1 + 127 - max_exponent as i32;
            return SampleUnit { multiplier: 1, exponent, step: 0 };
        }
    };
    SampleUnit { multiplier: step / WORD_UNIT as u32, exponent: WORD_UNIT.ilog2() as i32, step }
}

#[derive(Clone, Copy)]
pub struct Texel {
    /// Red, green and blue, with magnitudes below [`LUMA_LIMIT`]. A missing sample is 0.
    pub primaries: [i32; 3],
    pub luma: i32,
    /// From 0 to [`OPAQUE_ALPHA`].
    pub alpha: u32,
    /// The pixel is visible, and has a non-finite sample.
    pub is_missing: bool,
}

impl Texel {
    #[inline(always)]
    pub fn from_pixel<T: FixedPointSample, const N: usize>(
        pixel: &[T; N],
        layout: Layout,
        max_exponent: u32,
    ) -> Self {
        let mut is_finite = true;
        let primaries = get_primaries(
            pixel,
            layout,
            #[inline(always)]
            |sample| {
                let value = sample.to_fixed_point(max_exponent);
                is_finite &= value.is_some();
                value.unwrap_or(0)
            },
        );
        let mut weighted_sum = 0;
        for (primary, weight) in primaries.into_iter().zip(LUMA_WEIGHTS) {
            weighted_sum += i64::from(primary) * i64::from(weight);
        }
        let luma = if N < 3 { primaries[0] } else { (weighted_sum >> 8) as i32 };
        let alpha = get_alpha(pixel);
        Self { primaries, luma, alpha, is_missing: !is_finite && alpha != 0 }
    }

    /// Blends one of the pixel's values with `background`.
    #[inline(always)]
    pub fn composite_over(&self, value: i32, background: i32) -> i32 {
        background + ((i64::from(value - background) * i64::from(self.alpha)) >> 16) as i32
    }
}

#[inline(always)]
pub fn get_alpha<T: FixedPointSample, const N: usize>(pixel: &[T; N]) -> u32 {
    if N.is_multiple_of(2) { pixel[N - 1].to_alpha() } else { OPAQUE_ALPHA }
}

/// A sample type's conversion to the common fixed-point format.
pub trait FixedPointSample: Copy {
    /// `None` if the sample is missing.
    fn to_fixed_point(self, max_exponent: u32) -> Option<i32>;
    /// From 0 to [`OPAQUE_ALPHA`].
    fn to_alpha(self) -> u32;
}

impl FixedPointSample for u8 {
    #[inline(always)]
    fn to_fixed_point(self, _: u32) -> Option<i32> {
        Some(i32::from(self) * BYTE_UNIT)
    }

    #[inline(always)]
    fn to_alpha(self) -> u32 {
        (u16::from(self) * 257).to_alpha()
    }
}

impl FixedPointSample for u16 {
    #[inline(always)]
    fn to_fixed_point(self, _: u32) -> Option<i32> {
        Some(i32::from(self) * WORD_UNIT)
    }

    #[inline(always)]
    fn to_alpha(self) -> u32 {
        u32::from(self) + u32::from(self >> 15)
    }
}

impl FixedPointSample for f32 {
    /// Uses only shifts. Subnormals become 0, as on most GPUs, and large values saturate.
    #[inline(always)]
    fn to_fixed_point(self, max_exponent: u32) -> Option<i32> {
        let exponent = get_exponent(self);
        let significand = (self.to_bits() & 0x7f_ffff | 0x80_0000) << (LUMA_BITS - 24);
        let significand = if exponent == 0 { 0 } else { significand };
        let magnitude = if exponent > max_exponent {
            LUMA_LIMIT - 1
        } else {
            (significand >> (max_exponent - exponent).min(31)) as i32
        };
        self.is_finite().then_some(if self.is_sign_negative() { -magnitude } else { magnitude })
    }

    #[inline(always)]
    fn to_alpha(self) -> u32 {
        if self.is_finite() { ((self * OPAQUE_ALPHA as f32) as u32).min(OPAQUE_ALPHA) } else { 0 }
    }
}

/// The biased exponent.
#[inline(always)]
pub fn get_exponent(value: f32) -> u32 {
    value.to_bits() >> 23 & 0xff
}
