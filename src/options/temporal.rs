//! Options for statistics that carry over between frames, so that contours do not flicker.

use crate::base::error::{Error, Result};

/// The source of the whole-image statistics that set the thresholds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statistics {
    /// The current image only. In video, a large new object then changes every threshold.
    #[default]
    PerFrame,
    /// An exponential moving average with this divisor, which must be above 0:
    /// `average += (current - average) / divisor`. It follows cuts and fades without delay.
    Smoothed(u16),
    /// The first frame that has edges well above its noise.
    Fixed,
}

/// Temporal options: how the statistics of a sequence of frames are computed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Steadiness {
    /// The source of the statistics.
    pub statistics: Statistics,
    /// It has no effect, since each frame is normalized to its own range. It must be above 0.
    pub white: f32,
}

impl Default for Steadiness {
    fn default() -> Self {
        Statistics::PerFrame.into()
    }
}

impl From<Statistics> for Steadiness {
    fn from(statistics: Statistics) -> Self {
        Self { statistics, white: 1.0 }
    }
}

impl Steadiness {
    pub(crate) fn validate(&self) -> Result<()> {
        let reject_value =
            |name, value| Err(Error::InvalidOption { name, allowed: "above 0".into(), value });
        if self.statistics == Statistics::Smoothed(0) {
            return reject_value("Statistics::Smoothed", 0.0);
        }
        if !(self.white.is_normal() && self.white > 0.0) {
            return reject_value("white", self.white.into());
        }
        Ok(())
    }

    /// The divisor of the moving average. 0 disables averaging.
    pub(crate) fn ema_divisor(&self) -> u32 {
        match self.statistics {
            Statistics::PerFrame | Statistics::Fixed => 0,
            Statistics::Smoothed(divisor) => divisor.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validate_names_the_invalid_parameter() {
        let get_message = |options: Steadiness| options.validate().unwrap_err().to_string();
        assert!(get_message(Statistics::Smoothed(0).into()).starts_with("Statistics::Smoothed "));
        assert!(
            get_message(Steadiness { white: -1.0, ..Default::default() }).starts_with("white ")
        );
    }
}
