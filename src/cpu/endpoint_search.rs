//! The search for rows of parallel endpoints: each one's nearest neighbours, then walks over them.
//!
//! It uses integers and treats each endpoint independently, so the GPU finds the same rows.

use crate::base::executor::Executor;
use crate::model::endpoint_search::{
    EndpointSearch, MAX_WALK_STEPS, NEIGHBOUR_COUNT, NO_ENDPOINT, RESTART_INTERVAL, SearchLimits,
};

/// Endpoints per parallel task. Walks vary widely in length, so tasks are small.
const ENDPOINTS_PER_TASK: usize = 512;
/// A row has at least four endpoints.
const MIN_WALK_STEPS: u32 = 3;
/// The bits of a row's direction that are kept, so that every product fits 32 bits.
const DIRECTION_BITS: u32 = 12;

/// Endpoint indices, or [`NO_ENDPOINT`].
type EndpointList = [u32; NEIGHBOUR_COUNT];

/// Per endpoint and neighbour, the last endpoint of the row that starts with the two, if any.
pub fn find_rows(search: &EndpointSearch, executor: Executor) -> Vec<EndpointList> {
    debug_assert!(search.limits.max_distance < 1 << 14);
    let neighbours = map_endpoints(search, executor, |index| find_neighbours(search, index));
    let graph = NeighbourGraph { search, neighbours };
    map_endpoints(search, executor, |first| {
        graph.neighbours[first as usize].map(|second| graph.walk_row(first, second))
    })
}

fn map_endpoints(
    search: &EndpointSearch,
    executor: Executor,
    compute_list: impl Fn(u32) -> EndpointList + Sync,
) -> Vec<EndpointList> {
    let mut lists = vec![[NO_ENDPOINT; NEIGHBOUR_COUNT]; search.endpoints.len()];
    let tasks = lists.chunks_mut(ENDPOINTS_PER_TASK).zip((0..).step_by(ENDPOINTS_PER_TASK));
    executor.for_each(tasks, |(lists, first_index)| {
        for (index, list) in (first_index..).zip(lists) {
            *list = compute_list(index);
        }
    });
    lists
}

fn compute_offset(search: &EndpointSearch, from: u32, to: u32) -> [i32; 2] {
    let from = search.endpoints[from as usize].position;
    let to = search.endpoints[to as usize].position;
    [to[0] - from[0], to[1] - from[1]]
}

#[derive(Clone, Copy)]
struct Neighbour {
    squared_distance: i32,
    index: u32,
}

/// The nearest endpoints with the same direction, by ascending distance and then index.
fn find_neighbours(search: &EndpointSearch, index: u32) -> EndpointList {
    let SearchLimits { max_distance, angle_tolerance, .. } = search.limits;
    let endpoint = search.endpoints[index as usize];
    let [column_count, row_count] = search.grid.size;
    let [column, row] = endpoint.to_cell();
    let vacant = Neighbour { squared_distance: max_distance * max_distance, index: NO_ENDPOINT };
    let mut nearest = [vacant; NEIGHBOUR_COUNT];
    for row in row.saturating_sub(1)..row_count.min(row + 2) {
        let get_start = |column: usize| search.grid.starts[row * column_count + column];
        for other in get_start(column.saturating_sub(1))..get_start(column_count.min(column + 2)) {
            let angle = search.endpoints[other as usize].angle.wrapping_sub(endpoint.angle);
            if angle.wrapping_add(angle_tolerance) > 2 * angle_tolerance || other == index {
                continue;
            }
            let [dx, dy] =
                compute_offset(search, index, other).map(|offset| offset.abs().min(max_distance));
            let squared_distance = dx * dx + dy * dy;
            if squared_distance < nearest[NEIGHBOUR_COUNT - 1].squared_distance {
                let rank =
                    nearest.partition_point(|kept| kept.squared_distance <= squared_distance);
                nearest.copy_within(rank..NEIGHBOUR_COUNT - 1, rank + 1);
                nearest[rank] = Neighbour { squared_distance, index: other };
            }
        }
    }
    nearest.map(|neighbour| neighbour.index)
}

struct NeighbourGraph<'a> {
    search: &'a EndpointSearch,
    neighbours: Vec<EndpointList>,
}

impl NeighbourGraph<'_> {
    /// The nearest neighbour of `last` that is ahead of it, within `tolerance` of the line from
    /// `first`.
    fn find_next_endpoint(&self, first: u32, last: u32, tolerance: i32) -> Option<u32> {
        let line = compute_offset(self.search, first, last);
        let leading_zeros = (line[0].abs() | line[1].abs()).leading_zeros();
        let shift = (i32::BITS - DIRECTION_BITS).saturating_sub(leading_zeros);
        let [x, y] = line.map(|offset| offset >> shift);
        let max_cross_product = tolerance * (x * x + y * y).isqrt();
        let continues_line = |&other: &u32| {
            let [dx, dy] = compute_offset(self.search, last, other);
            x * dx + y * dy > 0 && (x * dy - y * dx).abs() <= max_cross_product
        };
        let neighbours = self.neighbours[last as usize].into_iter();
        neighbours.take_while(|&other| other != NO_ENDPOINT).find(continues_line)
    }

    /// The last endpoint of the row that starts with `first` and `second`, or [`NO_ENDPOINT`].
    fn walk_row(&self, first: u32, second: u32) -> u32 {
        if second == NO_ENDPOINT {
            return NO_ENDPOINT;
        }
        let tolerance = self.search.limits.position_tolerance;
        // Skip a start inside a row: one that clearly continues backwards.
        if !first.is_multiple_of(RESTART_INTERVAL)
            && self.find_next_endpoint(second, first, tolerance / 2).is_some()
        {
            return NO_ENDPOINT;
        }
        let mut last = second;
        let mut step_count = 1;
        // Two endpoints give an imprecise direction, so the first tolerance is wider.
        let mut step_tolerance = tolerance * 3 / 2;
        while step_count < MAX_WALK_STEPS
            && let Some(next) = self.find_next_endpoint(first, last, step_tolerance)
        {
            last = next;
            step_count += 1;
            step_tolerance = tolerance;
        }
        if step_count >= MIN_WALK_STEPS { last } else { NO_ENDPOINT }
    }
}
