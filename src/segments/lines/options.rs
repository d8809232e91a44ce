//! The options of the line detector.

use crate::base::error::{Error, Result};
use crate::base::geometry::Point;

/// The largest ρ, in pixels. It bounds the segments that crack removal compares with each one.
const MAX_RHO: f64 = 100.0;
/// The default ρ is the image's shorter side divided by this, clamped to [`DEFAULT_RHO_RANGE`].
const DEFAULT_RHO_DIVISOR: f64 = 100.0;
/// In pixels. A longer gap is an occlusion, which the subjective detector needs to stay open.
const DEFAULT_RHO_RANGE: [f64; 2] = [5.0, 10.0];

/// The options of a [`LineDetector`](crate::LineDetector).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LineOptions {
    /// Merge collinear segments that a small gap separates.
    pub remove_cracks: bool,
    /// The maximum gap ρ of `remove_cracks`, in pixels: above 0, at most 100. `None` is the image's
    /// shorter side divided by 100, clamped from 5 to 10.
    pub rho: Option<f64>,
}

impl LineOptions {
    /// Options from a user's arguments, where a value for `rho` also enables crack removal.
    pub fn from_arguments(remove_cracks: bool, rho: Option<f64>) -> Self {
        Self { remove_cracks: remove_cracks || rho.is_some(), rho }
    }

    /// Checks every field against its range.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`], which names the field and its value.
    pub fn validate(&self) -> Result<()> {
        match self.rho {
            Some(value) if !(value > 0.0 && value <= MAX_RHO) => Err(Error::InvalidOption {
                name: "rho",
                allowed: format!("above 0 and at most {MAX_RHO}"),
                value,
            }),
            _ => Ok(()),
        }
    }

    /// ρ for an image, in pixels.
    pub(crate) fn resolve_max_gap(&self, image_size: Point) -> f64 {
        let [min, max] = DEFAULT_RHO_RANGE;
        self.rho.unwrap_or((image_size.min_element() / DEFAULT_RHO_DIVISOR).clamp(min, max))
    }
}
