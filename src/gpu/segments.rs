//! The GPU stages of the line and subjective contour detectors.

use bytemuck::{bytes_of, cast_slice};

use super::buffers::Workload;
use super::device::Gpu;
use super::limits::MAX_TILE_AREA;
use super::resources::{READBACK_USAGE, TransferBuffer};
use super::scratch::ScratchBuffers;
use super::sequence::{Sequence, sum_sizes};
use super::tiling::split_image;
use super::uniforms::{LineParameters, SearchParameters};
use crate::base::error::Result;
use crate::image::normalize::NormalizedImage;
use crate::model::endpoint_search::{EndpointSearch, NEIGHBOUR_COUNT};
use crate::plan::resampling::to_resampled_length;

/// The resampling phases repeat after this many source pixels.
const TILE_ALIGNMENT: usize = 5;
/// Two periods contain the taps of a 2×2 block's far corner.
const TILE_HALO: usize = 2 * TILE_ALIGNMENT;
/// With these limits, no buffer of the endpoint search is larger than a plane of the largest tile.
pub const MAX_ENDPOINT_COUNT: usize = MAX_TILE_AREA / NEIGHBOUR_COUNT;
pub const MAX_GRID_CELL_COUNT: usize = MAX_TILE_AREA - 1;

#[derive(Debug)]
pub struct SegmentBackend {
    gpu: Gpu,
    scratch: ScratchBuffers,
    readback_buffer: TransferBuffer,
}

impl SegmentBackend {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            scratch: ScratchBuffers::new(&gpu.pipelines, &Workload::MIN),
            readback_buffer: TransferBuffer::new(&gpu.device, READBACK_USAGE),
        }
    }

    /// Computes the gradient of each 2×2 block of the resampled image. Calls `emit` with the
    /// `[x, y]` position and the gradients of each row of each tile.
    pub fn compute_gradient_rows(
        &mut self,
        image: &NormalizedImage,
        mut emit: impl FnMut([usize; 2], &[[i16; 2]]),
    ) -> Result<()> {
        let image_size = [image.width(), image.height()];
        for tile in split_image(image_size, TILE_HALO, TILE_ALIGNMENT) {
            let mut levels = vec![0; tile.area()];
            for (y, row) in (tile.origin[1]..).zip(levels.chunks_mut(tile.pitch())) {
                image.read_rows(tile.origin[0], y, [&mut row[..tile.size[0]]]);
            }
            let origin = tile.origin.map(to_resampled_length);
            let [columns, rows] = [0, 1].map(|axis| {
                let block_count = to_resampled_length(image_size[axis]) - 1;
                let end = to_resampled_length(tile.core_end[axis]);
                to_resampled_length(tile.core_start[axis])
                    ..end.min(block_count.saturating_sub(origin[axis]))
            });
            if columns.is_empty() {
                continue;
            }
            let parameters = LineParameters::new(&tile);
            let uploads = [bytes_of(&parameters), cast_slice(&levels)];
            self.run_sequence(Sequence::for_level_lines(&tile), &uploads, |bytes| {
                let gradients: &[[i16; 2]] = cast_slice(bytes);
                for y in rows {
                    let position = [origin[0] + columns.start, origin[1] + y];
                    emit(position, &gradients[y * tile.pitch()..][columns.clone()]);
                }
            })?;
        }
        Ok(())
    }

    /// The last endpoint of the row that starts with each endpoint and each of its neighbours, as
    /// the CPU search gives it. `None` if the search exceeds [`MAX_ENDPOINT_COUNT`] or
    /// [`MAX_GRID_CELL_COUNT`]; the caller must then run it on the CPU.
    pub fn find_endpoint_rows(
        &mut self,
        search: &EndpointSearch,
    ) -> Result<Option<Vec<[u32; NEIGHBOUR_COUNT]>>> {
        debug_assert!(!search.endpoints.is_empty());
        let endpoint_count = search.endpoints.len();
        let cell_count = search.grid.size[0] * search.grid.size[1];
        if endpoint_count > MAX_ENDPOINT_COUNT || cell_count > MAX_GRID_CELL_COUNT {
            return Ok(None);
        }
        let parameters = SearchParameters::new(search);
        let uploads =
            [bytes_of(&parameters), cast_slice(&search.grid.starts), cast_slice(&search.endpoints)];
        let sequence = Sequence::for_endpoint_search(endpoint_count, cell_count);
        self.run_sequence(sequence, &uploads, bytemuck::pod_collect_to_vec).map(Some)
    }

    /// `uploads` has the contents of each of the sequence's uploads. `read` receives its readbacks.
    fn run_sequence<R>(
        &mut self,
        sequence: Sequence,
        uploads: &[&[u8]],
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<R> {
        debug_assert_eq!(uploads.len(), sequence.uploads.len());
        let Gpu { device, queue, .. } = &self.gpu;
        self.scratch.reserve(std::slice::from_ref(&sequence));
        for (upload, bytes) in sequence.uploads.iter().zip(uploads) {
            debug_assert_eq!(bytes.len(), upload.size);
            queue.write_buffer(self.scratch.get_buffer(upload.buffer), upload.offset as u64, bytes);
        }
        let readback_size = sum_sizes(&sequence.readbacks);
        let readback_buffer = self.readback_buffer.reserve(device, readback_size);
        let mut encoder = device.create_command_encoder(&Default::default());
        self.scratch.record_stages(&mut encoder, &sequence, None, None);
        self.scratch.record_readbacks(&mut encoder, &sequence, readback_buffer, &mut 0);
        self.gpu.submit_and_read(encoder, readback_buffer, readback_size, read)
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::base::error::Error;
    use crate::base::geometry::Point;
    use crate::base::spatial_grid::SpatialGrid;
    use crate::model::endpoint_search::{NO_ENDPOINT, PackedEndpoint, SearchLimits};

    /// Endpoints at the origin, in a grid of one row.
    fn create_search(endpoint_count: usize, cell_count: usize) -> EndpointSearch {
        let points = std::iter::repeat_n(Point::ZERO, endpoint_count);
        EndpointSearch {
            limits: SearchLimits::zeroed(),
            endpoints: vec![PackedEndpoint::zeroed(); endpoint_count],
            grid: SpatialGrid::new(points, Point::new((cell_count - 1) as f64, 0.0), 1.0),
        }
    }

    #[test]
    fn oversized_search_returns_none_and_leaves_the_gpu_usable() {
        let gpu = match Gpu::new() {
            Err(Error::NoAdapter) if std::env::var_os("GESTALT_NO_SKIPS").is_none() => return,
            result => result.unwrap(),
        };
        let mut backend = SegmentBackend::new(&gpu);
        let mut find_rows = |search| backend.find_endpoint_rows(&search);
        assert_eq!(find_rows(create_search(MAX_ENDPOINT_COUNT + 1, 1)), Ok(None));
        assert_eq!(find_rows(create_search(1, MAX_GRID_CELL_COUNT + 1)), Ok(None));
        assert_eq!(find_rows(create_search(1, 1)), Ok(Some(vec![[NO_ENDPOINT; NEIGHBOUR_COUNT]])));
    }
}
