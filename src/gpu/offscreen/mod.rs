//! Extraction from host memory to host memory: uploads an image, and reads back a list of edges.
//!
//! The device links an image that has a submission to itself. The host links tiled images, and
//! batches of small ones, for which the extra dispatches would cost more. For those the device
//! scores every pixel that passes non-maximum suppression, since scores are independent.

mod submitter;
mod task;

use super::device::Gpu;
use super::sequence::TileMode;
use super::tiling::split_image;
use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::timing::StageTimer;
use crate::model::backend_output::BackendOutput;
use crate::model::context::ExtractionContext;
use crate::model::trace::Trace;
use submitter::Submitter;
use task::{TileOutput, TileTask};

/// The most pixels, and the most images, in a batch that shares one submission.
const MAX_BATCH_AREA: usize = 1 << 21;
const MAX_BATCH_LENGTH: usize = 256;

#[derive(Debug)]
pub struct Backend {
    submitter: Submitter,
}

impl Backend {
    pub fn new(gpu: &Gpu) -> Self {
        Self { submitter: Submitter::new(gpu) }
    }

    pub fn score_image(
        &mut self,
        context: &ExtractionContext,
        timer: &mut StageTimer,
    ) -> Result<BackendOutput> {
        self.run_tiles(context, None, timer).map(TileOutput::into_backend_output)
    }

    /// Scores several images. Consecutive small ones share a submission.
    pub fn score_images(
        &mut self,
        mut contexts: &[ExtractionContext],
    ) -> Result<Vec<BackendOutput>> {
        let mut outputs = Vec::new();
        let timer = &mut StageTimer::default();
        while let Some(first) = contexts.first() {
            let batch = collect_batch(contexts);
            if batch.len() < 2 {
                outputs.push(self.score_image(first, timer)?);
            } else {
                let batch_outputs = self.submitter.run_tasks(&batch, None, timer)?;
                outputs.extend(batch_outputs.into_iter().map(TileOutput::into_backend_output));
            }
            contexts = &contexts[batch.len().max(1)..];
        }
        Ok(outputs)
    }

    /// Runs the stages up to scoring, and reads back the output of each.
    pub fn trace_stages(&mut self, context: &ExtractionContext) -> Result<Trace> {
        let mut trace = Trace::new(context.width(), context.height())?;
        let output = self.run_tiles(context, Some(&mut trace), &mut StageTimer::default())?;
        Ok(Trace { thresholds: output.summary.thresholds, edges: output.edges, ..trace })
    }

    fn run_tiles(
        &mut self,
        context: &ExtractionContext,
        mut trace: Option<&mut Trace>,
        timer: &mut StageTimer,
    ) -> Result<TileOutput> {
        let image_size = [context.width(), context.height()];
        let halo = context.plan.halo_size(context.missing.is_some());
        let tiles = split_image(image_size, halo, context.plan.tile_alignment());
        if let [tile] = tiles[..] {
            // Linking overwrites the planes that a trace reads.
            let links_on_device = trace.is_none() && context.candidate_mask.is_none();
            let mode = if links_on_device { TileMode::Classify } else { TileMode::Score };
            return self.submitter.run_task(TileTask { context, tile, mode }, trace, timer);
        }
        for (index, &tile) in tiles.iter().enumerate() {
            let mode = if index == 0 { TileMode::CountFirst } else { TileMode::CountNext };
            self.submitter.run_task(TileTask { context, tile, mode }, None, timer)?;
        }
        let mut merged = TileOutput::default();
        for tile_row in tiles.chunk_by(|left, right| left.core_top() == right.core_top()) {
            let row_start = merged.edges.len();
            for &tile in tile_row {
                let task = TileTask { context, tile, mode: TileMode::ScoreCounted };
                let output = self.submitter.run_task(task, trace.as_deref_mut(), timer)?;
                let start = merged.edges.len();
                try_resize(&mut merged.edges, start + output.edges.len())?;
                merged.edges[start..].copy_from_slice(&output.edges);
                merged.summary = output.summary;
            }
            // A stable sort restores raster order.
            merged.edges[row_start..].sort_by_key(|edge| edge.y);
        }
        timer.record_stage("transfer");
        Ok(merged)
    }
}

/// The longest prefix of `contexts` that has one scale and fits a batch.
fn collect_batch<'a>(contexts: &'a [ExtractionContext<'a>]) -> Vec<TileTask<'a>> {
    let mut batch = Vec::new();
    let mut remaining_area = MAX_BATCH_AREA;
    for context in contexts.iter().take(MAX_BATCH_LENGTH) {
        let task = TileTask::from_image(context, TileMode::Score);
        if !task.tile.fits_within(remaining_area) || context.plan.scale != contexts[0].plan.scale {
            break;
        }
        remaining_area -= task.tile.area();
        batch.push(task);
    }
    batch
}
