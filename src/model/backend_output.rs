//! What a backend returns for one image.

use super::edge_pixel::{ClassifiedEdges, EdgePixel};
use super::statistics::FrameStatistics;

#[derive(Debug, Clone)]
pub struct BackendOutput {
    pub statistics: FrameStatistics,
    pub edges: BackendEdges,
}

/// Edge pixels in raster order, at the last stage that the backend ran.
#[derive(Debug, Clone)]
pub enum BackendEdges {
    /// Every pixel that passed non-maximum suppression, scored. The host must still link them.
    Scored(Vec<EdgePixel>),
    /// The candidates, classified.
    Classified(ClassifiedEdges),
}
