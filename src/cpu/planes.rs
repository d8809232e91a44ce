//! The dense results that the per-candidate stages read.

use crate::model::statistics::Thresholds;
use crate::plan::Plan;
use crate::plan::probability::Prior;

/// An image's gradient, one value per pixel in raster order, and its statistics.
pub struct GradientPlanes<'a> {
    pub plan: &'a Plan,
    pub width: usize,
    pub height: usize,
    pub magnitudes: &'a [i16],
    pub orientation_codes: &'a [u8],
    pub thresholds: Thresholds,
    pub prior: Prior,
}
