//! Thins and connects the pixels that pass non-maximum suppression. `plan::refinement` lists the
//! passes.

mod bridging;
mod curves;
mod pruning;
mod thinning;

use fearless_simd::dispatch;

use super::planes::GradientPlanes;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::model::bitmap::Bitmap;
use crate::model::nms_pixels::NmsPixels;
use crate::plan::refinement::{TOPOLOGY_PASSES, TopologyPass};
use curves::Curves;
use thinning::Thinner;

#[derive(Debug, Default)]
pub struct Refiner {
    thinner: Thinner,
    /// The corners, endpoints or junctions of the current pass.
    matches: Bitmap,
}

impl Refiner {
    /// On entry, `weak` has the local maxima that reach the low threshold, and `strong` every pixel
    /// that reaches the high threshold. On return, they partition the refined curves.
    pub fn refine_pixels(
        &mut self,
        planes: &GradientPlanes,
        NmsPixels { weak: pixels, strong }: &mut NmsPixels,
        executor: Executor,
    ) -> Result<()> {
        self.matches.reset(planes.width, planes.height)?;
        self.thinner.compare_magnitudes(planes, executor)?;
        let row_count = executor.chunk_size(planes.height);
        for pass in TOPOLOGY_PASSES {
            self.thinner.remove_corners(pixels, &mut self.matches, row_count, executor);
            let curves = &Curves::new(planes, pixels);
            let bands = self.matches.bands_mut(row_count).zip((0..).step_by(row_count));
            let changes = executor.map(bands, |(matches, top)| match pass {
                TopologyPass::Bridging => {
                    dispatch!(executor.level, _simd => bridging::find_bridges(curves, top, matches))
                }
                TopologyPass::Pruning => {
                    dispatch!(executor.level, _simd => pruning::find_excess(curves, top, matches))
                }
            });
            for &bit in changes.iter().flatten() {
                match pass {
                    TopologyPass::Bridging => pixels.insert(bit),
                    TopologyPass::Pruning => pixels.remove(bit),
                }
            }
        }
        for (pixels, strong) in pixels.rows_mut().iter_mut().zip(strong.rows_mut()) {
            *strong &= *pixels;
            *pixels ^= *strong;
        }
        Ok(())
    }
}
