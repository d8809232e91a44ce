// Canny's hysteresis. An edge is a candidate if it is connected to a strong edge.

#import lib/candidate_queue
#import lib/directions
#import lib/edge_list
#import lib/gradient_planes
#import lib/neighbours
#import lib/scan
#import lib/summary
#import lib/union_find

var<workgroup> workgroup_queue_offset: u32;

fn is_strong_pixel(position: vec2<i32>) -> bool {
    return u32(load_magnitude(position)) >= summary.thresholds.high;
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn unite_edges(@builtin(global_invocation_id) global_id: vec3<u32>) {
    if global_id.x == 0 {
        candidate_queue.count = 0;
    }
    let range = get_edge_range(global_id.x);
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        let position = get_position(edges[edge_index]);
        let node = build_node(position);
        let neighbour_mask = get_neighbour_mask(node);
        nodes[edge_index] = node;
        if is_strong_pixel(position) {
            atomicStore(&parents[edge_index], STRONG_ROOT);
            continue;
        }
        let key = to_key(edge_index);
        for (var remaining = neighbour_mask; remaining != 0; remaining &= remaining - 1) {
            let direction = firstTrailingBit(remaining);
            if is_strong_pixel(position + get_direction_offset(direction)) {
                unite_sets(key, STRONG_ROOT);
            } else if ((PRECEDING_DIRECTIONS >> direction) & 1) != 0 {
                unite_sets(key, to_key(get_neighbour_index(edge_index, node, direction)));
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn select_candidates(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    let range = get_edge_range(global_id.x);
    var selected_bits = 0u;
    for (var edge_index = range.start; edge_index < range.end; edge_index++) {
        if find_root(to_key(edge_index)) == STRONG_ROOT {
            let links = to_link_mask(get_neighbour_mask(nodes[edge_index]));
            edges[edge_index].state = pack_candidate_state(links);
            selected_bits |= 1u << (edge_index - range.start);
        }
    }
    let scan = workgroup_exclusive_scan(local_index, countOneBits(selected_bits));
    if local_index == 0 && scan.total != 0 {
        workgroup_queue_offset = atomicAdd(&atomic_candidate_queue.count, scan.total);
    }
    workgroupBarrier();
    for (var index = workgroup_queue_offset + scan.prefix; selected_bits != 0; index++) {
        atomic_candidate_queue.edge_indices[index] = range.start + firstTrailingBit(selected_bits);
        selected_bits &= selected_bits - 1;
    }
}
