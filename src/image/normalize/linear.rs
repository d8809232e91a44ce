//! The linear map from an intensity range onto the range of levels, which clips values outside it.

use crate::base::fixed_point::LEVEL_LIMIT;

#[derive(Debug, Clone, Copy)]
pub struct LinearNormalization {
    min_value: f64,
    max_value: f64,
    gain: f64,
}

impl LinearNormalization {
    pub fn new([min_value, max_value]: [f64; 2]) -> Self {
        // The excess makes exact halves round up, whichever way the division rounded.
        let span = f64::from(2 * LEVEL_LIMIT) * (1.0 + 16.0 * f64::EPSILON);
        let gain = if max_value > min_value { span / (max_value - min_value) } else { 0.0 };
        Self { min_value, max_value, gain }
    }

    #[inline(always)]
    pub fn normalize_value(&self, value: f64) -> i16 {
        // Adding 1.5 × 2⁵² leaves the rounded integer in the low bits. A cast would not vectorize.
        const ROUNDING_BIAS: f64 = (3_u64 << 51) as f64 - LEVEL_LIMIT as f64;
        let scaled = (value - self.min_value) * self.gain + ROUNDING_BIAS;
        // Unlike `f64::max` and `f64::min`, each comparison is one instruction.
        let scaled = if scaled > ROUNDING_BIAS { scaled } else { ROUNDING_BIAS };
        let limit = (self.max_value - self.min_value) * self.gain + ROUNDING_BIAS;
        (if scaled < limit { scaled } else { limit }).to_bits() as i16
    }
}
