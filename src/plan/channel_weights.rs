//! The weights with which the gradients of luma and the two chromas are summed.

use crate::base::fixed_point::{DERIVATIVE_GAIN, Q15_ONE};
use crate::options::contour::Method;

/// The weight of a chroma gradient relative to the luma gradient, in `em` and `canny`.
const CHROMA_GAIN: f64 = 3.0;
/// The luma and the summed chromas of the steps that can have the largest sum: black to white, blue
/// to yellow, and red to cyan. They are fractions of the range, rounded up.
const STRONGEST_STEPS: [[f64; 2]; 3] = [[1.0, 0.0], [0.78, 1.0], [0.4, 1.5]];

/// Q15 fractions. They multiply the weights of each channel's horizontal filters, which costs
/// nothing per pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChannelWeights {
    /// Of the only gradient, in an image with no chroma.
    pub grey: u32,
    pub luma: u32,
    pub chroma: u32,
}

impl ChannelWeights {
    /// The fused method's network was fitted with these. Its magnitudes are absolute cues, so a
    /// grey image has the same scale as a colour image.
    const FUSED: Self = Self { grey: Q15_ONE / 4, luma: Q15_ONE / 4, chroma: 3 * Q15_ONE / 4 };

    /// The magnitude of a luma step of one level, in Q15.
    pub fn compute_step_gain(&self, has_chroma: bool) -> u32 {
        DERIVATIVE_GAIN * if has_chroma { self.luma } else { self.grey } / Q15_ONE
    }

    /// The weight of each channel of an image that has `channel_count` of them.
    pub fn to_list(self, channel_count: usize) -> Vec<u32> {
        if channel_count == 1 { vec![self.grey] } else { vec![self.luma, self.chroma, self.chroma] }
    }

    /// For `em` and `canny`, the largest weights with which no step saturates the sum.
    pub fn for_method(method: Method) -> Self {
        if method == Method::Fused {
            return Self::FUSED;
        }
        let sums = STRONGEST_STEPS.map(|[luma, chroma]| luma + CHROMA_GAIN * chroma);
        let luma = f64::from(Q15_ONE) / sums.into_iter().fold(0.0, f64::max);
        Self { grey: Q15_ONE, luma: luma as u32, chroma: (CHROMA_GAIN * luma) as u32 }
    }
}
