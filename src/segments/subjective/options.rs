//! The options of the subjective detector.

use crate::base::error::{Error, Result};
use crate::segments::lines::options::LineOptions;

/// The largest Δθ, in degrees. Beyond it, parallel directions are too common to be evidence.
const MAX_DELTA_THETA: f64 = 20.0;

/// The options of a [`SubjectiveDetector`](crate::SubjectiveDetector).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SubjectiveOptions {
    /// The options of segment detection. Cracks are removed by default.
    pub lines: LineOptions,
    /// ε: the accepted mean number of false contours of each kind among random segments. Above 0.
    pub epsilon: f64,
    /// Δθ: the largest angle between parallel segments, in degrees. Above 0, at most 20.
    pub delta_theta: f64,
}

impl Default for SubjectiveOptions {
    fn default() -> Self {
        let lines = LineOptions { remove_cracks: true, rho: None };
        Self { lines, epsilon: 1.0, delta_theta: 3.0 }
    }
}

impl SubjectiveOptions {
    /// Checks every field against its range.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`], which names the field and its value.
    pub fn validate(&self) -> Result<()> {
        if !(self.epsilon > 0.0 && self.epsilon.is_finite()) {
            let allowed = "above 0".into();
            return Err(Error::InvalidOption { name: "epsilon", allowed, value: self.epsilon });
        }
        if !(self.delta_theta > 0.0 && self.delta_theta <= MAX_DELTA_THETA) {
            return Err(Error::InvalidOption {
                name: "delta_theta",
                allowed: format!("above 0 and at most {MAX_DELTA_THETA}"),
                value: self.delta_theta,
            });
        }
        self.lines.validate()
    }
}
