// The classification of Wang et al.: a candidate whose posterior reaches k is a contour, and so are
// the candidates under its mask that have the same bin.

#import lib/candidate_queue
#import lib/classifications
#import lib/edge_list
#import lib/packing
#import lib/parameters
#import lib/ranks
#import lib/tables

fn mark_if_aligned(position: vec2<i32>, bin: u32) {
    let rank = load_rank(position);
    if rank.listed_bit != 0
        && is_candidate(edges[rank.edge_index].state)
        && get_bin(edges[rank.edge_index].geometry) == bin {
        atomicOr(&atomic_classifications[rank.edge_index], CONTOUR_BIT);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn apply_pixel_rule(@builtin(global_invocation_id) global_id: vec3<u32>) {
    for (var index = global_id.x; index < candidate_queue.count; index += get_invocation_count()) {
        let edge = edges[candidate_queue.edge_indices[index]];
        if get_posterior(edge.scores) < parameters.high_strength {
            continue;
        }
        let centre = get_position(edge);
        let bin = get_bin(edge.geometry);
        mark_if_aligned(centre, bin);
        let offset_count = get_mask_area() / 2;
        let first_offset = get_mask_index(edge.geometry) * offset_count;
        for (var offset_index = 0u; offset_index < offset_count; offset_index++) {
            let offset = unpack_pair(tables[first_offset + offset_index]);
            mark_if_aligned(centre - offset, bin);
            mark_if_aligned(centre + offset, bin);
        }
    }
}
