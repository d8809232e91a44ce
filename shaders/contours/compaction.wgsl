// Builds the edge list and its rank index from the pixels of `nms_bits` in the core.

#import lib/addressing
#import lib/block_counts
#import lib/edge_list
#import lib/nms_bits
#import lib/packing
#import lib/parameters
#import lib/ranks
#import lib/summary
#import lib/union_find

// Also drops the pixels of the halo, which only refinement needs.
@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn count_edges(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    var members = load_members(CURRENT_PLANE, global_id.x);
    for (var remaining = members; remaining != 0; remaining &= remaining - 1) {
        let is_in_halo = !is_in_core(get_first_member(global_id.x, remaining));
        members ^= u32(is_in_halo) << firstTrailingBit(remaining);
    }
    atomicStore(&nms_bits[to_nms_index(CURRENT_PLANE, global_id.x)], members);
    store_block_count(global_id.x / WORKGROUP_SIZE_1D, local_index, countOneBits(members));
}

@compute @workgroup_size(WORKGROUP_SIZE_1D)
fn build_edge_list(
    @builtin(global_invocation_id) global_id: vec3<u32>,
    @builtin(local_invocation_index) local_index: u32,
) {
    var remaining = load_members(CURRENT_PLANE, global_id.x);
    let low_bits = remaining & 0xff;
    let high_bits = remaining >> 8;
    let block_index = global_id.x / WORKGROUP_SIZE_1D;
    var edge_index = compute_list_offset(block_index, local_index, countOneBits(remaining));
    ranks[2 * global_id.x] = pack_rank_word(edge_index, low_bits);
    ranks[2 * global_id.x + 1] = pack_rank_word(edge_index + countOneBits(low_bits), high_bits);
    for (; remaining != 0; remaining &= remaining - 1) {
        let position = get_first_member(global_id.x, remaining);
        edges[edge_index] = PackedEdgePixel(pack_pair(position), 0, 0, 0);
        if has_mode(MODE_LINKS_ON_DEVICE) {
            make_set(edge_index);
        }
        edge_index++;
    }
    if global_id.x == get_invocation_count() - 1 {
        summary.edge_count = edge_index;
        summary.output_count = edge_index;
    }
}
