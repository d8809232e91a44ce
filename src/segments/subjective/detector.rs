//! The public interface of the subjective detector, and its stages (Rajaei et al., Algorithm 1).

use super::candidate::Candidate;
use super::contour::{Illusions, SubjectiveContour};
use super::endpoint_index::EndpointIndex;
use super::exclusion::{Seed, select_candidates};
use super::options::SubjectiveOptions;
use super::{arc_chains, kanizsa, row_search};
use crate::base::error::Result;
use crate::base::executor::InstructionSet;
use crate::base::geometry::Point;
use crate::base::nfa::log10;
use crate::base::timing::{StageTimer, Timings};
use crate::gpu::Gpu;
use crate::image::view::ImageView;
use crate::segments::backend::Backend;
use crate::segments::domain::Domain;
use crate::segments::lines::pipeline::LinePipeline;

/// Finds subjective contours. Keep one per thread and reuse it: it holds its buffers.
#[derive(Debug)]
pub struct SubjectiveDetector {
    options: SubjectiveOptions,
    backend: Backend,
    lines: LinePipeline,
}

impl SubjectiveDetector {
    /// A detector that runs on the CPU.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidOption`](crate::Error::InvalidOption) if [`SubjectiveOptions::validate`]
    /// fails.
    pub fn new(options: SubjectiveOptions) -> Result<Self> {
        Self::with_device(options, None)
    }

    /// A detector whose dense stages and row search run on a GPU. The contours are the same.
    ///
    /// # Errors
    ///
    /// As [`SubjectiveDetector::new`].
    pub fn on_gpu(options: SubjectiveOptions, gpu: &Gpu) -> Result<Self> {
        Self::with_device(options, Some(gpu))
    }

    /// A detector that runs on `gpu`, or on the CPU if that is `None`.
    ///
    /// # Errors
    ///
    /// As [`SubjectiveDetector::new`].
    pub fn with_device(options: SubjectiveOptions, gpu: Option<&Gpu>) -> Result<Self> {
        options.validate()?;
        Ok(Self { options, backend: Backend::new(gpu), lines: LinePipeline::new(options.lines) })
    }

    /// As [`Extractor::set_parallel`](crate::Extractor::set_parallel).
    pub fn set_parallel(&mut self, parallel: bool) {
        self.backend.parallel = parallel;
    }

    /// Runs with this instruction set rather than the fastest.
    pub fn set_instruction_set(&mut self, instructions: InstructionSet) {
        self.backend.instructions = instructions;
    }

    /// Finds an image's segments and subjective contours.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) or [`Error::Gpu`](crate::Error::Gpu).
    pub fn detect(&mut self, image: ImageView) -> Result<Illusions> {
        self.run_stages(image, &mut StageTimer::default())
    }

    /// Finds an image's segments and subjective contours, and times each stage.
    ///
    /// # Errors
    ///
    /// As [`SubjectiveDetector::detect`].
    pub fn profile(&mut self, image: ImageView) -> Result<(Illusions, Timings)> {
        let mut timer = StageTimer::new(true);
        let illusions = self.run_stages(image, &mut timer)?;
        Ok((illusions, timer.timings))
    }

    fn run_stages(&mut self, image: ImageView, timer: &mut StageTimer) -> Result<Illusions> {
        let domain = Domain::from_image(image, self.backend.create_executor(&image))?;
        let mut illusions = self.find_illusions(&domain, timer)?;
        domain.translate_segments(&mut illusions.segments);
        for contour in &mut illusions.contours {
            domain.translate_points(&mut contour.points);
        }
        Ok(illusions)
    }

    /// The result, in the coordinates of `domain`.
    fn find_illusions(&mut self, domain: &Domain, timer: &mut StageTimer) -> Result<Illusions> {
        let segments = self.lines.find_segments(domain, &mut self.backend, timer)?;
        let context = EndpointIndex::new(&segments, domain, self.options.delta_theta.to_radians());
        timer.record_stage("endpoints");
        if context.endpoints.is_empty() {
            return Ok(Illusions { segments, contours: Vec::new() });
        }

        let executor = self.backend.create_executor(&domain.view);
        let rows = row_search::find_row_ends(&context, &mut self.backend, executor)?;
        let mut seeds: Vec<Seed> = rows.into_iter().map(Seed::Row).collect();
        timer.record_stage("row search");
        seeds.extend(arc_chains::find_chains(&context).into_iter().map(Seed::Chain));
        timer.record_stage("curve search");
        seeds.extend(kanizsa::find_candidates(&context).into_iter().map(Seed::Kanizsa));
        timer.record_stage("Kanizsa search");

        let selected = select_candidates(&context, &seeds, log10(self.options.epsilon), executor);
        let contours =
            selected.iter().map(|candidate| build_contour(&context, candidate)).collect();
        timer.record_stage("validation");
        Ok(Illusions { segments, contours })
    }
}

fn build_contour(context: &EndpointIndex, candidate: &Candidate) -> SubjectiveContour {
    let &Candidate { kind, closed, log_nfa, ref points, ref endpoints } = candidate;
    let mut inducers: Vec<usize> =
        endpoints.iter().flat_map(|&index| context.endpoints[index].segments).collect();
    inducers.sort_unstable();
    inducers.dedup();
    let clamp_to_image = |point: &Point| point.clamp(Point::splat(-0.5), context.image_size - 0.5);
    let points = points.iter().map(|point| clamp_to_image(point).as_vec2().into()).collect();
    SubjectiveContour { kind, points, closed, log_nfa, inducers }
}
