//! The options of contour extraction, declared once for Rust, the command line and Python.

use super::choice::declare_choices;
use super::field::declare_options;
use crate::base::error::{Error, Result};
use crate::base::limits::MAX_BINS;

/// The default ratio of Canny's low threshold to the high threshold.
const DEFAULT_LOW_RATIO: f64 = 0.4;
/// Pixels of the image's shorter side per unit of the default scale.
const PIXELS_PER_SCALE: usize = 1024;
/// The upper limit of the default scale. An explicit `scale` may be higher.
const MAX_DEFAULT_SCALE: usize = 4;

declare_choices! {
    /// The contour detection method.
    pub enum Method {
        /// Keep edges whose orientation is locally consistent, and reject texture
        #[default]
        Em = "em",
        /// Combine colour, texture and multi-scale cues with trained weights: the most accurate
        Fused = "fused",
        /// Keep every Canny edge
        Canny = "canny",
    }
}

declare_choices! {
    /// The channels of a colour image in which edges are found.
    pub enum Channels {
        /// Luma and two chromas, which also separate colours of equal luma
        #[default]
        Colour = "colour",
        /// Luma alone, as Wang et al. do, which is faster
        Luma = "luma",
    }
}

declare_choices! {
    /// The noise filter that runs before the gradient.
    pub enum Prefilter {
        /// A Gaussian blur of σ = 1, for ordinary photographs
        #[default]
        Gaussian = "gaussian",
        /// A 3×3 median, for impulse noise and hot pixels
        Median = "median",
        /// A 3×3 edge-preserving blur
        Adaptive = "adaptive",
        /// No filter
        None = "none",
    }
}

impl Prefilter {
    /// Whether it needs a separate pass. A linear filter is merged into the gradient's kernel.
    pub(crate) fn is_nonlinear(self) -> bool {
        matches!(self, Self::Median | Self::Adaptive)
    }
}

declare_choices! {
    /// The gradient operator.
    pub enum Operator {
        /// The derivative of a Gaussian
        #[default]
        Gaussian = "gaussian",
        /// Sobel's 3×3 operator
        Sobel = "sobel",
        /// Prewitt's 3×3 operator
        Prewitt = "prewitt",
        /// Roberts's 2×2 cross
        Roberts = "roberts",
        /// A pair of odd Gabor filters, of 1.5 times the Gaussian's σ
        Gabor = "gabor",
    }
}

declare_choices! {
    /// The source of the candidate edges that the mask scores.
    pub enum Candidates {
        /// Canny's edges of the gradient
        #[default]
        Canny = "canny",
        /// The edges of the Gabor filters
        Gabor = "gabor",
        /// The union of both
        CannyGabor = "canny-gabor",
    }
}

declare_choices! {
    /// The shape of the mask, the window in which orientations are counted.
    pub enum MaskShape {
        /// A rectangle, initially a square
        #[default]
        Rectangle = "rectangle",
        /// An ellipse, initially a circle
        Ellipse = "ellipse",
    }
}

declare_choices! {
    /// How candidates are classified from their posteriors.
    pub enum Grouping {
        /// Classify chains of connected edge pixels, which gives unbroken lines
        #[default]
        Chain = "chain",
        /// Classify each pixel separately, as Wang et al. do, which leaves gaps
        Pixel = "pixel",
    }
}

declare_choices! {
    /// The statistic of the image's log gradient that separates strong pixels from weak ones.
    pub enum Tau {
        /// The median
        #[default]
        Median = "median",
        /// The mean
        Mean = "mean",
    }
}

declare_choices! {
    /// The statistics that set the intensity range and the gradient scale.
    pub enum Normalization {
        /// Quantiles, which a hot pixel, a lamp or a highlight does not change
        #[default]
        Robust = "robust",
        /// The extreme intensities and the maximum gradient, as in Wang et al.
        Maximum = "maximum",
    }
}

// The field order is the order of the arguments in a result's stamp, which `--resume` compares.
declare_options! {
    /// The options of an extraction. Start from `Options::default()` and change what you need.
    #[derive(Debug, Clone, Copy, PartialEq)]
    #[cfg_attr(feature = "cli", command(next_help_heading = "Fine tuning"))]
    pub struct Options {
        /// The contour detection method.
        #[arg(default_value_t, help_heading = "Detection")]
        pub method: Method = Method::default(),

        /// The channels of a colour image in which edges are found.
        #[arg(default_value_t, help_heading = "Detection")]
        pub channels: Channels = Channels::default(),

        /// Canny's high threshold Ht, as a fraction of the image's gradient scale:
        /// above 0, at most 1.
        #[arg(
            value_name = "HT",
            default_value_t = Options::default().high,
            allow_negative_numbers = true,
            help_heading = "Detection",
            help = "The high hysteresis threshold, as a fraction of the image's strong edges. \
                    Lower finds more edges"
        )]
        pub high: f64 = 0.2,

        /// Canny's low threshold: above 0, at most `high`. `None` is 0.4 × `high`.
        #[arg(
            value_name = "LT",
            allow_negative_numbers = true,
            help_heading = "Detection",
            help = "The low hysteresis threshold, down to which an edge is followed \
                    [default: 0.4 × HT]"
        )]
        pub low: Option<f64> = None,

        /// The minimum posterior probability of a contour, from 0 to 1. Lower keeps more edges.
        #[arg(
            value_name = "K",
            default_value_t = Options::default().confidence,
            allow_negative_numbers = true,
            help_heading = "Detection"
        )]
        pub confidence: f64 = 0.5,

        /// Multiplies σ, the spacing of the mask's samples and the chain lengths, from 1 to 8.
        /// `None` derives it from the image's size: see [`Options::scale_for`].
        #[arg(
            value_name = "N",
            help_heading = "Detection",
            help = "The scale of the details to detect, from 1 to 8 \
                    [default: the shorter side divided by 1024, from 1 to 4]"
        )]
        pub scale: Option<u32> = None,

        /// The noise filter that runs before the gradient.
        #[arg(default_value_t, help_heading = "Detection")]
        pub prefilter: Prefilter = Prefilter::default(),

        /// How candidates are classified from their posteriors.
        #[arg(default_value_t)]
        pub grouping: Grouping = Grouping::default(),

        /// The gradient's Gaussian σ, in pixels at scale 1, from 0.5 to 8.
        #[arg(default_value_t = Options::default().sigma, allow_negative_numbers = true)]
        pub sigma: f64 = std::f64::consts::SQRT_2,

        /// The gradient statistic that separates evidence for a contour from evidence for texture.
        #[arg(default_value_t)]
        pub tau: Tau = Tau::default(),

        /// The statistics that set the intensity range and the gradient scale.
        #[arg(default_value_t)]
        pub normalization: Normalization = Normalization::default(),

        /// The side of the initial, square mask, in samples: odd, from 3 to 15.
        #[arg(value_name = "N", default_value_t = Options::default().mask_side)]
        pub mask_side: u32 = 7,

        /// The number of orientation bins over 180°: even, from 4 to 16.
        #[arg(value_name = "N", default_value_t = Options::default().bins)]
        pub bins: u32 = 12,

        /// The gradient operator.
        #[arg(default_value_t)]
        pub gradient: Operator = Operator::default(),

        /// The source of the candidate edges.
        #[arg(default_value_t)]
        pub candidates: Candidates = Candidates::default(),

        /// The shape of the mask, the window in which orientations are counted.
        #[arg(default_value_t)]
        pub mask_shape: MaskShape = MaskShape::default(),

        /// Join the endpoints of contours whose masks overlap and agree in direction.
        #[arg(help_heading = "Detection")]
        pub close_gaps: bool = false,
    }
}

impl Options {
    /// Checks every field against its range.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] for the first field that is out of range.
    pub fn validate(&self) -> Result<()> {
        let check_range = |name, value: f64, is_valid: bool, allowed: &str| {
            if is_valid {
                Ok(())
            } else {
                Err(Error::InvalidOption { name, allowed: allowed.into(), value })
            }
        };
        let Self { high, confidence, sigma, mask_side, bins, .. } = *self;
        let low = self.low_threshold();
        let scale = self.scale.unwrap_or(1);
        let low_range = format!("above 0 and at most the high threshold ({high:?})");
        let is_side_valid = mask_side % 2 == 1 && (3..=15).contains(&mask_side);
        let are_bins_valid = bins % 2 == 0 && (4..=MAX_BINS as u32).contains(&bins);
        check_range("high", high, high > 0.0 && high <= 1.0, "above 0 and at most 1")?;
        check_range("low", low, low > 0.0 && low <= high, &low_range)?;
        check_range("confidence", confidence, (0.0..=1.0).contains(&confidence), "from 0 to 1")?;
        check_range("sigma", sigma, (0.5..=8.0).contains(&sigma), "from 0.5 to 8")?;
        check_range("mask_side", mask_side.into(), is_side_valid, "odd and from 3 to 15")?;
        check_range("bins", bins.into(), are_bins_valid, "even and from 4 to 16")?;
        check_range("scale", scale.into(), (1..=8).contains(&scale), "from 1 to 8")
    }

    /// The effective low threshold: `low`, or its default.
    pub fn low_threshold(&self) -> f64 {
        self.low.unwrap_or(DEFAULT_LOW_RATIO * self.high)
    }

    /// The effective scale for an image: `scale`, or else the shorter side divided by 1024,
    /// rounded and clamped to the range 1 to 4.
    pub fn scale_for(&self, width: usize, height: usize) -> u32 {
        let rounded = width.min(height).saturating_add(PIXELS_PER_SCALE / 2) / PIXELS_PER_SCALE;
        self.scale.unwrap_or(rounded.clamp(1, MAX_DEFAULT_SCALE) as u32)
    }
}

#[cfg(test)]
mod tests;
