//! Classification along chains: smooths the posterior, then keeps the long, strong runs.

mod runs;
mod smoothing;

use super::graph::{self, Links};
use crate::base::error::Result;
use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::ClassifiedEdges;
use crate::model::statistics::Thresholds;
use runs::RunForest;
use smoothing::Smoother;

#[derive(Debug, Default)]
pub struct ChainClassifier {
    links: Vec<Links>,
    smoother: Smoother,
    runs: RunForest,
}

impl ChainClassifier {
    pub fn classify_chains(
        &mut self,
        context: &ExtractionContext,
        Thresholds { max_magnitude, median, .. }: Thresholds,
        candidates: &Bitmap,
        ClassifiedEdges { edges, classifications }: &mut ClassifiedEdges,
    ) -> Result<()> {
        let executor = context.executor;
        let thresholds = context.plan.chain_thresholds.adjust_for_noise(max_magnitude, median);
        let step_count = thresholds.smoothing_steps;
        graph::build_links(candidates, edges, &mut self.links, executor)?;
        self.smoother.smooth_posteriors(
            step_count,
            edges,
            &self.links,
            classifications,
            executor,
        )?;
        self.runs.classify_runs(thresholds, &self.links, classifications, executor)
    }
}
