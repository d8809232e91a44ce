//! The input of the search for rows of parallel segment endpoints ("tips" in Rajaei et al.).
//!
//! The search uses integers and treats each endpoint independently, so both backends agree.

use bytemuck::{Pod, Zeroable};

use crate::base::spatial_grid::SpatialGrid;

/// Nearest neighbours stored per endpoint.
pub const NEIGHBOUR_COUNT: usize = 8;
/// Position units per pixel.
pub const POSITION_UNIT: f64 = 8.0;
/// The most steps in one walk. A longer row is found in pieces.
pub const MAX_WALK_STEPS: u32 = 1024;
/// Walks start at the ends of a row, and at every endpoint whose index is a multiple of this, which
/// finds the straight parts of a row that bends.
pub const RESTART_INTERVAL: u32 = 16;
pub const NO_ENDPOINT: u32 = u32::MAX;

/// An endpoint in fixed point.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PackedEndpoint {
    pub position: [i32; 2],
    /// The outward direction, where 2³² is 360°.
    pub angle: u32,
    /// The grid cell: its column in the low 16 bits, and its row in the high 16 bits.
    pub cell: u32,
}

impl PackedEndpoint {
    pub fn new(position: [i32; 2], angle: u32, [column, row]: [usize; 2]) -> Self {
        debug_assert!(column.max(row) < 1 << 16);
        Self { position, angle, cell: (column | row << 16) as u32 }
    }

    /// The column and row of its grid cell.
    pub fn to_cell(self) -> [usize; 2] {
        [self.cell as usize & 0xffff, self.cell as usize >> 16]
    }
}

/// Distances are in 1/[`POSITION_UNIT`] px.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SearchLimits {
    /// The longest step: below 2¹⁴, and at most the side of a grid cell.
    pub max_distance: i32,
    /// The largest distance of an endpoint from the row's line.
    pub position_tolerance: i32,
    /// The largest difference between neighbours' angles, where 2³² is 360°.
    pub angle_tolerance: u32,
}

#[derive(Debug)]
pub struct EndpointSearch {
    pub limits: SearchLimits,
    /// In the order of `grid.members`.
    pub endpoints: Vec<PackedEndpoint>,
    pub grid: SpatialGrid,
}
