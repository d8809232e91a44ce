//! Edge pixels and their classifications.

use bytemuck::{Pod, Zeroable};

/// The measurements of one edge pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct EdgePixel {
    pub x: u32,
    pub y: u32,
    pub magnitude: u16,
    /// P(contour) in Q15, or the magnitude over the gradient scale if no mask runs.
    pub posterior: u16,
    /// The orientation bin of the pixel's gradient.
    pub bin: u8,
    /// The most frequent bin under the converged mask.
    pub principal_bin: u8,
    /// The converged mask, as an index into `Masks`.
    pub mask_index: u8,
    /// The position of the magnitude's peak along the axis nearest to `bin`, in 1/`OFFSET_UNIT` px.
    pub offset: i8,
}

/// Whether a gradient in `bin` is nearer to the y axis than to the x axis.
pub fn is_steep(bin: u8, bin_count: u32) -> bool {
    let quarters = 4 * u32::from(bin);
    quarters > bin_count && quarters < 3 * bin_count
}

/// The decision on one candidate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Classification {
    /// The probability that the decision is based on, in Q15.
    pub strength: u16,
    pub is_contour: bool,
}

/// Candidates in raster order, each with its classification at the same index.
#[derive(Debug, Clone, Default)]
pub struct ClassifiedEdges {
    pub edges: Vec<EdgePixel>,
    pub classifications: Vec<Classification>,
}

impl ClassifiedEdges {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (EdgePixel, Classification)> {
        debug_assert_eq!(self.edges.len(), self.classifications.len());
        self.edges.iter().copied().zip(self.classifications.iter().copied())
    }

    /// The contour pixels alone.
    pub fn select_contours(&self) -> Self {
        self.iter().filter(|(_, classification)| classification.is_contour).collect()
    }
}

impl FromIterator<(EdgePixel, Classification)> for ClassifiedEdges {
    fn from_iter<I: IntoIterator<Item = (EdgePixel, Classification)>>(pairs: I) -> Self {
        let (edges, classifications) = pairs.into_iter().unzip();
        Self { edges, classifications }
    }
}
