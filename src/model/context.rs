//! The inputs of one extraction.

use std::sync::Arc;

use super::bitmap::Bitmap;
use super::temporal_state::TemporalState;
use crate::base::executor::Executor;
use crate::image::missing::map::MissingMap;
use crate::image::normalize::NormalizedImage;
use crate::options::temporal::Steadiness;
use crate::plan::Plan;

/// What every stage reads. No stage changes it.
#[derive(Debug)]
pub struct ExtractionContext<'a> {
    pub image: NormalizedImage<'a>,
    /// Present if any pixel is missing. `image` then has filled levels.
    pub missing: Option<MissingMap>,
    pub plan: Arc<Plan>,
    pub executor: Executor,
    /// Candidates that replace Canny's. They are one pixel wide, and have a rank index.
    pub candidate_mask: Option<Bitmap>,
    pub steadiness: Steadiness,
    /// The statistics of the preceding frames.
    pub temporal_state: TemporalState,
}

impl ExtractionContext<'_> {
    pub fn width(&self) -> usize {
        self.image.width()
    }

    pub fn height(&self) -> usize {
        self.image.height()
    }
}
