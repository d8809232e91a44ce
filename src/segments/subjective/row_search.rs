//! Converts the endpoints to fixed point, and has the backend search them for rows.

use std::f64::consts::TAU;

use super::endpoint_index::EndpointIndex;
use crate::base::error::Result;
use crate::base::executor::Executor;
use crate::base::geometry::{Point, signed_angle};
use crate::base::spatial_grid::SpatialGrid;
use crate::model::endpoint_search::{
    EndpointSearch, NO_ENDPOINT, POSITION_UNIT, PackedEndpoint, SearchLimits,
};
use crate::segments::backend::Backend;

/// The most grid cells along one axis. A cell's column and row must each fit 16 bits.
const MAX_CELLS_PER_AXIS: f64 = 60_000.0;

/// The first and last endpoint of each row, as distinct ascending pairs of indices.
pub fn find_row_ends(
    context: &EndpointIndex,
    backend: &mut Backend,
    executor: Executor,
) -> Result<Vec<[usize; 2]>> {
    debug_assert!(!context.endpoints.is_empty());
    let search = build_search(context);
    // The search numbers the endpoints in the order of the grid's members.
    let indices = &search.grid.members;
    let mut pairs = Vec::new();
    for (row_ends, &first) in backend.find_endpoint_rows(&search, executor)?.iter().zip(indices) {
        for &row_end in row_ends.iter().filter(|&&row_end| row_end != NO_ENDPOINT) {
            let last = indices[row_end as usize];
            pairs.push([first.min(last) as usize, first.max(last) as usize]);
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

fn build_search(context: &EndpointIndex) -> EndpointSearch {
    let cell_side =
        (context.max_step + 1.0).max(context.image_size.max_element() / MAX_CELLS_PER_AXIS);
    let positions = context.endpoints.iter().map(|endpoint| endpoint.position);
    let grid = SpatialGrid::new(positions, context.image_size, cell_side);
    let pack_endpoint = |&index: &u32| {
        let endpoint = &context.endpoints[index as usize];
        let position = (endpoint.position * POSITION_UNIT).round();
        PackedEndpoint::new(
            position.to_array().map(|coordinate| coordinate as i32),
            to_fixed_angle(signed_angle(Point::X, endpoint.direction)),
            grid.find_cell(endpoint.position),
        )
    };
    let limits = SearchLimits {
        max_distance: (context.max_step * POSITION_UNIT) as i32,
        position_tolerance: (context.position_tolerance * POSITION_UNIT) as i32,
        angle_tolerance: to_fixed_angle(context.angle_tolerance),
    };
    EndpointSearch { limits, endpoints: grid.members.iter().map(pack_endpoint).collect(), grid }
}

/// Converts radians to a wrapping integer, where 2³² is 360°.
fn to_fixed_angle(radians: f64) -> u32 {
    (radians / TAU * 2_f64.powi(32)) as i64 as u32
}
