//! Layer 2: options turned into the integer tables and constants that both backends read.
//!
//! Transcendental functions come from `libm`, which, unlike the platform's library, gives the same
//! bits everywhere.

pub mod chain_thresholds;
pub mod channel_weights;
pub mod cue_constants;
pub mod cue_layout;
pub mod cue_tables;
pub mod gradient_scale;
pub mod kernel;
pub mod masks;
pub mod network;
pub mod orientation_bins;
pub mod probability;
pub mod refinement;
pub mod resampling;

use crate::base::fixed_point::to_q15;
use crate::base::limits::MAX_BINS;
use crate::image::missing::map::MAX_HOLE_LENGTH;
use crate::image::normalize::range::Margin;
use crate::options::contour::{Channels, Grouping, Method, Normalization, Options, Prefilter};
use chain_thresholds::ChainThresholds;
use channel_weights::ChannelWeights;
use cue_layout::OCTAVE_COUNT;
use cue_tables::{BinDirection, build_bin_directions};
use gradient_scale::ScaleWeights;
use kernel::Kernel;
use masks::Masks;
use network::Weights;
use orientation_bins::build_boundary_tangents;
use probability::EntropyTable;
use refinement::RefinementLimits;

/// σ of the Gaussian prefilter at scale 1, in pixels.
const PREFILTER_SIGMA: f64 = 1.0;
/// The fused method multiplies Canny's thresholds by this, since its network rejects weak edges.
const FUSED_THRESHOLD_FACTOR: f64 = 0.25;
/// The pyramid's samples depend on pixels up to 94 px away at scale 1: three of its largest cells.
const PYRAMID_HALO_CELLS: usize = 3;
/// How far, in pixels, the pyramid is reflected into an excluded region. It does not grow with the
/// scale, because at scale 8 a wider halo would leave a tile no core.
const REFLECTION_DEPTH: usize = 96;

/// How a candidate's posterior is computed.
#[derive(Debug)]
enum Scoring {
    /// The magnitude over the gradient scale. Every candidate is a contour.
    Magnitude,
    Mask,
    /// The mask, and then the fused method's network.
    Network(Weights),
}

/// Everything that depends on the options and the scale, but not on the pixels.
#[derive(Debug)]
pub struct Plan {
    pub options: Options,
    pub scale: u32,
    /// How far the intensity range may extend beyond the inliers. `None` clips nothing.
    pub range_margin: Option<Margin>,
    pub channel_weights: ChannelWeights,
    /// As [`ScaleWeights::for_method`] returns them.
    pub scale_weights: [[ScaleWeights; 2]; 2],
    pub kernel: Kernel,
    /// The tangents of the bin boundaries below 45°, in Q15. Symmetry gives the other boundaries.
    pub tangents: Vec<i16>,
    pub masks: Masks,
    pub entropy: EntropyTable,
    /// Canny's thresholds, as Q15 fractions of the gradient scale.
    pub low_fraction: u32,
    pub high_fraction: u32,
    pub bin_directions: [BinDirection; MAX_BINS],
    pub refinement_limits: RefinementLimits,
    pub chain_thresholds: ChainThresholds,
    scoring: Scoring,
}

impl Plan {
    /// `weights` replaces the fused method's built-in weights.
    pub fn new(options: Options, scale: u32, weights: Option<&Weights>) -> Self {
        debug_assert_eq!(options.validate(), Ok(()));
        let is_fused = options.method == Method::Fused;
        let is_robust = options.normalization == Normalization::Robust;
        let threshold_factor = if is_fused { FUSED_THRESHOLD_FACTOR } else { 1.0 };
        let blur = if options.prefilter == Prefilter::Gaussian { PREFILTER_SIGMA } else { 0.0 };
        let kernel = Kernel::new(
            options.gradient,
            options.sigma * f64::from(scale),
            blur * f64::from(scale),
        );
        Self {
            options,
            scale,
            // The fused method's cues are absolute, so an outlier must hardly change the levels.
            range_margin: is_robust.then_some(if is_fused { Margin::TIGHT } else { Margin::WIDE }),
            scale_weights: ScaleWeights::for_method(options.method),
            channel_weights: ChannelWeights::for_method(options.method),
            refinement_limits: RefinementLimits::new(kernel.radius(), options.method),
            kernel,
            tangents: build_boundary_tangents(options.bins),
            masks: Masks::new(options.mask_side, options.bins, scale, options.mask_shape),
            entropy: EntropyTable::new(options.mask_side.pow(2), options.bins),
            low_fraction: to_q15(threshold_factor * options.low_threshold()),
            high_fraction: to_q15(threshold_factor * options.high),
            bin_directions: build_bin_directions(options.bins),
            chain_thresholds: ChainThresholds::new(&options, scale),
            scoring: match options.method {
                Method::Canny => Scoring::Magnitude,
                Method::Em => Scoring::Mask,
                Method::Fused => Scoring::Network(weights.cloned().unwrap_or_default()),
            },
        }
    }

    /// Finds the same candidates, with the same channels and thresholds, but keeps all of them.
    pub fn without_scoring(self) -> Self {
        Self { scoring: Scoring::Magnitude, ..self }
    }

    pub fn is_robust(&self) -> bool {
        self.options.normalization == Normalization::Robust
    }

    pub fn uses_colour(&self) -> bool {
        self.options.channels == Channels::Colour
    }

    pub fn runs_masks(&self) -> bool {
        !matches!(self.scoring, Scoring::Magnitude)
    }

    pub fn is_fused(&self) -> bool {
        self.weights().is_some()
    }

    /// The network's weights, if the plan [is fused](Self::is_fused).
    pub fn weights(&self) -> Option<&Weights> {
        match &self.scoring {
            Scoring::Network(weights) => Some(weights),
            _ => None,
        }
    }

    /// How candidates are classified, or `None` if all of them are contours.
    pub fn grouping(&self) -> Option<Grouping> {
        self.runs_masks().then_some(self.options.grouping)
    }

    /// The largest distance, in pixels, over which one pixel affects another's score. It covers the
    /// mask, the pyramid or refinement, the gradient kernel, and a 3×3 prefilter.
    pub fn halo_size(&self, has_missing_pixels: bool) -> usize {
        let is_reflected = self.is_fused() && has_missing_pixels;
        let reflection_radius = if is_reflected { 2 * REFLECTION_DEPTH } else { 0 };
        let cue_radius = self.pyramid_radius() + reflection_radius;
        let radius = self.masks.max_radius().max(cue_radius);
        (radius.max(self.refinement_limits.halo_size()) + self.kernel.radius() + 1)
            .next_multiple_of(self.tile_alignment())
    }

    /// The L1 distance, in pixels, up to which missing levels are filled. It covers the pyramid, or
    /// the corners of the square that the prefilter, the kernel and suppression read around a hole.
    pub fn fill_distance(&self) -> usize {
        self.pyramid_radius().max(2 * (self.kernel.radius() + 2) + MAX_HOLE_LENGTH)
    }

    /// How far the pyramid is reflected into an excluded region, in cells of its first octave.
    pub fn reflection_depth(&self) -> usize {
        REFLECTION_DEPTH / (2 * self.scale as usize)
    }

    fn pyramid_radius(&self) -> usize {
        if self.is_fused() { PYRAMID_HALO_CELLS * self.tile_alignment() } else { 0 }
    }

    /// Tiles must start at multiples of this: the side of the pyramid's largest cells.
    pub fn tile_alignment(&self) -> usize {
        if self.is_fused() { (self.scale as usize) << OCTAVE_COUNT } else { 1 }
    }

    /// Plans with equal keys have equal masks.
    pub fn masks_key(&self) -> [u32; 4] {
        [self.options.mask_side, self.options.bins, self.scale, self.options.mask_shape as u32]
    }
}
