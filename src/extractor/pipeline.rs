//! The order of the stages on each backend. It is the only code that calls more than one of `cpu`,
//! `gpu` and `linking`.

use super::contours::Contours;
use crate::base::error::Result;
use crate::base::timing::StageTimer;
use crate::gpu::Gpu;
use crate::linking::{Classifier, gaps, select_candidates};
use crate::model::backend_output::{BackendEdges, BackendOutput};
use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::{ClassifiedEdges, EdgePixel};
use crate::model::nms_pixels::NmsPixels;
use crate::model::statistics::{FrameStatistics, Thresholds};
use crate::model::trace::Trace;
use crate::plan::cue_layout::Cues;
use crate::{cpu, gpu};

#[derive(Debug)]
enum Backend {
    Cpu(Box<cpu::Backend>),
    Gpu(Box<gpu::Backend>),
}

/// A backend, and the buffers of the linking stages.
#[derive(Debug)]
pub struct Pipeline {
    backend: Backend,
    nms_pixels: NmsPixels,
    classifier: Classifier,
}

impl Pipeline {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let backend = match gpu {
            Some(gpu) => Backend::Gpu(Box::new(gpu::Backend::new(gpu))),
            None => Backend::Cpu(Box::default()),
        };
        Self { backend, nms_pixels: NmsPixels::default(), classifier: Classifier::default() }
    }

    pub fn run_stages(
        &mut self,
        context: &ExtractionContext,
        timer: &mut StageTimer,
    ) -> Result<(Contours, FrameStatistics)> {
        let output = match &mut self.backend {
            Backend::Gpu(backend) => backend.score_image(context, timer)?,
            Backend::Cpu(backend) => {
                let (candidates, edges) =
                    score_on_cpu(backend, context, &mut self.nms_pixels, None, timer)?;
                let statistics = backend.statistics();
                let edges = self.classifier.classify_edges(
                    context,
                    statistics.thresholds,
                    candidates,
                    edges,
                )?;
                BackendOutput { statistics, edges: BackendEdges::Classified(edges) }
            }
        };
        let statistics = output.statistics;
        Ok((self.finish_output(context, output, timer)?, statistics))
    }

    /// No context may depend on the statistics of another.
    pub fn run_batch(&mut self, contexts: &[ExtractionContext]) -> Result<Vec<Contours>> {
        let timer = &mut StageTimer::default();
        let Backend::Gpu(backend) = &mut self.backend else {
            return contexts.iter().map(|context| Ok(self.run_stages(context, timer)?.0)).collect();
        };
        let outputs = contexts.iter().zip(backend.score_images(contexts)?);
        outputs.map(|(context, output)| self.finish_output(context, output, timer)).collect()
    }

    pub fn trace_stages(&mut self, context: &ExtractionContext) -> Result<Trace> {
        match &mut self.backend {
            Backend::Cpu(backend) => backend.trace_stages(context),
            Backend::Gpu(backend) => backend.trace_stages(context),
        }
    }

    /// Runs the stages that the backend did not.
    fn finish_output(
        &mut self,
        context: &ExtractionContext,
        output: BackendOutput,
        timer: &mut StageTimer,
    ) -> Result<Contours> {
        let mut edges = match output.edges {
            BackendEdges::Classified(edges) => edges,
            BackendEdges::Scored(edges) => {
                self.link_scored_edges(context, output.statistics.thresholds, edges, timer)?
            }
        };
        let gap_indices = match context.plan.options.close_gaps {
            true => gaps::close_gaps(context, &mut edges)?,
            false => Vec::new(),
        };
        timer.record_stage("grouping");
        Ok(Contours::new(context, edges, gap_indices))
    }

    fn link_scored_edges(
        &mut self,
        context: &ExtractionContext,
        thresholds: Thresholds,
        mut edges: Vec<EdgePixel>,
        timer: &mut StageTimer,
    ) -> Result<ClassifiedEdges> {
        self.nms_pixels.reset(context.width(), context.height())?;
        self.nms_pixels.insert_edges(&edges, thresholds.high);
        let candidates = select_candidates(context, &mut self.nms_pixels, timer)?;
        edges.retain(|edge| candidates.contains(candidates.bit_index(edge.x, edge.y)));
        timer.record_stage("hysteresis");
        self.classifier.classify_edges(context, thresholds, candidates, edges)
    }
}

/// Returns the candidates as a set, and scored. Unlike a GPU that leaves linking to the host, the
/// CPU scores only the pixels that hysteresis keeps.
fn score_on_cpu<'a>(
    backend: &mut cpu::Backend,
    context: &'a ExtractionContext,
    nms_pixels: &'a mut NmsPixels,
    cues: Option<&mut Vec<Cues>>,
    timer: &mut StageTimer,
) -> Result<(&'a Bitmap, Vec<EdgePixel>)> {
    backend.find_nms_pixels(context, nms_pixels, timer)?;
    let candidates = select_candidates(context, nms_pixels, timer)?;
    Ok((candidates, backend.score_pixels(context, candidates, cues, timer)?))
}

/// An image's scored candidates, with the intermediate results that extraction discards.
pub struct Inspection {
    pub backend: cpu::Backend,
    pub edges: Vec<EdgePixel>,
    /// One entry per edge with the fused method, and otherwise empty.
    pub cues: Vec<Cues>,
}

impl Inspection {
    pub fn new(context: &ExtractionContext) -> Result<Self> {
        let mut backend = cpu::Backend::default();
        let mut cues = Vec::new();
        let nms_pixels = &mut NmsPixels::default();
        let timer = &mut StageTimer::default();
        let (_, edges) = score_on_cpu(&mut backend, context, nms_pixels, Some(&mut cues), timer)?;
        Ok(Self { backend, edges, cues })
    }
}
