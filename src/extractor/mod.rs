//! Layer 5: the contour detector. `pipeline` runs the stages, behind this public interface.

pub mod contours;
pub mod difference;
pub mod explanation;
mod pipeline;
mod plan_cache;

use crate::base::error::{Error, Result};
use crate::base::executor::{Executor, InstructionSet};
use crate::base::timing::{StageTimer, Timings};
use crate::gpu::Gpu;
use crate::image::missing::map::MissingMap;
use crate::image::normalize::NormalizedImage;
use crate::image::view::ImageView;
use crate::linking::thinning::skeletonize;
use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::EdgePixel;
use crate::model::temporal_state::TemporalState;
use crate::options::contour::{Candidates, Operator, Options};
use crate::options::temporal::{Statistics, Steadiness};
use crate::plan::Plan;
use crate::plan::cue_layout::Cues;
use crate::plan::network::Weights;
use contours::Contours;
use difference::Difference;
use explanation::Explanation;
use pipeline::{Inspection, Pipeline};
use plan_cache::{PlanCache, PlanGoal};

/// Finds contours. Keep one per thread and reuse it: it holds its tables and buffers.
#[derive(Debug)]
pub struct Extractor {
    options: Options,
    instructions: InstructionSet,
    parallel: bool,
    steadiness: Steadiness,
    temporal_state: TemporalState,
    /// Those of the passes that find Gabor candidates. Each operator has its own magnitudes.
    candidate_states: [TemporalState; 2],
    plans: PlanCache,
    pipeline: Pipeline,
}

impl Extractor {
    /// An extractor that runs on the CPU.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if [`Options::validate`] fails.
    pub fn new(options: Options) -> Result<Self> {
        Self::with_device(options, None)
    }

    /// An extractor that runs on a GPU. Several can share one, from any threads.
    ///
    /// # Errors
    ///
    /// As [`Extractor::new`].
    pub fn on_gpu(options: Options, gpu: &Gpu) -> Result<Self> {
        Self::with_device(options, Some(gpu))
    }

    /// An extractor that runs on `gpu`, or on the CPU if that is `None`.
    ///
    /// # Errors
    ///
    /// As [`Extractor::new`].
    pub fn with_device(options: Options, gpu: Option<&Gpu>) -> Result<Self> {
        options.validate()?;
        Ok(Self {
            options,
            instructions: InstructionSet::best(),
            parallel: true,
            steadiness: Steadiness::default(),
            temporal_state: TemporalState::default(),
            candidate_states: Default::default(),
            plans: PlanCache::default(),
            pipeline: Pipeline::new(gpu),
        })
    }

    /// The current options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Changes the options, and keeps the buffers.
    ///
    /// # Errors
    ///
    /// As [`Extractor::new`]. The options are then unchanged.
    pub fn set_options(&mut self, options: Options) -> Result<()> {
        options.validate()?;
        if options != self.options {
            self.plans.clear();
        }
        self.options = options;
        Ok(())
    }

    /// Replaces the built-in weights of [`Method::Fused`](crate::Method::Fused).
    pub fn set_weights(&mut self, weights: Weights) {
        self.plans = PlanCache::with_weights(weights);
    }

    /// Sets the temporal options: how statistics carry over between images. It resets the temporal
    /// state.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`] if a field is out of range.
    pub fn set_steadiness(&mut self, steadiness: impl Into<Steadiness>) -> Result<()> {
        let steadiness = steadiness.into();
        steadiness.validate()?;
        self.steadiness = steadiness;
        self.temporal_state = TemporalState::default();
        self.candidate_states = Default::default();
        Ok(())
    }

    /// Sets whether one image uses the current rayon pool, as it does by default. Turn this off
    /// when each thread processes its own image.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
    }

    /// Runs the CPU stages with this instruction set rather than the fastest.
    pub fn set_instruction_set(&mut self, instructions: InstructionSet) {
        self.instructions = instructions;
    }

    /// Finds an image's contours.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`] or [`Error::Gpu`], as for every method that takes an image.
    pub fn extract(&mut self, image: ImageView) -> Result<Contours> {
        self.extract_timed(image, None, &mut StageTimer::default())
    }

    /// Extracts with your own candidates, such as a neural network's edges. `candidates` has one
    /// entry per pixel, in raster order. Thick lines are thinned first.
    ///
    /// # Errors
    ///
    /// [`Error::BufferSize`] if `candidates` has another length.
    pub fn extract_among(&mut self, image: ImageView, candidates: &[bool]) -> Result<Contours> {
        let pixel_count = image.width * image.height;
        if candidates.len() != pixel_count {
            return Err(Error::BufferSize { needed: pixel_count, actual: candidates.len() });
        }
        let positions = (0..pixel_count)
            .filter(|&index| candidates[index])
            .map(|index| [(index % image.width) as u32, (index / image.width) as u32]);
        let candidate_mask = build_candidate_mask(&image, positions)?;
        self.extract_timed(image, Some(candidate_mask), &mut StageTimer::default())
    }

    /// Finds the contours of several images. On a GPU, small images share submissions.
    pub fn extract_all(&mut self, images: &[ImageView]) -> Result<Vec<Contours>> {
        let are_independent = self.steadiness.statistics == Statistics::PerFrame;
        if !are_independent || self.options.candidates != Candidates::Canny {
            return images.iter().map(|&image| self.extract(image)).collect();
        }
        let contexts = images.iter().map(|&image| self.prepare_context(image, None));
        let contexts: Vec<ExtractionContext> = contexts.collect::<Result<_>>()?;
        self.pipeline.run_batch(&contexts)
    }

    /// Finds an image's contours, and times each stage. Reading the clock adds a little time.
    pub fn profile(&mut self, image: ImageView) -> Result<(Contours, Timings)> {
        let mut timer = StageTimer::new(true);
        let contours = self.extract_timed(image, None, &mut timer)?;
        Ok((contours, timer.timings))
    }

    /// Explains the decision on the edge pixel nearest to `position`, if one is within `radius`.
    pub fn explain(
        &mut self,
        image: ImageView,
        position: [u32; 2],
        radius: u32,
    ) -> Result<Option<Explanation>> {
        let context = self.prepare_context(image, None)?;
        let inspection = Inspection::new(&context)?;
        let contours = self.run_pipeline(&context, &mut StageTimer::default())?;
        Ok(Explanation::for_nearest(&context, &inspection, &contours, position, radius))
    }

    /// Runs an image through both extractors, and compares every stage's output and the results.
    pub fn compare(&mut self, other: &mut Self, image: ImageView) -> Result<Option<Difference>> {
        let context = self.prepare_context(image, None)?;
        let other_context = other.prepare_context(image, None)?;
        let trace = self.pipeline.trace_stages(&context)?;
        let other_trace = other.pipeline.trace_stages(&other_context)?;
        if let Some(difference) = Difference::from_traces([&trace, &other_trace]) {
            return Ok(Some(difference));
        }
        let contours = self.run_pipeline(&context, &mut StageTimer::default())?;
        let other_contours = other.run_pipeline(&other_context, &mut StageTimer::default())?;
        Ok(Difference::from_results([&contours, &other_contours]))
    }

    /// The candidates, and the fused method's cues for each. It runs on the CPU.
    pub(crate) fn compute_cues(&mut self, image: ImageView) -> Result<(Vec<EdgePixel>, Vec<Cues>)> {
        let inspection = Inspection::new(&self.prepare_context(image, None)?)?;
        Ok((inspection.edges, inspection.cues))
    }

    fn extract_timed(
        &mut self,
        image: ImageView,
        candidate_mask: Option<Bitmap>,
        timer: &mut StageTimer,
    ) -> Result<Contours> {
        let context = self.prepare_context(image, candidate_mask)?;
        timer.record_stage("levels");
        self.run_pipeline(&context, timer)
    }

    fn run_pipeline(
        &mut self,
        context: &ExtractionContext,
        timer: &mut StageTimer,
    ) -> Result<Contours> {
        let (contours, statistics) = self.pipeline.run_stages(context, timer)?;
        self.temporal_state = statistics.temporal_state;
        Ok(contours)
    }

    fn prepare_context<'a>(
        &mut self,
        image: ImageView<'a>,
        mut candidate_mask: Option<Bitmap>,
    ) -> Result<ExtractionContext<'a>> {
        if candidate_mask.is_none() && self.options.candidates != Candidates::Canny {
            candidate_mask = Some(self.find_gabor_candidates(image)?);
        }
        let plan = self.plans.get_plan(self.options, &image, PlanGoal::Contours);
        Ok(ExtractionContext {
            candidate_mask,
            ..self.build_context(image, plan, self.temporal_state)?
        })
    }

    fn build_context<'a>(
        &self,
        view: ImageView<'a>,
        plan: std::sync::Arc<Plan>,
        temporal_state: TemporalState,
    ) -> Result<ExtractionContext<'a>> {
        let executor = Executor::new(self.instructions, self.parallel, view.width * view.height);
        let mut image =
            NormalizedImage::measure(view, plan.uses_colour(), plan.range_margin, executor);
        if self.steadiness.statistics == Statistics::Fixed {
            image = image.with_constant_byte_range(plan.uses_colour());
        }
        let missing = MissingMap::from_image(&view, executor)?;
        if let Some(map) = &missing {
            image.fill_missing(map, plan.fill_distance(), executor)?;
        }
        let steadiness = self.steadiness;
        Ok(ExtractionContext {
            image,
            missing,
            plan,
            executor,
            candidate_mask: None,
            steadiness,
            temporal_state,
        })
    }

    /// Canny's edges under the Gabor filters, and for `CannyGabor` under `options.gradient` too.
    fn find_gabor_candidates(&mut self, image: ImageView) -> Result<Bitmap> {
        let pass_count = if self.options.candidates == Candidates::CannyGabor { 2 } else { 1 };
        let mut positions = Vec::new();
        for (pass, gradient) in (0..pass_count).zip([Operator::Gabor, self.options.gradient]) {
            let options = Options {
                candidates: Candidates::Canny,
                close_gaps: false,
                gradient,
                ..self.options
            };
            let plan = self.plans.get_plan(options, &image, PlanGoal::Candidates);
            let context = self.build_context(image, plan, self.candidate_states[pass])?;
            let (edges, statistics) =
                self.pipeline.run_stages(&context, &mut StageTimer::default())?;
            self.candidate_states[pass] = statistics.temporal_state;
            positions.extend(edges.candidates().map(|pixel| [pixel.x, pixel.y]));
        }
        build_candidate_mask(&image, positions)
    }
}

fn build_candidate_mask(
    image: &ImageView,
    positions: impl IntoIterator<Item = [u32; 2]>,
) -> Result<Bitmap> {
    skeletonize(&Bitmap::from_positions(image.width, image.height, positions)?)
}
