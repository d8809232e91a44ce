//! The output of non-maximum suppression (NMS).

use super::bitmap::Bitmap;
use super::edge_pixel::EdgePixel;
use crate::base::error::Result;

/// The local maxima that reach the low threshold, after refinement, in two disjoint sets.
#[derive(Debug, Default)]
pub struct NmsPixels {
    /// Those below the high threshold.
    pub weak: Bitmap,
    pub strong: Bitmap,
}

impl NmsPixels {
    /// Empties both sets, and sizes them for an image.
    pub fn reset(&mut self, width: usize, height: usize) -> Result<()> {
        self.weak.reset(width, height)?;
        self.strong.reset(width, height)
    }

    pub fn insert_edges(&mut self, edges: &[EdgePixel], high_threshold: u32) {
        for edge in edges {
            let is_strong = u32::from(edge.magnitude) >= high_threshold;
            let set = if is_strong { &mut self.strong } else { &mut self.weak };
            set.insert(set.bit_index(edge.x, edge.y));
        }
    }

    /// The union of both sets, with a rank index.
    pub fn into_union(mut self) -> Result<Bitmap> {
        for (strong, weak) in self.strong.rows_mut().iter_mut().zip(self.weak.rows_mut()) {
            *strong |= *weak;
        }
        self.strong.build_rank_index()?;
        Ok(self.strong)
    }
}
