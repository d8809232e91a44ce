//! The logical buffers of bind group 0, with their sizes and the allocations that back them.
//!
//! Buffers on one allocation must have disjoint live ranges, which tests/lifetimes.rs checks.

use super::limits::{MAX_TABLE_BYTES, MAX_TILE_SIDE, PIXELS_PER_BLOCK, WORKGROUP_SIZE_1D};
use super::records::{PackedEdgePixel, Summary};
use super::uniforms::{LineParameters, Parameters, SearchParameters};
use crate::base::fixed_point::MAGNITUDE_LIMIT;
use crate::image::normalize::grid::MAX_GRID_SIDE;
use crate::model::endpoint_search::{NEIGHBOUR_COUNT, PackedEndpoint};

/// The quantiles that the inliers are estimated from.
pub const QUANTILE_COUNT: usize = 7;
pub const INTENSITY_STATISTICS_WORDS: usize = 15 + QUANTILE_COUNT;
const PYRAMID_CELL_BYTES: usize = 32;

/// The quantities that buffer sizes depend on.
#[derive(Debug, Clone, Copy)]
pub struct Workload {
    /// [`Tile::area`](super::tiling::Tile::area) in the contour stages.
    pub area: usize,
    /// 3 if the input can have chromas, and otherwise 1.
    pub channel_count: usize,
    pub has_pyramid: bool,
    /// The most entries of the output list that the host reads.
    pub candidate_capacity: usize,
    /// [`Tile::area`](super::tiling::Tile::area) in the line detector's stages.
    pub line_area: usize,
    pub endpoint_count: usize,
    pub grid_cell_count: usize,
}

impl Workload {
    /// One pixel, and one element of each list. Its sizes are the minimum binding sizes.
    pub const MIN: Self = Self {
        area: 4,
        channel_count: 1,
        has_pyramid: false,
        candidate_capacity: 1,
        line_area: 4,
        endpoint_count: 1,
        grid_cell_count: 1,
    };

    /// Workgroups in a dispatch over the edge list.
    pub fn block_count(&self) -> usize {
        self.area.div_ceil(PIXELS_PER_BLOCK)
    }

    fn pyramid_cell_count(&self) -> usize {
        // The octaves of a square sum to a third of its area, and those of a row to its length.
        let upper_bound = self.area / 3 + 2 * self.area.min(MAX_TILE_SIDE) + 8;
        if self.has_pyramid { upper_bound } else { 1 }
    }
}

macro_rules! declare_buffers {
    (|$workload:ident| $($allocation:ident {
        $($(#[$documentation:meta])* $buffer:ident: $size:expr,)+
    })+) => {
        /// A `wgpu::Buffer`, which is as large as the largest logical buffer that it backs.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Allocation { $($allocation),+ }

        impl Allocation {
            pub const ALL: &[Self] = &[$(Self::$allocation),+];
        }

        /// Data of one format. Its discriminant is its binding number, `*_BINDING` in WGSL.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum LogicalBuffer { $($($(#[$documentation])* $buffer,)+)+ }

        impl LogicalBuffer {
            pub const ALL: &[Self] = &[$($(Self::$buffer,)+)+];

            pub fn allocation(self) -> Allocation {
                match self { $($(Self::$buffer)|+ => Allocation::$allocation,)+ }
            }

            /// In bytes.
            pub fn compute_size(self, $workload: &Workload) -> usize {
                match self { $($(Self::$buffer => $size,)+)+ }
            }
        }
    };
}

// Each allocation, and the logical buffers that it backs. WGSL rounds a uniform up to 16 bytes.
declare_buffers! {
    |workload|
    Uniform {
        Parameters: size_of::<Parameters>().next_multiple_of(16),
        LineParameters: size_of::<LineParameters>().next_multiple_of(16),
        SearchParameters: size_of::<SearchParameters>().next_multiple_of(16),
    }
    Tables {
        Tables: MAX_TABLE_BYTES,
        /// A second binding of `Tables`, for entry points that load both words and quads.
        TableQuads: MAX_TABLE_BYTES,
    }
    Levels {
        /// Per channel, an `i16` per pixel before the prefilter and another after it.
        Levels: 4 * workload.area * workload.channel_count,
        ComponentSizes: 4 * workload.area,
        LineLevels: 2 * workload.line_area,
        ResampledLevels: 4 * workload.line_area,
        CellStarts: 4 * (workload.grid_cell_count + 1),
    }
    Gradients {
        GreyBytes: workload.area,
        ColumnDistances: 4 * workload.area,
        Gradients: 4 * workload.area,
        Parents: 4 * workload.area,
        LineGradients: 4 * workload.line_area,
        RowEnds: 4 * NEIGHBOUR_COUNT * workload.endpoint_count,
    }
    Magnitudes {
        MissingPixels: workload.area,
        MagnitudeBins: 4 * workload.area,
        Classifications: 4 * workload.area,
        ResampledColumns: 4 * workload.line_area,
        NearestEndpoints: 4 * NEIGHBOUR_COUNT * workload.endpoint_count,
    }
    Edges {
        CandidateMask: workload.area,
        /// It has an entry per pixel, so it cannot overflow.
        Edges: size_of::<PackedEdgePixel>() * workload.area,
        Endpoints: size_of::<PackedEndpoint>() * workload.endpoint_count,
    }
    OrientationCodes {
        ExcludedPixels: workload.area,
        OrientationCodes: workload.block_count() * PIXELS_PER_BLOCK,
    }
    Ranks { Ranks: workload.block_count() * PIXELS_PER_BLOCK / 2, }
    Nodes {
        /// Three keys per position of the grid.
        GridKeys: 3 * 4 * MAX_GRID_SIDE * MAX_GRID_SIDE,
        /// Two planes, with two bits per pixel in each.
        NmsBits: workload.block_count() * PIXELS_PER_BLOCK / 2,
        Nodes: 8 * workload.area,
    }
    CandidateQueue { CandidateQueue: 4 + 4 * workload.area, }
    CandidateList {
        /// The capacity varies between images, so rounding it up avoids frequent reallocation.
        CandidateList:
            size_of::<PackedEdgePixel>() * workload.candidate_capacity.next_power_of_two(),
    }
    Pyramid { Pyramid: PYRAMID_CELL_BYTES * workload.pyramid_cell_count(), }
    BlockCounts { BlockCounts: 4 * workload.block_count(), }
    Histogram { Histogram: 4 * (WORKGROUP_SIZE_1D as usize + MAGNITUDE_LIMIT + 1), }
    IntensityStatistics { IntensityStatistics: 4 * INTENSITY_STATISTICS_WORDS, }
    Summary { Summary: size_of::<Summary>(), }
}

impl Allocation {
    /// In bytes.
    pub fn compute_size(self, workload: &Workload) -> usize {
        let buffers = LogicalBuffer::ALL.iter().filter(|buffer| buffer.allocation() == self);
        buffers.map(|buffer| buffer.compute_size(workload)).fold(0, usize::max)
    }
}
