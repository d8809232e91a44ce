// Classification along chains. The strength is the smoothed posterior, and a run is a connected set
// of candidates that reach `low_strength`. A run is a contour if it has `min_run_length` pixels and
// reaches the high threshold.

#import lib/block_counts
#import lib/candidate_queue
#import lib/classifications
#import lib/directions
#import lib/edge_list
#import lib/neighbours
#import lib/parameters
#import lib/summary
#import lib/union_find

// Set in a component's size if any of its pixels reaches the high threshold.
const HAS_STRONG_PIXEL_BIT = 1u << 31;

// At each run's root: its pixel count, which is exact only below `min_run_length`.
@group(0) @binding(COMPONENT_SIZES_BINDING)
var<storage, read_write> component_sizes: array<atomic<u32>>;

// The mean posterior over a walk along each link, up to a junction or an endpoint.
fn compute_smoothed_posterior(start_index: u32) -> u32 {
    var sum = get_posterior(edges[start_index].scores);
    var count = 1u;
    for (var links = get_links(edges[start_index].state); links != 0; links &= links - 1) {
        var edge_index = start_index;
        var node = nodes[start_index];
        var direction = firstTrailingBit(links);
        for (var step_index = 0u; step_index < parameters.smoothing_steps; step_index++) {
            edge_index = get_neighbour_index(edge_index, node, direction);
            node = nodes[edge_index];
            let edge = edges[edge_index];
            sum += get_posterior(edge.scores);
            count++;
            let forward_links = get_links(edge.state) ^ (1u << reverse_direction(direction));
            if countOneBits(forward_links) != 1 {
                break;
            }
            direction = firstTrailingBit(forward_links);
        }
    }
    return sum / count;
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn smooth_posteriors(@builtin(global_invocation_id) global_id: vec3<u32>) {
    for (var index = global_id.x; index < candidate_queue.count; index += get_invocation_count()) {
        let edge_index = candidate_queue.edge_indices[index];
        let strength = compute_smoothed_posterior(edge_index);
        let is_in_run = strength >= parameters.low_strength;
        classifications[edge_index] = strength | select(0u, IN_RUN_BIT, is_in_run);
        make_set(edge_index);
        atomicStore(&component_sizes[edge_index], 0u);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn unite_runs(@builtin(global_invocation_id) global_id: vec3<u32>) {
    for (var index = global_id.x; index < candidate_queue.count; index += get_invocation_count()) {
        let edge_index = candidate_queue.edge_indices[index];
        let node = nodes[edge_index];
        var links = get_links(edges[edge_index].state) & PRECEDING_DIRECTIONS;
        for (; links != 0; links &= links - 1) {
            let neighbour_index = get_neighbour_index(edge_index, node, firstTrailingBit(links));
            if (classifications[edge_index] & classifications[neighbour_index] & IN_RUN_BIT) != 0 {
                unite_sets(to_key(edge_index), to_key(neighbour_index));
            }
        }
    }
}

// As `ChainThresholds::adjust_for_noise`.
fn compute_high_threshold() -> u32 {
    let noise = NOISE_RATIO * summary.thresholds.median;
    let photograph = PHOTOGRAPH_RATIO * summary.thresholds.median;
    let shortfall = photograph - clamp(summary.thresholds.max_magnitude, noise, photograph);
    let max_increase = (Q15_ONE - parameters.high_strength) / 2;
    return parameters.high_strength + max_increase * shortfall / max(photograph - noise, 1);
}

fn find_root_index(edge_index: u32) -> u32 {
    return to_edge_index(find_root(to_key(edge_index)));
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn measure_runs(@builtin(global_invocation_id) global_id: vec3<u32>) {
    for (var index = global_id.x; index < candidate_queue.count; index += get_invocation_count()) {
        let edge_index = candidate_queue.edge_indices[index];
        if (classifications[edge_index] & IN_RUN_BIT) == 0 {
            continue;
        }
        // Loading first avoids contention for the counter of a long run.
        let root_index = find_root_index(edge_index);
        let size = atomicLoad(&component_sizes[root_index]);
        if (size & ~HAS_STRONG_PIXEL_BIT) < parameters.min_run_length {
            atomicAdd(&component_sizes[root_index], 1u);
        }
        if size < HAS_STRONG_PIXEL_BIT
            && get_strength(classifications[edge_index]) >= compute_high_threshold() {
            atomicOr(&component_sizes[root_index], HAS_STRONG_PIXEL_BIT);
        }
    }
}

// Also counts the output edges, which saves a dispatch.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn classify_runs(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let range = get_edge_range(global_id.x);
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        if (load_classification(edge_index) & IN_RUN_BIT) != 0 {
            let size = atomicLoad(&component_sizes[find_root_index(edge_index)]);
            if size >= HAS_STRONG_PIXEL_BIT + parameters.min_run_length {
                classifications[edge_index] |= CONTOUR_BIT;
            }
        }
    }
    store_block_count(global_id.x / WORKGROUP_SIZE_1D, local_index, count_output_edges(range));
}
