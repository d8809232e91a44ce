//! Selects the CPU or the GPU for the stages that both implement. The results are bit-identical.

use fearless_simd::dispatch;

use super::field::{LevelLineField, compute_min_magnitude, convert_gradients};
use crate::base::error::Result;
use crate::base::executor::{Executor, InstructionSet};
use crate::cpu::{endpoint_search, level_lines};
use crate::gpu::{Gpu, SegmentBackend};
use crate::image::normalize::NormalizedImage;
use crate::image::view::ImageView;
use crate::model::endpoint_search::{EndpointSearch, NEIGHBOUR_COUNT};

/// The processors that a detector runs on.
#[derive(Debug)]
pub struct Backend {
    pub instructions: InstructionSet,
    pub parallel: bool,
    gpu: Option<SegmentBackend>,
}

impl Backend {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let gpu = gpu.map(SegmentBackend::new);
        Self { instructions: InstructionSet::best(), parallel: true, gpu }
    }

    pub fn create_executor(&self, image: &ImageView) -> Executor {
        Executor::new(self.instructions, self.parallel, image.width * image.height)
    }

    /// Computes the level lines of `image`. `field` must already have its size.
    pub fn fill_field(
        &mut self,
        image: &NormalizedImage,
        executor: Executor,
        field: &mut LevelLineField,
    ) -> Result<()> {
        let level = executor.level;
        let min_magnitude = compute_min_magnitude(image);
        let store_row = |gradients: &[[i16; 2]], directions: &mut [_], magnitudes: &mut [_]| {
            dispatch!(level, _simd => {
                convert_gradients(gradients, min_magnitude, directions, magnitudes)
            });
        };
        if let Some(gpu) = &mut self.gpu {
            return gpu.compute_gradient_rows(image, |position, gradients| {
                let start = field.to_index(position);
                let directions = &mut field.directions[start..];
                store_row(gradients, directions, &mut field.magnitudes[start..]);
            });
        }

        let height = field.size[1];
        let pitch = field.pitch;
        let band_height = executor.chunk_size(height);
        let origin = field.to_index([0, 0]);
        let bands = field.directions[origin..]
            .chunks_mut(band_height * pitch)
            .zip(field.magnitudes[origin..].chunks_mut(band_height * pitch))
            .zip((0..height).step_by(band_height));
        executor.for_each(bands, |((directions, magnitudes), top)| {
            let rows = top..height.min(top + band_height);
            let mut start = 0;
            level_lines::compute_gradient_rows(image, executor, rows, |gradients| {
                store_row(gradients, &mut directions[start..], &mut magnitudes[start..]);
                start += pitch;
            });
        });
        Ok(())
    }

    /// As [`endpoint_search::find_rows`]. A search too large for the GPU runs on the CPU.
    pub fn find_endpoint_rows(
        &mut self,
        search: &EndpointSearch,
        executor: Executor,
    ) -> Result<Vec<[u32; NEIGHBOUR_COUNT]>> {
        if let Some(gpu) = &mut self.gpu
            && let Some(row_ends) = gpu.find_endpoint_rows(search)?
        {
            return Ok(row_ends);
        }
        Ok(endpoint_search::find_rows(search, executor))
    }
}
