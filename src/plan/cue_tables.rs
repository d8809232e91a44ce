//! The fused method's look-up tables.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use crate::base::fixed_point::to_q15;
use crate::base::limits::MAX_BINS;

/// One entry per 1/32 of the logit, from -8 to 8.
pub const LOGISTIC_TABLE_LENGTH: usize = 512;

/// The logistic function, in Q15.
pub fn logistic_table() -> &'static [u32; LOGISTIC_TABLE_LENGTH] {
    static TABLE: LazyLock<[u32; LOGISTIC_TABLE_LENGTH]> = LazyLock::new(|| {
        std::array::from_fn(|index| {
            to_q15(1.0 / (1.0 + libm::exp(8.0 - (index as f64 + 0.5) / 32.0)))
        })
    });
    &TABLE
}

/// The direction of an orientation bin.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BinDirection {
    /// The gradient's direction, with length 256.
    pub normal: [i32; 2],
    /// The vector at twice that angle, with length 64: x in the low 16 bits, and y in the high 16.
    /// It is equal for opposite gradients.
    pub double_angle: i32,
}

pub fn build_bin_directions(bin_count: u32) -> [BinDirection; MAX_BINS] {
    let to_vector = |angle: f64, length: f64| {
        [libm::cos(angle), libm::sin(angle)].map(|component| (length * component).round() as i32)
    };
    std::array::from_fn(|bin| {
        let angle = f64::from(bin as u32 % bin_count) / f64::from(bin_count) * std::f64::consts::PI;
        let [x, y] = to_vector(2.0 * angle, 64.0);
        BinDirection { normal: to_vector(angle, 256.0), double_angle: x & 0xffff | y << 16 }
    })
}
