//! Why one pixel was kept or rejected.

use super::contours::{Contours, Pixel};
use super::pipeline::Inspection;
use crate::base::fixed_point::from_q15;
use crate::model::context::ExtractionContext;
use crate::model::mask_iteration::Step;
use crate::plan::probability::Prior;

/// The iterations and terms behind the decision on a candidate.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The candidate, with its posterior, its strength and the decision.
    pub pixel: Pixel,
    /// Whether the pixel is no candidate, but was added by
    /// [`close_gaps`](crate::Options::close_gaps). It then has the values of the gap's weaker end,
    /// `steps` and `cues` are empty, and `bin` and `prior` are 0.
    pub fills_gap: bool,
    /// The bin of its gradient. Bin 0 is centred on the x axis, and bins turn towards y.
    pub bin: usize,
    /// The mask iterations, in order. [`Method::Canny`](crate::Method::Canny) has none.
    pub steps: Vec<Step>,
    /// The prior g^N, from the gradient's magnitude.
    pub prior: f32,
    /// The fused method's cues, from 0 to 255, in the order of
    /// [`cue_names`](crate::fused::cue_names).
    pub cues: Vec<u8>,
    /// The thresholds of chain grouping: the strength that a run must keep, and the one that it
    /// must reach.
    pub limits: [f32; 2],
    /// The minimum run length of chain grouping, in pixels.
    pub shortest_run: u32,
}

impl Explanation {
    pub(super) fn for_nearest(
        context: &ExtractionContext,
        inspection: &Inspection,
        contours: &Contours,
        [x, y]: [u32; 2],
        radius: u32,
    ) -> Option<Self> {
        let squared_distance = |pixel: &Pixel| {
            u64::from(pixel.x.abs_diff(x)).pow(2) + u64::from(pixel.y.abs_diff(y)).pow(2)
        };
        let pixel = contours
            .all_pixels()
            .filter(|pixel| squared_distance(pixel) <= u64::from(radius).pow(2))
            .min_by_key(squared_distance)?;
        let index = inspection
            .edges
            .binary_search_by_key(&(pixel.y, pixel.x), |edge| (edge.y, edge.x))
            .ok();
        let edge = index.map(|index| inspection.edges[index]);

        let thresholds = inspection.backend.statistics().thresholds;
        let chain_thresholds = context.plan.chain_thresholds;
        let chain_thresholds =
            chain_thresholds.adjust_for_noise(thresholds.max_magnitude, thresholds.median);
        let prior = Prior::new(thresholds.prior_scale);
        let record_iterations = |edge| inspection.backend.record_mask_iterations(context, edge);
        Some(Self {
            pixel,
            fills_gap: edge.is_none(),
            bin: edge.map_or(0, |edge| edge.bin.into()),
            steps: edge.map_or(Vec::new(), record_iterations),
            prior: edge.map_or(0.0, |edge| from_q15(prior.look_up(edge.magnitude.into()) as u16)),
            cues: index.and_then(|index| inspection.cues.get(index)).map_or(Vec::new(), Vec::from),
            limits: [chain_thresholds.low_threshold, chain_thresholds.high_threshold]
                .map(|threshold| from_q15(threshold as u16)),
            shortest_run: chain_thresholds.min_length,
        })
    }
}
