// The search for rows of parallel segment endpoints ("tips" in Rajaei et al.): each endpoint's
// nearest neighbours, and then walks through them. src/model/endpoint_search.rs documents the data.

#import lib/math
#import lib/packing

struct PackedEndpoint {
    position: vec2<i32>,
    angle: u32,
    cell: u32,
}

struct SearchParameters {
    grid_size: vec2<u32>,
    endpoint_count: u32,
    max_distance: i32,
    position_tolerance: i32,
    angle_tolerance: u32,
}

struct Neighbour {
    squared_distance: u32,
    index: u32,
}

@group(0) @binding(SEARCH_PARAMETERS_BINDING) var<uniform> search: SearchParameters;
// The index of each grid cell's first endpoint, followed by the endpoint count.
@group(0) @binding(CELL_STARTS_BINDING) var<storage, read_write> cell_starts: array<u32>;
@group(0) @binding(ENDPOINTS_BINDING) var<storage, read_write> endpoints: array<PackedEndpoint>;
// Both have `NEIGHBOUR_COUNT` endpoint indices per endpoint.
@group(0) @binding(NEAREST_ENDPOINTS_BINDING)
var<storage, read_write> nearest_endpoints: array<u32>;
@group(0) @binding(ROW_ENDS_BINDING) var<storage, read_write> row_ends: array<u32>;

// Angles wrap at 2³².
fn are_parallel(angle: u32, other_angle: u32) -> bool {
    return other_angle - angle + search.angle_tolerance <= 2 * search.angle_tolerance;
}

// One invocation per endpoint. Neighbours are sorted by distance, and then by index.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn find_nearest_endpoints(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let index = global_id.x;
    if index >= search.endpoint_count {
        return;
    }
    let endpoint = endpoints[index];
    var nearest: array<Neighbour, NEIGHBOUR_COUNT>;
    for (var rank = 0; rank < NEIGHBOUR_COUNT; rank++) {
        nearest[rank] = Neighbour(u32(search.max_distance * search.max_distance), NO_ENDPOINT);
    }
    let cell = unpack_unsigned_pair(endpoint.cell);
    let start_cell = max(cell, vec2(1)) - 1;
    let end_cell = min(cell + 2, search.grid_size);
    for (var row = start_cell.y; row < end_cell.y; row++) {
        let row_offset = row * search.grid_size.x;
        let end = cell_starts[row_offset + end_cell.x];
        for (var other = cell_starts[row_offset + start_cell.x]; other < end; other++) {
            let difference = endpoints[other].position - endpoint.position;
            let offset = min(abs(difference), vec2(search.max_distance));
            let squared_distance = u32(dot(offset, offset));
            if are_parallel(endpoint.angle, endpoints[other].angle)
                && other != index
                && squared_distance < nearest[NEIGHBOUR_COUNT - 1].squared_distance {
                var rank = NEIGHBOUR_COUNT - 1;
                while rank > 0 && nearest[max(rank - 1, 0)].squared_distance > squared_distance {
                    nearest[rank] = nearest[rank - 1];
                    rank--;
                }
                nearest[rank] = Neighbour(squared_distance, other);
            }
        }
    }
    for (var rank = 0u; rank < NEIGHBOUR_COUNT; rank++) {
        nearest_endpoints[index * NEIGHBOUR_COUNT + rank] = nearest[rank].index;
    }
}

// The nearest neighbour of `last` that continues the line from `first`, or `NO_ENDPOINT`.
fn find_next_endpoint(first: u32, last: u32, tolerance: i32) -> u32 {
    // A direction of twelve bits keeps every product within 32.
    let span = endpoints[last].position - endpoints[first].position;
    let direction = span >> vec2(20 - min(countLeadingZeros(u32(abs(span.x) | abs(span.y))), 20));
    let max_cross_product = tolerance * integer_sqrt(dot(direction, direction));
    for (var rank = 0u; rank < NEIGHBOUR_COUNT; rank++) {
        let other = nearest_endpoints[last * NEIGHBOUR_COUNT + rank];
        if other == NO_ENDPOINT {
            break;
        }
        let offset = endpoints[other].position - endpoints[last].position;
        let cross_product = direction.x * offset.y - direction.y * offset.x;
        if dot(direction, offset) > 0 && abs(cross_product) <= max_cross_product {
            return other;
        }
    }
    return NO_ENDPOINT;
}

// One invocation per endpoint and neighbour.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn walk_rows(@builtin(global_invocation_id) global_id: vec3<u32>) {
    let first = global_id.x / NEIGHBOUR_COUNT;
    if first >= search.endpoint_count {
        return;
    }
    row_ends[global_id.x] = NO_ENDPOINT;
    var last = nearest_endpoints[global_id.x];
    if last == NO_ENDPOINT {
        return;
    }
    let tolerance = search.position_tolerance;
    let is_restart = first % RESTART_INTERVAL == 0;
    if !is_restart && find_next_endpoint(last, first, tolerance / 2) != NO_ENDPOINT {
        return;
    }
    var step_count = 1u;
    for (; step_count < MAX_WALK_STEPS; step_count++) {
        // Two endpoints give an imprecise direction, so the first tolerance is wider.
        let step_tolerance = select(tolerance, tolerance * 3 / 2, step_count == 1);
        let next = find_next_endpoint(first, last, step_tolerance);
        if next == NO_ENDPOINT {
            break;
        }
        last = next;
    }
    row_ends[global_id.x] = select(NO_ENDPOINT, last, step_count >= 3);
}
