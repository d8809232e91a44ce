//! Whole-image statistics of the gradient.

use bytemuck::{Pod, Zeroable};

use super::temporal_state::TemporalState;

/// One image's thresholds. All are gradient magnitudes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Thresholds {
    /// The magnitude from which the prior is 1.
    pub prior_scale: u32,
    pub max_magnitude: u32,
    pub median: u32,
    /// Pixels above this are in the strong map, and the others in the weak map.
    pub tau: u32,
    /// Local maxima of at least this magnitude pass non-maximum suppression.
    pub low: u32,
    /// Local maxima of at least this magnitude seed hysteresis.
    pub high: u32,
}

/// The thresholds of one frame, and the state after it.
#[derive(Debug, Clone, Copy, Default)]
pub struct FrameStatistics {
    pub thresholds: Thresholds,
    pub temporal_state: TemporalState,
}
