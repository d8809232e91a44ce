//! Transfers fit their buffers; buffers, dispatches and tiles fit wgpu's default limits.

use super::sequences::enumerate_runs;
use crate::gpu::buffers::{Allocation, LogicalBuffer, Workload};
use crate::gpu::limits::{MAX_KERNEL_TAPS, MAX_TABLE_BYTES, MAX_TILE_AREA, MAX_TILE_SIDE};
use crate::gpu::tables::TableLayout;
use crate::gpu::tiling::{Tile, split_image};
use crate::options::contour::{Method, Operator, Options};
use crate::plan::Plan;
use crate::plan::cue_layout::OCTAVE_COUNT;

/// The smallest, an odd one, the largest square, and the longest ones.
const TILE_SIZES: [[usize; 2]; 7] = [
    [1, 1],
    [301, 199],
    [2896, 2896],
    [MAX_TILE_SIDE, 1],
    [1, MAX_TILE_SIDE],
    [MAX_TILE_SIDE, MAX_TILE_AREA / MAX_TILE_SIDE],
    [128, MAX_TILE_AREA / 128],
];

fn create_largest_plan() -> Plan {
    let options = Options {
        method: Method::Fused,
        gradient: Operator::Gabor,
        sigma: 8.0,
        mask_side: 15,
        bins: 16,
        ..Options::default()
    };
    Plan::new(options, 8, None)
}

#[test]
fn every_sequence_fits_its_buffers_and_the_default_limits() {
    let limits = wgpu::Limits::default();
    for sequence in TILE_SIZES.into_iter().flat_map(enumerate_runs).flatten() {
        let workload = &sequence.workload;
        for transfer in sequence.uploads.iter().chain(&sequence.readbacks) {
            let size = transfer.buffer.compute_size(workload);
            assert!(transfer.offset + transfer.size <= size, "{transfer:?} in {workload:?}");
            assert_eq!(transfer.size as u64 % wgpu::COPY_BUFFER_ALIGNMENT, 0, "{transfer:?}");
        }
        for buffer in LogicalBuffer::ALL {
            let size = buffer.allocation().compute_size(workload);
            assert!(buffer.compute_size(workload) <= size, "{buffer:?}");
            assert!(size as u64 <= limits.max_storage_buffer_binding_size, "{buffer:?}");
        }
        for dispatch in sequence.stages.iter().flat_map(|stage| stage.dispatches) {
            for count in dispatch.size.count_workgroups(sequence.tile_size, workload) {
                let allowed = 1..=limits.max_compute_workgroups_per_dimension;
                assert!(allowed.contains(&count), "{} in {workload:?}", dispatch.entry_point);
            }
        }
    }
}

#[test]
fn pyramid_holds_every_octave() {
    for size in TILE_SIZES {
        let area = Tile::from_image_size(size).area();
        let count_cells =
            |octave| size.map(|side| side.div_ceil(2_usize << octave)).iter().product();
        let cell_count: usize = (0..OCTAVE_COUNT).map::<usize, _>(count_cells).sum();
        let workload = Workload { area, has_pyramid: true, ..Workload::MIN };
        assert!(32 * cell_count <= LogicalBuffer::Pyramid.compute_size(&workload), "{size:?}");
    }
}

/// The figures in the documentation of `Recorder`.
#[test]
fn scratch_memory_per_pixel_is_as_documented() {
    let compute_bytes_per_pixel = |has_pyramid| {
        let workload =
            Workload { area: 3840 * 2160, channel_count: 3, has_pyramid, ..Workload::MIN };
        let sizes = Allocation::ALL.iter().map(|allocation| allocation.compute_size(&workload));
        sizes.sum::<usize>().div_ceil(workload.area)
    };
    assert_eq!(compute_bytes_per_pixel(false), 50);
    assert_eq!(compute_bytes_per_pixel(true), 61);
}

#[test]
fn largest_kernel_and_tables_equal_their_limits() {
    let plan = create_largest_plan();
    assert_eq!(plan.kernel.smoothing.len(), MAX_KERNEL_TAPS);
    assert_eq!(TableLayout::new(&plan).size, MAX_TABLE_BYTES);
}

#[test]
fn tiles_fit_and_their_cores_sum_to_the_image() {
    let compute_core_area = |tile: &Tile| {
        (tile.core_end[0] - tile.core_start[0]) * (tile.core_end[1] - tile.core_start[1])
    };
    for plan in [Plan::new(Options::default(), 1, None), create_largest_plan()] {
        let split = |size| split_image(size, plan.halo_size(true), plan.tile_alignment());
        for size in [[1, 1], [16_001, 12_503], [1 << 24, 3], [3, 1 << 24], [2897, 2897]] {
            let tiles = split(size);
            assert!(tiles.iter().all(|tile| tile.fits_within(MAX_TILE_AREA)), "{size:?}");
            assert_eq!(tiles.iter().map(compute_core_area).sum::<usize>(), size[0] * size[1]);
        }
        assert_eq!(split([3840, 2160]).len(), 1);
    }
}
