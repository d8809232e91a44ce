//! Layer 4: the CPU backend, which is both the reference for the shaders and a fast path.
//!
//! There is one file per stage. `row_pipeline` runs the dense stages together.

mod adaptive;
mod colour;
mod compaction;
mod cues;
pub mod endpoint_search;
mod exclusion;
mod gradient;
pub mod level_lines;
mod mask;
mod median;
mod orientation;
mod planes;
mod pyramid;
mod refinement;
mod row_pipeline;
mod row_ring;
mod simd;
mod statistics;
mod suppression;

use fearless_simd::dispatch;

use crate::base::allocation::try_resize;
use crate::base::error::Result;
use crate::base::fixed_point::LOCAL_MAXIMUM_BIT;
use crate::base::timing::StageTimer;
use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::EdgePixel;
use crate::model::mask_iteration::Step;
use crate::model::nms_pixels::NmsPixels;
use crate::model::statistics::FrameStatistics;
use crate::model::trace::{Trace, TracedPixel};
use crate::plan::cue_layout::Cues;
use crate::plan::probability::Prior;
use mask::sampler::MaskSampler;
use planes::GradientPlanes;
use row_pipeline::{BandInput, BandOutput, RowPipeline};

/// Edges per parallel task. Their costs vary, so tasks are small.
const EDGES_PER_TASK: usize = 2048;

/// The planes of the current image, 3 bytes per pixel, and each thread's row buffers.
#[derive(Debug, Default)]
pub struct Backend {
    magnitudes: Vec<i16>,
    /// Bins with `LOCAL_MAXIMUM_BIT`, until compaction converts them to orientation codes.
    orientation_codes: Vec<u8>,
    statistics: FrameStatistics,
    row_pipelines: Vec<RowPipeline>,
    pyramid: pyramid::Pyramid,
    refiner: refinement::Refiner,
    sampler: MaskSampler,
}

impl Backend {
    /// The statistics of the current image.
    pub fn statistics(&self) -> FrameStatistics {
        self.statistics
    }

    /// Runs the dense stages, and fills `nms_pixels`.
    pub fn find_nms_pixels(
        &mut self,
        context: &ExtractionContext,
        nms_pixels: &mut NmsPixels,
        timer: &mut StageTimer,
    ) -> Result<()> {
        self.run_row_pipelines(context, None, timer)?;
        self.compact_planes(context, nms_pixels)?;
        timer.record_stage("compaction");
        self.refine_pixels(context, nms_pixels)?;
        timer.record_stage("thinning");
        Ok(())
    }

    /// Scores the members of `pixels` in the current image, and returns them in raster order.
    /// `cues` receives the fused method's cues.
    pub fn score_pixels(
        &mut self,
        context: &ExtractionContext,
        pixels: &Bitmap,
        cues: Option<&mut Vec<Cues>>,
        timer: &mut StageTimer,
    ) -> Result<Vec<EdgePixel>> {
        let executor = context.executor;
        let mut edges = Vec::new();
        try_resize(&mut edges, pixels.member_count())?;
        self.sampler.prepare_offsets(&context.plan, context.width());
        let mut pyramid = std::mem::take(&mut self.pyramid);
        let planes = &self.get_planes(context);
        let sampler = &self.sampler;
        executor.for_each(edges.chunks_mut(EDGES_PER_TASK).enumerate(), |(index, edges)| {
            let first_rank = index * EDGES_PER_TASK;
            dispatch!(executor.level, _simd => pixels.write_positions(first_rank, edges));
            dispatch!(executor.level, simd => mask::score_edges(simd, planes, sampler, edges));
        });
        timer.record_stage("mask");

        if let Some(weights) = context.plan.weights()
            && !edges.is_empty()
        {
            pyramid.build_octaves(context, planes)?;
            timer.record_stage("pyramid");
            let scorer = cues::CueScorer { planes, pyramid: &pyramid, network: &weights.0 };
            let keeps_cues = cues.is_some();
            let task_cues = executor.map(edges.chunks_mut(EDGES_PER_TASK), |edges| {
                dispatch!(executor.level, simd => scorer.score_edges(simd, edges, keeps_cues))
            });
            if let Some(cues) = cues {
                *cues = task_cues.concat();
            }
            timer.record_stage("cues");
        }
        self.pyramid = pyramid;
        Ok(edges)
    }

    /// The mask iterations of an edge that [`Self::score_pixels`] returned.
    pub fn record_mask_iterations(
        &self,
        context: &ExtractionContext,
        edge: EdgePixel,
    ) -> Vec<Step> {
        if !context.plan.runs_masks() {
            return Vec::new();
        }
        let planes = &self.get_planes(context);
        let sampler = &self.sampler;
        let level = context.executor.level;
        dispatch!(level, simd => mask::record_iterations(simd, planes, sampler, edge))
    }

    /// Runs the stages up to scoring on every NMS pixel, and records each stage's output.
    pub fn trace_stages(&mut self, context: &ExtractionContext) -> Result<Trace> {
        let timer = &mut StageTimer::default();
        let mut trace = Trace::new(context.width(), context.height())?;
        self.run_row_pipelines(context, Some(&mut trace.pixels), timer)?;
        for (index, pixel) in trace.pixels.iter_mut().enumerate() {
            pixel.magnitude = self.magnitudes[index];
            pixel.bin = self.orientation_codes[index] & !LOCAL_MAXIMUM_BIT;
            pixel.is_local_maximum = self.orientation_codes[index] & LOCAL_MAXIMUM_BIT != 0;
        }
        let mut nms_pixels = NmsPixels::default();
        self.compact_planes(context, &mut nms_pixels)?;
        self.refine_pixels(context, &mut nms_pixels)?;
        for (pixel, &code) in trace.pixels.iter_mut().zip(&self.orientation_codes) {
            pixel.orientation_code = code;
        }
        trace.thresholds = self.statistics.thresholds;
        let nms_pixels = nms_pixels.into_union()?;
        let pixels = context.candidate_mask.as_ref().unwrap_or(&nms_pixels);
        trace.edges = self.score_pixels(context, pixels, None, timer)?;
        Ok(trace)
    }

    fn get_planes<'a>(&'a self, context: &'a ExtractionContext) -> GradientPlanes<'a> {
        GradientPlanes {
            plan: &context.plan,
            width: context.width(),
            height: context.height(),
            magnitudes: &self.magnitudes,
            orientation_codes: &self.orientation_codes,
            thresholds: self.statistics.thresholds,
            prior: Prior::new(self.statistics.thresholds.prior_scale),
        }
    }

    fn run_row_pipelines(
        &mut self,
        context: &ExtractionContext,
        trace: Option<&mut [TracedPixel]>,
        timer: &mut StageTimer,
    ) -> Result<()> {
        let executor = context.executor;
        let height = context.height();
        try_resize(&mut self.magnitudes, context.width() * height)?;
        try_resize(&mut self.orientation_codes, context.width() * height)?;
        let row_count = executor.chunk_size(height);
        let band_size = row_count * context.width();
        self.row_pipelines.resize_with(height.div_ceil(row_count), RowPipeline::default);

        let weights = context.plan.channel_weights.to_list(context.image.channel_count());
        let pack_kernel = |weight| gradient::PackedKernel::new(&context.plan.kernel, weight);
        let kernels: Vec<_> = weights.into_iter().map(pack_kernel).collect();
        let input = BandInput {
            image: &context.image,
            missing: context.missing.as_ref(),
            plan: &context.plan,
            kernels: &kernels,
        };
        let mut traces = trace.map(|trace| trace.chunks_mut(band_size));
        let bands =
            self.magnitudes.chunks_mut(band_size).zip(self.orientation_codes.chunks_mut(band_size));
        let outputs =
            bands.zip((0..).step_by(row_count)).map(|((magnitudes, marked_bins), top)| {
                BandOutput {
                    rows: top..height.min(top + row_count),
                    magnitudes,
                    marked_bins,
                    trace: traces.as_mut().and_then(Iterator::next),
                }
            });
        let is_timed = timer.is_enabled();
        let tasks = self.row_pipelines.iter_mut().zip(outputs);
        let timings = executor.map(tasks, |(pipeline, output)| {
            let mut timer = StageTimer::new(is_timed);
            dispatch!(executor.level, simd => {
                pipeline.process_band(simd, input, output, &mut timer)
            });
            timer.timings
        });
        timer.record_parallel_stages(&timings);

        if let [first, others @ ..] = &mut self.row_pipelines[..] {
            for other in others {
                first.histogram.add_histogram(&other.histogram);
            }
            self.statistics = first.histogram.compute_statistics(context);
        }
        timer.record_stage("statistics");
        Ok(())
    }

    fn refine_pixels(
        &mut self,
        context: &ExtractionContext,
        nms_pixels: &mut NmsPixels,
    ) -> Result<()> {
        let mut refiner = std::mem::take(&mut self.refiner);
        refiner.refine_pixels(&self.get_planes(context), nms_pixels, context.executor)?;
        self.refiner = refiner;
        Ok(())
    }

    fn compact_planes(
        &mut self,
        context: &ExtractionContext,
        nms_pixels: &mut NmsPixels,
    ) -> Result<()> {
        let executor = context.executor;
        let width = context.width();
        nms_pixels.reset(width, context.height())?;
        let row_count = executor.chunk_size(context.height());
        let band_size = row_count * width;
        let stride = nms_pixels.weak.stride();
        let thresholds = self.statistics.thresholds;
        let planes =
            self.magnitudes.chunks(band_size).zip(self.orientation_codes.chunks_mut(band_size));
        let bitmaps =
            nms_pixels.weak.bands_mut(row_count).zip(nms_pixels.strong.bands_mut(row_count));
        executor.for_each(planes.zip(bitmaps), |((magnitudes, codes), (weak, strong))| {
            let planes = magnitudes.chunks(width).zip(codes.chunks_mut(width));
            let bitmaps = weak.chunks_mut(stride).zip(strong.chunks_mut(stride));
            for ((magnitudes, codes), (weak, strong)) in planes.zip(bitmaps) {
                dispatch!(executor.level, simd => {
                    compaction::compact_row(simd, thresholds, magnitudes, codes, weak, strong)
                });
            }
        });
        Ok(())
    }
}
