//! The classification of Wang et al.: each pixel by its own posterior.

use crate::model::bitmap::Bitmap;
use crate::model::context::ExtractionContext;
use crate::model::edge_pixel::ClassifiedEdges;

/// Keeps each candidate whose posterior reaches k, and those under its mask that share its bin.
pub fn classify_pixels(
    context: &ExtractionContext,
    candidates: &Bitmap,
    ClassifiedEdges { edges, classifications }: &mut ClassifiedEdges,
) {
    let threshold = context.plan.chain_thresholds.high_threshold;
    for edge in edges.iter().filter(|edge| u32::from(edge.posterior) >= threshold) {
        for &[dx, dy] in context.plan.masks.get_offsets(edge.mask_index) {
            let x = edge.x.wrapping_add_signed(dx.into());
            let y = edge.y.wrapping_add_signed(dy.into());
            if (x as usize) < context.width() && (y as usize) < context.height() {
                let bit = candidates.bit_index(x, y);
                if candidates.contains(bit) {
                    let other = candidates.rank_of(bit) as usize;
                    classifications[other].is_contour |= edges[other].bin == edge.bin;
                }
            }
        }
    }
}
