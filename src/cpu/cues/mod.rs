//! The fused method's scoring: computes each candidate's cues, and evaluates the network on them.

mod batch;
mod candidates;
mod network;

use fearless_simd::prelude::*;

use super::planes::GradientPlanes;
use super::pyramid::Pyramid;
use crate::model::edge_pixel::EdgePixel;
use crate::plan::cue_layout::Cues;
use crate::plan::network::Network;
use batch::CueBatch;
use candidates::CandidateLanes;
use network::evaluate_network;

pub struct CueScorer<'a> {
    pub planes: &'a GradientPlanes<'a>,
    pub pyramid: &'a Pyramid,
    pub network: &'a Network,
}

impl CueScorer<'_> {
    /// Replaces each edge's mask posterior with the network's. Returns the cues if `keeps_cues`.
    #[inline(always)]
    pub fn score_edges<S: Simd>(
        &self,
        simd: S,
        edges: &mut [EdgePixel],
        keeps_cues: bool,
    ) -> Vec<Cues> {
        let mut kept_cues = Vec::new();
        let mut batch = CueBatch::default();
        for edges in edges.chunks_mut(16) {
            batch.compute_cues(
                self.planes,
                self.pyramid,
                &CandidateLanes::new(simd, self.planes, edges),
            );
            let posteriors = evaluate_network(simd, self.network, &batch.cues);
            for (edge, posterior) in edges.iter_mut().zip(posteriors) {
                edge.posterior = posterior;
            }
            if keeps_cues {
                kept_cues
                    .extend((0..edges.len()).map(|lane| batch.cues.map(|cue| cue[lane] as u8)));
            }
        }
        kept_cues
    }
}
