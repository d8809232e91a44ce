//! The public interface of the line detector.

use super::options::LineOptions;
use super::pipeline::LinePipeline;
use crate::base::error::Result;
use crate::base::executor::InstructionSet;
use crate::base::timing::{StageTimer, Timings};
use crate::gpu::Gpu;
use crate::image::view::ImageView;
use crate::segments::backend::Backend;
use crate::segments::domain::Domain;
use crate::segments::segment::Segment;

/// Finds line segments. Keep one per thread and reuse it: it holds its buffers.
#[derive(Debug)]
pub struct LineDetector {
    backend: Backend,
    pipeline: LinePipeline,
}

impl LineDetector {
    /// A detector that runs on the CPU.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`](crate::Error::InvalidOption) if [`LineOptions::validate`] fails.
    pub fn new(options: LineOptions) -> Result<Self> {
        Self::with_device(options, None)
    }

    /// A detector whose dense stages run on a GPU. The segments are the same.
    ///
    /// # Errors
    ///
    /// As [`LineDetector::new`].
    pub fn on_gpu(options: LineOptions, gpu: &Gpu) -> Result<Self> {
        Self::with_device(options, Some(gpu))
    }

    /// A detector that runs on `gpu`, or on the CPU if that is `None`.
    ///
    /// # Errors
    ///
    /// As [`LineDetector::new`].
    pub fn with_device(options: LineOptions, gpu: Option<&Gpu>) -> Result<Self> {
        options.validate()?;
        Ok(Self { backend: Backend::new(gpu), pipeline: LinePipeline::new(options) })
    }

    /// As [`Extractor::set_parallel`](crate::Extractor::set_parallel). Regions grow on one thread.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.backend.parallel = parallel;
    }

    /// Runs with this instruction set rather than the fastest.
    pub fn set_instruction_set(&mut self, instructions: InstructionSet) {
        self.backend.instructions = instructions;
    }

    /// Finds an image's segments.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) or [`Error::Gpu`](crate::Error::Gpu).
    pub fn detect(&mut self, image: ImageView) -> Result<Vec<Segment>> {
        self.run_stages(image, &mut StageTimer::default())
    }

    /// Finds an image's segments, and times each stage.
    ///
    /// # Errors
    ///
    /// As [`LineDetector::detect`].
    pub fn profile(&mut self, image: ImageView) -> Result<(Vec<Segment>, Timings)> {
        let mut timer = StageTimer::new(true);
        let segments = self.run_stages(image, &mut timer)?;
        Ok((segments, timer.timings))
    }

    fn run_stages(&mut self, image: ImageView, timer: &mut StageTimer) -> Result<Vec<Segment>> {
        let domain = Domain::from_image(image, self.backend.create_executor(&image))?;
        let mut segments = self.pipeline.find_segments(&domain, &mut self.backend, timer)?;
        domain.translate_segments(&mut segments);
        Ok(segments)
    }
}
