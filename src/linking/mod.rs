//! Layer 4: the CPU stages that follow connections between pixels, for either backend. Hysteresis
//! selects the candidates, and grouping classifies them.

mod chains;
pub mod gaps;
mod graph;
mod hysteresis;
pub mod paths;
mod pixel_rule;
pub mod thinning;

use fearless_simd::dispatch;

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::timing::StageTimer;
use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::{Classification, ClassifiedEdges, EdgePixel};
use crate::model::nms_pixels::NmsPixels;
use crate::model::statistics::Thresholds;
use crate::options::contour::Grouping;
use chains::ChainClassifier;

/// Returns the candidates, one pixel wide and with a rank index. It overwrites `nms_pixels`.
pub fn select_candidates<'a>(
    context: &'a ExtractionContext,
    nms_pixels: &'a mut NmsPixels,
    timer: &mut StageTimer,
) -> Result<&'a Bitmap> {
    if let Some(candidate_mask) = &context.candidate_mask {
        return Ok(candidate_mask);
    }
    hysteresis::apply_hysteresis(nms_pixels, context.height(), context.executor);
    let candidates = &mut nms_pixels.strong;
    dispatch!(context.executor.level, _simd => candidates.build_rank_index())?;
    timer.record_stage("hysteresis");
    Ok(candidates)
}

/// The buffers of the grouping stage.
#[derive(Debug, Default)]
pub struct Classifier {
    chains: ChainClassifier,
}

impl Classifier {
    /// `edges` are the members of `candidates`, scored.
    pub fn classify_edges(
        &mut self,
        context: &ExtractionContext,
        thresholds: Thresholds,
        candidates: &Bitmap,
        edges: Vec<EdgePixel>,
    ) -> Result<ClassifiedEdges> {
        debug_assert_eq!(edges.len(), candidates.member_count());
        let mut classifications = Vec::new();
        try_resize(&mut classifications, edges.len())?;
        let mut result = ClassifiedEdges { edges, classifications };
        let grouping = context.plan.grouping();
        if grouping == Some(Grouping::Chain) {
            self.chains.classify_chains(context, thresholds, candidates, &mut result)?;
            return Ok(result);
        }
        let is_contour = grouping.is_none();
        for (classification, edge) in result.classifications.iter_mut().zip(&result.edges) {
            *classification = Classification { strength: edge.posterior, is_contour };
        }
        if grouping == Some(Grouping::Pixel) {
            pixel_rule::classify_pixels(context, candidates, &mut result);
        }
        Ok(result)
    }
}
